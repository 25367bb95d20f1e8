"""What every kind of file is read into. Formulas are still text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from derivcheck.diagnostics import LimitError
from derivcheck.text import InputError, Position, Text

MAX_ERRORS = 100


@dataclass(frozen=True)
class Declarations:
    """One layer of declarations. A later layer adds to the earlier ones, and its names replace theirs."""

    let: tuple[tuple[Text, Text], ...] = ()
    define: tuple[tuple[Text, Text], ...] = ()
    assume: tuple[Text, ...] = ()
    layout: str | None = None
    latex: tuple[tuple[Text, tuple[Text, ...]], ...] = ()
    python: Text | None = None


@dataclass(frozen=True)
class Line:
    """`error` says why the text cannot be taken for the formula that the author meant.

    `qualifiers` are the formulas beside a display, after `if`, `where` or the like, and it may be one itself.
    It `turns` if the text before it may open a case. After `otherwise` it `is_contrary`, and the qualifiers
    of the display before are `excluded`.
    """

    text: Text
    why: str | None = None
    expect: str | None = None
    skip: str | None = None
    skipped_steps: tuple[tuple[int, str], ...] = ()  # of a display, by their number, each with its reason
    trust: str | None = None
    error: InputError | None = None
    qualifiers: tuple[Text, ...] = ()
    excluded: tuple[Text, ...] = ()
    is_qualifier: bool = False
    turns: bool = False
    is_contrary: bool = False
    may_go_on: bool = False  # a neighbouring display may hold a part of its expression
    prose: tuple[str, str] = ("", "")  # before a display, and after it

    def with_options(self, options: Mapping[str, Any]) -> Line:
        return replace(self, **options)


@dataclass(frozen=True)
class Derivation:
    """`layers` run from the outermost (a used file) in. Declarations among the items hold from there on."""

    name: str
    layers: tuple[Declarations, ...]
    items: tuple[Line | Declarations, ...]
    about: str | None = None


@dataclass(frozen=True)
class Document:
    """`layers` are the file's own, with which those of each derivation begin."""

    file: str
    derivations: tuple[Derivation, ...] = ()
    title: str | None = None
    about: str | None = None
    errors: tuple[InputError, ...] = ()
    layers: tuple[Declarations, ...] = ()
    consulted: tuple[str, ...] = ()  # the files that were only searched for macros


class Errors:
    """The distinct errors of one file, in the order found."""

    def __init__(self) -> None:
        self._found: dict[tuple[Position | None, str], InputError] = {}

    def __iter__(self) -> Iterator[InputError]:
        return iter(self._found.values())

    def add(self, *errors: InputError) -> None:
        """Raises InputError past the limit, so that a file of some other kind is refused at once."""
        for error in errors:
            self._found.setdefault((error.position, error.message), error)
            if len(self._found) > MAX_ERRORS:
                first = next(iter(self))
                message = f"this file has more than {MAX_ERRORS} errors. The first is here: {first}"
                raise LimitError(message, first.span or first.position)
