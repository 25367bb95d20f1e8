"""Woodbury's identity and the determinant lemma, for an inverse or determinant inside a difference.

With M = A + U V and A invertible, multiplying out shows inv(M) = inv(A) - inv(A) U inv(C) V inv(A)
and det(M) = det(A) det(C), where C = I + V inv(A) U.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from derivcheck.prove.algebra.atoms import Det, Inverse
from derivcheck.prove.algebra.polynomials import ONE, Atom, Poly, by_dependence, deep_atoms, in_and_out, term
from derivcheck.prove.facts.case import NONZERO, ZERO, Case
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.matrices import (
    array,
    cuts,
    determinant,
    entry_of,
    inverse,
    inverse_count,
    subscripts,
    transposed,
)
from derivcheck.prove.normalize.residuals import simplified


@dataclass(frozen=True)
class _Update:
    base: Poly
    left: Poly
    right: Poly
    small: Poly


def _axes(matrix: Poly) -> list[tuple[Poly, ...]]:
    return [index.args for index in matrix.atoms[0].bound]


def _times(case: Case, first: Poly, *others: Poly) -> Poly:
    for other in others:
        row = case.index(*_axes(first)[0], first, other)
        inner = case.index(*_axes(first)[1], first, other, row)
        column = case.index(*_axes(other)[1], first, other, row, inner)
        body = entry_of(case, first, row.poly, inner.poly) * entry_of(case, other, inner.poly, column.poly)
        first = array(case, (row, column), case.total([inner], body))
    return first


def _square(case: Case, like: Poly, entry: Callable[[Poly, Poly], Poly]) -> Poly:
    row = case.index(*_axes(like)[0], like)
    column = case.index(*_axes(like)[0], like, row)
    return array(case, (row, column), entry(row.poly, column.poly))


def _inverse(case: Case, matrix: Poly) -> Poly:
    return _square(case, matrix, partial(inverse, case, matrix))


def _is_invertible(case: Case, matrix: Poly) -> bool:
    return bool(matrix.atoms[0].args[0]) and holds(case, determinant(case, matrix), NONZERO)


def _updates(case: Case, matrix: Poly) -> Iterator[_Update]:
    (row, column), (body,) = case.opened(matrix.atoms[0])
    for own, scale in by_dependence(body, row, column).items():
        base = array(case, (row, column), body - term(own) * scale)
        if not _is_invertible(case, base):
            continue
        found = list(cuts(case, row, column, own))
        first, second = in_and_out(own, column)[::-1]
        if row not in term(second).free:
            found.append((case.index(ONE, ONE, matrix, row, column), term(first), term(second)))
        for inner, one, other in found:
            left, right = array(case, (row, inner), one * scale), array(case, (inner, column), other)
            pair, (middle,) = case.opened(_times(case, right, _inverse(case, base), left).atoms[0])
            small = array(case, pair, middle + compare(case, pair[0].poly - pair[1].poly, ZERO))
            yield _Update(base, left, right, small)


def _clearings(case: Case, matrix: Poly) -> Iterator[tuple[Poly, Poly, int]]:
    """N M (way 1) or M N (way -1), with N, where that takes the inverse of N out of M."""
    inner = [atom.matrix for atom in deep_atoms(matrix) if isinstance(atom, Inverse) and not atom.matrix.free]
    for factor in dict.fromkeys(side for own in inner for side in (own, transposed(case, own))):
        for way in (1, -1) if _axes(factor) == _axes(matrix) and _is_invertible(case, factor) else ():
            cleared = _times(case, *(factor, matrix)[::way])
            if inverse_count(cleared.atoms[0].args[0]) < inverse_count(matrix.atoms[0].args[0]):
                yield cleared, factor, way


def _cleared(case: Case, matrix: Poly) -> Iterator[Poly]:
    """The inverse, as inv(N M) N or N inv(M N)."""
    for cleared, factor, way in _clearings(case, matrix):
        for value in (_inverse(case, cleared), *_cleared(case, cleared)):
            yield _times(case, *(value, factor)[::way])


def _plain_determinant(case: Case, matrix: Poly) -> Poly:
    """With as few inverses in it as can be."""
    for cleared, factor, _ in _clearings(case, matrix):
        return _plain_determinant(case, cleared) * case.power(determinant(case, factor), -1)
    return determinant(case, matrix)


def _plain_inverses(case: Case, matrix: Poly) -> list[Poly]:
    return sorted(_cleared(case, matrix), key=lambda value: value.atoms[0].depth)


def _determinant_after(case: Case, update: _Update) -> Poly:
    return determinant(case, update.base) * _plain_determinant(case, update.small)


def _inverse_after(case: Case, update: _Update, of_small: Poly) -> Poly:
    base = _inverse(case, update.base)
    change = _times(case, base, update.left, of_small, update.right, base)
    pair, (body,) = case.opened(base.atoms[0])
    return array(case, pair, body - entry_of(case, change, pair[0].poly, pair[1].poly))


def _determinants(case: Case, matrix: Poly) -> Iterator[Poly]:
    if any(_clearings(case, matrix)):
        yield _plain_determinant(case, matrix)
    yield from (_determinant_after(case, update) for update in _updates(case, matrix))


def _inverses(case: Case, matrix: Poly) -> Iterator[Poly]:
    yield from _plain_inverses(case, matrix)[:2]
    for update in _updates(case, matrix):
        yield _inverse_after(case, update, _inverse(case, update.small))


def _replaced(case: Case, poly: Poly, matrix: Poly, det: Poly | None, inv: Poly | None) -> Poly:
    def value(atom: Atom) -> Poly | None:
        if not isinstance(atom, (Det, Inverse)) or atom.matrix != matrix:
            return None
        return det if isinstance(atom, Det) else inv and entry_of(case, inv, *subscripts(atom.args))

    return case.rewrite(poly, value)


def _matrices(poly: Poly, kind: type[Det | Inverse]) -> list[Poly]:
    return list(dict.fromkeys(atom.matrix for atom in deep_atoms(poly) if isinstance(atom, kind)))


def _in_densities(case: Case, poly: Poly) -> Iterator[Poly]:
    """Equal polynomials, each with both the inverse and the determinant of one matrix rewritten."""
    both = [matrix for matrix in _matrices(poly, Inverse) if matrix in _matrices(poly, Det)]
    for matrix in sorted(both, key=lambda matrix: -matrix.atoms[0].depth):
        for update in _updates(case, matrix) if _is_invertible(case, matrix) else ():
            for small in _plain_inverses(case, update.small)[:2] or [_inverse(case, update.small)]:
                values = _determinant_after(case, update), _inverse_after(case, update, small)
                yield _replaced(case, poly, matrix, *values)


def other_forms(case: Case, poly: Poly) -> Iterator[Poly]:
    """Equal polynomials, each with the inverse or determinant of one matrix rewritten."""
    # To search on from each of these would cost more than it finds.
    yield from (other for other in _in_densities(case, poly) if not simplified(case, other))
    for matrix in _matrices(poly, Det):
        yield from (_replaced(case, poly, matrix, value, None) for value in _determinants(case, matrix))
    for matrix in _matrices(poly, Inverse):
        for value in _inverses(case, matrix) if _is_invertible(case, matrix) else ():
            yield _replaced(case, poly, matrix, None, value)
