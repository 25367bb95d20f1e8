"""Edits of probabilities: `P(x | z)` for `P(z | x)`, a divergence the wrong way round, a lost prior."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.sites import Inventory, Site, built_in
from derivcheck.syntax.tree import Binary, Call, Name, Node, Subscript

_SPELLED = re.compile(r"(?:\\pi|[pPq])(?![a-zA-Z]).*\)", re.S)  # a name that is written as a probability
_LOGARITHM = "a logarithm is missing: write {new}"


def probabilities(site: Site, inventory: Inventory) -> Edits:
    node, word = site.node, built_in(site.node, site.scope)
    if not (isinstance(node, Call) and isinstance(node.function, Name)) or site.role != "value":
        return
    if word == "KL":
        swapped = replace(node, args=(node.args[1], node.args[0], *node.args[2:]))
        yield Edit("order", site, swapped, "the divergence is the wrong way round: write {new}")
    outcomes = [Name(name) for name in inventory.of_kind("outcome")]
    if not outcomes or word != "P" and site.scope.kind(node.function.id) != "distribution":
        return
    if node.given:
        yield Edit("factor", site, Binary("*", node, prior := _prior(node)), "{0} is missing", (prior,))
        yield Edit("factor", site, Binary("/", node, prior), "a division by {0} is missing", (prior,))
    for other in _with_other_events(node, outcomes):
        yield Edit("symbol", site, other, "{old} should be {new}")


def scores(site: Site, inventory: Inventory) -> Edits:
    """The score is the gradient of the logarithm of a distribution, and not of the distribution."""
    slope = site.node
    if not isinstance(slope, Call) or built_in(slope, site.scope) not in ("grad", "diff"):
        return

    def is_law(node: Node) -> bool:
        name = node.function if isinstance(node, Call) else None
        if isinstance(name, Name) and site.scope.kind(name.id) == "distribution":
            return True
        return isinstance(node, Name | Subscript) and bool(node.span and _SPELLED.fullmatch(node.span.source))

    def of(node: Node) -> Call:
        return replace(slope, args=(node, *slope.args[1:]))

    match slope.args[0]:
        case Call(Name("log" | "ln"), (law,)) if is_law(law):
            yield Edit("factor", site, of(law), "this logarithm is too much: write {new}")
        case Binary("*", law, rest) if is_law(law):
            yield Edit("factor", site, Binary("*", of(Call(Name("log"), (law,))), rest), _LOGARITHM)
        case law if is_law(law):
            yield Edit("factor", site, of(Call(Name("log"), (law,))), _LOGARITHM)


def _prior(law: Call) -> Node:
    """The probability of its first condition, given the others."""
    return Call(law.function, law.given[:1], law.given[1:])


def _with_other_events(law: Call, outcomes: list[Name]) -> Iterator[Call]:
    own, given = law.args, law.given
    for at, event in enumerate(given):
        rest = (*given[:at], *given[at + 1 :])
        yield replace(law, args=(event,), given=(*own, *rest))
        yield replace(law, args=(*own, event), given=rest)
    for at, event in enumerate(own if own[1:] else ()):
        rest = (*own[:at], *own[at + 1 :])
        yield replace(law, args=rest, given=(event, *given))
        yield replace(law, args=rest)
    for other in (each for each in outcomes if each not in (*own, *given)):
        yield from (replace(law, args=(*own[:at], other, *own[at + 1 :])) for at in range(len(own)))
        yield from (replace(law, given=(*given[:at], other, *given[at + 1 :])) for at in range(len(given)))
