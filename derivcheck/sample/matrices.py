"""Linear algebra on balls and dual numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derivcheck.sample.balls import METER, Ball, ball, sign
from derivcheck.sample.duals import Dual, Number, plain
from derivcheck.sample.elementary import bounded, reciprocal
from derivcheck.sample.faults import undefined

SINGULAR = "it inverts a singular matrix"
Matrix = list[list[Number]]


def dot(left: Iterable[Number], right: Iterable[Number]) -> Number:
    total: Number = 0
    for a, b in zip(left, right, strict=True):
        total = total + a * b
        METER.work -= 1
    return bounded(total)


def combined(row: Sequence[Number], factor: Number, other: Sequence[Number]) -> list[Number]:
    """`row + factor * other`."""
    if not factor:
        return list(row)
    METER.spend(len(row) // 2)
    return [a + factor * b if b else a for a, b in zip(row, other, strict=True)]


def pivot(column: Sequence[Number]) -> int | None:
    """Where the largest entry stands, unless all are zero."""
    sizes = {at: ball(plain(entry)) for at, entry in enumerate(column) if entry}
    clear = [at for at, size in sizes.items() if size.sign] or [
        at for at, size in sizes.items() if sign(size)
    ]
    return max(clear, key=lambda at: sizes[at].top, default=None)


def inverse(matrix: Matrix) -> Matrix:
    size = len(matrix)
    rows = [[*row, *(int(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for k in range(size):
        at = pivot([row[k] for row in rows[k:]])
        if at is None:
            raise undefined(SINGULAR)
        rows[k], rows[k + at] = rows[k + at], rows[k]
        top = combined([0] * 2 * size, reciprocal(rows[k][k]), rows[k])
        rows = [top if i == k else combined(row, row[k] * -1, top) for i, row in enumerate(rows)]
    return [row[size:] for row in rows]


def _negligible(rows: Matrix) -> Number:
    """Bounds the determinant of a matrix whose first column is zero, or is so up to rounding."""
    columns = [[ball(plain(entry)) for entry in column] for column in zip(*rows, strict=True)]
    if not all(any(entry.middle or entry.radius for entry in column) for column in columns):
        return 0
    return Ball(0, sum(max(entry.top for entry in column) + len(rows).bit_length() for column in columns), 1)


def determinant(rows: Matrix) -> Number:
    result: Number = 1
    while rows:
        at = pivot([row[0] for row in rows])
        if at is None:
            # The value is 0, but its derivatives need not be: expand along the column.
            moving = [i for i, row in enumerate(rows) if isinstance(row[0], Dual)]
            minors = [determinant([row[1:] for row in rows[:i] + rows[i + 1 :]]) for i in moving]
            return result * (dot([rows[i][0] * (-1) ** i for i in moving], minors) + _negligible(rows))
        top, scale = rows[at], reciprocal(rows[at][0]) * -1
        result = result * top[0] * (-1) ** at
        rows = [combined(row[1:], row[0] * scale, top[1:]) for row in rows[:at] + rows[at + 1 :]]
    return result
