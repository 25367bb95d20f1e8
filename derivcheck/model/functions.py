"""The functions of one scalar that both engines know. All other built-ins are written in terms of these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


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
