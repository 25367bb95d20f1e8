"""Shows that two normal forms are equal. Each pass offers what is 0 only if their difference is."""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.prove.algebra.atoms import Delta, Step
from derivcheck.prove.algebra.polynomials import Indices, Poly, deep_atoms
from derivcheck.prove.algebra.rings import equal
from derivcheck.prove.facts.case import Case
from derivcheck.prove.facts.guards import split_on_a_guard
from derivcheck.prove.normalize.residuals import simplified
from derivcheck.prove.tactics.expanding import expansions
from derivcheck.prove.tactics.reparameterising import reparameterised
from derivcheck.prove.tactics.solving import multiplied_through, with_solutions
from derivcheck.prove.tactics.telescoping import telescoped
from derivcheck.prove.tactics.unfolding import unfoldings
from derivcheck.prove.tactics.woodbury import other_forms

MAX_PASSES = 3


def are_equal(case: Case, left: Poly, right: Poly, axes: Indices) -> bool:
    if equal(left, right) or is_zero(case, left - right, axes):
        return True
    split_on_a_guard(case, left - right, deep=True)
    return False


def is_zero(case: Case, poly: Poly, axes: Indices, passes: int = MAX_PASSES) -> bool:
    """For all values of `axes`, which are its free indices."""
    if not (poly := _settled(case, poly)):
        return True
    start = len(case.lemmas)
    for lemma, others in _alternatives(case, poly, axes) if passes else ():
        if any(is_zero(case, other, axes, passes - 1) for other in others):
            case.rests_on(lemma)
            return True
        case.taken_lemmas(start)
    # Unfolding can go on meeting new cases for ever, so each form is tried before any is split.
    tried = []
    for other in unfoldings(case, poly) if passes == MAX_PASSES else ():
        tried.append(simplified(case, other))
        if not tried[-1]:
            break
    if tried and not tried[-1] or any(not _settled(case, other) for other in tried):
        case.rests_on("recursions")
        return True
    return False


def _settled(case: Case, poly: Poly) -> Poly:
    poly = simplified(case, poly)
    split_on_a_guard(case, *(atom.poly for atom in deep_atoms(poly) if isinstance(atom, (Delta, Step))))
    return poly


def _alternatives(case: Case, poly: Poly, axes: Indices) -> Iterator[tuple[str, Iterator[Poly]]]:
    """Each kind, with its lemma."""
    yield "solving", with_solutions(case, poly)
    yield "inverses", multiplied_through(case, poly, axes)
    yield "integrals", reparameterised(case, poly)
    yield "woodbury", other_forms(case, poly)
    yield "trigonometry", expansions(case, poly)
    yield "closed-sums", telescoped(case, poly)
