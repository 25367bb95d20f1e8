"""Shows a claim for all sizes, or says why it stopped.

It shows two things: the right side has a value wherever the chain does, but for exempt points; and the
relation holds wherever both sides have one.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derivcheck.model.claims import Claim
from derivcheck.model.show import show
from derivcheck.model.terms import Axis, Compare, Term, parts_of, symbols_of, walk
from derivcheck.prove.case import Attempt
from derivcheck.prove.definitions import Definitions
from derivcheck.prove.derivatives import Derivatives, literal_range
from derivcheck.prove.domain import Premise, for_all, premises
from derivcheck.prove.induction import inductions
from derivcheck.prove.needs import Needs, core
from derivcheck.prove.polys import Budget, GiveUp, OutOfWork
from derivcheck.prove.ranges import MAX_UNROLLED
from derivcheck.prove.search import Goal, Search, fixed, relation_goal

# Units of work, each some tens of microseconds. Counting work, not time, gives every machine one verdict.
WORK_PER_ATTEMPT, WORK_PER_CLAIM = 60_000, 120_000


@dataclass(frozen=True)
class Proof:
    complete: bool
    reason: str = ""
    assumed: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()


def prove(claim: Claim) -> Proof:
    definitions = Definitions(symbols_of(*claim.terms))
    terms = walk(*claim.terms, *(part for symbol in definitions.symbols for part in parts_of(symbol)))
    literals = [
        found
        for term in terms
        if isinstance(term, Axis) and (found := literal_range(term)) and len(found) > 1
    ]
    declared = (literal_range(axis) for symbol in definitions.symbols for axis in symbol.axes)
    ends = tuple(found[-1] for found in declared if found)
    independent = tuple((independence.text, independence.symbols) for independence in claim.independences)
    work, failure = WORK_PER_CLAIM, None
    for derivatives, setting, goal in _plans(
        claim, definitions, any(len(r) <= MAX_UNROLLED for r in literals)
    ):
        allowed = min(work, WORK_PER_ATTEMPT)
        attempt = Attempt(Budget(allowed), derivatives.unroll, ends, independent)
        try:
            if not Search(attempt, derivatives).show(setting, goal):
                return Proof(False, "it has no value wherever its assumptions hold")
        except (GiveUp, OutOfWork, RecursionError) as stop:
            reason = str(stop) if isinstance(stop, GiveUp) else "the prover's budget of work ran out"
            failure = failure or Proof(False, reason, provided=_provisos(attempt))
        else:
            texts = [given.text for given in claim.assumptions] + [text for text, _ in independent]
            return Proof(
                True, "", tuple(dict.fromkeys(t for t in texts if t in attempt.used)), _provisos(attempt)
            )
        if (work := work - allowed + attempt.budget.work) <= 0:
            break
    return failure or Proof(False, "its definitions are beyond the prover")


def _provisos(attempt: Attempt) -> tuple[str, ...]:
    conditions = (core(condition) for condition in attempt.provided)
    return tuple(dict.fromkeys(show(condition) for condition in conditions if _is_readable(condition)))


def _is_readable(condition: Term) -> bool:
    return all(type(part).__module__ == Term.__module__ for part in walk(condition))


def _plans(
    claim: Claim, definitions: Definitions, has_short_ranges: bool
) -> Iterator[tuple[Derivatives, list[Premise], Goal]]:
    """Ways to attempt the claim, the cheapest first."""
    axes, left, right = claim.left.axes, claim.left.body, claim.right.body
    goal = relation_goal(claim.relation, axes, left, right)
    try:
        derivatives = Derivatives(definitions, False)
        needs = Needs(derivatives)
        setting = premises(claim, needs, False)
        yield derivatives, setting, goal
        if has_short_ranges:
            unrolled = Derivatives(definitions, True)
            yield unrolled, premises(claim, Needs(unrolled), False), goal
        if (smooth := premises(claim, needs, True)) != setting:
            yield derivatives, smooth, goal
        if axes:
            # With its indices fixed, one entry can be split into cases on them.
            entry, inner = fixed(for_all(axes, Compare(claim.relation, left, right)))
            assert isinstance(inner, Compare)
            yield derivatives, entry + setting, relation_goal(claim.relation, (), inner.left, inner.right)
        for strengthened in inductions(claim, setting, derivatives):
            yield derivatives, strengthened, goal
    except GiveUp:
        return
