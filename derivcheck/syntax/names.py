"""One spelling for each name, however it was typed: `σ` is `sigma`, and `ŷ` is `y_hat`."""

from __future__ import annotations

import unicodedata

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau"
_LETTERS = dict(zip(f"{_LOWER} upsilon phi chi psi omega".split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK = _LETTERS | {name.title(): letter.upper() for name, letter in _LETTERS.items()}
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}

_SPELLED = str.maketrans({letter: name for name, letter in GREEK.items()} | {"ς": "sigma"})
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()}


def canonical(name: str) -> str:
    if name.isascii():
        return name
    # ℓ would otherwise fold into l, and authors use the two side by side.
    stem, separator, rest = unicodedata.normalize("NFKD", name.replace("ℓ", "ell")).partition("_")
    if len(stem) == 2 and stem[1] in _ACCENT_NAMES:
        stem = f"{stem[0]}_{_ACCENT_NAMES[stem[1]]}"
    return unicodedata.normalize("NFC", stem + separator + rest).translate(_SPELLED)
