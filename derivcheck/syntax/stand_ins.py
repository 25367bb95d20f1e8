"""Something with the shape of a variable that a mean or an integral binds, since it need not be declared.

Under `z ~ normal(mu, S)`, the shape of `A @ z` is that of `A @ mu`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.syntax.vocabulary import Form
from derivcheck.terms.distributions import LAWS


def stand_in(binder: Node, form: Callable[[Node], Form | None]) -> dict[str, Node]:
    """By the variable's name. Nothing for `z ~ normal(0, I)`, where `z` keeps its declared shape."""
    match binder:
        case Binary("in", Name(name), tree.Subscript(Name("real"), sizes)):
            return {name: Call(Name("zeros"), sizes)}
        case Binary("~", Name(name), Call(Name("normal"), (tree.Number(), spread))) if (
            form(spread) != "scalar"
        ):
            vector = Call(Name("diag"), (spread,))
            return {name: vector} if form(vector) else {}
        case Binary("~", Name(name), Call(Name("normal" | "dirichlet"), (first, *_))):
            return {name: first}
        case Binary("~", Name(name), Call(Name(law))) if law in LAWS:
            return {name: tree.ZERO}
        case Binary("in", Name(name), Name("real")):
            return {name: tree.ZERO}
    return {}


def with_stand_ins(node: Node, like: Mapping[str, Node]) -> Node:
    if isinstance(node, Name):
        return like.get(node.id, node)
    return tree.map_children(node, lambda child: with_stand_ins(child, like)) if like else node
