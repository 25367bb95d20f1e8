"""How lines become steps: chains, positions, resuming after a slip, options and readings."""

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.sources.load import load_text
from derivcheck.syntax.print import to_plain

LET = "let:\n  n: size\n  x, y: real\n  p: positive\n  v: real[n]\n  A: real[n, 2]\n"


def steps(*lines):
    reading = read_steps(load_text(LET + "steps:\n" + "".join(f"  - {line}\n" for line in lines)))
    assert not reading.errors
    return reading.steps


def test_derivations_share_the_files_code_unless_they_declare_something():
    derivations = "- steps: [z = 2*x]\n" * 2 + "- {define: {x: y}, steps: [z = 2*y]}\n"
    found = read_steps(load_text(f"{LET}python: z = 2 * x\nderivations:\n{derivations}")).steps
    assert found[0].scope is found[1].scope
    assert [judge_step(step).verdict for step in found] == ["proved"] * 3


def claims(*lines):
    return [
        "skipped"
        if s.skip
        else "invalid"
        if s.error
        else f"{to_plain(s.left)} {s.relation} {to_plain(s.right)}"
        for s in steps(*lines)
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["x", "= y <= p", "1 < 2"], ["x = y", "y <= p", "1 < 2"]),
        (["x", "y = p", "n"], ["invalid", "y = p", "invalid"]),
        (["= x", "= y"], ["invalid", "x = y"]),
        (["x", "= (y", "= p"], ["invalid", "x = p"]),
        (["x", "= zz", "= p"], ["invalid", "x = p"]),
        (["x", "= v + A", "= p"], ["invalid", "x = p"]),
        (["x", "= ?", "= p"], ["invalid", "x = p"]),
        (["zz", "= x", "= y"], ["invalid", "x = y"]),
        (["x +", "= x", "= y"], ["invalid", "x = y"]),
        (["1 = 1", "x = 2*(x", "= y"], ["1 = 1", "invalid", "x = y"]),
        (["1 = 1", "x + ( = y", "= p"], ["1 = 1", "invalid", "invalid"]),
        (["x = y = p + = 1"], ["x = y", "invalid", "y = 1"]),
        (["x", "< zz", "= y"], ["invalid", "x < y"]),
        (["x", "<= zz", "< y"], ["invalid", "x < y"]),
        (["x", "<= zz", "'>= y'"], ["invalid", "invalid"]),
        (["x", "~= y", "= p"], ["skipped", "y = p"]),
        (["x", "≈ O(y)", "= p"], ["skipped", "invalid"]),
        (["v", "= v.T", "= 2*v.T/2"], ["invalid", "v.T = 2*v.T/2"]),
        (["A", "{step: = a sketch, skip: not now}", "= A"], ["skipped", "A = A"]),
        ([r"$v \in \mathbb{R}^n$", "= v"], ["v in real[n]", "v = v"]),
        ([r"$A \in \mathbb{R}^{2 \times n}$"], ["invalid"]),
        ([r"$x := y$"], ["invalid"]),
        ([r"$x = y, \qquad p = 1$"], ["x = y", "p = 1"]),
        (["x", r'"= \frac{x}{1}"', "= y"], ["invalid", "x = y"]),
    ],
)
def test_what_each_step_claims(lines, expected):
    assert [claim.replace(" ", "") for claim in claims(*lines)] == [c.replace(" ", "") for c in expected]


def test_a_step_stands_at_its_relation_sign():
    found = steps("zz", "= y <= p", "x = (y")
    assert [(step.position.line, step.position.column) for step in found] == [(9, 5), (9, 9), (10, 7)]
    assert found[0].error.position.line == 8


def test_the_domain_is_that_of_the_first_line_with_a_meaning():
    assert [judge_step(step).verdict for step in steps("log(x)", "= log(abs(x))", "= log(x)")][1] != "refuted"
    assert [judge_step(step).verdict for step in steps("zz", "= log(abs(x))", "= log(x)")][1] == "refuted"


def test_an_assumption_holds_from_where_it_stands():
    before, after = steps("abs(x) = x", "assume: x > 0", "abs(x) = x")
    assert (len(before.claim.assumptions), len(after.claim.assumptions)) == (0, 1)


def test_what_is_said_of_a_first_line_goes_to_its_step():
    first, second = steps("{step: zz, expect: invalid, why: a slip}", "= x", "= x")
    assert (first.line.expect, first.line.why, second.line.expect) == ("invalid", "a slip", None)


def test_an_open_line_never_passes():
    [step] = steps("{step: 'x + x = ?', trust: me}")
    assert step.is_open and judge_step(step).verdict == "invalid"


def test_two_readings_must_agree():
    differing, agreeing = (judge_step(step) for step in steps(r"$\ln p \, y = y \ln p$", r"$\ln p \, y = 5$"))
    assert differing.verdict == "invalid" and "refuted" in differing.message
    assert differing.message.count("ln(") == 4
    assert agreeing.verdict == "refuted"


def test_code_that_cannot_be_parsed_spoils_its_own_derivation_only():
    text = LET + "derivations:\n  - python: 'z = ('\n    steps: [x = x]\n  - steps: [x = x]\n"
    assert [bool(step.error) for step in read_steps(load_text(text)).steps] == [True, False]


def test_a_shared_declaration_that_cannot_be_read_is_reported_once():
    text = "let:\n  x: real[\nderivations:\n  - steps: [1 = 1]\n  - steps: [2 = 2]\n"
    assert [error.position.line for error in read_steps(load_text(text)).errors] == [2]


@pytest.mark.parametrize("line", ["x in real = 2*", "x = x in real = 2*"])
def test_an_unreadable_line_that_also_claims_a_shape_is_invalid(line):
    assert [judge_step(step).verdict for step in steps(line)] == ["invalid"]
