"""Finds a formula that is broken over two displays or lines, so that neither half is judged by itself.

After `(x+y)^2 = x^2 + 2xy`, a display `+ y^2` makes both `invalid`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from derivcheck.diagnostics import (
    UnsupportedError,
)
from derivcheck.sources.document import Line
from derivcheck.sources.notes.passages import Passage
from derivcheck.syntax.bounds import Edges
from derivcheck.syntax.notation import is_latex

Part = TypeVar("Part")
MEND = "write the whole expression in one display or line, with `\\\\` where it breaks"
_DELIMITER = re.compile(r"(?<!\\)(?:\$|\\[][()])")
_MAX_GAP = 3  # in lines
_OPERATORS = tuple("+-*/@×·")
_RELATIONS = (*"=<>~≤≥≈∝", "propto")


def marked(parts: Sequence[Part]) -> list[Part]:
    """With an error in each line or passage that holds only a part of an expression."""
    found: list[Any] = list(parts)
    lines = [(at, part) for at, part in enumerate(parts) if isinstance(part, Line | Passage)]
    edges = [_edges(part) for _, part in lines]

    def change(n: int, **fields: Any) -> None:
        at, part = lines[n]
        changed = replace(_line(found[at]), **fields)
        found[at] = replace(part, line=changed) if isinstance(part, Passage) else changed

    for n in range(1, len(lines)):
        before, own = edges[n - 1], edges[n]
        # A minus sign may open a new statement, or a chain that the next line goes on with.
        is_head = any(after.opening == "relation" for after in edges[n + 1 : n + 2])
        subtracts = own.opening == "minus" and not own.states
        is_sure = subtracts and not is_head and _adjoins(_line(lines[n - 1][1]), _line(lines[n][1]))
        if own.opening == "operator" or is_sure or before.waits and own.opening != "relation":
            for half, said in ((n - 1, "goes on below"), (n, "starts above")):
                line = _line(lines[half][1])
                change(
                    half,
                    error=line.error or UnsupportedError(f"this expression {said}: {MEND}", line.text.span()),
                )
        elif subtracts and isinstance(lines[n][1], Passage):
            change(n - 1, may_go_on=True)
            if is_head:
                change(n + 1, may_go_on=True)
    return found


def _adjoins(before: Line, line: Line) -> bool:
    """Whether it is to be checked, no paragraph fits between the two, and no words announce it."""
    if line.prose[0].rstrip().endswith((":", "：")):
        return False
    end = len(before.text.value)
    above, below = before.text.span(end, end).position, line.text.span().position
    return line.skip is None and above.cell == below.cell and below.line - above.line <= _MAX_GAP


def _line(part: Line | Passage) -> Line:
    return part.line if isinstance(part, Passage) else part


def _edges(part: Line | Passage) -> Edges:
    text = _line(part).text
    if isinstance(part, Passage) or is_latex(text):
        from derivcheck.discourse.displays import display

        return display.edges(replace(text, value=_DELIMITER.sub(" ", text.value)))
    written = text.value.strip()
    states, waits = any(sign in written for sign in (*_RELATIONS, " in ")), written.endswith(_OPERATORS)
    if written.startswith(_OPERATORS):
        return Edges("minus" if written[0] == "-" else "operator", states, waits)
    return Edges("relation" if written.startswith(_RELATIONS) else None, states, waits)
