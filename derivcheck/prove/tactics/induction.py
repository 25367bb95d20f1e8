"""Induction on a size or index: the claim may be assumed one step nearer the end of its range.

It is assumed only where all the integer premises hold there too. Every other premise that mentions
the symbol must be shown outright, and no type that ties entries together may depend on it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivcheck.prove.domain.premises import Premise
from derivcheck.prove.symbolic.definitions import TRUE, Definitions
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.terms import (
    ZERO,
    Add,
    Array,
    Chain,
    Compare,
    If,
    Logic,
    Reduce,
    Ref,
    Symbol,
    Term,
    With,
    minus,
    number,
    walk,
)
from derivcheck.terms.claims import Claim
from derivcheck.terms.conditions import for_all

ENTRYWISE = ("real", "positive", "nonnegative", "probability", "binary", "function")


def _is_plain_integer(symbol: Symbol) -> bool:
    return symbol.domain == "integer" and not (
        symbol.params or symbol.axes or symbol.clauses or symbol.distribution
    )


def _is_arithmetic(condition: Term, definitions: Definitions) -> bool:
    plain = all(symbol.domain == "integer" for symbol in definitions.named_in(condition))
    return plain and not any(isinstance(part, Reduce) for part in walk(condition))


def _can_vary(symbol: Symbol, definitions: Definitions) -> bool:
    """Whether the other symbols, read as functions on all the integers, serve for each of its values."""
    for other in definitions.symbols:
        if symbol in definitions.reach(other) and not other.clauses and not _is_plain_integer(other):
            bounds = (end for end in (other.low, other.high) if end)
            unbounded = other.domain == "integer" and not any(definitions.depends(e, symbol) for e in bounds)
            if other.distribution or not (other.domain in ENTRYWISE or unbounded):
                return False
    return True


def inductions(
    claim: Claim, premises: Sequence[Premise], derivatives: Derivatives
) -> Iterator[tuple[list[Premise], Compare]]:
    """Premises and a statement that are enough by induction, for each symbol and direction."""
    definitions = derivatives.definitions
    inner = Compare(claim.relation, claim.left.body, claim.right.body)
    statement = for_all(claim.left.axes, inner)
    integers = [symbol for symbol in definitions.symbols if _is_plain_integer(symbol)]
    bounds = [Compare(">=", Ref(s, (), ()), s.low) for s in integers if s.low]
    bounds += [Compare("<=", Ref(s, (), ()), s.high) for s in integers if s.high]
    for symbol in integers:
        if not _can_vary(symbol, definitions) or not _is_counted(statement, symbol, definitions):
            continue
        moving = [
            p for p in premises if p.role in ("given", "read") and definitions.depends(p.condition, symbol)
        ]
        arithmetic = [p.condition for p in moving if _is_arithmetic(p.condition, definitions)]
        others = [
            p for p in premises if definitions.depends(p.condition, symbol) and p.condition not in arithmetic
        ]
        setting = [replace(p, role="sure") if p in others and p.role != "range" else p for p in premises]
        for step, end in ((-1, symbol.low), (1, symbol.high)):
            if end is not None:
                before = Array((), Add((Ref(symbol, (), ()), number(step))))
                hypothesis = If(Logic("and", (*bounds, *arithmetic)), statement, TRUE)
                yield [*setting, Premise(With(symbol, before, hypothesis), "given")], inner
                if claim.relation == "=" and not any(definitions.depends(a, symbol) for a in claim.left.axes):
                    # Where the difference of the sides telescopes, it is enough that it does not change.
                    gap = minus(inner.left, inner.right)
                    yield (
                        setting,
                        Compare("=", gap, With(symbol, before, If(hypothesis.condition, gap, ZERO))),
                    )


def _is_counted(statement: Term, symbol: Symbol, definitions: Definitions) -> bool:
    """Whether it picks a member of a recursion, or ends a range, in the statement or what that opens."""
    opened = (
        definitions.template(s).body
        for s in definitions.symbols
        if s.clauses and s not in definitions.recursive
    )
    places: list[Term] = []
    for term in walk(statement, *opened):
        if isinstance(term, Ref) and term.symbol in definitions.reach(term.symbol):
            places += term.params
        elif isinstance(term, Chain) or (isinstance(term, Reduce) and term.op != "all"):
            places.append(term.axis)
    return any(symbol in definitions.named_in(place) for place in places)
