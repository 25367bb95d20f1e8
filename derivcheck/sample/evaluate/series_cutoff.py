"""How many terms of a series must be added before it may be cut off.

The terms of `exp(-(k - 500)^2)` are tiny at first, so the cutoff lies past 500.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import ceil

from derivcheck import terms as t
from derivcheck.sample.evaluate.analysis import is_smooth
from derivcheck.sample.evaluate.frames import Frame
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers.balls import ball, certain_sign, to_fraction
from derivcheck.sample.numbers.duals import Number, primal, subtract
from derivcheck.sample.numbers.faults import Inconclusive, NoValue
from derivcheck.sample.numbers.limits import MAX_TERMS, ODD

FAR = ODD << 16
# The variables' values at the term of this number.
Numbering = Callable[[Number], Env]


def series_cutoff(frame: Frame, series: t.Reduce, at: Numbering) -> int:
    world = frame.world
    centres = (_centre(frame, shift, at) for shift in _shifts(series))
    if is_smooth(series) and certain_sign(primal(frame.value(series.body, at(1)))):
        return max([world.reach(series), *centres])
    # A branch that an earlier series has met is not decided again, so its place is kept.
    world.last_branch_change = max(world.last_branch_change, _last_branch_change(frame, series.body, at))
    return max([world.reach(), world.last_branch_change, *centres])


@lru_cache(maxsize=64)
def _shifts(series: t.Reduce) -> list[t.Term]:
    """Sums such as `k - n^2`, around whose zero the terms may peak."""
    index, known = series.axis.var, series.free | {series.axis.var}
    return [
        term
        for term in t.walk(series.body)
        if isinstance(term, t.Add)
        and {index} <= term.free <= known
        and all(index not in part.free or _is_linear(part, index) for part in term.terms)
    ]


def _is_linear(term: t.Term, index: t.Var) -> bool:
    factors = term.factors if isinstance(term, t.Mul) else (term,)
    return [factor for factor in factors if index in factor.free] == [index]


def _centre(frame: Frame, shift: t.Term, at: Numbering) -> int:
    with suppress(NoValue):
        first, second = frame.each(shift, (at(0), at(1)))
        start, fall = ball(frame.ctx, primal(first)), ball(frame.ctx, primal(subtract(first, second)))
        if start.sign * fall.sign > 0:
            return ceil(to_fraction(start * fall.reciprocal()))
    return 0


def _last_branch_change(frame: Frame, body: t.Term, at: Numbering) -> int:
    """The number of the term by which every branch that is taken far out has been taken."""
    decisions = frame.world.decisions
    start = len(decisions)

    def branches(number: int) -> set[tuple[t.Term, int]]:
        taken: set[tuple[t.Term, int]] = set()
        with suppress(NoValue, Inconclusive):
            if certain_sign(primal(frame.value(body, at(number)))):
                taken.add((body, 1))  # not being 0 counts as a branch
        taken.update(decision.branch for decision in decisions[start:])
        del decisions[start:]
        return taken

    # The first far term also decides what does not depend on the index, which is then remembered.
    branches(FAR)
    pending = branches(FAR + 1)
    for number in range(MAX_TERMS):
        if not (pending := pending - branches(number)):
            return number
    raise Inconclusive("a series changes its form too far out")
