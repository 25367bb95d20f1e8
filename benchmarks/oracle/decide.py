"""Tries a step at points that satisfy its assumptions."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from benchmarks.oracle import arrays
from benchmarks.oracle.arrays import Array, Doubt, IllFormed, Number, build, mp, undefined
from benchmarks.oracle.evaluate import SIGNS, Evaluator, Missing, Outside, Overrun
from benchmarks.oracle.problem import Context, Problem
from benchmarks.oracle.quadrature import Unsettled
from benchmarks.oracle.syntax import Node, Uncovered, parse
from benchmarks.oracle.world import Point, World

# The sizes to draw from, and how far values spread, point by point.
PLAN = (
    ((2, 3), 1.5),
    ((2, 3), 3.0),
    ((1, 2), 1.5),
    ((1, 2, 3), 0.7),
    ((3, 4), 2.0),
    ((1, 2, 4), 4.0),
    ((1,), 3.0),
)
POINTS = 21
FEWEST_POINTS = 5
ROUNDED_COST = 3  # A point that needs a quadrature counts as this many.
WIDEST = 4
DRAWS_PER_POINT = 25
DRAWS_WITH_SOLVING = 2
CLEAR_GAP = mp.mpf("1e-20")
# After a quadrature: gaps below the first are its error, and those above the second are real.
QUADRATURE_GAPS = mp.mpf("1e-10"), mp.mpf("1e-6")
TINY_NUMBER = re.compile(r"\de-\d\d")


@dataclass(frozen=True)
class Decision:
    truth: Literal["true", "false", "ill-formed", "abstained"]
    reason: str = ""


def _gap(world: World, equation: Node) -> list[Number]:
    return arrays.entrywise(operator.sub, *Evaluator(world).sides(*equation.parts)).entries


def _solved(world: World, equation: Node, name: str) -> World:
    """Moves one variable the shortest way to the equation, as if the equation were linear in it."""
    member = (name, ())
    start, gap = world.value(member), _gap(world, equation)

    def moved(to: Array) -> World:
        return World(world.context, replace(world.point, fixed={**world.point.fixed, member: to}))

    slopes = []
    for entry in range(start.data.size):
        further = build([x + (k == entry) for k, x in enumerate(start.entries)], *start.axes)
        slopes.append(list(map(operator.sub, _gap(moved(further), equation), gap)))
    across = mp.matrix(slopes)
    shift = across * mp.lu_solve(across.T * across, mp.matrix(gap))
    return moved(build(list(map(operator.sub, start.entries, shift)), *start.axes))


def _unknowns(context: Context, assumption: str) -> list[str]:
    """The variables that an assumed equation might be solved for."""
    used = context.reach(assumption) if parse(assumption).kind == "=" else set()
    return [
        name
        for name, (key, kind) in context.declared.items()
        if name in used and key.kind == "name" and kind.startswith(("real", "positive")) and "->" not in kind
    ]


def _attempts(world: World, assumption: str) -> Iterator[World]:
    yield world
    for name in _unknowns(world.context, assumption):
        try:
            solved = _solved(world, parse(assumption), name)
        except (ZeroDivisionError, TypeError):  # mpmath's ways of saying that a matrix is singular
            continue
        if world.context.declared[name][1].startswith("real") or min(solved.value((name, ())).entries) > 0:
            yield solved


@lru_cache(maxsize=8 * POINTS)
def _world(context: Context, number: int, digits: int) -> World | None:
    """Kept, with all that was computed in it, for the next mutant of the same step."""
    assumed = [text for text in context.assume if parse(text) not in context.independences]
    solving = any(_unknowns(context, assumption) for assumption in assumed)
    sizes, spread = PLAN[number % len(PLAN)]
    spread *= 1 + number // POINTS % WIDEST  # a longer look goes further out
    for draw in range(DRAWS_WITH_SOLVING if solving else DRAWS_PER_POINT):
        world: World | None = World(context, Point(f"{number} {draw}", sizes, spread))
        try:
            for count, assumption in enumerate(assumed, 1):
                conditions = [parse(text) for text in assumed[:count]]
                tries = _attempts(world, assumption) if world else ()
                world = next((w for w in tries if all(map(Evaluator(w).holds, conditions))), None)
        except (Missing, Overrun, Doubt, Unsettled):
            continue
        if world:
            return world
    return None


def _pairs(problem: Problem, number: int) -> list[tuple[Number, Number]]:
    world = _world(problem.context, number, mp.dps)
    if world is None:
        raise Missing
    sides = Evaluator(world).sides(parse(problem.left), parse(problem.right))
    pairs: list[tuple[Number, Number]] = []
    arrays.entrywise(lambda left, right: pairs.append((left, right)), *sides)
    return pairs


def _fails(relation: str, left: Number, right: Number, is_rounded: bool) -> bool:
    if undefined(right):
        return True
    noise, clear = QUADRATURE_GAPS if is_rounded else (arrays.NOISE, CLEAR_GAP)
    gap = (left - right) / max(mp.one, abs(left), abs(right))
    if noise <= abs(gap) < clear:
        raise Doubt("a difference near the rounding error")
    if abs(gap) < noise and left != right and relation in "<>":
        raise Doubt("a strict inequality within the rounding error")
    return (0 if abs(gap) < noise else arrays.clear_sign(gap)) not in SIGNS[relation]


def _counterexample(problem: Problem, number: int) -> str | None:
    pairs = _pairs(problem, number)
    is_rounded = _point(problem, number).is_rounded
    valued = [pair for pair in pairs if not undefined(pair[0])]
    failing = next((pair for pair in valued if _fails(problem.relation, *pair, is_rounded)), None)
    if len(valued) < len(pairs):
        raise Doubt("a left side with a value in part") if failing else Missing
    if failing is None:
        return None
    with mp.workdps(2 * mp.dps):
        again = _pairs(problem, number)[pairs.index(failing)]
        if any(
            undefined(a) != undefined(b) or (not undefined(a) and _fails("=", a, b, is_rounded))
            for a, b in zip(failing, again, strict=True)
        ):
            raise Doubt("values that change with the precision")
    return f"{mp.nstr(failing[0], 8)} against {mp.nstr(failing[1], 8)} at {_describe(problem, number)}"


def _point(problem: Problem, number: int) -> Point:
    world = _world(problem.context, number, mp.dps)
    assert world is not None
    return world.point


def _describe(problem: Problem, number: int) -> str:
    used = problem.context.reach(problem.left, problem.right)
    return ", ".join(
        f"{name}{list(at) or ''} = {' '.join(mp.nstr(x, 4) for x in value.entries)}"
        for (name, at), value in sorted(_point(problem, number).fixed.items())
        if name in used
    )


def decide(problem: Problem, points: int = POINTS) -> Decision:
    held, doubt = list[int](), ""
    for number in range(points):
        try:
            if found := _counterexample(problem, number):
                return Decision("false", found)
            held.append(min(PLAN[number % len(PLAN)][0]))
            if _point(problem, number).is_rounded and len(held) * ROUNDED_COST >= points:
                break
        except (Missing, Unsettled):
            continue
        except Overrun:
            return Decision("false", f"a bound index runs out of range at {_describe(problem, number)}")
        except Uncovered as error:
            return Decision("abstained", str(error))
        except IllFormed as error:
            if 1 not in PLAN[number % len(PLAN)][0]:  # At size 1, an empty sum may hide its shape.
                return Decision("ill-formed", str(error))
            doubt = "shapes at size 1"
        except (Doubt, Outside) as error:
            doubt = str(error) or "a member out of range"
    if TINY_NUMBER.search(problem.left + problem.right):
        doubt = "a power of a tiny number may be lost in rounding"
    if doubt or len(held) < FEWEST_POINTS or max(held) == 1:  # size 1 hides most slips
        return Decision("abstained", f"doubt: {doubt or 'too few points'}")
    return Decision("true") if problem.relation == "=" else Decision("abstained", "an inequality that held")
