"""Outcomes and their distributions, as tables of random positive weights.

A continuous outcome has a few cells of random widths, on each of which its densities are constant.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from benchmarks.oracle import draw
from benchmarks.oracle.arrays import Doubt, Number, mp
from benchmarks.oracle.syntax import Node, Uncovered, parse, parse_list, split_at_bar

if TYPE_CHECKING:
    from benchmarks.oracle.evaluate import Evaluator
    from benchmarks.oracle.world import World

Events = dict[str, int]


def names(world: World) -> list[str]:
    return [name for name, (_, kind) in world.context.declared.items() if is_outcome(kind)]


def is_outcome(kind: str) -> bool:
    return kind.startswith("outcome") and "->" not in kind


def is_continuous(world: World, name: str) -> bool:
    return world.kind(name).startswith("outcome real")


def span(evaluator: Evaluator, name: str) -> range:
    world = evaluator.world
    if name not in names(world):
        raise Uncovered("what is not an outcome")
    if ".." in (kind := world.context.declared[name][1]):
        return evaluator.span(parse(kind.removeprefix("outcome")))
    return range(1, Random(world.point.seed + name).choice(world.point.sizes) + 1)


def width(world: World, name: str, cell: int) -> Number:
    return _weight(world, "width", name, cell) if is_continuous(world, name) else 1


def _weight(world: World, *key: object) -> Number:
    return mp.mpf(Random(f"{world.point.seed}{key}").uniform(0.1, 2))


def _all(evaluator: Evaluator, outcomes: Sequence[str]) -> Iterator[Events]:
    for cells in itertools.product(*(span(evaluator, name) for name in outcomes)):
        yield dict(zip(outcomes, cells, strict=True))


def each(evaluator: Evaluator, outcomes: Sequence[str]) -> Iterator[tuple[Evaluator, Number]]:
    """With the outcomes at each of their values, definitions included, and the room that those take."""
    if evaluator.local.keys() & set(outcomes):
        raise Uncovered("an outcome that is also a parameter")
    for events in _all(evaluator, outcomes):
        room = mp.fprod(width(evaluator.world, name, cell) for name, cell in events.items())
        yield replace(evaluator, world=evaluator.world.at(events)), room


def events(evaluator: Evaluator, nodes: Sequence[Node]) -> Events:
    found = {}
    for node in nodes:
        name, value = node.parts if node.kind == "=" else (node, node)
        cells = span(evaluator, name.text)
        if name.text in found or (value is not name and is_continuous(evaluator.world, name.text)):
            raise Uncovered("an unclear event")
        is_plain = value is name and name.text not in evaluator.local
        found[name.text] = evaluator.world.cell(name.text) if is_plain else evaluator.whole(value)
        if found[name.text] not in cells:
            raise Doubt("an event out of range")
    return found


def density(evaluator: Evaluator, law: str, arguments: Sequence[Node]) -> Number:
    own, given = (events(evaluator, nodes) for nodes in split_at_bar(arguments))
    if own.keys() & given.keys():
        raise Uncovered("an unclear event")
    room = mp.fprod(width(evaluator.world, name, cell) for name, cell in own.items())
    return chance(evaluator, law, own, given) / room


def chance(evaluator: Evaluator, law: str, own: Events, given: Events) -> Number:
    world, outcomes = evaluator.world, names(evaluator.world)
    if world.knows(law):
        key, kind = world.context.declared[law]
        free, fixed = ([node.text for node in nodes] for nodes in split_at_bar(key.parts[1:]))
        if not (own.keys() <= set(free) and set(fixed) <= given.keys() <= {*free, *fixed}):
            raise Uncovered("no part of the distribution")
        outcomes, listed = free + fixed, kind.partition(" wrt ")[2].strip("[]")
        numbers = [
            x for node in (parse_list(listed) if listed else ()) for x in evaluator.array(node).entries
        ]

    def weight(cells: Events) -> Number:
        if not world.knows(law):
            return _joint(world, cells)
        return mp.exp(draw.smooth(f"{world.point.seed}{law}{sorted(cells.items())}", numbers))

    def mass(known: Events) -> Number:
        others = [name for name in outcomes if name not in known]
        return sum(weight(known | rest) for rest in _all(evaluator, others))

    return mass(own | given) / mass(given)


def _joint(world: World, cells: Events) -> Number:
    """Two groups are independent given a third where the weights are a product of two tables."""
    tables = [set(cells)]
    for assumed in world.context.independences:
        groups, given = split_at_bar(assumed.parts[1:])
        held = {name for node in given for name in node.names()}
        tables = [group.names() | held for group in groups]
        if len(world.context.independences) > 1 or set().union(*tables) != set(cells):
            raise Uncovered("independence that leaves other outcomes open")
    return mp.fprod(_weight(world, [(name, cells[name]) for name in sorted(table)]) for table in tables)
