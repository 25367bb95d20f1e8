"""A `Grid` is an immutable array with a dtype kind. Here are broadcasting, reductions and contractions.

Positions count from 1, as the language's do: Python's index `k` is the position `k + 1`.
An axis broadcasts only if its length is written as 1. Lengths that agree for some sizes alone are refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays.scalars import (
    as_int,
    choose,
    compare,
    plus,
    size_checked,
    substituted,
    subtract,
    times,
)
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.terms import ONE, Array, Axis, Reduce, Term, Var, bindings
from derivcheck.terms.integers import same
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show

# A label is an integer that was declared from 1 and that the code sees from 0.
# A mixed value is an integer for some inputs and a float for others, as `max(0, x)` is.
Kind = Literal["bool", "label", "int", "mixed", "float"]
KINDS: tuple[Kind, ...] = ("bool", "label", "int", "mixed", "float")
FRACTIONAL = ("mixed", "float")
Shape = tuple[Term, ...]
MAX_AXES = 32
# The name of the arbitrary entries that `np.empty` returns.
UNINITIALISED = "uninitialised"
LABEL_ADVICE = (
    "an index or label declared from 1 is seen from 0 here, so it can only be a subscript or be compared "
    "with another index; to calculate with it, declare it from 0, as in `0..K-1`"
)


@dataclass(frozen=True, eq=False)
class Grid:
    array: Array
    kind: Kind

    @property
    def shape(self) -> Shape:
        return tuple(axis.high for axis in self.array.axes)

    @property
    def ndim(self) -> int:
        return len(self.array.axes)

    def at(self, *positions: Term) -> Term:
        """The entry that broadcasting puts at these positions, of which there may be more than axes."""
        return substituted(
            self.array.body, bindings(self.array.axes, positions[len(positions) - self.ndim :])
        )


def new_axes(shape: Iterable[Term]) -> tuple[Axis, ...]:
    return tuple(Axis(Var("ijkl"[at % 4]), ONE, length) for at, length in enumerate(shape))


def positions_of(axes: Iterable[Axis]) -> tuple[Term, ...]:
    """No body mentions the variable of an axis of length 1."""
    return tuple(ONE if axis.high is ONE else axis.var for axis in axes)


def build(shape: Shape, kind: Kind, entry: Callable[..., Term]) -> Grid:
    if len(shape) > MAX_AXES:
        raise PythonError(f"an array has more than {MAX_AXES} axes")
    spend(NODE_COST * (1 + len(shape)))
    axes = new_axes(shape)
    return Grid(Array(axes, size_checked(entry(*positions_of(axes)))), kind)


def scalar(term: Term, kind: Kind) -> Grid:
    return build((), kind, lambda: term)


def show_shape(shape: Shape) -> str:
    return "(" + ", ".join(map(show, shape)) + ("," if len(shape) == 1 else "") + ")"


def same_shape(left: Shape, right: Shape) -> bool:
    return len(left) == len(right) and all(map(same, left, right))


def broadcast(*shapes: Shape) -> Shape:
    result = []
    for back in range(max(map(len, shapes), default=0), 0, -1):
        lengths = [shape[-back] for shape in shapes if len(shape) >= back and shape[-back] is not ONE]
        if not all(same(lengths[0], length) for length in lengths):
            shown = " and ".join(map(show_shape, shapes))
            raise PythonError(f"the shapes {shown} do not broadcast for all sizes")
        result.append(lengths[0] if lengths else ONE)
    return tuple(result)


def broadcast_to(grid: Grid, shape: Shape) -> Grid:
    if not same_shape(broadcast(grid.shape, shape), shape):
        raise PythonError(f"a value of shape {show_shape(grid.shape)} does not fit {show_shape(shape)}")
    return build(shape, grid.kind, grid.at)


def promoted(*grids: Grid, least: Kind = "bool") -> Kind:
    """The kind of a result that is calculated from these."""
    if any(grid.kind == "label" for grid in grids):
        raise PythonError(LABEL_ADVICE)
    return max(least, *(grid.kind for grid in grids), key=KINDS.index)


def one_of(*grids: Grid) -> Kind:
    """The kind of a result that is one of these as it stands."""
    if all(grid.kind == promoted(*grids) for grid in grids):
        return grids[0].kind
    if any(grid.kind == "bool" for grid in grids):
        raise PythonError("this is a boolean for some inputs and a number for others; convert with `1 * ...`")
    return "mixed"


def combine(kind: Kind, rule: Callable[..., Term], *grids: Grid) -> Grid:
    shape = broadcast(*(grid.shape for grid in grids))
    return build(shape, kind, lambda *at: rule(*(grid.at(*at) for grid in grids)))


def axis_number(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise PythonError(f"an array with {ndim} axes has no axis {axis}")
    return axis % ndim


def fold(op: Any, length: Term, entry: Callable[[Term], Term]) -> Term:
    if length is ONE:
        return entry(ONE)
    var = Var("k")
    return Reduce(op, Axis(var, ONE, length), entry(var))


def fold_all(op: str, lengths: Sequence[Term], entry: Callable[..., Term]) -> Term:
    if not lengths:
        return entry()
    return fold(op, lengths[0], lambda first: fold_all(op, lengths[1:], lambda *rest: entry(first, *rest)))


def reduce(op: str, grid: Grid, over: Sequence[int], keep: bool) -> Grid:
    kept = [at for at in range(grid.ndim) if keep or at not in over]

    def entry(*outer: Term) -> Term:
        def inner(*bound: Term) -> Term:
            where = dict(zip(kept, outer, strict=True)) | dict(zip(over, bound, strict=True))
            return grid.at(*(where[at] for at in range(grid.ndim)))

        return fold_all(op, [grid.shape[at] for at in over], inner)

    kind = promoted(grid, least="int" if op in ("sum", "prod") else "bool")
    return build(tuple(ONE if at in over else grid.shape[at] for at in kept), kind, entry)


def contract(operands: Sequence[tuple[Grid, Sequence[object]]], result: Sequence[object]) -> Grid:
    """Einstein summation: each operand has a label for each axis, and labels not in `result` are summed."""
    kind = promoted(*(grid for grid, _ in operands))
    if kind == "bool":
        raise PythonError("a product of boolean arrays is a logical one; convert one with `.astype(float)`")
    lengths: dict[object, Term] = {}
    for grid, labels in operands:
        for label, length in zip(labels, grid.shape, strict=True):
            known = lengths.setdefault(label, length)
            if label in result and labels.count(label) == 1 and ONE in (known, length):
                lengths[label] = length if known is ONE else known
            elif not same(known, length):
                shown = " and ".join(show_shape(grid.shape) for grid, _ in operands)
                raise PythonError(f"the shapes {shown} do not fit: {show(known)} is not {show(length)}")
    summed = [label for label in lengths if label not in result]

    def entry(*outer: Term) -> Term:
        def inner(*bound: Term) -> Term:
            where = dict(zip((*result, *summed), (*outer, *bound), strict=True))
            return times(*(grid.at(*(where[label] for label in labels)) for grid, labels in operands))

        return fold_all("sum", [lengths[label] for label in summed], inner)

    return build(tuple(lengths[label] for label in result), kind, entry)


def matmul(left: Grid, right: Grid) -> Grid:
    if not (left.ndim and right.ndim):
        raise PythonError("`@` does not take a scalar; use `*`")
    rows, columns = ["row"][: left.ndim - 1], ["column"][: right.ndim - 1]
    first, second = (range(2 - grid.ndim, 0) for grid in (left, right))
    operands = [(left, [*first, *rows, "inner"]), (right, [*second, "inner", *columns])]
    return contract(operands, [*max(first, second, key=len), *rows, *columns])


def tensordot(left: Grid, right: Grid, pairs: Sequence[tuple[int, int]]) -> Grid:
    first, second = list(range(left.ndim)), list(range(left.ndim, left.ndim + right.ndim))
    for one, other in pairs:
        second[other] = one
    result = [label for label in first + second if (label in first) != (label in second)]
    return contract([(left, first), (right, second)], result)


def concatenate(grids: Sequence[Grid], axis: int) -> Grid:
    if not grids:
        raise PythonError("there are no arrays to join")
    axis = axis_number(axis, grids[0].ndim)
    before, after = grids[0].shape[:axis], grids[0].shape[axis + 1 :]
    ends: list[Term] = [plus()]
    for grid in grids:
        if grid.ndim != grids[0].ndim or not same_shape(grid.shape, (*before, grid.shape[axis], *after)):
            raise PythonError(f"the shapes {show_shape(grids[0].shape)} and {show_shape(grid.shape)} differ")
        ends.append(tidy(plus(ends[-1], grid.shape[axis])))

    def entry(first: int, last: int, at: tuple[Term, ...]) -> Term:
        if first == last:
            return grids[first].at(*at[:axis], tidy(subtract(at[axis], ends[first])), *at[axis + 1 :])
        middle = (first + last) // 2
        test = compare("=" if as_int(ends[middle + 1]) == 1 else "<=", at[axis], ends[middle + 1])
        return choose(test, entry(first, middle, at), entry(middle + 1, last, at))

    kind: Kind = "label" if all(grid.kind == "label" for grid in grids) else promoted(*grids)
    return build((*before, ends[-1], *after), kind, lambda *at: entry(0, len(grids) - 1, at))


def stack(grids: Sequence[Grid], axis: int = 0) -> Grid:
    def lifted(grid: Grid) -> Grid:
        new = axis_number(axis, grid.ndim + 1)
        shape = (*grid.shape[:new], ONE, *grid.shape[new:])
        return build(shape, grid.kind, lambda *at: grid.at(*at[:new], *at[new + 1 :]))

    return concatenate([lifted(grid) for grid in grids], axis)
