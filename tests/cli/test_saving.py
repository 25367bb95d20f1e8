"""What `-o` and `--write-baseline` may replace, and output that cannot be written."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from derivcheck import api
from derivcheck.run.settings import FORMATS

TRUE = "let: {x: real}\ndefine: {y: x^2}\nsteps:\n  - diff(y, x) = 2*x\n"
FALSE = TRUE.replace("2*x", "-2*x")
LAST_RELEASE = Path(__file__).parents[1] / "last_release"
THEIRS = {
    "macros.sty": "\\newcommand{\\R}{\\mathbb{R}}\n",
    "package.json": '{\n  "name": "site",\n  "version": 1,\n  "files": []\n}\n',
    "lint.json": '{\n  "version": 1,\n  "failures": [\n    {\n      "file": "a.c"\n    }\n  ]\n}\n',
    "index.html": '<!doctype html>\n<html lang="en"><head></head><body>derivcheck</body></html>\n',
    "pom.xml": '<?xml version="1.0" encoding="UTF-8"?>\n<project/>\n',
    "pytest.xml": '<?xml version="1.0"?>\n<testsuites name="pytest" tests="0"></testsuites>\n',
    "diary.txt": "My diary\n--------------\n\nIt said:\n\n1 step: 1 proved\nPassed.\n",
    "marks.txt": "Passed.\n",
    "Makefile": "all:\n\tderivcheck verify\n",
}
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, links and a shell")


@pytest.fixture
def no_checking(monkeypatch):
    monkeypatch.setattr(api, "verify", lambda *_: pytest.fail("the checking has started"))


def shell(command):
    """The exit status of `derivcheck` in a command line, and all that was printed."""
    program = f'derivcheck() {{ {shlex.quote(sys.executable)} -m derivcheck "$@"; }}'
    script = f"{program}; {command}; exit ${{PIPESTATUS[0]}}"
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("option", ["-o", "--write-baseline"])
@pytest.mark.parametrize("name", THEIRS)
def test_another_kind_of_file_is_refused_before_the_checking(project, derivcheck, no_checking, name, option):
    theirs = project(name, THEIRS[name])
    run = derivcheck("verify", project("a.yaml", TRUE), option, theirs)
    assert run.status == 2 and "left alone" in run.err
    assert theirs.read_text() == THEIRS[name]


def test_a_report_and_a_baseline_do_not_replace_each_other(project, derivcheck, no_checking):
    shutil.copytree(LAST_RELEASE, ".", dirs_exist_ok=True)
    assert derivcheck("verify", "book.md", "-o", "baseline.json").status == 2
    assert derivcheck("verify", "book.md", "--write-baseline", "json.report").status == 2
    assert derivcheck("verify", "book.md", "--write-baseline", "new.json", "-o", "./new.json").status == 2
    assert derivcheck("verify", "book.md", "-o", ".").status == 2


@pytest.mark.parametrize("form", FORMATS)
def test_every_report_replaces_the_one_before(project, derivcheck, form):
    shutil.copy(LAST_RELEASE / f"{form}.report", "out")
    project("a.yaml", TRUE), project("b.yaml", FALSE), project("c.yaml", "let: ["), project("none/a.md", "")
    runs = [
        (["a.yaml"], 0),
        (["-q", "a.yaml"], 0),
        (["b.yaml"], 1),
        (["c.yaml"], 2),
        (["none"], 2),
        (["."], 2),
    ]
    for arguments, status in [*runs, runs[0]]:
        before = Path("out").read_bytes()
        run = derivcheck("verify", *arguments, "--format", form, "-o", "out")
        assert (run.status, run.err) == (status, "")
        assert "-q" in arguments or Path("out").read_bytes() != before


def test_a_baseline_left_in_conflict_can_be_written_again(project, derivcheck):
    text = (LAST_RELEASE / "baseline.json").read_text().replace("    {\n", "<<<<<<< HEAD\n    {\n", 1)
    path = project("known.json", text)
    assert derivcheck("verify", project("a.yaml", FALSE), "--write-baseline", path).status == 0
    assert len(json.loads(path.read_text())["failures"]) == 1


@posix
def test_a_link_is_followed_and_kept(project, derivcheck):
    path, target = project("a.yaml", TRUE), project("site/index.html", THEIRS["index.html"])
    Path("report.html").symlink_to(target)
    assert derivcheck("verify", path, "-o", "report.html").status == 2
    target.write_text("")
    target.chmod(0o640)
    assert derivcheck("verify", path, "-o", "report.html").status == 0
    assert Path("report.html").is_symlink() and "Passed." in target.read_text("utf-8")
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(28, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_fails_leaves_the_old_file_whole(project, derivcheck, monkeypatch, failure, status):
    def fail(_):
        raise failure

    shutil.copy(LAST_RELEASE / "json.report", "out.json")
    monkeypatch.setattr(os, "fsync", fail)
    assert derivcheck("verify", project("a.yaml", TRUE), "-o", "out.json").status == status
    assert Path("out.json").read_bytes() == (LAST_RELEASE / "json.report").read_bytes()
    assert sorted(os.listdir()) == ["a.yaml", "out.json"]


@pytest.mark.parametrize(("command", "form"), [("graph", "dot"), ("export", "latex")])
def test_pictures_and_notes_fill_only_what_is_empty(project, derivcheck, command, form):
    arguments = command, project("a.yaml", TRUE), "--format", form, "-o"
    assert derivcheck(*arguments, os.devnull).status == 0
    assert derivcheck(*arguments, project("empty", "")).status == 0
    assert derivcheck(*arguments, "empty").status == 2


@posix
def test_a_report_goes_to_stdout_or_a_pipe(project):
    project("a.yaml", TRUE), project("log", "earlier\n")
    assert shell("derivcheck verify a.yaml --format json -o /dev/stdout >> log").returncode == 0
    assert json.loads(Path("log").read_text().removeprefix("earlier\n"))["passed"]
    assert json.loads(shell("derivcheck verify a.yaml --format json -o >(cat >&2)").stderr)["passed"]


@posix
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("verify a.yaml >&-", 0),
        ("verify b.yaml >&- 2>&- <&-", 1),
        ("verify a.yaml >/dev/full", 2),
        ("verify b.yaml --format json >/dev/full 2>&1", 2),
        ("verify missing.yaml --bad 2>/dev/full", 2),
        ("--version >/dev/full", 2),
    ],
)
def test_output_that_goes_nowhere_is_no_failed_step(project, command, status):
    project("a.yaml", TRUE), project("b.yaml", FALSE)
    run = shell(f"derivcheck {command}")
    assert run.returncode == status and "Error" not in run.stderr


@posix
@pytest.mark.parametrize(
    "command", ["verify a.yaml", "verify b.yaml", "verify a.yaml --format json", "--help"]
)
def test_a_closed_pipe_has_a_status_of_its_own(project, command):
    project("a.yaml", TRUE), project("b.yaml", FALSE)
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "derivcheck", *command.split()]
    run = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")
