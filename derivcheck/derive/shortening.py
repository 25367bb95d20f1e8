"""Replaces a part by something shorter that has the same values, once the judge agrees.

This is what uses the assumptions (`sum(t)` is 1), and finds names for whole matrix products.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations_with_replacement, islice
from operator import mul

from derivcheck.derive.products import add_exponents
from derivcheck.derive.summands import ZERO, Summand, factored_sum, size
from derivcheck.elaborate.scope import Scope
from derivcheck.hints import building as b
from derivcheck.hints.trials import Statement, Trials
from derivcheck.syntax.tree import Binary, Call, Name, Node, Subscript, Transpose, walk
from derivcheck.text import InputError

MAX_PARTS = 60  # that are searched for one expression
MAX_ATOMS = 24
MAX_GUESSES = 3
MIN_SAVING = 3  # characters, or else `S * y` would replace `exp(a)`

Values = tuple[float, ...]


class Shortener:
    def __init__(self, scope: Scope, names: Sequence[str]) -> None:
        self.scope, self.names = scope, [Name(name) for name in names]
        self._known: dict[Node, Node] = {}

    def __call__(self, node: Node) -> Node:
        if node not in self._known and len(self._known) < MAX_PARTS and isinstance(node, Binary | Call):
            self._known[node] = node
            with suppress(InputError):
                self._known[node] = self._search(node)
        return self._known.get(node, node)

    def _search(self, node: Node) -> Node:
        is_array = bool(self.scope.lower(node).rank)
        statement = Statement(self.scope, "=", node, node, None)
        trials = Trials(statement)
        if not (wanted := tuple(trials.measure(node))):
            return node
        atoms = ((atom, tuple(trials.measure(atom))) for atom in self._atoms(node))
        comparable = ((atom, values) for atom, values in atoms if len(values) == len(wanted))
        known = list(islice(comparable, MAX_ATOMS))
        guesses = sorted(dict.fromkeys(self._guesses(wanted, known, is_array)), key=size)
        for guess in guesses[:MAX_GUESSES]:
            margin = MIN_SAVING if isinstance(node, Call) and isinstance(guess, Binary) else 0
            if size(guess) + margin < size(node) and trials.proves(statement.with_side("right", guess)):
                return guess
        return node

    def _atoms(self, node: Node) -> Iterator[Node]:
        """The defined names, their entries at the subscripts that the node has, and its own small parts."""
        parts = [
            part for part in walk(node) if isinstance(part, Name | Call | Subscript) and part is not node
        ]
        places = dict.fromkeys(part.indices for part in parts if isinstance(part, Subscript))
        entries = (Subscript(name, indices) for indices in places for name in self.names)
        shape = self.scope.lower(node).shape
        for atom in dict.fromkeys((*self.names, *sorted(parts, key=size), *entries)):
            with suppress(InputError):
                value = self.scope.lower(atom)
                if not value.rank or value.shape == shape:
                    yield atom
                elif value.rank <= 2 and value.T.shape == shape:
                    yield Transpose(atom)

    def _guesses(self, wanted: Values, atoms: list[tuple[Node, Values]], is_array: bool) -> Iterator[Node]:
        """Sums of at most two products of at most two atoms."""
        if not any(wanted):
            yield ZERO
        table: dict[Values, Summand] = {}
        for (one, these), (other, those) in combinations_with_replacement(
            [(b.ONE, (1.0,) * len(wanted)), *atoms], 2
        ):
            powers = add_exponents(*({atom: Fraction(1)} for atom in (one, other) if atom != b.ONE))
            arrays = {
                atom: power for atom, power in powers.items() if is_array and self.scope.lower(atom).rank
            }
            scalars = {atom: power for atom, power in powers.items() if atom not in arrays}
            for sign in (1, -1):
                values = tuple(sign * value for value in map(mul, these, those))
                table.setdefault(values, Summand(Fraction(sign), scalars, arrays))
        rounded = {_rounded(values): term for values, term in reversed(table.items())}
        if found := rounded.get(_rounded(wanted)):
            yield found.tree
        for values, term in table.items():
            found = rounded.get(_rounded([a - c for a, c in zip(wanted, values, strict=True)]))
            if found and (total := factored_sum([term, found], lambda node: node)).weight:
                yield total.tree


def _rounded(values: Sequence[float]) -> Values:
    return tuple(float(f"{value:.7g}") for value in values)
