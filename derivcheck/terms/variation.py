"""Terms at another value of some variables, and how they are built from what depends on those.

For the variable `w`, `primed([w]).visit(a * w)` is `a * w'`, with a new variable `w'` of the same type.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from derivcheck import terms as t
from derivcheck.terms import AnyTerm, Symbol, Term

HALF, TWO = t.number(Fraction(1, 2)), t.number(2)


class Renaming:
    """Puts other symbols in place of some, and copies the definitions that read them."""

    def __init__(self, symbols: Mapping[Symbol, Symbol]) -> None:
        self._replaced = frozenset(symbols)
        self._symbols = dict(symbols)
        self._done: dict[Term, Term] = {}

    def visit(self, term: AnyTerm) -> AnyTerm:
        if term not in self._done:
            new: Term = t.map_children(term, self.visit)
            if isinstance(new, t.NAMING):
                new = type(new)(self._symbol(new.symbol), *new.fields[1:])
            self._done[term] = new
        return self._done[term]  # type: ignore[return-value]

    def _symbol(self, symbol: Symbol) -> Symbol:
        if symbol not in self._symbols:
            self._symbols[symbol] = symbol
            if symbol.clauses and reads(self._replaced, *t.parts_of(symbol)):
                copy = self._symbols[symbol] = replace(symbol, clauses=[])
                copy.clauses += [replace(each, value=self.visit(each.value)) for each in symbol.clauses]
        return self._symbols[symbol]


def primed(variables: Collection[Symbol], primes: str = "'") -> Renaming:
    return Renaming({each: replace(each, name=each.name + primes) for each in variables})


def reads(variables: Collection[Symbol], *terms: Term) -> bool:
    return any(symbol in variables for symbol in t.symbols_of(*terms))


def renewed(array: t.Array) -> t.Array:
    """With bound variables of its own."""
    fresh = {axis.var: t.Var(axis.var.name) for axis in array.axes}
    return t.Array(tuple(t.substitute(axis, fresh) for axis in array.axes), t.substitute(array.body, fresh))


def opened(term: Term) -> Term:
    """What a defined name without parameters, or an entry of an expression, stands for."""
    match term:
        case t.Ref(Symbol(clauses=[t.Clause((), value)]), (), indices):
            return opened(value.at(*indices))
        case t.Entry(array, indices):
            return opened(array.at(*indices))
        case t.If(t.Compare("=", one, other), value, _) if one is other:
            return opened(value)
    return term


def scaled(term: Term, variables: Collection[Symbol]) -> tuple[Term, Term]:
    """`k` and `u`, where the term is `k * u + d`, and neither `k` nor `d` reads the variables."""
    term = opened(term)
    if isinstance(term, t.Add | t.Mul):
        moving = [part for part in term.children if reads(variables, part)]
        fixed = [part for part in term.children if part not in moving] if isinstance(term, t.Mul) else []
        factor, core = (
            scaled(moving[0], variables) if len(moving) == 1 else (t.ONE, type(term)(tuple(moving)))
        )
        return _product(*fixed, factor), core
    return t.ONE, term


def summands(term: Term, variables: Collection[Symbol]) -> Iterator[tuple[Term, Term]]:
    """Each part that reads the variables, and its factor: `a * sum(2 * w[i], i)` has `a * 2` and `w[i]`.

    Logarithms are split by their laws, with no regard to signs.
    """
    if not reads(variables, term):
        return
    factor, core = scaled(term, variables)
    parts: tuple[Term, ...] = ()
    match core:
        case t.Add(terms):
            parts = terms
        case t.Reduce("sum", _, body):
            parts = (body,)
        case t.Pow(t.Pow(base, inner), outer) if inner is HALF and outer is TWO:
            parts = (base,)
        case t.Apply("log", argument):
            parts = _logarithms(opened(argument))
    if not parts:
        yield factor, core
    for part in parts:
        yield from ((_product(factor, inner), piece) for inner, piece in summands(part, variables))


def _logarithms(argument: Term) -> tuple[Term, ...]:
    match argument:
        case t.Apply("exp", exponent):
            return (exponent,)
        case t.Mul(factors):
            return tuple(t.Apply("log", factor) for factor in factors)
        case t.Reduce("prod", _, body):
            return (t.Apply("log", body),)
        case t.Pow(base, exponent):
            return (t.Mul((exponent, t.Apply("log", base))),)
    return ()


def is_affine(term: Term, variables: Collection[Symbol]) -> bool:
    if not reads(variables, term):
        return True
    match scaled(term, variables)[1]:
        case t.Add(parts):
            return all(is_affine(part, variables) for part in parts)
        case t.Reduce("sum", _, body):
            return is_affine(body, variables)
        case t.Ref(symbol):
            return symbol in variables
    return False


def _product(*factors: Term) -> Term:
    kept = tuple(factor for factor in factors if factor is not t.ONE)
    return t.Mul(kept) if kept[1:] else kept[0] if kept else t.ONE
