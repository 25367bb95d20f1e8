"""A step that only gives a part of its expression a name.

`a * (u - v) + b = a * e + b` says what `e` is, if that letter is new and has no formula.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.infer.assumptions import MOMENTS
from derivcheck.infer.suppositions import head_of
from derivcheck.judge.scanning import variables_in
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, children, map_children


def names_a_part(step: Step, is_new: Callable[[str], bool]) -> bool:
    """Each new name must stand for one expression throughout, and the rest must be as it was."""
    before = {
        name for entry in step.entry.chain[: step.entry.index] if entry.tree for name in names_in(entry.tree)
    }
    new = {name for name in variables_in(step.sides[1], step) - before if is_new(name)}
    left, right = step.sides
    if head_of(left) in MOMENTS and isinstance(right, Name):
        return False  # the text may have named that moment already
    pairs = set(_differences(left, right, new)) if new and step.relation == "=" else set()
    is_consistent = len(pairs) == len({part for part, _ in pairs}) == len({name for _, name in pairs})
    return bool(pairs) and is_consistent and all(_abbreviates(*pair, new, step) for pair in pairs)


def _differences(left: Node, right: Node, new: set[str]) -> Iterator[tuple[Node, Node]]:
    if left == right:
        return
    if head_of(right) in new or map_children(left, lambda _: right) != map_children(right, lambda _: right):
        yield left, right
        return
    for pair in zip(children(left), children(right), strict=True):
        yield from _differences(*pair, new)


def _abbreviates(part: Node, name: Node, new: set[str], step: Step) -> bool:
    """It must also keep the indices of that part."""
    indices = ({each for each in names_in(node) if step.scope.kind(each) == "index"} for node in (part, name))
    is_compound = (
        isinstance(part, Binary) or isinstance(part, Call) and step.scope.kind(head_of(part)) == "builtin"
    )
    matrix, _, mark = head_of(name).rpartition("_")
    if mark == "dagger":  # a pseudo-inverse, which is no new name
        forms = (f"inv({matrix}.T @ {matrix}) @ {matrix}.T", f"{matrix}.T @ inv({matrix} @ {matrix}.T)")
        return to_plain(part) in forms
    is_summed = "sum" in names_in(part)
    return head_of(name) in new and is_compound and (is_summed or set.issubset(*indices))
