"""NumPy's views, and its functions that select, join and rearrange entries."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derivcheck import terms as t
from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids, views
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.grids import Grid
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.convert import (
    as_axes,
    as_constant_int,
    as_grid,
    as_integer,
    as_shape,
    as_tensor,
    items,
    one_or_many,
)
from derivcheck.python.objects.indexing import cast
from derivcheck.python.objects.operators import ENTRYWISE
from derivcheck.python.objects.values import (
    INT_ZERO,
    Memory,
    Nonzero,
    Tensor,
    Value,
    fresh,
    maybe_view,
    new_array,
    new_number,
    number_or_array,
)
from derivcheck.terms import ONE, ZERO, Term, number

FUNCTIONS = Functions("numpy")
reads = FUNCTIONS.reads

# Views


def _spread(parts: tuple[Value, ...]) -> Value:
    return parts[0] if len(parts) == 1 else parts


@reads("transpose")
def _transpose(a: Value, axes: Value = None) -> Value:
    shape = as_tensor(a).shape
    order = as_axes(axes, len(shape))
    return as_tensor(a).view(views.transposing(shape, order[::-1] if axes is None else order))


@reads("swapaxes .swapaxes")
def _swapaxes(a: Value, axis1: Value, axis2: Value) -> Value:
    shape = as_tensor(a).shape
    one, other = (grids.axis_number(as_constant_int(axis), len(shape)) for axis in (axis1, axis2))
    order = [{one: other, other: one}.get(axis, axis) for axis in range(len(shape))]
    return as_tensor(a).view(views.transposing(shape, order))


def _reshaped(a: Value, shape: grids.Shape) -> Tensor:
    return as_tensor(a).view(views.reshaping(as_tensor(a).shape, shape))


@reads("expand_dims")
def _expand_dims(a: Value, axis: Value) -> Value:
    old = iter(shape := as_grid(a).shape)
    ndim = len(shape) + len(one_or_many(axis))
    new = as_axes(axis, ndim)
    return _reshaped(a, tuple(ONE if at in new else next(old) for at in range(ndim)))


@reads("squeeze .squeeze")
def _squeeze(memory: Memory, a: Value, axis: Value = None) -> Value:
    shape = as_grid(a).shape
    dropped = as_axes(axis, len(shape))
    if axis is None:
        dropped = [at for at in dropped if not memory.facts.ordered(number(2), shape[at])]
    if any(shape[at] is not ONE for at in dropped):
        raise PythonError(
            f"which axes of {grids.show_shape(shape)} have length 1 depends on the sizes; name them"
        )
    return _reshaped(a, tuple(length for at, length in enumerate(shape) if at not in dropped))


@reads("atleast_2d")
def _atleast_2d(a: Value) -> Value:
    shape = as_grid(a).shape
    return _reshaped(a, (ONE,) * (2 - len(shape)) + shape)


def flat(a: Value) -> Grid:
    return _reshaped(a, (t.MINUS_ONE,)).grid


@reads(".item")
def item_of(a: Value) -> Tensor:
    return fresh(_reshaped(a, ()).grid)


reads("reshape")(lambda a, shape: _reshaped(a, as_shape(shape)))
reads(".reshape")(lambda a, *shape: _reshaped(a, as_shape(_spread(shape))))
reads(".transpose")(lambda a, *axes: _transpose(a, _spread(axes) if axes else None))
reads("ravel .ravel")(lambda a: maybe_view(flat(a), a))
reads(".flatten")(lambda a: fresh(flat(a)))
reads("broadcast_to")(
    lambda array, shape: number_or_array(grids.broadcast_to(as_grid(array), as_shape(shape)), array)
)
reads("shape")(lambda a: tuple(map(new_number, as_grid(a).shape)))
reads("ndim")(lambda a: new_number(number(as_grid(a).ndim)))
reads("size")(lambda a: new_number(s.times(*as_grid(a).shape)))


@reads("diagonal .diagonal")
def diagonal(a: Value) -> Value:
    return maybe_view(views.diagonal(as_grid(a).shape).read(as_grid(a)), a)


@reads("flip")
def _flip(m: Value, axis: Value = None) -> Value:
    shape = as_tensor(m).shape
    flipped = as_axes(axis, len(shape))

    def positions(*at: Term) -> list[Term]:
        return [s.subtract(s.shifted(shape[k], 1), p) if k in flipped else p for k, p in enumerate(at)]

    return as_tensor(m).view(views.index_map(shape, positions)) if shape else fresh(as_grid(m))


# Choosing and arranging


@reads("where")
def _where(condition: Value, /, *choices: Value) -> Value:
    if not choices:
        return Nonzero(fresh(cast(as_grid(condition), "bool")))
    if len(choices) != 2:
        raise PythonError("`where` takes both choices, or neither")
    test, then, otherwise = map(as_grid, (condition, *choices))
    grids.promoted(test)
    return new_array(grids.combine(grids.promoted(then, otherwise), s.choose, test, then, otherwise))


@reads("clip")
def _clip(a: Value, a_min: Value, a_max: Value) -> Value:
    raised = fresh(as_grid(a)) if a_min is None else ENTRYWISE["maximum"](a, a_min)
    return raised if a_max is None else ENTRYWISE["minimum"](raised, a_max)


reads(".clip")(lambda a, min=None, max=None: _clip(a, min, max))


@reads("diag")
def _diag(v: Value) -> Value:
    grid = as_grid(v)
    if grid.ndim != 1:
        return diagonal(v)
    kind = grids.promoted(grid)
    return fresh(
        grids.build(grid.shape * 2, kind, lambda i, j: s.choose(s.compare("=", i, j), grid.at(i), ZERO))
    )


reads("diagflat")(lambda v: _diag(fresh(flat(v))))


def _triangle(op: str, m: Value, k: Value = None) -> Value:
    grid, offset = as_grid(m), ZERO if k is None else as_integer(k)
    if grid.ndim < 2:
        raise PythonError("a triangle is read for a matrix")

    def entry(*at: Term) -> Term:
        return s.choose(s.compare(op, at[-1], s.plus(at[-2], offset)), grid.at(*at), ZERO)

    return fresh(grids.build(grid.shape, grids.promoted(grid), entry))


reads("tril")(partial(_triangle, "<="))
reads("triu")(partial(_triangle, ">="))


def _joined(join: Callable[[list[Grid], int], Grid], arrays: Value, axis: Value = INT_ZERO) -> Value:
    return fresh(join([as_grid(item) for item in items(arrays)], as_constant_int(axis)))


@reads("hstack")
def _hstack(tup: Value) -> Value:
    parts = [as_grid(item) for item in items(tup)]
    return fresh(grids.concatenate(parts, 1 if parts and parts[0].ndim > 1 else 0))


reads("concatenate")(partial(_joined, grids.concatenate))
reads("stack")(partial(_joined, grids.stack))
reads("vstack")(lambda tup: _joined(grids.concatenate, tuple(map(_atleast_2d, items(tup)))))


@reads("tile")
def _tile(A: Value, reps: Value) -> Value:
    counts, shape = as_shape(reps), as_grid(A).shape
    counts, shape = (ONE,) * (len(shape) - len(counts)) + counts, (ONE,) * (len(counts) - len(shape)) + shape
    if not all(ONE in pair for pair in zip(counts, shape, strict=True)):
        raise PythonError("only an axis of length 1 can be repeated")
    return new_array(grids.broadcast_to(as_grid(A), tuple(map(s.times, counts, shape))))


@reads("repeat .repeat")
def _repeat(a: Value, repeats: Value, axis: Value) -> Value:
    ndim = as_grid(a).ndim
    along = grids.axis_number(as_constant_int(axis), ndim)
    return _tile(a, tuple(repeats if at == along else new_number(ONE) for at in range(ndim)))


@reads("pad")
def _pad(
    memory: Memory,
    array: Value,
    pad_width: Value,
    mode: Value = "constant",
    *,
    constant_values: Value = INT_ZERO,
) -> Value:
    grid = as_grid(array)
    if mode != "constant" or as_grid(constant_values).array.body is not ZERO:
        raise PythonError("only padding with zeros is read")
    widths = grids.broadcast_to(as_grid(pad_width), (number(grid.ndim), number(2)))
    before, after = (
        [as_integer(new_number(widths.at(number(k + 1), number(end)), widths.kind)) for k in range(grid.ndim)]
        for end in (1, 2)
    )
    if not all(memory.facts.ordered(ZERO, width) for width in before + after):
        raise PythonError("a width of the padding may be negative")
    shape = tuple(s.shifted(s.plus(*parts), 0) for parts in zip(before, grid.shape, after, strict=True))
    inner = views.index_map(grid.shape, lambda *at: list(map(s.plus, at, before)))
    return new_array(
        inner.write(grids.build(shape, grids.promoted(grid), lambda *_: ZERO), grid, memory.facts)
    )
