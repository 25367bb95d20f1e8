"""A normal form as a function of one of its atoms: its powers, its derivative, and where it is smooth."""

from __future__ import annotations

from derivcheck.certify.slopes import slope_of
from derivcheck.prove.algebra.atoms import (
    Alternating,
    Apply,
    Array,
    Call,
    Component,
    Det,
    Exp,
    Function,
    Group,
    Inverse,
    Sum,
)
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    GiveUp,
    Index,
    Monomial,
    Number,
    Poly,
    add,
    by_dependence,
    deep_atoms,
    term,
)
from derivcheck.prove.facts.case import POSITIVE, Case, Undefined
from derivcheck.prove.facts.guards import demands, is_safe
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.matrices import inverse, subscripts
from derivcheck.terms import Var

SMOOTH = (Index, Component, Function, Group, Call, Sum, Array, Det, Inverse)
_ARGUMENT = Var("x")


def coefficients(poly: Poly, index: Index) -> dict[Number, Poly] | None:
    """By power of the index, if it stands nowhere else."""
    parts = by_dependence(poly, index)
    if any(atom is not index for own in parts for atom, _ in own):
        return None
    return {own[0][1] if own else 0: scalar for own, scalar in parts.items()}


def exponent_and_rest(monomial: Monomial) -> tuple[Poly, Monomial]:
    """The monomial as exp(exponent) times the rest."""
    exponent = add(atom.argument * power for atom, power in monomial if isinstance(atom, Exp))
    return exponent, tuple(factor for factor in monomial if not isinstance(factor[0], Exp))


def is_bounded(atom: Atom, power: Number) -> bool:
    return power > 0 and (
        isinstance(atom, Alternating) or isinstance(atom, Apply) and atom.primitive.bound is not None
    )


def is_smooth_form(poly: Poly, index: Index) -> bool:
    """Whether it is smooth in the index wherever it is defined and no root is 0."""
    return all(
        isinstance(atom, SMOOTH)
        and not (isinstance(atom, Apply) and atom.primitive.domain == "no pole")
        and not (isinstance(atom, Array) and len(atom.bound) > 2)
        for atom in deep_atoms(poly)
        if index in atom.free
    )


def roots_in(poly: Poly, index: Index) -> list[Atom]:
    parts = (poly, *(arg for atom in deep_atoms(poly) if index in atom.free for arg in atom.args))
    factors = (factor for part in parts for monomial in part.terms for factor in monomial)
    return list({atom: None for atom, power in factors if power.denominator > 1 and index in atom.free})


def is_smooth(case: Case, poly: Poly, index: Index) -> bool:
    """Throughout the range of the index."""
    roots = (holds(case, atom.poly, POSITIVE) for atom in roots_in(poly, index))
    return is_smooth_form(poly, index) and is_safe(case, poly) and all(roots)


def value_at(case: Case, poly: Poly, index: Index, point: Poly) -> Poly | None:
    """The value at a point that may be outside the range, if each atom is defined there by itself."""
    try:
        for part in (poly, *(arg for atom in deep_atoms(poly) if index in atom.free for arg in atom.args)):
            factors = {
                factor: None for monomial in part.terms for factor in monomial if index in factor[0].free
            }
            if not all(_is_defined_at(case, factor, index, point) for factor in factors):
                return None
        return case.substitute(poly, {index: point})
    except Undefined:
        return None


def _is_defined_at(case: Case, factor: tuple[Atom, Number], index: Index, point: Poly) -> bool:
    """Asked before anything is rebuilt, since a rule may simplify what has no value."""
    return all(holds(case, case.substitute(p, {index: point}), signs) for p, signs in demands(case, *factor))


def slope(case: Case, poly: Poly, index: Index) -> Poly:
    """The derivative by a real index, where the polynomial is smooth."""
    inner = {atom: _slope(case, atom, index) for atom in poly.atoms if index in atom.free}
    return add(
        term((*monomial, (atom, -1)), weight * power) * inner[atom]
        for monomial, weight in poly.terms.items()
        for atom, power in monomial
        if atom in inner
    )


def _slope(case: Case, atom: Atom, index: Index) -> Poly:
    if atom is index:
        return ONE
    match atom:
        case Group():
            return slope(case, atom.argument, index)
        case Function() if formula := slope_of(atom.name, _ARGUMENT):
            outer = case.translate(formula, {_ARGUMENT: atom.argument})
            return outer * slope(case, atom.argument, index)
        case Call():
            count = len(atom.symbol.params)
            moved = ((place - count, arg) for place, arg in enumerate(atom.args[:-1]) if index in arg.free)
            return add(_through(case, atom, place, arg, index) for place, arg in moved)
        case Sum() if all(index not in bound.free for bound in atom.bound):
            return case.total(atom.bound, slope(case, atom.body, index))
        case Det() | Inverse():
            matrix = atom.matrix
            (row, column), (body,) = case.opened(matrix.atoms[0], atom)
            if isinstance(atom, Det):
                outer = atom.poly * inverse(case, matrix, column.poly, row.poly)
            else:
                first, last = subscripts(atom.args)
                outer = -inverse(case, matrix, first, row.poly) * inverse(case, matrix, column.poly, last)
            return case.total((row, column), outer * slope(case, body, index))
    raise GiveUp("there is no rule for a derivative that it needs")


def _through(case: Case, call: Call, place: int, argument: Poly, index: Index) -> Poly:
    """The share of one argument in the slope of an arbitrary function."""
    indices, (entry,) = (
        case.opened(argument.atom, call) if isinstance(argument.atom, Array) else ((), (argument,))
    )
    outer = derived_call(case, call, place, 1, *(each.poly for each in indices))
    return case.total(indices, outer * slope(case, entry, index))


def derived_call(case: Case, call: Call, place: int, times: int, *entry: Poly) -> Poly:
    """An arbitrary function, differentiated so many more times by one entry of an argument."""
    return case.rebuild(call, (), (*call.args[:-1], call.order + case.atoms.slot(place, *entry).poly * times))
