"""Real numbers that carry a bound on their own error, so that no comparison needs a fixed tolerance.

mpmath's intervals would do, but are several times slower than these few integer operations.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import count
from typing import Any

from mpmath import libmp

from derivcheck.sample.numbers.faults import Exhausted, Imprecise, Inconclusive

MAX_EXACT_BITS = 1 << 16
TOO_MUCH = "it takes too much work to evaluate"


class Context:
    """The precision and the work budget of one evaluation, and what it has met so far.

    Every ball and dual number refers to its context. Integers have none, so a function that may turn one
    into a ball takes the context as its first argument.
    """

    __slots__ = ("bits", "estimated", "gap", "goal", "new_tag", "rounded", "touched_kink", "work")

    def __init__(self, bits: int, goal: int, work: int) -> None:
        self.bits = bits  # of each mantissa
        self.goal = goal  # bits to which a value must be known before it may count as zero
        self.work = work  # left to spend
        self.gap = 0  # the most bits between the larger and the smaller term of any sum
        self.rounded = False  # something was taken as zero that may only be tiny
        self.touched_kink = False  # a condition stood at its edge with slope 0, and was taken as constant
        self.estimated = False  # an error bound is a quadrature's or a limit's estimate
        self.new_tag = count().__next__  # tells the perturbations of nested derivatives apart

    @property
    def half(self) -> Ball:
        return Ball(self, 1, -1)

    def reset(self, bits: int, goal: int, work: int) -> None:
        self.bits, self.goal, self.work = bits, goal, work
        self.forget()

    def forget(self) -> None:
        self.gap = 0
        self.rounded = self.touched_kink = self.estimated = False

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Exhausted(TOO_MUCH)

    def afford(self, work: float) -> None:
        """Refuses at once what could never be finished."""
        if work > self.work:
            raise Exhausted(TOO_MUCH)


class Ball:
    """Some number within `radius` of `middle`, both in units of 2 ** `exponent`."""

    __slots__ = ("ctx", "exponent", "middle", "radius", "top")

    def __init__(self, ctx: Context, middle: int, exponent: int = 0, radius: int = 0) -> None:
        length = (abs(middle) + radius).bit_length()
        self.top = exponent + length if length else -MAX_EXACT_BITS  # the size is below 2 ** top
        excess = length - ctx.bits
        if excess > 0:
            middle >>= excess
            radius = (radius >> excess) + 2
            exponent += excess
        self.ctx = ctx
        self.middle, self.exponent, self.radius = middle, exponent, radius

    def __add__(self, other: Real) -> Ball:
        ctx = self.ctx
        if not isinstance(other, Ball):
            if not isinstance(other, int):
                return NotImplemented
            if not other:
                return self
            other = Ball(ctx, other)
        large, small = (self, other) if self.top >= other.top else (other, self)
        gap = large.top - small.top
        if gap > ctx.gap or gap > ctx.bits:
            if not (large.middle or large.radius):
                return small
            if not (small.middle or small.radius):
                return large
            if small.sign:
                ctx.gap = max(gap, ctx.gap)
            if gap > ctx.bits:
                small = Ball(ctx, 0, large.top - ctx.bits, 1)
        shift = large.exponent - small.exponent
        if shift < 0:
            large, small, shift = small, large, -shift
        middle = (large.middle << shift) + small.middle
        return Ball(ctx, middle, small.exponent, (large.radius << shift) + small.radius)

    def __mul__(self, other: Real) -> Real:
        if isinstance(other, Ball):
            radius = 0
            if self.radius or other.radius:
                radius = abs(self.middle) * other.radius + (abs(other.middle) + other.radius) * self.radius
            return Ball(self.ctx, self.middle * other.middle, self.exponent + other.exponent, radius)
        if not isinstance(other, int):
            return NotImplemented
        if other == 1:
            return self
        return Ball(self.ctx, self.middle * other, self.exponent, self.radius * abs(other)) if other else 0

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
        shift = self.ctx.bits + size.bit_length() - 2
        middle, rest = divmod(1 << shift, self.middle)
        radius = (self.radius << shift) // (size * (size - self.radius)) + 2 if self.radius or rest else 0
        return Ball(self.ctx, middle, -shift - self.exponent, radius)

    def midpoint(self) -> Ball:
        return Ball(self.ctx, self.middle, self.exponent)

    def widened(self, error: int) -> Ball:
        return self + Ball(self.ctx, 0, error, 1)


Real = int | Ball


def ball(ctx: Context, value: Real) -> Ball:
    return value if isinstance(value, Ball) else Ball(ctx, value)


def certain_sign(value: Real) -> int:
    """0 if the value may be zero. Unlike `sign`, it never asks for more precision."""
    return (value > 0) - (value < 0) if isinstance(value, int) else value.sign


def size_bits(value: Real) -> int:
    """The absolute value is below 2 to this power."""
    return (value.bit_length() or -MAX_EXACT_BITS) if isinstance(value, int) else value.top


def from_fraction(ctx: Context, value: int | Fraction) -> Real:
    top, bottom = value.numerator, value.denominator
    if bottom == 1:
        return top
    if bottom & (bottom - 1) == 0:
        return Ball(ctx, top, 1 - bottom.bit_length())
    return Ball(ctx, bottom).reciprocal() * top


def from_raw(ctx: Context, raw: Any) -> Ball:
    """A result of `mpmath.libmp` at the working precision, which is good to its last few bits."""
    negative, mantissa, exponent, length = raw
    if not mantissa:
        return Ball(ctx, 0)
    shift = max(ctx.bits - length, 0)
    return Ball(ctx, int(-mantissa if negative else mantissa) << shift, exponent - shift, 4)


def to_fraction(value: Real) -> Fraction:
    """The middle."""
    if isinstance(value, int):
        return Fraction(value)
    if value.middle and abs(value.exponent) > MAX_EXACT_BITS:
        raise Inconclusive("a number is too large or too small")
    return value.middle * Fraction(2) ** value.exponent if value.middle else Fraction(0)


def sign(value: Real, scale: int = 0) -> int:
    """What is zero up to rounding counts as zero, if it is known well enough beside 2 ** `scale`."""
    if isinstance(value, int):
        return (value > 0) - (value < 0)
    result = value.sign
    if not result and value.radius:
        if value.error > scale - value.ctx.goal:
            raise Imprecise("rounding hides the result")
        value.ctx.rounded = True
    return result


def as_integer(value: Real) -> int | None:
    """The integer that the value is, up to rounding."""
    if isinstance(value, int):
        return value
    if value.top > MAX_EXACT_BITS:
        raise Inconclusive("a number is too large")
    nearest = round(to_fraction(value)) if value.top >= 0 else 0
    return None if sign(value + -nearest) else nearest
