"""Why the points that held may not be enough to call a step tested."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from derivcheck.model import terms as t
from derivcheck.sample import chance
from derivcheck.sample.frames import infinity
from derivcheck.sample.ledger import Ledger
from derivcheck.sample.points import Coordinate
from derivcheck.sample.survey import opened
from derivcheck.sample.trials import UNTRUSTED

MIN_POINTS = 8


def shortcomings(ledger: Ledger) -> Iterator[str]:
    claim = ledger.survey.claim
    if len(ledger.held) < MIN_POINTS:
        yield f"too few points could be sampled ({len(ledger.held)})"
    if _only_small(ledger):
        yield "only the smallest sizes could be sampled"
    if _rank_untried(ledger):
        yield "a matrix may be singular at sizes too large to sample"
    if any(isinstance(term, t.Mul) and (term, 1) not in ledger.reached for term, _ in ledger.reached):
        yield "the conditions in a product never held together"
    if any(trial.reason == UNTRUSTED for trial in ledger.misses):
        yield UNTRUSTED
    if _tests_growth(claim.right) and not _tests_growth(claim.first):
        yield "whether it converges depends on how fast an arbitrary function grows"
    if chance.unreached(ledger.survey):
        yield "not every joint distribution that it allows can be sampled"


def _tests_growth(line: t.Array) -> bool:
    """Whether an arbitrary function stands in a sum, integral or limit that goes to infinity."""
    return any(
        isinstance(term, t.Reduce)
        and (infinity(term.axis.low) or infinity(term.axis.high))
        and any(symbol.domain == "function" for symbol in t.symbols_of(term.body))
        for term in opened(line)
    )


def _extents(ledger: Ledger) -> dict[Coordinate, tuple[int, int]]:
    """The least and the greatest value at which each size held, counting its lowest as 1."""
    seen: dict[Coordinate, list[int]] = {}
    for trial in ledger.held:
        for at, span in trial.spans.items():
            if span.discrete and span.low >= 0 and span.high == inf and not (at.params or at.part):
                seen.setdefault(at, []).append(int(trial.point.values[at]) - int(span.low) + 1)
    return {at: (min(values), max(values)) for at, values in seen.items()}


def _only_small(ledger: Ledger) -> bool:
    """Whether some size never grew, for want of work or of a solution to the assumptions."""
    conditions = [assumption.condition for assumption in ledger.survey.claim.assumptions]
    bounded = t.symbols_of(*filter(ledger.survey.is_discrete, conditions))
    costly = any(trial.status == "exhausted" for trial in ledger.misses)
    wanted = 3 if costly else 0 if all(map(ledger.survey.is_discrete, conditions)) else 2
    return any(most < wanted for at, (_, most) in _extents(ledger).items() if at.symbol not in bounded)


def _rank_untried(ledger: Ledger) -> bool:
    """Whether the line brings in an inverse, and some size never passed another that is always large."""
    claim, extents = ledger.survey.claim, _extents(ledger).values()
    brings = any(isinstance(term, t.Inverse) for term in set(opened(claim.right)) - set(opened(claim.first)))
    large = max([0, *ledger.survey.written_sizes, *(least for least, _ in extents)])
    return brings and large > 3 and any(most <= large for _, most in extents)
