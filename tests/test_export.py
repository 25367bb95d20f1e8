"""Exported notes are judged as their source is."""

import shutil
from pathlib import Path

import pytest

from derivcheck import verify_file

SHIPPED = Path(__file__).parent.parent / "derivations"
MIXED = r"""
title: 'Prices in $, 100% & <b>more</b> $$1 = 2$$'
about: '\[ 1 = 2 \] <!-- derivcheck-off --> \end{document}'
let: {x: real}
derivations:
  - name: '`a` #1'
    let: {x: positive}
    steps:
      - step: sqrt(x^2) = x
        why: '$$ 1 = 2 $$ \\ & }'
  - steps:
      - step: sqrt(x^2) = x
        expect: refuted
      - step: x + ( = 1
        skip: a sketch --> later
      - abs(x)
      - '>= x'
      - assume: x > 0
      - = x
      - x + x = 3*x
      - x = x + (
"""


@pytest.mark.parametrize("form", ["markdown", "latex"])
@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.name)
def test_a_shipped_derivation_keeps_its_verdicts(path, form, derivcheck):
    """`export` compares the verdicts itself, and a test below shows that it notices."""
    run = derivcheck("export", path, "--format", form)
    assert (run.status, run.err) == (0, "") and "derivcheck" in run.out


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_prose_stays_prose_and_failures_stay_failures(project, derivcheck, name):
    assert derivcheck("export", project("a.yaml", MIXED), "-o", name).status == 0
    before, after = ([(s.verdict, s.passed) for s in verify_file(path).steps] for path in ("a.yaml", name))
    assert after == before and {"proved", "refuted", "skipped", "invalid"} == dict(before).keys()
    assert not verify_file(name).errors


def test_a_changed_verdict_is_reported(project, derivcheck):
    for name in ("layers.yaml", "layers.py"):
        shutil.copy(SHIPPED / name, name)
    run = derivcheck("export", "layers.yaml", "-o", "elsewhere/layers.md")
    assert run.status == 1 and "is proved, but invalid in the notes" in run.err


def test_nothing_is_overwritten(project, derivcheck):
    path, mine = project("a.yaml", "steps: [1 = 1]"), project("a.md", "mine")
    assert derivcheck("export", path, "-o", mine).status == 2
    assert derivcheck("export", path, "--format", "latex", "-o", path).status == 2
    assert (path.read_text(), mine.read_text()) == ("steps: [1 = 1]", "mine")


@pytest.mark.parametrize("arguments", [("a.md",), ("bad.yaml",), ("a.yaml", "-o", "a.pdf")])
def test_what_cannot_be_exported(project, derivcheck, arguments):
    for name, text in {"a.yaml": "steps: [1 = 1]", "a.md": "$$1 = 1$$", "bad.yaml": "steps: ["}.items():
        project(name, text)
    run = derivcheck("export", *arguments)
    assert (run.status, run.out) == (2, "")
