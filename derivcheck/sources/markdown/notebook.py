"""Finds the displays and comments in the Markdown cells of a Jupyter notebook."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from derivcheck.diagnostics import FormatError, LimitError
from derivcheck.sources.files import MAX_LINES, Files, lined
from derivcheck.sources.markdown.scanner import scan_markdown
from derivcheck.sources.notes.includes import Includes
from derivcheck.sources.notes.marks import Mark
from derivcheck.sources.notes.shorthands import Shorthands
from derivcheck.text import InputError, Position, Text

MAX_VALUES = 5_000_000
MAX_CELLS = 20_000

_TYPESET = re.compile(r"\s*%%(?:latex|markdown)\b")  # code cells that Jupyter shows as it does Markdown
# Parsing builds every value and key, so they are counted first: each follows one of these, outside strings.
_BEFORE_VALUE = ",:{["
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_OTHER = f'[^"{_BEFORE_VALUE}]*+'
_TOO_MANY_VALUES = re.compile(f"(?:{_OTHER}(?:{_STRING}{_OTHER})*+[{_BEFORE_VALUE}]){{{MAX_VALUES}}}+")


def scan_notebook(text: Text, files: Files) -> Iterator[Mark]:
    includes, shorthands = Includes(files, text.file), Shorthands()
    for cell in cells(text):
        yield from scan_markdown(cell, includes, shorthands)


def cells(text: Text) -> list[Text]:
    """The cells that are typeset, each numbered from 1 among all the cells."""
    if sum(map(text.value.count, _BEFORE_VALUE)) >= MAX_VALUES and _TOO_MANY_VALUES.match(text.value):
        raise _too_large(f"{MAX_VALUES:,} JSON values: clear its outputs", text)
    sources = _markdown_sources(text)
    if len(sources) > MAX_CELLS:
        raise _too_large(f"{MAX_CELLS:,} Markdown cells: split it", text)
    if sum(max(map(source.count, "\n\r")) for source in sources.values()) > MAX_LINES:
        raise _too_large(f"{MAX_LINES:,} lines of Markdown: split it", text)
    return [lined(source, text.file, number) for number, source in sources.items()]


def _too_large(limit: str, text: Text) -> InputError:
    return LimitError(f"this notebook has more than {limit}", Position(text.file))


def _markdown_sources(text: Text) -> dict[int, str]:
    try:
        return {
            number: "".join(cell["source"])
            for number, cell in enumerate(json.loads(text.value)["cells"], 1)
            if cell["cell_type"] == "markdown" or _TYPESET.match("".join(cell.get("source", "")))
        }
    except json.JSONDecodeError as error:
        message = f"this notebook is damaged ({error.msg}): mend it, or save it again from Jupyter"
        raise FormatError(message, Position(text.file, error.lineno, error.colno)) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        message = "this is not a notebook of format 4: open it in Jupyter and save it again"
        raise FormatError(message, Position(text.file)) from None
