"""Finds optima as the points where the gradient of a concave objective is 0.

`argmax(-(w - a)^2, w) = a` holds since the slope at `a` is 0, and the slope falls everywhere.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

from derivcheck import terms as t
from derivcheck.judge.variation.reduction import Reduction, Scale, seems_true
from derivcheck.judge.verdicts import joined, unknown
from derivcheck.results import Judgement
from derivcheck.terms import Array, Symbol, Term
from derivcheck.terms.claims import Assumption, Claim, Relation
from derivcheck.terms.conventions import NO_VALUE
from derivcheck.terms.variation import TWO, is_affine, renewed, summands

_STATIONARY = "the gradient is 0"
_KINKED = ("abs", "sign", "max", "min")
_OPEN_DOMAINS: dict[str, tuple[tuple[Relation, Term], ...]] = {
    "real": (),
    "positive": ((">", t.ZERO),),
    "probability": ((">", t.ZERO), ("<", t.ONE)),
}


def apart(reduction: Reduction) -> Judgement | None:
    """A maximum of one objective at which the other still rises."""
    for ours, theirs in permutations(reduction.claim.objectives) if _is_open(reduction) else ():
        for scale in reduction.scales(ours):
            if _concavity(reduction, scale, ours):
                slope = _gradient(theirs, reduction.variables[0])
                claim = _where_stationary(reduction, scale.objective, slope, Array(slope.axes, t.ZERO))
                message = "at an optimum of one objective, the other's gradient is not 0"
                if found := reduction.refutation(claim, message):
                    return found
    return None


def only_optimiser(reduction: Reduction) -> Judgement:
    claim = reduction.claim
    if not _is_open(reduction):
        return unknown("unproved", "a value is checked only for an optimum with no constraint")
    (objective,), (variable,), point = claim.objectives, claim.variables, claim.first
    flat = reduction.judge(claim.plain)
    if flat.diagnostic == "false":
        return replace(flat, message="the objective's gradient is not 0 at this value")
    inside = [
        replace(claim.plain, relation=sign, left=point, right=Array(point.axes, end))
        for sign, end in _OPEN_DOMAINS[variable.domain]
    ]
    for scale in reduction.scales(objective) if flat.verdict == "proved" else ():
        if concave := _concavity(reduction, scale, objective):
            if variable.axes:
                whole = Array(point.axes, _entry(variable, point.axes))
                only = replace(_where_stationary(reduction, scale.objective, whole, point), first=point)
            else:
                only = reduction.stating(_curvature(scale.objective, variable), "<", t.ZERO, point.body)
            if (found := reduction.proof(*inside, only)) and not reduction.gaps(found):
                found = joined([flat, concave, found])
                return replace(found, assumed=tuple(each for each in found.assumed if each != _STATIONARY))
    return unknown("unproved", "this value was not shown to be the only optimum")


def _is_open(reduction: Reduction) -> bool:
    """Whether one variable ranges over an open, convex set, so that an optimum is a stationary point."""
    claim, (variable, *others) = reduction.claim, reduction.variables
    is_bounded = claim.is_restricted or reduction.moves(*(each.condition for each in claim.assumptions))
    is_simple = not others and variable.domain in _OPEN_DOMAINS
    return is_simple and not is_bounded and all(map(reduction.moves, claim.objectives))


def _entry(variable: Symbol, axes: tuple[t.Axis, ...]) -> t.Ref:
    return t.Ref(variable, (), tuple(axis.var for axis in axes))


def _gradient(objective: Term, variable: Symbol) -> Array:
    return renewed(Array(variable.axes, t.Diff(objective, _entry(variable, variable.axes), False)))


def _curvature(objective: Term, variable: Symbol) -> Term:
    return _gradient(_gradient(objective, variable).body, variable).body


def _where_stationary(reduction: Reduction, objective: Term, left: Array, right: Array) -> Claim:
    slope = _gradient(objective, reduction.variables[0])
    condition: Term = t.Compare("=", slope.body, t.ZERO)
    for axis in reversed(slope.axes):
        condition = t.Reduce("all", axis, condition)
    assumed = (*reduction.assumptions, Assumption(_STATIONARY, condition))
    return Claim("=", left, right, left, assumed, reduction.claim.independences)


def _concavity(reduction: Reduction, scale: Scale, objective: Term) -> Judgement | None:
    """A proof that the objective has a value everywhere, and that on this scale it is smooth and concave."""
    stating, variables = reduction.stating, reduction.variables
    parts = t.subterms(scale.objective)
    # The support of a density is a branch that may be taken throughout.
    tests = [part.condition for part in parts if isinstance(part, t.If) and part.otherwise is not NO_VALUE]
    tests = list(filter(reduction.moves, tests))
    if any(test.free for test in tests) or any(_is_kinked(part) and reduction.moves(part) for part in parts):
        return None
    claims = [stating(t.ZERO, "=", t.Mul((t.ZERO, objective)), reduction.somewhere(objective))]
    claims += [stating(t.If(test, t.ONE, t.ZERO), "=", t.ONE) for test in tests]
    claims += [stating(scale.positive, ">", t.ZERO)] if scale.positive else []
    curved = [(k, part) for k, part in summands(scale.objective, variables) if not is_affine(part, variables)]
    if all(not k.free and _is_square(part, variables) for k, part in curved):
        claims += [stating(k, "<=", t.ZERO) for k in dict.fromkeys(k for k, _ in curved)]
    elif variables[0].axes:
        return None
    else:
        claims.append(stating(_curvature(scale.objective, variables[0]), "<", t.ZERO))
    if not all(map(seems_true, claims)):
        return None
    found = reduction.proof(*reversed(claims))
    return found if found and not reduction.gaps(found) else None


def _is_kinked(term: Term) -> bool:
    return isinstance(term, t.With) or term.fields[0] in _KINKED


def _is_square(term: Term, variables: tuple[Symbol, ...]) -> bool:
    return isinstance(term, t.Pow) and term.exponent is TWO and is_affine(term.base, variables)
