"""Why a step that fails may be no mistake. Each such step is `invalid`, with a mend: none ever passes.

`x = 2` is refuted by itself, but before `\\implies` it may be only supposed. See `EXCUSES` for the order.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from pathlib import PurePath
from typing import NamedTuple

from derivcheck import terms
from derivcheck.discourse.notes import prose
from derivcheck.discourse.notes.summation import with_sums
from derivcheck.discourse.reading import read_conditions
from derivcheck.discourse.steps.step import Step, assuming
from derivcheck.elaborate.declarations.declaration import is_zero, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.variation import is_random
from derivcheck.judge import rows
from derivcheck.judge.arguments import holds_alone, is_equation
from derivcheck.judge.readings import holds_in, judge_in
from derivcheck.judge.variation import is_plausible
from derivcheck.judge.verdicts import Code, doubted
from derivcheck.prove import WORK_PER_GUESS, prove
from derivcheck.results import Judgement
from derivcheck.sample import Screen
from derivcheck.sources.load import TEX
from derivcheck.sources.notes.qualifiers import poses_equation
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Subscript, Unary, walk
from derivcheck.terms.claims import Varied
from derivcheck.terms.normals import is_normal
from derivcheck.text import InputError, Text

_MAY_NEED_TEXT = "this may hold only under a condition in the text beside its display"
_MAX_CASES = 4
_MAX_GUESSES = 24


class Excuse(NamedTuple):
    """`message` says what is in doubt and how to mend it, or is None if the excuse does not apply."""

    code: Code
    message: Callable[[Step, Judgement], str | None]
    only_if_refuted: bool = True


def excused(step: Step, found: Judgement) -> Judgement:
    """By the first excuse that applies. A step that is expected to be refuted needs none."""
    for excuse in EXCUSES if step.line.expect != "refuted" else ():
        is_due = found.verdict == "refuted" or not excuse.only_if_refuted
        if is_due and (message := excuse.message(step, found)):
            return doubted(found, excuse.code, message)
    return found


def _reused_name(step: Step, found: Judgement) -> str | None:
    """Why its verdict turns on whether a name has been given a new meaning."""
    restated = step.role.restated
    if found.verdict != "refuted":
        restated = [each for each in restated if found.holds and each.is_likely]
    sides = step.sides if restated else []
    mentions = step.entry.setting.vocabulary.mentions
    reads = {other for side in sides for name in names_in(side) for other in (name, *mentions(name))}
    restated = [each for each in restated if each.name in reads and not holds_in(each.step, each.step.scope)]
    if not restated:
        return None
    scope = reduce(lambda scope, each: scope.defining(each.key, each.body), restated, step.scope)
    anew = judge_in(step, scope.succeeding(step.scope))
    if anew.verdict == found.verdict or anew.verdict == "invalid" and not found.holds:
        return None
    last = next((each for each in restated if each.step is step), restated[-1])
    if last.step is step:
        return f"this is not the `{last.name}` defined above: correct it or, for a new meaning, write `:=`"
    where = f"line {last.step.position.line}"
    return (
        f"this turns on whether {where} gives `{last.name}` a new meaning: correct that, or write `:=` there"
    )


def _mean_of_constant(step: Step, found: Judgement) -> str | None:
    """`assume: E(h) = 0` says that `h` is 0, unless `h` is random."""
    used = (each for each in step.claim.assumptions if each.text in found.assumed) if found.assumed else ()
    for assumption in used if found.holds else ():
        for mean in (term for term in terms.walk(assumption.condition) if isinstance(term, terms.Expect)):
            symbols = terms.symbols_of(mean.body)
            names = [each.name for each in symbols if each.domain != "integer" and not each.clauses]
            if names and not any(each.distribution for each in symbols):
                return (
                    f"`{assumption.text}` averages nothing that is random: declare `{names[0]}` as `random`"
                )
    return None


def _alternative(step: Step, found: Judgement) -> str | None:
    """`x = 2` in `x = 2 \\text{ or } x = -2`."""
    if not step.role.is_alternative:
        return None
    message = "this does not hold by itself, and what joins it to its neighbour cannot be checked here"
    return f"{message}: write each case with `\\text{{if}}`, or skip this"


def _stipulation(step: Step, found: Judgement) -> str | None:
    """`\\text{where } x = 2`."""
    if step.role.is_stipulated or step.line.is_qualifier and _restricts_a_variable(step):
        return _correct_or_suppose(step, "this may be a condition or a claim, and does not always hold")
    return None


def _premise(step: Step, found: Judgement) -> str | None:
    """`x = 2` before `\\implies`, or inside a remark."""
    role = step.role
    if role.is_quoted:
        return _correct_or_suppose(step, "this remark does not always hold")
    if role.may_be_supposed and not (role.conclusions and all(map(holds_alone, role.conclusions))):
        return _correct_or_suppose(step, "this premise does not always hold")
    return None


def _condition_in_text(step: Step, found: Judgement) -> str | None:
    """`$$|x| = x$$ for $x > 0$`."""
    if condition := _qualification(step):
        message = "this holds only under a condition in the text beside its display"
        return f"{message}: {_supposing(step, condition)}"
    return None


def _condition_in_notation(step: Step, found: Judgement) -> str | None:
    """`x \\in \\mathbb{R}^+`, which may or may not hold 0."""
    if condition := _enough(step, step.role.unassumed.perhaps):
        message = f"this holds only if `{to_plain(condition)}`, which the notation does not settle"
        return f"{message}: write that after `\\text{{if}}`"
    return None


def _implied_sum(step: Step, found: Judgement) -> str | None:
    """`(Ax)_i = A_{ij} x_j`, in notes that mention Einstein's convention."""
    if not step.role.implies_sums or step.relation == "~=" or step.is_varied:
        return None
    left, right = summed = [with_sums(side, step.scope) for side in step.sides]
    with suppress(InputError):
        if summed != step.sides and rows.judged(step.scope.claim(step.relation, left, right, left)).holds:
            meant = f"`{to_plain(left)} {step.relation} {to_plain(right)}`"
            return f"this holds only if repeated indices are summed: write each `\\sum`, as in {meant}"
    return None


def _update(step: Step, found: Judgement) -> str | None:
    if not _is_update(step):
        return None
    return "this looks like an update, which is no claim: give the new value a name of its own, or skip this"


def _equation_to_solve(step: Step, found: Judgement) -> str | None:
    message = "this does not always hold, and the text may pose it as an equation to solve"
    return _correct_or_suppose(step, message) if _is_posed(step) else None


def _property_in_text(step: Step, found: Judgement) -> str | None:
    """`Let $A$ be symmetric` may rule out the counterexample."""
    remarks, setting = step.role.remarks, step.entry.setting
    for guess in prose.guesses(remarks, step.sides, setting)[:_MAX_GUESSES]:
        scope = step.scope.extended(guess.layer)
        if _is_promising(step, scope, guess) and judge_in(step, scope).holds and not _is_emptied(step, scope):
            return f"{_MAY_NEED_TEXT}: {_adding(step, guess.key)}"
    return None


def _is_promising(step: Step, scope: Scope, guess: prose.Guess) -> bool:
    """A quick look, since there are many guesses. Points that meet equations as well are too costly."""
    if isinstance(step.versions, InputError):
        return False
    with suppress(InputError):
        claim = step.claim_in(scope, step.versions[0])
        if any(_confines_a_normal(each.condition) for each in claim.assumptions):
            return False
        if isinstance(claim, Varied) and claim.kind == "law" and not is_plausible(claim):
            return False
        if guess.is_named or not any(map(is_equation, step.scope.assumed)):
            screen = Screen(claim)
            if guess.is_named or not screen.is_blind:
                return screen.admits(claim)
        return prove(claim, WORK_PER_GUESS).complete
    return False


def _confines_a_normal(condition: terms.Term) -> bool:
    """Such as `eps > 0`, which no normal variable meets."""
    return is_random(condition) and any(map(is_normal, terms.symbols_of(condition)))


def _is_emptied(step: Step, scope: Scope) -> bool:
    """Whether both sides are 0 there, though neither says so. Any sign or factor would do then."""
    left, right = step.sides
    if step.relation != "=" or is_zero(left) or is_zero(right):
        return False
    return rows.judged(scope.claim("=", left, Binary("-", right, right), left)).verdict == "proved"


def _undecided_property(step: Step, found: Judgement) -> str | None:
    """The same, where the step is neither shown to hold under the property nor to fail."""
    remarks, setting, message = step.role.remarks, step.entry.setting, _MAY_NEED_TEXT
    for guess in prose.guesses(remarks, step.sides, setting)[:_MAX_GUESSES]:
        if guess.is_named and judge_in(step, step.scope.extended(guess.layer)).verdict == "unknown":
            return f"{message}: {_adding(step, guess.key)}"
    values = (found.counterexample.left, found.counterexample.right) if found.counterexample else ()
    if "undefined" in values and prose.speaks_of(remarks, step.sides, setting):
        return f"{message}: {_supposing(step, None)}"
    return None


def _antiderivative(step: Step, found: Judgement) -> str | None:
    """An integral with no limits leaves no trace of its variable, which yet stands on another side."""
    vocabulary = step.entry.setting.vocabulary

    def reads(name: str, side: Node) -> bool:
        return any(
            is_free(other, side) for other in names_in(side) if name in (other, *vocabulary.mentions(other))
        )

    for side, part in ((each, part) for each in step.sides for part in walk(each)):
        match part:
            case Call(Name("integrate"), (_, Name(name) as variable)) if name not in vocabulary.outcomes:
                is_kept = any(reads(name, other) for other in step.sides if other is not side)
                if is_kept and not is_free(name, side) and vocabulary.form(variable) == "scalar":
                    return f"this runs over all values of `{name}`: for an antiderivative, write limits"
    return None


EXCUSES = (
    Excuse("reused-name", _reused_name, only_if_refuted=False),
    Excuse("vacuous", _mean_of_constant, only_if_refuted=False),
    Excuse("may-be-supposed", _alternative),
    Excuse("may-be-supposed", _stipulation),
    Excuse("may-be-supposed", _premise),
    Excuse("needs-condition", _condition_in_text),
    Excuse("needs-condition", _condition_in_notation),
    Excuse("convention", _implied_sum),
    Excuse("convention", _antiderivative),
    Excuse("update", _update),
    Excuse("may-be-supposed", _equation_to_solve),
    Excuse("needs-condition", _property_in_text),
    Excuse("may-be-supposed", _undecided_property),
)


def _is_update(step: Step) -> bool:
    """Like `w = w - eta * g`: a variable, less or plus a multiple of something else."""
    match step.right:
        case Binary("+" | "-", old, Binary() as change) if old == step.left and step.entry.index == 1:
            name = next(iter(names_in(old)), "")
            is_variable = step.entry.setting.scope.kind(name) in ("variable", "family")
            is_named = isinstance(old, Name | Subscript | Call)
            return is_named and is_variable and bool(set(names_in(change)) - {name})
    return False


def is_set_equal(step: Step) -> bool:
    """Whether its sign says that it is demanded, as in `\\overset{!}{=}`."""
    return step.relation == "=" and bool(re.search(r"(?<!\\)!|\bset\b", step.entry.sign.source))


def _is_posed(step: Step) -> bool:
    """Whether it ends a chain after words such as `At the optimum`, with no equation assumed yet."""
    if is_set_equal(step):
        return True
    if step.relation != "=" or step.following or not poses_equation(step.line.prose[0]):
        return False
    return not any(map(is_equation, step.scope.assumed))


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
    return next((each for each in tried if holds_in(step, assuming(step.scope, each))), None)


def _supposing(step: Step, statement: Node | None) -> str:
    return _adding(step, f"assume: {to_plain(statement) if statement else '…'}")


def _adding(step: Step, key: str) -> str:
    if step.derivation.items:
        return f"if it is supposed, put `- {key}` before it"
    tex = PurePath(step.position.file).suffix.lower() in TEX
    comment = f"% derivcheck-next {key}" if tex else f"<!-- derivcheck-next {key} -->"
    return f"if it is supposed, put `{comment}` before the display"


def _correct_or_suppose(step: Step, message: str) -> str:
    return f"{message}: correct it or, {_supposing(step, step.statement)}"
