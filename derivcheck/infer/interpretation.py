"""Chooses the facts under which a unit is read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derivcheck.discourse.steps.step import Step
from derivcheck.hints import hints_for
from derivcheck.infer.definitions import Definitions
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit
from derivcheck.judge import scanning
from derivcheck.judge.steps import judge_step
from derivcheck.results import Hint, Judgement


@dataclass(frozen=True)
class Interpretation:
    facts: Sequence[Fact]
    steps: Sequence[Step]

    def judged(self, step: Step) -> tuple[Judgement, tuple[Hint, ...]]:
        if any(fact.stated and fact.stated.position == step.position for fact in self.facts):
            return scanning.given("a definition"), ()
        found = judge_step(step)
        hints = hints_for(step, found) if found.verdict == "refuted" else ()
        found = scanning.scanned(found, any(hint.fix for hint in hints))
        return found, hints if found.verdict == "refuted" else ()


class Interpreter:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.survey = Survey(outline)
        self.definitions = Definitions(outline, self.survey)

    def interpret(self, unit: Unit) -> Interpretation:
        *_, facts = self.definitions.proposals(unit)
        return Interpretation(facts, self.outline.steps(unit, facts))
