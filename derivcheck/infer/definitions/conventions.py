"""What the words and the usual letters of some notes say of their loss and their layers."""

from __future__ import annotations

import re

from derivcheck.infer.outline import Outline

_MIXING = re.compile(r"soft-?max|normali[sz]|(?:batch|layer)[- ]?norm|convol|归一|标准化|卷积", re.I)
_LOSS = re.compile(r"(?:[LJEC]|ell|(?i:loss|cost|error))(?:_[a-zA-Z]{2,})*")
_PARTS = ("each", "nth", "hat", "bar", "tilde", "prime", "star", "bold", "bb", "index")


def is_loss(name: str) -> bool:
    r"""Whether it is a usual name of the whole loss: `L`, `\mathcal L`, `J_{MSE}` or `\text{Cost}`."""
    return bool(_LOSS.fullmatch(name)) and not any(part in _PARTS for part in name.split("_"))


def speaks_of_mixing(outline: Outline) -> bool:
    """Whether the notes name a layer in which an entry depends on the other entries too."""
    prose = (text for each in outline.formulas if each.passage for text in each.passage.line.prose)
    return any(map(_MIXING.search, (*prose, *(each.text.value for each in outline.formulas))))
