"""The factor of a covariance matrix: a normal vector is its mean plus that factor times standard draws.

`[[4, 2], [2, 1]]` has the factor `[[2], [1, 0]]`, so its second draw is never needed.
"""

from __future__ import annotations

from derivcheck.sample.numbers.balls import Context, sign
from derivcheck.sample.numbers.duals import Dual, Number, primal, subtract
from derivcheck.sample.numbers.elementary import reciprocal, sqrt
from derivcheck.sample.numbers.faults import Inconclusive
from derivcheck.sample.numbers.matrices import Matrix, dot


def factor(ctx: Context, matrix: Matrix) -> Matrix | None:
    """Cholesky's, in rows that end at the diagonal. None unless it is symmetric and semidefinite."""
    rows: Matrix = []
    for i, given in enumerate(matrix):
        row: list[Number] = []
        for j, earlier in enumerate(rows):
            rest = subtract(given[j], dot(ctx, row, earlier[:j]))
            if sign(primal(subtract(given[j], matrix[j][i]))):
                return None
            if sign(primal(earlier[j])):
                row.append(rest * reciprocal(ctx, earlier[j]))
            elif sign(primal(rest)):
                return None
            else:
                row.append(_nothing(rest))
        rest = subtract(given[i], dot(ctx, row, row))
        if (side := sign(primal(rest))) < 0:
            return None
        rows.append([*row, sqrt(ctx, rest) if side else _nothing(rest)])
    return rows


def _nothing(rest: Number) -> Number:
    if isinstance(rest, Dual):
        raise Inconclusive("a derivative is taken by a singular covariance")
    return 0
