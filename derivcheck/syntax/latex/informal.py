r"""Rewrites what authors type in place of LaTeX's own forms.

`\quad if \ x > 0` has the word `if`, `<u, v>` has angle brackets, and `a_1 + ... a_n` has a second plus.
"""

from __future__ import annotations

import re
from collections import deque
from itertools import groupby, pairwise

from derivcheck import lexicon
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has, spelled

_WORDS = lexicon.IF + lexicon.FOR + lexicon.ELSE + lexicon.WHERE + lexicon.BECAUSE + lexicon.AND + lexicon.OR
_WORD = re.compile(f"{_WORDS + lexicon.THEN + lexicon.THEREFORE}|let")
_HEADING = re.compile("[A-Z][a-z]{3,}")
_LABEL = re.compile(rf"\(({_HEADING.pattern})+\)")
_REASON = re.compile(
    rf"\(?(by|from|using) (\(?\d|[a-z]{{3}})|\(?(?=[a-z]{{6}}){lexicon.METHODS}(?! ?\()|\(.*[一-鿿]{{2}}.*\)$"
)
_CHINESE = re.compile("[一-鿿]{2,}|[即故则令设当若且或时得有]")  # any other lone character may be a name
_BREAKS = frozenset((",", "&", r"\\", ";", ":"))
_BEFORE_OPERAND = symbols.OPERATORS | symbols.RELATIONS | {"(", "[", "&", r"\\"}
_SIGNS = frozenset(("..", symbols.DOTS, "<"))
_IN_FACTOR = symbols.TIMES | {"_"}
_TAKE_ONE_FACTOR = symbols.FUNCTION_COMMANDS | {"/"}
_THROUGH = (":", "..", r"\sim", "to")
_COUNTING = re.compile("[ijklmnt]=[01]")
_ABBREVIATION = re.compile(r"s\.t\.|i\.e\.|e\.g\.|Q\.E\.D\.")
_MODULE = re.compile(r"np\.(?=(sum|mean|dot|exp|log|tanh|sqrt)\()")
_SPACED_WORD = re.compile("net|out|[Ll]oss|[Cc]ost|[Ee]rror|log|exp|softmax|sigmoid|tanh|diag")
_MAX_INNER_PRODUCT = 40
_LONG_WORD = 5
_MAX_LABEL = 30


def tidied(pieces: list[Piece]) -> list[Piece]:
    opens_with_word = _HEADING.match(_letters(pieces[:4]))
    if opens_with_word or any(piece.gap >= Gap.WORD or not piece.text.isascii() for piece in pieces):
        pieces = _with_words(_with_remarks(pieces))
    written = {piece.symbol for piece in pieces}
    if r"\frac" in written:
        pieces = _with_factors_outside([_with_lowered_variable(piece) for piece in pieces])
        pieces = [each for at, each in enumerate(pieces) if not (at and _is_idle_dot(pieces[at - 1], each))]
    if r"\sum" in written:
        pieces = [_with_numbered_index(before, each) for before, each in pairwise([pieces[0], *pieces])]
    if "l" in written:
        pieces = _with_limits(pieces)
    if r"\_" in written:
        pieces = _with_underscored_names(pieces)
    if "=" in written and any(piece.text.strip() in _THROUGH for piece in pieces):
        pieces = _with_ranges(pieces)
    if "." in written:
        pieces = _without_modules(_with_abbreviations(pieces))
    if len(pieces) > 2 and any(piece.gap == Gap.BLANK for piece in pieces):
        pieces = _with_closed_words(pieces)
    if _SIGNS.isdisjoint(written):
        return pieces
    return _with_dots(_with_angles(pieces))


def _with_lowered_variable(piece: Piece) -> Piece:
    r"""`\frac{\partial_f}{\partial_x}` as `\frac{\partial f}{\partial x}`."""

    def raised(part: Pieces) -> Pieces:
        is_lowered = [each.symbol for each in part] == [r"\partial", "_"]
        return (part[0], *part[1].content) if is_lowered else part

    is_fraction = piece.symbol == r"\frac" and raised(piece.parts[1]) != piece.parts[1]
    return piece.but(parts=tuple(map(raised, piece.parts))) if is_fraction else piece


def _with_numbered_index(before: Piece, piece: Piece) -> Piece:
    r"""`\sum_{k1}` as `\sum_{k_1}`."""
    if (before.symbol, piece.symbol, len(piece.content)) != (r"\sum", "_", 2):
        return piece
    letter, digit = piece.content
    lowered = (letter, digit.but(text="_", parts=((digit,),)))
    return piece.but(parts=(lowered,)) if letter.is_letter and digit.is_digit else piece


def _is_idle_dot(before: Piece, piece: Piece) -> bool:
    r"""That of `\frac{\partial}{\partial x} \cdot f`. By a bold vector it may be a divergence."""
    if before.symbol != r"\frac" or piece.symbol not in (r"\cdot", "*"):
        return False
    above, below = before.parts
    is_operator = spelled(above) == spelled(below[:1]) == r"\partial"
    return is_operator and not any(each.font == "bold" for each in below)


def _with_limits(pieces: list[Piece]) -> list[Piece]:
    r"""`lim_{h \to 0}`, without its backslash."""
    row = list(pieces)
    for found in reversed(list(re.finditer("lim(?=_)", _letters(pieces)))):
        start, end = found.span()
        if has(row[end].content, [r"\to"]):
            row[start:end] = [row[start].but(text=r"\lim", end=row[end - 1].end)]
    return row


def _with_ranges(pieces: list[Piece]) -> list[Piece]:
    r"""Beside a formula, `i = 1:n` and `i = 1 \sim n` are `i = 1 \dots n`."""
    row = list(pieces)
    for at in range(4, len(row) - 1):
        is_set_off = row[at - 3].gap == Gap.WIDE or row[at - 4].symbol in (",", "(")
        is_set_off |= row[at - 4].kind == "word"
        counts = row[at].text.strip() in _THROUGH and _COUNTING.fullmatch(spelled(row[at - 3 : at]))
        is_last = not row[at + 2 :] or row[at + 2].symbol in _BREAKS | {")", "."}
        if counts and is_set_off and is_last and row[at + 1].is_letter:
            row[at] = Piece(symbols.DOTS, row[at].start, row[at].end)
    return row


def _with_abbreviations(pieces: list[Piece]) -> list[Piece]:
    """`i.e.` is a word, and no product."""
    row = list(pieces)
    for found in reversed(list(_ABBREVIATION.finditer(_letters(pieces)))):
        start, end = found.span()
        if not start or row[start].gap >= Gap.WORD or row[start - 1].symbol in _BREAKS:
            row[start:end] = [_word(row[start:end], found[0])]
    return row


def _without_modules(pieces: list[Piece]) -> list[Piece]:
    """`np.sum(x)` as `sum(x)`."""
    dropped = {at for found in _MODULE.finditer(_letters(pieces)) for at in range(*found.span())}
    return [piece for at, piece in enumerate(pieces) if at not in dropped]


def _with_underscored_names(pieces: list[Piece]) -> list[Piece]:
    r"""`n\_in` is one name, as in a program."""
    row: list[Piece] = []
    runs = deque(_runs(pieces))
    while runs:
        name = runs.popleft()
        while len(runs) > 1 and name[0].symbol.isalpha() and _continues_name(runs[0][0], runs[1][0]):
            name += runs.popleft() + runs.popleft()
        row += [_word(name, spelled(name).replace("\\", ""))] if has(name[1:], [r"\_"]) else name
    return row


def _continues_name(mark: Piece, letter: Piece) -> bool:
    return mark.symbol == r"\_" and letter.symbol.isalpha() and mark.gap == letter.gap == Gap.NONE


def _letters(pieces: list[Piece]) -> str:
    """One character for each piece."""
    return "".join(piece.symbol if len(piece.symbol) == 1 else " " for piece in pieces)


def _with_factors_outside(pieces: list[Piece]) -> list[Piece]:
    r"""`\frac{-\partial f}{n \partial x}` as `\frac{-1}{n} \frac{\partial f}{\partial x}`."""
    row: list[Piece] = []
    for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
        halves = [_before_partial(part) for part in piece.parts] if piece.symbol == r"\frac" else []
        is_operand = row and row[-1].symbol in _TAKE_ONE_FACTOR or after and after.symbol in ("^", "_", "'")
        if any(halves) and None not in halves and not is_operand:
            cuts = [(part, cut or 0) for part, cut in zip(piece.parts, halves, strict=True)]
            row.append(piece.but(parts=tuple(_factor(part[:cut], part[cut]) for part, cut in cuts)))
            piece = piece.but(parts=tuple(part[cut:] for part, cut in cuts), gap=Gap.NONE)
        row.append(piece)
    return row


def _before_partial(part: Pieces) -> int | None:
    """How many pieces stand before its one `\\partial`, if they are a product."""
    places = [at for at, piece in enumerate(part) if piece.symbol == r"\partial"]
    if len(places) != 1:
        return None
    before = part[: places[0]]
    is_product = all(piece.is_letter or piece.is_digit or piece.symbol in _IN_FACTOR for piece in before[1:])
    opens = not before or before[0].is_letter or before[0].is_digit or before[0].symbol == "-"
    return places[0] if is_product and opens and not has(part[places[0] :], symbols.SIGNS) else None


def _factor(pieces: Pieces, mark: Piece) -> Pieces:
    is_whole = pieces and pieces[-1].symbol not in symbols.OPERATORS
    return pieces if is_whole else (*pieces, mark.but(text="1"))


def _with_closed_words(pieces: list[Piece]) -> list[Piece]:
    """Programs that recognise formulas write `net` as `n e t`."""
    row = list(pieces)
    for found in _SPACED_WORD.finditer(_letters(pieces)):
        rest = slice(found.start() + 1, found.end())
        if all(piece.gap <= Gap.BLANK for piece in row[rest]):
            row[rest] = [piece.but(gap=Gap.NONE) for piece in row[rest]]
    return row


def _word(letters: list[Piece], text: str) -> Piece:
    return letters[0].but(text=text, kind="word", font="upright", end=letters[-1].end)


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    """Letters of one script that touch, and each other piece alone."""
    runs: list[list[Piece]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else None
        plain = last and all(
            each.symbol.isalpha() and not (each.font or each.accents) for each in (last, piece)
        )
        if last and plain and piece.gap == Gap.NONE and last.symbol.isascii() == piece.symbol.isascii():
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _with_words(pieces: list[Piece]) -> list[Piece]:
    """Chinese, and words such as `if` and `where` that a space or a comma sets off on both sides."""
    row: list[Piece] = []
    runs = _runs(pieces)
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        text, after = spelled(run), following[0] if following else None
        opens = not row or run[0].gap >= Gap.WORD or row[-1].symbol in _BREAKS | {"("}
        closes = after is None or after.gap >= Gap.NARROW or after.symbol in _BREAKS
        is_operand = bool(row and row[-1].symbol in symbols.OPERATORS | symbols.RELATIONS)
        is_operand |= bool(text.istitle() and after and after.symbol in symbols.RELATIONS)
        is_heading = not row and after and after.symbol == ":" and _HEADING.fullmatch(text)
        is_known = is_heading or _WORD.fullmatch(text.lower() if text.istitle() else text)
        is_word = run[1:] and opens and closes and not is_operand and is_known
        row += [_word(run, text)] if is_word or run[0].symbol and _CHINESE.fullmatch(text) else run
    return row


def _with_remarks(pieces: list[Piece]) -> list[Piece]:
    r"""Words without `\text`, set off at either end of a row."""
    lines = (list(group) for _, group in groupby(pieces, lambda piece: piece.symbol == r"\\"))
    return [piece for line in lines for piece in _with_label(_with_reason(_with_bracketed_remark(line)))]


def _with_bracketed_remark(line: list[Piece]) -> list[Piece]:
    r"""`\quad (chain \ rule)`."""
    at = max((n for n, piece in enumerate(line) if piece.symbol == "("), default=0)
    words = [spelled(run) for run in _runs(line[at + 1 : -1])]
    set_off = at and (line[at].gap == Gap.WIDE or line[at - 1].symbol == "&") and line[-1].symbol == ")"
    if set_off and all(map(str.isalpha, words)) and words[1:] and max(map(len, words)) >= _LONG_WORD:
        return [*line[:at], _word(line[at:], f"({' '.join(words)})")]
    return line


def _with_reason(line: list[Piece]) -> list[Piece]:
    r"""`\quad by \ definition`, `\quad (expand)` or `\quad (由(1)式可得)`, after a statement."""
    at = max((n for n, piece in enumerate(line) if piece.gap == Gap.WIDE), default=0)
    if not at or line[at - 1].symbol in _BEFORE_OPERAND - {"&"} or not has(line[:at], symbols.RELATIONS):
        return line
    if not all(piece.symbol.isalnum() or piece.symbol in ("(", ")", ".") for piece in line[at:]):
        return line
    text = " ".join(map(spelled, _runs(line[at:]))).replace("( ", "(").replace(" )", ")")
    is_reason = (
        not text.isalpha() and _REASON.match(text) and not _WORD.search(text)
    )  # one word may be a name
    return [*line[:at], _word(line[at:], text)] if is_reason else line


def _with_label(line: list[Piece]) -> list[Piece]:
    r"""`(Mean) \quad`, before a statement."""
    label = _LABEL.match(_letters(line[:_MAX_LABEL]))
    rest = line[label.end() :] if label else []
    if label and rest and rest[0].gap >= Gap.WORD and rest[0].is_letter and has(rest, ["=", ":="]):
        return [_word(line[: label.end()], label[0]), rest[0].but(gap=Gap.WIDE), *rest[1:]]
    return line


def _with_angles(pieces: list[Piece]) -> list[Piece]:
    """Only where neither sign could be a relation, for want of an operand."""
    row = list(pieces)
    for at, piece in enumerate(row):
        if piece.symbol != "<" or at and row[at - 1].symbol not in _BEFORE_OPERAND:
            continue
        ahead = range(at + 1, min(at + _MAX_INNER_PRODUCT, len(row)))
        end = next((n for n in ahead if row[n].symbol in symbols.RELATIONS), at)
        if row[end].symbol == ">=" and has(row[at + 1 : end], [","]):
            row[end : end + 1] = [row[end].but(text=">"), row[end].but(text="=", start=row[end].end - 1)]
        after = row[end + 1].symbol if row[end + 1 :] else "="
        ends = after in symbols.RELATIONS | symbols.CLOSING | _BREAKS | {"+", "^", "."}
        is_inside = at and row[at - 1].symbol not in ("&", r"\\")
        if row[end].symbol == ">" and has(row[at + 1 : end], [","]) and (ends or is_inside):
            row[at], row[end] = piece.but(text=r"\langle"), row[end].but(text=r"\rangle")
    return row


def _with_dots(pieces: list[Piece]) -> list[Piece]:
    """Two points between signs, commas or cells are dots, and no range.

    A plus on one side of dots is on both. Two lots of dots in a sum or list are one.
    """
    row: list[Piece] = []
    for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
        before = row[-1] if row else None
        if before and after and piece.symbol == ".." and before.symbol == after.symbol in ("+", ","):
            piece = piece.but(text=symbols.DOTS)
        if piece.symbol == ".." and all(not each or each.symbol in ("&", r"\\") for each in (before, after)):
            piece = piece.but(text=symbols.DOTS) if pieces[1:] else piece
        if before and after and before.symbol == piece.symbol == symbols.DOTS and after.symbol in ("+", ","):
            continue
        row.append(piece)
        if before and after and piece.symbol == symbols.DOTS and piece.gap < Gap.WIDE:
            plus = piece.but(text="+")
            if (
                before.symbol == "+"
                and (after.is_letter or after.symbol == r"\frac")
                and after.gap < Gap.WIDE
            ):
                row.append(plus)
            elif after.symbol == "+" and before.symbol in ("_", "^") and has(row[:-1], ["+"]):
                row.insert(-1, plus)
    return row
