"""Matches a pattern, whose `variables` stand for indices, up to the order of terms and factors.

The pattern `x[k] * y[k+1]` matches `y[i] * x[i-1]`, with k bound to `i - 1`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from derivcheck.prove.algebra.polynomials import Atom, Index, Monomial, Number, Poly
from derivcheck.prove.facts.case import Binding, Case

Item = TypeVar("Item")
Factor = tuple[Atom, Number]


@dataclass(slots=True)
class Matcher:
    """A variable's value may mention only the `visible` indices, so that none escapes its binder."""

    case: Case
    variables: frozenset[Index]
    visible: frozenset[Index]

    def poly(self, pattern: Poly, target: Poly, binding: Binding) -> Iterator[Binding]:
        if pattern.free.isdisjoint(self.variables):
            if pattern == target:
                yield binding
        elif (variable := (pattern - pattern.offset).index) in self.variables:
            assert variable is not None
            value = target - pattern.offset
            if binding.get(variable, value) == value and value.free <= self.visible:
                yield {**binding, variable: value}
        elif len(pattern.terms) == len(target.terms):
            pairs = self.some(list(pattern.terms.items()), list(target.terms.items()), self._term, binding)
            yield from (found for found, _ in pairs)

    def _term(
        self, pattern: tuple[Monomial, Number], target: tuple[Monomial, Number], binding: Binding
    ) -> Iterator[Binding]:
        if pattern[1] == target[1]:
            yield from self.monomial(pattern[0], target[0], binding)

    def monomial(self, pattern: Monomial, target: Monomial, binding: Binding) -> Iterator[Binding]:
        if len(pattern) == len(target):
            yield from (found for found, _ in self.some(pattern, target, self.factor, binding))

    def factor(self, pattern: Factor, target: Factor, binding: Binding) -> Iterator[Binding]:
        if pattern[1] == target[1]:
            yield from self.atom(pattern[0], target[0], binding)

    def atom(self, pattern: Atom, target: Atom, binding: Binding) -> Iterator[Binding]:
        if pattern in self.variables or pattern.free.isdisjoint(self.variables):
            yield from self.poly(pattern.poly, target.poly, binding)
        elif type(pattern) is type(target) and (pattern.head, len(pattern.bound)) == (
            target.head,
            len(target.bound),
        ):
            ours, theirs = ((*(index.poly for index in a.bound), *a.args) for a in (pattern, target))
            if len(ours) == len(theirs):
                yield from self._each(ours, theirs, binding)

    def _each(self, patterns: Sequence[Poly], targets: Sequence[Poly], binding: Binding) -> Iterator[Binding]:
        if not patterns:
            yield binding
            return
        for found in self.poly(patterns[0], targets[0], binding):
            yield from self._each(patterns[1:], targets[1:], found)

    def some(
        self,
        patterns: Sequence[Item],
        targets: Sequence[Item],
        match: Callable[[Item, Item, Binding], Iterator[Binding]],
        binding: Binding,
    ) -> Iterator[tuple[Binding, Sequence[Item]]]:
        """Give each pattern a target of its own; also yields the targets that are left."""
        if not patterns:
            yield binding, targets
            return
        for place, target in enumerate(targets):
            for found in match(patterns[0], target, binding):
                self.case.spend()
                yield from self.some(patterns[1:], [*targets[:place], *targets[place + 1 :]], match, found)
