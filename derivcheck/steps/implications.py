"""Statements joined by `\\implies` and its kin: what each may assume, and when a counterexample refutes it.

A premise may be claimed or only supposed, so it passes if it holds, and is otherwise `invalid`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from derivcheck.model.declarations import names_in
from derivcheck.model.scope import Scope
from derivcheck.notation.bounds import Unassumed
from derivcheck.notation.printing import to_plain
from derivcheck.notation.reading import Chain, Joint, read_conditions
from derivcheck.notation.tree import Binary, Name, Node, Unary
from derivcheck.results import Judgement
from derivcheck.sources.load import TEX
from derivcheck.text import InputError, Text

if TYPE_CHECKING:
    from derivcheck.steps.step import Step

Doubt = Literal["case", "general", "words"]
_MAX_CASES = 4
_VAGUE_ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "→")
_ALTERNATIVE = "this does not hold by itself, and what joins it to its neighbour cannot be checked here"


@dataclass
class Role:
    """A step follows from its `premises`, and before `\\iff` from its `converse` too.

    A `\\therefore` that opens a display may draw on the display before, or on anything else. So it
    `is_loose`: what follows it may use only premises that hold, and those are claims if their
    `conclusions` do not need them. `stipulations` stand beside the step, after `where` or the like.
    Where its row may or may not be a new case, `cumulative` holds the step under all conditions so far.
    `doubt` says why, and for a row with words in place of a condition, that step is the new case.
    """

    premises: Sequence[Step] = ()
    converse: Sequence[Step] = ()
    conclusions: Sequence[Step] = ()
    stipulations: Sequence[Step] = ()
    cumulative: Sequence[Step] = ()
    doubt: Doubt = "case"
    conditions: frozenset[Node] = frozenset()
    unassumed: Unassumed = Unassumed()
    may_be_supposed: bool = False
    is_alternative: bool = False
    is_quoted: bool = False
    is_stipulated: bool = False
    is_loose: bool = False

    @property
    def links(self) -> tuple[Sequence[Step], ...]:
        return self.premises, self.converse, self.conclusions, self.stipulations, self.cumulative

    @property
    def flags(self) -> tuple[object, ...]:
        kinds = self.may_be_supposed, self.is_alternative, self.is_quoted, self.is_stipulated, self.is_loose
        return *kinds, self.doubt, self.unassumed, bool(self.conditions)


@dataclass
class Argument:
    """Gives the steps their roles, as their chains come in."""

    _premises: list[Step] = field(default_factory=list)  # of the open statements
    _open: list[Step] = field(default_factory=list)  # those that an arrow would start from
    _row: int = 0  # where their last row starts
    _concluded: list[Step] = field(default_factory=list)  # the statement right after the last arrow
    _statement: list[Step] = field(default_factory=list)
    _joint: Joint | None = None
    _awaited: bool = False  # whether the last display ended in a joint
    _loose: bool = False
    _stipulated: bool = False
    _stipulations: list[Step] = field(default_factory=list)
    _text: Text | None = None

    def begin(self, chain: Chain, stipulations: list[Step]) -> None:
        """The chains of a display share their `stipulations`, to which each adds its own."""
        text = chain.sides[0].span.text
        elsewhere, self._text = text is not self._text, text
        awaited, self._awaited = self._awaited, False
        continues = chain.sides[0].relation is not None and not chain.is_aside
        if continues and elsewhere:
            stipulations += self._stipulations
        self._stipulations = stipulations
        if not continues:
            self._stipulated = chain.is_stipulated
            if chain.joint or not awaited:
                self._join(chain, elsewhere)

    def lead_on(self, ending: Chain) -> None:
        """A joint that ends its display leads to the next one, unless words conclude it."""
        self._join(ending, elsewhere=ending.joint == "therefore")
        self._awaited = not ending.remarks

    def _join(self, chain: Chain, elsewhere: bool) -> None:
        joint = self._joint = chain.joint
        before, self._statement = self._statement, []
        for step in before if joint == "or" else ():
            step.role.is_alternative = True
        if joint in ("implies", "therefore", "iff"):
            premises = self._open[0 if chain.opens_row else self._row :]
            self._conclude(premises, both_ways=joint == "iff", loose=elsewhere and joint == "therefore")
        elif chain.opens_row:
            if elsewhere or self._premises:
                self._premises, self._open, self._concluded, self._loose = [], [], [], False
            self._row = len(self._open)

    def _conclude(self, premises: list[Step], both_ways: bool, loose: bool) -> None:
        self._premises, self._open, self._row = self._premises + premises, [], 0
        self._loose |= loose
        for step in premises:
            step.role.may_be_supposed = step not in self._concluded
            step.role.converse = self._open if both_ways else ()
            step.role.conclusions = self._open if loose else ()
        self._concluded = self._statement

    def add(self, step: Step, conditions: Iterable[Node]) -> None:
        if step.entry.sign.source in _VAGUE_ARROWS:
            for earlier in self._statement:
                earlier.role.may_be_supposed = True
        role = step.role
        role.premises, role.is_alternative = self._premises, self._joint == "or"
        role.conditions, role.is_quoted = frozenset(conditions), self._joint == "quoted"
        role.is_stipulated, role.is_loose = self._stipulated, self._loose
        if self._stipulated:
            self._stipulations.append(step)
        else:
            role.stipulations = self._stipulations
        self._open.append(step)
        self._statement.append(step)


def under(step: Step, scope: Scope, premises: Sequence[Step]) -> Scope:
    return reduce(_assuming, filter(None, (_assumable(premise, step) for premise in premises)), scope)


def judged(step: Step) -> Judgement:
    role = step.role
    found = _forward(step)
    if role.converse and (back := _backward(step)).verdict != "proved":
        if back.verdict != "tested" and (found.verdict != "refuted" or role.may_be_supposed):
            return back
        found = back if found.verdict == "proved" else found
    if found.verdict != "refuted" or step.line.expect == "refuted":
        return found
    if role.is_alternative:
        return _doubted(found, f"{_ALTERNATIVE}: write each case with `\\text{{if}}`, or skip this")
    if role.is_stipulated or step.line.is_qualifier and _restricts_a_variable(step):
        message = "this may be a condition or a claim, and does not always hold"
        return _doubted(found, f"{message}: correct it or, {_supposing(step, step.statement)}")
    needless = role.conclusions and all(map(_holds_alone, role.conclusions))
    if role.may_be_supposed and not needless or role.is_quoted:
        what = "remark" if role.is_quoted else "premise"
        message = f"this {what} does not always hold"
        return _doubted(found, f"{message}: correct it or, {_supposing(step, step.statement)}")
    if condition := _qualification(step):
        message = "this holds only under a condition in the text beside its display"
        return _doubted(found, f"{message}: {_supposing(step, condition)}")
    if condition := _enough(step, role.unassumed.perhaps):
        message = f"this holds only if `{to_plain(condition)}`, which the notation does not settle"
        return _doubted(found, f"{message}: write that after `\\text{{if}}`")
    return found


def _restricts_a_variable(step: Step) -> bool:
    scope = step.entry.setting.scope
    declared = (scope.declaration(side.id) for side in (step.left, step.right) if isinstance(side, Name))
    return any(each and each.type for each in declared)


def _qualification(step: Step) -> Node | None:
    """What the text beside its display says that makes it hold."""
    setting = step.entry.setting

    def said(texts: Sequence[Text]) -> Iterator[Node]:
        for text in texts:
            with suppress(InputError):
                yield from read_conditions(text, setting.vocabulary, setting.macros)

    denied = [Unary("not", condition) for condition in said(step.line.excluded)]
    return _enough(step, [*said(step.line.qualifiers), *denied])


def _enough(step: Step, conditions: Sequence[Node]) -> Node | None:
    """All of them if that makes it hold, or else one that does."""
    said = []
    for condition in dict.fromkeys(conditions):
        with suppress(InputError):
            said += [condition] if _assuming(step.entry.setting.scope, condition).assumptions else []
    together = [reduce(partial(Binary, "and"), said)] if said[1:] else []
    tried = (*together, *said[:_MAX_CASES])
    return next((each for each in tried if _holds(step, _assuming(step.scope, each))), None)


def _assuming(scope: Scope, condition: Node) -> Scope:
    return scope.assuming(to_plain(condition), condition)


def _forward(step: Step) -> Judgement:
    """Fewer premises are easier on the engines, and earlier ones may belong to another case."""
    premises, scope = step.role.premises, step.entry.setting.scope
    alone = step.judge_in(scope)
    if alone.holds:
        return alone
    if unsettled := _unsettled(step):
        shown = f"`{to_plain(statement)}`" if (statement := unsettled.statement) else "a statement near it"
        message = f"this does not hold by itself, and may rest on {shown}: correct or assume that first"
        return _doubted(alone, message) if alone.verdict == "refuted" else alone
    if not premises or step.role.is_loose and all(_holds(premise, scope) for premise in premises):
        return alone
    found = _following(step, scope, premises)
    if found.verdict == "unknown" and premises[1:]:
        nearest = _following(step, scope, premises[-1:])
        return nearest if nearest.holds else found
    return found


def _unsettled(step: Step) -> Step | None:
    """A statement that the step may lean on, but that neither holds nor can be taken for a supposition."""
    role = step.role
    for other in (*role.stipulations, *(role.premises if role.is_loose else ())):
        is_prose = other.role.is_quoted and other.skip is not None
        if not (is_prose or _holds_alone(other) or _holds(other, other.scope)):
            return other
    return None


def _holds(step: Step, scope: Scope) -> bool:
    return step.skip is None and step.judge_in(scope).holds


def _holds_alone(step: Step) -> bool:
    return _holds(step, step.entry.setting.scope)


def _backward(step: Step) -> Judgement:
    """Without the `assume` that supposes a premise, under which any converse would hold."""
    scope = step.entry.setting.scope
    supposed = [each.statement for each in (*step.role.premises, step) if each.role.may_be_supposed]
    scope = replace(scope, assumed=tuple(item for item in scope.assumed if item.condition not in supposed))
    found = step.judge_in(scope)
    if not found.holds:
        found = _following(step, scope, step.role.converse)
    if found.holds:
        return found
    return replace(
        found, message=f"from right to left, which `\\iff` claims too: {found.message}".rstrip(": ")
    )


def _following(step: Step, scope: Scope, premises: Sequence[Step]) -> Judgement:
    found = step.judge_in(under(step, scope, premises))
    if found.verdict == "refuted" and any(_may_say_more(premise, step) for premise in premises):
        message = "this may rest on a premise that cannot be assumed as it stands: state that under `assume`"
        return _doubted(found, message)
    return found


def _assumable(premise: Step, step: Step) -> Node | None:
    applies = premise.role.conditions <= step.role.conditions and not premise.role.is_alternative
    statement = premise.statement if applies else None
    here, there = step.entry.setting.scope, premise.entry.setting.scope
    return statement if statement and here.agrees_with(there, statement) else None


def _may_say_more(premise: Step, step: Step) -> bool:
    """Than is assumed of it. One with an index is assumed of that entry, and may be meant of all."""
    if (statement := _assumable(premise, step)) is None:
        return premise.relation != "in" or premise.error is not None
    indexed = any(map(premise.entry.setting.vocabulary.is_index, names_in(statement)))
    return indexed and not _holds_alone(premise)


def _supposing(step: Step, statement: Node | None) -> str:
    key = f"assume: {to_plain(statement) if statement else '…'}"
    if step.derivation.items:
        return f"if it is supposed, put `- {key}` before it"
    tex = PurePath(step.position.file).suffix.lower() in TEX
    comment = f"% derivcheck-next {key}" if tex else f"<!-- derivcheck-next {key} -->"
    return f"if it is supposed, put `{comment}` before the display"


def _doubted(found: Judgement, message: str) -> Judgement:
    return replace(found, verdict="invalid", message=message)
