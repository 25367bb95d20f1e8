"""One of the author's LaTeX macros."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Macro:
    """`default` makes the first parameter optional. A `starred` macro may be followed by `*`."""

    body: str
    parameters: int = 0
    default: str | None = None
    starred: bool = False
