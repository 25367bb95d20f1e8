"""Converts a value to the array, integer, key or sequence that an operation needs, or raises."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays.facts import Facts
from derivcheck.python.arrays.grids import Grid, Shape
from derivcheck.python.arrays.scalars import as_indicator, as_int, constant, inlined, substituted, truth
from derivcheck.python.arrays.views import index_map
from derivcheck.python.budget import spend
from derivcheck.python.objects.values import (
    BoolLiteral,
    Container,
    LazySequence,
    LibraryRef,
    Memory,
    Selection,
    Tensor,
    Unknown,
    Value,
    fresh,
    known,
    maybe_view,
    new_number,
)
from derivcheck.terms import ONE, ZERO, Axis, Term, Var, number
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show

MAX_ITEMS = 1000


def describe(value: Value) -> str:
    if isinstance(known(value), Tensor):
        shape = grids.show_shape(value.shape)
        return f"an array of shape {shape}" if value.shape else f"a number of type {value.grid.kind}"
    if isinstance(value, Container):
        return "a list" if value.is_list else "a dict"
    if isinstance(value, LazySequence):
        return "a range, an iterator or a list whose length is not fixed"
    if isinstance(value, LibraryRef):
        return f"`{value.name.replace('numpy.', 'np.').removeprefix('builtins.').removeprefix('array')}`"
    if isinstance(value, Selection):
        return "a selection by a mask, whose length depends on the data"
    return "None" if value is None else f"this {type(value).__name__.lower()}"


def is_list(value: Value) -> bool:
    return isinstance(value, Container) and value.is_list


def current(value: Value) -> Value:
    """A list that a loop of symbolic length has filled is a `LazySequence` from then on."""
    return (
        value.state.value
        if isinstance(value, Container) and isinstance(value.state.value, LazySequence)
        else value
    )


def as_grid(value: Value) -> Grid:
    spend(1)
    if isinstance(value, Tensor):
        return value.grid
    if isinstance(value, tuple) or is_list(value):
        return grids.stack([as_grid(item) for item in items(value)])
    if isinstance(value, LazySequence) and not value.once:
        var = Var("k")
        return stack_over(Axis(var, ONE, as_sequence(value).length), as_grid(value.item(var)))
    raise PythonError(f"a number or an array is needed, not {describe(value)}")


def stack_over(axis: Axis, item: Grid) -> Grid:
    """The items for all values of the axis's variable, along a new first axis."""
    if any(axis.var in length.free for length in item.shape):
        raise PythonError("the items have different shapes")
    shape = (axis.high, *item.shape)
    return grids.build(shape, item.kind, lambda first, *rest: substituted(item.at(*rest), {axis.var: first}))


def rows(grid: Grid, *originals: Value) -> LazySequence:
    """A list of the grid's rows, which may be views of the originals."""
    array = maybe_view(grid, *originals)
    return LazySequence(grid.shape[0], as_sequence(array).item, (array,))


def backing_array(value: Value) -> Value:
    """The array whose `rows` the value is, if it is such a list."""
    value = current(value)
    is_rows = (
        isinstance(value, LazySequence) and len(value.reach) == 1 and not (value.once or value.state.value)
    )
    return value.reach[0] if is_rows else value


def as_tensor(value: Value) -> Tensor:
    return value if isinstance(value, Tensor) else fresh(as_grid(value))


def as_number(x: Value) -> Tensor:
    if not isinstance(x, Tensor) or x.shape:
        raise PythonError(f"one number is needed, not {describe(x)}")
    return fresh(x.grid)


def as_integer(value: Value) -> Term:
    if isinstance(value, Tensor) and not value.shape and grids.promoted(value.grid) == "int":
        return tidy(inlined(value.grid.at()))
    raise PythonError(f"a whole number is needed, not {describe(value)}")


def as_constant_int(value: Value) -> int:
    integer = as_integer(value)
    if (fixed := as_int(integer)) is None:
        raise PythonError(f"a fixed whole number is needed, not `{show(integer)}`")
    return fixed


def one_or_many(value: Value) -> list[Value]:
    """The items of an argument that may be one number or a sequence of them."""
    return [value] if isinstance(value, Tensor) and not value.shape else items(value)


def as_shape(value: Value) -> Shape:
    return tuple(map(as_integer, one_or_many(value)))


def as_axes(value: Value, ndim: int) -> list[int]:
    if value is None:
        return list(range(ndim))
    axes = [grids.axis_number(as_constant_int(axis), ndim) for axis in one_or_many(value)]
    if len(set(axes)) < len(axes):
        raise PythonError("an axis is named twice")
    return axes


def as_test(value: Value) -> Term:
    """Python's truth of a value, as 0, 1 or an `If`."""
    if isinstance(value, Tensor) and all(length is ONE for length in value.shape):
        grids.promoted(value.grid)
        return as_indicator(value.grid.at(*value.shape))
    if isinstance(value, Container):
        return truth(bool(value.order))
    if value is None or isinstance(value, str | tuple):
        return truth(bool(value))
    raise PythonError(f"whether {describe(value)} is true cannot be told")


def as_constant_bool(value: Value) -> bool:
    if (test := as_test(value)) not in (ZERO, ONE):
        raise PythonError(f"whether `{show(test.children[0])}` holds is not known here")
    return test is ONE


def as_key(value: Value) -> Hashable:
    spend(1)
    if isinstance(value, tuple):
        return tuple(map(as_key, value))
    return value if value is None or isinstance(value, str) else as_constant_int(value)


def from_plain(plain: object) -> Value:
    if isinstance(plain, tuple):
        return tuple(map(from_plain, plain))
    if isinstance(plain, bool):
        return Tensor(BoolLiteral(grids.scalar(truth(plain), "bool")), immutable=True)
    return new_number(constant(plain)) if isinstance(plain, int) else plain


def length_of(value: Value) -> Term:
    if isinstance(value, LazySequence) and value.once:
        raise PythonError("an iterator has no length")
    return as_sequence(value).length


def as_sequence(value: Value) -> LazySequence:
    """The items of anything that `for` can run over."""
    if isinstance(value, LazySequence):
        known(value.state.value)
        value.check_length()
        return value
    if isinstance(value, Tensor) and value.shape:
        return LazySequence(value.shape[0], lambda position: _row(value, position), (value,))
    if isinstance(value, tuple | str):
        return LazySequence(number(len(value)), lambda position: value[_offset(position)], (value,))
    if isinstance(value, Container):
        return container_items(value, lambda key: value.get(key) if value.is_list else from_plain(key))
    raise PythonError(f"{describe(value)} has no items")


def container_items(container: Container, entry: Callable[[Hashable], Value]) -> LazySequence:
    keys = container.order
    return LazySequence(number(len(keys)), lambda position: entry(keys[_offset(position)]), (container,))


def _offset(position: Term) -> int:
    if (fixed := as_int(position)) is None:
        raise PythonError("an item of a list or tuple is read only at a fixed index")
    return fixed - 1


def _row(tensor: Tensor, position: Term) -> Tensor:
    row = tensor.view(index_map(tensor.shape[1:], lambda *rest: (position, *rest)))
    return row if row.shape else fresh(row.grid)


def consume(memory: Memory, value: Value) -> LazySequence:
    """Start to run over a value. An iterator gives its items once."""
    result = as_sequence(value)
    if result.once:
        memory.set(result.state, Unknown(PythonError("an iterator is used a second time")))
    return result


def at_most(run: LazySequence, count: int) -> bool:
    fixed = as_int(run.length)
    return fixed is not None and fixed <= count


def unrolled(run: LazySequence) -> Iterator[Value]:
    count = as_int(run.length)
    if count is None:
        raise PythonError(f"the number of items must be fixed here, and it is `{show(run.length)}`")
    if count > MAX_ITEMS:
        raise PythonError(f"there are more than {MAX_ITEMS} items to take one by one")
    for position in range(1, count + 1):
        yield run.item(number(position))
        run.check_length()


def listed(run: LazySequence) -> list[Value]:
    return list(unrolled(run))


def as_keywords(value: Value) -> dict[str, Value]:
    if not isinstance(value, Container) or not all(isinstance(key, str) for key in value.order):
        raise PythonError(f"`**` needs a dict of names, not {describe(value)}")
    return {str(key): value.get(key) for key in value.order}


def items(value: Value) -> list[Value]:
    if isinstance(value, LazySequence) and value.once:
        raise PythonError("an iterator is not read here; put `list(...)` around it")
    return listed(as_sequence(value))


def clamped_length(length: Term, facts: Facts) -> Term:
    """A length that Python cuts off at 0."""
    if facts.ordered(ZERO, length):
        return tidy(length)
    if facts.ordered(length, ZERO):
        return ZERO
    raise PythonError(f"the length `{show(tidy(length))}` may be negative; `assume` that it is not")
