"""Moments of random variables, given other variables or events.

`E(X | Y)` is itself random. `E(X | Y > 0)` is the mean of `X` on that event, over its probability.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, UnsupportedError
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.elaborate.expressions import arrays, outcomes
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.print.plain import is_condition
from derivcheck.syntax.tree import Node
from derivcheck.terms import Term


def is_over_outcomes(context: Context, call: tree.Call) -> bool:
    return bool(outcomes.outcomes_in(context, (*call.args, *call.given)))


def _is_random(term: Term) -> bool:
    return any(symbol.distribution for symbol in t.symbols_of(term))


def mean_given(context: Context, given: Sequence[Node]) -> Callable[[Value], Value]:
    """With nothing given, the plain mean."""
    events = {node: arrays.scalar_condition(context, node) for node in given if is_condition(node)}
    variables = {node: context.lower(node) for node in given if node not in events}
    for node, term in (events | {node: value.array for node, value in variables.items()}).items():
        if not _is_random(term):
            advice = "declare it as `random real` or as an `outcome`, or leave it out"
            raise KindError(f"{quoted(node)} is given, but it is not random: {advice}", node.span)
        if any(context.names.kind(symbol.name) == "outcome" for symbol in t.symbols_of(term)):
            raise UnsupportedError("a mean is over outcomes or over random variables", node.span)

    def plain(body: Term) -> Term:
        if not (variables and _is_random(body)):
            return t.Expect(body)
        return t.Conditional(body, tuple(value.fresh().array for value in variables.values()))

    def mean(value: Value) -> Value:
        if not events:
            return value.with_body(plain(value.body))
        event = v.every(list(events.values()))
        return value.with_body(v.quotient(plain(t.If(event, value.body, t.ZERO)), plain(v.indicator(event))))

    return mean
