"""The prover by itself, without the sampler's veto."""

import itertools
import random
from pathlib import Path

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.prove import prove
from derivcheck.sources.load import load, load_text
from derivcheck.terms.linear import bounds

CASES = Path(__file__).parents[1] / "cases"
LET = """\
let:
  n, L: size
  i, j: 1..n
  l: 1..L
  x, y: real
  a: real[n]
  v(l): real
define:
  h(0): x
  h(l): h(l-1) + v(l)
"""


def proof(step, *assumptions):
    assumed = "".join(f"  - {assumption}\n" for assumption in assumptions)
    text = f"{LET}{'assume:' * bool(assumed)}\n{assumed}steps:\n  - {step}\n"
    (only,) = read_steps(load_text(text)).steps
    return prove(only.claim)


@pytest.mark.parametrize(
    "name",
    ["1-indices/traps.yaml", "2-matrices/layouts.yaml", "traps/ranges.yaml", "traps/exempt-points.yaml"],
)
def test_no_wrong_step_is_proved(name):
    lines = (CASES / name).read_text("utf-8").split("\n")
    wrong = [s for s in read_steps(load(CASES / name)).steps if "# wrong" in lines[s.position.line - 1]]
    assert wrong
    assert [step.position.line for step in wrong if prove(step.claim).complete] == []


def test_only_the_assumptions_that_were_used_are_reported():
    found = proof("a[i] - a[j] = 0", "i = j", "x > 0")
    assert (found.complete, found.assumed) == (True, ("i = j",))


@pytest.mark.parametrize(
    ("step", "provided"),
    [
        ("x + 1 = (x^2 - 1)/(x - 1)", ("x - 1 != 0",)),
        ("v(l+1) - v(l+1) = 0", ("l + 1 <= L",)),
        ("h(l+1) - h(l+1) = 0", ("l + 1 <= L",)),
        ("diff(abs(x), x) = sign(x)", ("x != 0",)),
        ("x = x*(1 + y^2)/(1 + y^2)", ()),
    ],
)
def test_points_that_are_left_out_are_provisos(step, provided):
    found = proof(step)
    assert (found.complete, found.provided) == (True, provided)


def test_assumptions_that_cannot_hold_prove_nothing():
    found = proof("x = y", "i < j", "j < i")
    assert (found.complete, found.vacuous) == (False, True)


def test_an_expansion_that_is_too_large_stops_on_the_budget():
    found = proof("(x + y + a[i] + a[j])^60 = (y + x + a[j] + a[i])^60 + 1")
    assert not found.complete
    assert "budget" in found.reason


def test_bounds_hold_at_every_whole_point():
    generator, box = random.Random(0), range(-3, 4)
    edges = [{name: way, None: 3} for name in "abc" for way in (1, -1)]
    tight = 0
    for _ in range(200):
        form, *rows = ({key: generator.randint(-3, 3) for key in ("a", "b", "c", None)} for _ in range(4))
        points = (dict(zip("abc", at, strict=True)) | {None: 1} for at in itertools.product(box, repeat=3))
        allowed = [p for p in points if all(sum(w * p[k] for k, w in row.items()) >= 0 for row in rows)]
        values = [sum(w * p[k] for k, w in form.items()) for p in allowed]
        low, high = bounds(rows + edges, form)
        assert all(low <= value <= high for value in values)
        tight += bool(values) and (low, high) == (min(values), max(values))
    assert tight > 50
