"""One expression of a chain, read only when a step needs it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from derivcheck.diagnostics import (
    NoClaimError,
)
from derivcheck.discourse.reading import Side
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.distributed import as_law
from derivcheck.syntax.tree import Call, Hole, Name, Node, walk
from derivcheck.terms.distributions import LAWS
from derivcheck.text import InputError, Span


@dataclass(eq=False)
class Entry:
    """`chain` is shared by all of a chain's entries, and this one stands at `index`."""

    side: Side
    setting: Setting
    chain: list[Entry] = field(repr=False)
    index: int

    @property
    def relation(self) -> str | None:
        return self.side.relation

    @property
    def sign(self) -> Span:
        return self.side.sign or self.side.span

    @cached_property
    def written(self) -> tuple[Node, ...] | InputError:
        """Every reading, whether or not it has a meaning."""
        try:
            return self.side.read(self.setting.vocabulary)
        except InputError as error:
            return error

    @cached_property
    def readings(self) -> tuple[Node, ...] | InputError:
        """The readings that have a meaning by themselves, whatever the shape of their neighbours."""
        if isinstance(self.written, InputError) or self.relation == "in" or self.is_law:
            return self.written
        errors = [self._fault(tree) for tree in self.written]
        kept = tuple(tree for tree, error in zip(self.written, errors, strict=True) if error is None)
        return kept or next(error for error in errors if error)

    @cached_property
    def is_law(self) -> bool:
        """Whether it follows `~`, or restates one that does: `x ~ normal(0, 1 + 1) = normal(0, 2)`."""
        if self.relation != "=" or not self.index or isinstance(self.written, InputError):
            return self.relation == "~"
        match as_law(self.written[0]):
            case Call(Name(name)) if name in LAWS:
                return self.chain[self.index - 1].is_law
        return False

    @property
    def is_value(self) -> bool:
        """Whether a later step can be judged against it."""
        return self.relation != "in" and not self.is_law and not isinstance(self.readings, InputError)

    @property
    def tree(self) -> Node | None:
        """The likeliest reading."""
        for readings in (self.readings, self.written):
            if not isinstance(readings, InputError):
                return readings[0]
        return None

    def _fault(self, tree: Node) -> InputError | None:
        if hole := next((node for node in walk(tree) if isinstance(node, Hole)), None):
            return NoClaimError("this line is left open: write the closed form in place of `?`", hole.span)
        try:
            self.setting.scope.lower(tree)
        except InputError as error:
            return error
        return None
