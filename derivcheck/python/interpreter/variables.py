"""Reads and binds variables."""

from __future__ import annotations

import ast
import builtins

from derivcheck.diagnostics import PythonError
from derivcheck.python.interpreter.frames import Frame
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import REFLECTIVE, all_namespaces, invalidate
from derivcheck.python.objects.values import UNBOUND, Container, LibraryRef, Tensor, Unknown, Value


def look_up(state: State, name: str, node: ast.AST, frame: Frame) -> Value:
    owner = frame.owner(name)
    if owner is state.top.module:
        state.top.note_read(name)
    value = owner.get(name)
    if value is UNBOUND and frame.is_class:
        owner = frame.module.names
        value = owner.get(name)
    if value is not UNBOUND:
        return value
    where = frame.source.at(node)
    if owner is frame.module.names and name in REFLECTIVE:
        return Unknown(
            PythonError(f"`{name}` is not read", where), tuple(all_namespaces(state.memory, frame))
        )
    if owner is frame.module.names and hasattr(builtins, name):
        return LibraryRef(f"builtins.{name}")
    advice = "; add `import numpy as np`" if name == "np" else ""
    return Unknown(PythonError(f"`{name}` has no value here{advice}", where))


def bind(state: State, name: str, value: Value, frame: Frame) -> None:
    owner = frame.owner(name)
    if owner is state.top.module:
        state.top.note_write(name)
    if isinstance(lost := owner.state.value, Unknown):
        invalidate(state.memory, lost.error, [value])
    state.memory.set(owner.cell(name), value)


def share(state: State, value: Value, name: str, node: ast.AST, frame: Frame) -> None:
    """Give arrays symbols, but not in a trial: there a formula may hold for one iteration or branch only."""
    if isinstance(value, Tensor) and not state.memory.trials:
        state.namer.share(value, name, frame.source.at(node))
    elif isinstance(value, tuple | Container):
        for part in value if isinstance(value, tuple) else (cell.value for cell in value.cells.values()):
            if isinstance(part, Tensor):
                share(state, part, name, node, frame)
