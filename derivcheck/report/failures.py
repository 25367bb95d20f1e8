"""Whatever fails a run, in the one form that CI services show."""

from __future__ import annotations

from dataclasses import dataclass

from derivcheck.report import wording
from derivcheck.results import Definition, FileResult, Problem, StepResult
from derivcheck.text import Position


@dataclass(frozen=True)
class Failure:
    """`lines` are safe to print, and the first says what is wrong."""

    position: Position
    kind: str
    lines: list[str]
    width: int = 1


def failure(item: StepResult | Problem | Definition) -> Failure:
    match item:
        case StepResult():
            excerpt, place = item.excerpt, wording.place(item)
            width = excerpt.width if excerpt and excerpt.position == place else 1
            reason, *details = wording.explain(item)
            shown = wording.visible(f"step: {item.statement}")
            return Failure(place, item.verdict, [reason, shown, *details], width)
        case Problem():
            return Failure(item.position, "error", wording.visible(wording.headline(item)).splitlines())
        case Definition():
            return Failure(item.position, "unused", [wording.visible(wording.headline(item))])


def failures(file: FileResult) -> list[Failure]:
    items: list[StepResult | Definition] = [*file.steps, *file.definitions]
    return [*map(failure, file.errors), *(failure(item) for item in items if not item.passed)]
