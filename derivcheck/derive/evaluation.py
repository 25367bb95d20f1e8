"""Evaluates integrals, limits and series by converting the prover's normal form back to a term."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import lcm

from derivcheck import terms as t
from derivcheck.derive.products import NoClosedForm
from derivcheck.prove import LONG_TRY
from derivcheck.prove.algebra.atoms import Entry, Function, Group, Pi, Pow
from derivcheck.prove.algebra.polynomials import Atom, Budget, OutOfWork, Poly
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.domain.obligations import Obligations
from derivcheck.prove.domain.premises import premises
from derivcheck.prove.facts.case import Attempt
from derivcheck.prove.search import Search
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.terms import Term
from derivcheck.terms.claims import Claim


def evaluated(claim: Claim, definitions: Definitions) -> list[t.Array]:
    """The left side as a sum and as a product, if it is a scalar that comes to no bound variable."""
    if claim.left.axes:
        raise NoClosedForm
    derivatives, cases = Derivatives(definitions, False), list[Poly]()
    Search(Attempt(Budget(LONG_TRY)), derivatives).show(
        premises(claim, Obligations(derivatives, True), False),
        lambda case: cases.append(case.translate(claim.left.body, {})),
    )
    if not cases:
        raise NoClosedForm
    forms = [_term(cases[0])]
    with suppress(OutOfWork):
        forms.append(_product(cases[0]))
    return [t.Array((), form) for form in forms]


def _product(poly: Poly) -> Term:
    """Each factor has integer coefficients: `2*n + 1`, and not `n + 1/2`."""
    weight, factors = factorise(poly)
    parts: list[Term] = []
    for base, power in factors.items():
        scale = lcm(*(own.denominator for own in base.terms.values())) if power.denominator == 1 else 1
        weight /= Fraction(scale) ** int(power)
        parts.append(t.Pow(_term(base * scale), t.number(Fraction(power))))
    return t.Mul((t.number(weight), *parts))


def _term(poly: Poly) -> Term:
    parts = (
        t.Mul(
            (t.number(weight), *(t.Pow(_atom(atom), t.number(Fraction(power))) for atom, power in monomial))
        )
        for monomial, weight in poly.terms.items()
    )
    return t.Add(tuple(parts)) if poly else t.ZERO


def _atom(atom: Atom) -> Term:
    args = tuple(map(_term, atom.args))
    match atom:
        case Entry():
            count = len(atom.symbol.params)
            return t.Ref(atom.symbol, args[:count], args[count:])
        case Pi():
            return t.Constant("pi")
        case Group():
            return args[0]
        case Function():
            return t.Apply(atom.name, args[0])
        case Pow():
            return t.Pow(*args)
    raise NoClosedForm
