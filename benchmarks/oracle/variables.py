"""Random variables, each a function of hidden sources. A mean runs over the sources that it meets.

Variables that are not assumed independent share a source, so that they really depend on each other.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING

from benchmarks.oracle import arrays, quadrature
from benchmarks.oracle.arrays import Array, Doubt, Identity, Number, Value, build, mp, scalar
from benchmarks.oracle.laws import LAWS
from benchmarks.oracle.syntax import Node, Uncovered, parse

if TYPE_CHECKING:
    from benchmarks.oracle.evaluate import Evaluator, Member
    from benchmarks.oracle.world import World

Rules = Callable[[int], quadrature.Rule]
OWN, SHARED = 4, 3  # Fifths, so that the variance stays 1.
FINITE = [(k, mp.mpf(weight) / 10) for k, weight in enumerate((1, 2, 3, 4))]


@dataclass
class Undrawn(Exception):
    """The mean must also run over this source."""

    source: Hashable
    rules: Rules


@dataclass(frozen=True)
class Draws:
    values: dict[Hashable, Number] = field(default_factory=dict)

    @property
    def is_continuous(self) -> bool:
        return any(not isinstance(value, int) for value in self.values.values())


def is_random(kind: str) -> bool:
    name, bracket, _ = kind.partition("(")
    return kind.startswith("random ") or bool(bracket) and name.isidentifier()


def _source(world: World, source: Hashable, rules: Rules) -> Number:
    if world.draws is None:  # Outside any mean, a variable has one of its likelier values.
        nodes, weights = zip(*rules(0), strict=True)
        return Random(f"{world.point.seed}{source}").choices(nodes, list(map(float, weights)))[0]
    if source not in world.draws.values:
        raise Undrawn(source, rules)
    return world.draws.values[source]


def _group(world: World, member: Member) -> Hashable:
    """What it has in common with those that it may depend on."""
    kinds = {name: kind for name, (_, kind) in world.context.declared.items() if is_random(kind)}
    listed = [{part.text for part in node.parts[1:]} for node in world.context.independences]
    apart = [any({*pair} <= names for names in listed) for pair in combinations(kinds, 2)]
    is_alone = {member[0]} in listed
    if all(apart) and (len(kinds) < 3 or set(kinds) in listed):
        return member if is_alone else member[0]
    if listed or len({kind.replace("(", " ").split()[0] for kind in kinds.values()}) > 1:
        raise Uncovered("a dependence that is given only in part")
    return ""


def value(inside: Evaluator, member: Member, kind: str) -> Array:
    world = inside.world
    group = _group(world, member)
    is_alone = group == member or (group == member[0] and not member[1])
    if kind.startswith("random "):
        # Each takes one of its values twice, so that it does not give away the source.
        cells = Random(f"{world.point.seed}{member}").sample((0, 0, 1, 2), len(FINITE))
        rng = Random(f"{world.point.seed}{member}{cells[_source(world, group, lambda _: FINITE)]}")
        return world.of_type(parse(kind.removeprefix("random ")), inside, rng)
    law = parse(kind)
    if law.parts[0].text == "normal":

        def standard(entry: int) -> Number:
            own = _source(world, (member, entry), quadrature.normal)
            return (
                own
                if is_alone
                else (OWN * own + SHARED * _source(world, (group, entry), quadrature.normal)) / 5
            )

        return normal(inside, law, standard)
    if not is_alone:
        raise Uncovered("a dependence between named distributions")
    return scalar(_source(world, member, rules_of(inside, law)))


def rules_of(evaluator: Evaluator, law: Node) -> Rules:
    if (row := LAWS.get((law.parts[0].text, len(law.parts) - 1))) is None:
        raise Uncovered("an unknown distribution")
    parameters = [evaluator.array(part).number for part in law.parts[1:]]
    return lambda level: row.rule(level, *parameters)


def moments(evaluator: Evaluator, law: Node) -> tuple[Array, Array]:
    """The mean and covariance of a normal, where `0` and `I` take the other's size."""
    if len(law.parts) != 3:
        raise Uncovered("the number of arguments")
    mean, spread = evaluator.array(law.parts[1]), evaluator.evaluate(law.parts[2])
    if isinstance(spread, Identity) and mean.ranges:
        spread = arrays.diagonal([spread.scale] * mean.data.size, mean.ranges[0])
    covariance = arrays.sized(spread)
    if law.parts[1].text == "0" and covariance.ranges:
        mean = build([0] * len(covariance.ranges[0]), covariance.ranges[0])
    if mean.axes[1] is not None or covariance.shape != (mean.shape[0],) * 2:
        raise Uncovered("a normal of mixed shapes")
    return mean, covariance


def normal(evaluator: Evaluator, law: Node, standard: Callable[[int], Number]) -> Array:
    mean, covariance = moments(evaluator, law)
    try:
        root = mp.cholesky(mp.matrix(covariance.data.tolist()))
    except ValueError:
        raise Doubt("not a covariance") from None
    if (abs(covariance.data - covariance.data.T) > arrays.NOISE).any():
        raise Doubt("not a covariance")
    noise = root * mp.matrix([standard(entry) for entry in range(mean.data.size)])
    return build([x + y for x, y in zip(mean.entries, noise, strict=True)], *mean.axes)


def mean(world: World, of: Callable[[World], Value]) -> Array:
    def at_level(level: int, drawn: dict[Hashable, Number]) -> Array:
        try:
            return arrays.sized(of(world.drawn(Draws(drawn))))
        except Undrawn as needed:
            source, rule = needed.source, needed.rules(level)
        world.point.is_rounded |= rule is not FINITE
        return quadrature.weighted((at_level(level, {**drawn, source: x}), weight) for x, weight in rule)

    return quadrature.settled(lambda level: at_level(level, {}))
