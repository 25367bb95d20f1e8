r"""Finds the probabilities in some rows, what is summed, integrated and drawn, and the letters outside them.

In `\int p(x | z) f(z) \, dz`, `p(x | z)` is a law, `z` is integrated, and it stands once more as an argument.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import BARS, BRACKETS, Law, name_of
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Integral
from derivcheck.syntax.latex.parser import NORM
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in, has, spelled, split_at

PROBABILITIES = ("p", "P", "Pr")
_ONE_HOT = ("z", "t", "y")
_DATA = ("x", "X", "y", "Y", "D")
_FUNCTIONS = ("log", "ln", "exp")
_SLOPES = (r"\nabla", r"\partial")
_TRANSPOSES = ("T", r"\top")
_MOMENTS = ("Var", "var", "Cov", "cov")


class Unfit(Exception):
    """The probabilities cannot be read as those of outcomes."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


def rows_in(rows: Iterable[Pieces]) -> Iterator[Pieces]:
    """They, and all that stand in their brackets, fractions and scripts."""
    for row in rows:
        yield row
        yield from (part for piece in everything_in(row) if piece.kind != "word" for part in piece.parts)


def laws_in(rows: Iterable[Pieces]) -> list[Law]:
    """All the names with brackets in them."""
    return [law for row in rows_in(rows) for at in range(len(row)) if (law := events.law_at(row, at))]


@dataclass(frozen=True)
class Place:
    """`is_drawn`: in a mean that names its distribution. `is_averaged`: in one that does not."""

    is_drawn: bool = False
    is_averaged: bool = False
    is_bound: bool = False
    is_argument: bool = False
    is_called: bool = False
    sums: frozenset[str] = frozenset()  # the indices of those in whose summand it is a factor


@dataclass
class Usage:
    rows: Sequence[Pieces]
    laws: list[Law] = field(default_factory=list)
    drawn: list[tuple[Sequence[Pieces], Law]] = field(default_factory=list)
    events: list[Pieces] = field(default_factory=list)  # of entropies and conditional means
    summed: list[Pieces] = field(default_factory=list)
    integrated: list[Pieces] = field(default_factory=list)
    indices: dict[str, set[str]] = field(default_factory=dict)  # with their ranges
    means: list[Piece] = field(default_factory=list)  # the heads of those that name no distribution
    functionals: list[Pieces] = field(default_factory=list)  # as `L(\theta, q)`
    loose: list[tuple[Piece, Place]] = field(default_factory=list)
    operators: list[Piece] = field(default_factory=list)  # the letters of divergences and entropies
    listed: set[str] = field(default_factory=set)  # the `z` of `\sum_k p(z_k)`
    calls: dict[int, Pieces] = field(default_factory=dict)  # how each law is written, by its identity
    classes: dict[str, int] = field(default_factory=dict)  # how many values of it are numbered
    implied: list[Law] = field(default_factory=list)  # those of means whose subscript has only outcomes
    halves: set[frozenset[str]] = field(default_factory=set)  # of runs such as `x_{0:T}`
    weights: list[tuple[Pieces, frozenset[str]]] = field(default_factory=list)  # events, with `Place.sums`
    chains: dict[int, int] = field(default_factory=dict)  # the one that each law is in, by its identity
    divergences: list[tuple[Law, Law]] = field(default_factory=list)
    unnamed: list[tuple[Piece, tuple[str, ...]]] = field(default_factory=list)  # means, with their outcomes
    abbreviations: list[tuple[Pieces, Law]] = field(default_factory=list)  # what stands for a written law
    has_entropy: bool = False

    @cached_property
    def letters(self) -> set[str]:
        """Those of distributions."""
        return _distribution_letters(self.rows)

    @cached_property
    def pieces(self) -> list[Piece]:
        return [piece for row in self.rows for piece in everything_in(row)]

    @cached_property
    def differentiates(self) -> bool:
        return any(piece.symbol in _SLOPES for piece in self.pieces)

    @cached_property
    def has_transpose(self) -> bool:
        return any(each.text == "^" and spelled(each.content) in _TRANSPOSES for each in self.pieces)

    @cached_property
    def has_vectors(self) -> bool:
        return self.has_transpose or any(piece.is_fence(NORM) for piece in self.pieces)

    @cached_property
    def has_only_scores(self) -> bool:
        """Whether only probabilities and lone names are differentiated, so no other dependence matters."""

        def is_score(operand: Pieces) -> bool:
            operand = operand[function_at(operand, 0) :] if operand else ()
            law = events.law_at(operand, 0) if operand else None
            is_lone = len(operand) == 1 + bool(law) and bool(name_of(operand[:1]))
            return is_lone or law is not None and stem(law.head) in self.letters

        operands = (
            row[at + 1 :] for row in rows_in(self.rows) for at in range(len(row)) if row[at].symbol in _SLOPES
        )
        return self.differentiates and all(map(is_score, operands))

    @property
    def count(self) -> int:
        return len(self.laws) + len(self.events) + len(self.means) + len(self.integrated) + len(self.unnamed)

    def parts(self, cell: Pieces) -> list[Pieces]:
        """The variable of an event, and its value if it has one."""
        if event := events.negated(cell):
            return [event]
        found = events.enumerated(cell)
        return list(found) if found and name_of(found[0]) in self.listed else split_at(cell, "=")

    def split_runs(self) -> None:
        """`x_{0:T}` is `x_0` and `x_{1:T}`, where those are written too."""
        written = {name_of(cell): cell for law in self.laws for cell in (*law.own, *law.given)}

        def split(cell: Pieces) -> list[Pieces]:
            for pair in (pair for pair in events.halves(name_of(cell)) if written.keys() >= set(pair)):
                self.halves.add(frozenset(pair))
                return [written[name] for name in pair]
            return [cell]

        for cells in (
            cells for law in self.laws for cells in (law.own, law.given) if isinstance(cells, list)
        ):
            cells[:] = [part for cell in cells for part in split(cell)]

    def take_listed(self) -> None:
        """A sum of the probabilities of `z_k` runs over values, unless other events have the index too."""
        written = [cell for law in self.laws for cell in ((law.head,), *law.own, *law.given)]
        bound = set(map(name_of, (*self.summed, *self.integrated)))
        for cell, sums in self.weights:
            found = events.enumerated(cell)
            if found and (index := stem(found[1][0])) in sums and name_of(cell) not in bound:
                holders = {stem(each[0]) for each in written if index in events.indices_in(each[:1])}
                if len(holders) == 1 and (not cell[1:] or stem(cell[0]) in _ONE_HOT):
                    self.listed.add(name_of(found[0]))

    def take_classes(self) -> None:
        """`C_1` and `C_2` are the values of `C` if each has a prior and a likelihood, and they never meet."""
        written = [
            [
                [found for cell in side if (found := events.enumerated(cell)) and found[1][0].is_digit]
                for side in (law.own, law.given)
            ]
            for law in self.laws
        ]
        is_added = any(piece.symbol == "+" for piece in self.pieces)
        for name in {name_of(variable) for sides in written for side in sides for variable, _ in side}:
            own, given = (
                [
                    [spelled(value) for variable, value in sides[at] if name_of(variable) == name]
                    for sides in written
                ]
                for at in (0, 1)
            )
            values = sorted({value for each in (*own, *given) for value in each})
            is_apart = all(len(a + b) <= 1 for a, b in zip(own, given, strict=True))
            is_mixture = values[1:] and all([value] in own and [value] in given for value in values)
            is_counted = values == list("123456789"[: len(values)]) and (name[0].isupper() or name == "omega")
            if is_added and is_apart and is_mixture and is_counted and name not in self.listed:
                self.listed.add(name)
                self.classes[name] = len(values)

    def take(self, row: Pieces, place: Place) -> None:
        at, reach = 0, place
        while at < len(row):
            piece = row[at]
            if piece.symbol in symbols.SIGNS and at:
                reach = replace(reach, is_drawn=place.is_drawn, sums=place.sums)
            if piece.symbol in events.INTEGRALS:
                at = self._integral(row, at, reach)
            elif piece.symbol in (r"\sum", r"\prod"):
                index = self._reduction(piece)
                sums = reach.sums | {index} if piece.symbol == r"\sum" else frozenset[str]()
                reach, at = replace(reach, is_bound=True, sums=sums), at + 1
            elif length := function_at(row, at):
                reach, at = replace(reach, sums=frozenset()), at + length
            elif events.is_mean(piece) and self._is_drawn(row, at):
                self._draws(piece)
                inside = replace(reach, is_drawn=True)
                if _is_called(row, at) and row[at + 1].text != "()":
                    self.take(row[at + 1 : at + 2], inside)
                    at += 2
                else:
                    reach, at = inside, at + 1
            else:
                at = self._factor(row, at, reach)

    def _integral(self, row: Pieces, at: int, place: Place) -> int:
        if (found := events.integral(row, at)) is None:
            raise Unfit
        self.integrated += found[1]
        self.take(found[0], replace(place, is_bound=True))
        return found[2]

    def _reduction(self, operator: Piece) -> str:
        lower, upper = operator.script("_"), operator.script("^")
        if lower is None or not lower.content:
            raise Unfit
        cells = events.summed(operator)
        if cells and all(map(name_of, cells)):
            self.summed += cells
            return name_of(cells[0])
        index, *start = split_at(lower.content, "=")
        ends = f"{spelled(start[0])}..{spelled(upper.content)}" if start and upper else ""
        self.indices.setdefault(name := name_of(index) or stem(lower.content[0]), set()).add(ends)
        return name

    def _is_drawn(self, row: Pieces, at: int) -> bool:
        """Whether the mean here names its distribution, or holds probabilities and so must have one."""
        if _is_conditional(row, at):
            return False
        if row[at].script("_"):
            return True
        inner = laws_in([row[at + 1].content] if _is_called(row, at) else [])
        return any(stem(law.head) in self.letters for law in inner)

    def _draws(self, mean: Piece) -> None:
        if (lower := mean.script("_")) is None:
            self.unnamed.append((mean, ()))
            return
        found = events.draws(lower.content)
        match found:
            case [([cell], Law(head, ()))] if (name_of(cell), stem(head)) == (
                "tau",
                "pi",
            ) and not self._writes("pi"):
                self.unnamed.append((mean, ("tau",)))  # the trajectories that the policy leads to
                return
        if not (found and all(stem(law.head) in self.letters for _, law in found)):
            self.implied.append(events.under_p(lower))
            found = [((), self.implied[-1])]
        self.drawn += found
        self.laws += [law for _, law in found]

    def _writes(self, letter: str) -> bool:
        return any(stem(law.head) == letter for law in laws_in(self.rows))

    def name_means(self) -> None:
        """A mean that names no distribution is under `q`, or else under the only one that is written."""
        for mean, outcomes in self.unnamed:
            written = [law for law in self.laws if law.own and outcomes in ((), tuple(map(name_of, law.own)))]
            written = [law for law in written if stem(law.head) == "q"] or written
            require(len({law.call for law in written}) == 1)
            # Beside `p(y | x)`, the mean may be over `x` too.
            are_parameters = all(cell and cell[0].symbol in symbols.GREEK for cell in written[0].given)
            require(are_parameters or stem(written[0].head) == "q")
            self.drawn.append(((), written[0]))
            self.abbreviations.append(((mean,), written[0]))

    def name_posteriors(self) -> None:
        r"""The lone `p` of `KL(q \| p)` is the one probability of the outcomes of `q` that is written."""
        for own, other in self.divergences:
            drawn = {tuple(map(name_of, law.own)) for law in self.laws if law.own and law.head == own.head}
            alike = [law for law in self.laws if law.own and law.head == other.head]
            fitting = [law for law in alike if {tuple(map(name_of, law.own))} == drawn]
            if not other.own and len({law.call for law in fitting}) == 1 < len({law.call for law in alike}):
                self.laws = [law for law in self.laws if law is not other]
                self.abbreviations.append(((other.head,), fitting[0]))

    def _factor(self, row: Pieces, at: int, place: Place) -> int:
        piece, law = row[at], events.law_at(row, at) if _is_called(row, at) else None
        if found := events.divergence(row, at):
            self.drawn.append(((), found[0]))
            self.laws += found[:2]
            self.divergences.append(found[:2])
            self.operators += row[at : found[2]]
            return found[2] + 1
        if law is None:
            self._loose(piece, place)
            return at + 1
        letter, content = stem(piece), row[at + 1].content
        if letter in self.letters:
            require(law.own and not place.is_averaged)
            self.laws.append(law)
            self.calls[id(law)] = piece, row[at + 1].but(scripts=())
            self.weights += [(cell, place.sums) for cell in law.own]
        elif events.is_mean(piece) or letter in _MOMENTS or (letter, piece.font) == ("V", "blackboard"):
            body, *given = split_at(content, *BARS)
            self.means.append(piece)
            self.events += [cell for part in given for cell in events.cells(part)]
            self.take(body, replace(place, is_averaged=True))
        elif letter in ("H", "I") and not piece.scripts and self._information(letter, content):
            self.operators.append(piece)
        else:
            self._call(row[at : at + 2], place)
        self._exponent(row[at + 1], place)
        return at + 2

    def _information(self, letter: str, content: Pieces) -> bool:
        """Takes in `H(q)`, or `H(X, Y | Z)` and `I(X; Y)` of capitals."""
        written = [events.whole_law(cell) for cell in split_at(content, ",")]
        laws = [each for each in written if each and stem(each.head) in self.letters]
        if letter == "H" and len(laws) == len(written) <= 2:
            self.drawn.append(((), laws[0]))
            self.laws += laws
            return True
        cells = [cell for part in split_at(content, ";", *BARS) for cell in events.cells(part)]
        are_capitals = all(name_of(cell)[:1].isupper() and cell[0].font != "bold" for cell in cells)
        if fits := bool(cells) and are_capitals and has(content, [";"]) == (letter == "I"):
            self.events += cells
            self.has_entropy = True
        return fits

    def _call(self, call: Pieces, place: Place) -> None:
        head, fence = call
        cells = [cell for part in split_at(fence.content, ";", *BARS) for cell in events.cells(part)]
        if any(len(cell) == 1 and stem(cell[0]) in self.letters for cell in cells):
            self.functionals.append((head, fence.but(scripts=())))
            return
        is_function = fence.text == "()" or bool(cells[1:])
        self._loose(head, replace(place, is_called=is_function and all(len(cell) == 1 for cell in cells)))
        for cell in cells:
            self.take(cell, replace(place, is_argument=is_function and len(cell) == 1))

    def _loose(self, piece: Piece, place: Place) -> None:
        if piece.is_letter or piece.kind == "word":
            self.loose.append((piece, place))
            if piece.symbol == "e":
                self._exponent(piece, place)
        elif not isinstance(piece, Integral):
            for part in piece.parts:
                self.take(part, replace(place, is_argument=False))
            self._exponent(piece, place)

    def _exponent(self, piece: Piece, place: Place) -> None:
        if (upper := piece.script("^")) and spelled(upper.content) not in _TRANSPOSES:
            self.take(upper.content, replace(place, is_argument=False))


def function_at(row: Pieces, at: int) -> int:
    """The length of a `log`, `ln` or `exp`, with or without its backslash."""
    if stem(row[at]) in _FUNCTIONS:
        return 1
    return next((len(name) for name in _FUNCTIONS if spelled(row[at : at + len(name)]) == name), 0)


def _is_called(row: Pieces, at: int) -> bool:
    return bool(row[at + 1 :]) and row[at + 1].is_fence(*BRACKETS) and row[at + 1].gap < Gap.WIDE


def _is_conditional(row: Pieces, at: int) -> bool:
    return _is_called(row, at) and has(row[at + 1].content, BARS)


def _distribution_letters(rows: Sequence[Pieces]) -> set[str]:
    """`p`, what a mean or a divergence draws from, and `q`, `f` or `pi` if it has a bar or is scored."""
    found = set(PROBABILITIES)
    pieces = [piece for row in rows for piece in everything_in(row)]
    has_integral = any(piece.symbol == r"\int" or events.is_mean(piece) for piece in pieces)
    for row in rows_in(rows):
        for at, piece in enumerate(row):
            letter, lower = stem(piece), piece.script("_")
            if pair := events.divergence(row, at):
                found |= {stem(pair[0].head), stem(pair[1].head)}
            elif events.is_mean(piece) and lower and not _is_conditional(row, at):
                drawn = events.draws(lower.content) or ()
                found |= {stem(law.head) for cells, law in drawn if cells or law.own or stem(law.head) == "q"}
            elif letter == "L" and _is_conditional(row, at) and stem(row[at + 1].content[0]) in _DATA:
                found.add(letter)
            elif letter in ("q", "Q", "f", "pi") and (law := events.law_at(row, at)):
                is_objective = letter == "Q" and any(stem(cell[0]) == "theta" for cell in law.own if cell)
                is_written_so = law.given or law.head is not piece or letter in "qQ" and len(law.own) == 1
                is_scored = has_integral and at > 0 and stem(row[at - 1]) in _FUNCTIONS and len(law.own) == 1
                is_written_so = is_written_so or is_scored
                found |= {letter} if is_written_so and not is_objective else set()
    return found - {"N"}
