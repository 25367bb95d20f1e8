"""The mean of a product of jointly normal variables, times the exponential of a linear form in them.

The exponential shifts each variable's mean by its covariance with the form. Then Isserlis' recursion takes
off one factor at a time: `E(x*y*z) = E(x)*E(y*z) + Cov(x, y)*E(z) + Cov(x, z)*E(y)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from derivcheck.prove.algebra.atoms import Entry, Exp, Sum
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Index,
    Indices,
    Monomial,
    Poly,
    add,
    in_and_out,
    is_natural,
    product,
    term,
)
from derivcheck.prove.facts.case import ZERO, Case
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.normalize.elementary import exp
from derivcheck.terms import Symbol
from derivcheck.terms.normals import is_normal, joint_grounds

MAX_DEGREE = 24


class _Form(NamedTuple):
    """The sum of `weight * variable` over `indices`."""

    indices: Indices
    weight: Poly
    variable: Entry


def member_of(variable: Entry) -> tuple[Poly, ...]:
    return variable.args[1 : 1 + len(variable.symbol.params)]


def _places(variable: Entry) -> tuple[Poly, ...]:
    return variable.args[1 + len(variable.symbol.params) :]


def _parameter(case: Case, which: int, *entries: Entry) -> Poly:
    """The mean of one entry (0), or the covariance of two entries of one member (1)."""
    symbol = entries[0].symbol
    assert symbol.distribution
    array = symbol.distribution.args[which]
    places = (*member_of(entries[0]), *(place for each in entries for place in _places(each)))
    variables = (axis.var for axis in symbol.params + array.axes)
    return case.translate(array.body, dict(zip(variables, places, strict=True)))


def _form(case: Case, outcome: Index, poly: Poly, avoid: list[Poly]) -> _Form | None:
    """Of one term. Its indices are free in none of `avoid`, and are added to it."""
    ((monomial, scale),) = poly.terms.items()
    own, rest = in_and_out(monomial, outcome)
    atom = term(own).atom
    if isinstance(atom, Entry) and is_normal(atom.symbol) and atom.args[0] == outcome.poly:
        is_fixed = all(outcome not in place.free for place in atom.args[1:])
        return _Form((), term(rest, scale), atom) if is_fixed else None
    if not isinstance(atom, Sum) or any(outcome in index.free for index in atom.bound):
        return None
    indices, (body,) = case.opened(atom, *avoid)
    avoid += (index.poly for index in indices)
    inner = _form(case, outcome, body, avoid) if len(body.terms) == 1 else None
    return inner and _Form(indices + inner.indices, inner.weight * term(rest, scale), inner.variable)


def _covariance(case: Case, left: _Form, right: _Form) -> Poly:
    """Their indices are distinct, and different members are independent."""
    x, y = left.variable, right.variable
    if x.symbol is not y.symbol:
        return NOTHING
    same = product(compare(case, a - b, ZERO) for a, b in zip(member_of(x), member_of(y), strict=True))
    body = same * left.weight * right.weight * _parameter(case, 1, x, y)
    return case.total(left.indices + right.indices, body)


def _mean(case: Case, form: _Form) -> Poly:
    return case.total(form.indices, form.weight * _parameter(case, 0, form.variable))


def _are_joint(case: Case, forms: Sequence[_Form]) -> bool:
    members: dict[Symbol, set[tuple[Poly, ...]]] = {}
    for form in forms:
        members.setdefault(form.variable.symbol, set()).add(member_of(form.variable))
    # A form that sums over members comes with a copy of itself, under other indices.
    families = [symbol for symbol, params in members.items() if len(params) > 1]
    grounds = joint_grounds(members, families, case.attempt.independent)
    for source in grounds or ():
        case.use(source)
    return grounds is not None


def are_jointly_normal(case: Case, outcome: Index, *polys: Poly) -> bool:
    """Whether they are affine maps of one normal vector."""
    avoid = list(polys)
    parts = [Poly({m: 1}) for poly in polys for m in poly.terms if in_and_out(m, outcome)[0]]
    found = [_form(case, outcome, part, avoid) for part in parts * 2]
    return None not in found and _are_joint(case, list(filter(None, found)))


def joint_mean(case: Case, outcome: Index, monomial: Monomial) -> Poly | None:
    """None unless it is such a product."""
    avoid = [term(monomial)]
    factors = [(atom.poly, power) for atom, power in monomial if not isinstance(atom, Exp)]
    exponents = [atom.argument * power for atom, power in monomial if isinstance(atom, Exp)]
    if not all(is_natural(power) for _, power in factors) or sum(p for _, p in factors) > MAX_DEGREE:
        return None
    parts = [poly for poly, _ in factors] + exponents
    found = [_form(case, outcome, part, avoid) for part in parts * 2]
    if None in found or not _are_joint(case, both := list(filter(None, found))):
        return None
    forms, copies = both[: len(parts)], both[len(parts) :]
    tilts = range(len(factors), len(parts))

    @cache
    def covariance(a: int, b: int) -> Poly:
        return _covariance(case, forms[a], copies[b])

    def shifted(a: int, share: Fraction) -> Poly:
        return _mean(case, forms[a]) + add(covariance(a, b) for b in tilts) * share

    means = [shifted(a, Fraction(1)) for a in range(len(factors))]

    @cache
    def moment(chosen: tuple[int, ...]) -> Poly:
        if not chosen:
            return ONE
        first, rest = chosen[0], chosen[1:]
        pairs = (covariance(first, b) * moment(rest[:at] + rest[at + 1 :]) for at, b in enumerate(rest))
        return add([means[first] * moment(rest) if means[first] else NOTHING, *pairs])

    whole = tuple(a for a, (_, power) in enumerate(factors) for _ in range(int(power)))
    return moment(whole) * exp(case, add(shifted(a, Fraction(1, 2)) for a in tilts))
