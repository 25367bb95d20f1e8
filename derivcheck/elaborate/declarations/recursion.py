"""Shows that a recursion ends: round every circle, some signed sum of the parameters must fall."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.diagnostics import DeclarationError
from derivcheck.elaborate.declarations.bindings import Binding, Faulty, Member
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.terms import Axis, Term
from derivcheck.terms.integers import at_least
from derivcheck.terms.linear import tidy

_UNBOUNDED = Fraction(10**9)
_MEASURED_PARAMETERS = 4


class _Use(NamedTuple):
    reader: Member
    read: Member
    params: tuple[Term, ...]
    known: tuple[Axis, ...]


def circle(following: Mapping[str, str]) -> str:
    """The circle that one comes to by going from each name to the next."""
    path = [min(following)]
    while (name := following[path[-1]]) not in path:
        path.append(name)
    return " → ".join(f"`{step}`" for step in (*path[path.index(name) :], name))


def require_an_end(bindings: Mapping[str, Binding], members: list[Member]) -> None:
    uses = [use for member in members for use in _uses(member, bindings)]
    graph: TopologicalSorter[Member] = TopologicalSorter()
    for use in uses:
        graph.add(use.read, use.reader)
    try:
        graph.prepare()
    except CycleError as error:
        count = min(_MEASURED_PARAMETERS, max(len(member.params) for member in members))
        if not any(_falls(uses, signs, len(members)) for signs in product((1, -1, 0), repeat=count)):
            path = " → ".join(quoted(member.rule.key) for member in error.args[1])
            advice = "a member must be built from earlier ones only, or from later ones only"
            message = f"these definitions go round in a circle: {path}" + (f"; {advice}" if count else "")
            raise Faulty(DeclarationError(message, error.args[1][0].rule.key.span)) from None


def _uses(member: Member, bindings: Mapping[str, Binding]) -> Iterator[_Use]:
    parts = list(t.walk(member.value.array)) if member.value else []
    known = (*member.params, *(part for part in parts if isinstance(part, Axis)))
    for part in parts:
        if isinstance(part, t.Ref) and (binding := bindings.get(part.symbol.name)):
            for read in binding.candidates(part.params, known) if binding.symbol is part.symbol else ():
                yield _Use(member, read, part.params, known)


def _rise(use: _Use, signs: tuple[int, ...]) -> Fraction:
    """A bound on how much the signed sum grows from the reader to the member that it reads."""

    def measure(params: tuple[Term, ...]) -> Term:
        return t.Add(tuple(t.Mul((t.number(sign), p)) for sign, p in zip(signs, params, strict=False)))

    change = tidy(t.minus(measure(use.params), measure(use.reader.places)))
    if isinstance(change, t.Num):
        return change.value
    return next((b.value for b in (t.MINUS_ONE, t.ZERO) if at_least(b, change, use.known)), _UNBOUNDED)


def _falls(uses: list[_Use], signs: tuple[int, ...], count: int) -> bool:
    """Bellman–Ford. A little is added to each rise, so that a level circle counts as rising."""
    rises = [_rise(use, signs) + Fraction(1, count + 1) for use in uses]
    heights: dict[Member, Fraction] = {}
    for _ in range(count + 1):
        before = dict(heights)
        for use, rise in zip(uses, rises, strict=True):
            if (height := heights.get(use.reader, 0) + rise) > heights.get(use.read, 0):
                heights[use.read] = height
        if heights == before:
            return True
    return False
