"""The pieces of a typeset formula: symbols in a row, with arguments, fonts and accents, but no decoration."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from derivcheck.syntax.latex import symbols
from derivcheck.text import Span, Text

Kind = Literal["symbol", "word", "group", "fence", "environment"]


class Gap(IntEnum):
    NONE = 0
    BLANK = 1
    NARROW = 2
    WORD = 3  # as between two words
    WIDE = 4


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes four times as long to make
class Piece:
    """`parts` are a command's arguments, or the one content of any other kind.

    A `word` is upright text, and its content is that text read as maths; its other parts stood between
    dollars in it. A `group` is invisible, and may or may not be meant as brackets.
    A `fence` has both its brackets as its text. `^`, `_` and `'` stand in the
    row at first, and become the `scripts` of their neighbour in the parser.
    """

    text: str
    start: int = field(compare=False)
    end: int = field(compare=False)
    kind: Kind = "symbol"
    parts: tuple[Pieces, ...] = ()
    font: str = ""
    accents: tuple[str, ...] = ()
    scripts: Pieces = ()
    gap: Gap = field(default=Gap.NONE, compare=False)
    column: int = field(default=0, compare=False)
    symbol: str = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.symbol = self.text if self.kind == "symbol" else ""

    def but(
        self,
        *,
        text: str | None = None,
        start: int | None = None,
        end: int | None = None,
        kind: Kind | None = None,
        parts: tuple[Pieces, ...] | None = None,
        font: str | None = None,
        accents: tuple[str, ...] | None = None,
        scripts: Pieces | None = None,
        gap: Gap | None = None,
        column: int | None = None,
    ) -> Piece:
        """As `dataclasses.replace`, which is too slow to call for each symbol."""
        return type(self)(
            self.text if text is None else text,
            self.start if start is None else start,
            self.end if end is None else end,
            self.kind if kind is None else kind,
            self.parts if parts is None else parts,
            self.font if font is None else font,
            self.accents if accents is None else accents,
            self.scripts if scripts is None else scripts,
            self.gap if gap is None else gap,
            self.column if column is None else column,
        )

    @property
    def content(self) -> Pieces:
        return self.parts[0] if self.parts else ()

    @property
    def is_letter(self) -> bool:
        return self.symbol.isalpha() or self.symbol in symbols.GREEK

    @property
    def is_digit(self) -> bool:
        return self.symbol.isdecimal() and self.symbol.isascii()

    @property
    def is_prose(self) -> bool:
        return self.kind == "word" and not (self.text.isascii() and self.text.isidentifier())

    def is_fence(self, *brackets: str) -> bool:
        return self.kind == "fence" and self.text in brackets

    def is_environment(self, names: Collection[str]) -> bool:
        return self.kind == "environment" and self.text in names

    def script(self, mark: str) -> Piece | None:
        for script in self.scripts:
            if script.text == mark:
                return script
        return None

    def without(self, *used: Piece | None) -> Piece:
        if not self.scripts:
            return self
        return self.but(scripts=tuple(script for script in self.scripts if script not in used))


Pieces = tuple[Piece, ...]


def span_of(text: Text, pieces: Sequence[Piece]) -> Span:
    if len(pieces) == 1:
        return Span(text, pieces[0].start, pieces[0].end)
    return Span(text, min([piece.start for piece in pieces]), max([piece.end for piece in pieces]))


def spelled(pieces: Sequence[Piece]) -> str:
    """The symbols alone, for comparing with a short fixed form. Anything with structure spoils it."""
    return "".join(
        ["?" if piece.scripts or (piece.parts and piece.kind != "word") else piece.text for piece in pieces]
    )


def everything_in(pieces: Sequence[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if piece.kind != "word":
            for part in (*piece.parts, piece.scripts):
                yield from everything_in(part)


def depths(pieces: Sequence[Piece]) -> list[int] | None:
    """How many brackets are open around each piece, before they are paired. None if they do not balance."""
    found, depth = [], 0
    for piece in pieces:
        depth -= piece.symbol in symbols.CLOSING
        if depth < 0:
            return None
        found.append(depth)
        depth += piece.symbol in symbols.BRACKETS
    return None if depth else found


def outermost(pieces: Sequence[Piece]) -> list[int]:
    """The places outside all brackets; every place if the brackets do not balance."""
    return [at for at, depth in enumerate(depths(pieces) or [0] * len(pieces)) if not depth]


def has(pieces: Sequence[Piece], wanted: Collection[str]) -> bool:
    """Outside all brackets."""
    found = {at for at, piece in enumerate(pieces) if piece.symbol in wanted}
    return bool(found) and not found.isdisjoint(outermost(pieces))


def split(pieces: Sequence[Piece], divides: Callable[[Piece], bool]) -> list[Pieces]:
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if divides(piece):
            parts.append([])
        else:
            parts[-1].append(piece)
    return [tuple(part) for part in parts]


def split_at(pieces: Sequence[Piece], *marks: str) -> list[Pieces]:
    return split(pieces, lambda piece: piece.symbol in marks)


def rows_of(environment: Piece) -> list[Pieces]:
    return [row for row in split_at(environment.content, r"\\") if any(p.symbol != "&" for p in row)]


def unpunctuated(pieces: Sequence[Piece]) -> Pieces:
    """Without the punctuation around it."""
    kept = [at for at, piece in enumerate(pieces) if piece.symbol not in (",", ".", ";", ":", "&")]
    if not kept:
        return ()
    decimal = kept[0] > 0 and pieces[kept[0] - 1].symbol == "."
    return tuple(pieces[kept[0] - decimal : kept[-1] + 1])
