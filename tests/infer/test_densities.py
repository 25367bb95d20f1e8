"""What a scan makes of densities, likelihoods and posteriors under the model that the notes state."""

import re
from pathlib import Path

import pytest

from tests.infer.test_interpretation import verdicts


def cases():
    """A model, a display, and a slip in it: `true -> wrong`, or with `~>` one that has no repair."""
    for block in Path(__file__).with_name("densities.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        model, display, slip = block.splitlines()
        true, arrow, wrong = re.split(" ([-~]>) ", slip)
        start = display.rindex(true)
        yield model, display, display[:start] + wrong + display[start + len(true) :], arrow == "->"


def of_display(model, display):
    """The displays of the model only define."""
    return set(verdicts(model, f"$${display}$$").split()) - {"given"}


@pytest.mark.parametrize(("model", "display", "slip", "is_found"), list(cases()))
def test_what_follows_from_the_model_is_proved_and_its_slip_is_not(model, display, slip, is_found):
    assert of_display(model, display) == {"proved"}
    found = of_display(model, slip)
    assert "refuted" in found if is_found else found != {"proved"}


QUADRATIC = r"- \frac{1}{2}\log|\Sigma| - \frac{1}{2}(x-\mu)^T \Sigma^{-1} (x-\mu)"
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
        (
            r"$x \in \mathbb{R}^d$ and $x \sim N(\mu, \Sigma)$.",
            r"\log p(x) = -\frac{n}{2}\log(2\pi) " + QUADRATIC,
        ),
        (r"$r \sim \text{Exp}(1)$ and $T \sim \text{Exp}(r)$.", r"E[T] = \frac{1}{r}"),
        (r"$T_i \sim \text{Exp}(r)$.", r"E[T_1 T_2] = \frac{1}{r^2}"),
        (r"$\mu \sim N(0, 1)$, and $x_i \sim N(\mu, 1)$ be i.i.d.", r"p(X) = \prod_{i=1}^n p(x_i)"),
        ("", r"p(x \mid z) = \frac{1}{C} p(z \mid x)"),
        ("", r"p(x \mid y, z) = \frac{1}{C} p(y \mid x) p(z \mid x) p(x)"),
    ],
)
def test_another_distribution_is_not_taken_for_the_stated_one(model, display):
    assert "proved" not in of_display(f"Let {model} Then", display)


@pytest.mark.parametrize(
    ("words", "display"),
    [
        ("The log-likelihood is", r"\ell(r) = \sum_{i=1}^n (x_i \log r - r)"),
        ("The log-likelihood loss is", r"L(r) = -\sum_{i=1}^n (x_i \log r - r - \log x_i!)"),
        ("The likelihood is", r"L(r) = \sum_{i=1}^n (x_i \log r - r - \log x_i!)"),
        ("Hence", r"\text{NLL}(r) = -\frac{1}{n} \sum_{i=1}^n (x_i \log r - r - \log x_i!)"),
    ],
)
def test_a_likelihood_that_is_meant_loosely_is_no_mistake(words, display):
    assert of_display(rf"Let $x_i \sim \text{{Poisson}}(r)$. {words}", display) <= {"unchecked"}


def test_a_wrong_density_is_found_though_its_chain_goes_on():
    chain = r"\log p(k; r) = \log \frac{r^k e^{r}}{k!} = k \log r + r - \log k!"
    assert of_display(r"Let $k \sim \text{Poisson}(r)$. Then", chain) != {"proved"}
