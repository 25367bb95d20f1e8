"""Expectations, as sums over a hidden sample space with positive weights that add up to 1.

This loses nothing: any finitely many means of a distribution are also those of a finite one (Richter).
A random symbol has the outcome as its first argument.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import comb, prod

from derivcheck.prove.algebra.atoms import (
    Call,
    Conditional,
    Entry,
    Exp,
    Guard,
    Inf,
    Integral,
    Pi,
    Prod,
    Sum,
    is_entry_of,
)
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    add,
    deep_atoms,
    in_and_out,
    is_natural,
    partition,
    product,
    term,
)
from derivcheck.prove.facts.case import POSITIVE, ZERO, Case
from derivcheck.prove.facts.guards import compare, is_safe
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.analysis import is_bounded
from derivcheck.prove.normalize.deltas import replaced
from derivcheck.prove.normalize.distributions import mean_under_law
from derivcheck.prove.normalize.elementary import exp
from derivcheck.prove.normalize.normals import joint_mean, member_of
from derivcheck.terms import ONE as UNIT
from derivcheck.terms import Axis, Ref, Symbol, Var

_SPACE = Ref(Symbol("outcomes", "integer", low=UNIT), (), ())
WEIGHT = Symbol("weight", "positive")
# Bound to the outcome in an environment. Outside any expectation, the outcome is `SOME_OUTCOME`.
OUTCOME = Axis(Var("outcome"), UNIT, _SPACE)
SOME_OUTCOME = Ref(Symbol("outcome", "integer", low=UNIT, high=_SPACE), (), ())
MAX_MOMENT = 24


def weight_of(case: Case, outcome: Index) -> Poly:
    return case.atoms.entry(WEIGHT, outcome.poly).poly


def has_only_moments(poly: Poly) -> bool:
    """Whether each mean that is left is that of a polynomial, perhaps times something bounded."""
    for mean in (atom for atom in deep_atoms(poly) if isinstance(atom, Sum)):
        ((monomial, _),) = mean.body.terms.items()
        outcomes = [atom.args[0].as_index() for atom, _ in monomial if is_entry_of(atom, WEIGHT)]
        if not _is_polynomial(in_and_out(monomial, *outcomes)[0]):
            return False
    return True


def may_multiply(body: Poly, *means: Poly) -> bool:
    """Whether the means of its independent factors exist: one that is 0 must not hide one with no value."""
    laws = (atom.symbol.distribution for atom in deep_atoms(body) if isinstance(atom, Entry))
    return not any(law and law.args for law in laws) or all(map(has_only_moments, means))


def _is_polynomial(monomial: Monomial) -> bool:
    def has_moments(atom: Atom) -> bool:
        if isinstance(atom, Conditional):
            return all(map(_is_polynomial, atom.body.terms))
        return isinstance(atom, (Entry, Call, Guard))

    return all(is_bounded(atom, power) or is_natural(power) and has_moments(atom) for atom, power in monomial)


def _variables(atom: Atom, outcome: Index) -> list[Entry]:
    """The entries of random symbols that a factor reads at this outcome."""
    return [
        inner
        for inner in deep_atoms(atom.poly)
        if isinstance(inner, Entry) and outcome.poly in inner.args[:1]
    ]


def factorised_mean(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """Takes one expectation by itself, where independence or a distribution says more of it."""
    for weight, power in monomial:
        if is_entry_of(weight, WEIGHT) and power == 1 and (outcome := weight.args[0].index) in indices:
            if any(outcome in index.free for index in indices if index is not outcome):
                continue  # A count is the end of a range.
            own, rest = in_and_out(monomial, outcome)
            mean = _mean(case, outcome, tuple(factor for factor in own if factor[0] is not weight))
            if mean is not None:
                return case.total([index for index in indices if index is not outcome], term(rest) * mean)
    return None


def _mean(case: Case, outcome: Index, monomial: Monomial) -> Poly | None:
    if not monomial:
        return ONE
    if (known := joint_mean(case, outcome, monomial)) is not None:
        return known
    reads = {atom: _variables(atom, outcome) for atom, _ in monomial}
    variables = list({variable: None for found in reads.values() for variable in found})

    def mean(body: Poly) -> Poly:
        return case.total([outcome], body * weight_of(case, outcome))

    for source, symbols in case.attempt.independent:
        names = {symbol.name for symbol in symbols}
        if not all(variable.symbol.name in names for variable in variables):
            continue
        for name in dict.fromkeys(variable.symbol.name for variable in variables) if len(names) > 1 else ():
            readers = {atom for atom, found in reads.items() if any(v.symbol.name == name for v in found)}
            own, others = partition(monomial, readers.__contains__)
            if others and all(variable.symbol.name == name for atom, _ in own for variable in reads[atom]):
                means = mean(term(own)), mean(term(others))
                if may_multiply(term(monomial), *means):
                    case.use(source)
                    return product(means)
        if len(names) == 1 and (result := _by_members(case, monomial, reads, mean)) is not None:
            case.use(source)
            return result
        if len(names) == 1 and (found := _each_member(case, outcome, monomial)):
            each = mean(found[1])
            if may_multiply(term(monomial), each):
                case.use(source)
                return case.build(Prod, each, bound=found[:1])
    return _moment(case, monomial, variables)


def _by_members(
    case: Case, monomial: Monomial, reads: dict[Atom, list[Entry]], mean: Callable[[Poly], Poly]
) -> Poly | None:
    """A family's members are independent where their parameters differ, so split on whether they do."""
    members: dict[tuple[Poly, ...], Poly] = {}
    for atom, power in monomial:
        own = {member_of(variable) for variable in reads[atom]}
        if len(own) != 1 or not all(place.free <= atom.free for place in next(iter(own))):
            return None
        (params,) = own
        members[params] = members.get(params, ONE) * term([(atom, power)])
    if len(members) < 2:
        return None
    (params, factor), *others = members.items()
    result, apart = [], ONE
    for place, (other, other_factor) in enumerate(others):
        equal = product(compare(case, a - b, ZERO) for a, b in zip(params, other, strict=True))
        if equal:
            if (
                renamed := _as_member(case, factor, next(iter(reads.values()))[0].args[0], params, other)
            ) is None:
                return None
            joined = (
                product(part for _, part in others[:place] + others[place + 1 :]) * other_factor * renamed
            )
            result.append(apart * equal * mean(joined))
            apart *= ONE - equal
    means = mean(factor), mean(product(part for _, part in others))
    return add(result) + apart * product(means) if may_multiply(term(monomial), *means) else None


def _each_member(case: Case, outcome: Index, monomial: Monomial) -> tuple[Index, Poly] | None:
    """An index and a factor that reads one member, where the monomial is their product: `exp(s * sum(X))`."""
    index, factors = None, []
    for atom, power in monomial:
        binder, scale = atom, None
        if isinstance(atom, Exp):
            own, rest = in_and_out(next(iter(atom.argument.terms)), outcome)
            binder, scale = term(own).atom or atom, term(rest, power)
        is_product = isinstance(binder, Sum) if scale else isinstance(binder, Prod) and is_natural(power)
        if not is_product or len(binder.bound) != 1:
            return None
        (place,), (body,) = case.opened(binder, term(monomial))
        index = index or case.index(*place.args, term(monomial))
        if place.args != index.args or outcome in index.free:
            return None
        body = case.substitute(body, {place: index.poly})
        factors.append(exp(case, body * scale) if scale else body ** int(power))
    factor = product(factors)
    reads = (variable for atom in factor.atoms for variable in _variables(atom, outcome))
    if index and all(member_of(each) == (index.poly,) for each in reads):
        return index, factor
    return None


def _as_member(
    case: Case, poly: Poly, outcome: Poly, old: tuple[Poly, ...], new: tuple[Poly, ...]
) -> Poly | None:
    result = poly
    for atom in deep_atoms(poly):
        if (
            isinstance(atom, Entry)
            and atom.symbol.distribution
            and atom.args[: 1 + len(old)] == (outcome, *old)
        ):
            if not atom.free <= poly.free:
                return None
            member = case.rebuild(atom, (), (outcome, *new, *atom.args[1 + len(old) :]))
            result = replaced(case, result, atom, member)
    return result if is_safe(case, result) else None


def _moment(case: Case, monomial: Monomial, variables: list[Entry]) -> Poly | None:
    """A moment of one variable with a known distribution."""
    law = variables[0].symbol.distribution if variables else None
    if law and law.name not in ("normal", "bernoulli", "uniform"):  # These have shorter ways, below.
        return mean_under_law(case, monomial, variables)
    if len(variables) != 1:
        return None
    variable, symbol = variables[0], variables[0].symbol
    if symbol.axes or not symbol.distribution or not symbol.distribution.args:
        return None
    params = {axis.var: arg for axis, arg in zip(symbol.params, variable.args[1:], strict=True)}
    args = [case.translate(arg.body, params) for arg in symbol.distribution.args]
    if not variable.free <= term(monomial).free:
        return None
    if symbol.distribution.name == "bernoulli":
        on, off = (replaced(case, term(monomial), variable, value) for value in (ONE, ONE - 1))
        return off + (on - off) * args[0] if is_safe(case, on) and is_safe(case, off) else None
    degree, (first, second) = dict(monomial).get(variable, 0), args
    is_normal = symbol.distribution.name == "normal"
    if len(monomial) == 1 and is_natural(degree) and degree <= MAX_MOMENT:
        n = int(degree)
        mixed = (first**k * second ** (n - k) for k in range(n + 1))
        return normal_moment(n, first, second) if is_normal else add(mixed) * Fraction(1, n + 1)
    spread = second if is_normal else second - first
    if not holds(case, spread, POSITIVE):
        return None
    # The variable is a standard one, shifted and scaled.
    infinity, half = case.atoms.make(Inf).poly, Fraction(1, 2)
    standard = case.index(
        *((-infinity, infinity) if is_normal else (NOTHING, ONE)), term(monomial), real=True
    )
    value = first + standard.poly * (case.power(spread, half) if is_normal else spread)
    body = replaced(case, term(monomial), variable, value)
    if is_normal:
        body *= case.power(case.atoms.make(Pi).poly * 2, -half) * exp(case, standard.poly**2 * -half)
    mean = case.build(Integral, body, bound=(standard,))
    return mean if all(not isinstance(atom, Integral) for atom in deep_atoms(mean)) else None


def normal_moment(n: int, mean: Poly, variance: Poly) -> Poly:
    return add(
        mean ** (n - k) * variance ** (k // 2) * comb(n, k) * prod(range(1, k, 2)) for k in range(0, n + 1, 2)
    )
