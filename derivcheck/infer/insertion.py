"""Puts the comments of a draft into a file of notes, and changes no other byte.

A comment gets lines of its own above its display, with the indent and the `>` marks of that line.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from derivcheck.diagnostics import FileError, UsageError
from derivcheck.infer.comment import as_comment
from derivcheck.infer.draft import Comment
from derivcheck.sources.encodings import encoding_of
from derivcheck.sources.load import NOTEBOOK, TEX
from derivcheck.sources.markdown.notebook import cells
from derivcheck.sources.markdown.scanner import FRONT_MATTER
from derivcheck.sources.notes.marks import Display
from derivcheck.text import Position, Text

_NEWLINE = re.compile(r"\r\n|\r|\n")
_BEGIN_DOCUMENT = re.compile(r"^[^%\n]*\\begin\s*\{document\}", re.M)
_EDITOR_LINES = re.compile(r"(?:%\s*(?:!|&|-\*-).*\n)*")
_MARGIN = re.compile(r"(?:[ \t>]|(?:[-+*]|\d+[.)])(?=[ \t]))*")
_NEARBY = 2000
_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_TOKEN = re.compile(rf"({_JSON_STRING})(\s*:\s*)?|[][{{}}]")
_JSON_SOURCE = re.compile(rf"{_JSON_STRING}|\[(\s*)(?:{_JSON_STRING}|[\s,])*+")
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")


class _Addition(NamedTuple):
    at: Position
    text: str


def inserted(content: bytes, text: Text, displays: Sequence[Display], comments: Sequence[Comment]) -> bytes:
    """`text` is the `content` as it was read."""
    encoding, path = encoding_of(content), Path(text.file)
    raw = content.decode(encoding)
    additions = [_top(text, as_comment(comments[0], path)), *_beside(displays, comments[1:], path)]
    placed = _in_notebook(raw, additions) if path.suffix.lower() in NOTEBOOK else _in_text(raw, additions)
    pieces, done, cut = list[bytes](), 0, 0
    for offset, addition in sorted(placed, key=lambda each: each[0]):
        size = len(raw[done:offset].encode(encoding))
        try:
            pieces += content[cut : cut + size], addition.encode(encoding)
        except UnicodeEncodeError as error:
            message = (
                f"the draft holds `{addition[error.start]}`, which {encoding} lacks: save the file as UTF-8"
            )
            raise FileError(message, Position(text.file)) from None
        done, cut = offset, cut + size
    return b"".join([*pieces, content[cut:]])


def _top(text: Text, comment: str) -> _Addition:
    """After front matter, before `\\begin{document}`, or in the first Markdown cell."""
    suffix = Path(text.file).suffix.lower()
    if suffix in TEX:
        begin, top = _BEGIN_DOCUMENT.search(text.value), _EDITOR_LINES.match(text.value)
        place = begin.start() if begin else top.end() if top else 0
        return _Addition(
            text.position(place), comment + "\n" * text.value[place:].lstrip(" \t").startswith("%")
        )
    if suffix in NOTEBOOK:
        markdown = [cell for cell in cells(text) if cell.value.strip()[:2] not in ("", "%%")]
        if not markdown:
            raise UsageError(
                "this notebook has no Markdown cell to hold the comment: add one", text.position()
            )
        text = next((cell for cell in markdown if not FRONT_MATTER.fullmatch(cell.value)), markdown[0])
    return _Addition(
        text.position(front.end() if (front := FRONT_MATTER.match(text.value)) else 0), comment + "\n"
    )


def _beside(displays: Sequence[Display], comments: Sequence[Comment], path: Path) -> Iterator[_Addition]:
    """Where another display, or a table, takes the start of the line, the comment stands within the line."""
    ends = {
        id(display): earlier.whole.end
        for earlier, display in zip(displays, displays[1:], strict=False)
        if earlier.whole.text is display.whole.text
    }
    for comment in comments:
        assert comment.before is not None
        text, start = comment.before.whole.text, comment.before.whole.start
        line = text.value.rfind("\n", 0, start) + 1
        margin = _margin(text.value, line, start)
        if ends.get(id(comment.before), 0) > line or text.value.startswith("|", line + len(margin)):
            yield _Addition(text.position(start), as_comment(comment, path, in_one_line=True))
        else:
            margin = margin.replace(">", " ") if path.suffix.lower() in TEX else margin
            lines = as_comment(comment, path).splitlines(keepends=True)
            yield _Addition(text.position(line), "".join(margin + each for each in lines))


def _margin(value: str, line: int, end: int) -> str:
    """Above an item of a list, the comment joins the item before it, or else stands before the list."""
    previous = value[max(line - _NEARBY, 0) : line].rstrip(" \t\n>").rpartition("\n")[2]
    own, above = (found[0] if (found := _MARGIN.match(each)) else "" for each in (value[line:end], previous))
    return re.sub(r"[^\s>]", " ", own) if len(above) >= len(own) else re.split(r"[^\s>]", own)[0]


def _offsets(raw: str, additions: Sequence[_Addition]) -> list[int]:
    starts = [int(raw.startswith("\ufeff")), *(found.end() for found in _NEWLINE.finditer(raw))]
    return [starts[at.line - 1] + at.column - 1 for at, _ in additions]


def _in_text(raw: str, additions: Sequence[_Addition]) -> Iterator[tuple[int, str]]:
    newline = found[0] if (found := _NEWLINE.search(raw)) else "\n"
    return zip(_offsets(raw, additions), (text.replace("\n", newline) for _, text in additions), strict=True)


def _in_notebook(raw: str, additions: Sequence[_Addition]) -> Iterator[tuple[int, str]]:
    """A cell's source is one string, or a list with a string for each line."""
    sources = _sources(raw)
    for cell, group in groupby(additions, lambda addition: addition.at.cell or 1):
        source, own = _JSON_SOURCE.match(raw, sources[cell - 1]), list(group)
        assert source is not None
        strings = list(re.compile(_JSON_STRING).finditer(raw, *source.span()))
        characters = [
            each.start()
            for string in strings
            for each in _JSON_CHARACTER.finditer(raw, string.start() + 1, string.end() - 1)
        ]
        characters.append(strings[-1].end() - 1)
        value = "".join(json.loads(string[0]) for string in strings)
        line_end = "" if source[1] is None else f'",{source[1]}"'
        for offset, (_, text) in zip(_offsets(value, own), own, strict=True):
            lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
            yield characters[offset], rf"\n{line_end}".join(lines)


def _sources(raw: str) -> list[int]:
    """Where each cell's source starts in a notebook's JSON."""
    found, depth, section = [], 0, ""
    for token in _JSON_TOKEN.finditer(raw):
        if token[1] is None:
            depth += 1 if token[0] in "[{" else -1
        elif token[2] and depth == 1:
            section = token[1]
        elif token[2] and (depth, section, token[1]) == (3, '"cells"', '"source"'):
            found.append(token.end())
    return found
