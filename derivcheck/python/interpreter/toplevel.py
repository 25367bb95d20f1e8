"""The top-level variables of the `python` blocks, which are what the steps of a derivation can mention."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from functools import cached_property

from derivcheck.python.budget import spend
from derivcheck.python.interpreter.frames import assigned_names, own_nodes
from derivcheck.python.naming import Namer
from derivcheck.python.objects.values import Module, Tensor, Unknown, Value
from derivcheck.syntax.names import canonical
from derivcheck.text import Span


@dataclass(eq=False)
class TopLevel:
    module: Module
    inputs: set[str]  # steps see these as they were declared, whatever the code assigns; in steps' spelling
    assigned: dict[str, None] = field(default_factory=dict)  # by any statement, read or not, in order
    variables: set[str] = field(default_factory=set)  # assigned as variables, not by `import` or `def`
    _bound: set[str] = field(default_factory=set)  # so far
    _named: dict[str, tuple[Tensor, Value]] = field(default_factory=dict)

    def scan(self, body: list[ast.stmt]) -> None:
        self.assigned |= dict.fromkeys(assigned_names(body))
        names = (node for node in own_nodes(body) if isinstance(node, ast.Name))
        self.variables |= {node.id for node in names if isinstance(node.ctx, ast.Store)}

    def note_write(self, name: str) -> None:
        self.assigned[name] = None
        self._bound.add(name)

    def note_read(self, name: str) -> None:
        """A defined name that the code reads is one of its inputs; one that it only assigns is replaced."""
        if name not in self._bound and isinstance(self.module.get(name), Tensor):
            self.inputs.add(canonical(name))

    def name_arrays(self, namer: Namer, origin: Span) -> None:
        """Give a symbol to each array that is new or has changed, before the next statement reads it."""
        spend(len(self.assigned))
        for name in self.assigned:
            cell = self.module.cell(name)
            if not isinstance(tensor := cell.value, Tensor) or canonical(name) in self.inputs:
                continue
            content = tensor.buffer.value
            if isinstance(content, Unknown) or content.kind == "label":
                continue
            if self._named.get(name) != (tensor, content):
                cell.value = namer.named(tensor, canonical(name), origin)
                self._named[name] = (cell.value, tensor.buffer.value)

    def are_one_array(self, one: str, other: str) -> bool:
        """Whether the names, as steps spell them, end up as the same array."""
        first, second = self._final.get(one), self._final.get(other)
        if not (isinstance(first, Tensor) and isinstance(second, Tensor)):
            return False
        return first.buffer is second.buffer and first.index_map is second.index_map

    @cached_property
    def _final(self) -> dict[str, Value]:
        return {canonical(str(key)): cell.value for key, cell in self.module.cells.items()}
