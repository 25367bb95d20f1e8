r"""Conditional means and variances under a stated law.

After `y = w x + \epsilon` with standard normal noise, `E[y | x, w]` is `w x`, and `Var[y | x, w]` is 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.infer.definitions.densities.calls import ANY_HEAD, Probability, rows_in, variables_in
from derivcheck.infer.names.source import source
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, split, split_at

_MEANS, _VARIANCES = ("E",), ("Var", "var")


class Moment(NamedTuple):
    is_mean: bool
    operand: Pieces
    given: list[Pieces]
    text: str


def moment(row: Pieces) -> Moment | None:
    """If a conditional one is all of the row."""
    if len(row) != 2 or stem(row[0]) not in _MEANS + _VARIANCES or row[0].scripts:
        return None
    operand, *given = split_at(row[1].content, *events.BARS) if row[1].is_fence(*events.BRACKETS) else [()]
    if not operand or len(given) != 1 or not all(cells := events.cells(given[0])):
        return None
    return Moment(stem(row[0]) in _MEANS, operand, cells, source((row[0], row[1].but(scripts=()))))


def moments(row: Pieces) -> Iterator[Moment]:
    return filter(None, (moment(pair) for each in rows_in(row) for pair in pairwise(each)))


def value(wanted: Moment, of_variable: Callable[[Probability], str], fixed: set[str]) -> str:
    """Of a sum of what is given or `fixed`, and of one variable at most, which `of_variable` looks up."""
    terms = split(wanted.operand, lambda piece: piece.symbol in symbols.SIGNS)
    known = Probability(ANY_HEAD, [], wanted.given).letters | fixed
    unknown = [term for term in terms if not variables_in(term) <= known or any(moments(term))]
    if not unknown:
        return source(wanted.operand) if wanted.is_mean else "0"
    if len(unknown) > 1 or len(unknown[0]) > 1:
        return ""
    own = of_variable(Probability(ANY_HEAD, unknown, wanted.given))
    if not (own and wanted.is_mean):
        return own
    return " ".join(f"({own})" if each is unknown[0][0] else source([each]) for each in wanted.operand)
