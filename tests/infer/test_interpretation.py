"""What a scan makes of small notes."""

import pytest

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.sources.load import load_text

SHAPES = r"Let $A \in \mathbb{R}^{m \times n}$, $u \in \mathbb{R}^n$ and $b \in \mathbb{R}^m$."


def verdicts(*paragraphs):
    outline = Outline(load_text("\n\n".join(paragraphs), "notes.md", whole=True))
    interpreter = Interpreter(outline)
    found = map(interpreter.interpret, outline.units)
    return " ".join(each.judged(step)[0].verdict for each in found for step in each.steps)


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        ("(a+b)^2 = a^2 + 2ab + b^2", "proved"),
        ("(a+b)^2 = a^2 - 2ab + b^2", "refuted"),
        ("(a+b)^2 = a^2 - 2ab + b^2 = a(a+b) + b(a+b)", "refuted unchecked"),
        ("a + b^2 = c d", "unchecked"),
        (r"\log(ab) = \log a + \log b", "proved"),
        (r"\log(ab) = \log a - \log b", "refuted"),
        ("a + b", "skipped"),
        (r"\begin{aligned} 2a + 4b &= 6c \\ a + 2b &= 3c \end{aligned}", "given proved"),
        (r"\begin{aligned} 2a + 4b &= 6c \\ a - 2b &= 3c \end{aligned}", "unchecked refuted"),
        (r"\begin{aligned} a + b^2 &= c d \\ (a+b)c &= ac + bc \end{aligned}", "unchecked proved"),
    ],
)
def test_one_display(display, expected):
    assert verdicts(f"$${display}$$") == expected


@pytest.mark.parametrize(
    ("result", "expected"),
    [(r"u = (A^T A)^{-1} A^T b", "proved"), (r"u = -(A^T A)^{-1} A^T b", "refuted")],
)
def test_a_solution_follows_from_its_equation(result, expected):
    posed = "Setting the gradient to zero,\n$$2 A^T (A u - b) = 0$$"
    assert verdicts(SHAPES, posed, f"so\n$${result}$$") == f"given {expected}"


def test_a_slip_is_reported_once_and_proves_nothing():
    slip = "$$(a+b)^2 = a^2 - 2ab + b^2$$"
    assert verdicts(slip, slip, "$$(a+b)^2 + 2ab = a^2 + b^2$$") == "refuted unchecked unchecked"


def test_a_repeated_equation_is_not_proved():
    assert verdicts("$$a + b^2 = c d$$", "$$c d = a + b^2$$") == "unchecked given"


def test_an_equation_that_makes_both_sides_zero_proves_nothing():
    assert "proved" not in verdicts("$$a - b = 0$$", "$$2(a - b) = 3b - 3a$$")


def test_a_condition_in_the_prose_is_assumed():
    assert verdicts("If $a > 0$, then\n$$|a| + 1 = a + 1$$") == "proved"


def test_a_property_in_the_prose_is_assumed():
    shapes = r"Let $S \in \mathbb{R}^{n \times n}$ and $u \in \mathbb{R}^n$."
    display = r"$$\nabla_u (u^T S u) = 2 S u$$"
    assert verdicts(shapes, "Here $S$ is symmetric.", display) == "proved"


def test_a_name_may_be_defined_anew_in_another_section():
    assert "refuted" not in verdicts("## A", "$$y = x^2 + 1$$", "## B", "$$y = x^2 + 2$$")


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"x \sim \mathcal N(0, 1)", "given"),
        (r"w \leftarrow w - \eta g", "given"),
        (r"x \in \mathbb R^n", "given"),
        (r"2 \cdot 3 + 1 = 9", "refuted"),
        ("a + b) = b + a", "invalid"),
    ],
)
def test_the_form_of_a_line(display, expected):
    assert verdicts(f"$${display}$$") == expected


@pytest.mark.parametrize("display", [r"a + ]a, b[ = c", r"a + [0, 1) = c"])
def test_an_interval_lacks_no_bracket(display):
    assert "invalid" not in verdicts(f"$${display}$$")


def test_a_name_restated_under_a_later_heading_may_be_another():
    later = "$$(a+b)^2 = a^2 + 2ab + b^2$$", "$$J = a^2 - b$$"
    assert verdicts("# One", "$$J = a^2 + b$$", "# Two", *later) == "given proved unchecked"
    assert verdicts("# One", "$$J = a^2 + b$$", *later) == "given proved refuted"


def test_numbers_in_place_of_a_function_are_no_slip():
    assert verdicts(r"$$\frac14 \sum_{k=1}^3 f(k) = \frac14 \times 3$$") == "unchecked"


def test_a_mean_of_zero_does_not_make_data_zero():
    said = r"Assume that $h \in \mathbb{R}^{m \times n}$ has zero mean."
    assert verdicts(said, "$$h_{ij}^2 + 1 = 3 h_{ij}^2 + 1$$") != "proved"
