"""What a check finds. Plain data: importing this loads neither engine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["proved", "tested", "refuted", "invalid", "unknown", "skipped"]
# Whole numbers stay numbers; other values are exact text, and arrays are nested lists.
Value = int | str | list["Value"]


@dataclass(frozen=True)
class Counterexample:
    """`entry` is where two arrays differ. A side with no value reads `undefined`."""

    values: dict[str, Value]
    left: str
    right: str
    entry: tuple[int, ...] = ()


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str = ""
    assumed: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Hint:
    """`fix` can replace the step's right side. `marked` is the line, column and width of the part to change."""

    kind: str
    text: str
    fix: str | None = None
    marked: tuple[int, int, int] | None = None
