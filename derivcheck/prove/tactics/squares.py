"""Bounds from sums of squares. Each step yields gaps whose sign implies that of the given one.

Two sums taken under one symmetric double sum give Lagrange's identity, and so Cauchy–Schwarz.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derivcheck.prove.algebra.atoms import Entry, Sum, is_entry_of
from derivcheck.prove.algebra.polynomials import NOTHING, ONE, Atom, Index, Poly, deep_atoms, is_natural, term
from derivcheck.prove.algebra.rings import equal
from derivcheck.prove.facts.case import NONNEGATIVE, POSITIVE, Case
from derivcheck.prove.facts.rewriting import as_pattern
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.definite import definite_pair
from derivcheck.prove.normalize.ranges import at_point
from derivcheck.terms import Symbol

_SHIFT = Symbol("shift")


def _under(case: Case, poly: Poly, index: Index) -> tuple[Poly, Poly]:
    """A summand for the terms that hold a sum over the index's range, and the other terms."""
    body, rest = NOTHING, NOTHING
    for monomial, weight in poly.terms.items():
        sums = [atom for atom, power in monomial if isinstance(atom, Sum) and is_natural(power)]
        ways = [
            (atom, place) for atom in sums for place, own in enumerate(atom.bound) if own.args == index.args
        ]
        if not ways:
            rest += Poly({monomial: weight})
        for atom, place in ways[:1]:
            indices, (inner,) = case.opened(atom, index, poly)
            body += term((*monomial, (atom, -1)), weight) * at_point(
                case, indices, inner, indices[place], index.poly
            )
    return body, rest


def summands(case: Case, poly: Poly) -> Iterator[tuple[Index, Poly, Poly]]:
    """For each range: an index, a summand, and what is left outside the sum."""
    bound = (index for atom in poly.atoms if isinstance(atom, Sum) for index in atom.bound)
    for ends in dict.fromkeys(
        index.args for index in bound if all(end.free <= poly.free for end in index.args)
    ):
        index = case.index(*ends, poly)
        yield index, *_under(case, poly, index)


def _densities(case: Case, body: Poly, index: Index) -> Iterator[Poly]:
    """Weights that add up to 1."""
    positive = [atom.poly for atom in body.atoms if isinstance(atom, Entry) and index in atom.free]
    for weight in (*positive, ONE):
        mass = case.total([index], weight)
        if (
            (mass == ONE or weight == ONE)
            and holds(case, weight, NONNEGATIVE)
            and holds(case, mass, POSITIVE)
        ):
            yield weight * case.power(mass, -1)


def by_summands(case: Case, gap: Poly) -> Iterator[Poly]:
    for index, body, rest in summands(case, gap):
        if not holds(case, index.high - index.low, NONNEGATIVE):
            continue
        for density in _densities(case, body, index):
            yield (single := body + rest * density)
            other = case.index(*index.args, single, index)
            inner, outside = _under(case, single, other)
            if inner:
                double = inner + outside * case.substitute(density, {index: other.poly})
                yield double + case.substitute(double, {index: other.poly, other: index.poly})


def centred(case: Case, gap: Poly) -> Poly:
    """Where a shift of its entries leaves the gap alone, an unconstrained symbol may have mean 0."""
    known = {atom.symbol for fact in case.facts for atom in deep_atoms(fact.poly) if isinstance(atom, Entry)}
    shift = case.atoms.entry(_SHIFT)
    means: dict[Symbol, Atom] = {}
    for mean in (atom for atom in gap.atoms if isinstance(atom, Sum) and not atom.free):
        symbols = {
            atom.symbol: None
            for atom in deep_atoms(mean.body)
            if isinstance(atom, Entry) and atom.symbol.domain == "real"
        }
        for symbol in symbols if len(symbols) == 1 else ():
            is_arbitrary = not symbol.clauses and not (symbol.distribution and symbol.distribution.args)
            if symbol in known or not is_arbitrary:
                continue
            shifted = partial(_shifted, shift.poly, symbol)
            rate = (case.rewrite(mean.poly, shifted) - mean.poly).slope(shift)
            moves_along = rate and not rate[1] and holds(case, rate[0], POSITIVE)
            if moves_along and equal(case.rewrite(gap, shifted), gap):
                means[symbol] = mean
    return case.rewrite(gap, dict.fromkeys(means.values(), NOTHING).get) if means else gap


def _shifted(shift: Poly, symbol: Symbol, atom: Atom) -> Poly | None:
    return atom.poly + shift if is_entry_of(atom, symbol) else None


def by_completing_squares(case: Case, gap: Poly) -> Iterator[Poly]:
    """a v^2 + b v + c with a > 0 is at least its least value, whatever v is."""
    for atom in gap.atoms:
        parts: dict[object, Poly] = {}
        for monomial, weight in gap.terms.items():
            power = dict(monomial).get(atom, 0)
            parts[power] = parts.get(power, NOTHING) + term((f for f in monomial if f[0] is not atom), weight)
        if 2 in parts and parts.keys() <= {0, 1, 2} and holds(case, parts[2], POSITIVE):
            yield parts[2] * parts.get(0, NOTHING) * 4 - parts.get(1, NOTHING) ** 2
            return


def by_definite_matrices(case: Case, gap: Poly) -> Iterator[Poly]:
    """The sum of S[p, q] B[p, q] is at least 0 where B has rank one and no negative entry on its diagonal."""
    for ends in dict.fromkeys(
        index.args for atom in gap.atoms if isinstance(atom, Sum) for index in atom.bound
    ):
        row = case.index(*ends, gap)
        column = case.index(*ends, gap, row)
        if (beside := _beside_definite(case, gap, row, column)) is None:
            continue
        beside += case.substitute(beside, {row: column.poly, column: row.poly})
        third = case.index(*ends, gap, row, column).poly

        def at(i: Poly, j: Poly, beside: Poly = beside, pair: tuple[Index, Index] = (row, column)) -> Poly:
            return case.substitute(beside, dict(zip(pair, (i, j), strict=True)))

        p, q = row.poly, column.poly
        if equal(at(p, q) * at(third, third), at(p, third) * at(third, q)):
            yield at(p, p)


def _beside_definite(case: Case, gap: Poly, row: Index, column: Index) -> Poly | None:
    """B, where the gap is the sum of S[row, column] B for one positive definite S."""
    beside, entries = NOTHING, set()
    for monomial, weight in gap.terms.items():
        indices, factors = as_pattern(case, monomial, row, column, *gap.atoms) or ((), ())
        found = [
            (a, pair) for a, power in factors if power == 1 and (pair := definite_pair(case, a, indices))
        ]
        if not found or found[0][1][0].args != row.args:
            return None
        atom, pair = found[0]
        binding = {pair[0]: row.poly, pair[1]: column.poly}
        entries.add(case.substitute(atom.poly, binding))
        rest = term((factor for factor in factors if factor[0] is not atom), weight)
        beside += case.substitute(case.total([i for i in indices if i not in pair], rest), binding)
    return (
        beside
        if len(entries) == 1 and next(iter(entries)).free <= gap.free | row.free | column.free
        else None
    )
