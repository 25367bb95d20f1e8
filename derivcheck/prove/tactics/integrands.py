"""Takes the integrals of a gap under one sign, where a bound at each point bounds them all.

`integrate(f(x)^2) + integrate(g(x)^2) - 2*integrate(f(x)*g(x))` has the integrand `(f(x) - g(x))^2`.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.atoms import Exp, Integral
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Index,
    Poly,
    by_dependence,
    deep_atoms,
    partition,
    term,
)
from derivcheck.prove.calculus.gaussians import components
from derivcheck.prove.calculus.growth import bell_and_rest
from derivcheck.prove.facts.case import POSITIVE, Case
from derivcheck.prove.facts.signs import holds, is_finite


def _space(index: Index, body: Poly) -> tuple[Poly, ...]:
    """The ends of the variable and, for a vector, those of its subscript."""
    return index.args + next(((each.low, each.high) for each in components(body, index)), ())


def _integrands(case: Case, poly: Poly, index: Index, space: tuple[Poly, ...]) -> dict[Integral, Poly]:
    """Of its integrals over that space."""
    found = (atom for atom in deep_atoms(poly) if isinstance(atom, Integral) and atom.free <= poly.free)
    return {
        atom: case.substitute(atom.body, {atom.bound[0]: index.poly})
        for atom in found
        if _space(atom.bound[0], atom.body) == space
    }


def gathered(case: Case, gap: Poly) -> Iterator[tuple[Index, Poly, Poly]]:
    """For each space: a variable, an integrand, and what is left outside the integral."""
    for space in dict.fromkeys(_space(a.bound[0], a.body) for a in gap.atoms if isinstance(a, Integral)):
        index = case.index(space[0], space[1], gap, real=True)
        bodies, body, rest = _integrands(case, gap, index, space), NOTHING, NOTHING
        for monomial, scale in gap.terms.items():
            own = next(
                (
                    atom
                    for atom, power in monomial
                    if isinstance(atom, Integral) and atom in bodies and power == 1
                ),
                None,
            )
            if own:
                body += term((*monomial, (own, -1)), scale) * bodies[own]
            else:
                rest += term(monomial, scale)
        yield index, body, rest


def weights(case: Case, gap: Poly, index: Index, body: Poly) -> list[Poly]:
    """Positive factors of the integrands over the body's space, each with a finite integral."""
    space, found = _space(index, body), [ONE] if all(map(is_finite, index.args)) else []
    for integrand in _integrands(case, gap, index, space).values():
        for monomial in by_dependence(integrand, index):
            positive = partition(monomial, lambda atom: holds(case, atom.poly, POSITIVE))[0]
            found.append(term(positive))
            if bell_and_rest(case, index, monomial):
                found.append(term(partition(positive, lambda atom: isinstance(atom, Exp))[0]))
    return [
        each
        for each in dict.fromkeys(found)
        if _space(index, each) == space and _has_mass(case, gap, index, each)
    ]


def _has_mass(case: Case, gap: Poly, index: Index, weight: Poly) -> bool:
    """Whether its integral has a closed form, or is one that the claim speaks of."""
    attempt = case.attempt
    before = attempt.may_diverge, dict(attempt.granted)
    mass = case.build(Integral, weight, bound=(index,))
    if {atom for atom in deep_atoms(mass) if isinstance(atom, Integral)} <= set(deep_atoms(gap)):
        return holds(case, mass, POSITIVE)
    attempt.may_diverge, attempt.granted = before
    return False


def by_integrands(case: Case, gap: Poly) -> Iterator[Poly]:
    for index, body, rest in gathered(case, gap):
        for weight in weights(case, gap, index, body) if rest else ():
            yield body + rest * weight * case.power(case.build(Integral, weight, bound=(index,)), -1)
        if not rest:
            yield body
