"""Turns what a scan of notes found into declarations and the displays that they govern."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derivcheck.diagnostics import FormatError
from derivcheck.sources.document import Declarations, Derivation, Document, Errors, Line
from derivcheck.sources.files import Files
from derivcheck.sources.notes.marks import Directive, Display, Heading, HiddenMaths, Inline, Mark
from derivcheck.sources.notes.qualifiers import (
    MAX_QUALIFIERS,
    implies_sums,
    lead_in,
    prose_around,
    qualifiers,
)
from derivcheck.sources.yaml.reader import Comment, read_comment
from derivcheck.text import InputError, Span, Text

_OWNER = re.compile(r"(.+\.(?:\w*md|mdx|markdown|tex|ipynb)):\s*", re.I)
_LINES = re.compile(r"(?:(?P<cell>\d{1,9}):)?(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?")


@dataclass(frozen=True)
class Passage:
    """A display to be checked, under its heading. `layers` hold for it alone."""

    line: Line
    heading: str = ""
    layers: tuple[Declarations, ...] = ()
    whole: Span | None = None  # with its delimiters


@dataclass(frozen=True)
class Unchecked:
    """A display where checking is off. Its macros still count."""

    text: Text


Part = Passage | Unchecked | Inline | Declarations | Derivation


@dataclass(frozen=True)
class Notes(Document):
    """`parts` are in the order of the file. A derivation among them is one that a comment holds."""

    parts: tuple[Part, ...] = ()
    implies_sums: bool = False  # its prose mentions the summation convention
    unseen: tuple[InputError, ...] = ()  # of whole notes: the maths that could not be taken as a display


def read_notes(
    file: str,
    marks: Iterable[Mark],
    files: Files,
    context: Comment | None = None,
    shared: bool = False,
    whole: bool = False,
) -> Notes:
    """A `shared` context serves other files too, so its labels need not be in this one.

    In `whole` notes checking is on from the start, and maths that cannot be taken is no error.
    """
    reader = _Reader(files, whole, checking=whole or None)
    if context:
        reader.start(context, file)
    found = list(marks)
    for at, mark in enumerate(found):
        reader.take(mark, found[max(at - MAX_QUALIFIERS, 0) : at], found[at + 1 : at + 1 + MAX_QUALIFIERS])
    reader.finish(shared)
    return Notes(
        file,
        errors=tuple(reader.errors),
        parts=tuple(reader.parts),
        implies_sums=implies_sums(found),
        consulted=files.consulted,
        unseen=tuple(reader.unseen),
    )


class _At:
    """A context file's `at`: what it says of each display of one file."""

    def __init__(self, entries: Iterable[tuple[Text, Comment]] = (), file: str = "") -> None:
        self._single: dict[str, list[Comment]] = {}
        self._stretches: list[tuple[str, int | None, range, Comment]] = []
        self._unmet: dict[str, Text] = {}
        for key, comment in entries:
            owner = _OWNER.match(key.value)
            if owner and not Path(file).absolute().match(owner[1]):
                continue
            place = key.value[owner.end() if owner else 0 :].removeprefix("cell ")
            self._unmet[place] = key
            if (lines := _LINES.fullmatch(place)) and lines["last"]:
                cell = int(lines["cell"]) if lines["cell"] else None
                self._stretches.append(
                    (place, cell, range(int(lines["first"]), int(lines["last"]) + 1), comment)
                )
            else:
                self._single.setdefault(place, []).append(comment)
        self._file = file

    def comments(self, display: Display) -> list[Comment]:
        """Those for a stretch of lines come first, so that the display's own have the last word."""
        start = display.whole.position
        own = start.file == self._file  # a line number says nothing of a file that this one takes in
        found = [
            (place, comment)
            for place, cell, lines, comment in self._stretches
            if own and cell == start.cell and start.line in lines
        ]
        places = [*(display.lines if own else ()), *display.names]
        found += [(place, comment) for place in places for comment in self._single.pop(place, ())]
        for place, _ in found:
            self._unmet.pop(place, None)
        return [comment for _, comment in found]

    def unmet(self, shared: bool) -> Iterator[InputError]:
        for place, key in self._unmet.items():
            if not shared or _LINES.fullmatch(place) or place != key.value:
                mend = f"give the display's line or label, or `other.md:{place}` if it is in another file"
                yield FormatError(f"{Path(self._file).name} has no display at `{place}`: {mend}", key.span())


@dataclass
class _Reader:
    files: Files
    is_whole: bool
    unseen: list[InputError] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    errors: Errors = field(default_factory=Errors)
    checking: bool | None = None  # None before the first comment
    heading: str = ""
    pending: list[tuple[Directive, Comment]] = field(default_factory=list)
    at: _At = field(default_factory=_At)
    supposed: tuple[Text, ...] = ()  # the formulas that may restrict the last display, before it
    qualifying: tuple[Text, ...] = ()  # and after it

    def start(self, context: Comment, file: str) -> None:
        self._declare(context)
        self.errors.add(*context.errors)
        self.at = _At(context.at, file)

    def take(self, mark: Mark, preceding: Sequence[Mark], following: Sequence[Mark]) -> None:
        match mark:
            case Heading(title):
                self.heading = title
            case Directive():
                self._obey(mark)
            case Display():
                self._display(mark, preceding, following)
            case Inline():
                self.parts.append(mark)
            case HiddenMaths(error):
                if self.checking or self.pending:
                    self._miss(error)
                    self.pending.clear()
            case InputError():
                self._miss(mark)

    def _miss(self, error: InputError) -> None:
        if self.is_whole and not isinstance(error, FormatError):
            self.unseen.append(error)
        else:
            self.errors.add(error)

    def finish(self, shared: bool) -> None:
        self._drop_pending()
        self.errors.add(*self.at.unmet(shared))

    def _obey(self, directive: Directive) -> None:
        if directive.kind == "off":
            self._drop_pending()
            self.checking = False
            return
        comment = read_comment(directive.body, self.files)
        self.errors.add(*comment.errors)
        if comment.at:
            self.errors.add(FormatError("`at` belongs in a file given with --context", directive.span))
        if directive.kind == "on":
            self._declare(comment, directive)
        elif self.checking is not False:
            self.pending.append((directive, comment))

    def _declare(self, comment: Comment, directive: Directive | None = None) -> None:
        self.checking = True
        self.parts += [*comment.layers, *comment.derivations]
        for option in (*comment.options, *["skip-steps"] * bool(comment.skipped_steps)):
            mend = "write it in a `derivcheck-next` comment, or under `at` in a context file"
            where = directive.span if directive else None
            self.errors.add(FormatError(f"`{option}` is about one display: {mend}", where))

    def _display(self, display: Display, preceding: Sequence[Mark], following: Sequence[Mark]) -> None:
        comments = self.at.comments(display)
        comments += [comment for _, comment in self.pending]
        self.pending.clear()
        if display.fault and not any("skip" in comment.options for comment in comments):
            if self.checking or comments:
                self._miss(display.fault)
            return
        if not (self.checking or comments):
            self.parts.append(Unchecked(display.text))
            return
        is_qualifier, lead = display.text in self.qualifying, lead_in(display, preceding)
        excluded = (*self.supposed, *self.qualifying) if lead.contrary else ()
        self.supposed = tuple(text for text in lead.supposed if text not in self.qualifying)
        self.qualifying = tuple(mark.text for mark in qualifiers(display, following))
        line = Line(
            display.text,
            qualifiers=(*self.qualifying, *self.supposed),
            excluded=excluded,
            is_qualifier=is_qualifier,
            turns=lead.turns,
            is_contrary=lead.contrary,
            skipped_steps=tuple(each for comment in comments for each in comment.skipped_steps),
            prose=prose_around(display, (*preceding, *following)),
        )
        layers: list[Declarations] = []
        for comment in comments:
            line = line.with_options(comment.options)
            layers += comment.layers
            self.parts += comment.derivations
        self.parts.append(Passage(line, self.heading, tuple(layers), display.whole))

    def _drop_pending(self) -> None:
        for directive, _ in self.pending:
            message = "no display follows this comment: move it before one, or remove it"
            self.errors.add(FormatError(message, directive.span))
        self.pending.clear()
