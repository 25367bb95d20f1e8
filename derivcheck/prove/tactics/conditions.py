"""Assumes a condition, or sees that it holds. A condition may stand under quantifiers and guards."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivcheck.prove.algebra.atoms import Delta, Entry, Step
from derivcheck.prove.algebra.polynomials import ONE, GiveUp, Index, Indices, Poly, is_integer
from derivcheck.prove.domain.obligations import Always, Surely
from derivcheck.prove.facts.case import ANY, SIGNS, ZERO, Case, Environment, Fact
from derivcheck.prove.facts.guards import split_on_a_guard
from derivcheck.prove.facts.signs import Given, holds, sign
from derivcheck.prove.normalize.probability import OUTCOME
from derivcheck.prove.normalize.ranges import points
from derivcheck.prove.symbolic.definitions import TRUE
from derivcheck.prove.tactics.assuming import pin, real_symbols, record
from derivcheck.prove.tactics.witness import is_rarely_zero
from derivcheck.prove.tactics.written_signs import written_sign
from derivcheck.terms import Compare, If, Logic, Reduce, Term, With, minus, symbols_of


@dataclass(frozen=True)
class _Place:
    env: Environment
    indices: Indices = ()
    guard: Poly = ONE
    given: Given = ()


def _given(case: Case, guard: Term, env: Environment, negated: bool = False) -> Given:
    """The comparisons that a guard implies."""
    match guard:
        case Compare(op, left, right):
            return ((case.translate(left, env) - case.translate(right, env), SIGNS[op] ^ ANY * negated),)
        case Logic("not", (inner,)):
            return _given(case, inner, env, not negated)
        case Logic(op, parts) if (op == "and") != negated:
            return tuple(item for part in parts for item in _given(case, part, env, negated))
    return ()


def _statements(case: Case, condition: Term, place: _Place) -> Iterator[tuple[Fact, Term | None, _Place]]:
    """The facts that a condition amounts to; with each comparison, the difference as written."""
    match condition:
        case Reduce("all", _, inner) | Surely(inner):
            axis = condition.axis if isinstance(condition, Reduce) else OUTCOME
            (index,), env = case.bound((axis,), place.env)
            values = points(case, index) if isinstance(condition, Reduce) else None
            if values is None:
                yield from _statements(case, inner, replace(place, env=env, indices=(*place.indices, index)))
            for value in values or ():
                yield from _statements(case, inner, replace(place, env={**env, axis.var: value}))
        case If(guard, inner, otherwise) if otherwise is TRUE:
            if product := place.guard * case.translate(guard, place.env):
                given = place.given + (_given(case, guard, place.env) if product != place.guard else ())
                yield from _statements(case, inner, replace(place, guard=product, given=given))
        case Always(inner):
            yield from _statements(case, inner, place)
        case Logic("and", parts):
            for part in parts:
                yield from _statements(case, part, place)
        case With():
            yield from _statements(case, case.derivatives.replaced(condition), place)
        case Compare(op, left, right) | Logic("not", (Compare(op, left, right),)):
            poly = case.translate(left, place.env) - case.translate(right, place.env)
            signs = SIGNS[op] ^ (ANY if isinstance(condition, Logic) else 0)
            yield Fact(poly, signs, place.indices, place.guard), minus(left, right), place
        case _:
            yield (
                Fact(case.translate(condition, place.env) - 1, ZERO, place.indices, place.guard),
                None,
                place,
            )


def assume(case: Case, condition: Term, source: str | None = None, proviso: bool = False) -> None:
    """What has no normal form is left out, which is safe. A `proviso` is noted if it says anything."""
    try:
        for fact, written, _ in _statements(case, condition, _Place({})):
            if not holds(case, fact.poly, fact.signs):
                if all(isinstance(a, (Delta, Step)) for a in fact.guard.atoms):
                    split_on_a_guard(case, fact.guard)
                if written is None:
                    split_on_a_guard(case, fact.poly)
                if proviso:
                    case.attempt.provided[condition] = None
                record(case, replace(fact, source=source), is_read=True)
    except GiveUp:
        pin(case, symbols_of(condition) if source else ())


def is_evident(case: Case, condition: Term, exempting: bool = False) -> bool:
    """Whether it is seen to hold, if `exempting`, but for a set of measure zero.

    What is seen only from the written form is recorded.
    """
    try:
        for fact, written, place in _statements(case, condition, _Place({})):
            if holds(case, fact.poly, fact.signs) or not sign(case, fact.poly, place.given) & ~fact.signs:
                continue
            if written is None or all(
                isinstance(a, (Index, Entry)) and is_integer(a.poly) for a in fact.poly.atoms
            ):
                return False
            signs = written_sign(case, written, place.env)
            record(case, replace(fact, signs=signs))
            if signs & ~fact.signs and not (
                exempting and signs & ~fact.signs == ZERO and is_rarely_zero(case, fact.poly)
            ):
                return False
    except GiveUp:
        return False
    return True


def never_holds(case: Case, condition: Term) -> bool:
    return any(
        holds(case, fact.poly, ANY ^ fact.signs) for fact, _, _ in _statements(case, condition, _Place({}))
    )


def is_free(case: Case, condition: Term) -> bool:
    """Whether it is about symbols that no equation ties down, and may hold."""
    facts = [fact for fact, _, _ in _statements(case, condition, _Place({}))]
    is_tied = any(not case.pinned.isdisjoint(real_symbols(fact.poly)) for fact in facts)
    return not is_tied and not never_holds(case, condition)


def split_on(case: Case, condition: Term) -> None:
    """Ask for cases, if a guard in the condition allows."""
    for fact, _, _ in _statements(case, condition, _Place({})):
        split_on_a_guard(case, fact.guard, fact.poly, deep=True)
