"""Tells LaTeX from plain text, and holds the author's macros, without importing the LaTeX modules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivcheck.syntax.macro import Macro
from derivcheck.text import Text


@dataclass(frozen=True)
class Macros:
    """The author's macros, by name without the backslash."""

    table: Mapping[str, Macro] = field(default_factory=dict)

    def extended(self, text: Text) -> Macros:
        """With every definition that stands in the text: a preamble, a whole file or a display."""
        if "\\" not in text.value:
            return self
        from derivcheck.syntax.latex.macros import with_definitions

        table = with_definitions(text, self.table)
        return self if table is self.table else Macros(table)


NO_MACROS = Macros()


def is_latex(text: Text) -> bool:
    return "$" in text.value or "\\" in text.value
