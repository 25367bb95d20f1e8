r"""Chooses the model under which the probabilities of some formulas are read, by what the whole notes say.

A decision process, trajectories and a reparameterisation are tried first, and then plain outcomes.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from derivcheck.elaborate.latex.events import name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.names.formulas import Part, Surveyed
from derivcheck.infer.names.mentions import Mention, Role
from derivcheck.infer.names.source import source
from derivcheck.infer.probability import (
    Model,
    Said,
    decisions,
    independence,
    markov,
    model_of,
    objectives,
    reparameterisation,
    samples,
    speaks_of_a_chain,
    speaks_of_independence,
    trajectories,
)
from derivcheck.sources.notes.qualifiers import ends_independence, sentences
from derivcheck.syntax.latex.optima import COMMANDS
from derivcheck.syntax.latex.pieces import Pieces, spelled

_OF_DECISIONS = re.compile(r"pi|π|gamma|γ")  # spares most notes a closer look
_REACH = 12  # formulas back, whose prose may speak of independence


class Models:
    def __init__(self, formulas: Sequence[Surveyed], units: Mapping[int, int]) -> None:
        """`units` has the first place of each display's unit."""
        self._every, self._units = formulas, units
        self._formulas: defaultdict[int, list[Surveyed]] = defaultdict(list)
        for each in formulas:
            self._formulas[self._start(each.written.place)].append(each)
        self._models: dict[tuple[Surveyed, ...], Model | None] = {}

    def _start(self, place: int) -> int:
        return self._units.get(place, place)

    def at(self, place: int) -> Model | None:
        """That of the unit or the inline formula at this place, by itself."""
        return self.of(self._formulas[self._start(place)])

    def of(self, formulas: Sequence[Surveyed]) -> Model | None:
        """A unit comes first among them."""
        if (key := tuple(formulas)) not in self._models:
            self._models[key] = self._found(formulas)
        return self._models[key]

    def _found(self, formulas: Sequence[Surveyed]) -> Model | None:
        mentions = mentions_in(formulas)
        has_laws = any(each.law or each.word in ("H", "I") and each.call for each in mentions)
        has_laws |= any(r"\int" in each.written.text.value for each in formulas)
        if not formulas or not (has_laws or self._decisions):
            return None
        varied = dict.fromkeys(name_of(each.head) for each in mentions if Role.VARIABLE in each.roles)
        chains, start = _chains(formulas), self._start(formulas[0].written.place)
        rows = [row for chain in chains for row in chain]
        if model := self._of_decisions(rows, varied, start):
            return model
        if self.is_over_noise(formulas) and (
            model := reparameterisation.model_of(rows, varied, self._changes)
        ):
            return model
        if not has_laws or any(map(_is_one_of_many, mentions)):
            return None
        last = max(each.written.place for each in formulas)
        has_samples = self.product is not None and self.product[0] <= last
        said = Said(
            self.is_independent(formulas[0]), self._states, has_samples, self._independences(formulas[0])
        )
        if (model := model_of(chains, varied, said)) is None:
            return None
        bodies = {call: body for call in model.functionals if (body := self._body(call, start, rows))}
        opened = bodies and model_of([*chains, *([body] for body in bodies.values())], varied, said)
        return replace(opened, bodies=bodies) if opened else model

    def _equations(self) -> Iterator[tuple[int, Part, Part]]:
        for formula in self._every:
            for left, right in (pair for chain in formula.chains for pair in pairwise(chain)):
                if right.side and right.side.relation in ("=", ":="):
                    yield formula.written.place, left, right

    def is_independent(self, formula: Surveyed) -> bool:
        place = formula.written.place
        near = self._every[max(place - _REACH, 0) : place + 1]
        return speaks_of_independence(text for each in near for text in each.written.prose)

    def _independences(self, formula: Surveyed) -> list[independence.Stated]:
        """Those in whole sentences, since the text last spoke of dependence or of the general case."""
        place, found = formula.written.place, list[str]()
        for each in (each.written for each in self._every[max(place - _REACH, 0) : place + 1]):
            before, after = map(sentences, each.prose)
            if each.passage and ends_independence(before[-1]):
                found, before = [], before[-1:]
            found += before + after if each.passage else before[1:-1] + after[1:-1]
        return list(independence.stated_in(found))

    @cached_property
    def _rows(self) -> list[Pieces]:
        return [part.row for each in self._every for part in each.parts]

    @cached_property
    def _states(self) -> Collection[str]:
        is_chain = speaks_of_a_chain(text for each in self._every for text in each.written.prose)
        return markov.states_in(self._rows) if is_chain else ()

    @cached_property
    def _horizon(self) -> str:
        return trajectories.horizon(self._rows)

    @cached_property
    def product(self) -> tuple[int, Part, Part] | None:
        """The first step that multiplies the probabilities of samples. It says that they are independent."""
        steps = (each for each in self._equations() if samples.multiplies_samples(each[1].row, each[2].row))
        return next(steps, None)

    @cached_property
    def _decisions(self) -> decisions.Notation | None:
        is_marked = any(_OF_DECISIONS.search(each.written.text.value) for each in self._every)
        return (
            decisions.Notation(self._rows)
            if is_marked and decisions.speaks_of_decisions(self._rows)
            else None
        )

    def _of_decisions(self, rows: Sequence[Pieces], varied: Collection[str], start: int) -> Model | None:
        """The gradient of the objective is what the policy gradient theorem, if it came before, says."""
        if self._decisions is None:
            return None
        is_form = any(map(decisions.is_slope, rows)) and any(map(self._decisions.weighs_by_return, rows))
        if is_form and self._theorem and self._theorem[0] < start:
            _, stated = self._theorem
            if model := decisions.model_of(self._decisions, [*rows, stated.row], varied):
                evidence = Evidence("it is stated earlier", stated.side.sign if stated.side else None)
                slope = Fact("define", decisions.SLOPE, f"${source(stated.row)}$", evidence)
                return replace(
                    model, facts=[slope if each.key == slope.key else each for each in model.facts]
                )
        return decisions.model_of(self._decisions, rows, varied) or trajectories.model_of(
            rows, varied, self._horizon
        )

    @cached_property
    def _theorem(self) -> tuple[int, Part] | None:
        """The first mean under the policy that the gradient of the objective is set to."""
        notation = self._decisions
        for place, left, right in (each for each in self._equations() if decisions.is_slope(each[1].row)):
            if (
                notation
                and notation.weighs_by_return(right.row)
                and decisions.model_of(notation, [left.row, right.row], ["theta"])
            ):
                return place, right
        return None

    @cached_property
    def _changes(self) -> Mapping[reparameterisation.Text, str]:
        return reparameterisation.changes_in((left.row, right.row) for _, left, right in self._equations())

    def is_over_noise(self, formulas: Sequence[Surveyed]) -> bool:
        """Whether the unit that they start with has a mean over the noise that the notes make a name of."""
        own = self._formulas[self._start(formulas[0].written.place)]
        means = (
            each.head[0]
            for each in mentions_in([one for one in formulas if one in own])
            if each.law == "mean"
        )
        return any(map(reparameterisation.is_over_noise, means)) and bool(self._changes)

    def _body(self, call: Pieces, start: int, rows: Sequence[Pieces]) -> Pieces:
        """What an objective that takes a distribution was first said to be, before this place."""
        first, head, sides = self._objectives.get(objectives.form(call), (start, (), ()))
        return objectives.written_out(call, head, sides, rows) if first < start else ()

    @cached_property
    def _objectives(self) -> Mapping[tuple[str, ...], tuple[int, Pieces, Sequence[Pieces]]]:
        """For each form of a call, the first run of `=` in which it is a side: its place, and the sides."""
        found: dict[tuple[str, ...], tuple[int, Pieces, Sequence[Pieces]]] = {}
        for formula in self._every:
            runs: list[list[Pieces]] = [[]]
            for part in (part for chain in formula.chains for part in chain):
                if not (part.side and part.side.relation in ("=", ":=")):
                    runs.append([])
                runs[-1].append(part.row)
            for run in (each for each in runs if each[1:]):
                for row in filter(objectives.form, run):
                    found.setdefault(objectives.form(row), (formula.written.place, row, run))
        return found


def _is_one_of_many(mention: Mention) -> bool:
    """An outcome that is only written `y = 0` and `y = 1` is binary, unless the notes have a `y = 2`."""
    is_zero = mention.law and mention.call and re.search("[yYt]=0", spelled(mention.call.content))
    return bool(is_zero) and any(map(str.isdecimal, mention.sorter.habits.classes))


def mentions_in(formulas: Sequence[Surveyed]) -> list[Mention]:
    return [each.mention for formula in formulas for each in formula.sightings]


def _chains(formulas: Sequence[Surveyed]) -> list[list[Pieces]]:
    """The rows of their sides. A chain may go on in the next display. The name of an optimum is left out."""
    found: list[list[Pieces]] = []
    for chain in (chain for formula in formulas for chain in formula.chains if chain):
        goes_on = found and chain[0].side and chain[0].side.relation
        opens = [any(piece.symbol in COMMANDS for piece in part.row[:1]) for part in chain[:2]]
        rows = [
            part.row
            for part in (
                chain[1:] if opens == [False, True] and not goes_on and len(chain[0].row) == 1 else chain
            )
        ]
        found.append([*(found.pop() if goes_on else []), *rows])
    return found
