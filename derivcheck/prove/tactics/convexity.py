"""Bounds from monotone and convex functions. Each step yields gaps whose sign implies that of the given one.

One tangent, t >= 1 - exp(-t), gives those of `exp` and `log`. Any other function of a weighted mean is
bounded by Jensen's inequality, where its second derivative has a sign.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derivcheck.prove.algebra.atoms import Exp, Group, Inf, Integral, Log, Sum
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Indices,
    Monomial,
    Poly,
    add,
    deep_atoms,
    partition,
    size_of,
    term,
)
from derivcheck.prove.facts.case import NONNEGATIVE, NONPOSITIVE, POSITIVE, Case
from derivcheck.prove.facts.signs import holds, without_known_factors
from derivcheck.prove.normalize.analysis import is_smooth, slope, value_at
from derivcheck.prove.normalize.elementary import exp, log
from derivcheck.prove.normalize.residuals import simplified
from derivcheck.prove.tactics import integrands
from derivcheck.prove.tactics.squares import summands

MAX_NESTED = 3


def _part(poly: Poly, monomials: Iterable[Monomial]) -> Poly:
    return Poly({monomial: poly.terms[monomial] for monomial in monomials})


def _has(poly: Poly, kind: type[Atom]) -> bool:
    return any(isinstance(atom, kind) for atom in poly.atoms)


def _has_root(monomial: Monomial) -> bool:
    return any(power.denominator > 1 and not isinstance(atom, Exp) for atom, power in monomial)


def by_monotone_functions(case: Case, gap: Poly) -> Iterator[Poly]:
    """The exponential, logarithm or square of both sides."""
    if any(len(monomial) == 1 and isinstance(monomial[0][0], Log) for monomial in gap.terms):
        yield exp(case, gap) - 1
    above = _part(gap, [m for m, weight in gap.terms.items() if holds(case, Poly({m: weight}), NONNEGATIVE)])
    below = above - gap
    simpler = (_has(gap, Exp) or _has(gap, Group)) and 1 in (len(above.terms), len(below.terms))
    if simpler and holds(case, above, POSITIVE) and holds(case, below, POSITIVE):
        yield log(case, above) - log(case, below)
    if any(map(_has_root, gap.terms)):
        roots = _part(gap, [monomial for monomial in gap.terms if _has_root(monomial)])
        for larger in dict.fromkeys((above, roots, gap - roots)):
            if larger and holds(case, larger, NONNEGATIVE):
                yield larger * larger - (larger - gap) ** 2


def _weights(case: Case, poly: Poly) -> Iterator[Poly]:
    """The positive sizes of the coefficients of its logarithms."""
    found = (
        term(partition(m, lambda a: isinstance(a, Log))[1], size_of(w))
        for m, w in poly.terms.items()
        if _has(term(m), Log)
    )
    return (weight for weight in dict.fromkeys(found) if holds(case, weight, POSITIVE))


def _tangents(case: Case, poly: Poly, weight: Poly) -> Iterator[Poly]:
    """Lower bounds: the tangent at the logarithms that have this weight, or at all that has it."""
    ratio = poly * case.power(weight, -1)
    logarithms = [m for m in ratio.terms if len(m) == 1 and isinstance(m[0][0], Log) and m[0][1] == 1]
    plain = [
        m for m in ratio.terms if m and all(not isinstance(atom, Exp) and power > 0 for atom, power in m)
    ]
    for part in dict.fromkeys((_part(ratio, logarithms), _part(ratio, plain))):
        if part:
            yield poly + weight * (ONE - exp(case, -part) - part)


def by_tangents(case: Case, gap: Poly) -> Iterator[Poly]:
    if not any(isinstance(atom, (Log, Exp)) for atom in deep_atoms(gap)):
        return
    for weight in dict.fromkeys((*_weights(case, gap), ONE)):
        yield from _tangents(case, gap, weight)
    for indices, body, rests in _nested_summands(case, gap, MAX_NESTED):
        for weight in dict.fromkeys((*_weights(case, body), *_shares(case, body))):
            if any(i not in weight.free and not holds(case, i.high - i.low, NONNEGATIVE) for i in indices):
                continue
            # What stands outside a sum is shared out among its terms, by their weights.
            masses = [case.total(indices[place:], weight) for place in range(len(indices))]
            if all(holds(case, mass, POSITIVE) for mass in masses):
                shares = (rest * case.power(mass, -1) for rest, mass in zip(rests, masses, strict=True))
                whole = body + add(shares) * weight
                yield from (case.total(indices, bound) for bound in _tangents(case, whole, weight))


def by_tangents_of_integrands(case: Case, gap: Poly) -> Iterator[Poly]:
    for index, body, rest in integrands.gathered(case, gap):
        for weight in integrands.weights(case, gap, index, body):
            share = weight * case.power(case.build(Integral, weight, bound=(index,)), -1) if rest else NOTHING
            for bound in _tangents(case, body + rest * share, weight):
                yield case.build(Integral, bound, bound=(index,))


def _nested_summands(case: Case, poly: Poly, depth: int) -> Iterator[tuple[Indices, Poly, tuple[Poly, ...]]]:
    """Indices from the outermost in, the summand, and what stands outside the sum over each."""
    for index, body, rest in summands(case, poly):
        yield (index,), body, (rest,)
        if depth > 1:
            for indices, inner, rests in _nested_summands(case, body, depth - 1):
                if {each.name for each in indices}.isdisjoint(each.name for each in (index, *poly.free)):
                    yield (index, *indices), inner, (rest, *rests)


def _shares(case: Case, body: Poly) -> Iterator[Poly]:
    """The positive factors of its terms."""
    for monomial, weight in body.terms.items():
        yield term(partition(monomial, lambda atom: holds(case, atom.poly, POSITIVE))[0], size_of(weight))


def by_jensen(case: Case, gap: Poly) -> Iterator[Poly]:
    """A concave function of a weighted mean is at least the mean of its values."""
    for total in (
        atom for atom in deep_atoms(gap) if isinstance(atom, Sum | Integral) and atom.free <= gap.free
    ):
        curved = _part(gap, [m for m in gap.terms if total in deep_atoms(term(m)) and m != ((total, 1),)])
        if not curved:
            continue
        indices, (body,) = case.opened(total, gap)
        if isinstance(total, Integral):
            weights = integrands.weights(case, gap, indices[0], body)
        else:
            (monomial,) = body.terms
            positive = [term([factor]) for factor in monomial if holds(case, factor[0].poly, POSITIVE)]
            weights = list(dict.fromkeys((*_shares(case, body), *positive, ONE)))
        for weight in weights:
            mass = case.build(type(total), weight, bound=indices)
            if total in deep_atoms(mass) or not holds(case, mass, POSITIVE):
                continue
            # The total is the weighted mean of these.
            point = body * mass * case.power(weight, -1)
            if (value := _concave_at(case, curved, total, point, indices)) is not None:
                yield (
                    gap
                    - curved
                    + case.build(type(total), weight * value, bound=indices) * case.power(mass, -1)
                )


def _concave_at(case: Case, poly: Poly, total: Atom, point: Poly, indices: Indices) -> Poly | None:
    """Its value with the point for the total, if it is concave on an interval that holds every such point."""
    infinity = case.atoms.make(Inf).poly
    low = NOTHING if holds(case, point, POSITIVE) else -infinity
    index = case.index(low, infinity, poly, point, *indices, real=True)
    curve = case.rewrite(poly, lambda atom: index.poly if atom is total else None)
    if not is_smooth(case, curve, index) or value_at(case, curve, index, total.poly) != poly:
        return None
    bend = without_known_factors(case, simplified(case, slope(case, slope(case, curve, index), index)))
    return value_at(case, curve, index, point) if bend and holds(case, bend, NONPOSITIVE) else None
