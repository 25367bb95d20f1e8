"""Means under the density in a row of the table of distributions, by quadrature or by a series.

To make a variable depend on others, each atom of its source tilts the density by `1 + c*(h(x) - E(h))`, for a
bounded `h`. The tilts `c` average to 0, so the variable keeps its distribution.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from math import inf

from derivcheck import terms as t
from derivcheck.sample.evaluate.frames import Frame, infinity
from derivcheck.sample.evaluate.points import Span
from derivcheck.sample.evaluate.quadrature import integral
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers.balls import from_fraction, sign
from derivcheck.sample.numbers.duals import Number, components, subtract
from derivcheck.sample.numbers.elementary import power, reciprocal, sqrt
from derivcheck.sample.numbers.limits import series
from derivcheck.terms.distributions import Law

Function = Callable[[Number], Number]
_VALUE = t.Var("x")
_FAR = 1 << 20
# Values near each end of the support, and between them.
_ACROSS: dict[str, Sequence[int | Fraction]] = {
    "real": (-_FAR, -1, Fraction(1, 3), _FAR),
    "positive": (Fraction(1, _FAR), Fraction(1, 3), 3, _FAR),
    "probability": (Fraction(1, _FAR), Fraction(1, 3), 1 - Fraction(1, _FAR)),
    "integer": (0, 1, 2, 3, 64),
}


@dataclass
class Density:
    """That of a scalar. Its parameters are read in `frame`."""

    frame: Frame
    law: Law
    args: Sequence[t.Term]
    env: Env
    _moments: dict[tuple[int, bool], Number] = field(default_factory=dict)

    @cached_property
    def _formula(self) -> t.Term:
        return self.law.formula(_VALUE, *self.args)

    @cached_property
    def _ends(self) -> list[Number | None]:
        return [
            None if infinity(end) else self.frame.value(end, self.env) for end in self.law.ends(*self.args)
        ]

    @cached_property
    def span(self) -> Span:
        if self.law.is_discrete:
            low, high = (end if isinstance(end, int) else inf for end in self._ends)
            return Span("integer", low, high)
        domain = self.law.domain
        return Span(domain if domain == "positive" or domain == "probability" else "real")

    @property
    def across(self) -> Sequence[int | Fraction]:
        if self.span.high == inf:
            return _ACROSS[self.law.domain]
        self.frame.ctx.afford(self.span.high)
        return [x for x in range(int(self.span.low), int(self.span.high) + 1) if self.allows(x)]

    def allows(self, x: Number) -> bool:
        """Whether it is a value that may be drawn. A chance of 0 or 1 leaves some out."""
        return self.span.high == inf or any(map(sign, components(self._at(x))))

    def _at(self, x: Number) -> Number:
        return self.frame.value(self._formula, {**self.env, _VALUE: x})

    def mean(self, function: Function, *, is_power: bool = False) -> Number:
        """Any other function may change its form far out, so a series goes further."""

        def weighted(x: Number) -> Number:
            return self._at(x) * function(x)

        if not self.law.is_discrete:
            return integral(self.frame, weighted, *self._ends)
        if self.span.high < inf:
            return sum(weighted(int(x)) for x in self.across)
        return series(
            self.frame.ctx, weighted, lambda: 1 if is_power else self.frame.world.reach() ** 2, smooth=False
        )

    def bounded(self, x: Number) -> Number:
        """The `h`, which rises within 0..1."""
        ctx = self.frame.ctx
        return (x * reciprocal(ctx, sqrt(ctx, x * x + 1)) + 1) * ctx.half

    def moment(self, order: int, *, bounded: bool = False) -> Number:
        """The mean of that power, times `h` if `bounded`."""
        if (order, bounded) not in self._moments:
            self._moments[order, bounded] = self._moment(order, bounded)
        return self._moments[order, bounded]

    def _moment(self, order: int, bounded: bool) -> Number:
        if not order and not bounded:
            return 1
        if self.law.growth and not bounded:
            growth = self.law.growth(t.number(order - 1), *self.args)
            return self.moment(order - 1) * self.frame.value(growth, self.env)
        return self.mean(
            lambda x: power(self.frame.ctx, x, order) * (self.bounded(x) if bounded else 1), is_power=True
        )


@dataclass
class Tilted:
    density: Density
    tilt: Number = 0

    def mean(self, function: Function, degree: int | None) -> Number:
        """A polynomial of known `degree` is read at a few whole numbers, which need not be in the support."""
        density = self.density
        if degree is not None and degree < density.span.high:
            moments = [self._moment(order) for order in range(degree + 1)]
            return sum(
                function(node)
                * sum(from_fraction(density.frame.ctx, c) * m for c, m in zip(row, moments, strict=True))
                for node, row in enumerate(_lagrange(degree))
            )
        if not self.tilt:
            return density.mean(function)
        middle = density.moment(0, bounded=True)
        return density.mean(lambda x: function(x) * (subtract(density.bounded(x), middle) * self.tilt + 1))

    def _moment(self, order: int) -> Number:
        moment = self.density.moment
        if not (self.tilt and order):
            return moment(order)
        shift = subtract(moment(order, bounded=True), moment(order) * moment(0, bounded=True))
        return moment(order) + shift * self.tilt


@cache
def _lagrange(degree: int) -> list[list[Fraction]]:
    return [lagrange(node, range(degree + 1)) for node in range(degree + 1)]


def lagrange(node: int, nodes: range) -> list[Fraction]:
    """The coefficients, lowest first, of the polynomial that is 1 at this node and 0 at the others."""
    found = [Fraction(1)]
    for other in (other for other in nodes if other != node):
        pairs = zip([Fraction(0), *found], [*found, Fraction(0)], strict=True)
        found = [(a - other * b) / (node - other) for a, b in pairs]
    return found
