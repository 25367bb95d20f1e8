"""The built-in names, one row each. All but the engines' own functions are written in terms of others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Literal

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, UndeclaredError, UnsupportedError
from derivcheck.elaborate.declarations.declaration import is_index, names_in, nearest, reduces
from derivcheck.elaborate.expressions import (
    arrays,
    conditioning,
    derivatives,
    distributions,
    integrals,
    operators,
    optima,
    outcomes,
    substitution,
)
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import matrices
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.variation import OPTIMA, is_optimum
from derivcheck.terms import Term
from derivcheck.terms.distributions import LAWS
from derivcheck.terms.integers import at_least, length
from derivcheck.terms.primitives import FUNCTIONS, factorial

_MANY = 64
_TWO, _HALF = t.number(2), t.number(Fraction(1, 2))


@dataclass(frozen=True)
class BuiltIn:
    usage: str
    lower: Callable[[Context, tree.Call], Value]
    least: int = 1
    most: int = 1


def _of_values(usage: str, function: Callable[..., Value]) -> BuiltIn:
    count = usage.count(",") + 1
    return BuiltIn(usage, lambda context, call: function(*map(context.lower, call.args)), count, count)


def _by_entry(function: Callable[[Term], Term]) -> BuiltIn:
    return _of_values("x", lambda value: value.with_body(function(value.body)))


def _exp(x: Term) -> Term:
    return t.Apply("exp", x)


def _log(x: Term) -> Term:
    return t.Apply("log", x)


def _asin(x: Term) -> Term:
    """By the half angle, which has a value at 1 and -1 too."""
    cosine = t.Pow(t.minus(t.ONE, t.Pow(x, _TWO)), _HALF)
    return t.Mul((_TWO, t.Apply("atan", v.quotient(x, t.Add((t.ONE, cosine))))))


def _entries(context: Context, node: tree.Node) -> Value:
    """An array whose entries are all to be folded into one number."""
    value = context.lower(node)
    if not value.rank and any(is_index(context.names.declaration(name)) for name in names_in(node)):
        raise UnsupportedError(
            "there is only one number here: name the index to run over, as in `sum(a[k], k)`"
        )
    return value


def _fold(op: v.Reduction, context: Context, call: tree.Call) -> Value:
    if len(call.args) > 1:
        return arrays.reduction(context, op, call.args)
    return v.total(_entries(context, call.args[0]), op)


def _mean(context: Context, call: tree.Call) -> Value:
    if len(call.args) > 1:
        return arrays.reduction(context, "sum", call.args, averaged=True)
    value = _entries(context, call.args[0])
    return v.scalar(reduce(v.quotient, map(length, value.axes), v.total(value).body))


def _extreme(op: Literal["max", "min"], context: Context, call: tree.Call) -> Value:
    if is_optimum(call):
        return optima.lower(context, call)
    if len(call.args) == 1 or reduces(call, context.declares):
        return _fold(op, context, call)
    return v.entrywise(lambda *parts: reduce(partial(t.Extreme, op), parts), *map(context.lower, call.args))


def _binomial(context: Context, call: tree.Call) -> Value:
    def binomial(n: Term, k: Term) -> Term:
        formula = v.quotient(factorial(n), t.Mul((factorial(k), factorial(t.minus(n, k)))))
        top, chosen = context.as_integer(n), context.as_integer(k)
        if top is None or chosen is None:
            return formula
        if at_least(chosen, t.ZERO, context.known) and at_least(top, chosen, context.known):
            return formula
        none = t.Logic(
            "or", (t.Compare("<", k, t.ZERO), v.every([t.Compare(">", k, n), t.Compare(">=", n, t.ZERO)]))
        )
        return t.If(none, t.ZERO, formula)

    return v.entrywise(binomial, *map(context.lower, call.args))


def _softmax(value: Value) -> Value:
    """Along the last axis."""
    if not value.rank:
        raise KindError("the softmax of one number is always 1: give it the vector, and take an entry")
    along = Value(t.Array(value.axes[-1:], _exp(value.body)))
    return value.with_body(v.quotient(along.body, v.total(along).body))


def _logsumexp(value: Value) -> Value:
    vector = matrices.column(value)
    return v.scalar(_log(v.total(vector.with_body(_exp(vector.body))).body))


def _norm(context: Context, call: tree.Call) -> Value:
    value = context.lower(call.args[0])
    order = call.args[1] if call.args[1:] else None
    if order and value.rank > 1:
        raise UnsupportedError("only the Frobenius norm of a matrix is built in, and it is written `norm(A)`")
    sizes = value.with_body(t.Apply("abs", value.body))
    if order and context.infinity(order) is t.Constant("inf"):
        return v.total(sizes, "max")
    power = context.scalar(order) if order else _TWO
    if power is t.ONE or not value.rank:
        return v.total(sizes)
    powers = value.with_body(t.Pow(value.body if power is _TWO else sizes.body, power))
    return v.scalar(t.Pow(v.total(powers).body, _HALF if power is _TWO else t.Pow(power, t.MINUS_ONE)))


def _filled(entry: Term, context: Context, call: tree.Call) -> Value:
    return v.shaped([context.axis(size) for size in call.args], entry)


def _unit(context: Context, call: tree.Call) -> Value:
    index, axis = context.integer(call.args[0]), context.axis(call.args[1])
    context.note_subscript(index, axis)
    (place,) = v.renewed((axis,))
    return v.shaped((axis,), t.Entry(t.Array((place,), v.kronecker(axis.var, place.var)), (index,)))


def _indicator(context: Context, call: tree.Call) -> Value:
    test = operators.condition(context, call.args[0])
    return test.with_body(v.indicator(test.body))


def _of_random(context: Context, call: tree.Call, function: Callable[..., Value]) -> Value:
    value = function(*map(context.lower, call.args))
    if any(context.names.kind(symbol.name) == "outcome" for symbol in t.symbols_of(value.array)):
        raise UnsupportedError("say what this mean is over, as in `E(f(x), x ~ P(x))`")
    return value


def _first_moment(context: Context, call: tree.Call) -> Value:
    if call.args[1:]:
        return integrals.mean(context, call)
    if conditioning.is_over_outcomes(context, call):
        return outcomes.conditional_mean(context, call.args, call.given, lambda value: value)
    return _of_random(context, call, conditioning.mean_given(context, call.given))


def _second_moment(context: Context, call: tree.Call) -> Value:
    """`Var(X)` is `Cov(X, X)`."""
    if not conditioning.is_over_outcomes(context, call):
        mean = conditioning.mean_given(context, call.given)
        return _of_random(context, call, lambda *sides: _covariance(mean, sides[0], sides[-1]))
    pair = call.args[0], call.args[-1]
    means = (outcomes.conditional_mean(context, [side], call.given, matrices.column) for side in pair)
    return v.entrywise(t.minus, outcomes.conditional_mean(context, pair, call.given, _outer), _outer(*means))


def _outer(left: Value, right: Value) -> Value:
    return matrices.matmul(matrices.column(left), matrices.column(right).T)


def _covariance(mean: Callable[[Value], Value], left: Value, right: Value) -> Value:
    x, y = (v.entrywise(t.minus, side, mean(side)) for side in map(matrices.column, (left, right)))
    return mean(matrices.matmul(x, y.T))


def _probability(context: Context, call: tree.Call) -> Value:
    """Of outcomes, or of an event such as `X > 0`."""
    of_outcomes = any(context.names.kind(name) == "outcome" for name in names_in(call))
    if of_outcomes or not all(isinstance(arg, tree.Binary | tree.Unary) for arg in call.args):
        return v.scalar(outcomes.probability(context, call))
    event = v.every([arrays.scalar_condition(context, arg) for arg in call.args])
    return conditioning.mean_given(context, call.given)(v.scalar(v.indicator(event)))


def _independent(context: Context, call: tree.Call) -> Value:
    raise UnsupportedError("`independent` can only be assumed, as a whole item of `assume`")


def undeclared(context: Context, name: str, node: tree.Node, *, called: bool = False) -> UndeclaredError:
    stem, _, tail = name.partition("_")
    if context.declares(stem) and context.declares(tail):
        guess: str | None = f"{stem}({tail})" if context.names.kind(stem) == "family" else f"{stem}[{tail}]"
    elif len(name) == 2 and all(map(context.declares, name)):
        guess = f"{name[0]} * {name[1]}` or `{name[0]} @ {name[1]}"
    else:
        choices = [*context.local, *context.names.entries, *(BUILTINS if called else ())]
        guess = (called and OTHER_NAMES.get(name)) or nearest(name, choices)
    advice = f"did you mean `{guess}`?" if guess else "add it under `let` or `define`"
    return UndeclaredError(f"`{name}` is not declared: {advice}", node.span)


CONSTANTS: dict[str, Callable[[], Value]] = {
    "pi": lambda: v.scalar(t.Constant("pi")),
    "e": lambda: v.scalar(_exp(t.ONE)),
    "I": lambda: matrices.identity(v.counting(v.OPEN)),
}

# These may also be written with square brackets.
BRACKETED = ("E", "Var", "Cov", "P")

# What other systems call them.
OTHER_NAMES = {
    "trace": "tr(A)",
    "transpose": "A.T",
    "outer": "u @ v.T",
    "inverse": "inv(A)",
    "matmul": "A @ B",
    "pow": "x^y",
    "maximum": "max(a, b)",
    "minimum": "min(a, b)",
    "gammaln": "lgamma(x)",
    **{name: f"pdf(x, {law.usage})" for name, law in LAWS.items()},
}

BUILTINS: dict[str, BuiltIn] = {
    **{name: _by_entry(partial(t.Apply, name)) for name in FUNCTIONS},
    "Exp": _by_entry(_exp),
    "ln": _by_entry(_log),
    "log2": _by_entry(lambda x: v.quotient(_log(x), _log(_TWO))),
    "log10": _by_entry(lambda x: v.quotient(_log(x), _log(t.number(10)))),
    **dict.fromkeys(("asin", "arcsin"), _by_entry(_asin)),
    **dict.fromkeys(
        ("acos", "arccos"), _by_entry(lambda x: t.minus(t.Mul((_HALF, t.Constant("pi"))), _asin(x)))
    ),
    "sqrt": _by_entry(lambda x: t.Pow(x, _HALF)),
    "sigmoid": _by_entry(lambda x: t.Pow(t.Add((t.ONE, _exp(t.negative(x)))), t.MINUS_ONE)),
    "softplus": _by_entry(lambda x: _log(t.Add((t.ONE, _exp(x))))),
    "relu": _by_entry(lambda x: t.Extreme("max", t.ZERO, x)),
    "factorial": _by_entry(factorial),
    "lgamma": _by_entry(lambda x: _log(t.Apply("gamma", x))),
    "betafn": BuiltIn("a, b", distributions.betafn, 1, 2),
    "binomial": BuiltIn("n, k", _binomial, 2, 2),
    "ind": BuiltIn("x > 0", _indicator),
    "delta": BuiltIn("i, j", lambda c, call: v.scalar(v.kronecker(*map(c.integer, call.args))), 2, 2),
    "sum": BuiltIn("e, k=1..n", partial(_fold, "sum"), 1, _MANY),
    "prod": BuiltIn("e, k=1..n", partial(_fold, "prod"), 1, _MANY),
    "mean": BuiltIn("v", _mean, 1, _MANY),
    "max": BuiltIn("a, b", partial(_extreme, "max"), 1, _MANY),
    "min": BuiltIn("a, b", partial(_extreme, "min"), 1, _MANY),
    **dict.fromkeys(OPTIMA, BuiltIn("f, w", optima.lower, 2, 2)),
    "softmax": _of_values("v", _softmax),
    "logsumexp": _of_values("v", _logsumexp),
    "diag": _of_values("v", matrices.diagonal),
    "tr": _of_values("A", matrices.trace),
    "det": _of_values("A", matrices.determinant),
    "inv": _of_values("A", matrices.inverse),
    "dot": _of_values("u, v", matrices.dot),
    "norm": BuiltIn("v", _norm, 1, 2),
    "gaussian": _of_values("x, mean, cov", distributions.gaussian),
    "pdf": BuiltIn("x, gamma(a, b)", distributions.pdf, 2, 2),
    "eye": BuiltIn("n", lambda context, call: matrices.identity(context.axis(call.args[0]))),
    "ones": BuiltIn("m, n", partial(_filled, t.ONE), 1, _MANY),
    "zeros": BuiltIn("m, n", partial(_filled, t.ZERO), 1, _MANY),
    "unit": BuiltIn("i, n", _unit, 2, 2),
    "integrate": BuiltIn("e, x=a..b", integrals.integral, 2, 2),
    "limit": BuiltIn("e, x=a", lambda c, call: substitution.continuous(c, "limit", call), 2, 2),
    "substitute": BuiltIn("e, x=a", substitution.at_point, 2, 2),
    "broadcast": BuiltIn("A + b", operators.broadcast),
    "diff": BuiltIn("f, x", derivatives.diff, 2, 2),
    "partial": BuiltIn("f, x", derivatives.partial, 2, 2),
    "grad": BuiltIn("f, x", derivatives.grad, 2, 2),
    "jacobian": BuiltIn("y, x", derivatives.jacobian, 2, 2),
    "hessian": BuiltIn("f, x", derivatives.hessian, 2, 2),
    "E": BuiltIn("X", _first_moment, 1, _MANY),
    "Var": BuiltIn("X", _second_moment),
    "Cov": BuiltIn("X, Y", _second_moment, 2, 2),
    "KL": BuiltIn("q(z), P(z), z", integrals.divergence, 2, _MANY),
    "entropy": BuiltIn("q(z), z", integrals.entropy, 1, _MANY),
    "P": BuiltIn("x | y", _probability, 1, _MANY),
    "independent": BuiltIn("X, Y", _independent, 1, _MANY),
}
