"""Integer expressions in core trees as linear forms, so that `(n + 1) - 1` can be written as `n`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node

MAX_DIGITS = 18
# Weights by unknown; the constant has the key None.
Linear = Mapping[Node | None, int]


def linear(node: Node) -> Linear:
    match node:
        case tree.Number(digits) if digits.isdecimal() and len(digits) <= MAX_DIGITS:
            return combined((int(digits), {None: 1}))
        case tree.Unary("-", operand):
            return combined((-1, linear(operand)))
        case tree.Binary("+" | "-" as sign, left, right):
            return combined((1, linear(left)), (1 if sign == "+" else -1, linear(right)))
        case tree.Binary("*", left, right):
            first, second = sorted((linear(left), linear(right)), key=lambda form: constant(form) is None)
            if (factor := constant(first)) is not None:
                return combined((factor, second))
    return {node: 1}


def combined(*weighted: tuple[int, Linear]) -> Linear:
    total: Counter[Node | None] = Counter()
    for weight, form in weighted:
        total.update({unknown: weight * value for unknown, value in form.items()})
    return {unknown: value for unknown, value in total.items() if value}


def constant(form: Linear) -> int | None:
    return form.get(None, 0) if form.keys() <= {None} else None


def difference(left: Node, right: Node) -> Linear:
    return combined((1, linear(left)), (-1, linear(right)))


def plus(node: Node, amount: int) -> Node:
    return written(combined((1, linear(node)), (amount, {None: 1})))


def written(form: Linear) -> Node:
    node: Node | None = None
    for unknown, weight in sorted(
        form.items(), key=lambda item: (item[1] < 0, item[0] is None, repr(item[0]))
    ):
        term: Node = tree.Number(str(abs(weight)))
        if unknown is not None:
            term = unknown if abs(weight) == 1 else tree.Binary("*", term, unknown)
        if node is None:
            node = term if weight > 0 else tree.Unary("-", term)
        else:
            node = tree.Binary("+" if weight > 0 else "-", node, term)
    return node or tree.ZERO
