"""Evaluates an expression, as written, in one world."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import TYPE_CHECKING

from benchmarks.oracle import arrays, builtins, derivatives, means, outcomes
from benchmarks.oracle.arrays import NAN, Array, Doubt, Identity, IllFormed, Number, Value, build, mp, scalar
from benchmarks.oracle.syntax import COMPARISONS, Node, Uncovered

if TYPE_CHECKING:
    from benchmarks.oracle.world import World

Member = tuple[str, tuple[int, ...]]
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": arrays.divide}
SIGNS = {"=": (0,), "==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
KINK_MARGIN = mp.mpf("1e-12")


class Outside(Exception):
    """A family has no such member."""


class Missing(Exception):
    """A subscript with free indices only is out of range, so the step says nothing here."""


class Overrun(Exception):
    """A subscript with a bound index is out of range, which makes the step false."""


@dataclass(frozen=True)
class Evaluator:
    """`local` holds bound indices and the `parameters` of the definition that is being read."""

    world: World
    local: dict[str, Array] = field(default_factory=dict)
    parameters: frozenset[str] = frozenset()
    in_quadrature: bool = False

    def given(self, name: str, value: Array) -> Evaluator:
        return replace(self, local={**self.local, name: value}, parameters=self.parameters | {name})

    def ranging(self, name: str, value: Array) -> Evaluator:
        """At one node of a quadrature."""
        context = self.world.context
        if not name or (self.world.knows(name) and name in context.reach(*context.defined)):
            raise Uncovered("a variable that reaches into definitions")
        return replace(self.given(name, value), in_quadrature=True)

    def array(self, node: Node) -> Array:
        return arrays.sized(self.evaluate(node))

    def whole(self, node: Node) -> int:
        return builtins.whole(self.array(node))

    def evaluate(self, node: Node) -> Value:
        match node.kind, node.parts:
            case "number", _:
                return scalar(int(node.text) if node.text.isdigit() else mp.mpf(node.text))
            case "name", _:
                return self._name(node.text)
            case "group", (inner,):
                return self.evaluate(inner)
            case "neg", (inner,):
                return _combine("*", scalar(-1), self.evaluate(inner))
            case ".T", (inner,):
                return self.array(inner).T
            case "if", (taken, condition, other):
                return self.evaluate(taken if self._chooses(condition) else other)
            case "index", (base, *subscripts):
                return self.select(self.array(base), subscripts)
            case "list", items:
                return self._list(items)
            case "call", (callee, *arguments):
                return self._call(node, callee, arguments)
            case (("+" | "-" | "*" | "/" | "@" | "^" | "**"), (left, right)):
                return _combine(node.kind, self.evaluate(left), self.evaluate(right))
        raise Uncovered("syntax")

    def _name(self, name: str) -> Value:
        if name in self.local:
            return self.local[name]
        if self.world.knows(name):
            return self.world.value((name, ()))
        if name in ("pi", "e"):
            return scalar(+getattr(mp, name))
        if name == "I":
            return Identity()
        raise Uncovered("infinity") if name == "inf" else IllFormed(f"{name} is not declared")

    # Conditions

    def sides(self, left: Node, right: Node) -> tuple[Array, Array]:
        return fit(self.evaluate(left), self.evaluate(right), left, right)

    def holds(self, node: Node) -> bool:
        match node.kind, node.parts:
            case "group", (inner,):
                return self.holds(inner)
            case "not", (inner,):
                return not self.holds(inner)
            case (("and" | "or"), parts):
                return (all if node.kind == "and" else any)([self.holds(part) for part in parts])
            case "for", (body, *binders):
                return all(inner.holds(body) for inner in self._each(binders, body))
            case kind, (left, right) if kind in COMPARISONS:
                gaps = arrays.entrywise(operator.sub, *self.sides(left, right)).entries
                return all(self._sign(gap) in SIGNS[kind] for gap in gaps)
        raise Uncovered("not a condition")

    def _chooses(self, condition: Node) -> bool:
        """On arrays, a condition in `ind` or `if` goes entry by entry, which is not covered."""
        if condition.kind in COMPARISONS and any(
            len(side.entries) != 1 for side in map(self.array, condition.parts)
        ):
            raise Uncovered("a condition on an array")
        return self.holds(condition)

    def _sign(self, gap: Number) -> int:
        if arrays.undefined(gap):
            raise Doubt("a condition with no value")
        self._avoid_kink(gap)
        return 0 if arrays.near_zero(gap) else arrays.clear_sign(gap)

    def _avoid_kink(self, gap: Number) -> None:
        is_integrand = self.in_quadrature or (self.world.draws and self.world.draws.is_continuous)
        if is_integrand and not isinstance(gap, int):
            raise Uncovered("a kink under an integral")
        if self.world.nudges and not isinstance(gap, int) and abs(gap) < KINK_MARGIN:
            raise Doubt("a derivative at a kink")

    # Indices

    def span(self, node: Node) -> range:
        if node.kind not in ("..", "downto"):
            return range(1, self.whole(node) + 1)
        first, last = map(self.whole, node.parts)
        if abs(last - first) > arrays.LARGEST_EXPONENT:
            raise Doubt("a long range")
        return range(first, last + 1) if node.kind == ".." else range(first, last - 1, -1)

    def binder(self, node: Node, body: Node) -> tuple[str, range]:
        if node.kind == "=":
            return node.parts[0].text, self.span(node.parts[1])
        if declared := self.world.index_range(node.text):
            return node.text, self.span(declared)
        try:
            spans = {self.array(base).ranges[at] for base, at in _subscripted(body, node.text)}
        except (IllFormed, IndexError):
            spans = set()
        if len(spans) != 1:
            raise Uncovered("an index of unclear range")
        return node.text, spans.pop()

    def _bound(self, name: str, index: int) -> Evaluator:
        return replace(self, local={**self.local, name: scalar(index)}, parameters=self.parameters - {name})

    def _each(self, binders: Sequence[Node], body: Node) -> Iterator[Evaluator]:
        if not binders:
            yield self
        elif _is_binder(binders[0]):
            name, span = self.binder(binders[0], body)
            for index in span:
                yield from self._bound(name, index)._each(binders[1:], body)
        elif self.holds(binders[0]):
            yield from self._each(binders[1:], body)

    def _out_of_range(self, subscripts: Sequence[Node]) -> Exception:
        local = {name for subscript in subscripts for name in subscript.names()} & self.local.keys()
        if local & self.parameters:
            return Doubt("a definition reaches out of range")
        return Overrun() if local else Missing()

    def select(self, array: Array, subscripts: Sequence[Node]) -> Array:
        if len(subscripts) != len(array.ranges) or (
            len(array.axes) > 2 and any(s.kind == "all" for s in subscripts)
        ):
            raise Uncovered("the number of subscripts")
        remaining = iter(subscripts)
        cuts, axes = [], []
        for axis in array.axes:
            if axis is None or (subscript := next(remaining)).kind == "all":
                cuts.append(slice(None))
                axes.append(axis)
                continue
            if (index := self.whole(subscript)) not in axis:
                raise self._out_of_range([subscript])
            cuts.append(slice(axis.index(index), axis.index(index) + 1))
            axes.append(None)
        return build(list(array.data[tuple(cuts)].flat), *axes[:2])

    def member(self, node: Node) -> Member | None:
        """The variable, defined name or family member that the node spells, if it is one."""
        name, *arguments = node.parts if node.kind == "call" else (node,)
        if name.text in self.local or not self.world.knows(name.text):
            return None
        if self.world.is_family(name.text) != bool(arguments):
            return None
        return name.text, tuple(map(self.whole, arguments))

    def _list(self, items: Sequence[Node]) -> Array:
        if items[0].kind == "for":
            body, *binders = items[0].parts
            if not all(map(_is_binder, binders)):
                raise Uncovered("syntax")
            spans = [self.binder(binder, body)[1] for binder in binders]
            return build([inner.array(body).number for inner in self._each(binders, body)], *spans)
        rows = [self.array(item) for item in items]
        if len(rows) == 1 or any(
            row.ranges and item.kind != "list" for row, item in zip(rows, items, strict=True)
        ):
            raise Uncovered("a list of arrays")
        if len({row.shape for row in rows}) > 1:
            raise IllFormed("shapes")
        return build([x for row in rows for x in row.entries], range(1, len(rows) + 1), *rows[0].ranges)

    # Calls

    def _call(self, node: Node, callee: Node, arguments: list[Node]) -> Value:
        if self.world.kind(callee.text).startswith("distribution"):
            return scalar(outcomes.density(self, callee.text, arguments))
        if member := self.member(node):
            try:
                return self.world.value(member)
            except Outside:
                raise self._out_of_range(arguments) from None
        name = "" if self.world.knows(callee.text) else callee.text
        if name == "sum" and {each.text for each in arguments[1:]} & {*outcomes.names(self.world)}:
            return means.total(self, *arguments)
        if name in ("sum", "prod") and len(arguments) > 1:
            return self._fold(name, arguments[0], arguments[1:])
        if name in derivatives.NAMES and len(arguments) == 2:
            return derivatives.derivative(self, name, *arguments)
        if name == "ind":
            return scalar(int(self._chooses(arguments[0])))
        if name in means.NAMES:
            return means.evaluate(self, name, arguments)
        if name == "limit":
            raise Uncovered("limits")
        if name in ("ones", "zeros") and any(argument.text == "1" for argument in arguments):
            raise Uncovered("a unit axis")
        return self._function(callee, len(arguments))(*map(self.array, arguments))

    def _function(self, callee: Node, count: int) -> Callable[..., Array]:
        if callee.kind == "'" and count == 1:
            inner = replace(self, world=self.world.nudged(("", ()), 0, 0))  # So that kinks are noticed.
            return partial(derivatives.slope, inner._function(callee.parts[0], 1))
        if member := self.member(callee):
            try:
                return self.world.function(member)
            except Outside:
                raise self._out_of_range(callee.parts[1:]) from None
        if callee.text in ("max", "min"):
            return partial(self._extreme, max if callee.text == "max" else min)
        if callee.text in builtins.ENTRYWISE and count == 1:
            return partial(builtins.apply, partial(self._elementary, callee.text))
        if (callee.text, count) in builtins.WHOLE:
            return builtins.WHOLE[callee.text, count]
        raise Uncovered("an unknown function")

    def _elementary(self, name: str, x: Number) -> Number:
        if name in builtins.KINKED:
            self._avoid_kink(x)
        return builtins.ENTRYWISE[name](x)

    def _extreme(self, pick: Callable[..., Number], *values: Array) -> Array:
        def among(*numbers: Number) -> Number:
            if any(map(arrays.undefined, numbers)):
                return NAN
            ordered = sorted(numbers)
            for low, high in zip(ordered, ordered[1:], strict=False):
                self._avoid_kink(high - low)
            return pick(numbers)

        return scalar(among(*values[0].entries)) if len(values) == 1 else arrays.entrywise(among, *values)

    def _fold(self, name: str, body: Node, binders: list[Node]) -> Value:
        terms = [inner.array(body) for inner in self._each(binders, body)]
        example = terms[0] if terms else self._example(body, binders)
        if name == "sum":
            zero = arrays.entrywise(lambda _: 0, example or scalar(0))
            return reduce(partial(arrays.entrywise, operator.add), terms, zero)
        if example is None and body.kind == "@":
            return Identity()
        if example is None or len(example.ranges) not in (0, 2):
            raise Doubt("a product of unclear shape")
        start: Value = Identity() if example.ranges else scalar(1)
        return reduce(partial(_combine, "@" if example.ranges else "*"), terms, start)

    def _example(self, body: Node, binders: list[Node]) -> Array | None:
        """A term that shows the shape of an empty sum or product."""
        names = [(binder.parts or (binder,))[0].text for binder in binders if _is_binder(binder)]
        for index in (1, 2, 0):
            try:
                return reduce(lambda inner, name: inner._bound(name, index), names, self).array(body)
            except (Overrun, Doubt):
                continue
        return None


def _is_binder(node: Node) -> bool:
    return node.kind == "name" or (node.kind == "=" and node.parts[1].kind in ("..", "downto"))


def _subscripted(node: Node, name: str) -> Iterator[tuple[Node, int]]:
    """Each array and axis where the index stands alone, and is not bound again."""
    if node.kind == "for" or (node.kind == "call" and node.parts[0].text in ("sum", "prod")):
        binders = node.parts[1 if node.kind == "for" else 2 :]
        if any((binder.parts or (binder,))[0].text == name for binder in binders if _is_binder(binder)):
            return
    if node.kind == "index":
        yield from ((node.parts[0], at) for at, part in enumerate(node.parts[1:]) if part.text == name)
    for part in node.parts:
        yield from _subscripted(part, name)


def _combine(sign: str, left: Value, right: Value) -> Value:
    if sign == "@":
        return arrays.product(left, right)
    if sign in "*/" and isinstance(left, Identity):
        return Identity(ARITHMETIC[sign](left.scale, arrays.sized(right).number))
    if sign == "*" and isinstance(right, Identity):
        return Identity(arrays.sized(left).number * right.scale)
    if sign in "+-":
        left, right = arrays.sized(left, right), arrays.sized(right, left)
    left, right = arrays.sized(left), arrays.sized(right)
    if sign == "^" and len(left.ranges) == 2:
        return arrays.matrix_power(left, right.number)
    return arrays.entrywise(ARITHMETIC.get(sign, arrays.power), left, right)


def fit(left: Value, right: Value, *written: Node) -> tuple[Array, Array]:
    """The two sides of a relation, where only a bare 0 broadcasts."""
    left, right = arrays.sized(left, right), arrays.sized(right, left)
    if left.shape != right.shape and not any(side.text == "0" for side in written):
        if any(side.names() == set() for side in written):
            raise Uncovered("a constant beside an array")
        raise IllFormed("shapes")
    return left, right
