"""Refuses numbers and expressions that are too large to check, before anything computes with them."""

from __future__ import annotations

import re
from fractions import Fraction
from math import factorial, log10

from derivcheck import terms as t
from derivcheck.diagnostics import LimitError
from derivcheck.terms import Term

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


# A term's size, its depth, and its value if it is made of numbers alone.
_Measure = tuple[int, int, Fraction | None]
_NUMERIC = (t.Num, t.Ref, t.Pow, t.Apply, t.Add, t.Mul)


def decimal(digits: str) -> Fraction:
    mantissa, _, exponent = digits.lower().partition("e")
    exponent = re.sub(r"^[+-]?0*", "", exponent) or "0"
    if len(digits) > MAX_DIGITS or len(mantissa) + int(exponent) > MAX_DIGITS:
        raise LimitError(_TOO_MANY_DIGITS)
    return Fraction(digits)


def admit(term: Term) -> None:
    _measure(term)


def size(term: Term) -> int:
    return _measure(term)[0]


def constant(term: Term) -> Fraction | None:
    """The exact value of a term that is made of numbers alone."""
    return _measure(term)[2]


def _measure(term: Term) -> _Measure:
    known: _Measure | None = term.measure
    if known is None:
        size, depth, numeric = 1, 0, not term.children
        for child in term.children:
            own_size, own_depth, value = child.measure or _measure(child)
            size += own_size
            depth = depth if depth > own_depth else own_depth
            numeric = numeric or value is not None
        if size > MAX_TERM_SIZE or depth >= MAX_TERM_DEPTH:
            raise LimitError(TOO_LARGE if size > MAX_TERM_SIZE else TOO_DEEP)
        value = (
            _value(term, list(map(constant, term.children))) if numeric and type(term) in _NUMERIC else None
        )
        known = term.measure = size, depth + 1, value
    return known


def _digits(value: Fraction) -> float:
    return log10(max(abs(value.numerator), value.denominator))


def _value(term: Term, parts: list[Fraction | None]) -> Fraction | None:
    match term:
        case t.Num():
            return term.value
        case t.Ref():
            is_constant = term.symbol.clauses and not parts
            return constant(term.symbol.clauses[0].value.body) if is_constant else None
        case t.Pow() if (exponent := parts[1]) is not None:
            return _power(parts[0], exponent)
        case t.Apply("gamma") if (argument := parts[0]) is not None:
            if abs(argument) > MAX_FACTORIAL + 1:
                raise LimitError(f"this factorial is too large to check: the limit is {MAX_FACTORIAL}!")
            is_natural = argument > 0 and argument.denominator == 1
            return Fraction(factorial(int(argument) - 1)) if is_natural else None
        case t.Add() | t.Mul() if not parts or parts[0] is not None:
            total = Fraction(isinstance(term, t.Mul))
            for part in parts:
                if part is None:
                    return None
                total = total * part if isinstance(term, t.Mul) else total + part
                if _digits(total) > MAX_DIGITS:
                    raise LimitError(_TOO_MANY_DIGITS)
            return total
    return None


def _power(base: Fraction | None, exponent: Fraction) -> Fraction | None:
    if abs(exponent) > MAX_EXPONENT:
        raise LimitError(f"this exponent is too large to check: the limit is {MAX_EXPONENT:,}")
    if base is None or (base == 0 and exponent < 0):
        return None
    if _digits(base) * abs(exponent) > MAX_DIGITS:
        raise LimitError(_TOO_MANY_DIGITS)
    return base ** int(exponent) if exponent.denominator == 1 else None
