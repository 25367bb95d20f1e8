"""Finds the derivation or section of a file whose declarations give a question a meaning."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from derivcheck.diagnostics import UsageError
from derivcheck.discourse.reader import read_steps, setting_under
from derivcheck.discourse.steps.setting import Setting
from derivcheck.sources.document import Document
from derivcheck.sources.load import load
from derivcheck.text import InputError

MAX_LISTED = 6
Found = TypeVar("Found")


def _settings(document: Document) -> Iterator[tuple[str, Setting]]:
    """The file as a whole, and then each derivation; in notes, the end of each section."""
    reading = read_steps(document)
    if reading.errors:
        raise reading.errors[0]
    yield "", reading.last or setting_under(document.layers, document.file)
    for derivation in document.derivations:
        yield derivation.name, setting_under(derivation.layers, document.file)
    if reading.last:
        yield from {step.derivation.name: step.entry.setting for step in reading.steps}.items()


def _listed(names: list[str]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(f"`{name}`" for name in names[:MAX_LISTED]) + f" and {more} more" * (more > 0)


def _named(path: Path, within: str) -> list[tuple[str, Setting]]:
    """The places of that name, or of the one name that it is a part of."""
    places = [place for place in _settings(load(path)) if place[0]]
    names = list(dict.fromkeys(name for name, _ in places))
    fitting = [within] if within in names else [name for name in names if within.lower() in name.lower()]
    if fitting[1:]:
        raise UsageError(f"`{within}` could be {_listed(fitting)}: give more of the name")
    if not fitting:
        nearest = get_close_matches(within, names, MAX_LISTED, cutoff=0)
        known = f"the nearest names are {_listed(nearest)}" if names else "none has a name"
        raise UsageError(f"{path} has no derivation `{within}`; {known}")
    return [place for place in places if place[0] in fitting]


def find_setting(
    path: Path, within: str | None, question: str, ask: Callable[[Setting], Found]
) -> tuple[str, Setting, Found]:
    """The first place at which `ask` raises no InputError.

    If there is none, the error is that of the place that declares most of the names in `question`.
    """
    words, errors = set(re.findall(r"\w+", question)), []
    for name, setting in _settings(load(path)) if within is None else _named(path, within):
        try:
            if setting.error:
                raise setting.error
            return name, setting, ask(setting)
        except InputError as error:
            errors.append((len(words.intersection(setting.scope.names)), error))
    raise max(errors, key=lambda failure: failure[0])[1]
