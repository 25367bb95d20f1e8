"""The draft as a comment, and its place in each kind of file."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from derivcheck.diagnostics import FileError, UsageError
from derivcheck.infer.formulas import formulas
from derivcheck.infer.guesses import draft
from derivcheck.infer.survey import survey
from derivcheck.sources.encodings import encoding_of
from derivcheck.sources.files import Files
from derivcheck.sources.load import NOTEBOOK, TEX, YAML, scan
from derivcheck.sources.markdown.notebook import cells
from derivcheck.sources.markdown.scanner import FRONT_MATTER
from derivcheck.sources.notes.marks import Directive, Display, Mark
from derivcheck.text import Position, Text

_NEWLINE = re.compile(r"\r\n|\r|\n")
_BEGIN_DOCUMENT = re.compile(r"^[^%\n]*\\begin\s*\{document\}", re.M)
_EDITOR_LINES = re.compile(r"(?:%\s*(?:!|&|-\*-).*\n)*")
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:\s*)?|[][{}]')


def comment_for(path: Path) -> str:
    return _comment(path, _read(path)[1])


def insert(path: Path) -> None:
    """Adds the comment, and changes no other byte."""
    text, marks = _read(path)
    if earlier := next((mark for mark in marks if isinstance(mark, Directive) and mark.kind == "on"), None):
        mend = "edit it, or run without --write to see a new draft"
        raise UsageError(f"there is a `derivcheck` comment already: {mend}", earlier.span)
    if not os.access(path, os.W_OK):
        raise FileError("this file is read-only: put the draft in a file for --context", Position(str(path)))
    content = path.read_bytes()
    encoding = encoding_of(content)
    comment, raw = _comment(path, marks), content.decode(encoding)
    newline = found[0] if (found := _NEWLINE.search(raw)) else "\n"
    if path.suffix.lower() in NOTEBOOK:
        offset, addition = _in_notebook(raw, comment + "\n", text)
    else:
        offset, addition = _in_text(raw, comment, text)
        addition = addition.replace("\n", newline)
    try:
        added = addition.encode(encoding)
    except UnicodeEncodeError as error:
        message = f"the draft holds `{addition[error.start]}`, which {encoding} lacks: save the file as UTF-8"
        raise FileError(message, Position(str(path))) from None
    cut = len(raw[:offset].encode(encoding))
    _replace(path.resolve(), content[:cut] + added + content[cut:])


def _read(path: Path) -> tuple[Text, list[Mark]]:
    if path.suffix.lower() in YAML:
        raise UsageError("`init` is for notes; start a YAML file with `derivcheck new`", Position(str(path)))
    files = Files(path)
    text = files.read(path)
    marks = list(scan(text, files))
    if not any(isinstance(mark, Display) for mark in marks):
        message = "there is no displayed formula here, such as `$$…$$`, and so nothing to declare"
        raise UsageError(message, Position(str(path)))
    return text, marks


def _comment(path: Path, marks: list[Mark]) -> str:
    lines = ["derivcheck", *draft(survey(marks), formulas(marks))]
    if path.suffix.lower() in TEX:
        return "".join(f"% {line}\n" for line in lines)
    if path.suffix.lower() == ".mdx":
        return "{/* " + "\n".join([*lines, "*/}\n"])
    return "<!-- " + "\n".join([*lines, "-->\n"])


def _in_text(raw: str, comment: str, text: Text) -> tuple[int, str]:
    """Where the comment goes, and the comment with whatever must keep it apart from its neighbours."""
    if Path(text.file).suffix.lower() in TEX:
        begin, top = _BEGIN_DOCUMENT.search(text.value), _EDITOR_LINES.match(text.value)
        place = begin.start() if begin else top.end() if top else 0
        comment += "\n" * text.value[place:].lstrip(" \t").startswith("%")
    else:
        place = front.end() if (front := FRONT_MATTER.match(text.value)) else 0
        comment += "\n"
    starts = [int(raw.startswith("\ufeff")), *(found.end() for found in _NEWLINE.finditer(raw))]
    return starts[text.position(place).line - 1], comment


def _in_notebook(raw: str, comment: str, text: Text) -> tuple[int, str]:
    """At the start of the first Markdown cell that is not front matter, in the layout of its source."""
    markdown = [cell for cell in cells(text) if cell.value.strip()[:2] not in ("", "%%")]
    if not markdown:
        raise UsageError("this notebook has no Markdown cell to hold the comment: add one", text.position())
    first = next((cell for cell in markdown if not FRONT_MATTER.match(cell.value)), markdown[0])
    start = _sources(raw)[(first.cell or 1) - 1]
    if raw[start] == '"':
        return start + 1, json.dumps(comment, ensure_ascii=False)[1:-1]
    gap = raw[start + 1 : raw.index('"', start)]
    lines = (json.dumps(line, ensure_ascii=False) for line in comment.splitlines(keepends=True))
    return start + 1, "".join(f"{gap}{line}," for line in lines)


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


def _replace(path: Path, content: bytes) -> None:
    """A write that fails half way leaves the notes as they were."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".derivcheck") as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(content)
        shutil.copymode(path, copy)
        copy.replace(path)
