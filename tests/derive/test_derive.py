"""`derive`, and a line left at `?`."""

import json
from pathlib import Path

import pytest

from derivcheck import verify_text
from derivcheck.derive import search
from derivcheck.discourse.reader import read_steps
from derivcheck.results import Judgement
from derivcheck.sources.load import load_text
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.text import Text

LAYERS = Path(__file__).parents[2] / "derivations" / "delta-recursion.yaml"
NAMES = """
let:
  n, m: size
  i, j: 1..n
  a, g, x: real[n]
  t: simplex[n]
  r: row[n]
  w: real[m]
  c: real
  eps, d: positive
  A: real[n, n]
  X, Q, K, V, G: real[n, m]
  f: function
  F: real[n] -> real
define:
  y[i]: exp(a[i]) / sum(exp(a[k]), k)
  s(z): 1 / (1 + exp(-z))
  std: sqrt(mean((x - mean(x))^2) + eps)
  h: (x - mean(x)) / std
  P: softmax(Q @ K.T / sqrt(d))
  dP: G @ V.T
  dS[i, j]: P[i, j] * (dP[i, j] - sum(P[i, k] * dP[i, k], k))
"""
TEXTBOOK = r"""
diff(y[j], a[i]) = y[j] * (delta(i, j) - y[i])
diff(y, a) = diag(y) - y @ y.T
hessian(log(sum(exp(a))), a) = diag(y) - y @ y.T
diff(-sum(t * log(y)), a[i]) = y[i] - t[i]
diff(s(c), c) = s(c) * (1 - s(c))
grad(norm(X @ w - g)^2, w) = 2*X.T @ (X @ w - g)
grad(-sum(g * log(s(X @ w)) + (1 - g) * log(1 - s(X @ w))), w) = X.T @ (s(X @ w) - g)
grad(log(det(A)), A) = inv(A).T
grad(g.T @ (X @ w + a), X) = g @ w.T
diff(g.T @ h, x[i]) = (n * g[i] - sum(g) - h[i] * sum(g * h)) / (n * std)
grad(sum(G * (P @ V)), Q) = dS @ K / sqrt(d)
hessian(x.T @ A @ x, x) = A + A.T
grad(sum(f(r @ X)), r) = f'(r @ X) @ X.T
grad(logsumexp(x / d), x) = softmax(x / d) / d
grad(sum(softplus(A @ x)), x) = A.T @ sigmoid(A @ x)
grad(sum(relu(A @ x)), x) = A.T @ ind(A @ x > 0)
diff(x / norm(x), x) = (I - x @ x.T / norm(x)^2) / norm(x)
diff(A @ x, A[i, j]) = x[j] * unit(i, n)
diff(c / (1 + c), c) = 1/(1 + c)^2
grad(F(x)^2, x) = 2*F(x) * grad(F(x), x)
grad(sum(a), x) = 0
diff([c^2, c * d], c) = [2*c, d]
diff(log(gaussian(c, 0, d^2)), d) = (c^2 / d^2 - 1) / d
integrate(u * exp(-d * u), u=0..inf) = 1/d^2
sum(k, k=1..n) = n * (n + 1)/2
""".strip().splitlines()


def scope_of(text):
    return read_steps(load_text(f"{text}\nsteps: [0 = 0]")).steps[0].scope


def form(scope, question):
    found = search.closed_form(scope, parse_expression(Text(question)))
    return found and to_plain(found.tree)


@pytest.mark.parametrize("line", TEXTBOOK)
def test_a_form_is_about_as_short_as_the_textbooks(line):
    question, textbook = line.split(" = ")
    assert len(form(scope_of(NAMES), question)) <= 1.2 * len(textbook)


@pytest.mark.parametrize(
    ("layout", "by_vector", "jacobian"),
    [("gradient", "X.T @ g", "X"), ("numerator", "g.T @ X", "X"), ("denominator", "X.T @ g", "X.T")],
)
def test_layouts(layout, by_vector, jacobian):
    scope = scope_of(f"{NAMES}layout: {layout}")
    assert (form(scope, "diff(g.T @ X @ w, w)"), form(scope, "diff(X @ w, w)")) == (by_vector, jacobian)


def test_assumptions_are_used():
    assert form(scope_of(f"{NAMES}assume: i != j"), "diff(y[j], a[i])") == "-y[i] * y[j]"


def test_a_shifted_subscript_is_read_only_in_range():
    assert " if " in form(scope_of(NAMES), "grad(sum((x[k+1] - x[k])^2, k=1..n-1), x)")


def test_a_wrong_form_is_never_shown(monkeypatch):
    monkeypatch.setattr(search.Writer, "array", lambda *_: parse_expression(Text("diag(y) + y @ y.T")))
    assert form(scope_of(NAMES), "diff(y, a)") is None


def test_a_layers_error_comes_from_the_next_ones(derivcheck):
    run = derivcheck("derive", LAYERS, "delta(l)")
    assert (run.status, run.out) == (0, "delta(l+1) @ W(l+1) @ diag(sigma(l)'(z(l)))\n")
    assert run.err.startswith("proved, provided l")
    run = derivcheck("derive", LAYERS, "grad(Loss, W(l))", "--in", "the same in denominator layout")
    assert run.out == "delta(l) @ a(l-1).T\n"


def test_the_answer_is_in_the_notation_of_the_question(project, derivcheck):
    path = project("a.md", "<!-- derivcheck\nlet: {x: real}\n-->\n$$u = x^3$$\n")
    assert derivcheck("derive", path, "diff(u, x) = ?").out == "3*x^2\n"
    assert derivcheck("derive", path, r"\frac{du}{dx}").out == "3 x^{2}\n"
    assert derivcheck("derive", path, "--latex", "diff(u, x)").out == "3 x^{2}\n"


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("a.yaml", "diff(y, b)"), 2, "`b` is not declared"),
        (("a.yaml", "diff(y,"), 2, "EXPR:1:"),
        (("a.yaml", "y", "--in", "other"), 2, "no derivation `other`"),
        (("missing.yaml", "y"), 2, "missing.yaml"),
        (("a.yaml", "diff(y, a)", "--timeout", "1e-6"), 2, "ran out of time"),
        (("a.yaml", "c"), 1, "no closed form"),
    ],
)
def test_what_derive_cannot_answer(project, derivcheck, arguments, status, said):
    project("a.yaml", NAMES)
    run = derivcheck("derive", *arguments)
    assert (run.status, run.out) == (status, "") and said in run.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", NAMES + "steps: |\n  diff(y, a)\n  = ?\n"),
        ("a.yaml", NAMES + "steps: |\n  $\\frac{\\partial y_j}{\\partial a_i} = ?$\n"),
        ("a.md", f"<!-- derivcheck{NAMES}-->\n$$\\nabla_w \\|X w - g\\|^2 = ?$$\n"),
    ],
)
def test_an_open_line_fails_and_shows_what_would_pass(project, derivcheck, name, text):
    run = derivcheck("verify", "--format", "json", project(name, text))
    [step] = json.loads(run.out)["steps"]
    assert (run.status, step["passed"]) == (1, False)
    fix = step["hints"][0]["fix"]
    assert ("\\" in fix) == ("\\" in text)
    assert verify_text(text.replace("?", fix), name, strict=True).passed


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("sum(k^2, k=1..n)", "n * (2*n + 1) * (n + 1)/6"),
        ("grad(log(det(S)), S)", "inv(S)"),
        ("hessian(x.T @ S @ x + c * x.T @ x, x)", "2*(S + c * I)"),
        ("Var(2*X - Y + c)", "4*Var(X) - 4*Cov(X, Y) + Var(Y)"),
        ("Cov(c*X, X)", "c * Var(X)"),
    ],
)
def test_forms_are_tidy(question, wanted):
    scope = scope_of("let: {n: size, S: 'posdef[n]', x: 'real[n]', c: real, 'X, Y': random real}")
    assert form(scope, question) == wanted


SEVERAL = """
derivations:
  - {name: 1 a cubic, let: {u: real}, steps: [u = u]}
  - name: 2 a parabola
    let: {beta: real}
    define: {J: (beta - 1)^2}
    assume: ["diff(J, beta) = 0"]
    steps: [beta = 1]
"""


def test_a_derivative_that_is_assumed_to_vanish_is_still_worked_out(project, derivcheck):
    run = derivcheck("derive", project("a.yaml", SEVERAL), "diff(J, beta)", "--in", "Parabola")
    assert run.out == "2*(beta - 1)\n" and "`2 a parabola`" in run.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("diff(J, bta)",), "`bta` is not declared: did you mean `beta`?"),
        (("u", "--in", " a "), "could be `1 a cubic`, `2 a parabola`"),
        (("u", "--in", "parabla"), "the nearest names are `2 a parabola`"),
    ],
)
def test_a_slip_is_blamed_on_the_likeliest_derivation(project, derivcheck, arguments, said):
    run = derivcheck("derive", project("a.yaml", SEVERAL), *arguments)
    assert run.status == 2 and said in run.err


def test_a_form_that_is_only_tested_is_not_offered(monkeypatch):
    (step,) = read_steps(load_text(f"{NAMES}steps:\n  - diff(c^2, c) = ?\n")).steps
    assert search.closed_form(step.scope, step.left)
    monkeypatch.setattr(search, "judge", lambda claim: Judgement("tested"))
    assert search.closed_form(step.scope, step.left) is None
