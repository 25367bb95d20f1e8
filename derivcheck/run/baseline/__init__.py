"""Lets recorded failures stand, so that only new ones fail.

    path.write_text(render(report, path))
    apply(report, path).passed    # True, until a step fails in a new way

A failure is known by its file, its verdict, its statement and a digest of what it uses (`dependencies`),
and not by its line.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from derivcheck.diagnostics import UsageError
from derivcheck.results import Definition, FileResult, Report, StepResult
from derivcheck.sources.files import Files
from derivcheck.text import InputError, Position

VERSION = 2
_OPENING = re.compile(r'\{\n  "version": \d+,\n  "failures": \[.*\n      "verdict": "', re.S)
# On a slow machine a step may run out of time before it is refuted or tested, and on a fast one get further.
_ALSO_EXCUSED_BY = {"unknown": ("tested", "refuted"), "tested": ("unknown",)}


class _Failure(NamedTuple):
    file: str
    verdict: str
    step: str
    uses: str | None = None  # version 1 has none, and lets the step stand whatever it uses


def render(report: Report, path: Path) -> str:
    """The baseline to be saved at `path`. A fault in the checker is never recorded."""
    failed: list[StepResult | Definition] = [
        *(step for step in report.steps if not step.fault),
        *report.definitions,
    ]
    failures = sorted(_failure(item, path) for item in failed if not item.passed)
    data = {"version": VERSION, "failures": [failure._asdict() for failure in failures]}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def is_baseline(text: str) -> bool:
    """Also one that a merge has left in conflict, since the mend is to write it again."""
    try:
        _parse(text, Path())
    except InputError:
        return bool(_OPENING.match(text))
    return True


def apply(report: Report, path: Path, text: str | None = None) -> Report:
    """Each entry excuses one failure, so a copy of an old mistake is a new one. `text` is the file's."""
    allowed = _parse(Files().read(path).value if text is None else text, path)

    def stands(item: StepResult | Definition) -> bool:
        if item.passed or (isinstance(item, StepResult) and item.fault):
            return False
        failure = _failure(item, path)
        verdicts = failure.verdict, *_ALSO_EXCUSED_BY.get(failure.verdict, ())
        for verdict, uses in product(verdicts, (failure.uses, None)):
            entry = failure._replace(verdict=verdict, uses=uses)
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
    is_pipe = baseline.exists() and not baseline.is_file()
    folder = Path.cwd() if is_pipe else baseline.resolve().parent
    file = Path(os.path.relpath(os.path.realpath(item.position.file), folder)).as_posix()
    if isinstance(item, Definition):
        return _Failure(file, "unused", item.name, "")
    return _Failure(file, item.verdict, item.statement, item.uses)


def _parse(text: str, path: Path) -> Counter[_Failure]:
    mend = "write it again with --write-baseline"
    try:
        data = json.loads(text)
        if data["version"] in (1, VERSION):
            return Counter(_Failure(**entry) for entry in data["failures"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = Position(str(path), getattr(error, "lineno", 1))
        raise UsageError(f"this is not a baseline, or it is damaged: remove it, and {mend}", where) from None
    message = f"this baseline is of a later version than {VERSION}: update derivcheck, or {mend}"
    raise UsageError(message, Position(str(path)))
