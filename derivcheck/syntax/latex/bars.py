r"""Settles what each bar of a row is, since authors write any of them for any other.

`p(x \lvert y)` has a plain bar, `\mid\mid w \mid\mid` is a norm, and `\left. f \right|_0` is `(f)|_0`.
"""

from __future__ import annotations

from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece

UNSEEN = r"\left."
# The font of an evaluation bar whose reach `\left.` has shown.
PAIRED = "paired"
_SIDED = {r"\lvert": "|", r"\rvert": "|", r"\lVert": r"\|", r"\rVert": r"\|"}
_DOUBTFUL = frozenset((*_SIDED, UNSEEN, r"\mid"))
_BEFORE_OPERAND = symbols.OPERATORS | symbols.RELATIONS | symbols.FUNCTION_COMMANDS | {"(", "[", "&", r"\\"}


def settled(pieces: list[Piece]) -> list[Piece]:
    if _DOUBTFUL.isdisjoint([piece.symbol for piece in pieces]):
        return pieces
    return _without_mids(_without_lone_sides(pieces))


def _without_lone_sides(pieces: list[Piece]) -> list[Piece]:
    """A left or right bar without a partner in its brackets is a plain one."""
    row: list[Piece] = []
    opened: list[int] = []

    def give_up(closing: str) -> None:
        while (
            opened and row[opened[-1]].symbol in _SIDED and symbols.BRACKETS[row[opened[-1]].text] != closing
        ):
            at = opened.pop()
            row[at] = row[at].but(text=_SIDED[row[at].text])

    for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
        if piece.symbol in symbols.BRACKETS or piece.symbol == UNSEEN:
            opened.append(len(row))
        elif piece.symbol in symbols.CLOSING:
            give_up(piece.symbol)
            top = row[opened[-1]].symbol if opened else ""
            if top == UNSEEN and piece.symbol == r"\rvert" and (after is None or after.symbol in ("_", "^")):
                row[opened[-1]] = row[opened[-1]].but(text="(")
                row.append(piece.but(text=")", end=piece.start))
                piece = piece.but(font=PAIRED)
            if top == UNSEEN and piece.symbol not in _SIDED:  # it closes a bracket from an earlier row
                opened.pop()
                give_up(piece.symbol)
                top = row[opened[-1]].symbol if opened else ""
            if piece.symbol in _SIDED and symbols.BRACKETS.get(top) != piece.symbol:
                piece = piece.but(text=_SIDED[piece.symbol])
            if opened and (top == UNSEEN or piece.symbol in symbols.CLOSING):
                opened.pop()
        row.append(piece)
    give_up("")
    kept: list[Piece] = []
    for before, piece in zip([None, *row], row, strict=False):
        if piece.symbol != UNSEEN:
            kept.append(
                piece.but(gap=max(piece.gap, before.gap)) if before and before.symbol == UNSEEN else piece
            )
    return kept


def _awaits_operand(row: list[Piece]) -> bool:
    last = next((piece for piece in reversed(row) if piece.symbol not in ("_", "^")), None)
    return last is None or last.symbol in _BEFORE_OPERAND | symbols.BIG_OPERATORS


def _without_mids(pieces: list[Piece]) -> list[Piece]:
    r"""`\mid` opens a pair of bars where an operand is due, and two in a row are a double bar."""
    row: list[Piece] = []
    unclosed = False
    for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
        if piece.symbol != r"\mid":
            row.append(piece)
        elif row and row[-1].symbol == r"\mid":
            row[-1] = row[-1].but(text=r"\|", end=piece.end)
        elif after and after.symbol == r"\mid":
            row.append(piece)
        elif after is None or after.symbol in ("&", r"\\"):
            row.append(piece.but(text="|") if unclosed else piece)
            unclosed = False
        elif unclosed or _awaits_operand(row) or after and after.symbol == "_":
            row.append(piece.but(text="|"))
            unclosed = not unclosed and not (after and after.symbol == "_")
        else:
            row.append(piece)
    return row
