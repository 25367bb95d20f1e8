"""Shows a claim for all sizes, or says why it stopped.

It shows two things: the right side has a value wherever the chain does, but for exempt points; and the
relation holds wherever both sides have one. For `x^2/x = x`, `prove` returns a complete `Proof` whose
`provided` is `x != 0`.

Each package or module imports only those before it: `algebra`, `symbolic`, `domain`, `facts`, `normalize`,
`calculus`, `builder`, `translation`, `tactics`, `search`, `totality`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from derivcheck.prove.algebra.polynomials import Budget, GiveUp, OutOfWork
from derivcheck.prove.domain.obligations import Obligations, core, is_squared_norm
from derivcheck.prove.domain.premises import Premise, bounded_symbols, is_continuous, is_equation, premises
from derivcheck.prove.facts.case import Attempt
from derivcheck.prove.normalize.ranges import MAX_UNROLLED
from derivcheck.prove.search import Goal, Search, fixed, relation_goal
from derivcheck.prove.symbolic.closed_forms import solved
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.prove.symbolic.formulas import literal_range
from derivcheck.prove.tactics.induction import inductions
from derivcheck.prove.totality import has_whole_integrands, unmet
from derivcheck.terms import ZERO, Array, Axis, Compare, Diff, Symbol, Term, walk
from derivcheck.terms.claims import Claim
from derivcheck.terms.conditions import for_all
from derivcheck.terms.measures import provisos_of
from derivcheck.terms.show import show

# Units of work, each some tens of microseconds. Counting work, not time, gives every machine one verdict.
# Each plan gets a short try before any gets a long one.
SHORT_TRY, LONG_TRY, WORK_PER_CLAIM = 10_000, 50_000, 85_000
# For a claim that is only a guess. About one proof in a hundred needs more.
WORK_PER_GUESS = 5_000
MANY_LAYERS = 6
CONVERGES = "the first line converges"
OUT_OF_WORK = "the prover's budget of work ran out"


@dataclass(frozen=True)
class Proof:
    complete: bool
    reason: str = ""
    assumed: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()
    # Shown to have no value wherever its assumptions hold.
    vacuous: bool = False
    # The relation holds, but a line is not shown to have a value where it must: why, and the mend.
    gap: str = ""
    # The provisos as conditions, for a certificate to assume.
    conditions: tuple[Term, ...] = ()
    # The rules that it used and the checker lacks, by their names in `certify.lemmas`.
    lemmas: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    derivatives: Derivatives
    setting: list[Premise]
    goal: Goal
    closed: Sequence[Symbol] = ()
    lemmas: tuple[str, ...] = ()


def prove(claim: Claim, work: int = WORK_PER_CLAIM) -> Proof:
    obligations = _obligations(claim)
    proof = _of_relation(claim, claim, obligations, work)
    try:
        gap = unmet(claim, obligations) if proof.complete else ""
        if (
            proof.complete
            and CONVERGES not in proof.provided
            and not has_whole_integrands(claim, obligations)
        ):
            proof = replace(proof, provided=(*proof.provided, CONVERGES))
    except (OutOfWork, RecursionError):
        return Proof(False, OUT_OF_WORK)
    return Proof(False, gap, gap=gap) if gap else proof


def stops_at(remainder: Term, claim: Claim) -> bool:
    """Whether the prover has no way to bring it to 0, on its own domain or on the claim's.

    To run out of work is not to stop. Nor is to miss an assumed equation, whose use depends on the form.
    """
    if any(is_equation(each.condition) for each in claim.assumptions):
        return False
    axes = claim.left.axes
    stated = replace(claim, left=Array(axes, remainder), right=Array(axes, ZERO))
    proofs = (_of_relation(own, stated, _obligations(own), WORK_PER_CLAIM) for own in (stated, claim))
    return not any(proof.complete or proof.reason == OUT_OF_WORK for proof in proofs)


def _obligations(claim: Claim) -> Obligations:
    definitions = Definitions(claim.symbols)
    return Obligations(Derivatives(definitions, False), is_continuous(claim, definitions), brief=True)


def _of_relation(claim: Claim, stated: Claim, obligations: Obligations, work: int) -> Proof:
    definitions = obligations.definitions
    declared = (literal_range(axis) for symbol in definitions.symbols for axis in symbol.axes)
    ends = tuple(found[-1] for found in declared if found)
    independent = tuple((independence.text, independence.symbols) for independence in claim.independences)
    short, failure = min(SHORT_TRY, work * 3 // 4), None
    cut_short: list[tuple[Plan, int]] = []
    for plan, allowed in chain(((plan, short) for plan in _plans(claim, stated, obligations)), cut_short):
        attempt = Attempt(
            Budget(allowed := min(work, allowed)),
            plan.derivatives.unroll,
            ends,
            independent,
            bounded_symbols(plan.setting),
            {s: Symbol(s.name, hidden=True) for s in plan.closed},
        )
        try:
            if not Search(attempt, plan.derivatives).show(plan.setting, plan.goal):
                return Proof(False, "it has no value wherever its assumptions hold", vacuous=True)
        except GiveUp as stop:
            # A closed form gets further than the recursion did, so it has more to say.
            is_further = plan.lemmas == ("recursions",)
            failure = (
                failure
                if failure and not is_further
                else Proof(False, str(stop), provided=_provisos(attempt))
            )
        except (OutOfWork, RecursionError):
            failure = failure or Proof(False, OUT_OF_WORK)
            cut_short += [(plan, LONG_TRY)] if allowed == SHORT_TRY else []
        else:
            texts = dict.fromkeys(
                [given.text for given in claim.assumptions] + [text for text, _ in independent]
            )
            used = tuple(text for text in texts if text in attempt.used)
            conditions = tuple(filter(_is_readable, attempt.provided))
            lemmas = attempt.lemmas.union(plan.lemmas, *(attempt.lemmas_of.get(text, ()) for text in used))
            provided = tuple(dict.fromkeys(_provisos(attempt) + provisos_of(claim)))
            return Proof(True, "", used, provided, conditions=conditions, lemmas=tuple(sorted(lemmas)))
        if (work := work - allowed + attempt.budget.work) <= 0:
            break
    return failure or Proof(False, "its definitions are beyond the prover")


def _provisos(attempt: Attempt) -> tuple[str, ...]:
    conditions = (core(condition) for condition in attempt.provided)
    shown = tuple(dict.fromkeys(show(condition) for condition in conditions if _is_readable(condition)))
    return shown + tuple(attempt.granted) + (CONVERGES,) * attempt.may_diverge


def _is_readable(condition: Term) -> bool:
    """Whether it holds none of the prover's own terms."""
    return all(type(part).__module__ == Term.__module__ for part in walk(condition))


def _has_short_ranges(claim: Claim) -> bool:
    ranges = (literal_range(term) for term in claim.subterms if isinstance(term, Axis))
    return any(found and 1 < len(found) <= MAX_UNROLLED for found in ranges)


def _closed_forms(claim: Claim, stated: Claim, definitions: Definitions) -> list[Derivatives]:
    if not definitions.recursive or any(isinstance(term, Diff) for term in claim.subterms + stated.subterms):
        return []
    return [Derivatives(closed, False)] if (closed := solved(definitions)) else []


def _plans(claim: Claim, stated: Claim, obligations: Obligations) -> Iterator[Plan]:
    """Ways to attempt what is `stated`, under the premises of the claim, the likeliest first."""
    statement = Compare(stated.relation, stated.left.body, stated.right.body)
    goal = relation_goal(claim.left.axes, statement)
    definitions, derivatives, continuous = (
        obligations.definitions,
        obligations.derivatives,
        obligations.continuous,
    )
    try:
        setting = premises(claim, obligations, False)
        is_free = not any(definitions.is_real(given.condition) for given in claim.assumptions)
        if is_free and len(layers := definitions.layers(claim.subterms)) >= MANY_LAYERS:
            # Backpropagation seldom needs the layers' values, which cost more with each layer.
            yield Plan(derivatives, setting, goal, layers)
        yield Plan(derivatives, setting, goal)
        if any(map(is_squared_norm, claim.subterms)):
            obligations = Obligations(derivatives, continuous)
            yield Plan(derivatives, setting := premises(claim, obligations, False), goal)
        if _has_short_ranges(claim):
            unrolled = Derivatives(definitions, True)
            yield Plan(unrolled, premises(claim, Obligations(unrolled, continuous), False), goal)
        # With its indices fixed, one entry can be split into cases on them.
        entry, inner = fixed(for_all(claim.left.axes, statement))
        assert isinstance(inner, Compare)
        if (smooth := premises(claim, obligations, True)) != setting:
            yield Plan(derivatives, smooth, goal)
        for own in dict.fromkeys((tuple(setting), tuple(smooth))) if entry else ():
            yield Plan(derivatives, [*entry, *own], relation_goal((), inner))
        closed = [
            Plan(each, setting, goal, lemmas=("recursions",))
            for each in _closed_forms(claim, stated, definitions)
        ]
        yield from closed
        for way in (Plan(derivatives, setting, goal), *closed):
            for strengthened, step in inductions(stated, setting, way.derivatives):
                goal = relation_goal(claim.left.axes, step)
                yield Plan(way.derivatives, strengthened, goal, lemmas=(*way.lemmas, "induction"))
    except GiveUp:
        return
