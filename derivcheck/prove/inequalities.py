"""Shows the sign of the difference of two sides."""

from __future__ import annotations

from derivcheck.model.terms import Term, minus
from derivcheck.prove.case import ZERO, Environment, Indices
from derivcheck.prove.equalities import are_equal
from derivcheck.prove.guards import split_on_a_guard
from derivcheck.prove.kernel import Kernel
from derivcheck.prove.written import written_sign


def are_ordered(
    case: Kernel, larger: Term, smaller: Term, signs: int, env: Environment, axes: Indices
) -> bool:
    """Whether `larger - smaller` is within `signs`, which is POSITIVE or NONNEGATIVE."""
    if not written_sign(case, minus(larger, smaller), env) & ~signs:
        return True
    above, below = case.translate(larger, env), case.translate(smaller, env)
    if signs & ZERO and are_equal(case, above, below, axes):
        return True
    split_on_a_guard(case, above - below, deep=True)
    return False
