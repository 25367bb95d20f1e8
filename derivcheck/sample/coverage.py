"""Why the points that held may not be enough to call a step tested."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from derivcheck.model import terms as t
from derivcheck.sample import chance
from derivcheck.sample.balls import METER, ball
from derivcheck.sample.duals import plain
from derivcheck.sample.evaluate import frame_at
from derivcheck.sample.faults import Doubt, NoValue
from derivcheck.sample.frames import infinity
from derivcheck.sample.ledger import Ledger
from derivcheck.sample.points import Coordinate, Exact, Style
from derivcheck.sample.survey import DISCRETE, Survey, constants_in
from derivcheck.sample.trials import ISOLATED, MAX_POINT_WORK, UNTRUSTED, Trial
from derivcheck.sample.world import World

MIN_POINTS = 8
MAX_PLAIN_CONSTANT = 3
MAX_COMPUTED_BITS = 3  # leaves room for 2*pi
VISIBLE_BITS = 24
DEGENERATE = ("simple", "least")  # spreads whose few values make much true by accident


def shortcomings(ledger: Ledger) -> Iterator[str]:
    claim = ledger.survey.claim
    if len(ledger.held) < MIN_POINTS:
        yield f"too few points could be sampled ({len(ledger.held)})"
    if _only_small(ledger):
        yield "only the smallest sizes could be sampled"
    if ranks_untried(ledger):
        yield "a matrix may be singular at sizes too large to sample"
    if any(isinstance(term, t.Mul) and (term, 1) not in ledger.reached for term, _ in ledger.reached):
        yield "the conditions in a product never held together"
    if any(trial.reason == UNTRUSTED for trial in ledger.misses):
        yield UNTRUSTED
    isolated = {_branch(trial) for trial in ledger.misses if trial.reason == ISOLATED}
    if isolated and isolated - set(map(_branch, ledger.held)):
        yield ISOLATED
    if any(map(_may_jump, ledger.survey.terms)):
        yield "a limit can jump at single values of its parameters, which sampling misses"
    if any(map(_has_rank_of_samples, ledger.survey.terms)):
        yield "the rank of a mean depends on the number of outcomes, and few can be sampled"
    if _has_trivial_solutions(ledger):
        yield "the assumptions hold when a matrix is 0, so their solutions are of several kinds"
    if any(map(_may_swing, ledger.survey.terms)):
        yield "a limit may not exist, since a part of it swings for ever"
    if _tests_growth(claim.right) and not _tests_growth(claim.first):
        yield "whether it converges depends on how fast an arbitrary function grows"
    kinks = (trial.world.faintness for trial in ledger.held if trial.world)
    if min((max(faintness) for faintness in kinks if faintness), default=0) > VISIBLE_BITS:
        yield "an integral or mean changes branch so far out that the difference is too small to see"
    if any(_may_hide_a_gap(ledger, term) for term in ledger.survey.terms):
        yield "a large constant in an integral, series or mean can make a difference too small to see"
    if chance.unreached(ledger.survey):
        yield "not every joint distribution that it allows can be sampled"


def _branch(trial: Trial) -> frozenset[tuple[Coordinate, Exact]]:
    return frozenset((at, trial.point.values[at]) for at, span in trial.spans.items() if span.discrete)


def _is_polynomial(term: t.Term) -> bool:
    """In its own parts."""
    if isinstance(term, t.Pow):
        exponent = term.exponent
        return isinstance(exponent, t.Num) and exponent.value >= 0 and exponent.value.denominator == 1
    return not isinstance(term, t.Apply | t.Call | t.Compare | t.Extreme | t.Inverse)


def _may_jump(limit: t.Term) -> bool:
    """`limit(sin(x)^k, k=inf)` is 0 but for a few irrational x.

    Where parameters stand bare, with no constant but 1, a jump would be at 0, 1 or -1, and those are sampled.
    """
    if not (isinstance(limit, t.Reduce) and limit.op == "limit"):
        return False

    def is_bare(part: t.Term) -> bool:
        if isinstance(part, t.Num):
            return abs(part.value) in (0, 1)
        if limit.axis.var in part.free:
            return not isinstance(part, t.Call)
        return isinstance(part, t.Ref | t.Var | t.Axis | t.Mul | t.Pow)

    has_parameter = any(s.domain not in DISCRETE and not s.clauses for s in t.symbols_of(limit))
    return has_parameter and not all(map(is_bare, t.subterms(limit.body)))


def _has_rank_of_samples(term: t.Term) -> bool:
    return isinstance(term, t.Det) and any(isinstance(part, t.Expect) for part in t.subterms(term))


def _has_trivial_solutions(ledger: Ledger) -> bool:
    """Whether solving the assumptions made a whole matrix 0 at some points, and not at others."""
    seen: set[tuple[t.Symbol, bool]] = set()
    for trial in (trial for trial in ledger.held if trial.point.style.spread == "plain"):
        for symbol in (symbol for symbol in ledger.survey.symbols if len(symbol.axes) > 1):
            own = [at for at, span in trial.spans.items() if at.symbol is symbol and not span.discrete]
            if len(own) > 3:
                seen.add((symbol, not any(trial.point.values[at] for at in own)))
    return any((symbol, not is_zero) in seen for symbol, is_zero in seen)


def _may_swing(limit: t.Term) -> bool:
    """Whether a limit holds an endless wave in a place where its rare values matter, as in a denominator."""
    if not (isinstance(limit, t.Reduce) and limit.op == "limit"):
        return False
    parts = t.subterms(limit.body)
    stood_in = any(isinstance(part, t.With) for part in parts)
    waves = {
        part
        for part in parts
        if isinstance(part, t.Apply)
        and part.function in ("sin", "cos", "tan")
        and (part.free or stood_in)
        and (infinity(limit.axis.low) or not all(map(_is_polynomial, t.subterms(part.argument))))
    }
    return any(wave.function == "tan" for wave in waves) or any(
        waves.intersection(t.subterms(*part.children)) for part in parts if waves and not _is_polynomial(part)
    )


def is_estimated(survey: Survey, term: t.Term) -> bool:
    if isinstance(term, t.Reduce):
        return term.op in ("integral", "limit") or bool(infinity(term.axis.low) or infinity(term.axis.high))
    return isinstance(term, t.Expect) and chance.is_estimated(survey, term)


def _may_hide_a_gap(ledger: Ledger, term: t.Term) -> bool:
    """An estimate has about ten digits, and the mean of `sigmoid(x + 100)` is 1 to forty."""
    if not is_estimated(ledger.survey, term):
        return False
    body = term.children[-1]
    if any(max(n.numerator, n.denominator) > MAX_PLAIN_CONSTANT for n in constants_in(body)):
        return True
    return any(_is_computed_and_large(ledger, part) for part in t.subterms(body))


def _is_computed_and_large(ledger: Ledger, term: t.Term) -> bool:
    """As `exp(3)` is, or the reciprocal of `exp(-3)`."""
    numeric = t.Num | t.Constant | t.Add | t.Mul | t.Pow | t.Apply
    if not (term.children and all(isinstance(part, numeric) for part in t.walk(term))):
        return False
    METER.reset(ledger.examiner.bits, ledger.examiner.goal, MAX_POINT_WORK)
    with suppress(NoValue, Doubt):
        value = ball(plain(frame_at(World(ledger.survey, ledger.point(Style()))).value(term, {})))
        return bool(value.sign) and not -MAX_COMPUTED_BITS < value.top <= MAX_COMPUTED_BITS
    return False


def _tests_growth(line: t.Array) -> bool:
    """Whether an arbitrary function stands in a sum, integral or limit that goes to infinity."""
    return any(
        isinstance(term, t.Reduce)
        and (infinity(term.axis.low) or infinity(term.axis.high))
        and any(symbol.domain == "function" for symbol in t.symbols_of(term.body))
        for term in t.subterms(line)
    )


def _sizes(ledger: Ledger) -> list[dict[Coordinate, int]]:
    """At each point that held, counting the lowest value of each as 1."""
    return [
        {
            at: int(trial.point.values[at]) - int(span.low) + 1
            for at, span in trial.spans.items()
            if span.discrete and span.low >= 0 and span.high == inf and not (at.params or at.part)
        }
        for trial in ledger.held
    ]


def _extents(points: list[dict[Coordinate, int]]) -> dict[Coordinate, tuple[int, int]]:
    seen: dict[Coordinate, list[int]] = {}
    for sizes in points:
        for at, size in sizes.items():
            seen.setdefault(at, []).append(size)
    return {at: (min(values), max(values)) for at, values in seen.items()}


def _only_small(ledger: Ledger) -> bool:
    """Whether some size never grew, for want of work or of a solution to the assumptions."""
    conditions = [assumption.condition for assumption in ledger.survey.claim.assumptions]
    bounded = t.symbols_of(*filter(ledger.survey.is_discrete, conditions))
    costly = any(trial.status == "exhausted" for trial in ledger.misses)
    wanted = 3 if costly else 0 if all(map(ledger.survey.is_discrete, conditions)) else 2
    points = [
        {at: size for at, size in sizes.items() if at.symbol not in bounded} for sizes in _sizes(ledger)
    ]
    # Sizes that grew only by turns may each have hidden behind another that was 1.
    together = any(
        min(sizes.values(), default=wanted) >= min(wanted, 2) and trial.point.style.spread not in DEGENERATE
        for trial, sizes in zip(ledger.held, points, strict=True)
    )
    return not together or any(most < wanted for _, most in _extents(points).values())


def ranks_untried(ledger: Ledger) -> list[Coordinate]:
    """If the line brings in an inverse, the sizes that never passed another that is always large."""
    claim, points = ledger.survey.claim, _sizes(ledger)
    extents = _extents(points)
    brings = any(
        isinstance(term, t.Inverse) for term in set(t.subterms(claim.right)) - set(t.subterms(claim.first))
    )
    large = max([0, *ledger.survey.written_sizes, *(least for least, _ in extents.values())])
    passed = {
        at
        for sizes in points
        for at, size in sizes.items()
        if size > max([large, *(sizes[other] for other in sizes if other != at)])
    }
    return [at for at in extents if at not in passed] if brings and large > 3 else []
