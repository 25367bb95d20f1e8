"""Gathers the clauses of each row into statements, each with its conditions and remarks.

The rows `f = x + \\\\ y \\text{ if } x > 0` make one statement, `f = x + y`, with one condition.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derivcheck.discourse.displays import remarks
from derivcheck.discourse.displays.chains import Condition
from derivcheck.discourse.displays.clauses import Clause, is_operator, is_real, waits
from derivcheck.discourse.displays.roles import clauses_of
from derivcheck.lexicon import Joint
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import (
    Gap,
    Piece,
    Pieces,
    has,
    outermost,
    unpunctuated,
)

_QUOTED = symbols.STEP_RELATIONS | symbols.COMPARISONS


@dataclass
class Statement:
    """A clause that states something, with the rows that continue its last expression."""

    pieces: list[Piece]
    aside: bool = False
    joint: Joint | None = None
    opens_row: bool = True
    stipulated: bool = False
    conditions: list[Condition] = field(default_factory=list)
    remarks: list[Piece] = field(default_factory=list)


def last_claim(statements: Sequence[Statement]) -> Statement | None:
    return next((statement for statement in reversed(statements) if not statement.aside), None)


def add_row(statements: list[Statement], clauses: Sequence[Clause], joint: Joint | None) -> Joint | None:
    """Takes the joint that the row before ended with, and returns this row's."""
    row = _Row(statements, clauses, last_claim(statements), joint)
    for clause in clauses:
        if clause.joint:
            row.joint = clause.joint
        elif clause.role in ("claim", "aside"):
            row.add_statement(clause)
        elif clause.role != "remark":
            row.add_condition(clause)
    row.settle_conditions()
    row.add_remarks()
    return row.joint


@dataclass
class _Row:
    """One row, while its clauses are read from left to right."""

    statements: list[Statement]  # of the whole display
    clauses: Sequence[Clause]
    previous: Statement | None  # the last claim of the rows before
    joint: Joint | None  # that waits for its statement
    own: list[Statement] = field(default_factory=list)
    governed: list[Statement] = field(default_factory=list)  # those that the next condition applies to
    leading: list[Condition] = field(default_factory=list)  # those that apply to the statements after them
    borrowers: list[Statement] = field(default_factory=list)  # claims with a condition that may be an aside's

    def add_statement(self, clause: Clause) -> None:
        own, previous = self.own, self.previous
        statement = Statement(clause.pieces, clause.role == "aside", self.joint, not own, clause.stipulated)
        if statement.aside and self.joint and own and own[-1].aside:
            statement.joint = own[-1].joint = "or"  # Asides stand alone, so neither can assume the other.
        if not statement.aside or statement.joint == "or":
            self.joint = None
        starts_anew = own or self.leading or statement.joint
        if previous and not starts_anew and _continues(previous.pieces, clause.pieces):
            statement = previous
            statement.pieces = _joined(previous.pieces, clause.pieces, self.clauses[0])
        else:
            self.statements.append(statement)
        statement.conditions += self.leading
        self.governed = [statement, *(self.governed if own and not own[-1].conditions else ())]
        own.append(statement)

    def add_condition(self, clause: Clause) -> None:
        own = self.own
        trails = bool(own) or not any(each.role in ("claim", "aside") for each in self.clauses)
        is_announced = clause.role == "condition"
        condition = Condition(tuple(clause.pieces), is_announced, trails=trails, unknown=clause.unknown)
        if own and clause.heads:
            # It heads the next statement, but may also close those that have no condition yet.
            for statement in self.governed:
                if not statement.conditions:
                    statement.conditions.append(replace(condition, borrowed=True))
            self.leading, self.governed = [], []
        if clause.heads or not own:
            self.leading.append(condition)
        # After `where a = b`, a condition may be that of the aside alone.
        is_inner = clause.inner or bool(own) and own[-1].aside and not clause.conjoined
        for statement in self.governed:
            borrowed = is_inner and not statement.aside
            statement.conditions.append(replace(condition, borrowed=borrowed))
            if borrowed:
                self.borrowers.append(statement)

    def settle_conditions(self) -> None:
        """A row of conditions alone belongs to the claim above it, or else is a statement itself."""
        _leave_cases_to_asides(self.borrowers, self.own)
        if self.leading and not self.own:
            if self.previous:
                self.previous.conditions += self.leading
            else:
                self.statements.append(Statement(list(self.leading[0].pieces)))

    def add_remarks(self) -> None:
        """They go to the row's first statement, or the claim above. A relation in one is a statement too."""
        previous = self.previous
        said = [piece for clause in self.clauses if clause.role == "remark" for piece in clause.pieces]
        subject = self.own[0] if self.own else previous
        if subject:
            subject.remarks += [piece for piece in said if piece.kind == "word"]
        opening = said[0] if said and self.clauses[0].role == "remark" else None
        if previous and opening and words.continues_sum(opening) and opening not in previous.remarks:
            previous.remarks.append(opening)
        shared = subject.conditions if subject else []
        self.statements += [
            Statement(list(pieces), True, "quoted", stipulated=words.stipulates(remark), conditions=shared)
            for remark in said
            for pieces in _quoted(remark)
        ]


def _leave_cases_to_asides(borrowers: Sequence[Statement], row: Sequence[Statement]) -> None:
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


def resolve_otherwise(statements: Sequence[Statement]) -> None:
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
