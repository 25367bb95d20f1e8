"""Derivatives by central differences: nudge one entry, and evaluate everything again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from benchmarks.oracle.arrays import NAN, Array, Doubt, Number, build, entrywise, mp, undefined
from benchmarks.oracle.syntax import Node, Uncovered

if TYPE_CHECKING:
    from benchmarks.oracle.evaluate import Evaluator

NAMES = ("diff", "partial", "grad", "jacobian", "hessian")


def _difference(at: Callable[[Number], Array], here: Array) -> Array:
    step = mp.ldexp(1, -mp.prec // 5)

    def quotient(value: Number, above: Number, below: Number) -> Number:
        if undefined(value):
            return NAN
        if undefined(above) or undefined(below):
            raise Doubt("a derivative at the edge of its domain")
        return (above - below) / (2 * step)

    return entrywise(quotient, here, at(step), at(-step))


def slope(function: Callable[[Array], Array], argument: Array) -> Array:
    """f′, for a function that works entry by entry."""
    here = function(argument)
    if here.shape != argument.shape:
        raise Uncovered("a prime on a function of arrays")
    return _difference(lambda by: function(entrywise(lambda x: x + by, argument)), here)


def derivative(evaluator: Evaluator, name: str, of: Node, by: Node) -> Array:
    whole, *subscripts = by.parts if by.kind == "index" else (by,)
    member = evaluator.member(whole)
    if member is None:
        raise Uncovered("a derivative by what is not a variable")
    value = evaluator.array(whole)
    places = build(list(range(value.data.size)), *value.axes)
    places = evaluator.select(places, subscripts) if subscripts else places
    if name == "hessian":
        of, name = Node("call", (Node("name", (), 0, 0, "grad"), of, by), 0, 0), "jacobian"
    here = evaluator.array(of)

    def nudged(entry: int, amount: Number) -> Array:
        inner = replace(evaluator, world=evaluator.world.nudged(member, entry, amount, name == "partial"))
        return _one_edge(inner, of, member) if name == "partial" else inner.array(of)

    slopes = [_difference(lambda by, at=entry: nudged(at, by), here) for entry in places.entries]  # type: ignore[misc]
    layout = {"grad": "gradient", "jacobian": "numerator"}.get(name, evaluator.world.context.layout)
    if (name == "grad" and here.ranges) or (name == "jacobian" and len(places.ranges) > 1):
        raise Uncovered("a gradient of an array")
    return _arrange(slopes, here, places, layout)


def _one_edge(evaluator: Evaluator, of: Node, by: object) -> Array:
    whole, *subscripts = of.parts if of.kind == "index" else (of,)
    member = evaluator.member(whole)
    if member == by or whole.kind in ("group", ".T"):
        raise Uncovered("partial with no clear edge")
    if member is None or member[0] not in evaluator.world.context.defined:
        return evaluator.array(of)
    value = evaluator.world.opened(member)
    return evaluator.select(value, subscripts) if subscripts else value


def _arrange(slopes: list[Array], of: Array, by: Array, layout: str) -> Array:
    entries = [x for one in slopes for x in one.entries]
    match len(of.ranges), len(by.ranges), layout:
        case (0 | 2, 0, _) | (1, 0, "gradient"):
            return slopes[0]
        case (0, _, "gradient") | (0, 2, "denominator"):
            return build(entries, *by.axes)
        case 0, 2, "numerator":
            return build(entries, *by.axes).T
        case ((0 | 1), (0 | 1), _):
            rows = build(entries, *(by.ranges or [None]), *(of.ranges or [None]))
            return rows if layout == "denominator" else rows.T
    raise Uncovered("a derivative with three axes")
