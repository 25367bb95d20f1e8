"""Bounds on the value of a term that has no free variable: `log(2)` lies in a narrow interval at 0.693…"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from derivcheck.sample.evaluate.analysis import Survey
from derivcheck.sample.evaluate.points import Style
from derivcheck.sample.numbers.balls import Ball, ball, to_fraction
from derivcheck.sample.numbers.faults import Doubt
from derivcheck.sample.recursion import deep_recursion
from derivcheck.sample.search.search_log import Ledger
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
        ledger = Ledger(Survey(Claim("=", value, Array((), ZERO), value)))
        trial = ledger.examiner.test(ledger.point(Style()), rigour="double")
        if trial.status in ("holds", "differs") and not isinstance(trial.left, str):
            found = ball(ledger.examiner.ctx, trial.left)
            with suppress(Doubt):
                middle, radius = (
                    to_fraction(trial.left),
                    to_fraction(Ball(ledger.examiner.ctx, found.radius, found.exponent)),
                )
                return Enclosure(middle - radius, middle + radius, ledger.examiner.ctx.estimated)
        return trial.reason or "it is too large or too small"
