"""Cuts one row of a display at its words, gaps and punctuation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from derivcheck.discourse.displays import remarks
from derivcheck.discourse.displays.clauses import Clause, Role, is_count, is_hint, is_operator, waits
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import (
    Gap,
    Piece,
    Pieces,
    depths,
    has,
    outermost,
    spelled,
    split_at,
    unpunctuated,
)

# The font of the `if` that stands in for the brackets around a condition.
UNSAID = "unsaid"
_PUNCTUATION = (",", ";", ":")
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩"
_OPENS_TAG = ("(", "[", r"\eqref", *_CIRCLED)
_TAG = re.compile(
    rf"\(?\d+(\.\d+)*\)|\((\d+-\d+|\d+(\.\d+)*\.[a-z]|\*+|(\\star)+)\)|\[\d+(\.\d+)*\]|[{_CIRCLED}]"
    r"|\(((?:[Ee]q(?:n|uation)?\.?|公?式|[A-Z]\.|[A-Z]{2})\d+([.-]\d+)*|i{2,3}|iv)\)"
    r"|\(\\ref[\w:.?-]+\)|\\eqref[\w:.?-]+"
)
_POINTERS = ("//", r"\#", r"\leftarrow", r"\gets", r"\longleftarrow", r"\rhd", r"\triangleright")
_GOALS = (r"\max", r"\min")
_CLOSERS = (*_PUNCTUATION, ".", ")", r"\forall")


def cut(row: Sequence[Piece]) -> list[Clause]:
    bare = _without_goal(_without_pointer(_untagged(_with_heading(tuple(row)))))
    cutter = _Cutter(_parted(_unbracketed(_with_arrows(bare))))
    found = [replace(clause, pieces=list(unpunctuated(clause.pieces))) for clause in _relisted(cutter.cut())]
    return [each for clause in found if clause.pieces for each in _claimed(clause)]


def _claimed(clause: Clause) -> list[Clause]:
    """A reason is never a condition, though a bound in it may recall one. `since x, y > 0` gives two."""
    pieces = tuple(clause.pieces)
    is_listed = has(pieces, [symbols.DOTS])
    if not clause.is_reason or clause.role == "condition" or is_listed and is_count(pieces):
        return [clause]
    stipulated = clause.stipulated or is_hint(pieces) or is_count(pieces) or has(pieces, [","])
    sign = next((at for at in outermost(pieces) if pieces[at].symbol in symbols.RELATIONS), 0)
    lefts = [pieces[:sign]] if is_listed else split_at(pieces[:sign], ",")
    statements = (_as_distance((*left, *pieces[sign:])) for left in lefts)
    return [replace(clause, pieces=list(each), concluded=True, stipulated=stipulated) for each in statements]


def _as_distance(pieces: Pieces) -> Pieces:
    """`a \\ne b` as `abs(a - (b)) > 0`, which is a relation that can be checked."""
    signs = [at for at in outermost(pieces) if pieces[at].symbol in symbols.RELATIONS]
    if len(signs) != 1 or (sign := pieces[signs[0]]).symbol != "!=" or has(pieces[1:], [","]):
        return pieces
    left, right = unpunctuated(pieces[: signs[0]]), unpunctuated(pieces[signs[0] + 1 :])
    if not (left and right):
        return pieces

    def marks(text: str, at: Piece) -> list[Piece]:
        return [Piece(each, at.start, at.end) for each in text.split()]

    less = [] if spelled(right) == "0" else [*marks("- (", sign), *right, *marks(")", right[-1])]
    name = Piece("abs", left[0].start, left[0].end, "word")
    return (name, *marks("(", left[0]), *left, *less, *marks(") >", sign), *marks("0", right[-1]))


def _parted(row: Pieces) -> Pieces:
    """With each text cut in two that holds a remark and then opens a condition."""
    found: list[Piece] = []
    for at, piece in enumerate(row):
        if not piece.is_prose:
            found.append(piece)
        elif (halves := remarks.parted(piece)) and _is_condition_after(*halves, row[:at], row[at + 1 :]):
            # In a closing `so for all i`, the `so` joins no statements.
            found += halves[remarks.is_sequel(halves[0]) and has(row[:at], symbols.RELATIONS) :]
        elif formula := remarks.case_in(piece):
            found += [piece.but(text="if", parts=(), font="upright"), *formula]
            found += [] if has(row[:at], symbols.RELATIONS) else [Piece(":", piece.end, piece.end)]
        else:
            found.append(piece)
    return tuple(found)


def _is_condition_after(remark: Piece, opener: Piece, before: Pieces, rest: Pieces) -> bool:
    """Not in `\\text{Similarly, for } b:`, nor where it could be that of either of two claims."""
    cuts = [at for at in outermost(rest) if at and (rest[at].symbol in _PUNCTUATION or _is_set_off(rest, at))]
    first, *later = (unpunctuated(rest[a:b]) for a, b in zip([0, *cuts], [*cuts, len(rest)], strict=True))
    bare = remarks.is_bare_opener(opener)
    stated = [each for each in (later if bare else (first, *later)) if has(each, symbols.RELATIONS)]
    if has(before, symbols.RELATIONS) and not remark.text.rstrip().endswith(")"):
        if remarks.is_sequel(remark) and not words.is_universal(opener):
            return False
        if not all(is_hint(each) or is_count(each) for each in stated):
            return False
    if not bare:
        return words.is_otherwise([opener]) or any(has(part, symbols.RELATIONS) for part in opener.parts)
    if has(first, symbols.RELATIONS) and not (is_hint(first) or is_count(first)):
        # In `\text{Similarly for } a + b = c`, the equation is what is claimed.
        equation = words.is_quantifier(opener) and has(first[2:], ["="])
        return not equation and bool(stated or has(before, symbols.RELATIONS))
    listed = len(first) == 1 and any(is_hint(each) or is_count(each) for each in stated[:1])
    return has(first, symbols.RELATIONS) or listed or words.is_universal(opener) and len(first) == 1


def _with_heading(row: Pieces) -> Pieces:
    r"""`\text{Gradient}:` before a statement is `\text{Gradient:}`, which is no name."""
    if not (row[3:] and row[0].kind == "word" and row[1].symbol == ":" and has(row[3:], symbols.RELATIONS)):
        return row
    if words.opens_condition(row[0]) or words.is_otherwise(row[:1]) or remarks.is_heading(row[0]):
        return row
    return (row[0].but(text=f"{row[0].text}:", end=row[1].end), *row[2:])


def _without_goal(row: Pieces) -> Pieces:
    r"""A closing `\to \max_w` says what is to be done with the value, and claims nothing."""
    body = unpunctuated(row)
    body = body[:-1] if body and body[-1].symbol == "_" else body
    return body[:-2] if body[2:] and body[-2].symbol == r"\to" and body[-1].symbol in _GOALS else row


def _untagged(row: Pieces) -> Pieces:
    """Without an equation's number, such as `\\qquad (3)`."""
    opening = max((at for at, piece in enumerate(row) if _opens_tag(piece)), default=0)
    if opening and _is_tag(unpunctuated(row[opening:])):
        start = opening
        while start > 1 and row[start - 1].symbol in (symbols.DOTS, ".", ".."):
            start -= 1
        # One lot of dots may be those of `n (n-1) \cdots (1)`.
        needed = 1 + (row[start - 1].symbol == ")" or not has(row[:start], symbols.SIGNS))
        led = spelled(row[start:opening]).count(symbols.DOTS) >= needed and not waits(row[start - 1])
        dashes = len(list(takewhile(lambda piece: piece.symbol == "-", reversed(row[1:opening]))))
        is_apart = dashes and row[opening - dashes].gap == Gap.WIDE and has(row[:opening], symbols.RELATIONS)
        if dashes > 2 or is_apart or row[opening - 1].symbol == r"\to" and _is_set_off(row, opening - 1):
            return row[: opening - max(dashes, 1)]
        if led or _is_set_off(row, start) or row[opening].text in _CIRCLED:
            return row[:start]
        is_closed = (
            row[opening - 1].symbol in (",", ".") and row[opening - 1].gap < Gap.WORD <= row[opening].gap
        )
        if is_closed or _is_set_off(row, opening):
            return row[:opening]
    closing = next((at + 1 for at, piece in enumerate(row[:-1]) if piece.symbol == ")"), 0)
    is_item = re.fullmatch(r"\([a-fi]\)", spelled(row[:closing])) and not is_operator(row[closing])
    numbered = (is_item or _is_tag(row[:closing])) and _is_set_off(row, closing)
    return row[closing:] if numbered and row[closing].symbol not in symbols.RELATIONS else row


def _opens_tag(piece: Piece) -> bool:
    return piece.symbol in _OPENS_TAG or piece.is_prose and piece.text.startswith("(") and _is_tag((piece,))


def _is_tag(pieces: Pieces) -> bool:
    return bool(_TAG.fullmatch(spelled(pieces)))


def _with_arrows(row: Pieces) -> Pieces:
    """A single arrow is no limit if wide gaps set it off between two equations, or if it heads one."""
    at = next((at for at in outermost(row) if row[at].symbol == r"\to"), None)
    if at is None or not has(row[at + 2 :], ["="]):
        return row
    is_set_off = row[at].gap == row[at + 1].gap == Gap.WIDE and has(row[:at], ["="])
    is_aligned = next(piece for piece in row[at + 2 :] if piece.symbol == "=").column > row[at].column
    is_constant = at > 2 and spelled(row[at - 2 : at]) in ("=0", "=1", "=I")  # which tends to nothing else
    follows = (
        is_set_off or is_constant or not at and (is_aligned or not row[at].column and row[1].gap == Gap.WIDE)
    )
    return (*row[:at], row[at].but(text=r"\implies"), *row[at + 1 :]) if follows else row


def _without_pointer(row: Pieces) -> Pieces:
    """Without the `//` or the arrow that introduces a closing remark, or a question mark that is set off."""
    if row[1:] and row[-1].symbol == "?" and row[-1].gap >= Gap.NARROW and not waits(row[-2]):
        return row[:-1] if row[-1].gap == Gap.WIDE or row[-1].font else row
    for length in (1, 2):
        at = len(row) - 1 - length
        points = spelled(row[at:-1]) in _POINTERS or spelled(row[at:-1]) == r"\to" and row[-1].is_prose
        if at > 0 and row[-1].kind == "word" and points and _is_set_off(row, at):
            return (*row[:at], row[-1].but(gap=Gap.WIDE))
    return row


def _leads_on(piece: Piece) -> bool:
    """Whether a condition cannot end with it, as with `if`."""
    return piece.symbol == r"\forall" or piece.kind == "word" and not piece.text.strip().endswith((":", ","))


def _is_set_off(row: Pieces, at: int) -> bool:
    return row[at].gap == Gap.WIDE and not waits(row[at - 1])


def _leaves_bracket_open(piece: Piece) -> bool:
    return piece.kind == "word" and piece.text.count("(") > piece.text.count(")")


def _unbracketed(row: Pieces) -> Pieces:
    """Without the brackets around a closing remark or condition."""
    body = unpunctuated(row)
    if spelled(body[-1:]) == ")" and depths(body[:-1]) and any(map(_leaves_bracket_open, body)):
        return body[:-1]
    outer = outermost(body) if depths(body) else []
    if len(outer) < 3 or body[-1].symbol not in (")", "]"):
        return row
    opening = outer[-2]
    first, *others = inside = body[opening + 1 : -1] or body[-1:]
    set_off, introduced = _is_set_off(body, opening), words.opens_condition(first) or words.opens_aside(first)
    set_off = set_off or _qualifies(body[:opening], inside)
    is_named = (
        first.kind == "word" and first.text not in symbols.FUNCTION_WORDS and spelled(others[:1]) == "("
    )
    if set_off and is_named and len(outermost(others)) == 2 and not waits(body[opening - 1]):
        return (*body[:opening], first.but(text=f"({first.text})", gap=Gap.WIDE, end=body[-1].end))
    worded = first.is_prose or first.kind == "word" and set_off and not others
    if not (worded or introduced or set_off and has(inside, symbols.RELATIONS)) or waits(body[opening - 1]):
        return row
    opener = [] if worded or introduced else [first.but(text="if", kind="word", parts=(), font=UNSAID)]
    return (*body[:opening], *opener, first.but(gap=Gap.WIDE if set_off else first.gap), *others)


def _qualifies(before: Pieces, inside: Pieces) -> bool:
    r"""Brackets that cannot be a factor, even with no gap: `x_i (i = 1, \dots, n)`, and `= 0 (i \ne j)`."""
    if spelled(before[-2:]) == "=0":
        return has(inside, symbols.COMPARISONS)
    is_called = before[-1].is_letter or before[-1].kind == "word" or before[-1].is_digit
    is_range = is_count(inside) and has(inside, [symbols.DOTS])
    return is_range and not is_called and has(before, symbols.RELATIONS)


class _Cutter:
    def __init__(self, row: Pieces) -> None:
        self.row = row
        self.outer = set(outermost(row))
        self.clauses = [Clause("claim")]
        self.stated = False
        self.stipulating = False
        self.reasoning = False  # after a word such as `since`, which supposes nothing
        self.explaining: Piece | None = None  # the word of an aside that has stated nothing yet

    def cut(self) -> list[Clause]:
        for at, piece in enumerate(self.row):
            if at in self.outer and (piece.symbol == ":" or words.answers_if(piece)):
                self.clauses[-1].labels = True
            if at not in self.outer or not self._divides(at, piece):
                self.clauses[-1].pieces.append(piece)
                relates = at in self.outer and piece.symbol in symbols.RELATIONS
                self.stated |= relates and self.clauses[-1].role != "condition"
                self.clauses[-1].stipulated |= relates and self.stipulating
                self.clauses[-1].is_reason |= relates and self.reasoning
                # `where d is 1` goes on explaining, but `by (3)` is complete.
                if self.explaining and (relates or not words.stipulates(self.explaining)):
                    self.explaining = None
            elif piece.symbol == ":" or words.joint(piece):
                self.stipulating = False
                self.reasoning &= self.clauses[-1].role == "aside"
            elif piece.symbol not in _PUNCTUATION and not words.is_logic(piece):
                self.stipulating = words.stipulates(piece) or self.stipulating and piece.kind != "word"
                self.reasoning = words.gives_reason(piece) or self.reasoning and piece.kind != "word"
        return self.clauses

    @property
    def _resumed(self) -> Role:
        """After the condition of an aside, the aside goes on."""
        stating = (each for each in reversed(self.clauses) if each.role != "condition" and each.states)
        last = next(stating, None)
        return "aside" if last and last.role == "aside" and not is_hint(tuple(last.pieces)) else "claim"

    def _open(self, role: Role, *pieces: Piece) -> bool:
        self.clauses.append(Clause(role, list(pieces)))
        return True

    def _sequel(self, role: Role, joint: Piece) -> bool:
        """What follows `\\implies` or `so` is claimed, however much it looks like a condition."""
        answers_if = self.clauses[-1].role == "condition" and not self.stated
        if words.joint(joint) and not answers_if and (role == "claim" or joint.symbol in symbols.ARROWS):
            self._open("joint", joint)
        self.clauses.append(Clause(role, concluded=not words.is_logic(joint) or words.joint(joint) == "or"))
        self.clauses[-1].conjoined = words.is_logic(joint)
        return True

    def _divides(self, at: int, piece: Piece) -> bool:
        """Starts the clause that begins here, if any, and says whether that took care of the piece."""
        current = self.clauses[-1]
        if current.role == "condition":
            return self._ends_condition(at, piece)
        if words.opens_condition(piece) or words.is_otherwise([piece]):
            self.clauses.append(Clause("condition", [piece], inner=bool(self.explaining)))
            return True
        if words.opens_aside(piece) and not self._joins_operands(at):
            self.explaining = piece if self.stated else None
            return self._open("aside" if self.stated else "claim")
        if words.opens_sequel(piece):
            return self._sequel("aside" if current.role == "aside" else "claim", piece)
        if piece.symbol in _PUNCTUATION and not re.fullmatch(r"\d,\d{3}", spelled(self.row[at - 1 : at + 4])):
            return self._open(current.role, piece)
        if piece.kind == "word" and self._is_remark(at) and not remarks.may_be_factor(self.row, at):
            return self._remark(at)
        if at and _is_set_off(self.row, at) and current.states and self._starts_statement(at):
            return self._open(current.role, piece)
        return False

    def _joins_operands(self, at: int) -> bool:
        """As in `2x \\text{ by } y`, where nothing sets the word off and only a formula follows."""
        piece, rest = self.row[at], self.row[at + 1 :]
        is_close = self.stated and piece.gap < Gap.WIDE and self.row[at - 1].symbol not in _PUNCTUATION
        if not (is_close and piece.text.strip().isalpha() and rest and rest[0].is_letter):
            return False
        return not has(rest, symbols.RELATIONS) and all(each.kind != "word" for each in rest)

    def _ends_condition(self, at: int, piece: Piece) -> bool:
        if self.stated and self._resumes_claims(at):
            return self._divides(at, piece)
        if not self.stated and words.is_otherwise(self.clauses[-1].pieces):
            self._open("claim")
            return self._divides(at, piece)
        if words.is_logic(piece) or words.joint(piece) == "iff" and not self.stated:
            return False
        if piece.symbol == ":" or words.opens_sequel(piece):
            return self._sequel("claim" if words.joint(piece) else self._resumed, piece)
        own = self.clauses[-1].pieces
        if _is_set_off(self.row, at) and not is_operator(piece) and not _leads_on(own[-1]):
            self._open(self._resumed)
            return self._divides(at, piece)
        if piece.symbol == "," and not self.stated and own[0].symbol == r"\forall" and self._ends_names(at):
            return self._open("claim")
        leading = piece.symbol == "," and not self.stated and has(own, symbols.RELATIONS)
        return leading and not has(self.row[at:], [symbols.DOTS]) and self._open("claim")

    def _ends_names(self, at: int) -> bool:
        r"""In `\forall i, j, A_{ij} = 0`, the list ends before the first item that is more than a letter."""
        own, rest = self.clauses[-1].pieces[1:], self.row[at + 1 :]
        listed = all(piece.is_letter or piece.symbol == "," for piece in own)
        ends = (n for n, piece in enumerate(rest) if piece.symbol in symbols.RELATIONS | {",", ":"})
        end = next(ends, len(rest))
        is_last = sum(rest[n].symbol in symbols.RELATIONS for n in outermost(rest)) == 1
        return listed and end > 1 and rest[1].gap < Gap.WIDE and is_last and not has(rest, [r"\in"])

    def _resumes_claims(self, at: int) -> bool:
        """Opens a claim if one may start here, after the `and`, `or` or comma of a closing condition.

        One that could as well be more of the condition is stipulated.
        """
        own, joint = self.clauses[-1].pieces, self.row[at - 1]
        conjoined, listed = words.ends_in_and(joint), joint.symbol in (",", ";")
        if not (conjoined or listed or words.joint(joint) == "or") or at - 1 not in self.outer:
            return False
        ends = (n for n in range(at, len(self.row)) if n in self.outer and _ends_statement(self.row[n]))
        end = next(ends, len(self.row))
        statement = self.row[at:end]
        rest = self.row[end : end + 4]
        if not has(statement, symbols.RELATIONS) or spelled(rest[:1]) == "," and has(rest, [symbols.DOTS]):
            return False
        opener = next((piece for piece in self.row[end : end + 2] if _opens_case(piece)), None)
        opener = opener if opener and unpunctuated(self.row[end:])[0] is opener else None
        alike = opener is not None and words.is_quantifier(opener) == words.is_quantifier(own[0])
        set_off = conjoined and Gap.WIDE in (joint.gap, self.row[at].gap)
        bound = is_hint(statement) or is_count(statement) or has(statement, [r"\in", ".."])
        if bound:
            opens = alike or set_off and not is_count(statement)
        else:
            said = any(has(part, symbols.RELATIONS) for piece in own for part in ((piece,), *piece.parts))
            opens = opener is not None or set_off or not said and self.row[at].gap < Gap.WIDE
        if not opens:
            return False
        if words.is_logic(joint):
            own.pop()
        if words.joint(joint):
            self._open("joint", joint)
        self.stipulating = bound or not (alike or listed and self.row[at].gap == Gap.WIDE)
        role = "claim" if words.joint(joint) else self._resumed
        self.clauses.append(Clause(role, concluded=bound and alike))
        return True

    def _starts_statement(self, at: int) -> bool:
        """After a gap. Only a minus in a new column, or with a relation of its own, may start one."""
        piece = self.row[at]
        if is_operator(piece) and piece.symbol != "-":
            return False
        return has(self._until_gap(at), symbols.RELATIONS) or self._next_is_relation(at)

    def _until_gap(self, at: int) -> Pieces:
        ends = (n for n in range(at + 1, len(self.row)) if n in self.outer and _is_set_off(self.row, n))
        return self.row[at : next(ends, len(self.row))]

    def _next_is_relation(self, at: int) -> bool:
        after = at + len(self._until_gap(at))
        return any(piece.symbol in symbols.RELATIONS for piece in self.row[after : after + 1])

    def _is_remark(self, at: int) -> bool:
        piece, own = self.row[at], unpunctuated(self.clauses[-1].pieces)
        following = unpunctuated(self.row[at + 1 :])
        closes = not following or following[0].is_prose or self.row[at + 1].symbol in _PUNCTUATION
        if not own:
            if not at and piece.is_prose and (remarks.is_heading(piece) or remarks.lifts_conditions(piece)):
                return True
            alone = closes and (len(self.clauses) > 1 or piece.column > 0)
            takes = ("^", "_") if piece.text.rstrip().endswith(":") else ("^", "_", "(")
            label = closes or not is_operator(following[0]) and following[0].symbol not in takes
            return piece.is_prose and (label or self.clauses[-1].role == "aside") or alone
        if waits(own[-1]):
            return False
        if closes or words.opens_condition(following[0]):
            return piece.is_prose or piece.gap >= Gap.NARROW
        if following[0].symbol in symbols.RELATIONS or is_operator(following[0]):
            return piece.text.strip().startswith("(")
        return piece.is_prose and (piece.gap == Gap.WIDE or has(following, symbols.RELATIONS))

    def _remark(self, at: int) -> bool:
        """Maths after a remark belongs to it, unless an operator shows that the formula goes on."""
        piece, following = self.row[at], self.row[at + 1 : at + 2]
        # No gap sets a word off from the formula if it opens the row, or if an operand follows.
        operand = bool(following) and following[0].kind != "word" and following[0].symbol not in _CLOSERS
        remark = Clause("remark", [piece.but(gap=Gap.NARROW) if operand or not at else piece])
        if following and is_operator(following[0]) and self.clauses[-1].role == "claim":
            self.clauses.insert(-1, remark)
            return True
        self.clauses.append(remark)
        return self._open("aside" if self.stated else "claim")


def _opens_case(piece: Piece) -> bool:
    return words.opens_condition(piece) and not words.narrows(piece) or words.is_otherwise([piece])


def _ends_statement(piece: Piece) -> bool:
    divides = piece.symbol in _PUNCTUATION or words.is_logic(piece) or words.opens_sequel(piece)
    return divides or words.opens_condition(piece) or words.is_otherwise([piece])


def _relisted(clauses: list[Clause]) -> Iterator[Clause]:
    """Puts back together the lists that were cut at their commas: `i, j = 1, \\dots, n`."""
    current = clauses[0]
    for at, clause in enumerate(clauses[1:], 1):
        listed = clause.pieces[:1] and clause.pieces[0].symbol in _PUNCTUATION and clause.role == current.role
        is_last = spelled(current.pieces[-1:]) == symbols.DOTS
        leads = not (clause.states or is_last) and _leads_list(clauses[at:])
        if listed and current.pieces and (not current.states or not clause.states and not leads):
            current.pieces += clause.pieces
            current.stipulated |= clause.stipulated
            current.is_reason |= clause.is_reason
            current.labels |= clause.labels
        else:
            yield current
            current = clause
    yield current


def _leads_list(clauses: list[Clause]) -> bool:
    """Whether it is a name that shares the relation after it."""
    lone = len(clauses[0].pieces) == 2 and clauses[0].pieces[1].is_letter
    return lone and any(clause.states for clause in clauses[1:2])
