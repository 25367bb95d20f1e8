"""Results about names that have a meaning already, values that the text sets, and what a field assumes.

In each sample, `«right¦wrong»` is a slip to plant. The verdicts are those of its last display.
"""

import re

import pytest

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.sources.load import load_text


def verdicts(text):
    outline = Outline(load_text(text, "notes.md", whole=True))
    found = Interpreter(outline).interpret(outline.units[-1])
    return {found.judged(step)[0].verdict for step in found.steps}


SAMPLES = {
    "a value": r"Let $f = (x - m)^2 / s$. With $m = 0$ and $s = 1$ this becomes $$f = x^«2¦3»$$",
    "a value in words": r"""Let $S \in \mathbb R^{n \times n}$ and $x, m \in \mathbb R^n$.
        $$d = (x - m)^T S (x - m)$$ When $S$ is the identity matrix, $$d = \|x «-¦+» m\|^2$$""",
    "a summary": r"""$$x_{k+1} = a x_k + u_k$$

        Let us summarise. $$x_k = a x_{k-1} «+¦-» u_{k-1}$$""",
    "a boxed result": "$$s = (a + b)^2 - (a - b)^2$$\n# End\nNow $$\\boxed{s = «4¦2» a b}$$",
    "a second optimum": r"$$\hat u = \arg\max_u g(u)$$ or equally $$\hat u = \arg\min_u «-¦»2 g(u)$$",
    "a ratio's logarithm": r"$$\arg\min_a (P e^{-a} + Q e^a) = \frac12 \log «\frac{P}{Q}¦\frac{Q}{P}»$$",
    "a shifted closed form": r"""One can show $$d_{k+1} - c = r^{k+1} s$$ Hence
        $$2 d_k = 2 c «+¦-» 2 r^k s$$""",
    "a sum of 0": r"""$$\sum_{i=1}^n a_i y_i = 0$$ Hence
        $$\sum_{i=1}^n a_i (1 - b y_i) = «¦2» \sum_{i=1}^n a_i$$""",
    "eigenvectors": r"Let $C = V \Lambda V^T$ be the eigendecomposition. Then $$V^T C V = «¦2» \Lambda$$",
    "eigenvalues": r"""Let $C = V D V^T$, with eigenvalues $\lambda_i$.
        $$\mathrm{tr}(C) = \sum_{i=1}^n \lambda_i«¦^2»$$""",
    "a root": r"By the spectral theorem $S = U D U^T$, and so $$S^{-1/2} = U D^{«-¦»1/2} U^T$$",
    "singular vectors": r"With the SVD $X = U D V^T$ we have $$X^T X = V D^«2¦3» V^T$$",
    "an eigenvector": r"""Let $u$ be an eigenvector of the matrix $S$ with eigenvalue $c$.
        $$u^T S u = «¦2» c u^T u$$""",
    "an objective": r"""$$J(c) = \sum_{i=1}^n (y_i - c)^2$$ is least at
        $$\hat c = \frac1{«n¦2n»} \sum_{i=1}^n y_i$$""",
    "a centre": r"""$$J = \sum_{n=1}^N \sum_{k=1}^K r_{nk} (x_n - m_k)^2$$ This is minimised by
        $$m_k = \frac{\sum_{n=1}^N r_{nk} x_n}{«¦2» \sum_{n=1}^N r_{nk}}$$""",
    "a split sum": r"$$\sum_{i=1}^n a_i = \sum_{i=1}^m a_i «+¦-» \sum_{i=m+1}^n a_i$$",
    "two equations": r"$$w a + b = 1$$ and $$w c + b = -1$$ Subtracting, $$w (a - c) = «2¦1»$$",
    "a kernel": r"""By the kernel trick,
        $$\sum_{i=1}^n a_i \phi(x_i)^T \phi(x_j) = «¦2» \sum_{i=1}^n a_i k(x_i, x_j)$$""",
    "a noise schedule": r"""In a diffusion model,
        $$\alpha_t (1 - \bar\alpha_{t-1}) + \beta_t = 1 «-¦+» \bar\alpha_t$$""",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_it_is_proved_and_its_slip_is_found(name):
    text = re.sub(r"(?m)^ +", "", SAMPLES[name])
    right, wrong = (verdicts(re.sub("«(.*?)¦(.*?)»", group, text)) for group in (r"\1", r"\2"))
    assert (right, wrong) == ({"proved"}, {"refuted"})


@pytest.mark.parametrize(
    "text",
    [
        r"Let $f = a x^2 + x$. If $a$ is not zero, $$f = x$$",
        r"Let $C = V D V^T$. Then $$V^T C V = 2 D - D$$",
        r"Keep the top $k$ eigenvectors in $C = V D V^T$. Then $$V V^T x + x = 2 x$$",
        r"With the SVD $X = U D V^T$ we have $$U U^T y + y = 2 y$$",
        r"The kernel is $k(x, z) = (x^T z)^2$, so $$2 \phi(x)^T \phi(z) = k(x, z) + k(x, z)$$",
        r"$$\alpha_t (1 - \bar\alpha_{t-1}) + \beta_t = 1 - \bar\alpha_t$$",
        r"In our diffusion, $\alpha_t = 1 - 2\beta_t$. "
        r"$$\alpha_t (1 - \bar\alpha_{t-1}) + \beta_t = 1 - \bar\alpha_t$$",
        r"Let $u$ be an eigenvector of the matrix $S$ with eigenvalue $c$. $$2 u^T S u = c + c$$",
        r"$$J(w) = \|y - X w\|^2$$ We minimise it, and predict $$\hat y = X w$$",
        r"The eigenvalues of $C = W S W^T$ matter. $$2 W^T C W = S + S$$",
        r"Let $f = a x + b$. We start with $b = 0$. It is trained. Then we have it all. $$2 f = 2 a x$$",
        r"Let $z = w x + b$. We initialise with $b = 0$. The output is $$2 z = 2 w x$$",
        r"The thin SVD is $X = U D V^T$. $$V V^T w + w = 2 w$$",
        r"We use a kernel, and $\phi(x) = (x, x^2)^T$. $$2 \phi(x)^T \phi(z) = k(x, z) + k(z, x)$$",
        r"In this diffusion $\alpha_t^2 + \beta_t^2 = 1 - \bar\alpha_0$. $$2\alpha_t + 2\beta_t = 2$$",
        r"$$d_L = a_L - y$$ Hence $$2 d_{L-1} = 2 a_{L-1} - 2 y$$",
        r"One root is $$w = s$$ Another is $$w = q s$$ Hence $$x w = x q^2 s$$",
    ],
)
def test_nothing_is_assumed_that_the_text_does_not_support(text):
    assert "proved" not in verdicts(text)


@pytest.mark.parametrize(
    ("before", "result", "expected"),
    [("", "a d + b", "given"), ("", "a d - b", "unchecked"), ("$$d > b$$", "a d + b", "unchecked")],
)
def test_a_new_letter_may_name_a_part(before, result, expected):
    text = f"{before} Now $$a u - a v + b = a (u - v) + b = {result}$$"
    assert verdicts(text) == {"proved", expected}


def test_a_formula_for_any_count_holds_for_the_next():
    mean = r"$$Q_n = \frac1n \sum_{i=1}^n R_i$$"
    assert verdicts(mean + r" so $$Q_{n+1} = Q_n + \frac1{n+1} (R_{n+1} - Q_n)$$") == {"proved"}
