"""Exported notes are judged as their source is."""

import shutil
from pathlib import Path

import pytest

from derivcheck import verify_file
from derivcheck.discourse.reader import read_steps
from derivcheck.report.export import exported
from derivcheck.sources.load import load_text

SHIPPED = Path(__file__).parents[2] / "derivations"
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


def questions(text, name):
    """All that the verdicts of these notes rest on."""
    reading = read_steps(load_text(text, str(name)))
    assert not reading.errors
    return [
        (step.first, step.left, step.relation, step.right, step.entry.setting.digest)
        + (step.line.expect, step.line.trust, step.skip, step.error is None)
        + tuple(layer.python.value for layer in step.derivation.layers if layer.python)
        for step in reading.steps
    ]


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.name)
def test_a_shipped_derivation_keeps_its_verdicts(path, derivcheck):
    """`export` compares the verdicts itself, and a test below shows that it notices.

    The LaTeX need not be judged as well, as long as it asks just what the Markdown does.
    """
    run = derivcheck("export", path)
    assert (run.status, run.err) == (0, "")
    asked = questions(run.out, path.with_suffix(".md"))
    assert asked and questions(exported(path, "latex"), path.with_suffix(".tex")) == asked


def test_readers_see_what_is_given(project, derivcheck):
    path = project("a.yaml", "let: {'m, n': size, i: 1..n, W(i): 'real[m, n]'}\nsteps: [W(i) = W(i)]")
    assert (
        "- $m, n$: size\n- $i$: $1..n$\n- $W^{(i)}$: real ($m \\times n$)" in derivcheck("export", path).out
    )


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
