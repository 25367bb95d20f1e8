"""Shows that a denominator is 0 only on a set of measure zero, whatever the sizes and indices are.

An analytic function on a connected set has this property if it is not 0 at one point. So simple values
are put in for the real symbols, with the integers left symbolic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice, product

from derivcheck.prove.algebra.atoms import (
    Apply,
    Argmax,
    Call,
    Entry,
    Integral,
    Limit,
    Named,
    Positive,
    Pow,
    Sensitivity,
    Series,
    When,
    Zero,
)
from derivcheck.prove.algebra.polynomials import NOTHING, ONE, Atom, Poly, add, constant, deep_atoms
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.facts.case import NONZERO, POSITIVE, ZERO, Case, Undefined
from derivcheck.prove.facts.guards import compare, is_safe, magnitude, split_on_a_guard
from derivcheck.prove.facts.signs import branches, holds
from derivcheck.prove.normalize.matrices import subscripts
from derivcheck.prove.normalize.probability import WEIGHT
from derivcheck.prove.tactics.assuming import real_symbols
from derivcheck.terms import Symbol
from derivcheck.terms.measures import ProbabilityFunction

MAX_WITNESSES = 60
Values = Callable[[Case, Named], Poly]


def is_rarely_zero(case: Case, poly: Poly) -> bool:
    weight, factors = factorise(poly)
    return bool(weight) and all(
        power < 0 or _factor_is_rarely_zero(case, base) for base, power in factors.items()
    )


def _factor_is_rarely_zero(case: Case, poly: Poly) -> bool:
    if holds(case, poly, NONZERO):
        return True
    if guard := next((atom for atom in poly.atoms if isinstance(atom, Positive)), None):
        return all(is_rarely_zero(case, part) for part in branches(case, poly, guard))
    if _is_analytic(case, poly) and any(holds(case, value, NONZERO) for value in _witnesses(case, poly)):
        return True
    split_on_a_guard(case, poly, deep=True)
    return False


def _is_defined(atom: Atom) -> bool:
    return isinstance(atom, Entry) and bool(atom.symbol.clauses or atom.symbol.hidden)


def _is_analytic(case: Case, poly: Poly) -> bool:
    """A root, or another function with a branch point, could join two functions of which one is 0."""
    atoms = list(deep_atoms(poly))
    kinds = (Zero, Positive, Argmax, Pow, When, Integral, Limit, Series, Sensitivity)
    if any(
        isinstance(atom, kinds)
        or isinstance(atom, Apply)
        and not atom.primitive.meromorphic
        or _is_defined(atom)
        for atom in atoms
    ):
        return False
    inner = (poly, *(arg for atom in atoms for arg in atom.args))
    roots = (atom for part in inner for m in part.terms for atom, power in m if power.denominator > 1)
    return all(holds(case, atom.poly, POSITIVE) for atom in roots)


def _identity(case: Case, atom: Named) -> Poly:
    """The identity matrix, or the first basis vector."""
    count = len(atom.symbol.axes)
    if count < 2:
        return compare(case, (atom.args[-1] if atom.args else ONE) - 1, ZERO)
    row, column = subscripts(atom.args)
    return compare(case, row - column, ZERO)


def _ramp(case: Case, atom: Atom) -> Poly:
    return magnitude(case, add(arg * 3**place for place, arg in enumerate(atom.args))) + 1


def _level(value: Fraction) -> Values:
    return lambda case, atom: constant(value)


def _constant_function(value: Fraction, case: Case, atom: Named) -> Poly:
    if atom.args[-1]:
        return NOTHING
    is_matrix = len(atom.symbol.axes) == 2
    return (compare(case, atom.args[-3] - atom.args[-2], ZERO) if is_matrix else ONE) * value


def _options(symbol: Symbol, place: int) -> list[Values]:
    """Points of the type, or of its boundary. A function is made constant."""
    small, own, nothing = (_level(Fraction(*v)) for v in ((1, place + 2), (place + 2, 1), (0, 1)))
    match symbol.domain:
        case "real" | "positive" | "nonnegative":
            return [_identity, own, _ramp, nothing]
        case "probability":
            return [_identity, small, small, nothing]
        case "symmetric" | "posdef":
            return [_identity, _identity, _identity, nothing]
        case "function":
            value = Fraction(place + 2)
            return [
                partial(_constant_function, 1 / value if isinstance(symbol, ProbabilityFunction) else value)
            ] * 4
    return []


def _value(case: Case, chosen: dict[Symbol, Values], atom: Atom) -> Poly | None:
    if not isinstance(atom, (Entry, Call)) or atom.symbol not in chosen:
        return None
    values = chosen[atom.symbol]
    return NOTHING if values is _ramp and atom.symbol in case.symmetric else values(case, atom)


def _witnesses(case: Case, poly: Poly) -> Iterator[Poly]:
    if poly.atom and isinstance(poly.atom, Call) and poly.atom.symbol not in case.pinned:
        yield ONE
    free = [s for s in real_symbols(poly) if s not in case.pinned and not s.distribution and s is not WEIGHT]
    options = {symbol: found for place, symbol in enumerate(free) if (found := _options(symbol, place))}
    alike = zip(*options.values(), strict=True)
    for choice in (*alike, *islice(product(*options.values()), MAX_WITNESSES)):
        chosen = dict(zip(options, choice, strict=True))
        try:
            if is_safe(case, result := case.rewrite(poly, partial(_value, case, chosen))):
                yield result
        except Undefined:
            continue
