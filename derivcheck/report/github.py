"""The report for GitHub Actions: annotations, a log, and the job's summary page."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from derivcheck.report import causes, wording
from derivcheck.report.failures import Failure, failure, failures
from derivcheck.results import Report

MAX_ANNOTATIONS = 10  # GitHub drops the rest
MAX_SUMMARISED = 50  # with the next limit, keeps the page under GitHub's 1 MiB
MAX_SUMMARY_CHARACTERS = 4_000

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    found = _failures(report)
    lines = [_annotation(failure) for failure in found[:MAX_ANNOTATIONS]]
    if len(found) > MAX_ANNOTATIONS:
        lines.append(f"::notice title=derivcheck::The log has all {len(found)} failures.")
    elif not found and not report.passed:
        lines.append(f"::error title=derivcheck::{wording.conclusion(report)}")
    listed = [wording.definitions(file) for file in report.files if file.definitions]
    idle = [failure(made) for made in report.definitions if made.passed and not made.used]
    log = "\n".join([*map(_described, found + idle), *map(wording.visible, listed), *_closing(report)])
    # The runner would obey a command in the author's text. No text can hold its own hash, so none can resume.
    token = hashlib.sha256(log.encode()).hexdigest()
    return "\n".join([*lines, f"::stop-commands::{token}", log, f"::{token}::", ""])


def summary(report: Report) -> str:
    """Markdown, with the author's text inside code blocks only."""
    found = _failures(report)
    parts = ["## derivcheck", *_closing(report)]
    for each in found[:MAX_SUMMARISED]:
        text = _described(each)[:MAX_SUMMARY_CHARACTERS].rstrip()
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        parts.append(f"{fence}text\n{text}\n{fence}")
    if len(found) > MAX_SUMMARISED:
        parts.append(f"The log has {len(found) - MAX_SUMMARISED} more.")
    return "\n\n".join(parts) + "\n\n"


def _failures(report: Report) -> list[Failure]:
    if report.is_scan:
        return [*(failure(first) for first, *_ in causes.mistakes(report)), *map(failure, report.errors)]
    return [failure for file in report.files for failure in failures(file)]


def _closing(report: Report) -> list[str]:
    return [*wording.totals(report), wording.conclusion(report)]


def _described(failure: Failure) -> str:
    return f"{wording.visible(str(failure.position))}: {failure.kind}: " + "\n  ".join(failure.lines) + "\n"


def _annotation(failure: Failure) -> str:
    at = failure.position
    file = Path(os.path.relpath(at.file, os.environ.get("GITHUB_WORKSPACE") or ".")).as_posix()
    properties: dict[str, object] = {"file": wording.visible(file)}
    title = f"derivcheck: {failure.kind}"
    if at.cell is None:
        properties |= {"line": at.line, "col": at.column, "endColumn": at.column + max(failure.width, 1) - 1}
    else:
        title += f" in cell {at.cell}, line {at.line}"  # GitHub would count the lines of the notebook's JSON
    properties["title"] = title
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    return f"::error {listed}::" + "\n".join(failure.lines).translate(_DATA)
