"""Loose ways to write sizes, sums, tags and names. Each right form is proved, and a wrong one is found."""

import pytest

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.sources.load import load_text


def verdicts(notes):
    """Of the last display."""
    outline = Outline(load_text(notes, "notes.md", whole=True))
    found = Interpreter(outline).interpret(outline.units[-1])
    return {found.judged(step)[0].verdict for step in found.steps} - {"given"}


@pytest.mark.parametrize(
    "template",
    [
        r"$$u + u = %s u \quad - (4)$$",
        r"$$u + u = %s u,\ (4.17)$$",
        r"$${\rm I\!E}[2U + 1] = %s {\rm I\!E}[U] + 1$$",
        r"$$\frac{\vartheta (u^2 c)}{\vartheta u} = %s u c$$",
        r"$$\sum_{k1} 2 u_{k_1} = %s \sum_{k_1} u_{k_1}$$",
        r"$$\sum_j \mid 2 u_j \mid = %s \sum_j^{} \mid u_j \mid$$",
        r"$$\Sigma (2 u_i - c) = %s \Sigma u_i - \Sigma (u_i - u_i + c)$$",
        r"$$\frac{\partial}{\partial w} \sum_{(x, y) \in D} (wx - y)^2 = %s \sum_{(x, y) \in D} (wx - y) x$$",
        r"$$\frac{\partial}{\partial w} \sum (wx + b - y)^2 = %s \sum (wx + b - y) x$$",
        r"$$2 \, \mathrm{softmax}_j(s_{ij}) = \frac{%s \exp(s_{ij})}{\sum_k \exp(s_{ik})}$$",
        r"$$\lim_{s^2 \to 0} \frac{2 c^3}{s^2 + c^2} = %s c$$",
        r"$$0 + \dots + 2 u_j + \dots + 0 = %s u_j$$",
        r"$$\frac{\partial}{\partial u_j} (u_1^2 + \dots + u_K^2) = %s u_j$$",
        r"$$2 \sum_{i=1}^n e_i e_i^T u = %s u$$",
        r"$$\nabla_u \, np.sum(u^2) = %s u$$ for $u \in \mathbb R^n$.",
        r"$$2 \theta^T x = %s (\theta_0 + \theta_1 x_1 + \dots + \theta_p x_p)$$",
        r"At time $t$, $$\nabla_u u^t A^t A u = %s A^t A u$$",
        r"$$s1 = w1 \cdot 2c$$ $$\frac{\partial s_1}{\partial w_1} = %s c$$",
        r"$$f(u) = u^T u$$ $$Df(u)[h] = %s u^T h$$",
        r"$$f(u) = u^T u \, u$$ $$df(u) \cdot h = %s u^T h \, u + u^T u \, h$$",
        r"$$u \mapsto f(u) = u^2$$ $$f'(u) = %s u$$",
        r"Take $|q| < 1$. $$T_N := \sum_{k=0}^N 2 q^k$$ $$\lim_{N \to \infty} T_N = \frac{%s}{1 - q}$$",
        r"Here $f(u)$ is defined as $u^2$. $$f'(u) = %s u$$",
        r"Denote $\sum_k u_k^2$ by $S$. $$\frac{\partial S}{\partial u_j} = %s u_j$$",
        r"We use the loss function $(u - c)^2$. $$\frac{\partial L}{\partial u} = %s (u - c)$$",
        r"$$2 \underbrace{(u + c)}_{s} v = %s s v$$",
        r"For $u \in \mathbb R^q$, $$\nabla_u u^T u = %s u \in \mathbb R^q$$",
    ],
)
def test_only_the_right_factor_is_proved(template):
    assert verdicts(template % 2) == {"proved"}
    assert "refuted" in verdicts(template % 3)


def test_a_closing_shape_must_be_the_stated_one():
    said = r"For $u \in \mathbb R^q$ and $v \in \mathbb R^d$,"
    assert verdicts(said + r"$$\nabla_u u^T u = 2 u \in \mathbb R^d$$") != {"proved"}


def test_two_letters_are_one_size_only_if_both_recur():
    first = r"$$p_i = \frac{u_i}{\sum_{k=1}^K u_k}$$ We call $\sum_{k=1}^K u_k$ the total."
    claim = r"$$2 p_i = \frac{2 u_i}{\sum_{k=1}^N u_k}$$"
    assert verdicts(first + r" So is $\sum_{k=1}^N u_k$." + claim) == {"proved"}
    assert "proved" not in verdicts(first + claim)


def test_a_covariance_before_an_eigenvector_is_no_sum():
    assert verdicts(r"$$\Sigma v_i = c_i v_i$$ $$v_i^T \Sigma v_i = c_i v_i^T v_i$$") == {"proved"}


def test_a_number_in_brackets_is_not_accused_of_being_a_factor():
    assert verdicts(r"$$u + u = 2 u\ (4.17)$$") == {"unchecked"}


@pytest.mark.parametrize(
    "notes",
    [
        r"Setting it to zero, $$\sum_{k=0}^{K-1} (s_k - w u_k) u_k = 0$$ so "
        r"$$w = \frac{\sum_{k=0}^{K-1} s_k u_k}{\sum_{k=0}^{K-1} u_k}$$",
        r"Let $u \in \mathbb R^p$. $$\begin{aligned} 0_p &= \sum_{i=1}^n (v_i - u) \\ "
        r"0_p &= \sum_{i=1}^n v_i + n u \end{aligned}$$",
    ],
)
def test_a_slip_in_solving_is_found(notes):
    assert "refuted" in verdicts(notes)


@pytest.mark.parametrize(
    "notes",
    [
        r"Setting it to zero, $$A^T A u - A^T c = 0$$ so $$u = (A^T A) A^T c$$",
        r"$$L = \sum_{i=1}^n (c_i - w u_i)^2$$ "
        r"$$\frac{\partial L}{\partial w} = -2 \sum_{i=1}^n (c_i - w u_i)$$",
        r"$$\sum_{i=1}^n w^T u_i = w \left(\sum_{i=1}^n u_i\right)$$",
        r"$$J = \|A u - c\|^2$$ $$\nabla_u J = 2 A (A u - c)$$",
        r"$$\mathrm{Var}(a X + b) = a^2 \mathrm{Var}(X) + b$$",
    ],
)
def test_a_lost_or_extra_part_is_found(notes):
    assert verdicts(notes) & {"refuted", "invalid"}


@pytest.mark.parametrize(
    "notes",
    [
        r"For $a_k$ and $x_k$, $$a_0 + x_0 + x_1 = a_0 + 1 + x_1$$",
        r"Take the error $u - c$. $$\frac{\partial L}{\partial u} = 1$$",
        r"We want $h(x_1) = y_1 - F(x_1)$, for data $x_i$ and $y_i$. $$h(x_2) + F(x_2) = y_1$$",
    ],
)
def test_a_convention_proves_no_more_than_it_says(notes):
    assert "proved" not in verdicts(notes)
