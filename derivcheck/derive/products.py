"""Products of terms, in a form in which equal factors are one object."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import TypeVar

from derivcheck import terms as t
from derivcheck.terms import Axis, Term, Var
from derivcheck.terms.linear import tidy

MAX_NUMBER_POWER = 64
MAX_MULTIPLIED_OUT = 64

Factor = TypeVar("Factor")


class NoClosedForm(Exception):
    """This way of writing the expression leads nowhere."""


@dataclass(frozen=True)
class Product:
    """`weight` times the powers of the factors, summed over `axes`."""

    weight: Fraction = Fraction(1)
    powers: Mapping[Term, Fraction] = field(default_factory=dict)
    axes: tuple[Axis, ...] = ()

    def __mul__(self, other: Product) -> Product:
        return Product(
            self.weight * other.weight, add_exponents(self.powers, other.powers), self.axes + other.axes
        )

    def __pow__(self, exponent: int) -> Product:
        return Product(self.weight**exponent, {f: power * exponent for f, power in self.powers.items()})

    @property
    def body(self) -> Term:
        parts = (
            factor if power == 1 else t.Pow(factor, t.Num(power)) for factor, power in self.powers.items()
        )
        return t.Mul((t.Num(self.weight), *parts))


def add_exponents(*parts: Mapping[Factor, Fraction]) -> dict[Factor, Fraction]:
    """The powers of a product of products."""
    powers: dict[Factor, Fraction] = {}
    for part in parts:
        for factor, power in part.items():
            powers[factor] = powers.get(factor, Fraction(0)) + power
    return {factor: power for factor, power in powers.items() if power}


def multiplied(products: Iterable[Product]) -> Product:
    result = Product()
    for product in products:
        result *= product
    return result


def factored(term: Term) -> Product:
    """The term's own factors. Nothing is multiplied out."""
    match term:
        case t.Num(value):
            return Product(value)
        case t.Entry(array, indices):
            return factored(array.at(*indices))
        case t.Mul(factors):
            return multiplied(map(factored, factors))
        case t.Pow(base, exponent) if not (power := factored(tidy(exponent))).powers:
            inner = factored(base)
            if power.weight.denominator == 1 and inner.weight and abs(power.weight) <= MAX_NUMBER_POWER:
                return Product() * inner ** int(power.weight)
            return Product(powers={canonical(base): power.weight})
    return Product(powers={canonical(term): Fraction(1)})


def expand_brackets(products: list[Product]) -> list[Product]:
    """With no bracket left among the factors; the same products if that would make too many."""
    pending, done = products[::-1], list[Product]()
    while pending:
        if len(pending) + len(done) > MAX_MULTIPLIED_OUT:
            return products
        product = pending.pop()
        bracket = next(
            (f for f, power in product.powers.items() if isinstance(f, t.Add) and power >= 1), None
        )
        if bracket is None:
            done.append(product)
        else:
            rest = product * Product(powers={bracket: Fraction(-1)})
            pending += [rest * factored(part) for part in reversed(bracket.terms)]
    return done


def over_one_denominator(products: list[Product]) -> list[Product]:
    """`1/(1 + x) - x/(1 + x)^2` becomes `(1 + x - x) / (1 + x)^2`, term by term."""
    below: dict[Term, Fraction] = {}
    for product in products:
        for factor, power in product.powers.items():
            if isinstance(factor, t.Add) and power < 0 and not product.axes:
                below[factor] = min(power, below.get(factor, power))
    denominator = Product(powers=below)
    return [part * denominator for part in expand_brackets([p * denominator**-1 for p in products])]


@cache
def _bound(depth: int, place: int) -> Var:
    return Var("k")


def canonical(term: Term) -> Term:
    """With tidy subscripts, and bound variables named by depth, so that equal terms are one object."""

    def visit(part: Term, names: dict[Var, Term], depth: int) -> Term:
        if isinstance(part, Var):
            return names.get(part, part)
        if isinstance(part, t.Entry):
            return visit(part.array.at(*part.indices), names, depth)
        if bound := t.binds(part):
            names, depth = names | {var: _bound(depth, place) for place, var in enumerate(bound)}, depth + 1
        result = t.map_children(part, lambda child: visit(child, names, depth))
        if isinstance(result, t.Ref | t.Call):
            return t.map_children(result, tidy)
        return Axis(result.var, tidy(result.low), tidy(result.high)) if isinstance(result, Axis) else result

    return visit(term, {}, 0)


def freshened(axes: tuple[Axis, ...], body: Term) -> tuple[tuple[Axis, ...], Term]:
    """The axes and the body, in variables that nothing else has."""
    fresh: dict[Var, Term] = {axis.var: Var(axis.var.name) for axis in axes}
    return tuple(t.substitute(axis, fresh) for axis in axes), t.substitute(body, fresh)


def guarded(conditions: Iterable[Term], body: Term) -> Term:
    return t.If(t.Logic("and", tuple(conditions)), body, t.ZERO)
