"""A display as chains: which rows go on from which, and where each relation stands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derivcheck.discourse.displays import remarks
from derivcheck.discourse.displays.chains import Condition, LatexChain, LatexSide, pinned
from derivcheck.discourse.displays.clauses import Clause, is_operator, is_real, waits
from derivcheck.discourse.displays.roles import clauses_of
from derivcheck.elaborate.latex import conditions
from derivcheck.lexicon import Joint
from derivcheck.syntax.bounds import Edges
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import (
    Gap,
    Piece,
    Pieces,
    has,
    outermost,
    span_of,
    spelled,
    split,
    split_at,
    unpunctuated,
)
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.syntax.macro import Macro
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import InputError, Text

MAX_ROW = 1000
MAX_LABELS = 8
_QUOTED = symbols.STEP_RELATIONS | symbols.COMPARISONS
_PERCENTAGE = re.compile(r"-?[\d.]+\\%")
_CUT_SHORT = re.compile(r"-?\d*\.\d+\\dots")
_ROW_END = r"\\"


def split_display(
    text: Text, macros: Mapping[str, Macro], vocabulary: Vocabulary | None = None
) -> list[LatexChain]:
    statements: list[_Statement] = []
    joint: Joint | None = None
    clauses: list[Clause] = []
    labels: list[Pieces] = []
    rows = list(_rows(text, macros, labels))
    heading: list[Clause] = []
    for row, following in zip(rows, [*rows[1:], ()], strict=False):
        clauses = clauses_of(row, lambda pieces: pinned(pieces, text, vocabulary) if vocabulary else None)
        heads = bool(following) and _is_heading(row, clauses, statements, following)
        if heads or row[0].font == "prose":
            # It may be meant of more than one chain.
            labels += [tuple(clause.pieces) for clause in clauses if clause.role == "condition"]
        if heads:
            heading += clauses
        else:
            joint, heading = _add_row(statements, [*heading, *clauses], joint), []
    for aside in (False, True):
        _resolve_otherwise([each for each in statements if each.aside == aside and each.joint != "quoted"])
    chains = _Threads(text).chains(statements)
    if labels:
        formulas = tuple(formula for label in labels for formula in _in_label(label))[:MAX_LABELS]
        case_tag = any(remarks.restricts(piece) for label in labels for piece in label)
        chains = [replace(chain, labels=formulas, case_tag=case_tag) for chain in chains]
    if joint:
        in_words = [piece for clause in clauses[-1:] if not clause.joint for piece in clause.pieces]
        chains.append(LatexChain((), said=tuple(in_words), joint=joint))
    return chains


def edges(text: Text) -> Edges:
    try:
        pieces = [piece for row in _rows(text, {}) for piece in row]
    except InputError:
        return Edges()
    if not pieces:
        return Edges()
    first, states = pieces[0].symbol, has(pieces, symbols.RELATIONS)
    operators = symbols.OPERATORS - {"."}
    ends_open = pieces[-1].symbol in operators and spelled(pieces[-2:-1]) not in ("^", "_")
    if first in operators:
        return Edges("minus" if first == "-" else "operator", states, ends_open)
    return Edges("relation" if first in symbols.RELATIONS else None, states, ends_open)


def _is_heading(
    row: Pieces, clauses: Sequence[Clause], statements: Sequence[_Statement], following: Pieces
) -> bool:
    """Whether a row without a statement speaks of the row after it, and not of the one before."""
    if not clauses or any(clause.role in ("claim", "aside") for clause in clauses):
        return False
    previous = next((statement for statement in reversed(statements) if not statement.aside), None)
    asked = [clause for clause in clauses if clause.role == "condition"]
    if not asked:
        opens = any(remarks.lifts_conditions(clause.pieces[0]) for clause in clauses)
        awaited = previous and previous.conditions or following[0].symbol in symbols.RELATIONS
        return bool(awaited) and (opens or row[0].font == "prose" and remarks.may_restrict(row[0]))
    if previous is None or asked[0].heads or words.said(row[-1]).rstrip().endswith(":"):
        return True
    if words.is_otherwise(unpunctuated(asked[0].pieces)):
        return bool(previous.conditions)
    return row[0].font == "prose" and not remarks.closes_sentence(row[0])


def _in_label(label: Pieces) -> Iterator[Pieces]:
    """The formulas in it that could be conditions, whatever words go with them."""
    if spelled(label[:1]) == "(" and spelled(label[-1:]) == ")" and len(outermost(label)) == 2:
        label = label[1:-1]
    quoted = [formula for piece in label if piece.is_prose for formula in piece.parts[1:] or piece.parts]
    for formula in (label, *quoted):
        stretches = split(
            formula, lambda piece: piece.kind == "word" and piece.text not in symbols.FUNCTION_WORDS
        )
        yield from (unpunctuated(stretch) for stretch in stretches if has(stretch, conditions.MARKS))


def read_conditions(text: Text, vocabulary: Vocabulary, macros: Mapping[str, Macro]) -> list[Node]:
    rows = filter(None, map(unpunctuated, _rows(text, macros)))
    found = (node for row in rows for node in Condition(row).statements(text, vocabulary))
    return [conditions.as_condition(node) for node in found]


def _flattened(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Alignments give up their rows. So does an array or `cases` whose rows are whole statements."""
    if all(piece.kind != "environment" for piece in pieces):
        yield from pieces
        return
    outer = set(outermost(pieces))
    alone = not has(pieces, symbols.RELATIONS)
    for at, piece in enumerate(pieces):
        if piece.symbol == r"\{" and alone and any(map(_is_system, pieces[at + 1 : at + 2])):
            continue
        inner: Iterator[Piece] | None = None
        if at > 0 and pieces[at - 1].symbol == r"\{" or piece.is_environment(symbols.CASES):
            inner = _with_conditions(piece) if alone and _is_system(piece) else None
        elif piece.is_environment(symbols.ALIGNMENTS) or _holds_relation(piece):
            inner = _flattened(piece.content)
        if inner is None or at not in outer:
            yield piece
        else:
            yield from (part.but(gap=Gap.WIDE) if not n else part for n, part in enumerate(inner))


def _with_conditions(cases: Piece) -> Iterator[Piece]:
    """Statements in `cases`, each with a word before its condition."""
    for value, test in words.branches(cases):
        yield from value
        if test is None:
            yield cases.but(text="otherwise", kind="word", parts=())
        elif test:
            yield from (test[0].but(text="if", kind="word", parts=()), *test)
        yield cases.but(text=_ROW_END, kind="symbol", parts=())


def _holds_relation(piece: Piece) -> bool:
    return piece.is_environment(symbols.GRIDS) and has(piece.content, symbols.RELATIONS)


def _is_system(piece: Piece) -> bool:
    """Whether the rows after a brace are statements, and not values with conditions."""
    listed = piece.is_environment(symbols.ALIGNMENTS | symbols.GRIDS | symbols.CASES)
    return listed and any(has(value, symbols.RELATIONS) for value, _ in words.branches(piece))


def _rows(text: Text, macros: Mapping[str, Macro], labels: list[Pieces] | None = None) -> Iterator[Pieces]:
    """Each `&` becomes a wide gap and the next column."""
    for written in split_at(tuple(_flattened(typeset(text, macros, labels))), _ROW_END):
        row = [
            piece.but(column=column, gap=piece.gap if at else Gap.WIDE) if column else piece
            for column, cell in enumerate(split_at(written, "&"))
            for at, piece in enumerate(cell)
        ]
        if len(row) > MAX_ROW:
            raise InputError(f"a row may have {MAX_ROW:,} symbols; split this one", span_of(text, row[:1]))
        if row:
            yield tuple(row)


@dataclass
class _Statement:
    """A clause that states something, with the rows that continue its last expression."""

    pieces: list[Piece]
    aside: bool = False
    joint: Joint | None = None
    opens_row: bool = True
    stipulated: bool = False
    conditions: list[Condition] = field(default_factory=list)
    remarks: list[Piece] = field(default_factory=list)


def _add_row(statements: list[_Statement], clauses: Sequence[Clause], joint: Joint | None) -> Joint | None:
    """Takes the joint that the row before ended with, and returns this row's."""
    previous = next((statement for statement in reversed(statements) if not statement.aside), None)
    own: list[_Statement] = []
    unconditioned: list[_Statement] = []
    leading: list[Condition] = []
    borrowers: list[_Statement] = []
    for clause in clauses:
        if clause.joint:
            joint = clause.joint
        elif clause.role in ("claim", "aside"):
            statement = _Statement(clause.pieces, clause.role == "aside", joint, not own, clause.stipulated)
            if statement.aside and joint and own and own[-1].aside:
                statement.joint = own[-1].joint = "or"  # Asides stand alone, so neither can assume the other.
            joint = joint if statement.aside and statement.joint != "or" else None
            if (
                previous
                and not (own or leading or statement.joint)
                and _continues(previous.pieces, clause.pieces)
            ):
                statement = previous
                statement.pieces = _joined(previous.pieces, clause.pieces, clauses[0])
            else:
                statements.append(statement)
            statement.conditions += leading
            unconditioned = [statement, *(unconditioned if own and not own[-1].conditions else ())]
            own.append(statement)
        elif clause.role != "remark":
            trails = bool(own) or not any(each.role in ("claim", "aside") for each in clauses)
            condition = Condition(
                tuple(clause.pieces), clause.role == "condition", trails=trails, unknown=clause.unknown
            )
            if own and clause.heads:
                for statement in unconditioned:
                    statement.conditions += (
                        [] if statement.conditions else [replace(condition, borrowed=True)]
                    )
                leading, unconditioned = [], []
            leading += [condition] if clause.heads or not own else []
            # After `where a = b`, a condition may be that of the aside alone.
            inner = clause.inner or bool(own) and own[-1].aside and not clause.conjoined
            for statement in unconditioned:
                borrowed = inner and not statement.aside
                statement.conditions.append(replace(condition, borrowed=borrowed))
                borrowers += [statement] if borrowed else []
    if borrowers:
        _leave_cases_to_asides(borrowers, own)
    if leading and not own:
        if previous is None:
            statements.append(_Statement(list(leading[0].pieces)))
        else:
            previous.conditions += leading
    said = [piece for clause in clauses if clause.role == "remark" for piece in clause.pieces]
    for statement in (own or ([previous] if previous else []))[:1]:
        statement.remarks += [piece for piece in said if piece.kind == "word"]
    if previous and clauses and clauses[0].role == "remark" and words.continues_sum(clauses[0].pieces[0]):
        previous.remarks += [] if clauses[0].pieces[0] in previous.remarks else clauses[0].pieces[:1]
    shared = next((statement.conditions for statement in (*own, previous) if statement), [])
    statements += [
        _Statement(list(pieces), True, "quoted", stipulated=words.stipulates(remark), conditions=shared)
        for remark in said
        for pieces in _quoted(remark)
    ]
    return joint


def _leave_cases_to_asides(borrowers: Sequence[_Statement], row: Sequence[_Statement]) -> None:
    """Asides under different conditions list their own cases."""
    asides = [statement for statement in row if statement.aside and statement.conditions]
    for statement in borrowers:
        statement.conditions = [
            each
            for each in statement.conditions
            if not each.borrowed or all(replace(each, borrowed=False) in aside.conditions for aside in asides)
        ]


def _quoted(remark: Piece) -> Iterator[Pieces]:
    """The relations that stand in it."""
    for formula in words.formulas_in(remark):
        yield from (tuple(part.pieces) for part in clauses_of(formula) if has(part.pieces, _QUOTED))


def _continues(before: Sequence[Piece], row: Sequence[Piece]) -> bool:
    """Whether a row goes on with the expression that the row before it left off in."""
    first = row[0]
    if waits(before[-1]) or first.symbol in symbols.CLOSING:
        return True
    if first.symbol in symbols.RELATIONS:
        return False
    if not has(row, symbols.RELATIONS):
        return is_operator(first) or first.column > before[0].column or before[0].symbol in symbols.RELATIONS
    if first.symbol != "-":
        return is_operator(first)
    opened_alike = first.column <= before[0].column and before[0].symbol not in symbols.RELATIONS
    sign = next(row[at] for at in outermost(row) if row[at].symbol in symbols.RELATIONS)
    return not (
        opened_alike and has(before, symbols.RELATIONS) or first.column < sign.column and not first.column
    )


def _joined(before: list[Piece], row: list[Piece], opening: Clause) -> list[Piece]:
    """A sign that is repeated across the break counts once. Words that stand where a sign belongs stay."""
    if opening.role == "remark" and not (waits(before[-1]) or is_operator(row[0])):
        row = [*opening.pieces, *row]
    if is_operator(row[0]) and before[-1].symbol == row[0].symbol:
        before = before[:-1] + [before[-1].but(text=r"\repeatedminus")] * (row[0].symbol == "-")
    return [*before, row[0].but(gap=Gap.BLANK), *row[1:]]


def _resolve_otherwise(statements: Sequence[_Statement]) -> None:
    """`otherwise` after statements with conditions is the case that none of them covers."""
    earlier: list[Pieces] = []
    for statement in statements:
        asked = (each for each in statement.conditions if not each.borrowed)
        own = [each for each in asked if each.announced or not is_real(each.pieces)]
        if len(own) == 1 and words.is_otherwise(unpunctuated(own[0].pieces)) and earlier:
            at = statement.conditions.index(own[0])
            statement.conditions[at : at + 1] = [Condition(pieces, negated=True) for pieces in earlier]
            earlier = []
        elif len(own) == 1:
            earlier.append(own[0].pieces)
        elif own or statement.pieces[0].symbol not in symbols.RELATIONS:
            if not own and any(map(remarks.may_restrict, statement.remarks)):
                statement.conditions += [Condition(each, negated=True, borrowed=True) for each in earlier]
            earlier = []


def _open_part(thread: list[LatexChain], part: LatexChain) -> None:
    """A left side that stands alone on its row stays with the row after it, which may define it."""
    last = thread[-1] if thread else None
    if last and not any(side.mark for side in last.sides):
        thread[-1] = replace(last, asked=last.asked + part.asked, said=last.said + part.said)
    elif last is None or part.asked or part.said:
        thread.append(part)
    elif last.asked or last.inherited or last.said:
        thread.append(replace(part, inherited=last.asked or last.inherited))


def _number(side: Sequence[Piece], relation: str = "") -> Pieces:
    """A side such as `33\\%` is 33/100, and after `\\approx` the dots of `0.69\\dots` add nothing."""
    if side and side[-1].symbol == r"\%" and _PERCENTAGE.fullmatch(spelled(side)):
        return (*side[:-1], *(side[-1].but(text=symbol, gap=Gap.NONE) for symbol in "/100"))
    return tuple(side[:-1] if relation == "~=" and _CUT_SHORT.fullmatch(spelled(side)) else side)


class _Threads:
    """A thread is a chain in parts: a condition does not hold before its row, nor a remark after it."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.threads: list[list[LatexChain]] = []
        self.current: list[LatexChain] | None = None
        self.by_column: dict[int, list[LatexChain]] = {}

    def chains(self, statements: Sequence[_Statement]) -> list[LatexChain]:
        for statement in statements:
            self._add(statement)
        return [chain for thread in self.threads for chain in thread]

    def _add(self, statement: _Statement) -> None:
        sides = self._sides(statement.pieces)
        asked, said = tuple(statement.conditions), tuple(statement.remarks)
        part = LatexChain(
            (), asked, said, statement.aside, statement.joint, statement.opens_row, statement.stipulated
        )
        if statement.aside:
            # It comes first, since `where` may define what the chain uses.
            self.threads.insert(max(len(self.threads) - 1, 0), [replace(part, sides=tuple(sides))])
            return
        columns = [side.mark.column for side in sides if side.mark]
        thread = self.current if sides[0].mark and self.current else self._start(columns[:1])
        opened: list[LatexChain] | None = None
        for at, side in enumerate(sides):
            if sides[0].mark and (not at or columns[at] > columns[at - 1]):
                thread = self.by_column.get(columns[at], thread)
            if thread is not opened:
                _open_part(opened := thread, part)
            thread[-1] = replace(thread[-1], sides=(*thread[-1].sides, side))
        self.current = thread

    def _start(self, columns: Sequence[int]) -> list[LatexChain]:
        thread: list[LatexChain] = []
        self.threads.append(thread)
        if not columns or columns[0] <= min(self.by_column, default=0):
            self.by_column = {}
        self.by_column.update(dict.fromkeys(columns, thread))
        return thread

    def _sides(self, pieces: Sequence[Piece]) -> list[LatexSide]:
        cuts = [at for at in outermost(pieces) if pieces[at].symbol in symbols.RELATIONS]
        ends = [*cuts, len(pieces)]
        sides = [LatexSide(self.text, None, _number(pieces[: ends[0]]))] if ends[0] else []
        sides += [
            LatexSide(self.text, pieces[at], _number(pieces[at + 1 : end], pieces[at].symbol))
            for at, end in zip(cuts, ends[1:], strict=True)
        ]
        shaped = sides[0].mark is None and any(piece.symbol == r"\times" for piece in sides[0].pieces)
        return [replace(side, peers=tuple(sides)) for side in sides] if shaped else sides
