"""Times whole processes."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

DERIVCHECK = (sys.executable, "-m", "derivcheck")
MEMORY_POLL_SECONDS = 0.25
WATCH_SECONDS = 120.0


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    megabytes: float = 0.0

    @property
    def verdicts(self) -> dict[str, int]:
        return {verdict: count for verdict, count in json.loads(self.output)["summary"].items() if count}


def _resident(pid: int) -> Iterator[int]:
    """Kilobytes of a process and its descendants, with shared pages counted once. Linux only."""
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        yield from (int(line.split()[1]) for line in lines if line.startswith("Pss:"))
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield from _resident(int(child))


@dataclass(frozen=True)
class Timer:
    """Runs commands in `folder`, with a cache of their own."""

    folder: Path
    repeats: int

    def _start(self, command: tuple[str, ...]) -> subprocess.Popen[str]:
        environment = {**os.environ, "DERIVCHECK_CACHE_DIR": str(self.folder / "cache"), "GITHUB_ACTIONS": ""}
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def once(self, *command: str) -> Run:
        peak, ended = [0], threading.Event()

        def poll() -> None:
            while not ended.wait(MEMORY_POLL_SECONDS):
                peak.append(sum(_resident(process.pid)))

        start = time.perf_counter()
        with self._start(command) as process:
            threading.Thread(target=poll, daemon=True).start()
            output = process.communicate()[0]
        ended.set()
        return Run(time.perf_counter() - start, output, max(peak) / 1024)

    def median(self, *command: str) -> Run:
        runs = [self.once(*command) for _ in range(self.repeats)]
        return replace(runs[-1], seconds=statistics.median(run.seconds for run in runs))

    def watch(self, path: Path, edits: list[str]) -> float:
        """The median time from saving each text to the summary that follows."""
        with self._start((*DERIVCHECK, "watch", str(path))) as process:
            backstop = threading.Timer(WATCH_SECONDS, process.terminate)
            backstop.start()
            try:
                _await_summary(process)
                return statistics.median(_after_saving(process, path, text) for text in edits)
            finally:
                backstop.cancel()
                process.terminate()


def _await_summary(process: subprocess.Popen[str]) -> str:
    for line in process.stdout or ():
        if "Watching" in line:
            return line
    raise RuntimeError("`watch` ended without a verdict")


def _after_saving(process: subprocess.Popen[str], path: Path, text: str) -> float:
    time.sleep(0.5)  # An author does not save twice at once.
    start = time.perf_counter()
    path.write_text(text, "utf-8")
    summary = _await_summary(process)
    seconds = time.perf_counter() - start
    if "repairs" in summary:  # A second report follows the verdict.
        _await_summary(process)
    return seconds
