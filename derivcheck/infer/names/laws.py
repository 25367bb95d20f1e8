"""Gives the probabilities of some formulas to `infer.probability`, and leaves the other names to the solver.

In `p(x) = E_{q(z)}[f(z)]` only `f` is left.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derivcheck.elaborate.latex.events import name_of
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.names.formulas import Part, Surveyed
from derivcheck.infer.names.mentions import Mention, Role
from derivcheck.infer.names.naming import written_call
from derivcheck.infer.names.opaque import OPAQUE
from derivcheck.infer.names.source import source
from derivcheck.infer.probability import (
    Model,
    Process,
    Said,
    model_of,
    objectives,
    reparameterisation,
    samples,
    speaks_of_a_chain,
    speaks_of_decisions,
    speaks_of_independence,
    trajectories,
)
from derivcheck.infer.probability.outcomes import is_usual_constant
from derivcheck.syntax.latex.optima import COMMANDS
from derivcheck.syntax.latex.pieces import Pieces, spelled

_REACH = 12  # formulas back, whose prose may speak of independence
_OBJECTIVE = Evidence("an earlier line says what this objective is")
_ANY = Evidence(OPAQUE)
_SPELLED = Evidence("it is written so")


@dataclass(frozen=True)
class Declared:
    """`facts` stand in place of the declarations of the `covered` mentions."""

    facts: tuple[Fact, ...] = ()
    covered: Collection[Mention] = ()


class Laws:
    def __init__(self, formulas: Sequence[Surveyed], units: Mapping[int, int]) -> None:
        """`units` has the first place of each display's unit."""
        self._units, self._written = units, [each.written for each in formulas]
        self._formulas: defaultdict[int, list[Surveyed]] = defaultdict(list)
        for each in formulas:
            self._formulas[units.get(each.written.place, each.written.place)].append(each)
        self._models: dict[tuple[Surveyed, ...], Model | None] = {}

    def are_read(self, place: int) -> bool:
        """Whether the probabilities of the formula at this place are those of outcomes."""
        return self._model(self._formulas[self._units.get(place, place)]) is not None

    def hides(self, place: int, mention: Mention) -> bool:
        """Whether it is read as notation, and so is no name that an equation could define."""
        if (model := self._model(self._formulas[self._units.get(place, place)])) is None:
            return False
        is_entropy = mention.word in ("H", "I") and mention.call and mention.head[0] in model.operators
        # `\theta' = \theta` is a point at which a formula is taken.
        is_other_value = bool(mention.head[-1].scripts) and name_of(mention.head) in model.parameters
        is_functional = any(call[0] == mention.head[0] for call in model.functionals) and mention.call
        return bool(
            mention.law
            or mention.call
            and mention.word in model.letters
            or is_entropy
            or name_of(mention.head) in model.conventional
            or is_other_value
            or is_functional
            and self._is_variant(mention)
        )

    def _is_variant(self, mention: Mention) -> bool:
        """Whether its arguments are not the usual ones, so that it is not what the name is defined as."""
        usual = [call for call, _ in self._calls[mention.name].most_common(1)]
        return usual != [source(written_call(mention))]

    @cached_property
    def _calls(self) -> Mapping[str, Counter[str]]:
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for each in _mentions(self._every):
            found[each.name].update([source(written_call(each))] if each.call else [])
        return found

    def is_independent(self, formula: Surveyed) -> bool:
        place = formula.written.place
        near = self._written[max(place - _REACH, 0) : place + 1]
        return speaks_of_independence(text for each in near for text in each.prose)

    @cached_property
    def _every(self) -> list[Surveyed]:
        return [each for unit in self._formulas.values() for each in unit]

    @cached_property
    def _is_markov(self) -> bool:
        return speaks_of_a_chain(text for each in self._written for text in each.prose)

    def _equations(self) -> Iterator[tuple[int, Part, Part]]:
        for formula in self._every:
            for left, right in (pair for chain in formula.chains for pair in pairwise(chain)):
                if right.side and right.side.relation in ("=", ":="):
                    yield formula.written.place, left, right

    @cached_property
    def _changes(self) -> Mapping[reparameterisation.Text, str]:
        return reparameterisation.changes_in((left.row, right.row) for _, left, right in self._equations())

    @cached_property
    def _product(self) -> tuple[int, Part, Part] | None:
        """The first step that multiplies the probabilities of samples. It says that they are independent."""
        return next(
            (each for each in self._equations() if samples.multiplies_samples(each[1].row, each[2].row)), None
        )

    @cached_property
    def _process(self) -> Process | None:
        rows = [part.row for each in self._every for part in each.parts]
        return Process(rows) if speaks_of_decisions(rows) else None

    def _model(self, formulas: Sequence[Surveyed]) -> Model | None:
        if (key := tuple(formulas)) not in self._models:
            self._models[key] = self._found(formulas)
        return self._models[key]

    def _found(self, formulas: Sequence[Surveyed]) -> Model | None:
        mentions = _mentions(formulas)
        has_laws = any(each.law or each.word in ("H", "I") and each.call for each in mentions)
        has_laws |= any(r"\int" in each.written.text.value for each in formulas)
        if not (has_laws or self._process):
            return None
        varied = dict.fromkeys(name_of(each.head) for each in mentions if Role.VARIABLE in each.roles)
        chains = _chains(formulas)
        rows = [row for chain in chains for row in chain]
        if self._process and (model := self._process.model(rows, varied)):
            return model
        if self._process and (model := trajectories.model_of(rows, varied)):
            return model
        if self._is_over_noise(formulas) and (
            model := reparameterisation.model_of(rows, varied, self._changes)
        ):
            return model
        if not has_laws or any(map(_is_one_of_many, mentions)):
            return None
        place = formulas[0].written.place
        has_samples = self._product is not None and self._product[0] <= max(
            each.written.place for each in formulas
        )
        said = Said(self.is_independent(formulas[0]), self._is_markov, has_samples)
        if (model := model_of(chains, varied, said)) is None:
            return None
        bodies = {call: body for call in model.functionals if (body := self._body(call, place, rows))}
        opened = bodies and model_of([*chains, *([body] for body in bodies.values())], varied, said)
        return replace(opened, bodies=bodies) if opened else model

    def _is_over_noise(self, formulas: Sequence[Surveyed]) -> bool:
        """Whether the unit that they start with has a mean over the noise that the notes make a name of."""
        place = formulas[0].written.place
        unit = [each for each in formulas if each in self._formulas[self._units.get(place, place)]]
        means = (each.head[0] for each in _mentions(unit) if each.law == "mean")
        return any(map(reparameterisation.is_over_noise, means)) and bool(self._changes)

    def _body(self, call: Pieces, place: int, rows: Sequence[Pieces]) -> Pieces:
        """What an objective that takes a distribution was first said to be, before this place."""
        first, head, sides = self._objectives.get(objectives.form(call), (place, (), ()))
        return (
            objectives.written_out(call, head, sides, rows) if first < self._units.get(place, place) else ()
        )

    @cached_property
    def _objectives(self) -> Mapping[tuple[str, ...], tuple[int, Pieces, Sequence[Pieces]]]:
        """For each form of a call, the first run of `=` in which it is a side: its place, and the sides."""
        found: dict[tuple[str, ...], tuple[int, Pieces, Sequence[Pieces]]] = {}
        for formula in sorted(self._every, key=lambda each: each.written.place):
            runs: list[list[Pieces]] = [[]]
            for part in (part for chain in formula.chains for part in chain):
                if not (part.side and part.side.relation in ("=", ":=")):
                    runs.append([])
                runs[-1].append(part.row)
            for run in (each for each in runs if each[1:]):
                for row in filter(objectives.form, run):
                    found.setdefault(objectives.form(row), (formula.written.place, row, run))
        return found

    def declared(self, unit: Sequence[Surveyed], others: Sequence[Surveyed], authors: Scope) -> Declared:
        """With the `others` too, if their probabilities fit those of the unit."""
        is_unread = any(each.law for each in _mentions(unit)) and not self.are_read(unit[0].written.place)
        fitting = [each for each in others if self.are_read(each.written.place)]
        # Only its definitions may relate its probabilities, or have the mean that it reparameterises.
        has_opaque = any(one.law for each in others if each not in fitting for one in _mentions([each]))
        if is_unread and (not fitting or has_opaque and not self._is_over_noise(unit)):
            return Declared()
        for formulas in ([*unit, *fitting], unit):
            if model := self._model(formulas):
                found = self._declared(model, _mentions(formulas), _mentions(others))
                found = replace(found, facts=self._with_stated(found.facts, model, unit))
                is_free = not any(authors.declaration(fact.name) for fact in found.facts if fact.key)
                return found if is_free and not any(map(authors.declaration, model.letters)) else Declared()
        return Declared()

    def _with_stated(self, facts: Sequence[Fact], model: Model, unit: Sequence[Surveyed]) -> tuple[Fact, ...]:
        """A step is given if it chooses a distribution, or is all that says the samples are independent."""
        product = self._product[2] if self._product and not self.is_independent(unit[0]) else None
        sides = (
            part for each in unit for part in each.parts if part.side and part.side.relation in ("=", ":=")
        )
        signs = [
            part.side.sign for part in sides if part.side and (part is product or part.row in model.choices)
        ]
        return (
            *(replace(fact, stated=sign) for fact, sign in zip(facts, signs, strict=False)),
            *facts[len(signs) :],
        )

    def _declared(self, model: Model, mentions: Sequence[Mention], others: Sequence[Mention]) -> Declared:
        facts = [
            *model.facts,
            *(Fact("latex", name, source(cell), _SPELLED) for name, cell in model.spellings),
        ]
        heads, operators = (
            {id(each) for each in pieces} for pieces in ((c[0] for c in model.functionals), model.operators)
        )
        functionals = [each for each in mentions if id(each.head[0]) in heads and not each.law]
        calls = list(dict.fromkeys(source(written_call(each)) for each in functionals))
        for each in functionals:
            call = source(written_call(each))
            name = f"{each.name}_at{calls.index(call) or ''}" if self._is_variant(each) else each.name
            if body := model.bodies.get(written_call(each)):
                facts.append(Fact("define", name, f"${source(body)}$", _OBJECTIVE))
            else:
                facts.append(Fact("let", name, "real", _ANY))
            facts.append(Fact("latex", name, call, _SPELLED))
        facts += _dependents(model, mentions)
        names = {fact.name for fact in facts}
        covered = {*functionals, *(each for each in mentions if each.law or id(each.head[0]) in operators)}
        for each in (each for each in (*mentions, *others) if not each.law):
            if name_of(each.head) in model.covered or each.name in names or each.word in model.letters:
                covered.add(each)
        # An unopened name for one of the model's probabilities would hide it.
        for each in (each for each in others if each.law and each.word in model.letters):
            if covered.issuperset(each.inner):
                covered.add(each)
        return Declared(tuple(dict.fromkeys(facts)), covered)


def _dependents(model: Model, mentions: Sequence[Mention]) -> Iterator[Fact]:
    """What is averaged may be any function of the outcomes, until a definition says which."""
    for each in mentions if model.outcomes else ():
        is_own = each.law or each.call or each.is_integer or name_of(each.head) in model.covered
        if Role.AVERAGED in each.roles and not (is_own or is_usual_constant(each.head[0])):
            yield Fact("let", f"{each.name}_of", f"{', '.join(['real'] * len(model.outcomes))} -> real", _ANY)
            yield Fact("define", each.name, f"{each.name}_of({', '.join(model.outcomes)})", _ANY)
            yield Fact("latex", each.name, source(each.head), _SPELLED)


def _is_one_of_many(mention: Mention) -> bool:
    """An outcome that is only written `y = 0` and `y = 1` is binary, unless the notes have a `y = 2`."""
    is_zero = mention.law and mention.call and re.search("[yYt]=0", spelled(mention.call.content))
    return bool(is_zero) and any(map(str.isdecimal, mention.sorter.habits.classes))


def _mentions(formulas: Sequence[Surveyed]) -> list[Mention]:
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
