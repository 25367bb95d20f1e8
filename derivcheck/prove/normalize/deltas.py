"""Uses a Kronecker delta in the factors beside it: `ind(i == j) * x[j]` is `ind(i == j) * x[i]`."""

from __future__ import annotations

from derivcheck.prove.algebra.atoms import Delta, Entry
from derivcheck.prove.algebra.polynomials import Atom, Index, Monomial, Poly, deep_atoms, without
from derivcheck.prove.facts.case import Case, Undefined
from derivcheck.prove.facts.guards import is_safe
from derivcheck.prove.normalize.ranges import unit_slope


def replaced(case: Case, poly: Poly, old: Atom, new: Poly) -> Poly:
    """With one atom replaced. Its indices, and the value's, are free ones: no binder captures them."""
    if isinstance(old, Index):
        return case.substitute(poly, {old: new})
    names = {index.name for index in old.free | new.free}

    def change(atom: Atom) -> Poly | None:
        if atom is old or not old.free <= atom.free:
            return new if atom is old else atom.poly
        if all(index.name not in names for index in atom.bound):
            return None
        bound, args = case.opened(atom, old, new)
        indices = tuple(replaced(case, index.poly, old, new).as_index() for index in bound)
        return case.rebuild(atom, indices, tuple(replaced(case, a, old, new) for a in args))

    return case.rewrite(poly, change)


def beside_deltas(case: Case, monomial: Monomial) -> Poly | None:
    """An equal polynomial in which one delta has been used, if any can be."""
    for delta in (atom for atom, _ in monomial if isinstance(atom, Delta)):
        sides = [atom for atom in delta.argument.atoms if atom.free and isinstance(atom, (Index, Entry))]
        old = max(sides, key=lambda atom: (isinstance(atom, Entry), atom.depth, atom.serial), default=None)
        rest = without(monomial, delta)
        if old is None or (line := unit_slope(delta.argument, old)) is None or old not in deep_atoms(rest):
            continue
        try:
            moved = replaced(case, rest, old, line[1] * -line[0]) if old not in deep_atoms(line[1]) else rest
        except Undefined:
            continue
        if moved != rest and is_safe(case, moved):
            return moved * delta.poly
    return None
