"""Statements joined by `\\implies` and its kin: what each may assume, and when a counterexample refutes it.

A premise may be claimed or only supposed, so it passes if it holds, and is otherwise `invalid`.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal

from derivcheck.discourse.notes import prose
from derivcheck.discourse.reading import Chain, Joint, read_conditions
from derivcheck.elaborate.declarations import names_in, rule_of
from derivcheck.elaborate.declarations.layers import Assumed
from derivcheck.elaborate.scope import Scope
from derivcheck.results import Judgement
from derivcheck.sources.load import TEX
from derivcheck.sources.qualifiers import Remark, poses_equation
from derivcheck.syntax.bounds import Unassumed, parts
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, For, Name, Node, Subscript, Unary
from derivcheck.text import InputError, Text

if TYPE_CHECKING:
    from derivcheck.discourse.steps.step import Step

Doubt = Literal["case", "general", "words"]
_MAX_CASES = 4
_MAX_GUESSES = 24
_VAGUE_ARROWS = (r"\to", r"\rightarrow", r"\longrightarrow", "→")
_ALTERNATIVE = "this does not hold by itself, and what joins it to its neighbour cannot be checked here"


@dataclass(frozen=True)
class Restatement:
    """A step that may instead give a defined name a new meaning. It `is_likely` to after `Example 2`."""

    step: Step
    key: Node
    body: Node
    is_likely: bool

    @property
    def name(self) -> str:
        return rule_of(self.key, self.body)[0]


@dataclass
class Role:
    """A step follows from its `premises`, and before `\\iff` from its `converse` too.

    A `\\therefore` that opens a display may draw on the display before, or on anything else. So it
    `is_loose`: what follows it may use only premises that hold, and those are claims if their
    `conclusions` do not need them. `stipulations` stand beside the step, after `where` or the like.
    Where its row may or may not be a new case, `cumulative` holds the step under all conditions so far.
    `doubt` says why, and for a row with words in place of a condition, that step is the new case.
    On either side of `\\iff`, `equivalents` are the steps on its left. `remarks` are from the prose nearby.
    A reason is given under the conditions of the step that it stands `beside`.
    """

    premises: Sequence[Step] = ()
    converse: Sequence[Step] = ()
    conclusions: Sequence[Step] = ()
    stipulations: Sequence[Step] = ()
    cumulative: Sequence[Step] = ()
    equivalents: Sequence[Step] = ()
    beside: Sequence[Step] = ()
    restated: Sequence[Restatement] = ()
    remarks: Sequence[Remark] = ()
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
        argued = self.premises, self.converse, self.conclusions, self.equivalents, self.beside
        return *argued, self.stipulations, self.cumulative, [each.step for each in self.restated]

    @property
    def flags(self) -> tuple[object, ...]:
        kinds = self.may_be_supposed, self.is_alternative, self.is_quoted, self.is_stipulated, self.is_loose
        said = self.remarks, [each.is_likely for each in self.restated]
        return *kinds, *said, self.doubt, self.unassumed, bool(self.conditions)


@dataclass
class Argument:
    """Gives the steps their roles, as their chains come in."""

    _premises: list[Step] = field(default_factory=list)  # of the open statements
    _open: list[Step] = field(default_factory=list)  # those that an arrow would start from
    _row: int = 0  # where their last row starts
    _concluded: list[Step] = field(default_factory=list)  # the statement right after the last arrow
    _equivalents: Sequence[Step] = ()  # what stands before the last arrow, if that is `\iff`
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
                self._equivalents = ()
            self._row = len(self._open)

    def _conclude(self, premises: list[Step], both_ways: bool, loose: bool) -> None:
        self._premises, self._open, self._row = self._premises + premises, [], 0
        self._loose |= loose
        self._equivalents = premises if both_ways else ()
        for step in premises:
            step.role.may_be_supposed = step not in self._concluded
            step.role.converse = self._open if both_ways else ()
            step.role.equivalents = [*step.role.equivalents, *self._equivalents]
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
        role.equivalents = self._equivalents
        if self._stipulated:
            self._stipulations.append(step)
        else:
            role.stipulations = self._stipulations
        self._open.append(step)
        self._statement.append(step)


def attach(asides: Sequence[Step], steps: Sequence[Step]) -> None:
    """Those of one display. Each aside goes with the step that is written before it."""
    steps = sorted(steps, key=lambda step: step.entry.sign.start)
    for aside in asides:
        at = bisect(steps, aside.entry.sign.start, key=lambda step: step.entry.sign.start)
        if (
            at
            and steps[at - 1].role.conditions
            and not (steps[at - 1].role.cumulative or aside.role.conditions)
        ):
            aside.role.beside = [steps[at - 1]]


def _own_scope(step: Step) -> Scope:
    """Without its premises."""
    scope = step.entry.setting.scope
    for other in step.role.beside:
        if (statement := step.statement) and other.entry.setting.scope.agrees_with(scope, statement):
            return other.entry.setting.scope
    return scope


def under(step: Step, scope: Scope, premises: Sequence[Step]) -> Scope:
    return reduce(_assuming, filter(None, (_assumable(premise, step) for premise in premises)), scope)


def judged(step: Step) -> Judgement:
    role = step.role
    found = _forward(step)
    if found.holds and role.equivalents:
        found = _onward(step, found)
    if role.converse and (back := _backward(step)).verdict != "proved":
        if back.verdict != "tested" and (found.verdict != "refuted" or role.may_be_supposed):
            return back
        found = back if found.verdict == "proved" else found
    if role.restated and step.line.expect != "refuted" and (reused := _reused(step, found)):
        return _doubted(found, reused)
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
    if _is_update(step):
        mend = "give the new value a name of its own, or skip this"
        return _doubted(found, f"this looks like an update, which is no claim: {mend}")
    if _is_posed(step):
        message = "this does not always hold, and the text may pose it as an equation to solve"
        return _doubted(found, f"{message}: correct it or, {_supposing(step, step.statement)}")
    return _remarked(step, found)


def _is_update(step: Step) -> bool:
    """Like `w = w - eta * g`: a variable, less or plus a multiple of something else."""
    match step.right:
        case Binary("+" | "-", old, Binary() as change) if old == step.left and step.entry.index == 1:
            name = next(iter(names_in(old)), "")
            is_variable = step.entry.setting.scope.kind(name) in ("variable", "family")
            is_named = isinstance(old, Name | Subscript | Call)
            return is_named and is_variable and bool(set(names_in(change)) - {name})
    return False


def _is_posed(step: Step) -> bool:
    """Whether it ends a chain after words such as `At the optimum`, with no equation assumed yet."""
    if step.relation != "=" or step.following or not poses_equation(step.line.prose[0]):
        return False
    return not any(map(_is_equation, step.scope.assumed))


def _reused(step: Step, found: Judgement) -> str | None:
    """Why its verdict turns on whether a name has been given a new meaning."""
    restated = step.role.restated
    if found.verdict != "refuted":
        restated = [each for each in restated if found.holds and each.is_likely]
    sides = [side for side in (step.left, step.right) if side] if restated else []
    mentions = step.entry.setting.vocabulary.mentions
    reads = {other for side in sides for name in names_in(side) for other in (name, *mentions(name))}
    restated = [each for each in restated if each.name in reads and not _holds(each.step, each.step.scope)]
    if not restated:
        return None
    scope = reduce(lambda scope, each: scope.defining(each.key, each.body), restated, step.scope)
    anew = step.judge_in(scope.succeeding(step.scope))
    if anew.verdict == found.verdict or anew.verdict == "invalid" and not found.holds:
        return None
    last = next((each for each in restated if each.step is step), restated[-1])
    if last.step is step:
        return f"this is not the `{last.name}` defined above: correct it or, for a new meaning, write `:=`"
    where = f"line {last.step.position.line}"
    return (
        f"this turns on whether {where} gives `{last.name}` a new meaning: correct that, or write `:=` there"
    )


def _remarked(step: Step, found: Judgement) -> Judgement:
    """A refutation, unless the prose may rule out its counterexample."""
    remarks, setting = step.role.remarks, step.entry.setting
    sides = [side for side in (step.left, step.right) if side]
    message = "this may hold only under a condition in the text beside its display"
    undecided = []
    for guess in prose.guesses(remarks, sides, setting)[:_MAX_GUESSES]:
        there = step.judge_in(step.scope.extended(guess.layer))
        if there.holds:
            return _doubted(found, f"{message}: {_adding(step, guess.key)}")
        undecided += [guess] if there.verdict == "unknown" and guess.is_named else []
    if undecided:
        return _doubted(found, f"{message}: {_adding(step, undecided[0].key)}")
    values = (found.counterexample.left, found.counterexample.right) if found.counterexample else ()
    if "undefined" in values and prose.speaks_of(remarks, sides, setting):
        return _doubted(found, f"{message}: {_supposing(step, None)}")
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
    said = [each for each in dict.fromkeys(conditions) if prose.is_meaningful(step.entry.setting.scope, each)]
    together = [reduce(partial(Binary, "and"), said)] if said[1:] else []
    tried = (*together, *said[:_MAX_CASES])
    return next((each for each in tried if _holds(step, _assuming(step.scope, each))), None)


def _assuming(scope: Scope, condition: Node) -> Scope:
    return scope.assuming(to_plain(condition), condition)


def _forward(step: Step) -> Judgement:
    """Fewer premises are easier on the engines, and earlier ones may belong to another case."""
    premises, scope = step.role.premises, _own_scope(step)
    alone = step.judge_in(scope)
    if alone.verdict == "proved":
        return alone
    if unsettled := _unsettled(step):
        shown = f"`{to_plain(statement)}`" if (statement := unsettled.statement) else "a statement near it"
        message = f"this does not hold by itself, and may rest on {shown}: correct or assume that first"
        return _doubted(alone, message) if alone.verdict == "refuted" else alone
    if not premises or step.role.is_loose and all(_is_proved(premise, scope) for premise in premises):
        return alone
    found = _following(step, scope, premises)
    if found.verdict in ("unknown", "tested") and premises[1:]:
        nearest = _following(step, scope, premises[-1:])
        found = nearest if nearest.verdict == "proved" else found
    return alone if alone.holds and found.verdict != "proved" else found


def _unsettled(step: Step) -> Step | None:
    """A statement that the step may lean on, but that neither holds nor can be taken for a supposition."""
    role = step.role
    for other in (*role.stipulations, *(role.premises if role.is_loose else ())):
        is_prose = other.role.is_quoted and other.skip is not None
        if not (is_prose or _holds_alone(other) or _is_proved(other, other.scope)):
            return other
    return None


def _holds(step: Step, scope: Scope) -> bool:
    return step.skip is None and step.judge_in(scope).holds


def _is_proved(step: Step, scope: Scope) -> bool:
    return step.skip is None and step.judge_in(scope).verdict == "proved"


def _holds_alone(step: Step) -> bool:
    return _is_proved(step, _own_scope(step))


def _onward(step: Step, found: Judgement) -> Judgement:
    """After `\\iff`, it must follow from the left side, and not just from what supposes that side."""
    left = [each for each in step.role.equivalents if each in step.role.premises]
    onward = _one_way(step, left, step.role.premises, "left to right") if left else found
    return found if onward.verdict == "proved" else onward


def _backward(step: Step) -> Judgement:
    role = step.role
    return _one_way(step, [*role.premises, *role.equivalents], role.converse, "right to left")


def _one_way(step: Step, left: Sequence[Step], premises: Sequence[Step], direction: str) -> Judgement:
    """Without the assumptions that give the `left` side, under which any equivalence would hold."""
    scope = step.entry.setting.scope
    kept = [Assumed(to_plain(part), part) for item in scope.assumed for part in _conjuncts(item)]
    statements, doubtful = [each.statement for each in left], list[Assumed]()
    for statement in dict.fromkeys(left):
        while giving := _giving(statement, scope, kept):
            # Beside an equation, a bound is a side condition.
            dropped = [item for item in giving if _is_equation(item)] or giving
            kept = [item for item in kept if item not in dropped]
            doubtful += [item for item in dropped if item.condition not in statements]
    scope = scope.assuming_only(kept)
    found = step.judge_in(scope)
    if found.verdict != "proved":
        found = _following(step, scope, premises)
    if found.holds:
        return found
    message = f"from {direction}, which `\\iff` claims too"
    if found.verdict == "refuted" and doubtful:
        shown = " and ".join(f"`{item.text}`" for item in doubtful)
        mend = "write `\\implies`, or put a side condition into the declarations"
        return _doubted(found, f"{message}, this fails without {shown}, which gives the left side: {mend}")
    return replace(found, message=f"{message}: {found.message}".rstrip(": "))


def _giving(statement: Step, scope: Scope, assumed: Sequence[Assumed]) -> list[Assumed]:
    """Assumptions that leave the statement no counterexample, of which none can be spared."""

    def gives(items: Sequence[Assumed]) -> bool:
        return statement.judge_in(scope.assuming_only(items)).verdict != "refuted"

    if not assumed or not gives(assumed) or gives(()):
        return []
    needed = list(assumed)
    for item in assumed:
        if gives(rest := [each for each in needed if each is not item]):
            needed = rest
    return needed


def _conjuncts(item: Assumed) -> Iterable[Node]:
    return parts(item.condition, "and") if isinstance(item.condition, Node) else ()


def _is_equation(item: Assumed) -> bool:
    condition = item.condition.body if isinstance(item.condition, For) else item.condition
    return isinstance(condition, Binary) and condition.op == "="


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
    return _adding(step, f"assume: {to_plain(statement) if statement else '…'}")


def _adding(step: Step, key: str) -> str:
    if step.derivation.items:
        return f"if it is supposed, put `- {key}` before it"
    tex = PurePath(step.position.file).suffix.lower() in TEX
    comment = f"% derivcheck-next {key}" if tex else f"<!-- derivcheck-next {key} -->"
    return f"if it is supposed, put `{comment}` before the display"


def _doubted(found: Judgement, message: str) -> Judgement:
    return replace(found, verdict="invalid", message=message)
