"""Candidates in probability: `Var(X) - 2*Cov(X, Y) + Var(Y)` for `Var(X - Y)`, and `P(x)` for a marginal."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import compress, product

from derivcheck.derive.summands import Shorten, Summand, as_summand, factored_sum
from derivcheck.elaborate.scope import Scope
from derivcheck.hints import building as b
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Unary, walk
from derivcheck.terms import symbols_of

MAX_TERMS, MAX_OUTCOMES = 8, 4
_MINUS = Summand(Fraction(-1))


def probabilities(scope: Scope, expression: Node) -> Iterator[Node]:
    """Each marginal and conditional of the outcomes that it names."""
    names = dict.fromkeys(node for node in walk(expression) if isinstance(node, Name))
    outcomes = [name for name in names if scope.kind(name.id) == "outcome"][:MAX_OUTCOMES]
    laws = [name for name in names if name.id == "P" or scope.kind(name.id) == "distribution"]
    for roles in product(("own", "given", "absent"), repeat=len(outcomes)):
        own, given = (
            tuple(compress(outcomes, (each == role for each in roles))) for role in ("own", "given")
        )
        yield from (Call(law, own, given) for law in laws if own)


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
