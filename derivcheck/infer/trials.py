"""A unit under one proposal, and what becomes of each of its steps there. Nothing is worked out twice."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, takewhile

from derivcheck import lexicon
from derivcheck.diagnostics import NoClaimError, ShapeError
from derivcheck.discourse.steps.step import Step, assuming
from derivcheck.elaborate.scope import Scope
from derivcheck.hints import first_repair
from derivcheck.infer.definitions.model import ARBITRARY
from derivcheck.infer.facts import CONVENTIONAL, Fact, is_undefined
from derivcheck.infer.names import is_firm, is_opaque
from derivcheck.infer.namesakes import namesakes
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.suppositions import Supposition
from derivcheck.judge import evidence, scanning
from derivcheck.results import Judgement
from derivcheck.sources.notes.qualifiers import starts_afresh
from derivcheck.syntax.tree import Name, Node
from derivcheck.syntax.variation import is_optimum
from derivcheck.text import Position

DEFINITION = "a definition"
_MAX_SECTION = 40  # the displays before a unit that count as its section
_NEARBY = 4  # the formulas after a unit that may say what its names are


class Trial:
    """`stated` has the signs of the steps that only define, and `unopened` names with unused definitions."""

    def __init__(
        self, outline: Outline, unit: Unit, facts: Sequence[Fact], stated: set[Position], unopened: set[str]
    ) -> None:
        self.outline, self.unit, self.facts, self.unopened = outline, unit, facts, unopened
        self.steps = outline.steps(unit, facts)
        self.earlier: Sequence[Supposition] | None = None  # the statements before the unit, once read
        self._stated = stated
        self._attempts: dict[tuple[int, tuple[Node, ...]], Attempt] = {}

    @property
    def texts(self) -> list[str]:
        """The unit's, and those of the formulas next to it."""
        first, last = self.unit.displays[0].place, self.unit.displays[-1].place
        return [each.text.value for each in self.outline.formulas[max(first - 1, 0) : last + 2]]

    def is_distant(self, supposed: Sequence[Supposition], step: Step, name: str) -> bool:
        """Whether a heading or a new example stands between the name's definition and the step."""
        first = self.unit.displays[0]
        defining = [fact for fact in self.facts if fact.section == "define"]
        if name in _names(fact for fact in defining if fact.evidence.reason == CONVENTIONAL):
            return False
        if self.recalls:
            return False
        defining += [each.fact for each in supposed]
        places = [
            _order(f.evidence.where.position) for f in defining if f.evidence.where and name in _names([f])
        ]
        passages = (self.outline.formulas[at].passage for at in reversed(range(first.place)))
        earlier = list(islice(filter(None, passages), _MAX_SECTION))
        is_afresh = starts_afresh(step.line.prose[0])
        start = _order(first.text.position())
        if not earlier:
            return is_afresh and not any(place < start for place in places)
        last = earlier[0].line.text
        if any(_order(last.position(len(last.value))) < place < start for place in places):
            return False  # the text that leads up to the unit defines it
        nearby = list(
            takewhile(lambda each: first.passage and each.heading == first.passage.heading, earlier)
        )
        return (
            is_afresh or not nearby or any(each < _order(nearby[-1].line.text.position()) for each in places)
        )

    @property
    def recalls(self) -> bool:
        """Whether the unit is boxed, or the text before it says that it restates something."""
        first = self.unit.displays[0]
        paragraph = re.split(r"\n\s*\n", first.prose[0].strip())[-1]
        is_said = re.search(f"{lexicon.RECALLS}", paragraph, re.I) and not re.search(
            f"{lexicon.VARIES}", paragraph, re.I
        )
        return bool(is_said) or r"\boxed" in first.text.value

    @cached_property
    def borrowed(self) -> set[str]:
        """The names that it defines as a later part of the notes does, where they may mean something else."""
        beyond = self.unit.displays[-1].place + _NEARBY
        if beyond >= len(self.outline.formulas):
            return set()
        edge = _order(self.outline.formulas[beyond].text.position())
        defining = (fact for fact in self.facts if fact.section == "define")
        return _names(f for f in defining if f.evidence.where and _order(f.evidence.where.position) >= edge)

    def leaves_the_same(self, other: Trial) -> bool:
        """Whether each step that it leaves open means the same in the other."""
        return len(self.steps) == len(other.steps) and all(
            ours.step.sides == theirs.sides
            and all(ours.step.scope.agrees_with(theirs.scope, s) for s in theirs.sides)
            for ours, theirs in zip(self.findings, other.steps, strict=True)
            if ours.is_open
        )

    def attempt(self, at: int, supposed: Sequence[Supposition] = ()) -> Attempt:
        key = at, tuple(each.condition for each in supposed)
        return self._attempts.setdefault(key, Attempt(self, at, supposed))

    @cached_property
    def findings(self) -> list[Finding]:
        """With nothing supposed."""
        return [
            Finding(
                self.attempt(at), DEFINITION if step.position in self._stated else scanning.why_no_claim(step)
            )
            for at, step in enumerate(self.steps)
        ]


@dataclass(eq=False)
class Attempt:
    """One step of a trial, under some suppositions."""

    trial: Trial
    at: int
    supposed: Sequence[Supposition]

    @cached_property
    def step(self) -> Step:
        """As `verify` would read it, with the suppositions under `assume`."""
        trial, added = self.trial, [each.fact for each in self.supposed]
        return (trial.outline.steps(trial.unit, [*trial.facts, *added]) if added else trial.steps)[self.at]

    @cached_property
    def scope(self) -> Scope:
        scope = self.trial.steps[self.at].scope
        for each in self.supposed:
            scope = assuming(scope, each.condition)
        return scope

    @cached_property
    def proof(self) -> Judgement | None:
        return scanning.proof_of(self.trial.steps[self.at], self.scope if self.supposed else None)

    @cached_property
    def found(self) -> Judgement:
        """Points that satisfy suppositions are costly, so without a proof it is as it was without them."""
        if self.supposed:
            return self.proof or self.trial.attempt(self.at).found
        found = scanning.glanced(self.step)
        return (self.proof or scanning.sampled(self.step)) if found.verdict == "unknown" else found

    @cached_property
    def repair(self) -> evidence.Repair | None:
        return first_repair(self.step)

    @cached_property
    def _failure(self) -> evidence.Failure:
        trial, step = self.trial, self.trial.steps[self.at]
        return evidence.Failure(
            step,
            lambda: self.repair,
            trial.unopened | _names(fact for fact in trial.facts if is_opaque(fact) or is_undefined(fact)),
            trial.borrowed,
            _names(
                fact for fact in trial.facts if fact.section == "let" and fact.evidence.reason == ARBITRARY
            ),
            _names(filter(is_firm, trial.facts)),
            namesakes({name for name in scanning.names_read(step) if step.scope.kind(name) != "index"}),
            partial(trial.is_distant, self.supposed, step),
            [each.condition for each in self.supposed if each.is_derived],
        )

    @cached_property
    def doubt(self) -> str:
        """Why it is not accused, though it is refuted."""
        return evidence.doubt(self._failure) if self.found.verdict == "refuted" else ""

    @cached_property
    def is_suspect(self) -> bool:
        if self.found.diagnostic == ShapeError.code:
            return evidence.is_misshapen(self._failure)
        return self.found.verdict == "refuted" and not self.doubt


def _names(facts: Iterable[Fact]) -> set[str]:
    """Those that they are about. An assumption is about the name that it starts with."""
    return {re.split(r"[(\[ ]", fact.key or fact.value)[0] for fact in facts}


def _order(position: Position) -> tuple[int, int]:
    return position.cell or 0, position.line


@dataclass(frozen=True)
class Finding:
    """`given` says why the step claims nothing, and `excuse` why it is neither proved nor accused."""

    attempt: Attempt
    given: str = ""
    excuse: str = ""
    is_tainted: bool = False  # it repeats a mistake, or follows from one

    @property
    def step(self) -> Step:
        return self.attempt.trial.steps[self.attempt.at]

    @property
    def is_proved(self) -> bool:
        return not (self.given or self.excuse) and self.attempt.found.verdict == "proved"

    @property
    def is_open(self) -> bool:
        """Whether it is a claim that can be read, and is not proved."""
        return not (self.given or self.is_proved or self.step.error or self.step.skip is not None)

    @property
    def is_unread(self) -> bool:
        error = None if self.given else self.step.error
        return error is not None and error.code != NoClaimError.code

    @property
    def may_restate_optimum(self) -> bool:
        """Whether it seems to name an optimum, though the notes gave that name a formula before."""
        left, is_named = self.step.left, self.given not in ("", DEFINITION) and is_optimum(self.step.right)
        return is_named and isinstance(left, Name) and left.id in self.attempt.trial.unopened

    @property
    def is_innocent(self) -> bool:
        if self.given:
            return self.given != DEFINITION and not self.may_restate_optimum
        return self.attempt.found.verdict in ("proved", "tested")

    @property
    def is_mistake(self) -> bool:
        return not (self.given or self.excuse) and self.attempt.is_suspect
