"""The mean and covariance of a normal distribution, fitted to each other.

In `normal(0, Sigma)` the mean is a vector of zeros. In `normal(mu, s^2*I)`, `I` has the size of `mu`.
"""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, ShapeError
from derivcheck.elaborate.declarations.declaration import is_zero, quoted
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax.tree import Node


def parameters(
    context: Context, mean_node: Node, spread_node: Node, *, like: Value | None = None
) -> tuple[Value, Value]:
    """Two scalars, or a vector and a matrix with its range. A bare 0 takes the shape of `like`, if given."""
    mean, spread = context.lower(mean_node), context.lower(spread_node)
    if is_zero(mean_node) and like:
        mean = like.fresh().with_body(t.ZERO)
    elif is_zero(mean_node) and spread.rank:
        if spread.open:
            raise AmbiguityError("nothing here tells the size: write `normal(zeros(n), I)`", spread_node.span)
        mean = v.shaped(v.renewed(spread.axes[:1]), t.ZERO)
    if mean.rank > 1:
        message = f"a normal mean is a scalar or a vector, but {quoted(mean_node)} is `{mean.shape}`"
        raise ShapeError(message, mean_node.span)
    square = Value(t.Array(v.renewed(mean.axes * 2), t.ZERO))
    if (fitted := v.conform(spread, square)) is None:
        has = "a matrix" if spread.open else f"`{spread.shape}`"
        advice = "; write it as in `s^2*I`" if not spread.rank else ""
        message = f"this mean needs a `{square.shape}` covariance, but {quoted(spread_node)} is {has}{advice}"
        raise ShapeError(message, spread_node.span)
    return mean.fresh(), fitted
