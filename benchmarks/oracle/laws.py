"""The named distributions of a scalar, each by its support and density alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.oracle import quadrature
from benchmarks.oracle.arrays import Doubt, Number, mp


@dataclass(frozen=True)
class Law:
    """`ends` bound the pieces of the support on which the density is smooth."""

    allows: Callable[..., bool]
    ends: Callable[..., tuple[Number, ...]]
    density: Callable[..., Number]
    is_discrete: bool = False

    def check(self, *parameters: Number) -> None:
        if not self.allows(*parameters):
            raise Doubt("parameters of no distribution")

    def at(self, x: Number, *parameters: Number) -> Number:
        self.check(*parameters)
        low, *_, high = self.ends(*parameters)
        if not (x == int(x) and low <= x <= high if self.is_discrete else low < x < high):
            raise Doubt("a density outside its support")
        return self.density(x, *parameters)

    def rule(self, level: int, *parameters: Number) -> quadrature.Rule:
        self.check(*parameters)
        ends = self.ends(*parameters)
        if self.is_discrete:
            nodes = [(k, 1) for k in range(int(min(ends[1], 20 << level)) + 1)]
        else:
            pieces = zip(ends, ends[1:], strict=False)
            nodes = [node for low, high in pieces for node in quadrature.between(low, high, level)]
        return [(x, weight * self.density(x, *parameters)) for x, weight in nodes]


def _positive(*parameters: Number) -> bool:
    return bool(min(parameters) > 0)


def _binomial(k: int, n: int, p: Number) -> Number:
    return mp.binomial(n, k) * p**k * (1 - p) ** (n - k)


def _gamma(x: Number, a: Number, rate: Number) -> Number:
    return mp.mpf(rate) ** a * x ** (a - 1) * mp.exp(-rate * x) / mp.gamma(a)


def _beta(x: Number, a: Number, b: Number) -> Number:
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


# By name and number of parameters.
LAWS = {
    ("bernoulli", 1): Law(lambda p: 0 < p < 1, lambda p: (0, 1), lambda k, p: _binomial(k, 1, p), True),
    ("binomial", 2): Law(lambda n, p: n == int(n) >= 0 < p < 1, lambda n, p: (0, n), _binomial, True),
    ("poisson", 1): Law(_positive, lambda r: (0, mp.inf), lambda k, r: r**k / mp.exp(r) / mp.fac(k), True),
    ("uniform", 2): Law(lambda a, b: a < b, lambda a, b: (a, b), lambda x, a, b: mp.one / (b - a)),
    ("exponential", 1): Law(_positive, lambda r: (0, mp.inf), lambda x, r: _gamma(x, 1, r)),
    ("gamma", 2): Law(_positive, lambda a, r: (0, mp.inf), _gamma),
    ("beta", 2): Law(_positive, lambda a, b: (0, 1), _beta),
    ("laplace", 2): Law(
        lambda m, b: b > 0, lambda m, b: (-mp.inf, m, mp.inf), lambda x, m, b: mp.exp(-abs(x - m) / b) / 2 / b
    ),
}
