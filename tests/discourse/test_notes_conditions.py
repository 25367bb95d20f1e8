"""What is assumed beside a formula, and what is not."""
# ruff: noqa: E501

import json

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

TOP = """<!-- derivcheck
let:
  n, m: size
  i, j: 1..n
  x, y: real
  p: positive
  q: probability
  b: binary
  a: real[n]
  w: positive[n]
  S: symmetric[n]
define:
  z: 2*x
-->
"""

ROWS = r"""
|x| &= x && \text{if } x \ge 0 \\ &= -x && \text{if } x \le 0 => true true
|x| &= x && \text{if } x \ge 0 \\ &= 2x && \text{if } x \le 0 => true refuted
|x| &= x && \text{if } x \ge 0 \\ &= 2x && \text{if } 0 \ge x \\ &= x + x => true refuted true
|x| &= x && \text{if } 0 \le x \le 1 \\ &= x^2 && \text{if } 1 \le x \le 2 => true refuted
|x| &= x && \text{if } x > 0 \\ &= x && \text{if } x < 1 => true invalid
|x| &= x && \text{if } x > 0 \\ &= \sqrt{x^2} && \text{if } x < 1 => true true
|x| &= x && \text{if } x > 0 \\ &= 7 && \text{if } x < 1 => true refuted
|x| &= x && \text{if } x > 0 \\ &= x && \text{if } x > 0 \text{ and } x < 1 => true true
|x| &= x && \text{if } x > 0 \\ &= \max(x, 1) && \text{if } x > 1 => true true
|x| &= x && \text{if } x > 0 \\ &= -x && \text{if } x < -1 => true true
|x| &= x && \text{if } x > 0 \\ &= x && \text{if } x < -1 => true refuted
|x| &= x && \text{if } x \ge 0 \\ &= 3x && \text{if } z \le 0 => true invalid
|x| &\ge x/2 && \text{if } x > 0 \\ &= |x|/2 && \text{if } x > 0 => true true
|x| |y| &= x |y| && \text{if } x > 0 \\ &= x y && \text{if } y > 0 => true true
|x| &= x && \text{if } x > 0, y > 0 \\ &= \sqrt{x^2} && \text{otherwise} => true true
\max(0, \min(x, 1)) &= 0 && x \le 0 \\ &= x && 0 \le x \le 1 \\ &= 1 && x \ge 1 => true true true
\max(0, \min(x, 1)) &= 0 && x \le 0 \\ &= x && 0 \le x \le 1 \\ &= x && x \ge 1 => true true refuted
\delta_{ij} &= 1 && \text{if } i = j \\ &= 1 && \text{if } i \le j => true invalid
\delta_{i1} &= 1 && \text{if } i = 1 \\ &= 0 && \text{if } i > 1 => true true
\delta_{i1} &= 1 && \text{if } i = 1 \\ &= 0 && \text{if } i = 2, \dots, n => true true
\delta_{i1} &= 1 && \text{if } i = 1 \\ &= 1 && \text{if } i \ge 2 => true refuted
\delta_{kj} &= \delta_{jk} && \text{for } k = 1, \dots, n \\ &= 0 && \text{if } k \ne j => true true
"""

CONJUNCTIONS = r"""
|x| = x \text{ if } x > 0 \text{ and } |x| = -x \text{ if } x < 0 => true true
|x| = x \text{ if } x > 0 \text{ and } |y| = 2y \text{ if } y < 1 => true refuted
|x| = x \text{ if } x > 0, |y| = 2y \text{ if } y < 1 => true refuted
|x| = x \text{ for } x > 0 \text{ and } |y| = 2y \text{ for } y < 1 => true refuted
|x| = x \text{ if } x > 0 \text{ and } |x| = -x \text{ otherwise} => true true
|x| = x \text{ if } x > 0 \text{ or } |y| = 2y \text{ if } y < 1 => true invalid
|x| = x \text{ if $x > 0$ and } |y| = 2y \text{ if } y < 1 => invalid refuted
a_i = a_i \text{ for all } i \quad\text{and}\quad x + x = 2x => true true
a_i = a_i \text{ for all } i \quad\text{and}\quad x + y = 3 => true invalid
a_i = a_i \text{ for all } i \text{ and } x + y = 3 => true invalid
a_i = a_i \; \forall i, \; x + y = 3 => true invalid
a_i = a_i \; \forall i, \quad x + y = 3 => true refuted
a_i = a_i \text{ for } i = 1, \dots, n \quad\text{and}\quad x + y = 3 => true invalid
|x| = x \text{ if } x > 0 \text{ and } (y + 1)^2 = y^2 + 1 => invalid
|x| = x \text{ if } x > 0 \text{ and } z = 3y => invalid
|x| = x \\ \text{if } x > 0 \text{ and } (y + 1)^2 = y^2 + 1 => invalid
|xy| = xy \text{ if } x > 0 \text{ and } y > 0 => true
|xy| = xy \quad\text{if } x > 0 \quad\text{and}\quad y > 0 => true
|x| + y = 1 \text{ if } x > 0 \text{ and } x + y = 1 => true
|x| = x \delta_{ij} \text{ if } x > 0 \quad\text{and}\quad i = j => true
\delta_{ij} = 0 \text{ for all } i \text{ and } j \text{ such that } i \ne j => true
\delta_{ij} = 0 \text{ for all } i, j = 1, \dots, n \text{ such that } i \ne j => true
\text{if } x > 0 \text{ and } z = y: \quad |y| = 2x => true
"""

SETS = r"""
|x| = x \quad \forall x \in \mathbb{R}^+ => true
|x| = x \quad \text{if } x \in \mathbb{R}_{\ge 0} => true
|x| = x \quad \text{for all $x \in \R_{++}$} => true
|x| = x, \quad x \in \mathbb{R}_{>0} => true
|x| = -x \quad \forall x \in \mathbb{R}_- => true
|x| = -x \quad \forall x \in \mathbb{R}^+ => refuted
x > 0 \quad \forall x \in \mathbb{R}_{>0} => true
x > 0 \quad \forall x \in \mathbb{R}_+^* => true
x > 0 \quad \forall x \in \mathbb{R}_0^+ => refuted
x > 0 \quad \forall x \in \mathbb{R}^+ => invalid
p > 0 \quad \forall p \in \mathbb{R}^+ => true
x < 0 \quad \text{if } x \notin \mathbb{R}^+ => invalid
x^2 > 0 \quad \forall x \in \mathbb{R}^* => true
a_i > 0 \quad \forall a \in \mathbb{R}^n_{++} => true
|x| = x \quad \forall x \in \mathbb{R}_{odd} => invalid
x = \begin{cases} x & x \in \mathbb{R}^+ \\ 0 & \text{otherwise} \end{cases} => refuted
|x| = \begin{cases} x & x \in \mathbb{R}^+ \\ -x & \text{otherwise} \end{cases} => true
[x > 0] = [x \in \mathbb{R}^+] => invalid
"""

WORDS = r"""
x^2 \ge 0 \text{ only if } x > 0 => invalid
x^2 \ge 0 \quad \text{(valid only for $x > 0$)} => invalid
x^2 \ge 0 \text{ when } x > 0 \text{ only} => invalid
x^2 \ge 0 \text{ if and only if $x > 0$} => invalid
x^2 \ge 0 \quad \text{only} \quad \text{if } x > 0 => invalid
|x| = x \text{ does not hold if } x > 0 => invalid
|x| = -x \quad \text{even if } x < 0 => invalid
|x| = x \quad \text{it follows that } x > 0 => invalid
|x| = x \quad \text{consequently, } \quad x > 0 => invalid
|x| = x \quad (\text{fails for } x > 0) => invalid
|x| = x \quad \text{fails} \text{ for } x > 0 => invalid
|x| = x, \quad x > 0 \text{ is not needed} => invalid
\text{even if } x < 0: \quad |x| = -x => invalid
|x| = x \quad \text{which holds for } x > 0 => true
|x| = x \quad \text{where } x > 0 => true
|x| = x \quad \text{suppose } x > 0 => true
|x| = x \quad \text{(by definition)}, \quad x > 0 => true
|x| = x \quad \text{(by definition)} \quad \text{if } x > 0 => true
|x| = x \quad \text{does not hold} \quad \text{if } x > 0 => invalid
|x| = x \text{ only if } x > 0 $$ $$ = |x| $$ $$ = 2x => invalid invalid refuted
x = x \quad \text{and } x > 0 => true invalid
|xy| = xy, \quad x > 0 \text{ and } y > 0 => true
x &= x \\ &\text{ added to } y => invalid
x + y &= x \\ &\text{plus } y \\ &= y + x => invalid true
\text{Note: } |x| = x, \quad x > 0 => true
x &= x \\ &\text{plus } y => invalid
x &= x \\ &\quad \text{plus a constant} => invalid
x + y &= x \\ &\text{plus } y = y => invalid invalid
x = x \quad \text{plus } y => invalid
&\text{minus } x = x => invalid
&\text{Squared error: } x^2 = x x => true
"""

DOMAINS = r"""
|p| = p \quad \forall p \in \mathbb{R} => invalid
|p| = p, \quad p \in \mathbb{R} => invalid true
p + p = 2p \quad \forall p \in \mathbb{R} => true
p + p = 3p \quad \forall p \in \mathbb{R} => refuted
|p| = p \quad \forall p \in [-1, 1] => invalid
|p| = p \quad \forall p \in (-\infty, 1) => invalid
|p| = p \quad \forall p \in \{-1, 1\} => invalid
|p| = p \quad \text{for } p > -1 => invalid
p > 0 \quad \text{for all } p \ge 0 => invalid
|p| = p \quad \text{for all } p < 1 => true
|p| = p \quad \text{if } p > x => true
|p| = p \quad \text{for all } p => true
q^2 < q \quad \forall q \in \mathbb{R}_{>0} => invalid
q^2 < q \quad \text{if } q > 1/2 => true
q^2 \le q \quad \text{if } q \ge 0 => true
b^2 = b \quad \forall b \in [0, 1] => invalid
b^2 = b \quad \forall b \in \{0, 1\} => true
|w_i| = w_i \quad \forall w \in \mathbb{R}^n => invalid
|w_i| = w_i \quad \forall w_i \in \mathbb{R} => invalid
|w_j| = w_j \quad \forall w_i \in \mathbb{R}^+ => true
S = S^T \quad \forall S \in \mathbb{R}^{n \times n} => invalid
\min(i, n) = i \quad \text{for } i = 1, \dots, n + 1 => refuted
\min(i, n) = i \quad \text{for } 1 \le i \le n + 1 => invalid
\min(i, n) = i \quad \text{for } 1 \le i \le m => invalid
\min(i, n) = i \quad \text{for } 0 < i < n + 1 => true
\min(i, n) = i \quad \text{if } i \le m => true
\min(i, n) = i \quad \text{if } i = 2 => true
\max(i, 1) = i \quad \text{for all } i \ge 0 => invalid
\sum_{k=1}^n k = \frac{n(n+1)}{2} \quad \text{for } n \ge 0 => true
w_i > 0 \quad \text{for } i = 1, \dots, n + 1 => invalid
w_i > 0 \quad \text{for } 0 \le i \le n => invalid
w_{i+1} > 0 \quad \text{for } i = 0, \dots, n - 1 => true
w_i > 0 \quad \text{for } i = 0, \dots, n, \; i \ne 0 => true
|x| = x \text{ if } x > 0 \\ |x| = -x \text{ otherwise}, \quad x \in \mathbb{R} => true true true
p \in \mathbb{R}, \quad x \in \mathbb{R}_{>0} => true refuted
f(p) = p^2 \quad \forall p \in \mathbb{R} \\ f(2) = 4 => true
"""

CASES = r"""
[x > 0] = \begin{cases} 0 & x \le 0 \\ 1 & 0 \le x \le 1 \\ 1 & x > 1 \end{cases} => invalid
\max(0, \min(x, 1)) = \begin{cases} 0 & x \le 0 \\ x & 0 \le x \le 1 \\ 1 & x \ge 1 \end{cases} => true
\max(0, \min(x, 1)) = \begin{cases} 0 & x < 0 \\ x & x < 1 \\ 1 & \text{otherwise} \end{cases} => invalid
"""

LABELS = r"""
|x| \overset{x > 0}{=} x => invalid
|x| \stackrel{(x \ge 0)}{=} x => invalid
|x| \overset{\text{if } x > 0}{=} x => invalid
|x| \overset{x > 0}{=} -x => refuted
x + x \overset{x > 0}{=} 2x => true
x + x \overset{u = 2}{=} 3x => refuted
u = |x| \overset{x > 0}{=} x => invalid
|x| = x \tag{if $x > 0$} => invalid
|x| = x \tag*{if x > 0} => invalid
|x| = x \tag{$\ast$} => refuted
x = x \tag{$\ast$} => true
y + \cancelto{0}{x} = y => invalid
y + \cancelto{0}{x} = y + x => invalid
y + \cancelto{0}{x - x} = y => true
y \cancelto{0}{+ 0 x} = y => true
y + \cancelto{0}{x} = y + x + 1 => refuted
\frac{\cancelto{2}{4}}{\cancelto{1}{2}} = 2 => true
\lim_{h \to 0} (x + \cancelto{0}{h}) = x => true
"""


def judged(display):
    reading = read_steps(load_text(f"{TOP}$${display}$$", "notes.md"))
    assert not reading.errors
    return [judge_step(step) for step in reading.steps]


TABLES = (ROWS, CONJUNCTIONS, SETS, WORDS, DOMAINS, CASES, LABELS)


@pytest.mark.parametrize(
    ("display", "expected"), [row.split(" => ") for table in TABLES for row in table.strip().splitlines()]
)
def test_the_verdicts_of_a_display(display, expected):
    names = {"proved": "true", "tested": "true"}
    assert " ".join(names.get(found.verdict, found.verdict) for found in judged(display)) == expected


@pytest.mark.parametrize(
    ("display", "cause"),
    [
        (r"|x| = x \text{ if } x > 0 \\ = x \text{ if } x < 1", "repeat the left side"),
        (r"|x| = x \text{ only if } x > 0", "`only` claims"),
        (r"|x| = x \text{ fails for } x > 0", "`fails for` is not understood"),
        (r"|p| = p \quad \forall p \in \mathbb{R}", "values of `p` that are not declared"),
        (r"|x| \overset{x > 0}{=} x", "only if `x > 0`"),
        (r"[x > 0] = [x \in \mathbb{R}^+]", "whether the set holds 0"),
        (r"y + \cancelto{0}{x} = y", r"what `\cancelto` claims"),
    ],
)
def test_the_message_names_the_cause(display, cause):
    assert cause in judged(display)[-1].message


def test_a_cached_verdict_does_not_outlive_the_set_of_an_earlier_line(project, derivcheck):
    for written, verdict in ((r"\mathbb{R}_{>0}", "proved"), (r"\mathbb{R}", "invalid")):
        steps = ["p = p", rf"$= p \quad \forall p \in {written}$", "= p", "= abs(p)"]
        project("a.yaml", "let: {p: positive}\nsteps:\n" + "".join(f"- {step}\n" for step in steps))
        found = json.loads(derivcheck("verify", "--format", "json", "a.yaml").out)["steps"]
        assert found[-1]["verdict"] == verdict
