r"""Finds the notes that type the letter `\Sigma` for a sum.

In `\Sigma (x_i - m) = \Sigma x_i - n m`, `i` stands only after a `\Sigma`.
In `\Sigma v_i = c v_i` it does not.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.data_sums import subscripted
from derivcheck.syntax.latex.nodes import Juxtaposition
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at


def are_sums(formulas: Sequence[Sequence[Pieces]]) -> bool:
    """Of formulas by their sides: whether each `\\Sigma` stands before entries whose index only it binds."""
    having = [
        sides for sides in formulas if any(_is_sigma(each) for row in sides for each in everything_in(row))
    ]
    for sides in having:
        summands: list[Pieces] = []
        rest = [piece for row in sides for piece in _outside(row, summands)]
        indices = list(map(subscripted, summands))
        if not (indices and all(indices)) or subscripted(rest) & set().union(*indices):
            return False
    return bool(having)


def with_sums(row: Pieces) -> Pieces:
    return Juxtaposition(
        each.but(text=r"\sum")
        if _is_sigma(each)
        else each.but(parts=tuple(map(with_sums, each.parts)) if each.kind != "word" else None)
        for each in row
    )


def _is_sigma(piece: Piece) -> bool:
    return piece.symbol == r"\Sigma"


def _outside(row: Pieces, summands: list[Pieces]) -> list[Piece]:
    """What no sum reaches. What each `\\Sigma` does goes to `summands`."""
    found: list[Piece] = []
    for term in split_at(row, *symbols.SIGNS):
        at = next(
            (at for at, each in enumerate(term) if _is_sigma(each) or each.symbol == r"\sum"), len(term)
        )
        for place in (place for place, each in enumerate(term) if _is_sigma(each)):
            is_plain = not (term[place].font or term[place].accents or term[place].script("^"))
            summands.append(term[place + 1 :] if is_plain else ())
        for each in term[:at]:
            found += each.scripts
            found += [one for part in each.parts if each.kind != "word" for one in _outside(part, summands)]
    return found
