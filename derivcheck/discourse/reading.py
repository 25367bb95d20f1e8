"""Reads a formula in whichever notation it is written. Plain text imports nothing of LaTeX."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from derivcheck.syntax import plain
from derivcheck.syntax.bounds import Reach, Unassumed
from derivcheck.syntax.indices import also_summed, is_possible
from derivcheck.syntax.latex.macro import Macro
from derivcheck.syntax.tree import Link, Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import InputError, Span, Text


@dataclass(frozen=True)
class Macros:
    """The author's macros, by name without the backslash."""

    table: Mapping[str, Macro] = field(default_factory=dict)

    def extended(self, text: Text) -> Macros:
        """With every definition that stands in the text: a preamble, a whole file or a display."""
        if "\\" not in text.value:
            return self
        from derivcheck.syntax.latex.macros import with_definitions

        table = with_definitions(text, self.table)
        return self if table is self.table else Macros(table)


NO_MACROS = Macros()
# What joins a statement to the one before it. `or` stands for any joint that claims neither of them,
# and `quoted` for a formula inside a remark.
Joint = Literal["implies", "therefore", "iff", "or", "quoted"]


class Side(Protocol):
    """A relation sign, as in `Link`, and the expression after it, not yet read."""

    @property
    def relation(self) -> str | None: ...

    @property
    def sign(self) -> Span | None: ...

    @property
    def span(self) -> Span: ...

    def read(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        """Every reading that the notation allows, the likeliest first. Raises InputError if there is none."""


@dataclass(frozen=True)
class Definition:
    """`target` is a tree such as a key of `define` gives; `readings` are those of the second side, if any."""

    target: Node
    readings: tuple[Node, ...]


class Chain(Protocol):
    """If its first side has a relation, it continues the chain before it.

    One with no sides is a `joint` that ends a display, with any words after it as its `remarks`.
    Nothing is read until it is asked for, so a chain can use what an earlier one of its display defines.
    """

    @property
    def sides(self) -> Sequence[Side]: ...

    @property
    def remarks(self) -> Sequence[str]: ...

    @property
    def is_aside(self) -> bool:
        """Whether it is said in passing, after `where` or `since`. It interrupts no other chain."""

    @property
    def joint(self) -> Joint | None: ...

    @property
    def opens_row(self) -> bool: ...

    @property
    def is_stipulated(self) -> bool:
        """Whether it follows a word such as `where` or `let`, and so may be no claim."""

    def conditions(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        """What its `if …` lets it assume, and ranges such as `k=1..n`. Raises InputError."""

    def reach(self, vocabulary: Vocabulary) -> Reach: ...

    def unassumed(self, vocabulary: Vocabulary) -> Unassumed: ...

    def definition(self, vocabulary: Vocabulary, anew: bool = False) -> Definition | None:
        """What the first two sides define, by `:=` or by `=` after a new name. Raises InputError.

        With `anew`, `=` is read as `:=`.
        """


@dataclass(frozen=True)
class PlainSide:
    link: Link
    span: Span

    @property
    def relation(self) -> str | None:
        return self.link.relation

    @property
    def sign(self) -> Span | None:
        return self.link.sign

    def read(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        return (self.link.expression,)


@dataclass(frozen=True)
class PlainChain:
    sides: Sequence[Side]
    remarks: Sequence[str] = ()
    is_aside: bool = False
    joint: Joint | None = None
    opens_row: bool = True
    is_stipulated: bool = False

    def conditions(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        return ()

    def reach(self, vocabulary: Vocabulary) -> Reach:
        return Reach()

    def unassumed(self, vocabulary: Vocabulary) -> Unassumed:
        return Unassumed()

    def definition(self, vocabulary: Vocabulary, anew: bool = False) -> Definition | None:
        return None


def is_latex(text: Text) -> bool:
    return "$" in text.value or "\\" in text.value


def split_line(
    text: Text, macros: Macros = NO_MACROS, vocabulary: Vocabulary | None = None
) -> Sequence[Chain]:
    """A line of `steps`: plain, LaTeX, or plain with LaTeX between dollars. Raises InputError."""
    if not is_latex(text):
        links = plain.parse_line(text)
        return [PlainChain([PlainSide(link, link.expression.span or text.span()) for link in links])]
    from derivcheck.elaborate.latex import mixed

    return mixed.split_line(text, macros.table, vocabulary)


def split_display(
    text: Text, macros: Macros = NO_MACROS, vocabulary: Vocabulary | None = None
) -> Sequence[Chain]:
    """A display of notes, with or without its own `\\begin` and `\\end`, but without `$$` or `\\[`.

    One that only defines macros has no chains. Raises InputError only if no row can be made out.
    The `vocabulary` tells a bare condition on indices, such as `i = j`, from a claim.
    """
    from derivcheck.discourse.displays import display

    return display.split_display(text, macros.table, vocabulary)


def read_conditions(text: Text, vocabulary: Vocabulary, macros: Macros) -> Sequence[Node]:
    """A formula of notes, taken as what follows an `if`. Raises InputError."""
    from derivcheck.discourse.displays import display

    return display.read_conditions(text, vocabulary, macros.table)


def read_expression(text: Text, vocabulary: Vocabulary, macros: Macros = NO_MACROS) -> Node:
    """An expression or condition in a declaration, where only one reading will do."""
    if not is_latex(text):
        return plain.parse_expression(text)
    from derivcheck.elaborate.latex import mixed

    return only_reading(mixed.read_expression(text, vocabulary, macros.table), text.span())


def only_reading(readings: Sequence[Node], where: Span, key: Node | None = None) -> Node:
    """Without the `key` that they define, any index may be free, so no sum is taken for a double one."""
    first = readings[0]
    if key is None:
        readings = [each for each in readings if not also_summed([each], [first])]
    else:
        readings = [each for each in readings if is_possible([key, each], [key, first])]
    if len(readings) > 1:
        from derivcheck.syntax.print import to_plain

        shown = " or as ".join(f"`{to_plain(reading)}`" for reading in readings[:2])
        raise InputError(f"this can be read as {shown}; {mend(readings[1:2], [first])}", where)
    return first


def mend(reading: Sequence[Node], likeliest: Sequence[Node]) -> str:
    """How to tell two readings apart."""
    if also_summed(reading, likeliest):
        return "list the indices of the sum, as in `\\sum_{i,j : i < j}` or `\\sum_{i : i < j}`"
    return "add brackets to say which"
