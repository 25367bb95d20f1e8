"""Whether a proof would stand if names that were only inferred depended on the variable.

In notes, the `e` of `argmin(e^2 + w^2, w)` may be a residual. As a constant it would drop out, slips and all.
"""

from __future__ import annotations

import re
from dataclasses import replace

from derivcheck import terms as t
from derivcheck.judge.variation import ordering
from derivcheck.judge.variation.reduction import Judge, Reduction
from derivcheck.terms import Symbol, Term
from derivcheck.terms.claims import Varied
from derivcheck.terms.variation import summands

# The usual names of hyperparameters, counts and data, of which a posterior drops whole factors.
_GIVEN = re.compile(r"(?:[abnNxy]|alpha|beta|gamma|theta|kappa|nu|tau|sigma|Sigma)(?:_(?!hat)\w+)?|\w+_0")


def is_robust(claim: Varied, judge: Judge) -> bool:
    """It must also hold as those real names vary that stand only in parts without the variable."""
    if claim.kind in ("optima", "law"):
        return True
    reduction = Reduction(claim, judge)
    beside = set().union(*(_beside_variables(reduction, each) for each in claim.objectives))
    free = (each for each in t.symbols_of(*claim.objectives) if each.domain == "real" and not each.clauses)
    loose = tuple(each for each in free if each not in beside)
    if claim.kind == "propto":
        loose = tuple(each for each in loose if not _GIVEN.fullmatch(each.name))
    if not loose or claim.kind == "optimiser":
        return not loose
    wider = Reduction(replace(claim, variables=claim.variables + loose), judge)
    if claim.kind == "optimisers":
        return (found := ordering.compared(wider)) is not None and found.verdict == "proved"
    a, b = claim.objectives
    if claim.kind == "const":
        return wider.proof(wider.stating(wider.change(a), "=", wider.change(b))) is not None
    return (
        wider.proof(wider.stating(t.Mul((a, wider.change(b))), "=", t.Mul((b, wider.change(a))))) is not None
    )


def _beside_variables(reduction: Reduction, objective: Term) -> set[Symbol]:
    """The symbols that stand in a term with the variables, on every scale."""
    if not reduction.moves(objective):
        return set()
    scales = [each.objective for each in reduction.scales(objective)]
    scales += [t.Apply("log", objective)] * (reduction.claim.kind == "propto")
    found = ([part for pair in summands(each, reduction.variables) for part in pair] for each in scales)
    return set.intersection(*(set(t.symbols_of(*parts)) for parts in found))
