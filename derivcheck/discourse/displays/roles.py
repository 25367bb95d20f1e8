"""Tells the statements of a row from its conditions and remarks, where no word has said so."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

from derivcheck.discourse.displays import remarks
from derivcheck.discourse.displays.clauses import Clause, is_hint, is_real
from derivcheck.discourse.displays.cutting import cut
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import Gap, Piece, has

# What `name = value` gives a value to, by the declarations.
Pinned = Literal["index", "variable"] | None
Pins = Callable[[Sequence[Piece]], Pinned]


def clauses_of(row: Sequence[Piece], pins: Pins = lambda pieces: None) -> list[Clause]:
    found = cut(row)
    _note_remarked(found)
    _note_heads(found, pins)
    _note_pins(found, pins)
    stating = [clause for clause in found if clause.role in ("claim", "aside")]
    # In `x > 0, y > 0 \implies …` the second bound is no condition of the first.
    premises = any(clause.joint for clause in found) and stating and is_hint(tuple(stating[0].pieces))
    shaping = stating and has(stating[0].pieces, [r"\in"])
    for before, clause in zip([None, *found], found, strict=False):
        if clause.role not in ("claim", "aside"):
            continue
        claimed = clause is stating[0] or clause.concluded or premises or shaping and _is_typed(clause.pieces)
        if not claimed and is_hint(tuple(clause.pieces)):
            if clause.conjoined and before and before.role == "claim":
                clause.stipulated = True  # `and` may as well join two claims
            else:
                clause.role = "condition" if clause.role == "aside" and clause.stipulated else "hint"
        elif not clause.states and (clause.role == "aside" or all(map(_is_dots, clause.pieces))):
            clause.role = "remark"
    if len(found) > 1:
        _note_unknown_words(found, stating)
        if len(stating) > 1 and found[-1] is stating[-1] and is_real(found[-1].pieces):
            found.insert(-1, Clause("hint", found[-1].pieces))
    return found


def _note_remarked(clauses: Sequence[Clause]) -> None:
    """A bound that a remark leads straight up to, as in `By monotonicity, s > 0`, may be what it claims."""
    for before, clause in pairwise(clauses):
        is_bound = clause.role in ("claim", "aside") and is_hint(tuple(clause.pieces))
        if before.role == "remark" and is_bound and remarks.may_assert(before.pieces[0], clause.pieces):
            clause.concluded = clause.stipulated = True


def _note_heads(clauses: Sequence[Clause], pins: Pins) -> None:
    """`i = j:` and `\\text{Case 1: } x > 0` say when the statement after them holds."""
    titled = bool(clauses[1:]) and remarks.is_heading(clauses[0].pieces[0])
    if not (titled or any(clause.labels for clause in clauses)):
        return

    def is_test(clause: Clause) -> bool:
        bare = clause.role in ("claim", "aside") and clause.states and not clause.stipulated
        return bare and bool(is_hint(tuple(clause.pieces)) or pins(clause.pieces))

    for at, clause in enumerate(clauses):
        if not (clause.labels or titled and at == 1 and is_test(clause)):
            continue
        first = not any(each.role in ("claim", "aside") and not is_test(each) for each in clauses[:at])
        headed = next((each for each in clauses[at + 1 :] if each.role in ("claim", "aside")), None)
        if not first and (headed is None or is_test(headed)):
            continue
        if clause.role == "condition":
            clause.heads = True
        elif is_test(clause):
            for label in [*filter(is_test, clauses[:at] if first else ()), clause]:
                label.role, label.heads = "condition", True
        else:
            clause.stipulated |= clause.states and headed is not None
        if headed and clause.heads and first:
            headed.role = "claim"


def _note_pins(clauses: Sequence[Clause], pins: Pins) -> None:
    """Beside a formula, `i = j` is a condition, and `x = 0` may be one."""
    stating = [clause for clause in clauses if clause.role in ("claim", "aside") and clause.states]
    if len(stating) < 2 or any(clause.joint for clause in clauses[1:]):
        return
    pinned = [pins(clause.pieces) for clause in stating]
    if all(pinned):
        return
    for clause, kind in zip(stating, pinned, strict=True):
        if not kind or clause.stipulated or clause.concluded and clause is not stating[0]:
            continue
        before = next(each for each, after in zip([None, *clauses], clauses, strict=False) if after is clause)
        if kind == "index" and not (clause.conjoined and before and before.role in ("claim", "aside")):
            clause.role = "hint"
        elif clause.role == "claim" and not is_hint(tuple(clause.pieces)):
            clause.stipulated = True
    if stating[0].role == "hint":
        stating[0].heads = True
        next(clause for clause in stating if clause.role != "hint").role = "claim"


def _is_typed(pieces: Sequence[Piece]) -> bool:
    return any(piece.font == "blackboard" for piece in pieces)


def _note_unknown_words(clauses: Sequence[Clause], stating: Sequence[Clause]) -> None:
    """Words govern the bounds that follow them, up to the next claim, and a bare bound right before them."""
    unknown: Piece | None = None
    joined = any(clause.joint for clause in clauses)
    for before, clause in zip([None, *clauses], clauses, strict=False):
        first = clause.pieces[0]
        if clause.role == "remark":
            text = first.text.strip(" .,;")
            if first.kind != "word":
                continue
            if text.startswith("(") and text.endswith(")") or text == ")" or words.supposes(first):
                unknown = None
                continue
            unknown = first
            if before and before.role == "hint" and first.gap < Gap.WIDE:
                before.unknown = first
        elif unknown and (words.opens_condition(first) or words.is_otherwise([first])):
            clause.unknown, unknown = None if remarks.stands_apart(unknown.text) else unknown, None
        elif unknown and clause.heads and remarks.stands_apart(unknown.text):
            unknown = None
        elif unknown and clause.role in ("condition", "hint"):
            clause.unknown = unknown
        elif (
            unknown
            and stating[1:]
            and clause is stating[0]
            and not joined
            and _is_lone_bound(clause, stating)
        ):
            clause.role, clause.unknown = "hint", unknown
        else:
            unknown = None


def _is_lone_bound(clause: Clause, stating: Sequence[Clause]) -> bool:
    """Whether it opens a row that goes on to claim something else."""
    return is_hint(tuple(clause.pieces)) and any(other.role == "claim" for other in stating[1:])


def _is_dots(piece: Piece) -> bool:
    return piece.symbol in symbols.ALL_DOTS
