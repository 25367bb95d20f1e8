r"""Writes the definition of a loss out, where its author has cut it short.

`E = \sum_t E_t(y_t, p_t)` has the values `E_t`, and in `E_t = -y_t \log p_t` two vectors may meet.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from derivcheck.infer.definitions.excerpts import excerpt
from derivcheck.infer.definitions.pool import Equation
from derivcheck.infer.definitions.sides import chains_of, row_of, unapplied
from derivcheck.syntax.latex.pieces import Piece, everything_in, spelled

_LETTERS = ("L", "J", "E", "C", "l", r"\ell")
_LABEL = re.compile(r"(?<![\\a-zA-Z])[yt]\}?(?:[_^](?:\{[^{}]*\}|\w))*\s*(?=\\?(?:log|ln)\b)")


def is_term_of_loss(name: str) -> bool:
    return name in ("L_each", "J_each", "E_each", "C_each")


def written_out(equation: Equation, is_value: Callable[[str], bool]) -> Equation:
    """`is_value` says whether a name is used without arguments where the definition is needed."""
    if equation.head.pieces[0].text not in _LETTERS or equation.body.span.start < equation.head.span.start:
        return equation
    formula, span = equation.formula, equation.body.span
    body = list(span.source)
    for fence in _listings(equation, is_value):
        body[fence.start - span.start : fence.end - span.start] = " " * (fence.end - fence.start)
    if (text := _LABEL.sub(r"\g<0>\\cdot ", "".join(body))) == span.source:
        return equation
    whole = equation.written().text.value
    formula = replace(
        formula, text=replace(formula.text, value=whole[: span.start] + text + whole[span.end :])
    )
    match [chain.sides for chain in chains_of(formula)]:
        case [(head, new)] if not equation.logarithm:
            return replace(equation, formula=formula, head=head, body=new)
    return equation


def _listings(equation: Equation, is_value: Callable[[str], bool]) -> Iterator[Piece]:
    """The arguments of `E_t(y_t, p_t)`, if they have no other index than its own."""
    row = row_of(equation.body)
    for letter, fence in zip(row, row[1:], strict=False):
        if letter.is_letter and letter.scripts and unapplied((letter, fence)) == (letter,):
            own, inner = ({spelled(each.content) for each in _scripts(piece)} for piece in (letter, fence))
            names = equation.survey.names(excerpt(equation.formula, [letter]))
            if inner <= own and not fence.scripts and names and is_value(names[0]):
                yield fence


def _scripts(piece: Piece) -> Iterator[Piece]:
    return (script for each in everything_in([piece]) for script in each.scripts)
