r"""The probability of a whole data set, as that of one sample and the range of the samples.

`p(y | X, w)` beside `\prod_{i=1}^n` and `y_i` is the product of the `p(y_i | x_i, w)` for `i` from 1 to `n`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derivcheck.infer.definitions.densities.calls import (
    Probability,
    index_letter,
    index_of,
    is_parameter,
    rows_in,
    variable_of,
    variables,
)
from derivcheck.infer.definitions.densities.wording import parsed
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at

_RANGE = re.compile(r"1\.\.[A-Za-z]|0\.\.[A-Za-z]-1")
_COUNTED = re.compile(r"\b([ijkn])\s*=\s*1\s*,[\s2,]*(?:\\[lc]?dots|\.\.\.)[\s,]*([A-Za-z])\b")
_INPUTS = ("x", "X", "Z", "Phi")
_OPERATORS = (r"\sum", r"\prod", r"\Pi")


@dataclass(frozen=True)
class Samples:
    """`members` are the letters that have one index, with it."""

    members: dict[str, Piece]
    first: str
    last: str

    @property
    def index(self) -> Piece:
        return next(iter(self.members.values())).scripts[0]

    @property
    def limits(self) -> str:
        letter = index_letter(self.index)
        return f"_{{{letter}={self.first}}}^{{{self.last}}}" if self.last else f"_{{{letter}}}"

    def member(self, cell: Pieces) -> Piece | None:
        r"""The sample of `x`, `X`, `x_{1:n}` or `x_1, \dots, x_n`."""
        first, lower = cell[0], cell[0].script("_")
        is_run = has(cell, [","]) and spelled(lower.content if lower else ()) == self.first
        is_run = is_run and source(cell[-1].scripts[0].content if cell[-1].scripts else ()) == self.last
        is_run |= (
            len(cell) == 1 and lower is not None and spelled(lower.content) == f"{self.first}:{self.last}"
        )
        is_whole = is_run or len(cell) == 1 and not first.scripts
        return self.members.get(stem(first).lower(), self.members.get(stem(first))) if is_whole else None


def samples_in(row: Pieces) -> Iterator[Samples]:
    """Those of each sum and product that runs over all values of an index. It may have no limits."""
    for part in rows_in(row):
        for at, operator in enumerate(part):
            if operator.symbol not in _OPERATORS:
                continue
            lower, upper = (each.content if each else () for each in map(operator.script, "_^"))
            letter, first, *_ = (*map(spelled, split_at(lower, "=")), "")
            members = _numbered(part[at + 1 :], letter or "i")
            if members and (_RANGE.fullmatch(f"{first}..{spelled(upper)}") or not (first or upper)):
                yield Samples(members, first, spelled(upper))


def listed_in(formula: Written, row: Pieces) -> Iterator[Samples]:
    r"""Those of `x_1, \dots, x_n`, and of a formula that ends in `i = 1, \dots, n`."""
    if (found := _COUNTED.search(formula.text.value)) and (members := _numbered(row, found[1])):
        yield Samples(members, "1", found[2])
    elif any(each.symbol == symbols.DOTS for each in everything_in(row)):
        numbered = [
            (each, index_letter(script), script) for each in variables(row) for script in each.scripts[:1]
        ]
        firsts = {stem(each) for each, count, _ in numbered if count == "1"}
        for last in "nNmM":
            ends = [
                (each, script) for each, count, script in numbered if count == last and stem(each) in firsts
            ]
            if ends:
                index = parsed(formula, "x_i" if ends[0][1].text == "_" else "x^{(i)}")[0].scripts
                yield Samples({stem(each): each.but(scripts=index) for each, _ in ends}, "1", last)


def _numbered(row: Pieces, letter: str) -> dict[str, Piece]:
    numbered = ((each, index_of(each)) for each in variables(row))
    return {
        stem(each): each.but(scripts=(index,))
        for each, index in numbered
        if index and index_letter(index) == letter
    }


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
    return variable is not None and (is_parameter(stem(variable)) or stem(variable) not in _INPUTS)


def call(head: Piece, own: Sequence[Piece], given: Sequence[Pieces]) -> str:
    cells = ", ".join(source([each]) for each in own), ", ".join(map(source, given))
    return f"{source([head])}(" + r" \mid ".join(filter(None, cells)) + ")"
