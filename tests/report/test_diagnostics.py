"""Whatever fails has a stable code, which each format shows and the manual lists."""

import ast
import json
import re
import time
from pathlib import Path

import pytest

from derivcheck import diagnostics, verify_file, verify_text
from derivcheck.judge import verdicts
from derivcheck.results import Definition
from derivcheck.text import InputError, Position

ROOT = Path(__file__).parents[2]
LISTED = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs" / "diagnostics.md").read_text("utf-8"), re.M)
TOP = "<!-- derivcheck let: {x: real} -->\n"
NOTES = f"""{TOP}
$$x = 2x$$

$$y = 3x$$

<!-- derivcheck-next expect: refuted -->
$$x + x = 2x$$

<!-- derivcheck lett: x -->
"""


def test_the_manual_lists_exactly_the_codes_that_exist():
    raised = {kind.code for kind in InputError.__subclasses__() if kind.__module__ == diagnostics.__name__}
    named = {code for name, code in vars(diagnostics).items() if name.isupper()}
    unused = Definition("y", Position("a.md"), used=False).diagnostic
    assert sorted(LISTED) == sorted({*raised, *named, *verdicts.CODES, unused})


@pytest.mark.parametrize("folder", ["2-matrices", "3-notes", "4-code"])
def test_a_step_has_a_listed_code_unless_it_is_proved_or_skipped(folder):
    report = verify_file(ROOT / "tests" / "cases" / folder, hints=False)
    settled = [step for step in report.steps if step.passed and step.verdict in ("proved", "skipped")]
    others = [*(step for step in report.steps if step not in settled), *report.errors]
    assert {step.diagnostic for step in settled} == {""}
    assert others
    assert [(item.position, item.diagnostic) for item in others if item.diagnostic not in LISTED] == []


@pytest.mark.parametrize("form", ["text", "github", "junit", "html"])
def test_each_format_shows_the_codes(form, project, derivcheck):
    out = derivcheck("verify", "--strict", "--format", form, project("a.md", NOTES)).out
    assert set(re.findall(r"\[([\w-]+)\]", out)) & {*LISTED} == {"false", "unused", "expect", "format"}


def test_json_has_the_same_codes_from_the_cache(project, derivcheck):
    project("a.md", NOTES)
    for _ in range(2):
        report = json.loads(derivcheck("verify", "--format", "json", "a.md").out)
        codes = [[item["diagnostic"] for item in report[key]] for key in ("steps", "definitions", "errors")]
        assert codes == [["false", "expect"], ["unused"], ["format"]]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("verify --no-such-option", "usage"),
        ("verify a.md --write-baseline", "usage"),
        ("verify missing.md", "file"),
        ("verify a.md", "nothing-checked"),
        ("verify .", "nothing-checked"),
        ("derive a.md diff(y,x)", "undeclared"),  # raised in a worker
    ],
)
def test_the_commands_own_errors_have_codes(command, code, project, derivcheck):
    project("a.md", TOP)
    run = derivcheck(*command.split())
    assert run.status == 2 and f"[{code}]" in run.out + run.err


@pytest.mark.parametrize(("action", "code"), [(lambda: time.sleep(60), "timeout"), (lambda: 1 / 0, "fault")])
def test_a_step_that_is_cut_short_has_a_code(action, code, plant):
    plant("2*x", action)
    [step] = verify_text("let: {x: real}\nsteps: [x + x = 2*x]", timeout=1).steps
    assert (step.diagnostic, step.passed) == (code, False)


def test_no_error_is_made_without_a_code():
    bare = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in (ROOT / "derivcheck").rglob("*.py")
        if path != ROOT / "derivcheck" / "text.py"  # `reworded` copies the code
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "InputError"
    ]
    assert bare == []
