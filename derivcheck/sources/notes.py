"""Turns what a scan of notes found into declarations and the displays that they govern."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from derivcheck.sources.document import Declarations, Derivation, Document, Line
from derivcheck.sources.files import Files
from derivcheck.sources.marks import Directive, Display, Heading, Inline, Mark, Unclosed
from derivcheck.sources.yaml_file import Comment, read_comment
from derivcheck.text import InputError, Text


@dataclass(frozen=True)
class Passage:
    """A display to be checked, under its heading. `layers` hold for it alone."""

    line: Line
    heading: str = ""
    layers: tuple[Declarations, ...] = ()


@dataclass(frozen=True)
class Unchecked:
    """A display where checking is off. Its macros still count."""

    text: Text


Part = Passage | Unchecked | Inline | Declarations | Derivation


@dataclass(frozen=True)
class Notes(Document):
    """`parts` are in the order of the file. A derivation among them is one that a comment holds."""

    parts: tuple[Part, ...] = ()


def read_notes(
    file: str, marks: Iterable[Mark], files: Files, context: Comment | None = None, shared: bool = False
) -> Notes:
    """A `shared` context serves other files too, so its labels need not be in this one."""
    reader = _Reader(files)
    if context:
        reader.start(context, file)
    for mark in marks:
        reader.take(mark)
    reader.finish(file, shared)
    return Notes(file, errors=tuple(reader.errors), parts=tuple(reader.parts))


_OWNER = re.compile(r"(.+\.(?:\w*md|markdown|tex|ipynb)):\s*", re.I)
_LINE = re.compile(r"(\d+:)?\d+")


@dataclass
class _Reader:
    files: Files
    parts: list[Part] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    checking: bool | None = None  # None before the first comment
    heading: str = ""
    pending: list[tuple[Directive, Comment]] = field(default_factory=list)
    at: dict[str, tuple[Text, Comment]] = field(default_factory=dict)

    def start(self, context: Comment, file: str) -> None:
        self._declare(context)
        self.errors += context.errors
        for key, comment in context.at:
            owner = _OWNER.match(key.value)
            if owner is None or Path(file).match(owner[1]):
                place = key.value[owner.end() if owner else 0 :].removeprefix("cell ")
                self.at[place] = (key, comment)

    def take(self, mark: Mark) -> None:
        match mark:
            case Heading(title):
                self.heading = title
            case Directive():
                self._obey(mark)
            case Display():
                self._display(mark)
            case Inline():
                self.parts.append(mark)
            case Unclosed(error):
                if self.checking or self.pending:
                    self.errors.append(error)
                    self.pending.clear()
            case InputError():
                self.errors.append(mark)

    def finish(self, file: str, shared: bool) -> None:
        self._drop_pending()
        for place, (key, _) in self.at.items():
            if not shared or _LINE.fullmatch(place) or place != key.value:
                name = Path(file).name
                mend = f"give the display's line or label, or `other.md:{place}` if it is in another file"
                self.errors.append(InputError(f"{name} has no display at `{place}`: {mend}", key.span()))

    def _obey(self, directive: Directive) -> None:
        if directive.kind == "off":
            self._drop_pending()
            self.checking = False
            return
        comment = read_comment(directive.body, self.files)
        self.errors += comment.errors
        if comment.at:
            self.errors.append(InputError("`at` belongs in a file given with --context", directive.span))
        if directive.kind == "on":
            self._declare(comment, directive)
        elif self.checking is not False:
            self.pending.append((directive, comment))

    def _declare(self, comment: Comment, directive: Directive | None = None) -> None:
        self.checking = True
        self.parts += [*comment.layers, *comment.derivations]
        for option in comment.options:
            mend = "write it in a `derivcheck-next` comment, or under `at` in a context file"
            where = directive.span if directive else None
            self.errors.append(InputError(f"`{option}` is about one display: {mend}", where))

    def _display(self, display: Display) -> None:
        comments = [self.at.pop(place)[1] for place in display.places if place in self.at]
        comments += [comment for _, comment in self.pending]
        self.pending.clear()
        if not (self.checking or comments):
            self.parts.append(Unchecked(display.text))
            return
        line = Line(display.text)
        layers: list[Declarations] = []
        for comment in comments:
            line = replace(line, **comment.options)  # type: ignore[arg-type]
            layers += comment.layers
            self.parts += comment.derivations
        self.parts.append(Passage(line, self.heading, tuple(layers)))

    def _drop_pending(self) -> None:
        for directive, _ in self.pending:
            message = "no display follows this comment: move it before one, or remove it"
            self.errors.append(InputError(message, directive.span))
        self.pending.clear()
