r"""Tells outcomes from parameters, and gives each outcome its type.

In `\sum_z p(x, z | \theta)`, `z` is finite, `x` may be continuous, and `\theta` is a parameter.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.infer.probability.usage import Place, Usage, require
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled, split_at

MAX_OUTCOMES = 6
_WHOLE_RANGE = re.compile(r"[01]\.\.[A-Za-z]|0\.\.[A-Za-z]-1|0\.\.1")
_NOISE = ("epsilon", "varepsilon", "delta", "xi", "tau")
_CONSTANTS = ("a", "b", "c", "d", "e", "n", "m")
_COUNTS = ("C", "K", "N", "M")
# What could tell the numbers 1, 2, … from other values.
ORDERED = frozenset(("<", ">", "<=", ">=", r"\le", r"\ge", r"\sqrt", r"\max", r"\min", "||"))


def letter_of(name: str) -> str:
    return name.partition("_")[0]


def is_usual_parameter(piece: Piece) -> bool:
    return piece.symbol in symbols.GREEK and stem(piece) not in _NOISE or piece.symbol in ("w", "W")


def is_usual_constant(piece: Piece) -> bool:
    is_constant = is_usual_parameter(piece) or piece.symbol in _CONSTANTS or stem(piece) == "const"
    return is_constant and not piece.script("_")


class Outcomes:
    """`varied` are the names that something is differentiated or optimised by.

    With `all_given`, whatever follows a bar is an outcome.
    """

    def __init__(self, usage: Usage, varied: Collection[str], all_given: bool) -> None:
        self._all_given = all_given
        self._usage, self._varied = usage, {letter_of(name) for name in varied}
        self.cells: dict[str, Pieces] = {}
        self.aliases: dict[str, Pieces] = {}  # the `X` of `X = x`, by the name of the value
        self.ranges: dict[str, str] = {}
        self.values: dict[str, str] = {}  # the `k` of `Z = k` with its range, if nothing sums over it
        self.sizes: list[str] = []
        self._numbers: set[str] = set()
        laws, drawn = usage.laws, (cell for cells, _ in usage.drawn for cell in cells)
        own = [*(cell for law in laws for cell in law.own), *drawn, *usage.events, *usage.integrated]
        self._own = {name_of(cell) for cell in (*own, *usage.summed)}
        given = (cell for law in laws for cell in law.given if not self.is_parameter(cell))
        self._take([self._usage.parts(cell) for cell in (*own, *given)])
        negated = (events.negated(cell) for law in laws for cell in (*law.own, *law.given))
        self.ranges |= {name_of(event): "0..1" for event in negated if event}
        self._take_loose()
        require(0 < len(self.cells) <= MAX_OUTCOMES)
        self.indices = {*usage.indices, *map(name_of, usage.summed)} - self.cells.keys()
        self._require_apart()

    def is_parameter(self, cell: Pieces) -> bool:
        """Of a cell after a bar."""
        if self._all_given or not cell or name_of(cell) in self._own or split_at(cell, "=")[1:]:
            return False
        return is_usual_parameter(cell[0]) or letter_of(stem(cell[0])) in self._varied

    def name(self, cell: Pieces) -> str:
        """Of the outcome of an event."""
        variable, *value = self._usage.parts(cell)
        if value and name_of(value[0]) in self.aliases:
            return name_of(value[0])
        known = [name for name, alias in self.aliases.items() if name_of(alias) == name_of(variable)]
        require(not known[1:])
        return known[0] if known else name_of(variable)

    def _take(self, written: Sequence[Sequence[Pieces]]) -> None:
        require(all(name_of(parts[0]) and not parts[2:] for parts in written))
        values: dict[str, list[Pieces]] = {}
        for variable, value in (parts for parts in written if parts[1:]):
            values.setdefault(name_of(variable), []).append(value)
        for variable, value in (parts for parts in written if parts[1:]):
            self._take_value(variable, value, values[name_of(variable)])
        plain = {name_of(parts[0]): parts[0] for parts in written if not parts[1:]}
        summed = {name_of(cell) for cell in self._usage.summed}
        for name in summed & plain.keys():  # the `z` of `\sum_z p(x_i, z)` runs over the values of `z_i`
            match [other for other in plain if other.startswith(f"{name}_") and other not in summed]:
                case [other] if other.endswith(("_i", "_n")):
                    self.aliases.setdefault(other, plain[name])
        in_laws = {name_of(cell) for law in self._usage.laws for cell in (*law.own, *law.given)}
        for name, cell in plain.items():
            if name not in in_laws and name.lower() != name and name.lower() in in_laws:
                self.aliases.setdefault(name.lower(), cell)
        self.cells |= {name: cell for name, cell in plain.items() if self.name(cell) == name}
        for name in self.cells.keys() & self._usage.indices.keys():
            self.ranges[name] = self._range([name])

    def _take_value(self, variable: Pieces, value: Pieces, every: Sequence[Pieces]) -> None:
        name, names = name_of(variable), list(map(name_of, every))
        counted = [each for each in names if each in self._usage.indices]
        if name in self._usage.classes:
            require(all(spelled(each).isdecimal() for each in every))
            self.cells[name], self.ranges[name] = variable, f"1..{self._usage.classes[name]}"
        elif all(spelled(each) in ("0", "1") for each in every) and name not in self._usage.listed:
            self.cells[name], self.ranges[name] = variable, "0..1"
        elif name in self._usage.listed and not counted:
            require(all(len(each) == 1 for each in names))
            self.sizes += [size := f"{name}_count"]
            self.cells[name], self.ranges[name] = variable, f"1..{size}"
            self.values |= dict.fromkeys(names, self.ranges[name])
        elif counted and all(len(each) == 1 for each in names):
            self.cells[name], self.ranges[name] = variable, self._range(counted)
            self.values |= {each: self.ranges[name] for each in names if each not in counted}
        else:
            require(all(names) and name_of(self.aliases.setdefault(name_of(value), variable)) == name)
            self.cells[name_of(value)] = value

    def _range(self, indices: Sequence[str]) -> str:
        first, *others = {ends for index in indices for ends in self._usage.indices[index]}
        require(not others and _WHOLE_RANGE.fullmatch(first))
        return first

    def _take_loose(self) -> None:
        """What stands in a mean may vary with the outcomes, unless it is a usual constant."""
        for piece, place in self._usage.loose:
            whole = (piece,)
            cell = whole if name_of(whole) in self.cells else (_unraised(piece),)
            name = self.name(cell)
            if name not in self.cells and name.lower() in self.cells and place.is_averaged:
                self.aliases.setdefault(name := name.lower(), cell)
            if (
                name not in self.cells
                and (place.is_drawn or place.is_averaged)
                and not _is_fixed(piece, place)
            ):
                require(place.is_averaged and not place.is_drawn and name[:1].isupper())
                self.cells[name] = cell
            if name in self.cells:
                self._take_number(name, cell, place)
        letters = {letter_of(name) for name in self.cells}
        for piece, place in self._usage.loose:
            is_outcome = self.name((_unraised(piece),)) in self.cells or name_of((piece,)) in self.cells
            require(is_outcome or stem(piece) not in letters and stem(piece) not in self._usage.letters)
            require(
                is_outcome or events.indices_in((piece,)).isdisjoint(self.cells.keys() - self.ranges.keys())
            )
            require(not (is_outcome and place.is_called))

    def _take_number(self, name: str, cell: Pieces, place: Place) -> None:
        indices = {*self._usage.indices, *map(name_of, self._usage.summed)}
        require(events.indices_in(cell).isdisjoint(indices))
        # In `E[(X - x)^2]` the variable and its value are two things.
        require(not (name in self.aliases and place.is_averaged and name_of(cell) == name))
        if not place.is_argument:
            require(place.is_drawn or place.is_averaged or place.is_bound or self._usage.means)
            require(cell[0].font != "bold" and not self._usage.has_transpose)
            self._numbers.add(name)

    def _require_apart(self) -> None:
        """`x_t` is a part of `x` and of `x_{1:T}`, so it is not fixed in a mean over those."""
        usage = self._usage
        laws = (cell for cells, law in usage.drawn for cell in (cells or law.own))
        bound = {name_of(cell) for cell in (*usage.summed, *usage.integrated, *laws)}
        # A trajectory holds all the states and actions.
        require("tau" not in self.cells or all(letter_of(name) not in "saxur" for name in self.cells))
        is_open = any(not (cells or law.own) for cells, law in usage.drawn)
        for name in self.cells if is_open else bound & self.cells.keys():
            for other in self.cells.keys() - {name}:
                is_alike = letter_of(name).lower() == letter_of(other).lower()
                is_alike &= frozenset((name, other)) not in usage.halves
                require(not (is_alike and (_is_whole(name, other) or _is_whole(other, name))))

    def types(self) -> Iterator[tuple[str, str]]:
        usage = self._usage
        summed, integrated = ({self.name(cell) for cell in each} for each in (usage.summed, usage.integrated))
        is_discrete = usage.has_entropy or all(stem(law.head) in ("P", "Pr") for law in usage.laws)
        yield from ((name, "size") for name in dict.fromkeys(self.sizes))
        yield from self.values.items()
        for name in self.cells:
            is_finite = name in summed or name in self.ranges
            require(not (is_finite and name in integrated))
            if name in self.ranges:
                yield name, f"outcome {self.ranges[name]}"
            elif is_finite or is_discrete and name not in integrated | self._numbers and not usage.means:
                require(name not in self._numbers or ORDERED.isdisjoint(each.text for each in usage.pieces))
                yield name, "outcome"
            else:
                yield name, "outcome real"

    def signature(self, law: Law) -> tuple[tuple[str, ...], tuple[str, ...]]:
        given = (cell for cell in law.given if not self.is_parameter(cell))
        return tuple(map(self.name, law.own)), tuple(map(self.name, given))


def _is_whole(name: str, part: str) -> bool:
    is_bare = "_" not in name.removesuffix("_prime") and "_" in part.removesuffix("_prime")
    return (
        is_bare or any(word in name.split("_") for word in ("to", "before", "upto")) or name[1:7] == "_minus"
    )


def _unraised(piece: Piece) -> Piece:
    upper = piece.script("^")
    return piece.without(upper) if upper and spelled(upper.content).isdecimal() else piece


def _is_fixed(piece: Piece, place: Place) -> bool:
    """A function, or a usual constant. Where a mean names no distribution, any capital is random."""
    is_count = piece.symbol in _COUNTS and not (place.is_averaged or piece.script("_"))
    return place.is_called or is_count or is_usual_constant(piece)
