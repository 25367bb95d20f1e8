"""Calls a library's function. If it is not modelled, what it could have changed becomes unknown."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache

from derivcheck.diagnostics import PythonError
from derivcheck.python.interpreter.taint import invalidate, unknown
from derivcheck.python.libraries.table import Libraries, Model
from derivcheck.python.objects.convert import describe
from derivcheck.python.objects.operators import Entrywise, put
from derivcheck.python.objects.values import LibraryRef, Memory, Unknown, Value
from derivcheck.text import InputError, Span


@cache
def _signature(function: Model) -> inspect.Signature:
    return inspect.signature(function)


def _prepared(
    memory: Memory, callee: LibraryRef, model: Model | None, args: list[Value], named: dict[str, Value]
) -> Callable[[], Value]:
    """The call, ready to make. Raises if there is no model that takes these arguments."""
    if model is None:
        raise PythonError(f"{describe(callee)} is not among the functions that are read")
    needs = [memory] if "memory" in _signature(model).parameters else []
    try:
        _signature(model).bind(*needs, *args, **named)
        if isinstance(model, Entrywise) and len(args) != model.arity:
            raise TypeError(f"it takes {model.arity} here")
    except TypeError as fault:
        raise PythonError(f"{describe(callee)} is not read with these arguments: {fault}") from None
    return lambda: model(*needs, *args, **named)


def call_library(
    memory: Memory,
    libraries: Libraries,
    callee: LibraryRef,
    args: list[Value],
    named: dict[str, Value],
    where: Span,
) -> Value:
    name, library = callee.name, libraries.owner(callee.name)
    args, given = [*callee.bound, *args], [*callee.bound, *args, *named.values()]
    out = named.pop("out", None) if library.takes_out else None
    try:
        run = _prepared(memory, callee, callee.function or library.functions.get(name), args, named)
    except InputError as fault:
        error = fault.or_at(where)
        if name in library.pure or (out is None and library.is_pure_call(name, args, named)):
            return Unknown(unknown(memory, error, given).error)
        invalidate(memory, error, [callee, *given])
        return Unknown(error, tuple(given))
    try:
        result = run()
        if out is None:
            return result
        put(memory, out, result)
        return out
    except InputError as fault:
        error = fault.or_at(where)
    if out is not None or name.startswith(library.mutating):
        invalidate(memory, error, given)
    result = unknown(memory, error, given)
    return Unknown(error) if name in library.copying else result
