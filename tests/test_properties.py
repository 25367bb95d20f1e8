"""The engines agree, names and order mean nothing, a wrong rule is caught, and output is reproducible."""

import os
import random
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from benchmarks.corpus import corpus
from derivcheck import terms
from derivcheck.discourse.reader import read_steps
from derivcheck.judge.claims import EnginesDisagree
from derivcheck.judge.steps import judge_step
from derivcheck.prove import prove
from derivcheck.prove.normalize import elementary, sums
from derivcheck.prove.symbolic import derivatives
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.sample import Sampler
from derivcheck.sources.load import load_text
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, map_children
from derivcheck.terms import Apply, Array, Diff, symbols_of
from derivcheck.text import Text

CASES = Path(__file__).parent / "cases"
LET = {"n": "size", "i": "1..n", "j": "1..n", "x": "real", "p": "positive", "a": "real[n]", "b": "real[n]"}
LET |= {"A": "real[n, n]", "f": "function"}
DEFINE = {"s": "sum(a[k] * b[k], k=1..n)", "u": "x * s + p", "z": "A @ a + b"}
# `S` and `V` stand for any scalar and any vector.
LEAVES = {"S": "x x p a[i] a[j] A[i,j] s u 2", "V": "a a b z"}
FORMS = {
    "S": "S+S S-S S*S S*S S/(1+S^2) S^3 p^sin(S) exp(sin(S)) log(1+S^2) sqrt(p+S^2) cos(S) tan(sin(S))"
    " tanh(S) atan(S) erf(S) sinh(cos(S)) cosh(cos(S)) abs(S+x) max(S,x^2) f(S) V.T@V sum(V) V[j] det(A)*S"
    " logsumexp(V) prod(V[k],k=1..n) tr(inv(A))*S",
    "V": "V+V V*V S*V A@V A.T@V sigmoid(V) softmax(V) f(V)",
}
TARGETS = ["x", "p", "a[i]", "b[j]", "A[i,j]", "s", "z[i]"]


def only_step(text):
    (step,) = read_steps(load_text(text, "property.yaml")).steps
    return step


def step_of(line):
    return only_step(yaml.safe_dump({"let": LET, "define": DEFINE, "steps": [line]}))


def term(rng, kind="S", depth=3):
    if not depth:
        return rng.choice(LEAVES[kind].split())
    form = rng.choice(FORMS[kind].split())
    return re.sub("[SV]", lambda hole: f"({term(rng, hole[0], rng.randrange(depth))})", form)


def opened(part, known):
    """Without the names that the prover makes up for the derivatives of definitions, which have no ranges."""
    if isinstance(part, terms.Ref) and part.symbol not in known.symbols:
        return opened(part.symbol.clauses[0].value.at(*part.indices), known)
    return terms.map_children(part, lambda child: opened(child, known))


def against_the_provers_derivative(line):
    """The sampler's findings on `diff(…) =` what the prover makes of it."""
    claim = step_of(f"{line} = 0").claim
    assert isinstance(claim.left.body, Diff)
    known = Definitions(symbols_of(*claim.terms))
    slope = derivatives.Derivatives(known, False).resolved(claim.left.body)
    return Sampler(replace(claim, right=Array((), opened(slope, known)))).glance()


@pytest.mark.parametrize("seed", range(100))
def test_the_engines_agree_on_a_derivative(seed):
    rng = random.Random(seed)
    target = rng.choice(TARGETS)
    # The target stands in the term, or most derivatives would be 0.
    line = f"diff({term(rng).replace('(x)', f'({target})')} + {target} * ({term(rng, depth=2)}), {target})"
    findings = against_the_provers_derivative(line)
    assert findings.held and not findings.counterexample, line


def test_that_comparison_notices_a_wrong_slope(monkeypatch):
    wrong_slope(monkeypatch)
    assert against_the_provers_derivative("diff(cos(u), x)").counterexample


def renamed(problem, rng):
    """Each declared name becomes a new one, in a new alphabetical order."""
    context = problem.context
    names = [*context.declared, *context.defined]
    new = {
        name: f"q{number}" for name, number in zip(names, rng.sample(range(1000), len(names)), strict=True)
    }

    def change(text):
        return re.sub(r"(?<![^.]\.)\b[^\W\d]\w*", lambda word: new.get(word[0], word[0]), text)

    let, define = (tuple((change(a), change(b)) for a, b in pairs) for pairs in (context.let, context.define))
    context = replace(context, let=let, define=define, assume=tuple(map(change, context.assume)))
    return replace(problem, context=context, left=change(problem.left), right=change(problem.right))


def reordered(problem, rng):
    def swapped(node):
        node = map_children(node, swapped)
        if isinstance(node, Binary) and node.op in ("+", "*") and rng.random() < 0.7:
            return Binary(node.op, node.right, node.left)
        return node

    def change(text):
        return to_plain(swapped(parse_expression(Text(text))))

    def shuffled(items):
        return tuple(rng.sample(items, len(items)))

    context = problem.context
    define = shuffled([(key, change(body)) for key, body in context.define])
    context = replace(context, let=shuffled(context.let), define=define, assume=shuffled(context.assume))
    return replace(problem, context=context, left=change(problem.left), right=change(problem.right))


def verdict_of(problem):
    return judge_step(only_step(problem.as_yaml())).verdict


def test_names_and_order_change_no_verdict():
    rng, seen = random.Random(1), set()
    for problem in rng.sample(corpus(), 40):
        seen.add(verdict := verdict_of(problem))
        for changed in (renamed(problem, rng), reordered(problem, rng)):
            assert verdict_of(changed) == verdict, changed.as_yaml()
    assert {"proved", "refuted"} <= seen


def wrong_slope(patch):
    right = derivatives.slope_of
    patch.setattr(
        derivatives, "slope_of", lambda name, x: Apply("sin", x) if name == "cos" else right(name, x)
    )


def wrong_normal_form(patch):
    patch.setitem(elementary.NORMAL_FORMS, "cosh", lambda case, x: elementary.apply(case, "sinh", x))


def wrong_on_one_side(patch):
    patch.setitem(elementary.NORMAL_FORMS, "abs", lambda case, x: x)


def wrong_sum_rule(patch):
    """A summand that does not hold the index is counted once."""
    right = sums.closed_form
    patch.setattr(sums, "closed_form", lambda case, k, body: right(case, k, body) if body else sums.ONE)


@pytest.mark.parametrize(
    ("plant", "line"),
    [
        (wrong_slope, "diff(cos(u), x) = s * sin(u)"),
        (wrong_normal_form, "cosh(x) + sinh(x) = 2*sinh(x)"),
        (wrong_on_one_side, "abs(x) = x"),
        (wrong_on_one_side, "abs(a[i] * b[j]) = a[i] * b[j]"),
        (wrong_sum_rule, "sum(a[k] + x, k=1..n) = sum(a) + x"),
    ],
)
def test_a_planted_wrong_rule_never_lets_a_false_step_pass(monkeypatch, plant, line):
    assert not prove(step_of(line).claim).complete
    plant(monkeypatch)
    step = step_of(line)
    assert prove(step.claim).complete, "the planted rule must fool the prover"
    with suppress(EnginesDisagree):
        assert judge_step(step).verdict == "refuted"


def test_the_output_is_the_same_under_any_hash_seed_and_number_of_workers():
    def output(seed, jobs):
        files = ["1-indices/traps.yaml", "3-notes/softmax.md", "4-code/layers.yaml"]
        command = [
            sys.executable,
            "-m",
            "derivcheck",
            "verify",
            "--no-cache",
            "--format",
            "json",
            "--jobs",
            jobs,
        ]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run([*command, *files], cwd=CASES, env=environment, capture_output=True).stdout

    first = output("0", "1")
    assert all(word in first for word in (b'"verdict": "proved"', b'"counterexample": {', b'"fix": "'))
    assert output("1", "3") == first and output("2024", "2") == first
