"""Random vectors with an assumed covariance are built to have it: a search would take too long.

The assumptions are checked afterwards all the same, so what is not recognised here is only slower.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.sample.numbers.balls import Context, certain_sign
from derivcheck.sample.numbers.duals import Number, primal, subtract
from derivcheck.sample.numbers.elementary import reciprocal, sqrt
from derivcheck.sample.numbers.matrices import Matrix, combined, dot
from derivcheck.terms.claims import Assumption


class Moments(NamedTuple):
    """`spread` is the covariance if `centred`, and else the mean of the outer product."""

    mean: t.Array | None
    spread: t.Array
    centred: bool


def _stated(condition: t.Term, axes: tuple[t.Axis, ...] = ()) -> tuple[t.Term, t.Array] | None:
    """What a mean is taken of, and the array, not random, that it is said to be."""
    match condition:
        case t.Reduce("all", axis, body):
            return _stated(body, (*axes, axis))
        case t.Compare("=", t.Expect(body), value) | t.Compare("=", value, t.Expect(body)):
            if not any(symbol.distribution for symbol in t.symbols_of(value)):
                return body, t.Array(axes, value)
    return None


@lru_cache(maxsize=64)
def assumed(symbol: t.Symbol, assumptions: tuple[Assumption, ...]) -> Moments | None:
    if symbol.params or len(symbol.axes) != 1:
        return None
    full, mean, spread, centred = symbol.axes[0], None, None, False
    for body, array in filter(None, (_stated(assumption.condition) for assumption in assumptions)):
        if all(axis.low is full.low and axis.high is full.high for axis in array.axes):
            entries = tuple(t.Ref(symbol, (), (axis.var,)) for axis in array.axes)
            gaps = tuple(t.minus(entry, t.Expect(entry)) for entry in entries)
            if entries == (body,):
                mean = array
            elif len(entries) == 2 and body in (t.Mul(entries), t.Mul(gaps)):
                spread, centred = array, body is t.Mul(gaps)
    return Moments(mean, spread, centred) if spread else None


def cholesky(ctx: Context, matrix: Matrix) -> Matrix | None:
    """The factor, in rows that end at the diagonal, if the matrix is clearly positive definite."""
    rows: Matrix = []
    for i, given in enumerate(matrix):
        row: list[Number] = []
        for j, earlier in enumerate(rows):
            row.append(subtract(given[j], dot(ctx, row, earlier[:j])) * reciprocal(ctx, earlier[j]))
        rest = subtract(given[i], dot(ctx, row, row))
        if certain_sign(primal(rest)) <= 0:
            return None
        rows.append([*row, sqrt(ctx, rest)])
    return rows


def reshaped(
    ctx: Context, raw: Matrix, weights: list[Number], mean: list[Number] | None, spread: Matrix, centred: bool
) -> Matrix:
    """`raw` has a row of outcomes for each entry. It is whitened and then given the moments, if it can be."""
    own = [dot(ctx, row, weights) for row in raw]
    mean = own if mean is None else mean
    gaps = [[subtract(value, middle) for value in row] for row, middle in zip(raw, own, strict=True)]
    weighted = [[gap * weight for gap, weight in zip(row, weights, strict=True)] for row in gaps]
    if not centred:
        spread = [combined(ctx, row, middle * -1, mean) for row, middle in zip(spread, mean, strict=True)]
    present = cholesky(
        ctx, [[dot(ctx, row, other) for other in gaps[: i + 1]] for i, row in enumerate(weighted)]
    )
    wanted = cholesky(ctx, spread)
    if present is None or wanted is None:
        return raw
    white: Matrix = []
    for row, factors in zip(gaps, present, strict=True):
        for factor, earlier in zip(factors, white, strict=False):
            row = combined(ctx, row, factor * -1, earlier)
        white.append(combined(ctx, [0] * len(row), reciprocal(ctx, factors[-1]), row))
    return [
        [middle + dot(ctx, factors, outcome[: len(factors)]) for outcome in zip(*white, strict=True)]
        for middle, factors in zip(mean, wanted, strict=True)
    ]
