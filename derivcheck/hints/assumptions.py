"""Conditions that an author may have meant and not written, such as `A = A.T`, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, permutations

from derivcheck import terms
from derivcheck.hints.building import ONE, call
from derivcheck.hints.edits import Edit
from derivcheck.hints.sites import Inventory, built_in, sites
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number
from derivcheck.terms.integers import length, same
from derivcheck.terms.primitives import FUNCTIONS

ZERO = Number("0")
_SIGN_MATTERS = {"ln", "log2", "sqrt", "relu"} | {
    row.name for row in FUNCTIONS.values() if row.kink or row.domain == "positive"
}


def likely_assumptions(inventory: Inventory, repair: Edit | None = None) -> Iterator[Node]:
    """Beside a repair, only those that could stand in for it."""
    if repair and repair.kind in ("transpose", "order"):
        yield from on_symmetry(Inventory(inventory.scope, (repair.site.node,)))
    elif repair and repair.kind in ("sign", "factor") and repair.site.parent is None:
        return  # the side is off by a number, so only making both 0 would help
    elif repair and repair.kind == "sign":
        yield from _on_indices(inventory)
    else:
        for source in (_on_indices, _on_signs, _on_random_variables, on_totals, on_symmetry, _on_sizes):
            yield from source(inventory)


def unlikely_assumptions(inventory: Inventory) -> Iterator[Node]:
    """That matrices in the step commute, or are orthogonal. Points that satisfy these are costly to find."""
    written = [
        matrix for matrix in _square(inventory) if any(matrix in tree.walk(side) for side in inventory.sides)
    ]
    if len(written) == 2:
        yield Binary("=", Binary("@", *written), Binary("@", *written[::-1]))
    if len(written) == 1:
        yield Binary("=", Binary("@", tree.Transpose(written[0]), written[0]), Name("I"))


def _on_indices(inventory: Inventory) -> Iterator[Node]:
    for first, second in combinations(map(Name, sorted(inventory.free_indices)), 2):
        yield from (Binary(op, first, second) for op in ("!=", "<=", ">=", "="))


def _on_signs(inventory: Inventory) -> Iterator[Node]:
    """That what stands under a logarithm, a root or a kink is positive."""
    inner: dict[Node, None] = {}
    for part in inventory.parts:
        if isinstance(part, Call) and built_in(part, inventory.scope) in _SIGN_MATTERS:
            inner[part.args[0]] = None
        elif isinstance(part, Binary) and part.op in ("^", "**") and not isinstance(part.right, Number):
            inner[part.left] = None
    bound = (s for side in inventory.sides for s in sites(side, inventory.scope) if s.bound)
    under = [*inner, *(s.node for s in bound if built_in(s.node, inventory.scope) in _SIGN_MATTERS)]
    held = {node for root in under for node in tree.walk(root)}
    names = [
        Name(n) for n in inventory.of_kind("variable") if Name(n) in held and _domain(inventory, n) == "real"
    ]
    singles = [c for node in dict.fromkeys((*names, *inner)) if (c := _positive(node, inventory))]
    yield from singles
    simple = [c for node in names if (c := _positive(node, inventory)) and not isinstance(c, tree.For)]
    if len(simple) > 1:
        yield reduce(lambda left, right: Binary("and", left, right), simple)


def _positive(node: Node, inventory: Inventory) -> Node | None:
    value = inventory.value(node)
    if value is None or value.rank > 2:
        return None
    if value.rank == 0:
        return Binary(">", node, ZERO)
    indices = _unused(inventory)[: value.rank]
    return tree.For(Binary(">", tree.Subscript(node, indices), ZERO), indices)


def _on_random_variables(inventory: Inventory) -> Iterator[Node]:
    random = [name for name in inventory.names if _is_random(inventory, name)]
    families = [name for name in random if (d := inventory.scope.declaration(name)) and d.params]
    singles = [Name(name) for name in random if name not in families]
    yield from (call("independent", Name(name)) for name in families)
    outcomes = list(map(Name, inventory.of_kind("outcome")))
    for pair in (*combinations(singles, 2), *combinations(outcomes, 2)):
        yield call("independent", *pair)
        yield from (Call(Name("independent"), pair, (z,)) for z in outcomes if z not in pair)
    if len(singles) > 2:
        yield call("independent", *singles)
    yield from (Binary("=", call("E", name), ZERO) for name in singles)


def on_symmetry(inventory: Inventory) -> Iterator[Node]:
    conditions = [Binary("=", matrix, tree.Transpose(matrix)) for matrix in _square(inventory)]
    yield from conditions
    if len(conditions) == 2:
        yield Binary("and", *conditions)


def _square(inventory: Inventory) -> list[Name]:
    free = (name for name in inventory.of_kind("variable") if _domain(inventory, name) == "real")
    matrices = (Name(name) for name in free if _rank(inventory, name) == 2)
    return [
        matrix for matrix in matrices if (value := inventory.value(matrix)) and same(*map(length, value.axes))
    ]


def on_totals(inventory: Inventory) -> Iterator[Node]:
    """That labels or weights sum to 1, or that data are centred."""
    row, column = _unused(inventory)[:2]
    for name in inventory.of_kind("variable"):
        if _domain(inventory, name) in ("simplex", "onehot"):
            continue
        if _rank(inventory, name) == 1:
            yield Binary("=", call("sum", Name(name)), ONE)
        elif _rank(inventory, name) == 2:
            total = call("sum", tree.Subscript(Name(name), (row, column)), column)
            yield tree.For(Binary("=", total, ONE), (row,))


def _on_sizes(inventory: Inventory) -> Iterator[Node]:
    sizes = list(map(Name, inventory.of_kind("size")))
    if any(built_in(node, inventory.scope) == "inv" for side in inventory.sides for node in tree.walk(side)):
        yield from (Binary(">=", larger, smaller) for larger, smaller in permutations(sizes, 2))
    yield from (Binary(">", size, ONE) for size in sizes)


def _unused(inventory: Inventory) -> tuple[Node, ...]:
    letters = (*"kmnpqrs", "row", "column", "k_1", "k_2")
    return tuple(Name(letter) for letter in letters if not inventory.scope.kind(letter))


def _rank(inventory: Inventory, name: str) -> int | None:
    value = inventory.value(Name(name))
    return value.rank if value else None


def _domain(inventory: Inventory, name: str) -> terms.Domain | None:
    symbol = inventory.symbol(name)
    return symbol.domain if symbol else None


def _is_random(inventory: Inventory, name: str) -> bool:
    declaration = inventory.scope.declaration(name)
    return declaration is not None and isinstance(declaration.type, tree.Random | Call)
