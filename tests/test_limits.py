"""Input past a limit is refused with its reason, and the manual states the limits that the code has."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.sources.load import load

TABLE = (Path(__file__).parent.parent / "docs" / "limits.md").read_text("utf-8").splitlines()
STATED = {
    "a file's size": "sources.files.MAX_FILE_BYTES sources.files.MAX_NOTEBOOK_BYTES sources.files.MAX_LINES",
    "a notebook": "sources.markdown.notebook.MAX_VALUES sources.markdown.notebook.MAX_CELLS "
    "sources.files.MAX_LINES",
    "YAML": "sources.yaml.parsing.MAX_CHARACTERS sources.yaml.parsing.MAX_NESTING",
    "formulas that start": "sources.yaml.parsing.MAX_REREAD",
    "a computation graph": "derive.graph.MAX_EDGES",
    "`use`": "sources.yaml.reader.MAX_USE_DEPTH",
    "`\\input`": "sources.notes.includes.MAX_INPUTS sources.notes.includes.MAX_INPUT_DEPTH "
    "sources.notes.includes.MAX_INPUT_CHARACTERS",
    "errors": "sources.document.MAX_ERRORS",
    "unclosed": "sources.notes.scanner.MAX_UNCLOSED",
    "a plain formula": "syntax.plain.tokens.MAX_LENGTH syntax.plain.tokens.MAX_BRACKETS "
    "syntax.plain.MAX_DEPTH",
    "a LaTeX formula": "syntax.latex.typeset.MAX_LENGTH syntax.latex.typeset.MAX_SYMBOLS "
    "syntax.latex.typeset.MAX_NESTING syntax.latex.parser.MAX_SCRIPTS",
    "symbols side by side": "discourse.displays.layout.MAX_ROW elaborate.latex.cursor.MAX_FACTORS",
    "macros": "syntax.latex.macros.MAX_EXPANSION syntax.latex.macros.MAX_DEPTH",
    "your own": "sources.notes.shorthands.MAX_REVISIONS",
    "readings": "elaborate.latex.context.MAX_READINGS discourse.steps.step.MAX_READINGS",
    "a formula with": "terms.limits.MAX_NESTING terms.limits.MAX_LOWERED_NODES",
    "a formula in index": "terms.limits.MAX_TERM_DEPTH terms.limits.MAX_TERM_SIZE",
    "a number": "syntax.plain.tokens.MAX_DIGITS terms.limits.MAX_DIGITS",
    "a constant exponent": "terms.limits.MAX_EXPONENT terms.limits.MAX_FACTORIAL",
    "an array's": "terms.limits.MAX_LENGTH elaborate.expressions.arrays.MAX_ITEMS",
    "primes": "elaborate.expressions.calls.MAX_PRIMES elaborate.declarations.joint.MAX_OUTCOMES",
    "a `python` block": "python.interpreter.frames.MAX_SOURCE_CHARACTERS",
    "in Python": "python.budget.MAX_CALL_DEPTH python.objects.convert.MAX_ITEMS "
    "python.arrays.scalars.MAX_NUMBER_BITS python.arrays.grids.MAX_AXES",
    "the code of": "python.budget.MAX_WORK",
    "the search": "hints.sites.MAX_NODES",
}


@pytest.mark.parametrize("subject", STATED)
def test_the_manual_states_the_limit(subject):
    [row] = [line for line in TABLE if line.startswith(f"| {subject}")]
    for path in STATED[subject].split():
        module, _, name = path.rpartition(".")
        value = getattr(import_module(f"derivcheck.{module}"), name)
        assert (f" {value >> 20} MB" if name.endswith("BYTES") else f" {value:,} ") in row, path


@pytest.mark.parametrize(
    ("name", "piece", "count", "reason"),
    [
        ("wide.md", "words ", 1_500_000, "larger than 8 MB"),
        ("long.yaml", "#\n", 1_000_001, "lines"),
        ("long.ipynb", "\r", 1_000_001, "lines"),
        ("open.md", "<!-- ", 2000, "are not closed"),
        ("book.tex", "\\input{chapter}\n", 9, "characters"),
    ],
)
def test_a_file_past_a_limit_is_refused(project, name, piece, count, reason):
    project("chapter.tex", "%" * 1_000_000)
    [error] = load(project(name, piece * count)).errors
    assert reason in error.message


@pytest.mark.parametrize(
    ("name", "top", "line"),
    [
        ("keys.yaml", "steps: [1 = 1]\n", "k{}: 1\n"),
        ("types.yaml", "steps: [1 = 1]\nlet:\n", "  k{}: )\n"),
        ("comments.md", "$$1 = 1$$\n", "<!-- derivcheck k{}: 1 -->\n"),
    ],
)
def test_reading_stops_after_a_hundred_errors(project, name, top, line):
    some, many = (
        read_steps(load(project(name, top + "".join(map(line.format, range(n)))))) for n in (100, 101)
    )
    assert len(some.errors) == 100
    [error] = many.errors
    assert "more than 100 errors" in error.message and error.position == some.errors[0].position
    assert not many.steps


def test_an_input_in_a_macro_that_is_never_used_does_not_count(project):
    project("chapter.tex", "%" * 1_000_000)
    assert not load(project("book.tex", "\\newcommand{\\all}{" + "\\input{chapter}" * 9 + "}")).errors


def notebook(sources, output):
    cells = [{"cell_type": "markdown", "source": source} for source in sources]
    return f'{{"cells": {json.dumps(cells)}, "metadata": [{output}]}}'


@pytest.mark.parametrize(
    ("source", "cells", "junk", "reason"),
    [
        ("a", 1, 2_500_000, "JSON values"),
        ("a", 20_001, 0, "Markdown cells"),
        ("\n" * 1000, 1001, 0, "lines of Markdown"),
    ],
    ids=["values", "cells", "lines"],
)
def test_a_notebook_past_a_limit_is_refused(project, source, cells, junk, reason):
    [error] = load(project("a.ipynb", notebook([source] * cells, "[]," * junk + "0"))).errors
    assert reason in error.message


def test_what_a_string_holds_is_not_counted_as_values(project):
    plot = json.dumps('\\", [{1:' + "2," * 5_000_000)
    document = load(project("a.ipynb", notebook(["$$x = x$$"], plot)))
    assert document.parts and not document.errors
