"""Strings expressions into chains, and makes a step of each relation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from derivcheck.notation.reading import Chain, Side
from derivcheck.notation.tree import Node
from derivcheck.sources.document import Declarations, Derivation, Line
from derivcheck.steps.entry import Entry
from derivcheck.steps.setting import Setting
from derivcheck.steps.step import Step
from derivcheck.text import InputError


@dataclass(frozen=True)
class Origin:
    """The line or display that some sides were written on."""

    line: Line
    derivation: Derivation
    notation: Literal["plain", "latex"]


@dataclass
class Chains:
    steps: list[Step] = field(default_factory=list)
    _entries: list[Entry] = field(default_factory=list)
    _conditions: tuple[Node, ...] = ()
    _indices: Declarations | None = None
    _bare: Step | None = None  # what the chain comes to if no relation follows

    def add(self, chain: Chain, setting: Setting, origin: Origin) -> None:
        if chain.sides[0].relation is None:
            self.close()
        try:
            self._conditions += chain.conditions(setting.vocabulary)
        except InputError as error:
            setting = replace(setting, error=error)
        self.extend(chain, chain.sides, setting, origin)

    def extend(self, chain: Chain, sides: Sequence[Side], setting: Setting, origin: Origin) -> None:
        setting = self._inside(setting)
        line = origin.line
        if chain.remarks and line.why is None:
            line = replace(line, why="; ".join(chain.remarks))
        for side in sides:
            entry = Entry(side, setting, self._entries, len(self._entries))
            self._entries.append(entry)
            step = Step(entry, line, origin.derivation, origin.notation)
            # A first side has a sign only if it is a whole line that could not be cut up.
            self._bare = None if side.relation or side.sign else step
            if self._bare is None:
                self.steps.append(step)

    def start_from(self, side: Side, setting: Setting, indices: Declarations | None = None) -> None:
        """Opens a chain at an expression that is accounted for even if nothing follows it."""
        self.close()
        self._indices = indices if indices and indices.let else None
        self._entries.append(Entry(side, self._inside(setting), self._entries, 0))

    def close(self) -> None:
        if self._bare:
            self.steps.append(self._bare)
        self._entries, self._conditions, self._indices, self._bare = [], (), None, None

    def _inside(self, setting: Setting) -> Setting:
        """With what holds for this chain alone."""
        return (setting.extended(self._indices) if self._indices else setting).assuming(self._conditions)
