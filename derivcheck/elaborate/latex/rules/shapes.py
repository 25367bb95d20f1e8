"""Claims about shapes: `\\in \\mathbb{R}^{m \\times n}`, and equations such as `m×n = (m×k)(k×n)`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derivcheck.elaborate.latex.context import name_set
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import Pieces, spelled, split_at
from derivcheck.syntax.tree import Node

_TIMES = r"\times"
_TYPES = {"": "real", ">0": "positive", "++": "positive", ">=0": "nonnegative"}


def space(cursor: Cursor) -> Node:
    """The type that `\\mathbb{R}^{…}` stands for."""
    piece = cursor.take()
    lower, upper = piece.script("_"), piece.script("^")
    word = _TYPES.get(spelled(lower.content) if lower else "")
    if piece.symbol not in ("R", r"\Re") or cursor.peek() or word is None:
        message = "of sets only `\\mathbb{R}^{m \\times n}` can be claimed; declare the rest under `let`"
        raise cursor.context.unsupported(message, *cursor.pieces)
    span = cursor.context.span(piece)
    if upper is None:
        return tree.Name(word, span=span)
    sizes = tuple(cursor.read(size, upper) for size in split_at(upper.content, _TIMES))
    return tree.Subscript(tree.Name(word), sizes, span=span)


def is_equation(cursors: Sequence[Cursor]) -> bool:
    """Whether the sides are all shapes, with a size that has a name, and one of them is a product."""
    sides = [_groups(cursor) for cursor in cursors if spelled(cursor.pieces) != "1"]
    if not any(groups[1:] for groups in sides) or len(sides[0]) > 1:
        return False
    pairs = [split_at(group, _TIMES) for groups in sides for group in groups]
    if any(len(pair) != 2 for pair in pairs):
        return False
    sizes = [cursors[0].read(size, cursors[0].around) for pair in pairs for size in pair]
    return all(map(cursors[0].context.is_integer, sizes)) and any(map(name_set, sizes))


def equation_side(cursor: Cursor) -> Node:
    """Each `m×n` as zeros of that shape, so that only the shapes can fail to agree."""
    context = cursor.context
    if spelled(cursor.pieces) == "1":
        return context.call("zeros", *[cursor.expression()] * 2, span=context.span(*cursor.pieces))
    zeros = [
        context.call(
            "zeros", *(cursor.read(n, group[0]) for n in split_at(group, _TIMES)), span=context.span(*group)
        )
        for group in _groups(cursor)
    ]
    return reduce(lambda left, right: tree.Binary("@", left, right, span=context.span(*cursor.pieces)), zeros)


def _groups(cursor: Cursor) -> list[Pieces]:
    bracketed = all(piece.is_fence("()") and not piece.scripts for piece in cursor.pieces)
    return [piece.content for piece in cursor.pieces] if bracketed and cursor.pieces else [cursor.pieces]
