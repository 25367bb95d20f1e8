"""The normal form of a finite sum: atoms that each hold one connected monomial, with canonical indices."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derivcheck.prove.algebra.atoms import Delta, Entry, Exp, Step, Sum
from derivcheck.prove.algebra.canonical_order import canonical_order
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Indices,
    Monomial,
    Poly,
    add,
    deep_atoms,
    in_and_out,
    is_natural,
    product,
    term,
    without,
)
from derivcheck.prove.facts.case import ZERO, Case, memoised
from derivcheck.prove.facts.guards import between, compare, under
from derivcheck.prove.facts.rewriting import applied, components, flattened
from derivcheck.prove.normalize import ranges
from derivcheck.prove.normalize.closed_sums import closed_form
from derivcheck.prove.normalize.conditioning import tower
from derivcheck.prove.normalize.deltas import beside_deltas
from derivcheck.prove.normalize.matrices import contracted
from derivcheck.prove.normalize.probability import factorised_mean
from derivcheck.prove.normalize.products import joined_powers
from derivcheck.prove.normalize.projection import projected


def total(case: Case, indices: Indices, body: Poly) -> Poly:
    if not indices:
        return body
    return add(_sum(case, indices, monomial) * weight for monomial, weight in body.terms.items())


@memoised
def _sum(case: Case, indices: Indices, monomial: Monomial) -> Poly:
    inside, outside = in_and_out(monomial, *indices)
    if outside:
        return term(outside) * _sum(case, indices, inside)
    for simplify in _STEPS:
        if (result := simplify(case, indices, monomial)) is not None:
            if simplify in _LEMMAS:
                case.rests_on(_LEMMAS[simplify])
            return result
    return _nested(case, indices, monomial)


def _flat(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    merged, body = flattened(case, indices, monomial)
    return None if merged == indices else total(case, merged, body)


def _by_delta(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    choices = [
        (between(case, index.low, value, index.high), delta, index, value)
        for delta, _ in monomial
        if isinstance(delta, Delta)
        for index in indices
        if (line := ranges.unit_slope(delta.argument, index))
        for value in [line[1] * -line[0]]
    ]
    if not choices:
        return None
    guard, delta, index, value = min(choices, key=lambda choice: len(choice[0].atoms))
    rest = without(monomial, delta)
    body = under(case, guard, lambda: case.substitute(rest, {index: value}))
    return total(case, ranges.moved(case, indices, index, value), body)


def _by_label(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """A delta on a label, such as y(k) = j, takes no index away."""
    has_label = any(
        isinstance(a, Delta) and any(isinstance(b, Entry) and b.free for b in a.argument.atoms)
        for a, _ in monomial
    )
    result = beside_deltas(case, monomial) if has_label else None
    return None if result is None else total(case, indices, result)


def _separated(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    parts = components(indices, monomial) if len(indices) > 1 else []
    return product(_sum(case, *part) for part in parts) if len(parts) > 1 else None


def _counted(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """An index that stands only as a number, or in guards, is summed by itself."""
    read = frozenset().union(*[atom.free for atom, _ in monomial if isinstance(atom, Entry)])
    for index in (index for index in indices if index not in read):
        own, rest = in_and_out(monomial, index)
        others = tuple(other for other in indices if other is not index)
        if any(index in other.free for other in others):
            continue
        value = closed_form(case, index, own)
        if own and value is not None:
            case.rests_on("closed-sums")
        if value is None and others and all(atom is index or isinstance(atom, Step) for atom, _ in own):
            value = _sum(case, (index,), own)
            value = None if any(isinstance(atom, Sum) for atom in deep_atoms(value)) else value
        if value is not None:
            return total(case, others, term(rest) * value)
    return None


def _by_symmetry(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """A symmetric summand has half of its sum on each side of the diagonal."""
    for guard in (atom for atom, _ in monomial if isinstance(atom, Step)):
        pair = [index for index in indices if index in guard.free]
        in_ranges = any(not end.free.isdisjoint(pair) for index in indices for end in index.args)
        if len(pair) == 2 and pair[0].args == pair[1].args and not in_ranges:
            one, other = (index.poly for index in pair)
            rest = without(monomial, guard)
            swapped = case.substitute(rest, {pair[0]: other, pair[1]: one})
            if guard.argument in (one - other, other - one) and swapped == rest:
                return total(case, indices, rest * (ONE + compare(case, one - other, ZERO)) * Fraction(1, 2))
    return None


def _by_assumption(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    return applied(case, case.rules, indices, monomial)


_STEPS: tuple[Callable[[Case, Indices, Monomial], Poly | None], ...] = (
    _flat,
    _by_delta,
    _by_label,
    _separated,
    ranges.written_out,
    _counted,
    ranges.rectangular,
    ranges.recentred,
    ranges.tightened,
    ranges.standardised,
    _by_symmetry,
    contracted,
    joined_powers,
    _by_assumption,
    tower,
    factorised_mean,
    projected,
)
_LEMMAS: dict[object, str] = {
    _by_symmetry: "symmetric-sums",
    joined_powers: "products",
    factorised_mean: "moments",
    projected: "moments",
}


def _nested(case: Case, indices: Indices, monomial: Monomial) -> Poly:
    """Indices that the deepest denominator sees stay outermost, so that an inner sum can cancel it."""
    below = [(atom, power) for atom, power in monomial if not is_natural(power) and not isinstance(atom, Exp)]
    height = max((atom.height for atom, _ in below), default=0)
    deepest = {atom: power for atom, power in below if atom.height == height > 0}
    outer = tuple(index for index in indices if any(index in atom.free for atom in deepest))
    if not outer or outer == indices:
        return _closed(case, indices, monomial)
    parts = []
    for inner, weight in _sum(case, tuple(i for i in indices if i not in outer), monomial).terms.items():
        has_sums = any(isinstance(atom, Sum) and is_natural(power) for atom, power in inner)
        if has_sums and deepest.items() <= dict(inner).items():
            bound, free = in_and_out(inner, *outer)
            parts.append(term(free, weight) * _closed(case, outer, bound))
        else:
            parts.append(_sum(case, outer, inner) * weight)
    return add(parts)


def _kinds(monomial: Monomial) -> list[str]:
    return sorted(type(atom).__name__ for atom, _ in monomial)


def _closed(case: Case, indices: Indices, monomial: Monomial) -> Poly:
    case.spend(len(indices) * len(monomial) // 4)
    body, order = term(monomial), canonical_order(indices, monomial)
    names = case.canonical_names(order, body)
    bound = tuple(names[index].as_index() for index in order)
    # A new name can turn a guard round, which leaves simpler terms beside it.
    return add(
        case.atoms.make(Sum, Poly({renamed: 1}), bound=bound).poly * weight
        if _kinds(renamed) == _kinds(monomial)
        else _sum(case, bound, renamed) * weight
        for renamed, weight in case.substitute(body, names).terms.items()
    )
