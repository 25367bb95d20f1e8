"""The derivative of each primitive, as SymPy gives it: that of `atan(u)` is the term `1/(u^2 + 1)`."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import sympy

from derivcheck.terms import ZERO, Add, Apply, Constant, Mul, Pow, Term, number
from derivcheck.terms.primitives import FUNCTIONS, POLYGAMMAS

SYMPY_FUNCTIONS = {name: getattr(sympy, row.sympy or name) for name, row in FUNCTIONS.items()}
PRIMITIVE_NAMES = {function: name for name, function in SYMPY_FUNCTIONS.items()}
_ARGUMENT = sympy.Symbol("x", real=True)


def slope_of(name: str, argument: Term) -> Term | None:
    """It holds away from a kink, where SymPy gives `sign` a delta."""
    return ZERO if name == "sign" else as_term(_slope(name), {_ARGUMENT: argument})


@cache
def _slope(name: str) -> Any:
    # Evaluating even one sum makes SymPy import its tensors, which takes longer than most proofs.
    with sympy.evaluate(False):
        if name in POLYGAMMAS:
            return sympy.polygamma(POLYGAMMAS.index(name) + 1, _ARGUMENT)
        return SYMPY_FUNCTIONS[name](_ARGUMENT).fdiff()


def as_term(expression: Any, symbols: Mapping[Any, Term]) -> Term | None:
    """None if it cannot be written in primitives."""
    if expression.is_Rational:
        return number(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Atom:
        return Constant("pi") if expression is sympy.pi else symbols.get(expression)
    parts = tuple(filter(None, (as_term(each, symbols) for each in expression.args)))
    if len(parts) < len(expression.args):
        return None
    if expression.is_Add or expression.is_Mul:
        return Add(parts) if expression.is_Add else Mul(parts)
    if expression.is_Pow:
        return Pow(*parts)
    if expression.func is sympy.polygamma:
        name = dict(enumerate(POLYGAMMAS)).get(expression.args[0])
        return Apply(name, parts[1]) if name else None
    return Apply(PRIMITIVE_NAMES[expression.func], *parts) if expression.func in PRIMITIVE_NAMES else None
