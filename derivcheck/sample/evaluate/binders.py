"""Sums, products and the other terms that run over a range."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from derivcheck import terms as t
from derivcheck.sample.evaluate import quadrature, spaces
from derivcheck.sample.evaluate.analysis import is_smooth
from derivcheck.sample.evaluate.frames import Frame, infinity
from derivcheck.sample.evaluate.series_cutoff import Numbering, series_cutoff
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers import limits, matrices
from derivcheck.sample.numbers.balls import sign
from derivcheck.sample.numbers.duals import Number, primal, subtract, total
from derivcheck.sample.numbers.elementary import bounded, power
from derivcheck.sample.numbers.faults import Fault, NoValue, undefined
from derivcheck.sample.numbers.matrices import Matrix


def better(frame: Frame, term: t.Extreme | t.Reduce, env: Env, left: Number, right: Number) -> Number:
    return left if (frame.decide(term, env, subtract(left, right)) > 0) == (term.op == "max") else right


def reduction(frame: Frame, term: t.Reduce, env: Env) -> Number:
    axis = term.axis
    full_axis = axis.low is t.ONE and type(axis.high) in (t.Ref, t.Num)
    if full_axis and term.op == "sum" and frame.world.style.head is None:
        try:
            return _plain_sum(frame, term, env)
        except NoValue:
            pass  # the long way gathers the faults of every term
    if term.op in ("integral", "limit") or (term.op == "sum" and (infinity(axis.low) or infinity(axis.high))):
        return _series_integral_or_limit(frame, term, env)
    indices = list(frame.indices(axis, env, term))
    if not full_axis:
        low, high = frame.range(axis, env)
        frame.decide(axis, env, int(high - low))
    values = frame.each(term.body, [{**env, axis.var: index} for index, _ in indices])
    counted = zip(values, indices, strict=True)
    if term.op == "sum":
        return total([value if count == 1 else value * count for value, (_, count) in counted])
    if term.op == "all":
        return int(all(values))
    if term.op == "prod":
        product: Number = 1
        for value, (_, count) in counted:
            product = bounded(frame.ctx, product * power(frame.ctx, value, count))
        return product
    if not values:
        raise undefined(f"it takes the {term.op} of nothing")
    return _best(frame, term, env, values)


def _plain_sum(frame: Frame, term: t.Reduce, env: Env) -> Number:
    """Matrix products are made of these, so they are most of the sampler's work."""
    body, var, inner = term.body, term.axis.var, env.copy()
    pair = body.children if type(body) is t.Mul and len(body.children) == 2 else None
    count = int(frame.range(term.axis, env)[1])
    frame.ctx.afford(count)  # a sum that is far too long must leave the work for other terms
    frame.ctx.spend(max(count, 0))
    result: Number = 0
    for index in range(1, count + 1):
        inner[var] = index
        value = (
            frame.value(pair[0], inner) * frame.value(pair[1], inner) if pair else frame.value(body, inner)
        )
        result = result + value if result else value
    return bounded(frame.ctx, result)


def _best(frame: Frame, term: t.Reduce, env: Env, values: list[Number]) -> Number:
    # Plain values find the winner first: a tie between two losers is no kink.
    best = 0
    for at, value in enumerate(values[1:], 1):
        order = frame.decide(term, env, primal(subtract(value, values[best])))
        best = at if order == (1 if term.op == "max" else -1) else best
    for value in values[:best] + values[best + 1 :]:
        better(frame, term, env, values[best], value)
    return values[best]


def _series_integral_or_limit(frame: Frame, term: t.Reduce, env: Env) -> Number:
    axis = term.axis
    down, up = infinity(axis.low), infinity(axis.high)
    low, high = (None if infinity(end) else frame.value(end, env) for end in (axis.low, axis.high))

    def body(x: Number) -> Number:
        return frame.value(term.body, {**env, axis.var: x})

    if term.op == "limit":
        return (
            limits.limit_at_infinity(frame.ctx, body, up)
            if low is None
            else limits.limit(frame.ctx, body, low)
        )
    if term.op == "integral":
        with _presumed(term) if down or up else nullcontext():
            if down < 0 < up:
                return spaces.integral(frame, term, env)
            if down > 0 or up < 0:
                return 0 if down == up else quadrature.integral(frame, body, high, low) * -1
            return quadrature.integral(frame, body, low, high)
    start, stop = frame.range(axis, env)
    if start > stop or down == up:
        return 0
    middle = int(start if not down else stop + 1 if not up else 0)
    upward = _series(frame, term, lambda k: {**env, axis.var: middle + k}) if up else 0
    return upward + (
        _series(frame, term, lambda k: {**env, axis.var: subtract(middle - 1, k)}) if down else 0
    )


@contextmanager
def _presumed(term: t.Reduce) -> Iterator[None]:
    """That an integral of arbitrary functions exists is a proviso: other functions are outside the claim."""
    try:
        yield
    except NoValue as failure:
        diverges = all(fault.reason in limits.DIVERGES.values() for fault in failure.faults)
        if diverges and any(symbol.domain == "function" for symbol in t.symbols_of(term.body)):
            raise NoValue(Fault(fault.reason, frozenset()) for fault in failure.faults) from None
        raise


def _series(frame: Frame, term: t.Reduce, at: Numbering) -> Number:
    reach = partial(series_cutoff, frame, term, at)
    return limits.series(frame.ctx, lambda k: frame.value(term.body, at(k)), reach, is_smooth(term))


def _merged(
    frame: Frame, array: t.Array, runs: list[tuple[int, int]], env: Env
) -> tuple[Matrix, list[tuple[Number, int]]]:
    """A square matrix with each run of like indices merged into one.

    On vectors that sum to zero within a run, the matrix is just a number: those are returned, each with the
    dimension on which it acts.
    """
    down, across = (axis.var for axis in array.axes)
    frame.ctx.afford(len(runs) ** 2)
    values = iter(frame.each(array.body, ({**env, down: i, across: j} for i, _ in runs for j, _ in runs)))
    rows, scalings = [[next(values) * count for _, count in runs] for _ in runs], []
    for at, (i, count) in enumerate(runs):
        if count > 1:
            diagonal, beside = frame.each(array.body, [{**env, down: i, across: j} for j in (i, i + 1)])
            rows[at][at] = diagonal + beside * (count - 1)
            scalings.append((subtract(diagonal, beside), count - 1))
    return rows, scalings


def determinant(frame: Frame, term: t.Det, env: Env) -> Number:
    rows, scalings = _merged(frame, term.matrix, list(frame.indices(term.matrix.axes[0], env, term)), env)
    result = matrices.determinant(frame.ctx, rows)
    for scaling, count in scalings:
        result = result * power(frame.ctx, scaling, count)
    return result


def inverse(frame: Frame, term: t.Inverse, env: Env) -> Number:
    array = term.matrix
    i, j = frame.locate("an inverse", frame.ranges(array.axes, env), (term.row, term.column), env)
    runs = list(frame.indices(array.axes[0], env, term))
    key = ("inverse", array, *runs, *[env[var] for var in array.free])
    if key not in frame.memo:
        rows, scalings = _merged(frame, array, runs, env)
        if not all(sign(primal(scaling)) for scaling, _ in scalings):
            raise undefined(matrices.SINGULAR)
        frame.memo[key] = matrices.inverse(frame.ctx, rows)
    entry: Number = frame.memo[key][runs.index((i, 1))][runs.index((j, 1))]
    return entry


def _times(frame: Frame, vector: dict[Number, Number], array: t.Array, env: Env) -> dict[Number, Number]:
    """A row vector, by its indices, times a matrix."""
    (down, across), result = array.axes, dict[Number, Number]()
    rows = [i for i, _ in frame.indices(down, env, None)]
    for j, _ in frame.indices(across, env, None):
        column = frame.each(array.body, [{**env, down.var: i, across.var: j} for i in rows])
        result[j] = matrices.dot(frame.ctx, [vector.get(i, 0) for i in rows], column)
    return result


def chain(frame: Frame, term: t.Chain, env: Env) -> Number:
    row, column = frame.all((term.row, term.column), env)
    low, high = frame.range(term.axis, env)
    key = ("chain", term.axis, term.descending, term.matrix, row, *[env[v] for v in _chain_free(term)])
    if key not in frame.memo:
        frame.decide(term.axis, env, int(high - low))
        frame.ctx.afford(high - low)
        steps = range(int(low), int(high) + 1)
        vector: dict[Number, Number] = {row: 1}
        for step in reversed(steps) if term.descending else steps:
            vector = _times(frame, vector, term.matrix, {**env, term.axis.var: step})
        frame.memo[key] = vector
    entry: Number = frame.memo[key].get(column, 0)
    return entry


def _chain_free(term: t.Chain) -> frozenset[t.Var]:
    return (term.axis.free | term.matrix.free) - {term.axis.var}
