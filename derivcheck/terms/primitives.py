"""The functions of one scalar that both engines know. All other built-ins are written in terms of these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from derivcheck import terms as t


@dataclass(frozen=True)
class Function:
    """`name` is also its name in SymPy and mpmath. It is smooth on `domain`, but for a `kink` at 0."""

    name: str
    domain: Literal["real", "positive", "cos nonzero", "no pole"] = "real"
    kink: bool = False


FUNCTIONS = {
    row.name: row
    for row in (
        Function("exp"),
        Function("log", "positive"),
        Function("sin"),
        Function("cos"),
        Function("tan", "cos nonzero"),
        Function("sinh"),
        Function("cosh"),
        Function("tanh"),
        Function("atan"),
        Function("erf"),
        Function("gamma", "no pole"),
        Function("abs", kink=True),
        Function("sign", kink=True),
    )
}


def is_kinked(term: t.Term) -> bool:
    """Whether it picks a branch by the values of its own parts, as `abs` and `max` do."""
    if isinstance(term, t.Apply):
        return FUNCTIONS[term.function].kink
    return isinstance(term, t.Extreme | t.Reduce) and term.op in ("max", "min")
