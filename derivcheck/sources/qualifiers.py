"""Finds the formulas that may restrict a display from outside it, as in `$$x^2 = 4$$ where $x = 2$`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derivcheck.sources.marks import Display, Inline, Mark
from derivcheck.text import Text

MAX_QUALIFIERS = 8

_LEADS = "[Tt]his|[Ii]t|which|that|but|is|holds?|valid|true|only|evaluated"
# With a capital, most of these open a sentence about the next display.
_WORDS = "[Ww]here|[Hh]ere|[Pp]rovided|for|with|when|whenever|if|at|assuming|given|as long as|such that"
_OPENING = re.compile(rf"[\s>,.(*_]*(?:(?:{_LEADS})\s+)*(?:(?:{_WORDS})\b|其中|当)")
_SENTENCE_END = re.compile(r"[.;?!]\s|。|\n[ \t>]*\n[ \t>]*(?=\w)")
_OWN_WORDS = re.compile(r"(?:\s|&|\\q?quad|\\begin\{[^{}]*\})*\\(?:text\w*|mbox)\s*\{([^{}]*)")
_COMMENT = re.compile(r"<!--.*?-->|(?<!\\)%.*?$", re.M | re.S)
_SUPPOSING = re.compile(
    r"\b(if|when\w*|for|suppos\w+|assum\w+|cases?|given|consider|provided|let|as long as)\b"
    r"(?! we (?!have|assume))|[当若设]|如果|对于",
    re.I,
)
_OTHERWISE = re.compile(
    r"\b(otherwise|else\w*|others?|remaining|if not|whereas|while)\b|否则|其[他它余]", re.I
)
_MAX_PROSE = 400
_MAX_CONTEXT = 2000  # with its comments


class Lead(NamedTuple):
    """The text that leads up to a display. It `turns` if it may open a case, perhaps the `contrary` one."""

    supposed: tuple[Text, ...]
    turns: bool
    contrary: bool


def lead_in(display: Display, preceding: Sequence[Mark]) -> Lead:
    """As in `If $i = j$, then`. It starts after the display before."""
    text, end = display.whole.text, display.whole.start
    near = [
        (mark, mark.whole)
        for mark in preceding
        if isinstance(mark, Display | Inline) and mark.whole and mark.whole.text is text
    ]
    start = max(end - _MAX_PROSE, 0, *(span.end for mark, span in near if isinstance(mark, Display)))
    prose = _COMMENT.sub(lambda comment: " " * len(comment[0]), text.value[start:end])
    contrary = bool(_OTHERWISE.search(prose))
    if not (contrary or _SUPPOSING.search(prose)):
        return Lead((), turns=False, contrary=False)
    sentences = (
        (mark, _SENTENCE_END.split(prose[: span.start - start])) for mark, span in near if span.start >= start
    )
    return Lead(tuple(mark.text for mark, said in sentences if _SUPPOSING.search(said[-1])), True, contrary)


def qualifiers(display: Display, following: Iterable[Mark]) -> Iterator[Display | Inline]:
    """The inline formulas of a clause that opens right after it, or a display that has only that opening."""
    text, end, opened = display.whole.text, display.whole.end, False
    for mark in (each for each in following if isinstance(each, Display | Inline)):
        if mark.whole is None or mark.whole.text is not text or mark.whole.start - end > _MAX_PROSE:
            return
        prose = _COMMENT.sub("", text.value[end : mark.whole.start])
        if isinstance(mark, Display):
            own = _OWN_WORDS.match(mark.text.value)
            if not opened and _OPENING.fullmatch((prose + (own[1] if own else "")).rstrip(" \t\n>:")):
                yield mark
            return
        opening = None if opened else _OPENING.match(prose)
        if not (opened or opening) or _SENTENCE_END.search(prose, opening.end() if opening else 0):
            return
        yield mark
        end, opened = mark.whole.end, True


def prose_around(display: Display, neighbours: Iterable[Mark]) -> tuple[str, str]:
    """The text before it and after it, as far as the next displays, without comments."""
    text, start, end = display.whole.text, display.whole.start, display.whole.end
    others = [mark.whole for mark in neighbours if isinstance(mark, Display) and mark.whole.text is text]
    first = max([start - _MAX_CONTEXT, 0, *(span.end for span in others if span.end <= start)])
    last = min([end + _MAX_PROSE, *(span.start for span in others if span.start >= end)])
    before, after = (_COMMENT.sub("", part) for part in (text.value[first:start], text.value[end:last]))
    # A comment may reach past either end.
    return before.rpartition("-->")[2][-_MAX_PROSE:], after.partition("<!--")[0]
