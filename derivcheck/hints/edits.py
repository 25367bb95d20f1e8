"""One change to an expression, and the rules that propose changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derivcheck.hints.building import factors
from derivcheck.hints.sites import Inventory, Site, is_sum
from derivcheck.syntax.tree import Name, Node, Transpose, walk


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

    @property
    def changed_names(self) -> frozenset[str]:
        """Those that it adds or removes."""
        new, old = (
            Counter(n.id for n in walk(root) if isinstance(n, Name)) for root in (self.new, self.site.node)
        )
        return frozenset((new - old) + (old - new))

    @property
    def moved_names(self) -> frozenset[str]:
        """Those that it transposes or puts in another order."""
        old, new = factors(self.site.node), factors(self.new)
        moved = [a for a, b in zip(old, new, strict=True) if a != b] if len(old) == len(new) else old
        moves = self.kind in ("transpose", "order")
        return frozenset(n.id for each in moved for n in walk(each) if moves and isinstance(n, Name))

    @property
    def changes_summands(self) -> bool:
        return sum(map(is_sum, walk(self.new))) != sum(map(is_sum, walk(self.site.node)))


Edits = Iterator[Edit]
Rule = Callable[[Site, Inventory], Edits]
