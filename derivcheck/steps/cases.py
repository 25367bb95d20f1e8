"""Whether a row with a condition is a new case, or adds its condition to those before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.model.declarations import binder
from derivcheck.notation.bounds import exclude, parts, touch
from derivcheck.notation.tree import Name, Node, Subscript, children
from derivcheck.results import Judgement
from derivcheck.steps import domains, implications
from derivcheck.steps.setting import Setting

if TYPE_CHECKING:
    from derivcheck.steps.step import Step

_AMBIGUOUS = (
    "this row may be a new case ({}), or keep the conditions before it ({}): "
    "repeat the left side for a new case, or else repeat those conditions on this row"
)


def is_case(old: Node, row: Sequence[Node]) -> bool:
    """Whether the row's conditions leave nothing of the old one, or just its boundary."""
    olds, news = [old, *parts(old, "and")], _conjuncts(row)
    clash = any(exclude(one, other) or touch(one, other) for one in olds for other in (*row, *news))
    return clash and not _repeats(old, news)


def may_be_case(old: Node, row: Sequence[Node], setting: Setting) -> bool:
    """Whether they speak of the same thing as the old one, and do not repeat it."""
    if is_case(old, row):
        return True
    news = _conjuncts(row)
    if (ranged := binder(old)) and not setting.scope.declaration(ranged[0]):
        # It declares the index, which only another range can do in its place.
        news = [new for new in news if (other := binder(new)) and other[0] == ranged[0]]
    subjects = _subjects(old, setting)
    return not _repeats(old, news) and any(subjects & _subjects(new, setting) for new in news)


def _conjuncts(conditions: Sequence[Node]) -> list[Node]:
    return [part for condition in conditions for part in parts(condition, "and")]


def _repeats(old: Node, news: Sequence[Node]) -> bool:
    return all(part in news for part in parts(old, "and"))


def _subjects(condition: Node, setting: Setting) -> set[str]:
    """The names that it restricts. A subscript only picks an entry, and a size mostly ends a range."""
    names, pending = set(), [condition]
    while pending:
        node = pending.pop()
        if isinstance(node, Name) and not setting.vocabulary.is_builtin(node.id):
            names |= {node.id, *setting.vocabulary.mentions(node.id)}
        pending += [node.base] if isinstance(node, Subscript) else children(node)
    return names.difference(setting.vocabulary.sizes) or names


def reconciled(found: Judgement, cumulative: Step) -> Judgement:
    """A step's verdict as a new case, given the same step under all the conditions so far."""
    if found.verdict in ("invalid", "unknown") or cumulative.error:
        return found
    if not domains.is_inhabited(cumulative.entry.setting.scope):
        return found
    other = implications.judged(cumulative)
    if (found.verdict == "refuted") == (other.verdict == "refuted"):
        return found
    shown = found if found.verdict == "refuted" else other
    return replace(shown, verdict="invalid", message=_AMBIGUOUS.format(found.verdict, other.verdict))
