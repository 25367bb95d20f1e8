"""Powers and the built-in functions, on balls and dual numbers."""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import Any

from mpmath import libmp

from derivcheck.sample.balls import MAX_EXACT_BITS, METER, Ball, Real, ball, from_raw, sign, whole
from derivcheck.sample.duals import Dual, Number, plain, side, subtract
from derivcheck.sample.faults import DIVIDES, Blurred, Doubt, undefined

MAX_ARGUMENT_BITS = 2048
MAX_EXACT_FACTORIAL = 1000
HALF = Ball(1, -1)


def pi() -> Ball:
    return from_raw(libmp.mpf_pi(METER.bits))


def reciprocal(x: Number) -> Number:
    if isinstance(x, Dual):
        value = reciprocal(x.value)
        return Dual(x.tag, value, x.slope * value * value * -1)
    if not sign(x):
        raise undefined(DIVIDES)
    return x if x in (1, -1) else ball(x).reciprocal()


def bounded(x: Number) -> Number:
    """Whole numbers stay exact only while they are of a size that is cheap."""
    return Ball(x) if isinstance(x, int) and x.bit_length() > MAX_EXACT_BITS else x


def _whole_power(x: Number, n: int) -> Number:
    if n < 0:
        return _whole_power(reciprocal(x), -n)
    if n < 2:
        return x if n else 1
    if n.bit_length() > MAX_ARGUMENT_BITS:
        raise Doubt("a power is too large")
    METER.spend(n.bit_length())
    result = x
    for digit in bin(n)[3:]:
        result = _bounded_with_slopes(result * result * x if digit == "1" else result * result)
    return result


def _bounded_with_slopes(x: Number) -> Number:
    if isinstance(x, Dual):
        return Dual(x.tag, _bounded_with_slopes(x.value), _bounded_with_slopes(x.slope))
    return bounded(x)


def power(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, int):
        return _whole_power(base, exponent)
    if isinstance(exponent, Ball) and not exponent.radius and (twice := whole(exponent * 2)) is not None:
        return _whole_power(sqrt(base), twice) if twice % 2 else _whole_power(base, twice // 2)
    if ball(plain(base)).sign > 0:
        return exp(exponent * log(base))
    if isinstance(exponent, Ball) and (n := whole(exponent)) is not None:
        return _whole_power(base, n)
    if side(base):
        raise undefined("a negative number has whole powers only")
    if side(exponent) < 0:
        raise undefined(DIVIDES)
    return 0 if side(exponent) else 1


def _at_middle(function: Callable[[Any, int], Any], x: Ball) -> Ball:
    if x.error > -8:
        raise Blurred("rounding hides the result")
    if x.top > MAX_ARGUMENT_BITS and x.middle:
        raise Doubt("the argument of a function is too large")
    METER.spend(4 + (METER.bits >> 5))
    if x.sign:
        METER.gap = max(METER.gap, -x.top)
    return from_raw(function(x.raw, METER.bits))


def _spread(x: Ball) -> Ball:
    return Ball(0, x.exponent + 1, x.radius)


def _lifted(
    value: Callable[[Ball], Real], rate: Callable[[Number, Number], Number]
) -> Callable[[Number], Number]:
    """A function of any number, from its value on a ball and its derivative in terms of x and f(x)."""

    def function(x: Number) -> Number:
        if not isinstance(x, Dual):
            return value(ball(x))
        y = function(x.value)
        return Dual(x.tag, y, rate(x.value, y) * x.slope)

    return function


def _gentle(function: Callable[[Any, int], Any]) -> Callable[[Ball], Real]:
    """For a function whose slope stays below 2."""
    return lambda x: _at_middle(function, x) + _spread(x)


def _exp(x: Ball) -> Real:
    y = _at_middle(libmp.mpf_exp, x)
    return y + y * _spread(x)


def _relative_spread(x: Ball) -> Ball:
    if x.radius * 4 > x.middle:
        raise Blurred("rounding hides the result")
    METER.spend(4 + (METER.bits >> 5))
    return Ball(0, 2 - x.middle.bit_length(), x.radius)


def _log(x: Ball) -> Real:
    if sign(x) <= 0:
        raise undefined("it takes the logarithm of a number that is not positive")
    return _relative_spread(x) + from_raw(libmp.mpf_log(x.raw, METER.bits))


def _sqrt(x: Ball) -> Real:
    y = from_raw(libmp.mpf_sqrt(x.raw, METER.bits))
    return y + y * _relative_spread(x)


def _erf(x: Ball) -> Real:
    METER.gap = max(METER.gap, 2 << 2 * min(max(x.top, 0), 32))  # 1 - erf(x) is about exp(-x^2)
    METER.spend(METER.bits // 8 * (1 + METER.bits // 256))
    return _gentle(libmp.mpf_erf)(x)


def _steep(function: Callable[[Any, int], Any], x: Ball) -> Ball:
    """With no bound on the slope at hand, the error is read off the ball's two ends."""
    METER.spend(METER.bits // 4 * (1 + METER.bits // 256) ** 2)
    low, high = (_at_middle(function, Ball(x.middle + end, x.exponent)) for end in (-x.radius, x.radius))
    return low.widened(ball(high + low * -1).top + 1)


def _gamma(x: Ball) -> Real:
    n = whole(x)
    if n is not None and n <= 0:
        raise undefined("the gamma function has a pole there")
    if n is not None and not x.radius and n <= MAX_EXACT_FACTORIAL:
        return factorial(n - 1)
    return _steep(libmp.mpf_gamma, x)


def _polygamma(order: int) -> Callable[[Number], Number]:
    def value(x: Ball) -> Real:
        if x.top > 12 and x.sign < 0:
            raise Doubt("the argument of a function is too large")
        return _steep(lambda raw, bits: libmp.mpf_psi(order, raw, bits), x)

    return _lifted(value, lambda x, _: _polygamma(order + 1)(x))


exp = _lifted(_exp, lambda _, y: y)
log = _lifted(_log, lambda x, _: reciprocal(x))
sin: Callable[[Number], Number] = _lifted(_gentle(libmp.mpf_sin), lambda x, _: cos(x))
cos: Callable[[Number], Number] = _lifted(_gentle(libmp.mpf_cos), lambda x, _: sin(x) * -1)
_root = _lifted(_sqrt, lambda _, y: reciprocal(y * 2))


def sqrt(x: Number) -> Number:
    position = side(x)
    if position < 0:
        raise undefined("it takes the root of a negative number")
    return _root(x) if position else 0


SMOOTH: dict[str, Callable[[Number], Number]] = {
    "exp": exp,
    "log": log,
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) * reciprocal(cos(x)),
    "sinh": lambda x: subtract(exp(x), exp(x * -1)) * HALF,
    "cosh": lambda x: (exp(x) + exp(x * -1)) * HALF,
    "tanh": lambda x: reciprocal(exp(x * 2) + 1) * -2 + 1,
    "atan": _lifted(_gentle(libmp.mpf_atan), lambda x, _: reciprocal(x * x + 1)),
    "erf": _lifted(_erf, lambda x, _: exp(x * x * -1) * reciprocal(sqrt(pi())) * 2),
    "gamma": _lifted(_gamma, lambda x, y: y * _polygamma(0)(x)),
}
