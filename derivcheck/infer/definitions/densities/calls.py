r"""Probabilities and their arguments as they are written, before any name has a type.

`p(y_i | x_i; w)` is of the variable `y` with the index `i`, and is given the letters `x` and `w`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.infer.definitions.sides import chains_of, row_of
from derivcheck.infer.names.habits import is_builtin, letters, run_at
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Symbol
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, spelled, split_at
from derivcheck.syntax.variation import CONSTANTS

DATA = "D"
TARGETS = ("y", "Y", "s", "t")
NOISE = ("epsilon", "varepsilon")
ANY_HEAD = Symbol("p", 0, 0)
_HEADS = ("p", "P", "Pr", "f", "q")
_INDICES = tuple("ijkmnt")
_NO_VARIABLES = ("e", "pi", "I", "N")


class Event(NamedTuple):
    """`z_i = k`. A plain `y` is its own value."""

    subject: Piece
    value: Pieces

    @property
    def letter(self) -> str:
        """`Y = y` is of `y`."""
        is_capital = self.subject.symbol.isupper() and self.value != (self.subject,)
        return stem(self.subject).lower() if is_capital else stem(self.subject)

    @property
    def sample(self) -> Piece | None:
        return index_of(self.subject)


def event_of(cell: Pieces) -> Event | None:
    subject, *values = split_at(cell, "=")
    is_plain = len(subject) == 1 and subject[0].is_letter and len(values) <= 1 and all(values)
    return Event(subject[0], values[0] if values else subject) if is_plain else None


@dataclass(frozen=True)
class Probability:
    """`given` are all the cells after a bar or a semicolon."""

    head: Piece
    own: Sequence[Pieces]
    given: Sequence[Pieces]
    text: str = ""

    @property
    def variable(self) -> Piece | None:
        return variable_of(self.own[0]) if len(self.own) == 1 else None

    @property
    def event(self) -> Event | None:
        return event_of(self.own[0]) if len(self.own) == 1 else None

    @property
    def values(self) -> set[str]:
        """The `k` of each `z = k`."""
        return {spelled(part) for cell in (*self.own, *self.given) for part in split_at(cell, "=")[1:]}

    @property
    def is_given_all(self) -> bool:
        """Whether it is given the inputs of all the samples, as `p(y | X)` is."""
        return not self.letters.isdisjoint(("X", "Z", "Phi"))

    @property
    def letters(self) -> set[str]:
        """Those that it is given."""
        found = ({each.letter} if (each := event_of(cell)) else variables_in(cell) for cell in self.given)
        return set[str]().union(*found)


def probability(row: Pieces, is_said: bool = False) -> Probability | None:
    """If that is all of the row. `f(x; r)` is any function, unless it `is_said` to be a density."""
    if len(row) != 2 or stem(row[0]) not in _HEADS or not row[1].is_fence("()") or row[0].script("'"):
        return None
    law, written = events.law(*row), source((row[0], row[1].but(scripts=())))
    own, given = list(law.own), [*law.given, *law.after]
    if not own or not all((*own, *given)) or stem(row[0]) == "f" and not (law.given or is_said):
        return None
    if stem(own[0][0]) == DATA:  # `p(D, w)` is often typed for `p(D; w)`
        own, given = own[:1], [*own[1:], *given]
    return Probability(law.head, own, given, written)


def probabilities(row: Pieces) -> Iterator[Probability]:
    return filter(None, (probability(each[at : at + 2]) for each in rows_in(row) for at in range(len(each))))


def rows_in(row: Pieces) -> Iterator[Pieces]:
    yield row
    yield from (part for piece in everything_in(row) if piece.kind != "word" for part in piece.parts)


def pieces_of(formula: Written) -> Pieces:
    return tuple(piece for chain in chains_of(formula) for side in chain.sides for piece in row_of(side))


def is_explicit(row: Pieces) -> bool:
    """Whether it is a formula in which no other probability, mean, divergence or `const` stands."""
    pieces = list(everything_in(row))
    is_averaged = any(each.symbol == r"\int" or stem(each) in ("E", "KL", "H", "Q") for each in pieces)
    is_loose = any(stem(each) in CONSTANTS for each in row[-1:])
    return bool(row) and not (is_loose or is_averaged or any(probabilities(row)))


def variable_of(cell: Pieces) -> Piece | None:
    """The `y` of `y` and of `Y = y`."""
    *names, value = split_at(cell, "=")
    is_value = len(value) == 1 and value[0].is_letter
    return value[0] if is_value and all(spelled(name) == value[0].text.upper() for name in names) else None


def index_of(piece: Piece) -> Piece | None:
    """The script that numbers a sample, as in `x_i` and `x^{(i)}`."""
    counting = (each for each in piece.scripts if each.text == "_" or bracketed(each))
    return next((each for each in counting if index_letter(each) in _INDICES), None)


def index_letter(script: Piece) -> str:
    return spelled(bracketed(script) or script.content)


def in_words(row: Pieces) -> set[int]:
    """The places of the letters that spell a function without its backslash."""
    runs = ((at, run_at(row, at)) for at in range(len(row)))
    words = (
        (at, end) for at, run in runs for end in (3, 2) if run[end - 1 :] and is_builtin(letters(run[:end]))
    )
    return {place for at, end in words for place in range(at, at + end)}


def variables(row: Pieces) -> Iterator[Piece]:
    """Its letters, but for indices, labels, constants and the names of functions."""
    words = in_words(row)
    for at, piece in enumerate(row):
        is_constant = stem(piece) in _NO_VARIABLES and not piece.script("_")
        if piece.is_letter and at not in words and not is_constant:
            yield piece
        for part in piece.parts if piece.kind != "word" else ():
            yield from variables(part)
        upper = None if piece.symbol in symbols.BIG_OPERATORS else piece.script("^")
        if upper and upper is not index_of(piece) and spelled(upper.content) != "T":
            yield from variables(upper.content)


def variables_in(row: Pieces) -> set[str]:
    return set(map(stem, variables(row)))


def bound_in(row: Pieces) -> set[str]:
    """The indices of its sums and products."""
    lowers = (each.script("_") for each in everything_in(row) if each.symbol in symbols.BIG_OPERATORS)
    return {stem(piece) for lower in lowers if lower for piece in lower.content[:1]}


def is_parameter(letter: str) -> bool:
    return letter.partition("_")[0] in ("w", "W", "Theta") or f"\\{letter.partition('_')[0]}" in symbols.GREEK
