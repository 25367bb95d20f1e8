"""`init`: the declarations that it drafts, and that writing them changes nothing else."""

import json

import pytest
import yaml

from derivcheck import infer, verify_file
from derivcheck.text import InputError

FORMULA = r"\sum_{i=1}^n 2 x_i = 2 \sum_{i=1}^n x_i"
CELLS = [
    {"cell_type": "code", "metadata": {"source": "a"}, "source": ['"source": [']},
    {"cell_type": "markdown", "source": ["标题\n", f"$${FORMULA}$$"]},
]
NOTES = {
    "plain.md": f"标题\n$${FORMULA}$$",
    "front.qmd": f"---\ntitle: 标题\n---\n$${FORMULA}$$\n",
    "whole.tex": f"% !TEX program = xelatex\n\\documentclass{{book}}\n\\begin{{document}}\n\\[{FORMULA}\\]\n",
    "part.tex": f"% !TEX root = whole.tex\n% a remark\n\\[{FORMULA}\\]",
    "lines.ipynb": json.dumps({"metadata": {"a": {"source": ""}}, "cells": CELLS}, indent=1),
    "string.ipynb": json.dumps({"cells": [{"source": f"$${FORMULA}$$", "cell_type": "markdown"}]}),
}


def drafted(project, text):
    return infer.comment_for(project("notes.md", text)).removeprefix("<!-- derivcheck").removesuffix("-->\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"$W \in \mathbb{R}^{m \times n}$, $x \in \mathbb{R}^n$ $$y = Wx$$",
            {"m": "size", "n": "size", "W": "real[m, n]", "x": "real[n]"},
        ),
        (
            r"$$\sum_{j=0}^{D} A_{ij} = \sum_{i=1}^N c$$",
            {"N": "size", "D": "size", "i": "1..N", "A": "real[N, 0..D]", "c": "real"},
        ),
        (
            r"$$\hat{\mathbf y}^\top \mathbf{B} = \log f(W_{out})$$",
            {"n": "size", "y_hat": "real[n]", "B": "real[n]", "f": "function", "W_out": "real"},
        ),
        (r"$$2 b^{(l)} = l e^{\pi}$$", {"L": "size", "l": "1..L", "b(l)": "real"}),
        (r"$\newcommand{\th}{\theta}$ $$\frac{d}{d\th} exp(\th) = 1$$", {"theta": "real"}),
    ],
)
def test_types_come_from_the_notation(project, text, expected):
    assert yaml.safe_load(drafted(project, text))["let"] == expected


def test_spellings_tell_apart_and_bring_together(project):
    text = (
        r"$$\mathcal{L} = \sum_{l=1}^L \mathbf{W}_{l2}$$ $$\frac{\partial \mathcal{L}}{\partial w_{12}} = 1$$"
    )
    assert yaml.safe_load(drafted(project, text))["latex"] == {"W": ["W", "w"], "L_cal": r"\mathcal{L}"}
    infer.insert(notes := project("notes.md", text))
    assert verify_file(notes).passed


@pytest.mark.parametrize(
    ("formulas", "verdicts"),
    [
        ([r"\mathbb{E}[X^2] = \mathbb{E}[X]^2"], ["refuted"]),
        (["AB = BA", r"\mathrm{Tr}(AB) = \mathrm{Tr}(BA)"], ["refuted", "proved"]),
        ([r"p(x|y) p(y) = p(y|x) p(x)", r"p(y) = \sum_x p(x, y)"], ["proved"] * 2),
        ([r"E(\mathbf{w}) = \mathbf{w}^T \mathbf{w}", r"\nabla E(\mathbf{w}) = 2 \mathbf{w}"], ["proved"]),
        ([r"z^l = w^l a^{l-1}", r"a^l = \sigma(z^l)", r"z^l_j = \sum_k w^l_{jk} a^{l-1}_k"], ["proved"]),
        ([r"\sum_{i=1}^m y^{(i)} y^{(i)} = \vec y^T \vec y"], ["proved"]),
        ([r"w := w - 1", r"w + w = 2w"], ["invalid", "proved"]),
        ([r"z^l = w^l a^l + b^l", r"z^l_j = \sum_k w^l_{jk} a^l_k + b^l_j"], ["proved"]),
        ([r"\sum_{i=1}^N \mathcal{N}(x | m, s) = N \mathcal{N}(x | m, s)"], ["proved"]),
        ([r"u \in \mathbb{R}^d", r"\frac{\partial u^T u}{\partial u_j} = 2 u_j"], ["proved"] * 2),
    ],
)
def test_a_draft_gives_the_right_verdicts(project, formulas, verdicts):
    infer.insert(notes := project("notes.md", "\n\n".join(f"$${formula}$$" for formula in formulas)))
    assert [step.verdict for step in verify_file(notes).steps] == verdicts


def test_only_guesses_are_marked(project):
    lines = drafted(project, r"$x \in \mathbb{R}^n$ $$x^T x = c$$").splitlines()
    assert [line.split(":")[0].strip() for line in lines if "# confirm" in line] == ["c"]


@pytest.mark.parametrize("name", NOTES)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_writing_only_inserts_and_the_notes_then_verify(project, name, mark, newline):
    path, before = project(name, ""), (mark + NOTES[name].replace("\n", newline)).encode()
    path.write_bytes(before)
    path.chmod(0o640)
    infer.insert(path)
    after = path.read_bytes()
    added = len(after) - len(before)
    assert any(after[:at] + after[at + added :] == before for at in range(len(before)))
    assert after.startswith(before[: len(mark.encode())]) and path.stat().st_mode & 0o777 == 0o640
    assert after.count(b"\n") == after.count(newline.encode())
    if name.endswith(("qmd", "tex")):
        assert after.splitlines()[0] == before.splitlines()[0]
    assert verify_file(path).passed


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.md", "<!-- derivcheck -->\n$$x = x$$"), ("a.md", "No maths."), ("a.yaml", "steps: []")],
)
def test_writing_is_refused_where_it_makes_no_sense(project, name, text):
    with pytest.raises(InputError):
        infer.insert(path := project(name, text))
    assert path.read_text() == text
