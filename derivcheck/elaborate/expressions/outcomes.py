"""Lowers a probability of outcomes, such as `P(x, y = 1 | z)`, to a quotient of their joint weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, MalformedError
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Term


def probability(context: Context, call: tree.Call) -> Term:
    """`P(x, y = 1 | z)`."""
    given = _events(context, call.given, {})
    weights = (
        context.names.joint.weight(context.names, f) for f in (_events(context, call.args, given), given)
    )
    return v.quotient(*weights)


def _events(context: Context, nodes: Sequence[Node], earlier: Mapping[str, Term]) -> dict[str, Term]:
    fixed = dict(earlier)
    for node in nodes:
        outcome, value = (
            (node.left, node.right) if isinstance(node, tree.Binary) and node.op == "=" else (node, node)
        )
        if not isinstance(outcome, tree.Name) or context.names.kind(outcome.id) != "outcome":
            raise KindError(f"{quoted(outcome)} is not an outcome: declare it as `outcome`", node.span)
        if outcome.id in fixed:
            raise MalformedError(f"`{outcome.id}` is named twice", node.span)
        fixed[outcome.id] = context.integer(value)
        context.note_subscript(
            fixed[outcome.id], v.counting(context.names.binding(outcome.id).symbol.high or t.ONE)
        )
    return fixed
