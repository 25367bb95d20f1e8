"""Statements joined by `\\implies` and its kin: which steps are the premises of which.

In `x = 2 \\implies x^2 = 4`, the first step is a premise of the second, and may be only supposed.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from derivcheck.discourse.reading import Chain
from derivcheck.discourse.steps.step import Step
from derivcheck.lexicon import Joint
from derivcheck.syntax.tree import Node
from derivcheck.text import Text

_VAGUE_ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "→")


@dataclass
class Argument:
    """Gives the steps their roles, as their chains come in."""

    _premises: list[Step] = field(default_factory=list)  # of the open statements
    _open: list[Step] = field(default_factory=list)  # those that an arrow would start from
    _row: int = 0  # where their last row starts
    _concluded: list[Step] = field(default_factory=list)  # the statement right after the last arrow
    _equivalents: Sequence[Step] = ()  # what stands before the last arrow, if that is `\iff`
    _statement: list[Step] = field(default_factory=list)
    _joint: Joint | None = None
    _awaited: bool = False  # whether the last display ended in a joint
    _loose: bool = False
    _stipulated: bool = False
    _stipulations: list[Step] = field(default_factory=list)
    _text: Text | None = None

    def begin(self, chain: Chain, stipulations: list[Step]) -> None:
        """The chains of a display share their `stipulations`, to which each adds its own."""
        text = chain.sides[0].span.text
        elsewhere, self._text = text is not self._text, text
        awaited, self._awaited = self._awaited, False
        continues = chain.sides[0].relation is not None and not chain.is_aside
        if continues and elsewhere:
            stipulations += self._stipulations
        self._stipulations = stipulations
        if not continues:
            self._stipulated = chain.is_stipulated
            if chain.joint or not awaited:
                self._join(chain, elsewhere)

    def lead_on(self, ending: Chain) -> None:
        """A joint that ends its display leads to the next one, unless words conclude it."""
        self._join(ending, elsewhere=ending.joint == "therefore")
        self._awaited = not ending.remarks

    def _join(self, chain: Chain, elsewhere: bool) -> None:
        joint = self._joint = chain.joint
        before, self._statement = self._statement, []
        for step in before if joint == "or" else ():
            step.role.is_alternative = True
        if joint in ("implies", "therefore", "iff"):
            premises = self._open[0 if chain.opens_row else self._row :]
            self._conclude(premises, both_ways=joint == "iff", loose=elsewhere and joint == "therefore")
        elif chain.opens_row:
            if elsewhere or self._premises:
                self._premises, self._open, self._concluded, self._loose = [], [], [], False
                self._equivalents = ()
            self._row = len(self._open)

    def _conclude(self, premises: list[Step], both_ways: bool, loose: bool) -> None:
        self._premises, self._open, self._row = self._premises + premises, [], 0
        self._loose |= loose
        self._equivalents = premises if both_ways else ()
        for step in premises:
            step.role.may_be_supposed = step not in self._concluded
            step.role.converse = self._open if both_ways else ()
            step.role.equivalents = [*step.role.equivalents, *self._equivalents]
            step.role.conclusions = self._open if loose else ()
        self._concluded = self._statement

    def add(self, step: Step, conditions: Iterable[Node]) -> None:
        if step.entry.sign.source in _VAGUE_ARROWS:
            for earlier in self._statement:
                earlier.role.may_be_supposed = True
        role = step.role
        role.premises, role.is_alternative = self._premises, self._joint == "or"
        role.conditions, role.is_quoted = frozenset(conditions), self._joint == "quoted"
        role.is_stipulated, role.is_loose = self._stipulated, self._loose
        role.equivalents = self._equivalents
        if self._stipulated:
            self._stipulations.append(step)
        else:
            role.stipulations = self._stipulations
        self._open.append(step)
        self._statement.append(step)


def attach(asides: Sequence[Step], steps: Sequence[Step]) -> None:
    """Those of one display. Each aside goes with the step that is written before it."""
    steps = sorted(steps, key=lambda step: step.entry.sign.start)
    for aside in asides:
        at = bisect(steps, aside.entry.sign.start, key=lambda step: step.entry.sign.start)
        if (
            at
            and steps[at - 1].role.conditions
            and not (steps[at - 1].role.cumulative or aside.role.conditions)
        ):
            aside.role.beside = [steps[at - 1]]
