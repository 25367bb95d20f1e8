"""The entries of each declared type, built from a point's coordinates.

A `simplex` is positive weights over their sum, and a `posdef` is a triangular factor times its transpose.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import product

from derivcheck.sample.evaluate.points import POSITIVE, REAL, Coordinate, Indices, Span
from derivcheck.sample.evaluate.world import Env, World
from derivcheck.sample.numbers.duals import Number
from derivcheck.sample.numbers.elementary import reciprocal
from derivcheck.sample.numbers.matrices import dot, inverse
from derivcheck.terms import Clause, Symbol

Ranges = tuple[tuple[float, float], ...]
SPANS = {
    "real": REAL,
    "positive": POSITIVE,
    "nonnegative": Span("nonnegative"),
    "probability": Span("probability"),
    "binary": Span("integer", 0, 1),
}


@dataclass(slots=True)
class Member:
    """A name, or one member of a family. A random one has separate coordinates for each `outcome`."""

    world: World
    symbol: Symbol
    params: Indices
    ranges: Ranges
    env: Env  # the family's own variables
    clause: Clause | None = None
    outcome: tuple[Hashable, ...] = ()
    _entries: dict[Indices, Number] = field(default_factory=dict, init=False)

    def coordinate(self, *part: Hashable) -> Coordinate:
        return Coordinate(self.symbol, self.world.alike(self.params), (*self.outcome, *part))

    def every(self) -> Iterator[Indices]:
        return product(*(range(int(low), int(high) + 1) for low, high in self.ranges))

    def raw(self, indices: Indices, span: Span) -> Number:
        return self.world.number(self.coordinate(*self.world.alike(indices)), span)

    def entry(self, indices: Indices) -> Number:
        if (entry := self._entries.get(indices)) is None:
            entry = self._entries[indices] = self._entry(indices)
        return entry

    def _entry(self, indices: Indices) -> Number:
        match self.symbol.domain:
            case "symmetric":
                return self.raw(tuple(sorted(indices)), REAL)
            case "onehot":
                label = self.coordinate("label", *self.world.alike(indices[:-1]))
                return int(self.world.choice(label, *self.ranges[-1]) == indices[-1])
            case "simplex":
                return self.raw(indices, POSITIVE) * self._share(indices[:-1])
            case "posdef":
                return self._posdef(*indices)
            case "orthogonal":
                return self._orthogonal(*indices)
        return self.raw(indices, SPANS[self.symbol.domain])

    def _past_head(self, indices: Indices) -> bool:
        head = self.world.style.head
        return head is not None and any(index > head for index in indices)

    def _block(self) -> list[int]:
        """The indices of a square matrix's head: past it, one with a structure is diagonal."""
        low, high = self.ranges[0]
        return [index for index, _ in self.world.walk(low, min(high, self.world.style.head or high))]

    def _share(self, row: Indices) -> Number:
        key, built = self.coordinate("share", *self.world.alike(row)), self.world.built
        if key not in built:
            indices, counts = zip(*self.world.walk(*self.ranges[-1], row), strict=True)
            built[key] = reciprocal(
                self.world.ctx, dot(self.world.ctx, [self.raw((*row, k), POSITIVE) for k in indices], counts)
            )
        share: Number = built[key]
        return share

    def _posdef(self, i: int, j: int) -> Number:
        """A triangular factor with a positive diagonal, times its transpose."""
        if self._past_head((i, j)):
            return self.raw((i, i), POSITIVE) if i == j else 0
        shared = [k for k in self._block() if k <= min(i, j)]
        return dot(
            self.world.ctx,
            *([self.raw((row, k), POSITIVE if row == k else REAL) for k in shared] for row in (i, j)),
        )

    def _orthogonal(self, i: int, j: int) -> Number:
        """The Cayley transform 2 inv(I + S) - I of a skew matrix S, with each row's sign free."""
        flip = 1 - 2 * self.world.choice(self.coordinate("flip", *self.world.alike((i,))), 0, 1)
        if self._past_head((i, j)):
            return flip * (i == j)
        built, block = self.world.built, self._block()
        if self.coordinate(i, j) not in built:
            rows = inverse(
                self.world.ctx, [[self._skew(a, b) if a != b else 1 for b in block] for a in block]
            )
            for a, row in zip(block, rows, strict=True):
                built |= {self.coordinate(a, b): x * 2 + -(a == b) for b, x in zip(block, row, strict=True)}
        entry: Number = built[self.coordinate(i, j)]
        return entry * flip

    def _skew(self, i: int, j: int) -> Number:
        return self.raw((i, j), REAL) if i < j else self.raw((j, i), REAL) * -1
