"""Closed forms of means, divergences and recursions."""

import pytest

from derivcheck import verify_text

NAMES = """
let:
  n, T: size
  t: 1..T
  a, b, s: positive
  m: real
  p: probability
  mu: real[n]
  Sigma: posdef[n]
  A: real[n, n]
  x: normal(mu, Sigma)
  G: gamma(a, b)
  g(t): real
  noise(t): normal(0, s^2)
  u, v: outcome
assume:
  - independent(noise)
define:
  y(0): 0
  y(t): p * y(t-1) + g(t)
  w(0): 0
  w(t): w(t-1) + noise(t)
"""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Var(G)", "a / b^2"),
        ("E(log(G))", "digamma(a) - log(b)"),
        ("Var(A @ x)", "A @ Sigma @ A.T"),
        ("E(exp(z), z ~ normal(m, s^2))", "exp(m + s^2/2)"),
        ("diff(log(pdf(s, gamma(a, b))), b)", "a / b - s"),
        ("y(t)", "sum(g(k) * p^(t - k), k=1..t)"),
        ("Var(w(t))", "s^2 * t"),
        ("sum(P(u | v) * P(v), v)", "P(u)"),
    ],
)
def test_an_open_line_gets_its_closed_form(question, answer):
    (step,) = verify_text(f"{NAMES}steps:\n  - {question} = ?\n").steps
    assert step.hints[0].fix == answer
