"""Infers what the names of some formulas are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from derivcheck.discourse.reading import split_display
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Formula, solve
from derivcheck.infer import guesses, survey
from derivcheck.infer.facts import Fact
from derivcheck.infer.outline import Outline, Written
from derivcheck.sources.document import Declarations
from derivcheck.syntax.latex.parser import parse
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.text import InputError


def _surveyed(formulas: Sequence[Written]) -> survey.Survey:
    found = survey.Survey()
    for each in formulas:
        with suppress(InputError):
            found.take(parse(each.text, typeset(each.text, each.macros.table)).chosen(lambda _: True), True)
    return found


class Survey:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    def names(self, formula: Written) -> Sequence[str]:
        return list(_surveyed([formula]).usages)

    def declare(self, formulas: Sequence[Written], declared: Sequence[Declarations] = ()) -> list[Fact]:
        found = _surveyed(formulas)
        found.defined.clear()
        candidates = guesses._Draft(found).candidates
        solution = solve(Scope(), self._steps(formulas, tuple(candidates)), candidates)
        return [Fact("let", each.key, each.type, each.evidence) for each in solution.solved]

    def _steps(self, formulas: Sequence[Written], names: tuple[str, ...]) -> Iterator[Formula]:
        for each in formulas:
            with suppress(InputError):
                for chain in split_display(each.text, each.macros):
                    for step in pairwise(chain.sides):
                        yield Formula(tuple(side.read for side in step), step[-1].span, names)
