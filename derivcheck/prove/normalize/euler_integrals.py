"""The gamma integral and the beta integral, also with logarithms as factors.

From 0 to infinity, `x^(a-1) * exp(-b*x) * log(x)` has the integral `gamma(a) / b^a * (digamma(a) - log(b))`:
each logarithm is a derivative by an exponent.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from derivcheck.prove.algebra.atoms import Log
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    Index,
    Monomial,
    Poly,
    by_dependence,
    is_natural,
    partition,
    product,
    term,
)
from derivcheck.prove.facts.case import NEGATIVE, POSITIVE, Case
from derivcheck.prove.facts.signs import holds, is_finite, sign
from derivcheck.prove.normalize.elementary import apply, general_power, log

Item = TypeVar("Item")
MAX_LOGARITHMS = 2  # A third would need the derivative of `trigamma`.


def joint_moment(
    items: Sequence[Item], mean: Callable[[Item], Poly], covariance: Callable[[Item, Item], Poly]
) -> Poly:
    """The mean of the product of at most two."""
    return product(map(mean, items)) + (covariance(*items) if items[1:] else NOTHING)


def logarithms(monomial: Monomial) -> tuple[list[Log], Monomial] | None:
    """Those that are factors, each as often as it is one, and the rest. None if there are too many."""
    logs, rest = partition(monomial, lambda atom: isinstance(atom, Log))
    if not all(is_natural(power) for _, power in logs) or sum(power for _, power in logs) > MAX_LOGARITHMS:
        return None
    return [atom for atom, power in logs if isinstance(atom, Log) for _ in range(int(power))], rest


def gamma_or_beta(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """None unless it is one of the two, and is shown to converge. Every factor mentions the index."""
    low, high = index.args
    if low or (split := logarithms(monomial)) is None:
        return None
    logs, kernel = [atom.poly for atom in split[0]], term(split[1])
    if (way := {POSITIVE: 1, NEGATIVE: -1}.get(sign(case, kernel))) is None:
        return None
    parts = by_dependence(log(case, kernel), index)
    value = (_beta if is_finite(high) else _gamma)(case, index, parts, logs)
    return None if value is None else value * way


def _taken(parts: dict[Monomial, Poly], logarithm: Poly) -> Poly:
    """The shape that goes with it, which is one more than its exponent."""
    return parts.pop(next(iter(logarithm.terms)), NOTHING) + 1


def _gamma(case: Case, index: Index, parts: dict[Monomial, Poly], logs: Sequence[Poly]) -> Poly | None:
    """x^(a-1) exp(-b x^c), which is the gamma integral in x^c."""
    own = log(case, index.poly)
    a = _taken(parts, own)
    match list(parts.items()):
        case [(((base, c),), rate)] if base is index and all(each == own for each in logs):
            scale = 1 / Fraction(c)
        case _:
            return None
    shape, b = a * scale, -rate
    if not (holds(case, shape, POSITIVE) and holds(case, b, POSITIVE)):
        return None
    moment = joint_moment(
        logs,
        lambda _: (apply(case, "digamma", shape) - log(case, b)) * scale,
        lambda *_: apply(case, "trigamma", shape) * scale**2,
    )
    return apply(case, "gamma", shape) * general_power(case, b, -shape) * abs(scale) * moment


def _beta(case: Case, index: Index, parts: dict[Monomial, Poly], logs: Sequence[Poly]) -> Poly | None:
    """x^(a-1) (h-x)^(b-1), from 0 to h."""
    high = index.high
    if not holds(case, high, POSITIVE) or len(log(case, high - index.poly).terms) != 1:
        return None
    shapes = {own: _taken(parts, own) for own in (log(case, index.poly), log(case, high - index.poly))}
    a, b = shapes.values()
    if parts or not shapes.keys() >= set(logs) or not (holds(case, a, POSITIVE) and holds(case, b, POSITIVE)):
        return None
    moment = joint_moment(
        logs,
        lambda own: apply(case, "digamma", shapes[own]) - apply(case, "digamma", a + b) + log(case, high),
        lambda own, other: (
            apply(case, "trigamma", shapes[own]) * int(own == other) - apply(case, "trigamma", a + b)
        ),
    )
    beta = apply(case, "gamma", a) * apply(case, "gamma", b) * case.power(apply(case, "gamma", a + b), -1)
    return beta * general_power(case, high, a + b - 1) * moment
