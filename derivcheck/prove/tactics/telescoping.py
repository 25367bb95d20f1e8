"""A sum of differences, F(k) - F(k-1), is the difference of F at its ends."""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.polynomials import Index, Poly
from derivcheck.prove.facts.case import NONNEGATIVE, Case
from derivcheck.prove.facts.guards import is_safe
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.ranges import with_range
from derivcheck.prove.tactics.squares import summands

MAX_TERMS = 6


def telescoped(case: Case, poly: Poly) -> Iterator[Poly]:
    """Equal polynomials, with each term of a summand tried as F."""
    for index, body, rest in summands(case, poly):
        if 1 < len(body.terms) <= MAX_TERMS and holds(case, index.high - index.low + 1, NONNEGATIVE):
            for monomial, weight in body.terms.items():
                if (total := _total(case, index, body, Poly({monomial: weight}))) is not None:
                    yield rest + total


def _total(case: Case, index: Index, body: Poly, part: Poly) -> Poly | None:
    low, high = index.args
    if not is_safe(case, with_range(case, (index,), part, index, low - 1, high)[1]):
        return None
    before, first, last = (case.substitute(part, {index: at}) for at in (index.poly - 1, low - 1, high))
    others = body - part + before
    return last - first + case.total([index], others) if len(others.terms) < len(body.terms) - 1 else None
