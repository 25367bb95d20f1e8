"""Probabilities in notes that declare nothing: what is proved, what is a mistake, and what is neither."""

import pytest

from derivcheck.infer.interpretation import Interpreter
from derivcheck.infer.outline import Outline
from derivcheck.sources.load import load

TRUE = r"""
p(u, v) = p(u|v) p(v)
p(\mu \mid \mathbf y) = \frac{p(\mathbf y \mid \mu) p(\mu)}{\int p(\mathbf y \mid \mu') p(\mu') \, d\mu'}
\log p_\psi(y) \ge \mathbb E_{q_\phi}[\log p_\psi(y|h)] - D_{KL}(q_\phi(h|y) || p(h))
\nabla_w \mathbb E_{p(u;w)}[g(u)] = \int g(u) \nabla_w p(u;w) du = E_{p(u;w)}[\nabla_w \log p(u;w) g(u)]
\sum_{n=1}^N \log p(y_n) \ge \sum_{n=1}^N \sum_{h_n} Q_n(h_n) \log \frac{p(y_n, h_n)}{Q_n(h_n)}
p(s_t | o_{1:t-1}) = \int p(s_t | s_{t-1}, o_{1:t-1}) p(s_{t-1} | o_{1:t-1}) ds_{t-1}
P(Y=y|U=u) = \frac{P(U=u|Y=y)P(Y=y)}{\sum_{y'} P(U=u|Y=y')P(Y=y')}
P(B_j|A) = \frac{P(A|B_j)P(B_j)}{\sum_{i=1}^n P(A|B_i) P(B_i)}
p(z_k = 1 | u) = \frac{p(z_k=1) p(u | z_k=1)}{\sum_{j=1}^K p(z_j=1) p(u | z_j=1)}
P(B) = P(B|A)P(A) + P(B|A^c)P(A^c)
p(u) = p(u|C_1)p(C_1) + p(u|C_2)p(C_2)
I(U;V) = \sum_{u,v} p(u,v) \log \frac{p(u,v)}{p(u)p(v)} = H(V) - H(V|U)
D_{KL}(P \| Q) = -\sum_u P(u) \log Q(u) - H(P)
\mathrm{Var}(U) = E[\mathrm{Var}(U|V)] + \mathrm{Var}(E[U|V])
\log p(u|v) p(v) = \log p(u|v) + \log p(v)
\nabla_w E_{p(u;w)}[g_w(u)] = E_{p(u;w)}[g_w(u) \nabla_w \log p(u;w) + \nabla_w g_w(u)]
p(w|D) \propto p(D|w) p(w)
p(s_t | o_{1:t}) = \frac{p(o_t | s_t, o_{1:t-1}) p(s_t | o_{1:t-1})}{p(o_t | o_{1:t-1})}
\log p(s_0) \ge \mathbb E_{q(s_{1:T}|s_0)}\log \frac{p(s_{0:T})}{q(s_{1:T}|s_0)}
\mathbb E_{h|y}[g(h)] = \int_h g(h) p(h|y)
p(w|y,X) \propto p(y|X,w) p(w)
\pi(\mu|y) = \frac{f(y|\mu) \pi(\mu)}{\int f(y|\mu) \pi(\mu) d\mu}
p(\mu|y,X) \propto \mathcal L(y|X,\mu) p(\mu)
H(p, q) = H(p) + KL(p(u) \| q(u))
"""
WRONG = r"""
p(v|u) = \frac{p(u|v)}{p(u)}
p(u, v) = p(v|u) p(v)
\log p(y) \le \mathbb E_{q(h)}[\log p(y,h) - \log q(h)]
\mathbb E_{q(h)}[\log q(h) - \log p(h)] = KL(p(h) \| q(h))
"""
UNSETTLED = r"""
\nabla_w \log p_w(u, h) = \nabla_w \log p_w(u | h)
p(u, v | h) = p(u|h) p(v|h)
p(s_t | s_{t-1}, s_0) = p(s_t | s_{t-1})
p(y, w | u) = p(y | w, u) p(w)
p(y, w | x) p(x | w) = p(y | w, x) p(w) p(x | w)
p(u|y) \propto f(y|u) p(u)
E[UV|Z] = E[U|Z] E[V|Z]
\mathbb E_{q(h)}[g(h)] = \mathbb E_{p(h)}[g(h)]
p(u|v) + p(u) \le 2
\sum_{u \in A} p(u|v) = 1
\mathbb E_{q(s_{1:T})}[\log q(s_t|s_0)] = \log q(s_t|s_0)
\mathbb E_{q(h)}[G] = G
\sum_{i=1}^N \log p(y_i|u_i) = N \log p(y_i|u_i)
\log p(Y|w) = \sum_{n=1}^N \log p(y_n|w)
\arg\max_w p(w|D) = \arg\max_w p(D|w)
\nabla_w \sum_a \pi_w(a|s) Q^\pi(s,a) = \sum_a Q^\pi(s,a) \nabla_w \pi_w(a|s)
"""
INDEPENDENT = r"""
p(u, v, h) = p(h) p(u, v | h) = p(h) p(u|h) p(v|h)
\log p(Y|w) = \sum_{n=1}^N \log \sum_{h_n} p(y_n, h_n|w)
"""


def verdicts(tmp_path, formula, prose=""):
    (path := tmp_path / "notes.md").write_text(f"{prose}\n\n$${formula}$$\n")
    outline = Outline(load(path, None, False, True))
    found = Interpreter(outline).interpret(outline.units[-1])
    return {found.judged(step)[0].verdict for step in found.steps}


@pytest.mark.parametrize("formula", TRUE.strip().splitlines())
def test_rules_of_probability_are_proved(tmp_path, formula):
    assert verdicts(tmp_path, formula) == {"proved"}


@pytest.mark.parametrize("formula", WRONG.strip().splitlines())
def test_slips_are_mistakes(tmp_path, formula):
    assert verdicts(tmp_path, formula) == {"refuted"}


@pytest.mark.parametrize("formula", UNSETTLED.strip().splitlines())
def test_what_rests_on_a_model_is_neither_proved_nor_a_mistake(tmp_path, formula):
    assert verdicts(tmp_path, formula) <= {"unchecked", "given"}


@pytest.mark.parametrize("formula", INDEPENDENT.strip().splitlines())
def test_independence_comes_from_the_prose(tmp_path, formula):
    assert verdicts(tmp_path, formula, "The observations are independent.") == {"proved"}
    assert "unchecked" in verdicts(tmp_path, formula, "The observations are not independent.")


@pytest.mark.parametrize(
    ("model", "true", "slip"),
    [
        (
            r"p(u|\mu) = \mu e^{-\mu u}",
            r"\sum_{i=1}^n \log p(u_i|\mu) = n \log \mu - \mu \sum_{i=1}^n u_i",
            (r"n \log \mu", r"\log \mu"),
        ),
        (r"p(y=1|u) = \frac{1}{1 + e^{-u}}", r"\frac{p(y=1|u)}{p(y=0|u)} = e^{u}", ("e^{u}", "e^{-u}")),
    ],
)
def test_a_probability_is_what_an_earlier_formula_says(tmp_path, model, true, slip):
    assert verdicts(tmp_path, true, f"$${model}$$\n\nHence") == {"proved"}
    assert "proved" not in verdicts(tmp_path, true.replace(*slip), f"$${model}$$\n\nHence")


def test_a_third_class_takes_its_share(tmp_path):
    assert "proved" not in verdicts(tmp_path, r"2p(y=0|u) + 2p(y=1|u) = 2", "We have $p(y=2|u) > 0$.")


def test_independent_samples_multiply(tmp_path):
    formula = r"\log p(y|X,w) = \sum_{i=1}^n \log p(y_i|x_i,w) = -\sum_{i=1}^n w x_i y_i"
    model = r"$$p(y_i|x_i,w) = e^{-w x_i y_i}$$" + "\n\nHence"
    assert verdicts(tmp_path, formula, f"The samples are independent. {model}") == {"proved"}
    assert "unchecked" in verdicts(tmp_path, formula, f"The samples are not independent. {model}")


def test_a_likelihood_may_drop_its_data_but_not_change_them(tmp_path):
    model = r"$$L(\mu|x) = \prod_{i=1}^n e^{-\mu x_i}$$" + "\n\nHence"
    assert verdicts(tmp_path, r"\ln L(\mu) = -\mu \sum_{i=1}^n x_i", model) == {"proved"}
    assert "proved" not in verdicts(tmp_path, r"2 L(\mu; x) - L(\mu; y) - L(\mu) = 0")
