"""The Python statements that may bear on a name, told by names alone, in code that cannot be read.

For `y` in `y = f(x); z = g(x)` they are the first assignment, the definition of `f`, and what that mentions.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from derivcheck.run.reach import reachable
from derivcheck.sources.document import Declarations, Derivation, Document
from derivcheck.sources.files import Files
from derivcheck.sources.notes.passages import Notes, Passage
from derivcheck.syntax.names import canonical
from derivcheck.text import InputError

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_UNREADABLE = SyntaxError, ValueError, RecursionError, MemoryError  # the last two: nested too deeply


class _Statement(NamedTuple):
    text: str
    reads: frozenset[str]


class Slicer:
    """Holds the top-level statements of a document's `python` blocks, and of the modules among `inputs`."""

    def __init__(self, document: Document, inputs: Iterable[Path]) -> None:
        self._writers: dict[str, list[_Statement]] = {}
        sources = [layer.python.value for layer in _layers(document) if layer.python]
        for path in inputs:
            with suppress(InputError):  # looked for, and not found
                sources += [Files().read(path).value] if path.suffix == ".py" else []
        for source in dict.fromkeys(sources):
            with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
                for node in ast.parse(source).body:
                    self._add(node)

    def _add(self, node: ast.stmt) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                origin = f"{getattr(node, 'module', '')} {alias.name}"
                self._write([alias.asname or alias.name], _Statement(origin, frozenset([alias.name])))
            return
        parts = list(ast.walk(node))
        names = {part.id for part in parts if isinstance(part, ast.Name)}
        reads = names | {part.attr for part in parts if isinstance(part, ast.Attribute)}
        if isinstance(node, _DEFINITIONS):
            names = {node.name}
        elif isinstance(node, ast.Assign) and all(isinstance(target, ast.Name) for target in node.targets):
            names = set(map(ast.unparse, node.targets))
        if isinstance(node, ast.FunctionDef):
            reads -= {part.arg for part in parts if isinstance(part, ast.arg)}
            reads -= {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
        # Any other statement, such as a loop or `x.add_(1)`, may change each name in it.
        self._write(names, _Statement(ast.unparse(node), frozenset(reads)))

    def _write(self, names: Iterable[str], statement: _Statement) -> None:
        for name in names:
            self._writers.setdefault(canonical(name), []).append(statement)

    def behind(self, name: str) -> dict[str, list[str]]:
        """For this name and each that it rests on, the statements that set it, in their order."""

        def reads(name: str) -> Iterator[str]:
            return (canonical(read) for statement in self._writers.get(name, ()) for read in statement.reads)

        names = reachable([canonical(name)], reads)
        return {name: [statement.text for statement in self._writers.get(name, ())] for name in names}


def _layers(document: Document) -> Iterator[Declarations]:
    for part in (*document.derivations, *(document.parts if isinstance(document, Notes) else ())):
        match part:
            case Declarations():
                yield part
            case Derivation() | Passage():
                yield from part.layers
