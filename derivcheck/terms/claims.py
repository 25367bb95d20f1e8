"""What one step claims: all that the engines are told."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from derivcheck.terms import Array, Compare, Logic, Reduce, Ref, Symbol, Term, parts_of, symbols_of, walk
from derivcheck.terms.ranges import subjects

Relation = Literal["=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Assumption:
    """A condition. One about arrays, or with `for`, is wrapped in `Reduce("all", …)`."""

    text: str
    condition: Term


@dataclass(frozen=True)
class Independence:
    """The random symbols are mutually independent; given one family, its members are."""

    text: str
    symbols: tuple[Symbol, ...]


@dataclass(frozen=True)
class Claim:
    """`left relation right`, entry by entry, wherever `first`, the head of the chain, has a value.

    `left` and `right` have the same `axes`, variables included. `ranged` holds the variables whose range is
    written beside the step.
    """

    relation: Relation
    left: Array
    right: Array
    first: Array
    assumptions: tuple[Assumption, ...] = ()
    independences: tuple[Independence, ...] = ()
    ranged: frozenset[Symbol] = frozenset()

    @cached_property
    def total(self) -> frozenset[Symbol]:
        """The variables throughout whose range every line must have a value, the first one too."""
        return self.ranged.union(*(_bounded_by(given.condition) for given in self.assumptions))

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.left, self.right, self.first, *(a.condition for a in self.assumptions))

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols_of(*self.terms)

    @cached_property
    def subterms(self) -> list[Term]:
        """Also those of the declarations and definitions that it depends on."""
        return walk(*self.terms, *(part for symbol in self.symbols for part in parts_of(symbol)))


def _bounded_by(condition: Term) -> Iterator[Symbol]:
    """The variables whose range an assumption gives.

    `abs(x) < 1`, `x != 0` and `2 <= i <= n` each give one. `x < y` and `det(A) != 0` give none.
    """
    match condition:
        case Reduce("all", _, inner):
            yield from _bounded_by(inner)
        case Logic(_, parts):
            yield from (symbol for part in parts for symbol in _bounded_by(part))
        case Compare("<" | "<=" | ">" | ">=") | Compare("!=", Ref()) | Compare("!=", _, Ref()):
            own = subjects(condition)
            yield from own if len(own) == 1 else ()


@dataclass(frozen=True)
class Varied(Claim):
    """A step about how `objectives` vary with some `variables`. Only the judge's own reduction decides it.

    As a plain claim it is a quick test of the step. For `propto` and `const` it says that the ratio or the
    difference is the same at two points, and for an `optimiser` that the gradient is 0 at `first`.
    For `optimisers` it says that two objectives, each to be maximised, put two points in one order,
    and for `optima` that they are equal. For a `law` it says that the means agree: the objectives are
    the left side and the one variable, which has that distribution.

    `is_restricted` says that the variables range over less than the claim knows, so no point refutes it.
    """

    kind: Literal["propto", "const", "optimisers", "optimiser", "optima", "law"] = "const"
    variables: tuple[Symbol, ...] = ()
    objectives: tuple[Term, ...] = ()
    is_restricted: bool = False

    @property
    def plain(self) -> Claim:
        return Claim(self.relation, self.left, self.right, self.first, self.assumptions, self.independences)
