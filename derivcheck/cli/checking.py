"""The commands that check files: `verify` and `watch`."""

from __future__ import annotations

import os
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from derivcheck.cli import output
from derivcheck.settings import FORMATS, Settings, is_count, is_duration, project_defaults
from derivcheck.text import InputError

if TYPE_CHECKING:
    from derivcheck.results import Report
    from derivcheck.tasks import Source

_FORMAT_OF_SUFFIX = {".json": "json", ".xml": "junit", ".html": "html"}


def _number(kind: type[float], fits: Callable[[float], bool], wanted: str) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not fits(kind(text)):
            raise ArgumentTypeError(f"give {wanted}, not {text}")
        return kind(text)

    return number


def _add_options(parser: ArgumentParser) -> None:
    """Each defaults to None, which lets `[tool.derivcheck]` speak."""
    add, switch = parser.add_argument, BooleanOptionalAction
    seconds, workers = _number(float, is_duration, "a positive number"), _number(int, is_count, "1 or more")
    add("paths", nargs="*", type=Path, metavar="PATH", help="files and folders (default: derivations/)")
    add("--strict", action=switch, help="fail steps that are only tested, and unused definitions")
    add("-q", "--quiet", action=switch, help="show failures only")
    add("--shapes", action=switch, help="show the shapes in each line")
    add("--hints", action=switch, help="search for a repair of each failed step (default: yes)")
    add("--context", type=Path, metavar="FILE", help="declarations for notes that you cannot edit")
    add("--baseline", type=Path, metavar="FILE", help="let the failures listed in FILE stand")
    add("--timeout", type=seconds, metavar="SECONDS", help="time limit for each step (default: 10)")
    add("-j", "--jobs", type=workers, metavar="N", help="number of workers (default: one per core)")
    add("--cache", action=switch, help="reuse the results of unchanged files (default: yes)")


def _configure(arguments: Namespace) -> tuple[Callable[[], list[Source]], Settings]:
    """Fills in the project's defaults. Returns a way to list the files, and the settings."""
    from derivcheck.discover import LIBRARY, find

    base, defaults = project_defaults()
    for key, value in defaults.items():
        if getattr(arguments, key, None) in (None, []):
            setattr(arguments, key, value)
    if not arguments.paths and not LIBRARY.is_dir():
        raise InputError("there is no derivations/ here; name a file or folder, or run `derivcheck examples`")
    arguments.paths = arguments.paths or [LIBRARY]
    chosen = {part.name: getattr(arguments, part.name) for part in fields(Settings)}
    settings = Settings(**{key: value for key, value in chosen.items() if value is not None})
    return lambda: find(arguments.paths, defaults.get("exclude", ()), base), settings


def verify(parser: ArgumentParser) -> output.Run:
    """Check every step of some derivations or notes."""
    _add_options(parser)
    add = parser.add_argument
    add("--format", choices=FORMATS, help="default: text, or github under GitHub Actions")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to FILE, and show the failures")
    add(
        "--write-baseline",
        nargs="?",
        const=True,
        type=Path,
        metavar="FILE",
        help="record today's failures in FILE, or in the file that --baseline names",
    )
    parser.epilog = (
        "Exit status: 0 all passed; 1 a step did not; 2 bad usage or an unreadable file; 3 our fault."
    )
    return _verify


def _verify(arguments: Namespace) -> int:
    from derivcheck import api

    _settle_baseline_argument(arguments)
    if arguments.output and not arguments.format:
        arguments.format = _FORMAT_OF_SUFFIX.get(arguments.output.suffix.lower())
    listed, settings = _configure(arguments)
    sources, recording = listed(), arguments.write_baseline
    if recording and not settings.baseline:
        raise InputError("say where to write the baseline: --baseline FILE --write-baseline")
    for target in filter(None, (arguments.output, recording and arguments.baseline)):
        _refuse_to_overwrite(target, sources, settings)
    with output.progress_bar() as progress:
        report = api.verify(sources, replace(settings, baseline=None) if recording else settings, progress)
    if recording:
        report = _record(report, arguments.baseline)
    _deliver(report, arguments)
    return report.exit_code


def _settle_baseline_argument(arguments: Namespace) -> None:
    """In `--write-baseline notes.md`, the file is one to check and not one to write."""
    if isinstance(named := arguments.write_baseline, Path):
        from derivcheck.discover import resolve

        if named.is_dir() or _is_authored(resolve(named)):
            arguments.paths.append(named)
        else:
            arguments.baseline = named


def _is_authored(path: Path) -> bool:
    from derivcheck.foreign import is_other_yaml
    from derivcheck.sources.load import SUFFIXES

    return path.is_file() and path.suffix.lower() in (*SUFFIXES, ".py") and not is_other_yaml(path)


def _refuse_to_overwrite(target: Path, sources: list[Source], settings: Settings) -> None:
    inputs = [source.path for source in sources] + [Path(settings.context or "")]
    if _is_authored(target) or (target.is_file() and target.resolve() in map(Path.resolve, inputs)):
        raise InputError(f"{target} looks like your own work, and is left alone; choose another file name")


def _record(report: Report, path: Path) -> Report:
    from derivcheck import baseline

    _save(path, baseline.render(report, path))
    report = baseline.apply(report, path)
    number = sum(step.baselined for step in report.steps)
    output.say(f"Wrote {path}, which lets {number} of {len(report.steps)} steps stand.", sys.stderr)
    return report


def _save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", "backslashreplace")


def _deliver(report: Report, arguments: Namespace) -> None:
    """The chosen format goes to `--output` if there is one; the log then still shows the failures."""
    usual = "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text"
    form, quiet = arguments.format or usual, bool(arguments.quiet)
    if arguments.output:
        _save(arguments.output, output.render(report, arguments.format or "text", quiet))
        form, quiet = usual, True
    if form == "text":
        output.show(report, quiet)
    else:
        output.write(output.render(report, form, quiet))
    if form == "github" and (page := os.environ.get("GITHUB_STEP_SUMMARY")):
        from derivcheck.report import github

        with open(page, "a", encoding="utf-8") as summary:
            summary.write(github.summary(report))


def watch(parser: ArgumentParser) -> output.Run:
    """Check again on every save, only the steps that changed."""
    _add_options(parser)
    return _watch


def _watch(arguments: Namespace) -> int:
    from derivcheck.watch import rounds

    listed, settings = _configure(arguments)
    for report, news in rounds(arguments.paths, listed, settings):
        if sys.stdout.isatty():
            output.console(sys.stdout).clear()
        output.show(report, bool(arguments.quiet))
        output.say(f"{time.strftime('%H:%M:%S')}  {news} Watching; Ctrl-C stops.\n")
        sys.stdout.flush()
    return 0
