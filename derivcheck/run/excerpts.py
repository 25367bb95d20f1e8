"""The lines of source that messages point at."""

from __future__ import annotations

from pathlib import Path

from derivcheck.results import Excerpt
from derivcheck.run.tasks import Source
from derivcheck.sources.files import Files, lined
from derivcheck.text import InputError, Position, Span

_MAX_LINE = 2000  # characters kept past the start of a stretch


class Excerpts:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lines: dict[str, dict[int | None, list[str]]] = {}

    def at(self, position: Position, width: int) -> Excerpt | None:
        if position.file not in self._lines:
            self._lines[position.file] = self._read(position.file)
        lines = self._lines[position.file].get(position.cell, [])
        if not 0 < position.line <= len(lines):
            return None
        line = lines[position.line - 1][: position.column + _MAX_LINE]
        return Excerpt(position, line, max(1, min(width, len(line) - position.column + 1)))

    def of_span(self, span: Span, line_of: Position | None = None) -> Excerpt | None:
        """The part of the span on its first line. It starts no earlier than `line_of` does."""
        blank = len(span.source) - len(span.source.lstrip())
        first = span.text.position(span.start + blank)
        last = span.text.position(span.start + max(len(span.source.rstrip()) - 1, blank))
        if line_of and first.line != line_of.line:
            first = line_of
        return self.at(first, last.column - first.column + 1 if last.line == first.line else _MAX_LINE)

    def of_error(self, error: InputError) -> Excerpt | None:
        if error.span:
            return self.of_span(error.span)
        about_a_line = error.position and error.position != Position(error.position.file)
        return self.at(error.position, 1) if error.position and about_a_line else None

    def _read(self, name: str) -> dict[int | None, list[str]]:
        """The lines of a file, by notebook cell."""
        try:
            given = self._source.text if name == str(self._source.path) else None
            text = Files().read(Path(name)) if given is None else lined(given, name)
            if not name.lower().endswith(".ipynb"):
                return {None: text.value.split("\n")}
            from derivcheck.sources.markdown.notebook import cells

            return {cell.cell: cell.value.split("\n") for cell in cells(text)}
        except InputError:
            return {}
