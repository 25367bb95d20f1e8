"""Users' text, with the place it came from."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from math import inf


@dataclass(frozen=True)
class Position:
    """Lines, columns and notebook cells count from 1; columns count characters."""

    file: str
    line: int = 1
    column: int = 1
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.file}{cell}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Text:
    """A string cut from a file.

    An anchor `(offset, line, column)` places one character, and those after it up to the next anchor
    stand to its right. The first anchor has offset 0.
    """

    value: str
    file: str = "<text>"
    anchors: tuple[tuple[int, int, int], ...] = ((0, 1, 1),)
    cell: int | None = None

    def position(self, offset: int = 0) -> Position:
        start, line, column = self.anchors[bisect_right(self.anchors, (offset, inf)) - 1]
        return Position(self.file, line, column + offset - start, self.cell)

    def slice(self, start: int, end: int | None = None) -> Text:
        end = len(self.value) if end is None else end
        low, high = bisect_right(self.anchors, (start, inf)), bisect_right(self.anchors, (end, inf))
        at, line, column = self.anchors[low - 1]
        later = [(offset - start, line, column) for offset, line, column in self.anchors[low:high]]
        return Text(self.value[start:end], self.file, ((0, line, column + start - at), *later), self.cell)

    def span(self, start: int = 0, end: int | None = None) -> Span:
        return Span(self, start, len(self.value) if end is None else end)


@dataclass(frozen=True)
class Span:
    text: Text
    start: int
    end: int

    @property
    def source(self) -> str:
        return self.text.value[self.start : self.end]

    @property
    def position(self) -> Position:
        return self.text.position(self.start)


def line_starts(value: str) -> list[int]:
    """The offset of each line, and one more: where a line after the last would start."""
    return [0, *accumulate(len(line) + 1 for line in value.split("\n"))]


class InputError(Exception):
    """Something the author must mend. The message says what, and how. `diagnostics` has its kinds."""

    code = "input"

    def __init__(self, message: str, where: Span | Position | None = None) -> None:
        super().__init__(message, where)
        self.message = message
        self.span = where if isinstance(where, Span) else None
        self.position = where.position if isinstance(where, Span) else where

    def __str__(self) -> str:
        return self.message

    def or_at(self, span: Span) -> InputError:
        """This error, at `span` unless it has one of its own."""
        return self if self.span else self.reworded(self.message, span)

    def reworded(self, message: str, where: Span | Position | None = None) -> InputError:
        """With the same code, and by default in the same place."""
        error = InputError(message, where or self.span or self.position)
        error.code = self.code
        return error
