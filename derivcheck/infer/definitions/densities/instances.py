r"""Takes a stated density at the arguments of another call.

With `p(y | x; w) = e^{-w x y}`, the call `p(y_i | x_i; w)` is `e^{-w x_i y_i}`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from derivcheck.infer.definitions.densities.calls import (
    NOISE,
    TARGETS,
    Event,
    Probability,
    bound_in,
    event_of,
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
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, spelled

_ALL_PARAMETERS = {"theta", "Theta"}
_INPUTS = {"x"}
_MOMENTS = ("mu", "sigma", "Sigma")
_CLASSES = ("c", "i", "j", "k", "z")
_OBSERVED = ("x", "y", "k", "s", "t")
_Pairs = list[tuple[Piece, Pieces]]  # a letter, and what takes its place


class _Clash(Exception):
    """A letter would get two subscripts."""


@dataclass(frozen=True)
class Context:
    """`random` are the letters that have a distribution, and `indexed` those that the display numbers."""

    random: Collection[str]
    indexed: Collection[tuple[str, Piece]]


def instance(stated: Statement, call: Probability, context: Context, row: Pieces = ()) -> Pieces:
    """Its density, or another `row` in its letters. Nothing if the call is of another distribution."""
    pairs = _by_letter(stated, call, context)
    pairs = _by_place(stated, call) if pairs is None else pairs
    if pairs is None or _family(stated.call.head) != _family(call.head):
        return ()
    old, new = stated.event.sample, call.event and call.event.sample
    if new and not old and stated.call.is_given_all:
        return ()  # `p(y | X)` is of all the samples
    kept = set(map(stem, everything_in(stated.body))).difference(stem(each) for each, _ in pairs)
    brought = {stem(each) for old, value in pairs for each in everything_in(value) if value != (old,)}
    if new and new != old and index_letter(new) in kept or brought & bound_in(stated.body):
        return ()  # a letter would be captured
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


def _by_letter(stated: Statement, call: Probability, context: Context) -> _Pairs | None:
    ours, theirs = stated.event, call.event
    if theirs is None or _labels(ours.subject) != _labels(theirs.subject):
        return None
    is_same = ours.letter == theirs.letter or stated.law and ours.letter.lower() == theirs.letter
    if not (is_same and _is_given_the_same(stated, call, context)):
        return None
    values, listed = [(ours.value, theirs.value)], list(filter(None, map(event_of, stated.call.given)))
    for each in filter(None, map(event_of, call.given)):
        alike = [other for other in listed if other.letter == each.letter]
        if (found := _matched(each, alike, stated, theirs.sample)) is None:
            return None
        values += found
    is_dropped = any(each.value != (each.subject,) and each.letter not in call.letters for each in listed)
    return None if is_dropped else _paired(values)


def _matched(
    new: Event, alike: Sequence[Event], stated: Statement, sample: Piece | None
) -> list[tuple[Pieces, Pieces]] | None:
    r"""What one thing that is given changes in the density. `\theta'` is never taken for `\theta`."""
    if new in alike:
        return []
    if alike[1:]:
        return None
    subject = new.subject.without(sample, _power(new.subject))
    written = [each for each in everything_in(stated.body) if stem(each) == new.letter]
    if not alike:
        if new.value != (new.subject,):
            return [((each.but(scripts=()),), new.value) for each in written[:1]] or None
        is_written = any(set(subject.scripts) <= set(each.scripts) for each in written)
        return [] if is_written or not subject.scripts else None
    (old,) = alike
    before = old.subject.without(stated.event.sample, _power(old.subject))
    if before.scripts == subject.scripts:
        return [(old.value, new.value)]
    match before.script("_"), subject.script("_"):
        case Piece() as one, Piece() as other if spelled(one.content) in _CLASSES:
            return [(old.value, new.value), (one.content, other.content)]
    is_written = any(set(before.scripts) <= set(each.scripts) for each in written)
    return (
        [(old.value, new.value)] if is_written and (is_parameter(new.letter) or not before.scripts) else None
    )


def _is_given_the_same(stated: Statement, call: Probability, context: Context) -> bool:
    """The call must be given all else that is random in the density, and nothing that tells more."""
    own = {stated.event.letter, stated.event.letter.lower(), *variables_in(stated.event.value)}
    if own & (call.letters | stated.call.letters):
        return False
    classes = {stem(each) for each in everything_in(stated.body)}.intersection(context.random, ("z",))
    needed = (variables_in(stated.body) | stated.call.letters | classes) - own
    has_all = not call.letters.isdisjoint(_ALL_PARAMETERS)
    for each in needed - call.letters:
        is_listed = each in stated.call.letters and not is_parameter(each)
        if (each in context.random or is_listed) and not (has_all and is_parameter(each)):
            return False
    is_regression = stated.event.letter in (*NOISE, *TARGETS)
    idle = (_ALL_PARAMETERS | _INPUTS if is_regression else _ALL_PARAMETERS).difference(context.random)
    return call.letters <= needed | idle


def _labels(piece: Piece) -> Pieces:
    return piece.without(index_of(piece)).scripts


def _paired(values: Iterable[tuple[Pieces, Pieces]]) -> _Pairs | None:
    r"""A letter stands for any value, and `\sigma^2` for `\sigma_k^2` as `\sigma` does for `\sigma_k`."""
    found: _Pairs = []
    for old, new in values:
        plain = [[each.without(_power(each)) for each in value] for value in (old, new)]
        if old == new or plain[0] == plain[1] and stem(old[0]) == "sigma":
            continue
        if len(old) == 1 and old[0].is_letter and not _power(old[0]):
            found.append((old[0], new))
        elif len(old) == len(new) == 1 and old[0].is_letter and _power(old[0]) == _power(new[0]):
            found.append((old[0].without(_power(old[0])), (new[0].without(_power(new[0])),)))
        else:
            return None
    return found


def _power(piece: Piece) -> Piece | None:
    upper = piece.script("^")
    return upper if upper and spelled(upper.content).isdecimal() else None


def _by_place(stated: Statement, call: Probability) -> _Pairs | None:
    r"""As a function: `p_X` at any value, or a family with parameters at a sample with another letter."""
    variable, own = stated.call.variable, call.variable
    if not (variable and stated.call.text) or call.own[1:] or len(call.given) != len(stated.call.given):
        return None
    if _family(call.head)[1] and not call.given:
        return [(variable, call.own[0])]
    if not (own and index_of(own) and stem(own) in _OBSERVED) or stem(own) in variables_in(stated.body):
        return None
    ours, theirs = (
        [stem(one) for one in map(variable_of, each.given) if one] for each in (stated.call, call)
    )
    is_alike = ours and ours == theirs and len(ours) == len(call.given) and all(map(is_parameter, ours))
    return (
        _paired([((variable,), (own,)), *zip(stated.call.given, call.given, strict=True)])
        if is_alike
        else None
    )


@dataclass(frozen=True)
class _Substitution:
    """Beside the `pairs`, the `old` index becomes the `new` one, which the `varying` letters get too."""

    pairs: _Pairs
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
        if script.text == "_" and stem(base) in _MOMENTS and spelled(script.content) not in _CLASSES:
            return script
        whole = next((new for old, new in self.pairs if script.content == (old,)), None)
        return script.but(parts=(whole,) if whole else tuple(map(self.applied, script.parts)))

    def _base(self, piece: Piece) -> tuple[Piece, Pieces]:
        """What takes the place of its letter, and the scripts that are left."""
        for old, new in self.pairs if piece.is_letter else ():
            rest = piece.without(*old.scripts)
            is_labelled = rest.script("_") and not index_of(rest)
            if stem(old) == stem(piece) and set(old.scripts) <= set(piece.scripts) and not is_labelled:
                return new[0] if len(new) == 1 and new[0].is_letter else _bracketed(new), rest.scripts
        base = piece.but(parts=tuple(map(self.applied, piece.parts)), scripts=())
        is_numbered = self.old in piece.scripts if self.old else stem(piece) in self.varying
        if piece.is_letter and is_numbered:
            return base.but(scripts=(self.new,) if self.new else ()), piece.without(self.old).scripts
        return base, piece.scripts


def _bracketed(row: Pieces) -> Piece:
    return Fence("()", row[0].start, row[-1].end, "fence", (row,))
