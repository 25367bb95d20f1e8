"""Linear algebra on balls and dual numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derivcheck.sample.numbers.balls import Ball, Context, ball, certain_sign, sign, size_bits
from derivcheck.sample.numbers.duals import Dual, Number, primal
from derivcheck.sample.numbers.elementary import bounded, reciprocal
from derivcheck.sample.numbers.faults import undefined

SINGULAR = "it inverts a singular matrix"
Matrix = list[list[Number]]


def dot(ctx: Context, left: Iterable[Number], right: Iterable[Number]) -> Number:
    total: Number = 0
    for a, b in zip(left, right, strict=True):
        total = total + a * b
        ctx.work -= 1
    return bounded(ctx, total)


def combined(ctx: Context, row: Sequence[Number], factor: Number, other: Sequence[Number]) -> list[Number]:
    """`row + factor * other`."""
    if not factor:
        return list(row)
    ctx.spend(len(row) // 2)
    return [a + factor * b if b else a for a, b in zip(row, other, strict=True)]


def largest(vector: Sequence[Number]) -> int | None:
    """Where the largest entry stands, among those that are certainly not zero."""
    sizes = {at: size_bits(value) for at, value in enumerate(map(primal, vector)) if certain_sign(value)}
    return max(sizes, key=sizes.__getitem__, default=None)


def pivot(column: Sequence[Number]) -> int | None:
    """None if all entries are zero, which each must be known well enough to show."""
    if (at := largest(column)) is None:
        for entry in column:
            sign(primal(entry))
    return at


def inverse(ctx: Context, matrix: Matrix) -> Matrix:
    size = len(matrix)
    rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        at = pivot([row[k] for row in rows[k:]])
        if at is None:
            raise undefined(SINGULAR)
        rows[k], rows[k + at] = rows[k + at], rows[k]
        top = combined(ctx, [0] * 2 * size, reciprocal(ctx, rows[k][k]), rows[k])
        rows = [top if i == k else combined(ctx, row, row[k] * -1, top) for i, row in enumerate(rows)]
    return [row[size:] for row in rows]


def _negligible(ctx: Context, rows: Matrix) -> Number:
    """Bounds the determinant of a matrix whose first column is zero, or is so up to rounding."""
    columns = [[ball(ctx, primal(entry)) for entry in column] for column in zip(*rows, strict=True)]
    if not all(any(entry.middle or entry.radius for entry in column) for column in columns):
        return 0
    return Ball(
        ctx, 0, sum(max(entry.top for entry in column) + len(rows).bit_length() for column in columns), 1
    )


def determinant(ctx: Context, rows: Matrix) -> Number:
    result: Number = 1
    while rows:
        at = pivot([row[0] for row in rows])
        if at is None:
            # The value is 0, but its derivatives need not be: expand along the column.
            moving = [i for i, row in enumerate(rows) if isinstance(row[0], Dual)]
            minors = [determinant(ctx, [row[1:] for row in rows[:i] + rows[i + 1 :]]) for i in moving]
            return result * (
                dot(ctx, [rows[i][0] * (-1) ** i for i in moving], minors) + _negligible(ctx, rows)
            )
        top, scale = rows[at], reciprocal(ctx, rows[at][0]) * -1
        result = result * top[0] * (-1) ** at
        rows = [combined(ctx, row[1:], row[0] * scale, top[1:]) for row in rows[:at] + rows[at + 1 :]]
    return result
