r"""A formula of the notes, cut into chains of sides, each with its mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from derivcheck import lexicon
from derivcheck.discourse.chaining.sides import display_chains
from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.discourse.reading import Side
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.infer.names import variation
from derivcheck.infer.names.evidence import STATED, Sighting, Statement, lists_a_row, said, stated
from derivcheck.infer.names.habits import Habits
from derivcheck.infer.names.mentions import Mention, Range, Role
from derivcheck.infer.names.walk import Mentions
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.parser import parse
from derivcheck.syntax.latex.pieces import Pieces, has, span_of
from derivcheck.text import InputError

_SIM = re.compile(r"\\sim(?![a-z])|∼")
_HAS_MEAN = re.compile(rf"[^$\n]{{0,50}}?{lexicon.HAS}\s+(?:common\s+)?{lexicon.MEAN}\s*\$", re.I)


@dataclass
class Part:
    """One side, or with none, a condition. Its `row` is empty if it cannot be parsed."""

    side: Side | None
    row: Pieces
    mentions: list[Mention] = field(default_factory=list)


class Surveyed:
    def __init__(self, written: Written) -> None:
        self.written = written
        self.ranges: list[Range] = []
        self.constants: list[str] = []  # the letters that stand for `const`
        self.chains: list[list[Part]] = []
        self.conditions: list[Part] = []
        for chain in display_chains(written.text, written.macros):
            rows = (self._parsed(side.pieces) if isinstance(side, LatexSide) else () for side in chain.sides)
            self.chains.append(list(map(Part, chain.sides, rows)))
            asked = chain.asked if isinstance(chain, LatexChain) else ()
            pieces = (tuple(piece for piece in each.pieces if piece.kind != "word") for each in asked)
            self.conditions += [Part(None, self._parsed(each)) for each in pieces]

    def _parsed(self, pieces: Pieces) -> Pieces:
        with suppress(InputError):
            return parse(self.written.text, pieces).chosen(lambda _: False)
        return ()

    @property
    def parts(self) -> list[Part]:
        return [part for chain in (*self.chains, self.conditions) for part in chain]

    def read(self, habits: Habits) -> Sequence[Mention]:
        for part in self.parts:
            if not (part.side and part.side.relation == "in"):
                found = Mentions(habits, part.row if part.side else ())
                if not part.side:
                    found.take_condition(part.row)
                part.mentions = found.found
                self.ranges += found.ranges
        for chain in self.chains:
            self.constants += variation.constants(chain, self.written.prose[1])
            variation.mark_variables(chain)
            _mark_drawn(chain, "" if self.written.passage else self.written.prose[1])
        return [each for part in self.parts for each in part.mentions]

    @cached_property
    def sightings(self) -> list[Sighting]:
        statements = dict(self._statements())
        text, place = self.written.text, self.written.place
        return [
            Sighting(place, each, span_of(text, each.head), statements.get(each))
            for part in self.parts
            for each in part.mentions
        ]

    def _statements(self) -> Iterator[tuple[Mention, Statement | None]]:
        for chain in filter(None, self.chains):
            last = chain[-1]
            if last.side and last.side.relation == "in" and len(last.row) == 1:
                listed = [each for each in chain[0].mentions if not each.is_integer]
                is_list = sum(piece.symbol == "," for piece in chain[0].row) + 1 == len(listed)
                if is_list and len(chain[0].row) == 2 * len(listed) - 1:
                    yield from ((each, stated(last.row[0])) for each in listed)
            elif not self.written.passage and chain[0].mentions and Role.HEAD in chain[0].mentions[0].roles:
                row = Statement(STATED, 1, is_row=True) if lists_a_row(chain[0].row, last.row) else None
                yield chain[0].mentions[0], row or said(*self.written.prose)


def _mark_drawn(chain: Sequence[Part], after: str) -> None:
    r"""What stands before `\sim`, or is said to have a mean in the text `after` it."""
    law, row = chain[1].side if chain[1:] else None, chain[0].row if chain else ()
    is_lone = len(row) == 1 or has(row, [","]) and has(row, [symbols.DOTS]) and row[0].text == row[-1].text
    if law and law.sign and _SIM.search(law.sign.source) and not has(row, [r"\mid", "|"]):
        role = Role.DRAWN if is_lone else None if has(row, [","]) else Role.COMBINED
    else:
        role = Role.DRAWN if is_lone and not law and _HAS_MEAN.match(after) else None
    if role:
        for each in (each for each in chain[0].mentions if not each.is_integer):
            each.roles.add(role)
