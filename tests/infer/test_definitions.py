"""Which formulas define, and what the definitions then prove."""

import pytest

from derivcheck.infer.definitions import Definitions
from derivcheck.infer.definitions.excerpts import excerpt
from derivcheck.infer.definitions.sides import chains_of
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

LAYERS = (
    r"\mathbf u^{(l+1)} = V^{(l+1)} \mathbf h^{(l)} + \mathbf c^{(l+1)}",
    r"\mathbf h^{(l)} = \phi(\mathbf u^{(l)})",
    r"\mathbf g^{(l)} = \frac{\partial C}{\partial \mathbf u^{(l)}}",
)
SOFTMAX = r"q_i = \frac{e^{s_i}}{\sum_k e^{s_k}}"


def d(above, below):
    return rf"\frac{{\partial {above}}}{{\partial {below}}}"


def outline_of(*parts):
    """A part with no dollar is a display."""
    text = "\n\n".join(part if "$" in part else f"$${part}$$" for part in parts)
    return Outline(load_text(text, "notes.md", whole=True))


def last_unit(*parts):
    """For each step: `given`, `proved` if some proposal proves it, and else `open`."""
    outline = outline_of(*parts)
    unit, found = outline.units[-1], {}
    for facts in Definitions(outline, Survey(outline)).proposals(unit):
        stated = {fact.stated.position for fact in facts if fact.stated}
        for step in outline.steps(unit, facts):
            if step.position in stated:
                found[step.position] = "given"
            elif found.setdefault(step.position, "open") == "open" and judge_step(step).verdict == "proved":
                found[step.position] = "proved"
    return " ".join(found.values())


@pytest.mark.parametrize(
    ("notes", "left", "right", "wrong"),
    [
        ((), d("r", "t"), d("r", "s") + d("s", "t"), d("r", "s") + "+" + d("s", "t")),
        (("s = a t + c",), d("C", "a"), d("C", "s") + "t", d("C", "s") + "a"),
        (("a t + c = s",), d("s", "a"), "t", "c"),
        (("Let $s = a t + c$.",), d("s", "a"), "t", "0"),
        (("s = a t", "s = a^2 t"), d("s", "a"), "2 a t", "a t"),
        ((SOFTMAX,), d("q_i", "s_j"), r"q_i (\delta_{ij} - q_j)", r"q_i (\delta_{ij} + q_j)"),
        ((r"g(t) = \frac{1}{1 + e^{-t}}",), "g'(t)", "g(t) (1 - g(t))", "g(t) (1 + g(t))"),
        (("C(a) = (a t - c)^2",), d("C", "a"), "2 (a t - c) t", "(a t - c) t"),
        (LAYERS, d("C", r"\mathbf c^{(l)}"), r"\mathbf g^{(l)}", r"\mathbf g^{(l+1)}"),
        (
            LAYERS,
            r"\mathbf g^{(l)}",
            r"((V^{(l+1)})^T \mathbf g^{(l+1)}) \odot \phi'(\mathbf u^{(l)})",
            r"((V^{(l+1)})^T \mathbf g^{(l+1)}) \odot \phi'(\mathbf h^{(l)})",
        ),
    ],
)
def test_definitions_prove_a_claim_and_not_its_slip(notes, left, right, wrong):
    assert last_unit(*notes, f"{left} = {right}") == "proved"
    assert last_unit(*notes, f"{left} = {wrong}") == "open"


def test_a_first_statement_is_given_and_the_rest_of_its_chain_is_claimed():
    assert last_unit("s = (a + c)^2 = a^2 + 2ac + c^2") == "given proved"
    assert last_unit("s = (a + c)^2", "s = a^2 + c^2") == "open"


def test_a_where_clause_defines_for_the_display_before_it():
    assert last_unit(f"$${d('s^2', 'a')} = 2 s t$$\nwhere $s = a t$.") == "proved"


@pytest.mark.parametrize("earlier", [r"a = a - \eta c", "a = 2", "Take $a = 2$."])
def test_an_update_or_an_example_defines_nothing(earlier):
    assert last_unit(earlier, "a^2 c = 2 a c") == "open"


def test_a_loss_is_not_cut_where_another_path_leads_to_it():
    assert last_unit("s = a t", "C = s^2 + a^2", f"{d('C', 'a')} = {d('C', 's')} t") == "open"


def test_a_solution_does_not_make_its_gradient_vanish():
    notes = "C = (a t - c)^2", "a t - c = 0", r"a = \frac{c}{t}"
    assert last_unit(*notes, f"{d('C', 'a')} = 3 (a t - c) t") == "open"


def test_unopened_names_are_those_that_the_notes_define():
    outline = outline_of("s = a t", "s^2 = a^2 t^2")
    definitions, unit = Definitions(outline, Survey(outline)), outline.units[-1]
    closed, opened = definitions.proposals(unit)
    assert (definitions.unopened(unit, closed), definitions.unopened(unit, opened)) == ({"s"}, set())


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("We use the numerator layout for $x$.", ["numerator"]),
        ("本文采用分母布局 $x$", ["denominator"]),
        (f"{d('r', 't')} = {d('s', 't')} {d('r', 's')}", ["denominator"]),
        (f"{d('r', 't')} = {d('r', 's')} {d('s', 't')}", ["schematic"]),
    ],
)
def test_the_layout_is_that_of_the_whole_notes(lead, expected):
    outline = outline_of(lead, "a + c = c + a")
    facts = next(Definitions(outline, Survey(outline)).proposals(outline.units[-1]))
    assert [fact.value for fact in facts if fact.section == "layout"] == expected


@pytest.mark.parametrize("side", [r"{\bf a} + \mathbf{c}", r"\left(a\right)", r"\hat{a}_{i}", r"\frac{a}{c}"])
def test_an_excerpt_keeps_its_fonts_and_brackets(side):
    (formula,) = outline_of(f"s = {side} = t").formulas
    middle = chains_of(formula)[0].sides[1]
    assert excerpt(formula, middle.pieces).text.value.strip() == side


def test_numbered_entries_define_their_array_together():
    notes = r"s_1 = a c, \quad s_2 = a + c^2", r"\sum_{i=1}^2 s_i > 0"
    assert last_unit(*notes, f"{d('s_2', 'c')} = 2 c") == "proved"
    assert last_unit(*notes, f"{d('s_1', 'c')} = 2 c") == "open"


def test_an_objective_is_defined_but_not_by_its_least_value():
    assert last_unit(r"\min_a C(a) = (a - c)^2", f"{d('C(a)', 'a')} = 2 (a - c)") == "proved"
    assert last_unit(r"\min_a C(a) = c^2", f"{d('C(a)', 'a')} = 0") == "open"


def test_one_path_is_read_alone_only_where_the_others_are_too():
    notes, claim = ("s = a^2", "r = a s"), f"{d('r', 'a')} = s"
    assert last_unit(*notes, claim) == "open"
    assert last_unit(*notes, f"{d('r', 's')} = a", claim) == "proved"


def test_sigma_is_the_sigmoid_only_where_the_text_says_so():
    claim = r"$$\sigma'(t) = \sigma(t) (1 - \sigma(t))$$"
    assert last_unit(f"For the sigmoid,\n{claim}") == "proved"
    assert last_unit(claim) == "open"


def test_a_slip_does_not_prove_its_own_repetition():
    assert last_unit("s = (a + c)^2", "s = a^2 + c^2", "s = a^2 + c^2") == "open"
    assert last_unit("s = (a + c)^2 = a^2 + c^2", "s = a^2 + c^2") == "open"
    assert last_unit("s = (a + c)^2", "s = (a + c)^2") == "proved"


@pytest.mark.parametrize(("between", "expected"), [("Here", {"s"}), ("# Another example", set())])
def test_a_later_definition_counts_only_in_the_same_section(between, expected):
    outline = outline_of("s^2 + c = a^2 + c", "t = c", f"{between}\n\n$$s = -a$$\n\nwith $a$.")
    assert Definitions(outline, Survey(outline)).unopened(outline.units[0], []) == expected


def test_a_later_example_does_not_tie_the_variables_of_an_earlier_one():
    outline = outline_of("s = a c", f"{d('s', 'a')} = c, \\quad {d('s', 'c')} = a", r"c = \log a")
    proposals = Definitions(outline, Survey(outline)).proposals(outline.units[1])
    readings = (outline.steps(outline.units[1], facts) for facts in proposals)
    assert any([judge_step(step).verdict for step in steps] == ["proved"] * 2 for steps in readings)


def test_an_activation_may_lose_its_layer():
    notes, slope = r"\mathbf h^{(l)} = \sigma_l(\mathbf u^{(l)})", d(r"\mathbf h^{(l)}", r"\mathbf u^{(l)}")
    assert last_unit(notes, rf"{slope} = \text{{diag}}(\sigma'(\mathbf u^{{(l)}}))") == "proved"
    assert last_unit(notes, rf"{slope} = \text{{diag}}(\sigma(\mathbf u^{{(l)}}))") == "open"


@pytest.mark.parametrize("head", [r"\text{Cost}", r"J_{\text{sq}}"])
def test_a_loss_may_be_differentiated_under_another_name(head):
    loss, slope = rf"{head} = (a t - c)^2", d(r"\mathcal L", "a")
    assert last_unit(loss, f"{slope} = 2 (a t - c) t") == "proved"
    assert last_unit(loss, f"{slope} = -2 (a t - c) t") == "open"
    assert last_unit(r"J_{\text{abs}} = |a|", loss, f"{slope} = 2 (a t - c) t") == "open"


STEPS = r"s_t = a s_{t-1} + u_t", "r_t = c s_t", r"C = \sum_{t=1}^T r_t^2"


def test_a_chain_rule_may_not_leave_out_the_next_step():
    claim = f"{d('C', 's_t')} = {d('C', 'r_t')} {d('r_t', 's_t')}"
    assert last_unit(*STEPS, claim) == "open"
    assert last_unit(*STEPS, f"{claim} + {d('C', 's_{t+1}')} a") == "proved"


def test_a_recursion_starts_where_its_index_does():
    slope = rf"{d('C', 'a')} = \sum_{{t=1}}^T {d('C', 's_t')}"
    assert last_unit(*STEPS, slope + "s_{t-1}") == "proved"
    assert last_unit(*STEPS, slope + "s_t") == "open"


def test_an_older_meaning_of_another_name_may_stay_closed():
    assert last_unit("g(t) = u(t)^2", "r(t) = g(u(t))", "r'(t) = g'(u(t)) u'(t)") == "proved"


@pytest.mark.parametrize("rest", ["and $0$ otherwise", r"und $u(s) = 0$ für $s \le 0$"])
def test_a_sentence_may_define_by_cases(rest):
    notes = f"Here $u(s) = s$ if $s > 0$, {rest}."
    assert last_unit(notes, "u(a) - u(-a) = a") == "proved"
    assert last_unit(notes, "u(a) = a") == "open"


def test_what_follows_from_a_zero_defines_nothing_before_it():
    outline = outline_of(f"{d('(a u^2 - c u)', 'u')} = 2 a u - c", "Setting this to zero,\n$$2 a u = c$$")
    proposals = Definitions(outline, Survey(outline)).proposals(outline.units[0])
    assert [fact for facts in proposals for fact in facts if fact.section == "define"] == []


def test_a_definition_for_one_sample_holds_for_each():
    notes = "s = c x + k", "r = s^2", r"C = \sum_{i=1}^m r^{(i)} y^{(i)}"
    slope = rf"{d('C', 'c')} = \sum_{{i=1}}^m 2 y^{{(i)}} x^{{(i)}}"
    assert last_unit(*notes, slope + " s^{(i)}") == "proved"
    assert last_unit(*notes, slope + " r^{(i)}") == "open"


def test_a_derivative_may_drop_the_index_of_the_sample():
    assert last_unit("y_i = c x_i + k", f"{d('y', 'k')} = 1") == "proved"
    assert last_unit("y_i = c x_i + k", f"{d('y', 'k')} = c") == "open"


def test_a_family_may_have_the_name_of_an_index():
    notes, slope = r"c_t = f_t \odot c_{t-1} + i_t \odot g_t", f"{d('C', 'g_t')} = {d('C', 'c_t')}"
    assert last_unit(notes, slope + r"\odot i_t") == "proved"
    assert last_unit(notes, slope + r"\odot f_t") == "open"


def test_a_function_may_be_defined_on_two_members_of_a_family():
    notes = "g(x_t, x_0) = x_t - 2 x_0"
    assert last_unit(notes, "g(x_t, x_0) + g(x_0, x_t) = -x_t - x_0") == "proved"
    assert last_unit(notes, "g(x_t, x_0) - g(x_0, x_t) = 0") == "open"


def test_a_formula_for_a_named_derivative_is_a_claim():
    notes = "C = s^3", f"g = {d('C', 's')}"
    assert last_unit(*notes, "where\n$$g = 3 s^2$$") == "proved"
    assert last_unit(*notes, "where\n$$g = 2 s^2$$") == "open"


@pytest.mark.parametrize("notes", [(), (r"s^{(t)} = \tanh(a s^{(t-1)})",)])
def test_a_step_moves_with_an_earlier_one_through_those_between(notes):
    slope, factor = d("s^{(t)}", "s^{(k)}"), d("s^{(j)}", "s^{(j-1)}")
    assert last_unit(*notes, rf"{slope} = \prod_{{j=k+1}}^t {factor}") == "proved"
    assert last_unit(*notes, rf"{slope} = \prod_{{j=k}}^t {factor}") == "open"


def test_the_last_layer_may_be_defined_alone():
    notes = r"\mathbf u^{(L)} = V^{(L)} \mathbf h^{(L-1)}", r"\mathbf h^{(L)} = \phi(\mathbf u^{(L)})"
    loss, slope = r"C = \frac12 \|\mathbf h^{(L)}\|^2", d("C", r"\mathbf u^{(L)}")
    assert last_unit(*notes, loss, slope + r"= \mathbf h^{(L)} \odot \phi'(\mathbf u^{(L)})") == "proved"


def test_an_entry_with_no_formula_moves_with_its_own_index():
    left = d("C", "v_{ij}") + "=" + d("C", "h_j") + d("h_j", "s_j")
    assert last_unit(left + d("s_j", "v_{ij}")) == "proved"
    assert last_unit(left + d("s_i", "v_{ij}")) == "open"


@pytest.mark.parametrize("notes", [SOFTMAX, "A softmax follows:\n$$C > 0$$"])
def test_a_softmax_is_not_taken_entry_by_entry(notes):
    assert last_unit(notes, d("C", "s_i") + "=" + d("C", "q_i") + d("q_i", "s_i")) == "open"


def test_a_definition_may_leave_out_the_index_of_the_sample():
    notes, slope = r"s_j = \mathbf v_j^T \mathbf x_i + c_j", d("s_j", r"\mathbf v_j")
    assert last_unit(notes, slope + r"= \mathbf x_i") == "proved"
    assert last_unit(notes, slope + r"= \mathbf x_j") == "open"


def test_a_formula_put_into_a_derivative_defines_a_new_name():
    first = d("h", "t") + "=" + d("", "t") + "(e^{a t})"
    assert last_unit(first + "= a e^{a t} = a h") == "given proved proved"
    assert last_unit(first + "= a e^{a t} = t h") == "given proved open"
    assert last_unit("h = e^{2 a t}", first) == "open"


@pytest.mark.parametrize("head", [r"\ln L", r"\log L(a)", r"\log(L(a))", r"\ln L(a \mid t)"])
def test_a_name_may_be_defined_by_its_logarithm(head):
    notes, slope = head + r"= -\sum_{i=1}^n (t_i - a)^2", d(r"\ln L", "a")
    assert last_unit(notes, slope + r"= 2 \sum_{i=1}^n (t_i - a)") == "proved"
    assert last_unit(notes, slope + r"= \sum_{i=1}^n (t_i - a)") == "open"


def test_the_logarithm_of_a_defined_name_is_a_claim():
    assert last_unit("L = e^{a t}", r"\ln L = a t") == "proved"
    assert last_unit("L = e^{a t}", r"\ln L = a + t") == "open"


def test_a_capital_sigma_may_be_short_for_the_sum_of_a_softmax():
    slope = d("q_i", "s_i") + r"= \frac{e^{s_i} (\Sigma %s e^{s_i})}{\Sigma^2}"
    assert (last_unit(SOFTMAX, slope % "-"), last_unit(SOFTMAX, slope % "+")) == ("proved", "open")


def test_the_index_of_the_sample_may_stand_under_an_accent():
    notes = r"y_i = a \hat{x_{i}} + c"
    assert last_unit(notes, d("y", "a") + r"= \hat x") == "proved"
    assert last_unit(notes, d("y", "a") + "= 1") == "open"


def test_a_gradient_may_define_too_but_not_with_a_term_beyond_it():
    assert last_unit(r"\nabla_a C = \nabla_a (a t)^2 = 2 a t^2") == "given proved"
    assert last_unit(r"\nabla_a C = \nabla_a (a t)^2 + 2 a") == "open"


def test_an_entry_of_a_layer_moves_with_its_own_index():
    left = d("C", "v_{jk}^{(l)}") + "=" + d("C", "s_j^{(l)}")
    assert last_unit(left + d("s_j^{(l)}", "v_{jk}^{(l)}")) == "proved"
    assert last_unit(left + d("s_k^{(l)}", "v_{kj}^{(l)}")) == "open"


def test_an_entry_of_a_defined_array_is_not_taken_by_itself():
    claim = d("C", "s_i") + "=" + d("C", "h_i") + d("h_i", "s_i")
    assert last_unit(claim) == "proved"
    assert last_unit("H = A S", claim) == "open"


def test_what_is_said_of_the_labelled_class_holds_for_each():
    notes = r"q_{y_i} = \frac{e^{s_{y_i}}}{\sum_{j=1}^K e^{s_j}}", r"L_i = -\log q_{y_i}"
    assert last_unit(*notes, d("L_i", "s_k") + r"= q_k - \mathbb{1}(y_i = k)") == "proved"
    assert last_unit(*notes, d("L_i", "s_k") + r"= q_k + \mathbb{1}(y_i = k)") == "open"


def test_a_loss_is_not_opened_if_its_formula_reads_none_of_its_variables():
    outline = outline_of("C = (y - c)^2", "s = a t", d("C", "a") + "=" + d("C", "s") + d("s", "a"))
    proposals = Definitions(outline, Survey(outline)).proposals(outline.units[-1])
    formulas = {fact.value for facts in proposals for fact in facts if fact.key == "C"}
    assert "F_C(s)" in formulas
    assert "(y - c)^2" not in formulas


def test_a_point_named_in_the_text_does_not_define_its_variable():
    assert last_unit(r"At $a = a_0$ it is least.", "a t = a_0 t") == "open"
