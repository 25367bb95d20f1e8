"""What the judge and the hints ask of the numeric engine."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import RLock

from derivcheck.model.claims import Claim
from derivcheck.results import Counterexample
from derivcheck.sample.assume import settle
from derivcheck.sample.balls import METER, ball, to_fraction
from derivcheck.sample.describe import describe
from derivcheck.sample.duals import Number, plain
from derivcheck.sample.faults import Doubt, NoValue
from derivcheck.sample.frames import Frame
from derivcheck.sample.points import Style
from derivcheck.sample.search import FIRST_SIZES, Refuted, Search
from derivcheck.sample.shrink import shrink
from derivcheck.sample.survey import Survey
from derivcheck.sample.trials import MAX_POINT_WORK, Trial, compare

MAX_CALL_DEPTH = 30_000
SCREEN_POINTS = 3
SCREEN_WORK = 30_000
_LOCK = RLock()


@dataclass(frozen=True)
class Findings:
    """`held` counts the points where the step has a value and holds; `thorough` earns it `tested`."""

    counterexample: Counterexample | None
    held: int
    thorough: bool
    message: str


@contextmanager
def _engine() -> Iterator[None]:
    """One thread at a time has the meter, and room to recurse through a deep network."""
    with _LOCK:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, MAX_CALL_DEPTH))
        try:
            yield
        finally:
            sys.setrecursionlimit(before)


class Sampler:
    def __init__(self, claim: Claim) -> None:
        with _engine():
            self._search = Search(Survey(claim))

    def glance(self) -> Findings:
        """A few points: enough to show that the step has a value somewhere, and to catch most slips."""
        return replace(self._run(self._search.glance), thorough=False)

    def search(self) -> Findings:
        """The hard look."""
        glanced = len(self._search.held)
        findings = self._run(self._search.search)
        if findings.counterexample or findings.held:
            return findings
        inherited = [trial for trial in self._search.misses if trial.status == "inherited"]
        if inherited and not glanced:
            with _engine():
                return self._refuted(min(inherited, key=lambda trial: trial.work))
        return replace(findings, held=glanced)

    def _run(self, look: Callable[[], None]) -> Findings:
        search = self._search
        with _engine():
            try:
                look()
            except Refuted as refuted:
                return self._refuted(shrink(search.examiner, refuted.trial))
            gaps = search.shortcomings()
        if search.held:
            return Findings(None, len(search.held), not gaps, gaps[0] if gaps else "")
        reasons = Counter(trial.reason for trial in search.misses).most_common(1)
        return Findings(None, 0, False, f"no point was found at which the step has a value: {reasons[0][0]}")

    def _refuted(self, trial: Trial) -> Findings:
        examiner = self._search.examiner
        METER.reset(max(METER.bits, examiner.bits), examiner.goal, MAX_POINT_WORK)
        counterexample, message = describe(trial)
        return Findings(counterexample, len(self._search.held), False, message)


class Screen:
    """A quick first test for the many edits of a failed step: a few points, whose values are remembered."""

    def __init__(self, claim: Claim) -> None:
        self._frames: list[Frame] = []
        with _engine():
            self._survey = survey = Survey(claim)
            self._search = search = Search(survey)
            points = [
                search.point(Style(sizes, literals=survey.stand_ins))
                for sizes in FIRST_SIZES
                if sizes != (1,)
            ]
            tried = (search.examiner.test(point, 2, work=SCREEN_WORK, quick=True) for point in points)
            usable: list[Trial] = []
            for trial in tried:
                usable += [trial] if trial.failed or trial.status == "holds" else []
                if len(usable) >= SCREEN_POINTS and any(trial.failed for trial in usable):
                    break
            for trial in sorted(usable, key=lambda trial: not trial.failed)[:SCREEN_POINTS]:
                self._reset()
                with suppress(NoValue, Doubt):
                    self._frames += filter(None, [settle(survey, trial.point)])

    def _reset(self) -> None:
        METER.reset(self._search.examiner.bits, self._search.examiner.goal, SCREEN_WORK)

    def admits(self, claim: Claim) -> bool:
        """False if `claim` seems to fail at one of the points, or has a value at none."""
        with _engine():
            dependence = self._survey.dependence
            dependence.learn(*claim.terms)
            statuses = set()
            for frame in self._frames:
                self._reset()
                try:
                    if claim.assumptions == self._survey.claim.assumptions:
                        trial = compare(frame, claim)
                    else:
                        other = settle(Survey(claim, dependence), frame.world.point.moved({}))
                        trial = compare(other, claim) if other else Trial("doubt", frame.world.point)
                except (NoValue, Doubt, RecursionError):
                    continue
                if trial.failed:
                    return False
                statuses.add(trial.status)
        return statuses != {"outside"}

    def sides(self, claim: Claim) -> list[tuple[float, float]] | None:
        """Left and right of every entry at each point, in a fixed order. None if one has no value."""
        pairs = []
        with _engine():
            self._survey.dependence.learn(*claim.terms)
            try:
                for frame in self._frames:
                    self._reset()
                    for env, _ in frame.entries(claim.left.axes, {}):
                        left, right = frame.all((claim.left.body, claim.right.body), env)
                        pairs.append((_float(left), _float(right)))
            except (NoValue, Doubt, RecursionError, OverflowError):
                return None
        return pairs


def _float(number: Number) -> float:
    value = plain(number)
    return float(to_fraction(value)) if ball(value).sign else 0.0
