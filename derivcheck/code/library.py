"""The NumPy functions and array methods that are read.

Each is one Python function with NumPy's own parameter names, so an argument that is not read is refused.
A first parameter `memory` is supplied by the reader.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from derivcheck.code import grids, windows
from derivcheck.code import scalars as s
from derivcheck.code.convert import (
    as_axes,
    as_fixed,
    as_grid,
    as_shape,
    as_switch,
    as_whole,
    items,
    several,
)
from derivcheck.code.grids import Grid, Kind
from derivcheck.code.indexing import cast, locate, write
from derivcheck.code.operators import ENTRYWISE
from derivcheck.code.values import (
    NOUGHT,
    YES,
    Library,
    Memory,
    Nonzero,
    Tensor,
    Value,
    fresh,
    known,
    maybe_view,
    new_array,
    new_number,
)
from derivcheck.model import terms as t
from derivcheck.model.terms import ONE, ZERO, Term, number
from derivcheck.text import InputError

Reader = TypeVar("Reader", bound=Callable[..., Value])
FUNCTIONS: dict[str, Callable[..., Value]] = {}
TYPES: dict[str, Kind] = {
    **dict.fromkeys(("float", "float32", "float64", "double", "single"), "float"),
    **dict.fromkeys(("int", "int32", "int64", "intp"), "int"),
    **dict.fromkeys(("bool", "bool_"), "bool"),
}


def reads(names: str) -> Callable[[Reader], Reader]:
    """`.sum` is an array's method, and a name with no dot is NumPy's."""

    def register(reader: Reader) -> Reader:
        for name in names.split():
            FUNCTIONS[f"array{name}" if name[0] == "." else name if "." in name else f"numpy.{name}"] = reader
        return reader

    return register


def as_kind(dtype: Value, default: Kind) -> Kind:
    if known(dtype) is None:
        return default
    name = dtype.name.rpartition(".")[2] if isinstance(dtype, Library) else dtype
    if not isinstance(name, str) or name not in TYPES:
        raise InputError("the types that are read are float, int and bool, with 32 or 64 bits")
    return TYPES[name]


def converted(value: Value, dtype: Value) -> Grid:
    grid = as_grid(value)
    kind = as_kind(dtype, grid.kind)
    return grid if (grid.kind, kind) == ("label", "int") else cast(grid, kind)


def as_tensor(value: Value) -> Tensor:
    return value if isinstance(value, Tensor) else fresh(as_grid(value))


for _name, _function in ENTRYWISE.items():
    reads(f"scipy.special.{_name}" if _name in ("erf", "expit") else _name)(_function)
for _name, _other in {"absolute": "abs", "true_divide": "divide", "pow": "power", "atan": "arctan"}.items():
    reads(_name)(ENTRYWISE[_other])
for _name in ("float32", "float64", "int32", "int64"):
    reads(_name)(partial(lambda dtype, x, /: maybe_view(converted(x, dtype), x), _name))


# Making arrays


@reads("array copy")
def _array(object: Value, dtype: Value = None, *, copy: Value = YES) -> Value:
    return new_array(converted(object, dtype)) if as_switch(copy) else _asarray(object, dtype)


@reads("asarray")
def _asarray(a: Value, dtype: Value = None) -> Value:
    grid = converted(a, dtype)
    if not isinstance(a, Tensor) or a.immutable or grid.kind != a.grid.kind:
        return new_array(grid)
    return a if dtype is None else maybe_view(grid, a)


@reads(".copy .astype")
def _astype(a: Tensor, dtype: Value = None, *, copy: Value = YES) -> Value:
    return fresh(converted(a, dtype)) if a.immutable else _array(a, dtype, copy=copy)


@reads("copy.copy copy.deepcopy")
def _copy(x: Value) -> Value:
    if not isinstance(x, Tensor):
        raise InputError("the module `copy` is read for numbers and arrays")
    return _astype(x)


@reads("full")
def _full(shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    lengths = as_shape(shape)
    if any((s.as_int(length) or 0) < 0 for length in lengths):
        raise InputError("an array cannot have a negative length")
    return new_array(grids.stretched(converted(fill_value, dtype), lengths))


@reads("full_like")
def _full_like(a: Value, fill_value: Value, dtype: Value = None) -> Value:
    model = as_grid(a)
    kind = as_kind(dtype, "int" if model.kind == "label" else model.kind)
    return new_array(grids.stretched(cast(as_grid(fill_value), kind), model.shape))


def _filling(name: str, entry: Term) -> None:
    reads(name)(lambda shape, dtype=None: _full(shape, new_number(entry, "float"), dtype))
    reads(f"{name}_like")(lambda a, dtype=None: _full_like(a, new_number(entry, "float"), dtype))


_filling("zeros", ZERO)
_filling("ones", ONE)


def _emptied(array: Tensor) -> Value:
    """Its entries are any numbers at all, so no step that depends on them passes."""
    if array.grid.kind != "float" or any(length.free for length in array.shape):
        raise InputError("`empty` is read for floats, with a shape that no loop changes; use `zeros`")
    symbol = t.Symbol("uninitialised", axes=grids.new_axes(array.shape))
    return new_array(grids.build(array.shape, "float", lambda *at: t.Ref(symbol, (), at)))


reads("empty")(lambda shape, dtype=None: _emptied(FUNCTIONS["numpy.zeros"](shape, dtype)))
reads("empty_like")(lambda a, dtype=None: _emptied(FUNCTIONS["numpy.zeros_like"](a, dtype)))


@reads("eye")
def _eye(N: Value, M: Value = None, *, dtype: Value = None) -> Value:
    shape = (as_whole(N), as_whole(N if M is None else M))
    return fresh(grids.build(shape, as_kind(dtype, "float"), partial(s.compare, "=")))


reads("identity")(lambda n, dtype=None: _eye(n, dtype=dtype))


@reads("arange")
def _arange(memory: Memory, *ends: Value, dtype: Value = None) -> Value:
    run = FUNCTIONS["builtins.range"](memory, *ends)
    return fresh(converted(run, dtype))


# Views


def _spread(parts: tuple[Value, ...]) -> Value:
    return parts[0] if len(parts) == 1 else parts


@reads("transpose")
def _transpose(a: Value, axes: Value = None) -> Value:
    shape = as_tensor(a).shape
    order = as_axes(axes, len(shape))
    return as_tensor(a).view(windows.transposing(shape, order[::-1] if axes is None else order))


@reads("swapaxes .swapaxes")
def _swapaxes(a: Value, axis1: Value, axis2: Value) -> Value:
    shape = as_tensor(a).shape
    one, other = (grids.axis_number(as_fixed(axis), len(shape)) for axis in (axis1, axis2))
    order = [{one: other, other: one}.get(axis, axis) for axis in range(len(shape))]
    return as_tensor(a).view(windows.transposing(shape, order))


def _reshaped(a: Value, shape: grids.Shape) -> Tensor:
    return as_tensor(a).view(windows.reshaping(as_tensor(a).shape, shape))


@reads("expand_dims")
def _expand_dims(a: Value, axis: Value) -> Value:
    old = iter(shape := as_grid(a).shape)
    ndim = len(shape) + len(several(axis))
    new = as_axes(axis, ndim)
    return _reshaped(a, tuple(ONE if at in new else next(old) for at in range(ndim)))


@reads("squeeze .squeeze")
def _squeeze(memory: Memory, a: Value, axis: Value = None) -> Value:
    shape = as_grid(a).shape
    dropped = as_axes(axis, len(shape))
    if axis is None:
        dropped = [at for at in dropped if not memory.facts.ordered(number(2), shape[at])]
    if any(shape[at] is not ONE for at in dropped):
        raise InputError(
            f"which axes of {grids.show_shape(shape)} have length 1 depends on the sizes; name them"
        )
    return _reshaped(a, tuple(length for at, length in enumerate(shape) if at not in dropped))


@reads("atleast_2d")
def _atleast_2d(a: Value) -> Value:
    shape = as_grid(a).shape
    return _reshaped(a, (ONE,) * (2 - len(shape)) + shape)


def _flat(a: Value) -> Grid:
    return _reshaped(a, (t.MINUS_ONE,)).grid


reads("reshape")(lambda a, shape: _reshaped(a, as_shape(shape)))
reads(".reshape")(lambda a, *shape: _reshaped(a, as_shape(_spread(shape))))
reads(".transpose")(lambda a, *axes: _transpose(a, _spread(axes) if axes else None))
reads("ravel .ravel")(lambda a: maybe_view(_flat(a), a))
reads(".flatten")(lambda a: fresh(_flat(a)))
reads(".item")(lambda a: fresh(_reshaped(a, ()).grid))
reads("broadcast_to")(
    lambda array, shape: maybe_view(grids.stretched(as_grid(array), as_shape(shape)), array)
)
reads("diagonal .diagonal")(lambda a: maybe_view(windows.diagonal(as_grid(a).shape).read(as_grid(a)), a))
reads("shape")(lambda a: tuple(map(new_number, as_grid(a).shape)))
reads("ndim")(lambda a: new_number(number(as_grid(a).ndim)))
reads("size")(lambda a: new_number(s.times(*as_grid(a).shape)))


@reads("flip")
def _flip(m: Value, axis: Value = None) -> Value:
    shape = as_tensor(m).shape
    flipped = as_axes(axis, len(shape))

    def positions(*at: Term) -> list[Term]:
        return [s.subtract(s.shifted(shape[k], 1), p) if k in flipped else p for k, p in enumerate(at)]

    return as_tensor(m).view(windows.window(shape, positions))


# Choosing and arranging


@reads("where")
def _where(condition: Value, /, *choices: Value) -> Value:
    if not choices:
        return Nonzero(fresh(cast(as_grid(condition), "bool")))
    if len(choices) != 2:
        raise InputError("`where` takes both choices, or neither")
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
        return FUNCTIONS["numpy.diagonal"](v)
    kind = grids.promoted(grid)
    return fresh(
        grids.build(grid.shape * 2, kind, lambda i, j: s.choose(s.compare("=", i, j), grid.at(i), ZERO))
    )


reads("diagflat")(lambda v: _diag(fresh(_flat(v))))


def _triangle(op: str, m: Value, k: Value = None) -> Value:
    grid, offset = as_grid(m), ZERO if k is None else as_whole(k)
    if grid.ndim < 2:
        raise InputError("a triangle is read for a matrix")

    def entry(*at: Term) -> Term:
        return s.choose(s.compare(op, at[-1], s.plus(at[-2], offset)), grid.at(*at), ZERO)

    return fresh(grids.build(grid.shape, grids.promoted(grid), entry))


reads("tril")(partial(_triangle, "<="))
reads("triu")(partial(_triangle, ">="))


def _joined(join: Callable[[list[Grid], int], Grid], arrays: Value, axis: Value = NOUGHT) -> Value:
    return fresh(join([as_grid(item) for item in items(arrays)], as_fixed(axis)))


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
        raise InputError("only an axis of length 1 can be repeated")
    return new_array(grids.stretched(as_grid(A), tuple(map(s.times, counts, shape))))


@reads("repeat .repeat")
def _repeat(a: Value, repeats: Value, axis: Value) -> Value:
    ndim = as_grid(a).ndim
    along = grids.axis_number(as_fixed(axis), ndim)
    return _tile(a, tuple(repeats if at == along else new_number(ONE) for at in range(ndim)))


@reads("pad")
def _pad(memory: Memory, array: Value, pad_width: Value, mode: Value = "constant") -> Value:
    grid = as_grid(array)
    if mode != "constant":
        raise InputError("only padding with zeros is read")
    widths = grids.stretched(as_grid(pad_width), (number(grid.ndim), number(2)))
    before, after = (
        [as_whole(new_number(widths.at(number(k + 1), number(end)), widths.kind)) for k in range(grid.ndim)]
        for end in (1, 2)
    )
    if not all(memory.facts.ordered(ZERO, width) for width in before + after):
        raise InputError("a width of the padding may be negative")
    shape = tuple(s.shifted(s.plus(*parts), 0) for parts in zip(before, grid.shape, after, strict=True))
    inner = windows.window(grid.shape, lambda *at: list(map(s.plus, at, before)))
    return new_array(
        inner.write(grids.build(shape, grids.promoted(grid), lambda *_: ZERO), grid, memory.facts)
    )


# Changing in place


@reads(".fill")
def _fill(memory: Memory, a: Tensor, value: Value) -> None:
    if a.immutable:
        raise InputError("a number cannot be filled")
    write(memory, a, _reshaped(value, ()).grid)


@reads("fill_diagonal")
def _fill_diagonal(memory: Memory, a: Value, val: Value) -> None:
    write(memory, as_tensor(a).view(windows.diagonal(as_grid(a).shape)), as_grid(val))


@reads("numpy.add.at")
def _add_at(memory: Memory, a: Value, indices: Value, b: Value, /) -> None:
    if (
        not isinstance(a, Tensor)
        or a.immutable
        or grids.promoted(a.grid, as_grid(b), least="int") != a.grid.kind
    ):
        raise InputError("`np.add.at` needs an array of numbers whose type holds the sums")
    place, _ = locate(a.shape, indices, memory.facts)
    added = grids.stretched(as_grid(b), place.shape)

    def entry(*at: Term) -> Term:
        def share(*own: Term) -> Term:
            hit = s.connect("and", *map(partial(s.compare, "="), at, place.at(*own)))
            return s.choose(hit, added.at(*own), ZERO)

        return s.plus(a.grid.at(*at), grids.fold_all("sum", place.shape, share))

    write(memory, a, grids.build(a.shape, a.grid.kind, entry))
