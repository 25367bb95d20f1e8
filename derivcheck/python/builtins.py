"""Python's own functions, and the methods of lists, dicts and text: more rows of `library.FUNCTIONS`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial, reduce

from derivcheck.python import convert, grids
from derivcheck.python import scalars as s
from derivcheck.python.budget import spend
from derivcheck.python.convert import (
    as_fixed,
    as_grid,
    as_integer,
    as_key,
    consume,
    counted,
    from_plain,
    listed,
)
from derivcheck.python.indexing import cast, set_item, strided
from derivcheck.python.library import FUNCTIONS, reads
from derivcheck.python.operators import ENTRYWISE, REAL_FUNCTIONS, as_text, binary, extend, short
from derivcheck.python.values import (
    NOUGHT,
    Class,
    Growing,
    Instance,
    Keys,
    Library,
    Memory,
    Series,
    Table,
    Tensor,
    Value,
    fresh,
    known,
    maybe_view,
    new_dict,
    new_list,
    new_number,
)
from derivcheck.terms import ONE, ZERO, Term, number
from derivcheck.terms.linear import tidy
from derivcheck.text import InputError


def _number(x: Value) -> Tensor:
    if not isinstance(x, Tensor) or x.shape:
        raise InputError(f"one number is needed, not {convert.describe(x)}")
    return fresh(x.grid)


def _on_numbers(name: str, *operands: Value) -> Value:
    """The functions of `math` give floats."""
    return ENTRYWISE[name](*(fresh(cast(_number(x).grid, "float")) for x in operands))


for _name in REAL_FUNCTIONS.keys() - {"arctan", "expit"}:
    reads(f"math.{_name}")(partial(_on_numbers, _name))
reads("math.atan")(partial(_on_numbers, "arctan"))
reads("math.pow")(partial(_on_numbers, "power"))

reads("builtins.print")(lambda *_, **__: None)
reads("builtins.abs")(ENTRYWISE["abs"])
reads("builtins.pow")(lambda base, exp: binary("power", base, exp))
reads("builtins.float")(lambda x, /: fresh(cast(FUNCTIONS["array.item"](x).grid, "float")))
reads("builtins.int")(lambda x, /: fresh(FUNCTIONS["array.astype"](_number(x), "int").grid))
reads("builtins.bool")(lambda x, /: new_number(convert.as_test(x), "bool"))
reads("builtins.str")(as_text)
reads("builtins.len")(lambda x, /: new_number(convert.length_of(x)))
reads("builtins.tuple")(lambda memory, x=(), /: tuple(listed(consume(memory, x))))


@reads("builtins.range")
def _range(memory: Memory, *ends: Value) -> Series:
    if not 1 <= len(ends) <= 3:
        raise InputError("a range takes one to three whole numbers")
    start, stop = map(as_integer, ends[:2]) if ends[1:] else (ZERO, as_integer(ends[0]))
    step = as_fixed(ends[2]) if ends[2:] else 1
    if not step:
        raise InputError("a range has the step 0")
    span = counted(s.subtract(stop, start) if step > 0 else s.subtract(start, stop), memory.facts)

    def item(position: Term) -> Value:
        return new_number(tidy(s.plus(start, s.times(number(step), s.shifted(position, -1)))))

    return Series(strided(span, abs(step)), item)


@reads("builtins.list")
def _list(memory: Memory, x: Value = (), /) -> Value:
    run = consume(memory, x)
    if s.as_int(run.length) is not None:
        return new_list(listed(run))
    if isinstance(x, Tensor) and len(x.shape) == 1:
        return convert.rows(x.grid)
    if run.once or run.reach:
        raise InputError("a list whose length is not fixed is read only from a range or a comprehension")
    return Series(run.length, run.item)


@reads("builtins.isinstance")
def _isinstance(x: Value, kinds: Value, /) -> Value:
    if isinstance(x, Tensor) and x.buffer.sources and not x.shape:
        raise InputError("NumPy may give a number here, or an array with no axes")

    def fits(kind: Value) -> bool:
        spend(1)
        if isinstance(kind, tuple):
            return any(map(fits, kind))
        if isinstance(kind, Class):
            return isinstance(known(x), Instance) and kind in x.lineage
        if (
            isinstance(kind, Library)
            and kind.name in _TYPES
            and isinstance(x, Tensor | tuple | Table | Instance)
        ):
            return _TYPES[kind.name](x)
        raise InputError("`isinstance` is read for classes, arrays, tuples, lists and dicts")

    return from_plain(fits(kinds))


_TYPES: dict[str, Callable[[Value], bool]] = {
    "numpy.ndarray": lambda x: isinstance(x, Tensor) and not x.immutable,
    "builtins.tuple": lambda x: isinstance(x, tuple),
    "builtins.list": convert.is_list,
    "builtins.dict": lambda x: isinstance(x, Table) and not x.is_list,
}


@reads("builtins.reversed")
def _reversed(x: Value, /) -> Series:
    length, run = convert.length_of(x), convert.series(x)
    return Series(length, lambda at: run.item(s.shifted(s.subtract(length, at), 1)), (x,), once=True)


@reads("builtins.enumerate")
def _enumerate(memory: Memory, iterable: Value, start: Value = None) -> Series:
    run, first = consume(memory, iterable), ZERO if start is None else as_integer(start)

    def item(position: Term) -> Value:
        return new_number(s.shifted(s.plus(first, position), -1)), run.item(position)

    return Series(run.length, item, (iterable,), once=True)


@reads("builtins.zip")
def _zip(memory: Memory, first: Value, /, *others: Value) -> Series:
    runs = [consume(memory, iterable) for iterable in (first, *others)]
    for run in runs:
        if all(memory.facts.ordered(run.length, other.length) for other in runs):
            return Series(run.length, lambda at: tuple(r.item(at) for r in runs), (first, *others), once=True)
    raise InputError("which of these is the shortest depends on the sizes")


@reads("builtins.sum")
def _sum(memory: Memory, iterable: Value, /, start: Value = NOUGHT) -> Value:
    run = consume(memory, iterable)
    if not isinstance(iterable, Tensor) and s.as_int(run.length) is not None:
        return reduce(partial(binary, "add"), listed(run), start)
    total = grids.reduce("sum", as_grid(iterable), [0], keep=False)
    if not memory.facts.ordered(ONE, run.length):
        if total.ndim:
            raise InputError("a sum of arrays that may be empty has no one shape")
        total = replace(total, kind=grids.one_of(total, NOUGHT.grid))
    return binary("add", start, fresh(total))


def _extreme(op: str, memory: Memory, first: Value, /, *others: Value) -> Value:
    """Python gives one of the items themselves, of whatever type it is."""
    if not others and not isinstance(first, tuple | Table):
        if as_grid(first).ndim != 1:
            raise InputError(f"`{op}` compares numbers; use `np.{op}` for {convert.describe(first)}")
        return FUNCTIONS[f"numpy.{op}"](first)
    if not (given := [first, *others] if others else convert.items(first)):
        raise InputError(f"`{op}` is given no numbers")
    return maybe_view(_extreme_of(op, memory, [_number(x) for x in given]), *given)


def _extreme_of(op: str, memory: Memory, numbers: list[Tensor]) -> grids.Grid:
    if all(x.grid.kind == "int" for x in numbers):
        sign = number(1 if op == "max" else -1)
        signed = [s.times(sign, as_integer(x)) for x in numbers]
        for x, mine in zip(numbers, signed, strict=True):
            if all(memory.facts.ordered(other, mine) for other in signed):
                return x.grid
    found = reduce(ENTRYWISE[f"{op}imum"], numbers)
    return replace(found.grid, kind=grids.one_of(*(x.grid for x in numbers)))


reads("builtins.max")(partial(_extreme, "max"))
reads("builtins.min")(partial(_extreme, "min"))


def _pairs(memory: Memory, source: Value) -> dict[Hashable, Value]:
    if isinstance(source, Table) and not source.is_list:
        return dict(zip(source.order, source.values(), strict=True))
    pairs = [convert.items(pair) for pair in listed(consume(memory, source))]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("a dict is made from pairs")
    return {as_key(key): value for key, value in pairs}


@reads("builtins.dict collections.OrderedDict dict.copy")
def _dict(memory: Memory, source: Value = (), /, **named: Value) -> Table:
    return new_dict(_pairs(memory, source) | _pairs(memory, tuple(named.items())))


@reads("dict.update")
def _update(memory: Memory, table: Table, source: Value = (), /, **named: Value) -> None:
    for key, value in _pairs(memory, _dict(memory, source, **named)).items():
        set_item(memory, table, from_plain(key), value)


@reads("dict.get")
def _get(table: Table, key: Value, default: Value = None, /) -> Value:
    return table.get(as_key(key)) if as_key(key) in table.order else default


@reads("dict.setdefault")
def _setdefault(memory: Memory, table: Table, key: Value, default: Value = None, /) -> Value:
    set_item(memory, table, key, value := _get(table, key, default))
    return value


def _dict_view(entry: Callable[[Table, Hashable], Value]) -> Callable[[Table], Series]:
    return lambda table: convert.table_series(table, partial(entry, table))


reads("dict.keys")(_dict_view(lambda _, key: from_plain(key)))
reads("dict.values")(_dict_view(Table.get))
reads("dict.items")(_dict_view(lambda table, key: (from_plain(key), table.get(key))))
reads("list.copy")(_list)
reads("list.extend")(lambda memory, table, more, /: extend(memory, table, listed(consume(memory, more))))


@reads("list.append")
def _append(memory: Memory, table: Table, item: Value, /) -> None:
    if isinstance(growing := table.state.value, Growing):
        memory.set(table.state, Growing((*growing.items, item)))
    else:
        extend(memory, table, [item])


def _refill(memory: Memory, table: Table, new: list[Value]) -> None:
    memory.set(table.state, Keys(()))
    extend(memory, table, new)


@reads("list.insert")
def _insert(memory: Memory, table: Table, index: Value, item: Value, /) -> None:
    old, at = table.values(), as_fixed(index)
    _refill(memory, table, [*old[:at], item, *old[at:]])


@reads("list.pop")
def _pop(memory: Memory, table: Table, /) -> Value:
    if not (old := table.values()):
        raise InputError("the list is empty")
    _refill(memory, table, old[:-1])
    return old[-1]


reads("list.reverse")(lambda memory, table, /: _refill(memory, table, table.values()[::-1]))


@reads("str.format")
def _format(template: str, /, *parts: Value) -> str:
    first, *rest = pieces = template.split("{}")
    if len(rest) != len(parts) or any(brace in piece for piece in pieces for brace in "{}"):
        raise InputError("only `{}` is read in a format")
    return str(short(first + "".join(as_text(part) + piece for part, piece in zip(parts, rest, strict=True))))
