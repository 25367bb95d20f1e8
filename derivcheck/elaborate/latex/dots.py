"""Dots. The two items beside them fix a pattern; those further out must follow it or be foreign to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.linear import combined, constant, difference, linear, plus, written
from derivcheck.elaborate.latex.products import Item
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.text import InputError

# The index, until the pattern is known and it can be given a name that is not taken.
_INDEX = tree.Name("#")
_TERMS_OF_A_SERIES = 3


@dataclass(frozen=True)
class Run:
    """`body` for the index from `first` to `last`, which stands for `items[begin:end]`."""

    body: Node
    first: Node
    last: Node
    step: int
    begin: int
    end: int

    def over(self, context: Context, ordered: bool) -> tuple[Node, Node]:
        """The body and its binder. Unless `ordered`, the index runs upward."""
        taken = name_set(self.body) | name_set(self.first) | name_set(self.last)
        names = (letter + str(n or "") for n in count() for letter in "kjmr")
        index = tree.Name(next(name for name in names if name not in taken and not context.knows(name)))
        ends = (self.first, self.last) if ordered or self.step > 0 else (self.last, self.first)
        span = tree.Range(*ends, ordered and self.step < 0)
        return _replaced(self.body, index), tree.Binary("=", index, span)


def summed(context: Context, terms: Sequence[Item]) -> list[Item]:
    def gather(items: Sequence[Item], run: Run) -> Node:
        own, before = items[run.begin : run.end], items[max(run.begin - 1, 0) : run.begin]
        alternates = run.begin > 1 and _place(context, run.body, before[0].node) is not None
        if len({item.operator for item in own}) > 1 or alternates:
            raise _unfixed(context, own)
        return context.call("sum", *run.over(context, ordered=False), span=None)

    if [item.node for item in (terms[0], terms[-1])] == [tree.ZERO] * 2:
        written_out = [item for item in terms if item.node not in (None, tree.ZERO)]
        if len(written_out) == 1 and written_out[0].node and not context.is_integer(written_out[0].node):
            terms = [item for item in terms if item.node]  # the dots of `0 + … + a + … + 0` are zeros
    return _gathered(context, terms, gather, lambda item, other: item.operator == other.operator)


def multiplied(context: Context, factors: Sequence[Item]) -> list[Item]:
    def gather(items: Sequence[Item], run: Run) -> Node:
        own = items[run.begin : run.end]
        of_numbers = all(item.node is None or context.form(item.node) == "scalar" for item in own)
        joiners = ("", r"\cdot", r"\times", ".", *["*"] * of_numbers)
        if any(item.operator not in joiners for item in items[1:]):
            raise _unfixed(context, own)
        return context.call("prod", *run.over(context, ordered=True), span=None)

    return _gathered(context, factors, gather, lambda item, other: True)


def listed(context: Context, items: Sequence[Item]) -> tuple[Node, Node]:
    """The body and binder of a list with dots in it."""
    run = _run(context, items, lambda item, other: True)
    if (run.begin, run.end) != (0, len(items)) or run.last == tree.Name("inf"):
        raise _unfixed(context, items)
    if run.step < 0:
        mirrored = written(combined((1, linear(run.first)), (1, linear(run.last)), (-1, linear(_INDEX))))
        run = replace(run, body=_replaced(run.body, mirrored))
    return run.over(context, ordered=False)


def counts_down(context: Context, first: Node, last: Node) -> bool:
    """Whether the declarations show that a product could not run upward for more than two factors."""
    if (distance := constant(difference(last, first))) is not None:
        return distance < 0
    return context.at_most(last, plus(first, 1))


def _gathered(
    context: Context,
    written_items: Sequence[Item],
    gather: Callable[[Sequence[Item], Run], Node],
    alike: Callable[[Item, Item], bool],
) -> list[Item]:
    items = list(written_items)
    while any(item.node is None for item in items):
        run = _run(context, items, alike)
        pieces = tuple(piece for item in items[run.begin : run.end] for piece in item.pieces)
        node = gather(items, run).placed(context.span(*pieces))
        items[run.begin : run.end] = [Item(items[run.begin].operator, node, pieces)]
    return items


def _unfixed(context: Context, items: Sequence[Item]) -> InputError:
    message = "the written terms do not fix what the dots stand for; use `\\sum`, `\\prod` or a general entry"
    return context.ambiguous(message, *(piece for item in items for piece in item.pieces))


def _run(context: Context, items: Sequence[Item], alike: Callable[[Item, Item], bool]) -> Run:
    """The run around the first dots. An item between two lots of dots is one example more."""
    dots = next(at for at, item in enumerate(items) if item.node is None)
    after = dots + 1
    while after + 2 < len(items) and items[after + 1].node is None:
        after += 2
    endless = after == len(items)
    left, right = (dots - 2, dots - 1) if endless else (dots - 1, after)
    pattern = _pattern(context, items[left].node, items[right].node) if left >= 0 else None
    if pattern is None:
        raise _unfixed(context, items)
    body, first, last = pattern
    if any(_place(context, body, item.node) is None for item in items[dots + 1 : after : 2]):
        raise _unfixed(context, items)
    earlier = _neighbours(context, body, items[:left][::-1], lambda item: alike(item, items[left]))
    later = _neighbours(context, body, items[after + 1 :], lambda item: alike(item, items[left]))
    opening = [*earlier[::-1], first, *[last] * endless]
    pairs = (*pairwise(opening), *pairwise([last, *later]))
    step = _step(context, first, last, {constant(difference(b, a)) for a, b in pairs})
    if step is None or endless and (step < 0 or len(earlier) + 2 < _TERMS_OF_A_SERIES):
        raise _unfixed(context, items)
    end = tree.Name("inf") if endless else [last, *later][-1]
    return Run(
        body, [first, *earlier][-1], end, step, left - len(earlier), min(after + 1 + len(later), len(items))
    )


def _neighbours(
    context: Context, body: Node, items: Sequence[Item], alike: Callable[[Item], bool]
) -> list[Node]:
    """The index of each item, outward from the dots, for as long as they follow the pattern."""
    places = []
    for item in items:
        place = _place(context, body, item.node) if alike(item) else None
        if place is None:
            break
        places.append(place)
    return places


def _step(context: Context, first: Node, last: Node, seen: set[int | None]) -> int | None:
    distance = difference(last, first)
    if any(not isinstance(unknown, tree.Name | tree.Call | None) for unknown in distance):
        return None
    if seen:
        step = seen.pop()
        backward = step is not None and (constant(distance) or 0) * step < 0
        return step if not seen and step in (1, -1) and not backward else None
    if any(abs(weight) != 1 for unknown, weight in distance.items() if unknown):
        return None
    if constant(distance) is None and constant(linear(first)) is not None:
        return 1
    if constant(linear(last)) is not None and constant(distance) is None or counts_down(context, first, last):
        return -1
    return 1 if context.at_most(first, plus(last, 1)) or min(distance.values()) > 0 else None


def _pattern(context: Context, left: Node | None, right: Node | None) -> tuple[Node, Node, Node] | None:
    """The body that gives both, and the index at each. All that differs must move in step."""
    ends: list[Node] = []

    def merged(a: Node, b: Node) -> Node | None:
        if a == b:
            return a
        if context.is_integer(a) and context.is_integer(b) and not (_is_product(a) or _is_product(b)):
            ends.extend([] if ends else [a, b])
            for sign in (1, -1):
                offset = combined((1, linear(a)), (-sign, linear(ends[0])))
                if offset == combined((1, linear(b)), (-sign, linear(ends[1]))):
                    return written(combined((1, offset), (sign, linear(_INDEX))))
            return None
        if any(_is_power_of_integer(context, one) for one in (a, b)):
            return _zipped(a, b, merged)
        return _zipped(_padded(a, b), _padded(b, a), merged)

    body = merged(left, right) if left and right else None
    return (body, ends[0], ends[1]) if body and ends and difference(*ends) else None


def _place(context: Context, body: Node, node: Node | None) -> Node | None:
    """The index at which the body gives this node, if there is one."""
    places: list[Node] = []

    def matched(part: Node, other: Node) -> Node | None:
        if _INDEX.id not in name_set(part):
            return part if part == other else None
        form = linear(part)
        if form.get(_INDEX) in (1, -1) and context.is_integer(other):
            rest = combined((1, form), (-form[_INDEX], linear(_INDEX)))
            places.append(written(combined((form[_INDEX], linear(other)), (-form[_INDEX], rest))))
            return part
        return _zipped(part, _padded(other, part), matched)

    found = node and matched(body, node)
    return places[0] if found and len(set(places)) == 1 else None


def _is_power_of_integer(context: Context, node: Node) -> bool:
    """In `1 + … + n^2` the 1 is not `n^0`."""
    return isinstance(node, tree.Binary) and node.op == "^" and context.is_integer(node.left)


def _is_product(node: Node) -> bool:
    return any(isinstance(unknown, tree.Binary) for unknown in linear(node))


def _padded(node: Node, model: Node) -> Node:
    """`x` as `x^1`, and `1` as `x^0` or `1/1`, where the model has that form."""
    if not isinstance(model, tree.Binary) or isinstance(node, tree.Binary) and node.op == model.op:
        return node
    if model.op == "^" and node in (model.left, tree.ONE) and _is_fixed(model.left):
        return tree.Binary("^", model.left, tree.ONE if node == model.left else tree.ZERO)
    return tree.Binary("/", node, tree.ONE) if model.op == "/" else node


def _is_fixed(node: Node) -> bool:
    return _INDEX.id not in name_set(node)


def _zipped(a: Node, b: Node, merge: Callable[[Node, Node], Node | None]) -> Node | None:
    """`a` with each child merged with that of `b`, if the two are built alike."""
    if tree.map_children(a, lambda _: tree.ZERO) != tree.map_children(b, lambda _: tree.ZERO):
        return None
    children = [merge(x, y) for x, y in zip(tree.children(a), tree.children(b), strict=True)]
    merged = iter([child for child in children if child is not None])
    return None if None in children else tree.map_children(a, lambda _: next(merged)).placed(None)


def _replaced(node: Node, index: Node) -> Node:
    if node == _INDEX:
        return index
    return node if _is_fixed(node) else tree.map_children(node, lambda child: _replaced(child, index))
