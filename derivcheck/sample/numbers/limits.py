"""Sums series and takes limits numerically. A result is widened by an estimate of its error.

`series` extrapolates the partial sums of `1/k^2`, finds that those of `1/k` have no value, and raises
`Inconclusive` where it cannot tell.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from math import comb, factorial

from derivcheck.sample.numbers.balls import MAX_EXACT_BITS, Ball, Context, ball, certain_sign, sign, size_bits
from derivcheck.sample.numbers.duals import Dual, Number, components, primal, subtract
from derivcheck.sample.numbers.elementary import reciprocal
from derivcheck.sample.numbers.faults import Exhausted, Inconclusive, NoValue, undefined

Function = Callable[[Number], Number]
DIVERGES = {1: "it grows without bound", -1: "it falls without bound", 0: "it does not converge"}
ONE_SIDED = "for a limit at 0 from above, declare its variable `positive`"
SPARE_BITS = 10
MAX_TERMS = 2048
FAR_TERMS = 16
WINDOW = 25  # partial sums from which a geometric tail is estimated
FADED_BITS = 20
ODD = 0x9E3779B1  # keeps nodes away from the simple numbers at which a formula is apt to be singular


def size(number: Number) -> int:
    """Every component is below 2 to this power."""
    return max(size_bits(part) for part in components(number))


def distance(a: Number, b: Number) -> int:
    """Like `size`, of their difference, but blind to the errors that they already carry."""
    parts = components(subtract(a, b))
    return max(size_bits(part if isinstance(part, int) else part.midpoint()) for part in parts)


def no_smaller(ctx: Context, far: Number, near: Number) -> bool:
    """Whether `far` has not decayed from `near` by even a part in a billion."""
    a, b = ball(ctx, primal(far)), ball(ctx, primal(near))
    return bool(a.sign) and certain_sign(a * a.sign + b * -b.sign * Ball(ctx, (1 << 30) - 1, -30)) > 0


def widened(ctx: Context, number: Number, error: int) -> Number:
    if isinstance(number, Dual):
        return Dual(ctx, number.tag, widened(ctx, number.value, error), widened(ctx, number.slope, error))
    return ball(ctx, number).widened(error)


def target_bits(ctx: Context) -> int:
    """The accuracy that an estimate must reach."""
    return ctx.goal + SPARE_BITS


@contextmanager
def estimating(ctx: Context) -> Iterator[None]:
    """Terms far out are tiny by design, which is no reason to raise the precision."""
    gap, rounded, ctx.estimated = ctx.gap, ctx.rounded, True
    try:
        yield
    except NoValue:
        ctx.gap = ctx.gap if ctx.rounded else gap
        raise
    ctx.gap, ctx.rounded = gap, rounded


def divergence(near: Number, far: Number) -> NoValue:
    signs = {certain_sign(primal(near)), certain_sign(primal(far))}
    return undefined(DIVERGES[signs.pop() if len(signs) == 1 else 0])


def fades(ctx: Context, measure: Function, seen: Number) -> bool:
    """Whether what seemed to persist is gone at a number so large that any power outruns a logarithm."""
    gap, rounded = ctx.gap, ctx.rounded
    try:
        return size(primal(measure(Ball(ctx, ODD, 1 << min(ctx.goal, 64))))) < size(primal(seen)) - FADED_BITS
    except Exhausted:
        raise
    except (Inconclusive, NoValue):
        return False
    finally:
        ctx.gap, ctx.rounded = gap, rounded


def _extrapolated(ctx: Context, sums: list[Number], order: int) -> Number:
    """Richardson's limit of partial sums that are a power series in 1/n. Even n tames alternating terms."""
    first = (len(sums) - 1) // 2 - order
    weights = [(first + k) ** order * comb(order, k) * (-1) ** (order - k) for k in range(order + 1)]
    total: Number = sum(sums[2 * (first + k)] * weight for k, weight in enumerate(weights))
    return total * reciprocal(ctx, factorial(order))


def _accelerated(ctx: Context, sums: list[Number], error: int) -> Number:
    """Wynn's limit of partial sums whose terms are near to a mixture of geometric ones."""
    before: list[Number] = [0] * len(sums)
    column = sums
    for turn in range(len(sums) - 1):
        if turn % 2 == 0 and turn and distance(column[-1], column[0]) <= error:
            return column[-1]
        ctx.spend(2 * len(column))
        steps = [subtract(b, a) for a, b in pairwise(column)]
        if not all(certain_sign(primal(step)) for step in steps):
            break
        before, column = (
            column,
            [a + reciprocal(ctx, step) for a, step in zip(before[1:], steps, strict=False)],
        )
    raise Inconclusive("a series did not converge")


def _estimated_limit(ctx: Context, sums: list[Number], geometric: bool) -> Number | None:
    """The limit of the partial sums, if two estimates of it agree."""
    n, error = len(sums) - 1, size(sums[-1]) - target_bits(ctx)
    rough, fine = (_extrapolated(ctx, sums, min(ctx.goal // 4, n // 8) + k) for k in (0, 4))
    if distance(rough, fine) > error and geometric:
        with suppress(Inconclusive):
            rough, fine = (
                _accelerated(ctx, sums[end - WINDOW : end], error - SPARE_BITS) for end in (n // 2, n)
            )
    return widened(ctx, fine, error + 3) if distance(rough, fine) <= error else None


def series(ctx: Context, term: Function, reach: Callable[[], int], smooth: bool) -> Number:
    """The sum from 0 on. No term before number `reach` is passed over. A `smooth` term has no branches."""
    sums: list[Number] = [0]
    sizes: list[int] = []
    with estimating(ctx):
        largest, least = -MAX_EXACT_BITS, 0
        for n in range(1, MAX_TERMS + 1):
            value = term(n - 1)
            least = reach() if n == 2 else least  # by now the names in the term have been read
            sums.append(sums[-1] + value)
            sizes.append(size(value))
            largest = max(largest, sizes[-1])
            tail = max(sizes[-8:]) + n.bit_length()
            negligible = max(
                min(largest, size(sums[-1])) - target_bits(ctx), largest - ctx.bits, 64 - MAX_EXACT_BITS
            )
            if n > least + 8 and tail <= negligible and max(sizes[-4:]) <= max(sizes[-8:-4]):
                return widened(ctx, sums[-1], tail + 3)
            if n == WINDOW and sizes[-1] == largest > -MAX_EXACT_BITS:
                _far_terms(ctx, term)  # spares a series that plainly diverges the long way to its reach
            if n >= max(128, 2 * least) and n.bit_count() == 1:
                far = _far_terms(ctx, term)
                shrinking = max(sizes[-WINDOW:]) <= max(sizes[: n // 2]) and far < sizes[-1] - 4
                cut_off = far == -MAX_EXACT_BITS and not smooth
                if not cut_off and (total := _estimated_limit(ctx, sums, smooth and shrinking)) is not None:
                    return total
    raise Inconclusive("a series did not converge")


def _far_terms(ctx: Context, term: Function) -> int:
    """Their size. Raises if they show that the series has no value."""
    near, far = (
        [ball(ctx, primal(term((1 << bits) + (k * ODD) ** 3 % (1 << bits - 2)))) for k in range(FAR_TERMS)]
        for bits in (24, 48)
    )
    steady = len({value.sign for value in far}) == 1
    highest = max(near, key=lambda value: value.top)

    def measure(k: Number) -> Number:
        """Terms of one sign must fall faster than 1/k, and others must fall at all."""
        return term(k) * (k if steady else 1)

    if steady:
        persists = no_smaller(ctx, far[0] * (1 << 24), near[0])
    else:
        persists = any(no_smaller(ctx, value, highest) for value in far)
    if persists and not fades(ctx, measure, measure(1 << 48)):
        raise undefined(DIVERGES[far[0].sign * steady])
    if any(value.sign and value.top >= highest.top for value in far):
        raise Inconclusive("a series did not converge")
    return max(value.top for value in far)


def _approach(ctx: Context, function: Function) -> Number:
    """The limit as a positive argument goes to 0."""
    values: list[Number] = []
    gaps = []
    for k in (1, 2, 4, 8):
        ctx.gap = 0
        values.append(function(Ball(ctx, ODD, -32 - k * (target_bits(ctx) + SPARE_BITS) // 2)))
        gaps.append(ctx.gap)
        if len(values) < 3:
            continue
        if gaps[-1] + SPARE_BITS < gaps[-2] < MAX_EXACT_BITS:
            break  # the argument is still closing in on some tiny constant
        scale = max(size(values[-1]), 0)
        if distance(values[-1], values[-2]) <= scale - target_bits(ctx):
            return widened(ctx, values[-1], scale - target_bits(ctx) + 1)
        stride = subtract(values[-1], values[-2])
        if no_smaller(ctx, stride, subtract(values[-2], values[-3])) and scale > 4:
            if fades(
                ctx, lambda far: subtract(*(function(reciprocal(ctx, x)) for x in (far, far * far))), stride
            ):
                break
            raise divergence(values[-2], values[-1])
    raise Inconclusive("a limit did not converge")


def _from_side(ctx: Context, function: Function, point: Number, direction: int) -> Number:
    return _approach(ctx, lambda h: function(point + h * direction))


def limit(ctx: Context, function: Function, point: Number) -> Number:
    """Two-sided."""
    with estimating(ctx):
        sides: list[Number | NoValue] = []
        for direction in (1, -1):
            try:
                sides.append(_from_side(ctx, function, point, direction))
            except NoValue as failure:
                sides.append(failure)
        above, below = sides
        if isinstance(above, NoValue) and isinstance(below, NoValue) and above.faults == below.faults:
            raise above
        if isinstance(above, NoValue) or isinstance(below, NoValue):
            # At the edge of the function's domain, one side has a limit and the other no values at all.
            failed = [side for side in sides if isinstance(side, NoValue)]
            is_edge = len(failed) == 1 and all(fault.site for fault in failed[0].faults)
            raise undefined("the limit does not exist from both sides", ONE_SIDED if is_edge else "")
        if sign(primal(subtract(above, below)), max(size(above), 0)):
            raise undefined("the limits from the two sides differ")
        return above


def limit_at_infinity(ctx: Context, function: Function, direction: int) -> Number:
    with estimating(ctx):
        return _approach(ctx, lambda h: function(reciprocal(ctx, h) * direction))
