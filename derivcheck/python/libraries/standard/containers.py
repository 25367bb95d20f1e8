"""Lists, dicts and strings: their constructors and methods."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import scalars as s
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects import convert
from derivcheck.python.objects.convert import as_constant_int, as_key, consume, from_plain, listed
from derivcheck.python.objects.indexing import set_item
from derivcheck.python.objects.operators import as_text, extend, limit_length
from derivcheck.python.objects.values import (
    Container,
    Growing,
    Keys,
    LazySequence,
    Memory,
    Tensor,
    Value,
    new_dict,
    new_list,
)

FUNCTIONS = Functions("builtins")
reads = FUNCTIONS.reads


@reads("builtins.list list.copy")
def _list(memory: Memory, x: Value = (), /) -> Value:
    run = consume(memory, x)
    if s.as_int(run.length) is not None:
        return new_list(listed(run))
    if isinstance(x, Tensor) and len(x.shape) == 1:
        return convert.rows(x.grid)
    if run.once or run.reach:
        raise PythonError("a list whose length is not fixed is read only from a range or a comprehension")
    return LazySequence(run.length, run.item)


def _pairs(memory: Memory, source: Value) -> dict[Hashable, Value]:
    if isinstance(source, Container) and not source.is_list:
        return dict(zip(source.order, source.values(), strict=True))
    pairs = [convert.items(pair) for pair in listed(consume(memory, source))]
    if any(len(pair) != 2 for pair in pairs):
        raise PythonError("a dict is made from pairs")
    return {as_key(key): value for key, value in pairs}


@reads("builtins.dict collections.OrderedDict dict.copy")
def _dict(memory: Memory, source: Value = (), /, **named: Value) -> Container:
    return new_dict(_pairs(memory, source) | _pairs(memory, tuple(named.items())))


@reads("dict.update")
def _update(memory: Memory, container: Container, source: Value = (), /, **named: Value) -> None:
    for key, value in _pairs(memory, _dict(memory, source, **named)).items():
        set_item(memory, container, from_plain(key), value)


@reads("dict.get")
def _get(container: Container, key: Value, default: Value = None, /) -> Value:
    return container.get(as_key(key)) if as_key(key) in container.order else default


@reads("dict.setdefault")
def _setdefault(memory: Memory, container: Container, key: Value, default: Value = None, /) -> Value:
    set_item(memory, container, key, value := _get(container, key, default))
    return value


def _dict_view(entry: Callable[[Container, Hashable], Value]) -> Callable[[Container], LazySequence]:
    return lambda container: convert.container_items(container, partial(entry, container))


reads("dict.keys")(_dict_view(lambda _, key: from_plain(key)))
reads("dict.values")(_dict_view(Container.get))
reads("dict.items")(_dict_view(lambda container, key: (from_plain(key), container.get(key))))
reads("list.extend")(
    lambda memory, container, more, /: extend(memory, container, listed(consume(memory, more)))
)


@reads("list.append")
def _append(memory: Memory, container: Container, item: Value, /) -> None:
    if isinstance(growing := container.state.value, Growing):
        memory.set(container.state, Growing((*growing.items, item)))
    else:
        extend(memory, container, [item])


def _refill(memory: Memory, container: Container, new: list[Value]) -> None:
    memory.set(container.state, Keys(()))
    extend(memory, container, new)


@reads("list.insert")
def _insert(memory: Memory, container: Container, index: Value, item: Value, /) -> None:
    old, at = container.values(), as_constant_int(index)
    _refill(memory, container, [*old[:at], item, *old[at:]])


@reads("list.pop")
def _pop(memory: Memory, container: Container, /) -> Value:
    if not (old := container.values()):
        raise PythonError("the list is empty")
    _refill(memory, container, old[:-1])
    return old[-1]


reads("list.reverse")(lambda memory, container, /: _refill(memory, container, container.values()[::-1]))


@reads("str.format")
def _format(template: str, /, *parts: Value) -> str:
    first, *rest = pieces = template.split("{}")
    if len(rest) != len(parts) or any(brace in piece for piece in pieces for brace in "{}"):
        raise PythonError("only `{}` is read in a format")
    return str(
        limit_length(first + "".join(as_text(part) + piece for part, piece in zip(parts, rest, strict=True)))
    )
