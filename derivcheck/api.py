"""The public functions. They return what the command line prints."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from derivcheck import cache
from derivcheck.discover import find
from derivcheck.foreign import has_our_comment
from derivcheck.results import FileResult, Report, StepResult
from derivcheck.settings import Settings
from derivcheck.sources.files import project_root
from derivcheck.sources.load import TEX, YAML
from derivcheck.tasks import Checked, Source

if TYPE_CHECKING:
    from derivcheck.schedule import Progress

PathName = str | os.PathLike[str]


class Options(TypedDict, total=False):
    strict: bool
    timeout: float
    jobs: int | None
    cache: bool
    shapes: bool
    hints: bool
    context: PathName | None
    baseline: PathName | None


def verify_file(path: PathName, **options: Unpack[Options]) -> Report:
    """Checks a file, or every derivation in a folder. Faults in the input are in the report, not raised."""
    return verify(find([Path(path)]), Settings(**options))


def verify_text(text: str, name: str = "text.yaml", **options: Unpack[Options]) -> Report:
    """Checks `text` as if it were the file `name`, whose suffix says which kind of file it is."""
    return verify([Source(Path(name), text)], Settings(**options))


def verify(
    sources: Sequence[Source],
    settings: Settings,
    progress: Progress | None = None,
    memory: dict[Source, Checked] | None = None,
) -> Report:
    """`memory` carries verdicts from one call to the next, so that an edit costs only its own steps."""
    _excused(Report(), settings)  # a faulty baseline is reported before the work, not after it
    checked: dict[Source, Checked] = {}
    pending: dict[Source, Checked] = {}
    for source in sources:
        earlier = _earlier(source, settings, memory or {})
        if earlier.result:
            checked[source] = earlier
        else:
            pending[source] = earlier
    if pending:
        from derivcheck.schedule import check_all

        for source, fresh in check_all(pending, settings, progress).items():
            cache.store(source, settings, checked.setdefault(source, fresh))
    if memory is not None:
        memory.update(checked)
    parts = _parts(checked)
    files = tuple(_graded(source, checked[source], settings) for source in sources if source not in parts)
    return _excused(Report(files), settings)


def _excused(report: Report, settings: Settings) -> Report:
    if not settings.baseline:
        return report
    from derivcheck import baseline

    return baseline.apply(report, Path(settings.baseline))


def _earlier(source: Source, settings: Settings, memory: Mapping[Source, Checked]) -> Checked:
    if source not in memory:
        return cache.recall(source, settings) or Checked()
    earlier = memory[source]
    changed = cache.changed(earlier.inputs)
    if not changed:
        return earlier
    # A step's key covers the text of its own file, but not all that other files add to it.
    if changed == {source.path}:
        return Checked(None, earlier.inputs, dict(earlier.verdicts), set(earlier.unsure))
    return Checked()


def _parts(checked: Mapping[Source, Checked]) -> set[Source]:
    """The LaTeX files that another one takes in, and has therefore checked with its own declarations."""
    tex = {os.path.realpath(source.path): source for source in checked if source.path.suffix.lower() in TEX}
    takes = {
        source: {tex[real] for real in map(os.path.realpath, checked[source].inputs) if real in tex}
        - {source}
        for source in tex.values()
    }
    taken = set().union(*takes.values())
    return set().union(*(parts for source, parts in takes.items() if source not in taken))


def _graded(source: Source, checked: Checked, settings: Settings) -> FileResult:
    file, strict = checked.result, settings.strict
    assert file is not None
    if file.errors and not file.steps and not settings.context and _is_bystander(source, checked):
        return replace(file, errors=tuple(error for error in file.errors if error.fault))
    return replace(
        file,
        steps=tuple(replace(step, passed=_passes(step, strict)) for step in file.steps),
        definitions=tuple(replace(made, passed=made.used or not strict) for made in file.definitions),
    )


def _is_bystander(source: Source, checked: Checked) -> bool:
    """Notes that merely lie in a folder, and never mention derivcheck, cannot fail the run."""
    if not source.walked or source.path.suffix.lower() in YAML or not os.access(source.path, os.R_OK):
        return False
    root = project_root(source.path)
    read = [path for path in checked.inputs if Path(os.path.realpath(path)).is_relative_to(root)]
    return not any(map(has_our_comment, read))


def _passes(step: StepResult, strict: bool) -> bool:
    if step.fault:
        return False
    if step.verdict == "skipped":
        return True
    if step.expect:
        return step.verdict == step.expect
    if step.trust is not None and step.verdict in ("unknown", "tested"):
        return True
    return step.verdict == "proved" or (step.verdict == "tested" and not strict)
