"""The mean of a monomial in one variable with a named distribution.

That of a scalar is the sum or the integral against its density: for `X: exponential(r)`, `E(X^2)` is the
integral of `x^2 * r * exp(-r*x)`. It is given only where that has a closed form, and so exists.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck import terms as t
from derivcheck.prove.algebra.atoms import Entry, Integral, Log, Series, Sum
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Index,
    Monomial,
    Poly,
    add,
    by_dependence,
    deep_atoms,
    is_natural,
    term,
)
from derivcheck.prove.facts.case import POSITIVE, ZERO, Case, Environment
from derivcheck.prove.facts.guards import compare, is_safe
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import exponent_and_rest
from derivcheck.prove.normalize.deltas import replaced
from derivcheck.prove.normalize.elementary import apply, exp, log
from derivcheck.prove.normalize.euler_integrals import joint_moment, logarithms
from derivcheck.terms.distributions import LAWS, Law, operands

MAX_DEGREE = 8
_VALUE = t.Var("x")


def mean_under_law(case: Case, monomial: Monomial, variables: Sequence[Entry]) -> Poly | None:
    """`variables` are all the random entries that the monomial reads."""
    first, symbol = variables[0], variables[0].symbol
    member = first.args[: 1 + len(symbol.params)]
    if symbol.distribution is None or not (law := LAWS.get(symbol.distribution.name)):
        return None
    if any(each.symbol is not symbol or each.args[: len(member)] != member for each in variables):
        return None
    if not all(place.free <= term(monomial).free for place in member):
        return None
    env = {axis.var: param for axis, param in zip(symbol.params, member[1:], strict=True)}
    args = operands(*symbol.distribution.args)
    if any(case.translate(condition, env) != ONE for condition in law.requirements(*args)):
        return None
    if law.domain == "simplex":
        return _of_shares(case, monomial, variables, symbol.distribution.args[0], env)
    return None if symbol.axes else _of_scalar(case, term(monomial), first, law, args, env)


def _of_scalar(
    case: Case, poly: Poly, variable: Entry, law: Law, args: Sequence[t.Term], env: Environment
) -> Poly | None:
    low, high = (case.translate(end, env) for end in law.ends(*args))
    index = case.index(low, high, poly, *env.values(), real=not law.is_discrete)
    value = replaced(case, poly, variable, index.poly)
    if not is_safe(case, value):
        return None
    body = value * case.translate(law.formula(_VALUE, *args), {**env, _VALUE: index.poly})
    mean = case.build(Integral if index.is_real else Sum if is_finite(high) else Series, body, bound=(index,))
    return None if any(isinstance(atom, Integral | Series) for atom in deep_atoms(mean)) else mean


def _of_shares(
    case: Case, monomial: Monomial, variables: Sequence[Entry], weights: t.Array, env: Environment
) -> Poly | None:
    """Of powers and logarithms of a Dirichlet's entries. A power of `W[i]` adds its exponent to `a[i]`."""
    exponent, others = exponent_and_rest(monomial)
    if (split := logarithms(others)) is None:
        return None
    logged, rest = [atom.argument.atom for atom in split[0]], split[1]
    if not all(atom in variables for atom in (*logged, *dict(rest))):
        return None
    drawn = [(atom, power) for atom, power in rest if is_natural(power) and power <= MAX_DEGREE]
    index = case.index(ONE, case.translate(weights.axes[0].high, env), term(monomial), *env.values())
    exponent += add(log(case, atom.poly) * power for atom, power in rest if (atom, power) not in drawn)
    if (shift := _exponents(case, exponent, variables[0], index)) is None:
        return None
    given = case.translate(weights.body, {**env, weights.axes[0].var: index.poly})
    shape = given + shift
    if not holds(case, shape, POSITIVE):
        return None
    mean = exp(case, _log_beta(case, index, shape) - _log_beta(case, index, given)) if shift else ONE
    whole = case.total([index], shape)

    def weight(place: Poly) -> Poly:
        return case.substitute(shape, {index: place})

    # A whole power is taken one factor at a time, which needs no gamma function.
    for place in (atom.args[-1] for atom, power in drawn for _ in range(int(power))):
        mean *= weight(place) * case.power(whole, -1)
        shape, whole = shape + compare(case, index.poly - place, ZERO), whole + 1
    return mean * joint_moment(
        [atom.args[-1] for atom in logged if atom],
        lambda i: apply(case, "digamma", weight(i)) - apply(case, "digamma", whole),
        lambda i, j: (
            compare(case, i - j, ZERO) * apply(case, "trigamma", weight(i)) - apply(case, "trigamma", whole)
        ),
    )


def _log_beta(case: Case, index: Index, shape: Poly) -> Poly:
    each, whole = (log(case, apply(case, "gamma", x)) for x in (shape, case.total([index], shape)))
    return case.total([index], each) - whole


def _exponents(case: Case, exponent: Poly, variable: Entry, index: Index) -> Poly | None:
    """The `c` of an exponent that is the sum of `c * log(W[index])`. `variable` is any entry of `W`."""
    outcome, parts = variable.args[0].as_index(), []
    for own, scale in by_dependence(exponent, outcome).items():
        body, place = term(own), None
        if isinstance(atom := body.atom, Sum) and len(atom.bound) == 1:
            (place,), (body,) = case.opened(atom, exponent, index)
            if place.args != index.args:
                return None
            body = case.substitute(body, {place: index.poly})
        match list(by_dependence(body, outcome).items()):
            case [(((Log() as logarithm, 1),), c)] if isinstance(entry := logarithm.argument.atom, Entry):
                if entry.symbol is not variable.symbol or (place and entry.args[-1] != index.poly):
                    return None
                parts.append(scale * c * compare(case, index.poly - entry.args[-1], ZERO))
            case _:
                return None
    return add(parts)
