"""Bounds on conditional means. Each step yields gaps whose sign implies that of the given one.

`E(X^2) - E(E(X | Y)^2)` is the mean of `E(X^2 | Y) - E(X | Y)^2`. For each value of `Y` that is a
variance under some distribution, and so is at least 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivcheck.prove.algebra.atoms import Conditional, Entry
from derivcheck.prove.algebra.polynomials import Atom, Poly, deep_atoms
from derivcheck.prove.facts.case import Case
from derivcheck.prove.normalize.conditioning import closed, conditions, present_in
from derivcheck.prove.normalize.probability import weight_of
from derivcheck.prove.tactics.squares import summands
from derivcheck.terms import Distribution, Symbol


def by_conditioning(case: Case, gap: Poly) -> Iterator[Poly]:
    """A mean is at least 0 if its conditional mean always is."""
    has_some = any(isinstance(atom, Conditional) for atom in deep_atoms(gap))
    for outcome, body, rest in summands(case, gap) if has_some else ():
        for given in dict.fromkeys(given for _, given in conditions(case, body, outcome)):
            weight = weight_of(case, outcome)
            if all((weight.atom, 1) in monomial for monomial in body.terms):
                yield closed(case, outcome, body * case.power(weight, -1), given) + rest


def by_any_distribution(case: Case, gap: Poly) -> Iterator[Poly]:
    """With plain means of arbitrary variables for the means under one condition."""
    found = [atom for atom in deep_atoms(gap) if isinstance(atom, Conditional) and atom.free <= gap.free]
    plain = [atom for atom in found if present_in(case, atom) is not None and _is_innermost(atom)]
    for values in dict.fromkeys(atom.values for atom in plain):
        copies: dict[Symbol, Symbol] = {}
        means: dict[Atom, Poly] = {
            atom: _plain(case, atom, copies) for atom in plain if atom.values == values
        }
        yield case.rewrite(gap, means.get)


def _is_innermost(atom: Conditional) -> bool:
    return not any(isinstance(inner, Conditional) for inner in deep_atoms(*atom.args))


def _plain(case: Case, atom: Conditional, copies: dict[Symbol, Symbol]) -> Poly:
    """Nothing that is known of a symbol holds of its copy, and each condition has copies of its own."""
    (outcome,), (body, *_) = case.opened(atom)

    def copied(entry: Atom) -> Poly | None:
        if not (isinstance(entry, Entry) and entry.symbol.distribution and entry.args[0] == outcome.poly):
            return None
        copy = replace(
            entry.symbol, name=f"{entry.symbol.name} | {atom.values}", distribution=Distribution("any")
        )
        places = (case.rewrite(place, copied) for place in entry.args)
        return case.atoms.entry(copies.setdefault(entry.symbol, copy), *places).poly

    return case.total([outcome], case.rewrite(body, copied) * weight_of(case, outcome))
