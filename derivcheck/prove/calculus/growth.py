"""Which integrals with no closed form exist, as that of `sigmoid(z) * exp(-z^2)` does.

A bell falls faster than any exponential of a linear form grows.
"""

from __future__ import annotations

from derivcheck.prove.algebra.atoms import Apply, Call, Component, Exp, Group, Guard, Log, Sum
from derivcheck.prove.algebra.polynomials import (
    Atom,
    Index,
    Monomial,
    Number,
    Poly,
    deep_atoms,
    is_natural,
    partition,
    term,
)
from derivcheck.prove.calculus import gaussians
from derivcheck.prove.facts.case import NEGATIVE, NONNEGATIVE, POSITIVE, Case
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import coefficients, exponent_and_rest


def degree(poly: Poly, index: Index) -> Number | None:
    """None unless it is a polynomial in the variable."""
    most: Number = 0
    for monomial in poly.terms:
        total: Number = 0
        for atom, power in (factor for factor in monomial if index in factor[0].free):
            is_bare = atom is index or isinstance(atom, Component)
            own = 1 if is_bare else degree(atom.body, index) if isinstance(atom, Sum) else None
            if own is None or not is_natural(power):
                return None
            total += own * power
        most = max(most, total)
    return most


def bell_and_rest(case: Case, index: Index, monomial: Monomial) -> tuple[Poly, Monomial] | None:
    """The exponent of its bell, if it has one, and its other factors."""
    bell, rest = partition(monomial, lambda a: isinstance(a, Exp) and degree(a.argument, index) in (1, 2))
    exponent = exponent_and_rest(bell)[0]
    if (powers := coefficients(exponent, index)) is not None:
        is_definite = 2 in powers and holds(case, powers[2], NEGATIVE)
    else:
        is_definite = gaussians.quadratic(case, index, exponent) is not None
    return (exponent, rest) if is_definite else None


def is_arbitrary(index: Index, monomial: Monomial) -> bool:
    """Whether an arbitrary function has a say in what it does towards an infinite end."""
    calls = (atom for atom in deep_atoms(term(monomial)) if isinstance(atom, Call))
    return not all(map(is_finite, index.args)) and any(index in call.free for call in calls)


def is_tamed(case: Case, index: Index, monomial: Monomial) -> bool:
    """Whether it is a bell times what grows slowly."""
    found = bell_and_rest(case, index, monomial)
    return found is not None and _is_slow(case, index, term(found[1]))


def _is_slow(case: Case, index: Index, poly: Poly) -> bool:
    """Whether it grows at most as the exponential of a linear form, as its derivatives then do."""
    factors = (factor for monomial in poly.terms for factor in monomial if index in factor[0].free)
    return all(_is_slow_factor(case, index, *factor) for factor in factors)


def _is_slow_factor(case: Case, index: Index, atom: Atom, power: Number) -> bool:
    if isinstance(atom, Exp):
        return degree(atom.argument, index) == 1
    if isinstance(atom, Group):
        return _stays_positive(case, index, atom.argument) and _is_slow(case, index, atom.argument)
    if not is_natural(power):
        return False
    match atom:
        case Sum():
            return _is_slow(case, index, atom.body)
        case Log() if _stays_positive(case, index, atom.argument):
            return _is_slow(case, index, atom.argument)
        case Apply() if atom.primitive.bound is not None:
            return _is_slow(case, index, atom.argument)
    return atom is index or isinstance(atom, Component | Guard)


def _stays_positive(case: Case, index: Index, poly: Poly) -> bool:
    """Whether it is kept from 0 by a term that does not vary."""
    floor = Poly({own: weight for own, weight in poly.terms.items() if index not in term(own).free})
    return holds(case, floor, POSITIVE) and holds(case, poly - floor, NONNEGATIVE)
