"""Reads any kind of file into a document. Only the readers that a file needs are imported."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from derivcheck.diagnostics import FileError
from derivcheck.sources.document import Document
from derivcheck.sources.files import Files, lined
from derivcheck.text import InputError, Position, Text

if TYPE_CHECKING:
    from derivcheck.sources.notes.marks import Mark

YAML = (".yaml", ".yml")
MARKDOWN = (".md", ".mdx", ".markdown", ".qmd", ".rmd", ".myst")
TEX = (".tex", ".latex", ".ltx")
NOTEBOOK = (".ipynb",)
SUFFIXES = (*YAML, *MARKDOWN, *TEX, *NOTEBOOK)


def load(path: Path, context: Path | None = None, shared: bool = False, whole: bool = False) -> Document:
    """`context` acts as a comment at the top of notes; a `shared` one serves other files too.

    In `whole` notes checking is on from the start.
    """
    files = Files(path)
    try:
        return _read(files.read(path), files, context, shared, whole)
    except InputError as error:
        return Document(str(path), errors=(error,))


def load_text(
    text: str, name: str = "<text>.yaml", context: Path | None = None, whole: bool = False
) -> Document:
    """The name's suffix says what kind of text it is."""
    try:
        return _read(lined(text, name), Files(Path(name)), context, False, whole)
    except InputError as error:
        return Document(name, errors=(error,))


def scan(text: Text, files: Files) -> Iterator[Mark]:
    """The comments, headings and formulas of notes, in order."""
    suffix = Path(text.file).suffix.lower()
    if suffix in TEX:
        from derivcheck.sources.tex.scanner import scan_tex

        return scan_tex(text, files)
    from derivcheck.sources.markdown.site import site_macros

    if suffix in NOTEBOOK:
        from derivcheck.sources.markdown.notebook import scan_notebook

        return chain(site_macros(text, "", files.aside), scan_notebook(text, files))
    if suffix in MARKDOWN:
        from derivcheck.sources.markdown.scanner import FRONT_MATTER, scan_markdown
        from derivcheck.sources.notes.includes import Includes

        front = FRONT_MATTER.match(text.value)
        macros = site_macros(text, front[0] if front else "", files.aside)
        return chain(macros, scan_markdown(text, Includes(files, text.file)))
    known = ", ".join((*MARKDOWN, *TEX, *NOTEBOOK))
    message = (
        f"the name does not say what kind of file this is: notes end in {known}, and derivations in .yaml"
    )
    raise FileError(message, Position(text.file))


def _read(text: Text, files: Files, context: Path | None, shared: bool, whole: bool) -> Document:
    from derivcheck.sources.yaml.reader import read_comment, read_yaml

    if Path(text.file).suffix.lower() in (*YAML, ""):
        return read_yaml(text, files)
    from derivcheck.sources.notes.passages import read_notes

    opening = read_comment(files.read(context), files) if context else None
    return read_notes(text.file, scan(text, files), files, opening, shared, whole)
