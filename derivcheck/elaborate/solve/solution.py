"""Writes the chosen candidates as ordinary declarations, with a new name for each size that is still free.

W(l=1..?): real[?(l), ?(l)]    becomes    W(l=1..m): real[n(l), n(l-1)]
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.elaborate.declarations.declaration import Declaration, UnknownSize, names_in, split_key
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.sizes import Evidence, SizeVariable, Unifier, resolved, variables_in
from derivcheck.elaborate.solve.candidates import Option
from derivcheck.syntax import plain
from derivcheck.terms import Term
from derivcheck.terms.integers import plus
from derivcheck.terms.linear import linear
from derivcheck.terms.show import show
from derivcheck.text import InputError, Text

_UNKNOWN = re.compile(r"(\b1\.\.)?\?(?:\(\w+\))?")
_FREE = Evidence("nothing joins it to another size")


class Solved(NamedTuple):
    """One line of `let`. `sizes` says why each `?` of its candidate has its value."""

    name: str
    key: str
    type: str
    evidence: Evidence
    sizes: tuple[Evidence, ...] = ()


class Misfit(NamedTuple):
    """A formula that fits no candidates, by its place in the input."""

    formula: int
    error: InputError


@dataclass(frozen=True)
class Solution:
    solved: tuple[Solved, ...]
    misfits: tuple[Misfit, ...]

    @property
    def let(self) -> dict[str, str]:
        return {each.key: each.type for each in self.solved}

    def added_to(self, scope: Scope) -> Scope:
        """Parses the declarations afresh, so that no size variable comes with them."""
        declarations = []
        for each in self.solved:
            key, kind = (plain.parse_expression(Text(text)) for text in (each.key, each.type))
            declarations.append(Declaration(each.name, kind, split_key(key)[1], inferred=each.evidence))
        return scope.declaring(declarations)


def written(chosen: Mapping[str, Option], unifier: Unifier, taken: Collection[str]) -> tuple[Solved, ...]:
    writer = _Writer(chosen, unifier, taken)
    lines = list(map(writer.line, chosen.values()))
    return *writer.new_sizes(), *lines


class _Writer:
    def __init__(self, chosen: Mapping[str, Option], unifier: Unifier, taken: Collection[str]) -> None:
        # An axis starts at 0 if a subscript does, along with all that must have its length.
        lowest: dict[Term, int] = {}
        for item in unifier.subscripts:
            if isinstance(item.low, t.Num) and item.axis.low is t.ONE:
                end = resolved(item.axis.high)
                lowest[end] = min(lowest.get(end, 1), int(item.low.value))
        unknowns = (unknown for option in chosen.values() for unknown in option.unknowns)
        ends = {unknown.variable: resolved(_term(unknown)) for unknown in unknowns}
        self._starts = {own: lowest.get(end, 1) for own, end in ends.items() if any(variables_in(end))}
        unifier.join_subscripts()
        letters = chain(("n", "m", "p", "q"), (f"n{number}" for number in count(1)))
        self._unused = (name for name in letters if name not in taken)
        self._free: dict[SizeVariable, Evidence] = {}
        self._ranges: dict[SizeVariable, list[tuple[int, Term]]] = {}  # over which a family of sizes is read

    def line(self, option: Option) -> Solved:
        unknowns = iter(option.unknowns)

        def size(found: re.Match[str]) -> str:
            unknown = next(unknowns)
            start, end = self._starts.get(unknown.variable, 1), self._end(unknown, option)
            return f"{start}..{end}" if found[1] or start != 1 else end

        candidate = option.candidate
        key, kind = (_UNKNOWN.sub(size, text) for text in (candidate.key(option.name), candidate.type))
        sizes = tuple(unknown.variable.evidence or _FREE for unknown in option.unknowns)
        return Solved(option.name, key, kind, option.evidence, sizes)

    def _end(self, unknown: UnknownSize, option: Option) -> str:
        end = resolved(_term(unknown))
        for part in t.walk(end):
            if isinstance(part, t.Ref) and isinstance(variable := part.symbol, SizeVariable):
                if variable not in self._free:
                    variable.name = next(self._unused)
                    where = (unknown.variable.evidence or option.evidence).where
                    self._free[variable] = Evidence(f"it is a size of `{option.name}`", where)
                if part.params:
                    self._ranges.setdefault(variable, []).append(self._range(part.params[0], option))
        return show(end)

    def _range(self, param: Term, option: Option) -> tuple[int, Term]:
        """The values that `l - 1` takes in the family `W(l=1..?)`."""
        shift, last = int(linear(param).get(None, 0)), option.unknowns[0]
        if last.args or not re.fullmatch(r"\w+=1\.\.\?", option.candidate.params):
            return min(shift, 0), t.Constant("inf")
        return self._starts.get(last.variable, 1) + shift, plus(resolved(_term(last)), shift)

    def new_sizes(self) -> Iterator[Solved]:
        for variable, evidence in self._free.items():
            key = variable.name
            if ranges := self._ranges.get(variable):
                highs = sorted((high for _, high in ranges), key=lambda high: linear(high).get(None, 0))
                comparable = len({frozenset(linear(high).keys() - {None}) for high in highs}) == 1
                key += f"(k={min(low for low, _ in ranges)}..{show(highs[-1]) if comparable else 'inf'})"
            yield Solved(variable.name, key, "size", evidence)


def _term(unknown: UnknownSize) -> Term:
    params = (t.Var(name) for arg in unknown.args for name in names_in(arg))
    return t.Ref(unknown.variable, tuple(params), ())
