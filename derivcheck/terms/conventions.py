"""Textbook conventions that give a value where arithmetic gives none: `p*log(p)` is 0 at p = 0."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derivcheck import terms as t
from derivcheck.terms import Term
from derivcheck.terms.limits import constant
from derivcheck.terms.ranges import subjects

# A division by zero that nobody writes, so that a report can tell it apart.
NO_VALUE = t.Pow(t.Add((t.ZERO,)), t.MINUS_ONE)


def provided(conditions: Sequence[Term], value: Term) -> Term:
    """The value, and none unless the conditions hold. Each is a comparison, perhaps for `all` of a range."""
    for condition in reversed(conditions):
        value = t.If(condition, value, NO_VALUE)
    return value


def _factors(term: Term) -> Iterator[Term]:
    """Those above and below the line alike."""
    yield term
    match term:
        case t.Mul(parts):
            yield from (factor for part in parts for factor in _factors(part))
        case t.Pow(base, t.MINUS_ONE):
            yield from _factors(base)


def _logarithms(term: Term) -> Iterator[Term]:
    """The arguments of those in which it is linear."""
    match term:
        case t.Apply("log", argument):
            yield argument
        case t.Add() | t.Mul():
            yield from (argument for part in term.children for argument in _logarithms(part))


def _multipliers(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Mul):
        yield from (factor for part in term.factors for factor in _multipliers(part))
    else:
        yield term


def log_weights(product: t.Mul) -> list[Term]:
    """The p of `p*log(p)`, `p*log(p/q)` or `p*(log(p) - log(q))`."""
    inside = {factor for argument in _logarithms(product) for factor in _factors(argument)}
    return [factor for factor in _multipliers(product) if factor in inside] if inside else []


def _may_be_zero(symbol: t.Symbol) -> bool:
    """Whether its type singles 0 out. An array of reals would take a case for each entry."""
    if symbol.domain == "nonnegative":
        return not (symbol.axes or symbol.params)
    return symbol.domain in ("binary", "onehot") or symbol.low is t.ZERO


def _may_vanish(number: Term) -> bool:
    """It reads no declared name, though it may read a written vector or a bound variable."""
    return bool(t.symbols_of(number)) or constant(number) == 0


def with_zero_log_zero(product: t.Mul) -> Term:
    """Labels, counts and plain numbers are often 0. Any other weight is 0 rarely, which a proviso covers."""
    for weight in log_weights(product):
        own = subjects(weight)
        if all(map(_may_be_zero, own)) and (own or _may_vanish(weight)):
            return t.If(t.Compare("=", weight, t.ZERO), t.ZERO, product)
    return product


def is_zero_log_zero(term: Term) -> bool:
    return (
        isinstance(term, t.If)
        and isinstance(term.otherwise, t.Mul)
        and with_zero_log_zero(term.otherwise) is term
    )
