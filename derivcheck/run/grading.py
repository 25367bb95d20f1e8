"""From verdicts to a report: which files' results count, under `strict` and the baseline."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from derivcheck.diagnostics import NOTHING_CHECKED
from derivcheck.judge import verdicts
from derivcheck.results import FileResult, Problem, Report
from derivcheck.run.foreign import has_our_comment
from derivcheck.run.settings import Settings
from derivcheck.run.tasks import Checked, Source
from derivcheck.sources.files import project_root
from derivcheck.sources.load import YAML
from derivcheck.text import Position


def grade(checked: Mapping[Source, Checked], settings: Settings) -> Report:
    idle = set() if settings.scan else _idle(checked, settings)
    parts = _parts(checked) - idle
    files = {each: _graded(each, checked[each], settings) for each in checked if each not in parts}
    report = Report(
        tuple(_unchecked(file) if each in idle else file for each, file in files.items()), settings.scan
    )
    if not settings.baseline:
        return report
    from derivcheck.run import baseline

    return baseline.apply(report, Path(settings.baseline))


def _graded(source: Source, checked: Checked, settings: Settings) -> FileResult:
    file, strict = checked.result, settings.strict
    assert file is not None
    if settings.scan:
        return replace(file, steps=tuple(map(verdicts.graded_in_scan, file.steps)))
    if file.errors and not file.steps and not settings.context and _is_bystander(source, checked):
        return replace(file, errors=tuple(error for error in file.errors if error.fault))
    return replace(
        file,
        steps=tuple(map(verdicts.graded, file.steps)),
        definitions=tuple(replace(made, passed=made.used or not strict) for made in file.definitions),
    )


def _is_bystander(source: Source, checked: Checked) -> bool:
    """Notes that merely lie in a folder, and never mention derivcheck, cannot fail the run."""
    if not source.walked or source.path.suffix.lower() in YAML or not os.access(source.path, os.R_OK):
        return False
    root = project_root(source.path)
    read = [path for path in checked.taken if Path(os.path.realpath(path)).is_relative_to(root)]
    return not any(map(has_our_comment, read))


def _idle(checked: Mapping[Source, Checked], settings: Settings) -> set[Source]:
    """The named files in which nothing was checked, and which serve no file in which something was."""
    serving = {os.path.realpath(settings.context)} if settings.context else set()
    for each in checked.values():
        if each.result and any(step.verdict != "skipped" for step in each.result.steps):
            serving.update(map(os.path.realpath, each.taken))
    return {
        source
        for source, each in checked.items()
        if not source.walked
        and each.result
        and not each.result.errors
        and all(step.verdict == "skipped" for step in each.result.steps)
        and os.path.realpath(source.path) not in serving
    }


def _unchecked(file: FileResult) -> FileResult:
    if file.steps:
        why = "every step is skipped; remove a `skip`, or add a step"
    elif file.definitions:
        why = "it only defines; to have a display checked as a claim, declare its left side first"
    elif file.displays is None:
        why = "it has no `steps`; add some, or name a file that `use`s it too"
    elif file.displays.off:
        why = (
            "no `derivcheck` comment switches its displays on; `derivcheck scan` finds mistakes without one, "
            "and `derivcheck init` writes it"
        )
    else:
        why = "no display in it states a relation; write a step as a display, such as `$$a = b$$`"
    otherwise = "If that is intended, leave the file out, or name its folder"
    message = f"nothing was checked in this file: {why}. {otherwise}"
    return replace(file, errors=(Problem(Position(file.file), message, NOTHING_CHECKED),))


def _parts(checked: Mapping[Source, Checked]) -> set[Source]:
    """The notes that another file takes in, and whose every step it has checked already."""
    notes = {
        os.path.realpath(source.path): source for source in checked if source.path.suffix.lower() not in YAML
    }
    parts: set[Source] = set()
    for whole in notes.values():
        taken = {notes.get(os.path.realpath(path), whole) for path in checked[whole].taken} - {whole}
        if taken and whole not in parts:
            covered = _places(checked[whole])
            parts |= {part for part in taken if _places(checked[part]) <= covered}
    return parts


def _places(checked: Checked) -> set[tuple[str, int, int]]:
    positions = [step.position for step in checked.result.steps] if checked.result else []
    return {(os.path.realpath(at.file), at.line, at.column) for at in positions}
