"""What the LaTeX reader asks of the declarations, to settle what the notation leaves open."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from derivcheck.notation.tree import Node
from derivcheck.text import Text

Form = Literal["scalar", "column", "row", "matrix", "array"]


@dataclass(frozen=True)
class Meaning:
    """`form` is that of the value, of a family's member or of a function's result; None if that varies.

    `params` counts a family's parameters. A defined function has its `arguments` and `body`.
    """

    kind: Literal["value", "whole", "function", "outcome"]
    form: Form | None = "scalar"
    params: int = 0
    arguments: tuple[str, ...] = ()
    body: Node | None = None


class Vocabulary(Protocol):
    @property
    def layout(self) -> str: ...

    @property
    def spellings(self) -> Mapping[str, tuple[Text, ...]]:
        """What `latex:` gives for each name."""

    def declares(self, name: str) -> bool: ...

    def meaning(self, name: str) -> Meaning | None:
        """None unless the name is declared or defined. Raises the InputError of a faulty declaration."""

    def mentions(self, name: str) -> frozenset[str]:
        """The names that a definition depends on, directly or through others."""

    def at_most(self, left: Node, right: Node) -> bool:
        """Whether the declarations show that one whole number never exceeds another."""
