"""What a worker does: reads a file, or takes one of its steps through the judge and the hints.

Results are yielded as they grow, so that whatever is known survives if the worker has to be stopped.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from derivcheck.diagnostics import LimitError
from derivcheck.discourse.reader import Reading, read_steps
from derivcheck.discourse.steps.step import Step
from derivcheck.judge import steps as judge
from derivcheck.judge import verdicts
from derivcheck.results import FileResult, Formula, Hint, Judgement, Problem, StepResult
from derivcheck.run.baseline.dependencies import Dependencies
from derivcheck.run.cache.keys import keys_of, stands_on_its_neighbours
from derivcheck.run.excerpts import Excerpts
from derivcheck.run.settings import Settings
from derivcheck.run.tasks import Inputs, Outline, Reusable, Source, StepTask
from derivcheck.run.workers import Allow
from derivcheck.sources import files
from derivcheck.sources.document import Document
from derivcheck.sources.load import load, load_text
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_latex, to_plain, to_unicode
from derivcheck.syntax.tree import Node
from derivcheck.text import InputError, Position, Text

# Reading a whole file may take this long, or as long as one step if that is more, plus a share for its size.
READING_SECONDS = 5.0
READING_SECONDS_PER_BYTE = 1e-4
_MAX_WRITTEN = 1000  # of a longer display, each step keeps only its own part


@dataclass(frozen=True)
class Open:
    source: Source
    outline: Outline
    steps: tuple[Step, ...]
    excerpts: Excerpts
    dependencies: Dependencies


class Checker:
    """Keeps the last file that it read, since its next task is most likely a step of that file."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file: Open | None = None
        parse_expression(Text("0"))  # builds the parser once, before the workers are forked

    def __call__(self, task: Source | StepTask) -> Iterator[object]:
        source = task if isinstance(task, Source) else task.source
        told: Inputs = {}
        with files.recording() as inputs:
            for message in self._perform(source, task, inputs):
                if inputs != told:
                    yield (told := dict(inputs))
                yield message

    def _perform(self, source: Source, task: Source | StepTask, inputs: Inputs) -> Iterator[object]:
        if self._file is None or self._file.source != source:
            self._file = yield from self._read(source, inputs)
        file = self._file
        if isinstance(task, Source):
            yield file.outline
        elif file.outline.keys[task.index : task.index + 1] != (task.keys,):
            yield task.blank.judged(verdicts.file_changed())
        else:
            yield Allow(self._settings.timeout)
            yield from self._do(task, file)

    def _do(self, task: StepTask, file: Open) -> Iterator[object]:
        return self._check(file.steps[task.index], task.blank, file)

    def _read(self, source: Source, inputs: Inputs) -> Generator[Allow, None, Open]:
        context = Path(self._settings.context) if self._settings.context else None
        try:
            yield self._time_to_read(source, [source.path])
            if source.text is None:
                document = load(source.path, context, source.among_others, self._settings.scan)
            else:
                document = load_text(source.text, str(source.path), context, self._settings.scan)
            yield self._time_to_read(source, inputs)
            return self._open(source, document, inputs)
        except RecursionError:
            error = LimitError("this file nests too deeply to be read: name some parts under `define`")
            return self._open(source, Document(str(source.path), errors=(error,)), inputs)

    def _open(self, source: Source, document: Document, inputs: Inputs) -> Open:
        reading, excerpts = read_steps(document), Excerpts(source)
        reading = replace(reading, steps=with_skips(reading.steps))
        outline = _outline(str(source.path), document, reading, excerpts)
        return Open(source, outline, reading.steps, excerpts, Dependencies(document, inputs))

    def _time_to_read(self, source: Source, paths: Iterable[Path]) -> Allow:
        size = len(source.text or "") + sum(
            map(os.path.getsize, filter(os.path.isfile, set(map(os.path.realpath, paths))))
        )
        return Allow(max(self._settings.timeout, READING_SECONDS) + READING_SECONDS_PER_BYTE * size)

    def _check(self, step: Step, result: StepResult, file: Open) -> Iterator[object]:
        excerpts = file.excerpts
        try:
            yield (result := replace(self._described(step, result), uses=file.dependencies.digest(step)))
            judgement = self._judge(step)
        except RecursionError:
            yield result.judged(verdicts.too_deep())
            return
        result = result.judged(judgement)
        if step.error:
            result = replace(result, excerpt=excerpts.of_error(step.error) or result.excerpt)
        yield result
        yield from self._with_proof(step, judgement, result)
        if judgement.verdict in ("refuted", "invalid"):
            with suppress(RecursionError):
                yield from self._with_advice(step, judgement, result, excerpts)
        elif stands_on_its_neighbours(step):
            yield Reusable()

    def _judge(self, step: Step) -> Judgement:
        return judge.judge_step(step)

    def _described(self, step: Step, result: StepResult) -> StepResult:
        left, right = (_formula(step, tree) for tree in (step.left, step.right))
        shapes = _shapes(step) if self._settings.shapes else None
        return replace(result, left=left, relation=step.relation, right=right, shapes=shapes)

    def _with_proof(self, step: Step, judgement: Judgement, result: StepResult) -> Iterator[StepResult]:
        if self._settings.explain and judgement.verdict == "proved":
            from derivcheck.explain import explanation

            with suppress(RecursionError):
                how = explanation(judgement, step.entry.setting.vocabulary, step.is_varied)
                yield replace(result, explanation=how)

    def _with_advice(
        self, step: Step, judgement: Judgement, result: StepResult, excerpts: Excerpts
    ) -> Iterator[StepResult]:
        if judgement.counterexample and "derivcheck.python" in sys.modules:  # loaded by a `python` block
            from derivcheck.python.trace import trace

            yield (result := replace(result, code=trace(step.claim, judgement.counterexample, step.scope)))
        if step.is_open and step.skip is None:
            from derivcheck.derive.answers import completion

            yield replace(result, hints=completion(step))
        elif self._settings.hints:
            from derivcheck.hints import hints_for

            hints = hints_for(step, judgement)
            yield hinted(result, step, hints, excerpts)


def with_skips(steps: Sequence[Step]) -> tuple[Step, ...]:
    """`skip-steps` counts the steps of a display from 1, in the order in which they are written."""
    displays: dict[int, list[Step]] = {}
    for step in (step for step in steps if step.line.skipped_steps):
        displays.setdefault(id(step.line.text), []).append(step)
    skipped = {
        step: replace(step, line=replace(step.line, skip=why))
        for own in displays.values()
        for number, step in enumerate(sorted(own, key=lambda step: astuple(step.position)), 1)
        if (why := dict(step.line.skipped_steps).get(number))
    }
    return tuple(skipped.get(step, step) for step in steps)


def hinted(result: StepResult, step: Step, hints: tuple[Hint, ...], excerpts: Excerpts) -> StepResult:
    """The excerpt moves to the part that the first hint would change."""
    if hints and hints[0].marked and not step.error:
        line, column, width = hints[0].marked
        marked = excerpts.at(replace(step.position, line=line, column=column), width)
        result = replace(result, excerpt=marked or result.excerpt)
    return replace(result, hints=hints)


def _outline(name: str, document: Document, reading: Reading, excerpts: Excerpts) -> Outline:
    errors = tuple(problem(error, name, excerpts) for error in reading.errors)
    steps = tuple(blank(step, excerpts) for step in reading.steps)
    return Outline(
        FileResult(
            name, document.title, steps, errors, reading.definitions, reading.displays, document.consulted
        ),
        keys_of(reading.steps),
    )


def problem(error: InputError, file: str, excerpts: Excerpts) -> Problem:
    return Problem(error.position or Position(file), error.message, error.code, excerpts.of_error(error))


def blank(step: Step, excerpts: Excerpts) -> StepResult:
    """What can be said of a step without parsing it, which might take too long."""
    line, side = step.line, step.entry.side
    return StepResult(
        step.position,
        step.derivation.name,
        line.text.value if len(line.text.value) <= _MAX_WRITTEN else side.span.source,
        sign=side.sign.source if side.sign else "",
        why=line.why,
        expect=line.expect,
        trust=line.trust,
        excerpt=excerpts.of_span(side.span, step.position),
    )


def _formula(step: Step, tree: Node | None) -> Formula | None:
    vocabulary = step.entry.setting.vocabulary
    if tree is None:
        return None
    return Formula(to_plain(tree), to_unicode(tree, vocabulary), to_latex(tree, vocabulary))


def _shapes(step: Step) -> str | None:
    if step.left and step.right and step.relation not in ("in", "~"):
        with suppress(InputError):
            return f" {step.relation} ".join(map(step.scope.shape_equation, (step.left, step.right)))
    return None
