"""The marked cases get the verdicts that their marks ask for, and the shipped derivations are proved."""

import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from derivcheck import verify_file

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
MARK = re.compile(
    r" +(?:#|%|<!--) (?P<mark>wrong|ill-formed|must-fail|true)(?:: (?P<hint>[a-z]+))?(?: -->)?$"
)
ALLOWED = {
    "true": {"proved", "tested"},
    "wrong": {"refuted"},
    "ill-formed": {"invalid"},
    "must-fail": {"refuted", "invalid", "unknown"},
}
# The least share of each folder's true steps that is proved. The rest may be tested.
PROVED = {
    "1-indices": 1.0,
    "2-matrices": 1.0,
    "3-notes": 1.0,
    "4-code": 1.0,
    "5-course": 0.95,
    "6-probability": 0.95,
    "cookbook": 0.9,
    "errata-core": 1.0,
    "errata-reach": 0.85,
    "sixteen": 1.0,
    "textbook": 0.95,
    "traps": 1.0,
}
HINTED = 0.9


def unmark(path):
    """Takes the marks out of a copy, so that the checker cannot see them, and returns them by line."""
    lines = path.read_text("utf-8").split("\n")
    path.write_text("\n".join(MARK.sub("", line) for line in lines), "utf-8")
    return {
        (path.name, number): found for number, line in enumerate(lines, 1) if (found := MARK.search(line))
    }


def place(step):
    return Path(step.position.file).name, step.position.line


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    @cache
    def check(folder):
        copy = shutil.copytree(CASES / folder, tmp_path_factory.mktemp("cases") / folder)
        marks = {}
        for path in copy.glob("*.*"):
            marks |= unmark(path)
        return verify_file(copy), marks

    return check


def test_every_folder_has_a_share_to_prove():
    assert {path.name for path in CASES.iterdir() if path.is_dir()} == set(PROVED)


@pytest.mark.parametrize("folder", PROVED)
def test_verdicts_agree_with_marks(checked, folder):
    report, marks = checked(folder)
    assert not report.errors
    steps = [step for step in report.steps if step.verdict != "skipped"]
    assert set(marks) <= set(map(place, steps))
    asked = [(step, marks[place(step)]["mark"] if place(step) in marks else "true") for step in steps]
    assert [
        (place(step), mark, step.verdict, step.message)
        for step, mark in asked
        if step.verdict not in ALLOWED[mark] or step.fault
    ] == []
    assert all(step.counterexample for step, mark in asked if mark == "wrong")
    true = [step for step, mark in asked if mark == "true"]
    unproved = [place(step) for step in true if step.verdict != "proved"]
    assert len(true) - len(unproved) >= PROVED[folder] * len(true) > 0, unproved


def test_the_marked_hint_is_usually_among_the_first_two(checked):
    found = {}
    for folder in PROVED:
        report, marks = checked(folder)
        for step in report.steps:
            if place(step) in marks and (kind := marks[place(step)]["hint"]):
                found[folder, *place(step)] = kind in [hint.kind for hint in step.hints[:2]]
    assert sum(found.values()) >= HINTED * len(found) > 0, [where for where, hit in found.items() if not hit]


@pytest.mark.parametrize("path", sorted((ROOT / "derivations").glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_derivations_pass_strictly(path):
    report = verify_file(path, strict=True, hints=False)
    assert [(place(step), step.verdict, step.message) for step in report.steps if not step.passed] == []
    assert report.passed
