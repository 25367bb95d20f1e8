"""Lets the failures of an old book stand, so that only new ones fail.

A failure is known by its file, its verdict and what it says, and not by its line.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derivcheck.results import Definition, FileResult, Report, StepResult
from derivcheck.sources.files import Files
from derivcheck.text import InputError, Position

VERSION = 1
# On a slow machine a step may run out of time before it is refuted or tested, and on a fast one get further.
_ALSO_EXCUSED_BY = {"unknown": ("tested", "refuted"), "tested": ("unknown",)}


class _Failure(NamedTuple):
    file: str
    verdict: str
    step: str


def render(report: Report, path: Path) -> str:
    """The baseline to be saved at `path`. A fault in the checker is never recorded."""
    failed: list[StepResult | Definition] = [
        *(step for step in report.steps if not step.fault),
        *report.definitions,
    ]
    failures = sorted(_failure(item, path) for item in failed if not item.passed)
    data = {"version": VERSION, "failures": [failure._asdict() for failure in failures]}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def apply(report: Report, path: Path) -> Report:
    """Each entry excuses one failure, so a copy of an old mistake is a new one."""
    allowed = _read(path)

    def stands(item: StepResult | Definition) -> bool:
        if item.passed or (isinstance(item, StepResult) and item.fault):
            return False
        failure = _failure(item, path)
        for verdict in (failure.verdict, *_ALSO_EXCUSED_BY.get(failure.verdict, ())):
            entry = failure._replace(verdict=verdict)
            if allowed[entry]:
                allowed[entry] -= 1
                return True
        return False

    def excused(file: FileResult) -> FileResult:
        steps = tuple(replace(s, passed=True, baselined=True) if stands(s) else s for s in file.steps)
        definitions = tuple(replace(d, passed=True) if stands(d) else d for d in file.definitions)
        return replace(file, steps=steps, definitions=definitions)

    return replace(report, files=tuple(map(excused, report.files)))


def _failure(item: StepResult | Definition, baseline: Path) -> _Failure:
    file = Path(os.path.relpath(os.path.realpath(item.position.file), baseline.resolve().parent)).as_posix()
    if isinstance(item, Definition):
        return _Failure(file, "unused", item.name)
    return _Failure(file, item.verdict, item.statement)


def _read(path: Path) -> Counter[_Failure]:
    mend = "write it again with --write-baseline"
    text = Files().read(path).value
    try:
        data = json.loads(text)
        if data["version"] == VERSION:
            return Counter(_Failure(**entry) for entry in data["failures"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = Position(str(path), getattr(error, "lineno", 1))
        raise InputError(f"this is not a baseline, or it is damaged: {mend}", where) from None
    message = f"this baseline is in another format than version {VERSION}: update derivcheck, or {mend}"
    raise InputError(message, Position(str(path)))
