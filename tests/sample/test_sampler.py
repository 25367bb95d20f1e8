"""The sampler alone, on steps that are built to slip past random points or to drown in rounding."""

import json
import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.claims import judge
from derivcheck.sample import Sampler, Screen
from derivcheck.sample.numbers.balls import Context, from_fraction, to_fraction
from derivcheck.sample.numbers.duals import Dual, primal, slope
from derivcheck.sample.numbers.primitives import PRIMITIVES
from derivcheck.sample.search import trials
from derivcheck.sources.load import load_text
from derivcheck.terms.primitives import FUNCTIONS

LET = """
let:
  n, m, L: size
  i, j: 1..n
  z: integer
  x, y, w: real
  p, s: positive
  u: nonnegative
  r: probability
  a, b: real[n]
  c: binary[n]
  A: real[n, n]
  X: real[m, n]
  S, K: posdef[n]
  R: orthogonal[n]
  f: function
  l: 1..L
  M(l=0..L): size
  v: real[M(0)]
  W(l): real[M(l), M(l-1)]
  N: normal(x, s^2)
  Y, V: normal(0, 1)
  U: uniform(0, p)
  C, D: bernoulli(r)
  Z, T: random real
  G: real[128, 784]
  H: real[784, 10]
  P, Q: posdef[4096]
  g: real[4096]
  J: real[100, n]
  o: random real[n]
  d: simplex[n]
define:
  h(0): v
  h(l): f(W(l) @ h(l-1))
  square: x^2
  cube: square * x
  shifted(x): square + y
"""


def claims(step, assume=()):
    text = f"{LET}assume: {json.dumps(list(assume))}\nsteps: [{json.dumps(step)}]\n"
    return [each.claim for each in read_steps(load_text(text)).steps]


def findings(step, assume=()):
    sampler = Sampler(claims(step, assume)[-1])
    found = sampler.glance()
    return found if found.counterexample else sampler.search()


def cases(text):
    """A step on each line, and its assumptions after semicolons."""
    rows = [line.strip().split("; ") for line in text.strip().splitlines()]
    return [pytest.param(row[0], row[1:], id="; ".join(row)) for row in rows]


FALSE = """
    x + ind(x = 3.7) = x
    ind(x^2 < 2) = ind(x^2 <= 2)
    ind(x = 3.7) * ind(y = 1.3) = 0
    ind(x > 1000) * ind(y < -5000) * ind(w > 77) = 0
    ind((x - 17.123)^2 + (y + 3.3)^2 < 1e-9) = 0
    min(x*y*w, 2^200) = x*y*w
    sqrt((x + y*w + 10^9)^2) = x + y*w + 10^9
    x + exp(-1000) = x
    erf(30) = 1
    (1 + 1e-50)^3 = 1 + 3e-50 + 3e-100
    x = exp(log(x + 10^9)) - 10^9
    sign(u) = 1
    relu(x - 3) * relu(3.001 - x) = 0
    ind(n^2 > 10^9) = 0
    ind(i = 2*j + 11) = 0
    ind(z = -41) = 0
    1 = (n/2 - 13)/(n/2 - 13)
    prod(n - k, k=1..20) = 0
    prod(c[k], k) * ind(n > 6) = 0
    det(R) = 1
    I = inv(X.T @ X) @ X.T @ X
    min(f''(x), 1000) = f''(x)
    [a[k+1] for k=1..n] = a
    partial(cube, x) = 3*x^2
    (x - 3.7)^2 > 0
    x^4 - 3*x^2 + x + 3.5 >= 0
    y = y*x/x; x*y = 0
    x = 0; x*y = 0
    y = 0; x*y = 0
    (x - 1)*(x - 2) = 0; x^3 - 103*x^2 + 302*x - 200 = 0
    x^4 + exp(-300) = 4; x^2 = 2
    a = 0; A @ a = 0
    det(A) = 0; A @ a = 0
    x > 3.3; x >= 3.3
    y = 2; x = 1 or y = 2
    a[i] = a[j]; n = 3*m + 7; i > 2*j + 1
    integrate(exp(-t^2), t=-inf..inf) = 1.7724538509055160272981674833411
    integrate(exp(-t^2), t=-10..10) = sqrt(pi)
    1/x = integrate(exp(-x*t), t=0..inf)
    sum(1/factorial(k), k=0..inf) = sum(1/factorial(k), k=0..30)
    1 = limit(abs(t)/t, t=0)
    sum(1/k^2, k=1..inf) = inf
    E(Y^2*V^2) = 1 + 2*Cov(Y, V)^2
    E(Y^2*Z) = E(Z)
    E(C*D) = r^2
    E(Z^2*T) = E(Z^2)*E(T); Cov(Z, T) = 0
    grad(norm(G @ H)^2, G) = G @ H @ H.T
    inv(P @ Q) = inv(P) @ inv(Q)
    g[17] = g[18]
    a = inv(J.T @ J) @ J.T @ J @ a
    a = inv(X.T @ X) @ X.T @ X @ a; m >= 40
    E(o @ o.T) = S; Var(o) = S
    Var(o) = S; E(o @ o.T) = S
    E(o[i]^4) = 3*s^4; E(o) = 0; Var(o) = s^2*I
    sum(0.9999^k, k=0..inf) = 10000.000001
    sum((-50)^k/factorial(k), k=0..inf) = 2*exp(-50)
    -1 = sum(2^k, k=0..inf)
    1/2 = sum((-1)^k, k=0..inf)
    0 = sum(sin(k), k=0..inf)
    0 = integrate(1/t, t=0..1)
    0 = limit(log(t)^2, t=inf)
    max(p, 1e-100) = p
    1 = integrate(gaussian(t, 5, 1e-4) + gaussian(t, -3, 1), t=-inf..inf)
"""
TRUE = """
    (x + 10^300)^2 - 10^600 - 2*10^300*x = x^2
    cosh(100*x)^2 - sinh(100*x)^2 = 1
    -softplus(500*x) = log(1 - sigmoid(500*x))
    ind(0.1 + 0.2 = 0.3) = 1
    sign(sqrt(p)^2 - p) = 0
    cos(pi*z) = (-1)^z
    max(x, x + 1) = x + 1
    2*x = diff(abs(x)^2, x)
    diff(relu(relu(x)), x) = ind(x >= 0)
    diff(sum(abs(a[k] - a[q]), k=1..n, q=1..n), a[i]) = 2*sum(sign(a[i] - a[k]), k)
    log(u + 1) = log(u + 1)*u/u
    sum(a[k], k=1..i+1) - a[i+1] = sum(a[k], k=1..i)
    log(x - 5) + log(6 - x) = log((x - 5)*(6 - x))
    partial(cube, x) = square
    diff(shifted(2*x), x) = 8*x
    sum(k, k=1..100) = 5050
    x^4 = 4; x^2 = 2
    a = b; norm(a - b) = 0
    abs(x) + abs(y) = x + y; x > 0; x < 0.001; y > 1000*x + 50
    r = 1/2; diff(r*log(r) + (1 - r)*log(1 - r), r) = 0
    pi = integrate(1/sqrt(1 - t^2), t=-1..1)
    pi^2/6 = sum(1/k^2, k=1..inf)
    -log(2) = sum((-1)^k/k, k=1..inf)
    sum(1/k, k=1..inf) = inf
    0 = limit(t*exp(-t), t=inf)
    x = limit(sin(x*t)/t, t=0)
    E(abs(Y)) = sqrt(2/pi)
    diff(E(N^4), x) = 4*x^3 + 12*x*s^2
    Var(U) = p^2/12
    E(abs(Z)) = E(Z); Z > 0
    E(C + D) = 2*r
    det(2*P) = 2^4096 * det(P)
    E(o.T @ A @ o) = s^2*tr(A); E(o) = 0; Var(o) = s^2*I; n > m
    (pi - 1)/2 = sum(sin(k)/k, k=1..inf)
    0 = limit(exp(-t)*cos(t), t=inf)
    sum(r^k, k=0..inf, k > 2*n) = r^(2*n + 1)/(1 - r)
    sum(binomial(k, n*m)*r^k, k=0..inf) = r^(n*m)/(1 - r)^(n*m + 1)
    sum(r^k*ind(sqrt(k) > n), k=0..inf) = r^(n^2 + 1)/(1 - r)
    sum(1/factorial(k) + ind(k = n^3), k=0..inf) = exp(1) + 1
    sum(r^k*prod(k - q, q=1..n^2), k=1..inf) = factorial(n^2)*r^(n^2 + 1)/(1 - r)^(n^2 + 1)
    sum(exp(-k^2) + exp(-(k - n^3)^2), k=-inf..inf) = 2*sum(exp(-k^2), k=-inf..inf)
    integrate(ind(t > exp(n))/t^2, t=1..inf) = exp(-n)
    integrate(ind(cosh(t - x) < cosh(r)), t=-inf..inf) = 2*r
    integrate(ind(exp(-(t - x)^2) > r), t=-inf..inf) = 2*sqrt(-log(r))
    integrate(ind(sin(t) > cos(r)), t=0..pi) = 2*r
    f'(x) = limit((f(x + t) - f(x - t))/(2*t), t=0)
    0.01 = integrate(ind(100 < t and t < 100.01), t=-inf..inf)
    10000 = sum(0.9999^k, k=0..inf)
    exp(-50) = sum((-50)^k/factorial(k), k=0..inf)
    100 = integrate(t^(-1.01), t=1..inf)
    1 = integrate(gaussian(t, 1000, 1e-6), t=-inf..inf)
    2 = integrate(gaussian(t, 5, 1e-4) + gaussian(t, -3, 1), t=-inf..inf)
"""
NEVER_PASS = """
    x + exp(-100000) = x
    1/(x - x) = 1/(x - x)
    a[i] = b[j]; i < j; j < i
    integrate(1/t, t=-1..1) = 0
    limit(sin(1/t), t=0) = 0
    diff(diff(sqrt(x^4), x), x) = 0; x = 0
    Cov(Y, C) = 0
    ind(x*y > 7) * ind(x + y < 5.3) * ind(x > 0) = 0
    x = x; p*s = 0
    x = x; Y > 0
    sqrt(n - 1 - x^2) = sqrt(n - 1 - x^2) * x/x
    0 = limit(1/(1 + t*sin(t)^2), t=inf)
    0 = limit(t^2/(t^2 + abs(t)*sin(1/t)^2), t=0)
    0 = limit(tan(t)/t, t=inf)
    log(2) = sum((-1)^k*(1 + 1/(k + 1)), k=0..inf)
    sum(0.999^k * ind(k < 100^2), k=0..inf) = 1000
    sum(ind(k < 100^2)/k^2, k=1..inf) = pi^2/6
    integrate(gaussian(t, 1000, 1e-6) + gaussian(t, 1200, 1e-6), t=-inf..inf) = 1
    E(Y^2*V) = 0
    0 = 0*integrate(exp(x*t^2), t=-inf..inf)
    1/(1 - p) = sum(p^k, k=0..inf); p < 1.001
    1/(1 - p/100) = sum((p/100)^k, k=0..inf)
    diff(E(ind(Z < x)), x) = 0
    limit(integrate(t*exp(-t*q), q=0..inf), t=inf) = 0
"""


@pytest.mark.parametrize(("step", "assume"), cases(FALSE))
def test_a_false_step_is_refuted(step, assume):
    assert findings(step, assume).counterexample


@pytest.mark.parametrize(("step", "assume"), cases(TRUE))
def test_a_true_step_holds(step, assume):
    found = findings(step, assume)
    assert found.counterexample is None
    assert found.held, found.message


@pytest.mark.parametrize(("step", "assume"), cases(NEVER_PASS))
def test_what_sampling_cannot_settle_is_not_proved(step, assume):
    assert judge(claims(step, assume)[-1]).verdict != "proved"


def test_a_tested_step_tells_of_the_points_that_could_not_be_settled():
    judgement = judge(claims("integrate(f(t)*f'(t), t=-inf..inf) = -integrate(f'(t)*f(t), t=-inf..inf)")[-1])
    assert judgement.verdict == "tested"
    assert "could not be settled" in judgement.message


@pytest.mark.parametrize(
    "step",
    [
        "x + exp(-200) > x",
        "pi/2 = integrate(sin(t)/t, t=0..inf)",
        "0 = limit(t/(t + exp(-300)), t=0)",
        "det(A^m) = det(A)^m",
        "det(S) > 0",
        "r < 1",
        "ind(r < 1) = 1",
        "grad(det(A), A) = det(A) * inv(A).T",
        "(pi - r)/2 = sum(sin(k*r)/k, k=1..inf)",
        "0 = limit(log(t)/t^(1/1000), t=inf)",
        "1000 = integrate(t^(-0.999), t=0..1)",
        "exp(32) = integrate(gaussian(log(t), 0, 64), t=0..inf)",
        "0 = 0*sum(log(k)/k^1.001, k=1..inf)",
        "2e-6 = integrate(ind(abs(t - x) < 1e-6), t=-inf..inf)",
    ],
)
def test_rounding_and_slow_convergence_refute_nothing(step):
    assert findings(step).counterexample is None


@pytest.mark.parametrize(
    ("step", "values", "left", "right"),
    [
        ("sum(a)^2 = sum(a^2)", {"n": 2, "a": ["1", "1"]}, "4", "2"),
        ("sum(1/k, k=1..n) <= 5", {"n": 83}, "5.00207", "5"),
        ("exp(x) > 1 + x", {"x": "0"}, "1", "1"),
        ("log(x*y) = log(x) + log(y)", {"x": "-1", "y": "-1"}, "0", "undefined"),
        ("1/3 = 0.3333333333333333", {}, "1/3", "0.3333333333333333"),
        ("f'(x) = f(x)", {"f": "u -> u", "x": "0"}, "1", "0"),
        ("sum(g + 1) = sum(g)", {"g": "every entry 0"}, "4096", "0"),
    ],
)
def test_a_counterexample_is_the_simplest(step, values, left, right):
    found = findings(step).counterexample
    assert (found.values, found.left, found.right) == (values, left, right)


@pytest.mark.parametrize(
    "assume", [["d[1] = 1", "n >= 2"], ["d[1] >= 1", "n >= 2"], ["p + s <= p"], ["erf(x) >= 1"]]
)
def test_a_point_within_rounding_of_the_edge_of_a_type_is_no_witness(assume):
    sampler = Sampler(claims("x = x", assume)[0])
    assert not sampler.glance().held
    assert not sampler.veto().held


def test_a_witness_is_one_point_that_a_glance_cannot_afford():
    sampler = Sampler(claims("integrate(sin(100*t)^2*(sin(t)^2 + cos(t)^2), t=0..pi) = pi/2")[0])
    assert not sampler.glance().held
    assert sampler.veto().held == 1


@pytest.mark.parametrize(
    ("step", "low", "high"),
    [
        ("relu(x - 3) * log(3.001 - x) = 0", "3", "3.001"),
        ("max(p, 1e-15) = p", "0", "1e-15"),
        ("min(r, 1 - 1e-60) = r", "0.9", "1"),
    ],
)
def test_a_counterexample_fails_as_it_is_printed(step, low, high):
    (value,) = findings(step).counterexample.values.values()
    assert Fraction(low) < Fraction(value) < Fraction(high)


def test_the_work_on_a_step_is_bounded_even_to_confirm_a_failure(monkeypatch):
    monkeypatch.setattr(trials, "MAX_STEP_WORK", 2000)
    sampler = Sampler(claims("1/x = integrate(exp(-x*t), t=0..inf)")[0])
    found = sampler.search()
    assert found.counterexample is None


def test_a_counterexample_keeps_the_types_and_the_assumptions():
    values = findings("S @ a = a", ["sum(a) = 7", "n = 2"]).counterexample.values
    (p, q), (r, s) = ([Fraction(entry) for entry in row] for row in values["S"])
    assert sum(map(Fraction, values["a"])) == 7
    assert q == r and p > 0 and p * s > q * r


def test_a_counterexample_names_the_depth_the_layer_and_the_widths():
    values = findings("h(l) = W(l) @ h(l-1)", ["l > 1"]).counterexample.values
    assert list(values.items())[:5] == [("L", 2), ("M(0)", 1), ("M(1)", 1), ("M(2)", 1), ("l", 2)]
    assert {"W(1)", "W(2)"} <= values.keys()


def test_an_overrun_fails_the_step_that_brings_it_in():
    brings, inherits = (
        Sampler(claim).search() for claim in claims("a[1] = sum(a[k]*delta(k, 1) + 0*a[k], k=1..m) = a[1]")
    )
    assert "runs out of its array" in brings.message
    assert inherits.counterexample is None


def test_a_chain_is_read_only_where_its_first_line_has_a_value():
    assert findings("exp(log(x)) = abs(x) = x").counterexample is None
    assert findings("abs(x) = x").counterexample


def test_an_equation_with_a_root_at_infinity_is_solved_for_another_symbol():
    claim = claims("S = K / m", ["grad(-m*log(det(S)) - tr(inv(S) @ K), S) = 0"])[0]
    assert Sampler(claim).glance().held


def test_a_network_of_200_written_layers_is_evaluated():
    layers = "".join(f"  h{k}: tanh(w*h{k - 1})\n" for k in range(1, 201))
    steps = (
        "steps:\n  - diff(h200, h0) = diff(h200, h1) * w * (1 - h1^2)\n  - diff(h200, h0) = diff(h200, h1)"
    )
    true, false = read_steps(load_text(f"let:\n  h0, w: real\ndefine:\n{layers}{steps}")).steps
    assert Sampler(true.claim).glance().held
    assert Sampler(false.claim).glance().counterexample


def test_the_screen_admits_only_the_repair():
    text = f"{LET}steps:\n  - diff(x^3, x) = x^2\n  - diff(x^3, x) = 3*x^2\n  - diff(x^3, x) = 3*x*y"
    wrong, mended, other = (step.claim for step in read_steps(load_text(text)).steps)
    screen = Screen(wrong)
    assert [screen.admits(claim) for claim in (wrong, mended, other)] == [False, True, False]
    assert {round(left / right, 9) for left, right in screen.sides(wrong)} == {3}


def test_the_sampler_loads_neither_sympy_nor_the_prover():
    check = "import sys, derivcheck.sample; sys.exit(bool({'sympy', 'derivcheck.prove'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_samplers_that_take_turns_find_what_each_finds_alone(monkeypatch):
    """One runs in the middle of the other's evaluation, at another precision and with another budget."""
    outer, inner = "sum(exp(a))^2 = sum(exp(2*a))", "exp(x) + 1e-200 = exp(x)"
    alone = [findings(outer), findings(inner)]
    claim, exp, met = claims(inner)[0], PRIMITIVES["exp"], []

    def interrupting(ctx, x):
        if len(met) < 5:
            with monkeypatch.context() as patch:
                patch.setitem(PRIMITIVES, "exp", exp)
                before = ctx.bits, ctx.work, ctx.gap
                met.append(Sampler(claim).glance())
                assert (ctx.bits, ctx.work, ctx.gap) == before
        return exp.function(ctx, x)

    monkeypatch.setitem(PRIMITIVES, "exp", exp._replace(function=interrupting))
    assert [findings(outer), *met] == [alone[0], *[alone[1]] * 5]


@pytest.mark.parametrize("name", PRIMITIVES)
def test_a_primitive_has_the_value_and_the_derivative_that_mpmath_gives(name):
    renamed = {"abs": abs, "trigamma": lambda x: mpmath.psi(1, x)}
    ctx, reference = Context(192, 40, 10_000), renamed.get(name) or getattr(mpmath, name)
    x = Dual(ctx, ctx.new_tag(), from_fraction(ctx, Fraction(7, 10)), 1)
    y = PRIMITIVES[name].function(ctx, x)
    found = [float(to_fraction(part)) for part in (primal(y), slope(y, x.tag))]
    assert found == pytest.approx([float(reference(0.7)), float(mpmath.diff(reference, 0.7))])


def test_every_primitive_has_a_numeric_form():
    assert FUNCTIONS.keys() <= PRIMITIVES.keys()


def test_a_point_that_is_drawn_again_counts_once():
    assert findings("1 + 1 = 2").message == "held at 1 point"
