r"""Finds which formulas define, and which of them a unit needs.

After `z = wx + b`, the unit `\frac{dL}{dw} = \frac{dL}{dz} x` is read with `z: w*x + b` and `L: F_L(z)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from derivcheck.infer.definitions import dependence, rules
from derivcheck.infer.definitions.model import ARBITRARY, Closed, name_of, reached
from derivcheck.infer.definitions.pool import Equation, Pool, chains_of, differentiates, is_written_out
from derivcheck.infer.definitions.rules import Rule
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit
from derivcheck.sources.notes.qualifiers import starts_afresh
from derivcheck.syntax.tree import Node
from derivcheck.text import InputError

MAX_OPENED = 12
_MEANINGS = 3  # how many definitions of one name are tried
_MEMBERS = 4


class Definitions:
    def __init__(self, outline: Outline, survey: Survey) -> None:
        self._outline, self._survey = outline, survey

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self._outline, self._survey)

    def proposals(self, unit: Unit) -> Iterator[list[Fact]]:
        """A few complete sets of facts, cheapest first."""
        seen = set()
        for facts in _Needs(unit, self._pool, self._survey).proposals():
            if (said := frozenset((f.section, f.key, f.value, f.stated) for f in facts)) not in seen:
                seen.add(said)
                yield facts

    def unopened(self, unit: Unit, facts: Sequence[Fact]) -> set[str]:
        """The names that the unit reaches and the notes define, and these facts do not."""
        return _Needs(unit, self._pool, self._survey).unopened(facts)


class _Needs:
    """What one unit needs of the pool."""

    def __init__(self, unit: Unit, pool: Pool, survey: Survey) -> None:
        self.unit, self.pool, self.survey = unit, pool, survey
        self.sides = [side for each in unit.displays for chain in chains_of(each) for side in chain.sides]
        self.names = list(dict.fromkeys(name for each in unit.displays for name in survey.names(each)))
        self.own = pool.within(unit)
        self.stated = [each for each in self.own if self._states(each)]
        self.differentiates = any(differentiates(side.pieces) for side in self.sides)

    def _states(self, equation: Equation) -> bool:
        """Whether it gives its name a meaning, and so claims nothing."""
        if equation.is_update or equation.is_derived:
            return equation.is_update
        if equation.name in equation.reads and not equation.is_recursive:
            return False
        passage = equation.formula.passage
        is_anew = equation.is_naming or bool(passage and starts_afresh(passage.line.prose[0]))
        return is_anew and equation.head is equation.chain.sides[0] or not self.pool.before(equation)

    def candidates(self, name: str) -> list[Equation]:
        """The equations that may define the name here, the likeliest first."""
        stated = [each for each in self.stated if each.name == name and not each.is_update]
        claimed = [each for each in self.own if each.name == name and each not in self.stated]
        found = self.pool.near(name, self.unit)
        if claimed:  # a later line may only repeat the claim
            found = [each for each in found if each.formula.place < self.unit.displays[0].place]
        found = [*stated, *(each for each in found if all(each.member != own.member for own in stated))]
        is_worked = not self.differentiates and any(map(is_written_out, self.sides))
        return [
            each
            for each in found
            if each in stated or is_worked or not each.is_example
            if name not in each.reads or each.is_recursive
            # At a solution a gradient is 0, and so is any multiple of it.
            if not (each.is_derived and self.differentiates)
        ]

    def chosen(self, meaning: int) -> list[Equation]:
        """An equation for each name that the unit reaches, and for each of its numbered members."""
        names, found = list(self.names), list[Equation]()
        for name in names:
            by_member: dict[str, list[Equation]] = {}
            for each in self.candidates(name):
                alike = by_member.setdefault(each.member, [])
                alike += [] if any(each.body.pieces == other.body.pieces for other in alike) else [each]
            for alike in list(by_member.values())[:_MEMBERS]:
                # The first statement comes second, since the nearest may be a derived form.
                found.append(each := [alike[0], alike[-1], alike[min(1, len(alike) - 1)]][meaning])
                names += [other for other in each.reads if other not in names]
            if len(found) >= MAX_OPENED:
                break
        return found

    def unopened(self, facts: Sequence[Fact]) -> set[str]:
        defining = [fact for fact in facts if fact.section == "define"]
        opened = {name_of(fact) for fact in defining if fact.evidence.reason != ARBITRARY}
        edges = {each.name: list(each.reads) for each in self.chosen(0) if each.name in opened}
        heads = {each.name for each in self.own}
        names = {
            name for name in reached(self.names, edges) if name in heads or self.pool.near(name, self.unit)
        }
        guessed = [fact for fact in facts if fact.section == "let" and fact.evidence.reason == ARBITRARY]
        arrays = {name_of(fact).removeprefix("F_") for fact in guessed if not fact.value.endswith("-> real")}
        return (names | arrays) - opened

    def proposals(self) -> Iterator[list[Fact]]:
        alone = Closed(self.survey.declare(self.unit.displays, self.unit.declared), self.unit.declared)
        nearest = self.chosen(0)
        yield from self._completed(alone, [], nearest)
        tried: list[list[Equation]] = [[]]
        unguessed: list[tuple[Closed, Sequence[Rule], Sequence[Equation]]] = []
        for meaning in range(_MEANINGS):
            if (equations := self.chosen(meaning) if meaning else nearest) in tried:
                continue
            tried.append(equations)
            closed = self._declared(equations, alone)
            found = [
                rule for each in equations if (rule := rules.read(each, closed.scope, closed.vocabulary))
            ]
            found = [rule for rule in found if not self._is_declared(rule.name)]
            for selection in self._selections(closed, found):
                yield from self._completed(closed, selection, equations)
            unguessed.append((closed, found, equations))
        for each in unguessed[:1] or [(alone, [], nearest)]:
            yield from self._completed(*each, guessing=False)

    def _is_declared(self, name: str) -> bool:
        """By the author, whose word stands."""
        keys = (key for layer in self.unit.declared for key, _ in (*layer.let, *layer.define))
        return any(
            name in key.value.replace(",", " ").replace("(", " ").replace("[", " ").split() for key in keys
        )

    def _declared(self, equations: Sequence[Equation], alone: Closed) -> Closed:
        """A name that the unit uses as a value stays one, even if it was defined with arguments."""
        outside = [each for each in equations if each not in self.own]
        if not outside:
            return alone
        written = [
            each.written(alone.scope.kind(each.name) not in ("variable", "family")) for each in outside
        ]
        return Closed(
            self.survey.declare([*self.unit.displays, *written], self.unit.declared), self.unit.declared
        )

    def _trees(self, closed: Closed) -> Iterator[Node]:
        for side in self.sides:
            with suppress(InputError):
                yield side.read(closed.vocabulary)[0]

    def _selections(self, closed: Closed, found: Sequence[Rule]) -> Iterator[Sequence[Rule]]:
        """Without the loss, if it is differentiated by several names; all; and those of the unit's own names."""
        taken = list(dependence.derivatives([*self._trees(closed), *(rule.body for rule in found)], closed))
        targets = {each.target for each in taken}
        by: dict[str, set[Node]] = {}
        for each in taken:
            by.setdefault(dependence.subject(each, closed), set()).add(each.by)
        losses = {name for name, variables in by.items() if len(variables) > 1 and name not in targets}
        yield [rule for rule in found if rule.name not in losses]
        yield found
        yield [rule for rule in found if rule.name in self.names and rule.name not in targets - by.keys()]

    def _completed(
        self, closed: Closed, found: Sequence[Rule], equations: Sequence[Equation], guessing: bool = True
    ) -> Iterator[list[Fact]]:
        """The facts with those rules, but for any that turn out circular or meaningless."""
        written: dict[str, list[str]] = {}
        for equation in equations:
            if not equation.has_derivative:
                written.setdefault(equation.name, []).extend(equation.reads)
        trees = list(self._trees(closed)) if self.differentiates or found else []
        while True:
            needed = reached(self.names, closed.edges(found))
            found = [rule for rule in found if rule.name in needed]
            graph = dependence.Dependence(closed, found, written)
            graph.take(list(dependence.derivatives([*trees, *(r.body for r in found)], closed)), guessing)
            try:
                arbitrary, functions = graph.arbitrary()
                facts = closed.opened([*found, *arbitrary], functions)
            except InputError:
                return
            faulty = closed.faulty(facts, dict.fromkeys(rule.name for rule in (*found, *arbitrary)))
            if not faulty:
                yield self._marked(facts)
                return
            # A fault spreads to all that read the name, so the furthest from the unit is dropped first.
            edges = closed.edges([*found, *arbitrary])
            culprits = [name for name in needed if name in faulty and any(r.name == name for r in found)]
            if not culprits:
                return
            worst = min(reversed(culprits), key=lambda name: len(set(reached([name], edges)) & set(faulty)))
            found = [rule for rule in found if rule.name != worst]

    def _marked(self, facts: list[Fact]) -> list[Fact]:
        """With the sign of each step that only states what a name is."""
        for equation in self.stated:
            free = (
                at for at, fact in enumerate(facts) if fact.section in ("let", "define") and not fact.stated
            )
            places = sorted(free, key=lambda at: name_of(facts[at]) != equation.name)
            for at in places[:1]:
                facts[at] = replace(facts[at], stated=equation.sign)
        return facts
