"""A conditional mean: over the outcomes on which what is given has its present value.

A finite draw is kept or dropped by that test. What is affine in normal draws fixes them along some
directions, and leaves them standard across those. Anything else is left undecided.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, product
from math import prod
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.sample.evaluate.degrees import Degrees, in_normal_draws
from derivcheck.sample.evaluate.frames import Draw, Frame
from derivcheck.sample.evaluate.points import Coordinate
from derivcheck.sample.evaluate.random_variables import MAX_DEGREE, Undrawn, exact_rule, expectation
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers.balls import Context, from_fraction, sign
from derivcheck.sample.numbers.duals import Dual, Number, primal, subtract
from derivcheck.sample.numbers.elementary import exp, reciprocal, sqrt
from derivcheck.sample.numbers.faults import Inconclusive
from derivcheck.sample.numbers.matrices import Matrix, combined, dot

Outcomes = dict[Hashable, Number]
Given = list[tuple[t.Term, Env]]
_TOO_GENERAL = "what is given is neither discrete nor affine in normal variables"


class _Branch(NamedTuple):
    """After these draws, a given entry is its centre plus its row of `slopes` times the normal `keys`."""

    drawn: Outcomes
    weight: Number
    keys: list[Coordinate]
    centres: list[Number]
    slopes: Matrix


def _differ(left: Sequence[Number], right: Sequence[Number]) -> bool:
    return any(sign(primal(subtract(a, b))) for a, b in zip(left, right, strict=True))


def _pinned(frame: Frame, given: Given) -> Outcomes:
    """The present draw of each given scalar that is made of that one draw, and so tells it."""
    found: Outcomes = {}
    for term, env in given:
        if isinstance(term, t.Ref) and term.symbol.distribution and not term.indices:
            with suppress(Undrawn):
                try:
                    _after(frame, {}).value(term, env)
                except Undrawn as undrawn:
                    key, world = undrawn.key, frame.world
                    value = frame.draw.outcomes[key] if frame.draw else world.number(key, world.read[key])
                    _after(frame, {key: value}).value(term, env)
                    found[key] = value
    return found


def _after(frame: Frame, outcomes: Outcomes) -> Frame:
    return frame.child(("draw", *outcomes.items()), Draw(outcomes, frame))


def _branches(frame: Frame, given: Given, drawn: Outcomes, weight: Number) -> Iterator[_Branch]:
    keys: list[Coordinate] = []

    def values(*ones: Coordinate) -> list[Number]:
        inner = _after(frame, drawn | {key: ones.count(key) for key in keys})
        return [inner.value(term, env) for term, env in given]

    def is_affine() -> bool:
        degree = max(Degrees(in_normal_draws).of(frame, term, env) for term, env in given)
        pairs = combinations_with_replacement(zip(keys, columns, strict=True), 2) if degree == 2 else ()
        return degree <= 2 and not any(
            _differ(values(j, k), [sum(parts) for parts in zip(centres, a, b, strict=True)])
            for (j, a), (k, b) in pairs
        )

    while True:
        try:
            centres = values()
            columns = [list(map(subtract, values(key), centres)) for key in keys]
            break
        except Undrawn as undrawn:
            key, law = undrawn.key, undrawn.law
        if isinstance(law, list):
            for outcome, share in enumerate(law):
                yield from _branches(frame, given, drawn | {key: outcome}, weight * share) if share else ()
            return
        if law == "normal":
            keys.append(key)
        elif key in (pinned := _pinned(frame, given)):
            drawn = drawn | {key: pinned[key]}
        else:
            raise Inconclusive(_TOO_GENERAL)
    if keys and not is_affine():
        raise Inconclusive(_TOO_GENERAL)
    yield _Branch(
        drawn, weight, keys, centres, [[column[row] for column in columns] for row in range(len(given))]
    )


class _Subspace(NamedTuple):
    """The normal draws that give the present values: the shortest, and an orthonormal basis of the rest.

    `density` is that of the values of the `free` entries, which fix the others, but for a power of 2 pi.
    """

    point: list[Number]
    ways: Matrix
    free: tuple[int, ...]
    density: Number


def _subspace(ctx: Context, branch: _Branch, present: list[Number]) -> _Subspace | None:
    count = len(branch.keys)
    point: list[Number] = [0] * count
    basis: Matrix = []

    def extends(row: list[Number]) -> Number | None:
        for earlier in basis:
            row = combined(ctx, row, dot(ctx, row, earlier) * -1, earlier)
        if not any(sign(primal(each)) for each in row):
            return None
        share = reciprocal(ctx, sqrt(ctx, dot(ctx, row, row)))
        basis.append([each * share for each in row])
        return share

    shares: dict[int, Number] = {}
    for place, (row, centre, value) in enumerate(zip(branch.slopes, branch.centres, present, strict=True)):
        gap = subtract(value, centre + dot(ctx, row, point))
        if (share := extends(row)) is not None:
            point, shares[place] = combined(ctx, point, gap * share, basis[-1]), share
        elif sign(primal(gap)):
            return None
    for place in range(count):
        extends([int(other == place) for other in range(count)])
    density = prod(shares.values()) * exp(ctx, dot(ctx, point, point) * ctx.half * -1) if shares else 1
    return _Subspace(point, basis[len(shares) :], tuple(shares), density)


def _moments(ctx: Context, branch: _Branch) -> list[Number]:
    """Those of what is given. Branches that agree in them have one density."""
    moving = [any(sign(primal(each)) for each in row) for row in branch.slopes]
    centres = (centre if moves else 0 for centre, moves in zip(branch.centres, moving, strict=True))
    return [*centres, *(dot(ctx, row, other) for row in branch.slopes for other in branch.slopes)]


def mean(frame: Frame, term: t.Conditional, env: Env) -> Number:
    if frame.world.style.head is not None:
        raise Inconclusive("too much is given")
    ctx = frame.ctx
    given = [(each.body, inner) for each in term.given for inner, _ in frame.entries(each.axes, env)]
    present = [frame.value(*entry) for entry in given]
    if frame.perturbations and any(isinstance(each, Dual) for each in present):
        raise Inconclusive("a derivative moves what is given")
    branches = list(_branches(frame, given, {}, 1))
    if frame.draw and any(branch.keys for branch in branches):
        # The mean around it counts on a polynomial in its own draws.
        first, *others = (_moments(ctx, branch) for branch in branches)
        if any(_differ(first, other) for other in others):
            raise Inconclusive(_TOO_GENERAL)
    found = [(branch, space) for branch in branches if (space := _subspace(ctx, branch, present))]
    if len({space.free for _, space in found}) != 1:
        raise Inconclusive("what is given has no density at this value")
    weights = [branch.weight * space.density for branch, space in found]
    means = [_across(frame, term, env, branch, space.point, space.ways) for branch, space in found]
    return dot(ctx, weights, means) * reciprocal(ctx, sum(weights))


def _across(
    frame: Frame, term: t.Conditional, env: Env, branch: _Branch, point: list[Number], ways: Matrix
) -> Number:
    degree = Degrees(in_normal_draws).of(frame, term.body, env) if ways else 0
    if degree > MAX_DEGREE:
        raise Inconclusive(_TOO_GENERAL)
    rule = exact_rule("normal", int(degree))
    frame.ctx.afford(len(rule) ** len(ways))
    total: Number = 0
    for nodes in product(rule, repeat=len(ways)):
        draws = point
        for (node, _), way in zip(nodes, ways, strict=True):
            draws = combined(frame.ctx, draws, node, way)
        drawn = branch.drawn | dict(zip(branch.keys, draws, strict=True))
        weight = from_fraction(frame.ctx, prod(share for _, share in nodes))
        total += expectation(frame, t.Expect(term.body), env, drawn) * weight
    return total
