"""Gibbs' inequality, for a divergence as it is written, whatever its closed form.

The integral of `q * log(q / p)` is at least that of `q - p`, which is 0 for two densities.
"""

from __future__ import annotations

from derivcheck.prove.algebra.atoms import Integral
from derivcheck.prove.algebra.polynomials import deep_atoms
from derivcheck.prove.facts.case import NONNEGATIVE, POSITIVE, Case, Environment
from derivcheck.prove.facts.signs import holds
from derivcheck.terms import MINUS_ONE, Apply, Mul, Pow, Reduce, Term, minus


def is_divergence(case: Case, term: Term, env: Environment) -> bool:
    """Whether it is such an integral, and so at least 0."""
    match term:
        case Reduce("integral", axis, Mul((weight, Apply("log", Mul((own, Pow(other, power))))))):
            low, high = (case.translate(end, env) for end in (axis.low, axis.high))
        case _:
            return False
    if power is not MINUS_ONE or not holds(case, high - low, POSITIVE):
        return False
    inner = {**env, axis.var: case.index(low, high, *env.values(), real=True).poly}
    density = case.translate(weight, inner)
    if density != case.translate(own, inner) or not holds(case, density, POSITIVE):
        return False
    excess = case.translate(Reduce("integral", axis, minus(own, other)), env)
    return holds(case, excess, NONNEGATIVE) and not any(isinstance(a, Integral) for a in deep_atoms(excess))
