"""No claim passes as a definition or an assumption, and no condition in the prose leads to a refutation."""
# ruff: noqa: E501

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

TOP = """<!-- derivcheck
let:
  n: size
  i, j: 1..n
  x, y: real
  c: positive
  w: real[n]
  q: simplex[n]
  A, B: real[n, n]
  X, Y: random real
-->
"""

CONCLUSIONS = r"""
$$x + x = 2x$$ which means that $$u = 3y$$ $$2u = 6y$$ => proved invalid proved
$$x + x = 2x \quad \text{i.e.} \quad u = 3y$$ => proved invalid
$$\frac{d}{dx} x^2 = 2x \implies u = 3x$$ => proved invalid
$$x + x = 2x \quad\text{so}\quad u = 3x$$ => proved invalid
$$x + x = 2x \Rightarrow u := 3x$$ => proved
$$x + x = 2x \implies$$ $$u = 3x$$ $$u + u = 6x$$ => proved invalid proved
$$x + x = 2x \implies u = 3x, \quad v = 2x$$ $$u - v = x$$ => proved invalid invalid proved
$$x + x = 2x \implies x + x + x = u \text{ where } u = 3x$$ => proved proved
$$u = 3x \implies 2u = 6x$$ => proved
$$u = 2 \iff u^2 = 4$$ => invalid proved
$$\therefore u = 3x$$ => invalid
$$x + x = 2x \quad \text{which gives} \quad u = 3x$$ => invalid proved
$$x + x = 2x$$ Hence, $$u = 3x$$ $$2u = 6x$$ => proved invalid proved
$$x + x = 2x$$ It follows that $$u = 3x$$ $$2u = 6x$$ => proved invalid proved
$$x + x = 2x$$ Solving for $u$, we get $$u = 3x$$ $$2u = 6x$$ => proved invalid proved
$$x + x = 2x$$ 所以 $$u = 3x$$ $$2u = 6x$$ => proved invalid proved
$$x + x = 2x$$ Setting the derivative to zero gives the estimate $$\hat x = 3y$$ $$2 \hat x = 6y$$ => proved invalid proved
$$x + x = 2x$$ They are independent, so the loss is $$L = 3x$$ $$2L = 6x$$ => proved proved
$$x + x = 2x$$ So we define $$u = 3x$$ => proved
$$x + x = 2x$$ So it is. The loss: $$L = 3x$$ => proved
$$x + x = 2x$$ Applying the sigmoid gives $$\hat y = 3x$$ $$2 \hat y = 6x$$ => proved proved
$\Rightarrow$ $$u = 3x$$ $$2u = 6x$$ => invalid proved
$$x + x = 2x \Leftarrow u = 2x$$ => proved invalid
"""

LOOKALIKES = r"""
$$a = 2x$$ => defined
$$z = x^2 y$$ $$z'_x = 3$$ => invalid
$$\rho(A) = 1$$ => invalid
$$\operatorname{sigmod}(x) = x$$ => invalid
$$\operatorname{gelu}(x) = x$$ => defined
$$z = x^2 y$$ $$z_{xy} = 3x$$ $$2 z_{xy} = 6x$$ => invalid proved
$$z = x^2 y$$ $$z_x := 3x$$ => defined
$$z_x = 3x$$ $$z = x^2 y$$ => invalid
$$f(x, y) = x^2 y$$ $$f_x = 3x$$ => invalid
$$f(x, y) = x^2 y$$ $$f_x(x, y) = 3x$$ => invalid
$$L = w^T w$$ $$L_w = 3w$$ $$2 L_w = 6w$$ => invalid proved
$$L_w = w^T w$$ $$L = L_w + x$$ $$\nabla_w L = 2w$$ => proved
$$L = w^T w$$ $$L_{reg} = L + x$$ $$L_{reg} - L = x$$ => proved
$$z = x^2$$ $$dz = 3x$$ => invalid
$$z = x^2$$ $$\mathrm{dz} = 3x$$ => invalid
$$z = x^2$$ $$\delta z = 3x$$ => invalid
$$z = x^2 + y^2$$ $$\Delta z = 3$$ $$2 \Delta z = 6$$ => invalid proved
$$\Delta w = -2w$$ $$w + \Delta w = -w$$ => proved
$$f(x) = x^2$$ $$D f = 3x$$ => invalid
$$f(x) = x^2$$ $$Df(x) = 3x$$ => invalid
$$\text{Varr}(X) = 3$$ => invalid
$$\operatorname{rank}(A) = n$$ => invalid
$$\mathrm{trc}(AB) = 1$$ => invalid
$$H(q) = -\sum_k q_k^2$$ => invalid
$$p = \frac{1}{1 + e^{-x}}$$ $$H(p) = \ln(1 + e^x) - x$$ => invalid
$$z = 2x$$ $$\sigma(z) = \frac{1}{1 + e^{-z}}$$ $$\sigma(0) = 1/2$$ => proved
$$L(w) = w^T w$$ => defined
$$g(x) = x^3$$ => defined
$$\hat u = 2x$$ $$\bar u = 3x$$ => invalid
$$L = 2x$$ $$\ell = 3x$$ => invalid
$$L = 2x$$ $$L^* = 3x$$ => invalid
$$L = 2x$$ $$L_{tot} = 3x$$ => invalid
$$\hat y = 2x$$ $$L = \hat y^2$$ => defined
$$\hat u = 2x$$ Let us take logs: $$u = 3x$$ => invalid
$$\hat u = 2x$$ Define $$\bar u = 3x$$ => defined
"""

REASONS = r"""
$$|xy| = xy \quad \text{since } x, y > 0$$ => invalid invalid invalid
$$c y^2 \ge 0 \quad \text{since } c, c^2 > 0$$ => proved proved proved
$$s = \tanh x$$ $$|s| = s \quad \text{(true because)} \; s > 0$$ => invalid invalid
$$s = \tanh x$$ $$|s| = s \quad \text{since, for all } x, \; s > 0$$ => invalid
$$|x| = x \quad \text{since } x > 0$$ => invalid invalid
$$|x| = x \quad (\text{as } x \ge 0)$$ => invalid invalid
$$|x| = x \quad \because x > 0$$ => invalid invalid
$$|x| = x \quad \text{因为} x > 0$$ => invalid invalid
$$|xy| = xy \quad \text{since } x^2 \ge 0, x > 0, y > 0$$ => proved invalid invalid invalid
$$|x| = x \quad \text{since } x^2 \ge 0 \text{ and } x > 0$$ => proved invalid invalid
$$\text{since } x > 0: |x| = x$$ => invalid invalid
$$\text{Since } x > 0, \quad |x| = x$$ => invalid invalid
$$\delta_{ij} = 1 \quad \text{because } i = j$$ => invalid invalid
$$\delta_{ij} = 0 \quad \text{because } i \ne j$$ => invalid invalid
$$|c| = c \quad \text{since } c > 0$$ => proved proved
$$c/c = 1 \quad \text{since } c \ne 0$$ => proved proved
$$s = e^x$$ $$|s| = s \quad \text{because } s > 0$$ => proved proved
$$|x| = x \quad \text{where } x > 0$$ => proved
$$|x| = x \quad \text{owing to } x > 0$$ => invalid
$$|x| = x \quad \text{(by positivity)} \quad x > 0$$ => proved
$$\begin{aligned} |x| &= x && \text{if } x > 0 \\ &= \sqrt{x^2} && \text{since } x > 0 \end{aligned}$$ => proved proved proved
$$x + x = u \quad \text{since } u = 2x$$ => invalid proved
$$x + x = u \quad \because u = 2x$$ => invalid proved
$$|x| = x \quad \text{since } x \ne y$$ => invalid invalid
$$\begin{aligned} |x| &= x && \text{if } x > 0 \\ &= -x && \text{if } x < 0 \quad \text{since } x > 0 \end{aligned}$$ => invalid proved proved
"""

REDECLARED = r"""
<!-- derivcheck assume: x > 0 --> $$|x| = x$$ <!-- derivcheck let: {x: real} --> $$|x| = x$$ => proved refuted
<!-- derivcheck assume: x > 0 --> $$|x| = x$$ <!-- derivcheck let: {y: real} --> $$|x| = x$$ => proved proved
<!-- derivcheck assume: x > 0 --> $$|x| = x$$ $$x := y - 1$$ $$|x| = x$$ => proved refuted
<!-- derivcheck assume: x > 0 --> $$|x| = x$$ <!-- derivcheck-next let: {x: real} --> $$|x| = x$$ $$|x| = x$$ => proved refuted proved
<!-- derivcheck assume: s > 0 --> $$s = 2x$$ $$|s| = s$$ <!-- derivcheck let: {x: real} --> $$|s| = s$$ => proved refuted
<!-- derivcheck assume: "independent(X, Y)" --> $$E[XY] = E[X] E[Y]$$ <!-- derivcheck let: {X: random real} --> $$E[XY] = E[X] E[Y]$$ => proved refuted
<!-- derivcheck {let: {"a, b": outcome}, assume: "independent(a, b)"} --> $$p(a, b) = p(a) p(b)$$ <!-- derivcheck let: {a: outcome} --> $$p(a, b) = p(a) p(b)$$ => proved refuted
"""

EQUIVALENCES = r"""
<!-- derivcheck assume: 2*x = 4 --> $$x = 2 \iff x^2 = 4$$ => invalid proved
<!-- derivcheck assume: x = 2 --> $$x = 2 \iff x^2 = 4$$ => refuted proved
<!-- derivcheck assume: x = 2 --> $$x^2 = 4 \iff x = 2$$ => proved invalid
<!-- derivcheck assume: [x >= 2, x <= 2] --> $$x = 2 \iff x^2 = 4$$ => invalid proved
<!-- derivcheck assume: x > 0 and x*y = 1 --> $$xy = 1 \iff y = 1/x$$ => proved proved
<!-- derivcheck assume: [c*x = y] --> $$x = y/c \iff cx = y$$ => proved proved
<!-- derivcheck assume: [x = 1, y = 1] --> $$x = 1, y = 1 \iff x + y = 2$$ => refuted refuted proved
<!-- derivcheck assume: 2*x - 4 = 0 --> $$2x = 4 \iff x = 2$$ => proved proved
<!-- derivcheck assume: r = 0 --> $$r = x - 2$$ $$x = 2 \iff x^2 = 4$$ => invalid proved
$$x = 2 \iff x^2 = 4 \quad \text{if } 3x = 6$$ => invalid proved
<!-- derivcheck {let: {"a, b": outcome}, assume: "independent(a, b)"} --> $$p(a, b) = p(a) p(b) \iff 1 = 1$$ => invalid proved
<!-- derivcheck assume: [x > 0, x^2 = 4] --> $$x^2 = 4 \iff x = 2$$ => proved proved
<!-- derivcheck assume: "A @ w = 0" --> $$Aw = 0 \iff 2Aw = 0$$ => proved proved
<!-- derivcheck assume: [y > 0, x*y > 1] --> $$xy > 1 \iff x > 1/y$$ => proved proved
"""

REUSED = r"""
$$f(x) = x^2$$ Example 2. $$f(x) = x^3$$ $$f'(x) = 3x^2$$ $$f'(x) = 2x$$ $$f'(x) = 7$$ => invalid invalid invalid refuted
$$f(x) = x^2$$ Now take $$f(t) = t^3$$ $$f'(x) = 3x^2$$ => invalid invalid
$$L = (x - y)^2$$ Expanding the square, $$L = x^2 + y^2$$ $$L \ge 0$$ => refuted proved
$$L = (x - y)^2$$ $$L = x^2 + y^2$$ => refuted
$$L = (x - y)^2$$ Now recall $$L = (y - x)^2$$ $$L \ge 0$$ => proved proved
$$L = (x - y)^2$$ With a penalty the loss is $$L = (x - y)^2 + x^2$$ $$\frac{\partial L}{\partial x} = 4x - 2y$$ => invalid invalid
$$L = (x - y)^2$$ Adding a penalty gives $$L = (x - y)^2 + x^2$$ => invalid
$$L = (x - y)^2$$ So $$L = x^2 + y^2$$ => refuted
Let $$y = x^2$$ $$\frac{dy}{dx} = 2x$$ => invalid invalid
$$f(x) = x^2$$ Another example: $$f(y) = y^3$$ => invalid
"""

PROSE = r"""
Assume A is symmetric. Then $$\nabla_w w^T A w = 2Aw$$ => invalid
Assume $A$ is symmetric. $$x = x$$ Then $$\nabla_w w^T A w = 2Aw$$ => proved invalid
Assume $A$ is symmetric. Then $$\nabla_w w^T A w = 3Aw$$ => refuted
Let $A$ be any square matrix. Then $$\nabla_w w^T A w = 2Aw$$ => refuted
Here $A$ is not symmetric. Then $$\nabla_w w^T A w = 2Aw$$ => refuted
If $A$ is invertible, $$\nabla_w w^T A w = 2Aw$$ => refuted
For the gradient of $A$ we get $$\nabla_w w^T A w = 2Aw$$ => refuted
If $A$ is a Gram matrix, $$\nabla_w w^T A w = 2Aw$$ => invalid
$$\nabla_w w^T A w = 2Aw$$ for symmetric $A$. => invalid
$$\nabla_w w^T A w = 2Aw$$ This holds for symmetric matrices. => invalid
$$\sqrt{x^2} = x$$ for positive x. => invalid
For positive $x$ and $y$, $$\ln(xy) = \ln x + \ln y$$ => invalid
For positive $x$, $$|x| = -x$$ => refuted
Since $x > 0$, $$|x| = x$$ => invalid
If $X$ and $Y$ are independent, $$E[XY] = E[X] E[Y]$$ => invalid
When $A$ and $B$ commute, $$(A + B)^2 = A^2 + 2AB + B^2$$ => invalid
Let $A$ be orthogonal: $$\|Aw\|^2 = \|w\|^2$$ => invalid
For a unit vector $w$, $$w^T w w = w$$ => invalid
If $X$ has zero mean, $$\operatorname{Var}(X) = E[X^2]$$ => invalid
Let $A \in \mathbb{R}^{n \times n}$ be symmetric and $w$ a unit vector. $$w^T w A^T = A$$ => invalid
若 $A$ 是对称矩阵，则 $$A + A^T = 2A$$ => invalid
Let $A$ be positive definite. Then $$w^T A w \ge 0$$ => invalid
Let $A$ be positive definite. Then $$w^T A w \le 0$$ => refuted
If each $w_i$ is positive, $$\sum_k |w_k| = \sum_k w_k$$ => invalid
When $w_i > 0$ for all $i$, $$\sum_k |w_k| = \sum_k w_k$$ => invalid
If $A$ is a projection, $$A^3 = A$$ => invalid
For all real $x$, $$\sqrt{x^2} = x$$ => refuted
Let $x$ be the input and $y$ the label. $$|x| = x$$ => refuted
"""


def judged(notes):
    lines = notes.replace("$$ ", "$$\n").replace(" $$", "\n$$")
    reading = read_steps(load_text(f"{TOP}\n{lines}\n", "notes.md"))
    assert not reading.errors
    return [judge_step(step) for step in reading.steps]


@pytest.mark.parametrize(
    "row",
    [
        row
        for rows in (CONCLUSIONS, LOOKALIKES, REASONS, REDECLARED, EQUIVALENCES, REUSED, PROSE)
        for row in rows.strip().splitlines()
    ],
)
def test_the_verdicts(row):
    notes, verdicts = row.rsplit(" => ", 1)
    assert (" ".join(found.verdict for found in judged(notes)) or "defined") == verdicts


@pytest.mark.parametrize(
    ("notes", "mend"),
    [
        ("Hence $$u = 2x$$", "`:=`"),
        ("$$z = x^2$$ $$z_x = 2x$$", r"`\frac{\partial"),
        ("$$f(x) = x^2$$ Example 2. $$f(x) = x^3$$", "`:=`"),
        ("If $A$ is symmetric, $$A + A^T = 2A$$", "`<!-- derivcheck-next assume: A = A.T -->`"),
        (r"For positive definite $A$, $$w^T A w \ge 0$$", "let: {A: 'posdef[n]'}"),
    ],
)
def test_the_message_gives_the_mend(notes, mend):
    [found] = judged(notes)
    assert mend in found.message
