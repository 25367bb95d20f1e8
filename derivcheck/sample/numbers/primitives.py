"""The sampler's numeric form of each scalar primitive: one row each, with its own derivative.

    PRIMITIVES["tanh"].function(ctx, x)  # x is an integer, a ball or a dual number

Nothing here comes from the prover or from SymPy, so a wrong derivative on either side shows.
"""

from __future__ import annotations

from collections.abc import Callable
from math import factorial
from typing import Any, NamedTuple

from mpmath import libmp

from derivcheck.sample.numbers.balls import Ball, Context, Real, as_integer, size_bits
from derivcheck.sample.numbers.duals import Number, side, subtract
from derivcheck.sample.numbers.elementary import (
    Function,
    at_middle,
    differentiable,
    exp,
    lipschitz,
    log,
    pi,
    reciprocal,
    sqrt,
)
from derivcheck.sample.numbers.faults import Inconclusive, undefined
from derivcheck.terms import Apply, Compare, Term

MAX_EXACT_FACTORIAL = 1000


class Primitive(NamedTuple):
    """`function` is made by `differentiable`, or is a formula, which dual numbers differentiate."""

    function: Function
    nonnegative: bool = False
    jumps: bool = False  # it is discontinuous at 0
    peaks: bool = False  # in an integrand it may make a peak too narrow for the nodes


def _erf(x: Ball) -> Real:
    x.ctx.gap = max(x.ctx.gap, 2 << 2 * min(max(x.top, 0), 32))  # 1 - erf(x) is about exp(-x^2)
    x.ctx.spend(x.ctx.bits // 8 * (1 + x.ctx.bits // 256))
    return lipschitz(libmp.mpf_erf)(x)


def _steep(function: Callable[[Any, int], Any], x: Ball) -> Ball:
    """With no bound on the slope at hand, the error is read off the ball's two ends."""
    x.ctx.spend(x.ctx.bits // 4 * (1 + x.ctx.bits // 256) ** 2)
    low, high = (
        at_middle(function, Ball(x.ctx, x.middle + end, x.exponent)) for end in (-x.radius, x.radius)
    )
    return low.widened(size_bits(high + low * -1) + 1)


def _refuse_pole(x: Ball) -> None:
    if x.sign <= 0 and as_integer(x) is not None:
        raise undefined("the gamma function has a pole there")


def _gamma(x: Ball) -> Real:
    _refuse_pole(x)
    n = as_integer(x)
    if n is not None and not x.radius and n <= MAX_EXACT_FACTORIAL:
        return factorial(n - 1)
    return _steep(libmp.mpf_gamma, x)


def _polygamma(order: int) -> Function:
    def value(x: Ball) -> Real:
        _refuse_pole(x)
        if x.top > 12 and x.sign < 0:
            raise Inconclusive("the argument of a function is too large")
        return _steep(lambda raw, bits: libmp.mpf_psi(order, raw, bits), x)

    return differentiable(value, lambda ctx, x, y: _polygamma(order + 1)(ctx, x))


def apply(ctx: Context, name: str, x: Number) -> Number:
    return PRIMITIVES[name].function(ctx, x)


PRIMITIVES: dict[str, Primitive] = {
    "exp": Primitive(exp, nonnegative=True, peaks=True),
    "log": Primitive(log),
    "sin": Primitive(differentiable(lipschitz(libmp.mpf_sin), lambda ctx, x, y: apply(ctx, "cos", x))),
    "cos": Primitive(differentiable(lipschitz(libmp.mpf_cos), lambda ctx, x, y: apply(ctx, "sin", x) * -1)),
    "tan": Primitive(lambda ctx, x: apply(ctx, "sin", x) * reciprocal(ctx, apply(ctx, "cos", x))),
    "sinh": Primitive(lambda ctx, x: subtract(exp(ctx, x), exp(ctx, x * -1)) * ctx.half),
    "cosh": Primitive(lambda ctx, x: (exp(ctx, x) + exp(ctx, x * -1)) * ctx.half, nonnegative=True),
    "tanh": Primitive(lambda ctx, x: reciprocal(ctx, exp(ctx, x * 2) + 1) * -2 + 1),
    "atan": Primitive(
        differentiable(lipschitz(libmp.mpf_atan), lambda ctx, x, y: reciprocal(ctx, x * x + 1))
    ),
    "asinh": Primitive(
        differentiable(lipschitz(libmp.mpf_asinh), lambda ctx, x, y: reciprocal(ctx, sqrt(ctx, x * x + 1)))
    ),
    "erf": Primitive(
        differentiable(_erf, lambda ctx, x, y: exp(ctx, x * x * -1) * reciprocal(ctx, sqrt(ctx, pi(ctx))) * 2)
    ),
    "gamma": Primitive(differentiable(_gamma, lambda ctx, x, y: y * _polygamma(0)(ctx, x))),
    "digamma": Primitive(_polygamma(0)),
    "trigamma": Primitive(_polygamma(1)),
    "abs": Primitive(lambda ctx, x: x * side(x), nonnegative=True),
    "sign": Primitive(lambda ctx, x: side(x), jumps=True),
}


def jumps(term: Term) -> bool:
    """Whether the term's value jumps where it changes branch."""
    return isinstance(term, Compare) or (isinstance(term, Apply) and PRIMITIVES[term.function].jumps)
