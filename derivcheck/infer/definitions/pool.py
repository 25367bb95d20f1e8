r"""The equations of some notes that have a lone name on one side, and so may define it.

z = Wx + b        p_i = e^{z_i} / S        \sigma(x) = …        QK^T = S
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile

from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.infer.definitions.conventions import is_loss, speaks_of_mixing
from derivcheck.infer.definitions.excerpts import excerpt
from derivcheck.infer.definitions.rewording import reworded, under_braces, with_denominator
from derivcheck.infer.definitions.sides import (
    chains_of,
    differentiates,
    is_bare_letter,
    is_operated_on,
    is_point,
    is_probability,
    is_written_out,
    letters_of,
    logarithm_of,
    member_of,
    objective,
    row_of,
    subjects_of,
    substitution,
    unapplied,
    under_logarithm,
    variables_of,
)
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.infer.solutions import is_derivative, seeks_a_zero
from derivcheck.sources.notes.qualifiers import cue
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Gap, Pieces, everything_in, has, spelled, split_at
from derivcheck.text import Span

_EARLIER = 8  # equations for one name that a unit looks back on
_LATER = 10  # formulas that it looks ahead
_FURTHER = 30  # the same, for a name that has no meaning yet
_INDICES = ("i", "j", "k")
_EQUALS = ("=", ":=")


@dataclass(frozen=True, eq=False)
class Equation:
    """`head` is the lone name. `member` tells `z^{(1)}` from `z^{(2)}`, and both from `z^{(l)}`."""

    formula: Written
    chain: LatexChain
    head: LatexSide
    body: LatexSide
    name: str
    member: str
    survey: Survey = field(repr=False)
    is_derived: bool = False  # it follows from an equation about its name, as a solution does
    is_naming: bool = False  # `:=`, `let` or `where` says that it defines
    logarithm: Pieces = ()  # the `\log` before its head, if the body gives only that
    written_as: str = ""  # the name in its head, if it defines the same thing under another
    called_with: Sequence[str] = ()  # the arguments that the other name is written with

    @property
    def sign(self) -> Span:
        """The sign of the step that states it."""
        return self._later.sign or self._later.span

    @property
    def _later(self) -> LatexSide:
        return max(self.head, self.body, key=lambda side: side.span.start)

    @cached_property
    def named(self) -> Pieces:
        """The head without its arguments, if it has the same name without them."""
        row = row_of(self.head)
        end = row[-1].start if unapplied(row) != row else len(self.head.text.value)
        bare = tuple(piece for piece in self.head.pieces if piece.start < end)
        is_same = bare and (self.written_as or self.name) in self.survey.names(excerpt(self.formula, bare))
        return bare if is_same else self.head.pieces

    def written(self, with_arguments: bool = True) -> Written:
        head = (*self.logarithm, *(self.head.pieces if with_arguments else self.named))
        mark = self._later.mark
        return excerpt(self.formula, head, [mark] if mark else [], self.body.pieces)

    @cached_property
    def forms(self) -> Sequence[Equation]:
        """Itself, and the same with the last side of its chain, which is often the most explicit."""
        sides = self.chain.sides
        goes_on = sides[-1] not in (self.head, self.body) and all(s.relation in _EQUALS for s in sides[1:])
        return [self, replace(self, body=sides[-1])] if goes_on else [self]

    @cached_property
    def reads(self) -> Sequence[str]:
        return self.survey.names(excerpt(self.formula, self.body.pieces))

    @cached_property
    def is_update(self) -> bool:
        """As `w = w - g` is."""
        head, body = row_of(self.head), row_of(self.body)
        return body[: len(head)] == head and has(body[len(head) :][:1], symbols.SIGNS)

    @cached_property
    def is_recursive(self) -> bool:
        """Whether its body may read an earlier member: `h_t` from `h_{t-1}`, or `x_{k+1}` from `x_k`."""

        def signs(side: LatexSide) -> set[str]:
            own = (piece for piece in everything_in(row_of(side)) if piece.text == self.head.pieces[0].text)
            return {part.symbol for piece in own for part in everything_in(piece.scripts)} & symbols.SIGNS

        return bool(self.member) or "+" in signs(self.head) or signs(self.body) == {"-"}

    @cached_property
    def is_example(self) -> bool:
        return is_written_out(self.body)

    @property
    def has_plain_arguments(self) -> bool:
        fence = row_of(self.head)[-1]
        return fence.kind == "fence" and not fence.scripts and not any(each.scripts for each in fence.content)

    @cached_property
    def is_gradient(self) -> bool:
        """Whether it names one derivative, from which its other formulas are then derived."""
        row = row_of(self.body)
        is_operator = bool(row) and len(row[0].content) < 2 and not has(row, symbols.ENTRYWISE)
        return differentiates(row[:1]) and (not row[1:] or is_operator and not differentiates(row[1:]))

    @cached_property
    def arguments(self) -> Sequence[str]:
        return self.called_with or self.survey.names(excerpt(self.formula, self.head.pieces))[1:]

    @cached_property
    def has_derivative(self) -> bool:
        return differentiates(self.body.pieces)

    @property
    def slopes(self) -> tuple[list[str], list[str]]:
        """The names that its chain differentiates, and those that it differentiates by."""
        subjects, variables = (
            [name for name, *_ in _names_of(self.formula, runs, self.survey)]
            for runs in (subjects_of(self.chain), variables_of(self.chain))
        )
        return subjects, variables

    @property
    def is_lasting(self) -> bool:
        """Whether it is likely to hold before its place too."""
        return self.is_naming or self.is_gradient or self.is_function

    def may_have(self, count: int) -> bool:
        """Whether its head can be a member with so many indices. A bold one is no entry."""
        pieces = list(everything_in(row_of(self.head)))
        scripts = [script for piece in pieces for script in piece.scripts]
        lower = [script for script in pieces[0].scripts if script.text == "_" and pieces[0].font == "bold"]
        return bool(scripts) and all(len(split_at(script.content, ",")) <= count for script in lower)

    @property
    def is_function(self) -> bool:
        """Whether its body reads nothing but its arguments."""
        return bool(self.arguments) and set(self.reads) <= set(self.arguments)


def _names_of(formula: Written, runs: Iterable[Pieces], survey: Survey) -> list[Sequence[str]]:
    return [names for run in runs if (names := survey.names(excerpt(formula, run)))]


class Pool:
    """`formulas` are the outline's, some of which may be rewritten."""

    def __init__(self, outline: Outline, formulas: Sequence[Written], survey: Survey) -> None:
        self._survey, self._formulas = survey, formulas
        self._by_name: defaultdict[str, list[Equation]] = defaultdict(list)
        self._by_place: defaultdict[int, list[Equation]] = defaultdict(list)
        self._seen = {"I"}  # the identity is never new
        self.varied: set[str] = set()  # what the displays differentiate by
        self._sloped: dict[str, Sequence[str]] = {}  # what they differentiate, with its arguments
        posed: Sequence[str] = ()  # the names of the last equation, if it defined nothing
        solving = {each.place for unit in outline.units if seeks_a_zero(unit) for each in unit.displays}
        for formula in reworded(formulas):
            if formula.place in solving:
                posed = [*posed, *self._seen.intersection(survey.names(formula))]
            for chain in chains_of(formula):
                found = list(self._equations(formula, chain, posed))
                for equation in found:
                    self._by_name[equation.name].append(equation)
                    self._by_place[formula.place].append(equation)
                    if alias := self._unapplied_loss(equation):
                        self._by_name[alias.name].append(alias)
                for name, *arguments in _names_of(formula, subjects_of(chain), survey):
                    self._sloped[name] = self._sloped.get(name) or arguments
                self.varied.update(name for name, *_ in _names_of(formula, variables_of(chain), survey))
                if formula.passage and not chain.is_aside:
                    posed = () if found else self._posed(formula, chain)
            self._seen.update(survey.names(formula))
        self._by_name.update(self._renamed_losses())
        for equation in self._substituted():
            self._by_place[equation.formula.place].append(equation)
            if not is_loss(equation.name):  # whose terms without the variable may have been left out
                insort(self._by_name[equation.name], equation, key=lambda each: each.formula.place)
        defined = set(self._by_name)
        for equation in (each for each in self._abbreviations() if each.name not in defined):
            insort(self._by_name[equation.name], equation, key=lambda each: each.formula.place)
        self._mixes = speaks_of_mixing(outline)

    def is_entrywise(self, name: str) -> bool:
        """Whether nothing in the notes lets an entry of it depend on other entries, in any spelling."""
        letters = {each.partition("_")[0].lower() for each, found in self._by_name.items() if found}
        return not self._mixes and name.partition("_")[0].lower() not in letters

    def _unapplied_loss(self, equation: Equation) -> Equation | None:
        """`L(w | y)` has a name of its own, but it is what `L` alone stands for."""
        letter, *rest = row_of(equation.head)
        if len(rest) != 1 or not rest[0].is_fence("()") or letter.scripts or "_given_" not in equation.name:
            return None
        names = self._survey.names(excerpt(equation.formula, [letter]))
        is_whole = names and is_loss(names[0]) and names[0] != "E"
        return replace(equation, name=names[0], written_as=equation.name) if is_whole else None

    def _abbreviations(self) -> Iterator[Equation]:
        """They name a part of a formula, and count only where no equation gives the name a meaning."""
        sums = with_denominator(self._formulas) if "Sigma" in self._seen else ()
        for formula in (*sums, *under_braces(self._formulas)):
            for chain in (each for each in chains_of(formula) if len(each.sides) == 2):
                head, body = chain.sides
                if (name := self._name(formula, head)) in self._seen:
                    yield Equation(
                        formula, chain, head, body, name, member_of(head, name), self._survey, False, True
                    )

    def _substituted(self) -> Iterator[Equation]:
        """`da/dz = d(z^2)/dz` says what `a` is, if no formula before it or near it does."""
        for formula in (each for each in self._formulas if each.passage):
            for chain in chains_of(formula):
                for left, right in pairwise(chain.sides):
                    if right.relation != "=" or not (found := substitution(left, right)):
                        continue
                    head, body = found
                    name = self._name(formula, head)
                    first = self._by_name.get(name, [])[:1]
                    is_new = all(each.formula.place > formula.place + _FURTHER for each in first)
                    is_lone = unapplied(row_of(body)) == row_of(body) and self._name(formula, body)
                    if name and is_new and not (is_lone or is_probability(head)):
                        yield Equation(formula, chain, head, body, name, member_of(head, name), self._survey)

    def _renamed_losses(self) -> dict[str, list[Equation]]:
        """A loss that is only differentiated is the one that is only defined."""
        unused = {name for name in self._by_name.keys() - self._sloped.keys() if is_loss(name)}
        found = sorted(
            (each for name in unused for each in self._by_name[name] if not each.has_derivative),
            key=lambda each: each.formula.place,
        )
        if len({each.name for each in found}) != 1:
            return {}
        return {
            name: [
                replace(each, name=name, written_as=each.name, called_with=self._sloped[name])
                for each in found
            ]
            for name in self._sloped.keys() - self._by_name.keys()
            if is_loss(name) and not any(name in each.reads for each in found)
        }

    def within(self, unit: Unit) -> list[Equation]:
        return [each for display in unit.displays for each in self._by_place.get(display.place, ())]

    def before(self, equation: Equation) -> list[Equation]:
        """Those that gave its name a lasting meaning, the nearest first."""
        earlier = self._around(equation.name, equation.formula.place)[0]
        here = self._by_place[equation.formula.place]
        above = takewhile(lambda each: each is not equation, here)
        earlier = [each for each in above if each.name == equation.name][::-1] + earlier
        fitting = (each for each in earlier if each.member in ("", equation.member) or not equation.member)
        return [each for each in fitting if not each.is_example and (equation.member or not each.member)]

    def leads_to(self, equation: Equation) -> bool:
        """Whether the text since the last display has an equation for its name."""
        places = (each.formula.place for each in self.before(equation)[:1])
        between = (self._formulas[place : equation.formula.place] for place in places)
        return any(run and not any(each.passage for each in run) for run in between)

    def near(self, name: str, unit: Unit) -> list[Equation]:
        """Those outside the unit, the likeliest first: in its `where` clause, earlier, and next."""
        first, last = unit.displays[0], unit.displays[-1]
        earlier, later = self._around(name, first.place)
        later = [each for each in later if last.place < each.formula.place]
        clause = last.passage.line.qualifiers if last.passage else ()
        own = [each for each in later if each.formula.text in clause]
        end = self._section_end(last, _LATER if earlier else _FURTHER)
        rest = (
            each for each in later if each.formula.place <= end and each not in own and not each.is_derived
        )
        return [*own, *earlier, *rest]

    def _section_end(self, display: Written, reach: int) -> int:
        """The place of the last formula that is near, and before the next heading as far as can be told."""
        end, heading = display.place, display.passage and display.passage.heading
        for each in self._formulas[end + 1 : end + 1 + reach]:
            if each.passage and each.passage.heading != heading:
                return end
            end = each.place if each.passage else end
        return max(end, display.place + _LATER)

    def _around(self, name: str, place: int) -> tuple[list[Equation], list[Equation]]:
        every = self._by_name.get(name, [])
        at = bisect_left(every, place, key=lambda each: each.formula.place)
        earlier, later = every[max(at - _EARLIER, 0) : at][::-1], every[at : at + _EARLIER]
        if at > _EARLIER:
            earlier.append(every[0])
        return [each for each in earlier if not each.is_update], [e for e in later if not e.is_update]

    def _posed(self, formula: Written, chain: LatexChain) -> Sequence[str]:
        """The names of an equation that is to be solved. One with a derivative on its left only computes."""
        sides = chain.sides
        is_slope = differentiates(sides[0].pieces) or is_derivative(sides[0])
        computes = is_slope and all(spelled(side.pieces) != "0" for side in sides)
        if computes or len(sides) < 2:
            return ()
        return self._survey.names(excerpt(formula, (piece for side in sides for piece in side.pieces)))

    def _equations(self, formula: Written, chain: LatexChain, posed: Sequence[str]) -> Iterator[Equation]:
        line = formula.passage.line if formula.passage else None
        said = chain.is_stipulated or bool(line and (line.is_qualifier or cue(line.prose[0]) == "naming"))
        for name, head, body in self._pairs(formula, chain):
            is_naming = said or ":=" in (head.relation, body.relation)
            is_derived = not is_naming and (name in posed or chain.joint is not None)
            is_condition = (not line or name in _INDICES) and all(map(is_bare_letter, (head, body)))
            is_condition |= not line and is_point(head, body)
            is_range = has(row_of(body), [","])
            is_set = [piece.is_fence(r"\{\}") for piece in row_of(body)] == [True]
            is_cut_off = has(row_of(body)[-1:], symbols.SIGNS)
            if not (is_condition or is_range or is_set or is_cut_off):
                member = member_of(head, name)
                first = chain.sides[0]
                log = logarithm_of(first) if head == under_logarithm(first) else ()
                yield Equation(
                    formula, chain, head, body, name, member, self._survey, is_derived, is_naming, log
                )

    def _pairs(self, formula: Written, chain: LatexChain) -> Iterator[tuple[str, LatexSide, LatexSide]]:
        """Each lone name with the side that it equals. `a = b = …` defines `b` too, if that is new."""
        first, *later = chain.sides
        if later and later[0].mark and later[0].mark.symbol == r"\mapsto":  # `x \mapsto f(x) = …`
            first, *later = replace(later[0], mark=None), *later[1:]
        if bound := self._bound(formula, chain):
            yield bound, chain.sides[-1], chain.sides[-2]
        sides = [first, *takewhile(lambda side: side.relation in _EQUALS, later)]
        if len(sides) < 2 or sides[0].mark or chain.joint == "quoted":
            return
        if name := self._name(formula, sides[0]):
            yield name, sides[0], sides[1]
            if sides[2:] and (second := self._name(formula, sides[1])):
                members = ("", member_of(sides[1], second))
                if not any(each.member in members for each in self._by_name.get(second, ())):
                    yield second, sides[1], sides[2]
            return
        if head := under_logarithm(sides[0]):
            # The rules of probability say what `log p(x)` is.
            if (name := self._name(formula, head)) and not is_probability(head):
                yield name, head, sides[1]
                return
        elif (head := objective(sides[0])) and (name := self._name(formula, head)):
            # Without the variable, the other side would be the least value.
            if not objective(sides[1]) and letters_of(head) & letters_of(sides[1]):
                yield name, head, sides[1]
            return
        # A known name at the end of a calculation is its result.
        computes = differentiates(sides[0].pieces)
        for at in range(1, 2 if computes else len(sides)):
            if name := self._name(formula, sides[at]):
                is_result = (computes or at > 1 or name == "I" or not formula.passage) and name in self._seen
                if not is_result or sides[at].relation == ":=":
                    yield name, sides[at], sides[at - 1]
                return

    def _bound(self, formula: Written, chain: LatexChain) -> str:
        r"""The name that ends `\log p(x) \ge … = L`, unless it has a formula already."""
        relations = [side.relation for side in chain.sides[1:]]
        if not (relations[1:] and relations[-1] in _EQUALS and {"<=", ">="}.intersection(relations)):
            return ""
        name, head = self._name(formula, chain.sides[-1]), under_logarithm(chain.sides[0])
        is_new = name not in self._by_name and head is not None and is_probability(head)
        return name if is_new or relations[-1] == ":=" else ""

    def _name(self, formula: Written, side: LatexSide) -> str:
        """The name that the side is an entry, a member or a value of, if any."""
        row = unapplied(row_of(side))
        if len(row) == 1 and row[0].is_fence("()") and row[0].script("_"):
            row = row[0].content
        lettered = row[:-1] if row[1:] and row[-1].is_digit else row  # as in `z1`
        if not row or not all(piece.is_letter or piece.kind == "word" for piece in lettered):
            return ""
        if any(a.scripts or b.gap > Gap.NONE and a.symbol != r"\Delta" for a, b in pairwise(row)):
            return ""
        names = self._survey.names(excerpt(formula, side.pieces))
        letters = "".join(piece.text for piece in row).replace("\\", "").replace(" ", "").lower()
        is_whole = names and names[0].replace("_", "").lower().startswith(letters.removeprefix("var"))
        return names[0] if is_whole and not is_operated_on(row[-1].scripts, names[0]) else ""
