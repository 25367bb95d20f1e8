"""The displays of some notes, as formulas for the solver: `a = b = c` gives `a = b` and `b = c`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from derivcheck.discourse.reading import split_display
from derivcheck.elaborate.solve import Formula
from derivcheck.infer.survey import Survey
from derivcheck.sources.notes.marks import Display, Inline, Mark
from derivcheck.syntax.latex.parser import parse
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.syntax.notation import NO_MACROS
from derivcheck.text import InputError


def formulas(marks: Iterable[Mark]) -> Iterator[Formula]:
    """Each has the names of its whole display."""
    macros = NO_MACROS
    for mark in marks:
        if isinstance(mark, Display):
            with suppress(InputError):
                written = parse(mark.text, typeset(mark.text, macros.table))
                (own := Survey()).take(written.chosen(lambda _: True), True)
                names = (*own.usages, *sorted(own.indices))
                for chain in split_display(mark.text, macros):
                    sides = [side for side in chain.sides if side.relation != "in"]
                    for step in [sides] if len(sides) == 1 else pairwise(sides):
                        yield Formula(tuple(side.read for side in step), step[-1].span, names)
        if isinstance(mark, Display | Inline):
            macros = macros.extended(mark.text)
