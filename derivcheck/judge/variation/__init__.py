"""Judges `propto`, `+ const` and steps about `argmax`, by reducing each to ordinary claims.

`argmax(exp(-f/2), w) = argmin(f, w)` holds since the left objective rises with `-f/2`, which changes between
any two points by a positive multiple of the change in `-f`.

`reduction` states and proves those claims, `ordering` compares two objectives, and `stationary` finds optima.
`distributed` judges `~`. `hidden` is the further care that `scan` takes.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from derivcheck import terms as t
from derivcheck.judge.variation import distributed, ordering, stationary
from derivcheck.judge.variation.reduction import Judge, Reduction, seems_true
from derivcheck.judge.verdicts import joined, resting_on, unknown
from derivcheck.results import Judgement
from derivcheck.terms.claims import Varied


def judged(claim: Varied, judge: Judge) -> Judgement:
    if claim.kind == "law":
        return distributed.judged(claim, judge)
    reduction = Reduction(claim, judge)
    match claim.kind:
        case "optimisers":
            found = ordering.compared(reduction)
            if not (found or is_plausible(claim)):
                found = stationary.apart(reduction)
            message = "the objectives were not shown to rise and fall together, nor their optima to differ"
            found = found or unknown("unproved", message)
        case "optima":
            found = ordering.equal(reduction) or unknown(
                "unproved", "the objectives were not shown to be equal"
            )
        case "optimiser":
            found = stationary.only_optimiser(reduction)
        case _:
            found = _same_at_two_points(reduction)
    if found.verdict == "refuted" and claim.is_restricted:
        return unknown("unproved", "this fails if the variable takes all its declared values, but it may not")
    found = resting_on(found, "proportion" if claim.kind in ("propto", "const") else "optima")
    return replace(found, provided=tuple(dict.fromkeys(map(reduction.unprimed, found.provided))))


@lru_cache(maxsize=16)  # a scan asks of each step several times
def is_plausible(claim: Varied) -> bool:
    """Whether a proof is worth looking for, going by a few points."""
    if claim.kind == "law":
        return all(map(seems_true, distributed.Comparison(claim).first_moments().values()))
    if claim.kind != "optimisers":
        return seems_true(claim)
    reduction = Reduction(claim, lambda _: Judgement("unknown"))
    return ordering.seem_equal(reduction) or next(ordering.alike(reduction), None) is not None


def _same_at_two_points(reduction: Reduction) -> Judgement:
    claim, stating = reduction.claim, reduction.stating
    found = reduction.judge(claim.plain)
    if found.diagnostic == "false":
        what = "ratio" if claim.kind == "propto" else "difference"
        names = ", ".join(f"`{each.name}`" for each in claim.variables)
        return replace(found, message=f"the {what} of the two sides changes with {names}")
    if claim.kind == "const" or not found.holds:
        return found
    a, b = claim.objectives
    ours, theirs = (t.Mul((side, t.Pow(side, t.MINUS_ONE))) for side in (a, b))
    nonzero = reduction.proof(stating(a, ">", t.ZERO), stating(b, ">", t.ZERO, a)) or reduction.proof(
        stating(ours, "=", theirs), stating(theirs, "=", ours, t.Add((theirs, a)))
    )
    return joined([found, nonzero]) if nonzero else unknown("unproved", "it may be that one side alone is 0")
