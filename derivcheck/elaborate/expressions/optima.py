"""Lowers `argmax(f, w)` to a placeholder of the shape of `w`, and `max(f, w in real)` to a scalar one.

That lets it stand in a chain or a definition. `elaborate/variation.py` makes the claims about it.
"""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import UnsupportedError
from derivcheck.elaborate.declarations import types
from derivcheck.elaborate.expressions import substitution
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Name, Node
from derivcheck.syntax.variation import DECLARED, constant_in


class Optimiser(t.Symbol):
    """No claim may hold one: it may not exist, or be one of many."""


def variables_of(node: Node) -> tuple[tuple[Name, ...], Node | None]:
    """The names of `w`, `[w, b]` or `w in real[n]`, and what they are said to be in."""
    node, domain = (node.left, node.right) if isinstance(node, Binary) and node.op == "in" else (node, None)
    written = node.items if isinstance(node, tree.Items) and not domain else (node,)
    names = tuple(each for each in written if isinstance(each, Name))
    if names != written:
        raise UnsupportedError("only whole variables can be varied: write `w` or `[w, b]`", node.span)
    return names, None if domain == DECLARED else domain


def is_type(domain: Node | None) -> bool:
    """A set that is only named, such as `Theta`, starts with a capital."""
    return domain is not None and not (isinstance(domain, Name) and domain.id[0].isupper())


def is_distribution(context: Context, name: Name) -> bool:
    return name.id not in context.local and context.names.kind(name.id) == "distribution"


def without_constant(context: Context, node: Node) -> Node:
    word = constant_in(node)
    return node.left if word and isinstance(node, Binary) and not context.declares(word) else node


def lower(context: Context, call: tree.Call) -> Value:
    body, (names, domain) = without_constant(context, call.args[0]), variables_of(call.args[1])
    if domain and is_type(domain):
        own = types.of_type(context, t.Symbol(names[0].id), domain).value()
        objective = substitution.lower(context, {names[0].id: own}, body)
    else:
        own, *_ = (v.scalar(t.ZERO) if is_distribution(context, n) else context.lower(n) for n in names)
        objective = context.lower(body)
    if objective.rank:
        raise v.mismatch(objective, "optimised as", v.scalar(t.ZERO))
    own = objective if call.function in (Name("max"), Name("min")) else own
    return v.reference(Optimiser("optimum", axes=own.axes), own.axes, own.row)
