"""What counts as a display or a comment in Markdown, LaTeX and notebooks, and where it stands."""

import json
from pathlib import Path

import pytest

from derivcheck.sources.document import Declarations
from derivcheck.sources.load import load, load_text
from derivcheck.sources.notes.passages import Passage, Unchecked

ON = {".md": "<!-- derivcheck -->\n\n", ".qmd": "<!-- derivcheck -->\n\n", ".tex": "% derivcheck\n\n"}


def passages(notes):
    return [part for part in notes.parts if isinstance(part, Passage)]


def formulas(notes):
    return ["".join(passage.line.text.value.split()) for passage in passages(notes)]


def errors(notes):
    return [(error.position.line, error.message) for error in notes.errors]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".md", "text\n$$a=b$$\ntext"),
        (".md", "so $$a=b$$ holds"),
        (".md", "$$\n\na=b\n\n$$"),
        (".md", "$$\na\n=\nb\n$$"),
        (".md", r"\[a=b\]"),
        (".md", r"\\[a=b\\]"),
        (".md", "> $$\n> a\n> = b\n> $$"),
        (".md", "1. item\n\n    $$a=b$$"),
        (".md", "!!! note\n\n    $$a=b$$"),
        (".md", "<details>\n$$a=b$$\n</details>"),
        (".md", "```math\na=b\n```"),
        (".md", "```{math}\n:label: one\n\na=b\n```"),
        (".md", ":::{math}\na=b\n:::"),
        (".md", "````{note}\n```python\n'$$1=2$$'\n```\n$$a=b$$\n````"),
        (".md", "It costs $5:$$a=b$$"),
        (".md", "From $5 to $12, or \\$\\$.\n\n$$a=b$$"),
        (".md", "It costs $5\n\\[a=b\\]\nfor all ($x$)"),
        (".md", "$x$$y$ and\n\n$$a=b$$"),
        (".md", "`$$1=2$$` and ``$$ ` $$``\n$$a=b$$"),
        (".md", "a stray ` here\n$$a=b$$\nand ` here"),
        (".md", "    echo $$1=2$$\n\n~~~\n$$1=2$$\n~~~\n$$a=b$$"),
        (".md", "<!-- $$1=2$$ -->\n% $$1=2$$\n<pre>$$1=2$$</pre>\n\n$$a <!-- 1=2 --> =b$$"),
        (".md", "{% highlight sh %}\necho $$\n{% endhighlight %}\n$$a=b$$"),
        (".md", "See \\[1\\], and $$x$$ too.\n\n\\[2] A book\n\n$$a=b$$"),
        (".qmd", "```{julia}\n$$1=2$$\n```\n$$a=b$$ {#eq-one}"),
        (".tex", r"\[a=b\] % \[1=2\]"),
        (".tex", r"50\% of $x$$y$ \\[2pt] $$a=b$$"),
        (".tex", r"\verb|\[1=2\]| \url{a%20b} \[a=b\]"),
        (".tex", "\\begin{lstlisting}\n\\[1=2\\]\n\\end{lstlisting}\n\\[a=b\\]"),
        (".tex", r"\iffalse \ifx\a\b \fi \[1=2\] \else \[a=b\] \fi"),
        (".tex", r"\[a=b\] \end{document} \[1=2\]"),
        (".tex", r"\newcommand{\never}{\[1=2\]} \[a=b\]"),
        (".tex", r"\def\be{\begin{equation}} \newcommand\ee{\end{equation}} \be a=b \ee"),
        (".tex", r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq}a=b\end{eq}"),
    ],
)
def test_the_one_display_is_found(suffix, text):
    notes = load_text(ON[suffix] + text, "notes" + suffix)
    assert (formulas(notes), errors(notes)) == (["a=b"], [])


def test_jekyll_sets_formulas_amid_prose_inline():
    text = "where $$i = 1$$\n\n{% raw %}<center>$$a=b$$.</center>{% endraw %}"
    notes = load_text("---\nlayout: post\n---\n" + ON[".md"] + text, "post.md")
    assert formulas(notes) == ["a=b"]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_positions_are_those_of_the_file(saved):
    text = "- <!-- derivcheck\n  let:\n    x: real\n  -->\n\n> 定义 $$x\n>   = y$$\n"
    notes = load_text(saved(text), "notes.md")
    [(name, _)] = next(part for part in notes.parts if isinstance(part, Declarations)).let
    formula = passages(notes)[0].line.text
    assert str(name.position()) == "notes.md:3:5"
    assert str(formula.position(formula.value.index("="))) == "notes.md:7:5"


def test_a_notebook_counts_all_cells_and_reads_only_markdown():
    cells = [("markdown", [ON[".md"]]), ("code", ["'$$1=2$$'"]), ("markdown", "text\n$$a=b$$")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    [passage] = passages(load_text(text, "notes.ipynb"))
    assert str(passage.line.text.position()) == "notes.ipynb:cell 3:2:3"


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": [1]}', '{"worksheets": []}', "[" * 100_000])
def test_a_damaged_notebook_is_an_error(text):
    [error] = load_text(text, "notes.ipynb").errors
    assert "Jupyter" in error.message


@pytest.mark.parametrize(
    ("suffix", "text", "line", "words"),
    [
        (".md", "<!-- derivchek\nlet:\n  x: real\n-->", 1, "`derivchek` is not understood"),
        (".md", "<!-- DerivCheck -->", 1, "not understood"),
        (".md", "<!-- deriv-check -->", 1, "not understood"),
        (".md", "<!-- derivcheck-nxt skip: no claim -->", 1, "not understood"),
        (".md", "<!-- derivcheck\nlets:\n  x: real\n-->", 2, "unknown key"),
        (".md", "<!-- derivcheck\nlet:\n  x: real\n", 1, "not closed"),
        (".md", "<!-- a remark\n\n<!-- derivcheck -->", 1, "not closed"),
        (".md", "```\ncode\n\n<!-- derivcheck -->\n$$a=b$$", 1, "not closed"),
        (".md", "<!-- derivcheck skip: all of it -->", 1, "derivcheck-next"),
        (".md", ON[".md"] + "<!-- derivcheck-next skip: why -->\ntext", 3, "no display follows"),
        (".md", ON[".md"] + "$$a=b\n\nSome text.\n\n$$c=d$$", 3, "not closed"),
        (".tex", "% derivchek\n", 1, "not understood"),
        (".tex", ON[".tex"] + "\\begin{align} a=b\n\\begin{align} c=d \\end{align}", 3, "not closed"),
        (".tex", ON[".tex"] + "\\[ a=b\n% derivcheck-off\n\\]", 3, "outside displays"),
        (".tex", "\\begin{verbatim}\n% derivcheck\n", 1, "not closed"),
        (".tex", ON[".tex"] + "\\input{missing}", 3, "cannot read"),
    ],
)
def test_a_slip_never_turns_checking_off_in_silence(suffix, text, line, words):
    [(at, message)] = errors(load_text(text, "notes" + suffix))
    assert at == line and words in message


def test_an_open_display_swallows_neither_a_comment_nor_the_next_display():
    notes = load_text("It costs $$\n" + ON[".md"] + "$$a=b\n\nSome text.\n\n$$c=d$$", "notes.md")
    assert formulas(notes) == ["c=d"] and [line for line, _ in errors(notes)] == [4]


def test_comments_turn_checking_on_and_off():
    text = """$$1$$
<!-- derivcheck-next why: alone -->
$$2$$
$$3$$
<!-- derivcheck -->
$$4$$
<!-- derivcheck-off -->
<!-- derivcheck-next why: still off -->
$$5$$
<!-- derivcheck -->
$$6$$
"""
    notes = load_text(text, "notes.md")
    assert formulas(notes) == ["2", "4", "6"]
    assert [passage.line.why for passage in passages(notes)] == ["alone", None, None]
    assert sum(isinstance(part, Unchecked) for part in notes.parts) == 3


@pytest.mark.parametrize(
    ("suffix", "comment"),
    [
        (".md", "<!-- derivcheck-next let:\n  x: real\nwhy: so -->"),
        (".md", "<!-- derivcheck-next why: so\n                     let: {x: real} -->"),
        (".md", "<!--\n  derivcheck-next:\n    let:\n      x: real\n    why: so\n-->"),
        (".md", "<!-- derivcheck-next why: so -->\n<!--- derivcheck-next let: {x: real} --->"),
        (".tex", "%% derivcheck-next let:\n%%   x: real\n%% why: so"),
        (".tex", "  %derivcheck-next\n  %let:\n  %  x: real\n  %\n  %why: so"),
    ],
)
def test_a_comment_may_be_laid_out_freely(suffix, comment):
    notes = load_text(f"{comment}\n$$a=b$$", "notes" + suffix)
    [passage] = passages(notes)
    assert not notes.errors and passage.line.why == "so"
    assert [name.value for layer in passage.layers for name, _ in layer.let] == ["x"]


def test_input_is_followed_in_order_from_the_main_files_folder(project):
    project("parts/one.tex", "\\[b=b\\]\n\\input parts/two\n")
    project("parts/two.tex", "\\[c=c\\]")
    text = "\\documentclass{book}\\input{glyphtounicode}\n% derivcheck\n\\begin{document}"
    notes = load(project("main.tex", text + "\\[a=a\\]\\include{parts/one}\\[d=d\\]"))
    assert (formulas(notes), notes.errors) == (["a=a", "b=b", "c=c", "d=d"], ())
    assert Path(passages(notes)[2].line.text.file) == Path("parts/two.tex")


def test_input_stays_in_the_project_and_ends(project):
    project("../outside.tex", "\\[a=b\\]")
    notes = load(project("main.tex", ON[".tex"] + "\\input{../outside}\n\\input{main}"))
    assert not formulas(notes)
    assert [line for line, _ in errors(notes)] == [3, 4]


def test_a_stretch_of_lines_yields_to_a_displays_own_entry(project):
    notes = project("a.md", "$$a=a$$\n$$b=b$$\n$$c=c$$\n$$d=d$$\n")
    found = load(
        notes, project("context.yaml", "at:\n  3: {why: own}\n  2-3: {why: stretch}\n  7-9: {why: no}")
    )
    assert [passage.line.why for passage in passages(found)] == [None, "stretch", "own", None]
    assert [line for line, _ in errors(found)] == [4]


def test_a_context_names_displays_by_line_or_label(project):
    notes = project("a.md", "$$\na=a\n$$\n\n$$b=b$$ {#eq-b}\n\n$$c=c \\label{c}$$\n\n$$d=d$$ (d)\n")
    keys = ["2", "eq-b", "a.md:c", "d", "b.md:7", "elsewhere", "99"]
    context = project("context.yaml", "at:\n" + "".join(f"  {key}: {{why: '{key}'}}\n" for key in keys))
    found = load(notes, context)
    assert [passage.line.why for passage in passages(found)] == keys[:4]
    assert [line for line, _ in errors(found)] == [7, 8]
    assert [line for line, _ in errors(load(notes, context, shared=True))] == [8]
