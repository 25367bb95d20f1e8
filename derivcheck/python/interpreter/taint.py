"""Invalidates whatever unread code could change, so that no stale value is ever used in a proof.

It can change whatever it can reach: the arrays, containers and objects that it is given, and whatever
a function that it is given can reach. Other libraries are trusted not to look into the caller's frames,
and not to change an array in an operator or a subscript.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from derivcheck.python.budget import spend
from derivcheck.python.interpreter.frames import Frame, Function, Method, all_nodes, assigned_names
from derivcheck.python.objects.indexing import replace_content
from derivcheck.python.objects.values import (
    UNBOUND,
    Buffer,
    Class,
    Container,
    Growing,
    Instance,
    LazySequence,
    LibraryRef,
    Memory,
    Parent,
    Selection,
    Store,
    Tensor,
    Unknown,
    Value,
)
from derivcheck.text import InputError

# Built-in names, and attributes, by which code can reach every variable or change what a function does.
REFLECTIVE = {
    "exec", "eval", "globals", "locals", "vars", "getattr", "setattr", "delattr", "breakpoint",
    "__import__", "__builtins__",
}  # fmt: skip
INTERNAL_ATTRIBUTES = {
    "__dict__", "__globals__", "__builtins__", "__code__", "__closure__", "__defaults__", "__kwdefaults__",
    "__getattribute__", "__setattr__", "f_globals", "f_locals",
}  # fmt: skip
_EFFECTS = (ast.Call, ast.AugAssign, ast.With, ast.ClassDef, ast.FunctionDef)


def mentioned(memory: Memory, nodes: Sequence[ast.AST], frame: Frame) -> list[Value]:
    """The values of the names in the code, and of those that it could get at without naming them."""
    values: list[Value] = []
    for node in nodes:
        if isinstance(node, ast.Name):
            values.append(value := frame.owner(node.id).cell(node.id).value)
            if node.id in REFLECTIVE and value is UNBOUND:
                values += all_namespaces(memory, frame)
            elif node.id == "super":
                values.append(frame.receiver)
        elif isinstance(node, ast.Attribute) and (
            node.attr in INTERNAL_ATTRIBUTES or _changes_library(node, frame)
        ):
            values += all_namespaces(memory, frame)
        elif isinstance(node, ast.Import):
            values += [memory.package(alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            values.append(memory.package(frame.source.package if node.level else node.module or ""))
    return values


def _changes_library(node: ast.Attribute, frame: Frame) -> bool:
    root = node.value
    while isinstance(root, ast.Attribute):
        root = root.value
    owner = frame.owner(root.id).cell(root.id).value if isinstance(root, ast.Name) else None
    return isinstance(owner, LibraryRef) and not isinstance(node.ctx, ast.Load)


def all_namespaces(memory: Memory, frame: Frame) -> list[Value]:
    return [
        frame.names,
        *(all_namespaces(memory, frame.parent) if frame.parent else memory.packages.values()),
    ]


def _parts(memory: Memory, value: Value) -> Iterable[Value]:
    match value:
        case tuple():
            return value
        case slice():
            return (value.start, value.stop, value.step)
        case LibraryRef(name) if name == "builtins" or name.removeprefix("builtins.") in REFLECTIVE:
            return memory.packages.values()
        case Tensor(buffer, immutable=False):
            return (buffer,)
        case Buffer():
            return value.sources
        case Unknown(reach=parts) | LazySequence(reach=parts) | LibraryRef(bound=parts) | Growing(parts):
            return parts
        case Selection():
            return (value.tensor,)
        case Method(one, other) | Parent(one, other):
            return (one, other)
        case Function():
            return (*value.defaults.values(), *mentioned(memory, *value.outline))
        case Store():
            above = (
                value.of if isinstance(value, Instance) else value.base if isinstance(value, Class) else None
            )
            return (above, value.state.value, *(cell.value for cell in value.cells.values()))
    return ()


def _reached(memory: Memory, values: Iterable[Value]) -> Iterator[Value]:
    seen: dict[int, Value] = {}
    pending = list(values)
    while pending:
        spend(1)
        if id(value := pending.pop()) not in seen:
            seen[id(value)] = value
            pending += _parts(memory, value)
            yield value


def invalidate(memory: Memory, error: InputError, values: Iterable[Value]) -> None:
    """Code that was not read may have changed these, and may call any function that it was ever given."""
    lost = Unknown(error)
    for value in _reached(memory, [*values, *memory.escaped]):
        if isinstance(value, Buffer) and not isinstance(value.value, Unknown):
            replace_content(memory, value, lost)
        elif isinstance(value, Store | LazySequence) and not isinstance(value.state.value, Unknown):
            memory.set(value.state, lost)
        elif isinstance(value, Function):
            memory.escaped[value] = None
            _unbind_outer(memory, lost, *value.outline)


def _unbind_outer(memory: Memory, lost: Unknown, nodes: Sequence[ast.AST], frame: Frame) -> None:
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            for name in node.names:
                owner = frame.module.names if isinstance(node, ast.Global) else frame.owner(name)
                memory.set(owner.cell(name), Unknown(lost.error, (owner.cell(name).value,)))


def unknown(memory: Memory, error: InputError, operands: Sequence[Value]) -> Unknown:
    """The result of an operation that changes no array, though it may give a view of one.

    An object of the user's among the operands could run any of its methods, and an iterator could be used up.
    """
    for value in _reached(memory, operands):
        iterator = isinstance(value, LazySequence) and value.once
        if iterator or (isinstance(value, Function | Store) and not isinstance(value, Container)):
            invalidate(memory, error, operands)
            break
    return Unknown(error, tuple(operands))


def taint(memory: Memory, error: InputError, nodes: Sequence[ast.AST], frame: Frame) -> Unknown:
    """Give up on some code, of which any part may have run any number of times."""
    parts = all_nodes(nodes)
    values = mentioned(memory, parts, frame)
    if any(isinstance(part, ast.alias) and part.name == "*" for part in parts):
        memory.set(frame.names.state, Unknown(error))
    stores = (part.ctx for part in parts if isinstance(part, ast.Subscript | ast.Attribute))
    if any(isinstance(part, _EFFECTS) for part in parts) or not all(isinstance(c, ast.Load) for c in stores):
        invalidate(memory, error, values)
        _unbind_outer(memory, Unknown(error), parts, frame)
    result = unknown(memory, error, values)
    for name in assigned_names(nodes):
        memory.set(frame.owner(name).cell(name), result)
    return result
