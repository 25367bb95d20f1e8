"""Simplifies the difference of two sides, where the normal form alone does not show it to be 0."""

from __future__ import annotations

from derivcheck.prove.analysis import exponent_and_rest
from derivcheck.prove.case import Case, Undefined
from derivcheck.prove.guards import is_safe
from derivcheck.prove.polys import NOTHING, Atom, Monomial, Poly, add, in_order, is_natural, term, without
from derivcheck.prove.ranges import at_point, unit_slope
from derivcheck.prove.rings import denominator, divide, equal, inverted, scaled

MAX_ROUNDS = 3


def simplified(case: Case, poly: Poly) -> Poly:
    """An equal polynomial; 0 if SymPy finds it to be."""
    zeros = [fact for fact in case.equations if not fact.indices and case.rewrite(fact.poly)]
    for round_ in range(MAX_ROUNDS):
        poly = add(_by_deltas(case, monomial) * weight for monomial, weight in poly.terms.items())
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
    if not any(a.kind == "exp" and any(b.kind == "group" for b in a.args[0].atoms) for a in poly.atoms):
        return poly
    forms: dict[Poly, Monomial] = {}
    parts = []
    for monomial, weight in poly.terms.items():
        exponent, rest = exponent_and_rest(monomial)
        known = exponent if exponent in forms else next((e for e in forms if equal(e, exponent)), exponent)
        own = forms.setdefault(known, tuple(factor for factor in monomial if factor not in rest))
        parts.append(term(own + rest, weight))
    return add(parts)


def _by_deltas(case: Case, monomial: Monomial, rounds: int = 8) -> Poly:
    """Beside a delta, the later of its indices is written as the earlier."""
    for delta in (atom for atom, _ in monomial if atom.kind == "delta" and rounds):
        rest = without(monomial, delta)
        lines = ((index, unit_slope(delta.args[0], index)) for index in in_order(delta.free)[::-1])
        index, line = next(((index, line) for index, line in lines if line), (None, None))
        if index is None or line is None or index not in rest.free:
            continue
        try:
            moved = case.substitute(rest, {index: line[1] * -line[0]})
        except Undefined:
            continue
        if is_safe(case, moved):
            return add(_by_deltas(case, m, rounds - 1) * w for m, w in (moved * delta.poly).terms.items())
    return Poly({monomial: 1})


def _seen_from_below(atom: Atom) -> list[Atom]:
    """The indices of a sum that a denominator or root in it sees, and that can be taken outermost."""
    ((monomial, _),) = atom.args[0].terms.items()
    below = [inner for inner, power in monomial if inner.kind == "group" and not is_natural(power)]
    outermost = (index for index in atom.bound if index.free.intersection(atom.bound) == {index})
    return [index for index in outermost if any(index in inner.free for inner in below)]


def merged_sums(case: Case, poly: Poly, from_last: bool = False) -> Poly:
    """Sums with denominators are added under one sign, for each range, and the summand is divided out."""
    bodies: dict[Atom, Poly] = {}
    result = NOTHING
    for monomial, weight in poly.terms.items():
        sums = [a for a, power in monomial if a.kind == "sum" and is_natural(power) and _seen_from_below(a)]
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


def _divided(poly: Poly, index: Atom) -> Poly:
    """As a polynomial and proper fractions, by the denominators that see the index."""
    below = dict(denominator(poly))
    above, parts = scaled(poly, tuple(below.items())), []
    for atom in [atom for atom in below if atom.kind == "group" and index in atom.free]:
        while below[atom] > 0 and above:
            above, remainder = divide(above, atom.args[0])
            parts.append(scaled(remainder, inverted(tuple(below.items()))))
            below[atom] -= 1
    return add((*parts, scaled(above, inverted(tuple(below.items())))))
