r"""Writes a definition anew, where the notes give it in another form than the one that is needed.

"$H(x) = 1$ if $x > 0$, and $0$ otherwise" becomes one formula with `cases`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derivcheck import lexicon
from derivcheck.infer.definitions.excerpts import extent
from derivcheck.infer.definitions.sides import chains_of, row_of
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex.pieces import Pieces, everything_in, spelled
from derivcheck.syntax.latex.typeset import Annotations, typeset
from derivcheck.text import InputError

_COMPARISON = re.compile(r"([^<>=]+?)(?:[<>]=?|\\[gl]eq?(?:slant)?\b|\\[gl]t\b)([^<>=]+)")
_LABELLED = re.compile(r"_\{y(?:_[in]|_\{[in]\}|\^\{\([in]\)\})\}(?=[\s&]*$)")
_MEANS = re.compile(rf"\s*{lexicon.STANDS_FOR}[\s:：]*")
# With the words before the first formula, which stands as a dollar sign.
_NAMES = re.compile(
    r".*(?:[Dd]enot(?:e|ing)\s*\$\s*(?:by|as|with)|[Ww]rit(?:e|ing)\s*\$\s*for|[Ll]et\s*\$\s*be"
    r"|[Dd]efin(?:e|ing)\s*\$\s*(?:as|to be)|[记令设]\s*\$\s*为|\$\s*记[为作])[\s:：]*",
    re.S,
)
_LOSS = re.compile(
    r"(?:(?:loss|cost|(?:loss|cost|error) function)(?: is)?|(?:损失|代价)函数[为是]?)[\s:：*]*$", re.I
)
_SLOPED = re.compile(r"\\partial\s*([LJEC]|\\ell|\\mathcal\s*\{L\})\s*\}")
_OPERATION = re.compile(
    r"(?<![_^]\{\w)(?<!\(\w)[-+/]|\\(?:frac|sum|prod|log|exp|cdot|\|)(?![a-z])|\^\{?(?:2|T|\\top)"
)
_COUNTS = frozenset("ijkmnN")  # under a brace these say how many, or where
_MAX_VERB = 40
_MAX_AHEAD = 4
_GAP = re.compile(r"[^.;。\n]{1,24}")  # a few words, in any language


def reworded(formulas: Sequence[Written]) -> Iterator[Written]:
    for at, formula in enumerate(formulas):
        others = (reword(formulas, at) for reword in (_with_cases, _with_meaning, _with_loss))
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
    gap = "" if first.passage else _between(first, second)
    if not (_MEANS.fullmatch(gap) or _NAMES.fullmatch(f"{first.prose[0][-_MAX_VERB:]}${gap}")):
        return first
    if not (_is_expression(first) and _is_expression(second)):
        return first
    # In "denote $a + b$ by $s$" the name comes second.
    name, body = sorted((first, second), key=lambda each: bool(_OPERATION.search(each.text.value)))
    if not (_MEANS.fullmatch(gap) or _OPERATION.search(body.text.value)):
        return first
    return _equation(first, name.text.value, body.text.value)


def _with_loss(formulas: Sequence[Written], at: int) -> Written:
    """What the text calls the loss, as the definition of what the next display differentiates."""
    formula = formulas[at]
    if not (_LOSS.search(formula.prose[0][-_MAX_VERB:]) and _OPERATION.search(formula.text.value)):
        return formula
    after = next((each.text.value for each in formulas[at + 1 : at + _MAX_AHEAD] if each.passage), "")
    found = _SLOPED.search(after)
    return _equation(formula, found[1], formula.text.value) if found and _is_expression(formula) else formula


def _is_expression(formula: Written) -> bool:
    return [len(chain.sides) for chain in chains_of(formula)] == [1]


def _equation(formula: Written, name: str, body: str) -> Written:
    return replace(formula, text=replace(formula.text, value=f"{name} = {body}"), passage=None)


def under_braces(formulas: Sequence[Written]) -> Iterator[Written]:
    r"""`\underbrace{a + b}_{s}` as `s = a + b`, said just before its formula."""
    for formula in (each for each in formulas if "brace" in each.text.value):
        found = Annotations()
        with suppress(InputError):
            typeset(formula.text, formula.macros.table, found)
        for part, label in found.braced:
            name = label[spelled(label[:1]) in ("=", ":=") :]
            if (
                (part[1:] or part and part[0].parts)
                and name
                and name[0].is_letter
                and name[0].symbol not in _COUNTS
            ):
                texts = (formula.text.value[slice(*_bounds(each))] for each in (name, part))
                yield replace(_equation(formula, *texts), place=formula.place - 1, whole=None)


def _bounds(pieces: Pieces) -> tuple[int, int]:
    return pieces[0].start, pieces[-1].end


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
