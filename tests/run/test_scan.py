"""`scan` as its user meets it: what fails, what is only counted, and the reports."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivcheck import scan_file, scan_text
from derivcheck.infer.interpretation import Interpreter
from derivcheck.report.recognition import is_report
from derivcheck.run import schedule, workers

CHAPTER = Path(__file__).parents[2] / "derivations" / "drafts" / "chapter.md"
TRUE, FALSE = "$$(a+b)^2 = a^2 + 2ab + b^2$$\n\n", "$$(a-b)^2 = a^2 + 2ab + b^2$$\n\n"
UNREAD = "$$a + 1 = \\unheard b$$\n\n"


def verdicts(report):
    return [step.verdict for step in report.steps]


def test_the_shipped_chapter_has_two_slips():
    report = scan_file(CHAPTER)
    slips = [(step.position.line, step.hints[0].fix) for step in report.steps if not step.passed]
    assert slips == [(16, r"\sigma(z) (1 - \sigma(z))"), (44, r"2 X^\top (X w - y) + 2 \lambda w")]
    assert (report.summary["proved"], report.summary["unchecked"], report.exit_code) == (4, 0, 1)


@pytest.mark.parametrize(
    ("text", "expected", "status"),
    [
        (TRUE + UNREAD, ["proved", "unchecked"], 0),
        (FALSE + TRUE, ["refuted", "proved"], 1),
        ("No maths.", [], 0),
        (TRUE + "$$a = b", ["proved", "unchecked"], 0),
        (TRUE + "<!-- derivcheck-off -->\n" + FALSE, ["proved"], 0),
        ("<!-- derivcheck-next skip: a sketch -->\n" + FALSE, ["skipped"], 0),
        ("<!-- derivcheck-next expect: refuted -->\n" + FALSE, ["refuted"], 0),
        ("<!-- derivchek -->\n" + TRUE, ["proved"], 2),
        ("<!-- derivcheck\nlet: {a: real}\nsteps: [a + a = 3*a]\n-->\n" + TRUE, ["refuted", "proved"], 1),
        ("$$(a+b)^2 = a^2 + 2ab$$\n$$+ b^2$$", ["unchecked", "unchecked"], 0),
    ],
)
def test_only_a_mistake_or_a_faulty_comment_fails(text, expected, status):
    report = scan_text(text)
    assert (verdicts(report), report.exit_code) == (expected, status)


@pytest.mark.parametrize(
    "first", ["let: {x: real}\nassume: x > 0", "let: {x: real}\n-->\n<!-- derivcheck\nassume: x > 0"]
)
def test_an_assumption_ends_when_its_name_is_declared_again(first):
    display = "$$\\sqrt{x^2} + 1 = x + 1$$\n"
    report = scan_text(
        f"<!-- derivcheck\n{first}\n-->\n{display}<!-- derivcheck let: {{x: real}} -->\n{display}"
    )
    assert report.steps[0].assumed == ("x > 0",) and report.steps[1].verdict != "proved"


def test_a_derivation_file_is_graded_alike():
    report = scan_text("let: {x: real}\nsteps: [x = x, x = y, x = 2*x]", "a.yaml")
    assert verdicts(report) == ["proved", "unchecked", "refuted"]


@pytest.mark.skipif(workers.START_METHOD != "fork", reason="only a forked worker inherits a patch")
def test_a_unit_that_ends_its_worker_costs_only_itself(monkeypatch):
    interpret = Interpreter.interpret
    monkeypatch.setattr(
        Interpreter,
        "interpret",
        lambda self, unit: os._exit(7) if "77" in unit.displays[0].text.value else interpret(self, unit),
    )
    report = scan_text("$$c + 77 = 77 + c$$\n\n$$= c + 7 + 70$$\n\n" + TRUE)
    assert verdicts(report) == ["unchecked", "unchecked", "proved"]
    assert (report.steps[0].diagnostic, report.exit_code) == ("fault", 0)


def test_the_text_leads_with_the_mistakes_and_ends_with_the_counts(project, derivcheck):
    lines = derivcheck("scan", project("a.md", UNREAD + FALSE + TRUE)).out.splitlines()
    assert lines[0].startswith("a.md:3:")
    assert {line.split()[0] for line in lines if line} >= {"at", "mended", "read", "Unchecked"}
    assert lines[-1] == "1 mistake; 1 step proved, 1 unchecked, 0 given"


def test_one_cause_is_reported_once(project, derivcheck):
    path = project("a.yaml", "let: {x: real}\nsteps:\n- x = 2*x\n- x = 2*x\n- x = y\n- 2*x = y + x")
    lines = derivcheck("scan", path).out.splitlines()
    assert "  also at a.yaml:4" in lines and "    2  y  (a.yaml:5, 6)" in lines
    assert lines[-1] == "1 mistake; 0 steps proved, 2 unchecked, 0 given"


def test_json_has_the_inferred_facts_and_verify_has_none(project, derivcheck):
    path = project("a.md", "Note that\n\n$$v^T (2 v) = 2 v^T v$$\n")
    (step,) = json.loads(derivcheck("scan", path, "--format", "json").out)["steps"]
    assert ("let", "v", 3) in [(fact["section"], fact["key"], fact["line"]) for fact in step["inferred"]]
    report = json.loads(derivcheck("verify", project("a.yaml", "steps: [1 = 1]"), "--format", "json").out)
    assert "inferred" not in report["steps"][0] and "given" not in report["summary"]


@pytest.mark.parametrize("form", ["text", "json", "github", "junit", "html"])
@pytest.mark.parametrize(("text", "status"), [(TRUE, 0), (UNREAD, 0), (FALSE + UNREAD, 1)])
def test_each_format_is_a_report_that_never_says_passed(project, derivcheck, form, text, status):
    run = derivcheck("scan", project("a.md", text), "--format", form)
    assert run.status == status and is_report(run.out) and "Passed" not in run.out
    if form == "junit":
        assert ElementTree.fromstring(run.out).get("failures") == str(status)


def test_the_baseline_lets_old_mistakes_stand(project, derivcheck):
    path = project("a.md", FALSE)
    assert derivcheck("scan", path, "--write-baseline", "old.json").status == 0
    project("a.md", TRUE + FALSE)
    assert derivcheck("scan", path, "--baseline", "old.json").status == 0
    project("a.md", FALSE + FALSE.replace("a", "c"))
    assert derivcheck("scan", path, "--baseline", "old.json").status == 1


def test_the_cache_answers_a_scan_but_not_verify(project, derivcheck, monkeypatch):
    first = derivcheck("scan", path := project("a.md", FALSE + UNREAD))
    refused = derivcheck("verify", path)
    assert refused.status == 2 and "derivcheck scan" in " ".join(refused.out.split())
    monkeypatch.delattr(schedule, "check_all")
    assert derivcheck("scan", path) == first
