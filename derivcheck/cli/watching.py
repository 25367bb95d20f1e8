"""Checks files again whenever they, or anything that they include, change."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import watchfiles

import derivcheck
from derivcheck import api
from derivcheck.report.wording import count
from derivcheck.results import Report
from derivcheck.run import cache
from derivcheck.run.schedule import load_engines
from derivcheck.run.settings import Settings
from derivcheck.run.tasks import Checked, Inputs, Source
from derivcheck.sources.files import digest

_SETTLE_MS = 15  # an editor's save is several events
_FIRST_LOOK_MS = 100


def rounds(
    paths: list[Path], listed: Callable[[], list[Source]], settings: Settings
) -> Iterator[tuple[Report, str]]:
    """Each new report, with a sentence on what was done for it."""
    _load_everything()
    settings = replace(settings, cache=False)
    memory: dict[Source, Checked] = {}
    while True:
        sources = listed()
        inputs = {Path(settings.baseline): digest(Path(settings.baseline))} if settings.baseline else {}
        yield from check_again(sources, settings, memory)
        for source in sources:
            inputs |= memory[source].inputs
        _wait(paths, inputs, sources, listed)


def _load_everything() -> None:
    """Each round forks new workers, which would otherwise import the lazily loaded modules every time."""
    load_engines()
    for module in pkgutil.walk_packages(derivcheck.__path__, "derivcheck."):
        with suppress(ImportError):  # reported if a step turns out to need it
            import_module(module.name)


def check_again(
    sources: list[Source], settings: Settings, memory: dict[Source, Checked]
) -> Iterator[tuple[Report, str]]:
    """The verdicts come first, and a second report follows if there are repairs to search for."""
    before = {id(step): step for checked in memory.values() for (step,) in checked.verdicts.values()}
    report = api.verify(sources, replace(settings, hints=False), memory=memory)
    number, unexplained = 0, False
    for source in sources:
        checked = memory[source]
        fresh = {key: step for key, (step,) in checked.verdicts.items() if id(step) not in before}
        number += len(fresh)
        for key, step in fresh.items():
            if settings.hints and step.verdict in ("refuted", "invalid"):
                del checked.verdicts[key]
                checked.result, unexplained = None, True
    news = f"Checked {count(number, 'step')}."
    if unexplained:
        yield report, f"{news} Looking for repairs."
        report = api.verify(sources, settings, memory=memory)
    yield report, news


def _wait(
    paths: list[Path], inputs: Inputs, sources: list[Source], listed: Callable[[], list[Source]]
) -> None:
    """Folders are watched rather than files, since many editors save by putting a new file in place."""
    trees = {path for path in paths if path.is_dir()}
    folders = trees | {next(p for p in path.resolve().parents if p.is_dir()) for path in inputs}
    events = watchfiles.watch(
        *folders,
        watch_filter=None,
        step=_SETTLE_MS,
        debounce=10 * _SETTLE_MS,
        rust_timeout=_FIRST_LOOK_MS,
        yield_on_timeout=True,
        recursive=bool(trees),
        ignore_permission_denied=True,
    )
    for number, changes in enumerate(events):
        # The first look finds what was saved during the check, before the watcher had started.
        if (changes or number == 0) and (cache.changed(inputs) or listed() != sources):
            return
