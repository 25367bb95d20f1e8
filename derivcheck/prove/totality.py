"""The obligations of a claim that may not become provisos, and the proof that they are met.

A chain is read where its first line has a value. That must not cut short a written range, hide a NaN in
code, or leave out more than a null set: `relu(x)/relu(x) = 1` is not proved "provided relu(x) != 0".
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from derivcheck.prove.algebra.polynomials import Budget, GiveUp, OutOfWork
from derivcheck.prove.domain.degenerate import (
    branches,
    branching_symbols,
    fits_rank,
    has_plateau,
    is_norm_of_nonzero,
    may_stick,
)
from derivcheck.prove.domain.obligations import (
    Converges,
    Integrable,
    Kind,
    Obligation,
    Obligations,
    Surely,
    core,
    with_core,
)
from derivcheck.prove.domain.premises import (
    Premise,
    Role,
    bounded_symbols,
    premises,
    reads_distribution,
    suppositions,
)
from derivcheck.prove.facts.case import Attempt
from derivcheck.prove.search import Search, Unshown
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.terms import (
    ZERO,
    Array,
    Call,
    Compare,
    Diff,
    Reduce,
    Ref,
    Symbol,
    Term,
    parts_of,
    symbols_of,
    walk,
)
from derivcheck.terms.claims import Assumption, Claim
from derivcheck.terms.integers import INFINITY
from derivcheck.terms.ranges import is_ranged
from derivcheck.terms.show import show

WORK = 30_000
_RANGE = "each line must have a value throughout the written range", "narrow the range"
_CODE = "what the code computes must have a value for all that is declared", "assume it"
_PLATEAU = "a proviso may leave out only a null set, and this may fail on more", "assume it"
_RANK = "a matrix of low rank has an inverse only if it is as small as its rank", "correct the matrix"
_SUPPORT = "what is averaged, summed or integrated must have a value throughout", "narrow its range"
_BRANCH = "a proviso may not leave out a branch of the assumed equations' solutions", "assume it"


@dataclass(frozen=True)
class _Demand:
    """The `owed` obligations are shown in their order, with the others and those `granted` taken as read.

    The assumptions that it is `without` may not be used.
    """

    obligations: Sequence[Obligation]
    owed: Callable[[Kind, Term], bool]
    why: tuple[str, str]
    role: Role = "owed"
    granted: Sequence[Term] = ()
    without: Collection[Assumption] = ()


def unmet(claim: Claim, obligations: Obligations) -> str:
    """Why an obligation is not shown to be met, with the mend. Empty if all are."""
    for demand in _demands(claim, obligations):
        owed = [
            (kind, obligation) for kind, obligation in demand.obligations if demand.owed(kind, obligation)
        ]
        if not owed:
            continue
        kept = tuple(each for each in claim.assumptions if each not in demand.without)
        given = suppositions(replace(claim, assumptions=kept), obligations)
        setting = [*given, *(Premise(obligation, "read") for obligation in demand.granted)]
        # Integers come first, as they shape everything.
        for kind, obligation in sorted(
            demand.obligations, key=lambda obligation: obligation[0] is not Kind.RANGE
        ):
            if (kind, obligation) in owed:
                setting.append(Premise(obligation, demand.role))
            elif kind in (Kind.RANGE, Kind.VALUE):
                setting.append(Premise(obligation, "read"))
        while setting[-1].role == "read":
            setting.pop()
        try:
            attempt = Attempt(Budget(WORK), bounded=bounded_symbols(given))
            Search(attempt, obligations.derivatives, bounding=True).show(setting, lambda _: None)
        except GiveUp as stop:
            return _message(demand, stop.condition if isinstance(stop, Unshown) else owed[0][1])
    return ""


def has_whole_integrands(claim: Claim, obligations: Obligations) -> bool:
    """Whether those of the earlier lines are shown to have a value throughout their ranges.

    The normal form takes that as read, and so gives `KL(uniform(0, a), uniform(0, b))` a value for `a > b`.
    """
    owed = [
        Premise(with_core(obligation, _of_nothing(test, test.conditions)), "owed")
        for _, obligation in dict.fromkeys(obligations.of(claim.first) + obligations.of(claim.left))
        if isinstance(test := core(obligation), Converges) and test.conditions and test.term.op == "integral"
    ]
    if not owed:
        return True
    try:
        setting = [each for each in premises(claim, obligations, False) if each.role in ("given", "read")]
        attempt = Attempt(Budget(WORK), bounded=bounded_symbols(setting))
        Search(attempt, obligations.derivatives).show([*setting, *owed], lambda _: None)
    except (GiveUp, OutOfWork):
        return False
    return True


def _of_nothing(test: Converges, conditions: tuple[Array, ...]) -> Converges:
    """With the integrand 0, only the conditions are left to show."""
    return Converges(Reduce(test.term.op, test.term.axis, ZERO), conditions, False)


def _message(demand: _Demand, obligation: Term) -> str:
    rule, mend = demand.why
    test = core(obligation)
    if isinstance(test, Converges) and test.term.body is ZERO and test.conditions:
        test = core(test.conditions[0].body)
    if isinstance(test, Compare):
        return f"{rule}: `{show(test)}` is not shown; {mend}"
    return f"{rule}: that it exists or converges is not shown; {mend}"


def _is_value(kind: Kind, obligation: Term) -> bool:
    return kind in (Kind.VALUE, Kind.ENOUGH) and not isinstance(obligation, Integrable)


def _is_computed(kind: Kind, obligation: Term) -> bool:
    """The form of `sum(abs(x))` shows that it is rarely 0, where no witness could."""
    is_rare = (
        _is_nonzero(obligation) and branches(*core(obligation).children) and not has_plateau(core(obligation))
    )
    return _is_value(kind, obligation) and not is_rare


def _is_nonzero(obligation: Term) -> bool:
    return isinstance(test := core(obligation), Compare) and test.op == "!="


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


def _on_support(obligation: Term, definitions: Definitions) -> Term | None:
    """What a mean asks of a named distribution, but for a null set. No proviso keeps a normal positive."""
    test = core(obligation)
    if isinstance(test, Converges):
        return _in_tails(test)
    if Surely not in map(type, walk(obligation)) or not reads_distribution(test, definitions):
        return None
    has_masses = any(s.distribution and s.domain in ("binary", "integer") for s in symbols_of(test))
    return test if has_masses or has_plateau(test) else _weakened(test)


def _weakened(test: Term) -> Term | None:
    """What is left of it if single points do not count."""
    if isinstance(test, Compare) and test.op == ">":
        return Compare(">=", test.left, test.right)
    return None if _is_nonzero(test) else test


def _in_tails(test: Converges) -> Term | None:
    """The bounds that a formula needs throughout an endless range, whose far end no sample reaches."""
    bounds = tuple(
        Array(each.axes, bound)
        for each in test.conditions
        if Call not in map(type, walk(each)) and (bound := _weakened(each.body))
    )
    is_endless = test.term.op != "limit" and INFINITY in walk(test.term.axis)
    return _of_nothing(test, bounds) if bounds and is_endless else None


def _demands(claim: Claim, obligations: Obligations) -> Iterator[_Demand]:
    is_real = obligations.definitions.is_real
    earlier = list(dict.fromkeys(obligations.of(claim.first) + obligations.of(claim.left)))
    later = obligations.of(claim.right)

    def is_domain(kind: Kind, obligation: Term) -> bool:
        """Whether it may fail on a set that is not null. A smooth denominator is 0 rarely or always."""
        is_smooth = (
            _is_nonzero(obligation) and is_real(core(obligation)) and not has_plateau(core(obligation))
        )
        return _is_value(kind, obligation) and not is_smooth

    integers = [symbol for symbol in claim.total if symbol.domain == "integer"]

    def varies_with_integer(kind: Kind, obligation: Term) -> bool:
        """Even a smooth denominator may be 0 throughout one value of an integer: `1 - b^t` at t = 0."""
        is_denominator = kind is Kind.VALUE and _is_nonzero(obligation)
        return is_denominator and any(
            _counts(core(obligation), symbol, obligations.definitions) for symbol in integers
        )

    def in_range(kind: Kind, obligation: Term) -> bool:
        if kind is Kind.RANGE:
            return not core(obligation).free and is_ranged(core(obligation), claim.total)
        return (
            is_ranged(core(obligation), claim.total)
            and is_domain(kind, obligation)
            or varies_with_integer(kind, obligation)
        )

    yield _Demand(
        [*earlier, *(obligation for obligation in later if obligation[0] is Kind.RANGE)], in_range, _RANGE
    )

    tails = [
        (Kind.PIVOT, with_core(obligation, test))
        for kind, obligation in earlier
        if _is_value(kind, core(obligation)) and (test := _on_support(obligation, obligations.definitions))
    ]
    yield _Demand([*(n for n in earlier if n[0] is Kind.RANGE), *tails], lambda *n: n in tails, _SUPPORT)

    sizes = [
        (Kind.PIVOT, with_core(obligation, fits))
        for kind, obligation in earlier
        if kind is Kind.VALUE and (fits := fits_rank(core(obligation), obligations.definitions))
    ]
    yield _Demand([*(n for n in earlier if n[0] is Kind.RANGE), *sizes], lambda *n: n in sizes, _RANK)
    computed = [obligation for value in _computed(claim, obligations) for obligation in obligations.of(value)]
    yield _Demand([*(n for n in earlier if n[0] is Kind.RANGE), *computed], _is_computed, _CODE)

    # Only a nudge that comes after a plateau can move a value off it.
    targets = (term.target for term in claim.subterms if isinstance(term, Diff))
    stuck = {target.symbol for target in targets if branches(target)}

    def on_plateau(kind: Kind, obligation: Term) -> bool:
        if kind is Kind.KINK:
            return any(obligations.definitions.depends(obligation, symbol) for symbol in stuck) and may_stick(
                core(obligation)
            )
        return kind is Kind.VALUE and _is_nonzero(obligation) and has_plateau(core(obligation))

    # Where neither side has a value, as for a masked mean with an empty mask, nothing is claimed.
    shared = [obligation for kind, obligation in later if kind is Kind.VALUE and _is_nonzero(obligation)]
    yield _Demand(earlier, on_plateau, _PLATEAU, granted=shared)

    conditions = [assumption.condition for assumption in claim.assumptions]
    tied = branching_symbols(conditions)

    def on_branch(kind: Kind, obligation: Term) -> bool:
        is_tied = kind is Kind.VALUE and any(
            obligations.definitions.depends(obligation, symbol) for symbol in tied
        )
        return is_tied and not is_norm_of_nonzero(core(obligation), conditions)

    yield _Demand(earlier, on_branch, _BRANCH, "branch")

    # Nor may a premise divide a branch away, as `x^2/x = 2` does after `x^2 = 2*x`.
    partial = [
        a
        for a in claim.assumptions
        if any(on_branch(*obligation) for obligation in obligations.of(a.condition))
    ]
    for place, assumption in enumerate(partial):
        own = obligations.of(assumption.condition)
        yield _Demand(own, on_branch, _BRANCH, "possible", without=partial[place:])


def _computed(claim: Claim, obligations: Obligations) -> Iterator[Term]:
    """The values of the code's names that the lines read. What only the code reads may be masked there."""
    seen = list(
        dict.fromkeys(s for line in (claim.first, claim.left) for s in obligations.definitions.named_in(line))
    )
    for symbol in seen:
        for clause in symbol.clauses:
            if not symbol.computed:
                seen += [
                    other for other in obligations.definitions.named_in(clause.value) if other not in seen
                ]
            elif not clause.params:
                yield clause.value
