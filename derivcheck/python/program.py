"""Reads the `python` blocks of a derivation, and the files that they import, as one program."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import cached_property
from os.path import isdir, lexists
from pathlib import Path

from derivcheck.python import convert
from derivcheck.python.attributes import LIBRARIES, library_member
from derivcheck.python.budget import TooMuch, limited, spend
from derivcheck.python.frames import Frame, Source, assigned_names, own_nodes
from derivcheck.python.naming import Namer
from derivcheck.python.statements import Statements
from derivcheck.python.taint import spoil, taint
from derivcheck.python.values import UNBOUND, Library, Memory, Module, Tensor, Unknown, Value, known
from derivcheck.sources.files import Files
from derivcheck.syntax.names import canonical
from derivcheck.text import InputError, Text


def _module(name: str, given: Callable[[str], Value] = lambda _: UNBOUND) -> Module:
    return Module(given=lambda key: name if key == "__name__" else given(key))


def _folder(path: str, beside: str) -> Source:
    """A package with no `__init__.py`."""
    stem = path.replace(".", "/")
    if isdir(Path(beside).parent / stem):
        return Source(Text(""), beside, path)
    raise InputError(f"`{path}` is not read: it is not NumPy, and there is no `{stem}.py` beside this file")


class Program(Statements):
    """`given` supplies the declared names. Steps see a `fixed` one as it was, whatever the code assigns."""

    def __init__(
        self,
        memory: Memory,
        namer: Namer,
        files: Files,
        given: Callable[[str], Value],
        fixed: set[str],
    ) -> None:
        self.memory, self.namer, self.files, self.fixed = memory, namer, files, fixed
        self.bound: set[str] = set()
        self.main = memory.package("__main__").cell("__main__").value = _module("__main__", given)
        self.assigned: dict[str, None] = {}
        self.variables: set[str] = set()
        self.seen: dict[str, tuple[Tensor, Value]] = {}
        self.loaded: dict[tuple[Path, str], Value] = {}

    def read(self, blocks: Sequence[Text]) -> None:
        frames = [Frame(self.main, Source(block, block.file)) for block in blocks]
        bodies = [frame.source.parse() for frame in frames]
        for body in bodies:
            self.assigned |= dict.fromkeys(assigned_names(body))
            names = (node for node in own_nodes(body) if isinstance(node, ast.Name))
            self.variables |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
        with limited():
            for body, frame in zip(bodies, frames, strict=True):
                self._read_block(body, frame)

    def _read_block(self, body: list[ast.stmt], frame: Frame) -> None:
        for at, node in enumerate(body):
            try:
                self._top_level([node], frame)
            except (TooMuch, RecursionError) as excess:
                why = str(excess) if isinstance(excess, TooMuch) else "it is nested too deeply"
                self._give_up(InputError(why, frame.source.at(node)), body[at:], frame)
                break

    def _give_up(self, error: InputError, rest: list[ast.stmt], frame: Frame) -> None:
        try:
            with limited():
                taint(self.memory, error, rest, frame)
        except (TooMuch, RecursionError):
            self.main.state.value = Unknown(error)

    def _top_level(self, body: list[ast.stmt], frame: Frame) -> None:
        """Nothing is known after a statement that stops the program."""
        try:
            if jump := self.block(body, frame):
                misplaced = InputError(f"`{jump.kind}` cannot stand here", frame.source.at(body[0]))
                raise jump.value if jump.kind == "raise" else misplaced
        except InputError as error:
            spoil(self.memory, error, [frame.names])

    def bind(self, name: str, value: Value, frame: Frame) -> None:
        if frame.owner(name) is self.main:
            self.assigned[name] = None
            self.bound.add(name)
        super().bind(name, value, frame)

    def look_up(self, name: str, node: ast.AST, frame: Frame) -> Value:
        """A defined name that the code reads is one of its inputs; one that it only assigns is replaced."""
        is_input = frame.owner(name) is self.main and name not in self.bound
        if is_input and isinstance(self.main.get(name), Tensor):
            self.fixed.add(canonical(name))
        return super().look_up(name, node, frame)

    def after(self, node: ast.stmt, frame: Frame) -> None:
        """Give each top-level array its symbol before the next statement reads it."""
        if frame.names is not self.main or self.memory.trials:
            return
        spend(len(self.assigned))
        for name in self.assigned:
            cell = self.main.cell(name)
            if isinstance(tensor := cell.value, Tensor) and canonical(name) not in self.fixed:
                content = tensor.buffer.value
                if (
                    not isinstance(content, Unknown)
                    and content.kind != "label"
                    and self.seen.get(name) != (tensor, content)
                ):
                    cell.value = self.namer.named(tensor, canonical(name), frame.source.at(node))
                    self.seen[name] = (cell.value, tensor.buffer.value)

    def are_one_array(self, one: str, other: str) -> bool:
        """Whether the names, as steps spell them, end up as the same array."""
        first, second = self._final.get(one), self._final.get(other)
        if not (isinstance(first, Tensor) and isinstance(second, Tensor)):
            return False
        return first.buffer is second.buffer and first.window is second.window

    @cached_property
    def _final(self) -> dict[str, Value]:
        return {canonical(str(key)): cell.value for key, cell in self.main.cells.items()}

    def import_names(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                module, first = self._load(alias.name, node, frame), alias.name.partition(".")[0]
                self.bind(
                    alias.asname or first, module if alias.asname else self._load(first, node, frame), frame
                )
                continue
            package = frame.source.package.split(".") if frame.source.package else []
            if node.level > len(package):
                raise InputError("this relative import leads out of its package")
            start = package[: len(package) + 1 - node.level] if node.level else []
            path = ".".join([*start, *filter(None, [node.module])])
            if alias.name == "*":
                self._import_all(self._load(path, node, frame), frame)
            else:
                self.bind(alias.asname or alias.name, self._member(path, alias.name, node, frame), frame)

    def _member(self, path: str, name: str, node: ast.stmt, frame: Frame) -> Value:
        module = self._load(path, node, frame)
        if isinstance(module, Library):
            return library_member(f"{path}.{name}")
        value = module if isinstance(module, Unknown) else module.get(name)
        if value is UNBOUND and isinstance(value := self._load(f"{path}.{name}", node, frame), Unknown):
            return Unknown(InputError(f"the module `{path}` has no `{name}`", frame.source.at(node)))
        return value

    def _import_all(self, module: Value, frame: Frame) -> None:
        if isinstance(known(module), Library):
            raise InputError(
                f"`import *` from {module.name} could replace any name; import the names one by one"
            )
        public = known(module.get("__all__"))
        names = (
            [name for name in module.cells if name[0] != "_"] if public is UNBOUND else convert.items(public)
        )
        for name in map(str, names):
            if (value := module.get(name)) is not UNBOUND:
                self.bind(name, value, frame)

    def _load(self, path: str, node: ast.stmt, frame: Frame) -> Value:
        if (top := path.partition(".")[0]) in LIBRARIES:
            if self._file_of(top, frame.source.beside):
                raise InputError(f"a file beside this one has the name of the library `{top}`: rename it")
            return Library(path)
        if isinstance(lost := self.memory.package(path).state.value, Unknown):
            return lost
        key = (Path(frame.source.beside).parent, path)
        package, _, name = path.rpartition(".")
        parent = self._load(package, node, frame) if package else None
        if key not in self.loaded:
            if self.memory.trials:
                raise InputError("an import is not read in a loop or a branch that depends on unknown values")
            try:
                self._read_module(key, frame.source.beside)
            except InputError as error:
                self.loaded[key] = Unknown(error.or_at(frame.source.at(node)))
            if isinstance(parent, Module):
                parent.cell(name).value = self.loaded[key]
        return self.loaded[key]

    def _read_module(self, key: tuple[Path, str], beside: str) -> None:
        source = self._file_of(key[1], beside) or _folder(key[1], beside)
        body = source.parse()
        module = self.loaded[key] = _module(key[1])
        self.memory.package(key[1]).cell(key[1]).value = module
        try:
            self._top_level(body, Frame(module, source))
        except (TooMuch, RecursionError):
            module.state.value = Unknown(InputError("this file is too long to read", source.line(1)))
            raise

    def _file_of(self, path: str, beside: str) -> Source | None:
        stem = path.replace(".", "/")
        folder = Path(beside).parent
        for file, package in ((f"{stem}/__init__.py", path), (f"{stem}.py", path.rpartition(".")[0])):
            try:
                return Source(self.files.include(Text(file), beside), beside, package)
            except InputError as error:
                if lexists(folder / file):
                    raise InputError(error.message) from None
        return None
