"""Sorts what a claim needs into what may be assumed and what must be shown, in the order to take them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from derivcheck.prove.algebra.polynomials import GiveUp
from derivcheck.prove.domain.obligations import Always, Kind, Obligations, Surely, core, is_infinite
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.terms import (
    Compare,
    Expect,
    Num,
    Pow,
    Reduce,
    Ref,
    Symbol,
    Term,
    parts_of,
    symbols_of,
    walk,
)
from derivcheck.terms.claims import Claim
from derivcheck.terms.conditions import equations_of
from derivcheck.terms.primitives import is_kinked

Role = Literal["given", "read", "owed", "sure", "range", "kink", "branch", "possible"]


@dataclass(frozen=True)
class Premise:
    """A condition, the role that it has in the proof, and the text of the assumption that it comes from.

    given     Assumed: a type or an assumption says so.
    read      Assumed, since an earlier line has no value without it. A proviso, unless it always holds.
    owed      Shown, but perhaps for a null set, which is a proviso. Then it is assumed.
    sure      Shown at every point, then assumed.
    range     Shown at every point, and of no further use.
    kink      A proviso, which is neither shown nor used.
    branch    `read` where the equations leave its symbols free, and otherwise `owed`.
    possible  `read`, but it must not fail throughout a case.
    """

    condition: Term
    role: Role
    source: str | None = None


def _of_type(symbol: Symbol) -> Iterator[Term]:
    """What a type says beyond the sign of each entry. One-hot vectors have rules of their own."""
    if symbol.low and symbol.high and not symbol.params + symbol.axes:
        yield Compare("<=", symbol.low, symbol.high)
    if symbol.domain != "onehot":
        yield from equations_of(symbol)


def is_continuous(claim: Claim, definitions: Definitions) -> bool:
    """Whether both sides are continuous in the real symbols, on a domain that is open."""

    def may_jump(term: Term) -> bool:
        if isinstance(term, Pow):
            is_integer = isinstance(term.exponent, Num) and term.exponent.value.denominator == 1
            return not is_integer and definitions.is_real(term.base)
        if isinstance(term, Compare) or is_kinked(term):
            return definitions.is_real(term)
        return isinstance(term, Expect) or (isinstance(term, Reduce) and is_infinite(term))

    return not any(map(may_jump, claim.subterms))


def reads_distribution(term: Term, definitions: Definitions) -> bool:
    """Whether it reads, outside any mean, a random symbol whose distribution is named."""
    if isinstance(term, Expect) or not definitions.is_random(term):
        return False
    if isinstance(term, Ref) and term.symbol.distribution:
        return bool(term.symbol.distribution.args)
    is_opened = isinstance(term, Ref) and term.symbol not in definitions.recursive
    inner = parts_of(term.symbol) if isinstance(term, Ref) and is_opened else term.children
    return any(reads_distribution(part, definitions) for part in inner)


def is_equation(condition: Term) -> bool:
    inner = core(condition)
    return isinstance(inner, Compare) and inner.op == "="


def bounded_symbols(setting: Iterable[Premise]) -> frozenset[Symbol]:
    """A restriction on an unknown can leave an equation only its degenerate solutions."""
    weak = ("<=", ">=")
    others = (p for p in setting if not is_equation(p.condition))
    return frozenset(
        symbols_of(
            *(p.condition for p in others if p.source or getattr(core(p.condition), "op", "") not in weak)
        )
    )


def _stage(premise: Premise, definitions: Definitions) -> int:
    """Integers come first, as they shape everything. Equations use the inequalities to be solved."""
    if premise.role == "sure":
        # That a mean has a value does not keep its denominators from 0, so that may not be used.
        return 0 if definitions.is_random(premise.condition) else 4
    if premise.role in ("owed", "range"):
        return 3
    if all(symbol.domain == "integer" for symbol in definitions.named_in(premise.condition)):
        return 0
    return 2 if is_equation(premise.condition) else 1


def suppositions(claim: Claim, obligations: Obligations) -> list[Premise]:
    """What the types and the assumptions say."""
    definitions = obligations.definitions

    def surely(condition: Term) -> Term:
        return Surely(condition) if definitions.is_random(condition) else condition

    found = [Premise(surely(c), "given") for symbol in definitions.symbols for c in _of_type(symbol)]
    for assumption in claim.assumptions:
        if reads_distribution(assumption.condition, definitions):
            raise GiveUp("an assumption restricts a variable whose distribution is given")
        for kind, obligation in obligations.of(assumption.condition):
            if kind in (Kind.VALUE, Kind.PIVOT) or (kind is Kind.RANGE and not core(obligation).free):
                found.append(Premise(surely(obligation), "owed" if kind is Kind.PIVOT else "read"))
        found.append(Premise(surely(assumption.condition), "given", assumption.text))
    return _in_order(found, definitions)


def premises(claim: Claim, obligations: Obligations, kinks_are_owed: bool) -> list[Premise]:
    found = suppositions(claim, obligations)
    earlier = dict.fromkeys(obligations.of(claim.first) + obligations.of(claim.left))
    later = [obligation for obligation in obligations.of(claim.right) if obligation not in earlier]
    recursions = obligations.of_recursions()
    for kind, obligation in (*recursions, *earlier, *later):
        is_later = (kind, obligation) in later
        if kind is Kind.RANGE:
            found.append(
                Premise(
                    obligation,
                    "range" if core(obligation).free or (kind, obligation) in recursions else "read",
                )
            )
        elif kind is Kind.PIVOT or is_later or (kind is Kind.KINK and kinks_are_owed):
            found.append(Premise(obligation, "owed"))
        elif kind is not Kind.ENOUGH:
            found.append(Premise(obligation, "read" if kind is Kind.VALUE else "kink"))
    return _in_order(found, obligations.definitions)


def _in_order(found: list[Premise], definitions: Definitions) -> list[Premise]:
    found = [replace(p, role="sure") if Always in map(type, walk(p.condition)) else p for p in found]
    return sorted(dict.fromkeys(found), key=lambda premise: _stage(premise, definitions))
