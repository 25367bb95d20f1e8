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
    Index,
    Monomial,
    Poly,
    add,
    by_dependence,
    constant,
    is_natural,
    term,
)
from derivcheck.prove.calculus import gaussians
from derivcheck.prove.calculus.growth import is_arbitrary, is_tamed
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
from derivcheck.prove.normalize.elementary import apply
from derivcheck.prove.normalize.euler_integrals import gamma_or_beta
from derivcheck.prove.normalize.probability import normal_moment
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
    is_vector = gaussians.components(term(monomial), index)
    for known in (gaussians.over_vectors,) if is_vector else (_gaussian, _half_gaussian, gamma_or_beta):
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
    degree = int(max(powers))
    ways = (way for way, end in zip((-1, 1), index.args, strict=True) if not is_finite(end))
    return all(holds(case, -powers[degree] * way**degree, POSITIVE) for way in ways)


def _gaussian(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    if any(map(is_finite, index.args)) or not decays(case, index, monomial):
        return None
    mass, mean, variance = gaussians.of_scalar(
        case, coefficients(exponent_and_rest(monomial)[0], index) or {}
    )
    return mass * normal_moment(int(dict(monomial).get(index, 0)), mean, variance)


def _half_gaussian(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """x^p exp(-a x^2), on one side of 0."""
    powers, (low, high) = coefficients(exponent_and_rest(monomial)[0], index) or {}, index.args
    if (low and high) or is_finite(high - low) or powers.keys() != {2} or not decays(case, index, monomial):
        return None
    degree = int(dict(monomial).get(index, 0))
    order = (degree + 1) * HALF
    way = -1 if low and degree % 2 else 1
    return apply(case, "gamma", constant(order)) * case.power(-powers[2], -order) * HALF * way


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
