"""Integrals, limits and series."""

from __future__ import annotations

from derivcheck.model.terms import Reduce
from derivcheck.prove.case import Case, Environment
from derivcheck.prove.polys import Atom, Poly


def evaluated(case: Case, kind: str, index: Atom, body: Poly) -> Poly:
    """The value, wherever there is one."""
    return case.bind(kind, None, (index,), body).poly


def converges(case: Case, term: Reduce, smoothly: bool, index: Atom, env: Environment) -> bool:
    """Whether it is shown to have a value; if `smoothly`, also that it may be differentiated inside."""
    return False
