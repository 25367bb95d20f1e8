"""What every kind of file is read into. Formulas are still text."""

from __future__ import annotations

from dataclasses import dataclass

from derivcheck.text import InputError, Text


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
    """`error` says why the text cannot be taken for the formula that the author meant."""

    text: Text
    why: str | None = None
    expect: str | None = None
    skip: str | None = None
    trust: str | None = None
    error: InputError | None = None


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
