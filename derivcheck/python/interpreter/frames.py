"""Source text, and Python's rules for which variable a name means."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derivcheck.diagnostics import LimitError, PythonError
from derivcheck.python.budget import spend
from derivcheck.python.objects.values import Store, Value
from derivcheck.text import InputError, Span, Text, line_starts

MAX_SOURCE_CHARACTERS = 100_000
_CHARACTERS_PER_WORK = 4  # parsing this many takes about as long as any other unit of work
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NAME_FIELDS = {ast.Name: "id", ast.Attribute: "attr", ast.FunctionDef: "name", ast.arg: "arg"}


@dataclass(eq=False)
class Source:
    """Imports are looked for beside the file `beside`. `package` is what a relative import starts from."""

    text: Text
    beside: str
    package: str = ""

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.text.value)

    def line(self, number: int) -> Span:
        """A line without its indentation."""
        number = max(1, min(number, len(self._starts) - 1))
        start, end = self._starts[number - 1], self._starts[number] - 1
        return self.text.span(end - len(self.text.value[start:end].lstrip()), end)

    def at(self, node: ast.AST) -> Span:
        return self.line(getattr(node, "lineno", 1))

    def parse(self) -> list[ast.stmt]:
        if len(self.text.value) > MAX_SOURCE_CHARACTERS:
            message = f"Python code is read up to {MAX_SOURCE_CHARACTERS:,} characters: split it into modules"
            raise LimitError(message, self.line(1))
        spend(len(self.text.value) // _CHARACTERS_PER_WORK)
        try:
            with warnings.catch_warnings(action="ignore"):
                # As bytes, so that a `coding` comment means what it does to Python.
                return ast.parse(self.text.value.encode()).body
        except SyntaxError as error:
            raise PythonError(
                f"this is not valid Python: {error.msg}", self.line(error.lineno or 1)
            ) from None
        except (ValueError, RecursionError, MemoryError):
            raise PythonError("this Python code is nested too deeply, or is not text", self.line(1)) from None


def all_nodes(nodes: Iterable[ast.AST]) -> list[ast.AST]:
    found = [part for node in nodes for part in ast.walk(node)]
    spend(len(found))
    return found


def own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope: those inside definitions, and the variables of comprehensions, are left out."""
    pending = list(nodes)
    while pending:
        spend(1)
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            pending += ast.iter_child_nodes(node)


def assigned_names(nodes: Iterable[ast.AST]) -> list[str]:
    found = []
    for node in own_nodes(nodes):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()):
                found.append(name)
            case ast.alias(name, alias):
                found.append(alias or name.partition(".")[0])
            case (
                ast.MatchMapping(rest=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name))
            ):
                found.append(name)
            case ast.ExceptHandler(name=str(name)):
                found.append(name)
            case _ if isinstance(node, DEFINITIONS):
                found.append(node.name)
    return list(dict.fromkeys(reversed(found)))


def parameters_of(node: ast.FunctionDef | ast.Lambda) -> list[ast.arg]:
    return [part for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)]


def mangle(node: ast.ClassDef) -> None:
    """Inside the class `A`, Python reads the name `__x` as `_A__x`."""

    def full(name: str) -> str:
        private = name.startswith("__") and not name.endswith("__") and node.name.strip("_")
        return f"_{node.name.lstrip('_')}{name}" if private else name

    pending: list[ast.AST] = [*node.body]
    while pending:
        spend(1)
        if isinstance(part := pending.pop(), ast.Global | ast.Nonlocal):
            part.names = list(map(full, part.names))
        elif field := _NAME_FIELDS.get(type(part)):
            setattr(part, field, full(getattr(part, field)))
        pending += () if isinstance(part, ast.ClassDef) else ast.iter_child_nodes(part)


@dataclass(eq=False)
class Frame:
    """A module's frame has no parent, and owns every name. Others own their `local` names."""

    names: Store
    source: Source
    parent: Frame | None = None
    local: frozenset[str] = frozenset()
    globals: frozenset[str] = frozenset()
    function: Function | None = None
    is_class: bool = False

    def owner(self, name: str) -> Store:
        if self.parent is None or name in self.local:
            return self.names
        return self.module.names if name in self.globals else self.parent.closure.owner(name)

    @property
    def module(self) -> Frame:
        return self.parent.module if self.parent else self

    @property
    def receiver(self) -> Value:
        """What `super()` acts on: the value that the function's first parameter has now."""
        if not self.function:
            return self.parent and self.parent.receiver
        return next((self.names.get(first.arg) for first in parameters_of(self.function.node)), None)

    @property
    def closure(self) -> Frame:
        """What is nested in a class body does not see its names."""
        return self.parent.closure if self.is_class and self.parent else self

    def inner(self, nodes: list[ast.stmt] | list[ast.expr], parameters: Iterable[str] = ()) -> Frame:
        declared = [node for node in own_nodes(nodes) if isinstance(node, ast.Global | ast.Nonlocal)]
        local = {*assigned_names(nodes), *parameters}.difference(*(node.names for node in declared))
        outermost = frozenset(
            name for node in declared if isinstance(node, ast.Global) for name in node.names
        )
        return Frame(Store(), self.source, self, frozenset(local), outermost)


@dataclass(frozen=True, eq=False)
class Function:
    """`frame` is where it was defined. `binding` is what a class makes of it."""

    node: ast.FunctionDef | ast.Lambda
    frame: Frame
    defaults: dict[str, Value]
    binding: str = "method"

    @property
    def body(self) -> list[ast.stmt]:
        if isinstance(self.node, ast.Lambda):
            return [ast.copy_location(ast.Return(self.node.body), self.node)]
        return self.node.body

    @cached_property
    def _blank(self) -> Frame:
        return self.frame.inner(self.body, (parameter.arg for parameter in parameters_of(self.node)))

    def new_frame(self) -> Frame:
        return replace(self._blank, names=Store(), function=self)

    @cached_property
    def is_generator(self) -> bool:
        return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(self.body))

    @cached_property
    def outline(self) -> tuple[list[ast.AST], Frame]:
        """The nodes by which a call can reach beyond its own variables, and a frame to look them up in."""
        nodes = all_nodes(self.body)
        names = {node.id: node for node in nodes if isinstance(node, ast.Name)}
        others = (ast.Attribute, ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom)
        return [*names.values(), *(node for node in nodes if isinstance(node, others))], self.new_frame()


@dataclass(frozen=True, eq=False)
class Method:
    function: Function
    receiver: Value


def located(error: InputError, node: ast.AST, frame: Frame) -> InputError:
    return error.or_at(frame.source.at(node))
