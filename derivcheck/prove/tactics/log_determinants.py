"""The logarithm of a determinant is concave on definite matrices, and so lies below its tangents.

That at `T` is `log(det(S)) <= log(det(T)) + tr(inv(T) @ S) - n`. It shows that the divergence of two normal
distributions is at least 0.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.atoms import Det, Log
from derivcheck.prove.algebra.polynomials import Poly, deep_atoms
from derivcheck.prove.facts.case import NEGATIVE, POSITIVE, ZERO, Case
from derivcheck.prove.facts.guards import compare
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.definite import definiteness
from derivcheck.prove.normalize.elementary import log
from derivcheck.prove.normalize.matrices import array, determinant, entry_of, inverse


def by_tangents(case: Case, gap: Poly) -> Iterator[Poly]:
    """Smaller gaps, by the tangent at each other matrix whose determinant is taken, and at the identity."""
    for atom in gap.atoms:
        if not (isinstance(atom, Log) and isinstance(det := atom.argument.atom, Det)):
            continue
        line = gap.slope(atom)
        if not (line and holds(case, line[0], NEGATIVE) and definiteness(case, det.matrix) == POSITIVE):
            continue
        low, high = ends = det.matrix.atoms[0].bound[0].args
        row = case.index(*ends, gap)
        column = case.index(*ends, gap, row)
        others = [
            a.matrix for a in deep_atoms(gap) if isinstance(a, Det) and a is not det and a.free <= gap.free
        ]
        for point in (*others, array(case, (row, column), compare(case, row.poly - column.poly, ZERO))):
            if point.atoms[0].bound[0].args == ends and definiteness(case, point) == POSITIVE:
                entry = inverse(case, point, row.poly, column.poly) * entry_of(
                    case, det.matrix, column.poly, row.poly
                )
                tangent = (
                    log(case, determinant(case, point)) + case.total((row, column), entry) - (high - low + 1)
                )
                yield line[0] * tangent + line[1]
