"""Brings a goal to 0: by the normal form, then by tactics, then in two cases. Lemmas take the rest."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derivcheck import terms as t
from derivcheck.certify import Cases, Certificate, Checked
from derivcheck.certify import binders as b
from derivcheck.certify.context import TRUE, negated
from derivcheck.certify.replay import context_of, goal_of
from derivcheck.prove import stops_at
from derivcheck.prove.algebra.polynomials import Budget, GiveUp, OutOfWork
from derivcheck.prove.certificates.fragment import is_not_zero
from derivcheck.prove.certificates.polynomials import Polynomials
from derivcheck.prove.certificates.state import State
from derivcheck.prove.certificates.tactics import TACTICS
from derivcheck.prove.certificates.tactics.equations import with_equations
from derivcheck.terms import Term
from derivcheck.terms.claims import Claim

WORK, SHORT_TRY = 20_000, 2_000
# A claim whose proof used one of these seldom has a certificate.
_WITHOUT_RULES = frozenset({"induction", "integrals", "limits", "series", "gamma", "extremes"})
MAX_ROUNDS, MAX_CASES = 3, 6


class Stuck(GiveUp):
    """No rule brings this state's goal to 0."""

    def __init__(self, state: State) -> None:
        self.state = state


class NoLemma(Exception):
    """The rules leave a goal that is in doubt, though the prover showed the claim."""


@dataclass(frozen=True)
class Lemmas:
    """Those that the prover `used`. It may have leant on any assumption of the `claim`, reported or not."""

    used: tuple[str, ...] = ()
    claim: Claim | None = None

    @property
    def alone(self) -> Certificate:
        return Certificate(lemmas=self.used or ("normal-form",))

    def after(self, state: State) -> Certificate:
        """The prover must show the goal that is left, or a lemma would hide a fault in what the rules did.

        A goal that it stops at and that is evidently not 0 contradicts it, and is left for the checker to
        refuse. One of the two alone is only a doubt.
        """
        if self.claim:
            doubts = (
                is_not_zero(state, self.claim, self.used),
                stops_at(_remainder(state, self.claim), self.claim),
            )
            if all(doubts):
                return Certificate(state.rewritings)
            if any(doubts):
                raise NoLemma
        return Certificate(state.rewritings, lemmas=self.alone.lemmas)


def _remainder(state: State, claim: Claim) -> Term:
    """The goal in its case and 0 elsewhere, in the variables of the claim's axes."""
    given = context_of(claim, Checked()).facts
    goal = state.goal
    for case in reversed([each for each in state.context.facts if each not in given]):
        goal = t.If(case, goal, t.ZERO)
    return t.substitute(goal, {k: claim.left.axes[-k.number - 1].var for k in state.context.entry})


NO_LEMMAS = Lemmas()


def certificate_for(claim: Claim, lemmas: Lemmas) -> Certificate:
    budget = Budget(WORK if _WITHOUT_RULES.isdisjoint(lemmas.used) else SHORT_TRY)
    # The checker would rewrite inside a conditional mean by what holds only at the present outcome.
    if claim.relation != "=" or any(isinstance(term, t.Conditional) for term in claim.subterms):
        return lemmas.alone
    state = State(context_of(claim, Checked()), goal_of(claim), Polynomials(budget), budget)
    return _as_far_as_shown(state, lemmas, 0)


def _as_far_as_shown(state: State, lemmas: Lemmas, depth: int) -> Certificate:
    with suppress(GiveUp, OutOfWork, RecursionError):
        try:
            return shown(state, lemmas, depth)
        except Stuck as stuck:
            return lemmas.after(stuck.state)
    return lemmas.alone


def shown(state: State, lemmas: Lemmas = NO_LEMMAS, depth: int = 0) -> Certificate:
    """Raises `Stuck` if the goal is not 0, and has no cases."""
    if depth and state.context.shows(negated(TRUE)):
        return Certificate()
    written, state = state, _by_tactics(state.rewritten())
    if state.goal is not t.ZERO and not depth and any(each.indices for each in state.context.equations):
        # A range in standard form may reach past the entries of which an equation holds.
        state = early if (early := with_equations(written).rewritten()).goal is t.ZERO else state
    if state.goal is t.ZERO:
        return Certificate(state.rewritings)
    condition = next(filter(None, (_case_in(state, term) for term in t.walk(state.goal))), None)
    if condition is None or depth >= MAX_CASES:
        raise Stuck(state)
    either = (state.context.assuming(each) for each in (condition, negated(condition)))
    if_true, if_false = (
        _as_far_as_shown(replace(state, context=each, rewritings=()), lemmas, depth + 1) for each in either
    )
    return Certificate(state.rewritings, Cases(condition, if_true, if_false))


def _by_tactics(state: State) -> State:
    """Each round keeps the first change that a tactic makes."""
    for _ in range(MAX_ROUNDS):
        before = state.goal
        for tactic in TACTICS:
            if state.goal is t.ZERO:
                return state
            state = next((each for each in tactic(state) if each.goal is not state.goal), state)
        if state.goal is before:
            break
    return state


def _case_in(state: State, term: Term) -> Term | None:
    if isinstance(term, t.If) and all(isinstance(v, b.Index) and v.number < 0 for v in term.condition.free):
        test, context = term.condition, state.context
        if context.has_value(test) and not (context.shows(test) or context.shows(negated(test))):
            return test
    return None
