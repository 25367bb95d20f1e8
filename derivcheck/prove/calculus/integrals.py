"""Definite integrals over an open interval that is not empty.

An antiderivative from SymPy is used only once our own derivative of it gives the integrand back,
and it is smooth throughout the interval.
"""

from __future__ import annotations

from fractions import Fraction

import sympy

from derivcheck.prove.algebra.atoms import Call, Group, Guard, Integral, Positive, Slot, Zero
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Index,
    Monomial,
    Poly,
    add,
    by_dependence,
    is_natural,
    term,
)
from derivcheck.prove.calculus import gaussians
from derivcheck.prove.calculus.growth import degree, is_arbitrary, is_tamed
from derivcheck.prove.calculus.limits import limit
from derivcheck.prove.calculus.sympy_bridge import Bridge, NoClosedForm
from derivcheck.prove.facts.case import NEGATIVE, NONZERO, POSITIVE, Case, memoised
from derivcheck.prove.facts.guards import decide
from derivcheck.prove.facts.rewriting import flattened
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import (
    coefficients,
    derived_call,
    exponent_and_rest,
    is_smooth,
    slope,
    value_at,
)
from derivcheck.prove.normalize.elementary import apply, exp
from derivcheck.prove.normalize.euler_integrals import gamma_or_beta
from derivcheck.prove.normalize.probability import normal_moment
from derivcheck.prove.normalize.ranges import MAX_UNROLLED
from derivcheck.prove.normalize.residuals import simplified
from derivcheck.terms.measures import EXISTS

HALF = Fraction(1, 2)


@memoised
def integral(case: Case, index: Index, body: Poly) -> Poly:
    """Raises `NoClosedForm` unless it is shown to converge. One with no closed form is an atom."""
    kinks = (atom for atom in body.atoms if isinstance(atom, (Positive, Zero)) and index in atom.free)
    if (kink := next(kinks, None)) and not gaussians.components(body, index):
        return _in_pieces(case, index, body, kink)
    try:
        return add(
            scalar * _of_monomial(case, index, own) for own, scalar in by_dependence(body, index).items()
        )
    except NoClosedForm:
        return _by_antiderivative(case, index, body)


def _in_pieces(case: Case, index: Index, body: Poly, kink: Guard) -> Poly:
    line, (low, high) = coefficients(kink.argument, index), index.args
    if line is None or not line.keys() <= {0, 1} or not holds(case, line[1], NONZERO):
        raise NoClosedForm
    point = -line.get(0, NOTHING) * case.power(line[1], -1)
    if not (decide(case, point - low, POSITIVE) and decide(case, high - point, POSITIVE)):
        raise NoClosedForm
    pieces = (case.atoms.like(index, *ends) for ends in ((low, point), (point, high)))
    return add(integral(case, piece, case.substitute(body, {index: piece.poly})) for piece in pieces)


def _of_monomial(case: Case, index: Index, monomial: Monomial) -> Poly:
    summed, body = flattened(case, (index,), monomial)
    if len(summed) > 1 and all(index not in inner.free for inner in summed[1:]):
        return case.total(summed[1:], integral(case, index, body))
    if all(map(is_finite, index.args)) and degree(term(monomial), index) is not None:
        return _by_antiderivative(case, index, term(monomial))
    is_vector = gaussians.components(term(monomial), index)
    for known in (gaussians.over_vectors, _entry_by_entry) if is_vector else (_gaussian, gamma_or_beta):
        if (value := known(case, index, monomial)) is not None:
            return value
    try:
        return _by_antiderivative(case, index, term(monomial))
    except NoClosedForm:
        if is_arbitrary(index, monomial):
            case.attempt.granted[EXISTS] = None
        elif not (is_proper(case, index, term(monomial)) or is_tamed(case, index, monomial)):
            raise
        return case.bind(Integral, (index,), term(monomial)).poly


def _entry_by_entry(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """A polynomial times a bell, in a short vector whose entries are all written out."""
    entries, (exponent, rest) = gaussians.components(term(monomial), index), exponent_and_rest(monomial)
    low, high = entries[0].low.value, entries[0].high.value
    if low is None or high is None or high - low >= MAX_UNROLLED or degree(term(rest), index) is None:
        return None
    if degree(exponent, index) != 2 or {each.place.value for each in entries} != {
        *range(int(low), int(high) + 1)
    }:
        return None
    scalars: dict[Atom, Poly] = {}
    for entry in entries:
        scalars[entry] = case.index(*index.args, term(monomial), *scalars.values(), real=True).poly

    def iterated(body: Poly) -> Poly:
        body = case.rewrite(body, scalars.get)
        for scalar in scalars.values():
            body = integral(case, scalar.as_index(), body)
        return body

    iterated(exp(case, exponent))  # An odd factor could hide that the bell alone diverges.
    return iterated(term(monomial))


def is_proper(case: Case, index: Index, body: Poly) -> bool:
    """Whether the interval is finite, and the integrand smooth in it and continuous at its ends."""
    ends = (is_finite(end) and value_at(case, body, index, end) is not None for end in index.args)
    return is_smooth(case, body, index) and all(ends)


def decays(case: Case, index: Index, monomial: Monomial) -> bool:
    """Whether it is a polynomial times an exponential that falls off towards each infinite end."""
    exponent, rest = exponent_and_rest(monomial)
    powers = coefficients(exponent, index)
    if not powers or not powers.keys() <= {1, 2} or any(a is not index or not is_natural(e) for a, e in rest):
        return False
    highest = int(max(powers))
    ways = (way for way, end in zip((-1, 1), index.args, strict=True) if not is_finite(end))
    return all(holds(case, -powers[highest] * way**highest, POSITIVE) for way in ways)


def _gaussian(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """A power times a bell."""
    exponent, count = exponent_and_rest(monomial)[0], int(dict(monomial).get(index, 0))
    powers = coefficients(exponent, index) or {}
    if not (decays(case, index, monomial) and 2 in powers and holds(case, powers[2], NEGATIVE)):
        return None
    mass, mean, variance = gaussians.of_scalar(case, powers)

    def beyond(end: Poly) -> Poly:
        share = ONE - apply(case, "erf", (end - mean) * case.power(variance * 2, -HALF))
        edge = exp(case, case.substitute(exponent, {index: end})) * variance
        before, value = NOTHING, mass * share * HALF
        for k in range(count):  # by parts
            before, value = value, mean * value + variance * before * k + edge * end**k
        return value

    whole = beyond(index.low) if is_finite(index.low) else mass * normal_moment(count, mean, variance)
    return whole - beyond(index.high) if is_finite(index.high) else whole


def _is_routine(case: Case, index: Index, monomial: Monomial) -> bool:
    """Whether SymPy will answer at once. On the others it can search for minutes."""
    exponent, rest = exponent_and_rest(monomial)
    powers, kinds = coefficients(exponent, index), {type(atom) for atom, _ in rest}
    if powers is None or not powers.keys() <= {1, 2}:
        return False
    if 2 in powers:
        return kinds <= {Index} and holds(case, powers[2], NEGATIVE)
    return Group not in kinds or kinds <= {Group, Index} and not (powers and Index in kinds)


def _antiderivative(case: Case, index: Index, body: Poly) -> Poly:
    if (powers := coefficients(body, index)) is not None and -1 not in powers:
        return add(
            term([(index, power + 1)], 1 / Fraction(power + 1)) * scalar for power, scalar in powers.items()
        )
    for call in (atom for atom in body.atoms if isinstance(atom, Call) and index in atom.free):
        for slot in call.order.atoms:
            if not isinstance(slot, Slot) or slot.args or slot.position is None:
                continue
            guess = derived_call(case, call, slot.position, -1)
            rate, line = slope(case, guess, index).slope(call), body.slope(call)
            if rate and line and index not in rate[0].free and holds(case, rate[0], NONZERO):
                return guess * line[0] * case.power(rate[0], -1)
    if not all(_is_routine(case, index, monomial) for monomial in by_dependence(body, index)):
        raise NoClosedForm
    bridge = Bridge(case, index)
    try:
        return bridge.back(sympy.integrate(bridge.out(body), bridge.symbol(index), meijerg=False))
    except (ArithmeticError, NotImplementedError, ValueError, TypeError, sympy.PolynomialError):
        raise NoClosedForm from None


def _by_antiderivative(case: Case, index: Index, body: Poly) -> Poly:
    if gaussians.components(body, index):
        raise NoClosedForm
    primitive = _antiderivative(case, index, body)
    if not is_smooth(case, primitive, index) or simplified(case, slope(case, primitive, index) - body):
        raise NoClosedForm
    low, high = (limit(case, index, primitive, end, side) for end, side in zip(index.args, "+-", strict=True))
    if not (is_finite(low) and is_finite(high)):
        raise NoClosedForm
    return high - low
