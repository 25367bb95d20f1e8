"""A point is a table of simple coordinates, each drawn when it is first read.

Every type is built from coordinates (a simplex from positive weights, a function from coefficients), so
solving, perturbing and shrinking need know of nothing else.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from math import inf
from random import Random
from typing import Literal, NamedTuple

from derivcheck.terms import Symbol, Term

Exact = int | Fraction
Indices = tuple[int, ...]
Spread = Literal[
    "plain", "simple", "positive", "negative", "wide", "large", "tiny", "huge", "constants", "least"
]
SCALES = {"wide": (-6, 6), "large": (2, 7), "tiny": (-20, -4), "huge": (8, 48)}
GRAIN = 1 << 12
GRAINS = range(GRAIN // 4 + 1, 2 * GRAIN, 2)


def magnitude(value: Exact) -> Fraction:
    return abs(Fraction(value))


class Coordinate(NamedTuple):
    symbol: Symbol
    params: Indices
    part: tuple[Hashable, ...]


class Span(NamedTuple):
    """What a coordinate may be. An infinite end is a float."""

    kind: Literal["real", "positive", "nonnegative", "probability", "integer"]
    low: float = -inf
    high: float = inf

    @property
    def discrete(self) -> bool:
        return self.kind == "integer"

    @property
    def simplest(self) -> Exact:
        if self.kind == "probability":
            return Fraction(1, 2)
        return 1 if self.kind == "positive" else int(min(max(0, self.low), self.high))

    def room(self, value: Exact) -> Exact:
        """About how far the value is from a bound, or 1 if there is none."""
        return 1 if self.kind == "real" else value * (1 - value) if self.kind == "probability" else value

    def admits(self, value: Exact) -> bool:
        if self.kind in ("positive", "probability"):
            return value > 0 and (self.kind == "positive" or value < 1)
        return value >= 0 if self.kind == "nonnegative" else self.low <= value <= self.high


REAL, POSITIVE = Span("real"), Span("positive")


@dataclass(frozen=True)
class Style:
    """How coordinates are drawn."""

    sizes: Indices = (2, 3)  # used in turn, so that neighbours differ
    spread: Spread = "plain"
    constants: tuple[Fraction, ...] = (Fraction(0),)
    dependent: bool = True  # random variables share a source wherever they may
    decaying: bool = False  # arbitrary functions vanish or level off far out
    literals: Mapping[Term, int] = field(default_factory=dict)  # small stand-ins for big written sizes
    head: int | None = None  # past this index all entries of an array are alike


@dataclass
class Point:
    """A coordinate in `slack` was solved for, and is known to within 2 to that power."""

    style: Style
    random: Random
    values: dict[Coordinate, Exact] = field(default_factory=dict)
    slack: dict[Coordinate, int] = field(default_factory=dict)
    solved: set[Coordinate] = field(default_factory=set)
    focus: Indices | None = None  # the one entry to compare, where arrays are large
    dealt: int = 0

    def moved(
        self, values: Mapping[Coordinate, Exact], slack: Mapping[Coordinate, int] | None = None
    ) -> Point:
        kept = {coordinate: error for coordinate, error in self.slack.items() if coordinate not in values}
        return replace(self, values={**self.values, **values}, slack={**kept, **(slack or {})})

    def value(self, coordinate: Coordinate, span: Span) -> Exact:
        """An index follows its range when a size has shrunk."""
        value = self.values.get(coordinate)
        if value is None:
            value = self.values[coordinate] = self.draw(span)
        elif span.discrete and not span.admits(value):
            value = self.values[coordinate] = int(min(max(value, span.low), span.high))
        return value

    def draw(self, span: Span) -> Exact:
        if self.style.spread == "least":
            return span.simplest
        if span.discrete:
            return self._integer(span)
        value = self._real()
        if span.kind == "real":
            return value if span == REAL or span.admits(value) else Fraction(value) / (1 + magnitude(value))
        value = magnitude(value) or int(span.kind != "nonnegative")
        return Fraction(value) / (1 + value) if span.kind == "probability" else value

    def _integer(self, span: Span) -> int:
        style, random = self.style, self.random
        if style.spread == "constants" and random.random() < 0.7:
            near = int(random.choice(style.constants)) + random.randint(-1, 2)
            if span.admits(near) and style.head is None:
                return near
        if span.high < inf and span.low > -inf:
            low, high = int(span.low), int(span.high)
            high = max(low, min(high, style.head or high))
            return {"positive": high, "negative": low}.get(style.spread, random.randint(low, high))
        self.dealt += 1
        size = style.sizes[self.dealt % len(style.sizes)]
        if span.low > -inf:
            return int(span.low) + size - 1
        return int(span.high) + 1 - size if span.high < inf else random.randint(-size, size)

    def _real(self) -> Exact:
        random, spread = self.random, self.style.spread
        grains = random.choice(GRAINS)
        sign = {"positive": 1, "negative": -1}.get(spread) or random.choice((1, -1))
        if spread == "simple":
            return sign * random.choice((0, 0, 1, 1, 1, 2, Fraction(1, 2)))
        value = _in_grains(sign * grains)
        if spread == "constants" and random.random() < 0.7:
            return sign * random.choice(self.style.constants) + value * random.choice((0, 64, -1)) / 64
        return value * Fraction(2) ** random.randint(*SCALES[spread]) if spread in SCALES else value


@cache
def _in_grains(count: int) -> Fraction:
    return Fraction(count, GRAIN)
