r"""Gives definitions the index of the sample, or takes it away, where a later display does so.

After `z = w x`, a sum over `z^{(i)} x^{(i)}` needs `z^{(i)} = w x^{(i)}`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from derivcheck.infer.definitions.excerpts import excerpt, extent
from derivcheck.infer.definitions.sides import chains_of, differentiates, row_of
from derivcheck.infer.names.evidence import lists_a_row
from derivcheck.infer.outline import Unit, Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.pieces import Piece, everything_in, spelled

_SCRIPTS = {("^", "i"): "^{(i)}", ("^", "n"): "^{(n)}", ("_", "i"): "_{i}", ("_", "n"): "_{n}"}
_SCRIPT = re.compile(r"[_^]\s*(?:\{[^{}]*\}|\w)")
_BY_ROWS = re.compile(
    r"\s*(?P<head>[A-Z])\s*=\s*"
    r"(?:(?P<factor>[A-Z])\s*[A-Z](?:\^\S+)?|\S*(?i:softmax)\}?\s*\((?P<argument>[A-Z])\))"
)
_Letter = tuple[str, tuple[str, ...]]  # with its accents


class Variant(NamedTuple):
    """All the formulas. Those at `places` are rewritten, and define the letters in `heads`."""

    formulas: Sequence[Written]
    places: frozenset[int]
    heads: frozenset[_Letter]


def _letter(piece: Piece) -> _Letter:
    return piece.text, tuple(piece.accents)


def _letters(formula: Written) -> list[Piece]:
    rows = (row_of(side) for chain in chains_of(formula) for side in chain.sides)
    return [piece for row in rows for piece in everything_in(row) if piece.is_letter]


def _scripts(piece: Piece) -> Iterator[tuple[str, Piece]]:
    for script in piece.scripts:
        content = script.content if script.text == "_" else bracketed(script)
        if found := _SCRIPTS.get((script.text, spelled(content or ()))):
            yield found, script


def _heads(formula: Written) -> list[Piece]:
    """The lone letters that it defines, if it does nothing else and has no derivative."""
    chains = chains_of(formula)
    rows = [row_of(chain.sides[0]) for chain in chains if chain.sides[1:]]
    pieces = tuple(piece for chain in chains for side in chain.sides for piece in side.pieces)
    is_plain = not differentiates(pieces) and len(rows) == len(chains)
    return [row[0] for row in rows] if is_plain and all(len(r) == 1 and r[0].is_letter for r in rows) else []


def _span(formula: Written, script: Piece) -> tuple[int, int]:
    r"""Without the last brace of `\hat{x_i}`, which belongs to the accent."""
    found = _SCRIPT.match(formula.text.value, script.start)
    return found.span() if found else (script.start, script.start)


def _edited(formula: Written, edits: Iterable[tuple[int, int, str]]) -> Written:
    value = formula.text.value
    for start, end, new in sorted(set(edits), reverse=True):
        value = value[:start] + new + value[end:]
    return replace(formula, text=replace(formula.text, value=value))


class Samples:
    """The index of the sample is the one that the data `x` and `y` have most often."""

    def __init__(self, formulas: Sequence[Written]) -> None:
        self._formulas = formulas
        letters = [piece for each in formulas if each.passage for piece in _letters(each)]
        counts = Counter(found for p in letters if p.text in ("x", "y") for found, _ in _scripts(p))
        self._script = next((found for found, _ in counts.most_common(1)), "")
        # A subscript of any other letter is more likely to pick an entry.
        data = (piece for piece in letters if self._script[:1] == "^" or piece.text in ("x", "y", "t"))
        self._varying = {_letter(piece) for piece in data if self._index(piece)}
        self._defining = [(each, heads) for each in formulas if self._script and (heads := _heads(each))]
        self._variants = {True: self._variant(self._indexed()), False: self._variant(self._unindexed())}

    def variant(self, unit: Unit) -> Variant | None:
        """The one that defines a letter as the unit writes it, which the notes do not."""
        letters = [piece for each in unit.displays for piece in _letters(each)]
        indexed = [piece for piece in letters if self._index(piece)]
        found = self._variants[bool(indexed)]
        is_needed = not found.heads.isdisjoint(map(_letter, indexed or letters))
        if is_needed and found.places.isdisjoint(each.place for each in unit.displays):
            return found
        return next((self._by_rows(each) for each in self._rows if each in letters), None)

    @cached_property
    def _rows(self) -> dict[Piece, Written]:
        """The rows of matrices, such as `P_1`, each with the formula that lists its entries."""
        sides = ((each, chain.sides) for each in self._formulas for chain in chains_of(each))
        return {
            row_of(own[0])[0]: formula
            for formula, own in sides
            if lists_a_row(row_of(own[0]), row_of(own[-1]))
        }

    def _by_rows(self, row: Piece) -> Variant:
        """`O = P V` and `P = softmax(S)` hold for each row of the first letter on either side."""
        listing, script = self._rows[row], f"_{{{spelled(row.scripts[0].content)}}}"
        changes = [(excerpt(listing), list[Piece]())]
        for formula in self._formulas:
            for head, body, *_ in (chain.sides for chain in chains_of(formula) if chain.sides[1:]):
                first = excerpt(formula, head.pieces, [body.mark] if body.mark else [], body.pieces)
                if found := _BY_ROWS.fullmatch(first.text.value):
                    ends = (found.end("head"), max(found.end("factor"), found.end("argument")))
                    changes.append((_edited(first, ((end, end, script) for end in ends)), []))
        return self._variant(changes)

    def _index(self, piece: Piece) -> Piece | None:
        return next((script for found, script in _scripts(piece) if found == self._script), None)

    def _variant(self, changes: Iterable[tuple[Written, Sequence[Piece]]]) -> Variant:
        formulas, heads = {}, set[_Letter]()
        for formula, own in changes:
            formulas[formula.place] = formula
            heads.update(map(_letter, own))
        every = [formulas.get(each.place, each) for each in self._formulas]
        return Variant(every, frozenset(formulas), frozenset(heads))

    def _defined(self, with_index: bool) -> set[_Letter]:
        heads = (head for _, own in self._defining for head in own)
        return {_letter(head) for head in heads if (self._index(head) if with_index else not head.scripts)}

    def _indexed(self) -> Iterator[tuple[Written, Sequence[Piece]]]:
        varying, defined = set(self._varying), self._defined(True)
        for formula, heads in self._defining:
            letters = _letters(formula)
            if any(map(self._index, letters)) or not defined.isdisjoint(map(_letter, heads)):
                continue
            if varying.isdisjoint(_letter(each) for each in letters if each not in heads):
                continue
            if self._script[0] == "_" and any(
                each.script("_") for each in letters if _letter(each) in varying
            ):
                continue
            varying.update(map(_letter, heads))
            marked = (each for each in letters if _letter(each) in varying)
            yield _edited(formula, (edit for each in marked for edit in self._marks(formula, each))), heads

    def _marks(self, formula: Written, letter: Piece) -> list[tuple[int, int, str]]:
        """Braces keep the index apart from a power."""
        start, end = extent(formula, [letter])
        if other := letter.script(self._script[0]):
            return [(start, start, "{"), (other.start, other.start, self._script + "}")]
        return [(end, end, self._script)]

    def _unindexed(self) -> Iterator[tuple[Written, Sequence[Piece]]]:
        defined = self._defined(False)
        for formula, heads in self._defining:
            pieces = (piece for chain in chains_of(formula) for side in chain.sides for piece in side.pieces)
            is_summed = any(piece.symbol in symbols.BIG_OPERATORS for piece in everything_in(list(pieces)))
            if all(map(self._index, heads)) and defined.isdisjoint(map(_letter, heads)) and not is_summed:
                spans = (
                    _span(formula, script) for script in filter(None, map(self._index, _letters(formula)))
                )
                yield _edited(formula, ((start, end, " " * (end - start)) for start, end in spans)), heads
