"""One change to an expression, and the rules that propose changes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derivcheck.hints.sites import Inventory, Site
from derivcheck.syntax.tree import Node, Transpose, walk


class Edit(NamedTuple):
    """Puts `new` at `site`. In `text`, `{old}` and `{new}` stand for the two, and `{0}` for `parts[0]`."""

    kind: str
    site: Site
    new: Node
    text: str
    parts: tuple[Node, ...] = ()

    @property
    def is_minimal(self) -> bool:
        """Whether it adds no more than transposes. One that does may only make up for the slip."""
        new, old = (
            sum(not isinstance(n, Transpose) for n in walk(root)) for root in (self.new, self.site.node)
        )
        return new <= old


Edits = Iterator[Edit]
Rule = Callable[[Site, Inventory], Edits]
