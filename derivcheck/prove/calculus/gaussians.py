"""The integral of a polynomial times a bell, the exponential of a definite quadratic form, in any dimension.

Completing the square makes `exp(-z'Az/2 + b'z)` a multiple of the normal density with covariance `inv(A)`
and mean `inv(A) b`, and the polynomial's integral follows from the moments of that.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from derivcheck.prove.algebra.atoms import Component, Pi
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Index,
    Monomial,
    Number,
    Poly,
    add,
    deep_atoms,
    in_and_out,
    is_natural,
    product,
    term,
)
from derivcheck.prove.facts.case import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Case, memoised
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.facts.rewriting import as_pattern
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.analysis import exponent_and_rest
from derivcheck.prove.normalize.definite import definiteness
from derivcheck.prove.normalize.elementary import exp, general_power
from derivcheck.prove.normalize.matrices import array, determinant, entry_of, inverse, of_diagonal

HALF = Fraction(1, 2)
MAX_DEGREE = 8


@dataclass(frozen=True)
class Quadratic:
    """`-z'Az/2 + b'z`, with the positive definite `precision` A and the `shift` b, each an `Array`."""

    precision: Poly
    shift: Poly

    @property
    def ends(self) -> tuple[Poly, ...]:
        return self.shift.atoms[0].bound[0].args

    def mean(self, case: Case, place: Poly) -> Poly:
        inner = case.index(*self.ends, self.precision, self.shift, place)
        weight = inverse(case, self.precision, place, inner.poly)
        return case.total([inner], weight * entry_of(case, self.shift, inner.poly))

    def mass(self, case: Case) -> Poly:
        low, high = self.ends
        inner = case.index(low, high, self.precision, self.shift)
        peak = case.total([inner], entry_of(case, self.shift, inner.poly) * self.mean(case, inner.poly))
        volume = general_power(case, case.atoms.make(Pi).poly * 2, (high - low + 1) * HALF)
        return volume * case.power(determinant(case, self.precision), -HALF) * exp(case, peak * HALF)

    def moment(self, case: Case, places: Sequence[Poly]) -> Poly:
        """The mean of the product of those entries: the first stands alone, or is paired with another."""
        if not places:
            return ONE
        first, *rest = places
        pairs = (
            inverse(case, self.precision, first, other) * self.moment(case, rest[:at] + rest[at + 1 :])
            for at, other in enumerate(rest)
        )
        return self.mean(case, first) * self.moment(case, rest) + add(pairs)


def components(poly: Poly, index: Index) -> list[Component]:
    """There are some only if the index stands for a vector."""
    return [atom for atom in deep_atoms(poly) if isinstance(atom, Component) and atom.vector == index.poly]


def _places(case: Case, index: Index, factors: Monomial) -> list[Poly] | None:
    """The subscripts of a product of the vector's entries, if it is one."""
    places: list[Poly] = []
    for atom, power in factors:
        if not (isinstance(atom, Component) and is_natural(power)) or index in atom.place.free:
            return None
        if not all(holds(case, gap, NONNEGATIVE) for gap in (atom.place - atom.low, atom.high - atom.place)):
            return None
        places += [atom.place] * min(int(power), MAX_DEGREE + 1)
    return places if len(places) <= MAX_DEGREE else None


@memoised
def quadratic(case: Case, index: Index, exponent: Poly) -> Quadratic | None:
    """None unless the exponent is shown to be one."""
    if not (entries := components(exponent, index)):
        return None
    row = case.index(entries[0].low, entries[0].high, exponent)
    column = case.index(*row.args, exponent, row)
    precision, shift = NOTHING, NOTHING
    for monomial, weight in exponent.terms.items():
        if (pattern := as_pattern(case, monomial, row, column)) is None:
            return None
        summed, (own, rest) = pattern[0], in_and_out(pattern[1], index)
        places = _places(case, index, own)
        if not places or len(places) > 2 or any(index in each.free for each in summed):
            return None
        for order in (places, places[::-1])[: len(places)]:
            picks = (compare(case, a - b.poly, ZERO) for a, b in zip(order, (row, column), strict=False))
            part = case.total(summed, term(rest, weight) * product(picks))
            precision, shift = (precision - part, shift) if places[1:] else (precision, shift + part)
    if not precision:
        return None
    matrix = array(case, (row, column), precision)
    return Quadratic(matrix, array(case, (row,), shift)) if is_definite(case, matrix) else None


def is_definite(case: Case, matrix: Poly) -> bool:
    """Of a matrix that is known to be symmetric."""
    (row, column), (body,) = case.opened(matrix.atoms[0])
    if (entry := of_diagonal(case, matrix, row.poly, row.poly, lambda entry: entry)) is not None:
        return holds(case, entry, POSITIVE)
    # A diagonal term has two forms, and only their sum is plainly symmetric.
    both = body + entry_of(case, matrix, column.poly, row.poly)
    signs = definiteness(case, array(case, (row, column), both))
    return signs == POSITIVE or (signs == NONNEGATIVE and holds(case, determinant(case, matrix), NONZERO))


def density(case: Case, index: Index, centre: Poly, spread: Poly) -> Poly:
    """The normal one, of the vector that the index stands for."""
    ends = centre.atoms[0].bound[0].args
    row = case.index(*ends, index, centre, spread)
    column = case.index(*ends, index, centre, spread, row)
    gaps = (
        case.atoms.make(Component, index.poly, *ends, k.poly).poly - entry_of(case, centre, k.poly)
        for k in (row, column)
    )
    distance = case.total((row, column), product(gaps) * inverse(case, spread, row.poly, column.poly))
    volume = general_power(case, case.atoms.make(Pi).poly * 2, (ends[1] - ends[0] + 1) * -HALF)
    return volume * case.power(determinant(case, spread), -HALF) * exp(case, distance * -HALF)


def of_scalar(case: Case, powers: Mapping[Number, Poly]) -> tuple[Poly, Poly, Poly]:
    """The mass, mean and variance of the bell whose exponent has these coefficients."""
    variance, shift = case.power(powers[2] * -2, -1), powers.get(1, NOTHING)
    width = case.power(case.atoms.make(Pi).poly * variance * 2, HALF)
    return width * exp(case, shift * variance * shift * HALF), shift * variance, variance


def over_vectors(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    exponent, rest = exponent_and_rest(monomial)
    places, form = _places(case, index, rest), quadratic(case, index, exponent)
    return None if places is None or form is None else form.mass(case) * form.moment(case, places)
