r"""Takes a stated density at the arguments of another call.

With `p(y | x; w) = e^{-w x y}`, the call `p(y_i | x_i; w)` is `e^{-w x_i y_i}`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from derivcheck.infer.definitions.densities.calls import (
    NOISE,
    Probability,
    in_words,
    index_letter,
    index_of,
    is_parameter,
    variable_of,
    variables,
    variables_in,
)
from derivcheck.infer.definitions.densities.statements import Statement
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Fence
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in

_ALL_PARAMETERS = {"theta", "Theta"}
_INPUTS = {"x"}
_MOMENTS = ("mu", "sigma", "Sigma")
_OBSERVED = ("x", "y", "k", "s", "t")


class _Clash(Exception):
    """A letter would get two subscripts."""


@dataclass(frozen=True)
class Context:
    """`random` are the letters that have a distribution, and `indexed` those that the display numbers."""

    random: Collection[str]
    indexed: Collection[tuple[str, Piece]]


def instance(stated: Statement, call: Probability, context: Context, row: Pieces = ()) -> Pieces:
    """Its density, or another `row` in its letters. Nothing if the call is of another distribution."""
    pairs = _by_letter(stated, call, context) or _by_place(stated, call)
    if not pairs or _family(stated.call.head) != _family(call.head):
        return ()
    old, new = index_of(stated.variable), call.variable and index_of(call.variable)
    if new and not old and stated.call.is_given_all:
        return ()  # `p(y | X)` is of all the samples
    kept = set(map(stem, everything_in(stated.body))).difference(stem(each) for each, _ in pairs)
    if new and new != old and index_letter(new) in kept:
        return ()  # the index would be captured
    own = {(stem(each), index_of(each)) for cell in call.given for each in variables(cell)}
    varying = {letter for letter, index in (*context.indexed, *own) if new and index == new}
    try:
        return _Substitution(pairs, old, new, varying).applied(row or stated.body)
    except _Clash:
        return ()


def _family(head: Piece) -> tuple[bool, Pieces]:
    r"""`p`, `P` and `p_\theta` are one model. `q` and `p_X` are others."""
    labels = (each for each in head.scripts if not all(map(is_parameter, map(stem, each.content))))
    return head.text == "q", tuple(labels)


def _by_letter(stated: Statement, call: Probability, context: Context) -> list[tuple[Piece, Pieces]]:
    """The call must be given all else that is random in the density, and nothing that tells more."""
    own = call.variable
    if own is None or stem(own) != stem(stated.variable) or _labels(own) != _labels(stated.variable):
        return []
    needed = (variables_in(stated.body) | stated.call.letters) - {stem(own)}
    missing = {
        each for each in needed - call.letters if not (is_parameter(each) and call.letters & _ALL_PARAMETERS)
    }
    is_marginal = any(
        each in context.random or each in stated.call.letters and not is_parameter(each) for each in missing
    )
    is_regression = stem(own) in NOISE or not all(map(is_parameter, needed))
    if is_marginal or call.letters - needed - _ALL_PARAMETERS - (_INPUTS if is_regression else set()):
        return []
    events = [
        [cell for cell in each.given if not variable_of(cell) and "=" in map(_text, cell)]
        for each in (stated.call, call)
    ]
    if events[0] != events[1] or stem(own) in call.letters | stated.call.letters:
        return []
    ours, theirs = (list(filter(None, map(variable_of, each.given))) for each in (stated.call, call))
    pairs = [(stated.variable, own)]
    for each in ours:
        alike = [other for other in theirs if stem(other) == stem(each)]
        pairs += [(each, alike[0])] if len(alike) == 1 and each not in alike else []
    return _unpowered(pairs)


def _text(piece: Piece) -> str:
    return piece.text


def _labels(piece: Piece) -> Pieces:
    return piece.without(index_of(piece)).scripts


def _unpowered(pairs: Sequence[tuple[Piece, Piece]]) -> list[tuple[Piece, Pieces]]:
    r"""`\sigma^2` stands for `\sigma_k^2` as `\sigma` does for `\sigma_k`, and for no `\sigma` alone."""
    found: list[tuple[Piece, Pieces]] = []
    for old, new in pairs:
        powers = [upper if (upper := each.script("^")) != index_of(each) else None for each in (old, new)]
        if powers[0] == powers[1]:
            found.append((old.without(powers[0]), (new.without(powers[1]),)))
        elif old.without(powers[0]) != new.without(powers[1]):
            return []
    return found


def _by_place(stated: Statement, call: Probability) -> list[tuple[Piece, Pieces]]:
    r"""As a function: `p_X` at any value, or a family with parameters at a sample with another letter."""
    if stated.law and not stated.call.text or len(call.own) != 1 or len(call.given) != len(stated.call.given):
        return []
    if _family(call.head)[1] and not call.given:
        return [(stated.variable, call.own[0])]
    ours, theirs = (list(filter(None, map(variable_of, each.given))) for each in (stated.call, call))
    own = call.variable
    if not (own and index_of(own) and stem(own) in _OBSERVED and ours and len(ours) == len(call.given)):
        return []
    is_alike = list(map(stem, ours)) == list(map(stem, theirs)) and all(map(is_parameter, map(stem, ours)))
    is_free = stem(own) not in variables_in(stated.body)
    return (
        _unpowered([(stated.variable, own), *zip(ours, theirs, strict=True)]) if is_alike and is_free else []
    )


@dataclass(frozen=True)
class _Substitution:
    """Beside the `pairs`, the `old` index becomes the `new` one, which the `varying` letters get too."""

    pairs: Sequence[tuple[Piece, Pieces]]
    old: Piece | None
    new: Piece | None
    varying: Collection[str]

    def applied(self, row: Pieces) -> Pieces:
        words = in_words(row)
        return tuple(each if at in words else self._piece(each) for at, each in enumerate(row))

    def _piece(self, piece: Piece) -> Piece:
        if piece.kind == "word":
            return piece
        base, rest = self._base(piece)
        rest = tuple(self._script(piece, each) for each in rest)
        marks = {each.text for each in base.scripts} & {each.text for each in rest}
        if "_" in marks:
            raise _Clash
        return (_bracketed((base,)) if marks else base).but(scripts=(*base.scripts * (not marks), *rest))

    def _script(self, base: Piece, script: Piece) -> Piece:
        r"""The subscript of `w_y` picks a class, but that of `\sigma_y` is a label."""
        is_label = script.text == "_" and stem(base) in _MOMENTS
        return script if is_label else script.but(parts=tuple(map(self.applied, script.parts)))

    def _base(self, piece: Piece) -> tuple[Piece, Pieces]:
        """What takes the place of its letter, and the scripts that are left."""
        for old, new in self.pairs if piece.is_letter else ():
            rest = piece.without(*old.scripts)
            is_labelled = rest.script("_") and not index_of(rest)
            if stem(old) == stem(piece) and set(old.scripts) <= set(piece.scripts) and not is_labelled:
                return new[0] if len(new) == 1 else _bracketed(new), rest.scripts
        base = piece.but(parts=tuple(map(self.applied, piece.parts)), scripts=())
        is_numbered = self.old in piece.scripts if self.old else stem(piece) in self.varying
        if piece.is_letter and is_numbered:
            return base.but(scripts=(self.new,) if self.new else ()), piece.without(self.old).scripts
        return base, piece.scripts


def _bracketed(row: Pieces) -> Piece:
    return Fence("()", row[0].start, row[-1].end, "fence", (row,))
