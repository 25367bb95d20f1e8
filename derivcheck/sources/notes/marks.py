"""What a scan of notes finds, whatever their format, and the reading of a `derivcheck` comment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from derivcheck.diagnostics import FormatError
from derivcheck.text import InputError, Span, Text

Kind = Literal["on", "next", "off"]
_KINDS: dict[str, Kind] = {"derivcheck": "on", "derivcheck-next": "next", "derivcheck-off": "off"}
_FIRST_WORD = re.compile(r"[\s!-]*(deriv[ _-]check\S*|[^\s:]+):?", re.I)
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}")


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Directive:
    """A `derivcheck` comment. `span` is its first word, and `body` the YAML after it."""

    kind: Kind
    span: Span
    body: Text


@dataclass(frozen=True)
class Display:
    """`whole` includes the delimiters, and `labels` are those written outside the formula.

    One that readers see but that could not be taken has a `fault`, which says how to mend that.
    """

    text: Text
    whole: Span
    labels: tuple[str, ...] = ()
    fault: InputError | None = None

    @property
    def lines(self) -> list[str]:
        """Each of its lines, as a context file's `at` writes it."""
        first, last = self.whole.position, self.whole.text.position(self.whole.end - 1)
        cell = "" if first.cell is None else f"{first.cell}:"
        return [f"{cell}{line}" for line in range(first.line, last.line + 1)]

    @property
    def names(self) -> list[str]:
        return [*self.labels, *_LABEL.findall(self.text.value)]


@dataclass(frozen=True)
class Inline:
    """LaTeX that is never checked, but may define macros or tell `init` a shape.

    `whole` includes the delimiters, where it has any.
    """

    text: Text
    whole: Span | None = None


@dataclass(frozen=True)
class HiddenMaths:
    """An unclosed display or a missing include. It hides no comment, so counts only where checking is on."""

    error: InputError


Mark = Heading | Directive | Display | Inline | HiddenMaths | InputError


def is_ours(comment: str) -> bool:
    """Whether a comment's first word is `derivcheck`, or so like it that it was meant to be."""
    word = _FIRST_WORD.match(comment[:200])
    if word is None:
        return False
    stem = re.sub(r"[\W_]|next$|off$", "", word[1].lower())
    if len(set(stem) & set("derivcheck")) < 5:  # spares most comments the slow comparison
        return False
    return stem.startswith("derivcheck") or SequenceMatcher(None, stem, "derivcheck").ratio() > 0.8


def directive(lines: Sequence[Text], margin: int | None = None) -> Iterator[Mark]:
    """Reads a comment that `is_ours`. `margin` is the column at which it opens, from 0."""
    first, *rest = lines
    word = _FIRST_WORD.match(first.value)
    assert word is not None
    span, kind = first.span(*word.span(1)), _KINDS.get(word[1])
    if kind is None:
        known = "`derivcheck`, `derivcheck-next` or `derivcheck-off`"
        yield FormatError(f"`{word[1]}` is not understood: start the comment with {known}", span)
        return
    head = first.slice(len(first.value) - len(first.value[word.end() :].lstrip()))
    indent = min((len(t.value) - len(t.value.lstrip()) for t in rest if t.value.strip()), default=0)
    if head.value.rstrip().endswith((":", "|")):
        indent = min(indent, 1 if margin is None else margin)
    yield Directive(kind, span, _joined([head, *(t.slice(min(indent, len(t.value))) for t in rest)]))


def lines_of(text: Text) -> list[Text]:
    return [text.slice(*line.span()) for line in re.finditer("^.*$", text.value, re.M)]


def _joined(lines: Sequence[Text]) -> Text:
    anchors, offset = [], 0
    for line in lines:
        start = line.position()
        anchors.append((offset, start.line, start.column))
        offset += len(line.value) + 1
    return Text("\n".join(line.value for line in lines), lines[0].file, tuple(anchors), lines[0].cell)
