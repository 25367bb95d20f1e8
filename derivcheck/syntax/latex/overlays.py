r"""beamer's overlays: what each slide shows of a display, and which slides are to be checked.

`x + x = \alt<2>{2x}{x \cdot 2}` is two formulas. In `x + x = \only<2>{2x}` the first slide only lacks a side.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derivcheck.diagnostics import AmbiguityError, LimitError
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.arguments import Tokens
from derivcheck.syntax.latex.pieces import Gap, Pieces
from derivcheck.syntax.latex.tokens import Token, source_of

MAX_SLIDES = 30
# Which argument is shown before the slides that are named, on them, and after them. What is uncovered has
# its place from the start, so the formula is read with it.
_SHOWN: dict[str, tuple[int | None, int | None, int | None]] = {
    r"\only": (None, 0, None),
    r"\alt": (1, 0, 1),
    r"\temporal": (0, 1, 2),
    r"\invisible": (0, None, 0),
    **dict.fromkeys(symbols.commands("uncover visible onslide action"), (0, 0, None)),
}
COMMANDS = frozenset(_SHOWN)
_RELATIVE = re.compile(r"([+.])(?:\((-?\d{1,3})\))?")
_WRITTEN = re.compile(r"<[-+.,\d]+(?:\|[^<>]*)?>(.?)", re.S)
_RANGE = re.compile(r"(\d{0,3})(-?)(\d{0,3})")
_BREAKS = symbols.RELATIONS | symbols.ARROWS | {"&", r"\\", ",", ";"}


@dataclass
class Slide:
    """`last` is the last slide that the overlays call for. `shown` has each part that this one shows."""

    number: int
    last: int = 1
    shown: set[tuple[int, str, int]] = field(default_factory=set)
    _pauses: int = 1

    def choose(self, command: Token, tokens: Tokens) -> list[Token]:
        """Takes an overlay's arguments, and gives the one that this slide shows."""
        choices = _SHOWN[command.text]
        is_switch = command.text == r"\onslide"
        if is_switch and not tokens.accept("+") and tokens.accept("*"):
            choices = _SHOWN[r"\only"]
        count = 1 + max(choice or 0 for choice in choices)
        written, *parts = tokens.arguments("<" + ("g" if is_switch else "m") * count, command)
        written = written or take_written(command, tokens)
        ranges = self._ranges(source_of(written or []), command, tokens)
        ends = [end for bounds in ranges for end in bounds if end <= MAX_SLIDES]
        self.last = max(self.last, max(ends) + (choices[2] is not None and ranges[-1][1] in ends))
        on = any(start <= self.number <= stop for start, stop in ranges)
        choice = choices[1 if on else 0 if self.number < max(stop for _, stop in ranges) else 2]
        if choice is None and parts[0] is None:
            raise tokens.error(
                AmbiguityError, "it is unclear what this hides; put that in braces after it", command
            )
        if choice is None:
            return []
        self.shown.add((command.start, source_of(written or []), choice))
        return parts[choice] or []

    def _ranges(self, written: str, command: Token, tokens: Tokens) -> list[tuple[int, int]]:
        """A part for another mode (`handout:0`) or for an action (`alert@2`) hides nothing on the slides."""
        parts = (
            re.sub("^(beamer|presentation|all):", "", part) for part in written.replace(" ", "").split("|")
        )
        own = next((part for part in parts if part and not re.search("[:@]", part)), "1-")
        own = _RELATIVE.sub(lambda found: str(self._pauses - (found[1] == ".") + int(found[2] or 0)), own)
        self._pauses += "+" in written
        ranges = []
        for item in own.split(","):
            found = _RANGE.fullmatch(item)
            if not (item and found) or max(int(found[1] or 0), int(found[3] or 0)) > MAX_SLIDES:
                message = f"this overlay cannot be read; name slides up to {MAX_SLIDES}, as in `<2-4>`"
                raise tokens.error(LimitError, message, command)
            start = int(found[1] or 1)
            ranges.append((start, int(found[3] or MAX_SLIDES + 1) if found[2] else start))
        return ranges


def take_written(command: Token, tokens: Tokens, before: str = "") -> list[Token] | None:
    """Takes what comes next if its form alone shows it to be an overlay, as that of `<2-4>` does."""
    found = tokens.peek() == "<" and _WRITTEN.match(source_of(tokens.ahead()))
    return tokens.optional(command, "<") if found and found[1].startswith(before) else None


def fullest(slides: Sequence[tuple[Slide, Pieces]]) -> list[tuple[Slide, Pieces]]:
    """Without each slide that only lacks whole sides, rows or remarks of another one."""
    cells = [list(_cells(pieces)) for _, pieces in slides]
    kept: list[int] = []
    for at in sorted(range(len(slides)), key=lambda at: -len(cells[at])):
        if not any(_is_part(cells[at], cells[other]) for other in kept):
            kept.append(at)
    return [slides[at] for at in sorted(kept)]


def _is_part(cells: Sequence[Pieces], others: Sequence[Pieces]) -> bool:
    remaining = iter(others)
    return all(cell in remaining for cell in cells)


def _cells(pieces: Pieces) -> Iterator[Pieces]:
    """The relation signs, and the stretches between them and other breaks."""
    start = 0
    for at, piece in enumerate(pieces):
        is_rows = piece.is_environment(symbols.ALIGNMENTS | {"array"})
        is_break = is_rows or piece.symbol in _BREAKS or piece.symbol == "." and at == len(pieces) - 1
        if is_break or piece.gap == Gap.WIDE and piece.kind == "word":
            yield from filter(None, [pieces[start:at]])
            start = at + is_break
        if is_rows:
            yield from _cells(piece.content)
        elif piece.symbol in symbols.RELATIONS | symbols.ARROWS:
            yield (piece,)
    yield from filter(None, [pieces[start:]])
