r"""Named distributions and the functions that go with them.

`\mathrm{Gamma}(x \mid a, b)` is `pdf(x, gamma(a, b))`, and `\mathrm{Gamma}(a, b)` is the distribution itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at, words_at
from derivcheck.elaborate.latex.rules import calls, scripts
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import Piece, split_at
from derivcheck.syntax.tree import Node
from derivcheck.terms.distributions import LAWS, Law

_BY_WORD = {word: law for law in LAWS.values() for word in (law.name, *law.spellings)}
# As R calls the densities. Its `dnorm` has a standard deviation.
_OF_R = {f"d{word}": _BY_WORD[word] for word in ("gamma", "beta", "pois", "binom", "exp", "unif")}
_BY_LETTER = {(r"\Gamma", ""): "gamma", ("G", "script"): "gamma", ("U", "script"): "uniform"}
_LONGEST = max(map(len, _BY_WORD))
_BARS = (";", r"\mid")


def law_at(row: Sequence[Piece], at: int, *, expected: bool = False) -> tuple[Law, int] | None:
    r"""The distribution whose name starts there and has its brackets, and how many pieces the name takes.

    `\mathrm{Exp}(x)` is the function, unless a distribution is `expected`.
    """
    first = row[at]
    if not (first.is_letter or first.kind == "word"):
        return None
    *_, word = islice(words_at(row, at), _LONGEST)
    fence = row[at + word.length] if row[at + word.length :] else None
    if fence is None or not fence.is_fence("()", "[]") or word.last.scripts or word.last.accents:
        return None
    if word.length == 1 and first.kind != "word":
        law = LAWS.get(_BY_LETTER.get((first.symbol, first.font), ""))
    else:
        is_name = first.kind == "word" or (word.length > 2 and word.name.istitle())  # `bin` is b·i·n
        law = _BY_WORD.get(word.name.lower(), _OF_R.get(word.name)) if is_name else None
    if law is None:
        return None
    *values, given = (split_at(part, ",") for part in split_at(fence.content, *_BARS))
    if law.domain == "simplex":  # Its vectors may be listed.
        fits = len(values) <= 1
    elif values:
        fits = list(map(len, values)) == [1] and len(given) == len(law.parameters)
    else:  # `\Gamma(a, x)` is the incomplete gamma function.
        is_function = first.symbol == r"\Gamma" or (word.name.lower() == "exp" and not expected)
        fits = len(given) == len(law.parameters) and not is_function
    return (law, word.length) if fits else None


def read(cursor: Cursor, start: int) -> Node | None:
    """A declared name hides them all."""
    context, first = cursor.context, cursor.pieces[start]
    found = law_at(cursor.pieces, start)
    if found is None and first.text not in (r"\psi", r"\Psi", "B"):
        return None
    name, length = name_at(context, cursor.pieces, start), found[1] if found else 1
    if name and name.length >= length and context.knows(name.name):
        return None
    if found is None:
        return _function(cursor, first)
    cursor.at = start + length
    law, fence = found[0], cursor.take()
    span = context.span(first, fence)
    parts = [calls.arguments(cursor, part, fence) for part in split_at(fence.content, *_BARS)]
    if law.domain == "simplex":
        parts = [(tree.Items(part, span=span),) if part[1:] else part for part in parts]
    node: Node = tree.Call(tree.Name(law.name, span=context.span(first)), parts[-1], span=span)
    if parts[1:]:
        node = context.call("pdf", *parts[0], node, span=span)
    return scripts.apply(cursor, node, fence, first.start)


def _function(cursor: Cursor, piece: Piece) -> Node | None:
    r"""`\psi(x)`, `\psi_1(x)` and `B(a, b)`."""
    fence = cursor.peek()
    if fence is None or piece.accents or not calls.sees_brackets(cursor, "()"):
        return None
    if piece.text == "B":
        name = "" if piece.scripts or split_at(fence.content, ",", *_BARS)[2:] else "betafn"
    elif lower := piece.script("_"):
        name = {"0": "digamma", "1": "trigamma"}.get("".join(each.text for each in lower.content), "")
        piece = piece.without(lower)
    else:
        name = "digamma"
    return calls.call(cursor, calls.builtin(cursor.context, name, piece), piece, None) if name else None
