"""Which variables a condition is about, and whether the author gave their range.

A line is read where it has a value, but must have one throughout a written range:
`sqrt(x)^2 = x` passes for real x, and fails beside `for x > -1`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from derivcheck.terms import Compare, Logic, Reduce, Symbol, Term, symbols_of

_ORDERS = ("<", "<=", ">", ">=")
_UNRESTRICTED = ("real", "symmetric", "function")


def subjects(*terms: Term) -> list[Symbol]:
    """The declared reals that they depend on; failing those the indices, and failing those the sizes."""
    return foremost(symbols_of(*terms))


def foremost(symbols: Iterable[Symbol]) -> list[Symbol]:
    """`x[i] > 0` is about x, and `i < n` about i."""
    declared = [symbol for symbol in symbols if not symbol.clauses]
    reals = [symbol for symbol in declared if symbol.domain != "integer"]
    return reals or [symbol for symbol in declared if symbol.high] or declared


def bounded_by(condition: Term) -> Iterator[Symbol]:
    """The reals that an assumption bounds one at a time, as `abs(x) < 1` does and `x < y` does not."""
    match condition:
        case Reduce("all", _, inner):
            yield from bounded_by(inner)
        case Logic(_, parts):
            yield from (symbol for part in parts for symbol in bounded_by(part))
        case Compare(op) if op in _ORDERS:
            own = subjects(condition)
            yield from own if len(own) == 1 and own[0].domain != "integer" else ()


def is_ranged(term: Term, ranged: Collection[Symbol]) -> bool:
    """Whether it is about a variable with a written range, and about none that was left wholly free.

    The `a != 0` beside the quadratic formula says nothing of its discriminant.
    """
    own = subjects(term) if ranged else ()
    unranged = [symbol for symbol in own if symbol not in ranged]
    return len(unranged) < len(own) and not any(symbol.domain in _UNRESTRICTED for symbol in unranged)
