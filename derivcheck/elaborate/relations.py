"""Fits the two sides of a step to each other, and shows how the shapes within a line fit."""

from __future__ import annotations

from collections.abc import Callable

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, ShapeError, UnsupportedError
from derivcheck.elaborate.declarations import types
from derivcheck.elaborate.declarations.declaration import is_zero, names_in, quoted
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms.claims import Relation

Lower = Callable[[Node], Value]
_CLAIMED_TYPES: dict[str, Relation] = {"real": "=", "positive": ">", "nonnegative": ">="}


def paired(lower: Lower, left_node: Node, right_node: Node, first: Node | None = None) -> tuple[Value, Value]:
    """Both sides over the same axes. Nothing broadcasts but a bare 0. The `first` line may size `I`."""
    left, right = lower(left_node), lower(right_node)
    if right.rank == 2:
        left = v.sized(left, right.axes[0])
    if left.open and first and (head := lower(first)).rank == 2:
        left = v.sized(left, head.axes[0])
    if is_zero(left_node):
        left = right.with_body(t.ZERO)
    fitted = left.with_body(t.ZERO) if is_zero(right_node) else v.conform(right, left)
    if fitted is None:
        shapes = f"{quoted(left_node)} is `{left.shape}`, but {quoted(right_node)} is `{right.shape}`"
        transposed = right.rank <= 2 and v.same_shape(left, right.T)
        advice = "; one of them needs a transpose" if transposed else ""
        raise ShapeError(f"the two sides differ in shape: {shapes}{advice}", right_node.span)
    if left.open:
        raise AmbiguityError(v.UNSIZED, left_node.span)
    return left, fitted


def typed(context: Context, node: Node, kind: Node) -> tuple[Relation, Value, Value]:
    """What is left of `node in kind` once the shape is seen to fit."""
    value = context.lower(node)
    symbol = t.Symbol("type")
    expected = types.of_type(context, symbol, kind).value()
    if symbol.domain not in _CLAIMED_TYPES or symbol.distribution:
        raise UnsupportedError(
            "a step can claim only the types `real`, `positive` and `nonnegative`", kind.span
        )
    if (fitted := v.conform(value, expected)) is None:
        advice = "; one size means a column, so give a row both" if value.row and not expected.row else ""
        raise ShapeError(f"{quoted(node)} is `{value.shape}`, not `{expected.shape}`{advice}", kind.span)
    relation = _CLAIMED_TYPES[symbol.domain]
    return relation, fitted, fitted if relation == "=" else fitted.with_body(t.ZERO)


def shape_equation(lower: Lower, node: Node) -> str:
    def whole(part: Node) -> str:
        return f"({lower(part).shape})"

    def factor(part: Node) -> str:
        text = shape_equation(lower, part)
        return whole(part) if ") " in text else text

    match node:
        case tree.Unary("-", operand):
            return shape_equation(lower, operand)
        case tree.Binary("+" | "-" as op, left, right):
            return f"{shape_equation(lower, left)} {op} {shape_equation(lower, right)}"
        case tree.Binary("@", left, right):
            return factor(left) + factor(right)
        case tree.Binary("*" | "/" | "×" as op, left, right):
            match [side for side in (left, right) if lower(side).rank or any(names_in(side))]:
                case [only]:  # a mere number is left out
                    return factor(only)
                case [_, _] if lower(left).rank and lower(right).rank:
                    return f"{whole(left)} {op} {whole(right)}"
                case [_, _] if lower(node).rank:
                    return ("/" if op == "/" else "").join(
                        factor(side) if lower(side).rank else "(scalar)" for side in (left, right)
                    )
    return whole(node)
