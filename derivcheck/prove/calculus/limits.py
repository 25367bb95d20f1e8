"""Limits: by continuity, by l'Hôpital's rule for smooth functions, by rates of growth, or by SymPy."""

from __future__ import annotations

from contextlib import suppress
from typing import TypeGuard

import sympy

from derivcheck.prove.algebra.atoms import Apply, Exp, Group, Inf
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Index,
    Monomial,
    Number,
    Poly,
    by_dependence,
    in_and_out,
    product,
    term,
)
from derivcheck.prove.algebra.rings import denominator, lowest_terms, monic, scaled
from derivcheck.prove.calculus.sympy_bridge import Bridge, NoClosedForm
from derivcheck.prove.facts.case import NEGATIVE, NONZERO, POSITIVE, Case, Undefined
from derivcheck.prove.facts.guards import decide
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import is_bounded, is_smooth_form, roots_in, slope, value_at
from derivcheck.prove.normalize.elementary import apply, exp, log
from derivcheck.prove.normalize.residuals import simplified

MAX_ORDER = 8


def limit(case: Case, index: Index, body: Poly, point: Poly, sides: str = "+-") -> Poly:
    """Raises `NoClosedForm` unless the limit is shown to exist. It may be infinite."""
    if index not in body.free:
        return body
    if is_smooth_form(body, index):
        if is_finite(point) and (value := value_at(case, body, index, point)) is not None:
            return value
        if (value := _by_derivatives(case, index, body, point)) is not None:
            return value
    if not is_finite(point) or (not point and sides == "+"):
        with suppress(NoClosedForm):
            return _by_terms(case, index, body, point)
    return _by_sympy(case, index, body, point, sides)


def _infinity(case: Case, scale: Poly) -> Poly:
    if not (rising := holds(case, scale, POSITIVE)) and not holds(case, scale, NEGATIVE):
        raise NoClosedForm
    return case.atoms.make(Inf).poly * (1 if rising else -1)


def _by_terms(case: Case, index: Index, body: Poly, point: Poly) -> Poly:
    """At infinity, or at 0 from above. A power outgrows the logarithm, and that outgrows its own."""
    way = -1 if holds(case, point, NEGATIVE) else 1
    logarithm = log(case, index.poly)
    growing: list[tuple[Number, Poly]] = []
    settled = NOTHING
    for own, scalar in by_dependence(body, index).items():
        degree = dict(own).get(index, 0) * (1 if point else -1)
        if len(own) == 1 and degree > 0 and (way == 1 or degree.denominator == 1):
            growing.append((degree, scalar * (way if degree % 2 else 1)))
        elif term(own) in (logarithm, log(case, logarithm)):
            growing.append((0, scalar * (1 if point else -1)) if term(own) == logarithm else (-1, scalar))
        else:
            settled += scalar * _of_monomial(case, index, own, point)
    return _infinity(case, max(growing, key=lambda item: item[0])[1]) if growing else settled


def _of_monomial(case: Case, index: Index, monomial: Monomial, point: Poly) -> Poly:
    """A finite limit."""
    if not monomial:
        return ONE
    steps = [atom for atom, power in monomial if power == 1 and _is_step_function(atom)]
    if len(steps) == len(monomial):
        return product(
            _of_step_function(case, atom, limit(case, index, atom.argument, point, "+")) for atom in steps
        )
    unbounded = tuple(factor for factor in monomial if not is_bounded(*factor))
    if len(unbounded) == 1 and isinstance(unbounded[0][0], Group) and unbounded[0][1] < 0:
        inner = limit(case, index, unbounded[0][0].argument, point, "+")
        if not is_finite(inner) or (unbounded == monomial and holds(case, inner, POSITIVE)):
            return case.power(inner, unbounded[0][1]) if is_finite(inner) else NOTHING
    if not all(
        atom is index or isinstance(atom, Exp) or atom.poly == log(case, index.poly) for atom, _ in unbounded
    ):
        raise NoClosedForm
    size = limit(case, index, log(case, term(unbounded)), point, "+")
    if is_finite(size) and all(isinstance(atom, Exp) for atom, _ in monomial):
        return exp(case, size)
    if is_finite(size) or not holds(case, size, NEGATIVE):
        raise NoClosedForm
    return NOTHING


def _is_step_function(atom: Atom) -> TypeGuard[Apply]:
    """Whether it rises from minus its bound to its bound, as `erf` does."""
    return (
        isinstance(atom, Apply)
        and atom.primitive.odd
        and atom.primitive.increasing
        and bool(atom.primitive.bound)
    )


def _of_step_function(case: Case, atom: Apply, argument: Poly) -> Poly:
    if is_finite(argument):
        return apply(case, atom.name, argument)
    assert atom.primitive.bound
    height = case.translate(atom.primitive.bound, {})
    return height if holds(case, argument, POSITIVE) else -height


def _by_sympy(case: Case, index: Index, body: Poly, point: Poly, sides: str) -> Poly:
    """SymPy takes a parameter to be in general position, and misses oscillation, so it sees neither."""
    bridge = Bridge(case, index)
    scalars = list(dict.fromkeys(monic(scalar)[1] for scalar in by_dependence(body, index).values()))
    scale = scalars[0] if len(scalars) == 1 and holds(case, scalars[0], NONZERO) else ONE
    expression = bridge.out(lowest_terms(body * case.power(scale, -1)) if scale != ONE else body)
    variable, at = bridge.symbol(index), bridge.out(point)
    if (expression.free_symbols | at.free_symbols) - {variable} or expression.has(sympy.sin, sympy.cos):
        raise NoClosedForm
    try:
        found = {sympy.limit(expression, variable, at, side) for side in (sides if is_finite(point) else "+")}
    except (ArithmeticError, NotImplementedError, ValueError, TypeError, sympy.PoleError):
        raise NoClosedForm from None
    if len(found) != 1:
        raise NoClosedForm
    (result,) = found
    if result in (sympy.oo, -sympy.oo):
        return _infinity(case, scale if result > 0 else -scale)
    return bridge.back(result) * scale


def order_at(case: Case, index: Index, poly: Poly, point: Poly) -> tuple[int, Poly] | None:
    """How many derivatives of a smooth function are 0 at the point, and the first that is not."""
    for order in range(MAX_ORDER):
        if (value := _smooth_value(case, poly, index, point)) is None:
            return None
        if (value := simplified(case, value)) and (nonzero := decide(case, value, NONZERO)) is not False:
            return (order, value) if nonzero else None
        poly = slope(case, poly, index)
    return None


def _smooth_value(case: Case, poly: Poly, index: Index, point: Poly) -> Poly | None:
    roots = (value_at(case, atom.poly, index, point) for atom in roots_in(poly, index))
    if not is_smooth_form(poly, index) or not all(r is not None and holds(case, r, POSITIVE) for r in roots):
        return None
    return value_at(case, poly, index, point)


def _by_derivatives(case: Case, index: Index, body: Poly, point: Poly) -> Poly | None:
    if not is_finite(point):
        infinity, way = case.atoms.make(Inf).poly, 1 if holds(case, point, POSITIVE) else -1
        small = case.atoms.like(index, NOTHING, infinity)
        try:
            index, body, point = (
                small,
                case.substitute(body, {index: case.power(small.poly, -1) * way}),
                NOTHING,
            )
        except Undefined:
            return None
    below = in_and_out(denominator(body), index)[0]
    above = scaled(body, below)
    if (found := order_at(case, index, term(below), point)) is None:
        return None
    for _ in range(found[0]):
        if (value := _smooth_value(case, above, index, point)) is None or simplified(case, value):
            return None
        above = slope(case, above, index)
    value = _smooth_value(case, above, index, point)
    return None if value is None else value * case.power(found[1], -1)
