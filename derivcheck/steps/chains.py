"""Strings expressions into chains, and makes a step of each relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from derivcheck.notation.bounds import Unassumed, unassumed_in
from derivcheck.notation.reading import Chain, Side
from derivcheck.notation.tree import Node
from derivcheck.sources.document import Derivation, Line
from derivcheck.steps import cases
from derivcheck.steps.entry import Entry
from derivcheck.steps.implications import Argument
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
class _Thread:
    """The open chain under one reading of its conditions. Each of those has the entry where it starts."""

    entries: list[Entry] = field(default_factory=list)
    conditions: list[tuple[int, Node]] = field(default_factory=list)
    unassumed: list[tuple[int, Unassumed]] = field(default_factory=list)

    @property
    def assumed(self) -> list[Node]:
        return [condition for _, condition in self.conditions]

    def supposing(self, conditions: Sequence[Node], fork: int | None) -> _Thread:
        """A new case goes on from where the case at `fork` did."""
        thread = self if fork is None else self.before(fork)
        thread.conditions += [(len(thread.entries), condition) for condition in conditions]
        return thread

    def before(self, fork: int) -> _Thread:
        entries: list[Entry] = []
        entries += [replace(entry, chain=entries) for entry in self.entries[: max(fork, 1)]]
        conditions = [(at, condition) for at, condition in self.conditions if at < fork]
        return _Thread(entries, conditions, [(at, each) for at, each in self.unassumed if at < fork])

    def append(self, side: Side, setting: Setting) -> Entry:
        self.entries.append(Entry(side, setting, self.entries, len(self.entries)))
        return self.entries[-1]


@dataclass
class Chains:
    steps: list[Step] = field(default_factory=list)
    _thread: _Thread = field(default_factory=_Thread)
    _cumulative: _Thread | None = None  # the other reading, once a row may or may not be a new case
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
        self._argument = Argument()

    def add(self, chain: Chain, setting: Setting, origin: Origin) -> None:
        if chain.sides[0].relation is None:
            self.close()
        try:
            self._suppose(chain.conditions(setting.vocabulary), setting)
        except InputError as error:
            setting = replace(setting, error=error)
        self.extend(chain, chain.sides, setting, origin)

    def extend(self, chain: Chain, sides: Sequence[Side], setting: Setting, origin: Origin) -> None:
        thread, cumulative = self._thread, self._cumulative
        if (beside := unassumed_in(chain, setting.vocabulary)) != Unassumed():
            thread.unassumed.append((len(thread.entries), beside))
        unassumed = sum((each for _, each in thread.unassumed), Unassumed())
        own = setting.assuming(thread.assumed)
        other = setting.assuming(cumulative.assumed) if cumulative else own
        line = origin.line
        if chain.remarks and line.why is None:
            line = replace(line, why="; ".join(chain.remarks))
        for side in sides:
            entry = thread.append(side, own)
            step = Step(entry, _inheriting(line, self._bare), origin.derivation, origin.notation)
            step.role.unassumed = unassumed
            if cumulative:
                step.role.cumulative = [replace(step, entry=cumulative.append(side, other))]
            # A first side has a sign only if it is a whole line that could not be cut up.
            self._bare = None if side.relation or side.sign else step
            if self._bare is None:
                self.steps.append(step)
                self._argument.add(step, thread.assumed)

    def start_from(self, side: Side, setting: Setting, conditions: Sequence[Node] = ()) -> None:
        """Opens a chain at an expression that is accounted for even if nothing follows it."""
        self.close()
        self._thread.supposing(conditions, None).append(side, setting.assuming(conditions))

    def close(self) -> None:
        if self._bare:
            self.steps.append(self._bare)
        self._thread, self._cumulative, self._bare = _Thread(), None, None

    def _suppose(self, row: Sequence[Node], setting: Setting) -> None:
        """`= a if i = j`, then `= b if i != j`: the second case goes on from where the first one did."""
        if not row:
            return
        thread, cumulative = self._thread, self._cumulative or self._thread
        sure = next((at for at, old in cumulative.conditions if cases.is_case(old, row)), None)
        forks = (at for at, old in thread.conditions if cases.may_be_case(old, row, setting))
        fork = next(forks, None)
        if self._cumulative or fork != sure:
            self._cumulative = cumulative.before(len(cumulative.entries) + 1).supposing(row, sure)
        self._thread = thread.supposing(row, fork)


def _inheriting(line: Line, head: Step | None) -> Line:
    """What is said of a chain's first line goes to its first step, since the line is no step by itself."""
    if head is None:
        return line
    first = head.line
    return replace(line, why=line.why or first.why, expect=line.expect or first.expect)
