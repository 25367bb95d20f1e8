"""Claims about shapes: `\\in \\mathbb{R}^{m \\times n}`, and equations such as `m×n = (m×k)(k×n)`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derivcheck.elaborate.latex.parser import Parser
from derivcheck.elaborate.latex.reader import name_set
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import Pieces, spelled, split_at
from derivcheck.syntax.tree import Node

_TIMES = r"\times"
_TYPES = {"": "real", ">0": "positive", "++": "positive", ">=0": "nonnegative"}


def space(parser: Parser) -> Node:
    """The type that `\\mathbb{R}^{…}` stands for."""
    piece = parser.take()
    lower, upper = piece.script("_"), piece.script("^")
    word = _TYPES.get(spelled(lower.content) if lower else "")
    if piece.symbol not in ("R", r"\Re") or parser.peek() or word is None:
        message = "of sets only `\\mathbb{R}^{m \\times n}` can be claimed; declare the rest under `let`"
        raise parser.reader.error(message, *parser.pieces)
    span = parser.reader.span(piece)
    if upper is None:
        return tree.Name(word, span=span)
    sizes = tuple(parser.read(size, upper) for size in split_at(upper.content, _TIMES))
    return tree.Subscript(tree.Name(word), sizes, span=span)


def is_equation(parsers: Sequence[Parser]) -> bool:
    """Whether the sides are all shapes, with a size that has a name, and one of them is a product."""
    sides = [_groups(parser) for parser in parsers if spelled(parser.pieces) != "1"]
    if not any(groups[1:] for groups in sides) or len(sides[0]) > 1:
        return False
    pairs = [split_at(group, _TIMES) for groups in sides for group in groups]
    if any(len(pair) != 2 for pair in pairs):
        return False
    sizes = [parsers[0].read(size, parsers[0].around) for pair in pairs for size in pair]
    return all(map(parsers[0].reader.is_integer, sizes)) and any(map(name_set, sizes))


def equation_side(parser: Parser) -> Node:
    """Each `m×n` as zeros of that shape, so that only the shapes can fail to agree."""
    reader = parser.reader
    if spelled(parser.pieces) == "1":
        return reader.call("zeros", *[parser.whole()] * 2, span=reader.span(*parser.pieces))
    zeros = [
        reader.call(
            "zeros", *(parser.read(n, group[0]) for n in split_at(group, _TIMES)), span=reader.span(*group)
        )
        for group in _groups(parser)
    ]
    return reduce(lambda left, right: tree.Binary("@", left, right, span=reader.span(*parser.pieces)), zeros)


def _groups(parser: Parser) -> list[Pieces]:
    bracketed = all(piece.is_fence("()") and not piece.scripts for piece in parser.pieces)
    return [piece.content for piece in parser.pieces] if bracketed and parser.pieces else [parser.pieces]
