"""The kinds of atom, and the table that makes each atom once.

`x[i]` is an `Entry` whose `symbol` is x, and `sum(x)` is a `Sum` whose `body` is such an entry.
The table applies no rule: `builder` says which rule gives the normal form of each kind.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import TypeGuard

from derivcheck.prove.algebra.polynomials import AnyAtom, Atom, Budget, Index, Indices, Poly, is_integer
from derivcheck.terms import Symbol
from derivcheck.terms.primitives import FUNCTIONS


class Pi(Atom):
    """The number."""


class Inf(Atom):
    """Infinity, as the end of a range or the value of a limit."""


class Named(Atom):
    """A value of a declared or defined name."""

    head: Symbol

    def name_parts(self) -> None:
        self.symbol = self.head

    @property
    def title(self) -> str:
        return self.symbol.name


class Entry(Named):
    """Its arguments are the outcome if it is random, then parameters and subscripts."""

    def name_parts(self) -> None:
        self.symbol, self.is_integer = self.head, self.head.domain == "integer"


class Call(Named):
    """An arbitrary function at parameters, arguments and subscripts. `order` has a `Slot` per derivative."""

    def name_parts(self) -> None:
        self.symbol, self.order = self.head, self.args[-1]


class Component(Atom):
    """An entry of a vector that is integrated over. A real index stands for the whole `vector`."""

    def name_parts(self) -> None:
        self.vector, self.low, self.high, self.place = self.args


class Slot(Atom):
    """Subscripts that are added up where their order does not matter. In a `Call`, of one argument."""

    head: int | None

    def name_parts(self) -> None:
        self.position = self.head


class Sensitivity(Atom):
    """The derivative of one recursive family by another. Its arguments are the places of both."""

    head: tuple[Symbol, Symbol]

    def name_parts(self) -> None:
        self.source, self.target = self.head

    @property
    def title(self) -> str:
        return f"{self.source.name} {self.target.name}"


class Unary(Atom):
    """A function of one scalar."""

    def name_parts(self) -> None:
        (self.argument,) = self.args


class Group(Unary):
    """A sum, or a prime, that is raised to a power below 1."""

    def name_parts(self) -> None:
        (self.argument,) = self.args
        self.cycle = (1, self.argument)


class Alternating(Unary):
    """-1 to an integer power."""


class Function(Unary):
    """The primitive called `name`."""

    name: str


class Exp(Function):
    name = "exp"


class Log(Function):
    """The logarithm of the absolute value."""

    name = "log"


class Apply(Function):
    """Any other primitive that has no form in the rest."""

    head: str

    def name_parts(self) -> None:
        (self.argument,) = self.args
        self.name, self.primitive = self.head, FUNCTIONS[self.head]


class Pow(Atom):
    """A power whose exponent is no number. It is 0 where the written power has no value."""

    def name_parts(self) -> None:
        self.base, self.exponent = self.args


class Guard(Unary):
    """1 where its argument passes a test, and 0 elsewhere."""

    is_guard = True

    def name_parts(self) -> None:
        (self.argument,) = self.args
        self.is_integer = True


class Delta(Guard):
    """An integer is 0."""


class Step(Guard):
    """An integer is at least 0."""


class Zero(Guard):
    """A real is 0."""

    def is_excluded_by(self, factors: Iterable[Atom]) -> bool:
        return any(isinstance(other, Positive) and other.argument == self.argument for other in factors)


class Positive(Guard):
    """A real is above 0."""


class When(Atom):
    """A `value` that is defined only where `guard` is 1. It is 0 elsewhere."""

    def name_parts(self) -> None:
        self.guard, self.value = self.args


class Binder(Atom):
    """Its `bound` indices range over its `body`."""

    def name_parts(self) -> None:
        self.body = self.args[0]


class Sum(Binder):
    """Its body is one monomial."""

    def name_parts(self) -> None:
        self.body, self.is_integer = self.args[0], is_integer(self.args[0])


class Conditional(Binder):
    """The mean of a monomial, over the outcomes at which what is given has the `values`.

    Its arguments are the monomial, what is given and those values, of which only the last are not bound.
    """

    def name_parts(self) -> None:
        self.body, self.values = self.args[0], self.args[1 + len(self.args) // 2 :]


class Prod(Binder):
    """A product of scalars."""


class Argmax(Binder):
    """The first place of the largest value."""

    def name_parts(self) -> None:
        self.body, self.is_integer = self.args[0], True


class Integral(Binder):
    """Over an open interval that is not empty."""


class Series(Binder):
    """An infinite sum."""


class Limit(Binder):
    """Its second argument is the point."""


class Array(Binder):
    """A matrix, or an argument of a `Call`, with an index for each axis."""


class OfMatrix(Atom):
    """Its first argument is an `Array`. Any others are subscripts."""

    def name_parts(self) -> None:
        self.matrix = self.args[0]


class Det(OfMatrix):
    """A determinant."""


class OrthogonalDet(Det):
    """One that is 1 or -1. Atoms outlive the case that shows so, and so it is a kind of its own."""


class Inverse(OfMatrix):
    """An entry of the inverse."""


class Chain(OfMatrix):
    """An entry of an ordered product, whose leftmost factor is at the high end of its one bound index."""


def is_entry_of(atom: Atom, symbol: Symbol) -> TypeGuard[Entry]:
    return isinstance(atom, Entry) and atom.symbol is symbol


def is_gamma(atom: Atom) -> TypeGuard[Apply]:
    return isinstance(atom, Apply) and atom.name == "gamma"


def is_member(atom: Atom) -> TypeGuard[Entry]:
    """Whether it is an entry of a recursive family. All other definitions are opened."""
    return isinstance(atom, Entry) and bool(atom.symbol.clauses)


class AtomTable:
    """The atoms of one attempt. Those with equal parts are one object."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._known: dict[tuple[object, ...], Atom] = {}

    def __iter__(self) -> Iterator[Atom]:
        return iter(self._known.values())

    def _get(self, kind: type[AnyAtom], head: Hashable, bound: Indices, args: tuple[Poly, ...]) -> AnyAtom:
        key = (kind, head, bound, args)
        if (atom := self._known.get(key)) is None:
            atom = self._known[key] = kind(head, bound, args, len(self._known), self._budget)
        return atom  # type: ignore[return-value]  # its class is part of its key

    def make(self, kind: type[AnyAtom], *args: Poly, bound: Indices = ()) -> AnyAtom:
        """An atom of a kind that has nothing but arguments and bound indices."""
        return self._get(kind, None, bound, args)

    def like(self, atom: AnyAtom, *args: Poly) -> AnyAtom:
        """The same atom with other arguments; for an index, another range."""
        return self._get(type(atom), atom.head, atom.bound, args)

    def index(self, name: tuple[int, int], low: Poly, high: Poly, *, real: bool) -> Index:
        return self._get(Index, (name, real), (), (low, high))

    def entry(self, symbol: Symbol, *args: Poly) -> Entry:
        return self._get(Entry, symbol, (), args)

    def call(self, symbol: Symbol, *args: Poly) -> Call:
        return self._get(Call, symbol, (), args)

    def slot(self, position: int | None, *subscripts: Poly) -> Slot:
        return self._get(Slot, position, (), subscripts)

    def sensitivity(self, source: Symbol, target: Symbol, *places: Poly) -> Sensitivity:
        return self._get(Sensitivity, (source, target), (), places)

    def apply(self, name: str, argument: Poly) -> Apply:
        return self._get(Apply, name, (), (argument,))
