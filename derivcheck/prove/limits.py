"""Limits: by continuity, by l'Hôpital's rule for smooth functions, or else by SymPy."""

from __future__ import annotations

import sympy

from derivcheck.prove.analysis import is_smooth_form, roots_in, slope, value_at
from derivcheck.prove.case import NONZERO, POSITIVE, Case
from derivcheck.prove.expressions import Bridge, NoClosedForm
from derivcheck.prove.guards import decide
from derivcheck.prove.polys import Atom, Poly, partition, term
from derivcheck.prove.residuals import simplified
from derivcheck.prove.rings import denominator, scaled
from derivcheck.prove.signs import holds, is_finite

MAX_ORDER = 8


def limit(case: Case, index: Atom, body: Poly, point: Poly, sides: str = "+-") -> Poly:
    """Raises `NoClosedForm` unless the limit is shown to exist. It may be infinite."""
    if index not in body.free:
        return body
    if is_finite(point) and is_smooth_form(body, index):
        if (value := value_at(case, body, index, point)) is not None:
            return value
        if (value := _by_derivatives(case, index, body, point)) is not None:
            return value
    bridge = Bridge(case, index)
    expression, variable, at = bridge.out(body), bridge.symbol(index), bridge.out(point)
    # SymPy takes a parameter to be in general position, so each must keep to one side of 0.
    if not all(
        symbol.is_nonzero or symbol is variable or _is_harmless(expression, symbol, variable)
        for symbol in expression.free_symbols
    ):
        raise NoClosedForm
    try:
        found = {sympy.limit(expression, variable, at, side) for side in (sides if is_finite(point) else "+")}
    except (ArithmeticError, NotImplementedError, ValueError, TypeError, sympy.PoleError):
        raise NoClosedForm from None
    if len(found) != 1:
        raise NoClosedForm
    (result,) = found
    if result in (sympy.oo, -sympy.oo):
        if expression.free_symbols != {variable}:
            raise NoClosedForm
        return case.atom("inf", None).poly * (1 if result > 0 else -1)
    return bridge.back(result)


def _is_harmless(expression: sympy.Expr, parameter: sympy.Symbol, variable: sympy.Symbol) -> bool:
    """Whether it stands in no denominator or exponent, where its being 0 could change the rate of growth."""
    below = (
        power.base
        for power in expression.atoms(sympy.Pow)
        if not power.exp.is_positive and power.base.has(variable)
    )
    return not any(part.has(parameter) for part in below)


def order_at(case: Case, index: Atom, poly: Poly, point: Poly) -> tuple[int, Poly] | None:
    """How many derivatives of a smooth function are 0 at the point, and the first that is not."""
    for order in range(MAX_ORDER):
        if (value := _smooth_value(case, poly, index, point)) is None:
            return None
        if (value := simplified(case, value)) and (nonzero := decide(case, value, NONZERO)) is not False:
            return (order, value) if nonzero else None
        poly = slope(case, poly, index)
    return None


def _smooth_value(case: Case, poly: Poly, index: Atom, point: Poly) -> Poly | None:
    roots = (value_at(case, atom.poly, index, point) for atom in roots_in(poly, index))
    if not is_smooth_form(poly, index) or not all(r is not None and holds(case, r, POSITIVE) for r in roots):
        return None
    return value_at(case, poly, index, point)


def _by_derivatives(case: Case, index: Atom, body: Poly, point: Poly) -> Poly | None:
    below = partition(denominator(body), lambda atom: index in atom.free)[0]
    above = scaled(body, below)
    if (found := order_at(case, index, term(below), point)) is None:
        return None
    for _ in range(found[0]):
        if (value := _smooth_value(case, above, index, point)) is None or simplified(case, value):
            return None
        above = slope(case, above, index)
    value = _smooth_value(case, above, index, point)
    return None if value is None else value * case.power(found[1], -1)
