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
from derivcheck.infer.consequences import Search
from derivcheck.infer.definitions import Definitions
from derivcheck.infer.facts import Fact, declarations
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.provisos import domain_of, domain_of_definitions
from derivcheck.infer.solutions import seeks_a_zero
from derivcheck.infer.suppositions import Suppositions
from derivcheck.infer.trials import DEFINITION, Finding, Trial
from derivcheck.judge import scanning
from derivcheck.judge.steps import judge_step
from derivcheck.results import Hint, Judgement

_MAX_PROPOSALS = 6
_MAX_STARTS = 3  # of those, the ones whose steps are tried with suppositions and repairs
_MAX_RESTATEMENTS = 2  # proposals in which definitions are claims, after the one that opens nothing
_MAX_RESTATED = 3  # steps of such a unit. A longer chain is checked without its first link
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
        before = self.findings[at - 1] if at else None
        follows = before and before.step.entry is finding.step.start and attempt.found.verdict == "refuted"
        if before and follows and before.is_mistake:
            return scanning.unchecked(attempt.found, "this starts from the mistake before it"), ()
        if not finding.is_mistake:
            is_miswritten = scanning.lacks_a_bracket(step, attempt.trial.texts)
            reason = finding.excuse or attempt.doubt
            return attempt.found if is_miswritten else scanning.unchecked(attempt.found, reason), ()
        found = scanning.accused(
            attempt.step, attempt.repair.hint if attempt.repair else None, attempt.trial.recalls
        )
        hints = hints_for(attempt.step, found) if found.verdict != "unchecked" else ()
        return scanning.unless_meant_otherwise(found, hints)


def _proved(findings: Sequence[Finding]) -> int:
    return sum(each.is_proved for each in findings)


def _decided(findings: Sequence[Finding]) -> int:
    return sum(each.is_proved or each.is_mistake for each in findings)


def _undecided(findings: Sequence[Finding]) -> int:
    return sum((each.is_open or each.is_unread) and not each.is_mistake for each in findings)


def _rank(findings: Sequence[Finding]) -> tuple[int, int]:
    return _proved(findings), -sum(each.is_unread for each in findings)


def _is_settled(findings: Sequence[Finding]) -> bool:
    return not any(each.is_open or each.is_unread or each.may_restate_optimum for each in findings)


def _is_explained(findings: Sequence[Finding]) -> bool:
    """Whether steps are proved, and none is left but mistakes."""
    return _proved(findings) > 0 and all(
        each.is_mistake for each in findings if each.is_open or each.is_unread
    )


def _has_one_slip(trial: Trial) -> bool:
    """With every definition open, and several steps proved, no other reading is worth its proofs."""
    left = [each for each in trial.findings if each.is_open or each.is_unread]
    return not trial.unopened and len(left) == 1 and _proved(trial.findings) > 2 and left[0].is_mistake


def _cleared(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """A step that holds or is accounted for under another interpretation is no mistake."""
    cleared = {each.step.position for each in others if each.is_innocent}
    excuse = "this holds or fails by how its names are read: declare them"
    return [
        replace(each, excuse=excuse) if each.step.position in cleared and each.is_mistake else each
        for each in findings
    ]


class Interpreter:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.survey = Survey(outline)
        self.definitions = Definitions(outline, self.survey)
        self._suppositions = Suppositions(outline, self.survey)
        self._assumptions = Assumptions(outline)
        # Each by the place of its unit.
        self._trials: dict[int, list[Trial]] = {}
        self._widened: dict[int, Trial] = {}
        self._found: dict[tuple[int, int], Sequence[Finding]] = {}  # and by its depth

    def interpret(self, unit: Unit) -> Interpretation:
        findings = self._findings(unit, _MAX_DEPTH)
        trial = findings[0].attempt.trial if findings else self._proposed(unit)[0]
        used = (each.attempt for each in findings if each.is_proved or each.is_mistake)
        supposed = [one for each in used for one in each.supposed]
        if any(each.is_derived for each in supposed):
            # An equation may tie down a name, whose domain is then no longer taken for granted.
            proved = [each.step for each in findings if each.is_proved]
            supposed += [one for step in proved for one in (*domain_of(step), *domain_of_definitions(step))]
        added = {each.condition: each.fact for each in supposed}
        facts = [*trial.facts, *added.values()]
        return Interpretation(facts, self.outline.steps(unit, facts) if added else trial.steps, findings)

    def _findings(self, unit: Unit, depth: int) -> list[Finding]:
        earlier = partial(self._findings_in, depth=depth - 1)
        search = Search(self._suppositions, self._assumptions, earlier)
        results: list[list[Finding]] = []
        for trial in self._starts(unit):
            # Repairs are costly, and of no use in a reading that proves less than another.
            quick = replace(search, suspects_left=0).findings(trial) if results else []
            is_behind = _proved(quick) < max(map(_proved, results), default=0)
            results.append(found := quick if is_behind else search.findings(trial))
            if not is_behind and _is_explained(found):
                break
        others = [each for found in (*results, *(t.findings for t in self._proposed(unit))) for each in found]
        most = max(map(_proved, results))
        tied = [_cleared(found, others) for found in results if _proved(found) == most]
        best = max(
            tied, key=lambda found: (any(each.is_mistake for each in found), _rank(found), -_undecided(found))
        )
        return self._as_results(unit, best, search) or best

    def _as_results(self, unit: Unit, defining: Sequence[Finding], search: Search) -> list[Finding] | None:
        """With what seemed to be definitions as claims, if that decides more and leaves no more open."""
        is_short = len(defining) <= _MAX_RESTATED and not any(each.is_mistake for each in defining)
        if not (is_short and any(each.given == DEFINITION for each in defining)):
            return None
        trials: list[Trial] = []
        for facts in islice(self.definitions.restatements(unit), 1, 1 + _MAX_RESTATEMENTS):
            trials.append(self._trial(unit, facts, facts))
            if _is_settled(trials[-1].findings):
                break
        ranked = sorted(trials, key=lambda each: (*_rank(each.findings), -len(each.unopened)), reverse=True)
        hopeful = (
            each for each in ranked[:1] if sum(f.is_open for f in each.findings) <= _undecided(defining) + 1
        )
        for found in map(search.findings, hopeful):
            # A row that is proved would seem to vouch for another that is still taken on trust.
            is_whole = any(f.is_mistake for f in found) or all(f.given != DEFINITION for f in found)
            if (
                is_whole
                and _decided(found) > _decided(defining)
                and _undecided(found) <= _undecided(defining)
            ):
                return found
        return None

    def _starts(self, unit: Unit) -> Iterator[Trial]:
        """The best proposals that differ in an open step, the first, and one that fits the unit before."""
        trials = self._proposed(unit)
        ranked = sorted(trials, key=lambda each: (*_rank(each.findings), -len(each.unopened)), reverse=True)
        starts: list[Trial] = []
        for trial in (each for each in ranked if _proved(each.findings) == _proved(ranked[0].findings)):
            if len(starts) < _MAX_STARTS and not any(map(trial.leaves_the_same, starts)):
                starts.append(trial)
        yield from dict.fromkeys((*starts, trials[0]))
        # Wrong shapes may fit a step that lacks a transpose, and so rank higher than the right ones.
        misshapen = (each for each in ranked if any(f.is_unread and f.is_mistake for f in each.findings))
        yield from islice(misshapen, 1)
        previous, zeroed = self._suppositions.previous(unit), self._suppositions.zeroed(unit)
        if zeroed:
            yield self._beside(unit, zeroed)
        elif objective := self._suppositions.optimised(unit):
            yield self._beside(unit, [objective])
        elif previous and (seeks_a_zero(unit) or self._may_tell(previous, ranked[0])):
            yield self._beside(unit, [previous])

    def _may_tell(self, previous: Unit, best: Trial) -> bool:
        """Whether it says something that neither holds by itself nor was opened as a definition."""
        first = self.survey.names(previous.displays[0])[:1]
        return not best.unopened.isdisjoint(first) or not _is_settled(self._proposed(previous)[-1].findings)

    def _beside(self, unit: Unit, others: Sequence[Unit]) -> Trial:
        if (place := unit.displays[0].place) not in self._widened:
            closed = self._proposed(unit)[0]
            layout = [fact for fact in closed.facts if fact.section == "layout"]
            formulas = tuple(display for each in (unit, *others) for display in each.displays)
            declared = (declarations(layout), *unit.declared)
            facts = self.definitions.as_usual([*self.survey.declare(formulas, declared), *layout], unit)
            is_same = {(f.key, f.value) for f in facts} == {(f.key, f.value) for f in closed.facts}
            self._widened[place] = closed if is_same else self._trial(unit, facts, closed.facts)
        return self._widened[place]

    def _proposed(self, unit: Unit) -> list[Trial]:
        """As far as the first that leaves no step. Definitions seldom make a step readable."""
        if (place := unit.displays[0].place) not in self._trials:
            trials = []
            for facts in islice(self.definitions.proposals(unit), _MAX_PROPOSALS):
                trials.append(self._trial(unit, facts, facts))
                is_unreadable = trials[1:] and not any(
                    f.is_open or f.may_restate_optimum for each in trials for f in each.findings
                )
                if is_unreadable or _is_settled(trials[-1].findings) or _has_one_slip(trials[-1]):
                    break
            if not trials:
                closed = self.survey.declare(unit.displays, unit.declared)
                trials.append(self._trial(unit, closed, closed))
            self._trials[place] = trials
        return self._trials[place]

    def _trial(self, unit: Unit, facts: Sequence[Fact], stating: Sequence[Fact]) -> Trial:
        stated = {fact.stated.position for fact in stating if fact.stated}
        return Trial(self.outline, unit, facts, stated, self.definitions.unopened(unit, facts))

    def _findings_in(self, unit: Unit, depth: int) -> Sequence[Finding]:
        if depth >= 0 and (key := (unit.displays[0].place, depth)) not in self._found:
            self._found[key] = self._findings(unit, depth)
        return self._found.get((unit.displays[0].place, depth), ())
