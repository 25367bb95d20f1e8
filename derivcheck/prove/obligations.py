"""The needs of a claim that may not become provisos, and the proof that they are met.

A chain is read where its first line has a value. That must not cut short a written range, hide a NaN in
code, or leave out more than a null set: `relu(x)/relu(x) = 1` is not proved "provided relu(x) != 0".
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from derivcheck.prove.case import Attempt
from derivcheck.prove.definitions import Definitions
from derivcheck.prove.degenerate import (
    branches,
    branching_symbols,
    fits_rank,
    has_plateau,
    is_norm_of_nonzero,
    may_stick,
)
from derivcheck.prove.domain import Premise, Role, bounded_symbols, suppositions
from derivcheck.prove.needs import Integrable, Kind, Need, Needs, core, with_core
from derivcheck.prove.polys import Budget, GiveUp
from derivcheck.prove.search import Search, Unshown
from derivcheck.terms import Compare, Diff, Ref, Symbol, Term, parts_of
from derivcheck.terms.claims import Assumption, Claim
from derivcheck.terms.ranges import is_ranged
from derivcheck.terms.show import show

WORK = 30_000
_RANGE = "each line must have a value throughout the written range", "narrow the range"
_CODE = "what the code computes must have a value for all that is declared", "assume it"
_PLATEAU = "a proviso may leave out only a null set, and this may fail on more", "assume it"
_RANK = "a matrix of low rank has an inverse only if it is as small as its rank", "correct the matrix"
_BRANCH = "a proviso may not leave out a branch of the assumed equations' solutions", "assume it"


@dataclass(frozen=True)
class _Obligation:
    """The `owed` needs are shown in their order, with the others and those `granted` taken as read.

    The assumptions that it is `without` may not be used.
    """

    needs: Sequence[Need]
    owed: Callable[[Kind, Term], bool]
    why: tuple[str, str]
    role: Role = "owed"
    granted: Sequence[Term] = ()
    without: Collection[Assumption] = ()


def unmet(claim: Claim, needs: Needs) -> str:
    """Why an obligation is not shown to be met, with the mend. Empty if all are."""
    for obligation in _obligations(claim, needs):
        owed = [(kind, need) for kind, need in obligation.needs if obligation.owed(kind, need)]
        if not owed:
            continue
        kept = tuple(each for each in claim.assumptions if each not in obligation.without)
        given = suppositions(replace(claim, assumptions=kept), needs)
        setting = [*given, *(Premise(need, "read") for need in obligation.granted)]
        # Whole numbers come first, as they shape everything.
        for kind, need in sorted(obligation.needs, key=lambda need: need[0] is not Kind.RANGE):
            if (kind, need) in owed:
                setting.append(Premise(need, obligation.role))
            elif kind in (Kind.RANGE, Kind.VALUE):
                setting.append(Premise(need, "read"))
        while setting[-1].role == "read":
            setting.pop()
        try:
            attempt = Attempt(Budget(WORK), bounded=bounded_symbols(given))
            Search(attempt, needs.derivatives, bounding=True).show(setting, lambda _: None)
        except GiveUp as stop:
            return _message(obligation, stop.condition if isinstance(stop, Unshown) else owed[0][1])
    return ""


def _message(obligation: _Obligation, need: Term) -> str:
    rule, mend = obligation.why
    if isinstance(test := core(need), Compare):
        return f"{rule}: `{show(test)}` is not shown; {mend}"
    return f"{rule}: that it exists or converges is not shown; {mend}"


def _is_value(kind: Kind, need: Term) -> bool:
    return kind in (Kind.VALUE, Kind.ENOUGH) and not isinstance(need, Integrable)


def _is_computed(kind: Kind, need: Term) -> bool:
    """The form of `sum(abs(x))` shows that it is rarely 0, where no witness could."""
    is_rare = _is_nonzero(need) and branches(*core(need).children) and not has_plateau(core(need))
    return _is_value(kind, need) and not is_rare


def _is_nonzero(need: Term) -> bool:
    return isinstance(test := core(need), Compare) and test.op == "!="


def _counts(test: Term, integer: Symbol, definitions: Definitions) -> bool:
    """Whether the test depends on the integer, other than by the member of a recursion that it picks."""
    pending, seen = [test], {test}
    for part in pending:
        inner = part.children
        if isinstance(part, Ref):
            if part.symbol is integer:
                return True
            if part.symbol in definitions.recursive:
                continue
            inner += parts_of(part.symbol) if part.symbol.clauses else ()
        pending += [term for term in inner if term not in seen]
        seen.update(inner)
    return False


def _obligations(claim: Claim, needs: Needs) -> Iterator[_Obligation]:
    is_real = needs.definitions.is_real
    earlier = list(dict.fromkeys(needs.of(claim.first) + needs.of(claim.left)))
    later = needs.of(claim.right)

    def is_domain(kind: Kind, need: Term) -> bool:
        """Whether it may fail on a set that is not null. A smooth denominator is 0 rarely or always."""
        is_smooth = _is_nonzero(need) and is_real(core(need)) and not has_plateau(core(need))
        return _is_value(kind, need) and not is_smooth

    integers = [symbol for symbol in claim.total if symbol.domain == "integer"]

    def varies_with_integer(kind: Kind, need: Term) -> bool:
        """Even a smooth denominator may be 0 throughout one value of an integer: `1 - b^t` at t = 0."""
        is_denominator = kind is Kind.VALUE and _is_nonzero(need)
        return is_denominator and any(_counts(core(need), symbol, needs.definitions) for symbol in integers)

    def in_range(kind: Kind, need: Term) -> bool:
        if kind is Kind.RANGE:
            return not core(need).free and is_ranged(core(need), claim.total)
        return is_ranged(core(need), claim.total) and is_domain(kind, need) or varies_with_integer(kind, need)

    yield _Obligation([*earlier, *(need for need in later if need[0] is Kind.RANGE)], in_range, _RANGE)

    sizes = [
        (Kind.PIVOT, with_core(need, fits))
        for kind, need in earlier
        if kind is Kind.VALUE and (fits := fits_rank(core(need), needs.definitions))
    ]
    yield _Obligation([*(n for n in earlier if n[0] is Kind.RANGE), *sizes], lambda *n: n in sizes, _RANK)
    computed = [need for value in _computed(claim, needs) for need in needs.of(value)]
    yield _Obligation([*(n for n in earlier if n[0] is Kind.RANGE), *computed], _is_computed, _CODE)

    # Only a nudge that comes after a plateau can move a value off it.
    targets = (term.target for term in claim.subterms if isinstance(term, Diff))
    stuck = {target.symbol for target in targets if branches(target)}

    def on_plateau(kind: Kind, need: Term) -> bool:
        if kind is Kind.KINK:
            return any(needs.definitions.depends(need, symbol) for symbol in stuck) and may_stick(core(need))
        return kind is Kind.VALUE and _is_nonzero(need) and has_plateau(core(need))

    # Where neither side has a value, as for a masked mean with an empty mask, nothing is claimed.
    shared = [need for kind, need in later if kind is Kind.VALUE and _is_nonzero(need)]
    yield _Obligation(earlier, on_plateau, _PLATEAU, granted=shared)

    conditions = [assumption.condition for assumption in claim.assumptions]
    tied = branching_symbols(conditions)

    def on_branch(kind: Kind, need: Term) -> bool:
        is_tied = kind is Kind.VALUE and any(needs.definitions.depends(need, symbol) for symbol in tied)
        return is_tied and not is_norm_of_nonzero(core(need), conditions)

    yield _Obligation(earlier, on_branch, _BRANCH, "branch")

    # Nor may a premise divide a branch away, as `x^2/x = 2` does after `x^2 = 2*x`.
    partial = [a for a in claim.assumptions if any(on_branch(*need) for need in needs.of(a.condition))]
    for place, assumption in enumerate(partial):
        own = needs.of(assumption.condition)
        yield _Obligation(own, on_branch, _BRANCH, "possible", without=partial[place:])


def _computed(claim: Claim, needs: Needs) -> Iterator[Term]:
    """The values of the code's names that the lines read. What only the code reads may be masked there."""
    seen = list(
        dict.fromkeys(s for line in (claim.first, claim.left) for s in needs.definitions.named_in(line))
    )
    for symbol in seen:
        for clause in symbol.clauses:
            if not symbol.computed:
                seen += [other for other in needs.definitions.named_in(clause.value) if other not in seen]
            elif not clause.params:
                yield clause.value
