"""Edits of transposes and of the order of factors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product

from derivcheck.hints import building as b
from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.sites import Inventory, Site, bound_by, built_in, is_sum
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Node, Unary

MAX_PERMUTED = 4


def transposes(site: Site, _: Inventory) -> Edits:
    if site.parent and isinstance(site.parent.node, tree.Transpose | tree.Subscript):
        return
    if isinstance(site.node, tree.Transpose):
        yield Edit("transpose", site, site.node.operand, "{new} should not be transposed")
    elif site.is_array and not _is_scaled(site):
        yield Edit("transpose", site, b.transposed(site.node), "{old} should be transposed")


def _is_scaled(site: Site) -> bool:
    """Such as `2*X`, whose transpose is better written `2*X.T`."""
    scaling = isinstance(site.node, Unary) or (isinstance(site.node, Binary) and site.node.op in ("*", "/"))
    return scaling and sum(child.is_array for child in site.children()) == 1


def _matrix_factors(site: Site, inventory: Inventory) -> tuple[list[Node], Callable[[Sequence[Node]], Node]]:
    """A whole product's factors, and how to multiply others: a sign or a scalar in front stays there."""
    first, *rest = b.factors(site.node)
    if not rest or (site.under("@") and site.slot == 0):
        return [], b.product
    match first:
        case Unary("-", inner):
            return [inner, *rest], lambda parts: b.product([Unary("-", parts[0]), *parts[1:]])
        case Binary("*", scalar, inner) if (value := inventory.value(scalar)) and not value.rank:
            return [inner, *rest], lambda parts: b.product([Binary("*", scalar, parts[0]), *parts[1:]])
    return [first, *rest], b.product


def orders(site: Site, inventory: Inventory) -> Edits:
    node, (parts, multiply) = site.node, _matrix_factors(site, inventory)
    if len(parts) <= MAX_PERMUTED:
        others = list(permutations(parts))[1:]
    else:
        swaps = ({i: j, j: i} for i, j in combinations(range(len(parts)), 2) if j - i <= 2)
        others = [tuple(parts[::-1]), *(tuple(parts[s.get(k, k)] for k in range(len(parts))) for s in swaps)]
    for other in others:
        yield Edit("order", site, multiply(other), "the factors are in the wrong order: write {new}")
    binding = site.parent and site.parent.parent
    if isinstance(node, tree.Range) and binding and built_in(binding.node, site.scope) == "prod":
        turned = tree.Range(node.stop, node.start, not node.descending)
        yield Edit("order", site, turned, "the product runs the wrong way: write {new}")
        yield Edit("order", site, replace(node, descending=True), "the product counts down: write {new}")
    if site.role == "value" and not bound_by(node, site.scope, site.bound):
        text = "the arguments are in the wrong order: write {new}"
        match node:
            case Call(function, (first, second), ()):
                yield Edit("order", site, Call(function, (second, first)), text)
            case Call(function, (first,), (second,)):
                yield Edit("order", site, Call(function, (second,), (first,)), text)


def rearrangements(site: Site, inventory: Inventory) -> Edits:
    """Several transposes at once, also with another order: `G @ X` for `X.T @ G`."""
    parts, multiply = _matrix_factors(site, inventory)
    if 2 <= len(parts) < MAX_PERMUTED:
        for order in permutations(parts):
            kind = "transpose" if list(order) == parts else "order"
            for other in product(*((part, b.transposed(part)) for part in order)):
                yield Edit(kind, site, multiply(other), "the product should be {new}")


def missing_matrices(site: Site, inventory: Inventory) -> Edits:
    """A link of a chain rule that was left out, or the middle of a quadratic form."""
    if site.is_term and not is_sum(site.node):
        parts = b.factors(site.node)
        places = range(len(parts), -1, -1) if site.is_array else range(1, len(parts))
        for matrix in (part for part in inventory.parts if (v := inventory.value(part)) and v.rank == 2):
            for at, factor in product(places, (matrix, b.transposed(matrix))):
                new = b.product([*parts[:at], factor, *parts[at:]])
                yield Edit("term", site, new, "the factor {0} is missing", (factor,))
