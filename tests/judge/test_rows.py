"""Rows of `cases` do not yield to each other, but the plain `if … else` does."""

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_latex
from derivcheck.text import Text


def judged(display):
    notes = f"<!-- derivcheck\nlet:\n  x: real\n-->\n\n$${display}$$\n"
    return judge_step(read_steps(load_text(notes, "notes.md", None)).steps[-1])


def test_a_first_match_is_printed_so_that_it_reads_back():
    clipped = to_latex(parse_expression(Text("0 if x < 0 else x if x < 1 else 1")))
    assert judged(rf"\max(0, \min(x, 1)) = {clipped}").verdict == "proved"


def test_a_null_gap_is_a_proviso():
    found = judged(r"\begin{cases} x & x > 0 \\ -x & x < 0 \end{cases} = |x|")
    assert (found.verdict, found.provided) == ("proved", ("x != 0",))


@pytest.mark.parametrize(
    ("display", "said"),
    [
        (r"|x| = \begin{cases} x & x \ge 0 \\ -x & x < 1 \end{cases}", "overlap"),
        (r"\begin{cases} x & x > 1 \\ 0 & x \le 0 \end{cases} = \max(x, 0)", "add a row"),
        (r"\frac{1}{3} = 0.333", r"\approx"),
        (r"\log 2 \approx 0.301", r"\log_{10}"),
    ],
)
def test_the_mend_is_named(display, said):
    found = judged(display)
    assert found.verdict == "invalid" and said in found.message
