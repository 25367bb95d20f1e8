"""Subscripts, read and assigned. An index must be known to lie in its array, for all sizes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays.facts import Facts, is_integer
from derivcheck.python.arrays.grids import Grid, Shape
from derivcheck.python.arrays.scalars import (
    as_indicator,
    as_int,
    choose,
    inlined,
    plus,
    shifted,
    subtract,
    times,
)
from derivcheck.python.arrays.views import IndexMap, index_map
from derivcheck.python.objects.convert import (
    as_constant_int,
    as_grid,
    as_integer,
    as_key,
    as_sequence,
    clamped_length,
    describe,
    is_list,
    items,
)
from derivcheck.python.objects.values import (
    Buffer,
    Container,
    Keys,
    LazySequence,
    Memory,
    Nonzero,
    Selection,
    Tensor,
    Unknown,
    Value,
    fresh,
    known,
    new_list,
    new_number,
)
from derivcheck.terms import MINUS_ONE, ONE, ZERO, Array, If, Term, number
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show


@dataclass(frozen=True)
class _Slice:
    """What a slice takes from one axis; `first` is a position."""

    first: Term
    step: int
    length: Term


def _slice(part: slice, length: Term, facts: Facts) -> _Slice:
    step = 1 if part.step is None else as_constant_int(part.step)
    if not step:
        raise PythonError("a slice has the step 0")
    low, high = (ZERO, length) if step > 0 else (MINUS_ONE, shifted(length, -1))

    def end(value: Value, default: Term) -> Term:
        if value is None:
            return default
        index = as_integer(value)
        if facts.ordered(index, MINUS_ONE):
            index = tidy(plus(index, length))
        elif not facts.ordered(ZERO, index):
            raise PythonError(f"the end `{show(index)}` of a slice may have either sign; `assume` which")
        for candidate, chain in ((index, (low, index, high)), (low, (index, low)), (high, (high, index))):
            if facts.ordered(*chain):
                return candidate
        size = show(length)
        raise PythonError(f"a slice may run out of an axis of length {size}; `assume` a larger {size}")

    start, stop = end(part.start, low if step > 0 else high), end(part.stop, high if step > 0 else low)
    span = clamped_length(subtract(stop, start) if step > 0 else subtract(start, stop), facts)
    return _Slice(shifted(start, 1), step, strided(span, abs(step)))


def strided(span: Term, step: int) -> Term:
    """How many of `span` places are met in steps of `step`."""
    if (fixed := as_int(span)) is not None:
        return number(-(-fixed // step))
    if step > 1:
        raise PythonError(f"steps of {step} are read only over a fixed length, not over `{show(span)}`")
    return span


def integer_range(memory: Memory, *ends: Value) -> LazySequence:
    if not 1 <= len(ends) <= 3:
        raise PythonError("a range takes one to three whole numbers")
    start, stop = map(as_integer, ends[:2]) if ends[1:] else (ZERO, as_integer(ends[0]))
    step = as_constant_int(ends[2]) if ends[2:] else 1
    if not step:
        raise PythonError("a range has the step 0")
    span = clamped_length(subtract(stop, start) if step > 0 else subtract(start, stop), memory.facts)

    def item(position: Term) -> Value:
        return new_number(tidy(plus(start, times(number(step), shifted(position, -1)))))

    return LazySequence(strided(span, abs(step)), item)


def _positions(index: Grid, length: Term, facts: Facts) -> Grid:
    if index.kind not in ("int", "label"):
        raise PythonError(f"an index of type {index.kind} is not read here")
    inside = facts.within(*index.array.axes)

    def position(term: Term) -> Term:
        if isinstance(term, If):
            return choose(If(term.condition, ONE, ZERO), position(term.then), position(term.otherwise))
        if inside.ordered(ONE, shifted(term, 1), length):
            return shifted(term, 1)
        if inside.ordered(ZERO, plus(term, length), shifted(length, -1)):
            return shifted(plus(term, length), 1)
        raise PythonError(
            f"the index `{show(tidy(term))}` is not known to lie in an axis of length {show(length)}, "
            "on one side of 0; declare or `assume` its range"
        )

    return Grid(Array(index.array.axes, position(inlined(index.array.body))), "int")


def locate(shape: Shape, index: Value, facts: Facts) -> tuple[IndexMap, bool]:
    """Where a subscript points, and whether NumPy gives a view of that."""
    written = list(index) if isinstance(index, tuple) else [index]
    spare = len(shape) - sum(part is not None and part is not ... for part in written)
    if spare < 0 or written.count(...) > 1:
        raise PythonError(f"too many indices for an array of shape {grids.show_shape(shape)}")
    lengths = iter(shape)
    parts: list[_Slice | Grid | None] = []
    for part in written if ... in written else [*written, ...]:
        if part is ...:
            parts += [_Slice(ONE, 1, next(lengths)) for _ in range(spare)]
        elif isinstance(part, slice):
            parts.append(_slice(part, next(lengths), facts))
        else:
            parts.append(None if part is None else _positions(as_grid(part), next(lengths), facts))
    picks = [at for at, part in enumerate(written) if not (part in (None, ...) or isinstance(part, slice))]
    together = not picks or picks[-1] - picks[0] < len(picks)
    return _window(parts, together), all(
        isinstance(written[at], Tensor) and written[at].immutable for at in picks
    )


def _window(parts: list[_Slice | Grid | None], together: bool) -> IndexMap:
    """The axes of index arrays go where the first one stands if they stand together, else in front."""
    picked = grids.broadcast(*(part.shape for part in parts if isinstance(part, Grid)))
    plain = [part.length if part else ONE for part in parts if not isinstance(part, Grid)]
    start = next((at for at, part in enumerate(parts) if isinstance(part, Grid) and together), 0)

    def positions(*at: Term) -> list[Term]:
        own = iter(at[:start] + at[start + len(picked) :])
        result = []
        for part in parts:
            if isinstance(part, Grid):
                result.append(part.at(*at[start : start + len(picked)]))
            elif (place := next(own)) and part:
                result.append(tidy(plus(part.first, times(number(part.step), shifted(place, -1)))))
        return result

    return index_map((*plain[:start], *picked, *plain[start:]), positions)


def _mask(tensor: Tensor, index: Value) -> Grid | None:
    if isinstance(index, Nonzero):
        index = index.mask
    elif isinstance(index, tuple) and index and all(part in (..., slice(None)) for part in index[1:]):
        index = index[0]
    if not (isinstance(index, Tensor) and index.shape and index.grid.kind == "bool"):
        return None
    if not grids.same_shape(index.shape, tensor.shape[: len(index.shape)]):
        shapes = f"{grids.show_shape(index.shape)} does not fit {grids.show_shape(tensor.shape)}"
        raise PythonError(f"a mask of shape {shapes}")
    return index.grid


def _list_key(count: int, index: Value) -> int:
    fixed = as_constant_int(index)
    if not -count <= fixed < count:
        raise PythonError(f"there is no item {fixed} among {count}")
    return fixed % count


def _container_key(container: Container, index: Value) -> Hashable:
    return _list_key(len(container.order), index) if container.is_list else as_key(index)


def get_item(memory: Memory, owner: Value, index: Value) -> Value:
    if isinstance(owner, Tensor):
        if mask := _mask(owner, index):
            return Selection(mask, fresh(owner.grid))
        place, is_view = locate(owner.shape, index, memory.facts)
        is_array = place.shape or index is ... or (isinstance(index, tuple) and ... in index)
        return owner.view(place) if is_view and is_array else fresh(place.read(owner.grid))
    if isinstance(index, slice) and (isinstance(owner, tuple | str) or is_list(owner)):
        cut = slice(
            *(None if end is None else as_constant_int(end) for end in (index.start, index.stop, index.step))
        )
        if cut.step == 0:
            raise PythonError("a slice has the step 0")
        return new_list(items(owner)[cut]) if is_list(owner) else owner[cut]
    if isinstance(owner, tuple | str):
        return owner[_list_key(len(owner), index)]
    if isinstance(owner, Container):
        if (key := _container_key(owner, index)) not in owner.order:
            raise PythonError(f"the dict has no key {key!r}")
        return owner.get(key)
    if isinstance(owner, LazySequence) and not owner.once and isinstance(index, Tensor) and not index.shape:
        return as_sequence(owner).item(_positions(index.grid, owner.length, memory.facts).at())
    raise PythonError(f"a subscript of {describe(owner)} is not read")


def set_item(memory: Memory, owner: Value, index: Value, value: Value) -> None:
    if isinstance(owner, Container):
        keys, key = owner.order, _container_key(owner, index)
        if key not in keys:
            memory.set(owner.state, Keys((*keys, key)))
        memory.set(owner.cell(key), value)
    elif not isinstance(owner, Tensor) or owner.immutable:
        raise PythonError(f"an entry of {describe(owner)} cannot be assigned to")
    elif mask := _mask(owner, index):
        write(memory, owner, _masked(owner.grid, mask, value))
    else:
        write(memory, owner.view(locate(owner.shape, index, memory.facts)[0]), as_grid(value))


def selected(mask: Grid, ndim: int, value: Value) -> Grid:
    """An operand that meets a selection: one by the same mask, or what is alike for each selected item."""
    if isinstance(value, Selection):
        at = grids.positions_of(mask.array.axes)
        alike = grids.same_shape(mask.shape, value.mask.shape) and value.values.ndim == ndim
        if not (alike and inlined(mask.at(*at)) is inlined(value.mask.at(*at))):
            raise PythonError("selections by two different masks are not read together")
        return value.values
    if (grid := as_grid(value)).ndim > ndim - mask.ndim:
        raise PythonError("a selection by a mask is read with numbers, and with selections by the same mask")
    return grid


def masked_merge(mask: Grid, chosen: Grid, others: Grid) -> Grid:
    def entry(*at: Term) -> Term:
        return choose(mask.at(*at[: mask.ndim]), chosen.at(*at), others.at(*at))

    return grids.build(others.shape, others.kind, entry)


def _masked(old: Grid, mask: Grid, value: Value) -> Grid:
    return masked_merge(
        mask, cast(grids.broadcast_to(selected(mask, old.ndim, value), old.shape), old.kind), old
    )


def cast(grid: Grid, kind: grids.Kind) -> Grid:
    """Conversions that would round are refused."""
    if kind == grid.kind != "mixed":
        return grid
    grids.promoted(grid, replace(grid, kind=kind))
    if kind == "bool":
        return grids.combine(kind, as_indicator, grid)
    if kind != "float" and grid.kind in grids.FRACTIONAL:
        if not is_integer(body := inlined(grid.array.body)):
            raise PythonError("a real number would be rounded if the array holds integers; make it of floats")
        return Grid(Array(grid.array.axes, body), kind)
    return replace(grid, kind=kind)


def write(memory: Memory, target: Tensor, values: Grid) -> None:
    """`target[...] = values`."""
    buffer = target.buffer
    content: Grid = known(buffer.value)
    if buffer.sources:
        raise PythonError("this array may or may not share memory with another; change a `.copy()` of it")
    while values.ndim > len(target.shape) and values.shape[0] is ONE:
        values = index_map(values.shape[1:], lambda *rest: (ONE, *rest)).read(values)
    values = cast(grids.broadcast_to(values, target.shape), content.kind)
    replace_content(
        memory, buffer, target.index_map.write(content, values, memory.facts) if target.index_map else values
    )


def replace_content(memory: Memory, buffer: Buffer, content: Grid | Unknown) -> None:
    memory.set(buffer, content)
    for copy in buffer.copies:
        if not isinstance(copy.value, Unknown):
            error = PythonError(
                "this array may or may not share memory with one that has changed; use `.copy()`"
            )
            replace_content(memory, copy, content if isinstance(content, Unknown) else Unknown(error))
