"""A point's coordinates as numbers of one context, and a record of what the evaluation met.

After `abs(x)` is evaluated, the world knows that `x` was read and on which side of the kink it lay.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction
from itertools import pairwise, repeat
from math import inf
from typing import Any, NamedTuple

from derivcheck.sample.evaluate.analysis import Analysis, constants_in
from derivcheck.sample.evaluate.points import Coordinate, Indices, Point, Span, magnitude
from derivcheck.sample.numbers.balls import Context, Real, ball, from_fraction
from derivcheck.sample.numbers.duals import Dual, Number
from derivcheck.sample.numbers.faults import Fault, Inconclusive, NoValue
from derivcheck.terms import Symbol, Term, Var

Env = dict[Var, Number]
# A term that branches, with the values of its free variables.
Fork = tuple[Term, frozenset[tuple[Var, Number]]]


class Decision(NamedTuple):
    branch: tuple[Term, int]  # the term, and the sign of its margin
    margin: Real


class World:
    def __init__(
        self, ctx: Context, analysis: Analysis, point: Point, seed: tuple[Coordinate, int] | None = None
    ) -> None:
        """`seed` is a coordinate to differentiate by, and its tag."""
        self.analysis, self.point, self.style, self._seed = analysis, point, point.style, seed
        self.ctx = ctx
        self.read: dict[Coordinate, Span] = {}
        self.margins: dict[Fork, Real] = {}
        self.decisions: list[Decision] = []
        self.last_branch_change = 0  # the furthest term at which a series changed branch
        self.exponentials: list[Number] = []  # each may be a narrow peak of an integrand
        self.reached: dict[tuple[Term, int], None] = {}
        self.drawn: dict[tuple[Symbol, Indices], None] = {}
        self.sources: dict[Symbol, int] = {}
        self.built: dict[Hashable, Any] = {}  # what is made of several coordinates
        self.vectors: list[dict[int, Number]] = []  # a variable that runs over vectors holds a place here
        self.signatures: dict[tuple[Symbol, Indices], list[tuple[int, Indices]]] = {}
        self._numbers: dict[Coordinate, Number] = {}

    def number(self, coordinate: Coordinate, span: Span) -> Number:
        number = self._numbers.get(coordinate)
        if number is None:
            if span.low > span.high:
                raise NoValue([Fault(f"the range of {coordinate.symbol.name} is empty", frozenset())])
            number = from_fraction(self.ctx, value := self.point.value(coordinate, span))
            if span.kind == "probability" and value < 1:  # the precision must tell it from 1
                self.ctx.gap = max(self.ctx.gap, int(1 / Fraction(1 - value)).bit_length())
            if self.point.slack and coordinate in self.point.slack:
                number = ball(self.ctx, number).widened(self.point.slack[coordinate])
            if self._seed and self._seed[0] == coordinate:
                number = Dual(self.ctx, self._seed[1], number, 1)
            self._numbers[coordinate], self.read[coordinate] = number, span
        return number

    def choice(self, coordinate: Coordinate, low: float, high: float) -> int:
        number = self.number(coordinate, Span("integer", low, high))
        assert isinstance(number, int)
        return number

    def reach(self, term: Term | None = None) -> int:
        """How far out an infinite sum or integral, or just this one, must look before it may stop."""
        constants = constants_in(term) if term else self.analysis.constants
        values = [magnitude(self.point.values[at]) for at in self.read]
        return int(max([1, *constants, *values]))

    def alike(self, indices: Indices) -> Indices:
        """The one entry that stands for all those past the head with this pattern of equal indices."""
        head = self.style.head
        if head is None:
            return indices
        tail = list(dict.fromkeys(index for index in indices if index > head))
        return tuple(head + 1 + tail.index(index) if index > head else index for index in indices)

    def walk(self, low: float, high: float, marked: Iterable[Number] = ()) -> Iterable[tuple[int, int]]:
        """Indices, each with how many it stands for: one does for a run of like ones, none `marked`."""
        if high == inf or low == -inf:
            raise Inconclusive("a range has no end")
        low, high, head = int(low), int(high), self.style.head
        if head is None or not self.analysis.exchangeable:
            self.ctx.afford(high - low)
            return zip(range(low, high + 1), repeat(1))
        chosen = (self._numbers[at] for at, span in self.read.items() if span.discrete)
        singles = [index for index in (*range(low, head + 1), *marked, *chosen) if isinstance(index, int)]
        cuts = {low, high + 1, *self.analysis.cuts, *singles, *(index + 1 for index in singles)}
        starts = sorted(cut for cut in cuts if low <= cut <= high + 1)
        return [(start, end - start) for start, end in pairwise(starts)]
