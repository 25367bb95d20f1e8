"""Shifts the index of an earlier equation to the member that a step uses.

For a step with `x(k)`, the equation `x(k+1) = a^(k+1) * x(0)` is needed as `x(k) = a^k * x(0)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.infer.definitions.rules import is_index, offset, rewritten, shifted
from derivcheck.infer.suppositions import Supposition
from derivcheck.syntax.tree import Binary, Call, Name, Node, Subscript, walk


def aligned(equation: Supposition, step: Step) -> Supposition:
    """Only where the step has just one other member of that family, and the equation is no recursion."""
    if not isinstance(equation.condition, Binary):
        return equation
    if not (own := next(filter(None, (_member(node, step) for node in walk(equation.condition.left))), None)):
        return equation
    counts = _offsets(step.sides, own[:2], step)
    if (
        len(counts) != 1
        or _offsets([equation.condition.right], own[:2], step)
        or not (by := counts.pop() - own[2])
    ):
        return equation
    moved = rewritten(
        equation.condition, lambda node: shifted(node, by) if offset(node)[0] == own[1] else None
    )
    return replace(equation, condition=moved) if prose.is_meaningful(step.scope, moved) else equation


def _offsets(trees: Sequence[Node], family: tuple[str, Node | None], step: Step) -> set[int]:
    members = (_member(node, step) for tree in trees for node in walk(tree))
    return {each[2] for each in members if each and each[:2] == family}


def _member(node: Node, step: Step) -> tuple[str, Node | None, int] | None:
    """The name, the index and the offset of `x(k+1)`, of an entry of that, or of `x[k+1]`."""
    match node:
        case Subscript(Call() as member):
            return _member(member, step)
        case Call(Name(name), (place,)) | Subscript(Name(name), (place,)):
            if step.scope.kind(name) in ("family", "variable") and is_index(offset(place)[0], step.scope):
                return name, *offset(place)
    return None
