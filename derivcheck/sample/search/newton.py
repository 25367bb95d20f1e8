"""Newton's method on a point's coordinates, to the full working precision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import pairwise

from derivcheck.sample.evaluate.points import Coordinate, Point, Span
from derivcheck.sample.numbers.balls import (
    Ball,
    Context,
    Real,
    ball,
    certain_sign,
    from_fraction,
    size_bits,
    to_fraction,
)
from derivcheck.sample.numbers.duals import Number, primal, slope
from derivcheck.sample.numbers.elementary import reciprocal
from derivcheck.sample.numbers.faults import Imprecise, NoValue
from derivcheck.sample.numbers.matrices import combined, dot, largest

# A coordinate to differentiate by, and its tag.
Seed = tuple[Coordinate, int] | None
Residuals = Callable[[Point, Seed], list[Number]]
# How the unknowns move together, and how the residuals then change.
Direction = tuple[list[Number], list[Number]]
MAX_ITERATIONS = 40
MAX_HALVINGS = 8
SLACK_BITS = 40


class _Basis:
    """Takes in directions, which are costly, only until they can cancel the residuals."""

    def __init__(self, ctx: Context, directions: Iterable[Direction]) -> None:
        self.ctx = ctx
        self._directions = iter(directions)
        self._rows: list[tuple[int, list[Number]]] = []

    def _reduced(self, vector: list[Number]) -> list[Number]:
        for at, row in self._rows:
            vector = combined(self.ctx, vector, vector[at] * -1, row)
        return vector

    def step(self, residuals: list[Number], unknowns: int) -> list[Number] | None:
        count = len(residuals)
        rest = self._reduced(residuals + [0] * unknowns)
        while largest(rest[:count]) is not None:
            if (direction := next(self._directions, None)) is None:
                return None
            vector = self._reduced(direction[1] + direction[0])
            if (at := largest(vector[:count])) is not None:
                self._rows.append(
                    (at, combined(self.ctx, [0] * len(vector), reciprocal(self.ctx, vector[at]), vector))
                )
                rest = combined(self.ctx, rest, rest[at] * -1, self._rows[-1][1])
        return rest[count:]


def _squared(ctx: Context, vector: list[Number]) -> Real:
    return primal(dot(ctx, vector, vector))


def _directions(
    ctx: Context, residuals: Residuals, point: Point, unknowns: Mapping[Coordinate, Span], jointly: bool
) -> Iterator[Direction]:
    """One unknown at a time, or jointly the gradients, which give the shortest step."""

    @cache
    def column(unknown: Coordinate) -> list[Number]:
        tag = ctx.new_tag()
        return [slope(residual, tag) for residual in residuals(point, (unknown, tag))]

    if jointly:
        rows = [list(row) for row in zip(*map(column, unknowns), strict=True)]
        # In proportion to their room, so that bounded unknowns stay within their bounds.
        rooms = [from_fraction(ctx, span.room(point.values[unknown])) for unknown, span in unknowns.items()]
        for row in rows:
            direction = [rate * room for rate, room in zip(row, rooms, strict=True)]
            yield direction, [dot(ctx, direction, other) for other in rows]
    else:
        for one in unknowns:
            yield [int(other == one) for other in unknowns], column(one)


def _polished(
    ctx: Context, point: Point, step: Mapping[Coordinate, Ball], spans: Mapping[Coordinate, Span]
) -> Point | None:
    """A root that is a simple fraction is made exact. Any other keeps the last step as its error."""
    values, slack = {}, {}
    for unknown, change in step.items():
        value = Fraction(point.values[unknown])
        error = max(change.top + 8, int(abs(value)).bit_length() + 8 - ctx.bits)
        simple = value.limit_denominator(1 << max(-error // 4, 0))
        if abs(simple - value) < Fraction(2) ** error:
            values[unknown] = simple
        else:
            values[unknown], slack[unknown] = value, error
        blur = Fraction(2) ** slack[unknown] if unknown in slack else 0
        if not (
            spans[unknown].admits(values[unknown] - blur) and spans[unknown].admits(values[unknown] + blur)
        ):
            return None  # the root lies on the edge of the type, and so outside it
    return point.moved(values, slack)


def solve(
    ctx: Context,
    residuals: Residuals,
    point: Point,
    unknowns: Mapping[Coordinate, Span],
    jointly: bool,
    enough: Callable[[list[Number]], bool],
) -> Point | None:
    """Earlier unknowns move first. Stops at a root, or when the residuals are `enough`."""
    order, current, basis = list(unknowns), residuals(point, None), None
    moved: dict[Coordinate, Ball] = {}
    stumbles, crawling, strides = 0, False, list[Real]()
    for _ in range(MAX_ITERATIONS):
        basis = basis or _Basis(ctx, _directions(ctx, residuals, point, unknowns, jointly))
        found = basis.step(current, len(order))
        if found is None:
            return None
        step = {
            unknown: ball(ctx, primal(change)) for unknown, change in zip(order, found, strict=True) if change
        }
        moved |= step
        if all(not change.sign or change.top < SLACK_BITS - ctx.bits for change in step.values()):
            return _polished(
                ctx, point, {u: step.get(u, Ball(ctx, 0, SLACK_BITS - ctx.bits)) for u in moved}, unknowns
            )
        strides.append(_squared(ctx, list(step.values())))
        if _runs_away(strides):
            return None
        before = _squared(ctx, current)
        if (better := _descend(ctx, residuals, point, step, unknowns, before, -crawling)) is None:
            return None
        point, current, halvings = better
        stumbles += max(halvings, 0)
        if stumbles > (MAX_HALVINGS * 2 if jointly else MAX_HALVINGS // 2):
            return None
        if enough(current):
            return point
        after = ball(ctx, _squared(ctx, current))
        crawling = 3 <= size_bits(before) - after.top <= 5  # as at a double root, which a double step hits
        if after.sign and after.top > size_bits(before) - ctx.bits:
            basis = None  # the system is not linear in these unknowns
    return None


def _runs_away(strides: list[Real]) -> bool:
    """Steps that keep growing lead to a root at infinity."""
    recent = strides[-4:]
    return len(recent) == 4 and all(
        certain_sign(after + before * -1) > 0 for before, after in pairwise(recent)
    )


def _descend(
    ctx: Context,
    residuals: Residuals,
    point: Point,
    step: Mapping[Coordinate, Ball],
    spans: Mapping[Coordinate, Span],
    before: Real,
    fewest: int,
) -> tuple[Point, list[Number], int] | None:
    """As much of the step as keeps the point in its domain and brings it nearer to a root."""
    for halvings in range(fewest, MAX_HALVINGS):
        values = {
            u: _rounded(ctx, point.values[u] + to_fraction(change) / Fraction(2) ** halvings)
            for u, change in step.items()
        }
        if all(spans[unknown].admits(value) for unknown, value in values.items()):
            try:
                after = residuals(candidate := point.moved(values), None)
            except (NoValue, Imprecise):
                continue
            if certain_sign(_squared(ctx, after) + before * -1) <= 0:
                return candidate, after, halvings
    return None


def _rounded(ctx: Context, value: Fraction) -> Fraction:
    return Fraction(round(value * (1 << ctx.bits)), 1 << ctx.bits)
