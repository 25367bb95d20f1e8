"""Finds the place in a file at which a question about it has a meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from derivcheck.sources.document import Document
from derivcheck.sources.load import load
from derivcheck.steps.reader import read_steps, setting_under
from derivcheck.steps.setting import Setting
from derivcheck.text import InputError

Found = TypeVar("Found")


def _places(document: Document) -> Iterator[tuple[str, Setting]]:
    """The file as a whole, and then each derivation; in notes, the end of each section."""
    reading = read_steps(document)
    if reading.errors:
        raise reading.errors[0]
    yield "", reading.last or setting_under(document.layers, document.file)
    for derivation in document.derivations:
        yield derivation.name, setting_under(derivation.layers, document.file)
    if reading.last:
        yield from {step.derivation.name: step.entry.setting for step in reading.steps}.items()


def first_fit(path: Path, within: str | None, ask: Callable[[Setting], Found]) -> tuple[str, Setting, Found]:
    """The first place, or else the one named, at which `ask` raises no InputError."""
    errors, names = [], []
    for name, setting in _places(load(path)):
        names += [f"`{name}`"] if name else []
        if within in (None, name):
            try:
                if setting.error:
                    raise setting.error
                return name, setting, ask(setting)
            except InputError as error:
                errors.append(error)
    known = f"there are {', '.join(names)}" if names else "none has a name"
    raise errors[0] if errors else InputError(f"{path} has no derivation `{within}`; {known}")
