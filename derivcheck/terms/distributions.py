"""The named distributions, one row each.

`LAWS["exponential"].density(x, rate)` is the term `rate*exp(-rate*x)` where `x >= 0`, and 0 elsewhere.
It has no value unless `rate > 0`. Each engine works out the moments from the density, in its own way.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from derivcheck import terms as t
from derivcheck.terms import MINUS_ONE, ONE, ZERO, Array, Term, minus, negative
from derivcheck.terms.conventions import provided
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, length
from derivcheck.terms.primitives import beta_function, factorial, over

# `chance` is from 0 to 1. `chances` add up to 1; they and `weights` are vectors.
Kind = Literal["real", "positive", "chance", "count", "chances", "weights"]
VECTORS = ("chances", "weights")
_HALF = t.number(Fraction(1, 2))


@dataclass(frozen=True)
class Law:
    """Its functions take a scalar as a plain term, and a vector as an `Array`."""

    name: str
    parameters: dict[str, Kind]
    # Where its values lie, but for a null set. Those of a `simplex` are vectors as long as its parameter.
    domain: t.Domain
    # The ends of the support, or of each entry. They belong to it where they are finite.
    ends: Callable[..., tuple[Term, Term]]
    # The density or mass within the support, of a value and the parameters.
    formula: Callable[..., Term]
    # Its names in LaTeX, in lower case.
    spellings: tuple[str, ...] = ()
    # `E(X^(k+1)) / E(X^k)`, of `k` and the parameters. It spares the sampler a quadrature; no proof uses it.
    growth: Callable[..., Term] | None = None

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    @property
    def is_discrete(self) -> bool:
        return self.domain in ("binary", "integer")

    def requirements(self, *args: Term) -> list[Term]:
        """The conditions under which there is such a distribution."""
        found = [c for kind, arg in zip(self.parameters.values(), args, strict=True) for c in _of(kind, arg)]
        low, high = self.ends(*args)
        return [*found, t.Compare("<", low, high)] if low in args else found

    def support(self, x: Term, *args: Term) -> list[Term]:
        """For a discrete one, `x` must be known to be whole."""
        if isinstance(x, Array):
            return _of("chances", x)
        low, high = self.ends(*args)
        tests = t.Compare(">=", x, low), t.Compare("<=", x, high)
        return [test for test in tests if test.right not in (INFINITY, MINUS_INFINITY)]

    def density(self, x: Term, *args: Term) -> Term:
        inside, value = self.support(x, *args), self.formula(x, *args)
        return provided(
            self.requirements(*args), t.If(t.Logic("and", tuple(inside)), value, ZERO) if inside else value
        )


def operands(*arrays: Array) -> tuple[Term, ...]:
    """As the functions of a row take them."""
    return tuple(array if array.axes else array.body for array in arrays)


def _of(kind: Kind, arg: Term) -> list[Term]:
    if isinstance(arg, Array):
        signs = _each("all", lambda entry: t.Compare(">" if kind == "weights" else ">=", entry, ZERO), arg)
        return [signs] if kind == "weights" else [signs, t.Compare("=", total(arg), ONE)]
    if kind == "real":
        return []
    above = t.Compare(">" if kind == "positive" else ">=", arg, ZERO)
    return [above, t.Compare("<=", arg, ONE)] if kind == "chance" else [above]


def _each(op: Literal["sum", "prod", "all"], body: Callable[..., Term], *vectors: Array) -> Term:
    """Over vectors with one range."""
    axis = t.Axis(t.Var("k"), vectors[0].axes[0].low, vectors[0].axes[0].high)
    return t.Reduce(op, axis, body(*(vector.at(axis.var) for vector in vectors)))


def total(vector: Array) -> Term:
    return _each("sum", lambda entry: entry, vector)


def _times(*factors: Term) -> Term:
    return t.Mul(factors)


def _exp(x: Term) -> Term:
    return t.Apply("exp", x)


def _gamma(x: Term) -> Term:
    return t.Apply("gamma", x)


def _below(x: Term, shape: Term) -> Term:
    return t.Pow(x, t.Add((shape, MINUS_ONE)))


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    distance = over(t.Pow(minus(x, mean), t.number(2)), variance)
    volume = _times(t.number(2), t.Constant("pi"), variance)
    return over(_exp(_times(negative(_HALF), distance)), t.Pow(volume, _HALF))


def _trials(x: Term, n: Term, p: Term) -> Term:
    return _times(t.Pow(p, x), t.Pow(minus(ONE, p), minus(n, x)))


def _binomial(x: Term, n: Term, p: Term) -> Term:
    return _times(over(factorial(n), _times(factorial(x), factorial(minus(n, x)))), _trials(x, n, p))


def _categorical(x: Term, p: Array) -> Term:
    return p.at(x)


def _dirichlet(x: Array, a: Array) -> Term:
    return over(_each("prod", _below, x, a), multivariate_beta(a))


def multivariate_beta(a: Array) -> Term:
    return over(_each("prod", _gamma, a), _gamma(total(a)))


def _line(*_: Term) -> tuple[Term, Term]:
    return MINUS_INFINITY, INFINITY


def _half_line(*_: Term) -> tuple[Term, Term]:
    return ZERO, INFINITY


def _unit(*_: Term) -> tuple[Term, Term]:
    return ZERO, ONE


LAWS = {
    row.name: row
    for row in (
        Law(
            "normal", {"mean": "real", "variance": "positive"}, "real", _line, _normal, ("gaussian", "gauss")
        ),
        Law("bernoulli", {"p": "chance"}, "binary", _unit, lambda x, p: _trials(x, ONE, p), ("bern", "ber")),
        Law(
            "uniform",
            {"low": "real", "high": "real"},
            "real",
            lambda low, high: (low, high),
            lambda x, low, high: t.Pow(minus(high, low), MINUS_ONE),
            ("unif",),
        ),
        Law(
            "categorical",
            {"p": "chances"},
            "integer",
            lambda p: (ONE, length(p.axes[0])),
            _categorical,
            ("cat", "categ", "multinoulli"),
        ),
        Law(
            "binomial",
            {"n": "count", "p": "chance"},
            "integer",
            lambda n, p: (ZERO, n),
            _binomial,
            ("bin", "binom"),
        ),
        Law(
            "poisson",
            {"rate": "positive"},
            "integer",
            _half_line,
            lambda x, rate: over(_times(t.Pow(rate, x), _exp(negative(rate))), factorial(x)),
            ("poiss", "pois", "poi", "po"),
        ),
        Law(
            "exponential",
            {"rate": "positive"},
            "positive",
            _half_line,
            lambda x, rate: _times(rate, _exp(negative(_times(rate, x)))),
            ("exp", "expon", "expo"),
            lambda k, rate: over(t.Add((k, ONE)), rate),
        ),
        Law(
            "gamma",
            {"shape": "positive", "rate": "positive"},
            "positive",
            _half_line,
            lambda x, a, b: _times(over(t.Pow(b, a), _gamma(a)), _below(x, a), _exp(negative(_times(b, x)))),
            ("gam", "ga"),
            lambda k, a, b: over(t.Add((k, a)), b),
        ),
        Law(
            "beta",
            {"a": "positive", "b": "positive"},
            "probability",
            _unit,
            lambda x, a, b: over(_times(_below(x, a), _below(minus(ONE, x), b)), beta_function(a, b)),
            ("bet", "be"),
            lambda k, a, b: over(t.Add((k, a)), t.Add((k, a, b))),
        ),
        Law("dirichlet", {"a": "weights"}, "simplex", _unit, _dirichlet, ("dir",)),
        Law(
            "laplace",
            {"mean": "real", "scale": "positive"},
            "real",
            _line,
            lambda x, m, b: over(_exp(negative(over(t.Apply("abs", minus(x, m)), b))), t.Add((b, b))),
            ("lap", "laplacian"),
        ),
    )
}
