"""Python's built-in functions, and the module `copy`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays import scalars as s
from derivcheck.python.budget import spend
from derivcheck.python.libraries.numpy.arranging import item_of
from derivcheck.python.libraries.numpy.creation import astype
from derivcheck.python.libraries.numpy.reductions import reduced
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects import convert
from derivcheck.python.objects.convert import as_grid, as_integer, as_number, consume, from_plain, listed
from derivcheck.python.objects.indexing import cast, integer_range
from derivcheck.python.objects.operators import ENTRYWISE, as_text, binary
from derivcheck.python.objects.values import (
    INT_ZERO,
    Class,
    Container,
    Instance,
    LazySequence,
    LibraryRef,
    Memory,
    Tensor,
    Value,
    fresh,
    known,
    maybe_view,
    new_number,
)
from derivcheck.terms import ONE, ZERO, Term, number

FUNCTIONS = Functions("builtins")
reads = FUNCTIONS.reads


reads("print")(lambda *_, **__: None)
reads("abs")(ENTRYWISE["abs"])
reads("pow")(lambda base, exp: binary("power", base, exp))
reads("float")(lambda x, /: fresh(cast(item_of(x).grid, "float")))
reads("int")(lambda x, /: fresh(astype(as_number(x), "int").grid))
reads("bool")(lambda x, /: new_number(convert.as_test(x), "bool"))
reads("range")(integer_range)
reads("str")(as_text)
reads("len")(lambda x, /: new_number(convert.length_of(x)))
reads("tuple")(lambda memory, x=(), /: tuple(listed(consume(memory, x))))


@reads("isinstance")
def _isinstance(x: Value, kinds: Value, /) -> Value:
    if isinstance(x, Tensor) and x.buffer.sources and not x.shape:
        raise PythonError("NumPy may give a number here, or an array with no axes")

    def fits(kind: Value) -> bool:
        spend(1)
        if isinstance(kind, tuple):
            return any(map(fits, kind))
        if isinstance(kind, Class):
            return isinstance(known(x), Instance) and kind in x.lineage
        if (
            isinstance(kind, LibraryRef)
            and kind.name in _TYPES
            and isinstance(x, Tensor | tuple | Container | Instance)
        ):
            return _TYPES[kind.name](x)
        raise PythonError("`isinstance` is read for classes, arrays, tuples, lists and dicts")

    return from_plain(fits(kinds))


_TYPES: dict[str, Callable[[Value], bool]] = {
    "numpy.ndarray": lambda x: isinstance(x, Tensor) and not x.immutable,
    "builtins.tuple": lambda x: isinstance(x, tuple),
    "builtins.list": convert.is_list,
    "builtins.dict": lambda x: isinstance(x, Container) and not x.is_list,
}


@reads("reversed")
def _reversed(x: Value, /) -> LazySequence:
    length, run = convert.length_of(x), convert.as_sequence(x)
    return LazySequence(length, lambda at: run.item(s.shifted(s.subtract(length, at), 1)), (x,), once=True)


@reads("enumerate")
def _enumerate(memory: Memory, iterable: Value, start: Value = None) -> LazySequence:
    run, first = consume(memory, iterable), ZERO if start is None else as_integer(start)

    def item(position: Term) -> Value:
        return new_number(s.shifted(s.plus(first, position), -1)), run.item(position)

    return LazySequence(run.length, item, (iterable,), once=True)


@reads("zip")
def _zip(memory: Memory, first: Value, /, *others: Value) -> LazySequence:
    runs = [consume(memory, iterable) for iterable in (first, *others)]
    for run in runs:
        if all(memory.facts.ordered(run.length, other.length) for other in runs):
            return LazySequence(
                run.length, lambda at: tuple(r.item(at) for r in runs), (first, *others), once=True
            )
    raise PythonError("which of these is the shortest depends on the sizes")


@reads("sum")
def _sum(memory: Memory, iterable: Value, /, start: Value = INT_ZERO) -> Value:
    run = consume(memory, iterable)
    if not isinstance(iterable, Tensor) and s.as_int(run.length) is not None:
        return reduce(partial(binary, "add"), listed(run), start)
    total = grids.reduce("sum", as_grid(iterable), [0], keep=False)
    if not memory.facts.ordered(ONE, run.length):
        if total.ndim:
            raise PythonError("a sum of arrays that may be empty has no one shape")
        total = replace(total, kind=grids.one_of(total, INT_ZERO.grid))
    return binary("add", start, fresh(total))


def _extreme(op: str, memory: Memory, first: Value, /, *others: Value) -> Value:
    """Python gives one of the items themselves, of whatever type it is."""
    if not others and not isinstance(first, tuple | Container):
        if as_grid(first).ndim != 1:
            raise PythonError(f"`{op}` compares numbers; use `np.{op}` for {convert.describe(first)}")
        return reduced(op, first)
    if not (given := [first, *others] if others else convert.items(first)):
        raise PythonError(f"`{op}` is given no numbers")
    return maybe_view(_extreme_of(op, memory, [as_number(x) for x in given]), *given)


def _extreme_of(op: str, memory: Memory, numbers: list[Tensor]) -> grids.Grid:
    if all(x.grid.kind == "int" for x in numbers):
        sign = number(1 if op == "max" else -1)
        signed = [s.times(sign, as_integer(x)) for x in numbers]
        for x, mine in zip(numbers, signed, strict=True):
            if all(memory.facts.ordered(other, mine) for other in signed):
                return x.grid
    found = reduce(ENTRYWISE[f"{op}imum"], numbers)
    return replace(found.grid, kind=grids.one_of(*(x.grid for x in numbers)))


reads("max")(partial(_extreme, "max"))
reads("min")(partial(_extreme, "min"))


@reads("copy.copy copy.deepcopy")
def _copy(x: Value) -> Value:
    if not isinstance(x, Tensor):
        raise PythonError("the module `copy` is read for numbers and arrays")
    return astype(x)
