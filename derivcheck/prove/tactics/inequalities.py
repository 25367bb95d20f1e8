"""Shows that a gap is at least 0, or above 0, by a short search over steps to sufficient claims."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derivcheck.prove.algebra.atoms import Entry
from derivcheck.prove.algebra.polynomials import NOTHING, ONE, Atom, Index, Indices, Poly, deep_atoms
from derivcheck.prove.calculus.sympy_bridge import is_numeric, is_positive_number
from derivcheck.prove.facts.case import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Case,
    Environment,
    Undefined,
)
from derivcheck.prove.facts.guards import split_on_a_guard
from derivcheck.prove.facts.signs import holds, without_known_factors
from derivcheck.prove.normalize.analysis import is_smooth, slope, value_at
from derivcheck.prove.normalize.residuals import simplified
from derivcheck.prove.tactics import conditioning, convexity, integrands, log_determinants, squares
from derivcheck.prove.tactics.equalities import is_zero
from derivcheck.prove.tactics.solving import by_least_value
from derivcheck.prove.tactics.written_signs import written_sign
from derivcheck.terms import Term, minus

MAX_STEPS, MAX_VARIABLES, MAX_TERMS = 4, 3, 24
MAX_POWER = 10**6  # To tell `exp(-10^18)` from a rounding error takes more digits than fit in memory.
# Each yields gaps such that this one is at least 0 if any of them is, and likewise above 0. With its lemma.
STEPS: dict[Callable[[Case, Poly], Iterator[Poly]], str] = {
    convexity.by_monotone_functions: "monotonicity",
    by_least_value: "squares",
    conditioning.by_conditioning: "conditioning",
    conditioning.by_any_distribution: "conditioning",
    squares.by_summands: "inequalities",
    convexity.by_tangents: "convexity",
    integrands.by_integrands: "integrals",
    convexity.by_tangents_of_integrands: "convexity",
    convexity.by_jensen: "convexity",
    log_determinants.by_tangents: "convexity",
    squares.by_completing_squares: "squares",
    squares.by_definite_matrices: "squares",
}


def are_ordered(case: Case, larger: Term, smaller: Term, signs: int, env: Environment, axes: Indices) -> bool:
    """Whether `larger - smaller` is within `signs`, which is POSITIVE or NONNEGATIVE."""
    case.rests_on("inequalities")
    if not written_sign(case, minus(larger, smaller), env) & ~signs:
        return True
    gap = case.translate(larger, env) - case.translate(smaller, env)
    split_on_a_guard(case, gap, deep=True)
    forms = dict.fromkeys((squares.centred(case, gap), gap))
    return (
        any(_is_within(case, form, signs, steps) for steps in range(MAX_STEPS + 1) for form in forms)
        or bool(signs & ZERO)
        and is_zero(case, gap, axes)
    )


def _is_within(case: Case, gap: Poly, signs: int, steps: int) -> bool:
    if holds(case, gap, signs):
        return True
    if is_numeric(gap):
        is_modest = all(-MAX_POWER <= power <= MAX_POWER for monomial in gap.terms for _, power in monomial)
        return is_modest and is_positive_number(case, gap)
    if not steps or len(gap.terms) > MAX_TERMS:
        return False
    key = (_is_within, gap, signs)
    if case.memo.get(key, 0) >= steps:
        return False
    case.memo[key], start = steps, len(case.lemmas)
    for form in dict.fromkeys((gap, without_known_factors(case, simplified(case, gap)))):
        try:
            if holds(case, form, signs) or _by_a_step(case, form, signs, steps - 1):
                case.memo[key] = 0
                return True
        except Undefined:
            continue
    if steps > 1 and _by_derivative(case, gap, signs, steps - 1):
        case.rests_on("monotonicity")
        case.memo[key] = 0
        return True
    case.taken_lemmas(start)
    return False


def _by_a_step(case: Case, gap: Poly, signs: int, steps: int) -> bool:
    start = len(case.lemmas)
    for step, lemma in STEPS.items():
        if any(_is_within(case, other, signs, steps) for other in step(case, gap)):
            case.rests_on(lemma)
            return True
        case.taken_lemmas(start)
    return False


def _variables(gap: Poly) -> list[Atom]:
    """The real entries and variables that the gap is a function of."""
    return [
        atom
        for atom in deep_atoms(gap)
        if atom.free <= gap.free and isinstance(atom, (Index, Entry)) and not atom.is_integer
    ]


def _by_derivative(case: Case, gap: Poly, signs: int, steps: int) -> bool:
    """The gap is at least 0 at some point, and grows on the way from there to the value of a variable."""
    variables = _variables(gap)
    for variable in variables if len(variables) <= MAX_VARIABLES else ():
        for start in (NOTHING, ONE, *(other.poly for other in variables if other is not variable)):
            if variable not in start.free and _grows_from(case, gap, variable, start, signs, steps):
                return True
    return False


def _grows_from(case: Case, gap: Poly, variable: Atom, start: Poly, signs: int, steps: int) -> bool:
    ways = [way for way in (1, -1) if not holds(case, (variable.poly - start) * way, NONPOSITIVE)]
    for way in ways:
        index = case.index(*(start, variable.poly)[::way], gap, real=True)
        try:
            curve = case.rewrite(gap, {variable: index.poly}.get)
        except Undefined:
            return False
        if any(
            index in end.free for atom in deep_atoms(curve) if isinstance(atom, Index) for end in atom.args
        ):
            return False
        if not is_smooth(case, curve, index) or (first := value_at(case, curve, index, start)) is None:
            return False
        # It is the same function only if rebuilding within the interval changed nothing at its end.
        if (last := value_at(case, curve, index, variable.poly)) is None or simplified(case, last - gap):
            return False
        strict = signs == POSITIVE and not _is_within(case, first, POSITIVE, 1)
        if strict and not holds(case, variable.poly - start, NONZERO):
            return False
        rate = slope(case, curve, index) * way
        if not _is_within(case, first, NONNEGATIVE, 1) or not _is_within(
            case, rate, POSITIVE if strict else NONNEGATIVE, steps
        ):
            return False
    return bool(ways)
