"""Times the checker against its targets, in units of `python -c "import sympy"`, and prints a table."""

from __future__ import annotations

import argparse
import compileall
import json
import platform
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import book, workloads
from benchmarks.corpus import ROOT
from benchmarks.timing import DERIVCHECK, Run, Timer
from derivcheck.run.settings import Settings
from derivcheck.run.workers import cores

SIXTEEN = ROOT / "tests/cases/sixteen/sixteen.yaml"
RECURSION = ROOT / "derivations/delta-recursion.yaml"
BOOK_FILES = 100
BOOK_MEGABYTES = 500


@dataclass(frozen=True)
class Row:
    """`sound` says that the verdicts were the right ones: a fast wrong answer meets no target."""

    work: str
    seconds: float
    ratio: float
    unit: str
    limit: float
    sound: bool = True
    note: str = ""
    at_least: bool = False

    @property
    def met(self) -> bool:
        return self.sound and (self.ratio >= self.limit if self.at_least else self.ratio <= self.limit)

    def __str__(self) -> str:
        target = f"{'≥' if self.at_least else '≤'} {self.limit:g} {self.unit}"
        cells = (
            self.work,
            f"{self.seconds:.2f}",
            f"{self.ratio:.2f} {self.unit}",
            target,
            "yes" if self.met else "NO",
            self.note,
        )
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Bench:
    timer: Timer
    unit: float

    def verify(self, path: Path, *options: str) -> Run:
        return self.timer.median(*DERIVCHECK, "verify", "--no-cache", "--format", "json", *options, str(path))

    def written(self, text: str) -> Path:
        path = self.timer.folder / "work.yaml"
        path.write_text(text, "utf-8")
        return path

    def row(self, work: str, run: Run, limit: float, wanted: dict[str, int] | None = None) -> Row:
        """Unless other verdicts are wanted, every step must be proved."""
        sound = run.verdicts == wanted if wanted else set(run.verdicts) == {"proved"}
        note = ", ".join(f"{count} {verdict}" for verdict, count in run.verdicts.items())
        return Row(work, run.seconds, run.seconds / self.unit, "U", limit, sound, note)

    def small_files(self, baseline: Path | None) -> Iterator[Row]:
        yield self.row("`softmax.yaml`", self.verify(ROOT / "derivations/softmax.yaml"), 3)
        yield self.row("`delta-recursion.yaml`", self.verify(RECURSION), 5)
        sixteen = self.verify(SIXTEEN)
        yield self.row("`sixteen.yaml`", sixteen, 3)
        if baseline:
            theirs = self.timer.once(
                sys.executable, str(baseline.resolve()), "--symbolic", "--method", "ranges"
            )
            note = f"SymPy alone proves {json.loads(theirs.output.splitlines()[-1])['proved']}"
            ratio = theirs.seconds / sixteen.seconds
            yield Row("the same claims in SymPy alone", theirs.seconds, ratio, "× ours", 10, True, note, True)

    def start_up(self) -> Iterator[Row]:
        self.timer.once(*DERIVCHECK, "verify", str(RECURSION))
        commands = {"`--help`": ("--help",), "an unchanged file, from the cache": ("verify", str(RECURSION))}
        for work, arguments in commands.items():
            seconds = self.timer.median(*DERIVCHECK, *arguments).seconds
            imports = self.timer.once(sys.executable, "-X", "importtime", *DERIVCHECK[1:], *arguments).output
            lean = " sympy\n" not in imports
            yield Row(work, seconds, seconds / self.unit, "U", 0.6, lean, f"SymPy is {'not ' * lean}imported")

    def watching(self) -> Iterator[Row]:
        text, line = RECURSION.read_text("utf-8"), "= delta(l+1) @ W(l+1) @ diag(sigma(l)'(z(l)))"
        assert text.count(line) == 1
        for work, form in (("right", "= {0} * {1} / {0}"), ("wrong", "= {0} * {1}")):
            edits = [text.replace(line, form.format(k + 2, line[2:])) for k in range(self.timer.repeats)]
            seconds = self.timer.watch(self.written(text), edits)
            yield Row(
                f"`watch`: one line of `delta-recursion.yaml` edited, {work}",
                seconds,
                seconds / self.unit,
                "U",
                1,
            )

    def large_steps(self) -> Iterator[Row]:
        symbolic = self.verify(self.written(workloads.least_squares("m", "n")))
        literal = self.verify(self.written(workloads.least_squares(4096, 4096)))
        row = self.row("a true step at `real[4096, 4096]`", literal, 2)
        yield replace(row, ratio=literal.seconds / symbolic.seconds, unit="× symbolic")
        false = self.verify(self.written(workloads.least_squares(128, 784, factor=1)))
        row = self.row("a false step at `real[128, 784]`", false, 1, {"refuted": 1})
        yield replace(row, ratio=false.seconds / Settings().timeout, unit="× time limit")
        yield self.row("a 20-layer network, written out", self.verify(self.written(workloads.network(20))), 6)
        yield self.row("a trace of 12 matrices", self.verify(self.written(workloads.trace(12))), 6)

    def _book(self, files: int, limit: float) -> tuple[Row, Run]:
        folder, count = self.timer.folder / f"book-{files}", files * book.STEPS_PER_FILE
        book.write_book(folder, files)
        run = replace(self, timer=replace(self.timer, repeats=1)).verify(folder, "--jobs", "2")
        wrong = count // book.WRONG_EVERY
        row = self.row(
            f"a book of {count:,} steps in {files:,} files",
            run,
            limit,
            {"proved": count - wrong, "refuted": wrong},
        )
        return replace(row, note=f"{row.note}; {run.megabytes:.0f} MB"), run

    def books(self, tenfold: bool) -> Iterator[Row]:
        row, run = self._book(BOOK_FILES, 60)
        yield replace(row, sound=row.sound and run.megabytes < BOOK_MEGABYTES)
        if tenfold:
            row, larger = self._book(10 * BOOK_FILES, 11)
            yield replace(row, ratio=larger.seconds / run.seconds, unit="× the book")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    groups = ("small", "start", "watch", "large", "book")
    parser.add_argument("--only", action="append", choices=groups, help="these rows only; may be repeated")
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the median of (5)")
    parser.add_argument("--tenfold", action="store_true", help="also check ten times the book")
    parser.add_argument("--baseline", type=Path, help="a script that tries the sixteen claims in SymPy alone")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "derivcheck", quiet=1)  # As pip does when it installs.
    with tempfile.TemporaryDirectory() as folder:
        timer = Timer(Path(folder), options.repeats)
        bench = Bench(timer, timer.median(sys.executable, "-c", "import sympy").seconds)
        machine = f"Python {platform.python_version()}, {cores()} cores, {platform.machine()}"
        print(f"U = {bench.unit:.3f} s; {machine}\n")
        print("| work | seconds | ratio | target | met | result |\n|---|---|---|---|---|---|")
        rows = (
            bench.small_files(options.baseline),
            bench.start_up(),
            bench.watching(),
            bench.large_steps(),
            bench.books(options.tenfold),
        )
        missed = 0
        for group, its_rows in zip(groups, rows, strict=True):
            for row in its_rows if group in (options.only or groups) else ():
                print(row, flush=True)
                missed += not row.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
