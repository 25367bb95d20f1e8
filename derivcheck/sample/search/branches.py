"""Goes where random points do not: across each branch, onto its edge, and where an inequality is tight.

For `ind(x = 3.7) = 0` it steers `x` onto 3.7.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from math import inf

from derivcheck import terms as t
from derivcheck.sample.evaluate.arbitrary_functions import FORM
from derivcheck.sample.evaluate.points import Coordinate, Exact, Point
from derivcheck.sample.evaluate.world import Fork
from derivcheck.sample.numbers.balls import Real, certain_sign
from derivcheck.sample.numbers.faults import needs_positive
from derivcheck.sample.numbers.primitives import jumps
from derivcheck.sample.search.search_log import SEARCH_WORK, SearchLog
from derivcheck.sample.search.steering import Gauge, Steering
from derivcheck.sample.search.trials import MAX_EXTRA_BITS, Trial

MAX_ATTEMPTS = 3
BRANCH_TRIES = 40
DESCENT_TRIES = 120
DESCENTS = 8
MIXTURES = 24


def _steer(log: SearchLog, start: Trial, gauge: Gauge, mask: int, tries: int) -> Steering:
    """Moves the coordinates of the symbols in `mask`. Others move only to keep equations true."""
    analysis, bits = log.analysis, log.analysis.dependence.bits
    spans = {at: s for at, s in start.spans.items() if bits.get(at.symbol, 0) & mask and at.part != FORM}
    sizes = [at for at, span in start.spans.items() if span.discrete and span.high == inf]
    fixed = {at for at, span in start.spans.items() if not span.discrete} - start.point.solved

    def carriers(at: Coordinate) -> list[Coordinate]:
        """The sizes that must grow for an index to pass the end of its range."""
        high = at.symbol.high if spans[at].discrete else None
        return [size for size in sizes if high and bits.get(size.symbol, 0) & analysis.mask(high)]

    def visit(point: Point, at: Coordinate, value: Exact, slack: int | None) -> Trial:
        if log.spent:
            steering.tries = 0
        excess = value - int(min(value, spans[at].high))
        grown = {size: start.point.values[size] + excess for size in carriers(at) if excess}
        moved = point.moved({**grown, at: value}, None if slack is None else {at: slack})
        trial = log.visit(moved, {at, *fixed}, max(4 * start.work, SEARCH_WORK // 5))
        # `r < 1` leads ever closer to the end of r's range. At the highest precision that must stop.
        is_too_fine = trial.status == "doubt" and value.denominator.bit_length() > MAX_EXTRA_BITS
        if is_too_fine and analysis.claim.relation != "=":
            steering.tries = 0
        return trial

    steering = Steering(visit, gauge, start, min(tries, SEARCH_WORK // (4 * start.work + 1) + 4))
    steering.cross({at: span._replace(high=inf) if carriers(at) else span for at, span in spans.items()})
    return steering


def descend(log: SearchLog) -> None:
    """Follows the gap between the sides of an inequality downhill, from several points."""
    log.allow(1)
    starts = [
        trial for trial in log.held if trial.work < SEARCH_WORK // 100 and not trial.point.style.literals
    ]
    starts = [trial for trial in starts if trial.point.style.spread in ("plain", "wide")]
    for start in log.random.sample(starts, min(len(starts), DESCENTS)):
        if not log.spent:
            _steer(
                log,
                start,
                lambda trial: trial.margin if trial.status == "holds" else None,
                -1,
                DESCENT_TRIES,
            )


def _guarded(term: t.Term) -> t.Term | None:
    """The part whose sign is all that the term asks about."""
    match term:
        case t.Apply(_, inner) | t.Pow(inner, _):
            return inner
        case t.Extreme(_, left, right) | t.Compare("<" | "<=" | ">" | ">=", left, right):
            return left if right is t.ZERO else right if left is t.ZERO else None
    return None


def _forks(trial: Trial, term: t.Term) -> list[Fork]:
    """The places, off their edge, where `term` branched and would at another point too."""
    return [
        fork
        for fork, margin in (trial.world.margins.items() if trial.world else ())
        if fork[0] is term and certain_sign(margin) and all(isinstance(value, int) for _, value in fork[1])
    ]


class _Crossing:
    def __init__(self, log: SearchLog) -> None:
        self.log, self.analysis = log, log.analysis
        self.own = set(t.subterms(self.analysis.claim.left, self.analysis.claim.right))
        self.attempts: Counter[t.Term] = Counter()
        self.explained: set[t.Term] = set()  # their other branch lies outside the claim
        self.moves: list[list[Point]] = []  # for each branch, what was changed to reach its edge and beyond

    def _one_signed(self, term: t.Term) -> bool:
        inner = _guarded(term)
        return (
            inner is not None and self.analysis.never_negative(inner) and not self.analysis.is_discrete(term)
        )

    def _smooth(self, term: t.Term) -> bool:
        """Nothing happens where its margin only touches zero."""
        steps = jumps(term) or isinstance(term, t.Pow)
        return not steps and self._one_signed(term)

    def lacking(self, term: t.Term) -> bool:
        """Whether the sides have a branch at `term` that is yet to be reached."""
        only_bounds = isinstance(term, t.Pow) or needs_positive(term)
        if only_bounds or term not in self.own or term in self.explained or self._one_signed(term):
            return False
        signs = {sign for sign in (-1, 0, 1) if (term, sign) in self.log.reached}
        if isinstance(term, t.Compare) and term.op in ("=", "!="):
            return 0 not in signs
        return signs != {0} and not {-1, 1} <= signs

    def terms(self) -> list[t.Term]:
        return list(dict.fromkeys(term for term, _ in self.log.reached))

    def next(self) -> t.Term | None:
        fresh = [term for term in self.terms() if not self.attempts[term] and not self._smooth(term)]
        again = [term for term in self.terms() if self.attempts[term] < MAX_ATTEMPTS and self.lacking(term)]
        return min(again + fresh, key=self.attempts.__getitem__, default=None)

    def attempt(self, term: t.Term) -> None:
        log, turn = self.log, self.attempts[term]
        self.attempts[term] += 1
        held = [trial for trial in log.held if not trial.point.style.literals]
        held.sort(key=lambda trial: (trial.point.style.spread != "plain", trial.work))
        starts = [trial for trial in held if trial.work < SEARCH_WORK // 20 or trial is held[0]]
        # The cheapest point first; then a large one, which leaves indices more room; then any.
        if turn:
            starts.sort(key=lambda trial: -len(trial.spans) if turn == 1 else log.random.random())
        if not (start := next((trial for trial in starts if _forks(trial, term)), None)):
            return
        fork = log.random.choice(_forks(start, term))

        def gauge(trial: Trial) -> Real | None:
            return trial.world.margins.get(fork) if trial.world else None

        steering = _steer(log, start, gauge, self.analysis.mask(term), BRANCH_TRIES)
        if (
            not steering.too_far
            and turn
            and (steering.blocked or steering.flat or self.analysis.is_discrete(term))
        ):
            self.explained.add(term)
        if steering.found:
            self.moves.append([_changes(start.point, trial.point) for trial in steering.found])

    def mix(self) -> None:
        """Branches that were hard to reach one by one are tried together."""
        log = self.log
        starts = [trial for trial in log.held if trial.point.style.spread == "plain"][:MIXTURES]
        for turn in range(MIXTURES if len(self.moves) > 1 and starts else 0):
            point = log.random.choice(starts).point
            for options in self.moves:
                if turn < 4 or log.random.random() < 0.7:
                    move = options[turn % len(options)] if turn < 4 else log.random.choice(options)
                    point = point.moved(move.values, move.slack)
            if not log.spent:
                log.visit(point, work=SEARCH_WORK // 10)


def _changes(before: Point, after: Point) -> Point:
    values = {at: value for at, value in after.values.items() if value != before.values.get(at, value)}
    return replace(after, values=values, slack={at: e for at, e in after.slack.items() if at in values})


def cross_branches(log: SearchLog) -> None:
    """Goes to each side, and to the edge, of every branch and every domain."""
    crossing = _Crossing(log)
    log.allow(0.6)
    while not log.spent and (term := crossing.next()):
        crossing.attempt(term)
    log.allow(0.1)
    crossing.mix()
