"""The definitions that a claim uses: what depends on what, and which families are recursive.

The members of a recursive family stay atoms until they are unfolded. All other definitions are opened.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from derivcheck.prove.algebra.polynomials import GiveUp
from derivcheck.terms import (
    NAMING,
    ZERO,
    Add,
    Axis,
    Chain,
    Clause,
    Compare,
    Diff,
    If,
    Logic,
    Reduce,
    Ref,
    Symbol,
    Term,
    Var,
    bindings,
    minus,
    parts_of,
    substitute,
    symbols_of,
    walk,
)
from derivcheck.terms.linear import linear

TRUE, FALSE = Logic("and", ()), Logic("or", ())


@dataclass(frozen=True)
class Template:
    """A defined name's entry, in variables for its parameters and indices."""

    variables: tuple[Var, ...]
    body: Term

    def at(self, ref: Ref) -> Term:
        return substitute(self.body, dict(zip(self.variables, ref.params + ref.indices, strict=True)))


def inside(axes: tuple[Axis, ...], values: tuple[Term, ...]) -> tuple[Term, ...]:
    """The conditions under which the values are in the ranges."""
    known = bindings(axes, values)
    ends = (
        (value, substitute(a.low, known), substitute(a.high, known))
        for a, value in zip(axes, values, strict=True)
    )
    return tuple(
        condition
        for value, low, high in ends
        for condition in (
            (Compare("=", value, low),)
            if low is high
            else (Compare(">=", value, low), Compare("<=", value, high))
        )
    )


def covers(symbol: Symbol, clause: Clause, params: tuple[Term, ...]) -> Term:
    """Whether this is the clause that defines the member."""
    earlier = symbol.clauses[: symbol.clauses.index(clause)]
    missed = (Logic("not", (Logic("and", inside(other.params, params)),)) for other in earlier)
    return Logic("and", (*inside(clause.params, params), *missed))


def entry_exists(ref: Ref) -> Term:
    """For a defined name."""
    values = ref.params + ref.indices
    ways = (
        (covers(ref.symbol, c, ref.params), *inside(c.params + c.value.axes, values))
        for c in ref.symbol.clauses
    )
    return Logic("or", tuple(Logic("and", way) for way in ways))


class Definitions:
    def __init__(self, symbols: list[Symbol], closed_forms: Mapping[Symbol, Template] | None = None) -> None:
        self.symbols = symbols
        self._named: dict[Term, tuple[Symbol, ...]] = {}
        self._reach: dict[Symbol, frozenset[Symbol]] = {}
        self._used: dict[Symbol, tuple[Symbol, ...]] = {}
        self._templates: dict[Symbol, Template] = dict(closed_forms or {})
        families = (s for s in symbols if s.clauses and s.clauses[0].params and s not in self._templates)
        self.recursive = [symbol for symbol in families if symbol in self.reach(symbol)]

    def named_in(self, term: Term) -> tuple[Symbol, ...]:
        if term not in self._named:
            named: tuple[Symbol, ...] = (term.symbol,) if isinstance(term, NAMING) else ()
            for child in term.children:
                named += self.named_in(child)
            self._named[term] = tuple(dict.fromkeys(named))
        return self._named[term]

    def _uses(self, symbol: Symbol) -> tuple[Symbol, ...]:
        if symbol not in self._used:
            self._used[symbol] = tuple({s: None for part in parts_of(symbol) for s in self.named_in(part)})
        return self._used[symbol]

    def reach(self, symbol: Symbol) -> frozenset[Symbol]:
        """All that its declaration or definition depends on."""
        if symbol not in self._reach:
            found: set[Symbol] = set()
            pending = [symbol]
            for user in pending:
                new = [used for used in self._uses(user) if used not in found]
                found.update(new)
                pending += new
            self._reach[symbol] = frozenset(found)
        return self._reach[symbol]

    def depends(self, term: Term, symbol: Symbol) -> bool:
        return any(named is symbol or symbol in self.reach(named) for named in self.named_in(term))

    def is_real(self, term: Term) -> bool:
        """Whether it depends on anything but integers."""
        reached = (s for named in self.named_in(term) for s in (named, *self.reach(named)))
        return any(symbol.domain != "integer" for symbol in reached)

    def is_random(self, term: Term) -> bool:
        return any(self.depends(term, symbol) for symbol in self.symbols if symbol.distribution)

    def layers(self, terms: list[Term]) -> list[Symbol]:
        """The names that hold a sum and that a derivative passes through, such as weighted inputs."""
        differentiated = (term.body for term in terms if isinstance(term, Diff))
        return [
            symbol
            for symbol in symbols_of(*differentiated)
            if len(symbol.clauses) == 1 and symbol not in self.recursive
            if not any(other.distribution for other in self.reach(symbol))
            if any(isinstance(term, Reduce) for term in walk(symbol.clauses[0].value))
        ]

    def together(self, one: Symbol, other: Symbol) -> bool:
        return one in self.reach(other) and other in self.reach(one)

    def template(self, symbol: Symbol) -> Template:
        """Outside its ranges, a recursive family is 0, and any other name goes on by its last clause."""
        if symbol not in self._templates:
            first = symbol.clauses[0]
            if len(symbol.clauses) == 1 and symbol not in self.recursive:
                variables = tuple(axis.var for axis in first.params + first.value.axes)
                self._templates[symbol] = Template(variables, first.value.body)
            else:
                self._templates[symbol] = self._by_clauses(symbol)
        return self._templates[symbol]

    def _by_clauses(self, symbol: Symbol) -> Template:
        first = symbol.clauses[0]
        if any(len(clause.value.axes) != len(first.value.axes) for clause in symbol.clauses):
            raise GiveUp(f"the members of {symbol.name} have different numbers of axes")
        variables = tuple(Var(axis.var.name) for axis in first.params + first.value.axes)
        body: Term | None = ZERO if symbol in self.recursive else None
        for clause in reversed(symbol.clauses):
            value = substitute(clause.value.body, bindings(clause.params + clause.value.axes, variables))
            applies = Logic("and", inside(clause.params, variables[: len(first.params)]))
            body = value if body is None else If(applies, value, body)
        assert body is not None
        return Template(variables, body)

    @cached_property
    def order(self) -> dict[Symbol, tuple[int, int]]:
        """For each recursive family: whether it runs up (1) or down (-1), and its rank within one step.

        That these exist shows the recursion to be well founded.
        """
        lags = {symbol: list(self._lags(symbol)) for symbol in self.recursive}
        ways, same_step = {}, {}
        for symbol in self.recursive:
            group = [
                lag for other in self.recursive if self.together(symbol, other) for _, lag in lags[other]
            ]
            possible = [way for way in (1, -1) if all(lag.get(way, 1) <= 0 for lag in group)]
            if not possible:
                raise GiveUp(f"the recursion of {symbol.name} does not plainly run in one direction")
            ways[symbol] = possible[0]
            same_step[symbol] = [other for other, lag in lags[symbol] if lag[possible[0]] == 0]
        try:
            ranked = list(TopologicalSorter(same_step).static_order())
        except CycleError:
            raise GiveUp("a family's member is defined by itself") from None
        return {symbol: (ways[symbol], ranked.index(symbol)) for symbol in self.recursive}

    def starts_at_number(self, symbol: Symbol) -> bool:
        """Whether a member with a literal parameter is a known number of steps from the first."""
        upward = self.order[symbol][0] == 1
        starts = (axis.low if upward else axis.high for clause in symbol.clauses for axis in clause.params)
        return all(linear(start).keys() <= {None} for start in starts)

    def _lags(self, symbol: Symbol) -> Iterator[tuple[Symbol, dict[int, Fraction]]]:
        """For each member that a clause reads: by direction, the most that it can be ahead."""
        for clause in symbol.clauses:
            own = tuple(axis.low if axis.low is axis.high else axis.var for axis in clause.params)
            pending, axes = [substitute(clause.value.body, bindings(clause.params, own))], {}
            for body in pending:
                for term in walk(body):
                    if isinstance(term, Reduce | Chain):
                        axes[term.axis.var] = term.axis
                    elif isinstance(term, Ref) and self.together(symbol, term.symbol):
                        if term.symbol in self.recursive:
                            yield term.symbol, _extremes(minus(Add(term.params), Add(own)), axes)
                        else:
                            pending.append(self.template(term.symbol).at(term))


def _extremes(gap: Term, axes: dict[Var, Axis]) -> dict[int, Fraction]:
    found = {}
    for way in (1, -1):
        rising = {
            u: weight * way > 0 for u, weight in linear(gap).items() if isinstance(u, Var) and u in axes
        }
        form = linear(substitute(gap, {u: axes[u].high if up else axes[u].low for u, up in rising.items()}))
        if form.keys() <= {None}:
            found[way] = form.get(None, Fraction(0)) * way
    return found
