"""Bounds, Markov chains and decision processes in notes that declare nothing."""

import pytest
from last_display import verdicts

BOUND = r"""$$B(y;\psi,\eta) = E_{q_\eta(h)}[\log p_\psi(y|h) + \log p(h) - \log q_\eta(h)]$$ Hence"""
FREE_ENERGY = r"""$$\log p(y|w) \ge \sum_h q(h) \log\frac{p(y,h|w)}{q(h)} = F(q, w)$$ Hence"""
CHAIN = "The states form a Markov chain."
DISCOUNT = r"Rewards are discounted by $\gamma$."
RETURN = r"""$$J(\theta) = E_{\tau \sim \pi_\theta}[\sum_{t=1}^H r_t]$$ Hence"""
FILTER = r"A Kalman filter has $Q = E[w w^T]$, $R = E[v v^T]$ and $$P_k = E[e_k e_k^T]$$ Hence"
THEOREM = r"""$$\nabla_\theta J(\theta) = E_\pi[Q^\pi(s,a) \nabla_\theta \log \pi_\theta(a|s)]$$ Hence"""

# The text before it, a true formula, and the edit that makes it false.
CASES = [
    (
        BOUND,
        r"B(y;\psi,\eta) = E_{q_\eta(h|y)}[\log p_\psi(y|h)] - KL(q_\eta(h|y) \| p(h))",
        ("- KL", "+ KL"),
    ),
    (
        BOUND,
        r"\nabla_\psi B(y;\psi,\eta) = E_{q_\eta(h)}[\nabla_\psi \log p_\psi(y,h)]",
        (r"\log p", "p"),
    ),
    (FREE_ENERGY, r"F(q', w) = \log p(y|w) - KL(q'(h) \| p(h|y,w))", ("- KL", "+ KL")),
    (FREE_ENERGY, r"\arg\max_q F(q, w_0) = \arg\min_q KL(q(h) \| p(h|y,w_0))", (r"\min", r"\max")),
    (
        CHAIN,
        r"q(s_{t-1}|s_t,s_0) = \frac{q(s_t|s_{t-1}) q(s_{t-1}|s_0)}{q(s_t|s_0)}",
        ("{q(s_t|s_0)}", "{q(s_t)}"),
    ),
    (
        CHAIN,
        r"p(z_t|o_{1:t-1}) = \int p(z_t|z_{t-1}) p(z_{t-1}|o_{1:t-1}) dz_{t-1}",
        ("p(z_{t-1}|o_{1:t-1})", "p(z_{t-1})"),
    ),
    (CHAIN, r"p(z_t|o_{1:t}) \propto p(o_t|z_t) p(z_t|o_{1:t-1})", ("p(o_t|z_t)", "p(z_t|o_t)")),
    (
        DISCOUNT,
        r"V^\pi(s) = \sum_a \pi(a|s) \sum_{s'} P(s'|s,a) [R(s,a,s') + \gamma V^\pi(s')]",
        ("+ ", "- "),
    ),
    (DISCOUNT, r"q_\pi(s,a) = R_s^a + \gamma \sum_{s'} P_{ss'}^a v_\pi(s')", ("v_\\pi(s')", "v_\\pi(s)")),
    (
        DISCOUNT,
        r"v_\pi(s) = E_\pi[G_t|S_t=s] = E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1})|S_t=s]",
        (r"\gamma v", "v"),
    ),
    (DISCOUNT, r"\sum_a \pi(a|s) A^\pi(s,a) = 0", ("A^", "Q^")),
    (
        THEOREM,
        r"\nabla_\theta J(\theta) = E_\pi[A^\pi(s,a) \nabla_\theta \log \pi_\theta(a|s)]",
        ("A^\\pi(s,a)", "V^\\pi(s)"),
    ),
    (THEOREM, r"\nabla_\theta J(\theta) = E_\pi[G_t \nabla_\theta \log \pi_\theta(a|s)]", (r"\log", "")),
    (
        "",
        r"E_{a \sim \pi_\theta}[(Q(s,a) - V(s)) \nabla_\theta \log \pi_\theta(a|s)]"
        r"= \sum_a Q(s,a) \nabla_\theta \pi_\theta(a|s)",
        ("V(s)", "V(a)"),
    ),
    (
        RETURN,
        r"\nabla_\theta J(\theta) = E_{\tau \sim p_\theta}[\sum_{t=1}^H r_t"
        r"\sum_{k=1}^H \nabla_\theta \log \pi_\theta(a_k|s_k)]",
        (r"\log", ""),
    ),
    (DISCOUNT, r"Q^\pi(s,a) = E_{s' \sim P}[r + \gamma E_{a' \sim \pi}[Q^\pi(s',a')]]", ("r + ", "r - ")),
    (DISCOUNT, r"V(s) = E[G_t|S_t=s] = R_s + \gamma \sum_{s'} P_{ss'} V(s')", ("V(s')", "V(s)")),
    ("", r"KL(q \| p) = E[\log q(h)] - E[\log p(h|y)] = E[\log q(h) - \log p(h,y)] + \log p(y)", ("+", "-")),
    (
        r"Let $h = m + s \odot \epsilon$.",
        r"\nabla_m E_{q(h)}[g(h) - \log q(h)]"
        r"= E_{\epsilon \sim N(0,I)}[\nabla_m (g(m + s \epsilon) - \log q(m + s \epsilon))]",
        (r"s \epsilon", r"s^2 \epsilon"),
    ),
    (
        r"$$p(Y|w) = \prod_{n=1}^N p(y_n|w)$$ Hence",
        r"\log p(Y|w) \ge \sum_{n=1}^N \sum_{h_n} q(h_n) \log\frac{p(y_n,h_n|w)}{q(h_n)}",
        (r"\ge", r"\le"),
    ),
    ("", r"\sum_h p(y_i, h) = \frac{p(y_i, h_i)}{p(h_i|y_i)}", ("h_i|y_i", "y_i|h_i")),
    (FILTER, r"E[(e_{k-1} + w_{k-1})(e_{k-1} + w_{k-1})^T] = P_{k-1} + Q", ("+ Q", "+ 2 Q")),
    (r"Since $U \perp V \mid H$,", r"p(u,v|h) = p(u|h) p(v|h)", ("p(v|h)", "p(v)")),
    ("", r"E[U^2] = \sigma_U^2 + \mu_U^2", ("+", "-")),
]
UNSETTLED = [
    (f"{CHAIN} It emits by $p(x_t|z_t)$.", r"p(x_t|x_{1:t-2},x_{t-1}) = p(x_t|x_{t-1})"),
    ("", r"E[g(u) \log p(y|u)] = \sum_y p(y|u) g(u) \log p(y|u)"),
    (r"Let $h = g(w, \epsilon)$.", r"E_{p(h)}[f(h)] = E_{p(\epsilon)}[f(g(w, \epsilon))]"),
    (
        r"An episode has $\prod_{t=0}^H \pi_\theta(a_t|s_t)$.",
        r"\nabla_\theta \log p_\theta(\tau) = \sum_{t=1}^H \nabla_\theta \log \pi_\theta(a_t|s_t)",
    ),
    (r"Let $C = E[u_k u_{k-1}^T]$.", r"E[(2 u_k)(2 u_k)^T] = 4 C"),
    (FILTER, r"E[(e_k + v_k)(e_k + v_k)^T] = P_k + R"),
    (r"Since $U \perp V \mid H$,", r"p(u,v) = p(u) p(v)"),
    (r"Let $h = g(w, \epsilon)$.", r"E_{q(h)}[\nabla_w f(h)] = E_{p(\epsilon)}[\nabla_w f(g(w, \epsilon))]"),
    ("", r"E_{q(h)}[f(h)] = E_{p(\epsilon)}[f(g(w, \epsilon))]"),
    ("", r"p(Y|w) = \prod_{n=1}^N p(y_n|w)"),
    ("", r"E[U] = \mu_{U|V}"),
    ("", r"p(s_t|s_{t-1},s_0) = p(s_t|s_{t-1})"),
    ("This is a non-Markovian diffusion.", r"q(s_t|s_{t-1},s_0) = q(s_t|s_{t-1})"),
    (CHAIN, r"p(s_{t-1}|s_t,s_0) = p(s_{t-1}|s_t)"),
    (CHAIN, r"p(s_{t+1}|s_t,a_t) = p(s_{t+1}|s_t)"),
    ("", r"q(h|y) \log q(h|y) = q(h) \log q(h)"),
    (DISCOUNT, r"E_\pi[f(S_t)] = f(S_t)"),
    (DISCOUNT, r"E_\pi[R_{t+2}|S_t=s] = E_\pi[R_{t+1}|S_t=s]"),
    (DISCOUNT, r"E_\pi[R_{t+1}|S_t=s] = E_\pi[R_t|S_t=s] + 0 G_t"),
    (r"With $R_{t+1}$, $G_t = R_{t+1} + \gamma G_{t+1}$.", r"v_\pi(s) = E_\pi[R_t + \gamma G_{t+1}|S_t=s]"),
    (DISCOUNT, r"E_\pi[\delta|s,a] = \delta"),
    (DISCOUNT, r"V^\pi(s) = \sum_a \pi'(a|s) Q^\pi(s,a)"),
    ("", r"E_{\tau \sim \pi_\theta}[\log \pi_\theta(a_t|s_t)] = \log \pi_\theta(a_t|s_t)"),
]


@pytest.mark.parametrize(("prose", "formula", "slip"), CASES)
def test_a_true_line_is_proved_and_its_slip_is_not(tmp_path, prose, formula, slip):
    assert verdicts(tmp_path, prose, formula) == {"proved"}
    wrong = verdicts(tmp_path, prose, formula.replace(*slip))
    assert wrong == {"given"} or wrong & {"refuted", "unchecked"}


@pytest.mark.parametrize(("prose", "formula"), UNSETTLED)
def test_what_the_model_does_not_say_is_not_proved(tmp_path, prose, formula):
    assert "proved" not in verdicts(tmp_path, prose, formula)


def test_an_unequal_sign_claims_nothing(tmp_path):
    assert verdicts(tmp_path, "", r"(a + b)^2 = a^2 + 2ab + b^2 \neq a^2 + b^2") == {"proved", "given"}
