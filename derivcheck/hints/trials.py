"""Tests changed versions of a failed step, within a fixed amount of work."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from derivcheck.hints.sites import size
from derivcheck.judge import judge
from derivcheck.model.claims import Claim
from derivcheck.model.scope import Scope
from derivcheck.model.values import Value, conform
from derivcheck.notation.tree import Node
from derivcheck.sample import Screen
from derivcheck.text import InputError

# One unit is a node of a tree to lower, or this many operations of the sampler.
MAX_WORK = 9_000
OPERATIONS_PER_UNIT = 8
MAX_JUDGEMENTS = 10

SideName = Literal["left", "right"]


@dataclass(frozen=True)
class Statement:
    """A step as trees. `first` is None when the left side heads the chain."""

    scope: Scope
    relation: str
    left: Node
    right: Node
    first: Node | None

    def side(self, name: SideName) -> Node:
        return self.left if name == "left" else self.right

    def other(self, name: SideName) -> Node:
        return self.right if name == "left" else self.left

    def with_side(self, name: SideName, node: Node) -> Statement:
        return replace(self, left=node) if name == "left" else replace(self, right=node)

    def claim(self) -> Claim | None:
        try:
            return self.scope.claim(self.relation, self.left, self.right, self.first or self.left)
        except InputError:
            return None


class Trials:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._lowered = self._judgements = 0
        self._limit = MAX_WORK
        self._measured: dict[Node, list[float]] = {}
        stand_ins = (replace(statement, right=statement.left), replace(statement, left=statement.right))
        self._claim = next(filter(None, (s.claim() for s in (statement, *stand_ins))), None)
        self._screen = Screen(self._claim) if self._claim else None

    @cached_property
    def _model(self) -> Value:
        left, right = map(self.statement.scope.lower, (self.statement.left, self.statement.right))
        return left if left.rank and not left.open else right

    @property
    def _work(self) -> int:
        return self._lowered + (self._screen.work // OPERATIONS_PER_UNIT if self._screen else 0)

    @property
    def spent(self) -> bool:
        return self._work >= self._limit or self._judgements >= MAX_JUDGEMENTS

    def allow(self, work: int) -> None:
        """At most this much more from here on."""
        self._limit = min(self._limit, self._work + work)

    def passes_screen(self, statement: Statement) -> bool:
        self._lowered += size(statement.left) + size(statement.right)
        claim = statement.claim()
        return claim is not None and (self._screen is None or self._screen.admits(claim))

    def holds(self, statement: Statement) -> bool:
        """Whether the judge would pass it."""
        if self._judgements >= MAX_JUDGEMENTS or (claim := statement.claim()) is None:
            return False
        self._judgements += 1
        return judge(claim).verdict in ("proved", "tested")

    def measure(self, node: Node) -> list[float]:
        """A tree's entries at the screen's points; none if it has no value. A scalar fills the sides' shape."""
        if node not in self._measured and self._screen and self._claim and not self.spent:
            self._lowered += size(node)
            pairs = None
            with suppress(InputError):
                value = self.statement.scope.lower(node)
                fitted = conform(value, self._model) if value.rank else self._model.with_body(value.body)
                pairs = fitted and self._screen.sides(
                    replace(self._claim, left=fitted.array, right=fitted.array)
                )
            self._measured[node] = [value for _, value in pairs or ()]
        return self._measured.get(node, [])
