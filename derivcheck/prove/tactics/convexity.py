"""Bounds from monotone and convex functions. Each step yields gaps whose sign implies that of the given one.

One tangent, t >= 1 - exp(-t), gives them all. Under a weighted sum it is Jensen's inequality.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derivcheck.prove.algebra.atoms import Exp, Group, Log
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    Monomial,
    Poly,
    deep_atoms,
    partition,
    size_of,
    term,
)
from derivcheck.prove.facts.case import NONNEGATIVE, POSITIVE, Case
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.elementary import exp, log
from derivcheck.prove.tactics.squares import summands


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
    for index, body, rest in summands(case, gap):
        for weight in dict.fromkeys((*_weights(case, body), *_shares(case, body))):
            # What stands outside the sum is shared out among its terms, by their weights.
            if index not in weight.free and not holds(case, index.high - index.low, NONNEGATIVE):
                continue
            if holds(case, mass := case.total([index], weight), POSITIVE):
                whole = body + rest * weight * case.power(mass, -1)
                yield from (case.total([index], bound) for bound in _tangents(case, whole, weight))


def _shares(case: Case, body: Poly) -> Iterator[Poly]:
    """The positive factors of its terms."""
    for monomial, weight in body.terms.items():
        yield term(partition(monomial, lambda atom: holds(case, atom.poly, POSITIVE))[0], size_of(weight))
