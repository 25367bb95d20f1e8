"""Tries a claim at one point, and confirms a failure before it counts."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Literal

from derivcheck import terms as t
from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.frames import Frame, infinity, subscripts
from derivcheck.sample.evaluate.points import Coordinate, Indices, Point, Span, magnitude
from derivcheck.sample.evaluate.rules import HOLDS
from derivcheck.sample.evaluate.world import Env, World
from derivcheck.sample.numbers.balls import Context, Real, sign, size_bits
from derivcheck.sample.numbers.duals import Number, primal
from derivcheck.sample.numbers.faults import Exhausted, Fault, Imprecise, Inconclusive, NoValue
from derivcheck.sample.numbers.limits import DIVERGES
from derivcheck.sample.search.assumptions import satisfy
from derivcheck.sample.search.gaps import gap_message
from derivcheck.terms.claims import Claim

# differs: the relation fails. undefined: the judged line has no value. overrun: a subscript leaves its array.
# inherited: so does one in the line before. outside: the claim says nothing of this point.
# doubt, exhausted: the precision or the work ran out.
Status = Literal["holds", "differs", "undefined", "overrun", "inherited", "outside", "doubt", "exhausted"]
Rigour = Literal["glance", "full", "double"]
INFINITE = {1: "inf", -1: "-inf"}
TOO_SMALL = "some terms are too small to be seen"
UNTRUSTED = "an integral, series or limit seems to fail at values too extreme to be sure"
ISOLATED = "the line has no value at a point that may be the only one for its sizes"
GLANCE_ENTRIES = 3
OVERHEAD = 20  # the work of setting a point up
MAX_EXTRA_GOAL = 256
MAX_EXTRA_BITS = 8192
MAX_POINT_WORK = 250_000
MAX_STEP_WORK = 750_000  # with confirming and shrinking a counterexample
NEIGHBOURS = 3
TAME = 32


@dataclass
class Trial:
    """The result at one point. `margin` is left minus right, where it is least safe."""

    status: Status
    point: Point
    reason: str = ""
    world: World | None = None
    entry: Indices = ()
    left: Real | str = "undefined"
    right: Real | str = "undefined"
    margin: Real = 0
    work: int = 0
    is_gap: bool = False  # see `gaps`; `reason` is then the whole message

    @property
    def spans(self) -> dict[Coordinate, Span]:
        """The coordinates that were read."""
        return self.world.read if self.world else {}

    @property
    def failed(self) -> bool:
        return self.status in ("differs", "undefined", "overrun")


class _Line:
    """The entries of one line of the chain, and the faults of those that have no value."""

    def __init__(self, frame: Frame, array: t.Array, entries: list[Env], gap: Callable[[Fault], str]) -> None:
        self._gap = gap
        self.values: list[Real | str] = []
        self.faults: list[tuple[int, Fault]] = []
        for position, env in enumerate(entries):
            try:
                self.values.append(INFINITE.get(infinity(array.body)) or primal(frame.value(array.body, env)))
            except NoValue as failure:
                self.values.append("undefined")
                self.faults += [(position, fault) for fault in failure.faults]

    def find(self, kind: str) -> tuple[int, Fault] | None:
        for position, fault in self.faults:
            message = self._gap(fault)
            if kind == ("gap" if message else fault.kind):
                return position, fault._replace(reason=message or fault.reason)
        return None

    def let_diverge(self, array: t.Array) -> None:
        """Beside `inf`, a sum, integral or limit that grows without bound has that value."""
        for end, text in INFINITE.items():
            if isinstance(array.body, t.Reduce) and {f.reason for _, f in self.faults} == {DIVERGES[end]}:
                self.values, self.faults = [text], []


def _entries(frame: Frame, array: t.Array, most: int | None) -> list[Env]:
    world = frame.world
    if world.style.head and not world.analysis.exchangeable:
        picks = [_landmarks(*frame.range(axis, {})) for axis in array.axes]
        entries = [dict(zip((axis.var for axis in array.axes), at, strict=True)) for at in product(*picks)]
    else:
        entries = [env for env, _ in frame.entries(array.axes, {})]
    if most is None or len(entries) <= most:
        return entries
    return [entries[0], *world.point.random.sample(entries[1:], most - 1)]


def _landmarks(low: float, high: float) -> list[Number]:
    """Of a range too long to go through."""
    return [
        index
        for index in sorted({*map(int, (low, low + 1, (low + high) // 2, high))})
        if low <= index <= high
    ]


def _order(ctx: Context, left: Real | str, right: Real | str) -> tuple[int, Real]:
    """The sign of left minus right, and that difference."""
    if isinstance(left, str) or isinstance(right, str):
        ends = [{"inf": 1, "-inf": -1}[side] if isinstance(side, str) else 0 for side in (left, right)]
        return sign(ends[0] - ends[1]), 0
    margin = left + right * -1
    return sign(margin, max(size_bits(left), size_bits(right), 0) if ctx.estimated else 0), margin


def compare(frame: Frame, claim: Claim, most: int | None = None) -> Trial:
    """At a point where the assumptions hold, on at most `most` entries."""
    world, focus = frame.world, frame.world.point.focus
    if focus:
        entries, most = [Env(zip((axis.var for axis in claim.left.axes), focus, strict=True))], 1
    else:
        entries = _entries(frame, claim.left, most)
    if not entries:
        return Trial("outside", world.point, "the arrays are empty", world)
    read, owed = partial(gap_message, claim, is_owed=False), partial(gap_message, claim, is_owed=True)
    right = _Line(frame, claim.right, entries, owed)
    left = first = right if right.find("absent") else _Line(frame, claim.left, entries, read)
    if claim.first is not claim.left and not left.find("absent"):
        first = _Line(frame, claim.first, _entries(frame, claim.first, most), read)
    if any(infinity(side.body) for side in (claim.left, claim.right)):
        for line, array in ((left, claim.left), (right, claim.right), (first, claim.first)):
            line.let_diverge(array)

    def at(position: int, status: Status, reason: str = "") -> Trial:
        entry = subscripts(claim.left.axes, entries[position])
        return Trial(status, world.point, reason, world, entry, left.values[position], right.values[position])

    # In order: what puts the point outside the claim comes before the faults of the line that is judged.
    consequences: tuple[tuple[_Line, str, Status], ...] = (
        (left, "absent", "outside"),
        (first, "absent", "outside"),
        (left, "overrun", "overrun" if first.find("overrun") else "inherited"),
        (first, "undefined", "outside"),
        (left, "undefined", "outside"),
        (right, "overrun", "overrun"),
        (right, "undefined", "undefined"),
    )
    for line, kind, status in consequences:
        if found := line.find(kind):
            return at(0 if status == "outside" else found[0], status, found[1].reason)
    for line in (left, right, first):
        if found := line.find("gap"):
            position = found[0] if line is left or line is right else 0
            return replace(at(position, "undefined", found[1].reason), is_gap=True)
    margins = []
    for position, sides in enumerate(zip(left.values, right.values, strict=True)):
        order, margin = _order(frame.ctx, *sides)
        if order not in HOLDS[claim.relation]:
            if not order and frame.ctx.estimated:
                raise Inconclusive("the sides are too close to tell apart")
            return at(position, "differs")
        margins.append(margin)
    return replace(at(0, "holds"), margin=min(margins, key=lambda margin: size_bits(margin)))


class TrialRunner:
    """Runs trials at the precision that they need, and counts the work that they take."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.work = 0
        self.goal = 32 + analysis.digits
        self.bits = 128 + 2 * self.goal
        self.ctx = Context(self.bits, self.goal, 0)  # reset for each trial

    def _look(self, point: Point, most: int | None, frozen: Collection[Coordinate]) -> Trial:
        try:
            frame = satisfy(self.ctx, self.analysis, point, frozen)
            if frame is None:
                return Trial("outside", point, "the assumptions do not hold")
            point = frame.world.point
            trial = compare(frame, self.analysis.claim, most)
            frame.forget()
            return trial
        except NoValue as failure:
            return Trial("outside", point, failure.faults[0].reason)
        except Inconclusive as doubt:
            self.ctx.gap = max(self.ctx.gap, self.ctx.bits) if isinstance(doubt, Imprecise) else 0
            return Trial("exhausted" if isinstance(doubt, Exhausted) else "doubt", point, str(doubt))
        except RecursionError:
            return Trial("exhausted", point, "a definition never comes to an end")

    def test(
        self,
        point: Point,
        frozen: Collection[Coordinate] = (),
        work: int = MAX_POINT_WORK,
        rigour: Rigour = "full",
    ) -> Trial:
        """Raises the precision until the smallest term of every sum would show; at a glance, if in doubt."""
        bits, goal = (2 * self.bits, self.goal + 12) if rigour == "double" else (self.bits, self.goal)
        while True:
            cost = 1 + (bits // 1024) ** 2 // 2  # of arithmetic on long numbers
            self.ctx.reset(bits, goal, allowed := min(work, max(MAX_STEP_WORK - self.work, 0)) // cost)
            trial = self._look(point, GLANCE_ENTRIES if rigour == "glance" else None, frozen)
            trial.work = allowed - self.ctx.work
            self.work += (trial.work + OVERHEAD) * cost
            point, gap, settled = trial.point, self.ctx.gap, trial.status != "doubt"
            # What rounding hides may be all that keeps an assumption from holding: p + q <= p.
            may_hide_violation = self.analysis.claim.assumptions and self.ctx.rounded and gap > self.bits // 2
            if trial.status == "exhausted" or (settled and rigour == "glance" and not may_hide_violation):
                return trial
            if settled and trial.status != "holds" and not self.ctx.rounded:
                return trial
            if trial.failed and any(e > -gap - 32 for at, e in point.slack.items() if at not in point.solved):
                return Trial("doubt", point, TOO_SMALL)
            if trial.status == "holds" and self.ctx.estimated and gap + 16 > goal:
                if gap > MAX_EXTRA_GOAL:
                    return Trial("doubt", point, TOO_SMALL)
                bits, goal = bits + 2 * gap, gap + 32
            elif (needed := self.bits - 96 + 2 * gap) <= bits:
                return trial
            elif needed > self.bits + MAX_EXTRA_BITS:
                return Trial("doubt", point, trial.reason or TOO_SMALL)
            else:
                bits = needed + 64

    def confirm(self, trial: Trial, frozen: Collection[Coordinate] = ()) -> Trial:
        """A failure again, at higher precision and on all entries. It stays `failed` only if it counts."""
        again = self.test(trial.point, frozen, rigour="double")
        if not again.failed:
            return again
        values = [again.point.values[at] for at in again.spans]
        values += [1 - again.point.values[at] for at, s in again.spans.items() if s.kind == "probability"]
        tame = TAME << self.analysis.digits // 2
        if self.ctx.estimated and any(
            value and not 1 <= magnitude(value) * tame <= tame**2 for value in values
        ):
            return Trial("doubt", again.point, UNTRUSTED)
        if again.status == "undefined":
            return self._if_typical(again)
        return again

    def _if_typical(self, trial: Trial) -> Trial:
        """A line may lack a value on a set of measure zero, so its neighbours must fail too."""
        point, alike = trial.point, 0
        spans = {at: span for at, span in trial.spans.items() if not span.discrete}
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
                return Trial("outside", point, trial.reason, trial.world)
            alike += near.failed
            if alike == NEIGHBOURS:
                return trial
        return trial if alike or not spans else Trial("doubt", point, ISOLATED, trial.world)
