"""Both engines, run in full, agree on every claim of every case; and a wrong proof would not go unseen."""

import gc
import json
from contextlib import suppress
from functools import cache, partial

import pytest
from marks import FILES, ROOT, name_of, unmarked

from derivcheck.discourse.reader import read_steps
from derivcheck.judge import claims as engines
from derivcheck.judge.claims import EnginesDisagree, audit
from derivcheck.judge.steps import judge_step
from derivcheck.prove import Proof
from derivcheck.run import workers
from derivcheck.sample import Sampler
from derivcheck.sources.load import load

SHIPPED = sorted(path for path in (ROOT / "derivations").iterdir() if path.suffix in (".yaml", ".md"))
LET = "let:\n  n, m: size\n  i, j: 1..n\n  x: real\n  a: real[n]\n"


def prove_everything(claim):
    return Proof(True)


class ReplayingSampler:
    """A sampler's findings depend on its claim and on the calls so far, so each history is run only once."""

    def __init__(self, claim, known):
        self.claim, self.known, self.sampler = claim, known, Sampler(claim)
        self.history, self.skipped = (), []

    def __getattr__(self, method):
        return partial(self.call, method)

    def call(self, method):
        self.history += (method,)
        self.skipped.append(method)
        key = self.claim, self.history
        if key not in self.known:
            while self.skipped:
                self.known[key] = getattr(self.sampler, self.skipped.pop(0))()
        return self.known[key]


@pytest.fixture
def claims_of(monkeypatch):
    """All that the judge is asked about a step: each reading, with and without its premises.

    The audit that follows need not repeat a proof or a search that the judge has run in full.
    """
    claims, known = [], {}

    def recording(claim):
        claims.append(claim)
        return ReplayingSampler(claim, known)

    def asked(step):
        claims.clear()
        judge_step(step)
        return list(dict.fromkeys(claims))

    monkeypatch.setattr(engines, "Sampler", recording)
    monkeypatch.setattr(engines, "prove", cache(engines.prove))
    return asked


@pytest.fixture(autouse=True)
def rare_collections():
    """As in the command: a search makes millions of short-lived numbers."""
    before = gc.get_threshold()
    gc.set_threshold(100_000)
    yield
    gc.set_threshold(*before)


def disagrees(claim):
    with suppress(EnginesDisagree):
        audit(claim)
        return False
    return True


@pytest.mark.parametrize("path", FILES + SHIPPED, ids=name_of)
def test_the_engines_agree_and_would_not_if_a_wrong_step_were_proved(path, tmp_path, monkeypatch, claims_of):
    copy, marks = unmarked(path, tmp_path)
    asked = [(step.position.line, step, claims_of(step)) for step in read_steps(load(copy)).steps]
    assert [line for line, _, claims in asked if any(map(disagrees, claims))] == []

    wrong = {line for line, mark in marks.items() if mark.kind == "wrong"}
    wrong |= {line for line, step, _ in asked if step.line.expect == "refuted"}
    wrong -= {line for line, step, _ in asked if step.relation == "~="}  # no proof is sought for digits
    monkeypatch.setattr(engines, "prove", prove_everything)
    assert {line for line, _, claims in asked if line in wrong and any(map(disagrees, claims))} == wrong


@pytest.mark.skipif(workers.START_METHOD != "fork", reason="only a forked worker inherits a patch")
@pytest.mark.parametrize(
    "step",
    [
        "sum(1, k=1..n) = n + (n-1)*(n-2)*(n-3)",
        "sum(a[k], k=1..n) = sum(a[k], k=1..min(n, 3))",
        "sum((1/a[k] if a[k] != 0 else 0) * a[k], k=1..n) = n",
        "sum(a[k+1] - a[k], k=i..j-1) = a[j] - a[i]",
        "sign(x)^2 = 1",
        "sum(delta(i, k), k=1..m) = 1",
    ],
)
def test_a_wrong_proof_of_what_holds_at_a_glance_exits_with_3(project, derivcheck, monkeypatch, step):
    monkeypatch.setattr(engines, "prove", prove_everything)
    run = derivcheck(
        "verify", project("a.yaml", f"{LET}steps:\n  - {step}\n"), "--format", "json", "--no-cache"
    )
    (result,) = json.loads(run.out)["steps"]
    assert (run.status, result["passed"]) == (3, False)
    assert "a proof was found" in result["message"]
