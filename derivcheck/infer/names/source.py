r"""Writes parsed LaTeX out again, without macros or decoration, as a spelling for `latex:`.

`{\bf w}_{\rm ML}` becomes `\mathbf{w}_{\text{ML}}`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivcheck.syntax.latex.nodes import Integral
from derivcheck.syntax.latex.pieces import Piece

_FONTS = {"bold": r"\mathbf", "script": r"\mathcal", "blackboard": r"\mathbb", "fraktur": r"\mathfrak"}
_BRACKET = re.compile(r"\\[a-zA-Z]+|\\?.")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")


def source(pieces: Sequence[Piece]) -> str:
    text = ""
    for written in map(_piece, pieces):
        text += " " * bool(written[:1].isalpha() and _ENDS_IN_COMMAND.search(text)) + written
    return text


def _piece(piece: Piece) -> str:
    if isinstance(piece, Integral):
        return f"\\int{_scripts(piece)} {source(piece.integrand)} d{source([piece.variable])}"
    text = _base(piece)
    for accent in piece.accents:
        text = f"\\{accent}{{{text}}}"
    return text + _scripts(piece)


def _base(piece: Piece) -> str:
    if piece.kind == "word":
        return f"\\text{{{piece.text}}}"
    if piece.kind == "environment":
        return f"\\begin{{{piece.text}}}{source(piece.content)}\\end{{{piece.text}}}"
    if piece.kind == "fence":
        opening, *closing = _BRACKET.findall(piece.text)
        return f"{opening}{' ' * opening[-1].isalpha()}{source(piece.content)}{''.join(closing)}"
    text = piece.text + "".join(f"{{{source(part)}}}" for part in piece.parts)
    return f"{_FONTS[piece.font]}{{{text}}}" if piece.font in _FONTS else text


def _scripts(piece: Piece) -> str:
    return "".join(
        "'" if each.text == "'" else f"{each.text}{{{source(each.content)}}}" for each in piece.scripts
    )
