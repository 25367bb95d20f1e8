"""Shifts the index of an earlier equation to the members that a step uses.

For a step with `x(k)`, the equation `x(k+1) = a^(k+1) * x(0)` is needed as `x(k) = a^k * x(0)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.infer.definitions.rules import offset, rewritten, shifted
from derivcheck.infer.suppositions import Supposition
from derivcheck.syntax.tree import Binary, Call, Name, Node, Range, Subscript, walk

_Family = tuple[str, Name]  # with its index


def aligned(equation: Supposition, step: Step) -> list[Supposition]:
    """One for each member of the family on its left that the step has. A recursion stays as it is."""
    condition = equation.condition
    if not isinstance(condition, Binary):
        return [equation]
    own = next(filter(None, (_member(node, step) for node in walk(condition.left))), None)
    if own is None or _offsets([condition.right], own[0], step):
        return [equation]
    (_, index), start = own
    ends = (node.stop for node in walk(condition) if isinstance(node, Range))
    if step.scope.kind(index.id) == "size" and index not in ends:
        return [equation]  # it is of the last member, and not of any count
    moved = (_moved(condition, index, each - start) for each in sorted(_offsets(step.sides, own[0], step)))
    meant = [each for each in moved if each == condition or prose.is_meaningful(step.scope, each)]
    return [equation if each == condition else replace(equation, condition=each) for each in meant] or [
        equation
    ]


def _moved(condition: Node, index: Name, by: int) -> Node:
    return rewritten(condition, lambda node: shifted(node, by) if offset(node)[0] == index else None)


def _offsets(trees: Sequence[Node], family: _Family, step: Step) -> set[int]:
    members = (_member(node, step) for tree in trees for node in walk(tree))
    return {each[1] for each in members if each and each[0] == family}


def _member(node: Node, step: Step) -> tuple[_Family, int] | None:
    """The family and the offset of `x(k+1)`, of an entry of that, or of `x[k+1]`. `k` may be a size."""
    match node:
        case Subscript(Call() as member):
            return _member(member, step)
        case Call(Name(name), (place,)) | Subscript(Name(name), (place,)):
            index, count = offset(place)
            counts = isinstance(index, Name) and step.scope.kind(index.id) in ("index", "size")
            if isinstance(index, Name) and counts and step.scope.kind(name) in ("family", "variable"):
                return (name, index), count
    return None
