"""The ways in which an evaluation ends without a number.

`log(-1)` raises `NoValue`, which is a fact about the claim. Too little precision or work raises
`Inconclusive`, which is not.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from derivcheck.terms import Apply, Pow, Reduce, Term, Var
from derivcheck.terms.primitives import FUNCTIONS

DIVIDES = "it divides by zero"
KINK = "a derivative is taken at a kink"


class Inconclusive(Exception):
    """The numbers do not settle it, so the point is no evidence either way."""


class Imprecise(Inconclusive):
    """More precision may settle it."""


class Exhausted(Inconclusive):
    """The point takes more work than it is allowed."""


def needs_positive(term: Term | None) -> bool:
    """Whether it applies a primitive, such as `log`, that has a value for positive arguments only."""
    return isinstance(term, Apply) and FUNCTIONS[term.function].domain == "positive"


class Fault(NamedTuple):
    """Why a term has no value. For a subscript out of range, `variables` are the bound ones that it holds.

    `site` is that subscript, or else the innermost term with no value. Where a convention would give it
    one, `remedy` says how to write that out.
    """

    reason: str
    variables: frozenset[Var] | None = None
    site: Term | None = None
    remedy: str = ""
    in_code: bool = False

    @property
    def is_domain(self) -> bool:
        """Whether a logarithm, root, series or the like is taken outside its domain."""
        return (
            self.kind == "undefined"
            and (needs_positive(self.site) or isinstance(self.site, Pow | Reduce))
            and self.reason not in (DIVIDES, KINK)
        )

    def at(self, term: Term) -> Fault:
        return self if self.site or self.kind != "undefined" else self._replace(site=term)

    def computed(self) -> Fault:
        """Code follows no convention: it gives NaN."""
        return self._replace(in_code=True, remedy="") if self.is_domain else self

    @property
    def kind(self) -> Literal["undefined", "overrun", "absent"]:
        """A subscript of free indices alone is `absent`: the claim does not reach that far."""
        return "undefined" if self.variables is None else "overrun" if self.variables else "absent"

    def seen_from(self, arguments: Mapping[Var, Term]) -> Fault:
        """The same fault outside a definition that was given these arguments."""
        if not self.variables:
            return self
        held = (arguments[var].free if var in arguments else (var,) for var in self.variables)
        return self._replace(variables=frozenset().union(*held))


class NoValue(Exception):
    """Holds one fault of each kind, since only the whole line can tell which of them counts."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        kinds: dict[tuple[object, ...], Fault] = {}
        for fault in faults:
            kinds.setdefault(fault[1:], fault)
        self.faults = tuple(kinds.values())


def undefined(reason: str, remedy: str = "") -> NoValue:
    return NoValue([Fault(reason, remedy=remedy)])
