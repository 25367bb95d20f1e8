"""What the LaTeX elaborator asks of the declarations, to settle what the notation leaves open."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from derivcheck.syntax.tree import Call, Distribution, Node
from derivcheck.text import Text

Form = Literal["scalar", "column", "row", "matrix", "array"]


@dataclass(frozen=True)
class Meaning:
    """`form` is that of the value or of a family's member; None if it cannot be told.

    `params` counts a family's parameters, and a defined function has `arguments`.
    `from_one` says that all its ranges start at 1. Only a declared name `is_random`.
    """

    kind: Literal["value", "integer", "function", "outcome"]
    form: Form | None = "scalar"
    params: int = 0
    arguments: tuple[str, ...] = ()
    from_one: bool = True
    is_random: bool = False


class Vocabulary(Protocol):
    @property
    def layout(self) -> str: ...

    @property
    def spellings(self) -> Mapping[str, tuple[Text, ...]]:
        """What `latex:` gives for each name."""

    @property
    def sizes(self) -> Sequence[str]: ...

    @property
    def outcomes(self) -> Collection[str]: ...

    @property
    def distributions(self) -> Mapping[str, Distribution]: ...

    def probability(self, name: str) -> Node | None:
        """What it is defined as, if that is one probability of outcomes, such as `P(z | x)`."""

    def declares(self, name: str) -> bool: ...

    def keeps_order(self, name: str, arguments: tuple[object, ...]) -> bool:
        """Whether they stand as they did when first listed after that name. The first order is noted."""

    def is_builtin(self, name: str) -> bool:
        """Whether it is built in, and not hidden by a declaration."""

    def is_index(self, name: str) -> bool: ...

    def form(self, node: Node, bound: Iterable[str] = ()) -> Form | None:
        """With those indices bound around it. None if it has no meaning as it stands."""

    def lacks(self, member: Call) -> bool:
        """Whether it is of a defined family, none of whose definitions covers it."""

    def meaning(self, name: str) -> Meaning | None:
        """None unless the name is declared or defined."""

    def opened(self, node: Node) -> Node | None:
        """What a defined name, member or entry stands for, if it has one rule besides a start at 0."""

    def reads(self, name: str) -> Collection[str]:
        """The names that stand in its own definition."""

    def mentions(self, name: str) -> frozenset[str]:
        """The names that a definition depends on, directly or through others."""

    def at_most(self, left: Node, right: Node) -> bool:
        """Whether the declarations show that one integer never exceeds another."""
