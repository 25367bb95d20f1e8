"""Cuts notes into units, each of which is read by itself: a display, with those that continue its chain.

So a formula that cannot be read costs only the units that need it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from derivcheck import lexicon
from derivcheck.discourse.chaining import breaks
from derivcheck.discourse.chaining.sides import display_chains
from derivcheck.discourse.reader import read_steps
from derivcheck.discourse.steps.step import Step
from derivcheck.infer.facts import Fact, declarations, name_in
from derivcheck.sources.document import Declarations
from derivcheck.sources.notes.marks import Inline
from derivcheck.sources.notes.passages import Notes, Part, Passage, Unchecked
from derivcheck.sources.notes.qualifiers import Remark, end_indices, sentences, withdraws
from derivcheck.syntax.notation import NO_MACROS, Macros
from derivcheck.text import Span, Text

_MAX_PROSE = 300


@dataclass(frozen=True)
class Written:
    """A display or an inline formula, with the macros in force. `place` is its number in the notes."""

    text: Text
    macros: Macros
    place: int
    passage: Passage | None = None
    whole: Span | None = None  # with its delimiters, in the text of its file or cell

    @property
    def prose(self) -> tuple[str, str]:
        """The text just before it and just after it. That of an inline formula may hold other formulas."""
        if self.passage or self.whole is None:
            return self.passage.line.prose if self.passage else ("", "")
        value, start, end = self.whole.text.value, self.whole.start, self.whole.end
        return value[max(start - _MAX_PROSE, 0) : start], value[end : end + _MAX_PROSE]

    def has_other_parameter(self, law: str, last: str) -> bool:
        """Whether the text near it may make the `last` parameter a scale, a deviation or a precision."""
        words = lexicon.OTHER_PARAMETER.get(law)
        is_worked_out = bool(re.search(r"\^|/|\\frac", last))  # as a variance or a rate then would be
        near = sentences(self.prose[0])[-2:] + sentences(self.prose[1])[:1]
        return not is_worked_out and words is not None and bool(re.search(f"{words}", " ".join(near), re.I))

    def is_of_one_member(self, indices: Iterable[str]) -> bool:
        """Whether the text says it of the first or last step alone, which one of these may number."""
        return not set(end_indices(self.prose[0])).isdisjoint(indices)


@dataclass(frozen=True)
class Unit:
    """`declared` is what the author's comments and context have said so far."""

    displays: tuple[Written, ...]
    declared: tuple[Declarations, ...]


def _followed(declared: tuple[Declarations, ...], new: Declarations) -> tuple[Declarations, ...]:
    """Every unit reads these, so the last comment is dropped if nothing is left of it.

    It stays after an earlier assumption, which its names may have ended.
    """
    if declared and _is_replaced(declared[-1], new) and not any(each.assume for each in declared[:-1]):
        return (*declared[:-1], new)
    return (*declared, new)


def _is_replaced(old: Declarations, new: Declarations) -> bool:
    """An assumption ends when one of its names is declared again."""
    own, later = (
        {name.strip() for key, _ in (*each.let, *each.define) for name in name_in(key.value).split(",")}
        for each in (old, new)
    )
    assumed = (set(re.findall(r"(?<![\\\w])\w+", text.value)) for text in old.assume)
    return (
        own <= later and all(words & own for words in assumed) and not (old.layout or old.latex or old.python)
    )


class Outline:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.formulas: list[Written] = []
        self.units: list[Unit] = []
        self._withdrawals: dict[tuple[int, Remark], tuple[int, int | None]] = {}
        macros, declared = NO_MACROS, tuple[Declarations, ...]()
        for part in breaks.marked(notes.parts):
            match part:
                case Declarations():
                    declared = _followed(declared, part)
                case Unchecked(text):
                    macros = macros.extended(text)
                case Inline(text, whole):
                    self.formulas += [Written(text, macros, len(self.formulas), None, whole)] if whole else []
                    macros = macros.extended(text)
                case Passage(line):
                    self.formulas.append(
                        display := Written(line.text, macros, len(self.formulas), part, part.whole)
                    )
                    self._add(display, declared)
                    macros = macros.extended(line.text)

    def _add(self, display: Written, declared: tuple[Declarations, ...]) -> None:
        sides = [side for chain in display_chains(display.text, display.macros) for side in chain.sides]
        if sides and sides[0].relation and self.units:
            self.units[-1] = Unit((*self.units[-1].displays, display), declared)
        elif sides:
            self.units.append(Unit((display,), declared))

    def is_withdrawn(self, remark: Remark, place: int, unit: Unit) -> bool:
        """Whether the text has taken back what it said at that place."""
        read, end = self._withdrawals.get((place, remark), (place, None))
        last = unit.displays[0].place
        if end is None and read < last:
            later = (each for each in self.formulas[read + 1 : last + 1] if each.passage)
            end = next((each.place for each in later if withdraws(each.prose[0], remark)), None)
            self._withdrawals[place, remark] = last, end
        return end is not None and end <= last

    def steps(self, unit: Unit, facts: Sequence[Fact]) -> Sequence[Step]:
        """As `verify` reads the unit under those facts. The author's own declarations come last, and win."""
        passages = (display.passage for display in unit.displays if display.passage)
        parts: tuple[Part, ...] = (declarations(facts), *unit.declared, *passages)
        return read_steps(
            Notes(self.notes.file, parts=parts, implies_sums=self.notes.implies_sums), unit.displays[0].macros
        ).steps
