"""Which equations of the pool one unit states, and which others may define its names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import takewhile

from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.infer.definitions.pool import Equation, Pool
from derivcheck.infer.definitions.sides import (
    bound_letters,
    chains_of,
    differentiates,
    fixed_members,
    is_written_out,
    letters_of,
)
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Unit
from derivcheck.sources.notes.qualifiers import starts_afresh

MAX_OPENED = 16
_MEMBERS = 4  # numbered members of one family


def _is_optimum(side: LatexSide) -> bool:
    return bool(re.search(r"arg.{0,16}m(?:in|ax)", side.span.source, re.S))


class Needs:
    """The unit's equations that are `claimed` define nothing, whatever they look like."""

    def __init__(self, unit: Unit, pool: Pool, survey: Survey, claimed: Collection[Equation] = ()) -> None:
        self.unit, self._pool = unit, pool
        self.sides = [side for each in unit.displays for chain in chains_of(each) for side in chain.sides]
        self.names = list(dict.fromkeys(name for each in unit.displays for name in survey.names(each)))
        self.varied, self.is_entrywise = pool.varied, pool.is_entrywise
        self.bound = {letter for side in self.sides for letter in bound_letters(side)}
        self.own = pool.within(unit)
        self.stated = [each for each in self.own if each not in claimed and self._states(each)]
        self.differentiates = any(differentiates(side.pieces) for side in self.sides)
        self._optimises = any(map(_is_optimum, self.sides))

    def _states(self, equation: Equation) -> bool:
        """Whether it gives its name a meaning, and so claims nothing."""
        if equation.is_update or equation.is_derived:
            return equation.is_update
        if equation.name in equation.reads and not equation.is_recursive:
            return False
        passage = equation.formula.passage
        earlier = self._pool.before(equation)
        # A text that turns to another example may define the name itself.
        is_afresh = passage and starts_afresh(passage.line.prose[0]) and not self._pool.leads_to(equation)
        # What was named as a derivative stays one, and its formulas are results.
        is_result = any(each.is_gradient for each in earlier) and not equation.has_derivative
        if (equation.is_naming and not is_result or is_afresh) and equation.head.mark is None:
            return True
        if not earlier or len(self.sides) < 3:
            return not earlier
        # One strange letter may be a slip, unless a calculation goes on from it.
        goes_on = equation.chain.sides[2:] and equation.head.mark is None
        return self._foreign_letters(equation, earlier) > (0 if goes_on else 1)

    @cached_property
    def restated(self) -> list[Equation]:
        """The stated equations that may be results, since earlier ones have settled what their names mean."""
        return [
            each
            for each in self.stated
            if not (
                each.is_update or each.chain.is_stipulated or ":=" in (each.head.relation, each.body.relation)
            )
            if any(self._is_earlier(other) for other in self._pool.before(each)) or self._is_circular(each)
        ]

    def _is_earlier(self, equation: Equation) -> bool:
        return equation.formula.place < self.unit.displays[0].place

    def _is_circular(self, equation: Equation) -> bool:
        """Whether a name in its body was defined from its head."""
        others = (name for name in equation.reads if name != equation.name)
        earlier = (
            each for name in others for each in self._pool.near(name, self.unit) if self._is_earlier(each)
        )
        return any(equation.name in each.reads for each in earlier)

    def _foreign_letters(self, equation: Equation, earlier: Sequence[Equation]) -> int:
        """How many it has that no earlier meaning leads to. With one, it can follow from none."""
        known, pending = set[str](), list(earlier)
        for each in pending:
            if each.has_derivative or len(pending) > MAX_OPENED * _MEMBERS:
                return 0
            new = [name for name in each.reads if name not in known]
            known.update(new, letters_of(each.body))
            pending += [other for name in new for other in self._pool.near(name, self.unit)[:2]]

        def abbreviates(name: str) -> bool:
            near = self._pool.near(name, self.unit)
            return any(each.has_derivative or letters_of(each.body) <= known for each in near)

        new_letters = letters_of(equation.body).intersection(equation.reads) - known
        return sum(not abbreviates(letter) for letter in new_letters)

    def candidates(self, name: str) -> list[Equation]:
        """The equations that may define the name here, the likeliest first."""
        stated = [each for each in self.stated if each.name == name and not each.is_update]
        found = self._pool.near(name, self.unit)
        claimed = [each.body.pieces for each in self.own if each.name == name and each not in self.stated]
        if name == self._solved and not any(each.is_gradient for each in found):
            return []  # its rows lead to the result, which may have been announced
        if claimed:
            # A later line may only repeat the claim.
            found = [each for each in found if each.formula.place < self.unit.displays[0].place]
        skipping = [each for each in found if self.differentiates and self._skips(each, found)]
        found.sort(key=lambda each: (not each.is_gradient, each in skipping))
        found = [*stated, *(each for each in found if all(each.member != own.member for own in stated))]
        is_worked = not self.differentiates and any(map(is_written_out, self.sides))
        return [
            form
            for each in found
            for form in ([each] if each in stated or each.is_gradient else each.forms)
            if form in stated or is_worked or not form.is_example or form.member == "0"
            if form.body.pieces not in claimed or form is each and self._is_first(each)
            if name not in form.reads or form.is_recursive
            # An optimum has no value, so it serves only to be compared with another.
            if self._optimises or not _is_optimum(form.body)
            # At a solution a gradient is 0, and so is any multiple of it.
            if not (form.is_derived and self.differentiates)
        ]

    def _skips(self, equation: Equation, others: Sequence[Equation]) -> bool:
        """Whether it writes out a name that is differentiated by, which would then have no effect."""
        between = {name for each in others for name in each.reads if name in self.varied} - {equation.name}
        formulas = (each for name in between - {*equation.reads} for each in self._pool.near(name, self.unit))
        return any(each.reads and set(each.reads) <= set(equation.reads) for each in formulas)

    @property
    def _solved(self) -> str:
        """The name that its last row solves the rows above for."""
        match self.own:
            case [last] if (
                last.is_derived and self.sides[0] not in last.chain.sides and not last.has_derivative
            ):
                return last.name
        return ""

    def _is_first(self, equation: Equation) -> bool:
        """Any other may hold a slip, which must not prove its own repetition."""
        return equation.is_naming or not (equation.is_derived or self._pool.before(equation))

    @cached_property
    def nearest(self) -> list[Equation]:
        return self.chosen()

    def chosen(self, passed: Collection[Equation] = (), earliest: bool = False) -> list[Equation]:
        """An equation for each name that the unit reaches, and for each of its numbered members.

        It is the nearest that is not `passed` over, or else the first, from which the others may be derived.
        """
        names, found = list(self.names), list[Equation]()
        for name in names:
            members: dict[str, Equation] = {}
            for each in (each for each in self.candidates(name) if each not in passed):
                best = members.setdefault(each.member, each)
                if earliest and not best.is_gradient and each.formula.place < best.formula.place:
                    members[each.member] = each
            for each in self._wanted(members):
                found.append(each)
                names += [other for other in each.reads if other not in names]
            if len(found) >= MAX_OPENED:
                break
        return found

    def _wanted(self, members: dict[str, Equation]) -> list[Equation]:
        """A rule for all members makes numbered ones idle, unless they are nearer and named here."""
        named = {member for side in self.sides for member in fixed_members(side)}
        if "" not in members:
            counts = any(map(str.isdecimal, named))
            kept = (
                each for tag, each in members.items() if "," not in tag and (counts or not tag.isdecimal())
            )
            return sorted(kept, key=lambda each: each.member not in named)[:_MEMBERS]
        nearer = takewhile(lambda each: each.member, members.values())
        first = [members["0"]] if "0" in members and members[""].name in members[""].reads else []
        return list(dict.fromkeys([*(each for each in nearer if each.member in named), *first, members[""]]))
