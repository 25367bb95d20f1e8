"""Applies equations, as rewriting rules, to atoms and to parts of sums.

Under `sum(p) = 1`, the double sum of `p[i] * x[j]` becomes `sum(x)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derivcheck.prove.algebra.atoms import Sum
from derivcheck.prove.algebra.polynomials import Atom, Index, Indices, Monomial, Poly, is_natural, term
from derivcheck.prove.facts.case import Binding, Case, Rule, memoised
from derivcheck.prove.facts.matching import Factor, Matcher
from derivcheck.prove.facts.signs import within

MAX_REPEATS = 8


def flattened(case: Case, indices: Indices, monomial: Monomial, *avoid: Atom) -> tuple[Indices, Poly]:
    """The sum over `indices`, with one of the sums among its factors merged into it."""
    for atom, power in monomial:
        if isinstance(atom, Sum) and is_natural(power):
            rest = term((*monomial, (atom, -1)))
            inner, (body,) = case.opened(atom, rest, *indices, *avoid)
            return indices + inner, rest * body
    return indices, Poly({monomial: 1})


def as_pattern(case: Case, monomial: Monomial, *avoid: Atom) -> tuple[Indices, Monomial] | None:
    """A monomial as one sum of one product."""
    summed: Indices = ()
    while True:
        indices, body = flattened(case, summed, monomial, *avoid)
        if indices == summed:
            return summed, monomial
        if list(body.terms.values()) != [1]:
            return None
        summed, (monomial,) = indices, body.terms


def components(indices: Sequence[Index], monomial: Monomial) -> list[tuple[Indices, Monomial]]:
    """The parts that share none of the indices."""
    groups: list[frozenset[Index]] = []
    for atom in (*indices, *(atom for atom, _ in monomial)):
        if own := atom.free.intersection(indices):
            touching = [group for group in groups if group & own]
            groups = [group for group in groups if group not in touching] + [own.union(*touching)]
    return [
        (tuple(i for i in indices if i in group), tuple(f for f in monomial if f[0].free & group))
        for group in groups
    ]


def _factors(monomial: Monomial) -> list[Factor]:
    single = [
        [(atom, 1)] * int(e) if is_natural(e) and e <= MAX_REPEATS else [(atom, e)] for atom, e in monomial
    ]
    return [factor for factors in single for factor in factors]


def matches(
    case: Case, rule: Rule, indices: Indices, monomial: Monomial, in_range: bool = True
) -> Iterator[tuple[Binding, Indices, Poly]]:
    """Each way in which the rule's left side is a factor: the binding, and the indices and factors left."""
    heads = {(type(atom), atom.head) for atom, _ in monomial}
    if any((type(atom), atom.head) not in heads and not isinstance(atom, Index) for atom, _ in rule.pattern):
        return
    variables = frozenset(rule.indices + rule.summed)
    constants = (Poly({rule.pattern: 1}).free | rule.value.free) - variables
    matcher = Matcher(case, variables, Poly({monomial: 1}).free)
    for binding, others in matcher.some(_factors(rule.pattern), _factors(monomial), matcher.factor, {}):
        consumed = {binding[index].index if index in binding else None for index in rule.summed}
        remaining = tuple(index for index in indices if index not in consumed)
        if (
            len(remaining) + len(rule.summed) != len(indices)
            or not (rule.value.free & variables) <= binding.keys()
        ):
            continue
        rest = term(others)
        outside: list[Poly | Atom] = [
            rest,
            *(binding[index] for index in rule.indices if index in binding),
            *remaining,
        ]
        if not constants.isdisjoint(consumed) or any(not part.free.isdisjoint(consumed) for part in outside):
            continue
        ranges = (
            (binding[i].atoms[0].args, tuple(case.substitute(e, binding) for e in i.args))
            for i in rule.summed
        )
        if all(found == wanted for found, wanted in ranges) and (
            not in_range or within(case, rule.indices, binding)
        ):
            yield binding, remaining, rest


@memoised
def _current(case: Case, value: Poly) -> Poly:
    return case.rewrite(value)


def applied(case: Case, rules: list[Rule], indices: Indices, monomial: Monomial) -> Poly | None:
    """The sum over `indices` of the monomial, by the first rule that fits."""
    for rule in rules:
        for binding, remaining, rest in matches(case, rule, indices, monomial):
            case.use(rule.source)
            return case.total(remaining, rest * _current(case, case.substitute(rule.value, binding)))
    return None


def by_rules(case: Case, atom: Atom) -> Poly:
    """The atom, or what the assumptions make it."""
    result = applied(case, case.rules, (), ((atom, 1),)) if case.rules else None
    return atom.poly if result is None else result
