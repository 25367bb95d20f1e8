"""Which points are tried, and what they are worth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product
from math import inf, prod
from random import Random

from derivcheck.model import terms as t
from derivcheck.sample import chance
from derivcheck.sample.balls import Real, ball
from derivcheck.sample.edges import Gauge, Steering
from derivcheck.sample.points import Coordinate, Point, Span, Spread, Style
from derivcheck.sample.survey import Survey
from derivcheck.sample.trials import MAX_POINT_WORK, Examiner, Trial
from derivcheck.sample.world import Fork

SEARCH_WORK = 500_000
GLANCE_ENTRIES = 4
MIN_POINTS = 8
MAX_SWEEP = 64
FIRST_SIZES = ((2, 3), (1,), (3, 2), (3,), (2,), (3, 4), (4, 2, 3), (5, 2), (2, 5), (4,), (6, 3))
SIZES = (
    (2,),
    (3,),
    (1, 2),
    (2, 1),
    (3, 2),
    (2, 3, 4),
    (4, 3, 2),
    (1, 3, 2),
    (4,),
    (3, 1),
    (2, 2, 3),
    (5, 2),
    (2, 5),
)
SPREADS: tuple[Spread, ...] = ("simple", "positive", "negative", "wide", "constants", "large", "tiny")
LARGE_SIZES = (5, 6, 7, 9, 12, 17, 33, 101, 300, 1025)


class Refuted(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


class Search:
    """Any of its methods raises `Refuted` as soon as a failure is confirmed."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.examiner, self.random = survey, Examiner(survey), Random(0)
        self.held: list[Trial] = []
        self.misses: list[Trial] = []
        self.reached: dict[tuple[t.Term, int], Trial] = {}
        self.gaps: list[str] = []
        self.limit = 0
        self._dealt = 0

    def point(self, style: Style) -> Point:
        self._dealt += 1
        decaying = self.survey.endless and self._dealt % 2 == 0
        style = replace(style, constants=self.survey.constants, decaying=decaying)
        return Point(style, self.random)

    def visit(
        self,
        point: Point,
        frozen: Collection[Coordinate] = (),
        quick: bool = False,
        work: int = MAX_POINT_WORK,
    ) -> Trial:
        trial = self.examiner.test(point, GLANCE_ENTRIES if quick else None, frozen, work=work, quick=quick)
        if trial.failed and point.style.literals:
            trial = replace(trial, status="doubt", reason="it fails at sizes other than those written")
        elif trial.failed and (trial := self.examiner.confirm(trial, frozen)).failed:
            raise Refuted(trial)
        (self.held if trial.status == "holds" else self.misses).append(trial)
        if trial.status == "holds" and trial.world and not point.style.literals:
            self.reached |= dict.fromkeys(trial.world.reached, trial)
        return trial

    def allow(self, share: float) -> None:
        self.limit = self.examiner.work + int(share * SEARCH_WORK)

    @property
    def spent(self) -> bool:
        return self.examiner.work > self.limit

    def glance(self) -> None:
        self.allow(0.2)
        for turn, sizes in enumerate(FIRST_SIZES * 2):
            spread: Spread = "positive" if turn % 4 == 3 else "plain"
            style = Style(sizes, spread, tangled=turn != 2, literals=self.survey.stand_ins)
            trial = self.visit(self.point(style), quick=True)
            if trial.status == "doubt" and style.literals:
                self.at_written_sizes(2)
                return
            if self.held and (self.spent or (turn >= 1 and self.examiner.work > 3000) or len(self.held) >= 3):
                return
            if self.examiner.work > SEARCH_WORK:
                return

    def at_written_sizes(self, count: int) -> None:
        """Arrays that are alike past their first entries, so that big ones cost little."""
        self.allow(1)
        for turn in range(count):
            spread = "plain" if turn < 3 else SPREADS[turn % len(SPREADS)]
            sparse = turn % 2 == 1 or any(isinstance(term, t.Inverse | t.Det) for term in self.survey.terms)
            head = 2 + turn // 2 % 2
            sizes = tuple(min(size, head) for size in SIZES[turn % len(SIZES)])
            if not self.spent:
                self.visit(self.point(Style(sizes, spread, head=head, sparse=sparse)))

    def search(self) -> None:
        self.held = []  # a glance is too shallow to count
        if self.survey.stand_ins:
            self._big()
        else:
            self._ordinary(Style())
        if self.held:
            self._discrete()
            self._sizes()
            self._edges()
            self._tightest()

    def _ordinary(self, base: Style) -> None:
        self.allow(0.3)
        styles = [replace(base, sizes=sizes) for sizes in ((1,), *SIZES)]
        styles += [replace(base, sizes=sizes, spread=spread) for sizes in SIZES[:4] for spread in SPREADS]
        for turn, style in enumerate(styles * 3):
            if (self.spent and len(self.held) >= MIN_POINTS) or self.examiner.work > self.limit + SEARCH_WORK:
                break
            if turn == len(styles) and len(self.held) > len(styles) // 2:
                break
            trial = self.visit(self.point(replace(style, tangled=turn % 2 == 0)), work=MAX_POINT_WORK // 2)
            if trial.status == "doubt" and style.spread == "plain":
                self.gaps.append(trial.reason)

    def _big(self) -> None:
        self.at_written_sizes(10)
        whole = self.visit(self.point(Style()), work=MAX_POINT_WORK // 8)
        if whole.status != "exhausted":
            self._ordinary(Style())
        elif self.held:
            # Like entries hide some slips that small sizes show, and small sizes some that like entries show.
            written = list(self.held)
            self._ordinary(Style(literals=self.survey.stand_ins))
            if len(written) < MIN_POINTS or not self.survey.exchangeable:
                self.gaps.append("the written sizes are too large to sample in full")
            self.held = written

    def _discrete(self) -> None:
        """Every combination of the indices and other bounded choices, or a sample, at each of a few sizes."""
        self.allow(0.15)
        seen = set()
        for trial in sorted(self.held + self.misses, key=lambda trial: trial.work):
            if not trial.world or trial.point.style.spread != "plain" or trial.point.style.head:
                continue
            spans = {at: s for at, s in trial.world.read.items() if _is_choice(at, s)}
            if spans and (ranges := tuple(spans.values())) not in seen:
                seen.add(ranges)
                for values in self._combinations(ranges):
                    if self.spent:
                        return
                    self.visit(trial.point.moved(dict(zip(spans, values, strict=True))), spans)

    def _combinations(self, spans: tuple[Span, ...]) -> Iterator[tuple[int, ...]]:
        options = [range(int(span.low), int(span.high) + 1) for span in spans]
        if prod(span.high - span.low + 1 for span in spans) <= MAX_SWEEP:
            yield from product(*options)
        else:
            yield from (tuple(option[end] for option in options) for end in (0, -1))
            for _ in range(MAX_SWEEP // 4):
                yield tuple(self.random.choice((o[0], o[-1], self.random.choice(o))) for o in options)

    def _sizes(self) -> None:
        """Each unbounded whole number in turn goes past every constant, and on until it costs too much."""
        trial = min(self.held, key=lambda trial: (trial.point.style.spread != "plain", trial.work))
        spans = trial.world.read if trial.world and not trial.point.style.head else {}
        sizes = [at for at, span in spans.items() if span.discrete and inf in (span.high, -span.low)]
        near = {int(c) + k for c in self.survey.constants if c > 3 for k in (-1, 0, 1, 2)}
        for moved in [*([at] for at in sizes), *([sizes] if len(sizes) > 1 else [])]:
            self.allow(0.1 / len(sizes))
            for size, sign in product(sorted({*near, *LARGE_SIZES}), (1, -1)):
                values = {at: sign * size for at in moved if spans[at].admits(sign * size)}
                if values and not self.spent:
                    kept = {at: trial.point.values[at] for at in sizes}
                    fresh = replace(self.point(trial.point.style), values={**kept, **values})
                    self.visit(fresh, values, work=SEARCH_WORK // 20)

    def _steer(self, start: Trial, gauge: Gauge, mask: int, tries: int) -> tuple[Steering, Trial | None]:
        work = max(20 * start.work, SEARCH_WORK // 10)
        steering = Steering(lambda point, at: self.visit(point, (at,), work=work), gauge, start, tries)
        bits = self.survey.dependence.bits
        read = start.world.read if start.world else {}
        spans = {
            at: span for at, span in read.items() if bits.get(at.symbol, 0) & mask and at.part != ("form",)
        }
        if start.point.style.head:
            spans = {at: span for at, span in spans.items() if not span.discrete}
        return steering, steering.cross(spans)

    def _edges(self) -> None:
        """Goes to each side and to the edge of every branch and domain, each time from the last one."""
        self.allow(0.5)
        claim = self.survey.claim
        roots = (claim.left, claim.right)
        own = set(t.walk(*roots, *(part for s in t.symbols_of(*roots) for part in t.parts_of(s))))
        tried: Counter[t.Term] = Counter()
        explained: set[t.Term] = set()
        latest = self.held[-1]
        while not self.spent and (
            wanted := [term for term in self._forks() if self._worth(term, tried[term], own, explained)]
        ):
            term = min(wanted, key=tried.__getitem__)
            starts = [
                trial for trial in self.held if trial.point.style.spread == "plain" and _margins(trial, term)
            ]
            starts = sorted(starts, key=lambda trial: trial.work)[tried[term] * 3 :]
            starts = [latest] * bool(not tried[term] and _margins(latest, term)) + starts
            tried[term] += 1
            start = next(
                (
                    trial
                    for trial in [*starts, *map(self.reached.get, [(term, 1), (term, -1)])]
                    if trial and _margins(trial, term)
                ),
                None,
            )
            if start:
                fork = self.random.choice(_margins(start, term))

                def gauge(trial: Trial, fork: Fork = fork) -> Real | None:
                    return trial.world.margins.get(fork) if trial.world else None

                steering, beyond = self._steer(start, gauge, self.survey.mask(term), 40)
                latest = beyond if beyond and beyond.status == "holds" else latest
                if steering.blocked or (self.survey.is_discrete(term) and not steering.too_far):
                    explained.add(term)
        if any(self._unreached(term) for term in self._forks() if term in own and term not in explained):
            self.gaps.append("a branch of an abs, max or if was never reached")

    def _forks(self) -> list[t.Term]:
        return list(dict.fromkeys(term for term, _ in self.reached))

    def _worth(self, term: t.Term, tried: int, own: set[t.Term], explained: set[t.Term]) -> bool:
        inner = _guarded(term)
        if inner is not None and self.survey.never_negative(inner) and not self.survey.is_discrete(term):
            return False
        return not tried or (tried < 3 and term in own and term not in explained and self._unreached(term))

    def _unreached(self, term: t.Term) -> bool:
        if isinstance(term, t.Pow) or (isinstance(term, t.Apply) and term.function == "log"):
            return False
        inner = _guarded(term)
        if inner is not None and self.survey.never_negative(inner):
            return False
        signs = {sign for sign in (-1, 0, 1) if (term, sign) in self.reached}
        if isinstance(term, t.Compare) and term.op in ("=", "!="):
            return 0 not in signs or signs == {0}
        return signs != {0} and not {-1, 1} <= signs

    def _tightest(self) -> None:
        """For an inequality, descends from the points where it is closest to failing."""
        if self.survey.claim.relation == "=":
            return
        self.allow(0.5)
        plain = [
            trial
            for trial in self.held
            if trial.point.style.spread in ("plain", "wide") and trial.work < SEARCH_WORK // 100
        ]
        for start in self.random.sample(plain, min(len(plain), 8)):
            if not self.spent:
                self._steer(start, lambda trial: trial.margin if trial.status == "holds" else None, -1, 100)

    def shortcomings(self) -> list[str]:
        """Why the points that held are not enough to call the step tested."""
        gaps = list(self.gaps)
        if len(self.held) < MIN_POINTS:
            gaps.append(f"only {len(self.held)} points could be sampled")
        if chance.unreached(self.survey):
            gaps.append("not every joint distribution that it allows can be sampled")
        return gaps


def _is_choice(at: Coordinate, span: Span) -> bool:
    return span.discrete and -inf < span.low < span.high < inf and at.part != ("form",)


def _guarded(term: t.Term) -> t.Term | None:
    """The part whose sign is all that the term asks about."""
    match term:
        case t.Apply(_, inner) | t.Pow(inner, _):
            return inner
        case t.Extreme(_, left, right) | t.Compare("<" | "<=" | ">" | ">=", left, right) if t.ZERO in (
            left,
            right,
        ):
            return left if right is t.ZERO else right
    return None


def _margins(trial: Trial, term: t.Term) -> list[Fork]:
    """The places where `term` branched that another point will have too."""
    margins = trial.world.margins if trial.world else {}
    return [
        fork
        for fork, margin in margins.items()
        if fork[0] is term and ball(margin).sign and all(isinstance(value, int) for _, value in fork[1])
    ]
