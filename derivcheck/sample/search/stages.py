"""Which points are tried, and in what order.

`glance` tries a few before any proof is sought, `veto` a few more after a proof, and `search` goes through
every stage: varied values, index choices, large sizes, other roots, and the edges of branches.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice, product
from math import inf, prod
from random import Random

from derivcheck.sample.evaluate.analysis import LARGEST_SMALL_SIZE
from derivcheck.sample.evaluate.arbitrary_functions import FORM
from derivcheck.sample.evaluate.points import REAL, Coordinate, Point, Span, Spread, Style, magnitude
from derivcheck.sample.search.branches import cross_branches, descend
from derivcheck.sample.search.search_log import SEARCH_WORK, SearchLog
from derivcheck.sample.search.trials import MAX_POINT_WORK, Rigour, Trial
from derivcheck.terms import Conditional, Expect, Inverse, Reduce, Symbol, Term, subterms

ENOUGH_POINTS, AMPLE_POINTS = 16, 24
MAX_ROUNDS = 8
GLANCE_WORK = 600  # a second and third point are tried while no more than this is spent
VETO_WORK = 800  # a few milliseconds
MAX_SWEEP = 64
FIRST_SIZES = ((2, 3), (1,), (3, 2), (3,), (2,), (3, 4), (4, 2, 3), (5, 2), (2, 5), (4,), (6, 3))
SIZES = (
    (2,),
    (3, 2),
    (1, 2),
    (3,),
    (2, 1),
    (2, 3, 4),
    (4, 3, 2),
    (1, 3, 2),
    (2, 2, 3),
    (3, 1),
    (4,),
    (5, 2),
    (2, 5),
)
SPREADS: tuple[Spread, ...] = ("simple", "negative", "wide", "positive", "constants", "large", "tiny", "huge")
SPREADS_AT_LARGE_SIZES: tuple[Spread, ...] = ("plain", "positive", "negative")
ROOT_STARTS = tuple(Fraction(4) ** k * 7 / 8 for k in (0, 1, -1, 2, 3, -3, 4, 5, 7, -6, 10))
FURTHER_OUT = (Fraction(7, 2), Fraction(7), Fraction(13))  # past pi, 2 pi and 4 pi
MIDDLING_SIZES = (5, 6, 7, 8, 9, 12)
LARGE_SIZES = (17, 33, 101, 300, 1025)


def glance(log: SearchLog) -> None:
    """Unequal sizes, then size 1, then others until one point holds."""
    log.allow(0.5)
    for turn, sizes in enumerate(FIRST_SIZES * 2):
        spread: Spread = "positive" if turn % 4 == 3 else "plain"
        style = Style(sizes, spread, dependent=turn != 2, literals=log.analysis.small_sizes)
        if log.visit(log.point(style), (), SEARCH_WORK // 8, "glance").status == "doubt" and style.literals:
            _alike(log, 2, "glance")
            return
        if log.spent or len(log.held) >= 3 or (log.held and turn and log.runner.work > GLANCE_WORK):
            return


def veto(log: SearchLog) -> None:
    """After a proof, what a glance misses most, while that is cheap: zeros, orders of indices, larger sizes.

    If the glance found no point, it goes on to the first that holds.
    """
    if not log.held:
        if log.analysis.small_sizes:
            _big(log)
        else:
            _varied(log, Style(), enough=1)
        return
    limit = log.runner.work + VETO_WORK
    cheapest = min(trial.work for trial in log.held)
    for point, frozen in _blind_spots(log):
        if (left := limit - log.runner.work) < 2 * cheapest:
            return
        log.visit(point, frozen, left, "glance")


def _blind_spots(log: SearchLog) -> Iterator[tuple[Point, Collection[Coordinate]]]:
    """Points, each with the coordinates that must stay as they are."""
    first, style = log.held[0], Style(literals=log.analysis.small_sizes)
    yield log.point(replace(style, spread="least")), ()
    spans = _bounded_choices(first)
    for ends in ((0, 1), (1, 0)) if spans else ():
        values = {at: int((span.low, span.high)[end]) for (at, span), end in zip(spans.items(), cycle(ends))}
        yield first.point.moved(values), spans
    if any(span.discrete for span in first.spans.values()):
        yield log.point(replace(style, sizes=(3, 2), spread="positive")), ()
        yield log.point(replace(style, sizes=(4, 5), spread="positive")), ()
    yield log.point(replace(style, spread="negative")), ()


def search(log: SearchLog) -> None:
    log.held.clear()  # a glance is too shallow to count
    if log.analysis.small_sizes:
        _big(log)
    else:
        _varied(log, Style())
    if log.held:
        _further_out(log)
        _choices(log)
        _sizes(log)
        _ranks(log)
        _other_roots(log)
        _singular_starts(log)
        cross_branches(log)
        if log.analysis.claim.relation != "=":
            descend(log)


def _styles(base: Style) -> list[Style]:
    """Ordinary values at several sizes, taking turns with every other spread."""
    spreads = islice(cycle(SPREADS), 4 * len(SPREADS))
    styles = [replace(base, sizes=(1,)), replace(base, spread="least")]
    for turn, spread in enumerate(spreads):
        styles += [replace(base, sizes=sizes, dependent=turn % 2 == 0) for sizes in SIZES[turn : turn + 1]]
        styles.append(
            replace(base, sizes=SIZES[turn // len(SPREADS)], spread=spread, dependent=turn % 2 == 1)
        )
    return styles


def _varied(log: SearchLog, base: Style, enough: float = inf) -> None:
    """Goes through the styles while that is cheap or too few points hold, and the fruitful ones most."""
    every, start, before = _styles(base), log.runner.work, len(log.held)
    styles = every
    log.allow(0.4)
    for _ in range(MAX_ROUNDS):
        fruitful = []
        for style in styles:
            held, work = len(log.held) - before, log.runner.work - start
            fruitless = not held and len(log.misses) > 2 * len(every)
            if log.spent and (fruitless or held >= ENOUGH_POINTS):
                return
            if held >= enough or work > 1.5 * SEARCH_WORK:
                return
            # Extreme values can make a series very slow; they may cost little more than ordinary ones did.
            costliest = max((trial.work for trial in log.held), default=SEARCH_WORK)
            ordinary = MAX_POINT_WORK if log.single else SEARCH_WORK // 2
            allowed = ordinary if style.spread == "plain" else 2 * costliest + SEARCH_WORK // 40
            trial = log.visit(log.point(style), work=allowed)
            fruitful += [style] * (trial.status == "holds")
        if held >= AMPLE_POINTS and work > SEARCH_WORK // 10:
            return
        styles = (
            every if len(fruitful) > AMPLE_POINTS else every + (fruitful * AMPLE_POINTS)[: 2 * len(every)]
        )


def _alike(log: SearchLog, count: int, rigour: Rigour) -> None:
    """At the written sizes, with arrays that are alike past their first entries, and so cost little."""
    log.allow(1)
    analysis = log.analysis
    # Where indices are computed nothing can be merged, and the head may as well pass the small constants.
    least = 2 + (
        0 if analysis.exchangeable else int(max(c for c in analysis.constants if c <= LARGEST_SMALL_SIZE))
    )
    for turn in range(count):
        head = least + (turn % 4 == 3)
        sizes = tuple(min(size, head) for size in SIZES[turn])
        style = Style(sizes, "plain" if turn < 4 else SPREADS[turn - 4], head=head)
        if not log.spent:
            log.visit(log.point(style), rigour=rigour)


def _big(log: SearchLog) -> None:
    """Sizes that are written out: in full where that is cheap, else both like entries and small stand-ins."""
    _alike(log, 4 + len(SPREADS), "full")
    if log.visit(log.point(Style()), work=SEARCH_WORK // 16).status != "exhausted":
        _varied(log, Style())
        return
    _varied(log, Style(literals=log.analysis.small_sizes))


def _ordinary(trials: list[Trial]) -> list[Trial]:
    """Those with ordinary values and nothing standing in, cheapest first."""
    usual = (
        t
        for t in trials
        if t.point.style.spread == "plain" and not (t.point.style.head or t.point.style.literals)
    )
    return sorted(usual, key=lambda trial: trial.work)


def _is_plain(symbol: Symbol) -> bool:
    """Whether its coordinates are its values, and not the coefficients of a function or a distribution."""
    return symbol.domain != "function" and not symbol.distribution


def _may_be_estimated(term: Term) -> bool:
    return isinstance(term, Expect | Conditional) or (
        isinstance(term, Reduce) and term.op in ("integral", "limit")
    )


def _further_out(log: SearchLog) -> None:
    """Estimates seldom settle at large values, so moderate ones are tried, with all the work they need."""
    analysis, starts = log.analysis, _ordinary(log.held)[:1]
    if not (starts and (analysis.infinite or any(map(_may_be_estimated, analysis.terms)))):
        return
    start = starts[0].point
    spans = {at: s for at, s in starts[0].spans.items() if not s.discrete and _is_plain(at.symbol)}
    points = []
    for scale, signs in product(FURTHER_OUT, ((1,), (-1,), (1, -1))):
        far = {
            at: sign * scale * (1 + magnitude(start.values[at]) / 8) for at, sign in zip(spans, cycle(signs))
        }
        points.append({at: value for at, value in far.items() if spans[at].admits(value)})
    for turn, values in enumerate(points):
        if values and values not in points[:turn]:
            trial = log.visit(start.moved(values), work=SEARCH_WORK // 2)
            if trial.status in ("doubt", "exhausted"):
                return


def _bounded_choices(trial: Trial) -> dict[Coordinate, Span]:
    return {
        at: span
        for at, span in trial.spans.items()
        if span.discrete and -inf < span.low < span.high < inf and at.part != FORM
    }


def _choices(log: SearchLog) -> None:
    """Every combination of the indices and other bounded choices, or a sample, at each of a few sizes."""
    log.allow(0.2)
    seen = set()
    for trial in _ordinary(log.held + log.misses):
        spans = _bounded_choices(trial)
        if spans and (ranges := tuple(spans.values())) not in seen:
            seen.add(ranges)
            for values in _combinations(ranges, log.random):
                if log.spent:
                    return
                log.visit(trial.point.moved(dict(zip(spans, values, strict=True))), spans)


def _combinations(spans: Sequence[Span], random: Random) -> Iterator[tuple[int, ...]]:
    options = [range(int(span.low), int(span.high) + 1) for span in spans]
    if prod(span.high - span.low + 1 for span in spans) <= MAX_SWEEP:
        yield from product(*options)
        return
    yield from (tuple(option[end] for option in options) for end in (0, -1))
    for _ in range(MAX_SWEEP // 2):
        yield tuple(random.choice((o[0], o[-1], random.randint(o[0], o[-1]))) for o in options)


def _sizes(log: SearchLog) -> None:
    """Each unbounded integer, then all together, goes past every constant and on, as work allows."""
    trials = _ordinary(log.held)
    for trial in trials[len(trials) // 4 :][:1]:
        spans = {at: s for at, s in trial.spans.items() if s.discrete and inf in (s.high, -s.low)}
        kept = {at: trial.point.values[at] for at in spans}
        near = {int(c) + k for c in log.analysis.constants if c > 3 for k in (-1, 0, 1, 2)}
        past = max(map(int, kept.values()), default=0) + 1
        for moved in [*([at] for at in spans), *([list(spans)] if len(spans) > 1 else [])]:
            log.allow(0.2 / len(spans))
            for size, sign in product(
                dict.fromkeys([past, *sorted({*MIDDLING_SIZES, *near}), *LARGE_SIZES]), (1, -1)
            ):
                values = {at: sign * size for at in moved if spans[at].admits(sign * size)}
                for spread in SPREADS_AT_LARGE_SIZES if values else ():
                    if not log.spent:
                        point = log.point(replace(trial.point.style, spread=spread))
                        log.visit(point.moved({**kept, **values}), values, SEARCH_WORK // 10)


def _ranks_untried(log: SearchLog) -> list[Coordinate]:
    """If the line brings in an inverse, the sizes that never passed another that is always large."""
    claim = log.analysis.claim
    if not any(isinstance(term, Inverse) for term in set(subterms(claim.right)) - set(subterms(claim.first))):
        return []
    points = [
        {
            at: int(trial.point.values[at]) - int(span.low) + 1
            for at, span in trial.spans.items()
            if span.discrete and span.low >= 0 and span.high == inf and not (at.params or at.part)
        }
        for trial in log.held
    ]
    every = dict.fromkeys(at for sizes in points for at in sizes)
    least = (min(sizes[at] for sizes in points if at in sizes) for at in every)
    large = max([0, *log.analysis.written_sizes, *least])
    passed = {
        at
        for sizes in points
        for at, size in sizes.items()
        if size > max([large, *(sizes[other] for other in sizes if other != at)])
    }
    return [at for at in every if at not in passed] if large > 3 else []


def _ranks(log: SearchLog) -> None:
    """A size passes one that is always large, with arrays that are alike past their first entries."""
    log.allow(0.5)
    analysis = log.analysis
    for at in _ranks_untried(log) if analysis.exchangeable else ():
        start = log.runner.test(log.point(Style((1,), head=2)), work=SEARCH_WORK // 8)
        sizes = [int(start.point.values[size]) for size, span in start.spans.items() if span.discrete]
        large = max([1, *sizes, *analysis.written_sizes])
        # Like entries can make a matrix singular by themselves, so it must have an inverse just before.
        control = log.runner.test(start.point.moved({at: large}), [at], SEARCH_WORK // 4, "glance")
        if control.status == "holds" and not log.spent:
            log.visit(control.point.moved({at: large + 1}), [at], SEARCH_WORK // 2, "glance")


def _other_roots(log: SearchLog) -> None:
    """Equations may have roots far from the usual starting points, so each unknown sets out from afar too."""
    log.allow(0.2)
    trials = [trial for trial in _ordinary(log.held) if trial.point.solved]
    unknowns = {at: trial for trial in reversed(trials) for at in trial.spans if at in trial.point.solved}
    for start, sign, (at, trial) in product(ROOT_STARTS, (1, -1), reversed(unknowns.items())):
        if trial.spans[at].admits(sign * start) and not log.spent:
            log.visit(trial.point.moved({at: sign * start}), work=SEARCH_WORK // 10)


def _singular_starts(log: SearchLog) -> None:
    """`A @ B = 0` has other solutions than 0 only where a factor is singular, so each is made so in turn."""
    log.allow(0.3)
    solving = any(trial.point.solved for trial in log.held)
    matrices = [s for s in log.analysis.symbols if len(s.axes) == 2 and s.domain in ("real", "symmetric")]
    for symbol, axis in product(matrices if solving else (), (0, 1)):
        if log.spent:
            return
        point = log.point(Style((2,)))
        entries = [Coordinate(symbol, (), part) for part in product((1, 2), repeat=2)]
        values = {at: 0 if at.part[axis] == 2 else point.draw(REAL) for at in entries}
        log.visit(point.moved(values), values, SEARCH_WORK // 10)
