"""Backpropagation as notes write it. `D[a|b]` stands for the derivative of a by b."""

import re

import pytest

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

LAYER = (r"\mathbf u = V \mathbf x + \mathbf c", r"\mathbf h = \phi(\mathbf u)")
DEEP = ("z^l = W^l a^{l-1}", r"a^l = \sigma(z^l)", r"\delta^l = D[C|z^l]")
ROWS = ("z = h W + b",)
RECURRENCE = (r"\mathbf s_t = A \mathbf s_{t-1} + B \mathbf x_t",)
STEPS = (
    "E = \\sum_{t=1}^T E_t(y_t, q_t)",
    r"E_t = -y_t \log q_t",
    r"q_t = \text{softmax}(u_t)",
    r"u_t = V h_t + \mathbf c",
    r"h_t = \tanh(W h_{t-1})",
)


def latex(text):
    return re.sub(r"D\[([^|]*)\|([^\]]*)\]", r"\\frac{\\partial \1}{\\partial \2}", text)


def scanned(*parts):
    """The verdicts of the last display. A part with no dollar is one."""
    text = "\n\n".join(part if "$" in part else f"$${part}$$" for part in parts)
    outline = Outline(load_text(latex(text), "notes.md", whole=True))
    found = Interpreter(outline).interpret(outline.units[-1])
    return " ".join(found.judged(step)[0].verdict for step in found.steps)


def verified(layout, claim):
    comment = f"""<!-- derivcheck
layout: {layout}
let: {{n: size, m: size, x: "real[n]", W: "real[m, n]", F: "real[m] -> real"}}
define: {{z: W @ x, a: softmax(z), L: F(a)}}
-->"""
    outline = Outline(load_text(f"{comment}\n\n$${latex(claim)}$$", "notes.md", whole=True))
    return " ".join(judge_step(step).verdict for step in outline.steps(outline.units[0], []))


@pytest.mark.parametrize(
    ("layout", "claim", "expected"),
    [
        ("schematic", "D[L|W] = D[L|a] D[a|z] D[z|W] = D[L|z] x^T", "proved proved"),
        ("schematic", "D[L|x] = D[L|z] D[z|x] = W^T D[L|z]", "proved proved"),
        ("schematic", "D[L|W] = D[L|a] D[z|W]", "refuted"),
        ("schematic", r"D[L|z] = D[L|a] \odot D[a|z]", "refuted"),
        ("schematic", "D[(z^T z)|x] = 2 z D[z|x]", "invalid"),
        ("gradient", "D[L|W] = D[L|z] D[z|W]", "invalid"),
    ],
)
def test_only_the_schematic_layout_contracts_a_chain(layout, claim, expected):
    assert verified(layout, claim) == expected


@pytest.mark.parametrize(
    ("notes", "claim", "right", "wrong"),
    [
        (LAYER, r"D[C|V] = \text{prod}(D[C|\mathbf u], D[?|V])", r"\mathbf u", r"2 \mathbf u"),
        (LAYER, r"D[C|\mathbf u] = ? D[C|\mathbf h] \odot D[\mathbf h|\mathbf u]", "", "-"),
        (RECURRENCE, r"D[C|A] = \sum_{t=1}^T D[C|\mathbf s_t] D[\mathbf s_t|?]", "A", "B"),
        (
            RECURRENCE,
            r"D[\mathbf s_t|\mathbf s_k] = \prod_{j=?}^t D[\mathbf s_j|\mathbf s_{j-1}]",
            "k+1",
            "k",
        ),
        (("u = a^2", "v = a u"), "D[C|a] = D[C|v] D[v|a] ? D[C|u] D[u|a]", "+", "-"),
        (
            ("s_t = g(s_{t-1}, a)",),
            "D[s_t|a] = D[g(s_{t-1}, a)|a] ? D[g(s_{t-1}, a)|s_{t-1}] D[s_{t-1}|a]",
            "+",
            "-",
        ),
        (DEEP, r"\delta^L = \nabla_a C \odot ?(z^L)", r"\sigma'", r"\sigma"),
        ((*DEEP, r"a^l = \sigma(W^l a^{l-1})"), r"D[C|W^l] = \delta^l (a^{?})^T", "l-1", "l"),
        (
            (r"\mathbf u_t = A \mathbf s_{t-1} + \mathbf c", r"\mathbf s_t = \tanh(\mathbf u_t)"),
            r"D[C|\mathbf c] = \sum_t ? D[C|\mathbf s_t] D[\mathbf s_t|\mathbf c]",
            "",
            "2",
        ),
        (
            ("z_{ij} = b x_{ij}", r"\delta_{ij} = D[C|z_{ij}]"),
            r"D[C|b] = \sum_i \sum_j \delta_{ij} ?",
            "x_{ij}",
            "",
        ),
        (ROWS, "D[J|W] = D[J|z] D[z|W] = ? D[J|z]", "h^T", "h"),
        (STEPS, r"D[E|\mathbf c] = \sum_{t=1}^T D[E_t|u_t] = \sum_{t=1}^T (?)", "q_t - y_t", "y_t - q_t"),
        (
            (r"P = \text{softmax}(Q K^T)", "S = Q K^T", r"P = \text{softmax}(S)"),
            r"D[L|S] = P \odot (D[L|P] ? \text{rowsum}(D[L|P] \odot P))",
            "-",
            "+",
        ),
        (
            (r"\mathbf q = \phi(\mathbf u)",),
            r"\sum L(\mathbf q, \mathbf y) = ? \sum L(\phi(\mathbf u), \mathbf y)",
            "",
            "2",
        ),
    ],
)
def test_a_step_is_proved_and_its_slip_is_not(notes, claim, right, wrong):
    assert set(scanned(*notes, claim.replace("?", right)).split()) == {"proved"}
    assert not scanned(*notes, claim.replace("?", wrong)).endswith("proved")


@pytest.mark.parametrize(
    ("notes", "claim", "expected"),
    [
        (("Here $g$ is the sigmoid.", "a = g(z)"), "D[a|z] = a (1 - a)", "proved"),
        (("Here $g$ is the sigmoid or a tanh.", "a = g(z)"), "D[a|z] = a (1 - a)", "unchecked"),
        (("With the tanh activation $f$:", "a = f(z)"), "D[a|z] = 1 - a^2", "proved"),
        (("a = g(z) = g(w x + b)",), "D[z|w] = x", "proved"),
        (("a = g(w x + b)",), "D[a|w] = D[a|(w x + b)] x", "proved"),
        (("a = w g(w x)",), "D[a|w] = D[a|(w x)] x", "unchecked"),
        (("R = A B", "Let $A_2 = (a_{21}, a_{22})$."), "D[L|A_2] = D[L|R_2] B^T", "proved"),
    ],
)
def test_what_words_and_arguments_define(notes, claim, expected):
    assert scanned(*notes, claim) == expected


def test_a_derivative_with_d_follows_every_path():
    notes = ("u = a^2", "v = a u")
    assert scanned(*notes, r"\frac{dv}{da} + D[v|u] = 3 a^2 + a") == "proved"
    assert scanned(*notes, r"\frac{dv}{da} + D[v|u] = u + a") != "proved"


def test_a_product_of_jacobians_keeps_its_order_when_they_are_worked_out():
    step, product = r"\mathbf s_t = \tanh(A \mathbf s_{t-1})", r"\prod_{j=k+1}^t"
    claim = rf"{product} D[\mathbf s_j|\mathbf s_{{j-1}}] = {product} \text{{diag}}(1 - \mathbf s_j^2) A"
    assert "refuted" not in scanned(step, claim)


def test_a_loss_of_one_step_keeps_the_total_derivative():
    notes = (*RECURRENCE, r"C_t = g(\mathbf s_t)")
    assert (
        scanned(*notes, r"\sum_{t=1}^T D[C_t|A] = \sum_{t=1}^T D[C_t|\mathbf s_t] D[\mathbf s_t|A]")
        == "proved"
    )


def test_a_missing_transpose_is_a_mistake_by_the_shapes_of_the_forward_pass():
    assert scanned(*ROWS, "D[J|W] = D[J|z] D[z|W] = h D[J|z]") == "proved invalid"
