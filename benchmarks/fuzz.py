"""Feeds each reader damaged files and random tokens. It may refuse them, but never fail or hang."""

from __future__ import annotations

import argparse
import gc
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import hypothesis
import yaml
from hypothesis import strategies as st

from benchmarks.clock import Overtime, at_most
from benchmarks.corpus import ROOT, corpus
from derivcheck.discourse.reader import read_steps
from derivcheck.run.workers import MAX_RECURSION, describe
from derivcheck.sources.load import load_text
from derivcheck.syntax.print import to_latex, to_plain, to_unicode

CASES = ROOT / "tests" / "cases"
SECONDS = 2.0
SLOW = f"more than {SECONDS:g} s"
ROUND = 500
SHRINKS = 8  # Shrinking stops after this many slow files, which cost SECONDS each.
LET = {
    "n, m, K, L, N, D": "size",
    "i, j": "1..n",
    "l": "1..L",
    "c, s, g": "real",
    "x, y, a, b, u, v": "real[n]",
    "A, B, X, G": "real[n, n]",
    "W(l)": "real[n, n]",
    "f, sigma": "function",
    "Z": "random real",
}
ODD = [*"\n\t\r\0\x1b \u00a0\u200b\u2028\ufeff", *"σ∂Σ²ᵀ−×≤≈（），中😀٣½"]
PLAIN = """
+ - * / @ ^ ** ( ) [ ] , : .T .. ' = <= > != ~= := | ? -> 0 1 -1 2.5 1e9 99999999999 x i k l n A W(l) f Z I
inf if else for and not downto sum( prod( diff( partial( grad( hessian( diag( inv( det( eye( ones( unit(
max( ind( E( Var( P( softmax( integrate( limit( gaussian( k=1..n
"""
LATEX = r"""
{ } ^ _ & \\ $ % ' | \| ( ) [ ] , = + - ! 1 2 x i n A W f d T \ \frac \partial \sum \prod \int \lim \to
\nabla \sqrt \left( \right) \right. \hat \mathbf \text{ \operatorname{ \cdot \odot \cdots \vdots \ddots \top
\ln \in \mathbb{R} \mathbb{E} \mid \times \qquad \coloneqq \underbrace \color \tag \label{ \begin{cases}
\end{cases} \begin{bmatrix} \end{bmatrix} \begin{array} \end{array} \begin{aligned} \end{aligned} \def
\newcommand \DeclareMathOperator #1 \infty \binom \implies \iff \therefore \land \ne <
"""
YAML = r"""
- : ? # " ' \ [ ] { } , | > &a *a <<: !!str --- ... %YAML let: define: assume: steps: step: use: layout:
latex: python: derivations: expect: skip: name: size real[ 1..n -> random
"""
NOTES = r"""
$$ $ \[ \] ``` ~~~ ` <!-- --> derivcheck derivcheck-next derivcheck-off % # > ::: {math} {#eq-x}
\begin{align} \end{align} \begin{verbatim} \input{parts/macros} \iffalse \fi \verb \end{document} assume:
skip: let: at:
"""
JSON = r'{ } [ ] , : " \ \u \ud800 \n null 1 "cells" "source" "cell_type" "markdown"'
PYTHON = """
( ) [ ] { } , : . = += * ** @ - / // ~ < == 0 1 -1 0.5 1e400 10**10 None True ... '' x X G n self np. .T
.shape .sum( .reshape( axis= keepdims= dot( einsum( where( arange( zeros( range( len( lambda def class
return for in if else while import from del global *x
"""

Texts = st.SearchStrategy[str]


def _words(*lists: str) -> Texts:
    return st.sampled_from([word for words in lists for word in words.split()] + ODD)


@st.composite
def _damaged(draw: st.DrawFn, originals: list[str], words: Texts) -> str:
    """An original with a few stretches replaced, dropped, repeated or copied from elsewhere in it."""
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 3))):
        start, other = (draw(st.integers(0, len(text))) for _ in "12")
        end = start + draw(st.sampled_from((0, 1, 1, 2, 3, 8, 40)))
        repeated = st.builds(str.__mul__, words | st.just(text[start:end]), st.sampled_from((2, 30, 300)))
        text = (
            text[:start]
            + draw(words | st.just("") | st.just(text[other : other + 12]) | repeated)
            + text[end:]
        )
    return text


def _fragments(originals: list[str], words: Texts) -> Texts:
    return _damaged(originals, words) | st.lists(words, max_size=14).map(" ".join)


def _originals(*patterns: str) -> list[str]:
    return [path.read_text("utf-8") for pattern in patterns for path in sorted(CASES.glob(pattern))]


def _file(line: str, **keys: str) -> str:
    return yaml.safe_dump({"let": LET, **keys, "steps": [line]}, allow_unicode=True)


def _notebook(markdown: str) -> str:
    cells = [{"cell_type": "markdown", "source": part.splitlines(True)} for part in markdown.split("\n\n")]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


@cache
def _plain() -> Texts:
    """Each step keeps its own declarations, or it would rarely get past its first name."""
    files = [problem.as_yaml() for problem in corpus()]
    words = _words(PLAIN)

    def damaged(file: str) -> Texts:
        keys = yaml.load(file, yaml.CBaseLoader)
        return _damaged(keys["steps"], words).map(lambda line: yaml.safe_dump(keys | {"steps": [line]}))

    return st.sampled_from(files).flatmap(damaged) | st.lists(words, max_size=14).map(" ".join).map(_file)


def _latex() -> Texts:
    lines = [
        line.strip(" -$") for text in _originals("3-notes/*.*") for line in text.splitlines() if "\\" in line
    ]
    return _fragments([line.split("%")[0].split("$")[0] for line in lines], _words(LATEX)).map(
        lambda line: _file(f"${line}$")
    )


def _python() -> Texts:
    (module,) = _originals("4-code/layers.py")
    uses = (
        "out = Relu().forward(X)",
        "out = SoftmaxLoss().forward(X, G)",
        "out = norm_backward(G, norm_forward(X, c)[1])",
    )
    short = (
        "out = np.einsum('ij,jk->ik', X, G).sum(axis=0)",
        "out = X * 1\nfor k in range(n):\n    out[k, :] += x[k]",
    )
    programs = [f"{module}\n{use}\n" for use in uses] + [f"import numpy as np\n{code}\n" for code in short]
    return _fragments(programs, _words(PYTHON)).map(lambda code: _file("out = X", python=code))


def _notebooks() -> Texts:
    pages = _originals("3-notes/*.md")
    return _damaged(pages, _words(NOTES, LATEX)).map(_notebook) | _damaged(
        list(map(_notebook, pages)), _words(JSON)
    )


# The suffix of each reader's files, and how to make them.
READERS: dict[str, tuple[str, Callable[[], Texts]]] = {
    "plain": (".yaml", _plain),
    "latex": (".yaml", _latex),
    "yaml": (
        ".yaml",
        lambda: _fragments(_originals("errata-*/*.yaml", "2-matrices/other*"), _words(YAML, PLAIN)),
    ),
    "markdown": (".md", lambda: _fragments(_originals("3-notes/*md"), _words(NOTES, LATEX))),
    "tex": (".tex", lambda: _fragments(_originals("3-notes/*.tex"), _words(NOTES, LATEX))),
    "notebook": (".ipynb", _notebooks),
    "python": (".yaml", _python),
}


@dataclass(frozen=True)
class Failure:
    cause: str
    text: str


def read(text: str, path: Path) -> None:
    """All that happens to a file before its steps are judged."""
    for step in read_steps(load_text(text, str(path))).steps:
        assert step.position.line >= 1 and (step.error is None or step.error.message)
        for side in filter(None, (step.left, step.right)):
            vocabulary = step.entry.setting.vocabulary
            assert to_plain(side) and to_unicode(side, vocabulary) and to_latex(side, vocabulary)


@contextmanager
def _as_in_a_worker() -> Iterator[None]:
    """With a worker's room to recurse, and no time spent on collecting what Hypothesis has built up."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(MAX_RECURSION)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        sys.setrecursionlimit(limit)


def _cause(text: str, path: Path) -> str | None:
    try:
        with _as_in_a_worker(), at_most(SECONDS):
            read(text, path)
    except Overtime:
        return SLOW
    except Exception as error:
        return describe(error)
    return None


def _place(cause: str) -> str:
    return "RecursionError" if cause.startswith("RecursionError") else cause.rpartition(" (")[2]


def fuzz(reader: str, examples: int, seed: int, known: Collection[str] = ()) -> Failure | None:
    """The first failure, shrunk, that is not at the place of a `known` cause."""
    suffix, texts = READERS[reader]
    failures: list[Failure] = []
    places = set(map(_place, known))

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(texts())
    def attempt(path: Path, text: str) -> None:
        if sum(failure.cause == SLOW for failure in failures) >= SHRINKS:
            return
        if (cause := _cause(text, path)) and _place(cause) not in places:
            failures.append(Failure(cause, text))
            raise AssertionError(cause)

    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(CASES / "3-notes" / "parts", Path(folder, "parts"))
        try:
            attempt(Path(folder, f"fuzzed{suffix}"))
        except Exception:
            if not failures:
                raise
    return min(failures, key=lambda failure: len(failure.text), default=None)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument(
        "--reader", action="append", choices=READERS, help="this reader only; may be repeated"
    )
    parser.add_argument("--seconds", type=float, default=600, help="for each reader (600)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    causes: list[str] = []
    for reader in options.reader or READERS:
        rounds, end = 0, time.monotonic() + options.seconds
        while time.monotonic() < end:
            if failure := fuzz(reader, ROUND, options.seed << 32 | rounds, causes):
                causes.append(failure.cause)
                print(f"{reader}: {failure.cause}\n  {failure.text!a}", flush=True)
            rounds += 1
        print(f"{reader}: {rounds} rounds of up to {ROUND} files", flush=True)
    print(f"{len(causes)} failures")
    return int(bool(causes))


if __name__ == "__main__":
    sys.exit(main())
