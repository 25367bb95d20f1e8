"""Strings expressions into chains, and makes a step of each relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from derivcheck.discourse.chaining import cases
from derivcheck.discourse.chaining.implications import Argument
from derivcheck.discourse.reading import Chain, Side
from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Doubt, Step
from derivcheck.sources.document import Derivation, Line
from derivcheck.syntax.bounds import Reach, Unassumed
from derivcheck.syntax.tree import Node
from derivcheck.text import InputError


@dataclass(frozen=True)
class Origin:
    """The line or display that some sides were written on."""

    line: Line
    derivation: Derivation
    notation: Literal["plain", "latex"]


@dataclass
class _Thread:
    """The open chain under one reading of its conditions. Each of those has the entry where it starts.

    If the conditions from `fork` on are one case of several, `siblings` are the cases before it.
    """

    entries: list[Entry] = field(default_factory=list)
    conditions: list[tuple[int, Node]] = field(default_factory=list)
    unassumed: list[tuple[int, Unassumed]] = field(default_factory=list)
    fork: int = 0
    siblings: list[list[Node]] = field(default_factory=list)

    @property
    def assumed(self) -> list[Node]:
        return [condition for _, condition in self.conditions]

    def supposing(self, conditions: Sequence[Node], fork: int | None) -> _Thread:
        """A new case goes on from where the case at `fork` did."""
        thread = self if fork is None else self.before(fork)
        if fork is not None:
            thread.fork, thread.siblings = len(thread.entries), self.cases_at(fork)
        thread.conditions += [(len(thread.entries), condition) for condition in conditions]
        return thread

    def cases_at(self, fork: int) -> list[list[Node]]:
        own = [condition for at, condition in self.conditions if at == fork]
        return [*(self.siblings if fork == self.fork else ()), own]

    def without(self, fork: int, setting: Setting) -> _Thread:
        """As it was before the conditions from `fork` on, but with the indices that they declare."""
        thread = self.before(fork)
        kept = [each for at, each in self.conditions if at >= fork and cases.declares(each, setting)]
        return thread.supposing(kept, None)

    def copy(self) -> _Thread:
        return self.before(len(self.entries) + 1)

    def before(self, fork: int) -> _Thread:
        entries: list[Entry] = []
        entries += [replace(entry, chain=entries) for entry in self.entries[: max(fork, 1)]]
        conditions = [(at, condition) for at, condition in self.conditions if at < fork]
        thread = _Thread(entries, conditions, [(at, each) for at, each in self.unassumed if at < fork])
        return replace(thread, fork=self.fork, siblings=self.siblings) if self.fork < fork else thread

    def append(self, side: Side, setting: Setting) -> Entry:
        self.entries.append(Entry(side, setting, self.entries, len(self.entries)))
        return self.entries[-1]


@dataclass
class Chains:
    steps: list[Step] = field(default_factory=list)
    _thread: _Thread = field(default_factory=_Thread)
    _cumulative: _Thread | None = None  # the other reading, once a row may or may not be a new case
    _doubt: Doubt = "case"
    _conditioned: bool = False  # whether the last row had a condition of its own
    _closed: _Thread = field(default_factory=_Thread)  # the chain before, which may be a case of this one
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
        self._argument, self._closed = Argument(), _Thread()

    def add(self, chain: Chain, setting: Setting, origin: Origin) -> None:
        if chain.sides[0].relation is None:
            self.close()
        opens, self._line = origin.line is not self._line, origin.line
        try:
            row = chain.conditions(setting.vocabulary)
            if self._thread.conditions:
                self._leave_conditions(chain, row, setting, opens and origin.line.turns)
            elif opens and origin.line.is_contrary and not (row or self._thread.entries):
                self._note_remainder(setting)
            self._suppose(row, setting)
            self._conditioned = bool(row)
        except InputError as error:
            setting = replace(setting, error=error)
        self.extend(chain, chain.sides, setting, origin)

    def extend(self, chain: Chain, sides: Sequence[Side], setting: Setting, origin: Origin) -> None:
        thread, cumulative = self._thread, self._cumulative
        quantified = Unassumed(names=tuple(sorted(chain.reach(setting.vocabulary).names)))
        if (beside := chain.unassumed(setting.vocabulary) + quantified) != Unassumed():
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
                step.role.doubt = self._doubt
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
        self._closed, self._doubt = self._thread, "case"
        self._thread, self._cumulative, self._bare = _Thread(), None, None

    def _note_remainder(self, setting: Setting) -> None:
        """After `otherwise` in the text, a new chain may be meant of what the last one's cases left."""
        closed = self._closed
        if held := [at for at, old in closed.conditions if not cases.declares(old, setting)]:
            rest = cases.remainder(closed.cases_at(held[-1]))
            self._thread.unassumed.append((0, Unassumed(perhaps=tuple(rest))))

    def _leave_conditions(self, chain: Chain, row: Sequence[Node], setting: Setting, turns: bool) -> None:
        """A row that is meant in general goes on from the line before the conditions.

        It `turns` if the text before its display may open another case.
        """
        thread = self._thread
        held = [(at, old) for at, old in thread.conditions if not cases.declares(old, setting)]
        if not held or any(old in row or cases.may_be_case(old, row, setting) for _, old in held):
            return
        reach = chain.reach(setting.vocabulary)
        if turns or any(cases.is_case(old, [label]) for _, old in held for label in reach.labels):
            reach = replace(reach, restricted=True)
        forked = bool(thread.siblings) and held[-1][0] >= thread.fork
        named = [(at, old) for at, old in held if reach.names & cases.subjects(old, setting)]
        if reach.every_case or reach.in_general:
            self._lift(thread.fork if forked and reach.every_case else held[0][0], setting, sure=True)
        elif named:
            covered = all(cases.subjects(old, setting) <= reach.names for _, old in named)
            self._lift(named[0][0], setting, sure=forked and covered and named[0][0] >= thread.fork)
        elif not row:
            self._doubt_sequel(chain, reach, thread.fork if forked else held[-1][0], setting)

    def _lift(self, fork: int, setting: Setting, sure: bool) -> None:
        thread, cumulative = self._thread, self._cumulative
        self._thread = thread.without(fork, setting)
        if not sure:
            self._cumulative, self._doubt = cumulative or thread, "general"
        elif cumulative:
            kept = self._thread.assumed
            later = (at for at, old in cumulative.conditions if old not in kept)
            self._cumulative = cumulative.without(next(later, len(cumulative.entries)), setting)

    def _doubt_sequel(self, chain: Chain, reach: Reach, fork: int, setting: Setting) -> None:
        """A row with no condition goes on with the last case, unless its words or its form say more."""
        thread = self._thread
        listed = [
            [test for test in case if not cases.declares(test, setting)] for case in thread.cases_at(fork)
        ]
        if reach.restricted or reach.worded and self._conditioned:
            other = thread.without(fork, setting).supposing(cases.remainder(listed), None)
            self._cumulative, self._doubt = other, "words"
        elif listed[1:] and listed[-1]:
            last, own = thread.entries[-1], Entry(chain.sides[0], setting.assuming(thread.assumed), [], 0)
            if any(
                cases.tells_apart(own.tree, names, setting)
                and not cases.tells_apart(last.tree, names, setting)
                for names in (cases.subjects(test, setting) for test in listed[-1])
            ):
                self._lift(fork, setting, sure=False)

    def _suppose(self, row: Sequence[Node], setting: Setting) -> None:
        """`= a if i = j`, then `= b if i != j`: the second case goes on from where the first one did."""
        if not row:
            return
        thread, cumulative = self._thread, self._cumulative or self._thread
        if not thread.entries:
            forks = (at for at, old in self._closed.conditions if cases.is_case(old, row))
            thread.siblings = next(map(self._closed.cases_at, forks), [])
        sure = next((at for at, old in cumulative.conditions if cases.is_case(old, row)), None)
        forks = (at for at, old in thread.conditions if cases.may_be_case(old, row, setting))
        fork = next(forks, None)
        if self._cumulative or fork != sure:
            self._cumulative = cumulative.copy().supposing(row, sure)
        self._thread = thread.supposing(row, fork)


def _inheriting(line: Line, head: Step | None) -> Line:
    """What is said of a chain's first line goes to its first step, since the line is no step by itself."""
    if head is None:
        return line
    first = head.line
    return replace(line, why=line.why or first.why, expect=line.expect or first.expect)
