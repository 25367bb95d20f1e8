"""A Python value as the array, size, key or sequence that an operation needs, or else a refusal."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from derivcheck.python import grids
from derivcheck.python.budget import spend
from derivcheck.python.facts import Facts
from derivcheck.python.grids import Grid, Shape
from derivcheck.python.scalars import as_int, constant, flag, opened, placed, truth
from derivcheck.python.values import (
    Library,
    Memory,
    Selection,
    Series,
    Table,
    Tensor,
    Truth,
    Unknown,
    Value,
    fresh,
    known,
    maybe_view,
    new_number,
)
from derivcheck.python.windows import window
from derivcheck.terms import ONE, ZERO, Axis, Term, Var, number
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show
from derivcheck.text import InputError

MAX_ITEMS = 1000


def describe(value: Value) -> str:
    if isinstance(known(value), Tensor):
        shape = grids.show_shape(value.shape)
        return f"an array of shape {shape}" if value.shape else f"a number of type {value.grid.kind}"
    if isinstance(value, Table):
        return "a list" if value.is_list else "a dict"
    if isinstance(value, Series):
        return "a range, an iterator or a list whose length is not fixed"
    if isinstance(value, Library):
        return f"`{value.name.replace('numpy.', 'np.').removeprefix('builtins.').removeprefix('array')}`"
    if isinstance(value, Selection):
        return "a selection by a mask, whose length depends on the data"
    return "None" if value is None else f"this {type(value).__name__.lower()}"


def is_list(value: Value) -> bool:
    return isinstance(value, Table) and value.is_list


def current(value: Value) -> Value:
    """A list that a loop of any length has filled is a series from then on."""
    return value.state.value if isinstance(value, Table) and isinstance(value.state.value, Series) else value


def as_grid(value: Value) -> Grid:
    spend(1)
    if isinstance(value, Tensor):
        return value.grid
    if isinstance(value, tuple) or is_list(value):
        return grids.stack([as_grid(item) for item in items(value)])
    if isinstance(value, Series) and not value.once:
        var = Var("k")
        return gathered(Axis(var, ONE, series(value).length), as_grid(value.item(var)))
    raise InputError(f"a number or an array is needed, not {describe(value)}")


def gathered(axis: Axis, item: Grid) -> Grid:
    """The items for all values of the axis's variable, along a new first axis."""
    if any(axis.var in length.free for length in item.shape):
        raise InputError("the items have different shapes")
    shape = (axis.high, *item.shape)
    return grids.build(shape, item.kind, lambda first, *rest: placed(item.at(*rest), {axis.var: first}))


def rows(grid: Grid, *originals: Value) -> Series:
    """A list of the grid's rows, which may be views of the originals."""
    array = maybe_view(grid, *originals)
    return Series(grid.shape[0], series(array).item, (array,))


def behind(value: Value) -> Value:
    """The array whose `rows` the value is, if it is such a list."""
    value = current(value)
    is_rows = isinstance(value, Series) and len(value.reach) == 1 and not (value.once or value.state.value)
    return value.reach[0] if is_rows else value


def as_integer(value: Value) -> Term:
    if isinstance(value, Tensor) and not value.shape and grids.promoted(value.grid) == "int":
        return tidy(opened(value.grid.at()))
    raise InputError(f"a whole number is needed, not {describe(value)}")


def as_fixed(value: Value) -> int:
    whole = as_integer(value)
    if (fixed := as_int(whole)) is None:
        raise InputError(f"a fixed whole number is needed, not `{show(whole)}`")
    return fixed


def several(value: Value) -> list[Value]:
    """The items of an argument that may be one number or a sequence of them."""
    return [value] if isinstance(value, Tensor) and not value.shape else items(value)


def as_shape(value: Value) -> Shape:
    return tuple(map(as_integer, several(value)))


def as_axes(value: Value, ndim: int) -> list[int]:
    if value is None:
        return list(range(ndim))
    axes = [grids.axis_number(as_fixed(axis), ndim) for axis in several(value)]
    if len(set(axes)) < len(axes):
        raise InputError("an axis is named twice")
    return axes


def as_test(value: Value) -> Term:
    """Python's truth of a value, as 0, 1 or an `If`."""
    if isinstance(value, Tensor) and all(length is ONE for length in value.shape):
        grids.promoted(value.grid)
        return flag(value.grid.at(*value.shape))
    if isinstance(value, Table):
        return truth(bool(value.order))
    if value is None or isinstance(value, str | tuple):
        return truth(bool(value))
    raise InputError(f"whether {describe(value)} is true cannot be told")


def as_switch(value: Value) -> bool:
    if (test := as_test(value)) not in (ZERO, ONE):
        raise InputError(f"whether `{show(test.children[0])}` holds is not known here")
    return test is ONE


def as_key(value: Value) -> Hashable:
    spend(1)
    if isinstance(value, tuple):
        return tuple(map(as_key, value))
    return value if value is None or isinstance(value, str) else as_fixed(value)


def from_plain(plain: object) -> Value:
    if isinstance(plain, tuple):
        return tuple(map(from_plain, plain))
    if isinstance(plain, bool):
        return Tensor(Truth(grids.scalar(truth(plain), "bool")), immutable=True)
    return new_number(constant(plain)) if isinstance(plain, int) else plain


def length_of(value: Value) -> Term:
    if isinstance(value, Series) and value.once:
        raise InputError("an iterator has no length")
    return series(value).length


def series(value: Value) -> Series:
    """The items of anything that `for` can run over."""
    if isinstance(value, Series):
        known(value.state.value)
        value.check_length()
        return value
    if isinstance(value, Tensor) and value.shape:
        return Series(value.shape[0], lambda position: _row(value, position), (value,))
    if isinstance(value, tuple | str):
        return Series(number(len(value)), lambda position: value[_offset(position)], (value,))
    if isinstance(value, Table):
        return table_series(value, lambda key: value.get(key) if value.is_list else from_plain(key))
    raise InputError(f"{describe(value)} has no items")


def table_series(table: Table, entry: Callable[[Hashable], Value]) -> Series:
    keys = table.order
    return Series(number(len(keys)), lambda position: entry(keys[_offset(position)]), (table,))


def _offset(position: Term) -> int:
    if (fixed := as_int(position)) is None:
        raise InputError("an item of a list or tuple is read only at a fixed index")
    return fixed - 1


def _row(tensor: Tensor, position: Term) -> Tensor:
    row = tensor.view(window(tensor.shape[1:], lambda *rest: (position, *rest)))
    return row if row.shape else fresh(row.grid)


def consume(memory: Memory, value: Value) -> Series:
    """Start to run over a value. An iterator gives its items once."""
    result = series(value)
    if result.once:
        memory.set(result.state, Unknown(InputError("an iterator is used a second time")))
    return result


def at_most(run: Series, count: int) -> bool:
    fixed = as_int(run.length)
    return fixed is not None and fixed <= count


def one_by_one(run: Series) -> Iterator[Value]:
    count = as_int(run.length)
    if count is None:
        raise InputError(f"the number of items must be fixed here, and it is `{show(run.length)}`")
    if count > MAX_ITEMS:
        raise InputError(f"there are more than {MAX_ITEMS} items to take one by one")
    for position in range(1, count + 1):
        yield run.item(number(position))
        run.check_length()


def listed(run: Series) -> list[Value]:
    return list(one_by_one(run))


def as_keywords(value: Value) -> dict[str, Value]:
    if not isinstance(value, Table) or not all(isinstance(key, str) for key in value.order):
        raise InputError(f"`**` needs a dict of names, not {describe(value)}")
    return {str(key): value.get(key) for key in value.order}


def items(value: Value) -> list[Value]:
    if isinstance(value, Series) and value.once:
        raise InputError("an iterator is not read here; put `list(...)` around it")
    return listed(series(value))


def counted(length: Term, facts: Facts) -> Term:
    """A length that Python cuts off at 0."""
    if facts.ordered(ZERO, length):
        return tidy(length)
    if facts.ordered(length, ZERO):
        return ZERO
    raise InputError(f"the length `{show(tidy(length))}` may be negative; `assume` that it is not")
