"""Finds the displays and comments in the Markdown cells of a Jupyter notebook."""

from __future__ import annotations

import json
from collections.abc import Iterator

from derivcheck.sources.files import lined
from derivcheck.sources.markdown import scan_markdown
from derivcheck.sources.marks import Mark
from derivcheck.sources.scanner import Shorthands
from derivcheck.text import InputError, Position, Text


def scan_notebook(text: Text) -> Iterator[Mark]:
    shorthands = Shorthands()
    for cell in cells(text):
        yield from scan_markdown(cell, shorthands)


def cells(text: Text) -> list[Text]:
    """The Markdown cells, each numbered from 1 among all the cells."""
    try:
        return [
            lined("".join(cell["source"]), text.file, number)
            for number, cell in enumerate(json.loads(text.value)["cells"], 1)
            if cell["cell_type"] == "markdown"
        ]
    except json.JSONDecodeError as error:
        message = f"this notebook is damaged ({error.msg}): mend it, or save it again from Jupyter"
        raise InputError(message, Position(text.file, error.lineno, error.colno)) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        message = "this is not a notebook of format 4: open it in Jupyter and save it again"
        raise InputError(message, Position(text.file)) from None
