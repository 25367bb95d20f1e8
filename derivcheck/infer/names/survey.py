r"""Reads the notes once, and then declares the names of any few of their formulas."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise

from derivcheck.diagnostics import KindError, ShapeError
from derivcheck.elaborate.latex.events import BARS
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Candidate, Evidence, Formula, Misfit, Readings, Solution, solve
from derivcheck.infer.facts import Fact, declarations
from derivcheck.infer.names import opaque, places, sigmas, sizes, spaces
from derivcheck.infer.names.customs import Customs, as_basis, reductions
from derivcheck.infer.names.evidence import Record, Sighting
from derivcheck.infer.names.formulas import Part, Surveyed
from derivcheck.infer.names.habits import Habits
from derivcheck.infer.names.laws import Laws
from derivcheck.infer.names.meanings import Meanings
from derivcheck.infer.names.mentions import Mention, Range, Role
from derivcheck.infer.names.naming import Naming
from derivcheck.infer.outline import Outline, Written
from derivcheck.sources.document import Declarations
from derivcheck.syntax.latex.letters import INVERSE_ROOT, ROOT
from derivcheck.syntax.latex.pieces import has, spelled

_SPELLED = Evidence("it is written so")
_STATED = Evidence("it is the size of a stated shape")
_BUDGET = 3000  # characters read in attempts that fail

_OVERHEAD = 20
_DENSITIES = ("p", "q")  # which are read only while they are not declared
_CLASHES = (ShapeError.code, KindError.code)


class Survey:
    def __init__(self, outline: Outline) -> None:
        formulas = list(map(Surveyed, outline.formulas))
        self._has_sigmas = sigmas.are_sums([[part.row for part in each.parts] for each in formulas])
        formulas = list(map(self._with_sums, formulas))
        self._surveyed = {(each.written.place, each.written.text.value): each for each in formulas}
        self._units = {each.place: unit.displays[0].place for unit in outline.units for each in unit.displays}
        self._laws = Laws(formulas, self._units)
        self._declared: dict[object, list[Fact]] = {}
        self._readings: defaultdict[object, Readings] = defaultdict(Readings)
        self._habits, self._record = Habits(), Record()
        for part in (part for each in formulas for part in each.parts):
            self._habits.take(part.row)
        for each in formulas:
            self._habits.take_text(each.written.text.value)
        for chain in (chain for each in formulas for chain in each.chains if chain[1:]):
            self._habits.take_head(chain[0].row)
            self._habits.take_total(chain[0].row, chain[1].row)
        for part in (part for each in formulas if each.written.passage for part in each.parts):
            self._habits.take_powers(part.row)
        rows = [[piece for part in each.parts for piece in part.row] for each in formulas]
        for row in rows:
            self._habits.take_count(row)
        self._habits.sizes = sizes.second_letters(rows)
        self._habits.placed = places.indices(rows, self._habits)
        displays = [each.read(self._habits) for each in formulas if each.written.passage]
        inline = [each.read(self._habits) for each in formulas if not each.written.passage]
        stated = ((one.mention, one.statement) for each in formulas for one in each.sightings)
        small = {mention.word for mention, said in stated if said and "".join(said.sizes).isdecimal()}
        self._naming = Naming(displays, inline, small)
        self._ranges: defaultdict[str, list[tuple[int, Range]]] = defaultdict(list)
        for each in formulas:
            for sighting in each.sightings:
                self._record.add(sighting)
            for found in each.ranges:
                self._ranges[found.name].append((each.written.place, found))

    def _with_sums(self, formula: Surveyed) -> Surveyed:
        for part in formula.parts if self._has_sigmas else ():
            part.row = sigmas.with_sums(part.row)
        return formula

    def _of(self, formula: Written) -> Surveyed:
        """It may be a part of one in the notes."""
        key = formula.place, formula.text.value
        if key not in self._surveyed:
            self._surveyed[key] = self._with_sums(Surveyed(formula))
            self._naming.name(self._surveyed[key].read(self._habits))
        return self._surveyed[key]

    def names(self, formula: Written) -> Sequence[str]:
        """In the order of writing."""
        mentions = (each.mention for each in self._of(formula).sightings)
        named = (each for each in mentions if not self._laws.hides(formula.place, each))
        return list(dict.fromkeys(each.name for each in named if each.name and not _is_plain_mean(each)))

    def declare(self, formulas: Sequence[Written], declared: Sequence[Declarations] = ()) -> list[Fact]:
        """The facts under which they can be read. A unit's displays come first, and the others give way."""
        key = tuple((self._of(each), not each.passage) for each in formulas), tuple(declared)
        if key not in self._declared:
            self._declared[key] = self._declare(formulas, declared)
        return list(self._declared[key])

    def _declare(self, formulas: Sequence[Written], declared: Sequence[Declarations]) -> list[Fact]:
        scope = reduce(Scope.extended, declared, Scope())
        surveyed = list(map(self._of, formulas))
        unit = self._units.get(formulas[0].place)
        count = 1 + sum(unit is not None and self._units.get(each.place) == unit for each in formulas[1:])
        first, others = (_undeclared(part, scope) for part in (surveyed[:count], surveyed[count:]))
        laws = self._laws.declared(surveyed[:count], surveyed[count:], scope)
        first, others = (
            [each for each in part if each.mention not in laws.covered] for part in (first, others)
        )
        ranges = self._ranges_for(surveyed, [*first, *others])
        meanings = Meanings(self._record, self._naming, first, others, ranges)
        spellings = [
            Fact("latex", name, spelling, _SPELLED)
            for name, written in meanings.spellings.items()
            for spelling in written
        ]
        letters = dict.fromkeys(letter for each in surveyed[:count] for letter in each.constants)
        spellings += [
            Fact("latex", "const", each, _SPELLED) for each in letters if not scope.declaration(each)
        ]
        spellings += [*laws.facts, *reductions([each.mention for each in (*first, *others)])]
        taken = {name for name, own in meanings.candidates.items() if own[0].type != "size"}
        named, shapes = spaces.shapes(
            surveyed[:count], [*first, *others], self._record, {*taken, *scope.names}
        )
        spellings += [Fact("let", each, "size", _STATED) for each in named if each not in meanings.candidates]
        scope = reduce(Scope.extended, declared, Scope().extended(declarations(spellings)))
        mentions = [each.mention for each in (*first, *others)]
        customs = Customs(mentions, meanings.candidates, ranges, self._habits)
        values = [*customs.definitions(), *customs.complements()]
        usual = [*((each, Formula.of(each.key, each.value)) for each in values), *customs.components()]
        excerpts = [self._of(each) for each in formulas if not each.passage]
        steps = list(_steps(surveyed[:count], meanings, excerpts))
        later = [
            *_steps(surveyed[count:], meanings, excerpts),
            *_roots(meanings.candidates),
            *shapes,
            *_bases(meanings, mentions, ranges),
            *(test for _, test in usual),
        ]
        solution = _solved(scope, meanings, steps, later, self._readings[(*declared, *laws.facts)])
        unfit = {each.formula - len(steps) - len(later) for each in solution.misfits}
        defined = {each.name: each for at, (each, _) in enumerate(usual, -len(usual)) if at not in unfit}
        outcomes = [each.key for each in laws.facts if each.value.startswith("outcome")]
        return [*(defined.get(each.key, each) for each in _facts(solution, meanings, outcomes)), *spellings]

    def _ranges_for(self, formulas: Sequence[Surveyed], sightings: Sequence[Sighting]) -> dict[str, Range]:
        """Those of their own sums; else the nearest, for an index whose sums here have no limits."""
        found = {each.name: each for formula in reversed(formulas) for each in reversed(formula.ranges)}
        for each in sightings:
            known = self._ranges.get(each.mention.name)
            if known and Role.SUMMED in each.mention.roles:
                at = bisect_left(known, each.place, key=lambda item: item[0])
                found.setdefault(each.mention.name, known[max(at - 1, 0)][1])
            if last := self._habits.means.get(each.mention.name):
                found.setdefault(each.mention.name, Range(each.mention.name, (), last))
        return found


def _is_plain_mean(mention: Mention) -> bool:
    """A conditional one is a name, which a model may give a value."""
    return mention.law == "mean" and not (mention.call and has(mention.call.content, BARS))


def _undeclared(formulas: Sequence[Surveyed], scope: Scope) -> list[Sighting]:
    """What the author has declared is read as the author's declarations say."""
    sightings = (each for formula in formulas for each in formula.sightings)
    return [
        each
        for each in sightings
        if not (scope.declaration(each.mention.word) or scope.declaration(each.mention.name))
    ]


def _roots(names: Collection[str]) -> Iterator[Formula]:
    """The square root of a matrix has its shape."""
    for name in names:
        base, _, label = name.rpartition("_")
        if label in (ROOT, INVERSE_ROOT):
            yield Formula.of(f"{name}.T", name)
            yield from [Formula.of(name, base)] * (base in names)


def _bases(meanings: Meanings, mentions: Sequence[Mention], ranges: Mapping[str, Range]) -> Iterator[Formula]:
    """A sum over the unit vectors takes in all of them."""
    cells = {
        (each.name, spelled(cell)) for each in mentions if each.word == "e" for cell in each.scripts.lower
    }
    for name, index in sorted(cells):
        if index in ranges and (size := spelled(ranges[index].last)).isalpha() and meanings.is_basis(name):
            yield Formula.of(f"{name}(1)", f"ones({size})")


def _solved(
    scope: Scope, meanings: Meanings, steps: Sequence[Formula], later: Sequence[Formula], readings: Readings
) -> Solution:
    """A name keeps the type of the first step that has it, so one that clashes is tried again, first."""

    def misfits(solution: Solution) -> list[Misfit]:
        return [each for each in solution.misfits if each.formula < len(steps)]

    found = solve(scope, [*steps, *later], meanings.candidates, _BUDGET, readings, _DENSITIES)
    clashes = [steps[each.formula] for each in misfits(found) if each.formula and each.error.code in _CLASHES]
    if len(clashes) not in (1, 2):
        return found
    reordered = [clashes[0], *(each for each in steps if each is not clashes[0]), *later]
    again = solve(scope, reordered, meanings.candidates, _BUDGET / 2, readings, _DENSITIES)
    return again if len(misfits(again)) < len(misfits(found)) else found


def _steps(
    formulas: Sequence[Surveyed], meanings: Meanings, excerpts: Sequence[Surveyed]
) -> Iterator[Formula]:
    """Of a step that does not fit, one side may yet fit by itself, or fit an earlier one."""
    chains: list[list[Part]] = []
    apart = {id(part) for each in excerpts for part in each.parts}
    for chain in (chain for formula in formulas for chain in formula.chains if chain):
        goes_on = chains and chain[0].side and chain[0].side.relation
        chains.append([*(chains.pop() if goes_on else []), *chain])
    for chain in chains:
        parts = [
            part for part in chain if part.row and part.side and part.side.relation not in ("in", "~", "?")
        ]
        formula = partial(
            _formula, meanings, tuple(meanings.own_indices(chain) if id(chain[0]) in apart else ())
        )
        if len(parts) == 1:
            yield formula(parts)
        for at, step in enumerate(pairwise(parts)):
            others = [[parts[at - 1], step[1]] if at else step[:1], step[1:]]
            yield replace(formula(step), fallbacks=tuple(map(formula, others)))


def _formula(meanings: Meanings, own: tuple[tuple[str, Candidate], ...], parts: Sequence[Part]) -> Formula:
    """The name with the least evidence comes last, and so gives way first."""
    sides = [part.side for part in parts if part.side]
    mentions = (each for part in reversed(parts) for each in part.mentions)
    names = dict.fromkeys(meanings.names[each] for each in mentions if each in meanings.names)
    ordered = sorted(
        filter(meanings.candidates.__contains__, names), key=lambda name: -meanings.weights[name]
    )
    return Formula(
        tuple(side.read for side in sides),
        sides[-1].span,
        tuple(ordered),
        insists=True,
        own=tuple(each for each in own if each[0] in names),
        length=sum(len(side.span.source) + _OVERHEAD for side in sides),
    )


def _facts(solution: Solution, meanings: Meanings, outcomes: Sequence[str]) -> Iterator[Fact]:
    types = {each.key: re.sub(r"^(positive|random real)", "real", each.type) for each in solution.solved}
    for each in solution.solved:
        fact = Fact("let", each.key, each.type, each.evidence)
        if each.name in meanings.opaque:
            variables = {name: types.get(name, "") for name in meanings.variables_in(each.name)}
            variables |= dict.fromkeys(opaque.outcomes_in(meanings.opaque[each.name][0], outcomes), "real")
            yield from opaque.opened(fact, meanings.opaque[each.name], variables)
        elif (hidden := meanings.hidden_variables(each.name)) and all(map(types.get, hidden)):
            yield from opaque.dependent(fact, {name: types[name] for name in hidden})
        elif meanings.is_basis(each.name):
            yield as_basis(fact)
        else:
            yield fact
