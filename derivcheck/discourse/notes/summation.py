"""Writes out the sums that Einstein's convention implies.

`A[i, j] * x[j] + b[i]` becomes `sum(A[i, j] * x[j], j) + b[i]`.
"""

from __future__ import annotations

from collections import Counter

from derivcheck.elaborate.scope import Scope
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.tree import Binary, Call, Name, Node, Subscript, children, map_children


def with_sums(node: Node, scope: Scope) -> Node:
    """Each term is summed over the indices that it repeats."""

    def inside(part: Node) -> Node:
        return map_children(part, (lambda term: with_sums(term, scope)) if _is_addition(part) else inside)

    term = inside(node)
    repeated = [Name(name) for name, count in _subscripts(term).items() if count > 1]
    indices = [name for name in repeated if scope.kind(name.id) == "index"]
    return Call(Name("sum"), (term, *indices)) if indices else term


def _subscripts(node: Node) -> Counter[str]:
    """How often each free name is a subscript. Of several terms, the one with the most counts."""
    found = Counter[str]()
    for child in children(node):
        found = found | _subscripts(child) if _is_addition(node) else found + _subscripts(child)
    if isinstance(node, Subscript):
        found.update(index.id for index in node.indices if isinstance(index, Name))
    return Counter({name: count for name, count in found.items() if is_free(name, node)})


def _is_addition(node: Node) -> bool:
    return isinstance(node, Binary) and node.op in ("+", "-")
