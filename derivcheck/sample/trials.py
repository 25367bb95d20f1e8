"""Tries a claim at one point, and confirms a failure before it counts."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from derivcheck.model import terms as t
from derivcheck.model.claims import Claim
from derivcheck.sample.assume import settle
from derivcheck.sample.balls import METER, Real, ball, sign
from derivcheck.sample.calculus import DIVERGES
from derivcheck.sample.duals import plain
from derivcheck.sample.evaluate import HOLDS
from derivcheck.sample.faults import Blurred, Doubt, Exhausted, Fault, NoValue
from derivcheck.sample.frames import Env, Frame, infinity, subscripts
from derivcheck.sample.points import Coordinate, Indices, Point, magnitude
from derivcheck.sample.survey import Survey
from derivcheck.sample.world import World

Status = Literal["holds", "differs", "undefined", "overrun", "inherited", "outside", "doubt", "exhausted"]
MAX_EXTRA_BITS = 8192
MAX_POINT_WORK = 400_000
NEIGHBOURS = 3
TAME = 16


@dataclass
class Trial:
    """`inherited` is an overrun in the line before. `margin` is left minus right, where it is least safe."""

    status: Status
    point: Point
    reason: str = ""
    world: World | None = None
    entry: Indices = ()
    left: Real | str = "undefined"
    right: Real | str = "undefined"
    margin: Real = 0
    grazed: bool = False
    work: int = 0

    @property
    def failed(self) -> bool:
        return self.status in ("differs", "undefined", "overrun")


def _side(
    frame: Frame, body: t.Term, entries: list[Env]
) -> tuple[list[Real | None], list[tuple[int, Fault]]]:
    values: list[Real | None] = []
    faults = []
    for at, env in enumerate(entries):
        try:
            values.append(plain(frame.value(body, env)))
        except NoValue as failure:
            values.append(None)
            faults += [(at, fault) for fault in failure.faults]
    return values, faults


def _entries(frame: Frame, array: t.Array, most: int | None) -> list[Env]:
    entries = [env for env, _ in frame.entries(array.axes, {})]
    if most is None or len(entries) <= most:
        return entries
    return [entries[0], *frame.world.point.random.sample(entries[1:], most - 1)]


def _against_infinity(frame: Frame, claim: Claim, trial: Trial) -> Trial:
    sides: list[int] = []
    for body in (claim.left.body, claim.right.body):
        values, faults = ([0], []) if infinity(body) else _side(frame, body, [{}])
        ends = [end for end in (1, -1) if [fault.reason for _, fault in faults] == [DIVERGES[end]]]
        if faults and not (ends and isinstance(body, t.Reduce)):
            return replace(trial, status="outside", reason=faults[0][1].reason)
        sides.append(infinity(body) or sum(ends))
        text = {1: "inf", -1: "-inf"}.get(sides[-1]) or values[0] or 0
        trial = replace(trial, left=trial.right, right=text)
    order = sign(sides[0] - sides[1])
    return trial if order in HOLDS[claim.relation] else replace(trial, status="differs")


def compare(frame: Frame, claim: Claim, most: int | None = None) -> Trial:
    """At a point where the assumptions hold, on at most `most` entries."""
    trial = Trial("holds", frame.world.point, world=frame.world)
    if infinity(claim.left.body) or infinity(claim.right.body):
        return _against_infinity(frame, claim, trial)
    entries = _entries(frame, claim.left, most)
    if not entries:
        return replace(trial, status="outside", reason="the arrays are empty")
    opens = claim.first is claim.left or (not claim.first.axes and claim.first.body is claim.left.body)
    right, right_faults = _side(frame, claim.right.body, entries)
    absent = [fault for _, fault in right_faults if fault.absent]
    left, left_faults = ([], []) if absent else _side(frame, claim.left.body, entries)
    first_faults = [] if absent or opens else _first_faults(frame, claim.first, most)
    absent += [fault for _, fault in left_faults + first_faults if fault.absent]
    if absent:
        return replace(trial, status="outside", reason=absent[0].reason)

    def at(position: int, status: Status, reason: str = "") -> Trial:
        shown = ["undefined" if side[position] is None else side[position] for side in (left, right)]
        entry = subscripts(claim.left.axes, entries[position])
        return replace(trial, status=status, reason=reason, entry=entry, left=shown[0], right=shown[1])  # type: ignore[arg-type]

    for position, fault in left_faults:
        if fault.overrun:
            return at(position, "overrun" if opens else "inherited", fault.reason)
    if outside := [fault for _, fault in first_faults + left_faults if not fault.overrun]:
        return replace(trial, status="outside", reason=outside[0].reason)
    for position, fault in sorted(right_faults, key=lambda found: not found[1].overrun):
        return at(position, "overrun" if fault.overrun else "undefined", fault.reason)
    pairs = [(ball(a), ball(b)) for a, b in zip(left, right, strict=True) if a is not None and b is not None]
    margins = [
        a + b * -1 if a.radius or b.radius else x + y * -1
        for (a, b), x, y in zip(pairs, left, right, strict=True)
        if x is not None and y is not None
    ]
    for position, (margin, (a, b)) in enumerate(zip(margins, pairs, strict=True)):
        order = sign(margin, max(a.top, b.top, 0) if METER.estimated else 0)
        if order not in HOLDS[claim.relation]:
            if not order and METER.estimated:
                raise Doubt("the sides are too close to tell apart")
            return at(position, "differs")
    return replace(trial, margin=min(margins, key=lambda margin: ball(margin).top))


def _first_faults(frame: Frame, first: t.Array, most: int | None) -> list[tuple[int, Fault]]:
    faults = _side(frame, first.body, _entries(frame, first, most))[1]
    return [] if infinity(first.body) else faults


class Examiner:
    """Runs trials at the precision that they need, and counts the work that they take."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.work = 0
        self.goal = 32 + survey.digits
        self.bits = 128 + 2 * self.goal

    def look(
        self, point: Point, bits: int, most: int | None, frozen: Collection[Coordinate], work: int
    ) -> Trial:
        METER.reset(bits, self.goal, work)
        try:
            frame = settle(self.survey, point, frozen)
            point = frame.world.point if frame else point
            trial = (
                compare(frame, self.survey.claim, most)
                if frame
                else Trial("outside", point, "the assumptions do not hold")
            )
        except NoValue as failure:
            trial = Trial("outside", point, failure.faults[0].reason)
        except Doubt as doubt:
            trial = Trial("exhausted" if isinstance(doubt, Exhausted) else "doubt", point, str(doubt))
            METER.gap = max(METER.gap, bits) if isinstance(doubt, Blurred) else 0
        except RecursionError:
            trial = Trial("exhausted", point, "a definition never comes to an end")
        trial.grazed, trial.work = METER.grazed, work - METER.work
        self.work += trial.work + 10
        return trial

    def test(
        self,
        point: Point,
        most: int | None = None,
        frozen: Collection[Coordinate] = (),
        bits: int = 0,
        work: int = MAX_POINT_WORK,
        quick: bool = False,
    ) -> Trial:
        """Raises the precision until the smallest term of every sum would show; if `quick`, only in doubt."""
        bits = bits or self.bits
        while True:
            trial = self.look(point, bits, most, frozen, work)
            point, needed = trial.point, self.bits - 96 + 2 * METER.gap
            if needed <= bits or trial.status == "exhausted" or (quick and trial.status != "doubt"):
                return trial
            if trial.status not in ("holds", "doubt") and not METER.rounded:
                return trial
            if needed > self.bits + MAX_EXTRA_BITS:
                return Trial(
                    "doubt", point, trial.reason or "some terms are too small to be seen", trial.world
                )
            bits = needed + 64

    def confirm(self, trial: Trial, frozen: Collection[Coordinate] = ()) -> Trial:
        """A failure again, at higher precision and on all entries. It stays `failed` only if it counts."""
        self.goal += 12
        again = self.test(trial.point, frozen=frozen, bits=2 * self.bits)
        self.goal -= 12
        if not again.failed or not again.world:
            return again
        values = (again.point.values[at] for at, span in again.world.read.items() if not span.discrete)
        if METER.estimated and any(
            magnitude(value) > TAME or 0 < magnitude(value) * TAME < 1 for value in values
        ):
            return Trial("doubt", again.point, "an integral, series or limit cannot be trusted so far out")
        if again.status == "undefined" or again.grazed:
            return self._if_typical(again, again.world)
        return again

    def _if_typical(self, trial: Trial, world: World) -> Trial:
        """A line may lack a value on a set of measure zero, so its neighbours must fail too."""
        point, alike = trial.point, 0
        spans = {at: span for at, span in world.read.items() if not span.discrete}
        for _ in range(4 * NEIGHBOURS if spans else 0):
            values = {}
            for at, span in spans.items():
                value = point.values[at]
                change = (magnitude(value) or 1) * Fraction(point.random.randint(1 << 10, 1 << 12), 1 << 32)
                change *= point.random.choice((1, -1))
                values[at] = value + change if span.admits(value + change) else value - change
            near = self.test(point.moved(values))
            if any(abs(near.point.values[at] - values[at]) * 256 > 1 + abs(values[at]) for at in spans):
                continue  # solving the assumptions led to another branch
            if near.status == "holds":
                return Trial("outside", point, trial.reason, world)
            alike += near.failed
            if alike == NEIGHBOURS:
                return trial
        return (
            trial
            if alike or not spans
            else Trial("doubt", point, f"the line has no value where {trial.reason}")
        )
