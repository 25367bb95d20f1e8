r"""How some notes arrange the derivative of one array by another.

Their prose may say so. The order of a chain rule shows it too: `dL/dy · dy/dx` fits only the numerator
layout, and `dy/dx · dL/dy` only the denominator one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from derivcheck.elaborate.latex.chains import SCHEMATIC
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.sides import chains_of, differentiates, row_of
from derivcheck.infer.facts import Fact
from derivcheck.infer.outline import Outline, Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, everything_in, span_of

_SAID = re.compile(
    r"(?P<numerator>numerator[- ](?:layout|convention)|分子布局)"
    r"|(?P<denominator>denominator[- ](?:layout|convention)|分母布局)",
    re.I,
)


def of_notes(outline: Outline) -> Fact | None:
    """Where the prose names both layouts, the chain rules decide.

    By themselves they do not show the numerator layout, since authors who write gradients as columns keep
    its order all the same: that is the schematic layout.
    """
    displays = [each for each in outline.formulas if each.passage]
    said = {
        str(found.lastgroup): Evidence("the text says so", each.text.span())
        for each in displays
        for text in (*(each.passage.line.prose if each.passage else ()), each.text.value)
        for found in _SAID.finditer(text)
    }
    if len(said) == 1:
        return Fact("layout", "", *said.popitem())
    shown = of_chain_rules(displays)
    return shown if shown and (said or shown.value == "denominator") else _schematic(displays)


def _schematic(formulas: Iterable[Written]) -> Fact | None:
    for formula in formulas:
        for side in (side for chain in chains_of(formula) for side in chain.sides):
            found = list(filter(_is_derivative, everything_in(row_of(side))))
            if found[1:]:
                where = span_of(formula.text, found)
                return Fact("layout", "", SCHEMATIC, Evidence("the notes write chain rules", where))
    return None


def of_chain_rules(formulas: Iterable[Written]) -> Fact | None:
    found = [fact for each in formulas for fact in _orders(each)]
    commonest = [layout for layout, _ in Counter(fact.value for fact in found).most_common(1)]
    return next((fact for fact in found if fact.value in commonest), None)


def _orders(formula: Written) -> Iterator[Fact]:
    for side in (side for chain in chains_of(formula) for side in chain.sides):
        factors = [piece for piece in row_of(side) if piece.symbol not in symbols.TIMES]
        for left, right in pairwise(factors):
            if _is_derivative(left) and _is_derivative(right):
                reason = Evidence("a chain rule is in this order", span_of(formula.text, (left, right)))
                if _meet(left, right):
                    yield Fact("layout", "", "numerator", reason)
                elif _meet(right, left):
                    yield Fact("layout", "", "denominator", reason)


def _is_derivative(piece: Piece) -> bool:
    return piece.symbol == r"\frac" and not piece.scripts and differentiates((piece,))


def _meet(outer: Piece, inner: Piece) -> bool:
    """Whether the first is by what the second is of, and that is no entry."""
    below, above = outer.parts[1][1:], inner.parts[0][1:]
    return len(below) == 1 and below == above and (below[0].font == "bold" or not below[0].script("_"))
