"""Signs of sums, quadratic forms and determinants: sums of squares, and positive definite matrices."""

from __future__ import annotations

from typing import TypeGuard

from derivcheck.prove.algebra.atoms import Entry, Inverse, Sum
from derivcheck.prove.algebra.polynomials import (
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    by_dependence,
    in_and_out,
    term,
    without,
)
from derivcheck.prove.facts.case import ANY, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Case, memoised
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.facts.rewriting import as_pattern, components
from derivcheck.prove.facts.signs import holds, sign
from derivcheck.prove.normalize.matrices import subscripts, transposed
from derivcheck.terms import Symbol

# Stands for any vector, in the test of a quadratic form.
_PROBE = Symbol("v")


def sign_of_sum(case: Case, atom: Sum) -> int:
    """From its terms, or as a sum of squares, or as a quadratic form."""
    signs, body = ANY, sign(case, atom.body)
    if body & NONZERO != NONZERO:
        nonempty = all(holds(case, index.high - index.low, NONNEGATIVE) for index in atom.bound)
        signs = body if nonempty else body | ZERO
        if signs == NONNEGATIVE and len(atom.bound) == 1 and nonempty:
            ends = (case.substitute(atom.body, {atom.bound[0]: end}) for end in atom.bound[0].args)
            signs = POSITIVE if any(holds(case, end, POSITIVE) for end in ends) else signs
    elif len(atom.bound) > 1 and (pattern := as_pattern(case, ((atom, 1),))) and _is_square(case, *pattern):
        signs = NONNEGATIVE
    return signs


def _is_square(case: Case, indices: Indices, monomial: Monomial) -> bool:
    """Whether it is a weighted sum of squares: across a positive definite matrix, or for fixed indices."""
    for atom, power in monomial:
        if power == 1 and (pair := definite_pair(case, atom, indices)):
            inner = [index for index in indices if index not in pair]
            if atom.free.isdisjoint(inner):
                rest = case.total(inner, without(monomial, atom))
                if _is_outer_square(case, rest, *pair):
                    return True
    kept_choices = [(a, b) for place, a in enumerate(indices) for b in indices[place:]]
    for kept in kept_choices:
        inner = [index for index in indices if index not in kept]
        closed = all(index.free.isdisjoint(inner) for index in kept)
        splits = closed and len(components(inner, monomial)) > 1
        if splits and holds(case, case.total(inner, term(monomial)), NONNEGATIVE):
            return True
    return False


def definite_pair(case: Case, atom: Atom, indices: Indices) -> tuple[Index, Index] | None:
    """The two summed indices that run over a positive definite matrix, if the atom is its entry."""
    if not _is_definite_entry(atom, case):
        return None
    one, other = (place.index for place in subscripts(atom.args))
    if one not in indices or other not in indices or one is other or one.args != other.args:
        return None
    in_ranges = any(not end.free.isdisjoint((one, other)) for index in indices for end in index.args)
    return (one, other) if _spans(case, atom, one) and not in_ranges else None


def _is_outer_square(case: Case, poly: Poly, one: Index, other: Index) -> bool:
    if len(poly.terms) != 1:
        return False
    ((monomial, weight),) = poly.terms.items()
    first, rest = in_and_out(monomial, one)
    second, scalar = in_and_out(rest, other)
    mirrored = other not in term(first).free and case.substitute(term(first), {one: other.poly}) == term(
        second
    )
    return mirrored and holds(case, term(scalar, weight), NONNEGATIVE)


def _is_definite_entry(atom: Atom, case: Case) -> TypeGuard[Entry | Inverse]:
    if isinstance(atom, Entry):
        return atom.symbol.domain == "posdef"
    return isinstance(atom, Inverse) and len(atom.args) == 2 and definiteness(case, atom.matrix) != ANY


def _spans(case: Case, atom: Entry | Inverse, index: Index) -> bool:
    """Whether an index stays within the matrix of a definite entry, and does not choose the matrix."""
    places = subscripts(atom.args)
    if not all(arg.free.isdisjoint(place.atoms) for arg in atom.args[:-1] for place in places):
        return False
    return _in_matrix(case, atom, index.poly)


def _in_matrix(case: Case, atom: Entry | Inverse, place: Poly) -> bool:
    if isinstance(atom, Inverse):
        low, high = atom.matrix.atoms[0].bound[0].args
    else:
        params = {axis.var: arg for axis, arg in zip(atom.symbol.params, atom.args, strict=False)}
        low, high = (
            case.translate(end, params) for end in (atom.symbol.axes[0].low, atom.symbol.axes[0].high)
        )
    return holds(case, place - low, NONNEGATIVE) and holds(case, high - place, NONNEGATIVE)


def sign_of_matrix_entry(case: Case, atom: Atom) -> int:
    """The diagonal of a positive definite matrix is positive."""
    row, column = subscripts(atom.args)
    return (
        POSITIVE if row == column and _is_definite_entry(atom, case) and _in_matrix(case, atom, row) else ANY
    )


@memoised
def definiteness(case: Case, matrix: Poly) -> int:
    """POSITIVE for a positive definite matrix, NONNEGATIVE for a semidefinite one, else ANY."""
    if transposed(case, matrix) != matrix:
        return ANY
    (row, column), (body,) = case.opened(matrix.atoms[0])
    probe = case.atoms.entry(_PROBE, row.poly).poly * case.atoms.entry(_PROBE, column.poly).poly
    delta, strict = compare(case, row.poly - column.poly, ZERO), False
    for own, scale in by_dependence(body, row, column).items():
        part, atom = term(own) * scale, term(own).atom
        if not holds(case, case.total((row, column), part * probe), NONNEGATIVE):
            return ANY
        if delta.atom in part.atoms:
            strict |= holds(case, case.substitute(part, {column: row.poly}), POSITIVE)
        elif (
            atom and _is_definite_entry(atom, case) and set(subscripts(atom.args)) == {row.poly, column.poly}
        ):
            strict |= holds(case, scale, POSITIVE) and _spans(case, atom, row)
    return POSITIVE if strict else NONNEGATIVE
