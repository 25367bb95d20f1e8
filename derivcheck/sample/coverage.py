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


def _only_small(ledger: Ledger) -> bool:
    """Whether some size never grew, for want of work or of a solution to the assumptions."""
    survey, largest = ledger.survey, dict[Coordinate, int]()
    for trial in ledger.held:
        for at, span in trial.spans.items():
            if span.discrete and span.low >= 0 and span.high == inf and not (at.params or at.part):
                largest[at] = max(largest.get(at, 0), int(trial.point.values[at] - int(span.low)) + 1)
    solves = not all(survey.is_discrete(assumption.condition) for assumption in survey.claim.assumptions)
    costly = any(trial.status == "exhausted" for trial in ledger.misses)
    named = [a.condition for a in survey.claim.assumptions if survey.is_discrete(a.condition)]
    bounded = t.symbols_of(*named)
    return any(
        size < (3 if costly else 2 if solves else 0)
        for at, size in largest.items()
        if at.symbol not in bounded
    )
