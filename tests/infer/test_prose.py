"""How far what the prose of some notes says may be taken."""

import pytest
from last_display import verdicts

NORMALS = (
    r"Let $X \sim \mathcal N(\mu_1, \sigma_1^2)$ and $Y \sim \mathcal N(\mu_2, \sigma_2^2)$ be independent."
)
SAMPLES = r"""We have i.i.d. samples $x_1, \dots, x_N$ with mean $\mu$ and variance $\sigma^2$,
and put $\hat\mu = \frac1N \sum_{n=1}^N x_n$."""
COUNTS = r"Let $X_i \overset{iid}{\sim} \mathrm{Poisson}(\lambda)$ and $S = \sum_{i=1}^n X_i$."
SCORE = r"E_{a \sim \pi_\theta(a|s)}[\nabla_\theta \log \pi_\theta(a|s) b(s)] = 0"
SUM = r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)"

# A text under which the formula holds, and the edit of the text after which it does not.
TEXTS = [
    (
        "For each step, $$2 d_n = y_n - t_n$$ So",
        "2 d_{n-1} + t_{n-1} - 1 = y_{n-1} - 1",
        ("each", "the last"),
    ),
    (
        "At each step, $$d_n = y_n - t_n$$ So",
        "d_{n-1} - d_n = y_{n-1} - t_{n-1} - y_n + t_n",
        ("each", "the last"),
    ),
    ("$X$ and $Y$ are independent.", "E[XY] = E[X] E[Y]", ("are", "are conditionally")),
    ("$X$ and $Y$ are independent.", "p(x, y) = p(x) p(y)", (".", " given $Z$.")),
    ("$X$ and $Y$ are independent given $Z$.", "p(x, y | z) = p(x | z) p(y | z)", (" given $Z$", "")),
    ("$X$ and $Y$ are independent.", "p(x, y) = p(x) p(y)", ("Y", "Z")),
    ("$X$ and $Y$ are independent.", "E[X^2 Y^2] = E[X^2] E[Y^2]", ("independent", "uncorrelated")),
    ("$X$ and $Y$ are uncorrelated.", SUM, ("uncorrelated", "correlated")),
    ("If $X$ and $Y$ are independent, $$E[XY] = E[X] E[Y]$$ Also", SUM, ("Also", "If they are correlated,")),
    (
        r"If $A$ is symmetric, $$\nabla_x x^T A x = 2 A x$$ Also",
        r"\nabla_x (x^T A x + b^T x) = 2 A x + b",
        ("Also", "In general,"),
    ),
    (r"Let $Y \sim \mathrm{Gamma}(a, b)$, with rate $b$.", "E[Y] = a / b", ("rate", "scale")),
    (
        r"Let $x \sim N(\mu, \tau)$, with variance $\tau$.",
        r"E[x^2] = \mu^2 + \tau",
        ("variance", "precision"),
    ),
    (
        NORMALS,
        r"X - Y \sim \mathcal N(\mu_1 - \mu_2, \sigma_1^2 + \sigma_2^2)",
        ("independent", "correlated"),
    ),
    (SAMPLES, r"\mathrm{Var}[\hat\mu] = \frac{\sigma^2}{N}", ("i.i.d.", "dependent")),
    ("$X$, $Y$ and $Z$ are independent.", "p(x, y, z) = p(x) p(y) p(z)", ("are", "are pairwise")),
    (
        r"$\mathrm{Gamma}(k, r)$ has the rate $r$. Much follows. Now. Let $Y \sim \mathrm{Gamma}(a, b)$.",
        "E[Y] = a / b",
        ("rate", "scale"),
    ),
    (COUNTS, r"\mathrm{Var}(S) = n \lambda", (r"\overset{iid}{\sim}", r"\sim")),
]

# A text, a true formula, and the edit that makes it false.
FORMULAS = [
    (NORMALS, r"X + Y \sim \mathcal N(\mu_1 + \mu_2, \sigma_1^2 + \sigma_2^2)", (r"+ \sigma", r"- \sigma")),
    (SAMPLES, r"E[\hat\mu] = \mu", (r"= \mu", r"= N \mu")),
    (r"A baseline is $$\sum_a \pi_\theta(a|s) b(s) = b(s)$$ So", SCORE, ("b(s)", "b(s, a)")),
]


@pytest.mark.parametrize(("prose", "formula", "edit"), TEXTS)
def test_a_line_is_proved_only_if_the_text_says_enough(tmp_path, prose, formula, edit):
    assert verdicts(tmp_path, prose, formula) == {"proved"}
    assert "proved" not in verdicts(tmp_path, prose.replace(*edit), formula)


@pytest.mark.parametrize(("prose", "formula", "slip"), FORMULAS)
def test_a_true_line_is_proved_and_its_slip_is_not(tmp_path, prose, formula, slip):
    assert verdicts(tmp_path, prose, formula) == {"proved"}
    assert "proved" not in verdicts(tmp_path, prose, formula.replace(*slip))


def test_a_dagger_names_only_the_pseudo_inverse(tmp_path):
    assert verdicts(tmp_path, "", r"(X^T X)^{-1} X^T y = X^\dagger y") == {"given"}
    assert "given" not in verdicts(tmp_path, "", r"(X X^T)^{-1} X y = X^\dagger y")


def test_a_list_of_a_vectors_own_entries_is_no_mistake(tmp_path):
    prose = r"Let ${\bf v} = X {\bf w}$. Its entries are"
    assert "refuted" not in verdicts(tmp_path, prose, r"{\bf v} = (v_0, \dots, v_{K-1})^\top")


def test_a_column_that_is_called_a_row_in_passing_keeps_its_outer_product(tmp_path):
    prose = r"Scale the row vector $\mathbf a$ by the row vector $\mathbf b$."
    formula = r"(\mathbf a \mathbf b^\top)^\top = \mathbf a \mathbf b^\top"
    assert verdicts(tmp_path, prose, formula) == {"refuted"}


def test_a_sum_in_an_order_that_only_the_text_gives_is_no_mistake(tmp_path):
    formula = r"\sum_{i=1}^n w_i x_i^2 = \sum_{k=1}^n w_k x_{i_k}^2"
    assert verdicts(tmp_path, "Sort the inputs.", formula) == {"unchecked"}


@pytest.mark.parametrize("slip", [r"E[Y^2] = E[Y]", r"E[Y_i] = E[Y_j]", r"E[Y^3 | s] = E[Y | s]"])
def test_a_name_under_a_policy_keeps_its_powers_and_indices(tmp_path, slip):
    prose = r"The policy $\pi_\theta(a|s)$ has the value $V^\pi(s)$."
    assert verdicts(tmp_path, prose, r"\mathrm{Var}(Y) = E[Y^2] - E[Y]^2") == {"proved"}
    assert "proved" not in verdicts(tmp_path, prose, slip)


def test_a_differential_that_is_read_as_a_product_is_no_mistake(tmp_path):
    assert "refuted" not in verdicts(tmp_path, "So", r"d(\sqrt{s + 1}) = \frac{d(s + 1)}{2 \sqrt{s + 1}}")
