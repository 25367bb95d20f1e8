"""Displays that the author's own macros and environments set are checked like any other."""

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

TOP = {".tex": "% derivcheck let: {x: real}", ".md": "<!-- derivcheck let: {x: real} -->"}
PAIR = r"\def\be{\begin{equation}} \def\ee{\end{equation}} "
INNER = r"\def\bal{\begin{aligned}} \def\eal{\end{aligned}} "
WRAPPER = r"\newcommand{\eq}[1]{\be #1 \ee} "


def read(macros, body, suffix=".tex"):
    return read_steps(load_text(f"{macros}\n\n{TOP[suffix]}\n\n{body}\n", "notes" + suffix))


def verdicts(reading):
    assert not reading.errors
    return [(step.position.line, judge_step(step).verdict) for step in reading.steps]


@pytest.mark.parametrize("suffix", TOP)
@pytest.mark.parametrize(
    ("macros", "use"),
    [
        (r"\newcommand{\eq}[1]{$$#1$$}", r"\eq{@}"),
        (r"\newcommand{\eq}[1]{\[#1\]}", r"\eq{@}"),
        (r"\newcommand{\eq}[2][a]{\[#2\label{#1}\]}", r"\eq[b]{@}"),
        (r"\newcommand{\eq}[1]{\align #1 \endalign}", r"\eq{@}"),
        (r"\NewDocumentCommand{\eq}{m}{$$#1$$}", r"\eq{@}"),
        (PAIR + WRAPPER, r"\eq{@}"),
        (WRAPPER + PAIR, r"\eq{@}"),
        (r"\def\eqq#1{\eq{#1}} " + WRAPPER + PAIR, r"\eqq{@}"),
        (PAIR + WRAPPER + r"\let\same\eq", r"\same{@}"),
        (r"\let\be\equation \let\ee\endequation " + WRAPPER, r"\eq{@}"),
        (r"\let\be\[ \let\ee\] " + WRAPPER, r"\eq{@}"),
        (r"\def\ba{\align} \def\ea{\endalign}", r"\ba @ \ea"),
        (r"\def\ba{\csname align*\endcsname} \def\ea{\csname endalign*\endcsname}", r"\ba @ \ea"),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}}", r"\ba @ \ea"),
        (r"\let\be\equation \let\ee=\endequation", r"\be @ \ee"),
        (r"\let\bb\[ \let\eb\]", r"\bb @ \eb"),
        (r"\let\bb\[", r"\bb @ \]"),
        (r"\let\eb\]", r"\[ @ \eb"),
        (r"\def\bd{$$} \def\ed{$$}", r"\bd @ \ed"),
        (r"\def\dd{$$}", r"\dd @ \dd"),
        (r"\def\dd{$$}", r"\dd @ $$"),
        (PAIR + r"\let\open\be \let\shut\ee \def\ee{e}", r"\open @ \shut"),
        (PAIR + r"\providecommand{\ee}{e}", r"\be @ \ee"),
        (PAIR + r"\newcommand{\bl}[1]{\be\label{#1}}", r"\bl{x} @ \ee"),
        (PAIR + INNER, r"\be \bal @ \eal \ee"),
        (PAIR, r"\be \begin{aligned} @ \end{aligned} \ee"),
        (INNER, r"\[ \bal @ \eal \]"),
        (INNER, r"\begin{equation} \bal @ \eal \end{equation}"),
        ("", r"\equation @ \endequation"),
        (PAIR + r"\newenvironment{eq}{\be}{\ee}", r"\begin{eq} @ \end{eq}"),
        (r"\newenvironment{eq}{$$}{$$}", r"\begin{eq} @ \end{eq}"),
        (r"\newenvironment{eq*}{\align}{\endalign}", r"\begin{eq*} @ \end{eq*}"),
        (r"\newenvironment{b}{\begin{a}}{\end{a}} \newenvironment{a}{\[}{\]}", r"\begin{b} @ \end{b}"),
        (r"\newenvironment{a}{\[}{\]} \newenvironment{b}{\a}{\enda}", r"\begin{b} @ \end{b}"),
        (r"\newenvironment{eq}{Note: \[\arraycolsep=1.5pt}{\,.\] Done.}", r"\begin{eq} @ \end{eq}"),
        (r"\def\be{\[\begin{array}{rcl}} \def\ee{\end{array}\label{a}\]}", r"\be @ \ee"),
        (r"\newenvironment{eq}[1]{\[\label{#1}}{\]}", r"\begin{eq}{eq:a} @ \end{eq}"),
        (r"\newenvironment{eq}[1]{\[\tag{#1}}{\]}", r"\begin{eq}2 {}@ \end{eq}"),
        (r"\newenvironment{eq}[2][a]{\[\label{#1}\tag{#2}}{\]}", r"\begin{eq}[b]{2} @ \end{eq}"),
        (r"\newenvironment{eq}[2][a]{\[\label{#1}\tag{#2}}{\]}", r"\begin{eq}{2} {}@ \end{eq}"),
        (r"\newenvironment{eq}[1]{\begin{alignat}{#1}}{\end{alignat}}", r"\begin{eq}{2} @ \end{eq}"),
        (r"\NewDocumentEnvironment{eq}{O{a} m}{\[\tag{#2}}{\]}", r"\begin{eq}[b]{2} @ \end{eq}"),
        (r"\newenvironment{eq2}{\[}{\]}", r"\begin{eq2} @ \end{eq2}"),
        (r"\newenvironment{my-eq_a}{\[}{\]}", r"\begin{my-eq_a} @ \end{my-eq_a}"),
        (r"\def\eq{\[} \def\endeq{\]}", r"\begin{eq} @ \end{eq}"),
        (r"\NewDocumentEnvironment{eq}{}{\[}{\]}", r"\begin{eq} @ \end{eq}"),
        (r"\NewEnviron{eq}{\begin{align}\BODY\end{align}}", r"\begin{eq} @ \end{eq}"),
    ],
)
def test_the_display_is_checked(macros, use, suffix):
    body = "\n\n".join(use.replace("@", claim) for claim in ("x + x = 2x", "x + x = 3x"))
    reading = read(macros, body, suffix)
    assert verdicts(reading) == [(5, "proved"), (7, "refuted")]
    assert reading.displays.checked == 2


@pytest.mark.parametrize("dollars", ["$", "$$"])
def test_markdown_may_define_the_macro_in_a_formula(dollars):
    macro = r"\newcommand{\eq}[2]{\begin{align}#1 = #2\end{align}}"
    assert verdicts(read(dollars + macro + dollars, r"\eq{x}{2x} and so on", ".md")) == [(5, "refuted")]


def test_each_display_of_one_macro_is_checked():
    reading = read(r"\newcommand{\two}[2]{\[#1\] \[#2\]}", r"\two{x = x}{x = 2x}")
    assert verdicts(reading) == [(5, "proved"), (5, "refuted")]


@pytest.mark.parametrize(
    ("macros", "use"),
    [
        (r"\def\eq#1.{$$#1$$}", r"\eq x = 2x."),
        (r"\NewDocumentCommand{\eq}{o m}{\[#2\]}", r"\eq{x = 2x}"),
        (r"\newrobustcmd{\eq}[1]{\[#1\]}", r"\eq{x = 2x}"),
        (r"\newenvironment{a}{\[}{\]} \def\eq#1{\begin{a}#1\end{a}}", r"\eq{x = 2x}"),
    ],
)
def test_what_cannot_be_expanded_is_invalid(macros, use):
    assert verdicts(read(macros, use)) == [(5, "invalid")]


@pytest.mark.parametrize(
    "macros",
    [
        r"\newcommand{\m}[1]{$#1$$#1$}",
        r"\newcommand{\m}[1]{\$\$ #1 \\[2pt]}",
        "\\newcommand{\\m}[1]{#1 % not \\[\n}",
        r"\def\split{;} \newcommand{\m}[1]{#1\split}",
    ],
)
def test_other_macros_set_no_display(macros):
    assert verdicts(read(macros, r"\m{x = 2x} and \align")) == []


def test_a_closer_that_is_redefined_closes_nothing():
    assert verdicts(read(PAIR + r"\def\ee{x}", r"\[ x + x = 2 \ee \]")) == [(5, "proved")]


def test_a_preamble_may_patch_an_environment():
    preamble = r"\documentclass{article} \pretocmd{\align}{}{}{} \apptocmd{\endalign}{}{}{} \begin{document}"
    assert verdicts(read("", preamble)) == []


@pytest.mark.parametrize(
    ("macros", "use"),
    [
        (r"\def\be{\[} \def\ee{+1\]}", r"\be x = x \ee"),
        (r"\def\be{\[2} \def\ee{\]}", r"\be x = x \ee"),
        (r"\def\ee{\more} \def\more{^2\]}", r"\[ x = x \ee"),
        (r"\newenvironment{eq}{$$ -}{$$}", r"\begin{eq} x = x \end{eq}"),
        (r"\newenvironment{eq}[1]{\[#1}{\]}", r"\begin{eq}{2} x = x \end{eq}"),
        (r"\newenvironment{eq}{\[}{+ x\]}", r"\begin{eq} x = x \end{eq}"),
    ],
)
def test_maths_in_an_opener_or_closer_is_not_dropped(macros, use):
    reading = read(macros, use)
    assert [("adds maths" in error.message, error.position.line) for error in reading.errors] == [(True, 5)]
    assert not reading.steps


def test_an_opener_that_is_not_closed_is_an_error():
    [error] = read(r"\let\be\equation", r"\be x = 2x").errors
    assert (error.position.line, "not closed" in error.message) == (5, True)


def test_entangled_macros_are_refused():
    names = ["\\m" + "".join(chr(97 + int(digit)) for digit in str(n)) for n in range(3000)]
    users = "".join(rf"\def{name}{{\be}}" for name in names)
    [error] = read(users + r"\def\be{\[}\def\be{\]}" * 3000, "").errors
    assert "entangled" in error.message
