"""Which indices of a tree are free, and which readings of `\\sum_{i \\ne j}` that leaves possible."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node

# Each binds the outcomes that follow this many arguments.
_AVERAGES = {"E": 1, "integrate": 1, "entropy": 1, "KL": 2}


def is_free(name: str, node: Node, is_outcome: bool = False) -> bool:
    """A moment that names no distribution binds each outcome that it is not given."""
    match node:
        case tree.Name(other):
            return other == name
        case tree.For(_, binders) | tree.Call(tree.Name("sum" | "prod" | "max" | "min"), (_, *binders)):
            ranges = [item.right for item in binders if _binds(item, name) and isinstance(item, tree.Binary)]
            if ranges or tree.Name(name) in binders:
                return any(is_free(name, span) for span in ranges)
        case tree.Call(
            tree.Name("integrate" | "limit" | "substitute"), (_, tree.Binary("=", tree.Name(bound), place))
        ):
            if bound == name:
                return is_free(name, place)
        case tree.Call(tree.Name(word), args, ()) if tree.Name(name) in averaged(word, args):
            return False
        case tree.Call(tree.Name("E" | "Var" | "Cov" as word), args, given) if is_outcome and not averaged(
            word, args
        ):
            return any(is_free(name, event) for event in given)
    return any(is_free(name, child, is_outcome) for child in tree.children(node))


def drawn(node: Node) -> tuple[Node, ...]:
    """The outcomes of `z ~ q(z)`, `[x, z] ~ q(x, z)`, `z in real[n]` or a bare `z`."""
    left = node.left if isinstance(node, tree.Binary) and node.op in ("~", "in") else node
    return left.items if isinstance(left, tree.Items) else (left,)


def averaged(function: str, args: Sequence[Node]) -> list[tree.Name]:
    """The outcomes that a built-in mean, integral, entropy or divergence names and binds."""
    outcomes = (each for arg in args[_AVERAGES.get(function, len(args)) :] for each in drawn(arg))
    return [each for each in outcomes if isinstance(each, tree.Name)]


def _binds(item: Node, name: str) -> bool:
    return (
        isinstance(item, tree.Binary) and item.left == tree.Name(name) and isinstance(item.right, tree.Range)
    )


def also_summed(reading: Sequence[Node], likeliest: Sequence[Node]) -> set[str]:
    """The indices that one reading of some expressions sums over, and the likeliest does not."""
    return set(_summed(reading) - _summed(likeliest))


def is_possible(reading: Sequence[Node], likeliest: Sequence[Node]) -> bool:
    """A sum cannot be a double one if its second index is free somewhere else."""
    return not any(is_free(name, node) for name in also_summed(reading, likeliest) for node in reading)


def _summed(nodes: Sequence[Node]) -> Counter[str]:
    """The indices after the first, in sums with a condition."""
    found: Counter[str] = Counter()
    for part in (part for node in nodes for part in tree.walk(node)):
        match part:
            case tree.Call(tree.Name("sum" | "prod" | "max" | "min"), (_, _, *others, tree.Binary())):
                names = (other.left if isinstance(other, tree.Binary) else other for other in others)
                found.update(name.id for name in names if isinstance(name, tree.Name))
    return found
