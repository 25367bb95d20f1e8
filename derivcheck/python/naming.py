"""Gives computed arrays symbols, so that a later formula mentions them rather than repeating them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derivcheck.elaborate.shapes.values import Value
from derivcheck.python.arrays import grids
from derivcheck.python.arrays.grids import Grid, Kind
from derivcheck.python.arrays.scalars import Computed, inlined, plus, shifted, substituted, subtract
from derivcheck.python.objects.values import Tensor
from derivcheck.terms import ONE, Array, Axis, Clause, Num, Ref, Term, Var, bindings, integers
from derivcheck.terms.linear import tidy
from derivcheck.text import Span


def _kept(grid: Grid) -> list[int]:
    """The axes that the language keeps: to it, 1×1 is a scalar, and n×1 and 1×n have one axis."""
    return [at for at, length in enumerate(grid.shape) if grid.ndim > 2 or length is not ONE]


def is_row(grid: Grid) -> bool:
    return grid.ndim == 2 and _kept(grid) == [1]


def _index(position: Term, axis: Axis) -> Term:
    return shifted(plus(position, axis.low), -1)


def _reference(symbol: Computed, grid: Grid) -> Grid:
    def entry(*at: Term) -> Term:
        return Ref(symbol, (), tuple(map(_index, (at[k] for k in _kept(grid)), symbol.axes)))

    return grids.build(grid.shape, grid.kind, entry)


def symbol_of(grid: Grid) -> Computed | None:
    """The symbol that the grid refers to, if it is all of that symbol and nothing else."""
    body = grid.array.body
    if not (isinstance(body, Ref) and isinstance(symbol := body.symbol, Computed)):
        return None
    if not grids.same_shape(
        tuple(map(integers.length, symbol.axes)), tuple(grid.shape[k] for k in _kept(grid))
    ):
        return None
    return symbol if _reference(symbol, grid).at(*grids.positions_of(grid.array.axes)) is body else None


@dataclass
class Namer:
    """`starts` holds, for each length, where the declared axes of that length start.

    Where they agree, a computed axis starts there too: `2 * x` keeps the range of `x: real[0..n]`.
    """

    starts: dict[Term, set[Term]] = field(default_factory=dict)

    def to_grid(self, array: Array, kind: Kind, row: bool = False) -> Grid:
        for axis in array.axes:
            self.starts.setdefault(integers.length(axis), set()).add(axis.low)

        def entry(*at: Term) -> Term:
            return substituted(array.body, bindings(array.axes, tuple(map(_index, at[row:], array.axes))))

        return grids.build((ONE,) * row + tuple(map(integers.length, array.axes)), kind, entry)

    def to_value(self, grid: Grid) -> Value:
        axes = []
        at: list[Term] = [ONE] * grid.ndim
        for k in _kept(grid):
            low, *others = self.starts.get(grid.shape[k], {ONE})
            low = ONE if others else low
            axis = Axis(Var(grid.array.axes[k].var.name), low, shifted(plus(grid.shape[k], low), -1))
            axes.append(axis)
            at[k] = tidy(plus(subtract(axis.var, axis.low), ONE))
        return Value(Array(tuple(axes), grid.at(*at)), is_row(grid))

    def define(self, name: str, grid: Grid, origin: Span | None) -> tuple[Computed, Grid]:
        """A hidden symbol for the grid, and the grid in terms of it."""
        value = self.to_value(grid).array
        symbol = Computed(name, axes=value.axes, clauses=[Clause((), value)], hidden=True, origin=origin)
        body = inlined(value.body)
        if grid.kind not in grids.FRACTIONAL or isinstance(body, Num):
            symbol.known = Array(value.axes, body)
        return symbol, _reference(symbol, grid)

    def share(self, tensor: Tensor, name: str, origin: Span) -> None:
        """Integers and truth values stay as they are, since subscripts and shapes reason about them."""
        content = tensor.buffer.value
        if (
            isinstance(content, Grid)
            and content.kind in grids.FRACTIONAL
            and not isinstance(content.array.body, Ref | Num)
        ):
            tensor.buffer.value = self.define(name, content, origin)[1]

    def named(self, tensor: Tensor, name: str, origin: Span) -> Tensor:
        """The same array, read from now on through a symbol that no other name has."""
        self.share(tensor, name, origin)
        grid = tensor.grid
        symbol = symbol_of(grid)
        if symbol and (not symbol.named or symbol.name == name):
            symbol.name, symbol.named = name, True
            return tensor
        body = grid.array.body
        earlier = body.symbol.origin if isinstance(body, Ref) and isinstance(body.symbol, Computed) else None
        original, (symbol, grid) = symbol, self.define(name, grid, earlier or origin)
        symbol.named, symbol.same_as = True, original
        return replace(tensor, alias=(tensor.buffer.value, grid))
