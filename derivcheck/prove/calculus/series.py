"""Infinite sums. Only absolutely convergent ones are taken apart."""

from __future__ import annotations

import sympy

from derivcheck.prove.algebra.atoms import Delta, Group, Series, is_gamma
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    Index,
    Monomial,
    Poly,
    add,
    by_dependence,
    partition,
    size_of,
    term,
)
from derivcheck.prove.calculus.sympy_bridge import Bridge, NoClosedForm
from derivcheck.prove.facts.case import NEGATIVE, Case, memoised
from derivcheck.prove.facts.guards import is_safe
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import coefficients, exponent_and_rest, is_bounded
from derivcheck.prove.normalize.closed_sums import exponential, geometric
from derivcheck.prove.normalize.elementary import exp
from derivcheck.prove.normalize.ranges import MAX_PEELED, recentring, unit_slope


@memoised
def series(case: Case, index: Index, body: Poly) -> Poly:
    """Raises `NoClosedForm` unless it is shown to converge. One with no closed form is an atom."""
    if not is_finite(index.low) or is_finite(index.high) or not is_safe(case, body):
        raise NoClosedForm
    parts = by_dependence(body, index)
    if all(_has_one_term(index, own) for own in parts):
        return case.total((index,), body)
    if all(falls_fast(case, index, own) for own in parts):
        return add(scalar * _of_monomial(case, index, own) for own, scalar in parts.items())
    if len(parts) > 1 or not _is_rational_and_summable(index, next(iter(parts))):
        raise NoClosedForm
    ((own, scalar),) = parts.items()
    return scalar * _by_sympy(case, index, term(own))


def _has_one_term(index: Index, monomial: Monomial) -> bool:
    return any(isinstance(atom, Delta) and unit_slope(atom.argument, index) for atom, _ in monomial)


def _degree(index: Index, monomial: Monomial) -> int | None:
    """Of a rational function whose factors have numbers as their leading coefficients."""
    degree = 0
    for atom, power in monomial:
        powers = coefficients(atom.argument if isinstance(atom, Group) else atom.poly, index)
        if not powers or powers[max(powers)].atoms or (max(powers) * power).denominator > 1:
            return None
        degree += int(max(powers) * power)
    return degree


def _is_rational_and_summable(index: Index, monomial: Monomial) -> bool:
    return (degree := _degree(index, monomial)) is not None and degree < -1


def falls_fast(case: Case, index: Index, monomial: Monomial) -> bool:
    """Whether it is at most a power of the index times a falling geometric term, or over a factorial."""
    exponent, rest = exponent_and_rest(monomial)
    rate = coefficients(exponent, index)
    factorials, rest = partition(
        rest, lambda atom: is_gamma(atom) and (atom.argument - index.poly).value is not None
    )
    unbounded = tuple(factor for factor in rest if not is_bounded(*factor))
    if rate is None or not rate.keys() <= {1} or _degree(index, unbounded) is None:
        return False
    growth = sum(power for _, power in factorials)
    return growth < 0 or (growth == 0 and holds(case, exp(case, rate.get(1, NOTHING)) - 1, NEGATIVE))


def _of_monomial(case: Case, index: Index, monomial: Monomial) -> Poly:
    body, low = term(monomial), index.low
    for known in (geometric, exponential):
        if (value := known(case, index, monomial)) is not None:
            return value
    try:
        return _by_sympy(case, index, body)
    except NoClosedForm:
        pass
    if (found := recentring(case, (index,), body)) and not is_finite(found[1].high):
        new = case.atoms.like(index, found[1].low, index.high)
        return series(
            case, new, case.substitute(body, {index: case.substitute(found[2], {found[1]: new.poly})})
        )
    if low.value is not None and 0 < size_of(low.offset - 1) <= MAX_PEELED:
        # The standard series starts at 1.
        nearer = case.atoms.like(index, low + (1 if low.offset < 1 else -1), index.high)
        if is_safe(case, moved := case.substitute(body, {index: nearer.poly})):
            first = (
                case.substitute(body, {index: low})
                if low.offset < 1
                else -case.substitute(moved, {nearer: low - 1})
            )
            return first + series(case, nearer, moved)
    return case.bind(Series, (index,), body).poly


def _by_sympy(case: Case, index: Index, body: Poly) -> Poly:
    bridge = Bridge(case, index)
    summand, variable = bridge.out(body), bridge.symbol(index)
    if summand.free_symbols != {variable} or index.low.atoms or summand.has(sympy.sin, sympy.cos):
        raise NoClosedForm  # SymPy takes a parameter to be in general position.
    try:
        found = sympy.summation(summand, (variable, bridge.out(index.low), sympy.oo))
    except (ArithmeticError, NotImplementedError, ValueError, TypeError, sympy.PolynomialError):
        raise NoClosedForm from None
    if found.has(sympy.Piecewise):
        raise NoClosedForm
    return bridge.back(found)
