r"""Sums over data that leave their index out, as in statistics.

`\sum x (y - \bar y)` is `\sum x_i (y_i - \bar y)`. With a letter that may be data or not, nothing is added.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.nodes import Choice, Juxtaposition, Script, Symbol, Word
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, spelled, split_at

_DATA = ("x", "y")
_CONSTANTS = ("a", "b", "c", "m", r"\mu")
_WEIGHTS = ("w", r"\theta", r"\alpha", r"\beta")
_ENDS = symbols.SIGNS | symbols.RELATIONS | {r"\sum", ",", "/"}


def with_data_indexed(pieces: Sequence[Piece]) -> Pieces:
    row = list(pieces)
    for at in [at for at, piece in enumerate(row) if piece.symbol == r"\sum" and not piece.scripts]:
        end = next((n for n in range(at + 1, len(row)) if row[n].symbol in _ENDS), len(row))
        summand = list(everything_in(row[at + 1 : end]))
        # A weight is a constant only in a residual: alone beside `x` it may have entries too.
        is_residual = {*_DATA} <= {piece.symbol for piece in summand}
        is_residual &= any(piece.symbol == "-" for piece in summand)
        if all(_is_plain(piece) or is_residual and piece.symbol in _WEIGHTS for piece in summand):
            row[at + 1 : end] = _indexed(row[at + 1 : end])
    return tuple(row)


def with_pairs_indexed(pieces: list[Piece]) -> list[Piece]:
    r"""`\sum_{(x, y) \in D} x y` and `\sum_{(x_i, y_i) \in D} x_i y_i` as `\sum_{i \in D} x_i y_i`."""
    row = list(pieces)
    for at, piece in enumerate(row):
        lower = piece.script("_") if piece.symbol in (r"\sum", r"\prod") else None
        if not (
            lower
            and len(piece.scripts) == 1
            and len(lower.content) == 3
            and lower.content[1].symbol == r"\in"
        ):
            continue
        pair, sign, members = lower.content
        cells = split_at(pair.content, ",") if pair.is_fence("()") else []
        if [[each.symbol for each in cell] for cell in cells] != [["x"], ["y"]]:
            continue
        end = next((n for n in range(at + 1, len(row)) if row[n].symbol in _ENDS - {"/"}), len(row))
        written = list(everything_in(row[at + 1 : end]))
        if any(isinstance(each, Choice) for each in written):
            continue
        indices = {
            each for each in everything_in(pair.content) if each.is_letter and each.symbol not in _DATA
        }
        if not indices and not any(
            each.symbol == "i" or _is_datum(each) and each.script("_") for each in written
        ):
            row[at + 1 : end] = _indexed(row[at + 1 : end])
            indices = {Symbol("i", pair.start, pair.end)}
        if len(indices) == 1:
            row[at] = piece.but(scripts=(lower.but(parts=(Juxtaposition([*indices, sign, members]),)),))
    return row


def subscripted(pieces: Sequence[Piece]) -> set[str]:
    """The usual indices of samples that stand in their subscripts."""
    lowers = (each.content for each in everything_in(pieces) if each.symbol == "_")
    return {each.symbol for lower in lowers for each in lower} & {"i", "j", "k"}


def _is_datum(piece: Piece) -> bool:
    return piece.symbol in _DATA and "bar" not in piece.accents


def _is_plain(piece: Piece) -> bool:
    if piece.is_letter:
        if piece.symbol in _DATA and piece.script("_"):
            return False
        return not piece.font and (piece.symbol in _DATA + _CONSTANTS or "bar" in piece.accents)
    if piece.symbol == "_":
        return spelled(piece.content).isdecimal()
    is_arithmetic = piece.symbol in symbols.SIGNS | {
        "^",
        r"\cdot",
        r"\frac",
        r"\log",
        r"\ln",
    } or piece.is_fence("()", "[]")
    return not isinstance(piece, Choice) and (is_arithmetic or piece.is_digit)


def _indexed(row: Sequence[Piece]) -> Juxtaposition:
    return Juxtaposition(map(_entry, row))


def _entry(piece: Piece) -> Piece:
    scripts = tuple(_indexed(piece.scripts))
    if _is_datum(piece):
        index = Juxtaposition([Symbol("i", piece.end, piece.end)])
        scripts = (Script("_", piece.end, piece.end, parts=(index,)), *scripts)
    if isinstance(piece, Word):
        return piece
    return piece.but(parts=tuple(map(_indexed, piece.parts)), scripts=scripts)
