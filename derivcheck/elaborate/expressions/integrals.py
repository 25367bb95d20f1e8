"""Integrals over all values of a variable, and means, entropies and divergences of named distributions.

`E(z.T @ z, z ~ normal(m, S))` is `integrate(gaussian(z, m, S) * z.T @ z, z in real[D])`. What runs over
declared outcomes is left to `outcomes`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, ShapeError, UnsupportedError
from derivcheck.elaborate.declarations import normals
from derivcheck.elaborate.declarations.declaration import free_names, is_zero, operands, quoted
from derivcheck.elaborate.expressions import distributions, outcomes, substitution
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.expressions.distributions import Named
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Axis, Term, Var
from derivcheck.terms.distributions import LAWS
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, at_least
from derivcheck.text import InputError

_LINE = MINUS_INFINITY, INFINITY
_ENDS: dict[str, tuple[Term, Term]] = {
    "real": _LINE,
    "row": _LINE,
    "positive": (t.ZERO, INFINITY),
    "nonnegative": (t.ZERO, INFINITY),
    "probability": (t.ZERO, t.ONE),
}
# Of the variable's value, in a context that knows its kind.
Integrand = Callable[[Context, Value], Value]


def integral(context: Context, call: tree.Call) -> Value:
    match call.args[1]:
        case tree.Name(name) if context.names.kind(name) == "outcome":
            return outcomes.integral(context, call)
        case tree.Name(name):
            shape, ends = _declared_values(context, name, call.args[1])
        case tree.Binary("in", tree.Name(name), kind):
            shape, ends = _values(context, kind)
        case _:
            return substitution.continuous(context, "integral", call)
    return _over(context, name, shape, ends, _written(name, call.args[0]))


def _written(name: str, body: Node) -> Integrand:
    return lambda context, x: substitution.lower(context, {name: x}, body)


def _values(context: Context, kind: Node) -> tuple[Value, tuple[Term, Term]]:
    """The shape of a type, and the ends of each entry."""
    match kind:
        case tree.Name(word) if word in _ENDS:
            return v.scalar(t.ZERO), _ENDS[word]
        case tree.Subscript(tree.Name("real" | "row" as word), (size,)):
            return v.shaped([context.axis(size)], t.ZERO, word == "row"), _LINE
    known = "`real`, `real[n]`, `positive` or `probability`"
    raise UnsupportedError(f"an integral runs over {known}, and not over {quoted(kind)}", kind.span)


def _declared_values(context: Context, name: str, node: Node) -> tuple[Value, tuple[Term, Term]]:
    declared = context.names.declaration(name)
    if declared is None or declared.type is None or declared.params:
        advice = f"declare it under `let`, or write `{name}=a..b` or `{name} in real[n]`"
        raise AmbiguityError(f"nothing tells which values `{name}` takes: {advice}", node.span)
    if context.names.kind(name) == "random":
        raise UnsupportedError(f"`{name}` is random: write its values, as in `{name}=a..b`", node.span)
    return _values(context, declared.type)


def _over(context: Context, name: str, shape: Value, ends: tuple[Term, Term], integrand: Integrand) -> Value:
    var, shape = Var(name), shape.fresh()
    point: Term = var
    for axis in shape.axes:
        if not at_least(axis.high, axis.low, context.known):
            raise UnsupportedError(f"`{name}` is `{shape.shape}`, which may be empty")
        point = t.Component(var, axis.low, axis.high, axis.var)
    value = integrand(replace(context, reals=context.reals | {var}), shape.with_body(point))
    return value.with_body(t.Reduce("integral", Axis(var, *ends), value.body))


def _law(context: Context, node: Node, like: Value | None = None) -> Named:
    """`normal(0, I)` has the shape of `like`."""
    if not _is_normal(context, node):
        return distributions.named(context, node)
    assert isinstance(node, tree.Call)
    return Named(LAWS["normal"], normals.parameters(context, *node.args, like=like))


def _is_normal(context: Context, node: Node) -> bool:
    is_whole = isinstance(node, tree.Call) and len(node.args) == 2 and not node.given
    return is_whole and distributions.law_of(context, node) is LAWS["normal"]


def _lacks_size(context: Context, node: Node) -> bool:
    """Whether it is like `normal(0, I)`."""
    if not (_is_normal(context, node) and isinstance(node, tree.Call) and is_zero(node.args[0])):
        return False
    return context.lower(node.args[1]).open


def _density(x: Value, law: Named) -> Term:
    return distributions.density(x.fresh(), Named(law.law, tuple(arg.fresh() for arg in law.args))).body


def _under_normal(context: Context, name: str, law: Named, body: Integrand) -> Value:
    def weighted(inner: Context, x: Value) -> Value:
        value = body(inner, x)
        return value.with_body(t.Mul((_density(x, law), value.body)))

    return _over(context, name, law.args[0], _LINE, weighted)


def _under_other(context: Context, name: str, law: Named, body: Integrand) -> Value:
    values: list[Value] = []

    def entry(x: Term) -> Term:
        inner = context.branching()
        if isinstance(x, Var):
            counted = inner.knowing(Axis(x, *law.law.ends(*law.operands)))
            inner = counted if law.law.is_discrete else replace(inner, reals=inner.reals | {x})
        values.append(body(inner, Value(x) if isinstance(x, t.Array) else v.scalar(x)))
        if any(x in axis.free for axis in values[0].axes):
            raise ShapeError(f"the shape changes with `{name}`")
        return values[0].body

    whole = distributions.mean(law, entry)
    return values[0].with_body(whole)


def mean(context: Context, call: tree.Call) -> Value:
    """`E(e, z ~ normal(m, S))`. Each draw may depend on those before it."""
    body, *draws = call.args
    laws = [draw.right for draw in draws if isinstance(draw, tree.Binary) and draw.op == "~"]
    if call.given or len(laws) < len(draws) or not any(distributions.law_of(context, each) for each in laws):
        return outcomes.mean(context, call)
    if draws[1:]:
        nested = reduce(lambda inner, draw: replace(call, args=(inner, draw)), reversed(draws), body)
        return context.lower(nested)
    assert isinstance(draws[0], tree.Binary)
    variable, node = draws[0].left, laws[0]
    if not isinstance(variable, tree.Name):
        raise UnsupportedError("a named distribution draws one name, which may be a vector", variable.span)
    name = variable.id
    if name in free_names(tree.Items(operands(node)), frozenset(), context.names.declaration):
        raise UnsupportedError(f"the distribution of `{name}` cannot depend on `{name}`", node.span)
    law = _law(context, node, _shape_in(context, name, body) if _lacks_size(context, node) else None)
    under = _under_normal if law.law.name == "normal" else _under_other
    return under(context, name, law, _written(name, body))


def _shape_in(context: Context, name: str, body: Node) -> Value | None:
    """That of a vector as it is declared, or else the only one that the body leaves it."""
    if context.declares(name):
        return context.lower(tree.Name(name))

    def fits(size: Term) -> bool:
        try:
            _over(context, name, v.shaped([v.counting(size)], t.ZERO), _LINE, _written(name, body))
        except InputError:
            return False
        return True

    sizes = [
        context.scalar(tree.Name(each))
        for each in context.names.entries
        if context.names.kind(each) == "size"
    ]
    found = list(filter(fits, sizes))
    is_forced = len(found) == 1 and not fits(t.Ref(t.Symbol("n", "integer", low=t.ONE), (), ()))
    return v.shaped([v.counting(found[0])], t.ZERO) if is_forced else None


def entropy(context: Context, call: tree.Call) -> Value:
    """`entropy(normal(m, S))`."""
    if call.args[1:]:
        return outcomes.entropy(context, call)
    _require_named(context, call, "entropy(q(z), z)")
    law = _law(context, call.args[0])
    if law.law.name != "normal":
        return distributions.entropy(law)
    return _under_normal(
        context, "z", law, lambda _, x: v.scalar(t.negative(t.Apply("log", _density(x, law))))
    )


def divergence(context: Context, call: tree.Call) -> Value:
    """`KL(normal(m, S), normal(0, I))`."""
    if call.args[2:]:
        return outcomes.divergence(context, call)
    _require_named(context, call, "KL(q(z), P(z), z)")
    way = -1 if _lacks_size(context, call.args[0]) else 1
    sized, later = call.args[::way]
    first = _law(context, sized)
    own, other = (first, _law(context, later, first.args[0] if _lacks_size(context, later) else None))[::way]
    if own.law is other.law and not v.same_shape(own.args[0], other.args[0]):
        raise v.mismatch(own.args[0], "against", other.args[0])
    if own.law.name != "normal" or other.law.is_discrete:
        return distributions.divergence(own, other)

    def logarithm(_: Context, x: Value) -> Value:
        return v.scalar(t.Apply("log", v.quotient(_density(x, own), _density(x, other))))

    return _under_normal(context, "z", own, logarithm)


def _require_named(context: Context, call: tree.Call, usage: str) -> None:
    for arg in call.args:
        if not distributions.law_of(context, arg):
            advice = f"name its outcomes, as in `{usage}`"
            raise UnsupportedError(f"{quoted(arg)} is not a named distribution: {advice}", arg.span)
