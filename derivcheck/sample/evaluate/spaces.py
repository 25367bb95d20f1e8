"""Integrals over the whole line, or over all vectors.

Where the integrand is, by its form, a polynomial times the exponential of a quadratic, a few nodes give the
exact value: `z^2 * exp(-z^2)` is read at three. Any other is integrated one entry after another.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.sample.evaluate import quadrature
from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.frames import Frame, infinity
from derivcheck.sample.evaluate.moments import cholesky
from derivcheck.sample.evaluate.random_variables import exact_rule
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers import matrices
from derivcheck.sample.numbers.balls import Context, from_fraction
from derivcheck.sample.numbers.duals import Number, subtract
from derivcheck.sample.numbers.elementary import exp, pi, sqrt
from derivcheck.sample.numbers.faults import Fault, Inconclusive, NoValue
from derivcheck.terms.measures import component_of

MAX_DEGREE = 24
NODES_PER_ENTRY = 400  # of quadrature, with the work of each
OfVector = Callable[[Sequence[Number]], Number]
# The degree of each symbol that stands for a polynomial in the variable.
Moving = Mapping[t.Symbol, int]


class _Form(NamedTuple):
    """A polynomial of at most this degree, times the exponential of what is at most quadratic."""

    degree: int
    exponent: t.Term = t.ZERO


class _Irregular(Exception):
    """A term has no such form."""


def _require(holds: object) -> None:
    if not holds:
        raise _Irregular


def _changed(form: _Form, change: Callable[[t.Term], t.Term]) -> _Form:
    return form if form.exponent is t.ZERO else _Form(form.degree, change(form.exponent))


class _Forms:
    def __init__(self, analysis: Analysis, var: t.Var, moving: Moving) -> None:
        self._analysis, self._var, self._moving = analysis, var, moving
        self._mask = sum(analysis.dependence.bits[symbol] for symbol in moving)
        self._known: dict[t.Term, _Form] = {}
        self._opened: list[t.Symbol] = []

    def _varies(self, *terms: t.Term) -> bool:
        return any(self._var in term.free or self._analysis.mask(term) & self._mask for term in terms)

    def of(self, term: t.Term) -> _Form:
        if term not in self._known:
            self._known[term] = self._by_kind(term) if self._varies(term) else _Form(0)
        return self._known[term]

    def _polynomial(self, term: t.Term) -> int:
        _require((form := self.of(term)).exponent is t.ZERO)
        return form.degree

    def _by_kind(self, term: t.Term) -> _Form:
        match term:
            case t.Var():
                return _Form(1)
            case t.Component(_, _, _, index) if not self._varies(index):
                return _Form(1)
            case t.Ref(_, params, indices) if not self._varies(*params, *indices):
                return self._of_name(term)
            case t.Entry(array, indices) if not self._varies(*indices):
                return self.of(array.at(*indices))
            case t.Add(parts):
                forms = [self.of(part) for part in parts]
                _require(len({form.exponent for form in forms}) == 1)
                return max(forms, key=lambda form: form.degree)
            case t.Mul(parts):
                forms = [self.of(part) for part in parts]
                exponents = tuple(form.exponent for form in forms if form.exponent is not t.ZERO)
                return _Form(sum(form.degree for form in forms), t.Add(exponents) if exponents else t.ZERO)
            case t.Pow(t.Pow(t.Reduce("sum", _, t.Pow(_, t.Num(2))) as squares, t.Num(a)), t.Num(b)) if a > 0:
                return self.of(t.Pow(squares, t.Num(a * b)))
            case t.Pow(base, power) if not self._varies(power):
                form, times = self.of(base), power.value if isinstance(power, t.Num) else -1
                _require(not form.degree or (times >= 0 and times.denominator == 1))
                return _changed(_Form(int(form.degree * times), form.exponent), lambda q: t.Mul((power, q)))
            case t.Apply("exp", argument) if self._polynomial(argument) <= 2:
                return _Form(0, argument)
            case t.Apply("log", argument) if not self.of(argument).degree:
                return _Form(2)
            case t.If(condition, then, otherwise) if not self._varies(condition):
                (first, one), (second, other) = self.of(then), self.of(otherwise)
                return _Form(max(first, second), one if one is other else t.If(condition, one, other))
            case t.Reduce("sum", axis, body) if self._is_fixed(axis):
                _require(axis.var not in (form := self.of(body)).exponent.free)
                return form
            case t.Reduce("prod", axis, body) if self._is_fixed(axis) and not self.of(body).degree:
                return _changed(self.of(body), lambda q: t.Reduce("sum", axis, q))
            case t.Diff(body, target, _) if not self._varies(*target.children):
                form = self.of(body)
                return _Form(form.degree + 2 * (form.exponent is not t.ZERO), form.exponent)
            case t.With(symbol, value, body):
                moving = {**self._moving, symbol: self._polynomial(value.body)}
                inner = _Forms(self._analysis, self._var, moving)
                inner._opened = self._opened
                return _changed(inner.of(body), lambda q: t.With(symbol, value, q))
        raise _Irregular

    def _is_fixed(self, axis: t.Axis) -> bool:
        return not (self._varies(axis.low, axis.high) or infinity(axis.low) or infinity(axis.high))

    def _of_name(self, ref: t.Ref) -> _Form:
        symbol = ref.symbol
        if symbol in self._moving:
            return _Form(self._moving[symbol])
        _require(len(symbol.clauses) == 1 and symbol not in self._opened)
        clause = symbol.clauses[0]
        self._opened.append(symbol)
        form = self.of(t.Array(clause.params + clause.value.axes, clause.value.body).at(*ref.children))
        self._opened.pop()
        return form


def _form(frame: Frame, term: t.Reduce) -> _Form | None:
    try:
        form = _Forms(frame.world.analysis, term.axis.var, {}).of(term.body)
    except _Irregular:
        return None
    return form if form.exponent is not t.ZERO and form.degree <= MAX_DEGREE else None


def _by_nodes(ctx: Context, size: int, body: OfVector, exponent: OfVector, degree: int) -> Number | None:
    """Differences of the exponent give its peak and its width. None if it has no peak."""

    def at(*ones: int) -> Number:
        return exponent([ones.count(k) for k in range(size)])

    ctx.afford(max(degree | 1, 3) ** size if degree > 1 else size**3)
    level, steps = at(), [at(i) for i in range(size)]
    lower = [[subtract(steps[i] + steps[j], at(i, j) + level) for j in range(i + 1)] for i in range(size)]
    precision = [[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
    if cholesky(ctx, precision) is None:
        return None
    spread = matrices.inverse(ctx, precision)
    if (root := cholesky(ctx, spread)) is None:
        return None
    slopes = [subtract(step, level) + precision[i][i] * ctx.half for i, step in enumerate(steps)]
    peak = [matrices.dot(ctx, row, slopes) for row in spread]
    total: Number = 0
    for nodes in product(exact_rule("normal", degree) if degree > 1 else [(0, Fraction(1))], repeat=size):
        offsets = [offset for offset, _ in nodes]
        point = [m + matrices.dot(ctx, row, offsets[: len(row)]) for m, row in zip(peak, root, strict=True)]
        weight = from_fraction(ctx, prod(share for _, share in nodes))
        total = total + body(point) * weight * exp(ctx, sum(k * k for k in offsets) * ctx.half)
    for row in root:
        total = total * row[-1] * sqrt(ctx, pi(ctx) * 2)
    return total


def _by_entries(frame: Frame, size: int, body: OfVector, *fixed: Number) -> Number:
    if len(fixed) == size:
        return body(fixed)
    return quadrature.integral(frame, lambda x: _by_entries(frame, size, body, *fixed, x), None, None)


def integral(frame: Frame, term: t.Reduce, env: Env) -> Number:
    var, vectors, built = term.axis.var, frame.world.vectors, frame.world.built
    if term not in built:
        built[term] = component_of(term), _form(frame, term)
    entry, form = built[term]
    low, high = map(int, frame.range(t.Axis(var, entry.low, entry.high), env)) if entry else (1, 1)
    if entry and frame.world.style.head is not None:
        raise Inconclusive("an integral over a vector tells its entries apart")

    def of(part: t.Term) -> OfVector:
        def value(point: Sequence[Number]) -> Number:
            if not entry:
                return frame.value(part, {**env, var: point[0]})
            vectors.append(dict(enumerate(point, low)))
            return frame.value(part, {**env, var: len(vectors) - 1})

        return value

    size = high - low + 1
    exact = _by_nodes(frame.ctx, size, of(term.body), of(form.exponent), form.degree) if form else None
    if exact is not None:
        return exact
    frame.ctx.afford(NODES_PER_ENTRY**size)
    return _by_entries(frame, size, of(term.body))


def component(frame: Frame, term: t.Component, env: Env) -> Number:
    place, (index,) = frame.value(term.vector, env), frame.integers((term.index,), env)
    assert isinstance(place, int)
    if index not in (vector := frame.world.vectors[place]):
        raise NoValue([Fault(f"a vector is read at {index}, outside its range", term.index.free, term.index)])
    return vector[index]
