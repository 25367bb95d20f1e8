"""Which variables a condition is about, and whether the author gave their range.

A line is read where it has a value, but must have one throughout a written range:
`sqrt(x)^2 = x` passes for real x, and fails beside `for x > -1`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from derivcheck.terms import Symbol, Term, symbols_of

_UNRESTRICTED = ("real", "symmetric", "function")


def subjects(*terms: Term) -> list[Symbol]:
    """The declared reals that they depend on; failing those the indices, and failing those the sizes."""
    return foremost(symbols_of(*terms))


def foremost(symbols: Iterable[Symbol]) -> list[Symbol]:
    """`x[i] > 0` is about x, and `i < n` about i."""
    declared = [symbol for symbol in symbols if not symbol.clauses]
    reals = [symbol for symbol in declared if symbol.domain != "integer"]
    return reals or [symbol for symbol in declared if symbol.high] or declared


def is_ranged(term: Term, ranged: Collection[Symbol]) -> bool:
    """Whether it is about a variable with a written range, and about none that was left wholly free.

    The `a != 0` beside the quadratic formula says nothing of its discriminant.
    """
    own = subjects(term) if ranged else ()
    unranged = [symbol for symbol in own if symbol not in ranged]
    return len(unranged) < len(own) and not any(symbol.domain in _UNRESTRICTED for symbol in unranged)
