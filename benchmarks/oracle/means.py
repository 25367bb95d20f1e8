"""Means, integrals and densities, by going through the outcomes or the nodes of a quadrature."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from benchmarks.oracle import arrays, builtins, outcomes, quadrature, variables
from benchmarks.oracle.arrays import Array, Number, entrywise, mp, scalar
from benchmarks.oracle.laws import LAWS
from benchmarks.oracle.syntax import Node, Uncovered, split_at_bar

if TYPE_CHECKING:
    from benchmarks.oracle.evaluate import Evaluator

Function = Callable[["Evaluator"], Array]


def _reader(node: Node) -> Function:
    return lambda inner: inner.array(node)


def _mean(evaluator: Evaluator, of: Function, given: Sequence[Node]) -> Array:
    """Over the random variables, or else over all the outcomes that are not given."""
    world = evaluator.world
    if evaluator.parameters - {name for name, x in evaluator.local.items() if isinstance(x.entries[0], int)}:
        raise Uncovered("a mean of a parameter")
    if not (names := outcomes.names(world)):
        if given:
            return _mean_given(evaluator, of, given)
        return variables.mean(world, lambda inner: of(replace(evaluator, world=inner)))
    if any(variables.is_random(kind) for _, kind in world.context.declared.values()):
        raise Uncovered("both outcomes and random variables")
    known = outcomes.events(evaluator, given)
    others = [name for name in names if name not in known]
    return quadrature.weighted(
        (of(inner), outcomes.chance(inner, "P", {name: inner.world.cell(name) for name in others}, known))
        for inner, _ in outcomes.each(replace(evaluator, world=world.at(known)), others)
    )


def _mean_given(evaluator: Evaluator, of: Function, given: Sequence[Node]) -> Array:
    """Over the values of the sources at which the given variables are as they are here."""
    if not all(evaluator.world.kind(node.text).startswith("random ") for node in given):
        raise Uncovered("a mean given what may be continuous")
    here = [evaluator.array(node).entries for node in given]

    def agrees(inner: Evaluator) -> Array:
        return scalar(int([inner.array(node).entries for node in given] == here))

    part = _mean(evaluator, lambda inner: entrywise(operator.mul, of(inner), agrees(inner)), ())
    return entrywise(arrays.divide, part, _mean(evaluator, agrees, ()))


def _under(evaluator: Evaluator, drawn: Node, law: Node, of: Function) -> Array:
    """The mean over what is drawn from the law."""
    if law.kind != "call":
        raise Uncovered("syntax")
    if _is_table(evaluator, law):
        names = [part.text for part in drawn.parts or (drawn,)]
        if {part.text for part in split_at_bar(law.parts[1:])[0]} != set(names):
            raise Uncovered("a distribution of other outcomes")
        cells = outcomes.each(evaluator, names)
        return quadrature.weighted((of(inner), inner.array(law).number * room) for inner, room in cells)
    return _named(evaluator, law, lambda x: of(evaluator.ranging(drawn.text, x)))


def _is_table(evaluator: Evaluator, law: Node) -> bool:
    return law.kind == "call" and (law.parts[0].text == "P" or evaluator.world.knows(law.parts[0].text))


def _named(evaluator: Evaluator, law: Node, of: Callable[[Array], Array]) -> Array:
    evaluator.world.point.is_rounded = True
    if law.parts[0].text != "normal":
        rules = variables.rules_of(evaluator, law)
        return quadrature.settled(
            lambda level: quadrature.weighted((of(scalar(x)), w) for x, w in rules(level))
        )
    count = variables.moments(evaluator, law)[0].data.size

    def term(nodes: tuple[tuple[Number, Number], ...]) -> tuple[Array, Number]:
        return of(variables.normal(evaluator, law, lambda k: nodes[k][0])), mp.fprod(w for _, w in nodes)

    return quadrature.settled(
        lambda level: quadrature.weighted(
            map(term, itertools.product(quadrature.normal(level), repeat=count))
        )
    )


def _density(evaluator: Evaluator, x: Array, law: Node) -> Array:
    if law.kind == "call" and law.parts[0].text == "normal":
        return builtins.gaussian(x, *variables.moments(evaluator, law))
    if law.kind != "call" or (row := LAWS.get((law.parts[0].text, len(law.parts) - 1))) is None:
        raise Uncovered("an unknown distribution")
    return scalar(row.at(x.number, *(evaluator.array(part).number for part in law.parts[1:])))


def _expectation(evaluator: Evaluator, given: Sequence[Node], body: Node, *draws: Node) -> Array:
    if not draws:
        return _mean(evaluator, _reader(body), given)
    if given or any(each.kind != "~" for each in draws):
        raise Uncovered("syntax")
    of = _reader(body)
    for each in reversed(draws):
        of = partial(_under, drawn=each.parts[0], law=each.parts[1], of=of)
    return of(evaluator)


def _covariance(evaluator: Evaluator, given: Sequence[Node], one: Node, other: Node) -> Array:
    def outer(left: Array, right: Array) -> Array:
        if left.axes[1] is not None or right.axes[1] is not None:
            raise Uncovered("a covariance of rows or matrices")
        return arrays.sized(arrays.product(left, right.T))

    together = _mean(evaluator, lambda inner: outer(inner.array(one), inner.array(other)), given)
    apart = outer(*(_mean(evaluator, _reader(node), given) for node in (one, other)))
    return entrywise(operator.sub, together, apart)


def _mean_log(evaluator: Evaluator, law: Node, other: Node, bound: Sequence[Node]) -> Array:
    """Of the other law's density, under the first."""
    log = partial(builtins.apply, builtins.ENTRYWISE["log"])
    if not bound and law.kind == "call" and not _is_table(evaluator, law):
        return _named(evaluator, law, lambda x: log(_density(evaluator, x, other)))
    return _under(evaluator, Node("list", tuple(bound), 0, 0), law, lambda inner: log(inner.array(other)))


def total(evaluator: Evaluator, body: Node, *bound: Node) -> Array:
    """A sum over outcomes."""
    names = [node.text for node in bound]
    if any(outcomes.is_continuous(evaluator.world, name) for name in names):
        raise Uncovered("a sum over a continuous outcome")
    return quadrature.weighted((inner.array(body), 1) for inner, _ in outcomes.each(evaluator, names))


def _integral(evaluator: Evaluator, body: Node, binder: Node) -> Array:
    if binder.kind == "name" and binder.text in outcomes.names(evaluator.world):
        cells = outcomes.each(evaluator, [binder.text])
        return quadrature.weighted((inner.array(body), room) for inner, room in cells)
    if binder.kind != "=" or binder.parts[1].kind != "..":
        raise Uncovered("an integral without ends")
    name, ends = binder.parts[0].text, [_end(evaluator, end) for end in binder.parts[1].parts]
    if any(map(arrays.undefined, ends)) or ends[0] == ends[1]:
        raise Uncovered("an integral over no interval")
    evaluator.world.point.is_rounded = True
    at = cache(lambda x: evaluator.ranging(name, scalar(x)).array(body))
    rules = partial(quadrature.between, ends[0], ends[1])
    return quadrature.settled(lambda level: quadrature.weighted((at(x), w) for x, w in rules(level)))


def _end(evaluator: Evaluator, node: Node) -> Number:
    if node.kind == "neg":
        return -_end(evaluator, node.parts[0])
    return mp.inf if node.text == "inf" else evaluator.array(node).number


NAMES = ("P", "E", "Var", "Cov", "KL", "entropy", "pdf", "integrate")


def evaluate(evaluator: Evaluator, name: str, arguments: Sequence[Node]) -> Array:
    own, given = split_at_bar(arguments)
    match name, own, given:
        case "P", [event], [] if not outcomes.names(evaluator.world):
            return _mean(evaluator, lambda inner: scalar(int(inner.holds(event))), ())
        case "P", _, _:
            return scalar(outcomes.density(evaluator, name, arguments))
        case "E", [body, *draws], _:
            return _expectation(evaluator, given, body, *draws)
        case ("Var", [_], _) | ("Cov", [_, _], _):
            return _covariance(evaluator, given, own[0], own[-1])
        case "KL", [law, other, *bound], []:
            return entrywise(operator.sub, *(_mean_log(evaluator, law, each, bound) for each in (law, other)))
        case "entropy", [law, *bound], []:
            return entrywise(operator.neg, _mean_log(evaluator, law, law, bound))
        case "pdf", [x, law], []:
            return _density(evaluator, evaluator.array(x), law)
        case "integrate", [body, binder], []:
            return _integral(evaluator, body, binder)
    raise Uncovered("the number of arguments")
