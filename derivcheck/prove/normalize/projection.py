"""The mean of a function of one linear form in jointly normal variables, times a polynomial in them.

In `E(relu(w.T @ x)^2)`, the form `w.T @ x` is one scalar normal. Given it, the polynomial has a closed mean.
"""

from __future__ import annotations

from fractions import Fraction

from derivcheck.prove.algebra.atoms import Conditional, Entry, Sum, is_entry_of
from derivcheck.prove.algebra.polynomials import (
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    by_dependence,
    deep_atoms,
    is_natural,
    partition,
    term,
)
from derivcheck.prove.facts.case import NONNEGATIVE, NONZERO, Case
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.deltas import replaced
from derivcheck.prove.normalize.dependence import mean, means_in, regressed
from derivcheck.prove.normalize.normals import are_jointly_normal
from derivcheck.terms import ONE, ZERO, Array, Distribution, Symbol

_STANDARD = Symbol("standard", distribution=Distribution("normal", (Array((), ZERO), Array((), ONE))))


def projected(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    for outcome, own, rest in means_in(indices, monomial):
        if (value := _mean(case, outcome, own)) is not None:
            return case.total([index for index in indices if index is not outcome], term(rest) * value)
    return None


def _mean(case: Case, outcome: Index, monomial: Monomial) -> Poly | None:
    powers = dict(monomial)
    plain, curved = partition(monomial, lambda atom: isinstance(atom, Entry) and is_natural(powers[atom]))
    if not curved or any(isinstance(atom, Entry | Sum | Conditional) for atom, _ in curved):
        return None
    form = next(arg for arg in curved[0][0].args if outcome in arg.free) if not curved[0][0].bound else None
    entries = [
        atom for atom in deep_atoms(term(monomial)) if isinstance(atom, Entry) and outcome in atom.free
    ]
    # One scalar variable has a rule of its own.
    if form is None or (len(entries) == 1 and not entries[0].symbol.axes and entries[0].free <= form.free):
        return None
    if not are_jointly_normal(case, outcome, form, *(atom.poly for atom, _ in plain)):
        return None
    centre = mean(case, outcome, form)
    if not holds(case, variance := mean(case, outcome, (form - centre) ** 2), NONNEGATIVE):
        return None
    other = case.index(outcome.low, outcome.high, term(monomial))
    standard = case.atoms.entry(_STANDARD, other.poly).poly
    value = centre + case.power(variance, Fraction(1, 2)) * standard
    if (pivot := _pivot(case, form, outcome)) is None:
        return None
    atom, slope = pivot
    function = replaced(case, term(curved), atom, atom.poly + (value - form) * case.power(slope, -1))
    factor = regressed(case, outcome, plain, (form,), (value,))
    if factor is None or outcome in function.free:
        return None
    result = mean(case, other, function * mean(case, outcome, factor))
    # A factor with the mean 0 must not hide that the product has none.
    bounds = (function * standard**degree for degree in (0, int(sum(power for _, power in plain))))
    left = deep_atoms(result, *(mean(case, other, each) for each in bounds))
    return None if any(is_entry_of(each, _STANDARD) for each in left) else result


def _pivot(case: Case, form: Poly, outcome: Index) -> tuple[Atom, Poly] | None:
    """A random atom that the form can be solved for, and its slope."""
    for own, slope in by_dependence(form, outcome).items():
        if (atom := term(own).atom) and holds(case, slope, NONZERO):
            return atom, slope
    return None
