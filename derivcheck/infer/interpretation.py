"""Chooses the facts under which a unit is read: those that prove most of its steps.

Each proposal of `definitions` gets a glance. A step that is left is then tried with the equations before it
and the usual assumptions, and one that still fails is searched for a repair.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from derivcheck.discourse.steps.step import Step
from derivcheck.hints import hints_for
from derivcheck.infer.assumptions import Assumptions
from derivcheck.infer.consequences import Search, is_wrong
from derivcheck.infer.definitions import Definitions
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.suppositions import Suppositions
from derivcheck.infer.trials import Finding, Trial
from derivcheck.judge import scanning
from derivcheck.judge.steps import judge_step
from derivcheck.results import Hint, Judgement
from derivcheck.text import Position

_MAX_PROPOSALS = 6
_MAX_DEPTH = 2  # how far back the lines that a step rests on are checked in turn


@dataclass(frozen=True)
class Interpretation:
    """`steps` are the unit's under `facts`, as `verify` would read them."""

    facts: Sequence[Fact]
    steps: Sequence[Step]
    findings: Sequence[Finding] = field(repr=False)

    def judged(self, step: Step) -> tuple[Judgement, tuple[Hint, ...]]:
        at = self.steps.index(step)
        finding, attempt = self.findings[at], self.findings[at].attempt
        if finding.given:
            return scanning.given(finding.given), ()
        if finding.is_proved:
            return scanning.unchecked(attempt.found if step is finding.step else judge_step(step)), ()
        if not finding.is_mistake:
            return scanning.unchecked(attempt.found, finding.excuse), ()
        before = self.findings[at - 1] if at else None
        if before and before.step.entry is finding.step.start and before.is_mistake:
            return scanning.unchecked(attempt.found, "this starts from the mistake before it"), ()
        found = scanning.accused(attempt.step)
        hints = hints_for(attempt.step, found) if found.verdict == "refuted" else ()
        return scanning.unless_meant_otherwise(found, hints)


def _proved(findings: Sequence[Finding]) -> int:
    return sum(each.is_proved for each in findings)


def _rank(findings: Sequence[Finding]) -> tuple[int, int]:
    return _proved(findings), -sum(each.step.error is not None for each in findings)


def _is_complete(findings: Sequence[Finding]) -> bool:
    return all(each.is_proved or each.step.skip is not None for each in findings)


class Interpreter:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.survey = Survey(outline)
        self.definitions = Definitions(outline, self.survey)
        self._suppositions = Suppositions(outline, self.survey)
        self._assumptions = Assumptions(outline)
        self._trials: dict[int, list[Trial]] = {}
        self._widened: dict[int, list[Trial]] = {}
        self._mistakes: dict[tuple[int, int], Position | None] = {}

    def interpret(self, unit: Unit) -> Interpretation:
        if not (findings := self._findings(unit, _MAX_DEPTH)):
            return Interpretation(self._proposed(unit)[0].facts, (), ())
        trial = findings[0].attempt.trial
        used = (each.attempt for each in findings if each.is_proved or each.is_mistake)
        added = {one.condition: one.fact for each in used for one in each.supposed}
        facts = [*trial.facts, *added.values()]
        return Interpretation(facts, self.outline.steps(unit, facts) if added else trial.steps, findings)

    def _findings(self, unit: Unit, depth: int) -> list[Finding]:
        search = Search(self._suppositions, self._assumptions, partial(self._mistake_in, depth=depth - 1))
        results = []
        for trial in self._starts(unit):
            results.append(search.findings(trial))
            if _is_complete(results[-1]):
                return results[-1]
        # A step that holds or is accounted for under one interpretation is no mistake under another.
        plain = (each for trial in self._proposed(unit) for each in trial.findings if not each.given)
        cleared = {
            each.step.position
            for each in (*plain, *(each for findings in results for each in findings))
            if each.excuse
            or each.given not in ("", "a definition")
            or not each.given
            and each.attempt.found.verdict in ("proved", "unknown")
        }
        most, excuse = max(map(_proved, results)), "this holds or fails by how its names are read"
        tied = [
            [
                replace(each, excuse=excuse) if each.step.position in cleared and each.is_mistake else each
                for each in row
            ]
            for row in results
            if _proved(row) == most
        ]
        return max(tied, key=lambda findings: (any(each.is_mistake for each in findings), _rank(findings)))

    def _starts(self, unit: Unit) -> Iterator[Trial]:
        """The best proposal, the one with its names closed, and one that can read the unit before too."""
        trials = self._proposed(unit)
        yield from dict.fromkeys((max(reversed(trials), key=lambda each: _rank(each.findings)), trials[0]))
        if (place := unit.displays[0].place) not in self._widened:
            previous = self._suppositions.previous(unit)
            facts = (
                self.survey.declare((*unit.displays, *previous.displays), unit.declared) if previous else []
            )
            is_new = facts and {(f.key, f.value) for f in facts} != {
                (f.key, f.value) for f in trials[0].facts
            }
            self._widened[place] = [self._trial(unit, facts)] if is_new else []
        yield from self._widened[place]

    def _proposed(self, unit: Unit) -> list[Trial]:
        """As far as the first that proves every step."""
        if (place := unit.displays[0].place) not in self._trials:
            trials = []
            for facts in islice(self.definitions.proposals(unit), _MAX_PROPOSALS):
                trials.append(self._trial(unit, facts))
                if _is_complete(trials[-1].findings):
                    break
            self._trials[place] = trials
        return self._trials[place]

    def _trial(self, unit: Unit, facts: Sequence[Fact]) -> Trial:
        return Trial(self.outline, unit, facts, self.definitions.unopened(unit, facts))

    def _mistake_in(self, unit: Unit, depth: int) -> Position | None:
        if depth < 0:
            return None
        if (key := (unit.displays[0].place, depth)) not in self._mistakes:
            wrong = filter(is_wrong, self._findings(unit, depth))
            self._mistakes[key] = next((each.step.position for each in wrong), None)
        return self._mistakes[key]
