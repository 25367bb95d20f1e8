r"""Says what one probability or likelihood is, by the nearest statement before it that fits.

After `y = w x + \epsilon` with standard normal noise, `p(y_i | x_i, w)` is `N(y_i | w x_i, 1)`.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from derivcheck.infer.definitions.densities import likelihoods, moments, samples
from derivcheck.infer.definitions.densities.calls import (
    ANY_HEAD,
    DATA,
    Probability,
    index_of,
    is_explicit,
    is_parameter,
    pieces_of,
    probabilities,
    probability,
    variable_of,
    variables,
    variables_in,
)
from derivcheck.infer.definitions.densities.instances import Context, instance
from derivcheck.infer.definitions.densities.moments import Moment
from derivcheck.infer.definitions.densities.samples import Samples, listed_in, samples_in
from derivcheck.infer.definitions.densities.statements import Statement, statements
from derivcheck.infer.definitions.densities.wording import parsed
from derivcheck.infer.definitions.sides import chains_of, row_of, under_logarithm
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.infer.probability import speaks_of_independence
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces
from derivcheck.syntax.variation import CONSTANTS

_MAX_STATEMENTS = 10  # that a call looks back on
_REACH = 24  # formulas back, which may show the range of the samples or call them independent
_DEPENDENT = re.compile(
    r"\b(?:not|n't|non|no longer)[ -](?:independent|i\.?i\.?d)|\b(?:are|be) (?:dependent|correlated)"
    r"|correlated (?:samples|noise|errors|obs)|markov (?!chain monte)|autoregress|time series"
    r"|不独立|马尔[可科]夫",
    re.I,
)
_NEAR = 10  # formulas for which a variable keeps a named distribution
_NEEDS_A_LAW = re.compile(r"e\^|exp|\\sim")
_LENGTH = re.compile(
    r"(?<![\\\w])([a-z])\}?(?:_\w|_\{\w\}|\^\{\(\w\)\})?\s*\\in\s*[^^$=]{1,14}\^\{?([a-zA-Z])(?![\w\s]*\\times)\b"
)
_INPUTS = {"x", "z"}


class Implied(NamedTuple):
    """`formula` is the last of those that it rests on."""

    body: str
    formula: Written


class Model:
    def __init__(self, formulas: Sequence[Written]) -> None:
        self._formulas = formulas
        self._contexts: dict[int, Context] = {}
        self._ranged: dict[int, list[Samples]] = {}  # by the place of their formula

    @cached_property
    def rows(self) -> list[Pieces]:
        """All the pieces of each formula."""
        return list(map(pieces_of, self._formulas))

    @cached_property
    def lengths(self) -> dict[str, str]:
        r"""`d` for the `x` of `x \in \mathbb{R}^d`, unless the notes give it another length too."""
        found = {pair for each in self._formulas for pair in _LENGTH.findall(each.text.value)}
        counts = Counter(letter for letter, _ in found)
        return {letter: length for letter, length in found if counts[letter] == 1}

    @cached_property
    def _variables(self) -> list[list[Piece]]:
        return [list(variables(row)) for row in self.rows]

    @cached_property
    def _statements(self) -> list[Statement]:
        return statements(self._formulas)

    @cached_property
    def _random(self) -> dict[str, int]:
        """The letters that have a distribution, each from its first place on."""
        found = [(each.event.letter, each.formula.place) for each in self._statements]
        for formula in self._formulas:
            own = (call.event for call in probabilities(self.rows[formula.place]))
            found += [(each.letter, formula.place) for each in own if each]
        return dict(sorted(found, key=lambda each: -each[1]))

    def _before(self, place: int) -> list[Statement]:
        end = bisect_left(self._statements, place, key=lambda each: each.formula.place)
        return self._statements[max(end - _MAX_STATEMENTS, 0) : end][::-1]

    def laws(self, display: Written) -> Iterator[Statement]:
        """What was last said of each variable, if that was shortly before and depends on nothing random."""
        last = {each.event.letter: each for each in reversed(self._before(display.place))}
        for letter, each in last.items():
            is_near = display.place - each.formula.place <= _NEAR
            is_marginal = (variables_in(each.body) - {letter}).isdisjoint(
                self._random
            ) and not each.call.given
            # Under a mean of 0, many a wrong rule for moments would hold.
            is_general = each.law and not (each.law.is_noise and not _NEEDS_A_LAW.search(display.text.value))
            if is_near and is_marginal and is_general:
                yield each

    def density(self, call: Probability, display: Written) -> Implied | None:
        """The nearer of what it is as one sample, and as all of them."""
        found = filter(None, (self._of_all(call, display), self._of_one(call, display)))
        return max(found, key=lambda each: each.formula.place, default=None)

    def results(self, display: Written) -> Iterator[tuple[str, Implied]]:
        """The conditional moments that it writes, and the posterior or likelihood that a chain opens with."""
        found = [
            (each.text, self._moment(each, display)) for each in moments.moments(self.rows[display.place])
        ]
        for chain in chains_of(display):
            inner = under_logarithm(chain.sides[0])
            if row := row_of(inner or chain.sides[0]):
                found.append((source(row), self._likelihood(row, display, inner is not None)))
            # A longer chain is checked against its own first line.
            relations = [side.relation for side in chain.sides]
            result = row_of(chain.sides[-1])
            if inner and relations == [None, "="] and any(stem(each) in CONSTANTS for each in result[-1:]):
                relations, result = [None, "propto"], result[:-2]
            if relations == [None, "propto"] and is_explicit(result) and (call := probability(row)):
                found.append((call.text, self._posterior(call, display)))
        return ((head, implied) for head, implied in found if implied)

    def _posterior(self, call: Probability, display: Written) -> Implied | None:
        """By Bayes' rule, from the prior and the likelihood of one of the things that it is given."""
        own = call.variable
        prior = own and self._of_one(Probability(call.head, call.own, ()), display)
        for data in (cell for cell in call.given if prior and len(cell) == 1):
            rest = [cell for cell in call.given if cell is not data]
            found = self.density(Probability(call.head, [data], [*rest, *call.own]), display)
            if own and prior and found and stem(own) in variables_in(parsed(display, found.body)):
                evidence = samples.call(call.head, data, rest)
                last = max(prior.formula, found.formula, key=lambda each: each.place)
                return Implied(rf"\frac{{({found.body}) ({prior.body})}}{{{evidence}}}", last)
        return None

    def _of_one(self, call: Probability, display: Written) -> Implied | None:
        for stated in self._before(display.place):
            if body := instance(stated, call, self._context(display)):
                return Implied(source(body), stated.formula)
        return None

    def _moment(self, wanted: Moment, display: Written) -> Implied | None:
        used = [self._formulas[max(display.place - 1, 0)]]

        def of_variable(call: Probability) -> str:
            """A capital may be the variable whose values the model has in small letters."""
            (own,) = call.own[0]
            small = replace(call, own=[(own.but(text=own.text.lower()),)]) if own.symbol.isupper() else call
            for stated, each in product(self._before(display.place), (call, small)):
                if instance(stated, each, self._context(display)):
                    row = parsed(display, stated.law.moment(wanted.is_mean)) if stated.law else ()
                    used.append(stated.formula)
                    return source(instance(stated, each, self._context(display), row)) if row else ""
            return ""

        stated = self._before(display.place)
        fixed = {
            letter for each in stated if each.law for letter in variables_in(each.body)
        } - self._random.keys()
        body = moments.value(wanted, of_variable, fixed) if stated else ""
        return Implied(body, used[-1]) if body else None

    def _context(self, display: Written) -> Context:
        if display.place not in self._contexts:
            own = self._variables[display.place]
            # A letter that the display writes without an index is meant so.
            bare = {stem(each) for each in own if not index_of(each)}
            near = self._variables[max(display.place - _REACH, 0) : display.place]
            inputs = (each for found in near for each in found if stem(each) in _INPUTS - bare)
            indexed = {(stem(each), index) for each in (*own, *inputs) if (index := index_of(each))}
            random = {letter for letter, place in self._random.items() if place <= display.place}
            self._contexts[display.place] = Context(random, indexed)
        return self._contexts[display.place]

    def _of_all(
        self, call: Probability, display: Written, outer: str = r"\prod", inner: str = ""
    ) -> Implied | None:
        """A sample's own probability is left as it is where the display writes that too."""
        written = list(probabilities(self.rows[display.place]))
        letters = {stated.event.letter for stated in self._before(display.place)}
        for each in self._samples(call, display):
            for one in self._one_of(call, each, display):
                alike = [other for other in written if (other.own, other.given) == (one.own, one.given)]
                found = self._of_one(one, display)
                # Samples whose stated law does not fit share something that is not given.
                is_stated = one.event and one.event.letter in letters
                if alike and (found or not is_stated and speaks_of_independence(self._prose(display))):
                    found = Implied(alike[0].text, self._formulas[max(display.place - 1, 0)])
                if found and not any(map(_DEPENDENT.search, self._prose(display))):
                    return found._replace(body=f"{outer}{each.limits} {inner}({found.body})")
        return None

    def _prose(self, display: Written) -> list[str]:
        near = self._formulas[max(display.place - _REACH, 0) : display.place + 1]
        return [display.text.value, *(text for each in near for text in each.prose)]

    def _samples(self, call: Probability, display: Written) -> Iterator[Samples]:
        """Those of the display, unless they had other limits before it. Else the last ones."""
        near = self._formulas[max(display.place - _REACH, 0) : display.place][::-1]
        row = self.rows[display.place]
        earlier = [each for formula in near for each in self._samples_of(formula)]
        for each in (own := list(samples_in(row))):
            alike = (other for other in earlier if other.members.keys() & each.members.keys())
            same = next((other for other in alike if other.index == each.index), each)
            if not each.last:
                counts = sorted({stem(piece) for piece in variables(row) if not piece.scripts} & {"n", "N"})
                first, last = ("1", counts[0]) if counts else (same.first, same.last)
                yield replace(each, first=first, last=last)
            elif (same.first, same.last) == (each.first, each.last):
                yield each
        start = call.own[0][0]
        is_whole = stem(start).isupper() or start.scripts and not index_of(start)
        is_whole = is_whole or start.font == "bold" and any(stem(cell[0]).isupper() for cell in call.given)
        is_whole = is_whole or f"{stem(start)}_bar" in variables_in(row)
        yield from earlier[:2] if is_whole and not own else ()

    def _samples_of(self, formula: Written) -> Sequence[Samples]:
        if formula.place not in self._ranged:
            found = (*samples_in(self.rows[formula.place]), *listed_in(formula, self.rows[formula.place]))
            self._ranged[formula.place] = [each for each in found if each.last]
        return self._ranged[formula.place]

    def _one_of(self, whole: Probability, each: Samples, display: Written) -> Iterator[Probability]:
        is_data = stem(whole.own[0][0]) == DATA
        texts = self._of_data(whole, each, display) if is_data else [samples.of_one(whole, each)]
        return filter(None, (probability(parsed(display, text)) for text in texts if text))

    def _of_data(self, whole: Probability, each: Samples, display: Written) -> Iterator[str]:
        """A sample of `D` is what was last given a distribution, among the letters that are numbered."""
        for stated in self._before(display.place):
            letter = stated.event.letter
            own = each.members.get(letter) or each.members.get(letter.lower())
            letters = (variables_in(stated.body) | stated.call.letters) - {letter}
            if own and not is_parameter(stem(own)):
                written = [variable_of(cell) for cell in stated.call.given]
                given: list[Pieces] = [(one,) for one in written if one and index_of(one) == each.index]
                inputs = letters & each.members.keys() - {stem(cell[0]) for cell in given}
                given += [(each.members[letter],) for letter in sorted(inputs)]
                plain = (one for one in written if one and not (one.scripts or is_parameter(stem(one))))
                given += [(one.but(scripts=(each.index,)),) for one in plain if stem(one) not in inputs]
                shared = (letters | {"theta", "Theta"}) - {stem(cell[0]) for cell in given}
                given += [cell for cell in whole.given if stem(cell[0]) in shared]
                head = ANY_HEAD if stated.call.head.text == "f" else stated.call.head
                yield samples.call(head, [own], given)

    def _likelihood(self, row: Pieces, display: Written, is_under_log: bool) -> Implied | None:
        """What `L(w)` is, by the likelihood that the notes last wrote, or else by the model."""
        kind = likelihoods.kind_of(row, display, is_under_log)
        if kind is None:
            return None
        data = Probability(ANY_HEAD, [parsed(display, DATA)], likelihoods.parameters(row))
        operators = ("-" * kind.is_negative + r"\sum", r"\log") if kind.is_logarithm else ()
        found = [self._of_all(data, display, *operators)]
        for formula in self._formulas[max(display.place - _REACH, 0) : display.place] if operators else ():
            if written := likelihoods.product_in(formula, row):
                found.append(Implied("-" * kind.is_negative + rf"\log {written}", formula))
        # The model's own product is the same, and needs no more definitions.
        return (
            found[0]
            or found[-1]
            or self._of_whole(display, "-" * kind.is_negative + r"\log" * kind.is_logarithm)
        )

    def _of_whole(self, display: Written, operator: str) -> Implied | None:
        """The likelihood of one observation, such as a vector of all the targets."""
        bare = {stem(each) for each in self._variables[display.place] if not each.script("_")}
        for stated in self._before(display.place):
            letter = stated.event.letter
            if letter in bare and not (stated.event.sample or is_parameter(letter)):
                is_whole = stated.call.is_given_all or "X" in variables_in(stated.body)
                is_whole = is_whole or stated.law is not None and stated.law.name == "binomial"
                return Implied(f"{operator}({source(stated.body)})", stated.formula) if is_whole else None
        return None
