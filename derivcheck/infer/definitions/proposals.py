"""The sets of facts to try for one unit: with its names closed, and then with more and more of them open."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.infer.definitions import dependence, rules
from derivcheck.infer.definitions.densities import Implication
from derivcheck.infer.definitions.losses import is_term_of_loss, written_out
from derivcheck.infer.definitions.model import Closed, evened, name_of, reached
from derivcheck.infer.definitions.needs import Needs
from derivcheck.infer.definitions.pool import Equation
from derivcheck.infer.definitions.rules import Rule
from derivcheck.infer.definitions.sides import chains_of, is_probability
from derivcheck.infer.facts import Fact, declarations
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex.pieces import everything_in
from derivcheck.syntax.tree import Call, Name, Node
from derivcheck.text import InputError

_RETRIES = 2  # with other equations in place of those that cannot be read
_BUDGET = 700  # symbols whose types are solved for, after which no other reading is tried


class _Reading(NamedTuple):
    """Some equations, the declarations that fit them and the unit, and the rules that they then give."""

    equations: Sequence[Equation]
    closed: Closed
    rules: Sequence[Rule]


def _edges(equations: Sequence[Equation], closed: Closed) -> dict[str, list[str]]:
    """What each name reads. A family that was written with other indices meant something else there."""
    found: dict[str, list[str]] = {}
    for each in equations:
        kind = closed.scope.kind(each.name)
        own = each.arguments if kind == "function" else ()
        if kind != "family" or each.may_have(len(closed.ranges(each.name))):
            found.setdefault(each.name, []).extend(name for name in each.reads if name not in own)
    return found


class Proposer:
    def __init__(self, needs: Needs, survey: Survey, layout: Sequence[Fact]) -> None:
        self._needs, self._survey, self._layout = needs, survey, layout
        self._spent = 0
        self._alone = self._closed(needs.unit.displays)
        keys = (key for layer in needs.unit.declared for key, _ in (*layer.let, *layer.define))
        self._authors = {name for key in keys for name in re.findall(r"\w+", key.value)}
        self._unread: set[Equation] = set()
        self._full: dict[Equation, Equation] = {}

    def proposals(self) -> Iterator[list[Fact]]:
        yield from self._completed(_Reading(self._needs.nearest, self._alone, []), [])
        yield from self._by_model()
        yield from self._along_paths()
        yield from self._along_edges()
        nearest = self._nearest()
        yield from self._misfit_by_unit(nearest)
        # What comes later may belong to the next example, so it is opened last.
        place = self._needs.unit.displays[-1].place
        lasting = [
            e for e in nearest.equations if e.is_lasting and (self._needs.differentiates or not e.is_gradient)
        ]
        so_far = [each for each in nearest.equations if each.formula.place <= place or each in lasting]
        if so_far and len(so_far) < len(nearest.equations):
            found = [rule for rule in nearest.rules if rule.equation in so_far]
            yield from islice(self._selections(_Reading(so_far, nearest.closed, found)), 2)
        selections = self._selections(nearest)
        yield from islice(selections, 2)
        yield from self._shaped_by_definitions(nearest)
        yield from selections
        if any(rule.other for rule in nearest.rules):
            reread = [replace(rule, body=rule.other or rule.body) for rule in nearest.rules]
            yield from self._completed(nearest, reread)
        tried = [nearest.equations]
        repeated = {each for each in nearest.equations if self._has_others(each)}
        for passed, earliest in ((set[Equation](), True), (repeated, False)):
            equations = self._needs.chosen(self._unread | passed, earliest)
            if equations not in tried and self._spent < _BUDGET:
                tried.append(equations)
                yield from islice(self._selections(self._read(equations)), 2)
        yield from self._completed(nearest, nearest.rules, guessing=False)

    def _by_model(self) -> Iterator[list[Fact]]:
        """With only the densities, which hold whatever the data and the parameters are."""
        nearest = self._needs.nearest
        kept = [each for each in nearest if isinstance(each, Implication) or is_probability(each.head)]
        if any(isinstance(each, Implication) and each.name in self._needs.names for each in kept):
            reading = self._read(kept)
            yield from self._completed(reading._replace(equations=nearest), reading.rules)

    def _along_paths(self) -> Iterator[list[Fact]]:
        """With only what lies between the variables and what is differentiated, which is less to read."""
        needs = self._needs
        taken = self._derivatives(self._alone, [])
        losses, targets = dependence.losses(taken), {each.target for each in taken}
        for each in needs.nearest:
            if each.is_gradient:
                subjects, variables = each.slopes
                known = {dependence.subject(one, self._alone) for one in taken if one.target not in variables}
                losses |= known.intersection(subjects)
                targets.update(variables)
        edges = _edges([each for each in needs.nearest if each.name not in losses], self._alone)
        match list({each.by for each in taken}):
            case [Call(Name(name), (Name(place),))] if self._alone.scope.kind(
                place
            ) == "size" and not targets - {name}:
                edges.pop(name, None)  # nothing comes after the last layer
        between = {name for name, reads in edges.items() if targets.intersection(reached(reads, edges))}
        # A function on the way may be any, if the unit keeps its name.
        general = {read for name in between for read in edges[name]}.intersection(needs.names)
        between |= {each.name for each in needs.nearest if each.is_function} - losses - general
        needed = reached(needs.names, {name: edges.get(name, []) for name in between})
        kept = [each for each in needs.nearest if each.name in between and each.name in needed]
        if kept and len(kept) < len(needs.nearest) and targets:
            reading = self._read(kept, reordering=True)
            if len(reading.rules) == len(kept):
                yield from self._completed(reading._replace(equations=needs.nearest), reading.rules)

    def _misfit_by_unit(self, reading: _Reading) -> Iterator[list[Fact]]:
        """For want of a transpose, a unit may fit only shapes that its definitions do not."""
        if self._needs.differentiates and self._unread and self._spent < _BUDGET:
            forward = self._forward(self._needs.nearest)
            if {rule.name for rule in forward.rules} - {rule.name for rule in reading.rules}:
                yield from islice(self._selections(forward), 2)

    def _shaped_by_definitions(self, reading: _Reading) -> Iterator[list[Fact]]:
        """A wrong index misleads about the sizes, and then the right one would not fit."""
        equations = [rule.equation for rule in reading.rules if rule.equation and rule.indices]
        if equations and self._needs.differentiates and self._spent < _BUDGET:
            equations = [rule.equation for rule in reading.rules if rule.equation]
            yield from islice(
                self._selections(self._forward(equations)._replace(equations=reading.equations)), 1
            )

    def _written(self, equations: Sequence[Equation]) -> list[Written]:
        """A name that the unit uses as a value stays one, even if it was defined with arguments."""
        outside = (each for each in equations if each not in self._needs.own)
        return [self._in_full(each).written(not self._is_value(each.name)) for each in outside]

    def _is_value(self, name: str) -> bool:
        kind = self._alone.scope.kind(name)
        return kind in dependence.VALUES if kind else self._needs.differentiates and is_term_of_loss(name)

    def _in_full(self, equation: Equation) -> Equation:
        if equation not in self._full and equation not in self._needs.own and self._needs.differentiates:
            self._full[equation] = written_out(equation, self._is_value)
        return self._full.get(equation, equation)

    def _has_others(self, equation: Equation) -> bool:
        others = (each for each in self._needs.candidates(equation.name) if each not in self._unread)
        return any(
            each.member == equation.member and each.formula.place < equation.formula.place for each in others
        )

    def _closed(self, formulas: Sequence[Written]) -> Closed:
        sides = (side for each in formulas for chain in chains_of(each) for side in chain.sides)
        self._spent += sum(1 for side in sides for _ in everything_in(side.pieces))
        own = self._needs.unit.declared
        facts = self._survey.declare(formulas, (declarations(self._layout), *own) if self._layout else own)
        return Closed([*facts, *self._layout], own)

    def _nearest(self) -> _Reading:
        """The nearest definitions that can be read."""
        found: list[_Reading] = []
        for _ in range(_RETRIES + 1):
            equations = self._needs.chosen(self._unread)
            if found and (set(equations) <= set(found[-1].equations) or self._spent >= _BUDGET):
                break
            found.append(self._read(equations, reordering=not found))
            self._unread |= set(equations) - {rule.equation for rule in found[-1].rules}
        return max(found, key=lambda reading: len(reading.rules))

    def _read(self, equations: Sequence[Equation], reordering: bool = False) -> _Reading:
        """The unit settles the shapes first. If the definitions then do not fit, they may do so instead."""
        written, displays = self._written(equations), self._needs.unit.displays
        found = self._under(self._closed([*displays, *written]) if written else self._alone, equations)
        if reordering and written and len(found.rules) < len(equations) and self._spent < _BUDGET:
            other = self._forward(equations)
            if len(other.rules) > len(found.rules) and self._reads_as_well(other.closed, found.closed):
                found = other
        return self._reshaped(found)

    def _forward(self, equations: Sequence[Equation]) -> _Reading:
        """With the shapes that the definitions give, in the order of the notes."""
        # The parameter of a function says nothing of the name that has its letter.
        written = self._written(
            sorted(equations, key=lambda each: (each.named != each.head.pieces, each.formula.place))
        )
        return self._under(self._closed([*written, *self._needs.unit.displays]), equations)

    def _under(self, closed: Closed, equations: Sequence[Equation]) -> _Reading:
        if self._needs.differentiates or any(each.has_derivative for each in equations):
            closed = Closed(evened(closed.facts), closed.declared)
        found = (
            (each, rules.read(self._in_full(each), closed.scope, closed.vocabulary)) for each in equations
        )
        kept = (
            replace(rule, equation=each) for each, rule in found if rule and rule.name not in self._authors
        )
        general = (rule for rule in kept if not self._is_special(rule, closed))
        read = [rules.relayered(rule, self._needs.names, closed.scope) for rule in general]
        read = [rules.as_entries(rule, read) for rule in read]
        loose = {index for rule in read for index in rule.loose_indices(closed.scope)}
        if (fixed := closed.with_fixed(loose - self._needs.bound)) is not closed:
            other = self._under(fixed, equations)
            if len(other.rules) == len(read):  # no definition needed it to range
                return other
        return _Reading(equations, closed, read)

    def _is_special(self, rule: Rule, closed: Closed) -> bool:
        """Whether it would say of every step what another formula says of the last."""
        if rule.equation is None or rule.equation in self._needs.own:
            return False
        indices = (name for name in names_in(rule.key) if closed.scope.kind(name) in (None, "index"))
        return rule.equation.formula.is_of_one_member(indices)

    def _reshaped(self, reading: _Reading) -> _Reading:
        """A definition may give its name another shape than was guessed, if the unit reads no worse."""
        closed, settled = reading.closed, {rule.name for rule in reading.rules} | self._authors
        for each in reversed(reading.equations):
            if each.name not in settled and (rule := rules.read(each, closed.scope, closed.vocabulary, True)):
                with suppress(InputError):
                    other = closed.retyped(rule)
                    closed = other if self._reads_as_well(other, closed) else closed
        return reading if closed is reading.closed else self._under(closed, reading.equations)

    def _reads_as_well(self, new: Closed, old: Closed) -> bool:
        return self._fitting(new) >= max(self._fitting(old), 1)

    def _fitting(self, closed: Closed) -> int:
        """How many steps of the unit have a meaning."""
        count = 0
        for pair in (pair for pair in pairwise(self._needs.sides) if pair[1].relation):
            with suppress(InputError):
                left, right = (side.read(closed.vocabulary)[0] for side in pair)
                count += rules.fits(left, right, closed.scope)
        return count

    def _derivatives(self, closed: Closed, found: Sequence[Rule]) -> list[dependence.Derivative]:
        return list(dependence.derivatives([*(rule.body for rule in found), *self._trees(closed)], closed))

    def _trees(self, closed: Closed) -> list[Node]:
        """The sides of a unit that differentiates."""
        trees = []
        for side in self._needs.sides if self._needs.differentiates else ():
            with suppress(InputError):
                trees.append(side.read(closed.vocabulary)[0])
        return trees

    def _selections(self, reading: _Reading) -> Iterator[list[Fact]]:
        """What leads from the variables to the loss; with the loss; all; what the unit names; its subject."""
        closed, found = reading.closed, reading.rules
        edges = closed.edges(found)
        needed = reached(self._needs.names, edges)
        taken = self._derivatives(closed, [rule for rule in found if rule.name in needed])
        targets = {each.target for each in taken}
        losses, subjects = dependence.losses(taken), {dependence.subject(each, closed) for each in taken}
        inputs = {
            name for name in targets - subjects if targets.isdisjoint(reached(edges.get(name, ()), edges))
        }
        # One member of a family, as the last layer is, is not reached again through the others.
        members = Counter(by.function for by in {each.by for each in taken} if isinstance(by, Call))
        general = {r.name for r in found if any(rules.is_index(each, closed.scope) for each in r.params)}
        inputs |= {
            name
            for name in targets - subjects - general
            if members[Name(name)] == 1 and targets.intersection(reached([name], edges)) == {name}
        }
        deep = set(edges).difference(self._needs.names)
        shown = {
            name for name in (*self._needs.names, *targets) if closed.scope.kind(name) in dependence.VALUES
        }
        values = (name for name in edges if closed.scope.kind(name) in dependence.VALUES)
        inputs |= {name for name in values if targets and shown.isdisjoint(reached(edges[name], edges))}
        others = set(edges).difference(self._needs.names[:1])
        for shut in dict.fromkeys(map(frozenset, (losses | inputs, inputs, (), deep, others))):
            yield from self._completed(reading, [rule for rule in found if rule.name not in shut])

    def _along_edges(self) -> Iterator[list[Fact]]:
        """With only the formula of what is differentiated, if it reads the variable itself.

        Notes that also differentiate by the other names in that formula take each path by itself.
        """
        closed, nearest = self._alone, self._needs.nearest
        pieces = (piece for side in self._needs.sides for piece in everything_in(side.pieces))
        if {piece.content[0].text for piece in pieces if piece.content} >= {"d", r"\partial"}:
            return  # beside a partial derivative, one with `d` is total
        edges = _edges(nearest, closed)
        pairs = {(dependence.subject(each, closed), each.target) for each in self._derivatives(closed, [])}
        subjects, targets = {name for name, _ in pairs}, {target for _, target in pairs}
        if subjects & targets or not all(target in edges.get(name, ()) for name, target in pairs):
            return
        held = {
            other
            for name, target in pairs
            for other in edges[name]
            if other != target and target in reached([other], edges)
        }
        if held and held <= self._needs.varied - subjects:
            needed = set(reached(self._needs.names, edges, held | targets)) - held - targets
            reading = self._read([each for each in nearest if each.name in needed])
            yield from self._completed(reading._replace(equations=[]), reading.rules, guessing=False)

    def _completed(
        self, reading: _Reading, found: Sequence[Rule], guessing: bool = True
    ) -> Iterator[list[Fact]]:
        """The facts with those rules, but for any that turn out circular or meaningless."""
        closed, trees = reading.closed, self._trees(reading.closed)
        written = _edges([each for each in reading.equations if not each.has_derivative], closed)
        while True:
            needed = reached(self._needs.names, closed.edges(found))
            found = [rule for rule in found if rule.name in needed]
            graph = dependence.Dependence(closed, found, written)
            graph.take(list(dependence.derivatives([*(r.body for r in found), *trees], closed)), guessing)
            if graph.is_cut:
                return
            try:
                arbitrary, functions = graph.arbitrary(self._needs.is_entrywise)
                facts = closed.opened([*found, *arbitrary], functions)
            except InputError:
                return
            edges = closed.edges([*found, *arbitrary])
            if not (faulty := set(closed.faulty(facts, edges))):
                yield [*self._marked(facts), *dependence.orders(trees, closed)]
                return
            if not (culprits := [name for name in needed if name in faulty & {rule.name for rule in found}]):
                return
            # A fault spreads to all that read the name, so the furthest from the unit is dropped first.
            _, _, worst = min(
                (len(faulty.intersection(reached([name], edges))), -at, name)
                for at, name in enumerate(culprits)
            )
            found = [rule for rule in found if rule.name != worst]

    def _marked(self, facts: list[Fact]) -> list[Fact]:
        """With the sign of each step that only states what a name is."""
        for equation in self._needs.stated:
            free = [
                at for at, fact in enumerate(facts) if fact.section in ("let", "define") and not fact.stated
            ]
            own = [at for at in free if name_of(facts[at]) == equation.name]
            for at in (own or free)[:1]:
                facts[at] = replace(facts[at], stated=equation.sign)
        return facts
