"""Makes a counterexample as small and as plain as it can be, so that a reader can redo it by hand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import Context
from fractions import Fraction
from itertools import chain

from derivcheck.sample.evaluate.points import Coordinate, Exact, Span
from derivcheck.sample.search.describe import MAX_DENOMINATOR
from derivcheck.sample.search.trials import Trial, TrialRunner
from derivcheck.terms import Symbol

MAX_WORK = 60_000
HALF = Fraction(1, 2)
SIMPLE: tuple[Exact, ...] = (0, 1, -1, 2, HALF, -2, 3, -HALF, -3)
_SIMPLICITY = {value.as_integer_ratio(): rank / len(SIMPLE) for rank, value in enumerate(SIMPLE)}
DIGITS = (2, 4, 6, 9, 13, 18, 23)
Move = dict[Coordinate, Exact]


def _complexity(value: Exact) -> float:
    top, bottom = ratio = value.as_integer_ratio()
    return _SIMPLICITY.get(ratio, min(top.bit_length() + 2 * bottom.bit_length(), 80))


def _cost(trial: Trial) -> tuple[Exact, float]:
    """Integers first: a smaller size is worth any number of digits."""
    values, spans = trial.point.values, trial.spans
    integers = sum(abs(int(values[at])) for at, span in spans.items() if span.discrete)
    return integers, sum(_complexity(values[at]) for at, span in spans.items() if not span.discrete)


def _smaller(value: Exact, span: Span) -> list[Exact]:
    nearest = int(span.simplest)
    way = int(value) - nearest
    unit = 1 if way > 0 else -1
    steps = [
        0,
        unit,
        2 * unit,
        *(way - unit * (abs(way) >> k) for k in range(1, abs(way).bit_length())),
        way - unit,
    ]
    return [nearest + step for step in dict.fromkeys(steps) if abs(step) < abs(way)]


def _plainer(value: Exact, span: Span) -> Iterator[Exact]:
    rounded = (round(Fraction(value), digits) for digits in (-2, -1, 0, 1, 2, 4, 8))
    limit = _complexity(value)
    options = chain(SIMPLE, rounded if limit >= 1 else ())
    return (option for option in options if _complexity(option) < limit and span.admits(option))


class _Shrinker:
    def __init__(self, runner: TrialRunner, trial: Trial) -> None:
        self.runner, self.best = runner, trial
        self.tried: set[frozenset[tuple[Coordinate, Exact]]] = set()  # in vain, from the best point
        self.limit = runner.work + min(max(MAX_WORK, 10 * trial.work), 2 * MAX_WORK)

    def attempt(self, moves: Iterator[Move], kept: bool = True) -> bool:
        """Takes the first move after which the claim fails in the same way, at a simpler point."""
        for move in moves:
            if self.runner.work > self.limit:
                break
            changes = frozenset(item for item in move.items() if self.best.point.values[item[0]] != item[1])
            if not changes or changes in self.tried:
                continue
            self.tried.add(changes)
            frozen = move if kept else ()
            trial = self.runner.test(self.best.point.moved(move), frozen, 4 * self.best.work + 5000)
            if self._improves(trial) and trial.status == "undefined":
                trial = self.runner.confirm(trial, frozen)
            if self._improves(trial):
                self.best, self.tried = trial, set()
                return True
        return False

    def _improves(self, trial: Trial) -> bool:
        ranks = ("undefined", "differs", "overrun")
        return (
            trial.failed
            and ranks.index(trial.status) >= ranks.index(self.best.status)
            and _cost(trial) < _cost(self.best)
        )

    def one_by_one(self, discrete: bool) -> bool:
        improved = False
        for at in [at for at, span in self.best.spans.items() if span.discrete == discrete]:
            while at in self.best.spans:
                value, span = self.best.point.values[at], self.best.spans[at]
                options = _smaller(value, span) if discrete else _plainer(value, span)
                if not self.attempt({at: option} for option in options):
                    break
                improved = True
                if not discrete:
                    break
        return improved

    def shorten(self) -> None:
        """Long numbers get the fewest digits at which the claim still fails, so it fails as printed."""
        values, solved = self.best.point.values, self.best.point.solved
        spans = self._continuous(None)
        long = {at: spans[at] for at in spans if at not in solved and _is_long(values[at])}
        for digits in DIGITS if long else ():
            move = _admitted(long, {at: _significant(values[at], digits) for at in long})
            trial = self.runner.test(self.best.point.moved(move), move, 4 * self.best.work + 5000)
            if trial.status == self.best.status and self.runner.confirm(trial, move).failed:
                self.best = trial
                return

    def together(self) -> None:
        """All numbers at once, then all of each symbol's, which saves most of the single moves."""
        self.attempt(self._roundings(self._continuous(None)), kept=False)
        for symbol in dict.fromkeys(at.symbol for at in self.best.spans):
            spans = self._continuous(symbol)
            if len(spans) > 1:
                # Zeros, but for a function: that becomes its bare profile.
                bare = {at: int(at.part[:1] in (("height",), ("weight",))) for at in spans}
                fills = [_admitted(spans, bare), _admitted(spans, dict.fromkeys(spans, 1))]
                self.attempt(chain(fills, self._roundings(spans)), kept=False)

    def _continuous(self, symbol: Symbol | None) -> dict[Coordinate, Span]:
        return {at: s for at, s in self.best.spans.items() if not s.discrete and symbol in (None, at.symbol)}

    def _roundings(self, spans: dict[Coordinate, Span]) -> Iterator[Move]:
        values = self.best.point.values
        for scale in (1, 2, 10):
            yield _admitted(spans, {at: Fraction(round(values[at] * scale), scale) for at in spans})


def _significant(value: Exact, digits: int) -> Fraction:
    return Fraction(Context(prec=digits).divide(value.numerator, value.denominator))


def _is_long(value: Exact) -> bool:
    return value.denominator > MAX_DENOMINATOR and _significant(value, DIGITS[-1]) != value


def _admitted(spans: dict[Coordinate, Span], move: Mapping[Coordinate, Exact]) -> Move:
    return {at: value if spans[at].admits(value) else spans[at].simplest for at, value in move.items()}


def shrink(runner: TrialRunner, trial: Trial) -> Trial:
    """`trial` is a confirmed failure, and so is the result."""
    shrinker = _Shrinker(runner, trial)
    while shrinker.one_by_one(discrete=True):
        pass
    shrinker.together()
    while shrinker.one_by_one(discrete=False) | shrinker.one_by_one(discrete=True):
        pass
    shrinker.shorten()
    if shrinker.best is trial:
        return trial
    confirmed = runner.confirm(
        shrinker.best, list(shrinker.best.point.values.keys() - shrinker.best.point.solved)
    )
    return confirmed if confirmed.failed else trial
