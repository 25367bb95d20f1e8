r"""Writes a definition anew, where the notes give it in another form than the one that is needed.

"$H(x) = 1$ if $x > 0$, and $0$ otherwise" becomes one formula with `cases`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derivcheck import lexicon
from derivcheck.infer.definitions.excerpts import extent
from derivcheck.infer.definitions.sides import chains_of, row_of
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex.pieces import Pieces, everything_in

_COMPARISON = re.compile(r"([^<>=]+?)(?:[<>]=?|\\[gl]eq?(?:slant)?\b|\\[gl]t\b)([^<>=]+)")
_LABELLED = re.compile(r"_\{y(?:_[in]|_\{[in]\}|\^\{\([in]\)\})\}(?=[\s&]*$)")
_MEANS = re.compile(rf"\s*{lexicon.STANDS_FOR}[\s:：]*")
_GAP = re.compile(r"[^.;。\n]{1,24}")  # a few words, in any language


def reworded(formulas: Sequence[Written]) -> Iterator[Written]:
    for at, formula in enumerate(formulas):
        others = (reword(formulas, at) for reword in (_with_cases, _with_meaning))
        yield _with_any_class(next((each for each in others if each is not formula), formula))


def _with_cases(formulas: Sequence[Written], at: int) -> Written:
    """The formula at that place, with the condition and the other value that follow it in the text."""
    first, run = formulas[at], _sentence(formulas[at : at + 4])
    head, _, value = first.text.value.partition("=")
    if len(run) < 3 or "(" not in head or not (compared := _compared(run[1])):
        return first
    again, _, other = run[2].rpartition("=")
    if again.strip() not in ("", head.strip()) or _compared(other) or compared[0] not in head:
        return first
    if run[3:] and _compared(run[3]) not in (None, compared):
        return first
    cases = rf"{head}= \begin{{cases}} {value} & {run[1]} \\ {other} & \text{{otherwise}} \end{{cases}}"
    return replace(first, text=replace(first.text, value=cases))


def _with_meaning(formulas: Sequence[Written], at: int) -> Written:
    """The formula at that place, as an equation if words such as "is defined as" join it to the next."""
    first, second = formulas[at], formulas[min(at + 1, len(formulas) - 1)]
    if first.passage or not _MEANS.fullmatch(_between(first, second)):
        return first
    if any(len(chain.sides) > 1 for each in (first, second) for chain in chains_of(each)):
        return first
    return replace(first, text=replace(first.text, value=f"{first.text.value} = {second.text.value}"))


def _with_any_class(formula: Written) -> Written:
    """What is said of the labelled class, as in `p_{y_i} = e^{s_{y_i}} / S`, is said of every class."""
    head, _, body = formula.text.value.partition("=")
    if not (found := _LABELLED.search(head)) or found[0] not in body:
        return formula
    used = set(re.sub(r"\\(?:begin|end)\{[^}]*\}|\\[a-zA-Z]+", "", formula.text.value))
    free = [f"_{letter}".ljust(len(found[0])) for letter in "kjl" if letter not in used]
    value = formula.text.value.replace(found[0], free[0]) if free else formula.text.value
    return replace(formula, text=replace(formula.text, value=value))


def with_denominator(formulas: Sequence[Written]) -> Iterator[Written]:
    r"""What `\Sigma` is short for in `e^{z_i} / \Sigma`: the sum in the last softmax before it."""
    found = None
    for formula in formulas:
        for below in _below_exponentials(formula):
            if below[0].symbol == r"\sum" and below[1:]:
                found = formula, extent(formula, below)
            elif found and any(piece.text == r"\Sigma" and not piece.script("_") for piece in below):
                source, (start, end) = found
                value = r"\Sigma =".ljust(start) + source.text.value[start:end]
                yield Written(replace(source.text, value=value), source.macros, source.place)
                found = None


def _below_exponentials(formula: Written) -> Iterator[Pieces]:
    rows = (row_of(side) for chain in chains_of(formula) for side in chain.sides)
    for piece in (piece for row in rows for piece in everything_in(row) if piece.symbol == r"\frac"):
        above, below = piece.parts
        powers = (each.symbol == r"\exp" or each.text == "e" and each.script("^") for each in above)
        if below and any(powers):
            yield below


def _sentence(formulas: Sequence[Written]) -> list[str]:
    """The first inline formulas, as far as only a few words lie between them."""
    found = [each.text.value for each in formulas[:1] if not each.passage]
    for one, other in pairwise(formulas if found else ()):
        if other.passage or not _GAP.fullmatch(_between(one, other)):
            break
        found.append(other.text.value)
    return found


def _between(one: Written, other: Written) -> str:
    """The text from one to the other. Nothing if they are in two files or cells."""
    if not (one.whole and other.whole and one.whole.text is other.whole.text):
        return ""
    return one.whole.text.value[one.whole.end : other.whole.start]


def _compared(text: str) -> tuple[str, str] | None:
    found = _COMPARISON.fullmatch(text)
    return (found[1].strip(), found[2].strip()) if found else None
