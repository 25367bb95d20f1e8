"""Judges a step by itself, under each reading of its lines. Their verdicts must agree.

`\\ln p \\, y = y \\ln p` holds as `log(p) * y` and fails as `log(p * y)`, so it is `invalid`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from derivcheck.diagnostics import AmbiguityError
from derivcheck.discourse.steps.numbers import is_closed
from derivcheck.discourse.steps.step import Step, Version
from derivcheck.elaborate.formulas import mend
from derivcheck.elaborate.scope import Scope
from derivcheck.judge import rounding, rows
from derivcheck.judge.verdicts import Code, doubted, resting_on, unreadable
from derivcheck.results import Judgement
from derivcheck.syntax.latex.symbols import GREEK
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number, children, map_children
from derivcheck.syntax.variation import split_wrt
from derivcheck.terms.claims import Claim
from derivcheck.text import InputError

_BASES = ("2", "10")
_MENDS = {
    r"\\cancelto": "write what `\\cancelto` claims under `assume`, or leave it out",
    r"(\\R|\\mathbb\s*\{?R\}?)[_^]\{?[+-]\}?(?![+-])": "say whether the set holds 0, as in `\\R_{>0}`",
}


def judge_in(step: Step, scope: Scope) -> Judgement:
    """In its own scope, or one that differs in its assumptions."""
    if isinstance(step.versions, InputError):
        return unreadable(step.versions)
    likeliest, *others = step.versions
    try:
        claims = [step.claim_in(scope, version) for version in step.versions]
    except InputError as error:
        return unreadable(error)
    found = _judged(step, likeliest, claims[0])
    for other, claim in zip(others, claims[1:], strict=True):
        second = _judged(step, other, claim)
        if {found.verdict, second.verdict} == {"proved", "tested"}:
            found = found if found.verdict == "tested" else second
        elif second.verdict != found.verdict:
            shown = f"{_shown(step, likeliest, found)} or as {_shown(step, other, second)}"
            return unreadable(AmbiguityError(f"this can be read as {shown}: {_mend(step, other, likeliest)}"))
        found = resting_on(found, second)
    return found


def holds_in(step: Step, scope: Scope) -> bool:
    return step.skip is None and judge_in(step, scope).holds


def is_proved_in(step: Step, scope: Scope) -> bool:
    return step.skip is None and judge_in(step, scope).verdict == "proved"


def _shown(step: Step, version: Version, found: Judgement) -> str:
    return f"`{to_plain(version.left)} {step.relation} {to_plain(version.right)}` ({found.verdict})"


def _mend(step: Step, other: Version, likeliest: Version) -> str:
    """Brackets settle most readings, but not those that some commands have."""
    written = "".join(each.side.span.source for each in (step.head, step.start, step.entry) if each)
    special = [advice for pattern, advice in _MENDS.items() if re.search(pattern, written)]
    return ", or ".join(special) or mend(other.trees, likeliest.trees)


def _judged(step: Step, version: Version, claim: Claim) -> Judgement:
    if step.relation == "~=":
        found = rows.checked(rounding.judged(claim, version.left, version.right), claim)
    else:
        found = rows.judged(claim)
    if found.verdict == "refuted":
        for code, excuse in NUMERIC_EXCUSES:
            if message := excuse(step, version, claim):
                return doubted(found, code, message)
    return found


def _equal_in_other_base(step: Step, version: Version, claim: Claim) -> str | None:
    """`\\log 8 = 3`."""
    written = step.start.side.span.source if step.start else ""
    if step.relation == "=" and "\\log" in written and is_closed(claim.left, claim.right):
        for base in _BASES:
            left = _in_base(version.left, base)
            if rows.judged(step.entry.setting.scope.claim("=", left, version.right, left)).holds:
                return _name_the_base(base)
    return None


def _equal_after_rounding(step: Step, version: Version, claim: Claim) -> str | None:
    """`1/3 = 0.33`."""
    if step.relation == "=" and rounding.is_rounded(claim, version.left, version.right):
        return "the sides agree only after rounding: write `\\approx`, or `~=` in plain notation"
    return None


def _digits_of_first_line(step: Step, version: Version, claim: Claim) -> str | None:
    """A line in between was rounded too early."""
    if _has_digits(step, version, version.first):
        return "these digits fit the chain's first line, but not the one before: keep more digits"
    return None


def _digits_in_other_base(step: Step, version: Version, claim: Claim) -> str | None:
    """`\\log 2 \\approx 0.301`."""
    fitting = (base for base in _BASES if _has_digits(step, version, _in_base(version.left, base)))
    return next(map(_name_the_base, fitting), None)


def _percent_as_unit(step: Step, version: Version, claim: Claim) -> str | None:
    """`100 \\cdot 1/4 = 25\\%`."""
    if _is_percentage(step) and _has_digits(step, version, Binary("/", version.left, Number("100"))):
        return "the percent sign divides by 100: leave it out, or put it on both sides"
    return None


def _as_a_likelihood(step: Step, version: Version, claim: Claim) -> str | None:
    """`p(k \\mid r) \\propto r^k e^{-r}`."""
    given = step.arguments(given=True) if step.is_varied else None
    if given is None or all(map(_is_parameter, children(step.arguments() or given))):
        return None  # a posterior is a function of its parameter
    for name in children(given):
        with suppress(InputError):
            first = Binary("wrt", split_wrt(version.first)[0], name)
            if rows.judged(step.scope.claim(step.relation, version.left, version.right, first)).holds:
                return (
                    f"this holds as a function of `{to_plain(name)}`: start the chain with one of that alone"
                )
    return None


def _is_parameter(name: Node) -> bool:
    return "\\" + to_plain(name).partition("_")[0] in GREEK


# Why a refuted step between numbers, or with no `wrt`, is only `invalid`. The first with a message applies.
NUMERIC_EXCUSES: tuple[tuple[Code, Callable[[Step, Version, Claim], str | None]], ...] = (
    ("convention", _equal_in_other_base),
    ("rounding", _equal_after_rounding),
    ("rounding", _digits_of_first_line),
    ("convention", _digits_in_other_base),
    ("convention", _percent_as_unit),
    ("convention", _as_a_likelihood),
)


def _has_digits(step: Step, version: Version, value: Node) -> bool:
    """Whether an approximation or a percentage would hold with this value for its left side."""
    if value != version.left and (step.relation == "~=" or _is_percentage(step)):
        with suppress(InputError):
            claim = step.entry.setting.scope.claim("=", value, version.right, value)
            return is_closed(claim.left, claim.right) and rounding.judged(claim, value, version.right).holds
    return False


def _is_percentage(step: Step) -> bool:
    return step.entry.side.span.source.rstrip().endswith("\\%")


def _name_the_base(base: str) -> str:
    return f"`log` is natural here: write `\\log_{{{base}}}`"


def _in_base(node: Node, base: str) -> Node:
    node = map_children(node, lambda child: _in_base(child, base))
    if isinstance(node, Call) and node.function == Name("log"):
        return Binary("/", node, Call(node.function, (Number(base),)))
    return node
