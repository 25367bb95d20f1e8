r"""The names that letters spell, with accents and labels: `\hat y` is `y_hat`, and `k'` is `k_prime`."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in
from derivcheck.syntax.names import canonical

ROOT, INVERSE_ROOT = "root", "invroot"
_MARKS = {"'": "prime", "*": "star", r"\star": "star"}


def stem(piece: Piece) -> str:
    """The name of a letter, word or command, with its accents."""
    if piece.kind == "word":
        base = "_".join(piece.text.replace("\\", "").replace("-", " ").replace("#", "num ").split())
    else:
        base = "" if piece.parts else piece.symbol.removeprefix("\\")
    if not base.isidentifier():
        return ""
    return canonical("_".join((base, *piece.accents)) if piece.accents else base)


def index_name(piece: Piece) -> str:
    """The name that a sum binds by `k`, `k'` or `k_1`; nothing if it is none of these."""
    scripts = sorted(piece.scripts, key=lambda script: script.text != "_")
    labels = [label(script.content or (script,)) for script in scripts if script.text != "^"]
    fits = piece.is_letter and all(labels) and len(labels) == len(piece.scripts)
    return "_".join((stem(piece), *labels)) if fits else ""


def label(pieces: Sequence[Piece]) -> str:
    """A script read as part of a name, or nothing if it cannot be one."""
    if len(pieces) == 1 and pieces[0].is_fence("()", "[]") and not pieces[0].scripts:
        return label(pieces[0].content)
    parts = [piece.text if piece.is_digit else _MARKS.get(piece.symbol) or stem(piece) for piece in pieces]
    return "".join(parts) if all(parts) and not any(piece.scripts for piece in pieces) else ""


def root_label(power: Pieces) -> str:
    """The word for a power of 1/2 or -1/2, and nothing for any other."""
    text = "".join(piece.text for piece in everything_in(power))
    is_half = text.removeprefix("-") in ("1/2", r"\frac12", "0.5")
    return (INVERSE_ROOT if text.startswith("-") else ROOT) if is_half else ""
