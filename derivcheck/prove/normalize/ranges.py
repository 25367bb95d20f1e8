"""Brings the ranges of a sum to one form: from 1, to an end with no constant, with subscripts unshifted.

A range is widened only where the summand is shown to be defined on the new part. Every function here
takes the sum of a monomial over indices, and returns an equal polynomial, or None where it does not apply.
"""

from __future__ import annotations

from derivcheck.prove.algebra.atoms import (
    Apply,
    Call,
    Chain,
    Entry,
    Group,
    Inverse,
    Log,
    Named,
    Sensitivity,
    Slot,
    Step,
    is_gamma,
    is_member,
)
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    add,
    constant,
    is_integer,
    is_natural,
    size_of,
    term,
    without,
)
from derivcheck.prove.facts.case import NEGATIVE, NONNEGATIVE, Case
from derivcheck.prove.facts.guards import between, decide, is_safe
from derivcheck.prove.facts.signs import holds

MAX_PEELED, MAX_UNROLLED = 8, 16
# Atoms whose arguments fix how an index is counted, the most telling first.
ANCHORS = (Entry, Slot, Inverse, Call, Sensitivity, Chain, Group, Log, Apply)
# A member of a recursion ranks between a call and a sensitivity.
_RANKS: dict[type[Atom], float] = {kind: rank for rank, kind in enumerate(ANCHORS)}
_MEMBER_RANK = _RANKS[Call] + 0.5

Occurrence = tuple[tuple[float, str, int], Poly]


def unit_slope(poly: Poly, index: Atom) -> tuple[int, Poly] | None:
    """`(a, b)` where this is `a * index + b`, with `a` 1 or -1 and `b` free of the index."""
    line = poly.slope(index) if index in poly.atoms else None
    if line is None or line[0].value not in (1, -1) or index in line[1].free:
        return None
    return int(line[0].offset), line[1]


def moved(case: Case, indices: Indices, index: Index, value: Poly) -> Indices:
    """The other indices, whose ranges may mention this one."""
    return tuple(
        case.substitute(other.poly, {index: value}).as_index() for other in indices if other is not index
    )


def at_point(case: Case, indices: Indices, body: Poly, index: Index, value: Poly) -> Poly:
    return case.total(moved(case, indices, index, value), case.substitute(body, {index: value}))


def with_range(
    case: Case, indices: Indices, body: Poly, index: Index, low: Poly, high: Poly
) -> tuple[Indices, Poly, Index]:
    new = case.atoms.like(index, low, high)
    return (new, *moved(case, indices, index, new.poly)), case.substitute(body, {index: new.poly}), new


def points(case: Case, index: Index) -> list[Poly] | None:
    """The values of an index whose range is to be written out."""
    low, high = index.args
    if "count" not in index.cache:
        index.cache["count"] = (high - low + 1).value, high - low
    count, span = index.cache["count"]
    if count is None:
        return [] if holds(case, span, NEGATIVE) else None
    if count <= 1 or (count <= MAX_UNROLLED and (case.attempt.unroll or low.atoms)):
        return [low + step for step in range(int(count))]
    return None


def written_out(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    for index in indices:
        if (values := points(case, index)) is not None:
            return add(at_point(case, indices, term(monomial), index, value) for value in values)
    return None


def rectangular(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """An end that moves with another index becomes a guard, so that the order of the sums does not matter."""
    for index in (index for index in indices if len(index.free) > 1):
        low, high = (_farthest(case, end, indices, way) for end, way in zip(index.args, (-1, 1), strict=True))
        if (low, high) != index.args:
            wider, body, new = with_range(case, indices, term(monomial), index, low, high)
            if is_safe(case, body):
                return case.total(wider, body * between(case, index.low, new.poly, index.high))
    return None


def _farthest(case: Case, end: Poly, indices: Indices, way: int) -> Poly:
    for index in indices:
        line = end.slope(index) if index in end.atoms else None
        if line and line[0].value and index not in line[1].free:
            return _farthest(case, line[0] * index.args[line[0].offset * way > 0] + line[1], indices, way)
    return end


def _occurrences(atom: Atom) -> list[Occurrence]:
    if "occurrences" not in atom.cache:
        found = [] if isinstance(atom, Index) else [
            inner for arg in atom.args for part in arg.atoms if part.free for inner in _occurrences(part)
        ]  # fmt: skip
        if type(atom) in _RANKS and not is_gamma(atom):
            name = atom.symbol.name if isinstance(atom, Named) else ""
            rank = (_MEMBER_RANK if is_member(atom) else _RANKS[type(atom)], name)
            found += [
                ((*rank, place), arg) for place, arg in enumerate(atom.args) if arg.free and is_integer(arg)
            ]
        atom.cache["occurrences"] = [
            item for item in dict.fromkeys(found) if item[1].free.isdisjoint(atom.bound)
        ]
    known: list[Occurrence] = atom.cache["occurrences"]
    return known


def recentring(case: Case, indices: Indices, body: Poly) -> tuple[Index, Index, Poly] | None:
    """An index, a new one, and the old in terms of the new, which makes a first subscript plain."""
    found = [item for atom in body.atoms for item in _occurrences(atom)]
    below = (atom for monomial in body.terms for atom, power in monomial if not is_natural(power))
    found += [((_RANKS[Group], "", 0), atom.poly) for atom in below if atom in indices]
    if all(place.atom for _, place in found):
        return None
    loose = list(indices)
    for rank, place in sorted(found, key=lambda item: (item[0], item[1].atom is None, item[1].offset)):
        for index in loose:
            if line := unit_slope(place, index):
                # A recursion is written from its latest member, and an array from its first entry.
                nearest = max if rank[0] == _MEMBER_RANK else min
                shifts = ((other - place).value for other_rank, other in found if other_rank == rank)
                way, shift = line[0], line[1] + nearest(shift for shift in shifts if shift is not None)
                if way == 1 and not shift:
                    loose.remove(index)
                    break
                new = case.atoms.like(index, *[end * way + shift for end in index.args][::way])
                return index, new, (new.poly - shift) * way
    return None


def recentred(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    if (found := recentring(case, indices, term(monomial))) is None:
        return None
    index, new, value = found
    return case.total(
        (new, *moved(case, indices, index, value)), case.substitute(term(monomial), {index: value})
    )


def tightened(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """A guard on one of the indices alone becomes an end of its range."""
    for guard in (atom for atom, _ in monomial if isinstance(atom, Step)):
        own = [index for index in indices if index in guard.free]
        if len(own) != 1 or (line := unit_slope(guard.argument, own[0])) is None:
            continue
        (low, high), edge = own[0].args, line[1] * -line[0]
        binding = decide(case, edge - low if line[0] == 1 else high - edge, NONNEGATIVE)
        if binding is not None:
            ends = (low, high) if not binding else (edge, high) if line[0] == 1 else (low, edge)
            rest = without(monomial, guard)
            return case.total(*with_range(case, indices, rest, own[0], *ends)[:2])
    return None


def _excess(case: Case, high: Poly) -> int:
    """How far an upper end is past the one that is taken as standard."""
    if high.atoms:
        return int(high.offset) if size_of(high.offset) <= MAX_PEELED else 0
    near = [end for end in case.attempt.literal_ends if 0 <= end - high.offset <= MAX_PEELED]
    return int(high.offset) - min(near) if near else 0


def standardised(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    for index in indices:
        low, high = index.args
        if (low != ONE or _excess(case, high)) and (low.free | high.free).isdisjoint(indices):
            reaches = decide(case, high - low + 1, NONNEGATIVE)
            if reaches is False:
                return NOTHING
            if reaches and (result := _one_end_moved(case, indices, term(monomial), index)) is not None:
                return result
    return None


def _one_end_moved(case: Case, indices: Indices, body: Poly, index: Index) -> Poly | None:
    low, high = index.args

    def over(start: Poly, stop: Poly) -> Poly:
        return case.total(*with_range(case, indices, body, index, start, stop)[:2])

    def defined(start: Poly, stop: Poly) -> bool:
        return is_safe(case, with_range(case, indices, body, index, start, stop)[1])

    if low != ONE and defined(ONE, high) and decide(case, low - 1, NONNEGATIVE):
        if low.atoms or low.offset > MAX_PEELED:
            return over(ONE, high) - over(ONE, low - 1)
        return over(ONE, high) - add(over(constant(k), constant(k)) for k in range(1, int(low.offset)))
    if (first := not low.atoms and -MAX_PEELED < low.offset < 1) or _excess(case, high) > 0:
        nonempty = decide(case, high - low, NONNEGATIVE)
        if nonempty:
            return over(low, low) + over(low + 1, high) if first else over(low, high - 1) + over(high, high)
        return None if nonempty is None else NOTHING
    if _excess(case, high) < 0 and defined(low, high + 1):
        return over(low, high + 1) - over(high + 1, high + 1)
    return None
