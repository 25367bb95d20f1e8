"""Evaluates means, recursions, integrals, limits and series, by way of the prover's normal form."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import lcm

from derivcheck import terms as t
from derivcheck.derive.products import NoClosedForm
from derivcheck.elaborate.shapes.values import indicator, reduced
from derivcheck.prove import LONG_TRY
from derivcheck.prove.algebra.atoms import (
    Apply,
    Binder,
    Delta,
    Det,
    Entry,
    Function,
    Group,
    Inverse,
    Log,
    OfMatrix,
    Pi,
    Pow,
    Slot,
    Sum,
)
from derivcheck.prove.algebra.polynomials import (
    Atom,
    Budget,
    Index,
    Indices,
    Monomial,
    Number,
    OutOfWork,
    Poly,
    without,
)
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.domain.obligations import Obligations
from derivcheck.prove.domain.premises import premises
from derivcheck.prove.facts.case import Attempt, Case
from derivcheck.prove.normalize.analysis import exponent_and_rest
from derivcheck.prove.normalize.matrices import subscripts
from derivcheck.prove.normalize.probability import WEIGHT
from derivcheck.prove.search import Search
from derivcheck.prove.symbolic.closed_forms import solved
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.terms import Term
from derivcheck.terms.claims import Claim
from derivcheck.terms.linear import tidy

Variables = Mapping[Atom, t.Var]


def evaluated(claim: Claim, definitions: Definitions) -> list[t.Array]:
    """The left side as a sum and as a product, if it comes to no mean, integral or limit."""
    derivatives, forms = Derivatives(definitions, False), list[list[Term]]()
    setting, axes = premises(claim, Obligations(derivatives, True), False), claim.left.axes
    if not any(isinstance(term, t.Diff) for term in claim.subterms):
        derivatives = Derivatives(solved(definitions) or definitions, False)

    def convert(case: Case) -> None:
        indices, environment = case.bound(axes, {})
        poly = case.combine(case.translate(claim.left.body, environment), partial(_unshifted, case))
        variables: Variables = {index: axis.var for index, axis in zip(indices, axes, strict=True)}
        forms.append([_term(poly, variables)])
        with suppress(OutOfWork):
            forms[-1].append(_product(poly, variables))

    independent = tuple((each.text, each.symbols) for each in claim.independences)
    Search(Attempt(Budget(LONG_TRY), independent=independent), derivatives).show(setting, convert)
    if not forms:
        raise NoClosedForm
    return [t.Array(axes, form) for form in forms[0]]


def _unshifted(case: Case, atom: Atom) -> Poly:
    """The normal form writes `digamma(a)` by way of `digamma(a + 1)`."""
    if not (isinstance(atom, Apply) and atom.name in _SHIFTS and atom.argument.offset == 1):
        return atom.poly
    lower = atom.argument - 1
    return _SHIFTS[atom.name](case.atoms.apply(atom.name, lower).poly, case.power(lower, -1))


_SHIFTS: dict[str, Callable[[Poly, Poly], Poly]] = {
    "digamma": lambda value, inverse: value + inverse,
    "trigamma": lambda value, inverse: value - inverse**2,
}


def _product(poly: Poly, variables: Variables) -> Term:
    """Each factor has integer coefficients: `2*n + 1`, and not `n + 1/2`."""
    weight, factors = factorise(poly)
    parts: list[Term] = []
    for base, power in factors.items():
        scale = lcm(*(own.denominator for own in base.terms.values())) if power.denominator == 1 else 1
        weight /= Fraction(scale) ** int(power)
        parts.append(t.Pow(_term(base * scale, variables), t.number(Fraction(power))))
    return t.Mul((t.number(weight), *parts))


def _term(poly: Poly, variables: Variables) -> Term:
    parts = [_monomial(monomial, weight, variables) for monomial, weight in poly.terms.items()]
    return t.Add(tuple(parts)) if parts[1:] else parts[0] if parts else t.ZERO


def _monomial(monomial: Monomial, weight: Number, variables: Variables) -> Term:
    """With its other factors inside its one sum, where they can join a matrix product or a power."""
    match [(atom, power) for atom, power in monomial if isinstance(atom, Sum)]:
        case [(total, 1)]:
            summand = _bound(total.bound, total.body * without(monomial, total) * weight, variables)
            return reduced("sum", summand.axes, summand.body)
    return t.Mul((t.number(weight), *_factors(monomial, variables)))


def _factors(monomial: Monomial, variables: Variables) -> Iterator[Term]:
    """With one exponential for all, and `b^k` for `exp(k*log(b))`."""
    exponent, rest = exponent_and_rest(monomial)
    for atom, power in rest:
        yield _atom(atom, variables) if power == 1 else t.Pow(_atom(atom, variables), t.number(power))
    for atom in exponent.atoms:
        if isinstance(atom, Log) and (line := exponent.slope(atom)):
            yield t.Pow(_term(atom.argument, variables), _term(line[0], variables))
            exponent = line[1]
    if exponent:
        yield t.Apply("exp", _term(exponent, variables))


def _place(poly: Poly, variables: Variables) -> Term:
    """A subscript or the end of a range."""
    parts = (
        t.Mul(
            (
                t.number(weight),
                *(_atom(atom, variables) for atom, power in monomial for _ in range(int(power))),
            )
        )
        for monomial, weight in poly.terms.items()
    )
    return tidy(t.Add(tuple(parts)))


def _bound(indices: Indices, body: Poly, variables: Variables) -> t.Array:
    inner, axes = dict(variables), []
    for index in indices:
        inner[index] = t.Var("k")
        axes.append(t.Axis(inner[index], _place(index.low, inner), _place(index.high, inner)))
    return t.Array(tuple(axes), _term(body, inner))


def _atom(atom: Atom, variables: Variables) -> Term:
    def places(args: tuple[Poly, ...]) -> tuple[Term, ...]:
        is_unordered = args and any(isinstance(part, Slot) for part in args[-1].atoms)
        return tuple(
            _place(arg, variables) for arg in ((*args[:-1], *subscripts(args)) if is_unordered else args)
        )

    match atom:
        case Index() if atom in variables:
            return variables[atom]
        case Entry() if not atom.symbol.distribution and atom.symbol is not WEIGHT:
            count = len((atom.symbol.clauses[0] if atom.symbol.clauses else atom.symbol).params)
            return t.Ref(atom.symbol, places(atom.args)[:count], places(atom.args)[count:])
        case Pi():
            return t.Constant("pi")
        case Group():
            return _term(atom.argument, variables)
        case Function():
            return t.Apply(atom.name, _term(atom.argument, variables))
        case Pow():
            return t.Pow(_term(atom.base, variables), _term(atom.exponent, variables))
        case Delta():
            return indicator(t.Compare("=", _place(atom.argument, variables), t.ZERO))
        case Sum():
            summand = _bound(atom.bound, atom.body, variables)
            return reduced("sum", summand.axes, summand.body)
        case OfMatrix() if isinstance(atom, Det | Inverse) and isinstance(array := atom.matrix.atom, Binder):
            matrix = _bound(array.bound, array.body, variables)
            return t.Det(matrix) if isinstance(atom, Det) else t.Inverse(matrix, *places(atom.args[1:]))
    raise NoClosedForm
