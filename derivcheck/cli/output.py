"""Where the commands' output goes."""

from __future__ import annotations

import codecs
import io
import locale
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console

    from derivcheck.results import Report
    from derivcheck.run.schedule import Progress

_LONG_RUN = 1.5  # seconds before a progress bar is worth showing


def say(message: str, stream: TextIO | None = None) -> None:
    from derivcheck.report.wording import visible

    print(visible(message), file=_lenient(stream or sys.stdout))


def complain(message: str, diagnostic: str) -> None:
    from derivcheck.report.wording import coded

    with suppress(OSError):  # the exit status still tells
        say(f"derivcheck: {coded(message, diagnostic)}", sys.stderr)


@contextmanager
def standard_streams() -> Iterator[None]:
    """What is written to a stream that was closed, as by `>&-`, goes nowhere.

    So does what could not be written by the end: Python would try again, and change the exit status.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # In this order each takes its own descriptor, which a worker's pipe would otherwise get.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    streams = sys.stdout, sys.stderr
    try:
        yield
    finally:
        for stream in streams:
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _lenient(stream: TextIO) -> TextIO:
    """Python writes UTF-8 under LC_ALL=C, but that terminal has asked for ASCII."""
    if isinstance(stream, io.TextIOWrapper):
        plain = codecs.lookup(locale.getencoding()).name == "ascii" and "PYTHONIOENCODING" not in os.environ
        stream.reconfigure(encoding="ascii" if plain else None, errors="backslashreplace")
    return stream


def console(stream: TextIO) -> Console:
    """A pipe or a file gets 80 columns, whatever terminal is near."""
    from rich.console import Console

    width = None if stream.isatty() or "COLUMNS" in os.environ else 80
    colours = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, width=width, color_system=colours, highlight=False)  # type: ignore[arg-type]


def show(report: Report, quiet: bool) -> None:
    from derivcheck.report import terminal

    terminal.show(report, console(_lenient(sys.stdout)), quiet)


def render(report: Report, form: str, quiet: bool) -> str:
    if form != "text":
        text: str = import_module(f"derivcheck.report.{form}").render(report)
        return text
    from derivcheck.report import terminal

    terminal.show(report, console(page := io.StringIO()), quiet)
    return page.getvalue()


def write(text: str, stream: TextIO | None = None) -> None:
    """A document for another program is UTF-8 in any locale."""
    stream = stream or sys.stdout
    stream.flush()
    rest = memoryview(text.encode(errors="backslashreplace"))
    while rest:  # under PYTHONUNBUFFERED, a disk that fills takes a part and raises nothing
        rest = rest[stream.buffer.write(rest) :]


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """On a terminal, appears once a run has gone on for a while, and leaves no trace."""
    if not sys.stderr.isatty():
        yield None
        return
    due, bar = time.monotonic() + _LONG_RUN, None

    def update(share: float, steps: int) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        due = time.monotonic() + 0.1
        if bar is None:
            from rich.progress import Progress as Bar

            # No thread to refresh it: workers are forked while it shows.
            bar = Bar(console=console(_lenient(sys.stderr)), auto_refresh=False, transient=True)
            stack.enter_context(bar).add_task("", total=1)
        bar.update(bar.task_ids[0], completed=share, description=f"{steps} steps checked", refresh=True)

    with ExitStack() as stack:
        yield update
