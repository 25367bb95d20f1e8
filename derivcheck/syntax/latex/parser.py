r"""Parses a row of pieces into the untyped tree of `nodes`, with no need of declarations.

    formula = parse(text, typeset(text, {}))       # text is `{a + b} c`
    formula.chosen(lambda question: False)         # the likeliest alternative: `(a + b) c`

It pairs brackets and bars, hangs scripts on their bases, and finds where each integral ends.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from derivcheck.diagnostics import LimitError, MalformedError, UnsupportedError
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.data_sums import with_pairs_indexed
from derivcheck.syntax.latex.nodes import (
    Choice,
    Command,
    Environment,
    Fence,
    Integral,
    Juxtaposition,
    Otherwise,
    Script,
    Symbol,
    Word,
)
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, span_of, spelled
from derivcheck.syntax.latex.typeset import MAX_NESTING
from derivcheck.text import Text

MAX_SCRIPTS = 8
ABS, NORM = r"\lvert\rvert", r"\lVert\rVert"
_BARS = {"|": ABS, r"\|": NORM}
_BEFORE_OPERAND = symbols.OPERATORS | symbols.RELATIONS | symbols.FUNCTION_COMMANDS | {",", "&", r"\\"}
_NO_OPERAND = _BEFORE_OPERAND | _BARS.keys()
_ARRAYS = symbols.GRIDS | symbols.ALIGNMENTS
_RANGING = symbols.COMPARISONS | {r"\in"}
_COUNTS = ("n", "N", "m", "M", "K")
# With limits, as in `\Sigma_{i=1}`, `\Sigma_{i \ne j}` or `\Pi_i^n`.
_OPERATOR_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
_LONE_SUM = re.compile(r"\(\s*\\sum\s*\)|\{\s*\\sum\s*\}(?!\s*(?:[_^]|\\limits))")
_INTERVALS = ("(]", "[)")
_AT_A_POINT = "this bar has no partner; write a value at a point as `\\left. … \\right|_{x = a}`"
_TOO_DEEP = f"this nests over {MAX_NESTING} deep; name a part"
_ENDS_INTEGRAND = symbols.RELATIONS | {",", ";", "&", r"\\", r"\mid", r"\land", r"\lor"}
_NODES: dict[str, type[Piece]] = {"word": Word, "fence": Fence, "environment": Environment}
_NODES |= dict.fromkeys(("^", "_", "'"), Script)


@dataclass(frozen=True)
class Formula:
    """A parsed formula. It `has_choices` if there is a Choice anywhere in its `row`."""

    row: Juxtaposition
    has_choices: bool

    def chosen(self, otherwise: Otherwise) -> Juxtaposition:
        """The tree with one alternative in place of each Choice. Raises InputError if that one is faulty."""
        return _chosen(self.row, otherwise) if self.has_choices else self.row


def parse(text: Text, pieces: Sequence[Piece]) -> Formula:
    parser = _Parser(text)
    return Formula(parser.row(tuple(pieces)), parser.has_choices)


class _Parser:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.has_choices = False
        # The alternatives of a row share its arguments and scripts. The keys are the ids of their pieces.
        self._parts: dict[int, Juxtaposition] = {}

    def row(self, pieces: Pieces) -> Juxtaposition:
        """The first two cases are shortcuts, for speed."""
        if len(pieces) == 1 and pieces[0].symbol.isalnum():  # as in most scripts
            return Juxtaposition([self._node(pieces[0])])
        if all(piece.kind == "symbol" for piece in pieces):  # no group and no array, as in most rows
            return self._paired(pieces)
        questions: dict[Hashable, bool] = {}
        likeliest = list(_ungrouped(pieces, lambda question: questions.setdefault(question, False)))
        return self._choice(pieces) if questions else self._paired(_with_cases(likeliest))

    def _choice(self, pieces: Pieces) -> Juxtaposition:
        built: dict[tuple[bool, ...], Juxtaposition] = {}

        def alternative(otherwise: Otherwise) -> Juxtaposition:
            answers: list[bool] = []

            def ask(question: Hashable) -> bool:
                answers.append(otherwise(question))
                return answers[-1]

            row = list(_ungrouped(pieces, ask))
            if (key := tuple(answers)) not in built:
                built[key] = self._paired(_with_cases(row))
            return built[key]

        self.has_choices = True
        return Juxtaposition([Choice("", pieces[0].start, pieces[-1].end, alternative=alternative)])

    def _part(self, pieces: Pieces) -> Juxtaposition:
        if id(pieces) not in self._parts:
            self._parts[id(pieces)] = self.row(pieces)
        return self._parts[id(pieces)]

    def _node(self, piece: Piece) -> Piece:
        node = _NODES.get(piece.symbol or piece.kind) or (Command if piece.parts else Symbol)
        parts = tuple(map(self._part, piece.parts)) if piece.parts and node is not Word else piece.parts
        return _as(node, piece, parts, piece.end)

    def _paired(self, pieces: Sequence[Piece]) -> Juxtaposition:
        """`levels` has the row inside each open bracket, which stands first in it."""
        levels: list[list[Piece]] = [[]]
        for piece in map(self._node, pieces):
            if piece.symbol in symbols.BRACKETS:
                levels.append([piece])
                if len(levels) > MAX_NESTING:
                    raise LimitError(_TOO_DEEP, span_of(self.text, [piece]))
            elif piece.symbol in symbols.CLOSING:
                opening, *content = levels.pop() if levels[1:] else [piece]
                pair = self._pair(opening, piece)
                levels[-1].append(_fence(opening, pair, self._finished(content), piece))
            else:
                levels[-1].append(piece)
        if levels[1:]:
            opening = levels[-1][0]
            # A lone brace, as in `\left\{ … \right.`, is sound LaTeX.
            kind = UnsupportedError if opening.text in (r"\{", r"\langle") else MalformedError
            message = f"`{opening.text}` is never closed; add `{symbols.BRACKETS[opening.text]}`"
            raise kind(message, span_of(self.text, [opening]))
        return self._finished(levels[0])

    def _pair(self, opening: Piece, closing: Piece) -> str:
        pair = opening.text + closing.text
        if symbols.BRACKETS.get(opening.text) == closing.text or pair in _INTERVALS:
            return pair
        if closing.text == r"\rvert":
            raise UnsupportedError(_AT_A_POINT, span_of(self.text, [closing]))
        # So is a lone closing brace.
        kind = UnsupportedError if closing.text in (r"\}", r"\rangle") else MalformedError
        message = f"`{closing.text}` closes no bracket of its kind; add the partner or remove it"
        raise kind(message, span_of(self.text, [closing]))

    def _finished(self, pieces: Sequence[Piece]) -> Juxtaposition:
        """A bar closes the last open one if an operand stands before it.

        One that stays open is `\\mid`, or with a subscript an evaluation bar.
        """
        row: list[Piece] = []
        open_bars: list[int] = []
        for piece in pieces:
            if isinstance(piece, Script):
                if not row:
                    raise UnsupportedError(
                        f"`{piece.text}` has nothing before it", span_of(self.text, [piece])
                    )
                row[-1] = self._scripted(row[-1], piece)
            elif open_bars and row[-1].symbol not in _NO_OPERAND and _closes(row[open_bars[-1]], piece):
                at = open_bars.pop()
                row[at:] = [
                    _fence(
                        row[at],
                        _BARS[piece.text],
                        self._with_integrals(_with_sigmas(row[at + 1 :], self.text)),
                        piece,
                    )
                ]
            else:
                if piece.symbol in _BARS:
                    open_bars.append(len(row))
                row.append(piece)
        for at in open_bars:
            if row[at].symbol == "|" and not row[at].scripts:
                row[at] = row[at].but(text=r"\mid")
        return self._with_integrals(with_pairs_indexed(_with_sigmas(row, self.text)))

    def _scripted(self, base: Piece, script: Piece) -> Piece:
        if len(base.scripts) >= MAX_SCRIPTS:
            raise LimitError("this symbol has too many scripts; use brackets", span_of(self.text, [script]))
        if base.symbol == "|" and script.text == "^" and not base.scripts:
            raise UnsupportedError(_AT_A_POINT, span_of(self.text, [base, script]))
        start, end = min(base.start, script.start), max(base.end, script.end)
        base = base.but(scripts=(*base.scripts, *_separate(script)), start=start, end=end)
        lower = base.script("_") if base.symbol in _OPERATOR_LETTERS and not base.font else None
        upper = base.script("^")
        has_limits = lower and (has(lower.content, _RANGING) or upper and spelled(upper.content) in _COUNTS)
        return base.but(text=_OPERATOR_LETTERS[base.text]) if has_limits else base

    def _with_integrals(self, pieces: Sequence[Piece]) -> Juxtaposition:
        """A differential ends the last open integral. One above a bar ends only a lone one just before."""
        row: list[Piece] = []
        opened: list[int] = []
        waiting: set[int] = set()
        for piece in pieces:
            row.append(piece)
            if piece.symbol == r"\int":
                opened.append(len(row) - 1)
                if len(opened) > MAX_NESTING:
                    raise LimitError(_TOO_DEEP, span_of(self.text, [piece]))
            elif not opened:
                continue
            elif piece.symbol in _ENDS_INTEGRAND:
                opened.clear()
            elif _is_differential(row[-2:]):
                at = opened.pop()
                leads = len(row) == at + 3 or len(row) == at + 4 and at + 1 in waiting
                waiting = {place for place in waiting if place < at} | ({at} if leads else set())
                row[at:] = [_integral(row[at], row[at + 1 : -2], piece, piece.end)]
            elif (
                opened == [len(row) - 2]
                and piece.symbol == r"\frac"
                and not piece.scripts
                and _is_differential(piece.content[-2:])
                and not has(piece.content, symbols.SIGNS)
            ):
                *factors, mark, variable = piece.content
                integrand = piece.but(parts=(Juxtaposition(factors or [mark.but(text="1")]), piece.parts[1]))
                waiting.add(opened[0])
                row[-2:] = [_integral(row[opened.pop()], [integrand], variable, piece.end)]
        for at in sorted(waiting, reverse=True):
            ends = (n for n in range(at + 1, len(row)) if row[n].symbol in _ENDS_INTEGRAND | symbols.SIGNS)
            end = next(ends, len(row))
            row[at:end] = [_extended(row[at], row[at + 1 : end])]
        return Juxtaposition(row)


def _with_sigmas(row: list[Piece], text: Text) -> list[Piece]:
    r"""A `\sum` that has nothing to add up, or is inverted, was typed for the letter `\Sigma`.

    So was a bare one before a minus, in a formula that has such a letter.
    """
    for at in [at for at, piece in enumerate(row) if piece.symbol == r"\sum"]:
        lower, upper = row[at].script("_"), row[at].script("^")
        power = spelled(upper.content) if upper else ""
        is_idle = power in ("", "2") and (not row[at + 1 :] or row[at + 1].symbol in ("+", "/", ","))
        if not row[at].scripts and spelled(row[at + 1 : at + 2]) == "-":
            is_idle = bool(_LONE_SUM.search(text.value))
        if (is_idle or power == "-1") and not (lower and has(lower.content, symbols.RELATIONS)):
            row[at] = row[at].but(text=r"\Sigma")
    return row


def _extended(integral: Piece, factors: Sequence[Piece]) -> Piece:
    r"""In `\int dx \, f` the integrand follows the differential."""
    if not factors:
        return integral
    own = integral.content
    if own and isinstance(own[0], Integral):
        integrand = [_extended(own[0], factors)]
    else:
        one = [Symbol("1", integral.end, integral.end)] if factors[0].symbol in symbols.OPERATORS else []
        integrand = [*(own or one), *factors]
    return integral.but(parts=(Juxtaposition(integrand), integral.parts[1]), end=factors[-1].end)


def _closes(opening: Piece, piece: Piece) -> bool:
    return opening.text == piece.symbol and not opening.scripts


def _as(node: type[Piece], piece: Piece, parts: tuple[Pieces, ...], end: int) -> Piece:
    return node(
        piece.text,
        piece.start,
        end,
        piece.kind,
        parts,
        piece.font,
        piece.accents,
        piece.scripts,
        piece.gap,
        piece.column,
    )


def _integral(sign: Piece, integrand: Sequence[Piece], variable: Piece, end: int) -> Piece:
    return _as(Integral, sign, (Juxtaposition(integrand), Juxtaposition([variable])), max(end, sign.end))


def _is_differential(pieces: Sequence[Piece]) -> bool:
    return len(pieces) == 2 and spelled(pieces[:1]) == "d" and pieces[1].is_letter and not pieces[1].scripts


def _fence(opening: Piece, pair: str, content: Pieces, closing: Piece) -> Piece:
    if pair == ABS and len(content) == 1 and content[0].is_fence(ABS) and not content[0].scripts:
        pair, content = NORM, content[0].content
    return Fence(pair, opening.start, closing.end, "fence", (content,), gap=opening.gap)


def _ungrouped(pieces: Sequence[Piece], otherwise: Otherwise) -> Iterator[Piece]:
    """Each invisible group as brackets or as its bare content. All `\\cancelto` share one question, since
    their values may be right only together, as above and below a bar.
    """
    for at, piece in enumerate(pieces):
        if piece.kind != "group":
            yield piece
            continue
        if piece.text == symbols.CANCEL_TO:
            yield from _ungrouped(piece.parts[otherwise(piece.text)], otherwise)
            continue
        before = pieces[at - 1].text if at else "+"
        after = pieces[at + 1].text if pieces[at + 1 :] else "+"
        ends = symbols.RELATIONS | {"+", ",", "&", r"\\"}
        alone = before in ends | symbols.BRACKETS.keys() and after in ends | symbols.CLOSING | {"-"}
        continues = piece.content[0].symbol in symbols.SIGNS and before not in _BEFORE_OPERAND
        if alone or continues or otherwise(piece):
            yield from _ungrouped(piece.content, otherwise)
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
    """`^{(l)T}` is two scripts. So is `^{(l)^T}`, since a power of one letter needs no brackets."""
    content = script.content
    if script.text == "^" and len(content) == 1 and content[0].is_fence("()", "[]"):
        fence, marks = content[0], [(mark.text, spelled(mark.content)) for mark in content[0].scripts]
        if len(fence.content) == 1 and marks in ([("^", "T")], [("^", r"\top")]):
            return (script.but(parts=(Juxtaposition([fence.but(scripts=())]),)), *fence.scripts)
    if script.text != "^" or not content[1:] or not content[0].is_fence("()", "[]"):
        return (script,)
    if spelled(content[1:]) not in ("T", r"\top", r"-\top"):
        return (script,)
    return tuple(script.but(parts=(Juxtaposition(part),)) for part in (content[:1], content[1:]))


def _chosen(row: Pieces, otherwise: Otherwise) -> Juxtaposition:
    if row and isinstance(row[0], Choice):
        row = row[0].alternative(otherwise)
    return Juxtaposition([_chosen_in(node, otherwise) for node in row])


def _chosen_in(node: Piece, otherwise: Otherwise) -> Piece:
    if node.parts and not isinstance(node, Word):
        node = node.but(parts=tuple([_chosen(part, otherwise) for part in node.parts]))
    if node.scripts:
        scripts = [one for script in node.scripts for one in _separate(_chosen_in(script, otherwise))]
        node = node.but(scripts=tuple(scripts))
    return node
