"""The definitions that displays make: whether each has a meaning, and whether any step uses it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derivcheck.notation.reading import Chain, only_reading
from derivcheck.notation.tree import Name, Node, walk
from derivcheck.results import Definition
from derivcheck.sources.document import Line
from derivcheck.steps.chains import Origin
from derivcheck.steps.entry import Entry
from derivcheck.steps.setting import Setting
from derivcheck.steps.sides import KnownSide
from derivcheck.steps.step import Step
from derivcheck.text import InputError


@dataclass(frozen=True)
class _Made:
    """`place` is the number of steps before it."""

    target: Node
    body: Node
    chain: Chain
    setting: Setting
    origin: Origin
    place: int

    @property
    def name(self) -> str:
        return next(node.id for node in walk(self.target) if isinstance(node, Name))

    def as_step(self, error: InputError) -> Step:
        side = self.chain.sides[1]
        entry = Entry(KnownSide("=", side.sign, side.span, error), replace(self.setting, error=error), [], 0)
        return Step(entry, self.origin.line, self.origin.derivation, "latex")


@dataclass
class Definitions:
    _made: list[_Made] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [made.origin.line for made in self._made]

    def add(
        self,
        target: Node,
        readings: Sequence[Node],
        chain: Chain,
        setting: Setting,
        origin: Origin,
        place: int,
    ) -> Node:
        """Returns the body."""
        body = only_reading(readings, chain.sides[1].span)
        self._made.append(_Made(target, body, chain, setting, origin, place))
        return body

    def settle(self, steps: Sequence[Step], last: Setting) -> tuple[tuple[Step, ...], tuple[Definition, ...]]:
        return tuple(steps), ()
