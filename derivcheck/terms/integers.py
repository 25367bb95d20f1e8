"""What the declarations alone show about integers. Assumptions play no part: shapes go as written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from weakref import WeakKeyDictionary

from derivcheck import terms as t
from derivcheck.terms import Axis, Term
from derivcheck.terms.limits import admit, constant
from derivcheck.terms.linear import Row, impossible, linear, tidy

INFINITY = t.Constant("inf")
MINUS_INFINITY = t.negative(INFINITY)
MAX_MONOMIALS = 200

_Polynomial = dict[frozenset[tuple[Term, int]], Fraction]


def plus(term: Term, amount: int) -> Term:
    return tidy(t.Add((term, t.number(amount))))


def length(axis: Axis) -> Term:
    return plus(t.minus(axis.high, axis.low), 1)


def same(left: Term, right: Term) -> bool:
    """Whether two sizes are one polynomial."""
    return left is right or not _expanded(t.minus(left, right))


def _expanded(term: Term) -> _Polynomial:
    total: _Polynomial = {}
    for unknown, weight in linear(term).items():
        for monomial, factor in _multiplied_out(unknown).items():
            total[monomial] = total.get(monomial, Fraction(0)) + weight * factor
    return {monomial: weight for monomial, weight in total.items() if weight}


def _multiplied_out(unknown: Term | None) -> _Polynomial:
    product: _Polynomial = {frozenset(): Fraction(1)}
    match unknown:
        case None:
            return product
        case t.Mul(factors):
            pass
        case t.Pow(base, t.Num(power)) if power in (2, 3, 4):
            factors = (base,) * int(power)
        case _:
            return {frozenset({(unknown, 1)}): Fraction(1)}
    for factor in map(_expanded, factors):
        if len(product) * len(factor) > MAX_MONOMIALS:
            return {frozenset({(unknown, 1)}): Fraction(1)}
        before, product = product, {}
        for left, weight in before.items():
            for right, other in factor.items():
                monomial = frozenset((Counter(dict(left)) + Counter(dict(right))).items())
                product[monomial] = product.get(monomial, Fraction(0)) + weight * other
    return product


def at_least(larger: Term, smaller: Term, known: Iterable[Axis] = (), given: Iterable[Term] = ()) -> bool:
    """Whether `larger >= smaller` follows from the declared ranges, the `known` ones and `given >= 0`."""
    if larger is INFINITY or smaller is MINUS_INFINITY:
        return True
    if larger is MINUS_INFINITY or smaller is INFINITY:
        return False
    if isinstance(larger, t.Num) and isinstance(smaller, t.Num):
        return larger.value >= smaller.value
    rows = [linear(t.Add((smaller, t.negative(larger), t.MINUS_ONE))), *map(linear, given)]
    ranges = {axis.var: axis for axis in known}
    seen: set[Term | None] = {None}
    for row in rows:
        for unknown in (unknown for unknown in row if unknown not in seen and unknown is not None):
            seen.add(unknown)
            low, high = _bounds(unknown, ranges)
            if low and low is not MINUS_INFINITY:
                rows.append(linear(t.minus(unknown, low)))
            if high and high is not INFINITY:
                rows.append(linear(t.minus(high, unknown)))
    facts: list[Row] = [dict(row.items()) for row in rows]
    return impossible(facts)


def _bounds(unknown: Term, ranges: dict[t.Var, Axis]) -> tuple[Term | None, Term | None]:
    match unknown:
        case t.Var() if unknown in ranges:
            return ranges[unknown].low, ranges[unknown].high
        case t.Ref(symbol, params, _) if symbol.domain == "integer":
            values = t.bindings(symbol.params, params)
            low, high = (end and t.substitute(end, values) for end in (symbol.low, symbol.high))
            return low, high
    return None, None


def inside(index: Term, axis: Axis, known: tuple[Axis, ...]) -> bool:
    return at_least(index, axis.low, known) and at_least(axis.high, index, known)


def outside(index: Term, axis: Axis, known: tuple[Axis, ...]) -> bool:
    if isinstance(index, t.Num) and isinstance(axis.low, t.Num) and isinstance(axis.high, t.Num):
        return not axis.low.value <= index.value <= axis.high.value
    return at_least(axis.low, plus(index, 1), known) or at_least(plus(index, -1), axis.high, known)


def as_integer(
    term: Term, reals: frozenset[t.Var] = frozenset(), known: tuple[Axis, ...] = ()
) -> Term | None:
    """The term as a tidy integer with its definitions opened; None if it need not be one."""
    try:
        return tidy(_Opener(known).opened(term)) if term.free.isdisjoint(reals) else None
    except _NotInteger:
        return None


def checked(array: t.Array, indices: tuple[Term, ...], known: tuple[Axis, ...]) -> Term:
    """An entry, with a check of its indices unless they are known to be in range."""
    safe = all(inside(index, axis, known) for index, axis in zip(indices, array.axes, strict=True))
    return array.at(*indices) if safe else t.Entry(array, indices)


class _NotInteger(Exception):
    pass


_plain_names: WeakKeyDictionary[t.Symbol, Term | None] = WeakKeyDictionary()


class _Opener:
    def __init__(self, known: tuple[Axis, ...]) -> None:
        self.known = known
        self.opening: list[t.Symbol] = []
        self.done: dict[Term, Term] = {}

    def opened(self, term: Term) -> Term:
        if term not in self.done:
            self.done[term] = self.open(term)
            admit(self.done[term])
        return self.done[term]

    def open(self, term: Term) -> Term:
        if (value := constant(term)) is not None and value.denominator == 1:
            return t.Num(value)
        match term:
            case t.Ref(symbol) if symbol.clauses and symbol not in self.opening:
                return self.defined(term)
            case t.Ref(symbol) if symbol.domain in ("integer", "binary", "onehot"):
                return term
            case t.If(condition, then, otherwise):
                return t.If(condition, self.opened(then), self.opened(otherwise))
            case t.Pow(base, exponent) if at_least(self.opened(exponent), t.ZERO, self.known):
                return t.Pow(self.opened(base), self.opened(exponent))
            case t.Var() | t.Add() | t.Mul() | t.Extreme() | t.Apply("abs") | t.Reduce("sum" | "prod"):
                return t.map_children(term, self.opened)
            case t.Entry() | t.Array() | t.Axis():
                return t.map_children(term, self.opened)
        raise _NotInteger

    def defined(self, ref: t.Ref) -> Term:
        """A plain name is opened once, since a chain of definitions may be long."""
        integer = _plain_names.get(ref.symbol)
        if ref.symbol not in _plain_names:
            self.opening.append(ref.symbol)
            with suppress(_NotInteger):
                integer = tidy(self.opened(self.definition(ref)))
            self.opening.pop()
            if not ref.params and not ref.indices:
                _plain_names[ref.symbol] = integer
        if integer is None:
            raise _NotInteger
        return integer

    def definition(self, ref: t.Ref) -> Term:
        """The entry, by the clause that its member is known to match."""
        for clause in ref.symbol.clauses:
            values = t.bindings(clause.params, ref.params)
            axes = tuple(
                Axis(a.var, *(t.substitute(end, values) for end in (a.low, a.high))) for a in clause.params
            )
            places = list(zip(ref.params, axes, strict=True))
            if clause is ref.symbol.clauses[-1] or all(inside(*place, self.known) for place in places):
                entry = checked(t.substitute(clause.value, values), ref.indices, self.known)
                return checked(t.Array(axes, entry), ref.params, self.known)
            if not any(outside(*place, self.known) for place in places):
                break
        raise _NotInteger
