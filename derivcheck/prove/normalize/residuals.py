"""Simplifies the difference of two sides, where the normal form alone does not show it to be 0."""

from __future__ import annotations

from derivcheck.prove.algebra.atoms import Exp, Group, Sum
from derivcheck.prove.algebra.polynomials import NOTHING, Index, Monomial, Poly, add, is_natural, term
from derivcheck.prove.algebra.rings import denominator, divide, equal, inverted, scaled
from derivcheck.prove.facts.case import Case
from derivcheck.prove.normalize.analysis import exponent_and_rest
from derivcheck.prove.normalize.deltas import beside_deltas
from derivcheck.prove.normalize.ranges import at_point

MAX_ROUNDS = 3


def simplified(case: Case, poly: Poly) -> Poly:
    """An equal polynomial; 0 if SymPy finds it to be."""
    zeros = [fact for fact in case.equations if not fact.indices and case.rewrite(fact.poly)]
    for round_ in range(MAX_ROUNDS):
        poly = _by_deltas(case, poly)
        if equal(poly := _with_equal_exponents(poly), NOTHING):
            return NOTHING
        if zeros and equal(poly, NOTHING, [case.rewrite(fact.poly) for fact in zeros]):
            for fact in zeros:
                case.use(fact.source)
            return NOTHING
        if (merged := merged_sums(case, poly, round_ % 2 == 1)) == poly:
            break
        poly = merged
    return poly


def _with_equal_exponents(poly: Poly) -> Poly:
    """Fractions in an exponent have many forms: terms whose exponents are equal get the same one."""
    if not any(
        isinstance(a, Exp) and any(isinstance(b, Group) for b in a.argument.atoms) for a in poly.atoms
    ):
        return poly
    forms: dict[Poly, Monomial] = {}
    parts = []
    for monomial, weight in poly.terms.items():
        exponent, rest = exponent_and_rest(monomial)
        known = exponent if exponent in forms else next((e for e in forms if equal(e, exponent)), exponent)
        own = forms.setdefault(known, tuple(factor for factor in monomial if factor not in rest))
        parts.append(term(own + rest, weight))
    return add(parts)


def _by_deltas(case: Case, poly: Poly, rounds: int = 8) -> Poly:
    def used(monomial: Monomial) -> Poly:
        result = beside_deltas(case, monomial) if rounds else None
        return Poly({monomial: 1}) if result is None else _by_deltas(case, result, rounds - 1)

    return add(used(monomial) * weight for monomial, weight in poly.terms.items())


def _seen_from_below(atom: Sum) -> list[Index]:
    """The indices of a sum that a denominator or root in it sees, and that can be taken outermost."""
    ((monomial, _),) = atom.body.terms.items()
    below = [inner for inner, power in monomial if isinstance(inner, Group) and not is_natural(power)]
    outermost = (index for index in atom.bound if index.free.intersection(atom.bound) == {index})
    return [index for index in outermost if any(index in inner.free for inner in below)]


def merged_sums(case: Case, poly: Poly, from_last: bool = False) -> Poly:
    """Sums with denominators are added under one sign, for each range, and the summand is divided out."""
    bodies: dict[Index, Poly] = {}
    result = NOTHING
    for monomial, weight in poly.terms.items():
        sums = [
            a for a, power in monomial if isinstance(a, Sum) and is_natural(power) and _seen_from_below(a)
        ]
        if not sums:
            result += Poly({monomial: weight})
            continue
        atom = sums[-from_last]
        place = atom.bound.index(_seen_from_below(atom)[-from_last])
        shared = case.index(*atom.bound[place].args, poly)
        indices, (body,) = case.opened(atom, shared, poly)
        inner = at_point(case, indices, body, indices[place], shared.poly)
        bodies[shared] = bodies.get(shared, NOTHING) + term((*monomial, (atom, -1)), weight) * inner
    return result + add(
        case.total([i], _divided(merged_sums(case, b, from_last), i)) for i, b in bodies.items()
    )


def _divided(poly: Poly, index: Index) -> Poly:
    """As a polynomial and proper fractions, by the denominators that see the index."""
    below = dict(denominator(poly))
    above, parts = scaled(poly, tuple(below.items())), []
    for atom in [atom for atom in below if isinstance(atom, Group) and index in atom.free]:
        while below[atom] > 0 and above:
            above, remainder = divide(above, atom.argument)
            parts.append(scaled(remainder, inverted(tuple(below.items()))))
            below[atom] -= 1
    return add((*parts, scaled(above, inverted(tuple(below.items())))))
