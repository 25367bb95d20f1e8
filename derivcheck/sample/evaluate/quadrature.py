"""Integrals by double exponential quadrature, each widened by an estimate of its error.

The range is cut at kinks and narrow peaks: `abs(t)` over -1..1 is integrated in two pieces.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache, partial
from math import log
from typing import NamedTuple

from derivcheck.sample.evaluate.frames import Frame
from derivcheck.sample.numbers.balls import MAX_EXACT_BITS, Ball, Context, Real, ball, certain_sign, sign
from derivcheck.sample.numbers.duals import Number, primal, subtract
from derivcheck.sample.numbers.elementary import exp, reciprocal
from derivcheck.sample.numbers.faults import Inconclusive, NoValue
from derivcheck.sample.numbers.limits import (
    ODD,
    SPARE_BITS,
    Function,
    distance,
    divergence,
    estimating,
    fades,
    no_smaller,
    size,
    target_bits,
    widened,
)

MAX_HALVINGS = 7
INFINITE_STEPS, FINITE_STEPS = 160, 20
SPIKE_BITS = 128
UNSETTLED = "an integral did not converge"
MAX_PIECES_DEPTH = 6
WINDOW_HALVINGS = 6


class _Reading(NamedTuple):
    """A value, the branches taken to reach it, and the sizes of it and of each exponential in it."""

    value: Number
    branches: Hashable
    heights: list[int | None]
    clearances: list[Real]  # how far each branch was from going the other way


Integrand = Callable[[Number], _Reading]


class _Job(NamedTuple):
    reach: int  # nodes go out to e to this power at least
    order: int  # of the derivatives that are being taken of the result


class _Kink(Exception):
    """The integrand takes different branches at these two places."""


class _Spike(Exception):
    """Between these two places, this one of the heights has a peak too narrow for the nodes."""


class _HeavyTail(Exception):
    """The integrand falls too slowly for these nodes."""


class _Node(NamedTuple):
    """`room` is about the distance to a finite end, or from the origin; times `rate` it is the weight."""

    place: Number
    room: Number
    rate: Number


class _Sample(NamedTuple):
    x: Number
    mass: Number  # the value times the room, which must vanish at each end
    term: Number
    reading: _Reading


@lru_cache(maxsize=1 << 14)
def _cached_node(ends: int, heavy_tailed: bool, step: int, level: int, bits: int) -> _Node:
    """A constant of the rule, so it is computed in a context of its own and charged to no evaluation."""
    ctx = Context(bits, bits // 2, sys.maxsize)
    return _node(ctx, ends, heavy_tailed, step, level)


def _adopted(ctx: Context, number: Number) -> Number:
    return Ball(ctx, number.middle, number.exponent, number.radius) if isinstance(number, Ball) else number


def _node(ctx: Context, ends: int, heavy_tailed: bool, step: int, level: int) -> _Node:
    """In the unit interval, half line or line, by its finite ends. `heavy_tailed` goes further out."""
    t = Ball(ctx, step, -level) + Ball(ctx, ODD, -36)
    up, down = exp(ctx, t), exp(ctx, t * -1)
    if ends == 1 and not heavy_tailed:
        place = exp(ctx, subtract(t, down))
        return _Node(place, place, down + 1)
    if ends == 0 and not heavy_tailed:
        return _Node(subtract(up, down) * ctx.half, (up + down) * ctx.half, 1)
    odds = exp(ctx, subtract(up, down))
    if ends == 0:
        return _Node(subtract(odds, reciprocal(ctx, odds)), odds + reciprocal(ctx, odds), up + down)
    if ends == 1:
        return _Node(odds, odds, up + down)
    share = reciprocal(ctx, odds + 1)
    return _Node(odds * share, odds * share * share, up + down)


class _Quadrature:
    """The trapezoid rule after a change of variable that makes it converge fast. None is an infinite end."""

    def __init__(
        self,
        ctx: Context,
        integrand: Integrand,
        low: Number | None,
        high: Number | None,
        reach: int,
        heavy_tailed: bool,
    ) -> None:
        self.integrand, self.reach, self.heavy_tailed = (
            integrand,
            reach.bit_length() if heavy_tailed else reach,
            heavy_tailed,
        )
        self.ctx = ctx
        self.ends = (low is not None) + (high is not None)
        self.origin = low if low is not None else high if high is not None else 0
        self.scale = 1 if high is None else -1 if low is None else subtract(high, low)
        self.last: tuple[Number, Hashable] | None = None
        self.largest = -MAX_EXACT_BITS

    def sample(self, step: int, level: int) -> _Sample:
        place, room, rate = (
            _adopted(self.ctx, n)
            for n in _cached_node(self.ends, self.heavy_tailed, step, level, self.ctx.bits)
        )
        x = self.origin + self.scale * place
        reading = self.integrand(x)
        if self.last and self.last[1] != reading.branches:
            raise _Kink(primal(self.last[0]), primal(x))
        self.last = x, reading.branches
        mass = reading.value * room * (self.scale if self.ends == 2 else 1)
        self.largest = max(self.largest, size(term := mass * rate))
        return _Sample(x, mass, term, reading)

    def outward(self, direction: int) -> list[_Sample]:
        """At steps of a half, for as far as they matter."""
        infinite = self.ends == 0 or (self.ends == 1 and direction > 0)
        least, most = (2 * self.reach, 80) if infinite else (6, 12)
        samples: list[_Sample] = []
        for step in range(direction > 0, least + (INFINITE_STEPS if infinite else FINITE_STEPS)):
            samples.append(last := self.sample(step * direction, 1))
            falling = step >= least and size(last.term) <= size(samples[-2].term)
            if falling and size(samples[-1 - infinite].term) <= self.negligible:
                if infinite:
                    self._look_for_kink(direction)
                return samples
            if step >= max(least, most) and no_smaller(self.ctx, last.mass, samples[-most // 3].mass):
                if len({certain_sign(primal(sample.term)) for sample in samples[-most // 2 :]}) > 1:
                    raise Inconclusive(UNSETTLED)  # it swings, and may yet converge
                if not fades(self.ctx, partial(self._mass_beyond, direction, infinite), last.mass):
                    raise divergence(samples[-2].term, last.term)
        raise _HeavyTail if infinite and not self.heavy_tailed else Inconclusive(UNSETTLED)

    def _look_for_kink(self, direction: int) -> None:
        """A body that is 0 so far may take another branch further out."""
        assert self.last
        x, branches = self.last
        if branches:
            far = x + self.scale * direction * Ball(self.ctx, ODD, max(size(primal(x)), 0) + 16)
            with suppress(NoValue):
                if self.integrand(far).branches != branches:
                    raise _Kink(primal(x), primal(far))

    def _mass_beyond(self, direction: int, infinite: bool, far: Number) -> Number:
        room = far if infinite else reciprocal(self.ctx, far)
        place = room * direction if infinite else room if direction < 0 else subtract(1, room)
        return self.integrand(self.origin + self.scale * place).value * room

    @property
    def negligible(self) -> int:
        return max(self.largest - target_bits(self.ctx), -MAX_EXACT_BITS)

    def total(self) -> Number:
        left, right = self.outward(-1), self.outward(1)
        samples = left[::-1] + right
        _refuse_spikes(samples)
        total: Number = sum(sample.term for sample in samples) * self.ctx.half
        if self.largest <= -MAX_EXACT_BITS and certain_sign(primal(total)):
            raise Inconclusive("an integral is too small to tell from zero")
        for level in range(2, MAX_HALVINGS + 2):
            steps = range(1 - ((len(left) - 1) << level - 1), len(right) << level - 1, 2)
            samples = [self.sample(step, level) for step in steps]
            added: Number = sum(sample.term for sample in samples)
            earlier, total = total, total * self.ctx.half + added * Ball(self.ctx, 1, -level)
            if distance(total, earlier) <= self.negligible and level > 2:
                touches = _seek_windows(self.ctx, self.integrand, samples)
                return widened(
                    self.ctx,
                    total,
                    max(self.negligible, -target_bits(self.ctx) if touches else -MAX_EXACT_BITS) + 3,
                )
        raise Inconclusive(UNSETTLED)


def _refuse_spikes(samples: list[_Sample]) -> None:
    for before, here, after in zip(samples, samples[1:], samples[2:], strict=False):
        heights = (sample.reading.heights for sample in (before, here, after))
        for which, (a, b, c) in enumerate(zip(*heights, strict=False)):
            if a is not None and b is not None and c is not None and a < b > c and 2 * b - a - c > SPIKE_BITS:
                raise _Spike(primal(before.x), primal(after.x), which)


def _seek_windows(ctx: Context, integrand: Integrand, samples: list[_Sample]) -> bool:
    """Raises if another branch is taken between two nodes, as by `(x - 5)^2 < 0.01`.

    Says whether a window too narrow to find may be left.
    """
    touches = False
    for before, here, after in zip(samples, samples[1:], samples[2:], strict=False):
        clearances = (sample.reading.clearances for sample in (before, here, after))
        for which, (a, b, c) in enumerate(zip(*clearances, strict=True)):
            if _is_less(b, a) and not _is_less(c, b):
                places = primal(before.x), primal(here.x), primal(after.x)
                touches |= _close_in(ctx, integrand, places, here.reading, which)
    return touches


def _is_less(a: Real, b: Real) -> bool:
    return certain_sign(b + a * -1) > 0


def _close_in(
    ctx: Context, integrand: Integrand, places: tuple[Real, Real, Real], best: _Reading, which: int
) -> bool:
    """On the least clearance, until the branch turns. Says whether it seems to fall to 0."""
    a, b, c = places
    for turn in range(target_bits(ctx) + SPARE_BITS):
        p, q = _between(ctx, a, b, 4), _between(ctx, b, c, 4)
        left, right = integrand(p), integrand(q)
        for place, reading in ((p, left), (q, right)):
            if reading.branches != best.branches:
                raise _Kink(b, place)
        x, y, z = (reading.clearances[which] for reading in (left, best, right))
        if turn >= WINDOW_HALVINGS and _is_less(x + z, y * 3):
            return False
        if _is_less(x, y):
            b, c, best = p, b, left
        elif _is_less(z, y):
            a, b, best = b, q, right
        else:
            a, c = p, q
    return True


def _in_one_piece(
    ctx: Context, integrand: Integrand, low: Number | None, high: Number | None, reach: int
) -> Number:
    try:
        return _Quadrature(ctx, integrand, low, high, reach, heavy_tailed=False).total()
    except _HeavyTail:
        return _Quadrature(ctx, integrand, low, high, reach, heavy_tailed=True).total()


def _piecewise(
    ctx: Context, integrand: Integrand, low: Number | None, high: Number | None, job: _Job, depth: int = 0
) -> Number:
    with estimating(ctx):
        try:
            return _in_one_piece(ctx, integrand, low, high, job.reach)
        except (_Kink, _Spike) as cut:
            a, b, *spike = cut.args
        if depth > MAX_PIECES_DEPTH:
            raise Inconclusive("an integrand has too many pieces")
        if spike:
            peak = _peak(ctx, integrand, a, b, *spike)
            ranges = ((low, peak), (peak, high))
            return sum(_piecewise(ctx, integrand, p, q, job, depth + 1) for p, q in ranges)
        backwards = low is not None and high is not None and sign(primal(subtract(high, low))) < 0
        a, b = _narrowed(ctx, integrand, *((a, b) if (sign(b + a * -1) < 0) == backwards else (b, a)))
        before, after = integrand(a).value, integrand(b).value
        jump = subtract(before, after)
        if job.order and size(jump if job.order > 1 else primal(jump)) > -ctx.goal:
            raise Inconclusive("a derivative is taken of an integral across a jump")
        pieces = [_piecewise(ctx, integrand, p, q, job, depth + 1) for p, q in ((low, a), (b, high))]
        return widened(ctx, pieces[0] + pieces[1], size(subtract(a, b)) + max(size(before), size(after)) + 4)


def _between(ctx: Context, a: Real, b: Real, eighths: int) -> Ball:
    return ball(ctx, (a * (8 - eighths) + b * eighths) * Ball(ctx, 1, -3)).midpoint()


def _peak(ctx: Context, integrand: Integrand, a: Real, b: Real, which: int) -> Real:
    """Closes in on the highest place, until the integrand is about level."""
    for _ in range(ctx.bits):
        p, q = _between(ctx, a, b, 3), _between(ctx, a, b, 5)
        found = (integrand(x).heights[which : which + 1] for x in (p, _between(ctx, a, b, 4), q))
        heights = [height for each in found for height in each if height is not None]
        if len(heights) < 3:
            raise Inconclusive(UNSETTLED)
        if max(heights) - min(heights) <= 1:
            break
        a, b = (p, b) if heights[0] < heights[2] else (a, q)
    return _between(ctx, a, b, 4)


def _narrowed(ctx: Context, integrand: Integrand, a: Real, b: Real) -> tuple[Real, Real]:
    branches = integrand(a).branches
    while size(subtract(a, b)) > -target_bits(ctx) - SPARE_BITS:
        middle = _between(ctx, a, b, 4)
        a, b = (middle, b) if integrand(middle).branches == branches else (a, middle)
    return a, b


def integral(frame: Frame, body: Function, low: Number | None, high: Number | None) -> Number:
    """None is an infinite end. The range is cut wherever the body changes branch."""
    decisions, exponentials = frame.world.decisions, frame.world.exponentials
    start, first, gaps = len(decisions), len(exponentials), []

    def integrand(x: Number) -> _Reading:
        # A new number misses the memo, so the second time just those branches show that depend on x.
        del exponentials[first:]
        value = body(x * Ball(frame.ctx, 1))
        if len(decisions) > start:
            del decisions[start:], exponentials[first:]
            body(x * Ball(frame.ctx, 1))
        branches = tuple(decision.branch for decision in decisions[start:])
        clearances = [margin * side for (_, side), margin in decisions[start:]]
        parts = [ball(frame.ctx, primal(part)) for part in (value, *exponentials[first:])]
        del decisions[start:], exponentials[first:]
        return _Reading(value, branches, [part.top if part.sign else None for part in parts], clearances)

    with estimating(frame.ctx), suppress(NoValue):
        integrand(Ball(frame.ctx, ODD, -32))  # reads the names in the body, whose values set the reach
    job = _Job(3 + int(log(frame.world.reach())), len(frame.perturbations))
    total = _piecewise(frame.ctx, integrand, low, high, job)
    for end in (end for end in (low, high) if end is not None and certain_sign(primal(total))):
        # Where the body is tiny at an end, the end matters by just that much.
        with estimating(frame.ctx), suppress(NoValue, Inconclusive):
            there = ball(frame.ctx, primal(integrand(primal(end)).value))
            gaps.append(size(primal(total)) - there.top if there.sign else 0)
    frame.ctx.gap = max([frame.ctx.gap, *gaps])
    return total
