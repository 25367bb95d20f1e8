"""What one step may rest on, and the few groups of it that are worth a try.

For `b = y - a*x` those are the nearest equation with these names, and then that with its other names put in.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.infer import relevance, spectra, suppositions
from derivcheck.infer.assumptions import Assumptions
from derivcheck.infer.cases import cases_of
from derivcheck.infer.provisos import divisors_of, domain_of, domain_of_definitions, domain_of_slope
from derivcheck.infer.shifts import aligned
from derivcheck.infer.suppositions import Supposition
from derivcheck.infer.trials import Attempt
from derivcheck.infer.values import values_in
from derivcheck.judge import scanning
from derivcheck.syntax.tree import For, Name, Node

_MAX_TOGETHER = 5  # suppositions of one kind
_MAX_REPAIRED = 3  # equations under which a slip is looked for


class Grounds:
    def __init__(self, alone: Attempt, before: Sequence[Supposition], assumptions: Assumptions) -> None:
        self.alone, self.is_refuted = alone, alone.found.verdict == "refuted"
        step, unit = alone.trial.steps[alone.at], alone.trial.unit
        self._step, self._domain = step, [*domain_of(step), *assumptions.bounds(unit, step)]
        cases = cases_of(step, unit, alone.trial.outline)
        self._other_case = cases[1:]
        before = [one for each in before for one in aligned(each, step)] if self.is_refuted else []
        self._near, self._usual, self._equations = (
            self._few(group)
            for group in (
                [*suppositions.beside(step), *values_in(step)] or cases[:1],
                chain(assumptions.usual(unit, step), spectra.properties(step, unit, alone.trial.outline)),
                relevance.relevant(step, before),
            )
        )
        self._before = before

        # That a matrix is invertible helps only to solve an equation.
        self._telling = [each for each in self._usual if "det" not in names_in(each.condition)]
        is_assumed = any(
            {"independent", "Cov"}.intersection(names_in(each.condition)) for each in self._usual
        )
        self.lacks_independence = not is_assumed and assumptions.may_be_independent(unit, step)

    def _few(self, group: Iterable[Supposition]) -> list[Supposition]:
        others = (each for each in group if {*each.sides} != {*self._step.sides})
        return _distinct(islice(others, _MAX_TOGETHER))

    def _explaining(self, equations: Sequence[Supposition]) -> Iterator[Sequence[Supposition]]:
        """The groups of earlier equations that account for the names of the step, the smallest first."""
        step, likeliest = self._step, relevance.most_alike(equations, self._step)
        for group in (
            likeliest,
            self._few(relevance.substitutions(step, self._before)),
            self._few((*likeliest, *relevance.substitutions(step, self._before, likeliest))),
            equations[:1],
            [*self._near, *equations],
        ):
            if relevance.may_explain(group, step):
                yield group

    def under(self, group: Sequence[Supposition]) -> Attempt:
        step, derived = self._step, [each for each in group if each.is_derived]
        is_solved = derived or step.role.premises
        is_general = any(isinstance(each.condition, For) for each in derived)
        unsaid = [*relevance.identified(step, derived), *divisors_of(step, is_general)] if is_solved else []
        unsaid += [one for each in derived if each.is_zeroed for one in domain_of_slope(each.condition, step)]
        return self.alone.trial.attempt(self.alone.at, _distinct((*self._domain, *unsaid, *group)))

    def to_prove(self) -> Iterator[Attempt]:
        step, near, usual, equations = self._step, self._near, self._usual, self._equations
        if self.is_refuted:
            groups = [
                *([each] for each in self._telling[:2]),
                *self._explaining(equations),
                *[[*near, *usual, *equations]] * bool(usual),
            ]
        else:
            groups = [[*near, *domain_of_definitions(step)], [*near, *usual]]
        # That something is not 0 cannot remove a counterexample.
        has_signs = any(not suppositions.is_nonzero(each.condition) for each in self._domain)
        alone = [list[Supposition]()] if has_signs or step.role.premises or not self.is_refuted else []
        attempts = self._attempts([*alone, *filter(None, (near, self._other_case, *groups))])
        return (each for each in attempts if each.supposed)

    def to_repair(self) -> Iterator[Attempt]:
        step, steps, usual = self._step, self.alone.trial.steps, self._telling[:1]
        asides = [e for e in self._equations if e.index is not None and suppositions.is_aside(steps[e.index])]
        solvable = [each for each in self._equations if each not in asides and _has_points(each, step)]
        likely = (
            group
            for group in self._explaining(solvable)
            if len(group) <= _MAX_REPAIRED
            and all(each.is_derived and _has_points(each, step) for each in group)
            and any(relevance.is_applied(each, step) for each in group)
        )
        derived = [*asides, *next(likely, ())]
        groups = (usual, derived, [*usual, *derived])
        return self._attempts([self._near, *filter(None, groups)])

    def _attempts(self, groups: Sequence[Sequence[Supposition]]) -> Iterator[Attempt]:
        distinct = {tuple(each.condition for each in group): group for group in groups}
        return map(self.under, distinct.values())


def _distinct(found: Iterable[Supposition]) -> list[Supposition]:
    first: dict[Node, Supposition] = {}
    for each in found:
        first.setdefault(each.condition, each)
    return list(first.values())


def _has_points(equation: Supposition, step: Step) -> bool:
    """None are found where derivatives of arbitrary functions must agree."""
    match equation.sides:
        case (Name(name), _) if step.scope.kind(name) == "variable":
            return True
    mentions = step.entry.setting.vocabulary.mentions
    read = {other for name in names_in(equation.condition) for other in (name, *mentions(name))}
    is_arbitrary = any(step.scope.kind(name) in ("function", "function family") for name in read)
    return not (is_arbitrary and scanning.differentiates(equation.condition))
