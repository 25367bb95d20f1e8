"""SymPy's polynomial rings, with atoms as generators: the test for equality, division and factorisation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any

from sympy import QQ, ring

from derivcheck.prove.polys import GUARDS, ONE, Atom, Monomial, Number, Poly, add, in_order, plain, term
from derivcheck.prove.shapes import leading

# Terms times atoms times degree.
MAX_FACTORED_SIZE, MAX_SQUARE_FREE_SIZE = 600, 2000


@cache
def _ring(size: int) -> Any:
    return ring([f"g{place}" for place in range(size)], QQ)[0]


def _number(rational: Any) -> Fraction:
    return Fraction(int(rational.numerator), int(rational.denominator))


class Ring:
    """Later atoms are larger in the monomial order. A generator is the root of its atom that is needed."""

    def __init__(self, polys: Iterable[Poly]) -> None:
        self.roots: dict[Atom, int] = {}
        for atom, power in (factor for poly in polys for monomial in poly.terms for factor in monomial):
            self.roots[atom] = lcm(self.roots.get(atom, 1), power.denominator)
        self.atoms = in_order(self.roots)[::-1]
        self.places = {atom: place for place, atom in enumerate(self.atoms)}
        # Making a ring is slow, so a few sizes serve.
        self.ring = _ring(1 << max(len(self.atoms) - 1, 1).bit_length())

    def embed(self, poly: Poly, times: Monomial = ()) -> Any:
        """`poly * times`, which must have no negative power."""
        terms = {}
        for monomial, weight in poly.terms.items():
            exponents = [0] * self.ring.ngens
            for atom, power in monomial + times:
                exponents[self.places[atom]] += int(power * self.roots[atom])
            terms[tuple(exponents)] = QQ(weight.numerator, weight.denominator)
        return self.ring.from_dict(terms)

    def extract(self, element: Any) -> Poly:
        return add(
            term(
                ((a, Fraction(e, self.roots[a])) for a, e in zip(self.atoms, exponents, strict=False) if e),
                _number(weight),
            )
            for exponents, weight in element.terms()
        )


def denominator(*polys: Poly) -> Monomial:
    lowest: dict[Atom, Number] = {}
    for atom, power in (factor for poly in polys for monomial in poly.terms for factor in monomial):
        if power < lowest.get(atom, 0):
            lowest[atom] = power
    return tuple((atom, -lowest[atom]) for atom in in_order(lowest))


def inverted(monomial: Monomial) -> Monomial:
    return tuple((atom, -power) for atom, power in monomial)


def scaled(poly: Poly, monomial: Monomial) -> Poly:
    return add(term(own + monomial, weight) for own, weight in poly.terms.items()) if monomial else poly


def equal(left: Poly, right: Poly, zeros: Sequence[Poly] = ()) -> bool:
    """Whether the two are equal, given that each of `zeros` is 0. Every proved equality ends here.

    Denominators are cleared, and the difference is reduced by what the atoms stand for.
    """
    zeros = [scaled(zero, denominator(zero)) for zero in zeros]
    polys = [left, right, *zeros]
    known: dict[Atom, None] = {}
    for poly in polys:
        for atom in poly.atoms:
            if atom not in known and atom.cycle:
                polys.append(atom.cycle[1])
            known[atom] = None
    space, below = Ring(polys), denominator(left, right)
    difference = space.embed(left, below) - space.embed(right, below)
    if not difference:
        return True
    if space.atoms:
        space.atoms[0].budget.spend(len(difference) + len(difference) ** 2 // 100)
    relations = []
    for atom in space.atoms:
        if cycle := (2, atom.poly) if atom.kind in GUARDS else atom.cycle:
            relations.append(space.embed(ONE, ((atom, cycle[0]),)) - space.embed(cycle[1]))
    if relations:
        difference = difference.rem(relations)
    if difference and zeros:
        difference = difference.rem([space.embed(zero) for zero in zeros if zero] + relations)
    return not difference


def divide(poly: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Quotient and remainder. Neither argument has a negative power."""
    space = Ring((poly, divisor))
    quotient, remainder = space.embed(poly).div(space.embed(divisor))
    return space.extract(quotient), space.extract(remainder)


def lowest_terms(poly: Poly) -> Poly:
    """Over one denominator, with the sums in it cancelled where they divide the numerator."""
    below = denominator(poly)
    if len(poly.terms) == 1 or not any(atom.kind == "group" for atom, _ in below):
        return poly
    above, remaining = scaled(poly, below), []
    for atom, power in below:
        while atom.kind == "group" and power > 0 and len(above.terms) > 1:
            quotient, remainder = divide(above, atom.args[0])
            if remainder:
                break
            above, power = quotient, power - 1
        remaining.append((atom, -power))
    return scaled(above, tuple(remaining))


def monic(poly: Poly) -> tuple[Number, Poly]:
    weight = poly.terms[leading(poly)]
    return weight, poly * (1 / Fraction(weight))


def _sums_in(poly: Poly) -> tuple[Number, list[tuple[Poly, int]]]:
    """Factors, as far as its size allows: all of them, or only the repeated ones."""
    # One that is linear in an atom, with a monomial as the coefficient, has none.
    if any((line := poly.slope(atom)) and len(line[0].terms) == 1 for atom in poly.atoms):
        return 1, [(poly, 1)]
    space = Ring((poly,))
    degree = max(sum(power * space.roots[atom] for atom, power in monomial) for monomial in poly.terms)
    size = len(poly.terms) * len(poly.atoms) * int(degree)
    if size > (MAX_FACTORED_SIZE // 4 if any(a.kind in GUARDS for a in poly.atoms) else MAX_SQUARE_FREE_SIZE):
        return 1, [(poly, 1)]
    poly.atoms[0].budget.spend(size // 2)
    element = space.embed(poly)
    content, found = element.factor_list() if size <= MAX_FACTORED_SIZE else element.sqf_list()
    return _number(content), [(space.extract(factor), times) for factor, times in found]


def factorise(poly: Poly) -> tuple[Number, dict[Poly, Number]]:
    """A number, and powers of atoms and of monic sums. A fractional power has a base that is at least 0."""
    below = denominator(poly) if len(poly.terms) > 1 else ()
    above = scaled(poly, below)
    if not above:
        return 0, {}
    if above.atoms:
        above.atoms[0].budget.spend(len(above.terms) * len(above.atoms) // 4)
    monomials = [dict(monomial) for monomial in above.terms]
    common = tuple((a, min(m[a] for m in monomials)) for a in monomials[0] if all(a in m for m in monomials))
    rest = Poly({_without(monomial, dict(common)): weight for monomial, weight in above.terms.items()})
    factors: dict[Poly, Number] = {}
    for atom, power in common + inverted(below):
        base = atom.args[0] if atom.kind == "group" else atom.poly
        factors[base] = plain(factors.get(base, 0) + power)
    weight, sums = _sums_in(rest) if rest.atoms else (rest.offset, [])
    for part, times in sums:
        scale, base = monic(part)
        weight *= scale**times
        factors[base] = plain(factors.get(base, 0) + times)
    return plain(weight), {base: power for base, power in factors.items() if power}


def _without(monomial: Monomial, common: dict[Atom, Number]) -> Monomial:
    lowered = ((atom, plain(power - common.get(atom, 0))) for atom, power in monomial)
    return tuple((atom, power) for atom, power in lowered if power)
