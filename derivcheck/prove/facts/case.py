"""One case of a proof: what is known in it, and how polynomials are rebuilt there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from derivcheck.prove.algebra.polynomials import (
    Atom,
    Budget,
    GiveUp,
    Monomial,
    Number,
    Poly,
    add,
    in_order,
    product,
    term,
)
from derivcheck.terms import Symbol, Term, Var

# The signs that a value may have, as a bit set.
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
SIGNS = {"=": ZERO, "!=": NONZERO, "<": NEGATIVE, "<=": NONPOSITIVE, ">": POSITIVE, ">=": NONNEGATIVE}

Indices = tuple[Atom, ...]
Binding = Mapping[Atom, Poly]
Environment = Mapping[Var, Poly]
_NO_BINDING: Binding = {}
_MISSING = object()


class Undefined(GiveUp):
    """A division by zero, or the like."""


class Vacuous(Exception):
    """No point satisfies this case."""


class Split(Exception):
    """Start again twice: with `poly`, which has no free index, within `signs`, and outside them."""

    def __init__(self, poly: Poly, signs: int) -> None:
        self.poly, self.signs = poly, signs


@dataclass(frozen=True)
class Fact:
    """`poly` is within `signs` for all `indices` at which `guard` is 1. `source` is an assumption's text."""

    poly: Poly
    signs: int
    indices: Indices
    guard: Poly
    source: str | None = None


@dataclass(frozen=True)
class Rule:
    """For all `indices`, the sum of `pattern` over `summed` is `value`."""

    indices: Indices
    summed: Indices
    pattern: Monomial
    value: Poly
    source: str | None = None


@dataclass
class Attempt:
    """What the cases of one attempt share."""

    budget: Budget
    # Whether short ranges with literal ends are written out.
    unroll: bool = False
    literal_ends: tuple[int, ...] = ()
    independent: tuple[tuple[str, tuple[Symbol, ...]], ...] = ()
    # Symbols that an inequality, or the domain of a line or an assumption, restricts.
    bounded: frozenset[Symbol] = frozenset()
    # Defined names whose values are not opened, with the arbitrary arrays that stand for them.
    closed: Mapping[Symbol, Symbol] = field(default_factory=dict)
    labels: dict[Symbol, Symbol] = field(default_factory=dict)
    atoms: dict[tuple[Any, ...], Atom] = field(default_factory=dict)
    used: dict[str | None, None] = field(default_factory=dict)
    provided: dict[Term, None] = field(default_factory=dict)
    # Whether an integral, series or limit was met that is not shown to have a value.
    may_diverge: bool = False


class Case(ABC):
    """The rules of the normal form call each other through this class; `builder` wires them up."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.facts: list[Fact] = []
        self.equations: list[Fact] = []
        self.rules: list[Rule] = []
        self.symmetric: set[Symbol] = set()
        self.extremes: set[Atom] = set()
        # Symbols whose values the assumptions tie down, so that they are not in general position.
        self.pinned: set[Symbol] = set()
        # Unknowns that alone are tied down by their equation, with the symbols that so stay free.
        self.unknowns: dict[Symbol, list[Symbol]] = {}
        # What is remembered stays true as facts are added, but may no longer be the simplest.
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.signs: dict[tuple[Any, ...], int] = {}
        self.bounds: dict[tuple[Any, ...], Any] = {}

    @abstractmethod
    def translate(self, term: Term, environment: Environment) -> Poly:
        """The normal form of a term. That of a condition is 0 or 1."""

    @abstractmethod
    def build(self, kind: str, head: Any, bound: Indices, args: tuple[Poly, ...]) -> Poly:
        """The normal form of an atom with these parts."""

    @abstractmethod
    def power(self, base: Poly, exponent: Number) -> Poly: ...

    @abstractmethod
    def sign_of_atom(self, atom: Atom) -> int:
        """What the atom's own kind says of its sign."""

    def total(self, indices: Iterable[Atom], body: Poly) -> Poly:
        return self.build("sum", None, tuple(indices), (body,))

    def spend(self, work: int = 1) -> None:
        self.attempt.budget.spend(work)

    def forget(self) -> None:
        self.memo.clear()
        self.forget_signs()

    def forget_signs(self) -> None:
        self.signs.clear()
        self.bounds.clear()

    def use(self, source: str | None) -> None:
        self.attempt.used[source] = None

    def atom(self, kind: str, head: Any, *args: Poly, bound: Indices = ()) -> Atom:
        """The atom with exactly these parts; no rule is applied."""
        atoms, key = self.attempt.atoms, (kind, head, bound, args)
        if (atom := atoms.get(key)) is None:
            atom = atoms[key] = Atom(kind, head, bound, args, len(atoms), self.attempt.budget)
        return atom

    def index(self, low: Poly, high: Poly, *avoid: Poly | Atom, real: bool = False) -> Atom:
        """An index that is free in none of `avoid`. Few names are used, so that results are shared."""
        taken = {index.head[:2] for part in (low, high, *avoid) for index in part.free}
        place = next(place for place in range(len(taken) + 1) if (0, place) not in taken)
        return self.atom("index", (0, place, real), low, high)

    def rename(self, indices: Indices, heads: Iterable[tuple[int, int]], outer: Binding) -> dict[Atom, Poly]:
        """`outer`, with new names for the indices. Their ranges may mention each other."""
        binding = dict(outer)
        for index, head in sorted(zip(indices, heads, strict=True), key=lambda pair: len(pair[0].free)):
            ends = (
                [self.substitute(end, binding) for end in index.args] if len(index.free) > 1 else index.args
            )
            binding[index] = self.atom("index", (*head, index.head[2]), *ends).poly
        return binding

    def opened(
        self, atom: Atom, *avoid: Poly | Atom, outer: Binding = _NO_BINDING
    ) -> tuple[Indices, tuple[Poly, ...]]:
        """A binder's indices, free in none of `avoid`, and its arguments with `outer` substituted."""
        taken = {index.head[:2] for part in (atom, *avoid, *outer.values()) for index in part.free}
        heads = [index.head[:2] for index in atom.bound]
        if not taken.isdisjoint(heads):
            unused = [(0, place) for place in range(len(taken) + len(heads)) if (0, place) not in taken]
            heads = unused[: len(heads)]
        binding = {k: v for k, v in self.rename(atom.bound, heads, outer).items() if v != k.poly}
        bound = tuple(binding.get(index, index.poly).atoms[0] for index in atom.bound)
        return bound, tuple(self.substitute(arg, binding) for arg in atom.args)

    def canonical_names(self, indices: Indices, *args: Poly) -> dict[Atom, Poly]:
        """Names by position, and by how deep the binders inside go: equal terms get equal names."""
        parts = [*indices, *(atom for arg in args for atom in arg.atoms)]
        taken = {index.head[0] for part in parts for index in part.free.difference(indices)}
        level = 1 + max(part.height for part in parts)
        while level in taken:
            level += 1
        return self.rename(indices, ((level, place) for place in range(len(indices))), {})

    def bind(self, kind: str, head: Any, indices: Indices, *args: Poly) -> Atom:
        names = self.canonical_names(indices, *args) if indices else {}
        bound = tuple(names[index].atoms[0] for index in indices)
        return self.atom(kind, head, *(self.substitute(arg, names) for arg in args), bound=bound)

    def combine(self, poly: Poly, change: Callable[[Atom], Poly]) -> Poly:
        """The polynomial with each top-level atom replaced."""
        if (atom := poly.atom) is not None:
            return change(atom)
        images = {atom: image for atom in poly.atoms if (image := change(atom)).terms != atom.poly.terms}
        if not images:
            return poly
        self.spend(len(poly.terms))
        return add(
            term([factor for factor in monomial if factor[0] not in images], weight)
            * product([self.power(images[atom], power) for atom, power in monomial if atom in images])
            for monomial, weight in poly.terms.items()
        )

    def substitute(self, poly: Poly, binding: Binding) -> Poly:
        """Replace indices, by values at which the polynomial is defined."""
        if poly.free.isdisjoint(binding):
            return poly
        if atom := poly.atom:
            return self._substitute(atom, binding)
        return self.combine(poly, lambda atom: self._substitute(atom, binding))

    def _substitute(self, atom: Atom, binding: Binding) -> Poly:
        if atom in binding:
            return binding[atom]
        if atom.free.isdisjoint(binding):
            return atom.poly
        own = {index: binding[index] for index in in_order(atom.free) if index in binding}
        key = (atom, *own.items())
        if (result := self.memo.get(key)) is None:
            if atom.bound:
                result = self.build(atom.kind, atom.head, *self.opened(atom, outer=own))
            else:
                result = self._rebuild(atom, lambda arg: self.substitute(arg, own))
            self.memo[key] = result
        return result

    def rewrite(self, poly: Poly, replace: Callable[[Atom], Poly | None] = lambda atom: None) -> Poly:
        """Rebuild at every depth by what is known now, but replace each atom for which there is a value."""
        done: dict[Atom, Poly] = {}

        def change(atom: Atom) -> Poly:
            if atom not in done:
                result = replace(atom)
                done[atom] = self._rebuild(atom, visit) if result is None else result
            return done[atom]

        def visit(part: Poly) -> Poly:
            return self.combine(part, change)

        return visit(poly)

    def _rebuild(self, atom: Atom, change: Callable[[Poly], Poly]) -> Poly:
        if atom.kind == "when" and not (guard := change(atom.args[0])):
            return guard  # Its other argument may have no value there.
        bound = tuple(change(index.poly).atoms[0] for index in atom.bound)
        return self.build(atom.kind, atom.head, bound, tuple(map(change, atom.args)))


Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def memoised(
    function: Callable[Concatenate[Case, Parameters], Result],
) -> Callable[Concatenate[Case, Parameters], Result]:
    """Remember results until the case learns something. Arguments are positional."""

    @wraps(function)
    def remembering(case: Case, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        key = (function, *args, *kwargs.items())
        result: Result = case.memo.get(key, _MISSING)
        if result is _MISSING:
            case.spend()
            result = case.memo[key] = function(case, *args, **kwargs)
        return result

    return remembering
