"""What a scan makes of densities, likelihoods and posteriors under the model that the notes state."""

from pathlib import Path

import pytest

from tests.infer.test_interpretation import verdicts


def cases():
    """Each block of the file has a model, a display, and a slip in it as `true -> wrong`."""
    for block in Path(__file__).with_name("densities.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        model, display, slip = block.splitlines()
        true, wrong = slip.split(" -> ")
        start = display.rindex(true)
        yield model, display, display[:start] + wrong + display[start + len(true) :]


def of_display(model, display):
    """The displays of the model only define."""
    return set(verdicts(model, f"$${display}$$").split()) - {"given"}


@pytest.mark.parametrize(("model", "display", "slip"), list(cases()))
def test_what_follows_from_the_model_is_proved_and_its_slip_is_not(model, display, slip):
    assert of_display(model, display) == {"proved"}
    assert of_display(model, slip) & {"refuted", "unchecked"}


NORMAL = r"\frac{1}{\sqrt{2\pi}} e^{-(%s)^2/2}"


@pytest.mark.parametrize(
    ("model", "display"),
    [
        (r"$x \sim N(0, 1)$ and $y \sim N(x, 1)$.", "p(y) = " + NORMAL % "y - x"),
        (r"$z \sim N(m, 1)$ and $x \sim N(z, 1)$.", r"p(z \mid x) = " + NORMAL % "z - m"),
        (r"$z \sim N(m, 1)$.", r"p(z \mid x) = " + NORMAL % "z - m"),
        (r"$x \sim N(m, 1)$.", "p(z) = " + NORMAL % "z - m"),
        (r"$x \sim N(m, 1)$.", "q(x) = " + NORMAL % "x - m"),
        (r"$y \sim N(\theta, 1)$.", r"p(y \mid \theta') = " + NORMAL % r"y - \theta"),
        (r"$y_i \sim N(w x_i, 1)$.", r"p(y_i \mid x_j, w) = " + NORMAL % "y_i - w x_i"),
        (r"$p(x \mid C_1) = e^{-a x} a$.", r"p(x \mid C_2) = a e^{-a x}"),
        (r"$p(x \mid y = 0) = e^{-a x} a$.", r"p(x \mid y = 1) = a e^{-a x}"),
        (r"$p(x \mid y = 0) = e^{-a x} a$.", "p(x) = a e^{-a x}"),
        (r"$p(x \mid z_1) = e^{-x z_1} z_1$.", r"p(x \mid z_1, z_2) = z_1 e^{-z_1 x}"),
        (
            r"$\theta \sim N(0, 1)$ and $p(y) = e^{-\alpha y} \alpha$.",
            r"p(y \mid \theta) = \alpha e^{-\alpha y}",
        ),
        (r"$x = z + \epsilon$ with $\epsilon \sim N(0, 1)$.", r"E[\epsilon \mid x] = 0"),
        (r"$y = w x + \epsilon$ with $\epsilon \sim N(0, 1)$.", r"E[\epsilon \mid y] = 0"),
        (r"$y = w x + \epsilon$ with $\epsilon \sim N(1, 1)$.", r"E[y \mid x] = w x"),
        (r"$y = w x + \epsilon$ with $\epsilon \sim N(0, 1)$.", r"E[\hat w \mid x] = \hat w"),
        (
            r"$x_i \sim N(0, 1)$, which are not independent.",
            r"p(x_1, \dots, x_n) = \prod_{i=1}^n " + NORMAL % "x_i",
        ),
        (r"$x_i \sim N(0, 1)$, with $\sum_{i=1}^n x_i$.", r"p(D) = \prod_{i=1}^m " + NORMAL % "x_i"),
        (r"$x_i \sim N(0, 1)$.", r"p(D) = \prod_{i=1}^{n-1} " + NORMAL % "x_i"),
        (r"$x_i \sim N(0, 1)$.", r"p(D) = \sum_{i=1}^n " + NORMAL % "x_i"),
        ("", r"p(x \mid z) = \frac{1}{C} p(z \mid x)"),
        ("", r"p(x \mid y, z) = \frac{1}{C} p(y \mid x) p(z \mid x) p(x)"),
    ],
)
def test_another_distribution_is_not_taken_for_the_stated_one(model, display):
    assert "proved" not in of_display(f"Let {model} Then", display)
