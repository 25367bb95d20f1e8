"""Whether a row is a new case, adds to the conditions before it, or leaves them behind."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.declarations.declaration import binder
from derivcheck.syntax.bounds import exclude, parts, signs, touch
from derivcheck.syntax.tree import Binary, Call, Conditional, Name, Node, Subscript, Unary, children, walk

_PIECEWISE = ("delta", "ind", "abs", "sign", "max", "min", "relu")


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
    if (ranged := binder(old)) and declares(old, setting):
        # It declares the index, which only another range can do in its place.
        news = [new for new in news if (other := binder(new)) and other[0] == ranged[0]]
    names = subjects(old, setting)
    return not _repeats(old, news) and any(names & subjects(new, setting) for new in news)


def declares(condition: Node, setting: Setting) -> bool:
    """Whether it is the range of an index that has no other."""
    ranged = binder(condition)
    return ranged is not None and not setting.scope.declaration(ranged[0])


def tells_apart(expression: Node | None, names: set[str], setting: Setting) -> bool:
    """Whether it has cases of its own that turn on all those names, as `delta(i, j)` has."""
    for node in walk(expression) if expression else ():
        match node:
            case Conditional(_, test, _) if names <= subjects(test, setting):
                return True
            case Call(Name(name)) if name in _PIECEWISE and names <= subjects(node, setting):
                return True
    return False


def remainder(cases: Sequence[Sequence[Node]]) -> list[Node]:
    """The conditions under which none of the cases applies. No conditions, if they plainly leave nothing."""
    tests = [reduce(partial(Binary, "and"), case) for case in cases if case]
    negated = any(isinstance(test, Unary) for case in cases for test in case)
    if negated or set("".join(signs(test, tests[0]) for test in tests)) == set("<=>"):
        return []
    return [Unary("not", test) for test in tests]


def _conjuncts(conditions: Sequence[Node]) -> list[Node]:
    return [part for condition in conditions for part in parts(condition, "and")]


def _repeats(old: Node, news: Sequence[Node]) -> bool:
    return all(part in news for part in parts(old, "and"))


def subjects(condition: Node, setting: Setting) -> set[str]:
    """The names that it restricts. A subscript only picks an entry, and a size mostly ends a range."""
    names, pending = set(), [condition]
    while pending:
        node = pending.pop()
        if isinstance(node, Name) and not setting.vocabulary.is_builtin(node.id):
            names |= {node.id, *setting.vocabulary.mentions(node.id)}
        pending += [node.base] if isinstance(node, Subscript) else children(node)
    return names.difference(setting.vocabulary.sizes) or names
