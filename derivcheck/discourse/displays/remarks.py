"""What a remark has to do with conditions: it may lead up to one, stand for one, or lift those before it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivcheck import lexicon
from derivcheck.discourse.displays.clauses import INDEX_LETTERS
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has, unpunctuated

_NEUTRAL = re.compile(rf"[\s,(]*({lexicon.TURNS + lexicon.HOLDS + lexicon.CASE}[\s.]*+)+", re.I)
_SEQUEL = re.compile(
    rf"[\s,]*{(lexicon.GOES_ON + lexicon.BUT + lexicon.OR + lexicon.THAT_IS).in_english}", re.I
)
_TURN = re.compile(f"{lexicon.TURNS}", re.I)
_MAIN_CLAUSE = re.compile(f"{lexicon.OPENS_MAIN_CLAUSE}")
_CONTRARY = re.compile(f"{lexicon.DENIES}", re.I)
_OPENER = re.compile(rf"(?<=[\s,;:)]){(lexicon.OPENS_CONDITION + lexicon.ELSE).in_english}", re.I)
_BARE_OPENER = re.compile(rf"{lexicon.OPENS_CONDITION.in_english}\s*", re.I)
_HEADING = re.compile(rf"[\s(]*{lexicon.CASE}[\s.:,()]*", re.I)
_EVERY_CASE = re.compile(f"{lexicon.EVERY_CASE}", re.I)
_GENERAL = re.compile(
    rf"[\s,(]*({lexicon.TURNS + lexicon.HOLDS + lexicon.IS_TRUE + lexicon.OR.in_english}[\s,]+)*"
    rf"{lexicon.IN_GENERAL}([\s,]+{lexicon.IS_TRUE + lexicon.WE_HAVE})?[\s,.:)]*",
    re.I,
)
_RESTRICTING = re.compile(f"{lexicon.NAMES_CASE}", re.I)
_ELSE = re.compile(f"{lexicon.ELSE}", re.I)
_VALUE = re.compile(rf"\d|{lexicon.VALUES}", re.I)
_CITING = re.compile(rf"[\s,(\[]*{lexicon.CITES}", re.I | re.S)
_REASON = re.compile(f"{lexicon.METHODS}", re.I)
_ARGUING = re.compile(rf"\w\s+{lexicon.RESULTS + lexicon.OPENS_CONDITION.in_english}$", re.I)
_OPENING = re.compile(rf"(?i:{lexicon.OPENS_SENTENCE})|[A-Z][a-z]*(ly|\s+\w)|[一-鿿]{{4}}|[一-鿿]*得$")
_PROPERTY = re.compile(r"(?:ity|try|ence|ance|ion|ed|ing|ly|ic)$")  # as `linearity` and `expanded` end
_WORD = re.compile(r"[一-鿿]{2}|[^\W\d一-鿿]{2,}")  # a Chinese word has about two characters
_PUNCTUATION = tuple(",;:.")


def may_be_factor(row: Pieces, at: int) -> bool:
    """Whether these words stand so close to a formula that they may be part of it: `2x \\, \\text{mask}`.

    A wide gap, punctuation or brackets set them off. Words that read as a phrase need only a space.
    """
    piece, text = row[at], row[at].text.strip()
    count = len(_WORD.findall(text))
    if piece.font == "prose" or lifts_conditions(piece) or not at and is_heading(piece):
        return False
    if words.is_arithmetic(piece if at else piece.but(gap=Gap.NONE)):
        return False  # it is refused as a remark, with the steps that it may go on from
    if count < 2 and has(piece.content[:1], symbols.OPERATORS - {"."}) and unpunctuated(piece.content[1:]):
        return True
    before = _gap(row[at - 1], piece.gap, piece.text[:1], text[:1]) if at else Gap.WIDE
    after = _gap(row[at + 1], row[at + 1].gap, piece.text[-1:], text[-1:]) if row[at + 1 :] else Gap.WIDE
    stated = has(row[:at], symbols.RELATIONS)
    if before == Gap.WIDE and (after == Gap.WIDE or stated):
        return False
    if text.startswith("("):
        return not count and has(piece.content[2:-2], symbols.OPERATORS - {"."})
    if _CITING.match(text) or _ARGUING.search(text):
        return False
    if after == Gap.WIDE:
        is_phrase = count > 1 and _NEUTRAL.fullmatch(text) or text == "holds"
    else:
        joins_statements = stated and has(row[at + 1 :], symbols.RELATIONS)
        is_phrase = joins_statements or _TURN.match(text) or _OPENING.match(text) or words.supposes(piece)
    return not (count > 2 or is_phrase) or min(before, after) < Gap.WORD


def tells_method(remark: Piece) -> bool:
    return bool(_CITING.match(remark.text) or _REASON.search(remark.text))


def is_lone_word(remark: Piece) -> bool:
    r"""Like the `mask` of `2x \quad \text{mask}`, which gives no reason and may as well be a factor."""
    text = remark.text.strip()
    known = (_CITING, _REASON, _RESTRICTING, _NEUTRAL, _GENERAL, _PROPERTY)
    is_known = words.supposes(remark) or any(each.search(text) for each in known)
    return bool(re.fullmatch("[a-z]+", text)) and not is_known


def _gap(neighbour: Piece, gap: Gap, edge: str, last: str) -> Gap:
    """Between words and a neighbour. They end in `edge` on that side, or without blanks in `last`."""
    divides = (
        words.opens_sequel(neighbour) or words.opens_aside(neighbour) or words.opens_condition(neighbour)
    )
    gap = max(gap, Gap.WORD) if edge.isspace() or not edge.isascii() else gap  # Chinese has no spaces
    punctuated = last in _PUNCTUATION and (last != "." or gap >= Gap.WORD)  # not the dot of `const.`
    return Gap.WIDE if divides or punctuated or neighbour.symbol in _PUNCTUATION else gap


def stands_apart(said: str) -> bool:
    """Whether a condition that follows these words keeps its usual sense."""
    ended = said.rstrip().endswith((",", ":", ";", ".", ")"))
    return bool(ended or _NEUTRAL.fullmatch(said)) and not _CONTRARY.search(said)


def may_assert(remark: Piece, bound: Sequence[Piece]) -> bool:
    """Whether the bound after it may be its reason, or follow from it. That of an index is neither."""
    if not has(bound, ["<", "<=", ">", ">="]) or any(piece.symbol in INDEX_LETTERS for piece in bound):
        return False
    if bound[0].gap == Gap.WIDE or is_heading(remark) or words.supposes(remark):
        return False
    text = remark.text.strip()
    return bool(text.endswith(")") or _CITING.match(text) and stands_apart(text))


def is_sequel(remark: Piece) -> bool:
    return bool(_SEQUEL.match(remark.text))


def closes_sentence(between_rows: Piece) -> bool:
    """Whether it ends the sentence that the row above is part of."""
    text = words.said(between_rows).strip()
    return text[:1].islower() and not _TURN.match(text) and not _MAIN_CLAUSE.search(text)


def is_heading(remark: Piece) -> bool:
    """Like `Case 1:`."""
    return remark.kind == "word" and bool(_HEADING.fullmatch(remark.text))


def joins_cases(remark: Piece) -> bool:
    return bool(_EVERY_CASE.search(remark.text)) and not _CONTRARY.search(remark.text)


def is_general(remark: Piece) -> bool:
    return bool(_GENERAL.fullmatch(remark.text))


def lifts_conditions(remark: Piece) -> bool:
    return joins_cases(remark) or is_general(remark)


def may_restrict(remark: Piece) -> bool:
    """Whether it may name a case in words. One that gives a reason does not."""
    text = remark.text.strip(" .,;")
    if remark.kind != "word" or _CITING.match(text):
        return False
    is_reason = remark.font == "prose" or _REASON.search(text) or not any(map(str.isalpha, text))
    return bool(_RESTRICTING.search(text)) or not is_reason


def gives_other_value(remark: Piece) -> bool:
    """Like `(0 otherwise)`."""
    valued = remark.parts[1:] or _VALUE.search(remark.text)
    return bool(valued and _ELSE.search(remark.text)) and remark.font != "prose"


def restricts(remark: Piece) -> bool:
    """Whether it has a word that mostly names a case."""
    return may_restrict(remark) and bool(_RESTRICTING.search(remark.text))


def is_bare_opener(piece: Piece) -> bool:
    return bool(_BARE_OPENER.fullmatch(piece.text))


def case_in(piece: Piece) -> Pieces:
    """The formula of `\\text{Case 1: $i = j$}`. Nothing if it is no such text."""
    if len(piece.parts) != 2 or not _HEADING.match(piece.text):
        return ()
    formula = unpunctuated(piece.parts[1])
    alone = all(re.fullmatch("case|[ivx]+", part.text, re.I) for part in piece.content if part.kind == "word")
    return formula if alone and has(formula, symbols.COMPARISONS) else ()


def parted(piece: Piece) -> tuple[Piece, Piece] | None:
    """`\\text{by definition, for }` as a remark and the words that open a condition."""
    text = words.said(piece)
    cut = next((each for each in _OPENER.finditer(text) if stands_apart(text[: each.start()])), None)
    if cut is None or words.opens_condition(piece) or words.is_otherwise([piece]):
        return None
    head, tail, word = text[: cut.start()], text[cut.start() :], cut[0].split()[0]
    places = [at for at, part in enumerate(piece.content) if part.text == word]
    if not (places := places[len(re.findall(rf"\b{word}\b", head)) :]):
        return None
    before, after = piece.content[: places[0]], piece.content[places[0] :]
    early = [formula for formula in piece.parts[1:] if formula[0].start <= after[0].start]
    if has(before, symbols.RELATIONS):
        return None  # the condition may be that of this formula
    remark = piece.but(text=head, parts=(before, *early), font="upright")
    parts = (after, *piece.parts[1 + len(early) :])
    opener = piece.but(text=tail, parts=parts, font="upright", gap=Gap.BLANK)
    return (remark, opener) if words.opens_condition(opener) or words.is_otherwise([opener]) else None
