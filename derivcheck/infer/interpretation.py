"""Chooses the facts under which a unit is read: those that prove most of its steps.

Each proposal of `definitions` gets a glance. A step that is left is then tried with the equations before it
and the usual assumptions, and one that still fails is searched for a repair.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from derivcheck.discourse.steps.step import Step, assuming
from derivcheck.elaborate.declarations.declaration import is_zero, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.hints import hints_for
from derivcheck.infer import suppositions
from derivcheck.infer.assumptions import Assumptions, domain_of
from derivcheck.infer.definitions import Definitions
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.suppositions import Supposition, Suppositions
from derivcheck.judge import scanning
from derivcheck.judge.steps import judge_step
from derivcheck.results import Hint, Judgement
from derivcheck.sources.notes.qualifiers import poses_equation
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Name, walk
from derivcheck.text import Position

_DERIVATIVES = (Name("diff"), Name("partial"), Name("grad"))
_MAX_PROPOSALS = 6
_MAX_SINGLY = 8  # suppositions that one step tries one at a time
_MAX_TOGETHER = 5
_MAX_GLANCES = 120  # under suppositions, for one unit


@dataclass(eq=False)
class _Finding:
    """What became of one step, under its own suppositions."""

    step: Step
    found: Judgement
    supposed: Sequence[Supposition] = ()
    given: str = ""  # why it claims nothing
    excuse: str = ""  # why it is neither proved nor accused
    is_cleared: bool = False
    unopened: frozenset[str] = frozenset()

    @property
    def is_proved(self) -> bool:
        return self.found.verdict == "proved" and not (self.given or self.excuse)

    @property
    def is_open(self) -> bool:
        return self.found.verdict in ("refuted", "tested", "unknown") or self.found.diagnostic == "vacuous"

    @cached_property
    def suspicion(self) -> scanning.Suspicion:
        fails = self.found.diagnostic == "false" and not (self.given or self.excuse or self.is_cleared)
        hints = hints_for(self.step, self.found, only_proved=True) if fails else ()
        return scanning.Suspicion(self.step, hints, self.unopened, bool(self.supposed))

    @property
    def is_mistake(self) -> bool:
        return not (self.given or self.is_cleared) and self.suspicion.is_evidence


@dataclass(frozen=True)
class Interpretation:
    """`steps` are the unit's under `facts`, as `verify` would read them."""

    facts: Sequence[Fact]
    steps: Sequence[Step]
    findings: Sequence[_Finding] = field(repr=False)

    def judged(self, step: Step) -> tuple[Judgement, tuple[Hint, ...]]:
        at = self.steps.index(step)
        finding = self.findings[at]
        if finding.given:
            return scanning.given(finding.given), ()
        if finding.is_proved:
            return scanning.unchecked(finding.found if step is finding.step else judge_step(step)), ()
        if not finding.is_mistake:
            return scanning.unchecked(finding.found, finding.excuse or finding.suspicion.way_out), ()
        before = self.findings[at - 1] if at else None
        if before and before.step.entry.index + 1 == step.entry.index and before.is_mistake:
            return scanning.unchecked(finding.found, "this starts from the mistake before it"), ()
        found = scanning.accused(finding.suspicion)
        return found, () if found.verdict == "unchecked" else tuple(finding.suspicion.hints)


@dataclass(eq=False)
class _Trial:
    """A unit under one proposal."""

    facts: Sequence[Fact]
    findings: list[_Finding]

    @property
    def proved(self) -> int:
        return sum(each.is_proved for each in self.findings)

    @property
    def rank(self) -> tuple[int, int]:
        return self.proved, -sum(each.step.error is not None for each in self.findings)

    @property
    def is_complete(self) -> bool:
        return all(each.is_proved or each.found.verdict == "skipped" for each in self.findings)


class Interpreter:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.survey = Survey(outline)
        self.definitions = Definitions(outline, self.survey)
        self.suppositions = Suppositions(outline, self.survey)
        self.assumptions = Assumptions(outline)
        self._trials: dict[int, list[_Trial]] = {}
        self._discredited: dict[int, Position | None] = {}

    def interpret(self, unit: Unit) -> Interpretation:
        return self._interpreted(unit, is_wary=True)

    def _interpreted(self, unit: Unit, is_wary: bool) -> Interpretation:
        """One that `is_wary` checks the earlier lines that it rests on, but not those that they rest on."""
        trials, search = self._proposed(unit), _Search(self, unit, is_wary)
        developed: list[_Trial] = []
        for trial in self._starts(unit, trials):
            developed.append(search.developed(trial))
            if developed[-1].is_complete:
                break
        # A step that holds or is accounted for under any interpretation is no mistake under another.
        findings = [finding for each in developed for finding in each.findings]
        cleared = {each.step.position for each in findings if each.found.holds or each.excuse or each.given}
        cleared |= {each.step.position for trial in trials for each in trial.findings if each.found.holds}
        for finding in findings:
            finding.is_cleared = finding.step.position in cleared
        most = max(each.proved for each in developed)
        tied = [each for each in developed if each.proved == most]
        best = max(tied, key=lambda each: (sum(f.is_mistake for f in each.findings), each.rank))
        used = (each for each in best.findings if each.is_proved or each.is_mistake)
        added = {one.condition: one.fact for each in used for one in each.supposed}
        facts = [*best.facts, *added.values()]
        is_plain = not any(each.supposed for each in best.findings)
        steps = [each.step for each in best.findings] if is_plain else self.outline.steps(unit, facts)
        return Interpretation(facts, steps, best.findings)

    def _proposed(self, unit: Unit) -> list[_Trial]:
        """As far as the first that proves every step."""
        if (place := unit.displays[0].place) not in self._trials:
            trials = []
            for facts in islice(self.definitions.proposals(unit), _MAX_PROPOSALS):
                trials.append(self._tried(unit, facts))
                if trials[-1].is_complete:
                    break
            self._trials[place] = trials
        return self._trials[place]

    def _tried(self, unit: Unit, facts: Sequence[Fact]) -> _Trial:
        stated = {fact.stated.position for fact in facts if fact.stated}
        unopened = frozenset(self.definitions.unopened(unit, facts))
        findings = [
            _Finding(step, scanning.given(""), given="a definition")
            if step.position in stated
            else _Finding(step, scanning.glanced(step), unopened=unopened)
            for step in self.outline.steps(unit, facts)
        ]
        return _Trial(facts, findings)

    def _starts(self, unit: Unit, trials: Sequence[_Trial]) -> Iterator[_Trial]:
        """The best proposal, the one with its names closed, and one that can read the unit before too."""
        best = max(reversed(trials), key=lambda each: each.rank)
        yield from dict.fromkeys((best, trials[0]))
        if previous := self.suppositions.previous(unit):
            facts = self.survey.declare((*unit.displays, *previous.displays), unit.declared)
            if {(f.key, f.value) for f in facts} != {(f.key, f.value) for f in trials[0].facts}:
                yield self._tried(unit, facts)

    def mistake_in(self, unit: Unit) -> Position | None:
        """Where the unit has a step that could be checked, and does not hold."""
        if (place := unit.displays[0].place) not in self._discredited:
            findings = self._interpreted(unit, is_wary=False).findings
            wrong = (each.step.position for each in findings if each.is_mistake)
            self._discredited[place] = next(wrong, None)
        return self._discredited[place]


class _Search:
    """Looks for the suppositions that the steps of one unit need."""

    def __init__(self, interpreter: Interpreter, unit: Unit, is_wary: bool) -> None:
        self._interpreter, self._unit, self._is_wary = interpreter, unit, is_wary
        self._glances = 0

    def developed(self, trial: _Trial) -> _Trial:
        findings = [replace(each) for each in trial.findings]
        steps, earlier = [each.step for each in findings], None
        for at, finding in enumerate(findings):
            if finding.is_open and not finding.given:
                if earlier is None:
                    earlier = self._interpreter.suppositions.earlier(self._unit, finding.step.entry.setting)
                above = [each for each in suppositions.rows_above(steps, at) if _adds(findings, each)]
                findings[at] = self._supposing(trial, at, [*above, *earlier], findings)
        for at, finding in enumerate(findings):
            if finding.is_open and not finding.given:
                finding.given = _why_given(at, findings)
        return _Trial(trial.facts, findings)

    def _supposing(
        self, trial: _Trial, at: int, before: Sequence[Supposition], findings: Sequence[_Finding]
    ) -> _Finding:
        finding, step = findings[at], findings[at].step
        found, statement = finding.found, {*step.sides}
        if repeated := next((each for each in before if {*each.sides} == statement), None):
            if wrong := self._mistake_under([repeated], findings):
                return replace(finding, excuse=f"this repeats the mistake of line {wrong.line}")
            return replace(finding, given="it repeats an earlier line")
        domain = domain_of(step)
        kept = domain if found.diagnostic == "no-value" else []
        found = self._glanced(step, kept) if kept else found
        near = [*suppositions.beside(step)]
        usual = [*self._interpreter.assumptions.usual(self._unit, step)]
        equations = _relevant(step, [each for each in before if {*each.sides} != statement])
        candidates = [each for each in (*near, *usual, *equations) if {*each.sides} != statement]
        groups = [[]] + [[each] for each in candidates[:_MAX_SINGLY]]
        groups += [each[:_MAX_TOGETHER] for each in (near, usual, equations, candidates) if each[1:]]
        tried: dict[tuple[Supposition, ...], tuple[Judgement, list[Supposition]]] = {}
        if found.verdict != "tested":
            tried[()] = found, kept
        supposed: Sequence[Supposition] = kept
        for group in () if found.verdict == "proved" else groups:
            if tuple(group) not in tried:
                under = [*kept, *group]
                there = self._glanced(step, under)
                if domain and not kept and (there.diagnostic == "no-value" or there.verdict == "tested"):
                    there = self._glanced(step, under := [*domain, *group])
                tried[tuple(group)] = there, under
                if there.verdict == "proved" and not self._is_degenerate(step, under):
                    found, supposed = there, under
                    break
        if found.verdict == "proved":
            supposed = self._needed(step, supposed, found)
            wrong = self._mistake_under(supposed, findings)
            excuse = f"this follows from the mistake of line {wrong.line}" if wrong else ""
            return replace(finding, found=found, supposed=supposed, excuse=excuse)
        if any(each.holds for group, (each, _) in tried.items() if group):
            return replace(finding, excuse="this held under an earlier equation, but no proof was found")
        plausible = [[], near, usual[:1], equations[:1], equations[:_MAX_TOGETHER]]
        suspects = (
            self._suspect(trial, at, *tried[group])
            for group in dict.fromkeys(map(tuple, plausible))
            if group in tried and tried[group][0].diagnostic == "false"
        )
        for suspect in suspects:
            if suspect.suspicion.hints and not self._mistake_under(suspect.supposed, findings):
                return suspect
        return finding

    def _suspect(self, trial: _Trial, at: int, found: Judgement, supposed: Sequence[Supposition]) -> _Finding:
        if not supposed:
            return replace(trial.findings[at])
        steps = self._interpreter.outline.steps(self._unit, [*trial.facts, *(each.fact for each in supposed)])
        return replace(trial.findings[at], step=steps[at], found=found, supposed=supposed)

    def _glanced(self, step: Step, supposed: Sequence[Supposition]) -> Judgement:
        self._glances += 1
        if self._glances > _MAX_GLANCES:
            return scanning.out_of_work()
        return scanning.glanced(step, _under(step, supposed))

    def _needed(self, step: Step, supposed: Sequence[Supposition], found: Judgement) -> Sequence[Supposition]:
        used = [each for each in supposed if to_plain(each.condition) in found.assumed]
        return used if used != list(supposed) and self._glanced(step, used).verdict == "proved" else supposed

    def _is_degenerate(self, step: Step, supposed: Sequence[Supposition]) -> bool:
        """Whether they bring it down to 0 = 0, which would hide a wrong sign or factor."""
        equations = [each for each in supposed if each.unit or each.index is not None]
        if not equations or any(map(is_zero, step.sides)):
            return False
        return scanning.vanishes(step, _under(step, supposed))

    def _mistake_under(
        self, supposed: Sequence[Supposition], findings: Sequence[_Finding]
    ) -> Position | None:
        for each in supposed:
            if each.index is not None and findings[each.index].is_mistake:
                return findings[each.index].step.position
            if each.unit and self._is_wary and (wrong := self._interpreter.mistake_in(each.unit)):
                return wrong
        return None


def _under(step: Step, supposed: Sequence[Supposition]) -> Scope:
    scope = step.scope
    for each in supposed:
        scope = assuming(scope, each.condition)
    return scope


def _adds(findings: Sequence[_Finding], row: Supposition) -> bool:
    """A row that holds by itself says nothing new."""
    assert row.index is not None
    finding = findings[row.index]
    return bool(finding.supposed) or finding.is_open and not finding.given


def _relevant(step: Step, before: Sequence[Supposition]) -> list[Supposition]:
    """The nearest statement, those with a side that the step holds, and constraints such as `V.T @ V = I`."""
    inner = {node for side in step.sides for node in walk(side)}
    names = {node.id for node in inner if isinstance(node, Name)}
    found: dict[object, Supposition] = {}
    related = [each for each in before if not names.isdisjoint(names_in(each.condition))]
    for each in related:
        left, right = each.sides
        is_nearest = each.unit is related[0].unit and (each.unit or each is related[0])
        if is_nearest or left in inner or suppositions.is_constant(right):
            general = suppositions.for_every_index(each.condition, step.scope)
            found.setdefault(each.condition if is_nearest else left, replace(each, condition=general))
    return list(found.values())


def _why_given(at: int, findings: Sequence[_Finding]) -> str:
    """Beside proved steps, a step is given only if it cannot be a claim that they would seem to vouch for."""
    finding, step = findings[at], findings[at].step
    left, right = step.sides
    if finding.supposed or finding.excuse:
        return ""
    if suppositions.is_update(left, right) and step.entry.index == 1:
        return "an update"
    is_first = not any(each.is_open and not each.is_proved for each in findings[:at])
    is_slope = any(node in _DERIVATIVES for node in walk(step.first or left))
    is_zeroed = step.relation == "=" and (is_zero(left) or is_zero(right))
    if is_zeroed and (is_first or is_slope) and poses_equation(step.line.prose[0]):
        return "an equation to solve"
    text = to_plain(step.statement) if step.statement else ""
    is_used = any(
        each.is_proved and (text in each.found.assumed or any(one.index == at for one in each.supposed))
        for each in findings
    )
    if is_used and is_first and finding.found.verdict == "refuted" and not finding.suspicion.hints:
        return "the lines after it follow from it"
    return ""
