"""Finite sums with a closed form: of powers of the index, geometric, and binomial."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from sympy import Dummy, bernoulli
from sympy.functions.combinatorial.numbers import stirling

from derivcheck.prove.algebra.atoms import Alternating, Entry, Series, Sum, is_gamma
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Index,
    Monomial,
    Poly,
    add,
    partition,
    product,
    term,
)
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.facts.case import NONNEGATIVE, NONZERO, Case
from derivcheck.prove.facts.guards import compare, decide, split_on_a_guard
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import coefficients, exponent_and_rest
from derivcheck.prove.normalize.elementary import apply, exp, general_power

MAX_DEGREE = 20


def closed_form(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """Every factor mentions the index."""
    degree = dict(monomial).get(index, 0)
    if degree not in range(MAX_DEGREE) or any(isinstance(atom, Entry) for atom, _ in monomial):
        return None
    low, high = index.args
    others = tuple(factor for factor in monomial if factor[0] is not index)
    if not others:
        steps = (((high + 1) ** k - low**k) * weight for k, weight in enumerate(_power_sum(int(degree))))
        return add(steps) * compare(case, high - low + 1, NONNEGATIVE)
    if (growth := _ratio(case, index, others)) is None:
        return None
    if not growth[1]:
        return geometric(case, index, monomial)
    return _binomial(case, index, int(degree), *growth)


@cache
def _power_sum(degree: int) -> list[Fraction]:
    """The coefficients, lowest first, of a polynomial that grows by k^degree from k to k + 1."""
    variable = Dummy()
    weights = bernoulli(degree + 1, variable).as_poly(variable).all_coeffs()[::-1]
    return [Fraction(int(weight.p), int(weight.q) * (degree + 1)) for weight in weights]


def _ratio(case: Case, index: Index, monomial: Monomial) -> tuple[Poly, Monomial] | None:
    """r and the other factors, where those that are exponential in the index make r^index."""
    exponent, rest = exponent_and_rest(monomial)
    turning, rest = partition(
        rest, lambda atom: isinstance(atom, Alternating) and atom.argument == index.poly
    )
    rate = coefficients(exponent, index)
    if rate is None or not rate.keys() <= {1}:
        return None
    return exp(case, rate.get(1, NOTHING)) * (-1 if turning else 1), rest


def geometric(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """The sum S of k^p r^k has S - r S = its two end terms, plus r times such sums with lower powers.

    An infinite one must converge.
    """
    others, power = tuple(f for f in monomial if f[0] is not index), dict(monomial).get(index, 0)
    growth, (low, high) = _ratio(case, index, others), index.args
    if growth is None or growth[1] or power not in range(MAX_DEGREE):
        return None
    split_on_a_guard(case, growth[0], deep=True)  # Such as the sign in the ratio |a|^-2.
    weight, factors = factorise(growth[0] - 1)
    if not weight or not holds(case, high - low + 1, NONNEGATIVE):
        return None
    if not all(decide(case, base, NONZERO) for base, times in factors.items() if times > 0):
        return None
    first, beyond = (
        case.substitute(term(monomial), {index: end}) if is_finite(end) else NOTHING
        for end in (low, high + 1)
    )
    lower = term(others) * ((index.poly + 1) ** int(power) - index.poly ** int(power))
    later = case.build(Sum if is_finite(high) else Series, lower, bound=(index,))
    return (first - beyond + growth[0] * later) * case.power(ONE - growth[0], -1)


def _binomial(case: Case, index: Index, degree: int, ratio: Poly, rest: Monomial) -> Poly | None:
    """k^p r^k / (k! (n - k)!), for k from 0 or 1 to n."""
    low, count = index.args
    if low.value not in (0, 1) or not all(is_gamma(atom) for atom, _ in rest):
        return None
    if not holds(case, count, NONNEGATIVE) or not holds(case, ratio + 1, NONZERO):
        return None
    factorials = apply(case, "gamma", index.poly + 1) * apply(case, "gamma", count - index.poly + 1)
    if term(rest) * factorials != ONE:
        return None
    whole = add(
        product(count - k for k in range(j)) * ratio**j * case.power(ratio + 1, -j) * int(stirling(degree, j))
        for j in range(degree + 1)
    ) * general_power(case, ratio + 1, count)
    return (whole - (1 if low and not degree else 0)) * case.power(apply(case, "gamma", count + 1), -1)


def exponential(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """k^p r^k / k!, for k from 0 or 1 on."""
    degree, low = dict(monomial).get(index, 0), index.low
    growth = _ratio(case, index, tuple(factor for factor in monomial if factor[0] is not index))
    if growth is None or degree not in range(MAX_DEGREE) or low.value not in (0, 1):
        return None
    if term(growth[1]) * apply(case, "gamma", index.poly + 1) != ONE:
        return None
    whole = add(growth[0] ** j * int(stirling(degree, j)) for j in range(int(degree) + 1)) * exp(
        case, growth[0]
    )
    return whole - (1 if low and not degree else 0)
