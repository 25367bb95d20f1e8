"""Tells inline maths that its author set as a display, on a line of its own:

    Expanding the square:
    $(x+y)^2 = x^2 + 2xy + y^2$

from inline maths that a wrapped sentence happens to leave alone on a line.
"""

from __future__ import annotations

import re

from derivcheck import lexicon
from derivcheck.sources.notes.unseen import RELATION

# What may share the line: spacing, centring, emphasis, punctuation, a number or a comment.
_DRESS = (
    r"[\s>*_{}~]|&\w+;|<!--.*?-->|\{/\*.*?\*/\}|</?(?!t[dh]\b)[a-z][^<>]*>|\\(?:begin|end)\{(?:center|quote|flush\w+)\}"
    r"|\\(?:noindent|indent|center(?:ing|line)|q?quad|hfill|newline|par|pause|[Ll]arge|small|[hv]space\*?\{[^{}]*\})"
)
_BEFORE = re.compile(rf"(?:{_DRESS})*+")
_ITEM = re.compile(
    r"[\s>]*(?:[-+*] |\(?(?:\d+|[A-Za-z]|[ivx]+)[.)] |\\item\b(?:<[^<>]*>)?(?:\[[^\[\]]*\])?|<li>)"
)
_AFTER = re.compile(rf"(?:{_DRESS}|[.,;。，]|\\\\(?:\[[^\[\]]*\])?|[(（][^()（）]*[)）]|#[\w-]+|%.*|\\$)*+")
_BREAKS_OFF = re.compile(
    r"(?:^|[.:!?。：$}>]|\\[])\\]|\\par|\\newline|^\s*(?:#|:::|!!!|===|```).*)[\s*_]*$|  $"
)
_SUPPOSES = re.compile(f"{lexicon.SUPPOSES_OR_SETS}[^.:,]*$", re.I)
_NAME = r"\\?[A-Za-z]+(?:_(?:\w|\{[^{}]*\}))?"
_VALUE = re.compile(rf"\s*{_NAME}\s*(?:{RELATION.pattern})\s*-?(?:[\d.]+|{_NAME})\s*(?:,.*)?")
_ROWS = re.compile(r"\s*(?:\\displaystyle\s*)?\\begin\{(?:align|gather|split|eqnarray|equation|multline)")
_HEADING = re.compile(r":\s*$|^\s*\\text\w*\{\s*(?:if|when|for|case)\b", re.I)
_CONTINUED = re.compile(rf"[\s>]*(?:\$|\\\()\s*(?:{RELATION.pattern})[^$\n]*?(?:\$|\\\)){_AFTER.pattern}")
_RUNS_ON = re.compile(r"[ \t>]*[a-z]{2,} ")
_OUR_COMMENT = re.compile(
    r"^[ \t>]*+(?:<!--|\{/\*) derivcheck(?:(?!derivcheck).)*?(?:-->|\*/\})\n", re.M | re.S
)
_NEARBY = 400
_LONGEST_LIST = 10_000


def is_display(value: str, start: int, end: int, formula: str, is_tex: bool) -> bool:
    """`start` and `end` take in the delimiters. Our own comments beside a display leave it one."""
    if _is_alone(value, start, end, formula, is_tex):
        return True
    if "\n" not in value[end : end + _NEARBY] or not _AFTER.fullmatch(value[end : value.index("\n", end)]):
        return False
    above, below = value[max(start - _LONGEST_LIST, 0) : start], value[end : end + _LONGEST_LIST]
    if "derivcheck" not in above and "derivcheck" not in below:
        return False
    above, below = (_OUR_COMMENT.sub("", part) for part in (above, below))
    return _is_alone(above + value[start:end] + below, len(above), len(above) + end - start, formula, is_tex)


def _is_alone(value: str, start: int, end: int, formula: str, is_tex: bool) -> bool:
    *above, before = value[max(start - _NEARBY, 0) : start].split("\n")
    after, _, below = value[end : end + _NEARBY].partition("\n")
    if _ROWS.match(formula) and not before.startswith("|"):
        return bool(RELATION.search(formula))
    if not _AFTER.fullmatch(after) or _HEADING.search(formula):
        return False
    if _CONTINUED.fullmatch(below.lstrip().partition("\n")[0]):  # it heads a chain, wherever it stands
        return True
    item = _ITEM.match(before)
    if not (_BEFORE.fullmatch(before, item.end() if item else 0) and RELATION.search(formula)):
        return False
    if item:
        return not (_VALUE.fullmatch(formula) or _lists_conditions(value, start) or _RUNS_ON.match(below))
    previous, following = re.sub(r"(?<!\\)%.*", "", above[-1]) if above else "", below.partition("\n")[0]
    opens_paragraph, ends_paragraph = not previous.strip(" \t>"), bool(_BEFORE.fullmatch(following))
    if formula.lstrip().startswith(r"\displaystyle") or before.strip(" \t>"):
        return True
    if _VALUE.fullmatch(formula):  # such as `n = 1`, which more often names a case than makes a claim
        return opens_paragraph and ends_paragraph
    runs_on = is_tex and not ends_paragraph and "\\\\" not in after  # TeX's authors break lines anywhere
    if opens_paragraph or _BREAKS_OFF.search(previous):
        return not (runs_on and previous.rstrip().endswith("."))
    return not (runs_on or _SUPPOSES.search(previous))


def _lists_conditions(value: str, start: int) -> bool:
    """Whether the words before a list, such as `Suppose that:` or `Define:`, make no claims of its items."""
    above = reversed(value[max(start - _LONGEST_LIST, 0) : start].split("\n")[:-1])
    prose = (line for line in above if line.strip() and not _ITEM.match(line) and "\\begin" not in line)
    return bool(_SUPPOSES.search(next(prose, "").rstrip(": ")))
