"""SymPy's polynomial rings, with atoms as generators: the test for equality, division and factorisation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from typing import Any

from sympy import QQ, ring

from derivcheck.prove.algebra.atoms import Group, Guard
from derivcheck.prove.algebra.canonical_order import leading
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    Monomial,
    Number,
    Poly,
    add,
    in_order,
    partition,
    plain,
    term,
)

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
    if monomial:
        monomial[0][0].budget.spend(len(poly.terms))
    return add(term(own + monomial, weight) for own, weight in poly.terms.items()) if monomial else poly


def equal(left: Poly, right: Poly, zeros: Sequence[Poly] = ()) -> bool:
    """Whether the two are equal, given that each of `zeros` is 0. Every proved equality ends here.

    Denominators are cleared, and the difference is reduced by what the atoms stand for.
    """
    space, below = Ring((left, right)), denominator(left, right)
    if space.embed(left, below) == space.embed(right, below):
        return True
    difference, zeros = left - right, [above for zero in zeros if (above := scaled(zero, denominator(zero)))]
    related = _with_cycles([a for a in difference.atoms if a.cycle] + [a for z in zeros for a in z.atoms])
    # The coefficient of each monomial in the other atoms must be 0 by itself, over a smaller denominator.
    parts: dict[Monomial, dict[Monomial, Number]] = {}
    for monomial, weight in difference.terms.items():
        own, others = partition(monomial, related.__contains__)
        parts.setdefault(others, {})[own] = weight
    return all(_reduces_to_zero(Poly(part), zeros) for part in sorted(parts.values(), key=len))


def _with_cycles(atoms: list[Atom]) -> dict[Atom, None]:
    """The atoms, and those in the polynomials that they stand for."""
    found = dict.fromkeys(atoms)
    for atom in atoms:
        inner = [other for other in (atom.cycle[1].atoms if atom.cycle else ()) if other not in found]
        found |= dict.fromkeys(inner)
        atoms += inner
    return found


def _reduces_to_zero(poly: Poly, zeros: list[Poly]) -> bool:
    if not poly.atoms or (len(poly.terms) == 1 and not zeros):
        return not poly
    atoms = _with_cycles([atom for part in (poly, *zeros) for atom in part.atoms])
    cycles = {
        atom: cycle for atom in atoms if (cycle := (2, atom.poly) if isinstance(atom, Guard) else atom.cycle)
    }
    space = Ring([poly, *zeros, *(atom.poly for atom in atoms), *(value for _, value in cycles.values())])
    element = space.embed(poly, denominator(poly))
    # A later atom may stand for a polynomial in earlier ones.
    for atom in (atom for atom in space.atoms if atom in cycles):
        length, value = cycles[atom]
        for _ in range(element.degree(space.places[atom]) if element and isinstance(atom, Guard) else 1):
            element = _lowered(
                element, space.places[atom], length * space.roots[atom], space.embed(value), atom
            )
    if element and zeros:
        relations = [
            space.embed(ONE, ((a, length),)) - space.embed(value) for a, (length, value) in cycles.items()
        ]
        poly.atoms[0].budget.spend(len(element) ** 2 // 20)
        element = element.rem([space.embed(zero) for zero in zeros] + relations)
    return not element


def _lowered(element: Any, place: int, length: int, value: Any, atom: Atom) -> Any:
    """With each so many powers of one generator replaced by the value, by Horner's rule."""
    layers: dict[int, dict[tuple[int, ...], Any]] = {}
    for exponents, weight in element.items():
        times, left = divmod(exponents[place], length)
        layers.setdefault(times, {})[(*exponents[:place], left, *exponents[place + 1 :])] = weight
    result = element.ring.zero
    for times in range(max(layers, default=0), -1, -1):
        atom.budget.spend(len(result) * len(value) // 10)
        result = result * value + element.ring.from_dict(layers.get(times, {}))
    return result


def divide(poly: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Quotient and remainder. Neither argument has a negative power."""
    space = Ring((poly, divisor))
    quotient, remainder = space.embed(poly).div(space.embed(divisor))
    return space.extract(quotient), space.extract(remainder)


def lowest_terms(poly: Poly) -> Poly:
    """Over one denominator, with the sums in it cancelled where they divide the numerator."""
    below = denominator(poly)
    if len(poly.terms) == 1 or not any(isinstance(atom, Group) for atom, _ in below):
        return poly
    above, remaining = scaled(poly, below), []
    for atom, power in below:
        while isinstance(atom, Group) and power > 0 and len(above.terms) > 1:
            quotient, remainder = divide(above, atom.argument)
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
    if size > (
        MAX_FACTORED_SIZE // 4 if any(isinstance(a, Guard) for a in poly.atoms) else MAX_SQUARE_FREE_SIZE
    ):
        return 1, [(poly, 1)]
    poly.atoms[0].budget.spend(size * 2)
    content, found = _factor_list(space.embed(poly), size <= MAX_FACTORED_SIZE)
    return _number(content), [(space.extract(factor), times) for factor, times in found]


@lru_cache(maxsize=256)
def _factor_list(element: Any, in_full: bool) -> Any:
    """The same few forms, such as 1 + x^2, come up in step after step."""
    return element.factor_list() if in_full else element.sqf_list()


def factorise(poly: Poly) -> tuple[Number, dict[Poly, Number]]:
    """A number, and powers of atoms and of monic sums. A fractional power has a base that is at least 0."""
    known = poly.atoms[0].cache if poly.atoms else {}
    if poly not in known:
        known[poly] = _factorise(poly)
    result: tuple[Number, dict[Poly, Number]] = known[poly]
    return result


def _factorise(poly: Poly) -> tuple[Number, dict[Poly, Number]]:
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
        base = atom.argument if isinstance(atom, Group) else atom.poly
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
