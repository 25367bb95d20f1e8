r"""Finds which formulas define, and which of them a unit needs.

After `z = wx + b`, the unit `\frac{dL}{dw} = \frac{dL}{dz} x` is read with `z: w*x + b` and `L: F_L(z)`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from derivcheck.elaborate.latex.chains import SCHEMATIC
from derivcheck.infer.definitions import layout
from derivcheck.infer.definitions.activations import Activations
from derivcheck.infer.definitions.densities import ModelledPool
from derivcheck.infer.definitions.fields import Fields
from derivcheck.infer.definitions.model import ARBITRARY, name_of, reached
from derivcheck.infer.definitions.needs import Needs
from derivcheck.infer.definitions.pool import Pool
from derivcheck.infer.definitions.proposals import Proposer
from derivcheck.infer.definitions.samples import Samples
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit


def _essence(facts: Sequence[Fact], names: Sequence[str]) -> frozenset[tuple[str, str]]:
    """Without the names that neither the unit nor a definition reads."""
    definitions = (f"{fact.key} {fact.value}" for fact in facts if fact.section == "define")
    read = {*names, *re.findall(r"\w+", " ".join(definitions))}
    return frozenset((f.key, f.value) for f in facts if f.section not in ("let", "latex") or f.name in read)


class Definitions:
    def __init__(self, outline: Outline, survey: Survey) -> None:
        self._outline, self._survey = outline, survey
        self._needs: dict[int, Needs] = {}
        self._variants: dict[frozenset[int], Pool] = {}  # by the places that are rewritten

    @cached_property
    def _pool(self) -> ModelledPool:
        return ModelledPool(self._outline, self._outline.formulas, self._survey)

    @cached_property
    def _samples(self) -> Samples:
        return Samples(self._outline.formulas)

    @cached_property
    def _fields(self) -> Fields:
        return Fields(self._outline, self._survey)

    @cached_property
    def _layout(self) -> Fact | None:
        return layout.of_notes(self._outline)

    @cached_property
    def _activations(self) -> Activations:
        return Activations(self._outline)

    def _needs_of(self, unit: Unit) -> Needs:
        if (place := unit.displays[0].place) not in self._needs:
            self._needs[place] = Needs(unit, self._pool, self._survey)
        return self._needs[place]

    def proposals(self, unit: Unit) -> Iterator[list[Fact]]:
        """A few complete sets of facts, cheapest first."""
        is_empty = True
        for facts in self._distinct(self._needs_of(unit)):
            is_empty = False
            yield facts
        if is_empty:
            yield self._survey.declare(unit.displays, unit.declared)

    def restatements(self, unit: Unit) -> Iterator[list[Fact]]:
        """Those in which the unit claims what it seems to define, of names that have a meaning already."""
        if restated := self._needs_of(unit).restated:
            yield from self._distinct(Needs(unit, self._pool, self._survey, restated))

    def as_usual(self, facts: Sequence[Fact], unit: Unit) -> list[Fact]:
        """With what the field of the notes takes for granted, and the distributions that they name."""
        usual = self._fields.applied(facts, unit, lambda name: self._has_formula(name, unit))
        return self._pool.completed(usual, unit)

    def _has_formula(self, name: str, unit: Unit) -> bool:
        """`y * y * z = y` is none for `y`."""
        return any(each.is_recursive or name not in each.reads for each in self._pool.near(name, unit))

    def _distinct(self, needs: Needs) -> Iterator[list[Fact]]:
        unit, seen = needs.unit, set()
        for chosen in self._layouts(needs):
            for at, facts in enumerate(self._proposed(needs, chosen)):
                if at or not needs.nearest:
                    facts = self._activations.applied(facts)
                facts = self.as_usual(facts, unit)
                if (said := _essence(facts, needs.names)) not in seen:
                    seen.add(said)
                    yield facts

    def _proposed(self, needs: Needs, chosen: Sequence[Fact]) -> Iterator[list[Fact]]:
        plain = Proposer(needs, self._survey, chosen).proposals()
        yield from islice(plain, 2)
        if variant := self._samples.variant(needs.unit):
            if variant.places not in self._variants:
                self._variants[variant.places] = Pool(self._outline, variant.formulas, self._survey)
            others = Needs(needs.unit, self._variants[variant.places], self._survey)
            yield from islice(Proposer(others, self._survey, chosen).proposals(), 1, 3)
        yield from plain

    def _layouts(self, needs: Needs) -> Iterator[list[Fact]]:
        """That of the notes. If they have none, a chain rule may still be read in its own order."""
        if any(layer.layout for layer in needs.unit.declared):
            yield []
            return
        yield [self._layout] if self._layout else []
        is_open = not self._layout or self._layout.value == SCHEMATIC
        if is_open and (own := layout.of_chain_rules(needs.unit.displays)):
            yield [own]

    def unopened(self, unit: Unit, facts: Sequence[Fact]) -> set[str]:
        """The names that the unit reaches and the notes define, and these facts do not.

        An array that was made an arbitrary function counts too: it may depend on less than that.
        """
        needs = self._needs_of(unit)
        opened = {name_of(f) for f in facts if f.section == "define" and f.evidence.reason != ARBITRARY}
        edges = {each.name: list(each.reads) for each in needs.nearest if each.name in opened}
        heads = {each.name for each in needs.own}
        names = {
            name for name in reached(needs.names, edges) if name in heads or self._has_formula(name, unit)
        }
        guessed = [fact for fact in facts if fact.section == "let" and fact.evidence.reason == ARBITRARY]
        arrays = {name_of(fact).removeprefix("F_") for fact in guessed if not fact.value.endswith("-> real")}
        return (names | arrays) - opened
