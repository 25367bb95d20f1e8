r"""Writes out an objective that takes a distribution, with the arguments that a later line gives it.

After `L(\theta, q) = E_q[\log p(x, z | \theta) - \log q(z)]`, `L(\theta_0, q')` is that mean at those
two. No function of the language takes a distribution, so they are put into the LaTeX.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import BARS, name_of
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Juxtaposition
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at


def form(call: Pieces) -> tuple[str, ...]:
    """Its name and the letters of its arguments. Nothing unless it is a call of single names."""
    arguments = _arguments(call) if len(call) == 2 and call[1].is_fence("()", "[]") else []
    is_plain = arguments and all(len(cell) == 1 and name_of(cell) for cell in (call[:1], *arguments))
    return (name_of(call[:1]), *(stem(cell[0]) for cell in arguments)) if is_plain else ()


def _arguments(call: Pieces) -> list[Pieces]:
    return [cell for part in split_at(call[1].content, ";", *BARS) for cell in events.cells(part)]


def written_out(call: Pieces, head: Pieces, sides: Sequence[Pieces], rows: Sequence[Pieces]) -> Pieces:
    """Of the `sides` that equal the `head`, the one that looks most like the `rows` around the call."""
    pairs = zip(_arguments(head), _arguments(call), strict=True)
    changes = {name_of(old): new[0] for old, new in pairs if name_of(old) != name_of(new)}
    letters = {stem(piece) for piece in changes.values()}
    known = events.letters_in([piece for row in rows for piece in row])

    def fits(side: Pieces) -> bool:
        pieces = list(everything_in(side))
        limits = events.indices_in([piece for piece in pieces if piece.symbol in (r"\sum", r"\prod")])
        # A `q_i` is a part of `q`, and would be left as it is.
        is_whole = all(name_of((piece,)) in changes for piece in pieces if stem(piece) in letters)
        return is_whole and {each for each in limits if each in "ijnN"} <= known and not form(side)

    ranked = sorted(filter(fits, sides), key=lambda side: len(events.letters_in(side) - known))
    return tuple(_replaced(ranked[0], changes)) if ranked else ()


def _replaced(row: Pieces, changes: Mapping[str, Piece]) -> Iterator[Piece]:
    for piece in row:
        if new := changes.get(name_of((piece,))):
            yield new
        elif piece.kind == "word":
            yield piece
        else:
            parts = tuple(Juxtaposition(_replaced(part, changes)) for part in piece.parts)
            yield piece.but(parts=parts, scripts=tuple(_replaced(piece.scripts, changes)))
