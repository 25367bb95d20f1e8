"""Integrals, each widened by an estimate of its error, or left in doubt."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from math import log

from derivcheck.sample.balls import MAX_EXACT_BITS, METER, Ball, Real, ball, sign
from derivcheck.sample.calculus import (
    ODD,
    SPARE_BITS,
    Function,
    aim,
    distance,
    divergence,
    estimating,
    no_smaller,
    size,
    widened,
)
from derivcheck.sample.duals import Number, plain, subtract
from derivcheck.sample.elementary import HALF, exp, reciprocal
from derivcheck.sample.faults import Doubt, NoValue
from derivcheck.sample.frames import Frame

# A value, with the branches that were taken to reach it.
Integrand = Callable[[Number], tuple[Number, Hashable]]
MAX_HALVINGS = 7
MAX_STEPS = 1000
MAX_PIECES_DEPTH = 6


class _Kink(Exception):
    """The integrand takes different branches at these two places."""


@lru_cache(maxsize=1 << 14)
def _node(ends: int, step: int, level: int, bits: int) -> tuple[Number, Number]:
    """A place in the unit interval, the half line or the whole line, by its finite ends, and its weight."""
    t = Ball(step, -level) + Ball(ODD, -36)
    up, down = exp(t), exp(t * -1)
    if ends == 0:
        return subtract(up, down) * HALF, (up + down) * HALF
    if ends == 1:
        place = exp(subtract(t, down))
        return place, place * (down + 1)
    odds = exp(subtract(up, down))
    share = reciprocal(odds + 1)
    return odds * share, odds * share * share * (up + down)


class _Quadrature:
    """The trapezoid rule after a change of variable that makes it converge fast. None is an infinite end."""

    def __init__(self, integrand: Integrand, low: Number | None, high: Number | None, reach: int) -> None:
        self.integrand, self.reach = integrand, reach
        self.ends = (low is not None) + (high is not None)
        self.origin = low if low is not None else high if high is not None else 0
        self.scale = 1 if high is None else -1 if low is None else subtract(high, low)
        self.last: tuple[Number, Hashable] | None = None
        self.largest = -MAX_EXACT_BITS

    def term(self, step: int, level: int) -> Number:
        place, weight = _node(self.ends, step, level, METER.bits)
        x = self.origin + self.scale * place
        value, branches = self.integrand(x)
        if self.last and self.last[1] != branches:
            raise _Kink(plain(self.last[0]), plain(x))
        self.last = x, branches
        term = value * weight * (self.scale if self.ends == 2 else 1)
        self.largest = max(self.largest, size(term))
        return term

    def outward(self, direction: int) -> list[Number]:
        """The terms at steps of a half, for as far as they matter."""
        endless = self.ends == 0 or (self.ends == 1 and direction > 0)
        least, most = (2 * self.reach, 80) if endless else (6, 12)
        terms: list[Number] = []
        for step in range(direction > 0, max(least, MAX_STEPS) if endless else MAX_STEPS // 50):
            terms.append(self.term(step * direction, 1))
            falling = step >= least and size(terms[-1]) <= size(terms[-2])
            if falling and size(terms[-1 - endless]) <= self.negligible:
                return terms
            if step >= max(least, most) and no_smaller(terms[-1], terms[-most // 3]):
                if len({ball(plain(term)).sign for term in terms[-most // 2 :]}) > 1:
                    break  # it swings, and may yet converge
                raise divergence(terms[-2], terms[-1])
        raise Doubt("an integral did not converge")

    @property
    def negligible(self) -> int:
        return max(self.largest - aim(), -MAX_EXACT_BITS)

    def total(self) -> Number:
        left, right = self.outward(-1), self.outward(1)
        total: Number = sum(left + right) * HALF
        if self.largest <= -MAX_EXACT_BITS and ball(plain(total)).sign:
            raise Doubt("an integral is too small to tell from zero")
        for level in range(2, MAX_HALVINGS + 2):
            steps = range(1 - ((len(left) - 1) << level - 1), len(right) << level - 1, 2)
            before, total = total, total * HALF + sum(self.term(s, level) for s in steps) * Ball(1, -level)
            if distance(total, before) <= self.negligible and level > 2:
                return widened(total, self.negligible + 3)
        raise Doubt("an integral did not converge")


def _piecewise(
    integrand: Integrand, low: Number | None, high: Number | None, reach: int, order: int, depth: int = 0
) -> Number:
    """Nodes go out to e ** `reach` at least. `order` derivatives are being taken of the result."""
    with estimating():
        try:
            return _Quadrature(integrand, low, high, reach).total()
        except _Kink as kink:
            a, b = kink.args
        if depth > MAX_PIECES_DEPTH:
            raise Doubt("an integrand has too many pieces")
        backwards = low is not None and high is not None and sign(plain(subtract(high, low))) < 0
        a, b = _narrowed(integrand, *((a, b) if (sign(b + a * -1) < 0) == backwards else (b, a)))
        before, after = integrand(a)[0], integrand(b)[0]
        jump = subtract(before, after)
        if order and size(jump if order > 1 else plain(jump)) > -METER.goal:
            raise Doubt("a derivative is taken of an integral across a jump")
        pieces = [_piecewise(integrand, p, q, reach, order, depth + 1) for p, q in ((low, a), (b, high))]
        return widened(pieces[0] + pieces[1], size(subtract(a, b)) + max(size(before), size(after)) + 4)


def _narrowed(integrand: Integrand, a: Real, b: Real) -> tuple[Real, Real]:
    branches = integrand(a)[1]
    while size(subtract(a, b)) > -aim() - SPARE_BITS:
        middle = ball((a + b) * HALF)
        middle = Ball(middle.middle, middle.exponent)
        a, b = (middle, b) if integrand(middle)[1] == branches else (a, middle)
    return a, b


def integral(frame: Frame, body: Function, low: Number | None, high: Number | None) -> Number:
    """None is an infinite end. The range is cut wherever the body changes branch."""
    decisions = frame.world.decisions
    start, gaps = len(decisions), []

    def integrand(x: Number) -> tuple[Number, Hashable]:
        # A new number misses the memo, so the second time just those branches show that depend on x.
        value = body(x * Ball(1))
        if len(decisions) > start:
            del decisions[start:]
            body(x * Ball(1))
        branches = tuple(decisions[start:])
        del decisions[start:]
        return value, branches

    total = _piecewise(integrand, low, high, 3 + int(log(frame.world.reach())), len(frame.nudges))
    for end in (end for end in (low, high) if end is not None and ball(plain(total)).sign):
        # Where the body is tiny at an end, the end matters by just that much.
        with estimating(), suppress(NoValue, Doubt):
            there = ball(plain(integrand(plain(end))[0]))
            gaps.append(size(plain(total)) - there.top if there.sign else 0)
    METER.gap = max([METER.gap, *gaps])
    return total
