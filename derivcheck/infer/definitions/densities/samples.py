r"""The probability of a whole data set, as that of one sample and the range of the samples.

`p(y | X, w)` beside `\prod_{i=1}^n` and `y_i` is the product of the `p(y_i | x_i, w)` for `i` from 1 to `n`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivcheck.infer.definitions.densities.calls import (
    Probability,
    index_letter,
    index_of,
    is_parameter,
    rows_in,
    variable_of,
    variables,
)
from derivcheck.infer.names.source import source
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at

_RANGE = re.compile(r"1\.\.[A-Za-z]|0\.\.[A-Za-z]-1")
_OPERATORS = (r"\sum", r"\prod", r"\Pi")


class Samples(NamedTuple):
    """`members` are the letters that have the `index` under one sum or product."""

    index: Piece
    first: str
    last: str
    members: dict[str, Piece]

    @property
    def limits(self) -> str:
        return f"_{{{index_letter(self.index)}={self.first}}}^{{{self.last}}}"

    def member(self, cell: Pieces) -> Piece | None:
        r"""The sample of `x`, `X`, `x_{1:n}` or `x_1, \dots, x_n`."""
        first, lower = cell[0], cell[0].script("_")
        is_run = has(cell, [","]) and spelled(lower.content if lower else ()) == self.first
        is_run = is_run and source(cell[-1].scripts[0].content if cell[-1].scripts else ()) == self.last
        is_run |= (
            len(cell) == 1 and lower is not None and spelled(lower.content) == f"{self.first}:{self.last}"
        )
        is_whole = is_run or len(cell) == 1 and not first.scripts
        return self.members.get(stem(first).lower()) if is_whole else None


def samples_in(row: Pieces) -> Iterator[Samples]:
    """Those of each sum and product that runs over all values of an index."""
    for part in rows_in(row):
        for at, operator in enumerate(part):
            lower, upper = operator.script("_"), operator.script("^")
            if operator.symbol not in _OPERATORS or not (lower and upper):
                continue
            letter, first, *_ = (*map(spelled, split_at(lower.content, "=")), "")
            numbered = ((each, index_of(each)) for each in variables(part[at + 1 :]))
            own = [(each, index) for each, index in numbered if index and index_letter(index) == letter]
            if own and _RANGE.fullmatch(f"{first}..{spelled(upper.content)}"):
                members = {stem(each): each.but(scripts=(index,)) for each, index in own}
                yield Samples(own[0][1], first, spelled(upper.content), members)


def of_one(whole: Probability, samples: Samples) -> str:
    """The call for one sample, if all that it is of are the samples together."""
    own = [samples.member(cell) for cell in whole.own]
    if not all(own):
        return ""
    given = [(cell, None if is_parameter(stem(cell[0])) else samples.member(cell)) for cell in whole.given]
    if any(member is None and not _is_shared(cell) for cell, member in given):
        return ""
    return call(
        whole.head, list(filter(None, own)), [(member,) if member else cell for cell, member in given]
    )


def _is_shared(cell: Pieces) -> bool:
    variable = variable_of(cell)
    return variable is not None and is_parameter(stem(variable)) and not has(cell, [symbols.DOTS])


def call(head: Piece, own: Sequence[Piece], given: Sequence[Pieces]) -> str:
    cells = ", ".join(source([each]) for each in own), ", ".join(map(source, given))
    return f"{source([head])}(" + r" \mid ".join(filter(None, cells)) + ")"
