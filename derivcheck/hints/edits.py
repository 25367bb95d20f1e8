"""One change to an expression, and the rules that propose changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derivcheck.hints.sites import Site, Stock
from derivcheck.notation.tree import Node


class Edit(NamedTuple):
    """Puts `new` at `site`. In `text`, `{old}` and `{new}` stand for the two, and `{0}` for `parts[0]`."""

    kind: str
    site: Site
    new: Node
    text: str
    parts: tuple[Node, ...] = ()


Edits = Iterator[Edit]
Rule = Callable[[Site, Stock], Edits]
