"""Strings expressions into chains, and makes a step of each relation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from derivcheck.notation.reading import Chain, Side
from derivcheck.notation.tree import Binary, Node, Unary
from derivcheck.sources.document import Derivation, Line
from derivcheck.steps.entry import Entry
from derivcheck.steps.implications import Argument
from derivcheck.steps.setting import Setting
from derivcheck.steps.step import Step
from derivcheck.text import InputError

# The signs of left minus right that each comparison allows.
_ORDERINGS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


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
    _conditions: list[tuple[int, Node]] = field(default_factory=list)  # each with the entry where it starts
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
            self._suppose(chain.conditions(setting.vocabulary))
        except InputError as error:
            setting = replace(setting, error=error)
        self.extend(chain, chain.sides, setting, origin)

    def extend(self, chain: Chain, sides: Sequence[Side], setting: Setting, origin: Origin) -> None:
        setting = setting.assuming([condition for _, condition in self._conditions])
        line = origin.line
        if chain.remarks and line.why is None:
            line = replace(line, why="; ".join(chain.remarks))
        for side in sides:
            entry = Entry(side, setting, self._entries, len(self._entries))
            self._entries.append(entry)
            step = Step(entry, _inheriting(line, self._bare), origin.derivation, origin.notation)
            # A first side has a sign only if it is a whole line that could not be cut up.
            self._bare = None if side.relation or side.sign else step
            if self._bare is None:
                self.steps.append(step)
                self._argument.add(step, (condition for _, condition in self._conditions))

    def start_from(self, side: Side, setting: Setting, conditions: Sequence[Node] = ()) -> None:
        """Opens a chain at an expression that is accounted for even if nothing follows it."""
        self.close()
        self._suppose(conditions)
        self._entries.append(Entry(side, setting.assuming(conditions), self._entries, 0))

    def close(self) -> None:
        if self._bare:
            self.steps.append(self._bare)
        self._entries, self._conditions, self._bare = [], [], None

    def _suppose(self, conditions: Sequence[Node]) -> None:
        """`= a if i = j`, then `= b if i != j`: the second case goes on from where the first one did."""
        forks = (at for at, old in self._conditions if any(_excludes(old, new) for new in conditions))
        if (fork := next(forks, None)) is not None:
            shared, self._entries = self._entries[: max(fork, 1)], []
            self._entries += [replace(entry, chain=self._entries) for entry in shared]
            self._conditions = [(at, condition) for at, condition in self._conditions if at < fork]
        self._conditions += [(len(self._entries), condition) for condition in conditions]


def _inheriting(line: Line, head: Step | None) -> Line:
    """What is said of a chain's first line goes to its first step, since the line is no step by itself."""
    if head is None:
        return line
    first = head.line
    return replace(line, why=line.why or first.why, expect=line.expect or first.expect)


def _excludes(one: Node, other: Node) -> bool:
    match one, other:
        case (Unary("not", negated), plain) | (plain, Unary("not", negated)) if negated == plain:
            return True
        case Binary(op, left, right), Binary(other_op) if op in _ORDERINGS and other_op in _ORDERINGS:
            allowed = set(_ORDERINGS[other_op])
            if other == Binary(other_op, right, left):
                return not {-sign for sign in allowed} & set(_ORDERINGS[op])
            return other == Binary(other_op, left, right) and not allowed & set(_ORDERINGS[op])
    return False
