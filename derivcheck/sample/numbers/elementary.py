"""Powers, roots, `exp` and `log` on balls and dual numbers, and the means to build other functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mpmath import libmp

from derivcheck.sample.numbers.balls import (
    MAX_EXACT_BITS,
    Ball,
    Context,
    Real,
    as_integer,
    ball,
    certain_sign,
    from_raw,
    sign,
)
from derivcheck.sample.numbers.duals import Dual, Number, primal, side
from derivcheck.sample.numbers.faults import DIVIDES, Imprecise, Inconclusive, undefined

MAX_ARGUMENT_BITS = 2048
Function = Callable[[Context, Number], Number]
OnBall = Callable[[Ball], Real]


def pi(ctx: Context) -> Ball:
    return from_raw(ctx, libmp.mpf_pi(ctx.bits))


def reciprocal(ctx: Context, x: Number) -> Number:
    if isinstance(x, Dual):
        value = reciprocal(ctx, x.value)
        return Dual(ctx, x.tag, value, x.slope * value * value * -1)
    if not sign(x):
        raise undefined(DIVIDES)
    return x if x in (1, -1) else ball(ctx, x).reciprocal()


def bounded(ctx: Context, x: Number) -> Number:
    """Integers stay exact only while they are of a size that is cheap."""
    return Ball(ctx, x) if isinstance(x, int) and x.bit_length() > MAX_EXACT_BITS else x


def _integer_power(ctx: Context, x: Number, n: int) -> Number:
    if n < 0:
        return _integer_power(ctx, reciprocal(ctx, x), -n)
    if n < 2:
        return x if n else 1
    if n.bit_length() > MAX_ARGUMENT_BITS:
        raise Inconclusive("a power is too large")
    ctx.spend(n.bit_length())
    result = x
    for digit in bin(n)[3:]:
        result = _bounded_with_slopes(ctx, result * result * x if digit == "1" else result * result)
    return result


def _bounded_with_slopes(ctx: Context, x: Number) -> Number:
    if isinstance(x, Dual):
        return Dual(ctx, x.tag, _bounded_with_slopes(ctx, x.value), _bounded_with_slopes(ctx, x.slope))
    return bounded(ctx, x)


def power(ctx: Context, base: Number, exponent: Number) -> Number:
    if isinstance(exponent, int):
        return _integer_power(ctx, base, exponent)
    if isinstance(exponent, Ball) and not exponent.radius and (twice := as_integer(exponent * 2)) is not None:
        return (
            _integer_power(ctx, sqrt(ctx, base), twice)
            if twice % 2
            else _integer_power(ctx, base, twice // 2)
        )
    if certain_sign(primal(base)) > 0:
        return exp(ctx, exponent * log(ctx, base))
    if isinstance(exponent, Ball) and (n := as_integer(exponent)) is not None:
        return _integer_power(ctx, base, n)
    if side(base):
        raise undefined("a negative number has whole powers only")
    if side(exponent) < 0:
        raise undefined(DIVIDES)
    return 0 if side(exponent) else 1


def at_middle(function: Callable[[Any, int], Any], x: Ball) -> Ball:
    if x.error > -8:
        raise Imprecise("rounding hides the result")
    if x.top > MAX_ARGUMENT_BITS and x.middle:
        raise Inconclusive("the argument of a function is too large")
    x.ctx.spend(4 + (x.ctx.bits >> 5))
    if x.sign:
        x.ctx.gap = max(x.ctx.gap, -x.top)
    return from_raw(x.ctx, function(x.raw, x.ctx.bits))


def _spread(x: Ball) -> Ball:
    return Ball(x.ctx, 0, x.exponent + 1, x.radius)


def differentiable(value: OnBall, derivative: Callable[[Context, Number, Number], Number]) -> Function:
    """A function of any number, from its value on a ball and its derivative in terms of x and f(x)."""

    def function(ctx: Context, x: Number) -> Number:
        if not isinstance(x, Dual):
            return value(ball(ctx, x))
        y = function(ctx, x.value)
        return Dual(ctx, x.tag, y, derivative(ctx, x.value, y) * x.slope)

    return function


def lipschitz(function: Callable[[Any, int], Any]) -> OnBall:
    """Extends a function of `mpmath.libmp` to balls. Its slope must stay below 2."""
    return lambda x: at_middle(function, x) + _spread(x)


def _exp(x: Ball) -> Real:
    y = at_middle(libmp.mpf_exp, x)
    return y + y * _spread(x)


def _relative_spread(x: Ball) -> Ball:
    if x.radius * 4 > x.middle:
        raise Imprecise("rounding hides the result")
    x.ctx.spend(4 + (x.ctx.bits >> 5))
    return Ball(x.ctx, 0, 2 - x.middle.bit_length(), x.radius)


def _log(x: Ball) -> Real:
    if sign(x) <= 0:
        raise undefined("it takes the logarithm of a number that is not positive")
    return _relative_spread(x) + from_raw(x.ctx, libmp.mpf_log(x.raw, x.ctx.bits))


def _sqrt(x: Ball) -> Real:
    y = from_raw(x.ctx, libmp.mpf_sqrt(x.raw, x.ctx.bits))
    return y + y * _relative_spread(x)


exp = differentiable(_exp, lambda ctx, x, y: y)
log = differentiable(_log, lambda ctx, x, y: reciprocal(ctx, x))
_root = differentiable(_sqrt, lambda ctx, x, y: reciprocal(ctx, y * 2))


def sqrt(ctx: Context, x: Number) -> Number:
    position = side(x)
    if position < 0:
        raise undefined("it takes the root of a negative number")
    return _root(ctx, x) if position else 0
