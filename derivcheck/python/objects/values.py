"""What a Python name can hold. Whatever can change is kept in a `Cell`, and changed through `Memory`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Any

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays.facts import Facts
from derivcheck.python.arrays.grids import Grid, Kind, Shape, scalar
from derivcheck.python.arrays.views import IndexMap
from derivcheck.terms import ONE, ZERO, Term
from derivcheck.text import InputError

# One of the classes here, a `Function` or `Method`, or a plain None, str, tuple, slice or Ellipsis.
# Numbers are `Tensor`s.
Value = Any
UNBOUND = object()
# Orders cells by age. Only the order of its numbers is ever used, so readings do not affect each other.
_clock = count(1)


@dataclass(eq=False)
class Cell:
    """One mutable slot: a variable, an attribute, an item or an array's contents."""

    value: Value = None
    created: int = field(default_factory=_clock.__next__)


@dataclass(frozen=True, eq=False)
class Unknown:
    """A value that could not be read. It may share memory with whatever is in `reach`."""

    error: InputError
    reach: tuple[Value, ...] = ()


def known(value: Value) -> Value:
    if isinstance(value, Unknown):
        raise PythonError(value.error.message, value.error.span)
    return value


@dataclass(eq=False)
class Buffer(Cell):
    """An array's memory: a `Grid`, or `Unknown`.

    Where NumPy may or may not share memory, the result is a copy with `sources`. It cannot be written to,
    and it becomes unknown when a source changes. Only the variable `holder` may update it, into new memory.
    """

    sources: tuple[Buffer, ...] = ()
    copies: list[Buffer] = field(default_factory=list)
    holder: Cell | None = None
    updated: bool = False


class BoolLiteral(Buffer):
    """Python's own `True` or `False`. What a comparison gives may be NumPy's, which `is` tells apart."""


@dataclass(frozen=True, eq=False)
class Tensor:
    """An array, or a number, which is `immutable`.

    While the buffer holds `alias[0]`, the tensor is read as `alias[1]`: through the name that it was given.
    """

    buffer: Buffer
    index_map: IndexMap | None = None
    immutable: bool = False
    alias: tuple[Grid, Grid] | None = None

    @property
    def grid(self) -> Grid:
        content: Grid = known(self.buffer.value)
        if self.alias and self.alias[0] is content:
            return self.alias[1]
        return self.index_map.read(content) if self.index_map else content

    @property
    def shape(self) -> Shape:
        content: Grid = known(self.buffer.value)
        return (self.index_map or content).shape

    def view(self, index_map: IndexMap) -> Tensor:
        if self.immutable:
            return number_or_array(index_map.read(self.grid))
        alias = self.alias and (self.alias[0], index_map.read(self.alias[1]))
        return Tensor(
            self.buffer, self.index_map.through(index_map) if self.index_map else index_map, False, alias
        )


def fresh(grid: Grid) -> Tensor:
    """The result of a calculation: with no axes, a number."""
    return Tensor(Buffer(grid), immutable=not grid.ndim)


def new_array(grid: Grid) -> Tensor:
    return Tensor(Buffer(grid))


def new_number(term: Term, kind: Kind = "int") -> Tensor:
    return fresh(scalar(term, kind))


INT_ZERO, TRUE = new_number(ZERO), new_number(ONE, "bool")


def maybe_view(grid: Grid, *originals: Value) -> Tensor:
    sources = tuple(value.buffer for value in originals if isinstance(value, Tensor) and not value.immutable)
    if not sources:
        return fresh(grid)
    copy = Buffer(grid, sources=sources)
    for source in sources:
        source.copies.append(copy)
    return Tensor(copy)


def number_or_array(grid: Grid, *originals: Value) -> Tensor:
    """For where NumPy may give a number or an array with no axes: `+=` treats them differently."""
    return maybe_view(grid, *originals, *([] if grid.ndim else [new_array(grid)]))


@dataclass(frozen=True, eq=False)
class Selection:
    """`values[mask]`, kept in place: `mask` covers the leading axes of `values`."""

    mask: Grid
    tensor: Tensor

    @property
    def values(self) -> Grid:
        return self.tensor.grid


@dataclass(frozen=True, eq=False)
class Nonzero:
    """`np.where(mask)`, which as a subscript selects what the mask does."""

    mask: Tensor


@dataclass(eq=False)
class Store:
    """A namespace or container. Once `state` holds `Unknown`, none of its cells can be relied on."""

    state: Cell = field(default_factory=Cell)
    cells: dict[Hashable, Cell] = field(default_factory=dict)

    def cell(self, key: Hashable) -> Cell:
        if key not in self.cells:
            self.cells[key] = Cell(UNBOUND, self.state.created)
        return self.cells[key]

    def get(self, key: Hashable) -> Value:
        if isinstance(self.state.value, Unknown):
            return Unknown(self.state.value.error, (self,))
        return self.cell(key).value


@dataclass(frozen=True)
class Keys:
    keys: tuple[Hashable, ...]
    created: int = field(default_factory=_clock.__next__, compare=False)


@dataclass(frozen=True, eq=False)
class Growing:
    """What one iteration of a loop of symbolic length has appended to a list."""

    items: tuple[Value, ...] = ()


@dataclass(eq=False)
class Container(Store):
    """A list or a dict. `state` holds its `Keys`.

    For a list that a loop of symbolic length fills, it holds `Growing` and afterwards a `LazySequence`.
    """

    is_list: bool = False

    @property
    def order(self) -> tuple[Hashable, ...]:
        if not isinstance(state := known(self.state.value), Keys):
            raise PythonError("this is not read for a list whose length is not fixed")
        return state.keys

    def values(self) -> list[Value]:
        return [self.get(key) for key in self.order]


def new_dict(items: dict[Hashable, Value], is_list: bool = False) -> Container:
    return Container(Cell(Keys(tuple(items))), {key: Cell(value) for key, value in items.items()}, is_list)


def new_list(items: list[Value]) -> Container:
    return new_dict(dict(enumerate(items)), is_list=True)


@dataclass(eq=False)
class Module(Store):
    """The names at the top of a file. `given` supplies those that exist before its first line."""

    given: Callable[[str], Value] | None = None

    def cell(self, key: Hashable) -> Cell:
        if self.given and key not in self.cells:
            self.cells[key] = Cell(self.given(str(key)), self.state.created)
        return super().cell(key)


@dataclass(eq=False)
class Class(Store):
    base: Class | None = None


@dataclass(eq=False)
class Instance(Store):
    of: Class | None = None

    @property
    def lineage(self) -> Iterator[Class]:
        of = self.of
        while of:
            yield of
            of = of.base


@dataclass(eq=False)
class LazySequence:
    """Items by position, from 1, fetched when they are needed. `state` holds `Unknown` once it is used up."""

    length: Term
    item: Callable[[Term], Value]
    reach: tuple[Value, ...] = ()
    once: bool = False
    state: Cell = field(default_factory=Cell)

    def check_length(self) -> None:
        """Python's views and iterators follow a list or dict that grows or shrinks."""
        for source in self.reach:
            if isinstance(source, LazySequence):
                source.check_length()
            elif (
                isinstance(source, Container)
                and getattr(known(source.state.value), "created", inf) > self.state.created
            ):
                raise PythonError("a list or dict changes its length while a loop, view or iterator is on it")


@dataclass(frozen=True, eq=False)
class Parent:
    """What `super()` gives."""

    of: Class | None
    receiver: Value


@dataclass(frozen=True)
class LibraryRef:
    """A library's module, function or type, by its dotted name. A method has its object in `bound`.

    A function that the derivation declares is in no library, and has its model in `function`.
    """

    name: str
    bound: tuple[Value, ...] = ()
    function: Callable[..., Value] | None = None


@dataclass(eq=False)
class Memory:
    """Every write goes through here, so that a branch or a loop body can be read in a `trial` and undone.

    `escaped` has the functions that unread code was given, and so may call at any later time.
    """

    facts: Facts
    escaped: dict[Value, None] = field(default_factory=dict)
    packages: dict[str, Store] = field(default_factory=dict)
    trials: list[tuple[int, dict[Cell, Value]]] = field(default_factory=list)

    def package(self, path: str) -> Store:
        """The modules that have been read from the path's top-level package, by their paths."""
        return self.packages.setdefault(path.partition(".")[0], Store(Cell(created=0)))

    def set(self, cell: Cell, value: Value) -> None:
        if self.trials and cell.created < self.trials[-1][0]:
            self.trials[-1][1].setdefault(cell, cell.value)
        cell.value = value

    def apply(self, changes: dict[Cell, Value]) -> None:
        for cell, value in changes.items():
            self.set(cell, value)

    @contextmanager
    def trial(self, facts: Facts) -> Iterator[dict[Cell, Value]]:
        """Undo what the block does to older cells. Afterwards the result holds what it had put in them."""
        before: dict[Cell, Value] = {}
        changes: dict[Cell, Value] = {}
        outer, self.facts = self.facts, facts
        self.trials.append((next(_clock), before))
        try:
            yield changes
        finally:
            self.trials.pop()
            self.facts = outer
            for cell, value in before.items():
                if cell.value is not value:
                    changes[cell], cell.value = cell.value, value
