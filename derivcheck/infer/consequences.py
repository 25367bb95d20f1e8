"""Looks for what the steps of a unit follow from, where they do not hold by themselves.

Of the rows `2a = 4b` and `a = 2b`, the first is given and the second is proved from it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.infer import givens, relevance, suppositions
from derivcheck.infer.abbreviations import names_a_part
from derivcheck.infer.assumptions import MOMENTS, Assumptions, fixes_what_is_random
from derivcheck.infer.cases import holds_in_one_case
from derivcheck.infer.definitions.rules import substituted
from derivcheck.infer.grounds import Grounds
from derivcheck.infer.outline import Unit
from derivcheck.infer.suppositions import Supposition, Suppositions
from derivcheck.infer.trials import DEFINITION, Attempt, Finding, Trial
from derivcheck.judge import scanning
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, walk

_MAX_SEARCHED = 12  # steps of one unit


@dataclass
class Search:
    """`findings_in` interprets an earlier unit."""

    suppositions: Suppositions
    assumptions: Assumptions
    findings_in: Callable[[Unit], Sequence[Finding]]
    # What one unit may spend: on failing steps in all, and under earlier equations.
    suspects_left: int = 10
    proofs_left: int = 10
    repairs_left: int = 2

    def findings(self, trial: Trial) -> list[Finding]:
        findings = givens.revised(trial.findings)
        unproved = [at for at, each in enumerate(findings) if each.is_open][:_MAX_SEARCHED]
        defining = [at for at, each in enumerate(findings) if _may_be_solved(each)][:_MAX_SEARCHED]
        optima: list[int] = []
        for at in sorted((*unproved, *defining)):
            why = givens.why_no_claim(at, findings) if at in unproved else ""
            if at in unproved and not why and self._only_names(findings[at]):
                why = "it gives a part a name"
            if why and not givens.may_copy_a_slope(why, trial.steps[at]):
                findings[at] = Finding(trial.attempt(at), why)
                continue
            if trial.earlier is None:
                step = trial.steps[at]
                earlier = self.suppositions.earlier(trial.unit, step.entry.setting)
                trial.earlier = [
                    each
                    for each in earlier
                    if not (holds_in_one_case(each, step, trial.outline) or fixes_what_is_random(each, step))
                ]
            news = [each.attempt.at for each in findings if givens.is_news(each)]
            before = [*suppositions.rows_above(trial.steps, at, news), *trial.earlier]
            if why:
                slopes = [each for each in before if each.is_zeroed]
                found = self._derived(trial, at, slopes, findings)
                findings[at] = found or Finding(trial.attempt(at), why)
            elif at in unproved:
                findings[at] = self._following(trial, at, before, findings)
            elif not MOMENTS.isdisjoint(names_in(trial.steps[at].sides[0])):
                # A mean that is stated may also follow from what the text says of its parts.
                found = self._following(trial, at, before, findings)
                findings[at] = found if found.is_proved else findings[at]
            else:
                solved = relevance.solved_by(trial.steps[at], before)
                findings[at] = self._derived(trial, at, solved, findings) or findings[at]
                optima += [at] * any(
                    each.is_zeroed and scanning.differentiates(each.condition) for each in solved[:1]
                )
        if any(findings[at].is_proved for at in optima):
            # Beside a solution that is proved, one that is not must not pass for a definition.
            findings = [
                Finding(each.attempt) if at in optima and each.given else each
                for at, each in enumerate(findings)
            ]
        for at in unproved:
            may_be_given = at == unproved[0] or suppositions.is_aside(trial.steps[at])
            if may_be_given and givens.is_premise(findings[at], findings):
                findings[at] = Finding(findings[at].attempt, "the lines after it follow from it")
            elif findings[at].is_open and scanning.is_constraint(findings[at].step):
                why = "" if givens.is_wrong(findings[at]) else "a constraint"
                findings[at] = replace(findings[at], given=why)
        for at, each in enumerate(findings):
            if not each.given and (excuse := self.assumptions.misreading(trial.unit, each.step)):
                findings[at] = Finding(each.attempt, excuse=excuse)
        return findings

    def _only_names(self, finding: Finding) -> bool:
        step, trial = finding.step, finding.attempt.trial

        def is_new(name: str) -> bool:
            has_formula = name in trial.unopened or suppositions.is_defined(name, step)
            return not has_formula and self.suppositions.is_new(name, trial.unit)

        return finding.attempt.found.verdict == "refuted" and names_a_part(step, is_new)

    def _derived(
        self, trial: Trial, at: int, equations: Sequence[Supposition], findings: Sequence[Finding]
    ) -> Finding | None:
        """For a step that is given unless the equations prove it, or show its slip."""
        found = self._following(trial, at, equations, findings) if equations else None
        return (
            found if found and _is_derived(found.attempt) and (found.is_proved or found.is_mistake) else None
        )

    def _is_established(self, stated: Supposition, here: Scope) -> bool:
        """Whether its chain is proved, up to the link that states it, by no assumption that has ended."""
        found = self.findings_in(stated.unit) if stated.unit and stated.evidence.where else ()
        where = stated.evidence.where and stated.evidence.where.position
        last = next((each for each in found if each.step.position == where), None)
        if last is None or not last.is_proved:
            return False
        if any(each not in here.assumed for each in last.step.entry.setting.scope.assumed):
            return False
        chain = (each for each in found[: last.attempt.at] if each.step.entry.chain is last.step.entry.chain)
        return all(each.is_proved or each.given == DEFINITION for each in chain)

    def _following(
        self, trial: Trial, at: int, before: Sequence[Supposition], findings: Sequence[Finding]
    ) -> Finding:
        alone = trial.attempt(at)
        repeated = next((each for each in before if each.states(trial.steps[at])), None)
        copied = self._copied(alone, repeated, findings) if repeated else None
        if copied and not copied.given:
            return copied
        # A line that was only stated before may yet hold by itself, but not by what was drawn from it.
        grounds = Grounds(alone, () if copied else before, self.assumptions)
        if found := self._proved(grounds, findings) or copied:
            return found
        return self._accused(grounds, findings) if grounds.is_refuted else Finding(alone)

    def _copied(self, alone: Attempt, original: Supposition, findings: Sequence[Finding]) -> Finding | None:
        if wrong := self._mistake_under([original], findings):
            return Finding(alone, excuse=f"this repeats {_cited(wrong)}", is_tainted=True)
        copy = Finding(alone.trial.attempt(alone.at, [original]))
        if self._is_established(original, alone.scope) and copy.is_proved:
            return copy
        is_given = alone.found.verdict == "refuted" and not alone.is_suspect
        return Finding(alone, "it repeats an earlier line") if is_given else None

    def _proved(self, grounds: Grounds, findings: Sequence[Finding]) -> Finding | None:
        for attempt in grounds.to_prove():
            self.proofs_left -= (is_derived := _is_derived(attempt))
            if is_derived and self.proofs_left < 0:
                continue
            if attempt.proof and attempt.proof.holds and not _is_degenerate(attempt):
                if _joins_a_clash(_leanest(attempt), findings) or _joins_two_formulas(_leanest(attempt)):
                    continue
                if _holds_by_chance(attempt := _leanest(attempt), grounds.alone):
                    excuse = (
                        "this holds only at the solution found before it, and is one edit off an identity"
                    )
                    return (
                        None
                        if givens.is_one_edit_off(grounds.alone)
                        else Finding(grounds.alone, excuse=excuse)
                    )
                if wrong := self._mistake_under(attempt.supposed, findings):
                    excuse = f"this follows from {_cited(wrong)}"
                    return Finding(grounds.alone, excuse=excuse, is_tainted=True)
                return Finding(attempt)
        return None

    def _accused(self, grounds: Grounds, findings: Sequence[Finding]) -> Finding:
        self.suspects_left -= 1
        if self.suspects_left < 0:
            excuse = "this does not follow from what was inferred, like others beside it"
            return Finding(grounds.alone, excuse=excuse)
        for attempt in grounds.to_repair():
            self.repairs_left -= (is_derived := _is_derived(attempt))
            if is_derived and self.repairs_left < 0:
                continue
            if attempt.is_suspect and not self._mistake_under(attempt.supposed, findings):
                if grounds.lacks_independence and not givens.is_one_edit_off(attempt):
                    return Finding(attempt, excuse="this may rest on an independence that the text names")
                return Finding(attempt)
        return Finding(next(grounds.to_repair()))

    def _mistake_under(self, supposed: Sequence[Supposition], findings: Sequence[Finding]) -> Finding | None:
        for each in supposed:
            own = [findings[each.index]] if each.index is not None else ()
            sources = self.findings_in(each.unit) if each.unit else own
            if wrong := next(filter(givens.is_wrong, sources), None):
                return wrong
        return None


def _cited(wrong: Finding) -> str:
    """Only what the report lists as a mistake is called one."""
    line = wrong.step.position.line
    return f"the mistake of line {line}" if wrong.is_mistake else f"line {line}, which fails as it was read"


def _is_derived(attempt: Attempt) -> bool:
    return any(each.is_derived for each in attempt.supposed)


def _may_be_solved(finding: Finding) -> bool:
    """What looks like a definition may be the solution of the equation before it."""
    step = finding.step
    return finding.given == DEFINITION and not step.error and finding.attempt.found.verdict == "refuted"


def _leanest(attempt: Attempt) -> Attempt:
    used = [each for each in attempt.supposed if to_plain(each.condition) in attempt.found.assumed]
    lean = attempt.trial.attempt(attempt.at, used)
    return lean if lean.found.verdict == "proved" else attempt


def _joins_a_clash(attempt: Attempt, findings: Sequence[Finding]) -> bool:
    """Whether it uses a row together with a later one that did not follow. The two may leave only zeros."""
    rows = sorted(each.index for each in attempt.supposed if each.index is not None)
    return any(findings[at].is_open and not suppositions.is_aside(findings[at].step) for at in rows[1:])


def _joins_two_formulas(attempt: Attempt) -> bool:
    """Whether it needs both the definition of one of its names and another formula for that.

    `W = S` and `W = Q @ S` may belong to two cases. Together they say that `Q` is the identity.
    """
    step = attempt.trial.steps[attempt.at]
    for each in (each for each in attempt.supposed if each.scope and isinstance(each.condition, Binary)):
        name, formula = each.sides
        is_written = any(name in walk(side) for side in step.sides) and isinstance(name, Name | Call)
        if is_written and suppositions.is_defined(next(names_in(name)), step) and not step.is_varied:
            left, right = (substituted(side, name, formula) for side in step.sides)
            others = attempt.trial.attempt(attempt.at, [one for one in attempt.supposed if one is not each])
            if not scanning.seems_true(Binary(step.relation, left, right), others.scope):
                return True
    return False


def _holds_by_chance(attempt: Attempt, alone: Attempt) -> bool:
    """Whether it is one edit off an identity, and holds only at a solution that an earlier formula found."""
    step = alone.step
    left, right = (scanning.variables_in(side, step) for side in step.sides)
    solved = (each for each in attempt.supposed if each.scope and not suppositions.is_constraint(each))
    return bool(right) and left == right and any(solved) and alone.repair is not None


def _is_degenerate(attempt: Attempt) -> bool:
    """Whether earlier equations bring it down to 0 = 0, which would hide a wrong sign or factor."""
    step = attempt.trial.steps[attempt.at]
    return (
        _is_derived(attempt)
        and not any(map(suppositions.is_null, step.sides))
        and scanning.vanishes(step, attempt.scope)
    )
