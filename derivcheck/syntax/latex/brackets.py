"""Pairs brackets and bars into fences, and hangs scripts on what they follow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, span_of, spelled
from derivcheck.syntax.latex.typeset import MAX_NESTING
from derivcheck.text import InputError, Text

MAX_SCRIPTS = 8
ABS, NORM = r"\lvert\rvert", r"\lVert\rVert"
_BARS = {"|": ABS, r"\|": NORM}
_BEFORE_OPERAND = symbols.OPERATORS | symbols.RELATIONS | symbols.FUNCTION_COMMANDS | {",", "&", r"\\"}
_NO_OPERAND = _BEFORE_OPERAND | _BARS.keys()
_ARRAYS = symbols.GRIDS | symbols.ALIGNMENTS
_INTERVALS = ("(]", "[)")
_AT_A_POINT = "this bar has no partner; for a value at a point, define a function and call it"
IsBracketed = Callable[[Piece], bool]


def nest(text: Text, pieces: Sequence[Piece], bracketed: IsBracketed) -> Pieces:
    """`bracketed` says whether an invisible group is taken as brackets, where that matters.

    Of `\\cancelto` it says whether that is read as what is struck out, and not as its value.
    """
    levels: list[list[Piece]] = [[]]
    for piece in _with_cases(list(_ungrouped(pieces, bracketed))):
        if piece.kind != "word" and piece.parts:
            piece = piece.but(parts=tuple(nest(text, part, bracketed) for part in piece.parts))
        if piece.symbol in symbols.BRACKETS:
            levels.append([piece])
            if len(levels) > MAX_NESTING:
                raise InputError(f"this nests over {MAX_NESTING} deep; name a part", span_of(text, [piece]))
        elif piece.symbol in symbols.CLOSING:
            opening, *content = levels.pop() if levels[1:] else [piece]
            pair = opening.text + piece.text
            if symbols.BRACKETS.get(opening.text) != piece.text and pair not in _INTERVALS:
                message = f"`{piece.text}` closes no bracket of its kind; add the partner or remove it"
                raise InputError(_AT_A_POINT if piece.text == r"\rvert" else message, span_of(text, [piece]))
            levels[-1].append(_fence(opening, pair, _finished(text, content), piece))
        else:
            levels[-1].append(piece)
    if levels[1:]:
        opening = levels[-1][0]
        message = f"`{opening.text}` is never closed; add `{symbols.BRACKETS[opening.text]}`"
        raise InputError(message, span_of(text, [opening]))
    return _finished(text, levels[0])


def _fence(opening: Piece, pair: str, content: Pieces, closing: Piece) -> Piece:
    if pair == ABS and len(content) == 1 and content[0].is_fence(ABS) and not content[0].scripts:
        pair, content = NORM, content[0].content
    return Piece(pair, opening.start, closing.end, "fence", (content,), gap=opening.gap)


def _ungrouped(pieces: Sequence[Piece], bracketed: IsBracketed) -> Iterator[Piece]:
    for at, piece in enumerate(pieces):
        if piece.kind != "group":
            yield piece
            continue
        if piece.text == symbols.CANCEL_TO:
            yield from _ungrouped(piece.parts[not bracketed(piece)], bracketed)
            continue
        before = pieces[at - 1].text if at else "+"
        after = pieces[at + 1].text if pieces[at + 1 :] else "+"
        ends = symbols.RELATIONS | {"+", ",", "&", r"\\"}
        alone = before in ends | symbols.BRACKETS.keys() and after in ends | symbols.CLOSING | {"-"}
        continues = piece.content[0].symbol in symbols.SIGNS and before not in _BEFORE_OPERAND
        if alone or continues or not bracketed(piece):
            yield from _ungrouped(piece.content, bracketed)
        else:
            yield piece.but(text="()", kind="fence")


def _with_cases(pieces: list[Piece]) -> list[Piece]:
    """An open brace before an array is `cases`."""
    row: list[Piece] = []
    for at, piece in enumerate(pieces):
        braced = piece.is_environment(_ARRAYS) and row and row[-1].symbol == r"\{"
        if braced and not has(pieces[at + 1 : at + 2], [r"\}"]):
            row[-1] = piece.but(text="cases", start=row[-1].start)
        else:
            row.append(piece)
    return row


def _separate(script: Piece) -> Pieces:
    """`^{(l)T}` is two scripts."""
    content = script.content
    if script.text != "^" or not content[1:] or not content[0].is_fence("()", "[]"):
        return (script,)
    if spelled(content[1:]) not in ("T", r"\top", r"-\top"):
        return (script,)
    return script.but(parts=(content[:1],)), script.but(parts=(content[1:],))


def _finished(text: Text, pieces: Sequence[Piece]) -> Pieces:
    """A bar closes the last open one if an operand stands before it. One that stays open is `\\mid`."""
    row: list[Piece] = []
    open_bars: list[int] = []
    for piece in pieces:
        if piece.symbol in ("^", "_", "'"):
            if not row:
                raise InputError(f"`{piece.text}` has nothing before it", span_of(text, [piece]))
            if len(row[-1].scripts) >= MAX_SCRIPTS:
                raise InputError("this symbol has too many scripts; use brackets", span_of(text, [piece]))
            if row[-1].symbol == "|":
                raise InputError(_AT_A_POINT, span_of(text, [row[-1], piece]))
            start, end = min(row[-1].start, piece.start), max(row[-1].end, piece.end)
            row[-1] = row[-1].but(scripts=(*row[-1].scripts, *_separate(piece)), start=start, end=end)
        elif open_bars and row[-1].symbol not in _NO_OPERAND and row[open_bars[-1]].text == piece.symbol:
            at = open_bars.pop()
            row[at:] = [_fence(row[at], _BARS[piece.text], tuple(row[at + 1 :]), piece)]
        else:
            if piece.symbol in _BARS:
                open_bars.append(len(row))
            row.append(piece)
    for at in open_bars:
        if row[at].symbol == "|":
            row[at] = row[at].but(text=r"\mid")
    return tuple(row)
