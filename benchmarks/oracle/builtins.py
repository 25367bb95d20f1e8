"""The built-in functions that need only their arguments' values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from benchmarks.oracle import arrays
from benchmarks.oracle.arrays import (
    NAN,
    Array,
    Doubt,
    IllFormed,
    Number,
    build,
    divide,
    entrywise,
    mp,
    scalar,
)
from benchmarks.oracle.syntax import Uncovered


def _bounded(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    def guarded(x: Number) -> Number:
        if abs(x) > arrays.LARGEST_EXPONENT:
            raise Doubt("a huge argument")
        return function(x)

    return guarded


def _log(x: Number) -> Number:
    return mp.log(x) if arrays.clear_sign(x) > 0 else NAN


def _exp(x: Number) -> Number:
    return mp.exp(x) if x < 0 else _bounded(mp.exp)(x)


def _of_positive(function: Callable[[Number], Number]) -> Callable[[Number], Number]:
    def guarded(x: Number) -> Number:
        if x <= 0:
            raise Doubt("gamma near its poles")
        return function(x)

    return _bounded(guarded)


_gamma = _of_positive(mp.gamma)
ENTRYWISE: dict[str, Callable[[Number], Number]] = {
    "exp": _exp,
    "log": _log,
    "ln": _log,
    "log2": lambda x: _log(x) / mp.ln2,
    "sqrt": lambda x: arrays.power(x, mp.mpf(0.5)),
    "abs": abs,
    "sign": arrays.clear_sign,
    "relu": lambda x: max(x, 0),
    "sigmoid": lambda x: 1 / (1 + _exp(-x)),
    "softplus": lambda x: mp.log(1 + _exp(x)),
    "tan": lambda x: divide(mp.sin(x), mp.cos(x)),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "lgamma": _of_positive(mp.loggamma),
    "digamma": _of_positive(mp.digamma),
    **{name: _bounded(getattr(mp, name)) for name in ("sin", "cos", "sinh", "cosh", "tanh", "atan", "erf")},
}
KINKED = ("abs", "sign", "relu")


def apply(function: Callable[[Number], Number], value: Array) -> Array:
    return entrywise(lambda x: NAN if arrays.undefined(x) else function(x), value)


def whole(value: Array) -> int:
    number = value.number
    if arrays.undefined(number) or number != int(number):
        raise Uncovered("an index that is not whole")
    return int(number)


def _axis(size: Array) -> range:
    return range(1, whole(size) + 1)


def _vector(value: Array) -> list[Number]:
    if len(value.ranges) != 1:
        raise Uncovered("not a vector")
    return value.entries


def _softmax(value: Array) -> Array:
    if len(value.ranges) not in (1, 2):
        raise Uncovered("softmax of neither a vector nor a matrix")
    raised = apply(_exp, value).data
    totals = raised.sum(axis=1 if len(value.ranges) == 2 else None, keepdims=True)
    return Array(raised / totals, value.axes)


def _diag(value: Array) -> Array:
    if len(value.ranges) == 2:
        return build(list(arrays.square(value).data.diagonal()), value.axes[0])
    return arrays.diagonal(_vector(value), value.ranges[0])


def _dot(u: Array, v: Array) -> Array:
    if len(_vector(u)) != len(_vector(v)):
        raise IllFormed("shapes")
    return scalar(sum(map(operator.mul, u.entries, v.entries)))


def gaussian(x: Array, mean: Array, covariance: Array) -> Array:
    gap = entrywise(operator.sub, x, mean)
    if gap.axes[1] is not None or gap.shape[0] != covariance.shape[0]:
        raise Uncovered("a density of mixed shapes")
    det = arrays.determinant(covariance)
    if gap.ranges and (not det > 0 or (covariance.data != covariance.data.T).any()):
        raise Doubt("not a covariance")
    exponent = -(gap.data.T @ arrays.inverse(covariance).data @ gap.data)[0, 0] / 2
    return scalar(divide(_exp(exponent), arrays.power((2 * mp.pi) ** gap.data.size * det, mp.mpf(0.5))))


def _filled(entry: int, *sizes: Array) -> Array:
    axes = [_axis(size) for size in sizes]
    return build([entry] * int(mp.fprod(map(len, axes))), *axes)


def _unit(index: Array, size: Array) -> Array:
    if whole(index) not in _axis(size):
        raise Doubt("a basis vector out of range")
    return build([int(k == whole(index)) for k in _axis(size)], _axis(size))


WHOLE: dict[tuple[str, int], Callable[..., Array]] = {
    ("sum", 1): lambda v: scalar(sum(v.entries)),
    ("mean", 1): lambda v: scalar(divide(sum(v.entries), v.data.size)),
    ("norm", 1): lambda v: apply(mp.sqrt, scalar(sum(x * x for x in v.entries))),
    ("logsumexp", 1): lambda v: scalar(mp.log(sum(map(_exp, _vector(v))))),
    ("softmax", 1): _softmax,
    ("diag", 1): _diag,
    ("tr", 1): lambda m: scalar(sum(arrays.square(m).data.diagonal())),
    ("det", 1): lambda m: scalar(arrays.determinant(m)),
    ("inv", 1): arrays.inverse,
    ("dot", 2): _dot,
    ("gaussian", 3): gaussian,
    ("betafn", 2): partial(entrywise, lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b)),
    ("binomial", 2): partial(entrywise, lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1)),
    ("delta", 2): lambda i, j: scalar(int(whole(i) == whole(j))),
    ("eye", 1): lambda n: arrays.diagonal([1] * whole(n), _axis(n)),
    ("unit", 2): _unit,
    **{("ones", count): lambda *sizes: _filled(1, *sizes) for count in (1, 2)},
    **{("zeros", count): lambda *sizes: _filled(0, *sizes) for count in (1, 2)},
}
