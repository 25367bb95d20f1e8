"""Rules of quadrature, each a list of nodes with weights, refined until two levels agree."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce

from benchmarks.oracle import arrays
from benchmarks.oracle.arrays import Array, Number, entrywise, mp, undefined

Rule = list[tuple[Number, Number]]
LEVELS = 6
AGREEMENT = mp.mpf("1e-9")  # The finer level then has nearly twice as many digits.
REACH = 5


class Unsettled(Exception):
    """No two levels agree: the integral is too hard here, or does not exist."""


def between(low: Number, high: Number, level: int) -> Rule:
    """The trapezoidal rule, after a substitution under which the integrand dies away at both ends."""
    step = mp.ldexp(1, -level - 1)
    rule = []
    for t in (k * step for k in range(-REACH << level + 1, (REACH << level + 1) + 1)):
        if mp.isinf(low) and mp.isinf(high):
            node, slope = mp.sinh(t), mp.cosh(t) * mp.sign(high)
        elif mp.isinf(low) or mp.isinf(high):
            end, way = (low, mp.sign(high)) if mp.isinf(high) else (high, mp.sign(low))
            far = mp.exp(1.3 * t - mp.exp(-t))
            node, slope = end + way * far, far * (1.3 + mp.exp(-t)) * mp.sign(high - low)
        else:
            share = 1 / (1 + mp.exp(-2 * mp.sinh(t)))
            node, slope = low + (high - low) * share, (high - low) * 2 * mp.cosh(t) * share * (1 - share)
        rule.append((node, slope * step))
    return rule


@cache
def normal(level: int) -> Rule:
    """Gauss–Hermite, for a standard normal."""
    nodes, weights = mp.gauss_quadrature((3, 4, 8, 16, 32, 48)[level], "hermite")
    return [(x * mp.sqrt(2), w / mp.sqrt(mp.pi)) for x, w in zip(nodes, weights, strict=True)]


def weighted(terms: Iterable[tuple[Array, Number]]) -> Array:
    scaled = (entrywise(partial(operator.mul, weight), value) for value, weight in terms)
    return reduce(partial(entrywise, operator.add), scaled)


def settled(at_level: Callable[[int], Array]) -> Array:
    with arrays.tiny_values():
        coarse = at_level(0)
        for level in range(1, LEVELS):
            fine = at_level(level)
            if all(map(_agree, coarse.entries, fine.entries)):
                return fine
            coarse = fine
    raise Unsettled


def _agree(coarse: Number, fine: Number) -> bool:
    """Two rules that both miss a narrow peak find only its tails, which differ by orders of magnitude."""
    is_rounding = max(abs(coarse), abs(fine)) < mp.mpf("1e-60")
    return undefined(fine) or is_rounding or bool(abs(coarse - fine) <= AGREEMENT * abs(fine))
