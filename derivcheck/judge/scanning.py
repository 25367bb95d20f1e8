"""What `scan` makes of a step: proved, a mistake, given or unchecked.

The names are only inferred, so a counterexample alone accuses nobody: `evidence` says what does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from derivcheck import terms
from derivcheck.diagnostics import MalformedError, NoClaimError, ShapeError
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import is_zero, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.judge import rows
from derivcheck.judge.readings import judge_in
from derivcheck.judge.steps import judge_step
from derivcheck.judge.trivial import unmoved
from derivcheck.judge.variation import is_plausible
from derivcheck.judge.variation.hidden import is_robust
from derivcheck.judge.verdicts import invalid, unknown, unreadable
from derivcheck.prove import WORK_PER_CLAIM, WORK_PER_GUESS, prove
from derivcheck.results import Hint, Judgement
from derivcheck.sample import Sampler, Screen
from derivcheck.syntax.tree import ZERO, Binary, Name, Node, walk
from derivcheck.syntax.variation import is_optimum
from derivcheck.terms.claims import Claim, Varied
from derivcheck.text import InputError

_DERIVATIVES = frozenset(("diff", "partial", "grad", "jacobian", "hessian"))
_NO_CLAIMS = {
    **dict.fromkeys((r"\leftarrow", r"\gets", r"\longleftarrow", "←", ":=", r"\coloneqq"), "an update"),
}
_SUBJECT_TO = re.compile(r"(?<![a-zA-Z])(?:s\.\s?t\.|[Ss]ubject(?:\\?\s|~|\\[,;])+to)")
_UNEQUAL = (r"\ne", r"\neq", r"\not=", "≠", "!=")
_NAMES = re.compile(r"[^+/|,]+(?:,[^+/|,]+)+")
_NO_SLOPE = "both sides are 0 as the names were read: define what is differentiated"
_UNSUPPORTED = "this does not follow from what was inferred: it may rest on a definition or an assumption"


def glanced(step: Step, scope: Scope | None = None) -> Judgement:
    """A cheap verdict, to choose between interpretations: a few points, and no excuses."""
    if step.skip is not None or step.error or step.relation == "~=":
        return judge_in(step, scope) if scope and step.skip is None else judge_step(step)
    try:
        claim = _claim(step, scope)
    except InputError as error:
        return unreadable(error)
    if not (is_plausible(claim) if isinstance(claim, Varied) else Screen(claim).admits(claim)):
        return Judgement("refuted", _UNSUPPORTED, diagnostic="false")
    return unknown("unproved", "neither a proof nor a counterexample was found")


def proof_of(step: Step, scope: Scope | None = None) -> Judgement | None:
    """The judge's verdict if the prover finds a proof. It spares the search for points under equations."""
    work = WORK_PER_GUESS if scope else WORK_PER_CLAIM
    with suppress(InputError):
        if step.skip is None and step.is_varied:
            claim = _claim(step, scope)
            if not (isinstance(claim, Varied) and is_plausible(claim)):
                return None
            found = judge_in(step, scope) if scope else judge_step(step)
            return found if found.verdict == "proved" and is_robust(claim, rows.judged) else None
        if step.skip is None and step.relation != "~=" and prove(_claim(step, scope), work).complete:
            found = judge_in(step, scope) if scope else judge_step(step)
            return invalid("vacuous", _NO_SLOPE) if found.holds and _has_no_slope(step) else found
    return None


def _has_no_slope(step: Step) -> bool:
    """Whether a derivative is 0 as it was read, though no side says so. Any sign or factor would do then."""
    left, right = step.sides
    if not differentiates(left) or any(is_zero(node) for node in walk(right)) or step.role.conditions:
        return False
    slopes = (term for term in step.claim.subterms if isinstance(term, terms.Diff))
    if any(step.scope.kind(name) == "distribution" for name in names_in(left)) and not any(
        map(unmoved, slopes)
    ):
        return False  # a total of 1 has the slope 0
    return step.relation == "=" and seems_true(Binary("=", left, ZERO), step.scope)


def sampled(step: Step) -> Judgement:
    """Of a step that passed a glance and has no proof."""
    if step.relation == "~=":
        return judge_step(step)
    if step.is_varied:
        return unknown("unproved", "it holds at a few points, but no proof was found")
    findings = Sampler(step.claim).glance()
    if findings.counterexample:
        return Judgement("refuted", _UNSUPPORTED, diagnostic="false")
    message = f"{findings.message}, but no proof was found" if findings.held else findings.message
    return Judgement("tested" if findings.held else "unknown", message, diagnostic="unproved")


def _claim(step: Step, scope: Scope | None) -> Claim:
    if isinstance(step.versions, InputError):
        raise step.versions
    return step.claim_in(scope or step.scope, step.versions[0])


def seems_true(statement: Binary, scope: Scope) -> bool:
    with suppress(InputError):
        claim = scope.claim(statement.op, statement.left, statement.right, statement.left)
        return Screen(claim).admits(claim)
    return False


def given(reason: str) -> Judgement:
    return Judgement("given", reason)


def why_no_claim(step: Step) -> str:
    """Why its sign alone makes it no claim, if it does."""
    sign = step.entry.side.sign.source.strip() if step.entry.side.sign else ""
    if step.entry.relation == "in":
        # The types were inferred from such lines, so one that fits them shows nothing.
        declares = step.entry.index == 1 and not differentiates(step.left)
        return "a declaration" if declares or not step.error else ""
    if step.entry.index == 1 and is_optimum(step.right) and step.error and _is_named(step):
        return "the name of an optimum"
    if sign in (r"\perp", r"\bot", "⊥", "⟂"):
        return "a model statement"
    if sign in _UNEQUAL:
        return "a remark that two things may differ"
    if step.entry.is_law:
        return "" if _derives_a_law(step) else "a model statement"
    return _NO_CLAIMS.get(sign, "") if step.entry.index == 1 else ""


def _derives_a_law(step: Step) -> bool:
    r"""`2x \sim N(0, 4)` does, once `x` has a distribution. A lone name is only given one."""
    if step.error or not isinstance(step.left, Binary):
        return False
    return all(each.distribution.args for each in step.claim.symbols if each.distribution)


def _is_named(step: Step) -> bool:
    r"""Whether its left side is a name, or a list of names as in `\theta^*, \phi^* = \arg\max`."""
    return isinstance(step.left, Name) or bool(_NAMES.fullmatch(step.entry.chain[0].side.span.source))


def is_constraint(step: Step) -> bool:
    """Whether it is a lone relation after "subject to" in its display."""
    span = step.entry.side.span
    is_lone = step.entry.index == 1 and not step.following
    return is_lone and bool(_SUBJECT_TO.search(span.text.value, 0, span.start))


def lacks_a_bracket(step: Step, texts: Sequence[str]) -> bool:
    """`texts` are the formulas around it. Neither `[a, b)` nor a bracket that spans rows lacks one."""
    error = step.error
    if not (error and error.code == MalformedError.code and error.span and error.span.source[-1:] in "()[]"):
        return False
    return all(_excess(text) for text in (step.line.text.value, "".join(texts)))


def _excess(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def unchecked(found: Judgement, reason: str = "") -> Judgement:
    """Without a `reason`, a proof stands. A line that claims nothing is skipped."""
    if found.diagnostic == NoClaimError.code:
        return Judgement("skipped", found.message)
    if found.verdict in ("proved", "skipped") and not reason:
        return found
    message = reason or (_UNSUPPORTED if found.verdict == "refuted" else found.message)
    return Judgement("unchecked", message, diagnostic=_code(found))


def _code(found: Judgement) -> str:
    return "needs-condition" if found.verdict == "refuted" else found.diagnostic or "unproved"


def differentiates(side: Node | None) -> bool:
    return side is not None and not _DERIVATIVES.isdisjoint(names_in(side))


def vanishes(step: Step, scope: Scope) -> bool:
    """Whether the scope's assumptions make its left side 0."""
    left, right = step.sides
    if step.is_varied:
        return False
    return prove(scope.claim("=", left, Binary("-", right, right), left), WORK_PER_GUESS).complete


def names_read(step: Step) -> set[str]:
    """Those in it, and those that their definitions read."""
    mentions = step.entry.setting.vocabulary.mentions
    return {other for side in step.sides for name in names_in(side) for other in (name, *mentions(name))}


def is_self_contained(step: Step) -> bool:
    """Whether it works out a derivative of something known, and brings in no new name."""
    left, right = step.sides
    if step.relation != "=" or not differentiates(left) or is_zero(right):
        return False
    if any(step.scope.kind(name) in ("function", "function family") for name in names_read(step)):
        return False
    return {*terms.symbols_of(step.claim.right)} <= {*terms.symbols_of(step.claim.left)}


def variables_in(node: Node, step: Step) -> set[str]:
    """With those that its definitions read."""
    mentions = step.entry.setting.vocabulary.mentions
    names = {other for name in names_in(node) for other in (name, *mentions(name))}
    return {name for name in names if step.scope.kind(name) in ("variable", "family", "random")}


def accused(step: Step, repair: Hint | None = None, is_restated: bool = False) -> Judgement:
    """An excuse stands, unless it only says that the step may be supposed: its repair shows a claim.

    Nor does a condition excuse a wrong sign, which it could only do by making that term 0.
    A name has no new meaning in a step that the text says `is_restated`.
    """
    found = judge_step(step)
    is_signed = repair is not None and repair.kind == "sign" and found.diagnostic == "needs-condition"
    is_same = is_restated and found.diagnostic == "reused-name"
    if found.counterexample and (found.diagnostic == "may-be-supposed" or is_signed or is_same):
        found = judge_in(step, step.scope)
    # A wrong index often runs past the end of its axis.
    is_misindexed = repair is not None and repair.kind == "index" and found.verdict == "refuted"
    if is_misindexed or found.diagnostic in ("false", ShapeError.code):
        return found
    return unchecked(found, found.message if found.holds else "")


def unless_meant_otherwise(found: Judgement, hints: tuple[Hint, ...]) -> tuple[Judgement, tuple[Hint, ...]]:
    if way_out := next((hint for hint in hints if hint.kind == "layout"), None):
        return unchecked(found, way_out.text), ()
    return found, hints
