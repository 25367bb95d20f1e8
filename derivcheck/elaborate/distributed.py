"""The claim of a step such as `A @ x ~ normal(A @ mu, A @ Sigma @ A.T)`.

It compares the left side with a new variable that has the distribution on the right.
"""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, ShapeError, UnsupportedError
from derivcheck.elaborate.declarations import normals, types
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.elaborate.expressions import distributions
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import matrices
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.variation import Surroundings, is_random
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms.claims import Varied


def as_law(node: Node) -> Node:
    r"""`\mathcal N(m, S)` is read as a density that lacks its argument."""
    match node:
        case tree.Call(tree.Name("gaussian"), (_, _) as args, ()):
            return tree.Call(tree.Name("normal"), args, span=node.span)
    return node


def claim(around: Surroundings, left: Node, right: Node) -> Varied:
    right = as_law(right)
    named = distributions.named(around.context, right)
    value = around.context.lower(left)
    if not is_random(value.array):
        advice = "a variable gets its distribution under `let`, as in `x: normal(mu, Sigma)`"
        raise KindError(f"{quoted(left)} is not random: {advice}", left.span)
    if any(is_random(arg.array) for arg in named.args):
        advice = "write them without random variables, as in `x - m ~ normal(0, S)`"
        raise UnsupportedError(f"a distribution's parameters cannot be random: {advice}", right.span)
    value = matrices.column(value)
    symbol = _variable(around.context, right, value)
    if (drawn := v.conform(v.reference(symbol, symbol.axes), value)) is None:
        shape = v.reference(symbol, symbol.axes).shape
        shapes = f"{quoted(left)} is `{value.shape}`, but {quoted(right)} is of a `{shape}`"
        raise ShapeError(f"the two sides differ in shape: {shapes}", right.span)
    ours, theirs = (side.with_body(t.Expect(side.body)).array for side in (value, drawn))
    given = around.assumptions, around.independences
    return Varied(
        "=",
        ours,
        theirs,
        ours,
        *given,
        kind="law",
        variables=(symbol,),
        objectives=(value.array, drawn.array),
    )


def _variable(context: Context, law: Node, like: v.Value) -> t.Symbol:
    symbol = t.Symbol("the right side")
    match law:
        case tree.Call(tree.Name("normal"), (mean, spread)):
            args = tuple(each.array for each in normals.parameters(context, mean, spread, like=like))
            symbol.distribution, symbol.axes = t.Distribution("normal", args), v.renewed(args[0].axes)
            return symbol
    return types.of_type(context, symbol, law).symbol
