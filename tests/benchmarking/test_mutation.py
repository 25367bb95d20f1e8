"""The oracle is right about known steps, and agrees with the checker on a seeded slice of mutants."""

from collections import Counter

import pytest

from benchmarks import book, mutation, workloads
from benchmarks.corpus import read_problems
from benchmarks.mutants import mutants
from benchmarks.oracle.decide import decide
from derivcheck.prove import Proof
from derivcheck.results import Judgement

LET = """\
let:
  m, n: size
  i, j: 1..n
  x, y: real
  a, b: real[n]
  A, B: real[n, n]
  W: real[m, n]
  t: simplex[n]
  f: function
  X: random real
define:
  u: x^2
  v: u * x
"""


@pytest.fixture
def problems(tmp_path):
    def read(text):
        path = tmp_path / "steps.yaml"
        path.write_text(text, "utf-8")
        return list(read_problems(path))

    return read


@pytest.mark.parametrize(
    ("step", "assume", "truth"),
    [
        ("diff(f(x*y), x) = y * f'(x*y)", "", "true"),
        ("f(x + y) = f(x) + f(y)", "", "false"),
        ("x + 1e-15 = x", "", "false"),
        ("partial(v, x) = u", "", "true"),
        ("diff(v, x) = u", "", "false"),
        ("diff(v, u) = x", "", "true"),
        ("log(x) + log(y) = log(x*y)", "", "true"),
        ("log(x*y) = log(x) + log(y)", "", "false"),
        ("1 = (n - 1) / (n - 1)", "", "false"),
        ("a[i + 1] = a[1 + i]", "", "true"),
        ("sum(a[k + 1], k=1..n) = sum(a[1 + k], k=1..n)", "", "false"),
        ("a[i] = a[j]", "i = j", "true"),
        ("diff(x*y, x) = x", "x = y", "true"),
        ("diff(x*y, x) = 2*x", "x = y", "false"),
        ("diff(sum(t), t[i]) = sum(t)", "", "true"),
        ("grad(det(A), A) = det(A) * inv(A).T", "", "true"),
        ("A^2 = A * A", "", "false"),
        ("x^2 > 1", "", "false"),
        ("W @ a.T = a", "", "ill-formed"),
        ("a = a.T", "", "ill-formed"),
        ("x^2 >= 0", "", "abstained"),
        ("limit(x * u, x=0) = 0", "", "abstained"),
        ("x = y", "i < i", "abstained"),
    ],
)
def test_the_oracle_decides_known_steps(problems, step, assume, truth):
    (problem,) = problems(f"{LET}assume: [{assume}]\nsteps:\n  - {step}\n")
    assert decide(problem).truth == truth


RANDOM = """\
let:
  n: size
  a, b: positive
  m: real[n]
  X, Y: random real
  G: gamma(a, b)
  Z: normal(a, b)
  x, y: outcome
  z: outcome real
  q(z | x): distribution wrt a
"""


@pytest.mark.parametrize(
    ("step", "assume", "truth"),
    [
        ("Var(X + Y) = Var(X) + Var(Y)", "independent(X, Y)", "true"),
        ("Var(X + Y) = Var(X) + Var(Y)", "", "false"),
        ("E(E(X | Y)) = E(X)", "", "true"),
        ("E(X | Y) = X", "", "false"),
        ("E(Z^4) = a^4 + 6*a^2*b + 3*b^2", "", "true"),
        ("E(log(G)) = digamma(a) + log(b)", "", "false"),
        ("E(norm(v)^2, v ~ normal(m, I)) = norm(m)^2", "", "false"),
        ("integrate(u^2 * exp(-b*u), u=0..inf) = 2/b^3", "", "true"),
        ("integrate(exp(-u^2), u=-inf..inf) = sqrt(2*pi)", "", "false"),
        ("integrate(1/u, u=0..1) = 5", "", "abstained"),
        ("P(x | y) * P(y) = P(y | x) * P(x)", "", "true"),
        ("P(x | y) = P(x)", "", "false"),
        ("P(x | y) = P(x)", "independent(x, y)", "true"),
        ("P(z) <= 1", "", "false"),
        ("E(diff(log(q(z | x)), a), z ~ q(z | x)) = 0", "", "true"),
        ("KL(q(z | x), P(z), z) = KL(P(z), q(z | x), z)", "", "false"),
    ],
)
def test_the_oracle_decides_outcomes_moments_and_integrals(problems, step, assume, truth):
    (problem,) = problems(f"{RANDOM}assume:\n  - {assume or 'a > 0'}\nsteps:\n  - {step}\n")
    assert decide(problem).truth == truth


def test_mutants_change_the_sides_the_relation_and_the_declarations(problems):
    (problem,) = problems(f"{LET}assume: [i = j]\nsteps:\n  - t[i] + u = u + t[j]\n")
    texts = [mutant.as_yaml() for mutant in mutants(problem)]
    assert problem.as_yaml() not in texts
    for edit in ("t[i] - u =", "u + t[i]\n", "t[(j + 1)]", "u <= u", "positive[n]", "u: x * 2"):
        assert any(edit in text for text in texts), edit
    assert any("assume" not in text for text in texts)


def test_checker_and_prover_agree_with_the_oracle(monkeypatch):
    monkeypatch.setattr(mutation, "SECONDS", 1.0)  # The rare slow mutant is left to the full run.
    outcomes = list(mutation.run(count=120, seed=1, size=2))
    assert [str(outcome) for outcome in outcomes if outcome.disagreement] == []
    pairs = Counter((outcome.decision.truth, outcome.verdict) for outcome in outcomes)
    assert pairs["false", "refuted"] > 60 and pairs["true", "proved"] > 5
    assert "| true |" in mutation.summary(outcomes)


def test_planted_faults_are_reported(problems, monkeypatch):
    true, false = problems(f"{LET}steps:\n  - x + x = 2*x\n  - x + x = 3*x\n")
    assert not mutation.examine(true).disagreement and not mutation.examine(false).disagreement
    monkeypatch.setattr(mutation, "prove", lambda claim: Proof(True))
    assert "prover alone" in mutation.examine(false).disagreement
    monkeypatch.setattr("benchmarks.mutation.judge_step", lambda step: Judgement("tested"))
    monkeypatch.setattr(mutation, "prove", lambda claim: Proof(False))
    missed = mutation.examine(false)
    assert not missed.disagreement and "| false | 1 | 0 | 1 |" in mutation.summary([missed])
    monkeypatch.setattr("benchmarks.mutation.judge_step", lambda step: Judgement("proved"))
    assert "is proved" in mutation.examine(false).disagreement
    monkeypatch.setattr("benchmarks.mutation.judge_step", lambda step: Judgement("refuted"))
    assert "refuted" in mutation.examine(true).disagreement


def test_the_book_is_wrong_exactly_where_it_says(problems):
    lines, truths = zip(*book.steps(30), strict=True)
    decided = [decide(problem, points=5).truth for problem in problems(book.as_yaml(list(lines)))]
    pairs = Counter(zip(truths, decided, strict=True))
    assert set(pairs) <= {(True, "true"), (False, "false"), (True, "abstained"), (False, "abstained")}
    assert pairs[True, "true"] > 18 and pairs[False, "false"] > 1


def test_the_large_workloads_say_what_they_should(problems):
    texts = (workloads.network(3), workloads.trace(4), workloads.least_squares(2, 3))
    assert {decide(problem, points=5).truth for text in texts for problem in problems(text)} == {"true"}
    assert decide(*problems(workloads.least_squares(2, 3, factor=1))).truth == "false"
