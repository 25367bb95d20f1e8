"""Finds, in what a conditional mean averages, the defined names that are given.

With `x(t): a * x(t-1) + w(t)`, the body of `E(x(t) | x(t-1))` becomes `a * known + w(t)`. Were `x(t-1)`
opened like other definitions, nothing would show that it is given.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from derivcheck import terms as t
from derivcheck.prove.symbolic.definitions import Definitions, covers
from derivcheck.terms import Array, Ref, Symbol, Term
from derivcheck.terms.linear import linear

MAX_LAG = 3
Name = tuple[Symbol, tuple[Term, ...]]


def _whole_name(array: Array) -> Name | None:
    ref = array.body
    if not (isinstance(ref, Ref) and ref.symbol.clauses and ref.indices == tuple(a.var for a in array.axes)):
        return None
    places = (axis.fields[1:] for clause in ref.symbol.clauses for axis in clause.value.axes)
    is_whole = list(places) == [axis.fields[1:] for axis in array.axes] * len(ref.symbol.clauses)
    is_fixed = all(param.free <= array.free for param in ref.params)
    return (ref.symbol, ref.params) if is_whole and is_fixed else None


def _lag(params: tuple[Term, ...], others: tuple[Term, ...]) -> Fraction | None:
    gaps = [linear(t.minus(a, b)) for a, b in zip(params, others, strict=True)]
    if any(weight for gap in gaps for unknown, weight in gap.items() if unknown is not None):
        return None
    return sum((abs(gap.get(None, Fraction(0))) for gap in gaps), Fraction(0))


def with_known(definitions: Definitions, mean: t.Conditional) -> tuple[Term, dict[Symbol, Array]]:
    """Its body with a new symbol for each such name, and what each symbol stands for."""
    names = {name: array for array in mean.given if (name := _whole_name(array))}
    symbols = {name: Symbol(f"{name[0].name}, given", hidden=True) for name in names}

    @cache
    def visit(term: Term, room: int) -> Term:
        if not any(definitions.depends(term, symbol) for symbol, _ in names):
            return term
        match term:
            case t.Conditional(body, given) if set(map(_whole_name, given)) >= names.keys():
                return t.Conditional(visit(body, room), given)
            case t.Conditional() | t.Expect() | t.Diff() | t.With():
                return term
            case Ref(symbol, params, indices) if symbol.clauses:
                lags = {name: _lag(params, name[1]) for name in names if name[0] is symbol}
                if name := next((name for name, lag in lags.items() if lag == 0), None):
                    return Ref(symbols[name], (), indices)
                is_near = any(lag and lag <= room for lag in lags.values())
                if is_near or (room and not lags):
                    inner = visit(_opened(term), room - (symbol in t.symbols_of(*t.parts_of(symbol))))
                    return inner if set(symbols.values()).intersection(t.symbols_of(inner)) else term
                return term
        return t.map_children(term, lambda child: visit(child, room))

    return visit(mean.body, MAX_LAG), {symbols[name]: array for name, array in names.items()}


def _opened(ref: Ref) -> Term:
    """By one step of its definition."""
    body: Term = t.ZERO
    for clause in ref.symbol.clauses:
        if len(clause.value.axes) != len(ref.indices):
            return t.ZERO
        places = t.bindings(clause.params + clause.value.axes, ref.params + ref.indices)
        value = t.substitute(clause.value.body, places)
        body = t.If(covers(ref.symbol, clause, ref.params), value, body) if ref.params else value
    return body
