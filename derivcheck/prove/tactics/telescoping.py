"""A sum of differences, F(k) - F(k-1), is the difference of F at its ends."""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.atoms import Exp
from derivcheck.prove.algebra.polynomials import Index, Poly, by_dependence, partition, term
from derivcheck.prove.facts.case import NONNEGATIVE, Case
from derivcheck.prove.facts.guards import is_safe
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.ranges import with_range
from derivcheck.prove.tactics.squares import summands

MAX_TERMS = 6


def telescoped(case: Case, poly: Poly) -> Iterator[Poly]:
    """Equal polynomials. Each term of a summand is tried as F, and so is its exponential part."""
    for index, body, rest in summands(case, poly):
        parts = by_dependence(body, index)
        if len(parts) > MAX_TERMS or not holds(case, index.high - index.low + 1, NONNEGATIVE):
            continue
        growing = (partition(part, lambda atom: isinstance(atom, Exp))[0] for part in parts)
        for guess in filter(None, dict.fromkeys((*parts, *growing))):
            if (total := _total(case, index, body, term(guess))) is not None:
                yield rest + total


def _total(case: Case, index: Index, body: Poly, guess: Poly) -> Poly | None:
    """The sum of the body, if taking a multiple of the guess's differences from it leaves fewer terms."""
    low, high = index.args
    if not is_safe(case, with_range(case, (index,), guess, index, low - 1, high)[1]):
        return None
    before, first, last = (case.substitute(guess, {index: at}) for at in (index.poly - 1, low - 1, high))
    parts, step = by_dependence(body, index), guess - before
    for own, weight in by_dependence(step, index).items():
        if own in parts and weight.value:
            scale = parts[own] * case.power(weight, -1)
            if len(by_dependence(others := body - scale * step, index)) < len(parts):
                return scale * (last - first) + case.total([index], others)
    return None
