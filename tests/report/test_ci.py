"""The baseline, the reports for GitHub and JUnit, and the action's script."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from derivcheck import verify_file
from derivcheck.report import github, junit
from derivcheck.results import Definition, FileResult, Problem, Report, StepResult
from derivcheck.run import baseline
from derivcheck.text import InputError, Position

TOP = "<!-- derivcheck let: {x: real} -->\n"
WRONG = StepResult(Position("a,b.md", 3, 5), written="x = y", verdict="refuted", message="100%\nfalse")


def report_of(*steps, **parts):
    return Report((FileResult("a,b.md", steps=steps, **parts),))


def test_old_failures_stand_wherever_they_move_and_new_ones_fail(project, derivcheck, monkeypatch):
    project("book/a.md", TOP + "$$x = 2x$$\n$$x = \\oops$$\n")
    assert derivcheck("verify", "book", "--no-hints", "--write-baseline", "known.json").status == 0
    project("book/a.md", "# New\n\n" + TOP + "$$x =  \\oops$$\n\n$$x=2 x$$\n$$x = 2x$$\n$$x = 3x$$\n")
    monkeypatch.chdir("book")
    report = verify_file("a.md", baseline="../known.json", hints=False)
    assert [step.baselined for step in report.steps] == [True, True, False, False]
    assert report.exit_code == 1


def test_a_baseline_excuses_nothing_worse_than_it_recorded(project):
    path, unknown = Path("known.json"), replace(WRONG, verdict="unknown")
    project(path, baseline.render(report_of(unknown), path))
    assert baseline.apply(report_of(unknown), path).passed
    assert not baseline.apply(report_of(WRONG), path).passed
    assert not baseline.apply(report_of(replace(unknown, fault=True)), path).steps[0].passed


def test_an_unused_definition_can_stand(project):
    unused = Definition("y", WRONG.position, used=False, passed=False)
    report, path = report_of(replace(WRONG, passed=True), definitions=(unused,)), Path("known.json")
    project(path, baseline.render(report, path))
    assert not report.passed and baseline.apply(report, path).passed


@pytest.mark.parametrize(
    "text", ["", "[]", "<<<<<<< HEAD", '{"version": 3}', '{"version": 1, "failures": [{"file": "a"}]}']
)
def test_a_damaged_or_newer_baseline_is_refused(project, text):
    with pytest.raises(InputError, match="--write-baseline"):
        baseline.apply(report_of(WRONG), project("known.json", text))


def test_an_annotation_is_escaped_and_placed_within_the_workspace(project, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd().parent))
    assert github.render(report_of(WRONG)).splitlines()[0] == (
        "::error file=project/a%2Cb.md,line=3,col=5,endColumn=5,title=derivcheck%3A refuted"
        "::100%25%0Astep: x = y%0Afalse"
    )


def test_a_notebooks_annotation_names_the_cell_and_no_line_of_the_file():
    first = github.render(report_of(replace(WRONG, position=Position("a.ipynb", 2, 1, 7)))).splitlines()[0]
    assert "line=" not in first and "cell 7%2C line 2" in first


def test_the_authors_text_is_never_a_command_and_the_log_has_every_failure():
    step = replace(WRONG, message="x\n::warning::no ##[error]no")
    lines = github.render(report_of(*[step] * 12)).splitlines()
    assert [line.split()[0] for line in lines[:11]] == ["::error"] * 10 + ["::notice"]
    assert lines[-1] == f"::{lines[11].removeprefix('::stop-commands::')}::"
    assert sum("::warning::" in line for line in lines[12:-1]) == 12


def test_the_summary_keeps_the_authors_text_as_text_and_within_githubs_limit():
    step = replace(WRONG, message="```\n<img src=x>\n" + "错" * 9_000)
    page = github.summary(report_of(*[step] * 500))
    assert "<img" not in MarkdownIt().render(page) and len(page.encode()) < 2**20


def test_junit_has_a_distinct_case_for_each_step():
    steps = [WRONG, replace(WRONG, message="<\x00>"), replace(WRONG, verdict="skipped", passed=True)]
    root = ElementTree.fromstring(
        junit.render(report_of(*steps, errors=(Problem(WRONG.position, "bad", "file"),)))
    )
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "2", "1", "1"]
    assert len({case.get("name") for case in root.iter("testcase")}) == 4
    assert root.find(".//failure").text.startswith("a,b.md:3:5: refuted\n100%")


def test_a_run_with_no_step_fails_in_both_formats():
    assert ElementTree.fromstring(junit.render(Report())).get("errors") == "1"
    assert github.render(Report()).startswith("::error")


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="runs the script with bash")
@pytest.mark.parametrize("command", ["verify", "scan"])
def test_the_action_passes_its_inputs_as_plain_arguments(project, command):
    step = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"][-1]
    project("derivcheck/bin/derivcheck", '#!/bin/sh\nprintf "%s\\n" "$@"\n').chmod(0o755)
    inputs = {
        "COMMAND": command,
        "PATHS": "my notes\n\n$(date) *\n",
        "STRICT": "true",
        "BASELINE": "a b.json",
    }
    variables = {**os.environ, **dict.fromkeys(step["env"], ""), **inputs, "RUNNER_TEMP": str(Path.cwd())}
    ran = subprocess.run(["bash", "-e", "-c", step["run"]], env=variables, capture_output=True, text=True)
    assert ran.stdout.splitlines() == [
        command,
        "--strict",
        "--baseline=a b.json",
        "--",
        "my notes",
        "$(date) *",
    ]
