r"""Offers what the model implies as equations that may define, beside those that the notes write.

`\log p(k; r) = \log(r^k e^{-r} / k!)` defines that probability, and `p(k_i; r)` gets an equation of its own.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise

from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.infer.definitions.densities.calls import (
    NOISE,
    TARGETS,
    Probability,
    bound_in,
    is_explicit,
    probabilities,
    probability,
    variables_in,
)
from derivcheck.infer.definitions.densities.domains import with_domains
from derivcheck.infer.definitions.densities.drawn import with_law
from derivcheck.infer.definitions.densities.model import Implied, Model
from derivcheck.infer.definitions.densities.moments import moment
from derivcheck.infer.definitions.densities.statements import holds
from derivcheck.infer.definitions.excerpts import excerpt
from derivcheck.infer.definitions.pool import Equation, Pool
from derivcheck.infer.definitions.sides import chains_of, row_of, under_logarithm
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, everything_in, has, spelled

_OPERATORS = (r"\sum", r"\prod")
_MOMENTS = ("E", "V", "Var", "var", "Cov", "cov", "Bias", "MSE")
_LEADS = (*_OPERATORS, r"\log", r"\ln", "-")


class Implication(Equation):
    """One that the notes do not write."""

    @cached_property
    def is_example(self) -> bool:
        return False

    def written(self, with_arguments: bool = True) -> Written:
        return self.formula


class ModelledPool(Pool):
    def __init__(self, outline: Outline, formulas: Sequence[Written], survey: Survey) -> None:
        self._model = Model(outline.formulas)
        self._implied: dict[tuple[str, int], Equation | None] = {}
        self._by_display: dict[int, list[Equation | None]] = {}
        self._written: dict[object, Equation | None] = {}
        self._displays = outline.formulas
        super().__init__(outline, formulas, survey)

    def completed(self, facts: Sequence[Fact], unit: Unit) -> list[Fact]:
        """With the types that the named distributions give."""
        if any(fact.value == "random real" for fact in facts):
            facts = reduce(with_law, self._model.laws(unit.displays[0]), list(facts))
        return with_domains(facts, self._model.lengths)

    def _name(self, formula: Written, side: LatexSide) -> str:
        """A mean is never defined, but worked out."""
        return "" if moment(row_of(side)) else super()._name(formula, side)

    def _pairs(self, formula: Written, chain: LatexChain) -> Iterator[tuple[str, LatexSide, LatexSide]]:
        for name, ours, theirs in super()._pairs(formula, chain):
            # `Var(y | x) = \sigma^2` is a result if the model says what that is.
            wanted = moment(row_of(theirs)) if theirs is chain.sides[0] else None
            is_result = wanted and wanted.text in dict(self._model.results(self._displays[formula.place]))
            if not (is_result or theirs is chain.sides[0] and self._is_worked_out(formula, theirs, name)):
                yield name, ours, theirs
        head, *rest = under_logarithm(chain.sides[0]), *chain.sides[1:]
        call = head and probability(row_of(head))
        is_density = call and rest and self._is_density(call, rest[0], formula)
        if head and is_density and (name := self._name(formula, head)):
            yield name, head, rest[0]

    def _is_worked_out(self, formula: Written, side: LatexSide, name: str) -> bool:
        r"""`E[\hat\mu] = \mu` is a result, once the estimator is defined and `\mu` is known."""
        row = row_of(side)
        is_mean = len(row) == 2 and stem(row[0]) in ("E", "Var") and row[1].kind == "fence"
        averaged = self._survey.names(excerpt(formula, side.pieces)) if is_mean else ()
        return name in self._seen and any(map(self._by_name.get, averaged))

    def _equations(self, formula: Written, chain: LatexChain, posed: Sequence[str]) -> Iterator[Equation]:
        yield from super()._equations(formula, chain, posed)
        for left, right in pairwise(chain.sides):
            if found := self._put_in(formula, left, right):
                name, head, body = found
                yield Equation(formula, chain, head, body, name, "", self._survey)

    def _is_density(self, call: Probability, body: LatexSide, formula: Written) -> bool:
        if body.relation != "=" or not is_explicit(row_of(body)):
            return False
        is_own = call.variable is not None and holds(row_of(body), call.variable)
        return is_own or self._model.density(call, formula) is not None

    def _put_in(
        self, formula: Written, left: LatexSide, right: LatexSide
    ) -> tuple[str, LatexSide, LatexSide] | None:
        r"""`\sum_i \log p(x_i) = \sum_i \log(…)` says what the density is, if the notes have not."""
        ours, theirs = row_of(left), row_of(right)
        lead, rest = ours[:-2], theirs[len(ours) - 2 :]
        call = probability(ours[-2:]) if lead and right.relation == "=" else None
        if not (call and call.variable) or theirs[: len(lead)] != lead or ours[-1].scripts:
            return None
        is_whole = len(rest) == 1 or lead[-1].symbol == r"\prod" and not has(rest, symbols.SIGNS)
        if not (is_whole and has(lead, _OPERATORS) and all(each.symbol in _LEADS for each in lead)):
            return None
        implied = self._model.density(call, formula)
        if implied and self._may_follow(rest, self._equation(call.text, implied), formula.place):
            return None
        head, body = _from(left, ours[-2:]), _from(right, rest)
        name = self._name(formula, head) if is_explicit(rest) and holds(rest, call.variable) else ""
        return (name, head, body) if name else None

    def before(self, equation: Equation) -> list[Equation]:
        """A formula is checked against the model if it has no other letters."""
        sides, place = equation.chain.sides, equation.formula.place
        if equation.head not in sides and equation.body not in sides:
            return []  # it was put in, since nothing before it fits
        implied = self._implication(equation.name, place)
        # A likelihood that is worked on further may have lost its constants on the way.
        is_exact = len(sides) == 2 or probability(row_of(equation.head)) is not None
        is_checked = is_exact and self._may_follow(row_of(equation.body), implied, place)
        since = self._model_since(equation) if sides[2:] else 0
        found = (each for each in super().before(equation) if each.formula.place >= since)
        return [each for each in found if each is not implied or is_checked]

    def _model_since(self, equation: Equation) -> int:
        """Where the probabilities in its body got their formulas. All before that is of another model."""
        calls = probabilities(row_of(equation.body))
        implied = filter(None, (self._model.density(each, equation.formula) for each in calls))
        return max((each.formula.place for each in implied), default=0)

    def _may_follow(self, row: Pieces, implied: Equation | None, place: int) -> bool:
        if implied is None:
            return False
        known = {stem(each) for each in everything_in(row_of(implied.body))}
        for name in implied.reads:
            for each in (form for one in super()._around(name, place)[0][:2] for form in one.forms):
                known |= {stem(piece) for piece in everything_in(row_of(each.body))}
        new = {letter.removesuffix("_bar") for letter in variables_in(row)} - known - {"B", "Gamma"}
        is_normal = r"\mathcal{N}" in implied.formula.text.value
        return new <= {self._model.lengths.get(letter) for letter in known if is_normal}

    def near(self, name: str, unit: Unit) -> list[Equation]:
        r"""Without `y = w x + \epsilon`, where the unit takes `y` for data and has no use for the noise."""
        found = super().near(name, unit)
        if not any(map(_adds_noise, found)):
            return found
        written = {
            stem(each) for display in unit.displays for each in everything_in(self._model.rows[display.place])
        }
        is_random = not written.isdisjoint(_MOMENTS)
        is_random |= any(
            not variables_in(self._model.rows[each.place]).isdisjoint(NOISE) for each in unit.displays
        )
        is_random |= any(r"\sim" in display.text.value for display in unit.displays)
        return found if is_random else [each for each in found if not _adds_noise(each)]

    def _around(self, name: str, place: int) -> tuple[list[Equation], list[Equation]]:
        earlier, later = super()._around(name, place)
        if implied := self._implication(name, place):
            # A product over the samples says no more than the implied one, which has their formula too.
            is_same = earlier and all(
                spelled(each.body.pieces[:1]) == r"\prod" for each in (earlier[0], implied)
            )
            is_same = is_same and not is_explicit(row_of(earlier[0].body))
            at = 0 if is_same else sum(each.formula.place >= implied.formula.place for each in earlier)
            earlier = [*earlier[:at], implied, *earlier[at:]]
        return earlier, later

    def _implication(self, name: str, place: int) -> Equation | None:
        if (name, place) not in self._implied:
            found = (*self._densities(name, self._displays[place]), *self._results(place))
            self._implied[name, place] = next((each for each in found if each and each.name == name), None)
        return self._implied[name, place]

    def _densities(self, name: str, display: Written) -> Iterator[Equation | None]:
        for call, sums in self._calls.get(name, ()):
            if implied := self._model.density(call, display):
                yield self._equation(call.text, implied, sums)

    def _results(self, place: int) -> Sequence[Equation | None]:
        """The moments, posteriors and likelihoods of one display, which are implied for it alone."""
        if place not in self._by_display:
            found = self._model.results(self._displays[place])
            self._by_display[place] = [self._equation(head, implied) for head, implied in found]
        return self._by_display[place]

    @cached_property
    def _calls(self) -> dict[str, list[tuple[Probability, str]]]:
        """By their names. Under a sum over `k`, `p(z = k)` has another name, with that index."""
        written = {}
        for each in (each for each in self._displays if each.passage):
            row = self._model.rows[each.place]
            for call in probabilities(row):
                classes = bound_in(row).intersection(call.values)
                for sums in ("", "".join(rf"\sum_{{{letter}}}" for letter in sorted(classes))):
                    written[call.text, sums] = call, each
        found = defaultdict(list)
        for (text, sums), (call, formula) in written.items():
            found[self._name_of(text, sums, formula)].append((call, sums))
        return found

    def _name_of(self, call: str, sums: str, formula: Written) -> str:
        names = self._survey.names(_rewritten(formula, f"{sums} {call}"))
        return "".join(names[sums.count("_") :][:1])

    def _equation(self, head: str, implied: Implied, sums: str = "") -> Equation | None:
        if (key := (head, implied.body, implied.formula.place, sums)) not in self._written:
            self._written[key] = self._parsed(head, implied, sums)
        return self._written[key]

    def _parsed(self, head: str, implied: Implied, sums: str) -> Equation | None:
        """Both its sides stand under the `sums`, which are no part of what it says."""
        formula = _rewritten(implied.formula, f"{sums} {head} = {sums} {implied.body}")
        match chains_of(formula):
            case [chain] if len(chain.sides) == 2 and (name := self._name_of(head, sums, formula)):
                left, right = (_from(side, row_of(side)[sums.count("_") :]) for side in chain.sides)
                return Implication(formula, chain, left, right, name, "", self._survey, is_naming=True)
        return None


def _from(side: LatexSide, rest: Pieces) -> LatexSide:
    """The end of a side."""
    return (
        replace(side, pieces=tuple(each for each in side.pieces if each.start >= rest[0].start))
        if rest
        else side
    )


def _adds_noise(equation: Equation) -> bool:
    row = row_of(equation.body)
    return bool(row[2:]) and row[-2].symbol == "+" and stem(row[-1]) in NOISE and equation.name[0] in TARGETS


def _rewritten(formula: Written, text: str) -> Written:
    return Written(replace(formula.text, value=text), formula.macros, formula.place)
