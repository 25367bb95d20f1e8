"""Refuses numbers and expressions that are too large to check, before anything computes with them."""

from __future__ import annotations

import re
from fractions import Fraction
from math import factorial, log10
from typing import NamedTuple
from weakref import WeakKeyDictionary

from derivcheck.model import terms as t
from derivcheck.model.terms import Term
from derivcheck.text import InputError

MAX_DIGITS = 4000
MAX_EXPONENT = 100_000
MAX_FACTORIAL = 1400
MAX_LENGTH = 10**7
MAX_NESTING = 100
MAX_LOWERED_NODES = 20_000
MAX_TERM_DEPTH = 300
MAX_TERM_SIZE = 15_000

TOO_DEEP = "this is nested too deeply: name some of its parts in `define`"
TOO_LARGE = "this is too large once it is written out: name some of its parts in `define`"
_TOO_MANY_DIGITS = f"this number is too long to check: the limit is {MAX_DIGITS} digits"


class _Measure(NamedTuple):
    size: int
    depth: int
    value: Fraction | None


_measures: WeakKeyDictionary[Term, _Measure] = WeakKeyDictionary()


def decimal(digits: str) -> Fraction:
    mantissa, _, exponent = digits.lower().partition("e")
    exponent = re.sub(r"^[+-]?0*", "", exponent) or "0"
    if len(digits) > MAX_DIGITS or len(mantissa) + int(exponent) > MAX_DIGITS:
        raise InputError(_TOO_MANY_DIGITS)
    return Fraction(digits)


def admit(term: Term) -> None:
    _measure(term)


def constant(term: Term) -> Fraction | None:
    """The exact value of a term that is made of numbers alone."""
    return _measure(term).value


def _measure(term: Term) -> _Measure:
    if (known := _measures.get(term)) is None:
        parts = [_measure(child) for child in term.children]
        size, depth = 1 + sum(p.size for p in parts), 1 + max((p.depth for p in parts), default=0)
        if size > MAX_TERM_SIZE or depth > MAX_TERM_DEPTH:
            raise InputError(TOO_LARGE if size > MAX_TERM_SIZE else TOO_DEEP)
        known = _measures[term] = _Measure(size, depth, _value(term, [part.value for part in parts]))
    return known


def _digits(value: Fraction) -> float:
    return log10(max(abs(value.numerator), value.denominator))


def _value(term: Term, parts: list[Fraction | None]) -> Fraction | None:
    match term, parts:
        case t.Num(value), _:
            return value
        case t.Ref(symbol, (), ()), _ if symbol.clauses:
            return constant(symbol.clauses[0].value.body)
        case t.Pow(), [base, Fraction() as exponent]:
            return _power(base, exponent)
        case t.Apply("gamma"), [Fraction() as argument]:
            if abs(argument) > MAX_FACTORIAL + 1:
                raise InputError(f"this factorial is too large to check: the limit is {MAX_FACTORIAL}!")
            whole = argument > 0 and argument.denominator == 1
            return Fraction(factorial(int(argument) - 1)) if whole else None
        case t.Add() | t.Mul(), _:
            total = Fraction(isinstance(term, t.Mul))
            for part in parts:
                if part is None:
                    return None
                total = total * part if isinstance(term, t.Mul) else total + part
                if _digits(total) > MAX_DIGITS:
                    raise InputError(_TOO_MANY_DIGITS)
            return total
    return None


def _power(base: Fraction | None, exponent: Fraction) -> Fraction | None:
    if abs(exponent) > MAX_EXPONENT:
        raise InputError(f"this exponent is too large to check: the limit is {MAX_EXPONENT:,}")
    if base is None or (base == 0 and exponent < 0):
        return None
    if _digits(base) * abs(exponent) > MAX_DIGITS:
        raise InputError(_TOO_MANY_DIGITS)
    return base ** int(exponent) if exponent.denominator == 1 else None
