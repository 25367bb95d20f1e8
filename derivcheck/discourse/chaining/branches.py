"""Which conditions hold on each row of a chain, and which earlier line the row goes on from.

After `|x| = x if x > 0`, the row `= -x if x < 0` is a new case: it goes on from `|x|`, without `x > 0`.
Where the writing does not settle that, both readings are kept, and the judge sees that they agree.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derivcheck.discourse.chaining import cases
from derivcheck.discourse.reading import Chain, Side
from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Doubt
from derivcheck.sources.document import Line
from derivcheck.syntax.bounds import Reach, Unassumed
from derivcheck.syntax.tree import Node


@dataclass
class Branch:
    """The open chain under one reading of its conditions, each with the index of the entry where it starts.

    A fork is such an index. If the conditions from `fork` on are one case of several, `siblings` are the
    cases before it.
    """

    entries: list[Entry] = field(default_factory=list)
    conditions: list[tuple[int, Node]] = field(default_factory=list)
    unassumed: list[tuple[int, Unassumed]] = field(default_factory=list)
    fork: int = 0
    siblings: list[list[Node]] = field(default_factory=list)

    @property
    def assumed(self) -> list[Node]:
        return [condition for _, condition in self.conditions]

    def supposing(self, conditions: Sequence[Node], fork: int | None) -> Branch:
        """A new case goes on from where the case at `fork` did."""
        branch = self if fork is None else self.before(fork)
        if fork is not None:
            branch.fork, branch.siblings = len(branch.entries), self.cases_at(fork)
        branch.conditions += [(len(branch.entries), condition) for condition in conditions]
        return branch

    def cases_at(self, fork: int) -> list[list[Node]]:
        own = [condition for at, condition in self.conditions if at == fork]
        return [*(self.siblings if fork == self.fork else ()), own]

    def without(self, fork: int, setting: Setting) -> Branch:
        """As it was before the conditions from `fork` on, but with the indices that they declare."""
        branch = self.before(fork)
        kept = [each for at, each in self.conditions if at >= fork and cases.declares(each, setting)]
        return branch.supposing(kept, None)

    def copy(self) -> Branch:
        return self.before(len(self.entries) + 1)

    def before(self, fork: int) -> Branch:
        entries: list[Entry] = []
        entries += [replace(entry, chain=entries) for entry in self.entries[: max(fork, 1)]]
        conditions = [(at, condition) for at, condition in self.conditions if at < fork]
        branch = Branch(entries, conditions, [(at, each) for at, each in self.unassumed if at < fork])
        return replace(branch, fork=self.fork, siblings=self.siblings) if self.fork < fork else branch

    def append(self, side: Side, setting: Setting) -> Entry:
        self.entries.append(Entry(side, setting, self.entries, len(self.entries)))
        return self.entries[-1]


@dataclass
class OpenChain:
    """The chain that the next row may go on with. `_closed` is the one before, which may be a case of it."""

    _closed: Branch = field(default_factory=Branch)
    branch: Branch = field(default_factory=Branch)  # under the likelier reading
    cumulative: Branch | None = None  # under the other, once a row may or may not keep its conditions
    doubt: Doubt = "case"
    _conditioned: bool = False  # whether the last row had a condition of its own

    def successor(self) -> OpenChain:
        return OpenChain(self.branch, _conditioned=self._conditioned)

    def enter_row(self, chain: Chain, setting: Setting, opened: Line | None) -> None:
        """Takes in a row's conditions. `opened` is its display, if it is the first row. Raises InputError."""
        row = chain.conditions(setting.vocabulary)
        if self.branch.conditions:
            self._leave_conditions(chain, row, setting, turns=bool(opened and opened.turns))
        elif opened and opened.is_contrary and not (row or self.branch.entries):
            self._note_remainder(setting)
        self._suppose(row, setting)
        self._conditioned = bool(row)

    def _note_remainder(self, setting: Setting) -> None:
        """After `otherwise` in the text, a new chain may be meant of what the last one's cases left."""
        closed = self._closed
        if held := [at for at, old in closed.conditions if not cases.declares(old, setting)]:
            rest = cases.remainder(closed.cases_at(held[-1]))
            self.branch.unassumed.append((0, Unassumed(perhaps=tuple(rest))))

    def _leave_conditions(self, chain: Chain, row: Sequence[Node], setting: Setting, turns: bool) -> None:
        """A row that is meant in general goes on from the line before the conditions.

        It `turns` if the text before its display may open another case.
        """
        branch = self.branch
        held = [(at, old) for at, old in branch.conditions if not cases.declares(old, setting)]
        if not held or any(old in row or cases.may_be_case(old, row, setting) for _, old in held):
            return
        reach = chain.reach(setting.vocabulary)
        if turns or any(cases.is_case(old, [label]) for _, old in held for label in reach.labels):
            reach = replace(reach, restricted=True)
        forked = bool(branch.siblings) and held[-1][0] >= branch.fork
        named = [(at, old) for at, old in held if reach.names & cases.subjects(old, setting)]
        if reach.every_case or reach.in_general:
            self._lift(branch.fork if forked and reach.every_case else held[0][0], setting, sure=True)
        elif named:
            covered = all(cases.subjects(old, setting) <= reach.names for _, old in named)
            self._lift(named[0][0], setting, sure=forked and covered and named[0][0] >= branch.fork)
        elif not row:
            self._doubt_sequel(chain, reach, branch.fork if forked else held[-1][0], setting)

    def _lift(self, fork: int, setting: Setting, sure: bool) -> None:
        """Drops the conditions from `fork` on. Unless that is `sure`, the other reading keeps them."""
        branch, cumulative = self.branch, self.cumulative
        self.branch = branch.without(fork, setting)
        if not sure:
            self.cumulative, self.doubt = cumulative or branch, "general"
        elif cumulative:
            kept = self.branch.assumed
            later = (at for at, old in cumulative.conditions if old not in kept)
            self.cumulative = cumulative.without(next(later, len(cumulative.entries)), setting)

    def _doubt_sequel(self, chain: Chain, reach: Reach, fork: int, setting: Setting) -> None:
        """A row with no condition goes on with the last case, unless its words or its form say more."""
        branch = self.branch
        listed = [
            [test for test in case if not cases.declares(test, setting)] for case in branch.cases_at(fork)
        ]
        if reach.restricted or reach.worded and self._conditioned:
            other = branch.without(fork, setting).supposing(cases.remainder(listed), None)
            self.cumulative, self.doubt = other, "words"
        elif listed[1:] and listed[-1]:
            last, own = branch.entries[-1], Entry(chain.sides[0], setting.assuming(branch.assumed), [], 0)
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
        branch, cumulative = self.branch, self.cumulative or self.branch
        if not branch.entries:
            forks = (at for at, old in self._closed.conditions if cases.is_case(old, row))
            branch.siblings = next(map(self._closed.cases_at, forks), [])
        sure = next((at for at, old in cumulative.conditions if cases.is_case(old, row)), None)
        forks = (at for at, old in branch.conditions if cases.may_be_case(old, row, setting))
        fork = next(forks, None)
        if self.cumulative or fork != sure:
            self.cumulative = cumulative.copy().supposing(row, sure)
        self.branch = branch.supposing(row, fork)
