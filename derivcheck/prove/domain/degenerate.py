"""Where a zero need not be rare, judged by the form of the terms.

A smooth function of free reals is 0 on a null set or everywhere. `relu(x)` is 0 on half of the line,
and under `x*y = 0` so is x on one of two branches.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, prod

from derivcheck import terms as t
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.prove.symbolic.formulas import literal_range
from derivcheck.terms import Symbol, Term, subterms
from derivcheck.terms.integers import length
from derivcheck.terms.primitives import is_kinked
from derivcheck.terms.ranges import subjects

_DISCRETE = ("binary", "onehot")


def _is_real(term: Term) -> bool:
    return any(symbol.domain != "integer" for symbol in subjects(term))


def has_plateau(test: Term) -> bool:
    """Whether the sides of a comparison may be equal on a set that is neither null nor everything."""
    return branches(*(map(_vanishing, test.children) if t.ZERO in test.children else test.children))


def branches(*terms: Term) -> bool:
    """Whether they branch on real values, or read discrete ones."""
    return any(
        (isinstance(term, t.Ref) and term.symbol.domain in _DISCRETE)
        or ((is_kinked(term) or isinstance(term, t.Compare)) and _is_real(term))
        for term in subterms(*terms)
    )


def _vanishing(term: Term) -> Term:
    """A simpler term that is 0, at some index, wherever this one is."""
    match term:
        case t.Apply("abs" | "sign", inner) | t.Pow(inner, t.Num()):
            return _vanishing(inner)
        case t.Ref(symbol, ()) if symbol.clauses:
            return _vanishing(symbol.clauses[0].value.body)
        case t.Reduce("sum", _, t.Apply("abs") | t.Pow(t.Apply("abs"), t.Num()) as inner):
            return _vanishing(inner)
        case t.Reduce("max" | "min", _, inner) if isinstance(entry := _vanishing(inner), t.Ref):
            return term if entry.symbol.clauses else entry
    return term


def is_norm_of_nonzero(test: Term, conditions: Sequence[Term]) -> bool:
    """Whether it says `norm(v) != 0` or `dot(v, v) != 0`, where `v != 0` is assumed."""
    match test:
        case t.Compare("!=", t.Pow(inner, t.Num()), t.ZERO):
            return is_norm_of_nonzero(t.Compare("!=", inner, t.ZERO), conditions)
        case t.Compare("!=", t.Reduce("sum", axis, body), t.ZERO):
            denials = (part for each in conditions for part in _conjuncts(each))
            return any(_denies_zero(denial, axis, body) for denial in denials)
    return False


def _conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.parts if isinstance(condition, t.Logic) and condition.op == "and" else (condition,)


def _denies_zero(condition: Term, axis: t.Axis, square: Term) -> bool:
    match condition:
        case t.Logic("not", (t.Reduce("all", own, t.Compare("=", entry, t.ZERO)),)):
            entry = t.substitute(entry, {own.var: axis.var})
            squares = t.Mul((entry, entry)), t.Pow(entry, t.number(2))
            return (own.low, own.high) == (axis.low, axis.high) and square in squares
    return False


def may_stick(test: Term) -> bool:
    """Whether both sides may be constant at once. A free bias keeps a side moving.

    Free weights tell two sums apart, but do not keep one from 0 when all of its inputs are.
    """
    is_tie = not any(isinstance(side, t.Num) for side in test.children)
    known: dict[Term | Symbol, bool] = {}

    def moves(term: Term) -> bool:
        if term not in known:
            known[term] = by_form(term)
        return known[term]

    def by_form(term: Term) -> bool:
        match term:
            case t.Ref(symbol) if symbol.clauses:
                if symbol not in known:
                    known[symbol] = True  # for a family that reads its own members
                    known[symbol] = all(moves(clause.value) for clause in symbol.clauses)
                return known[symbol]
            case t.Ref(symbol):
                return symbol.domain not in (*_DISCRETE, "integer")
            case t.If(_, one, other) | t.Extreme(_, one, other):
                return moves(one) and moves(other)
            case t.Apply("sign"):
                return False
            case t.Mul(factors) if not is_tie and any(not moves(f) and branches(f) for f in factors):
                return False
        return any(map(moves, term.children))

    return not any(map(moves, test.children)) and has_plateau(test)


def branching_symbols(conditions: Sequence[Term]) -> list[Symbol]:
    """The reals of the equations, unless those are all linear and so have one branch of solutions."""
    parts = t.walk(*conditions)
    equations = [p for p in parts if isinstance(p, t.Compare) and p.op == "=" and _is_real(p)]
    has_choice = any(isinstance(part, t.Logic) and part.op != "and" for part in parts)
    degrees: dict[Term, int] = {}
    if has_choice or any(_degree(side, degrees) > 1 for each in equations for side in each.children):
        return subjects(*equations)
    return []


def _degree(term: Term, known: dict[Term, int]) -> int:
    """In the reals. Whatever is not a polynomial counts as 2."""
    if term not in known:
        known[term] = 2  # for a family that reads its own members
        match term:
            case t.Ref(symbol) if symbol.clauses:
                known[term] = max(_degree(clause.value.body, known) for clause in symbol.clauses)
            case t.Ref(symbol):
                known[term] = 0 if symbol.domain == "integer" else 2 if symbol.domain in _DISCRETE else 1
            case t.Add() | t.Array() | t.Entry() | t.Reduce("sum"):
                known[term] = max((_degree(part, known) for part in term.children), default=0)
            case t.Mul(factors):
                known[term] = sum(_degree(factor, known) for factor in factors)
            case _:
                known[term] = 2 * _is_real(term)
    return known[term]


def fits_rank(test: Term, definitions: Definitions) -> Term | None:
    """For `det(M) != 0`, where the form of M bounds its rank by a number: that M is no larger.

    `x @ x.T` has rank 1, and so an inverse only if x has one entry.
    """
    known: dict[Term, float] = {}

    def rank(entry: Term) -> float:
        if entry not in known:
            known[entry] = by_form(entry) if {row.var, column.var} <= entry.free else 1
        return known[entry]

    def by_form(entry: Term) -> float:
        match entry:
            case t.Add(parts):
                return sum(map(rank, parts))
            case t.Mul(parts):
                return prod(map(rank, parts))
            case t.Entry(array, indices):
                return rank(array.at(*indices))
            case t.Ref(symbol) if symbol.clauses and symbol not in definitions.recursive:
                return rank(definitions.template(symbol).at(entry))
            case t.Reduce("sum", axis, body) if values := literal_range(axis):
                return (values.stop - values.start) * rank(body)
        return inf

    match test:
        case t.Compare("!=", t.Det(t.Array((row, column), body)), t.ZERO) if (most := rank(body)) < inf:
            return t.Compare("<=", length(row), t.number(int(most)))
    return None
