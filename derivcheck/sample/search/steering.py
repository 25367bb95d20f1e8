"""Steers a point to where something changes: across a kink, onto a root, past the edge of an inequality."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from derivcheck.sample.evaluate.points import Coordinate, Exact, Point, Span, magnitude
from derivcheck.sample.numbers.balls import Real, certain_sign, to_fraction
from derivcheck.sample.numbers.faults import Inconclusive
from derivcheck.sample.search.trials import Trial

# Tries a point with one coordinate changed. The last is the error of the new value, if it has one.
Visit = Callable[[Point, Coordinate, Exact, int | None], Trial]
Gauge = Callable[[Trial], Real | None]
MAX_STRIDES = 5
MAX_REFINEMENTS = 24
ROOT_BITS = 150
OVERSHOOT = Fraction(17, 8)


class Steering:
    """Follows a margin downhill, one coordinate at a time. Every point on the way is tried as any other."""

    def __init__(self, visit: Visit, gauge: Gauge, start: Trial, tries: int) -> None:
        self.visit, self.gauge, self.best, self.tries = visit, gauge, start, tries
        self.direction = certain_sign(gauge(start) or 0)
        self.found: list[Trial] = []  # on the root and beyond it
        self.blocked = False  # the way down leads out of the claim
        self.too_far = False  # or to a size that takes too much work
        self.flat = True  # nothing moves the margin

    def height(self, trial: Trial) -> Fraction | None:
        """The margin, positive on the side where the search began."""
        margin = self.gauge(trial)
        try:
            return (
                None if margin is None else to_fraction(margin) * self.direction * abs(certain_sign(margin))
            )
        except Inconclusive:
            return None

    def probe(self, at: Coordinate, value: Exact, slack: int | None = None) -> Trial:
        self.tries -= 1
        trial = self.visit(self.best.point, at, value, slack)
        self.too_far |= trial.status == "exhausted"
        self.blocked |= trial.status == "outside"
        return trial

    def cross(self, spans: dict[Coordinate, Span]) -> None:
        """Stops on the other side, or where no coordinate leads further down."""
        order, start = list(spans), None
        while self.direction and self.best is not start:
            start = self.best
            start.point.random.shuffle(order)
            for at in order:
                if self.tries > 0 and not self.found:
                    self._along(at, spans[at])

    def _along(self, at: Coordinate, span: Span) -> None:
        """Secant steps that overshoot; where they climb again, the parabola through three points."""
        here = self.best.point.values[at]
        step = 1 if span.discrete else (magnitude(here) or Fraction(1)) / 16
        known = {here: self.height(self.best) or Fraction(0)}
        target = here + step if span.admits(here + step) else here - step
        for _ in range(MAX_STRIDES):
            if target in known or not span.admits(target):
                return
            trial, lowest = self.probe(at, target), min(known, key=known.__getitem__)
            if (height := self.height(trial)) is None:
                # The claim may end just where the margin does.
                edge = _within(span, lowest, _guess(known, 1)) if len(known) > 1 else target
                back = Fraction(1, 1 << 16) if edge == target and len(known) > 1 else Fraction(1, 2)
                inside = min(lowest, target) < edge < max(lowest, target)
                target = edge if inside else _within(span, target, target + (lowest - target) * back)
                continue
            if height == known[here] and len(known) == 1:
                return
            self.flat = False
            if height <= 0:
                root = self._root(at, span, (lowest, known[lowest]), (target, height)) if height else trial
                beyond = target + (target - lowest if not span.discrete else 1 if target > lowest else -1)
                self.found = [root, self.probe(at, beyond) if not height and span.admits(beyond) else trial]
                if not span.discrete:  # just either side, where another branch may still be open
                    edge, hair = root.point.values[at], (target - lowest) / Fraction(1 << 24)
                    self.found += [self.probe(at, x) for x in (edge + hair, edge - hair) if span.admits(x)]
                return
            self.best = trial if height < known[lowest] else self.best
            known[target] = height
            guess = _guess(known, OVERSHOOT)
            self.blocked |= not span.admits(guess)
            target = _within(span, min(known, key=known.__getitem__), guess)
            if not (span.discrete or span.admits(guess)):
                target = _past_root(span, target, _guess(known, 1))

    def _root(
        self, at: Coordinate, span: Span, above: tuple[Exact, Fraction], below: tuple[Exact, Fraction]
    ) -> Trial:
        """The secant method, kept inside the bracket. An irrational root is stood on as a narrow ball."""
        trial, last = self.best, (above, below)
        for _ in range(MAX_REFINEMENTS):
            (a, height_a), (b, height_b) = last
            x = b - height_b * (b - a) / (height_b - height_a) if height_a != height_b else a
            if not min(above[0], below[0]) < x < max(above[0], below[0]):
                x = Fraction(above[0] + below[0], 2)
            x = round(x) if span.discrete else _tidy(x)
            if not span.discrete and abs(x - b) * 2**ROOT_BITS < 1:
                return self.probe(at, x, 8 - ROOT_BITS)
            if x in (above[0], below[0]):
                break
            trial = self.probe(at, x)
            if not (height := self.height(trial)):
                break
            last = (last[1], (x, height))
            above, below = (last[1], below) if height > 0 else (above, last[1])
        return trial


def _tidy(x: Exact) -> Fraction:
    simple = Fraction(x).limit_denominator(1 << 48)
    return simple if abs(simple - x) * 2**ROOT_BITS < 1 else Fraction(round(x * 4**ROOT_BITS), 4**ROOT_BITS)


def _guess(known: dict[Exact, Fraction], overshoot: Exact) -> Exact:
    """The valley's bottom if the lowest point lies between two others; else on or past the secant's root."""
    places = sorted(known)
    at = places.index(min(known, key=known.__getitem__))
    x, height = places[at], known[places[at]]
    if 0 < at < len(places) - 1:
        (p, u), (q, v) = ((x - places[k], known[places[k]] - height) for k in (at - 1, at + 1))
        return x - (p * p * v - q * q * u) / (2 * (p * v - q * u)) if u or v else x
    other = places[1] if at == 0 else places[-2]
    rise = known[other] - height
    return x + (x - other) * (min(height / rise * overshoot, Fraction(1 << 40)) if rise else 2)


def _past_root(span: Span, target: Exact, root: Exact) -> Exact:
    """A root may lie closer to the end of the span than any ordinary step would go: max(p, 1e-100)."""
    edge = int(span.kind == "probability" and 2 * root > 1)
    closer = span.admits(root) and magnitude(root - edge) < magnitude(target - edge)
    return Fraction(root + edge, 2) if closer else target


def _within(span: Span, start: Exact, target: Exact) -> Exact:
    if span.discrete:
        away = (
            round(target) if magnitude(target - start) >= 1 else start + (target > start) - (target < start)
        )
        return int(min(max(away, span.low), span.high))
    if not span.admits(target):
        edge = int(span.kind == "probability" and target > start)
        return 0 if span.kind == "nonnegative" else edge + (start - edge) / Fraction(256)
    # Roots are apt to be simple numbers, and short ones keep the arithmetic cheap.
    aim, stride = Fraction(target), magnitude(target - start)
    exact = aim.limit_denominator(1 << 32)
    if abs(exact - aim) * 2**100 < stride:
        return exact
    # `aim` may have thousands of digits, so the bounds are found once, and the best candidate is tried first.
    low, high, bounds = aim - stride / 1024, aim + stride / 1024, [16**n for n in range(ROOT_BITS // 4)]
    if not low < aim.limit_denominator(bounds[-1]) < high:
        return start
    return next((x for x in map(aim.limit_denominator, bounds) if low < x < high and span.admits(x)), start)
