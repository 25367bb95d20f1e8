r"""The derivative of a function along a direction.

`Df(x)[h]` and `df(x) \cdot h` are the slope of `f(x + t*h)` by `t`, at 0.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.diagnostics import ShapeError
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.rules import points
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, has
from derivcheck.syntax.tree import Node


def length_at(row: Sequence[Piece], at: int) -> int:
    """How many pieces such a derivative has if one starts here, and else 0."""
    if len(row) < at + 4 or row[at].symbol not in ("d", "D") or row[at].scripts or row[at].accents:
        return 0
    function, point, *rest = row[at + 1 : at + 6]
    is_call = function.is_letter and point.is_fence("()") and not (point.scripts or has(point.content, [","]))
    if rest[0].is_fence("[]") and not rest[0].scripts:
        return 4 * is_call
    ends = not rest[2:] or rest[2].symbol in symbols.SIGNS
    return 5 * bool(is_call and rest[0].symbol == r"\cdot" and rest[1:] and rest[1].is_letter and ends)


def along(cursor: Cursor, mark: Piece) -> Node | None:
    """The cursor is after the `d` or `D`, which is not declared."""
    context, start = cursor.context, cursor.at - 1
    if not (length := length_at(cursor.pieces, start)):
        return None
    pieces = cursor.pieces[start : start + length]
    call, direction = cursor.read(pieces[1:3], mark), cursor.read(pieces[-1:], mark)
    if not (isinstance(call, tree.Call) and len(call.args) == 1):
        return None
    if context.form(direction) != context.form(call.args[0]):
        raise ShapeError("a direction must have the shape of the argument", context.span(*pieces))
    cursor.at = start + length

    def slope(step: Node) -> Node:
        moved = tree.Binary("+", call.args[0], tree.Binary("*", step, direction))
        return context.call("diff", tree.Call(call.function, (moved,)), step, span=None)

    around = tree.Items((call, direction))
    return points.at_point(context, around, tree.ZERO, slope).placed(context.span(*pieces))
