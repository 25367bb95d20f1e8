"""Real numbers that carry a bound on their own error, so that no comparison needs a fixed tolerance.

mpmath's intervals would do, but are several times slower than these few integer operations.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from mpmath import libmp

from derivcheck.sample.faults import Blurred, Doubt, Exhausted

MAX_EXACT_BITS = 1 << 16
TOO_MUCH = "it takes too much work to evaluate"


@dataclass(slots=True)
class Meter:
    """How the evaluation under way is to be done, and what it has met."""

    bits: int = 192  # of each mantissa
    goal: int = 40  # bits to which a value must be known before it may count as zero
    work: int = 0  # left to spend
    gap: int = 0  # bits between the larger and the smaller term of any sum
    rounded: bool = False  # something was taken as zero that may only be tiny
    grazed: bool = False  # a condition stood at its edge with slope 0, and was taken as constant
    estimated: bool = False  # an error bound is a quadrature's or a limit's estimate

    def reset(self, bits: int, goal: int, work: int) -> None:
        self.bits, self.goal, self.work = bits, goal, work
        self.forget()

    def forget(self) -> None:
        self.gap = 0
        self.rounded = self.grazed = self.estimated = False

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Exhausted(TOO_MUCH)

    def afford(self, work: float) -> None:
        """Refuses at once what could never be finished."""
        if work > self.work:
            raise Exhausted(TOO_MUCH)


METER = Meter()


class Ball:
    """Some number within `radius` of `middle`, both in units of 2 ** `exponent`."""

    __slots__ = ("exponent", "middle", "radius", "top")

    def __init__(self, middle: int, exponent: int = 0, radius: int = 0) -> None:
        length = (abs(middle) + radius).bit_length()
        self.top = exponent + length if length else -MAX_EXACT_BITS  # the size is below 2 ** top
        excess = length - METER.bits
        if excess > 0:
            middle >>= excess
            radius = (radius >> excess) + 2
            exponent += excess
        self.middle, self.exponent, self.radius = middle, exponent, radius

    def __add__(self, other: Real) -> Ball:
        if not isinstance(other, Ball):
            if not isinstance(other, int):
                return NotImplemented
            if not other:
                return self
            other = Ball(other)
        large, small = (self, other) if self.top >= other.top else (other, self)
        gap = large.top - small.top
        if gap > METER.gap or gap > METER.bits:
            if not (large.middle or large.radius):
                return small
            if not (small.middle or small.radius):
                return large
            if small.sign:
                METER.gap = max(gap, METER.gap)
            if gap > METER.bits:
                small = Ball(0, large.top - METER.bits, 1)
        shift = large.exponent - small.exponent
        if shift < 0:
            large, small, shift = small, large, -shift
        middle = (large.middle << shift) + small.middle
        return Ball(middle, small.exponent, (large.radius << shift) + small.radius)

    def __mul__(self, other: Real) -> Real:
        if isinstance(other, Ball):
            radius = 0
            if self.radius or other.radius:
                radius = abs(self.middle) * other.radius + (abs(other.middle) + other.radius) * self.radius
            return Ball(self.middle * other.middle, self.exponent + other.exponent, radius)
        if not isinstance(other, int):
            return NotImplemented
        if other == 1:
            return self
        return Ball(self.middle * other, self.exponent, self.radius * abs(other)) if other else 0

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def sign(self) -> int:
        """0 if it may be zero."""
        return (self.middle > self.radius) - (self.middle < -self.radius)

    @property
    def error(self) -> int:
        """The radius is below 2 ** error."""
        return self.exponent + self.radius.bit_length() if self.radius else -MAX_EXACT_BITS

    @property
    def raw(self) -> Any:
        """The middle, as `mpmath.libmp` has its numbers."""
        return libmp.from_man_exp(self.middle, self.exponent)

    def reciprocal(self) -> Ball:
        """Of a ball that does not hold zero."""
        size = abs(self.middle)
        shift = METER.bits + size.bit_length() - 2
        middle, rest = divmod(1 << shift, self.middle)
        radius = (self.radius << shift) // (size * (size - self.radius)) + 2 if self.radius or rest else 0
        return Ball(middle, -shift - self.exponent, radius)

    def widened(self, error: int) -> Ball:
        return self + Ball(0, error, 1)


Real = int | Ball


def ball(value: Real) -> Ball:
    return value if isinstance(value, Ball) else Ball(value)


def from_fraction(value: int | Fraction) -> Real:
    top, bottom = value.numerator, value.denominator
    if bottom == 1:
        return top
    if bottom & (bottom - 1) == 0:
        return Ball(top, 1 - bottom.bit_length())
    return Ball(bottom).reciprocal() * top


def from_raw(raw: Any) -> Ball:
    """A result of `mpmath.libmp` at the working precision, which is good to its last few bits."""
    negative, mantissa, exponent, length = raw
    if not mantissa:
        return Ball(0)
    shift = max(METER.bits - length, 0)
    return Ball(int(-mantissa if negative else mantissa) << shift, exponent - shift, 4)


def to_fraction(value: Real) -> Fraction:
    """The middle."""
    if isinstance(value, int):
        return Fraction(value)
    if value.middle and abs(value.exponent) > MAX_EXACT_BITS:
        raise Doubt("a number is too large or too small")
    return value.middle * Fraction(2) ** value.exponent if value.middle else Fraction(0)


def sign(value: Real, scale: int = 0) -> int:
    """What is zero up to rounding counts as zero, if it is known well enough beside 2 ** `scale`."""
    if isinstance(value, int):
        return (value > 0) - (value < 0)
    result = value.sign
    if not result and value.radius:
        if value.error > scale - METER.goal:
            raise Blurred("rounding hides the result")
        METER.rounded = True
    return result


def whole(value: Real) -> int | None:
    if isinstance(value, int):
        return value
    if value.top > MAX_EXACT_BITS:
        raise Doubt("a number is too large")
    nearest = round(to_fraction(value)) if value.top >= 0 else 0
    return None if sign(value + -nearest) else nearest
