"""Strings expressions into chains, and makes a step of each relation.

The lines `a`, `= b` and `<= c` give the steps `a = b` and `b <= c`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from derivcheck.discourse.chaining.branches import OpenChain
from derivcheck.discourse.chaining.implications import Argument
from derivcheck.discourse.reading import Chain, Side
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Step
from derivcheck.sources.document import Derivation, Line
from derivcheck.syntax.bounds import Unassumed
from derivcheck.syntax.tree import Node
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
    _open: OpenChain = field(default_factory=OpenChain)
    _line: Line | None = None  # that the last row was on
    _bare: Step | None = None  # what the chain comes to if no relation follows
    _argument: Argument = field(default_factory=Argument)

    def placed(self, chains: Sequence[Chain]) -> Iterator[tuple[Chain, Chains]]:
        """Those of one line or display, each with where it is to be added.

        A statement made in passing (`where d = …`) leaves the open chain as it is.
        """
        stipulations: list[Step] = []
        for chain in chains:
            if not chain.sides:
                self._argument.lead_on(chain)
                continue
            place = Chains(self.steps) if chain.is_aside else self
            place._argument.begin(chain, stipulations)
            yield chain, place
            if chain.is_aside:
                place.close()

    def break_off(self) -> None:
        """No chain and no argument goes on past this point."""
        self.close()
        self._argument, self._open = Argument(), OpenChain()

    def add(self, chain: Chain, setting: Setting, origin: Origin) -> None:
        if chain.sides[0].relation is None:
            self.close()
        opened, self._line = None if origin.line is self._line else origin.line, origin.line
        try:
            self._open.enter_row(chain, setting, opened)
        except InputError as error:
            setting = replace(setting, error=error)
        self.extend(chain, chain.sides, setting, origin)

    def extend(self, chain: Chain, sides: Sequence[Side], setting: Setting, origin: Origin) -> None:
        branch, cumulative = self._open.branch, self._open.cumulative
        try:
            quantified = Unassumed(names=tuple(sorted(chain.reach(setting.vocabulary).names)))
            beside = chain.unassumed(setting.vocabulary) + quantified
        except InputError as error:
            beside, setting = Unassumed(), replace(setting, error=error)
        if beside != Unassumed():
            branch.unassumed.append((len(branch.entries), beside))
        unassumed = sum((each for _, each in branch.unassumed), Unassumed())
        own = setting.assuming(branch.assumed)
        other = setting.assuming(cumulative.assumed) if cumulative else own
        line = origin.line
        if chain.remarks and line.why is None:
            line = replace(line, why="; ".join(chain.remarks))
        for side in sides:
            entry = branch.append(side, own)
            step = Step(entry, _inheriting(line, self._bare), origin.derivation, origin.notation)
            step.role.unassumed = unassumed
            if cumulative:
                step.role.cumulative = [replace(step, entry=cumulative.append(side, other))]
                step.role.doubt = self._open.doubt
            # A first side has a sign only if it is a whole line that could not be cut up.
            self._bare = None if side.relation or side.sign else step
            if self._bare is None:
                self.steps.append(step)
                self._argument.add(step, branch.assumed)

    def start_from(self, side: Side, setting: Setting, conditions: Sequence[Node] = ()) -> None:
        """Opens a chain at an expression that is accounted for even if nothing follows it."""
        self.close()
        self._open.branch.supposing(conditions, None).append(side, setting.assuming(conditions))

    def close(self) -> None:
        if self._bare:
            self.steps.append(self._bare)
        self._open, self._bare = self._open.successor(), None


def _inheriting(line: Line, head: Step | None) -> Line:
    """What is said of a chain's first line goes to its first step, since the line is no step by itself."""
    if head is None:
        return line
    first = head.line
    return replace(line, why=line.why or first.why, expect=line.expect or first.expect)
