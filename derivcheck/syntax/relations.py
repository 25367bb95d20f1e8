r"""The relations, one row each, with their spellings in every notation.

RELATIONS["<="].latex is `\le`, and its `mirror` is `>=`.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Relation:
    """`name` is its usual plain spelling. The first of its `characters` and `commands` is the one printed.

    `b mirror a` says the same as `a name b`. A comparison has the `signs` of left minus right that it allows.
    """

    name: str
    characters: str = ""
    commands: str = ""
    mirror: str | None = None
    signs: str = ""
    also_plain: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        """In plain notation."""
        return self.name, *self.also_plain, *self.characters

    @property
    def unicode(self) -> str:
        return self.characters[:1] or self.name

    @property
    def latex(self) -> str:
        return self.name if self.name in ("=", "<", ">") else "\\" + self.commands.split()[0]


RELATIONS = {
    row.name: row
    for row in (
        Relation("=", "", "equiv", mirror="=", signs="=", also_plain=("==",)),
        Relation("!=", "≠", "ne neq", mirror="!=", signs="<>"),
        Relation("<", "", "lt", mirror=">", signs="<"),
        Relation("<=", "≤⩽≦", "le leq leqslant leqq", mirror=">=", signs="<="),
        Relation(">", "", "gt", mirror="<", signs=">"),
        Relation(">=", "≥⩾≧", "ge geq geqslant geqq", mirror="<=", signs="=>"),
        Relation("~=", "≈", "approx simeq approxeq", mirror="~="),
        Relation("propto", "∝", "propto varpropto"),
        Relation("~", "∼", "sim"),
        Relation(":=", "≔≜", "coloneqq coloneq triangleq defeq"),
        Relation("in", "∈", "in"),
    )
}
COMPARISONS = tuple(name for name, row in RELATIONS.items() if row.signs)
INEQUALITIES = tuple(name for name in COMPARISONS if RELATIONS[name].mirror != name)
