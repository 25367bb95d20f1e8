"""Reads `import`: a library is taken from its table, and a file beside the derivation is read as a module."""

from __future__ import annotations

import ast
from collections.abc import Callable
from os.path import isdir, lexists
from pathlib import Path

from derivcheck.diagnostics import PythonError
from derivcheck.python.budget import BudgetExceeded
from derivcheck.python.interpreter.frames import Frame, Source
from derivcheck.python.interpreter.state import State
from derivcheck.python.interpreter.taint import invalidate
from derivcheck.python.interpreter.variables import bind
from derivcheck.python.objects import convert
from derivcheck.python.objects.values import UNBOUND, LibraryRef, Module, Unknown, Value, known
from derivcheck.text import InputError, Text


def new_module(name: str, given: Callable[[str], Value] = lambda _: UNBOUND) -> Module:
    return Module(given=lambda key: name if key == "__name__" else given(key))


def _folder(path: str, beside: str) -> Source:
    """A package with no `__init__.py`."""
    stem = path.replace(".", "/")
    if isdir(Path(beside).parent / stem):
        return Source(Text(""), beside, path)
    raise PythonError(f"`{path}` is not read: it is not NumPy, and there is no `{stem}.py` beside this file")


def run_module(state: State, body: list[ast.stmt], frame: Frame) -> None:
    """Nothing is known after a statement that stops the program."""
    try:
        if jump := state.execute_block(state, body, frame):
            misplaced = PythonError(f"`{jump.kind}` cannot stand here", frame.source.at(body[0]))
            raise jump.value if jump.kind == "raise" else misplaced
    except InputError as error:
        invalidate(state.memory, error, [frame.names])


def import_names(state: State, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import):
            module, first = _load(state, alias.name, node, frame), alias.name.partition(".")[0]
            bind(
                state,
                alias.asname or first,
                module if alias.asname else _load(state, first, node, frame),
                frame,
            )
            continue
        package = frame.source.package.split(".") if frame.source.package else []
        if node.level > len(package):
            raise PythonError("this relative import leads out of its package")
        start = package[: len(package) + 1 - node.level] if node.level else []
        path = ".".join([*start, *filter(None, [node.module])])
        if alias.name == "*":
            _import_all(state, _load(state, path, node, frame), frame)
        else:
            bind(state, alias.asname or alias.name, _member(state, path, alias.name, node, frame), frame)


def _member(state: State, path: str, name: str, node: ast.stmt, frame: Frame) -> Value:
    module = _load(state, path, node, frame)
    if isinstance(module, LibraryRef):
        return state.libraries.member(f"{path}.{name}")
    value = module if isinstance(module, Unknown) else module.get(name)
    if value is UNBOUND and isinstance(value := _load(state, f"{path}.{name}", node, frame), Unknown):
        return Unknown(PythonError(f"the module `{path}` has no `{name}`", frame.source.at(node)))
    return value


def _import_all(state: State, module: Value, frame: Frame) -> None:
    if isinstance(known(module), LibraryRef):
        raise PythonError(
            f"`import *` from {module.name} could replace any name; import the names one by one"
        )
    public = known(module.get("__all__"))
    names = [name for name in module.cells if name[0] != "_"] if public is UNBOUND else convert.items(public)
    for name in map(str, names):
        if (value := module.get(name)) is not UNBOUND:
            bind(state, name, value, frame)


def _load(state: State, path: str, node: ast.stmt, frame: Frame) -> Value:
    if (top := path.partition(".")[0]) in state.libraries.modules:
        if _file_of(state, top, frame.source.beside):
            raise PythonError(f"a file beside this one has the name of the library `{top}`: rename it")
        return LibraryRef(path)
    if isinstance(lost := state.memory.package(path).state.value, Unknown):
        return lost
    key = (Path(frame.source.beside).parent, path)
    package, _, name = path.rpartition(".")
    parent = _load(state, package, node, frame) if package else None
    if key not in state.loaded:
        if state.memory.trials:
            raise PythonError("an import is not read in a loop or a branch that depends on unknown values")
        try:
            _read_module(state, key, frame.source.beside)
        except InputError as error:
            state.loaded[key] = Unknown(error.or_at(frame.source.at(node)))
        if isinstance(parent, Module):
            parent.cell(name).value = state.loaded[key]
    return state.loaded[key]


def _read_module(state: State, key: tuple[Path, str], beside: str) -> None:
    source = _file_of(state, key[1], beside) or _folder(key[1], beside)
    body = source.parse()
    module = state.loaded[key] = new_module(key[1])
    state.memory.package(key[1]).cell(key[1]).value = module
    try:
        run_module(state, body, Frame(module, source))
    except (BudgetExceeded, RecursionError):
        module.state.value = Unknown(PythonError("this file is too long to read", source.line(1)))
        raise


def _file_of(state: State, path: str, beside: str) -> Source | None:
    stem = path.replace(".", "/")
    folder = Path(beside).parent
    for file, package in ((f"{stem}/__init__.py", path), (f"{stem}.py", path.rpartition(".")[0])):
        try:
            return Source(state.files.include(Text(file), beside), beside, package)
        except InputError as error:
            if lexists(folder / file):
                raise PythonError(error.message) from None
    return None
