"""The record of one search: the points tried, the branches reached and the work spent."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from random import Random

from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.points import Coordinate, Point, Style
from derivcheck.sample.search.trials import MAX_POINT_WORK, Rigour, Trial, TrialRunner
from derivcheck.terms import Term

SEARCH_WORK = 200_000  # each stage of the search gets a share of this
MAX_WORK = 550_000  # leaves a step enough to confirm a failure


class Refuted(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


class SearchLog:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.runner, self.random = analysis, TrialRunner(analysis), Random(0)
        self.held: list[Trial] = []
        self.misses: list[Trial] = []
        self.reached: dict[tuple[Term, int], Trial] = {}  # by branching term, and the sign of its margin
        self.excuses_undefined = False
        # A claim about numbers alone has but one point.
        self.single = all(symbol.clauses for symbol in analysis.symbols) and not analysis.small_sizes
        self._only: dict[Rigour, Trial] = {}
        self._limit = 0
        self._points = 0

    def point(self, style: Style) -> Point:
        self._points += 1
        decaying = self.analysis.infinite and self._points % 2 == 0
        return Point(replace(style, constants=self.analysis.constants, decaying=decaying), self.random)

    def visit(
        self,
        point: Point,
        frozen: Collection[Coordinate] = (),
        work: int = MAX_POINT_WORK,
        rigour: Rigour = "full",
    ) -> Trial:
        """Raises `Refuted` if the claim is confirmed to fail there."""
        work = min(work, max(MAX_WORK - self.runner.work, 0))
        trial = self._only.get(rigour) or self.runner.test(point, frozen, work, rigour)
        if self.single:
            self._only[rigour] = trial
        if trial.failed and point.style.literals:
            trial = replace(trial, status="doubt", reason="it fails at sizes other than those written")
        elif trial.status == "undefined" and self.excuses_undefined:
            trial = replace(trial, status="outside")
        elif trial.failed:
            if point.style.head:
                trial.point.focus = trial.entry
            if (trial := self.runner.confirm(trial, frozen)).failed:
                raise Refuted(trial)
        (self.held if trial.status == "holds" else self.misses).append(trial)
        if trial.status == "holds" and trial.world and not point.style.literals:
            self.reached |= dict.fromkeys(trial.world.reached, trial)
        return trial

    def allow(self, share: float) -> None:
        """Gives the next stage this share of the work."""
        self._limit = self.runner.work + int(share * SEARCH_WORK)

    @property
    def spent(self) -> bool:
        return self.runner.work > min(self._limit, MAX_WORK)
