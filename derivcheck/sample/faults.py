"""The ways in which an evaluation ends without a number."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from derivcheck.model.terms import Term, Var


class Doubt(Exception):
    """The numbers do not settle it, so the point is no evidence either way."""


class Blurred(Doubt):
    """More precision may settle it."""


class Exhausted(Doubt):
    """The point takes more work than it is allowed."""


class Fault(NamedTuple):
    """Why a term has no value. For a subscript out of range, `variables` are the bound ones that it holds."""

    reason: str
    variables: frozenset[Var] | None = None

    @property
    def kind(self) -> Literal["undefined", "overrun", "absent"]:
        """A subscript of free indices alone is `absent`: the claim does not reach that far."""
        return "undefined" if self.variables is None else "overrun" if self.variables else "absent"

    def seen_from(self, arguments: Mapping[Var, Term]) -> Fault:
        """The same fault outside a definition that was given these arguments."""
        if not self.variables:
            return self
        held = (arguments[var].free if var in arguments else (var,) for var in self.variables)
        return Fault(self.reason, frozenset().union(*held))


class NoValue(Exception):
    """Holds one fault of each kind, since only the whole line can tell which of them counts."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        kinds: dict[frozenset[Var] | None, Fault] = {}
        for fault in faults:
            kinds.setdefault(fault.variables, fault)
        self.faults = tuple(kinds.values())


def undefined(reason: str) -> NoValue:
    return NoValue([Fault(reason)])
