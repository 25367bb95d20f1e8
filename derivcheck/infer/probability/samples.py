r"""Recognises the line by which notes say that their samples are independent.

It is `p(X | w) = \prod_i p(x_i | w)`, or the same under a logarithm.
"""

from __future__ import annotations

from derivcheck.elaborate.latex import events
from derivcheck.infer.probability.usage import PROBABILITIES, function_at
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, spelled

_PRODUCTS = (("", "prod"), ("log", "sumlog"), ("log", "logprod"))


def multiplies_samples(left: Pieces, right: Pieces) -> bool:
    if not (left[1:] and right[2:]):
        return False
    whole, sample = (events.law_at(row, len(row) - 2) for row in (left, right))
    if not (
        whole and sample and whole.own and whole.head == sample.head and stem(whole.head) in PROBABILITIES
    ):
        return False
    operators = _operators(left[:-2]), _operators(right[:-2])
    index = events.indices_in([piece for piece in right[:-2] if piece.scripts])
    ours, theirs = (
        [[stem(cell[0]).lower() for cell in cells if cell] for cells in (law.own, law.given, law.after)]
        for law in (whole, sample)
    )
    is_each = all(index & events.indices_in(cell) for cell in sample.own)
    is_all = not any(
        index & events.indices_in(cell) and "_to_" not in events.name_of(cell) for cell in whole.own
    )
    return operators in _PRODUCTS and ours == theirs and is_each and is_all


def _operators(row: Pieces) -> str:
    """`log`, `sum` and `prod`, in their order."""
    if not row:
        return ""
    if (length := function_at(row, 0)) and "exp" not in spelled(row[:length]):
        return "log" + _operators(row[length:])
    return row[0].text.lstrip("\\") + _operators(row[1:])
