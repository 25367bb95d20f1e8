"""Numbers and arrays. An entry with no value is NaN, and spreads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np

from benchmarks.oracle.syntax import Uncovered

mp = mpmath.MPContext()
mp.dps = 100
NAN = mp.nan
NOISE = mp.mpf("1e-28")  # Differences below this are rounding.
LARGEST_EXPONENT = 300
_TINY_IS_REAL = ContextVar("tiny values are no rounded zeros", default=False)

Number = Any  # An int or an mpf.
Axis = range | None  # None is the unit axis of a row or a column, which is not the same as a size of 1.


class Doubt(Exception):
    """This point settles nothing, and might hide a counterexample."""


class IllFormed(Exception):
    """Shapes do not fit, or a name is not declared."""


@dataclass(frozen=True)
class Identity:
    """A multiple of the identity that has not met its size yet."""

    scale: Number = 1


@dataclass(frozen=True)
class Array:
    """Has two axes or more: a scalar is 1×1."""

    data: Any
    axes: tuple[Axis, ...] = (None, None)

    @property
    def ranges(self) -> tuple[range, ...]:
        return tuple(axis for axis in self.axes if axis is not None)

    @property
    def shape(self) -> tuple[int | None, ...]:
        return tuple(None if axis is None else len(axis) for axis in self.axes)

    @property
    def entries(self) -> list[Number]:
        return list(self.data.flat)

    @property
    def number(self) -> Number:
        if self.ranges:
            raise Uncovered("an array in a scalar's place")
        return self.data[0, 0]

    @property
    def T(self) -> Array:
        if len(self.axes) > 2:
            raise Uncovered("transposing three axes")
        return Array(self.data.T, self.axes[::-1])


Value = Array | Identity


def build(entries: list[Number], *axes: Axis) -> Array:
    """One axis makes a column, and none a scalar."""
    axes = (*axes, None, None)[: max(2, len(axes))]
    if any(axis is not None and not axis for axis in axes):
        raise Doubt("an empty array")
    data = np.empty(len(entries), dtype=object)
    data[:] = entries
    return Array(data.reshape([1 if axis is None else len(axis) for axis in axes]), axes)


def scalar(number: Number) -> Array:
    data = np.empty((1, 1), dtype=object)
    data[0, 0] = number
    return Array(data)


def diagonal(entries: list[Number], axis: Axis) -> Array:
    return build([x if i == j else 0 for i, x in enumerate(entries) for j in range(len(entries))], axis, axis)


def sized(value: Value, like: Value | None = None) -> Array:
    if isinstance(value, Array):
        return value
    if not isinstance(like, Array) or len(like.ranges) != 2:
        raise Uncovered("an identity of unclear size")
    return diagonal([value.scale] * len(like.ranges[0]), like.ranges[0])


def undefined(x: Number) -> bool:
    return bool(x != x)


def near_zero(x: Number) -> bool:
    return bool(abs(x) < NOISE)


@contextmanager
def tiny_values() -> Iterator[None]:
    """For the tails of an integrand, which are as small as they seem."""
    token = _TINY_IS_REAL.set(True)
    try:
        yield
    finally:
        _TINY_IS_REAL.reset(token)


def clear_sign(x: Number) -> int:
    """Of a number that has a value. A rounded zero could have any sign."""
    if x != 0 and near_zero(x) and not _TINY_IS_REAL.get():
        raise Doubt("a value that is nearly zero")
    return int(x > 0) - int(x < 0)


def entrywise(function: Callable[..., Number], *values: Array) -> Array:
    shaped = [value for value in values if value.ranges]
    if not shaped:
        return scalar(function(*(value.data[0, 0] for value in values)))
    if any(value.shape != shaped[0].shape for value in shaped):
        raise IllFormed("shapes")
    count = shaped[0].data.size
    columns = [value.entries if value.ranges else value.entries * count for value in values]
    return build(list(map(function, *columns)), *shaped[0].axes)


def divide(a: Number, b: Number) -> Number:
    return NAN if undefined(b) or not clear_sign(b) else mp.mpf(a) / b


def power(base: Number, exponent: Number) -> Number:
    if undefined(base) or undefined(exponent):
        return NAN
    if abs(exponent) > LARGEST_EXPONENT:
        raise Doubt("a huge power")
    if near_zero(exponent - mp.nint(exponent)):
        whole = int(mp.nint(exponent))
        return base**whole if whole >= 0 else divide(1, base) ** -whole
    sign = clear_sign(base)
    return mp.mpf(base) ** exponent if sign > 0 or (sign == 0 and exponent > 0) else NAN


def product(left: Value, right: Value) -> Value:
    if isinstance(left, Identity) or isinstance(right, Identity):
        unit, other = (left, right) if isinstance(left, Identity) else (right, left)
        assert isinstance(unit, Identity)
        if isinstance(other, Identity):
            return Identity(unit.scale * other.scale)
        if not other.ranges:
            raise Uncovered("an identity of unclear size")
        return entrywise(lambda x: unit.scale * x, other)
    if len(left.axes) > 2 or len(right.axes) > 2:
        raise Uncovered("a product of three axes")
    if left.shape[1] != right.shape[0]:
        raise IllFormed("shapes") if left.ranges and right.ranges else Uncovered("a scalar beside @")
    return Array(left.data @ right.data, (left.axes[0], right.axes[1]))


def square(matrix: Array) -> Array:
    if len(matrix.axes) > 2 or matrix.shape[0] != matrix.shape[1]:
        raise IllFormed("not square")
    return matrix


def determinant(matrix: Array) -> Number:
    if any(map(undefined, square(matrix).entries)):
        return NAN
    return _expand(matrix.data.tolist())


def _expand(rows: list[list[Number]]) -> Number:
    """Laplace's expansion, which needs no pivot and keeps whole numbers exact."""
    if not rows:
        return 1
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _expand(minor) for j, minor in enumerate(minors))


def inverse(matrix: Array) -> Array:
    det = determinant(matrix)
    if undefined(det) or not clear_sign(det):
        return entrywise(lambda _: NAN, matrix)
    return build(list(mp.matrix(matrix.data.tolist()) ** -1), *matrix.axes[::-1])


def matrix_power(matrix: Array, exponent: Number) -> Array:
    if undefined(exponent) or exponent != int(exponent) or abs(exponent) > LARGEST_EXPONENT:
        raise Uncovered("a matrix power that is not whole")
    base = inverse(matrix) if exponent < 0 else square(matrix)
    if exponent == 0 and any(map(undefined, base.entries)):
        raise Doubt("a zeroth power with no value")
    return Array(np.linalg.matrix_power(base.data, abs(int(exponent))), base.axes)
