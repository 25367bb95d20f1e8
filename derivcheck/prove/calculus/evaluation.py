"""Integrals, limits and series: their values, and whether they have any.

Each is a closed form where that is shown to exist, and otherwise an atom that equals only itself.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.atoms import Binder, Inf, Integral, Limit, Series
from derivcheck.prove.algebra.polynomials import NOTHING, GiveUp, Index, Poly, add, by_dependence
from derivcheck.prove.calculus.growth import is_arbitrary, is_tamed
from derivcheck.prove.calculus.integrals import decays, integral, is_proper
from derivcheck.prove.calculus.limits import limit, order_at
from derivcheck.prove.calculus.series import falls_fast, series
from derivcheck.prove.calculus.sympy_bridge import NoClosedForm
from derivcheck.prove.domain.obligations import Converges
from derivcheck.prove.facts.case import NONZERO, POSITIVE, SIGNS, ZERO, Case, Environment
from derivcheck.prove.facts.guards import decide
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import coefficients
from derivcheck.prove.normalize.euler_integrals import gamma_or_beta
from derivcheck.terms import Compare, Reduce, Term
from derivcheck.terms.measures import EXCHANGES

_LEMMAS = {Integral: "integrals", Limit: "limits", Series: "series"}


def _value(case: Case, kind: type[Binder], index: Index, body: Poly, *point: Poly) -> Poly:
    if kind is Limit:
        if not is_finite(value := limit(case, index, body, point[0])):
            raise NoClosedForm
        return value
    return (series if kind is Series else integral)(case, index, body) if body else NOTHING


def evaluated(case: Case, kind: type[Binder], index: Index, *args: Poly) -> Poly:
    case.rests_on(_LEMMAS[kind])
    try:
        return _value(case, kind, index, *args)
    except NoClosedForm:
        case.attempt.may_diverge = True
        return case.bind(kind, (index,), *args).poly


def _variable(
    case: Case, term: Reduce, env: Environment
) -> Iterator[tuple[type[Binder], int, Index, tuple[Poly, ...]]]:
    """The kind, a sign, the variable and a limit's point. Nothing for an empty interval."""
    low, high = (case.translate(end, env) for end in (term.axis.low, term.axis.high))
    infinity = case.atoms.make(Inf).poly
    if term.op == "sum":
        yield Series, 1, case.index(low, high, *env.values()), ()
    elif term.op == "limit":
        ends = (-infinity, infinity) if is_finite(low) else (NOTHING, low)[:: 1 if low == infinity else -1]
        yield Limit, 1, case.index(*ends, low, *env.values(), real=True), (low,)
    elif term.op != "integral":
        raise GiveUp(f"there is no rule for an infinite {term.op}")
    elif (rising := decide(case, high - low, POSITIVE)) is None or (
        not rising and decide(case, high - low, ZERO) is None
    ):
        raise GiveUp("the ends of an integral may come in either order")
    elif not holds(case, high - low, ZERO):
        way = 1 if rising else -1
        yield Integral, way, case.index(*(low, high)[::way], *env.values(), real=True), ()


def translated(case: Case, term: Reduce, env: Environment) -> Poly:
    if term.op == "integral":
        case.rests_on("integrals")  # also over an empty interval
    return add(
        evaluated(case, kind, index, case.translate(term.body, {**env, term.axis.var: index.poly}), *point)
        * way
        for kind, way, index, point in _variable(case, term, env)
    )


def converges(case: Case, obligation: Converges, env: Environment) -> bool:
    term = obligation.term
    for kind, _, index, point in _variable(case, term, env):
        inner = {**env, term.axis.var: index.poly}
        conditions = (condition.at(term.axis.var) for condition in obligation.conditions)
        if not all(_holds_almost(case, condition, inner, index, point) for condition in conditions):
            return False
        body = case.translate(term.body, inner)
        try:
            _value(case, kind, index, body, *point)
        except NoClosedForm:
            return False
        if obligation.smoothly and not _is_differentiable(case, kind, index, body):
            return False
    return True


def _is_differentiable(case: Case, kind: type[Binder], index: Index, body: Poly) -> bool:
    """Whether it converges uniformly as its parameters move a little."""
    if kind is Limit or case.equations:  # An equation may have removed the parameter from the body.
        return False
    if kind is Series:
        return all(falls_fast(case, index, own) for own in by_dependence(body, index))
    if is_proper(case, index, body):
        return True
    parts = by_dependence(body, index)
    doubtful = [own for own in parts if not (decays(case, index, own) or is_tamed(case, index, own))]
    # The exponents of a gamma or beta integral are strictly within their bounds.
    doubtful = [own for own in doubtful if gamma_or_beta(case, index, own) is None]
    if doubtful:
        case.attempt.granted[EXCHANGES] = None
    return all(is_arbitrary(index, own) for own in doubtful)


def _holds_almost(
    case: Case, condition: Term, env: Environment, index: Index, point: tuple[Poly, ...]
) -> bool:
    """Throughout a series, at all but one point of an integral, or near the point of a limit."""
    if not case.translate(condition, env) - 1:
        return True
    if not isinstance(condition, Compare) or not index.is_real:
        return False
    poly, signs = (
        case.translate(condition.left, env) - case.translate(condition.right, env),
        SIGNS[condition.op],
    )
    if not point:
        line = coefficients(poly, index)
        return (
            signs == NONZERO
            and line is not None
            and line.keys() <= {0, 1}
            and holds(case, line.get(1, NOTHING), NONZERO)
        )
    if not is_finite(point[0]):
        try:
            return holds(case, limit(case, index, poly, point[0]), signs & NONZERO)
        except NoClosedForm:
            return False
    found = order_at(case, index, poly, point[0])
    return found is not None and (signs == NONZERO or (found[0] % 2 == 0 and holds(case, found[1], signs)))
