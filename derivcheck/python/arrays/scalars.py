"""Arithmetic on scalar terms. Constants are folded, and a truth value is the number 0 or 1, as in NumPy."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod
from typing import Any, cast

from derivcheck.diagnostics import PythonError
from derivcheck.python.budget import spend
from derivcheck.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    AnyTerm,
    Array,
    Axis,
    Compare,
    If,
    Logic,
    Mul,
    Num,
    Pow,
    Reduce,
    Ref,
    Symbol,
    Term,
    Var,
    map_children,
    number,
    substitute,
    walk,
)
from derivcheck.terms.limits import admit
from derivcheck.terms.linear import linear, tidy
from derivcheck.text import Span

MAX_NUMBER_BITS = 4096

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(eq=False)
class Computed(Symbol):
    """A result of the code. `known` is its value if it is an integer or a constant, for shapes and tests."""

    computed = True
    origin: Span | None = field(default=None, repr=False)
    known: Array | None = field(default=None, repr=False)
    named: bool = False
    same_as: Computed | None = field(default=None, repr=False)


@dataclass(eq=False)
class HotIndex(Symbol):
    """For each row of the one-hot array `of`, the index of its 1. A subscript by it becomes a sum."""

    of: Symbol | None = field(default=None, repr=False)


def is_hot(where: Ref, index: Term) -> Term:
    assert isinstance(where.symbol, HotIndex) and where.symbol.of
    return If(Compare("=", Ref(where.symbol.of, (), (*where.indices, index)), ONE), ONE, ZERO)


def _hot_among(terms: Iterable[Term]) -> Ref | None:
    parts = (part for term in terms for part in linear(term))
    return next((part for part in parts if isinstance(part, Ref) and isinstance(part.symbol, HotIndex)), None)


def constant(value: int | Fraction) -> Num:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_NUMBER_BITS:
        raise PythonError(f"a number has more than {MAX_NUMBER_BITS} bits")
    return number(value)


def plus(*terms: Term) -> Term:
    total = sum(term.value for term in terms if isinstance(term, Num))
    parts = [term for term in terms if not isinstance(term, Num)]
    if total or not parts:
        parts.append(constant(total))
    return parts[0] if len(parts) == 1 else Add(tuple(parts))


def times(*terms: Term) -> Term:
    """A factor 0 drops nothing, since the other factors may be undefined."""
    scale = prod(term.value for term in terms if isinstance(term, Num))
    parts = [term for term in terms if not isinstance(term, Num)]
    if scale != 1 or not parts:
        parts.insert(0, constant(scale))
    return parts[0] if len(parts) == 1 else Mul(tuple(parts))


def subtract(left: Term, right: Term) -> Term:
    return plus(left, times(MINUS_ONE, right))


def power(base: Term, exponent: Term) -> Term:
    if isinstance(base, Num) and base.value and (integer := as_int(exponent)) is not None:
        bits = max(base.value.numerator.bit_length(), base.value.denominator.bit_length()) - 1
        if bits * abs(integer) > MAX_NUMBER_BITS:
            raise PythonError(f"a number has more than {MAX_NUMBER_BITS} bits")
        return constant(base.value**integer)
    return Pow(base, exponent)


def divide(left: Term, right: Term) -> Term:
    return times(left, power(right, MINUS_ONE))


def shifted(term: Term, by: int) -> Term:
    return tidy(plus(term, number(by)))


def as_int(term: Term) -> int | None:
    return int(term.value) if isinstance(term, Num) and term.value.denominator == 1 else None


def truth(value: bool) -> Term:
    return ONE if value else ZERO


def compare(op: Any, left: Term, right: Term) -> Term:
    if isinstance(left, Num) and isinstance(right, Num):  # by far the commonest case
        return truth(COMPARISONS[op](left.value, right.value))
    gap = linear(subtract(inlined(left), inlined(right)))
    if gap.keys() <= {None}:
        return truth(COMPARISONS[op](gap.get(None, 0), 0))
    return If(Compare(op, left, right), ONE, ZERO)


def as_indicator(term: Term) -> Term:
    """1 where the term is not 0: either a constant or `If(condition, 1, 0)`."""
    term = inlined(term)
    if isinstance(term, If):
        test = If(term.condition, ONE, ZERO)
        if term is test:
            return term
        if term.otherwise is ZERO:
            return connect("and", test, term.then)
        if term.then is ONE:
            return connect("or", test, term.otherwise)
    return compare("!=", term, ZERO)


def choose(test: Term, then: Term, otherwise: Term) -> Term:
    test = as_indicator(test)
    if isinstance(test, If):
        return then if then is otherwise else If(test.condition, then, otherwise)
    return then if test is ONE else otherwise


def negation(test: Term) -> Term:
    match as_indicator(test):
        case If(Compare(op, left, right)):
            return compare(OPPOSITES[op], left, right)
        case If(condition):
            return If(Logic("not", (condition,)), ONE, ZERO)
        case decided:
            return truth(decided is ZERO)


def connect(op: Any, *tests: Term) -> Term:
    """`and` or `or` of truth values."""
    flags = [as_indicator(test) for test in tests]
    if (deciding := truth(op == "or")) in flags:
        return deciding
    parts = tuple(dict.fromkeys(test.condition for test in flags if isinstance(test, If)))
    if not parts:
        return truth(op == "and")
    return If(parts[0] if len(parts) == 1 else Logic(op, parts), ONE, ZERO)


def rewritten(term: AnyTerm, rule: Callable[[Term], Term]) -> AnyTerm:
    """Apply a rule to every subterm, children first."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = rule(map_children(part, visit))
        return done[part]

    result = visit(term)
    spend(len(done))
    return cast(AnyTerm, result)


def inlined(term: Term) -> Term:
    """The term with the names of known values replaced by those values."""

    def rule(part: Term) -> Term:
        match part:
            case Ref(Computed(known=Array() as value), _, indices):
                return simplified(value.at(*indices))
        return _folded(part)

    return rewritten(term, rule) if _mentions_known(term) else term


def _mentions_known(term: Term) -> bool:
    parts = list(walk(term))
    spend(len(parts))
    return any(isinstance(part, Ref) and getattr(part.symbol, "known", None) for part in parts)


def simplified(term: Term, false: Callable[[Compare], bool] = lambda _: False) -> Term:
    """Fold what has become constant, taking the comparisons that `false` picks out not to hold."""

    def holds(condition: Term) -> Term:
        match condition:
            case Compare(op, left, right):
                return ZERO if false(condition) else compare(op, left, right)
            case Logic("not", (part,)):
                return negation(holds(part))
            case Logic(op, parts):
                return connect(op, *map(holds, parts))
        return If(condition, ONE, ZERO)

    def rule(part: Term) -> Term:
        if isinstance(part, If):
            return choose(holds(part.condition), part.then, part.otherwise)
        return _folded(part)

    return rewritten(term, rule)


def _folded(term: Term) -> Term:
    match term:
        case Add(terms):
            return plus(*terms)
        case Mul(factors):
            return times(*factors)
        case Pow(base, exponent):
            return power(base, exponent)
        case Reduce("sum", _, body) if body is ZERO:
            return ZERO
        case Ref(_, _, indices) if hot := _hot_among(indices):
            assert hot.symbol.low and hot.symbol.high
            axis = Axis(Var("k"), hot.symbol.low, hot.symbol.high)
            entry = rewritten(term, lambda part: axis.var if part is hot else part)
            return Reduce("sum", axis, times(is_hot(hot, axis.var), _folded(entry)))
        case Ref(symbol, params, indices):
            return Ref(symbol, tuple(map(tidy, params)), tuple(map(tidy, indices)))
    return term


def substituted(term: Term, values: Mapping[Var, Term]) -> Term:
    return term if term.free.isdisjoint(values) else simplified(substitute(term, values))


def size_checked(term: Term) -> Term:
    admit(term)
    return term
