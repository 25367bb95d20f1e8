"""What `owner.name` means, and calls of the library's functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from derivcheck.python import arranging, builtins, reductions  # noqa: F401  (they add rows to FUNCTIONS)
from derivcheck.python.convert import describe
from derivcheck.python.frames import Function, Method
from derivcheck.python.library import FUNCTIONS
from derivcheck.python.operators import Entrywise, put
from derivcheck.python.taint import spoil, unknown
from derivcheck.python.values import (
    UNBOUND,
    Class,
    Instance,
    Library,
    Memory,
    Parent,
    Selection,
    Store,
    Table,
    Tensor,
    Unknown,
    Value,
    known,
    new_number,
)
from derivcheck.terms import ONE, Apply, Constant
from derivcheck.text import InputError, Span

LIBRARIES = ("numpy", "math", "scipy", "builtins", "collections", "abc", "copy")
_CONSTANTS = {"pi": Constant("pi"), "e": Apply("exp", ONE)}
_PROPERTIES = {"T": "numpy.transpose", "shape": "numpy.shape", "ndim": "numpy.ndim", "size": "numpy.size"}
# These are not read, but they are known to leave their arguments alone and to give a new value.
# Only their first argument may be an array: a later one could be `out`, and a fourth `overwrite_input`.
_HARMLESS = {
    "argmin", "argsort", "any", "all", "isnan", "isinf", "isfinite", "nonzero", "unique", "round",
    "floor", "ceil", "tolist", "rand", "randn", "random", "seed", "permutation", "binomial", "normal",
    "uniform", "randint", "eigvals", "eigh", "svd", "cholesky", "median", "percentile", "count_nonzero",
    "histogram", "default_rng",
}  # fmt: skip
_CHANGING = ("list.", "dict.", "array.fill", "numpy.fill_diagonal", "numpy.add.at")
_INSPECTING = {
    *(f"numpy.{name}" for name in ("allclose", "isclose", "array_equal", "sort", "testing.assert_allclose")),
    *(f"builtins.{name}" for name in ("type", "hasattr", "repr", "format", "round", "any", "all")),
    "str.format",
}


def in_class(of: Class | None, name: str) -> Value:
    while of and (value := of.get(name)) is UNBOUND:
        of = of.base
    return value if of else UNBOUND


def bound_to(receiver: Value, value: Value) -> Value:
    """What a class's attribute gives to an object, or to None for the class itself."""
    if isinstance(value, Unknown):
        return Unknown(value.error, (value, receiver))
    if isinstance(value, Function) and value.binding == "static":
        return replace(value, binding="method")
    return Method(value, receiver) if isinstance(value, Function) and receiver else value


def _overrides(inherited: Value) -> bool:
    """Whether a class's attribute is, or could be, a property: that hides the object's own."""
    return isinstance(inherited, Unknown) or (
        isinstance(inherited, Function) and inherited.binding == "property"
    )


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def library_member(name: str) -> Value:
    module, _, member = name.rpartition(".")
    if module in ("numpy", "math") and member in _CONSTANTS:
        return new_number(_CONSTANTS[member], "float")
    return None if name == "numpy.newaxis" else Library(name)


def get_attribute(owner: Value, name: str) -> Value:
    """`UNBOUND` if an object, class or module has no such attribute. A property is not yet called."""
    match known(owner):
        case Tensor() if name in _PROPERTIES:
            return FUNCTIONS[_PROPERTIES[name]](owner)
        case Tensor() if name == "dtype":
            return Library(f"numpy.{owner.grid.kind.replace('label', 'int')}")
        case Tensor():
            return Library(f"array.{name}", (owner,))
        case Selection() if name == "sum":
            return Library("array.sum", (owner,))
        case Table():
            return Library(f"{'list' if owner.is_list else 'dict'}.{name}", (owner,))
        case str():
            return Library(f"str.{name}", (owner,))
        case Library(path, ()):
            return library_member(f"{path}.{name}")
        case Parent(None) if name == "__init__":
            return Library("object.__init__", (), lambda: None)
        case Parent(of, receiver):
            return bound_to(receiver, in_class(of, name))
        case _ if _is_special(name) and name not in ("__init__", "__call__"):
            pass
        case Instance() if owner.get(name) is UNBOUND or _overrides(in_class(owner.of, name)):
            return bound_to(owner, in_class(owner.of, name))
        case Class():
            return bound_to(None, in_class(owner, name))
        case Store():
            return owner.get(name)
    raise InputError(f"`.{name}` of {describe(owner)} is not read")


def set_attribute(memory: Memory, owner: Value, name: str, value: Value) -> None:
    inherited = in_class(owner.of, name) if isinstance(owner, Instance) else None
    if isinstance(owner, Table) or not isinstance(known(owner), Store) or _is_special(name):
        raise InputError(f"setting `.{name}` of {describe(owner)} is not read")
    if _overrides(known(inherited)):
        raise InputError(f"`.{name}` is a property, and cannot be set")
    known(owner.state.value)
    memory.set(owner.cell(name), value)


@cache
def _signature(function: Callable[..., Value]) -> inspect.Signature:
    return inspect.signature(function)


def call_library(
    memory: Memory, callee: Library, args: list[Value], named: dict[str, Value], where: Span
) -> Value:
    args, given = [*callee.bound, *args], [*callee.bound, *args, *named.values()]
    numeric = callee.name.startswith(("numpy.", "array."))
    out = named.pop("out", None) if numeric else None
    if function := callee.function or FUNCTIONS.get(callee.name):
        needs = [memory] if "memory" in _signature(function).parameters else []
        try:
            _signature(function).bind(*needs, *args, **named)
            if isinstance(function, Entrywise) and len(args) != function.arity:
                raise TypeError(f"it takes {function.arity} here")
        except TypeError as fault:
            error = InputError(f"{describe(callee)} is not read with these arguments: {fault}", where)
        else:
            return _called(memory, callee, lambda: function(*needs, *args, **named), out, given, where)
    else:
        error = InputError(f"{describe(callee)} is not among the functions that are read", where)
    others = [value for value in given[1:] if not (isinstance(value, Tensor) and value.immutable)]
    simple = all(value is None or isinstance(value, tuple | str) for value in others)
    simple = simple and len(args) <= 3 and out is None and "overwrite_input" not in named
    if callee.name in _INSPECTING or (numeric and simple and callee.name.rpartition(".")[2] in _HARMLESS):
        return Unknown(unknown(memory, error, given).error)
    spoil(memory, error, [callee, *given])
    return Unknown(error, tuple(given))


def _called(
    memory: Memory, callee: Library, call: Callable[[], Value], out: Value, given: list[Value], where: Span
) -> Value:
    try:
        result = call()
        if out is None:
            return result
        put(memory, out, result)
        return out
    except InputError as fault:
        error = fault.or_at(where)
    if out is not None or callee.name.startswith(_CHANGING):
        spoil(memory, error, given)
    result = unknown(memory, error, given)
    return Unknown(error) if callee.name.endswith(".argmax") else result
