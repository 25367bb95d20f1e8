"""Cuts a line into chains even when it cannot be read, so that one slip spoils one expression."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derivcheck.diagnostics import (
    UnsupportedError,
)
from derivcheck.discourse import reading
from derivcheck.discourse.reading import Chain, PlainChain, Side
from derivcheck.sources.document import Line
from derivcheck.syntax.notation import Macros, is_latex
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import InputError, Span, Text

_RELATIONS = {sign: sign for sign in ("=", "<", ">", "<=", ">=", "~=", "~")}
_RELATIONS |= {"==": "=", "≤": "<=", "≥": ">=", "≈": "~=", "propto": "propto", "∝": "propto"}
_PIECE = re.compile(r"(?P<open>[(\[]|\bif\b)|(?P<close>[)\]]|\belse\b)|->|\bpropto\b|∝|[=<>!~:≤≥≈]+")
_LEADING = re.compile(r"""(?:[\s$&"']|\\begin\{[^{}]*\})*([=<>~≤≥≈∝]+|\\(?:[lg]eq?|approx|propto)\b)""")


@dataclass(frozen=True)
class KnownSide:
    """A side whose readings, or whose fault, are known already."""

    relation: str | None
    sign: Span | None
    span: Span
    outcome: tuple[Node, ...] | InputError

    def read(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        if isinstance(self.outcome, InputError):
            raise self.outcome
        return self.outcome


def line_chains(line: Line, macros: Macros, vocabulary: Vocabulary | None = None) -> Sequence[Chain]:
    text = line.text
    if line.error:
        return [PlainChain([_unreadable(text, line.error)])]
    try:
        return reading.split_line(text, macros, vocabulary)
    except InputError as error:
        sides = [] if is_latex(text) else _pieces(text)
        faults = sum(isinstance(side, KnownSide) for side in sides)
        return [PlainChain(sides if faults == 1 else [_unreadable(text, error)])]


def passage_chains(line: Line, macros: Macros, vocabulary: Vocabulary) -> Sequence[Chain]:
    return line_chains(line, macros) if line.error else display_chains(line.text, macros, vocabulary)


def display_chains(text: Text, macros: Macros, vocabulary: Vocabulary | None = None) -> Sequence[Chain]:
    try:
        return reading.split_display(text, macros, vocabulary)
    except InputError as error:
        return [PlainChain([_unreadable(text, error)])]


def _unreadable(text: Text, error: InputError) -> KnownSide:
    """The whole text as one side. If it may hold more relations than its first, nothing resumes across it."""
    if leading := _LEADING.match(text.value):
        alone = not re.search(r"[<>~≤≥≈]|\\(?:[lg]e|approx|sim|propto)", text.value[leading.end() :])
        relation = _RELATIONS.get(leading[1], "?") if alone else "?"
        return KnownSide(relation, text.span(*leading.span(1)), text.span(), error)
    first = re.search(r"[=<>≤≥]" if is_latex(text) else r"(?<=\s)[=<>≤≥]=?(?=\s)", text.value)
    return KnownSide(None, first and text.span(*first.span()), text.span(), error)


def _pieces(text: Text) -> list[Side]:
    """A plain line, cut at the relation signs that stand outside brackets and conditions."""
    signs, depth = [], 0
    for piece in _PIECE.finditer(text.value):
        if piece.lastgroup:
            depth = depth + 1 if piece.lastgroup == "open" else max(depth - 1, 0)
        elif depth == 0 and piece[0] in _RELATIONS:
            signs.append(text.span(*piece.span()))
    ends = [*(sign.start for sign in signs), len(text.value)]
    sides = [_piece(text, sign, end) for sign, end in zip([None, *signs], ends, strict=True)]
    return sides if sides[0].span.source.strip() or not signs else sides[1:]


def _piece(text: Text, sign: Span | None, end: int) -> Side:
    """Read in place, with the rest of the line left blank, so that messages keep their columns."""
    span = text.span(sign.start if sign else 0, end)
    alone = Text(" " * span.start + span.source, text.file, text.anchors, text.cell)
    try:
        side, *more = (side for chain in reading.split_line(alone) for side in chain.sides)
        if more:  # `in` is a relation too, at which nothing was cut
            raise UnsupportedError("this line cannot be read: write one relation on each line", span)
    except InputError as error:
        if sign is None:
            return _unreadable(text.slice(0, end), error)
        return KnownSide(_RELATIONS[sign.source], sign, span, error)
    return side
