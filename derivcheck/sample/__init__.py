"""Looks for a counterexample by evaluating a claim at points. It shares no rule with the prover.

    Sampler(claim).search().counterexample  # for `sum(a)^2 = sum(a^2)`: n = 2, a = [1, 1]

`numbers` is the arithmetic, `evaluate` gives a term its value at a point, and `search` chooses the points.
Seeds are fixed and work is counted, so the findings depend on the claim alone.
"""

from derivcheck.sample.sampler import Findings, Sampler, Screen

__all__ = ["Findings", "Sampler", "Screen"]
