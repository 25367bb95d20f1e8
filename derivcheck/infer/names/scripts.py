r"""Sorts the scripts of a name into labels, indices and operations.

`W_{out}^{(l)T}` has the label `out`, the upper index `l`, and is transposed.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from derivcheck.elaborate.latex.rules.scripts import separated
from derivcheck.infer.names.habits import Habits, holds, run_at
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed, index_cells
from derivcheck.syntax.latex.letters import index_name, root_label, stem
from derivcheck.syntax.latex.nodes import Symbol
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at

ANY_INDEX = Symbol("?", 0, 0)

_MARKS = {"*": "star", r"\star": "star", "+": "plus", "-": "minus", r"\dagger": "dagger", "'": "prime"}
_LABELS = ("in", "min", "max", "init", "lin", "int", "tot", "ml", "ls", "new", "old", "out", "opt", "reg")
_UNITS = ("w", "z", "a", r"\delta")
_OF_POLICIES = (*"VQAJPvqdpr", r"\rho", r"\mu")
_IN_INDEX = symbols.SIGNS | {":", r"\cdot", "*", "."}


@dataclass
class Scripts:
    """`labels` are part of the name. `held` are the indices inside a label, which has `?` in their place."""

    labels: list[Piece] = field(default_factory=list)
    lower: list[Pieces] = field(default_factory=list)
    upper: list[Pieces] = field(default_factory=list)
    held: list[Pieces] = field(default_factory=list)
    powers: list[Pieces] = field(default_factory=list)
    shape: Piece | None = None  # a subscript such as `m \times n`, which only reminds the reader
    numbering: Piece | None = None  # the script that holds the upper indices
    patterns: dict[str, Pieces] = field(default_factory=dict)  # of a script that is part label, part index
    is_transposed: bool = False

    @property
    def has_policy(self) -> bool:
        return any(each.text == "^" and spelled(each.content[:1]) == r"\pi" for each in self.labels)


class Sorter:
    """`bound` are the indices of the sums around."""

    def __init__(self, habits: Habits, bound: frozenset[str]) -> None:
        self.habits, self.bound = habits, bound

    def sorted(self, piece: Piece, is_called: bool) -> Scripts:
        found = Scripts()
        for script in (piece if piece.symbol == "e" else separated(piece)).scripts:
            if script.text == "_" and (has(script.content, [r"\times"]) or self.habits.is_sample_size(piece)):
                found.shape = script
            elif script.text == "_" and self.habits.is_class(piece, script.content):
                found.lower = [script.content]
            elif script.text == "_":
                is_single = is_called and not self.habits.is_family(piece)
                is_single |= self.habits.is_like_labels(piece, script.content)
                is_single |= (stem(piece), spelled(script.content)) in self.habits.totals
                self._lower(
                    script, found, is_single, spelled(script.content[::-1]) in self.habits.lowers[stem(piece)]
                )
            elif script.text == "^":
                self._upper(piece, script, found)
            elif self.habits.primes_transpose and (not is_called or stem(piece) in self.habits.arrays):
                found.is_transposed = True
            elif not is_called:
                found.labels.append(script)
        return found

    def _lower(self, script: Piece, found: Scripts, is_single: bool, is_swapped: bool) -> None:
        """`is_swapped`: as `x_{in}` is beside `x_{ni}`, where it is no word."""
        if is_single and not holds(script.content, self.bound) or spelled(script.content) in _MARKS:
            found.labels.append(script)
            return
        cells = index_cells(script.content, 2)
        listed = any(piece.symbol == "," for piece in script.content)
        is_word = spelled(script.content) in _LABELS and not (
            (is_swapped or holds(script.content, self.bound)) and all(map(self.is_index, cells))
        )
        is_list = listed and all(len(cell) == 1 and cell[0].symbol.islower() for cell in cells)
        is_summed = all(cell and cell[0].symbol.isalnum() for cell in cells) and any(
            spelled(cell) in self.bound for cell in cells
        )
        if not is_word and (all(map(self.is_index, cells)) or is_list or is_summed and len(cells) < 3):
            found.lower = cells
        else:
            self._label(script, found)

    def _upper(self, piece: Piece, script: Piece, found: Scripts) -> None:
        inner, text = bracketed(script), spelled(script.content)
        cells = split_at(inner or script.content, ",")
        is_raised = self.habits.is_raised(piece, script.content) and not found.upper
        is_raised &= not any(map(bracketed, piece.scripts))
        counts = all(self.is_index(cell) or spelled(cell[:1]) in ("L", self.habits.depth) for cell in cells)
        is_text = any(part.kind == "word" for part in script.content) or text in _LABELS
        is_sibling = self._is_like_labels(piece, inner or ())
        if mark := self.habits.transposed_mark(piece, script.content):
            found.labels.append(script.but(parts=(mark,)))
            found.is_transposed = True
        elif self.habits.is_transpose(script.content):
            found.is_transposed = True
        elif (
            spelled(inner or script.content) in _MARKS
            or text.startswith(r"\pi")
            and piece.symbol in _OF_POLICIES
        ):
            self._label(script, found)
        elif root_label(script.content) and self._is_matrix(piece):
            found.labels.append(script)
        elif piece.symbol == "e" and not (inner and piece.script("_")):
            found.powers.append(script.content)
        elif _names_layer(piece, script.content) or is_text or is_sibling or self._is_variance(piece):
            self._label(script, found)
        elif counts and (inner or is_raised and not text.startswith("-")) and not found.upper:
            found.upper, found.numbering = cells, script
        elif inner and all(part.is_letter for part in inner) or spelled(script.content[:1]) == "*":
            self._label(script, found)
        else:
            found.powers.append(script.content)

    def _is_like_labels(self, piece: Piece, inner: Pieces) -> bool:
        """Beside `u^{(a)}` and `u^{(b)}`, the `t` of `u^{(t)}` is a label too."""
        others = [each for each in self.habits.bracketed[stem(piece)] if each.symbol.islower()]
        is_letter = (
            len(inner) == 1 and inner[0].is_letter and stem(inner[0]) not in self.habits.counted | self.bound
        )
        return is_letter and not all(map(self.habits.is_index, others))

    def _is_matrix(self, piece: Piece) -> bool:
        name = stem(piece)
        is_array = (
            name in self.habits.arrays or self.habits.arrays and name in ("Sigma", "Lambda", "A", "D", "S")
        )
        return bool(name[:1].isupper() and is_array and not piece.script("_"))

    def _is_variance(self, piece: Piece) -> bool:
        return stem(piece).startswith("sigma") and self.habits.powers[stem(piece)] == {"2"}

    def _label(self, script: Piece, found: Scripts) -> None:
        is_simple = all(part.is_letter and not part.scripts for part in script.content)
        is_fixed = is_simple and (spelled(script.content) in _LABELS or not holds(script.content, self.bound))
        content = (
            script.content
            if is_fixed
            else self.blanked(script.content, found.held, not is_simple and bool(script.content[1:]))
        )
        found.labels.append(script.but(parts=(content,)) if script.parts else script)

    def is_index(self, cell: Pieces) -> bool:
        if len(cell) == 1 and cell[0].is_fence("()"):
            return self.is_index(cell[0].content)
        return bool(cell) and all(self._counts(p) or p.is_digit or p.symbol in _IN_INDEX for p in cell)

    def _counts(self, piece: Piece) -> bool:
        return index_name(piece) in self.bound or self.habits.is_index(piece)

    def blanked(self, row: Pieces, held: list[Pieces], in_script: bool = False) -> Pieces:
        """With `?` for each index, which goes to `held`. Outside scripts only bound letters are indices."""
        if in_script and self.is_index(row) and not any(piece.scripts for piece in row):
            cells = index_cells(row, 2 if any(piece.is_letter for piece in row) else 1)
            if not row[0].is_fence("()"):
                held += cells
                return (ANY_INDEX,) * len(cells)
        words = {
            id(piece) for cell in split_at(row, ",") if in_script and self._is_word(cell) for piece in cell
        }
        return tuple(piece if id(piece) in words else self._blanked(piece, held, in_script) for piece in row)

    def _is_word(self, cell: Pieces) -> bool:
        """Like the `train` of `x_{k,train}`, though some of its letters are indices elsewhere."""
        is_run = len(cell) > 2 and len(run_at(cell, 0)) == len(cell)
        return is_run and (spelled(cell) in _LABELS or not self.is_index(cell)) and not cell[-1].scripts

    def _blanked(self, piece: Piece, held: list[Pieces], in_script: bool) -> Piece:
        if (
            piece.is_letter
            and index_name(piece) in self.bound
            or in_script
            and self.is_index((piece,))
            and piece.is_letter
        ):
            held.append((piece,))
            return ANY_INDEX
        parts = (
            piece.parts
            if piece.kind == "word"
            else tuple(self.blanked(p, held, in_script) for p in piece.parts)
        )
        scripts = tuple(
            script.but(
                parts=(self.blanked(script.content, held, script.text == "_" or bool(bracketed(script))),)
            )
            if script.parts and spelled(script.content) not in _LABELS and not self._is_numeral(piece, script)
            else script
            for script in sorted(piece.scripts, key=lambda script: script.text)
        )
        return piece.but(parts=parts, scripts=scripts)

    def _is_numeral(self, piece: Piece, script: Piece) -> bool:
        """The digit of `b_0` is a label in notes that have no `b_j`."""
        lowers = self.habits.lowers[stem(piece)]
        return script.text == "_" and bool(lowers) and all(map(str.isdecimal, lowers))


def _names_layer(piece: Piece, upper: Pieces) -> bool:
    """As in `W^Q`, in `z^h` beside `z^o`, or with its sample in `a^{[l](i)}`."""
    if len(upper) == 2 and all(each.is_fence("()", "[]") for each in upper):
        return True
    letters = "hoxyfQKVO" if piece.symbol in ("W", "U", "b") else "ho" if piece.symbol in _UNITS else ""
    return bool(upper) and all(each.is_letter and each.symbol in tuple(letters) for each in upper)


def words_in(pieces: Pieces) -> list[str]:
    """For an identifier: `x`, `given`, `theta` of `(x \\mid \\theta)`."""
    names = _MARKS | {r"\mid": "given"}
    found = (p.text if p.is_digit else names.get(p.text) or stem(p) for p in everything_in(pieces))
    return [root] if (root := root_label(pieces)) else [word for word in found if word]
