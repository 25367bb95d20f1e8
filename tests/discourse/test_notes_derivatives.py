"""A left side that may be a derivative is never taken for the definition of a new name."""

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

TOP = "<!-- derivcheck let: {n: size, i: 1..n, x: real, eta: real, 'W, G': 'real[n, n]', g: function} -->\n"
H = "h(x) = x^3"
DECLARED = "<!-- derivcheck define: {h(x): x^3} -->"


def read(lines):
    text = TOP + "\n".join(line if line.startswith("<!--") else f"$${line}$$" for line in lines)
    reading = read_steps(load_text(text, "notes.md"))
    assert not reading.errors
    return reading


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        ([H, "h'(x) = 2x^2", "h'(x) = 3x^2"], "refuted proved"),
        ([H + r", \quad h'(x) = 2x^2"], "refuted"),
        ([DECLARED, "h''(x) = 5x", "h^{(2)}(x) = 6x", "h' = 2x^2"], "refuted proved refuted"),
        ([H, "h^{-1}(x) = x"], "invalid"),
        ([H, "h_x = x^3", "h_{xx} = 6x", "h_i = i^3"], "invalid invalid proved"),
        (["h'(x) = 2x^2", H, "h'(x) = 2x^2", "h'(x) = 3x^2"], "invalid refuted proved"),
        (["h'(x) = 2x^2", DECLARED, "h'(x) = 2x^2"], "invalid refuted"),
        ([H + r" \quad \text{with } h'(x) = 2x^2", "h'(x) = 2x^2"], "invalid refuted"),
        (["<!-- derivcheck-next skip: a sketch -->", H, "h'(x) = 2x^2"], "skipped invalid"),
        ([H, "h'(x) := 2x^2", "h'(x) = 2x^2"], "invalid refuted"),
        ([r"\tanh'(x) := 1"], "invalid"),
        ([H, r"\dot h(x) = 2x^2", r"\ddot h = 5x", r"\dot g = x"], "invalid invalid invalid"),
        (["h^*(x) = x^3", r"h^{*\prime} = 2x^2"], "invalid"),
        (["h_{out}(x) = x^3", r"\dot h_{out} = 2x^2"], "invalid"),
        (["<!-- derivcheck {define: {f(x): x^3}, latex: {f: h}} -->", r"\dot h = 2x^2"], "invalid"),
        (["y = x^3", "y' = 2x^2", r"\dot y = 2x^2"], "invalid invalid"),
        (["y' = 2x^2", r"\dot y = 2x^2", "y = x^3"], "invalid invalid"),
        (["y'' = 5x", "y' = 3x^2"], "invalid"),
        (["h' = 2x^2", H, "h' = 2x^2", "h' = 3x^2"], "invalid invalid invalid"),
        (["h'(x) := 2x^2", DECLARED, "h'(x) = 2x^2"], "invalid invalid"),
        (["h' = 2x^2", "<!-- derivcheck-next define: {h(x): x^3} -->", "h' = 2x^2"], "invalid invalid"),
        (["x' = x + 1", r"x(\eta) := \eta^2", r"x'(\eta) = 2\eta"], "invalid"),
        (["y' = 3x^2", "y'' = 5x"], "invalid"),
        ([r"\dot y = 3x^2", r"\ddot y = 5x"], "invalid"),
        ([r"\ddot y = 5x", r"\dot y = 3x^2"], "invalid"),
        # These are names.
        (["y'_{out} = x", "y_{out}' = 2x", "w^{old}_a = x", "w_a^{old} = 2x"], "refuted refuted"),
        (["W'_{ij} = 2 W_{ij}", "W' = W + W"], "proved"),
        (["x' = x + 1", "x' - 1 = x", "x' = x"], "proved refuted"),
        ([r"W' = W - \eta G", r"W' + \eta G = W"], "proved"),
        ([r"\dot x = -x", r"\dot x + x = 0"], "proved"),
        (["y = x^3", "y' := 2y", r"\dot y := y", r"y' = 2 \dot y"], "proved"),
        (["y' := 2x", "y = x^3", "y' + y = 2x + x^3"], "proved"),
        (["y' = 2x", "y = y' + 1", "y = 2x + 1"], "proved"),
        (["f'(x) := 2x", "f'(x) = x + x"], "proved"),
        ([H, r"\hat h(x) = 2x", r"\hat h(x) = x + x"], "proved"),
        ([H, "<!-- derivcheck let: {h_prime: function} -->", "h'(x) := x", "h'(x) = x"], "proved"),
    ],
)
def test_the_verdicts(lines, verdicts):
    assert [judge_step(step).verdict for step in read(lines).steps] == verdicts.split()


@pytest.mark.parametrize(
    "lines", [["h'(x) = 2x^2", H], [H, r"\dot h = 2x^2"], ["h' = 2x^2", "h = x^3"], ["h = x^3", "h' = 2x^2"]]
)
def test_the_message_names_the_function_and_the_mend(lines):
    reading = read(lines)
    [message] = [judge_step(step).message for step in reading.steps]
    assert all(part in message for part in ("derivative", "`h`", "`:=`"))
    assert len(reading.definitions) == 1
