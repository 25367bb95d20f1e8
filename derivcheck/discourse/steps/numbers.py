"""Tells an approximation between numbers, which is checked, from one between variables, which is not.

Under `assume: x = 0.5`, the side `exp(x)` is a number.
"""

from __future__ import annotations

import re
from contextlib import suppress

from derivcheck.elaborate.scope import Scope
from derivcheck.syntax.bounds import parts
from derivcheck.syntax.names import GREEK
from derivcheck.syntax.tree import (
    Binary,
    Name,
    Node,
)
from derivcheck.terms import Term, symbols_of
from derivcheck.text import InputError

_WORDS = re.compile(r"\\(?:text|mathrm|mbox)\s*\{[^{}]*\}|\de[-+]?\d|\\([A-Za-z]+)|([^\W\d_])")


def is_closed(*terms: Term) -> bool:
    """Whether they have no free variable, once definitions are opened."""
    return all(symbol.clauses for symbol in symbols_of(*terms))


def pinned(scope: Scope) -> Scope:
    """With each variable defined that an assumption such as `x = 0.5` gives a number."""
    found = scope
    for item in scope.assumed:
        for part in parts(item.condition, "and") if isinstance(item.condition, Node) else ():
            match part:
                case Binary("=", Name(name) as key, value) if found.kind(name) == "variable":
                    with suppress(InputError):
                        if is_closed(found.lower(value).array):
                            found = found.defining(key, value)
    return scope if found is scope else found.assuming_only([])


def is_numeric(source: str) -> bool:
    """Whether a side that cannot be read has digits and no variable."""
    named = any(letter or command.removeprefix("var") in GREEK for command, letter in _WORDS.findall(source))
    return not named and any(map(str.isdecimal, source))
