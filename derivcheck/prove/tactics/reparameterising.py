"""Brings means under a normal distribution to one form: an integral against a bell around 0.

`E(f(z), z ~ normal(m, s^2))` and `E(f(m + s*eps))`, for a standard `eps`, both become the integral of
`f(m + s*t)` against the standard density. Stein's lemma, `E(t*g(t)) = E(g'(t))`, then removes powers of `t`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from derivcheck.prove.algebra.atoms import Component, Entry, Inf, Integral, Pi, Sum, is_entry_of
from derivcheck.prove.algebra.canonical_order import shape
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    Atom,
    Index,
    Monomial,
    Poly,
    add,
    by_dependence,
    deep_atoms,
    in_and_out,
    is_natural,
    term,
)
from derivcheck.prove.calculus import gaussians
from derivcheck.prove.calculus.growth import bell_and_rest, degree, is_arbitrary, is_tamed
from derivcheck.prove.facts.case import NONNEGATIVE, ZERO, Case
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.facts.rewriting import as_pattern
from derivcheck.prove.facts.signs import holds, is_finite
from derivcheck.prove.normalize.analysis import coefficients, is_smooth, slope
from derivcheck.prove.normalize.elementary import exp
from derivcheck.prove.normalize.matrices import array, cuts, entry_of, inverse, of_diagonal
from derivcheck.prove.normalize.probability import WEIGHT
from derivcheck.terms.normals import is_normal

HALF = Fraction(1, 2)
MAX_STEIN = 4


def reparameterised(case: Case, poly: Poly) -> Iterator[Poly]:
    may_change = any(isinstance(atom, Integral) or _is_normal(atom) for atom in deep_atoms(poly))
    if may_change and (changed := case.rewrite(poly, partial(_standard, case))) != poly:
        yield changed


def _is_normal(atom: Atom) -> bool:
    return isinstance(atom, Entry) and is_normal(atom.symbol)


def _standard(case: Case, atom: Atom) -> Poly | None:
    if isinstance(atom, Sum) and (written := _as_integral(case, atom)) is not None:
        return case.rewrite(written, partial(_standard, case))
    if not isinstance(atom, Integral) or any(map(is_finite, atom.bound[0].args)):
        return None
    (index,), (body,) = case.opened(atom)
    parts = by_dependence(case.rewrite(body, partial(_standard, case)), index)
    if len(parts) != 1:
        return None
    ((monomial, scale),) = parts.items()
    value = _centred(case, index, monomial)
    return None if value is None else value * scale


def _at_entries(
    case: Case, poly: Poly, is_entry: Callable[[Atom], bool], value: Callable[[Poly], Poly]
) -> Poly:
    """With a value, of its subscript, for each entry of a vector."""
    return case.rewrite(poly, lambda atom: value(atom.args[-1]) if is_entry(atom) else None)


def _as_integral(case: Case, mean: Sum) -> Poly | None:
    """A mean that reads one normal variable."""
    indices, (body,) = case.opened(mean)
    weight = next((a for a in body.atoms if is_entry_of(a, WEIGHT) and a.args[0].index in indices), None)
    if (
        weight is None
        or list(body.terms.values()) != [1]
        or (weight, 1) not in (monomial := next(iter(body.terms)))
    ):
        return None
    outcome = weight.args[0].as_index()
    own, rest = in_and_out(tuple(factor for factor in monomial if factor[0] is not weight), outcome)
    read = [a for a in deep_atoms(term(own)) if isinstance(a, Entry) and a.args[:1] == (outcome.poly,)]
    others = [index for index in indices if index is not outcome]
    members = {(each.symbol, each.args[1 : 1 + len(each.symbol.params)]) for each in read}
    if len(members) != 1 or not _is_normal(read[0]) or any(outcome in index.free for index in others):
        return None
    ((symbol, params),) = members
    if not all(param.free <= body.free for param in params) or not symbol.distribution:
        return None
    env = {axis.var: param for axis, param in zip(symbol.params, params, strict=True)}
    centre, spread = (case.translate(arg, env) for arg in symbol.distribution.args)
    infinity = case.atoms.make(Inf).poly
    index = case.index(-infinity, infinity, body, *indices, real=True)
    if symbol.axes:
        if not gaussians.is_definite(case, spread):
            return None
        ends, density = centre.atoms[0].bound[0].args, gaussians.density(case, index, centre, spread)
        value = _at_entries(
            case,
            term(own),
            read.__contains__,
            lambda k: case.atoms.make(Component, index.poly, *ends, k).poly,
        )
    elif holds(case, spread, NONNEGATIVE):
        point, density = centre + case.power(spread, HALF) * index.poly, _standard_density(case, index)
        value = case.rewrite(term(own), lambda atom: point if atom in read else None)
    else:
        return None
    if outcome in value.free:
        return None
    return case.total(others, term(rest) * case.build(Integral, value * density, bound=(index,)))


def _standard_density(case: Case, index: Index) -> Poly:
    return case.power(case.atoms.make(Pi).poly * 2, -HALF) * exp(case, index.poly**2 * -HALF)


def _centred(case: Case, index: Index, monomial: Monomial) -> Poly | None:
    """The integral of a bell times the rest, around 0 and, where that can be done, with unit width."""
    if (found := bell_and_rest(case, index, monomial)) is None:
        return None
    exponent, rest = found[0], term(found[1])
    if (powers := coefficients(exponent, index)) is not None:
        mass, centre, variance = gaussians.of_scalar(case, powers)
        moved = case.substitute(rest, {index: centre + case.power(variance, HALF) * index.poly})
        return mass * _reduced(case, index, moved * _standard_density(case, index), MAX_STEIN)
    form = gaussians.quadratic(case, index, exponent)
    assert form
    row = case.index(*form.ends, term(monomial))
    column = case.index(*form.ends, term(monomial), row)
    spread = inverse(case, form.precision, row.poly, column.poly)
    noise: Poly = case.atoms.make(Component, index.poly, *form.ends, row.poly).poly
    if (scaled := _scaled(case, spread, row, column, noise)) is not None:
        noise, spread = scaled, compare(case, row.poly - column.poly, ZERO)
    density = gaussians.density(case, index, array(case, (row,), NOTHING), array(case, (row, column), spread))
    point = array(case, (row,), form.mean(case, row.poly) + noise)
    moved = _moved(case, index, rest, lambda k: entry_of(case, point, k))
    return form.mass(case) * _reduced(case, index, moved * density, MAX_STEIN)


def _scaled(case: Case, spread: Poly, row: Index, column: Index, noise: Poly) -> Poly | None:
    """Standard noise times a root of the covariance, if that is diagonal or is written `L @ L.T`."""
    matrix = array(case, (row, column), spread)
    width = of_diagonal(case, matrix, row.poly, row.poly, lambda entry: case.power(entry, HALF))
    if width is not None or list(spread.terms.values()) != [1]:
        return width and width * noise
    for inner, left, right in cuts(case, row, column, next(iter(spread.terms))):
        if inner.args == row.args and case.substitute(left, {row: column.poly}) == right:
            own = case.index(*row.args, left, noise, column)
            entries = case.substitute(left, {inner: own.poly}), case.substitute(noise, {row: own.poly})
            return case.total([own], entries[0] * entries[1])
    return None


def _moved(case: Case, index: Index, poly: Poly, value: Callable[[Poly], Poly]) -> Poly:
    return _at_entries(case, poly, gaussians.components(poly, index).__contains__, value)


def _reduced(case: Case, index: Index, body: Poly, rounds: int) -> Poly:
    """The integral of a body whose bell is around 0."""
    parts = by_dependence(body, index)
    if not all(is_arbitrary(index, own) or is_tamed(case, index, own) for own in parts):
        return case.build(Integral, body, bound=(index,))
    return add(scale * _by_stein(case, index, own, rounds) for own, scale in parts.items())


def _by_stein(case: Case, index: Index, monomial: Monomial, rounds: int) -> Poly:
    summed, flat = as_pattern(case, monomial, index) or ((), monomial)
    found = bell_and_rest(case, index, flat)
    factor = next(
        (
            a
            for a, n in flat
            if (a is index or isinstance(a, Component)) and index in a.free and is_natural(n)
        ),
        None,
    )
    if not (rounds and found and factor and is_smooth(case, term(flat), index)) or _is_curved(
        index, found[1]
    ):
        return _oriented(case, index, term(monomial))
    # The bell's slope along an entry is minus the bell, times that entry of `precision @ z`.
    exponent, bell = found[0], exp(case, found[0])
    rest = term((*found[1], (factor, -1)))
    if isinstance(factor, Component) and (form := gaussians.quadratic(case, index, exponent)):
        step = case.index(*index.args, term(flat), *summed, real=True)

        def nudged(k: Poly) -> Poly:
            entry = case.atoms.like(factor, *factor.args[:-1], k).poly
            return entry + step.poly * inverse(case, form.precision, factor.place, k)

        rate = case.substitute(slope(case, _moved(case, index, rest, nudged), step), {step: NOTHING})
        lowered = rate + rest * form.mean(case, factor.place)
    else:
        _, centre, variance = gaussians.of_scalar(case, coefficients(exponent, index) or {})
        lowered = slope(case, rest, index) * variance + rest * centre
    return case.total(summed, _reduced(case, index, lowered * bell, rounds - 1))


def _is_curved(index: Index, factors: Monomial) -> bool:
    """Whether a slope would bring out further powers of the variable."""
    inner = (arg for atom in deep_atoms(term(factors)) for arg in atom.args)
    return any((degree(arg, index) or 0) > 1 for arg in inner)


def _oriented(case: Case, index: Index, body: Poly) -> Poly:
    """The integral is the same with minus the variable for it, and one of the two is kept."""
    if entries := gaussians.components(body, index):
        mirrored = _moved(
            case, index, body, lambda k: -case.atoms.like(entries[0], *entries[0].args[:-1], k).poly
        )
    else:
        mirrored = case.substitute(body, {index: -index.poly})
    values = (case.build(Integral, each, bound=(index,)) for each in (body, mirrored))
    return min(values, key=lambda value: sorted((shape(atom), atom.serial) for atom in value.atoms))
