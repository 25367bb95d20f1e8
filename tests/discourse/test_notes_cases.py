"""Which statement a condition belongs to, and which rows it reaches."""
# ruff: noqa: E501

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text

TOP = r"""<!-- derivcheck
let:
  n: size
  i, j, c: 1..n
  x, u, t: real
  a: real[n]
define:
  y[i]: exp(a[i]) / sum(exp(a[k]), k)
-->
$$\newcommand{\D}{\frac{\partial y_i}{\partial a_j}}$$
"""

ASIDES = r"""
\D = y_j(\delta_{ij} - y_j), \quad \text{where } \delta_{ij} = 1 \text{ if } i = j, \text{ and } \delta_{ij} = 0 \text{ if } i \ne j => true true refuted
\D = y_i(\delta_{ij} - y_j), \quad \text{where } \delta_{ij} = 1 \text{ if } i = j, \text{ and } \delta_{ij} = 0 \text{ if } i \ne j => true true true
\D = y_j(\delta_{ij} - y_j) \text{ with } \delta_{ij} = 1 \text{ if } i = j \text{, and } \delta_{ij} = 0 \text{ otherwise} => true true refuted
\D = y_j(\delta_{ij} - y_j) \text{ since } \delta_{ij} = 1 \text{ for } i = j, \quad \delta_{ij} = 0 \text{ for } i \ne j => true true refuted
\D = y_j(\delta_{ij} - y_j) \text{ where } \delta_{ij} = 1 \text{ if } i = j => true invalid
\D = y_j(\delta_{ij} - y_j) \quad (\text{where } \delta_{ij} = 1 \text{ if } i = j) => true invalid
\D = -y_i y_j \text{ where } \delta_{ij} = 0, \; i \ne j => true invalid
\D = y_i(\delta_{ij} - y_j) \text{ where } \delta_{ij} = 1 \text{ if } i = j => true true
\D = 7 \text{ where } \delta_{ij} = 1 \text{ if } i = j => true refuted
\D &= y_i(\delta_{ij} - y_j) \text{ where } \delta_{ij} = 1 \text{ if } i = j \text{ and } \delta_{ij} = 0 \text{ if } i \ne j \\ &= y_i \delta_{ij} - y_i y_j \\ &= y_i - y_i y_j => true true true true refuted
\delta_{i1} = 0 \text{ since } \delta_{1i} = 0 \text{ for } i = 2, \dots, n => true invalid
\delta_{i1} = 0 \text{ since } \delta_{1i} = 0, \quad i = 2, \dots, n => true true
2 a_k = d_k \text{ where } d_k = a_k + a_k \text{ for } k = 1, \dots, n => true
|x| = x \text{ since } x + x = 2x \text{ and } x > 0 => true invalid invalid
|x| = x \text{ if } x > 0, \quad \text{since } x + x = 2x => true true
|x| = x, \quad |2x| = 2x \quad \text{for } x > 0 => true true
\D = y_j(\delta_{ij} - y_j) \text{ where } \delta_{ij} \text{ is } 1 \text{ if } i = j => invalid
\D = y_j(\delta_{ij} - y_j) \text{ since } \text{ if } i = j \text{ then } \delta_{ij} = 1 => invalid true
"""

CASES = r"\D &= y_i(1 - y_i) && \text{if } i = j \\ &= -y_i y_j && \text{if } i \ne j \\ "
COMBINED = r"""
&= \delta_{ij} - y_i y_j && \text{for all } i, j => refuted
&= \delta_{ij} - y_i y_j && \text{for all $i$ and $j$} => refuted
&= \delta_{ij} - y_i y_j && \forall i, j => refuted
&= \delta_{ij} - y_i y_j && \text{in both cases} => refuted
&= \delta_{ij} - y_i y_j && \text{for both cases} => refuted
&= \delta_{ij} - y_i y_j && \text{(combining the two cases)} => refuted
&= \delta_{ij} - y_i y_j && \text{in general} => refuted
&= \delta_{ij} - y_i y_j && \text{so for all } i, j => refuted
\text{In general:} &= \delta_{ij} - y_i y_j => refuted
\intertext{so that in either case} &= \delta_{ij} - y_i y_j => refuted
&= -y_j y_i && \text{for all } i, j => refuted
&= \delta_{ij} - y_i y_j => invalid
&= [i = j] - y_i y_j && \text{(algebra)} => invalid
&= \delta_{ij} - y_i y_j && \forall i => invalid
&= \delta_{ij} - y_i y_j && \text{altogether} => invalid
&= \delta_{ij} - y_i y_j && \text{for } i, j = 1, \dots, n => invalid
&= y_i(\delta_{ij} - y_j) && \text{for all } i, j => true
&= y_i(\delta_{ij} - y_j) && \text{in both cases} \\ &= y_i \delta_{ij} - y_i y_j \\ &= -y_i y_j => true true refuted
&= y_i(\delta_{ij} - y_j) && \text{altogether} => true
&= y_i(\delta_{ij} - y_j) => true
&= y_i(\delta_{ij} + y_j) => refuted
&= -y_j y_i => true
&= -y_j y_i && \text{commuting} => true
&= -y_j y_i && \text{for all } x => true
&= -y_j y_i && \text{for all } i \ne j => true
&= -y_j y_i \\ &= \delta_{ij} - y_i y_j => true invalid
"""

GENERAL = r"""
\D &= y_i(1 - y_i) && i = j \\ \D &= -y_i y_j && i \ne j \\ &= \delta_{ij} - y_i y_j => true true invalid
\D &= y_i(1 - y_i) && i = j \\ \D &= -y_i y_j && i \ne j \\ &= \delta_{ij} - y_i y_j && \forall i, j => true true refuted
\D &= y_i(1 - y_i) && i = j \\ &= y_i y_j && i \ne j \\ &= y_i(\delta_{ij} - y_j) && \text{in both cases} => true refuted true
\D &= y_i(1 - y_i) && i = j \\ &= y_i(\delta_{ij} - y_j) && i \ne j \\ &= \delta_{ij} - y_i y_j => true true true
\max(0, x) &= x && x \ge 0 \\ &= 0 && x < 0 \\ &= x + |x| => true true invalid
\max(0, x) &= x && x \ge 0 \\ &= 0 && x < 0 \\ &= (x + |x|)/2 => true true true
\max(0, x) &= x && x \ge 0 \\ &= 0 && \text{otherwise} \\ &= x + |x| && \forall x \in \mathbb{R} => true true refuted
|x| &= x && \text{if } x > 0 \\ &= 2x - x && \text{for all } x => true invalid
|x| &= x && \text{if } x > 0 \\ &= \sqrt{x^2} && \text{in general} => true true
|xu| &= |x| u && u > 0 \\ &= xu && x > 0 \\ &= -xu && x \le 0 \\ &= u \sqrt{x^2} && \text{in both cases} => true true true true
\delta_{kj} &= \delta_{jk} && k = 1, \dots, n \\ &= 1 && \text{if } k = j \\ &= 0 && \text{if } k \ne j \\ &= [k = j] && \text{in general} => true true true true
|x| &= x && \text{if A is nice} \\ &= \sqrt{x^2} => invalid invalid
"""

BARE = r"""
\D &= y_i(1 - y_i), & i = j \\ \D &= -y_i y_j, & i \ne j => true true
\D &= y_i(1 - y_i) && j = i \\ &= -y_i y_j && \text{otherwise} => true true
\D &= y_i(1 + y_i) && i = j \\ &= y_i y_j && i \ne j => refuted refuted
\D = y_i(1 - y_i), \quad i = j => true
\D = y_i(1 - y_i) \quad \text{(quotient rule)}, \quad i = j => true
\delta_{ic} = 1, \quad c = i => true
\delta_{i1} = 1, \quad i = 1 => true
\delta_{in} = 1, \quad i = n => true
\delta_{ij} = 0, \quad i = j + 1 => true
\delta_{ij} = 1, \quad i = 1, \quad j = 1 => true
i = j: \quad \D = y_i(1 - y_i) => true
i = j, \quad \D = y_i(1 - y_i) => true
i \ne j: \quad \D = -y_i y_j => true
i \ne j: \quad \D = y_i y_j => refuted
i = j: \quad \D &= y_i(1 - y_i) \\ i \ne j: \quad &= -y_i y_j => true true
x > 0: \quad |x| = x => true
x > 0: \quad |x| = -x => refuted
x > 0, u > 0: \quad |xu| = xu => true
x = 0: \quad |x| = -x => true
x + u = 0: \quad |x| = |u| => invalid invalid
|x| = -x, \quad x = 0 => invalid invalid
|x| = -x, \quad t = x => refuted refuted
\delta_{ij} = 1 \text{ and } i = j => invalid invalid
\delta_{ij} = 1 \text{ where } i = j => invalid invalid
x + x = 2x, \quad k = 2 \\ k x = 2x => true true
x > 0: |x| = x, \qquad x < 0: |x| = -x => true true
x > 0: |x| = x, \qquad x < 0: |x| = x => true refuted
|x| = x \text{ if } x > 0: \quad \sqrt{x^2} = x => invalid true
\delta_{ij} = 1, \quad i = j = 1 => true
|xu| = xu, \quad x, u > 0 => true
i = j => refuted
i = 1, \quad j = 1 => refuted refuted
"""

WORDS = r"""
\D = y_i(1 - y_i) \quad \text{(quotient rule) if } i = j => true
\D = y_i(1 + y_i) \quad \text{(quotient rule) if } i = j => refuted
\D = y_i(1 - y_i) \quad \text{(by the quotient rule, for $i = j$)} => true
\text{Case 1: } i = j: \quad \D = y_i(1 - y_i) => true
\text{Case } i = j: \quad \D = y_i(1 - y_i) => true
\text{Case 2: } i \ne j, \quad \D = -y_i y_j => true
\text{Case 1 ($i = j$):} \quad \D = y_i(1 - y_i) => true
\D = y_i(1 - y_i) \quad \text{(case $i = j$)} => true
\D = y_i(1 - y_i) \quad \text{in the case } i = j => true
\text{Case 1: } \D = y_i(1 - y_i) => refuted
&\text{Case 1: } i = j \\ \D &= y_i(1 - y_i) \\ &\text{Case 2: } i \ne j \\ \D &= -y_i y_j => true true
&\text{if } i = j: \\ \D &= y_i(1 - y_i) \\ \delta_{ij} &= 1 \\ &\text{if } i \ne j: \\ \D &= y_i y_j => true invalid refuted
\text{Hence for } i = j: \quad \D = y_i(1 - y_i) => true
\text{Hence, for } i = j, \quad \D = -y_i y_j => refuted
\D = y_i(1 - y_i) \quad \text{fails for } i = j => invalid invalid
x^2 = 0 \quad \text{as happens for } x = 0 => invalid invalid
\sqrt{x^2} = x \quad \text{(square root) if } x > 0 => true
\sqrt{x^2} = x \quad \text{by definition, for } x > 0 => true
\sqrt{x^2} = x \quad \text{by definition, for } x < 0 => refuted
|xu| = xu \quad \text{by definition, for } x, u > 0 => true
\text{Similarly, for } x < 0, \quad |x| = -x => true
\text{Similarly for $x < 0$:} \quad |x| = x => refuted
x = x \\ \text{Similarly for } u + u = 3u => true invalid
x = x \quad \text{(product rule) for } u u = u^3 => invalid true
\text{Similarly, for } u: \quad u + u = 2u => invalid
\sum_{k=0}^\infty x^k = \frac{1}{1-x} \quad \text{converges for } |x| < 1 => true
\sum_{k=0}^\infty x^k = \frac{1}{1-x} \quad \text{diverges for } |x| < 1 => invalid
|x| = x \quad \text{but not, of course, if } x > 0 => invalid
|x| = x \quad \text{by definition, only if } x > 0 => invalid
|x| = x \quad \text{by definition, even if } x > 0 => invalid
|x| = x \quad \text{since $|u| = u$, for } x > 0 => skipped invalid
x + x = 2x \quad \text{chain rule, for the outer function} => true
"""

POSITIVE = r"|x| &= x && \text{if } x > 0 \\ "
OTHERWISE = r"""
&= -x && \text{elsewhere} => true
&= x && \text{elsewhere} => refuted
&= -x && \text{in all other cases} => true
&= x && \text{(everywhere else)} => refuted
&= -x && \text{if not} => true
&= -x && \text{by definition, otherwise} => true
\text{otherwise } |x| &= -x => true
\intertext{and otherwise} &= -x => true
\intertext{and otherwise} &= x => refuted
&= -x \intertext{otherwise.} => true
\intertext{and for $x < -10$} &= -x => true
\intertext{Similarly, for $x < 0$ we have} |x| &= x => refuted
\intertext{and for negative values} &= x => invalid
&= -x && \text{on the left} => invalid
&= x && \text{on the left} => invalid
&= x && \text{(negative side)} => invalid
&= 7 && \text{on the left} => refuted
&= \sqrt{x^2} && \text{on the left} => true
|x| &= -x && \text{on the left} => invalid
&= 2x - x && \text{(trivial)} => true
&= 2x - x && \text{by the positive sign} => true
&= 2x - x && \text{product rule} => true
&= 2x - x \\ &= x && \text{as it were} \\ &= x + 0 && \text{magic} => true true true
&= x \\ &\text{in general} \\ u &= u => refuted true
\intertext{which we write as} &= 2x - x => true
"""


# Whole passages, of which the last step counts.
FIRST = r"$$\D = y_i(1 - y_i) \text{ if } i = j$$ "
PROSE = rf"""
{FIRST} Otherwise, for $i \ne j$, $$= y_i(1 - y_j)$$ => invalid
{FIRST} Otherwise, $$= -y_i y_j$$ => invalid
{FIRST} which simplifies to $$= y_i - y_i y_j$$ => true
{FIRST} If we expand this, $$= y_i - y_i^2$$ => true
{FIRST} Otherwise, $$\D = -y_i y_j$$ => invalid
{FIRST} Otherwise, $$\D = y_i y_j$$ => refuted
If $i = j$, $$\D = y_i(1 - y_i)$$ => invalid
If $i = j$, $$\D = y_i(1 + y_i)$$ => refuted
Case 1: $i = j$. Then $$\D = y_i(1 - y_i)$$ => invalid
We saw that $i = j$. Then $$\D = y_i(1 - y_i)$$ => invalid
If $i = j$, $$\D = y_i(1 - y_i)$$ Otherwise, $$\D = -y_i y_j$$ => invalid
If $i = j$, $$\D = y_i(1 - y_i)$$ Also, $$\D = y_i(1 - y_j)$$ => refuted
$$\D = -y_i y_j \text{{ if }} i != j$$ => true
$$\D = -y_i y_j, \quad i!=j$$ => true
$$n!=n(n-1)!$$ => true
$$|x| = x \text{{ if }} x > 0 \quad \text{{(0 otherwise)}}$$ => invalid
"""
LABELLED = r"""
&= @ && \text{(since $i \ne j$)}
&= @ && \text{(other classes)}
&\overset{i \ne j}{=} @
&= @ \tag{$i \ne j$}
&= @ \tag{otherwise}
"""
LAYERS = r"""<!-- derivcheck
let: {L: size, l: 1..L, w(l): real, x: real}
define: {a(0): x, z(l): w(l)*a(l-1), a(l): tanh(z(l)), a(L): z(L), C: a(L)^2}
-->
$$\newcommand{\D}[1]{\frac{\partial C}{\partial #1}}$$
"""
RANGED = r"""
a^{(l+1)} = \tanh(z^{(l+1)}), \quad l = 0, \dots, L-1 => refuted
z^{(l+1)} = w^{(l+1)} a^{(l)}, \quad l = 0, \dots, L-1 => true
\D{a^{(l)}} = w^{(l+1)} \D{z^{(l+1)}}, \quad l = L-1, \dots, 0 => true
\D{w^{(l)}} = a^{(l-1)} \D{z^{(l)}}, \quad l = L, \dots, 0 => invalid
\D{a^{(l)}} = \begin{cases} w^{(l+1)} \D{z^{(l+1)}} & l < L \\ 2 a^{(l)} & l = L \end{cases} => true
\D{a^{(l)}} = \begin{cases} w^{(l+1)} \D{z^{(l+1)}} & l < L \\ 2 a^{(l+1)} & l = L \end{cases} => invalid
"""


def last_verdict(notes):
    verdict = judge_step(read_steps(load_text(notes, "notes.md")).steps[-1]).verdict
    return "true" if verdict in ("proved", "tested") else verdict


def judged(display):
    reading = read_steps(load_text(f"{TOP}$${display}$$", "notes.md"))
    assert not reading.errors
    return [judge_step(step) for step in reading.steps]


def table(text, before="", verdicts=""):
    rows = [row.split(" => ") for row in text.strip().splitlines()]
    return [(before + display, verdicts + expected) for display, expected in rows]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        *(row for text in (ASIDES, GENERAL, BARE, WORDS) for row in table(text)),
        *table(COMBINED, CASES, "true true "),
        *table(OTHERWISE, POSITIVE, "true "),
    ],
)
def test_the_verdicts_of_a_display(display, expected):
    names = {"proved": "true", "tested": "true"}
    assert " ".join(names.get(found.verdict, found.verdict) for found in judged(display)) == expected


@pytest.mark.parametrize(("passage", "expected"), table(PROSE))
def test_text_that_may_set_a_case_is_neither_assumed_nor_ignored(passage, expected):
    assert last_verdict(TOP + "\n" + passage.replace("$$", "\n$$\n")) == expected


@pytest.mark.parametrize("value", ["y_i(1 - y_j)", "-y_i y_j"])
@pytest.mark.parametrize("row", LABELLED.strip().splitlines())
def test_a_label_may_name_another_case(row, value):
    display = r"\D &= y_i(1 - y_i) && \text{if } i = j \\ " + row.replace("@", value)
    assert judged(display)[-1].verdict == "invalid"


@pytest.mark.parametrize(("display", "expected"), table(RANGED))
def test_a_written_range_leaves_the_families_as_declared(display, expected):
    assert last_verdict(f"{LAYERS}$${display}$$") == expected


@pytest.mark.parametrize(
    ("display", "cause"),
    [
        (CASES + r"&= \delta_{ij} - y_i y_j", "may be meant in general"),
        (POSITIVE + r"&= x && \text{on the left}", "a remark may name another case"),
        (r"|x| = x \text{ since } |2x| = 2x \text{ if } x > 0", "only if `x > 0`"),
    ],
)
def test_the_message_names_the_cause(display, cause):
    assert cause in judged(display)[-1].message
