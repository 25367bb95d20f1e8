"""Orders that do not depend on the names of indices, so that renaming leaves a normal form alone.

They only choose among equal forms: a poor choice can lose a proof, and cannot make one.
"""

from __future__ import annotations

from collections.abc import Mapping
from zlib import crc32

from derivcheck.prove.algebra.atoms import Array, Guard
from derivcheck.prove.algebra.polynomials import Atom, Index, Indices, Monomial, Poly

Colours = Mapping[Index, int]
_UNCOLOURED: Colours = {}


def _label(atom: Atom) -> int:
    if "label" not in atom.cache:
        kind = type(atom).__name__.lower()
        atom.cache["label"] = crc32((kind if isinstance(atom, Index) else f"{kind} {atom.title}").encode())
    label: int = atom.cache["label"]
    return label


def shape(atom: Atom, colours: Colours = _UNCOLOURED) -> int:
    """A hash of the structure, in which indices differ by their colours alone."""
    if not atom.free:
        return atom.serial
    if atom.free.isdisjoint(colours):
        if "shape" not in atom.cache:
            atom.cache["shape"] = _shape(atom, {})
        known: int = atom.cache["shape"]
        return known
    if isinstance(atom, Index) and len(atom.free) == 1:
        return hash((shape(atom), colours[atom])) if colours[atom] else shape(atom)
    return _shape(atom, colours)


def _shape(atom: Atom, colours: Colours) -> int:
    if isinstance(atom, Guard):  # Their orientation goes by names.
        return hash((_label(atom), *sorted(shape(inner, colours) for inner in atom.argument.atoms)))
    if atom.bound:
        places = {index: place * (isinstance(atom, Array)) for place, index in enumerate(atom.bound, 1)}
        colours = {index: colour for index, colour in {**colours, **places}.items() if colour}
    return hash(
        (
            _label(atom),
            colours.get(atom, 0) if isinstance(atom, Index) else 0,
            *[poly_shape(arg, colours) for arg in atom.args],
        )
    )


def _number(value: object) -> int:
    # hash(-1) equals hash(-2).
    return hash(value) * 2 + (value == -1)


def monomial_shape(monomial: Monomial, colours: Colours = _UNCOLOURED) -> int:
    return hash(tuple(sorted([(shape(atom, colours), 2 * _number(power)) for atom, power in monomial])))


def poly_shape(poly: Poly, colours: Colours = _UNCOLOURED) -> int:
    if atom := poly.atom:
        return shape(atom, colours)
    if not poly.atoms:
        return _number(poly.offset)
    return hash(tuple(sorted([(monomial_shape(m, colours), 2 * _number(w)) for m, w in poly.terms.items()])))


def leading(poly: Poly) -> Monomial:
    """The monomial whose coefficient is made 1, or positive."""
    return max(poly.terms, key=lambda m: (len(m), monomial_shape(m), [(a.serial, e) for a, e in m]))


def canonical_order(indices: Indices, monomial: Monomial) -> Indices:
    """Order the indices by their places in the monomial: colour refinement, then break one tie and repeat."""
    if len(indices) == 1:
        return indices
    colours = {index: index.serial + 1 for atom, _ in monomial for index in atom.free}
    colours |= dict.fromkeys(indices, -3)
    holders = {index: [factor for factor in monomial if index in factor[0].free] for index in indices}

    def refined(index: Index) -> int:
        marked = {**colours, index: -5}
        return hash((colours[index], shape(index, marked), monomial_shape(tuple(holders[index]), marked)))

    classes = 1
    while classes < len(indices):
        colours |= {index: refined(index) for index in indices}
        found = [colours[index] for index in indices]
        if len(set(found)) <= classes:
            tied = min(
                (index for index in indices if found.count(colours[index]) > 1), key=colours.__getitem__
            )
            colours[tied] += 1
        classes = len({colours[index] for index in indices})
    return tuple(sorted(indices, key=colours.__getitem__))
