"""What `scan` makes of a step: proved, a mistake, given or unchecked.

The names are only inferred, so a counterexample alone accuses nobody. `(a+b)^2 = a^2 - 2ab + b^2` is a
mistake because one edit repairs it; `E = m c^2` fails too, and is no claim that the notes could settle.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivcheck.diagnostics import NoClaimError
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.scope import Scope
from derivcheck.judge.readings import judge_in
from derivcheck.judge.steps import judge_step
from derivcheck.judge.verdicts import unknown, unreadable
from derivcheck.prove import prove
from derivcheck.results import Hint, Judgement
from derivcheck.sample import Sampler
from derivcheck.syntax.tree import ZERO
from derivcheck.text import InputError

# The kinds of hint that say what else the author may have meant, and so are no evidence of a slip.
_WAYS_OUT = ("assumption", "layout", "reading")


def glanced(step: Step, scope: Scope | None = None) -> Judgement:
    """A cheap verdict, to choose between interpretations: no full search, and no excuses."""
    if step.skip is not None or isinstance(step.versions, InputError) or step.relation == "~=":
        return judge_step(step)
    try:
        claim = step.claim_in(scope or step.scope, step.versions[0])
    except InputError as error:
        return unreadable(error)
    findings = Sampler(claim).glance()
    if point := findings.counterexample:
        code = "no-value" if "undefined" in (point.left, point.right) else "false"
        return Judgement("refuted", findings.message, counterexample=point, diagnostic=code)
    if (proof := prove(claim)).complete:
        return judge_in(step, scope) if scope else judge_step(step)
    if findings.held:
        message = f"{findings.message}, but no proof was found: {proof.reason}"
        return Judgement("tested", message, diagnostic="unproved")
    return unknown("unproved", findings.message)


def given(reason: str) -> Judgement:
    return Judgement("given", reason)


def unchecked(found: Judgement, reason: str = "") -> Judgement:
    """A proof stands, and so does a line that claims nothing."""
    if found.diagnostic == NoClaimError.code:
        return Judgement("skipped", found.message)
    if found.verdict in ("proved", "skipped") and not reason:
        return found
    if found.verdict == "refuted" and not reason:
        reason = "this does not follow from what was inferred: it may rest on a definition or an assumption"
    return replace(found, verdict="unchecked", message=reason or found.message, counterexample=None)


def out_of_work() -> Judgement:
    return unknown("unproved", "the search for what this follows from ran out of work")


def vanishes(step: Step, scope: Scope) -> bool:
    """Whether its left side seems to be 0 wherever the scope's assumptions hold."""
    left = step.sides[0]
    return Sampler(scope.claim("=", left, ZERO, left)).glance().counterexample is None


@dataclass(frozen=True)
class Suspicion:
    """A step that fails, with the hints that were proved."""

    step: Step
    hints: Sequence[Hint]
    unopened: frozenset[str]  # its names whose definitions were not used
    is_supposing: bool

    @property
    def way_out(self) -> str:
        return next((hint.text for hint in self.hints if hint.kind in _WAYS_OUT), "")

    @property
    def is_evidence(self) -> bool:
        return any(hint.kind not in _WAYS_OUT for hint in self.hints)


def accused(suspicion: Suspicion) -> Judgement:
    """An excuse stands, unless it only says that the step may be supposed: its repair shows a claim."""
    found = judge_step(suspicion.step)
    if found.counterexample and found.diagnostic == "may-be-supposed":
        return glanced(suspicion.step)
    return found if found.diagnostic == "false" else unchecked(found)
