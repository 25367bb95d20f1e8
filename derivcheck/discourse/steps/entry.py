"""One expression of a chain, read only when a step needs it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from derivcheck.diagnostics import (
    NoClaimError,
)
from derivcheck.discourse.reading import ShowsArguments, Side
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.distributed import as_law
from derivcheck.syntax.tree import Call, Hole, Items, Name, Node, walk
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
            return tuple(map(self._as_density, self.side.read(self.setting.vocabulary)))
        except InputError as error:
            return error

    def _as_density(self, tree: Node) -> Node:
        r"""In a chain that starts with `p(w \mid x)`, a distribution stands for its density at `w`."""
        match tree:
            # `binomial(n, k)` is the coefficient.
            case Call(Name(name), args) if name in LAWS and name != "binomial" and self.index:
                head, scope = self.chain[0], self.setting.scope
                is_own = scope.kind(name) in ("function", "family", "function family")
                is_law = len(args) == len(LAWS[name].parameters) and not is_own
                is_equal = all(each.relation in ("=", "propto") for each in self.chain[1 : self.index + 1])
                if is_law and is_equal and isinstance(head.side, ShowsArguments):
                    match head.side.arguments(head.setting.vocabulary, False):
                        case Items((variable,)) if all(variable not in walk(each) for each in args):
                            return Call(Name("pdf"), (variable, tree), span=tree.span)
        return tree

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
