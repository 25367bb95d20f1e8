"""The real numbers and their parts: `\\mathbb{R}^n`, `\\mathbb{R}_{>0}`, `\\mathbb{R}^+`."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.syntax import tree
from derivcheck.syntax.bounds import Unassumed
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, spelled, split_at
from derivcheck.syntax.tree import Node

# The question whether `\mathbb{R}^+` holds 0, which authors answer both ways.
ZERO_LEFT_OUT = "zero"
_INFINITY = tree.Name("inf")
# Keyed by the marks in both scripts, sorted. A second comparison is the one without 0.
_PARTS = {
    "+": (">=", ">"), "++": (">",), "*+": (">",), "+0": (">=",),
    "-": ("<=", "<"), "--": ("<",), "*-": ("<",), "-0": ("<=",), "*": ("!=",),
}  # fmt: skip
_MARKS = symbols.SIGNS | symbols.COMPARISONS | {"*"}


def is_reals(piece: Piece) -> bool:
    return piece.font == "blackboard" and piece.symbol == "R" and not piece.accents


def is_part(scripts: Sequence[Piece]) -> bool:
    """Whether they restrict the values, and do not only give a shape."""
    return any(spelled(script.content[:1]) in _MARKS for script in scripts)


def tests(cursor: Cursor, member: Node, reals: Piece, unassumed: list[Unassumed] | None) -> list[Node]:
    """What membership asks, with infinite bounds too. Given `unassumed`, a doubt about 0 goes there."""
    context, span = cursor.context, cursor.context.span(reals)
    marks = [script for script in reals.scripts if script.text != "^" or is_part([script])]
    for shape in (script for script in reals.scripts if script not in marks):
        if not all(
            context.is_integer(cursor.read(size, shape)) for size in split_at(shape.content, r"\times")
        ):
            marks.append(shape)
    end: Node = tree.ZERO
    signs: Sequence[str] = ()
    if len(marks) == 1 and spelled(marks[0].content[:1]) in symbols.COMPARISONS:
        signs, end = [marks[0].content[0].text], cursor.read(marks[0].content[1:], marks[0])
    elif marks:
        signs = _PARTS.get("".join(sorted("".join(spelled(mark.content) or "?" for mark in marks))), ())
        if not signs:
            raise context.unsupported("this set cannot be read; write an interval or a bound", reals)
    found: list[Node] = [tree.Binary(sign, member, end, span=span) for sign in signs]
    if found[1:] and unassumed is not None:
        unassumed.append(Unassumed(perhaps=(found.pop(),)))
    elif found[1:]:
        del found[not context.otherwise(ZERO_LEFT_OUT)]
    ends = {">": tree.Unary("-", _INFINITY), "<": _INFINITY}
    return found + [tree.Binary(op, member, far) for op, far in ends.items() if op not in "".join(signs)]


def is_infinite(test: Node) -> bool:
    """Whether it is a bound that every real number keeps."""
    if not isinstance(test, tree.Binary) or test.op[0] not in "<>":
        return False
    low, high = (test.left, test.right) if test.op[0] == "<" else (test.right, test.left)
    return high == _INFINITY or low == tree.Unary("-", _INFINITY)
