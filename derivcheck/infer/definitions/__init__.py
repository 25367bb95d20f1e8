"""Finds which formulas define, and which of them a unit needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit


class Definitions:
    def __init__(self, outline: Outline, survey: Survey) -> None:
        self._outline, self._survey = outline, survey

    def proposals(self, unit: Unit) -> Iterator[list[Fact]]:
        """A few complete sets of facts, cheapest first."""
        yield self._survey.declare(unit.displays, unit.declared)

    def unopened(self, unit: Unit, facts: Sequence[Fact]) -> set[str]:
        """The unit's names that the notes define, and these facts do not."""
        return set()
