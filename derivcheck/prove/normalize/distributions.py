"""The mean of a monomial in one variable with a named distribution.

That of a scalar is the sum or the integral against its density: for `X: exponential(r)`, `E(X^2)` is the
integral of `x^2 * r * exp(-r*x)`. It is given only where that has a closed form, and so exists.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck import terms as t
from derivcheck.prove.algebra.atoms import Entry, Integral, Series, Sum
from derivcheck.prove.algebra.polynomials import ONE, Monomial, Poly, add, deep_atoms, is_natural, term
from derivcheck.prove.facts.case import ZERO, Case, Environment
from derivcheck.prove.facts.guards import compare, is_safe
from derivcheck.prove.facts.signs import is_finite
from derivcheck.prove.normalize.deltas import replaced
from derivcheck.prove.normalize.elementary import apply
from derivcheck.prove.normalize.euler_integrals import joint_moment, logarithms
from derivcheck.terms.distributions import LAWS, Law, operands, total

MAX_DEGREE = 8
_VALUE = t.Var("x")


def mean_under_law(case: Case, monomial: Monomial, variables: Sequence[Entry]) -> Poly | None:
    """`variables` are all the random entries that the monomial reads."""
    first, symbol = variables[0], variables[0].symbol
    member = first.args[: 1 + len(symbol.params)]
    if symbol.distribution is None or not (law := LAWS.get(symbol.distribution.name)):
        return None
    for each in variables:
        if (
            each.symbol is not symbol
            or each.args[: len(member)] != member
            or not each.free <= term(monomial).free
        ):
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
    """Of a Dirichlet's entries and their logarithms. A factor `W[i]` gives its mean, and adds 1 to `a[i]`."""
    if (split := logarithms(monomial)) is None:
        return None
    logged, rest = [atom.argument.atom for atom in split[0]], split[1]
    if not all(atom in variables for atom in logged) or not all(
        atom in variables and is_natural(power) and power <= MAX_DEGREE for atom, power in rest
    ):
        return None
    drawn: list[Poly] = []

    def weight(place: Poly) -> Poly:
        given = case.translate(weights.body, {**env, weights.axes[0].var: place})
        return given + add(compare(case, place - other, ZERO) for other in drawn)

    mean, whole = ONE, case.translate(total(weights), env)
    for place in (atom.args[-1] for atom, power in rest for _ in range(int(power))):
        mean *= weight(place) * case.power(whole, -1)
        drawn.append(place)
        whole += 1
    return mean * joint_moment(
        [atom.args[-1] for atom in logged if atom],
        lambda i: apply(case, "digamma", weight(i)) - apply(case, "digamma", whole),
        lambda i, j: (
            compare(case, i - j, ZERO) * apply(case, "trigamma", weight(i)) - apply(case, "trigamma", whole)
        ),
    )
