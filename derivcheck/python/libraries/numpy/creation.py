"""NumPy's functions that make an array, convert its type, or change it in place."""

from __future__ import annotations

from functools import partial

from derivcheck import terms as t
from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids, views
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.grids import Grid, Kind
from derivcheck.python.libraries.numpy.arranging import item_of
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.convert import as_constant_bool, as_grid, as_integer, as_shape, as_tensor
from derivcheck.python.objects.indexing import cast, integer_range, locate, write
from derivcheck.python.objects.values import (
    TRUE,
    LibraryRef,
    Memory,
    Tensor,
    Value,
    fresh,
    known,
    maybe_view,
    new_array,
    new_number,
)
from derivcheck.terms import ONE, ZERO, Term

FUNCTIONS = Functions("numpy")
reads = FUNCTIONS.reads

TYPES: dict[str, Kind] = {
    **dict.fromkeys(("float", "float32", "float64", "double", "single"), "float"),
    **dict.fromkeys(("int", "int32", "int64", "intp"), "int"),
    **dict.fromkeys(("bool", "bool_"), "bool"),
}


def as_kind(dtype: Value, default: Kind) -> Kind:
    if known(dtype) is None:
        return default
    name = dtype.name.rpartition(".")[2] if isinstance(dtype, LibraryRef) else dtype
    if not isinstance(name, str) or name not in TYPES:
        raise PythonError("the types that are read are float, int and bool, with 32 or 64 bits")
    return TYPES[name]


def converted(value: Value, dtype: Value) -> Grid:
    grid = as_grid(value)
    kind = as_kind(dtype, grid.kind)
    return grid if dtype is None or (grid.kind, kind) == ("label", "int") else cast(grid, kind)


for _name in ("float32", "float64", "int32", "int64"):
    reads(_name)(partial(lambda dtype, x, /: maybe_view(converted(x, dtype), x), _name))


# Making arrays


@reads("array copy")
def _array(object: Value, dtype: Value = None, *, copy: Value = TRUE) -> Value:
    return new_array(converted(object, dtype)) if as_constant_bool(copy) else _asarray(object, dtype)


@reads("asarray")
def _asarray(a: Value, dtype: Value = None) -> Value:
    grid = converted(a, dtype)
    if not isinstance(a, Tensor) or a.immutable or grid.kind != a.grid.kind:
        return new_array(grid)
    return a if dtype is None else maybe_view(grid, a)


@reads(".copy .astype")
def astype(a: Tensor, dtype: Value = None, *, copy: Value = TRUE) -> Value:
    return fresh(converted(a, dtype)) if a.immutable else _array(a, dtype, copy=copy)


@reads("full")
def _full(shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    lengths = as_shape(shape)
    if any((s.as_int(length) or 0) < 0 for length in lengths):
        raise PythonError("an array cannot have a negative length")
    return new_array(grids.broadcast_to(converted(fill_value, dtype), lengths))


@reads("full_like")
def _full_like(a: Value, fill_value: Value, dtype: Value = None) -> Value:
    model = as_grid(a)
    kind = as_kind(dtype, "int" if model.kind == "label" else model.kind)
    return new_array(grids.broadcast_to(cast(as_grid(fill_value), kind), model.shape))


def _filling(name: str, entry: Term) -> None:
    reads(name)(lambda shape, dtype=None: _full(shape, new_number(entry, "float"), dtype))
    reads(f"{name}_like")(lambda a, dtype=None: _full_like(a, new_number(entry, "float"), dtype))


_filling("zeros", ZERO)
_filling("ones", ONE)


def _emptied(array: Tensor) -> Value:
    """Its entries are any numbers at all, so no step that depends on them passes."""
    if array.grid.kind != "float" or any(length.free for length in array.shape):
        raise PythonError("`empty` is read for floats, with a shape that no loop changes; use `zeros`")
    symbol = t.Symbol(grids.UNINITIALISED, axes=grids.new_axes(array.shape))
    return new_array(grids.build(array.shape, "float", lambda *at: t.Ref(symbol, (), at)))


reads("empty")(lambda shape, dtype=None: _emptied(FUNCTIONS["numpy.zeros"](shape, dtype)))
reads("empty_like")(lambda a, dtype=None: _emptied(FUNCTIONS["numpy.zeros_like"](a, dtype)))


@reads("eye")
def _eye(N: Value, M: Value = None, *, dtype: Value = None) -> Value:
    shape = (as_integer(N), as_integer(N if M is None else M))
    return fresh(grids.build(shape, as_kind(dtype, "float"), partial(s.compare, "=")))


reads("identity")(lambda n, dtype=None: _eye(n, dtype=dtype))


@reads("arange")
def _arange(memory: Memory, *ends: Value, dtype: Value = None) -> Value:
    run = integer_range(memory, *ends)
    return fresh(converted(run, dtype))


# Changing in place


@reads(".fill")
def _fill(memory: Memory, a: Tensor, value: Value) -> None:
    if a.immutable:
        raise PythonError("a number cannot be filled")
    write(memory, a, item_of(value).grid)


@reads("fill_diagonal")
def _fill_diagonal(memory: Memory, a: Value, val: Value) -> None:
    if as_tensor(val).buffer is as_tensor(a).buffer:
        raise PythonError("`fill_diagonal` changes these values while it reads them; pass a `.copy()`")
    write(memory, as_tensor(a).view(views.diagonal(as_grid(a).shape)), as_grid(val))


@reads("numpy.add.at")
def _add_at(memory: Memory, a: Value, indices: Value, b: Value, /) -> None:
    if (
        not isinstance(a, Tensor)
        or a.immutable
        or grids.promoted(a.grid, as_grid(b), least="int") != a.grid.kind
    ):
        raise PythonError("`np.add.at` needs an array of numbers whose type holds the sums")
    place, _ = locate(a.shape, indices, memory.facts)
    added = grids.broadcast_to(as_grid(b), place.shape)

    def entry(*at: Term) -> Term:
        def share(*own: Term) -> Term:
            hit = s.connect("and", *map(partial(s.compare, "="), at, place.at(*own)))
            return s.choose(hit, added.at(*own), ZERO)

        return s.plus(a.grid.at(*at), grids.fold_all("sum", place.shape, share))

    write(memory, a, grids.build(a.shape, a.grid.kind, entry))
