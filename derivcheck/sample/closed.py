"""Bounds on the value of a term that has no free variable: `log(2)` lies in a narrow interval at 0.693…"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.points import Style
from derivcheck.sample.numbers.balls import Ball, ball, to_fraction
from derivcheck.sample.numbers.faults import Inconclusive
from derivcheck.sample.recursion import deep_recursion
from derivcheck.sample.search.search_log import SearchLog
from derivcheck.terms import ZERO, Array, Term
from derivcheck.terms.claims import Claim


@dataclass(frozen=True)
class Enclosure:
    """If `estimated`, its error is a quadrature's or a limit's estimate, and no bound."""

    low: Fraction
    high: Fraction
    estimated: bool


def enclose(term: Term) -> Enclosure | str:
    """Or else why no value was found."""
    value = Array((), term)
    with deep_recursion():
        log = SearchLog(Analysis(Claim("=", value, Array((), ZERO), value)))
        trial = log.runner.test(log.point(Style()), rigour="double")
        if trial.status in ("holds", "differs") and not isinstance(trial.left, str):
            found = ball(log.runner.ctx, trial.left)
            with suppress(Inconclusive):
                middle, radius = (
                    to_fraction(trial.left),
                    to_fraction(Ball(log.runner.ctx, found.radius, found.exponent)),
                )
                return Enclosure(middle - radius, middle + radius, log.runner.ctx.estimated)
        return trial.reason or "it is too large or too small"
