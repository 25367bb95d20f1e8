"""What becomes of each display: steps, a definition, skipped or invalid."""

import json
import re
from pathlib import Path

import pytest

from derivcheck import verify_file
from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.results import Displays
from derivcheck.sources.load import load_text
from derivcheck.syntax.print import to_plain

ROOT = Path(__file__).parents[2]
TOP = "<!-- derivcheck let: {K: size, l: 1..K, x: real, a: 'real[K]'} -->\n"


def read(*lines):
    """Each line is a comment or a display; the first is line 2."""
    text = TOP + "\n".join(line if line.startswith("<!--") else f"$${line}$$" for line in lines)
    reading = read_steps(load_text(text, "notes.md"))
    assert not reading.errors
    return reading


def verdicts(reading):
    names = {"proved": "true", "tested": "true"}
    return [(s.position.line, names.get(verdict := judge_step(s).verdict, verdict)) for s in reading.steps]


def used(reading):
    return {made.name: made.used for made in reading.definitions}


def test_a_new_name_is_defined_once_and_then_claimed():
    reading = read("y = 2x", "y = x + x", "y = 3x", "y := 3x", "y = 3x")
    assert verdicts(reading) == [(3, "true"), (4, "refuted"), (6, "true")]
    assert reading.displays == Displays(checked=3, definitions=2)


def test_a_definition_serves_the_rest_of_its_display_and_its_chain_goes_on():
    reading = read(r"y = 2x = x + x, \qquad z = y + y", "= 4x", "= 5x")
    assert verdicts(reading) == [(2, "true"), (3, "true"), (4, "refuted")]


def test_the_index_of_a_defined_entry_is_free_in_the_steps_after_it():
    reading = read("y_k = 2 a_k = a_k + a_k", "= 2 a_1")
    assert verdicts(reading) == [(2, "true"), (3, "refuted")]


def test_a_range_beside_a_formula_declares_or_narrows_its_index():
    claims = (r"\max(k, 2) = k, \quad k = 2, \dots, K", r"\max(l, 2) = l, \quad l = 2, \dots, K")
    reading = read(*claims, r"\max(l, 1) = l, \quad l = 0, \dots, K")
    assert verdicts(reading) == [(2, "true"), (3, "true"), (4, "refuted")]


def test_each_case_goes_on_from_the_same_line():
    reading = read(r"|x| = x \quad \text{if } x > 0", r"= -x \quad \text{if } 0 \ge x")
    assert [(to_plain(step.left), len(step.claim.assumptions)) for step in reading.steps] == [
        ("abs(x)", 1)
    ] * 2


def test_an_aside_defines_what_its_chain_uses_and_leaves_it_open():
    reading = read(r"2x = d \quad \text{where } d = x + x", "= 3x - x")
    assert (verdicts(reading), used(reading)) == ([(2, "true"), (3, "true")], {"d": True})


def test_a_bold_one_takes_the_size_that_fits():
    true = (r"y = a + x \mathbf{1}", r"\mathbf{1}\mathbf{1}^T a = \mathbf{1} \sum_k a_k")
    false = (r"\mathbf{1}\mathbf{1}^T a = 11 a", r"\|\mathbf{1}\| = 1")
    assert verdicts(read(*true, *false)) == [(3, "true"), (4, "refuted"), (5, "invalid")]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (r"\renewcommand{\two}{3}", "refuted"),
        (r"\RenewDocumentCommand{\two}{}{3}", "refuted"),
        (r"\RenewDocumentCommand{\two}{o}{2}", "invalid"),
        (r"\edef\two{3}", "refuted"),
        (r"\edef\two{\two}", "invalid"),
        (r"{\def\two{3} \def\two{4}}", "true"),
        (r"\begin{proof} \renewcommand{\two}{3} {\def\two{4}} \end{proof}", "true"),
        (r"{\gdef\two{3}}", "refuted"),
        (r"{\global\def\two{3}}", "refuted"),
    ],
)
def test_a_macro_means_what_tex_would_set(change, verdict):
    text = "% derivcheck\n" + rf"\def\two{{2}} \begin{{document}} {change} \[ \two = 2 \] \end{{document}}"
    assert verdicts(read_steps(load_text(text, "notes.tex"))) == [(2, verdict)]


def test_a_local_macro_holds_to_the_end_of_its_group():
    text = "% derivcheck\n" + r"\def\n{2} {\def\n{3} \[\n = 3\]}\def\m{\n} \[\m = 2\]"
    assert verdicts(read_steps(load_text(text, "notes.tex"))) == [(2, "true")] * 2


def test_an_update_does_not_take_a_names_meaning_away():
    assert verdicts(read("x := x + 1", "x = x")) == [(2, "invalid"), (3, "true")]


def test_members_make_a_family():
    reading = read("h^{(0)} = x", "h^{(l)} = 2 h^{(l-1)}", "h^{(1)} = 2x", "h^{(l)} = 2x")
    assert verdicts(reading) == [(4, "true"), (5, "refuted")]


def test_a_definition_may_wait_for_a_later_one():
    reading = read("y = u^2", "u = 2x", "y = 4x^2")
    assert (verdicts(reading), used(reading)) == ([(4, "true")], {"y": True, "u": True})


@pytest.mark.parametrize("slip", ["y = 2q", r"y = x \frobnicate", "y = y + 1", r"y = x \text{ if } x > 0"])
def test_a_definition_with_no_meaning_is_invalid_and_so_are_its_uses(slip):
    reading = read(slip, "y = x")
    assert (verdicts(reading), used(reading)) == ([(2, "invalid"), (3, "invalid")], {})


def test_only_a_checked_step_uses_a_definition():
    reading = read(
        "u = x",
        "v = 2u",
        "w = x = x",
        "s = x",
        "<!-- derivcheck define: {d: v} -->",
        "d = 2x",
        r"s \approx x",
    )
    assert used(reading) == {"u": True, "v": True, "w": False, "s": False}


@pytest.mark.parametrize("ends", [r"k = 2, \dots, K", r"2 \le k \le K"])
def test_a_range_beside_a_definition_is_that_of_its_index(ends):
    assert used(read(rf"y_k = a_k, \quad {ends}")) == {"y[k=2..K]": False}


def test_a_deliberate_mistake_cannot_pass_as_a_definition():
    text = TOP + "<!-- derivcheck-next expect: refuted -->\n$$y = x$$"
    [error] = read_steps(load_text(text, "notes.md")).errors
    assert "taken as a definition" in error.message


def test_strict_fails_an_unused_definition(project):
    notes = project("notes.md", TOP + "$$y = x$$\n$$x = x$$")
    assert (verify_file(notes).exit_code, verify_file(notes, strict=True).exit_code) == (0, 1)


def test_every_display_is_accounted_for():
    reading = read(
        r"\newcommand{\two}{2}",
        r"\two x = x + x",
        "x + 1",
        "y = x",
        "<!-- derivcheck-next skip: a sketch -->",
        r"x \to \frac{",
        r"\text{in other words}",
        "<!-- derivcheck-off -->",
        "1 = 2",
    )
    assert verdicts(reading) == [(3, "true"), (4, "invalid"), (7, "skipped"), (8, "skipped")]
    assert reading.displays == Displays(checked=2, definitions=1, skipped=2, off=1)


def test_a_chain_goes_on_across_displays_but_an_assumption_does_not():
    reading = read("|x|", "<!-- derivcheck-next assume: x > 0 -->", "= x", "= |x|")
    assert verdicts(reading) == [(4, "true"), (5, "refuted")]


def test_a_chain_does_not_go_on_across_an_unchecked_display():
    reading = read("x = x", "<!-- derivcheck-off -->", "2x", "<!-- derivcheck -->", "= x")
    assert verdicts(reading) == [(2, "true"), (6, "invalid")]


def test_macros_count_from_where_they_stand(project):
    project("own.sty", r"\newcommand{\n}{2}")
    text = "\\usepackage{amsmath,own}\n% derivcheck\n\\[ \\n = 2 \\]\n\\renewcommand\\n{3}\n\\[ \\n = 2 \\]\n"
    assert [step.passed for step in verify_file(project("notes.tex", text)).steps] == [True, False]


def test_the_example_chapter_passes_strictly():
    report = verify_file(ROOT / "derivations" / "notes-chapter.md", strict=True)
    assert report.passed and report.summary["refuted"] == 1


@pytest.mark.parametrize("page", ["notes.md", "ci.md"])
def test_the_notes_in_the_docs_pass(project, page):
    blocks = re.findall(r"```(markdown|latex)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert blocks
    for kind, text in blocks:
        assert verify_file(project("notes.tex" if kind == "latex" else "notes.md", text)).passed, text


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (r"2x = 4 \implies x = 2", "invalid true"),
        (r"2x = 4 \Rightarrow x = 3 \Rightarrow x + 1 = 4", "invalid refuted true"),
        (r"2x = 4 \implies x = 2 \implies x = 3", "invalid true refuted"),
        (r"2x = 4 \therefore x = 2", "invalid true"),
        (r"2x &= 4 \\ \implies -x &= -2", "invalid true"),
        (r"2x = 4 \implies \\ x = 2", "invalid true"),
        (r"2x = 4 ;; \implies x = 2", "invalid true"),
        (r"2x = 4 ;; \therefore x = 2", "invalid invalid"),
        (r"2x = 4 ;; \text{so } x = 2", "invalid invalid"),
        (r"2x = 4 ;; \therefore q := 2", "invalid"),
        (r"x + x = 3x ;; \therefore x + x = 2x", "refuted true"),
        (r"x + x = 2x ;; \therefore x = 2", "true refuted"),
        (r"x + x = 2x ;; \therefore x = 2 ;; \therefore x + 1 = 3", "true refuted invalid"),
        (
            r"<!-- derivcheck-next assume: 2*x = 4 --> ;; 2x = 4 ;; \therefore x = 2 ;; \therefore x = 3",
            "true true refuted",
        ),
        (r"<!-- derivcheck-next skip: an update --> ;; x = x - a_1 ;; \therefore a_1 = 0", "skipped invalid"),
        (r"2x = 4 \implies ;; x = 2 ;; x = 2", "invalid true refuted"),
        (r"2x = 4 \Rightarrow ;; x = 3", "invalid refuted"),
        (r"2x = 4 \implies ;; \implies x = 2", "invalid true"),
        (r"2x = 4 \implies", "invalid"),
        (r"2x = 4 ;; \implies ;; x = 2", "invalid true"),
        (r"2x = 4 ;; \therefore ;; x = 2", "invalid invalid"),
        (r"2x = 4 \text{, so} ;; x = 2", "invalid invalid"),
        (r"x^2 = 4 \iff ;; x = 2", "invalid refuted"),
        (r"x = 2 \text{ or} ;; x = -2", "invalid invalid"),
        (r"2x = 4 \implies \text{it is even} ;; x = 2", "invalid refuted"),
        (
            r"2x = 4 \implies ;; <!-- derivcheck-off --> ;; q ;; <!-- derivcheck --> ;; x = 2",
            "invalid refuted",
        ),
        (r"x^2 = 4 \quad \text{where } x = 2", "invalid invalid"),
        (r"x^2 = 4 \quad \text{where } x = 2 ;; = 2x ;; x = 3", "invalid invalid invalid refuted"),
        (r"x^2 = 4 \\ \text{where } x = 2", "invalid invalid"),
        (r"x^2 = 4 \quad \text{(where $x = 2$)}", "invalid invalid"),
        (r"x^2 = 4 \quad \text{where x = 2}", "invalid invalid"),
        (r"x^2 = 4 \quad \text{(where x = 2)}", "invalid invalid"),
        (r"x^2 = 4 \quad \text{where x = the input}", "skipped refuted"),
        (r"x^2 = 4 \quad \text{evaluated at } x = 2", "invalid invalid"),
        (r"x a_1 = 6 \quad \text{with } x = 2, \; a_1 = 3", "invalid invalid invalid"),
        (r"x a_1 = 6 \quad \text{with } x = 2 \text{ and } a_1 = 3", "invalid invalid invalid"),
        (r"\text{let } x = 2: \quad x^2 = 4", "invalid invalid"),
        (r"x + x = 2x \quad \text{where } x = 2", "invalid true"),
        (r"x^2 = 4 \quad \text{where } x + x = 2x", "true refuted"),
        (r"x^2 = 4 \quad \text{where } q = 2", "refuted"),
        (r"x^2 = 4 \quad \text{since } x + x = 3x", "refuted refuted"),
        (r"\text{Taking squares: } x^2 = 4", "refuted"),
        (r"<!-- derivcheck-next assume: x = 2 --> ;; x^2 = 4 = 5 \text{ where } x = 2", "true true refuted"),
        (r"2x = 4 \implies x = 2 \\ x = 2", "invalid true refuted"),
        (r"2x = 4 \implies x = 2 ;; x = 2", "invalid true refuted"),
        (r"x = 1 \\ 2x = 4 \implies x = 1", "refuted invalid refuted"),
        (r"x + a_1 = 3 \\ x - a_1 = 1 \\ \implies x = 2, \quad a_1 = 1", "invalid invalid true true"),
        (r"x > 0 \implies |x| = x \\ x < 0 \implies |x| = x", "invalid true invalid refuted"),
        (r"x > 0 \land a_1 > 0 \overset{(a)}{\implies} x a_1 > 0", "invalid invalid true"),
        (r"x > 0 \implies |x| = x, \quad x < 0 \implies |x| = -x", "invalid true invalid true"),
        (r"\text{if } x > 0: \quad x^2 = 4 \implies x = 2", "invalid true"),
        (r"2x = 4 \to x = 2", "invalid invalid invalid"),
        (r"2x = 4 \implies q := x \\ x = 2", "invalid refuted"),
        (r"x = x \text{ since } 2x = 4 \implies x = 2", "invalid invalid true"),
        (r"x = x \quad \text{(it is $= 1$)}", "skipped true"),
        (r"x + x = 2x \implies x = 2", "true refuted"),
        (r"\text{if } x > 0 \implies |x| = x", "true"),
        (r"x^2 = 4 \iff x = 2", "invalid refuted"),
        (r"<!-- derivcheck-next assume: 2*x = 4 --> ;; 2x = 4 \iff x = 2", "true true"),
        (r"<!-- derivcheck-next assume: x = 2 --> ;; x = 2 \iff x^2 = 4", "refuted true"),
        (r"x = 2 \text{ if and only if } x^2 = 4", "refuted true"),
        (r"x^2 = 4 \implies x = 2 \text{ or } x = -2", "invalid invalid invalid"),
        (r"x = 2 \Leftarrow 2x = 4", "invalid invalid"),
        (r"x \ne 0 \implies x^2 > 0", "invalid invalid"),
        (r"|x| = x \text{ if } x > 0 \implies \sqrt{x^2} = x", "true invalid"),
        (r"a_l = 0 \implies \sum_k a_k = 0", "invalid invalid"),
        (r"x + x = 2x \quad \text{(since $x - x = 0$)}", "true true"),
        (r"x + x = 2x \quad \text{(since $x - x = 1$)}", "invalid true"),
        (r"x + x = 2x \quad \text{(since } x - x = 0 \text{)}", "true true"),
        (r"x + x = 2x \quad \text{(by $q = 3$, in $x$)}", "skipped true"),
        (r"|x| = x \text{ if } x > 0 \quad \text{(by $\sqrt{x^2} = x$)}", "true true"),
        (r"\sum_{k \ne l} a_k a_l = (\sum_k a_k)^2 - \sum_k a_k^2", "invalid"),
        (r"\sum_{k,l : k \ne l} a_k a_l = (\sum_k a_k)^2 - \sum_k a_k^2", "true"),
        (r"\sum_{k : k \ne l} a_k a_l = (\sum_k a_k)^2 - \sum_k a_k^2", "refuted"),
        (r"\sum_{k \ne l} a_k a_l = a_l (\sum_k a_k - a_l)", "true"),
        (r"\sum_{k \ne l}^K a_k a_l = a_l (\sum_k a_k - a_l)", "true"),
        (r"\sum_{k < l} a_k a_l = 1", "refuted"),
        (r"S = \sum_{k < l} a_k a_l", "invalid"),
        (r"S_l = \sum_{k < l} a_k a_l ;; S_1 = 0", "true"),
    ],
)
def test_premises_remarks_and_double_sums(lines, expected):
    assert " ".join(verdict for _, verdict in verdicts(read(*lines.split(" ;; ")))) == expected


@pytest.mark.parametrize(
    ("name", "top", "display"),
    [
        ("a.md", "<!-- derivcheck let: {x: real} -->", "$${}$$"),
        ("a.tex", "% derivcheck let: {x: real}\n", r"\[{}\]"),
        ("a.yaml", "let: {x: real}\nsteps:", "- ${}$"),
    ],
)
def test_the_advice_for_a_supposition_mends_it(project, name, top, display):
    display = display.format(r"2x = 4 \implies x = 2")
    premise, _ = verify_file(project(name, f"{top}\n{display}\n")).steps
    (advice,) = re.findall("`(.*)`", premise.message)
    mended = verify_file(project(name, f"{top}\n{advice}\n{display}\n"))
    assert [step.verdict for step in mended.steps] == ["proved", "proved"]


def test_the_advice_for_a_stipulation_mends_it(project):
    display = r"$$x^2 = 4 \quad \text{where } x = 2$$"
    stipulation, claim = verify_file(project("a.md", f"{TOP}{display}\n")).steps
    assert "`x = 2`" in claim.message
    (advice,) = re.findall("`(.*)`", stipulation.message)
    mended = verify_file(project("a.md", f"{TOP}{advice}\n{display}\n"))
    assert [step.verdict for step in mended.steps] == ["proved", "proved"]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("$$x^2 = 4$$\nwhere $x = 2$.", "invalid"),
        ("$$x^2 = 5$$\nwhere $x = 2$.", "refuted"),
        ("$$x^2 = 4 = 5$$ where $x = 2$.", "invalid refuted"),
        ("$$x + x = 2x$$ where $x = 2$.", "true"),
        ("$$|x| = x,$$\n\nfor all $x > 0$.", "invalid"),
        ("$$|x| = x.$$ This holds only if \\(x \\in [0, 1]\\).", "invalid"),
        ("$$x a_1 = 6$$ with $a$ a vector, $q = 1$, $x = 2$ and $a_1 = 3$.", "invalid"),
        ("$$x^2 = 4$$ if $x = 2$ or $x = -2$.", "invalid"),
        ("$$x^2 = 5$$ if $x = 2$ and $x = 3$.", "refuted"),
        ("$$x^2 = 4$$ where $x$ is real. Now take $x = 2$.", "refuted"),
        ("$$x^2 = 4$$\n\nFor $x = 2$ we get $$x^3 = 9$$", "refuted refuted"),
        ("$$x^2 = 4$$ and so $x = 2$.", "refuted"),
        ("$$x^2 = 4$$ where $x = 2$, so $$x^3 = 9$$", "invalid refuted"),
        ("$$x^2 = 4$$\nwhere\n$$x = 2.$$", "invalid invalid"),
        ("$$x^2 = 4$$\nwhere\n\\begin{equation} x = 2 \\end{equation}", "invalid invalid"),
        ("$$x^2 = 4$$\nwhere\n$$x + x = 3x$$", "refuted refuted"),
        ("$$|x| = x$$\n$$\\text{if } x > 0$$", "invalid invalid"),
        ("$$x^2 = 4$$\n$$x = 2$$", "refuted refuted"),
        ("<!-- derivcheck-next expect: refuted -->\n$$x^2 = 4$$ where $x = 2$.", "refuted"),
    ],
)
def test_a_condition_after_a_display_is_not_assumed_but_spares_a_refutation(notes, expected):
    found = verdicts(read_steps(load_text(TOP + notes, "notes.md")))
    assert [verdict for _, verdict in found] == expected.split()


@pytest.mark.parametrize(
    ("name", "top"), [("a.md", TOP), ("a.tex", "% derivcheck let: {x: real, a: 'real[2]'}\n\n")]
)
def test_the_advice_for_a_condition_in_prose_mends_it(project, name, top):
    notes = "\\[ |x| a_1 = 2x \\]\nwhere $x > 0$ and $a_1 = 2$.\n"
    (step,) = verify_file(project(name, top + notes)).steps
    (advice,) = re.findall("`(.*)`", step.message)
    (mended,) = verify_file(project(name, f"{top}{advice}\n{notes}")).steps
    assert (step.passed, mended.verdict) == (False, "proved")


@pytest.mark.parametrize(
    ("name", "argument", "expected"),
    [
        ("subeqnarray", "", "refuted"),
        ("multlined", "", "refuted"),
        ("xalignat", "{1}", "refuted"),
        ("xxalignat", "{1}", "refuted"),
        ("subnumcases", "{}", "refuted"),
        ("darray", "", "invalid"),
        ("dseries", "", "invalid"),
    ],
)
def test_a_rare_display_is_not_passed_over(name, argument, expected):
    notes = rf"\begin{{{name}}}{argument} x + 1 = x \end{{{name}}}"
    assert verdicts(read_steps(load_text(TOP + notes, "notes.md"))) == [(2, expected)]


def test_an_arrow_leads_to_the_next_line_of_yaml(project):
    text = "let: {x: real}\nsteps:\n- $2x = 4 \\implies$\n- x = 2\n- x = 2\n"
    steps = verify_file(project("a.yaml", text)).steps
    assert [step.verdict for step in steps] == ["invalid", "proved", "refuted"]


def test_a_cached_premise_does_not_outlive_its_conclusion(project, derivcheck):
    for conclusion, verdict in (("x = 2", "invalid"), ("x = x", "refuted")):
        project("a.md", f"{TOP}$$2x = 4$$\n$$\\therefore {conclusion}$$\n")
        steps = json.loads(derivcheck("verify", "--format", "json", "a.md").out)["steps"]
        assert steps[0]["verdict"] == verdict


def test_a_cached_conclusion_does_not_outlive_its_premise(project, derivcheck):
    for premise, verdict in (("2x = 4", "proved"), ("2x = 6", "refuted")):
        project("a.md", f"{TOP}$${premise}$$\n$$\\implies x = 2$$\n")
        assert (
            json.loads(derivcheck("verify", "--format", "json", "a.md").out)["steps"][1]["verdict"] == verdict
        )


def test_a_premise_is_not_assumed_once_its_names_mean_something_else():
    redefined = read("d := x", "d - x = 0", r"\implies x = 2 \quad \text{where } d := 2")
    assert [verdict for _, verdict in verdicts(redefined)] == ["true", "invalid"]
    redeclared = read("<!-- derivcheck-next let: {x: positive} -->", r"\sqrt{x^2} = x", r"\therefore |x| = x")
    assert [verdict for _, verdict in verdicts(redeclared)] == ["true", "invalid"]
