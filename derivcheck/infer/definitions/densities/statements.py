r"""Finds where the notes say how a variable is distributed.

p(x | \lambda) = \lambda e^{-\lambda x}      y_i \sim N(w x_i, 1)      y = w x + \epsilon, with normal noise
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.infer.definitions.densities import wording
from derivcheck.infer.definitions.densities.calls import (
    ANY_HEAD,
    Event,
    Probability,
    index_of,
    is_explicit,
    probability,
    variable_of,
    variables,
    variables_in,
)
from derivcheck.infer.definitions.densities.wording import NORMAL, Named, named, parsed
from derivcheck.infer.definitions.excerpts import extent
from derivcheck.infer.definitions.sides import chains_of, row_of, under_logarithm
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled

_DENSITY = re.compile(r"density|\bp\.?[dm]\.?f\b|mass function|密度|分布律", re.I)
_SCALED = {"gamma": "Gam", "exponential": "Exp"}
_LEAD_IN = 120  # characters
_NOISE_REACH = 12  # formulas between an equation and what says how its noise is distributed


@dataclass(frozen=True)
class Statement:
    """`body` is the density, and `formula` the last of those that say so.

    One that comes from a `law` depends on what its parameters hold, whether or not that is listed as given.
    """

    formula: Written
    call: Probability
    event: Event
    body: Pieces
    law: Named | None = None


def statements(formulas: Sequence[Written]) -> list[Statement]:
    """In the order of the notes."""
    chains = list(map(chains_of, formulas))
    found = [each for pair in zip(formulas, chains, strict=True) for each in _stated_in(*pair)]
    found += [each for one, other in pairwise(found) for each in _of_two_classes(one, other)]
    # Notes that once give a gamma or an exponential a scale keep to that.
    scaled = {
        law
        for each in formulas
        for law, word in _SCALED.items()
        if word in each.text.value and each.has_other_parameter(law, "")
    }
    found = [each for each in found if not (each.law and each.law.name in scaled)]
    noises = [each for each in found if each.law and each.law.is_noise]
    for formula in formulas:
        near = [each for each in noises if abs(each.formula.place - formula.place) <= _NOISE_REACH]
        near.sort(
            key=lambda each: (each.formula.place < formula.place, abs(each.formula.place - formula.place))
        )
        for chain in chains[formula.place] if near else ():
            found += _with_noise(formula, chain, near)
    return sorted(found, key=lambda each: each.formula.place)


def _stated_in(formula: Written, chains: Sequence[LatexChain]) -> Iterator[Statement]:
    for chain in chains:
        if chain.sides[1:] and not chain.sides[0].mark:
            yield from _drawn(formula, chain)
            yield from _written_out(formula, chain)
    if said := wording.said(formula):
        yield from _of_law(formula, *said)


def _of_law(
    formula: Written, variable: Piece, law: Named, given: Sequence[Pieces] = ()
) -> Iterator[Statement]:
    """A law whose parameters hold an earlier member of its own variable is a step of a chain."""
    if formula.has_other_parameter(law.name, source(law.parameters[-1])):
        return
    own = (each for cell in law.parameters for each in variables(cell) if stem(each) == stem(variable))
    if all(each.script("_") and not variable.scripts for each in own):  # but `\mu_0` is a name of its own
        call = Probability(ANY_HEAD, [(variable,)], given)
        yield Statement(
            formula, call, Event(variable, (variable,)), parsed(formula, law.density(variable)), law
        )


def _drawn(formula: Written, chain: LatexChain) -> Iterator[Statement]:
    r"""`y \sim N(m, v)`, which is also written with `=`, and `y | z = 1 \sim N(m, v)`."""
    first, second, *_ = chain.sides
    side = next((each for each in chain.sides if each.mark and each.mark.text == r"\sim"), second)
    law = named(row_of(side)) if side.mark and side.mark.text in (r"\sim", "=") else None
    if not (law and side.mark and first.pieces):
        return
    written = formula.text.value[extent(formula, first.pieces)[0] : side.mark.start].replace("&", " ")
    call = probability(parsed(formula, f"p({written})"))
    if call and len(call.own) == 1 and (variable := wording.subject(call.own[0])):
        yield from _of_law(formula, variable, law, call.given)


def _written_out(formula: Written, chain: LatexChain) -> Iterator[Statement]:
    logarithm = under_logarithm(chain.sides[0])
    is_said = bool(_DENSITY.search(formula.prose[0][-_LEAD_IN:]))
    call = probability(row_of(logarithm or chain.sides[0]), is_said)
    event = call and call.event
    if not (call and event) or any(side.relation not in ("=", ":=") for side in chain.sides[1:]):
        return
    row = next(filter(is_explicit, map(row_of, chain.sides[1:])), ())
    value = variable_of(event.value)
    if value and not logarithm and (law := named(row)):
        yield from (replace(each, call=call, event=event) for each in _of_law(formula, value, law))
    elif holds(row, value) and not _runs_over(row, value) if value else any(variables(row)):
        yield Statement(formula, call, event, parsed(formula, _exponential(row)) if logarithm else row)


def _exponential(row: Pieces) -> str:
    r"""What has that logarithm."""
    is_whole = len(row) == 2 and row[0].symbol in (r"\log", r"\ln") and row[1].kind == "fence"
    is_plain = is_whole and not any(piece.scripts for piece in row)
    return source(row[1].content) if is_plain else rf"\exp({source(row)})"


def holds(row: Pieces, variable: Piece) -> bool:
    """Whether the letter stands in it, with its index if it has one."""
    own = (each for each in everything_in(row) if stem(each) == stem(variable))
    return any(index_of(each) == index_of(variable) for each in own)


def _runs_over(row: Pieces, variable: Piece) -> bool:
    """As the likelihood of all the samples does."""
    own = (each for each in variables(row) if stem(each) == stem(variable))
    return not index_of(variable) and any(map(index_of, own))


def _of_two_classes(one: Statement, other: Statement) -> Iterator[Statement]:
    """`P(y = 1 | x) = a` beside `P(y = 0 | x) = 1 - a` makes `y` a Bernoulli variable."""
    by_class = {spelled(each.event.value): each for each in (one, other)}
    is_alike = (one.event.subject, one.call.given) == (other.event.subject, other.call.given)
    if is_alike and by_class.keys() == {"0", "1"} and one.event.subject.text.isalpha():
        variable = one.event.subject.but(text=one.event.subject.text.lower())
        yield from _of_law(other.formula, variable, Named("bernoulli", [by_class["1"].body]), one.call.given)


def _with_noise(formula: Written, chain: LatexChain, noises: Sequence[Statement]) -> Iterator[Statement]:
    r"""In `y = m + \epsilon`, `y` has the law of the noise, about `m`."""
    variable = variable_of(row_of(chain.sides[0]))
    row = row_of(chain.sides[1]) if chain.sides[1:] and chain.sides[1].relation == "=" else ()
    if not (variable and row[2:] and spelled(row[-2:-1]) == "+") or has(row, [symbols.DOTS]):
        return
    noise = next((each for each in noises if each.event.letter == stem(row[-1])), None)
    if (
        noise
        and noise.law
        and row[-1].scripts == variable.scripts
        and stem(row[-1]) not in variables_in(row[:-2])
    ):
        last = max(formula, noise.formula, key=lambda each: each.place)
        yield from _of_law(last, variable, Named(NORMAL, (row[:-2], noise.law.parameters[1])))
