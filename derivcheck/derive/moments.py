"""Takes the variance or covariance of sums apart: `Var(X - Y)` is `Var(X) - 2*Cov(X, Y) + Var(Y)`."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from derivcheck.derive.summands import Shorten, Summand, as_summand, factored_sum
from derivcheck.elaborate.scope import Scope
from derivcheck.hints import building as b
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Unary
from derivcheck.terms import symbols_of

MAX_TERMS = 8
_MINUS = Summand(Fraction(-1))


def by_moments(scope: Scope, expression: Node, shorten: Shorten) -> Iterator[Node]:
    """Nothing, unless the expression is such a moment of scalars."""
    match expression:
        case Call(Name("Var" | "Cov" as name), args) if scope.kind(name) == "builtin":
            if any(scope.lower(arg).rank for arg in args):
                return
            left, right = (list(_terms(scope, arg, Summand())) for arg in (args[0], args[-1]))
            if max(len(left), len(right)) <= MAX_TERMS:
                pairs = product(left, right)
                terms = [a * c * as_summand(shorten(_moment(x, y)), False) for (a, x), (c, y) in pairs]
                total = factored_sum(terms, shorten)
                yield total.tree if total.weight else b.number(0)


def _moment(x: Node, y: Node) -> Node:
    return b.call("Var", x) if x == y else b.call("Cov", *sorted((x, y), key=to_plain))


def _terms(scope: Scope, node: Node, scale: Summand) -> Iterator[tuple[Summand, Node]]:
    """Each random term, with its constant factor."""

    def is_constant(part: Node) -> bool:
        return not any(symbol.distribution for symbol in symbols_of(scope.lower(part).array))

    match node:
        case _ if is_constant(node):
            return
        case Unary("-", operand):
            yield from _terms(scope, operand, scale * _MINUS)
        case Binary("+" | "-" as op, left, right):
            yield from _terms(scope, left, scale)
            yield from _terms(scope, right, scale if op == "+" else scale * _MINUS)
        case Binary("*", factor, rest) if is_constant(factor):
            yield from _terms(scope, rest, scale * as_summand(factor, False))
        case Binary("*" | "/" as op, rest, factor) if is_constant(factor):
            factor = factor if op == "*" else Binary("/", b.ONE, factor)
            yield from _terms(scope, rest, scale * as_summand(factor, False))
        case _:
            yield scale, node
