"""What a condition says of the values of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from derivcheck.syntax.relations import COMPARISONS, RELATIONS
from derivcheck.syntax.tree import Binary, Node, Unary

_SIGNS = {name: RELATIONS[name].signs for name in COMPARISONS}
MIRRORED = str.maketrans("<>", "><")


@dataclass(frozen=True)
class Unassumed:
    """What stands beside a chain and gives it no assumption, but bears on its verdicts.

    `ends` are the infinite bounds of its sets. What is `perhaps` meant as a condition is a label on a
    sign, or the `x > 0` of a set that may or may not hold 0. The chain is claimed for all values of `names`.
    """

    ends: tuple[Node, ...] = ()
    perhaps: tuple[Node, ...] = ()
    names: tuple[str, ...] = ()

    def __add__(self, other: Unassumed) -> Unassumed:
        return Unassumed(self.ends + other.ends, self.perhaps + other.perhaps, self.names + other.names)


@dataclass(frozen=True)
class Reach:
    """What a row says of the conditions of the rows before it.

    It may hold in `every_case`, or `in_general`, or for all values of some `names`. One that is `worded`
    has a remark that may name a case, and one that is `restricted` a remark that likely does. Its `labels`
    are the formulas in its remarks, and on the signs and in the tags of its display.
    """

    every_case: bool = False
    in_general: bool = False
    names: frozenset[str] = frozenset()
    worded: bool = False
    restricted: bool = False
    labels: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Edges:
    """How a line or display opens, whether it `states` a relation, and whether it ends in an operator."""

    opening: Literal["relation", "minus", "operator"] | None = None
    states: bool = False
    waits: bool = False


def parts(condition: Node, *operators: str) -> Iterator[Node]:
    """What those operators join in it."""
    pending = [condition]
    while pending:
        node = pending.pop()
        if isinstance(node, Binary) and node.op in operators:
            pending += [node.right, node.left]
        else:
            yield node


def signs(test: Node, model: Node) -> str:
    """Those of `<`, `=` and `>` that the test allows between the model's sides, if it compares just them."""
    if not (isinstance(test, Binary) and isinstance(model, Binary) and {test.op, model.op} <= _SIGNS.keys()):
        return ""
    if (test.left, test.right) == (model.left, model.right):
        return _SIGNS[test.op]
    mirrored = (test.right, test.left) == (model.left, model.right)
    return _SIGNS[test.op].translate(MIRRORED) if mirrored else ""


def exclude(one: Node, other: Node) -> bool:
    if Unary("not", one) == other or Unary("not", other) == one:
        return True
    return bool(allowed := signs(other, one)) and set(allowed).isdisjoint(signs(one, one))


def are_apart(one: Node, other: Node) -> bool:
    """Whether their form alone shows that two conditions never hold together."""
    return any(exclude(mine, theirs) for mine in parts(one, "and") for theirs in parts(other, "and"))


def touch(one: Node, other: Node) -> bool:
    """Like `x >= 0` and `x <= 0`."""
    return {frozenset(signs(one, one)), frozenset(signs(other, one))} == {frozenset("<="), frozenset(">=")}
