"""Dual numbers: a value and its derivative. `(3 + e) * (3 + e)` is `9 + 6e`.

Each perturbation `e` has its own tag, so derivatives nest.
"""

from __future__ import annotations

from functools import reduce
from operator import add

from derivcheck.sample.numbers.balls import Ball, Context, Real, sign
from derivcheck.sample.numbers.faults import KINK, undefined


class Dual:
    """`value` and `slope` hold lower tags only."""

    __slots__ = ("ctx", "slope", "tag", "value")

    def __init__(self, ctx: Context, tag: int, value: Number, slope: Number) -> None:
        self.ctx = ctx
        self.tag, self.value, self.slope = tag, value, slope

    def __add__(self, other: Number) -> Number:
        if not isinstance(other, Dual) or other.tag < self.tag:
            return Dual(self.ctx, self.tag, self.value + other, self.slope)
        if other.tag > self.tag:
            return other + self
        return Dual(self.ctx, self.tag, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Number) -> Number:
        self.ctx.work -= 1
        if not isinstance(other, Dual) or other.tag < self.tag:
            return Dual(self.ctx, self.tag, self.value * other, self.slope * other) if other else 0
        if other.tag > self.tag:
            return other * self
        return Dual(
            self.ctx, self.tag, self.value * other.value, self.value * other.slope + self.slope * other.value
        )

    __radd__ = __add__
    __rmul__ = __mul__


Number = int | Ball | Dual


def total(numbers: list[Number]) -> Number:
    return reduce(add, numbers) if numbers else 0


def subtract(left: Number, right: Number) -> Number:
    return left + right * -1


def primal(number: Number) -> Real:
    """The value, without its derivatives."""
    while isinstance(number, Dual):
        number = number.value
    return number


def slope(number: Number, tag: int) -> Number:
    """The derivative by the perturbation with this tag."""
    if not isinstance(number, Dual) or number.tag < tag:
        return 0
    if number.tag == tag:
        return number.slope
    return Dual(number.ctx, number.tag, slope(number.value, tag), slope(number.slope, tag))


def components(number: Number) -> list[Real]:
    """The value first, then every derivative."""
    return components(number.value) + components(number.slope) if isinstance(number, Dual) else [number]


def side(number: Number) -> int:
    """The sign, where it decides a branch: a derivative has no value if the branch is about to flip."""
    result = sign(primal(number))
    if not result and isinstance(number, Dual):
        if any(sign(part) for part in components(number)):
            raise undefined(KINK, "leave that point out, or state the slope there as a definition")
        number.ctx.touched_kink = True
    return result
