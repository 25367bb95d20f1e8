r"""Finds the notes that write one size with two letters.

Where `\sum_{k=1}^K e^{z_k}` and `\sum_{k=1}^N e^{z_k}` both recur, `N` is another spelling of `K`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from derivcheck.infer.names.habits import REDUCTIONS, holds, summed
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, spelled, split_at

_NO_SIZES = frozenset("ijklt")  # a sum up to one of these is a partial one


def second_letters(formulas: Sequence[Sequence[Piece]]) -> dict[str, str]:
    """Each with the first. A limit that stands only once may be a slip, and two in one formula differ."""
    limits: defaultdict[Pieces, Counter[str]] = defaultdict(Counter)
    for formula in formulas:
        for summand, limit in dict.fromkeys(_sums(formula)):
            limits[summand][limit] += 1
    recurring = ([limit for limit, count in each.items() if count > 1] for each in limits.values())
    pairs = dict.fromkeys(pair for each in recurring for pair in combinations(each, 2))
    written = [{piece.symbol for piece in everything_in(each)} for each in formulas] if pairs else []
    found = {second: first for first, second in pairs if not any({first, second} <= each for each in written)}
    return {second: first for second, first in found.items() if first not in found}


def _sums(formula: Sequence[Piece]) -> Iterator[tuple[Pieces, str]]:
    """The summand and the upper limit of each whose limit is a letter."""
    for row in (formula, *(part for piece in everything_in(formula) for part in piece.parts)):
        for at, piece in enumerate(row):
            upper = piece.script("^") if piece.symbol in REDUCTIONS else None
            limit = spelled(upper.content) if upper else ""
            if len(limit) == 1 and limit.isalpha() and limit not in _NO_SIZES:
                summand = split_at(row[at + 1 :], *symbols.SIGNS)[0]
                if holds(summand, [stem(index) for index in summed(piece)]):
                    yield summand, limit
