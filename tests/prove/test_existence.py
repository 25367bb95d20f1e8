"""The prover by itself does not take a mean to exist, even where the sampler would stop the step."""

from __future__ import annotations

import pytest

from derivcheck.discourse.reader import read_steps
from derivcheck.prove import CONVERGES, Proof, prove
from derivcheck.sources.load import load_text

DECLARED = """
let:
  a, b: positive
  Z: normal(0, 1)
  B: binomial(20, 1/2)
  V(k=1..3): normal(0, 1)
assume:
  - independent(V)
"""


def proof_of(step: str) -> Proof:
    (read,) = read_steps(load_text(f"{DECLARED}steps: |\n  {step}\n")).steps
    return prove(read.claim)


@pytest.mark.parametrize(
    "step",
    [
        "E(V(1)/V(2)) = 0",
        "0 = E(V(1)*exp(V(2)^2))",
        "0 = E(V(1)*exp(V(2)^2) | V(3))",
        "E(log(Z + 40)) <= log(40)",
        "E(log(10^9 + y), y ~ normal(0, 1)) <= log(10^9)",
        "E(a*B/(a*B)) = 1",
    ],
)
def test_a_mean_with_no_value_is_not_proved(step: str) -> None:
    assert not proof_of(step).complete


def test_an_integrand_that_may_lack_a_value_is_a_proviso() -> None:
    assert CONVERGES in proof_of("KL(uniform(0, a), uniform(0, b)) = log(b/a)").provided


@pytest.mark.parametrize(
    "step",
    [
        "KL(uniform(0, a), uniform(0, 2*a)) = log(2)",
        "KL(exponential(a), exponential(b)) = log(a/b) + b/a - 1",
    ],
)
def test_one_that_has_a_value_throughout_is_not(step: str) -> None:
    proof = proof_of(step)
    assert proof.complete and not proof.provided
