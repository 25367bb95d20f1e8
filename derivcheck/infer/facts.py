"""What inference yields: lines of a `derivcheck` comment, each with its evidence.

Fact("let", "W", "real[m, n]", Evidence("it multiplies a vector", span))    # W: real[m, n]
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from derivcheck.elaborate.solve import Evidence
from derivcheck.sources.document import Declarations
from derivcheck.text import Span, Text

CONVENTIONAL = "this is what it means throughout its field"


@dataclass(frozen=True)
class Fact:
    """`assume` and `layout` have no `key`. `stated` is the relation sign of the formula that it repeats."""

    section: Literal["let", "define", "assume", "latex", "layout"]
    key: str
    value: str
    evidence: Evidence
    stated: Span | None = None

    @property
    def name(self) -> str:
        return name_in(self.key)


def is_undefined(fact: Fact) -> bool:
    """Whether it stands for the members or entries that the definition of a name leaves out."""
    return fact.section == "let" and "_given" in fact.name


def name_in(key: str) -> str:
    """`y` for `y[i]`, `y(x)` or `y^(l)`."""
    return re.split(r"[\[(^]", key)[0].strip()


def declarations(facts: Sequence[Fact]) -> Declarations:
    def under(section: str) -> list[tuple[Text, Text]]:
        return [(Text(fact.key), Text(fact.value)) for fact in facts if fact.section == section]

    spellings: dict[Text, tuple[Text, ...]] = {}
    for name, spelling in under("latex"):
        spellings[name] = (*spellings.get(name, ()), spelling)
    return Declarations(
        let=tuple(under("let")),
        define=tuple(under("define")),
        assume=tuple(value for _, value in under("assume")),
        layout=next((value.value for _, value in under("layout")), None),
        latex=tuple(spellings.items()),
    )
