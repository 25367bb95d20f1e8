"""What the names mean at one point. Values are drawn, and definitions computed, when first asked for."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from benchmarks.oracle import builtins, draw, outcomes, variables
from benchmarks.oracle.arrays import Array, Axis, Doubt, Number, build, mp, scalar, sized
from benchmarks.oracle.evaluate import Evaluator, Member, Outside
from benchmarks.oracle.problem import Context
from benchmarks.oracle.syntax import Node, Uncovered, parse, parse_list

# By the type of a function's result, what brings a smooth function into it.
RESULTS = {"real": mp.mpf, "row": mp.mpf, "positive": mp.exp, "probability": mp.sigmoid}


@dataclass
class Point:
    """`fixed` holds what has been drawn so far. It `is_rounded` once a quadrature has given a value."""

    seed: str
    sizes: tuple[int, ...]
    spread: float
    fixed: dict[Member, Array] = field(default_factory=dict)
    is_rounded: bool = False


@dataclass
class World:
    """`nudges` are added to entries of named values. Definitions keep the values they have in `held`.

    Within a sum or mean, `cells` has the outcomes that it binds, and `draws` the sources of random variables.
    """

    context: Context
    point: Point
    nudges: tuple[tuple[Member, int, Number], ...] = ()
    held: World | None = None
    cells: outcomes.Events = field(default_factory=dict)
    draws: variables.Draws | None = None
    values: dict[Member, Array | None] = field(default_factory=dict)
    neighbours: dict[tuple[Member, int, Number, bool], World] = field(default_factory=dict)

    def nudged(self, member: Member, entry: int, by: Number, hold: bool = False) -> World:
        if self.held:
            raise Uncovered("a derivative inside partial")
        key = (member, entry, by, hold)
        if key not in self.neighbours:
            nudges = (*self.nudges, (member, entry, by))
            self.neighbours[key] = World(
                self.context, self.point, nudges, self if hold else None, self.cells, self.draws
            )
        return self.neighbours[key]

    def at(self, events: outcomes.Events) -> World:
        return self._moved(self.cells | events, self.draws)

    def drawn(self, draws: variables.Draws) -> World:
        return self._moved(self.cells, draws)

    def _moved(self, cells: outcomes.Events, draws: variables.Draws | None) -> World:
        if self.held:
            raise Uncovered("a mean inside partial")
        return World(self.context, self.point, self.nudges, None, cells, draws)

    def cell(self, name: str) -> int:
        if name in self.cells:
            return self.cells[name]
        return Random(f"{self.point.seed}{name} is").choice(outcomes.span(Evaluator(self), name))

    def kind(self, name: str) -> str:
        return self.context.declared.get(name, (None, ""))[1]

    def knows(self, name: str) -> bool:
        return name in self.context.declared or name in self.context.defined

    def index_range(self, name: str) -> Node | None:
        kind = self.kind(name)
        return parse(kind) if ".." in kind and "[" not in kind and not outcomes.is_outcome(kind) else None

    def is_family(self, name: str) -> bool:
        if name in self.context.declared:
            return self.context.declared[name][0].kind == "call"
        key = self.context.defined[name][0][0]
        key = key.parts[0] if key.kind == "index" else key
        if key.kind != "call":
            return False
        first = key.parts[1]
        is_size = self.kind(first.text) == "size"
        return first.kind != "name" or is_size or self.index_range(first.text) is not None

    def value(self, member: Member) -> Array:
        if member not in self.values:
            self.values[member] = None
            try:
                self.values[member] = self._with_nudges(member)
            except BaseException:
                del self.values[member]
                raise
        found = self.values[member]
        if found is None:
            raise Uncovered("a circular definition")
        return found

    def _with_nudges(self, member: Member) -> Array:
        if self.held:
            value = self.held.value(member)
        else:
            value = self._drawn(member) if member[0] in self.context.declared else self.opened(member)
        for target, entry, by in self.nudges[-1:] if self.held else self.nudges:
            if target == member:
                value = replace(value, data=value.data.copy())
                value.data.flat[entry] += by
        return value

    def _inside(self, key: Node, member: Member) -> Evaluator | None:
        """An evaluator that knows the key's parameters, if the member is one that the key covers."""
        inside = Evaluator(self)
        parameters = key.parts[1:] if key.kind == "call" else ()
        if len(parameters) != len(member[1]):
            raise Uncovered("a family or function without its arguments")
        for parameter, at in zip(parameters, member[1], strict=True):
            if parameter.kind == "=" or self.index_range(parameter.text):
                name, span = inside.binder(parameter, key)
                if at not in span:
                    return None
                inside = inside.given(name, scalar(at))
            elif at != inside.whole(parameter):
                return None
        return inside

    def opened(self, member: Member) -> Array:
        """Evaluates the definition itself."""
        clauses = [
            (key, body, inside)
            for key, body in self.context.defined[member[0]]
            if (inside := self._inside(key.parts[0] if key.kind == "index" else key, member))
        ]
        if not clauses:
            raise Outside
        key, body, inside = min(clauses, key=lambda clause: len(clause[2].local))
        if key.kind != "index":
            return sized(inside.evaluate(body))
        names, spans = zip(*(inside.binder(index, body) for index in key.parts[1:]), strict=True)
        entries = []
        for indices in itertools.product(*spans):
            at = inside
            for name, index in zip(names, indices, strict=True):
                at = at.given(name, scalar(index))
            entries.append(at.array(body).number)
        return build(entries, *spans)

    def _declaration(self, member: Member) -> tuple[Evaluator, str]:
        key, kind = self.context.declared[member[0]]
        inside = self._inside(key, member)
        if inside is None:
            raise Outside
        return inside, kind

    def _drawn(self, member: Member) -> Array:
        name, kind = member[0], self.kind(member[0])
        if outcomes.is_outcome(kind):
            if outcomes.is_continuous(self, name):
                raise Uncovered("the value of a continuous outcome")
            return scalar(self.cell(name))
        if variables.is_random(kind):
            return variables.value(self._declaration(member)[0], member, kind)
        if member not in self.point.fixed:
            inside, kind = self._declaration(member)
            self.point.fixed[member] = self.of_type(parse(kind), inside, Random(f"{self.point.seed}{member}"))
        return self.point.fixed[member]

    def of_type(self, kind: Node, inside: Evaluator, rng: Random) -> Array:
        if kind.text in ("size", "outcome"):
            return scalar(rng.choice(self.point.sizes))
        if kind.kind == "..":
            if not (span := inside.span(kind)):
                raise Doubt("an index with an empty range")
            return scalar(rng.choice(span))
        name, *sizes = kind.parts or (kind,)
        axes: list[Axis] = [None if size.text == "1" else inside.span(size) for size in sizes]
        return draw.draw(name.text, axes, rng, self.point.spread)

    def function(self, member: Member) -> Callable[..., Array]:
        if member[0] in self.context.defined:
            return self._defined_function(member[0])
        inside, kind = self._declaration(member)
        seed = f"{self.point.seed}{member}"
        if kind == "function":
            return lambda *values: builtins.apply(lambda x: draw.smooth(seed, [x]), _only(values))
        if "->" not in kind:
            raise Uncovered("calling what is not a function")
        inputs, (output,) = (
            [self.of_type(part, inside, Random(0)) for part in parse_list(side)] for side in kind.split("->")
        )

        def call(*values: Array) -> Array:
            draw.check_arguments(list(values), inputs)
            numbers = [x for value in values for x in value.entries]
            entries = [draw.smooth(f"{seed}{k}", numbers) for k in range(output.data.size)]
            link = RESULTS.get(kind.partition("->")[2].partition("[")[0].strip())
            if link is None:
                raise Uncovered("an unknown type")
            return build(list(map(link, entries)), *output.axes)

        return call

    def _defined_function(self, name: str) -> Callable[..., Array]:
        key, body = self.context.defined[name][0]
        parameters = [part.text for part in key.parts[1:]]
        used = [
            text
            for other in body.names()
            for text in self.context.reach(other)
            if other in self.context.defined
        ]
        if key.kind != "call" or self.held or set(parameters) & set(used) & set(self.context.declared):
            raise Uncovered("a parameter that reaches into definitions")

        def call(*values: Array) -> Array:
            if len(values) != len(parameters):
                raise Uncovered("the number of arguments")
            local = dict(zip(parameters, values, strict=True))
            return Evaluator(self, local, frozenset(parameters)).array(body)

        return call


def _only(values: tuple[Array, ...]) -> Array:
    if len(values) != 1:
        raise Uncovered("the number of arguments")
    return values[0]
