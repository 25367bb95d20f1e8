"""A named distribution as it is written, such as `gamma(a, b)`, and `pdf(x, gamma(a, b))`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, ShapeError, UnsupportedError
from derivcheck.elaborate.declarations.declaration import nearest, quoted
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import matrices
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Term
from derivcheck.terms.conventions import provided
from derivcheck.terms.distributions import LAWS, VECTORS, Kind, Law, multivariate_beta, operands
from derivcheck.terms.integers import INFINITY, length
from derivcheck.terms.primitives import beta_function

_TWO, _HALF = t.number(2), t.number(Fraction(1, 2))
_TWO_PI = t.Mul((_TWO, t.Constant("pi")))
# Only its place tells whether `Exp(r)` is the function or the distribution.
_BY_NAME = {**LAWS, "Exp": LAWS["exponential"]}


@dataclass(frozen=True)
class Named:
    """A row of the table with its parameters. Only a normal's are not checked against their kinds."""

    law: Law
    args: tuple[Value, ...]

    @property
    def operands(self) -> tuple[Term, ...]:
        return operands(*(arg.array for arg in self.args))


def law_of(context: Context, node: Node) -> Law | None:
    """Only a declared distribution hides one, so that `beta` may also be a number."""
    match node:
        case tree.Call(tree.Name(name)) if name in _BY_NAME:
            declared = context.names.declaration(name)
            return None if declared and isinstance(declared.type, tree.Distribution) else _BY_NAME[name]
    return None


def named(context: Context, node: Node) -> Named:
    law = law_of(context, node)
    if law is None or not isinstance(node, tree.Call):
        head = node.function if isinstance(node, tree.Call) else node
        guess = nearest(head.id, LAWS) if isinstance(head, tree.Name) else None
        known = ", ".join(f"`{each.usage}`" for each in LAWS.values())
        advice = f"did you mean `{LAWS[guess].usage}`?" if guess else f"those are {known}"
        raise UnsupportedError(f"{quoted(node)} is not a named distribution: {advice}", node.span)
    if len(node.args) != len(law.parameters) or node.given:
        raise UnsupportedError(f"write `{law.usage}`", node.span)
    if law.name == "normal":
        return Named(law, tuple(map(context.lower, node.args)))
    kinds = zip(law.parameters.values(), node.args, strict=True)
    return Named(law, tuple(_parameter(context, kind, arg) for kind, arg in kinds))


def _parameter(context: Context, kind: Kind, node: Node) -> Value:
    if kind == "count":
        return v.scalar(context.integer(node))
    value = context.lower(node)
    if kind not in VECTORS and value.rank:
        advice = "take an entry, as in the family `X(i=1..n): poisson(r[i])`"
        raise ShapeError(f"{quoted(node)} must be a scalar, but it is `{value.shape}`: {advice}", node.span)
    if kind not in VECTORS:
        return value
    if value.rank != 1:
        raise ShapeError(f"{quoted(node)} must be a vector, but it is `{value.shape}`", node.span)
    axis = v.counting(length(value.axes[0]))
    return Value(t.Array((axis,), v.along(value, (axis,))))


def pdf(context: Context, call: tree.Call) -> Value:
    x, given = context.lower(call.args[0]), named(context, call.args[1])
    if given.law.is_discrete and not x.rank:
        x = v.scalar(_whole(context, x.body, given.law, call.args[0]))
    return density(x, given)


def _whole(context: Context, x: Term, law: Law, node: Node) -> Term:
    if (whole := context.as_integer(x)) is None:
        advice = "declare it as " + ("`binary`" if law.domain == "binary" else "`natural` or by its range")
        raise KindError(f"`{law.name}` counts, but {quoted(node)} need not be whole: {advice}", node.span)
    return whole


def density(x: Value, given: Named) -> Value:
    """Where the distribution is discrete, a scalar `x` must be whole."""
    law, first = given.law, given.args[0]
    if law.name == "normal":
        return gaussian(x, *given.args)
    if law.domain == "simplex" or (first.rank and x.rank):
        if (point := v.conform(matrices.column(x), first)) is None:
            raise v.mismatch(x, "under", first)
        if law.is_discrete:
            return v.scalar(_of_one_hot(point.array, given))
        return v.scalar(law.density(point.array, *given.operands))
    if x.rank:
        advice = "for independent entries, write `prod(pdf(x[i], …), i)`"
        raise ShapeError(f"`{law.name}` is a distribution of scalars, not of `{x.shape}`: {advice}")
    return v.scalar(law.density(x.body, *given.operands))


def _of_one_hot(x: t.Array, given: Named) -> Term:
    """A category may be given as the vector with a 1 in its place."""
    entries, chances = Value(x), given.args[0]
    bits = t.Logic("or", (t.Compare("=", x.body, t.ZERO), t.Compare("=", x.body, t.ONE)))
    is_hot = v.total(entries.with_body(bits), "all").body, t.Compare("=", v.total(entries).body, t.ONE)
    mass = v.total(v.entrywise(t.Pow, chances, entries), "prod").body
    return provided(given.law.requirements(*given.operands), t.If(v.every(is_hot), mass, t.ZERO))


def betafn(context: Context, call: tree.Call) -> Value:
    """Of two arguments, entry by entry, or of the entries of one vector."""
    if call.args[1:]:
        return v.entrywise(beta_function, *map(context.lower, call.args))
    return v.scalar(multivariate_beta(_parameter(context, "weights", call.args[0]).array))


def declare(symbol: t.Symbol, given: Named) -> None:
    """Makes it a variable with that distribution, whose values lie where the row says."""
    law = given.law
    symbol.distribution = t.Distribution(law.name, tuple(arg.array for arg in given.args))
    symbol.domain = law.domain
    if law.domain == "integer":
        low, high = law.ends(*given.operands)
        symbol.low, symbol.high = low, None if high is INFINITY else high
    else:
        symbol.axes = v.renewed(given.args[0].axes)


def mean(given: Named, function: Callable[[Term], Term]) -> Term:
    """Of a function of the value, which is an `Array` for a Dirichlet. Not for a normal vector."""
    law, args = given.law, given.operands
    if law.domain != "simplex":
        x = t.Var("x")
        weight = law.formula(x, *args)
        body: Term = t.Mul((weight, function(x)))
        if {"chance", "chances"}.intersection(law.parameters.values()):  # A value may have the chance 0.
            body = t.If(t.Compare("=", weight, t.ZERO), t.ZERO, body)
        whole = t.Reduce("sum" if law.is_discrete else "integral", t.Axis(x, *law.ends(*args)), body)
        return provided(law.requirements(*args), whole)
    # There is no integral over a simplex, so a variable of its own takes the mean.
    symbol = t.Symbol(law.name)
    declare(symbol, given)
    body = function(v.reference(symbol, symbol.axes).array)
    if args[0].free or any(each.distribution and each is not symbol for each in t.symbols_of(body, *args)):
        raise UnsupportedError(f"declare this `{law.name}` under `let`, as a family if it has an index")
    return provided(law.requirements(*args), t.Expect(body))


def entropy(given: Named) -> Value:
    return v.scalar(t.negative(mean(given, lambda x: t.Apply("log", given.law.formula(x, *given.operands)))))


def divergence(own: Named, other: Named) -> Value:
    """It has no value where the second leaves out values of the first."""
    if own.law.is_discrete != other.law.is_discrete:
        raise KindError(
            f"`{own.law.name}` and `{other.law.name}` cannot be compared: only one of them counts"
        )

    def ratio(x: Term) -> Term:
        below = density(Value(x) if isinstance(x, t.Array) else v.scalar(x), other).body
        return t.Apply("log", v.quotient(own.law.formula(x, *own.operands), below))

    return v.scalar(mean(own, ratio))


def gaussian(x: Value, mean: Value, covariance: Value) -> Value:
    gap = matrices.column(v.entrywise(t.minus, x, mean, word="minus"))
    if gap.rank and not covariance.rank:
        raise UnsupportedError("a vector's covariance is a matrix, such as `s^2*I`")
    if gap.rank:
        covariance = v.sized(covariance, gap.axes[0])
        distance = matrices.matmul(matrices.matmul(gap.T, matrices.inverse(covariance)), gap).body
        volume = t.Mul((t.Pow(_TWO_PI, length(gap.axes[0])), matrices.determinant(covariance).body))
    elif covariance.rank:
        raise ShapeError(f"a scalar's variance is a scalar, not `{covariance.shape}`")
    else:
        distance, volume = (
            v.quotient(t.Pow(gap.body, _TWO), covariance.body),
            t.Mul((_TWO_PI, covariance.body)),
        )
    return v.scalar(v.quotient(t.Apply("exp", t.Mul((t.Num(-_HALF.value), distance))), t.Pow(volume, _HALF)))
