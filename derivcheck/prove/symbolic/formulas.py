"""Builds terms, leaving out what is plainly 0."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeGuard

from derivcheck.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    Array,
    Axis,
    Compare,
    Det,
    If,
    Inverse,
    Logic,
    Mul,
    Num,
    Pow,
    Reduce,
    Ref,
    Term,
    Var,
    number,
    substitute,
)
from derivcheck.terms.linear import linear


def total(*terms: Term) -> Term:
    kept = tuple(term for term in terms if term is not ZERO)
    return ZERO if not kept else kept[0] if len(kept) == 1 else Add(kept)


def times(*factors: Term) -> Term:
    return ZERO if ZERO in factors else Mul(factors)


def when(condition: Term, value: Term) -> Term:
    return ZERO if value is ZERO else If(condition, value, ZERO)


def same(left: tuple[Term, ...], right: tuple[Term, ...]) -> Term:
    return Logic("and", tuple(Compare("=", a, b) for a, b in zip(left, right, strict=True)))


def summed(axes: tuple[Axis, ...], body: Callable[[tuple[Term, ...]], Term]) -> Term:
    """The sum of `body` over fresh variables with these ranges."""
    fresh: dict[Var, Term] = {axis.var: Var(axis.var.name) for axis in axes}
    result = body(tuple(fresh.values()))
    for axis in reversed(axes if result is not ZERO else ()):
        result = Reduce("sum", substitute(axis, fresh), result)
    return result


def is_nonempty(axis: Axis) -> bool:
    """Whether the range is plainly never empty."""
    least = axis.high.symbol.low if isinstance(axis.high, Ref) else axis.high
    return isinstance(axis.low, Num) and isinstance(least, Num) and axis.low.value <= least.value


def _is_plain_sum(term: Term) -> TypeGuard[Reduce]:
    return isinstance(term, Reduce) and term.op == "sum" and not term.axis.free and is_nonempty(term.axis)


def _of_entries(term: Term) -> bool:
    """Whether it only multiplies entries and deltas, and sums such products: as a chain of matrices does."""
    if isinstance(term, Mul):
        return all(map(_of_entries, term.factors))
    if isinstance(term, If):
        return term.then is ONE and term.otherwise is ZERO
    if isinstance(term, Ref):
        return not term.symbol.clauses
    return isinstance(term, Num) or (_is_plain_sum(term) and _of_entries(term.body))


def as_one_sum(term: Reduce) -> Array | None:
    """The summand over its axes, with the matrix products among its factors merged in, if it has any.

    That spares each of them a normal form of its own.
    """
    axes, factors, pending = [term.axis], [], [term.body] * _is_plain_sum(term)
    taken = {term.axis.var, *term.free}
    for part in pending:
        if isinstance(part, Mul):
            pending += part.factors
        elif _is_plain_sum(part) and part.axis.var not in taken and _of_entries(part.body):
            taken.add(part.axis.var)
            axes.append(part.axis)
            pending.append(part.body)
        else:
            factors.append(part)
    return Array(tuple(axes), Mul(tuple(factors))) if len(axes) > 1 else None


def literal_range(axis: Axis) -> range | None:
    low, high = linear(axis.low), linear(axis.high)
    if not (low.keys() | high.keys()) <= {None}:
        return None
    return range(int(low.get(None, 0)), int(high.get(None, 0)) + 1)


def minor(matrix: Array, rows: list[int], columns: list[int]) -> Term:
    """A determinant, expanded along its first row."""
    if not rows:
        return ONE
    parts = (
        Mul(
            (
                number((-1) ** place),
                matrix.at(number(rows[0]), number(column)),
                minor(matrix, rows[1:], others),
            )
        )
        for place, column in enumerate(columns)
        for others in [columns[:place] + columns[place + 1 :]]
    )
    return Add(tuple(parts))


def by_minors(term: Det | Inverse, places: list[int]) -> Term:
    """A determinant, or an entry of an inverse, written out."""
    whole = minor(term.matrix, places, places)
    if isinstance(term, Det):
        return whole
    entries = []
    for row, column in ((row, column) for row in places for column in places):
        cofactor = minor(term.matrix, [p for p in places if p != column], [p for p in places if p != row])
        here = same((term.row, term.column), (number(row), number(column)))
        entries.append(when(here, Mul((number((-1) ** ((row + column) % 2)), cofactor))))
    return Mul((Add(tuple(entries)), Pow(whole, MINUS_ONE)))
