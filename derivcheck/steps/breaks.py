"""Finds a formula that is broken over two displays or lines, so that neither half is judged by itself.

After `(x+y)^2 = x^2 + 2xy`, a display `+ y^2` makes both `invalid`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from derivcheck.notation.bounds import Edges
from derivcheck.notation.reading import is_latex
from derivcheck.sources.document import Line
from derivcheck.sources.notes import Passage
from derivcheck.text import InputError

Part = TypeVar("Part")
_MEND = "write the whole expression in one display or line, with `\\\\` where it breaks"
_OPERATORS = tuple("+-*/@×·")
_RELATIONS = tuple("=<>~≤≥≈")


def marked(parts: Sequence[Part]) -> list[Part]:
    """With an error in each line or passage that holds only a part of an expression."""
    found = list(parts)
    lines = [(at, part) for at, part in enumerate(parts) if isinstance(part, Line | Passage)]
    edges = [_edges(part) for _, part in lines]
    for n in range(1, len(lines)):
        before, own = edges[n - 1], edges[n]
        # A minus sign may open a new statement, or a chain that the next line goes on with.
        is_new = own.states or any(after.opening == "relation" for after in edges[n + 1 : n + 2])
        if before.waits or own.opening == "operator" or own.opening == "minus" and not is_new:
            for (at, part), said in zip(lines[n - 1 : n + 1], ("goes on below", "starts above"), strict=True):
                found[at] = _spoilt(part, f"this expression {said}: {_MEND}")  # type: ignore[assignment]
    return found


def _spoilt(part: Line | Passage, message: str) -> Line | Passage:
    line = part.line if isinstance(part, Passage) else part
    line = replace(line, error=line.error or InputError(message, line.text.span()))
    return replace(part, line=line) if isinstance(part, Passage) else line


def _edges(part: Line | Passage) -> Edges:
    text = part.line.text if isinstance(part, Passage) else part.text
    if isinstance(part, Passage) or is_latex(text):
        from derivcheck.notation.latex import display

        return display.edges(text)
    written = text.value.strip()
    states, waits = any(sign in written for sign in (*_RELATIONS, " in ")), written.endswith(_OPERATORS)
    if written.startswith(_OPERATORS):
        return Edges("minus" if written[0] == "-" else "operator", states, waits)
    return Edges("relation" if written.startswith(_RELATIONS) else None, states, waits)
