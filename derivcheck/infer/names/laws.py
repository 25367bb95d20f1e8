"""Gives the probabilities of some formulas to `infer.probability`, and leaves the other names to the solver.

In `p(x) = E_{q(z)}[f(z)]` only `f` is left.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivcheck.elaborate.latex.events import name_of
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.names.formulas import Surveyed
from derivcheck.infer.names.mentions import Mention, Role
from derivcheck.infer.names.models import Models, mentions_in
from derivcheck.infer.names.naming import written_call
from derivcheck.infer.names.opaque import OPAQUE
from derivcheck.infer.names.source import source
from derivcheck.infer.probability import Model
from derivcheck.infer.probability.outcomes import is_usual_constant

_OBJECTIVE = Evidence("an earlier line says what this objective is")
_ANY = Evidence(OPAQUE)
_SPELLED = Evidence("it is written so")


@dataclass(frozen=True)
class Declared:
    """`facts` stand in place of the declarations of the `covered` mentions."""

    facts: tuple[Fact, ...] = ()
    covered: Collection[Mention] = ()


class Laws:
    def __init__(self, formulas: Sequence[Surveyed], units: Mapping[int, int]) -> None:
        """`units` has the first place of each display's unit."""
        self._formulas, self._models = formulas, Models(formulas, units)

    def are_read(self, place: int) -> bool:
        """Whether the probabilities of the formula at this place are those of outcomes."""
        return self._models.at(place) is not None

    def hides(self, place: int, mention: Mention) -> bool:
        """Whether it is read as notation, and so is no name that an equation could define."""
        if (model := self._models.at(place)) is None:
            return False
        is_entropy = mention.word in ("H", "I") and mention.call and mention.head[0] in model.operators
        # `\theta' = \theta` is a point at which a formula is taken.
        is_other_value = bool(mention.head[-1].scripts) and name_of(mention.head) in model.parameters
        is_functional = any(call[0] == mention.head[0] for call in model.functionals) and mention.call
        return bool(
            mention.law
            or mention.call
            and mention.word in model.letters
            or is_entropy
            or name_of(mention.head) in model.conventional
            or is_other_value
            or is_functional
            and self._is_variant(mention)
        )

    def _is_variant(self, mention: Mention) -> bool:
        """Whether its arguments are not the usual ones, so that it is not what the name is defined as."""
        usual = [call for call, _ in self._calls[mention.name].most_common(1)]
        return usual != [source(written_call(mention))]

    @cached_property
    def _calls(self) -> Mapping[str, Counter[str]]:
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for each in mentions_in(self._formulas):
            found[each.name].update([source(written_call(each))] if each.call else [])
        return found

    def is_independent(self, formula: Surveyed) -> bool:
        return self._models.is_independent(formula)

    def declared(self, unit: Sequence[Surveyed], others: Sequence[Surveyed], authors: Scope) -> Declared:
        """With the `others` too, if their probabilities fit those of the unit."""
        is_unread = any(each.law for each in mentions_in(unit)) and not self.are_read(unit[0].written.place)
        fitting = [each for each in others if self.are_read(each.written.place)]
        # Only its definitions may relate its probabilities, or have the mean that it reparameterises.
        has_opaque = any(one.law for each in others if each not in fitting for one in mentions_in([each]))
        if is_unread and (not fitting or has_opaque and not self._models.is_over_noise(unit)):
            return Declared()
        for formulas in ([*unit, *fitting], unit):
            if model := self._models.of(formulas):
                found = self._declared(model, mentions_in(formulas), mentions_in(others))
                found = replace(found, facts=self._with_stated(found.facts, model, unit))
                is_free = not any(authors.declaration(fact.name) for fact in found.facts if fact.key)
                return found if is_free and not any(map(authors.declaration, model.letters)) else Declared()
        return Declared()

    def _with_stated(self, facts: Sequence[Fact], model: Model, unit: Sequence[Surveyed]) -> tuple[Fact, ...]:
        """A step is given if it chooses a distribution, or is all that says the samples are independent."""
        product = (
            self._models.product[2] if self._models.product and not self.is_independent(unit[0]) else None
        )
        sides = (
            part for each in unit for part in each.parts if part.side and part.side.relation in ("=", ":=")
        )
        signs = [
            part.side.sign for part in sides if part.side and (part is product or part.row in model.choices)
        ]
        return (
            *(replace(fact, stated=sign) for fact, sign in zip(facts, signs, strict=False)),
            *facts[len(signs) :],
        )

    def _declared(self, model: Model, mentions: Sequence[Mention], others: Sequence[Mention]) -> Declared:
        facts = [
            *model.facts,
            *(Fact("latex", name, source(cell), _SPELLED) for name, cell in model.spellings),
        ]
        heads, operators = (
            {id(each) for each in pieces} for pieces in ((c[0] for c in model.functionals), model.operators)
        )
        functionals = [each for each in mentions if id(each.head[0]) in heads and not each.law]
        calls = list(dict.fromkeys(source(written_call(each)) for each in functionals))
        for each in functionals:
            call = source(written_call(each))
            name = f"{each.name}_at{calls.index(call) or ''}" if self._is_variant(each) else each.name
            if body := model.bodies.get(written_call(each)):
                facts.append(Fact("define", name, f"${source(body)}$", _OBJECTIVE))
            else:
                facts.append(Fact("let", name, "real", _ANY))
            facts.append(Fact("latex", name, call, _SPELLED))
        facts += _dependents(model, mentions)
        names = {fact.name for fact in facts}
        covered = {*functionals, *(each for each in mentions if each.law or id(each.head[0]) in operators)}
        for each in (each for each in (*mentions, *others) if not each.law):
            if name_of(each.head) in model.covered or each.name in names or each.word in model.letters:
                covered.add(each)
        # An unopened name for one of the model's probabilities would hide it.
        for each in (each for each in others if each.law and each.word in model.letters):
            if covered.issuperset(each.inner):
                covered.add(each)
        return Declared(tuple(dict.fromkeys(facts)), covered)


def _dependents(model: Model, mentions: Sequence[Mention]) -> Iterator[Fact]:
    """What is averaged may be any function of the outcomes, until a definition says which."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for each in mentions if model.outcomes else ():
        is_own = each.law or each.call or each.is_integer or name_of(each.head) in model.covered
        if Role.AVERAGED in each.roles and not (is_own or is_usual_constant(each.head[0])):
            spellings[each.name].add(_without_power(each))
    for name, (spelling, *others) in spellings.items():
        if not others:  # `X_i` and `X_j` are not one function
            yield Fact("let", f"{name}_of", f"{', '.join(['real'] * len(model.outcomes))} -> real", _ANY)
            yield Fact("define", name, f"{name}_of({', '.join(model.outcomes)})", _ANY)
            yield Fact("latex", name, spelling, _SPELLED)


def _without_power(mention: Mention) -> str:
    *start, last = mention.head
    scripts = tuple(each for each in last.scripts if each.text != "^" or not mention.scripts.powers)
    return source((*start, last.but(scripts=scripts)))
