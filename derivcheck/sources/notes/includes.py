"""The files that one document includes, as by `\\input{chapter}`: where they lie, and their limits."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

from derivcheck.diagnostics import FileError, LimitError
from derivcheck.sources.files import Files
from derivcheck.sources.notes.marks import HiddenMaths, Mark
from derivcheck.text import InputError, Text

MAX_INPUT_DEPTH = 30
MAX_INPUTS = 2_000
MAX_INPUT_CHARACTERS = 8_000_000


class Includes:
    def __init__(self, files: Files, main: str) -> None:
        self._files, self._main = files, Path(main)
        self._open = [os.path.realpath(main)]
        self._count = self._characters = 0

    def marks(
        self, name: Text, spellings: list[str], scan: Callable[[Text], Iterable[Mark]], needed: bool = True
    ) -> Iterator[Mark]:
        """What `scan` finds in the first of the files that is there."""
        try:
            text = self._find(name, spellings, needed)
        except InputError as error:
            yield HiddenMaths(error)
            return
        if text and os.path.realpath(text.file) in self._open:
            yield FileError(f"`{name.value}` takes itself in: remove this line", name.span())
        elif text:
            with self.within(text, name):
                yield from scan(text)

    @contextmanager
    def within(self, text: Text, name: Text) -> Iterator[None]:
        """Counts a text against the limits while it is read."""
        self._count += 1
        self._characters += len(text.value)
        for count, limit, unit in (
            (len(self._open), MAX_INPUT_DEPTH, "levels of files"),
            (self._count, MAX_INPUTS, "files"),
            (self._characters, MAX_INPUT_CHARACTERS, "characters"),
        ):
            if count > limit:
                message = f"this takes in more than {limit:,} {unit}: check the chapters one by one"
                raise LimitError(message, name.span())
        self._open.append(os.path.realpath(text.file))
        yield
        self._open.pop()

    def _find(self, name: Text, spellings: list[str], needed: bool) -> Text | None:
        """TeX and Quarto look beside the main file. A chapter checked alone may mean a folder above it."""
        folders = [(self._main, ""), (Path(name.file), ""), (self._main, "../"), (self._main, "../../")]
        errors = []
        for (beside, up), spelling in product(folders, spellings):
            try:
                return self._files.include(replace(name, value=up + spelling), beside)
            except InputError as error:
                if not up and os.path.isfile(beside.parent / spelling):
                    raise
                errors.append(error)
        if needed:
            raise errors[0]
        return None
