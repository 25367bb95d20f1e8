r"""The arguments of environments, and the plainer environment that each comes down to.

`\begin{numcases}{|x| =} x & if $x > 0$ …` is read as `|x| = \begin{cases} x & \text{if $x > 0$} …`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from derivcheck.syntax.latex.arguments import Tokens
from derivcheck.syntax.latex.tokens import Token, source_of

# `l` is an optional position such as `[t]`. The other letters are those of `arguments.py`.
_SIGNATURES = {
    name: signature
    for signature, names in {
        "l": "aligned gathered lgathered rgathered",
        "lm": "alignedat array",
        "lo": "multlined",
        "m": "alignat xalignat xxalignat subarray numcases subnumcases",
        "om": "empheq IEEEeqnarray",
        "ooom": "IEEEeqnarraybox",
        "o": "dmath dgroup",
    }.items()
    for name in names.split()
}
_KINDS = dict.fromkeys(("numcases", "subnumcases"), "cases")
_TEXT_CASES = ("numcases", "subnumcases", "cases*", "dcases*", "rcases*", "drcases*")
_BRACE_ALONE = re.compile(r"\s*(\\empheq(big)?[lr]brace|\\[{}]|\\[lr]brace)?(\s|\\[,;: ]|\\q?quad)*")


class Opened(NamedTuple):
    """`before` and `after` are maths that the arguments put beside the rows."""

    kind: str
    before: Sequence[Token] = ()
    after: Sequence[Token] = ()


def opened(begin: Token, tokens: Tokens) -> Opened:
    """Takes the arguments, and leaves the rows to be read as maths."""
    name = begin.text[len(r"\begin{") : -1]
    kind = name.rstrip("*")
    signature = "l" if name.endswith("matrix*") else _SIGNATURES.get(kind, "")
    if signature.startswith("l") and re.match(r"\s*\[\s*[tbclr]\s*\]", source_of(tokens.ahead(6))):
        tokens.optional(begin)
    elif kind == "multlined":
        signature = ""
    arguments = [argument or [] for argument in tokens.arguments(signature.lstrip("l"), begin)]
    columns = [1] if name in _TEXT_CASES else []
    if kind.startswith("IEEE"):
        letters = re.findall("[lcrLCRstuvVhx]", source_of(arguments[-1]))
        columns = [at for at, letter in enumerate(letters) if letter in "stu"]
    if columns:
        rows = tokens.until(rf"\end{{{name}}}", begin, begin.text)
        tokens.push([*_with_text(rows, columns), tokens.last])
    if kind == "empheq":
        return Opened(kind, *(_option(arguments[0], side) for side in ("left", "right")))
    return Opened(_KINDS[kind], arguments[0]) if kind in _KINDS else Opened(kind)


def _split(tokens: Sequence[Token], marks: Collection[str]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each stretch up to a mark outside all braces and environments, and that mark."""
    stretch: list[Token] = []
    depth = 0
    for token in tokens:
        if token.text in marks and not depth:
            yield stretch, [token]
            stretch = []
        else:
            stretch.append(token)
            depth += token.text.startswith(("{", r"\begin{")) - token.text.startswith(("}", r"\end{"))
    yield stretch, []


def _with_text(rows: Sequence[Token], columns: Collection[int]) -> Iterator[Token]:
    column = 0
    for cell, mark in _split(rows, ("&", r"\\")):
        if column in columns and source_of(cell).strip():
            yield from (cell[0]._replace(text=text) for text in (r"\text", "{"))
            yield from (*cell, cell[-1]._replace(text="}"))
        else:
            yield from cell
        yield from mark
        column = column + 1 if source_of(mark) == "&" else 0


def _option(options: Sequence[Token], key: str) -> Sequence[Token]:
    """Its value, unless that is only a brace beside the rows."""
    for option, _ in _split(options, (",",)):
        name, _ = next(_split(option, ("=",)))
        value = option[len(name) + 1 :]
        bare = source_of([token for token in value if token.text not in ("{", "}")])
        if source_of(name).strip() == key and not _BRACE_ALONE.fullmatch(bare):
            return value
    return ()
