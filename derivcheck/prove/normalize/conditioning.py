"""The normal form of a conditional mean, and of a mean that holds one.

`E(X*Y | Y)` becomes `Y * E(X | Y)`: sums and what is known come out, so each atom holds one monomial.
Under a mean, one such atom opens: `E(Y * E(X | Y))` is `E(Y*X)`. Beside one that cannot, the other factors
close: `E(X * E(X | Y))` is `E(E(X | Y)^2)`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from derivcheck import terms
from derivcheck.prove.algebra.atoms import Array, Conditional, Entry
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    add,
    deep_atoms,
    in_and_out,
    partition,
    term,
    without,
)
from derivcheck.prove.facts.case import NONNEGATIVE, Case, Environment
from derivcheck.prove.facts.rewriting import by_rules, flattened
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.dependence import Given, apart, by_member, mean, means_in, regressed, solved
from derivcheck.prove.normalize.probability import OUTCOME, may_multiply, weight_of
from derivcheck.prove.symbolic.known import with_known


def _is_part(case: Case, variable: Entry, given: Poly) -> bool:
    """Whether it is what is given, or one of its entries."""
    if not isinstance(array := given.atom, Array):
        return given == variable.poly
    indices, (body,) = case.opened(array, variable)
    if not isinstance(entry := body.atom, Entry) or entry.symbol is not variable.symbol:
        return False
    places = {own.index: place for own, place in zip(entry.args, variable.args, strict=True)}
    if not all(index in places for index in indices):
        return False
    binding = {index: places[index] for index in indices}
    gaps = (gap for index, place in binding.items() for gap in (place - index.low, index.high - place))
    inside = all(gap.free.isdisjoint(indices) and holds(case, gap, NONNEGATIVE) for gap in gaps)
    return inside and case.substitute(body, binding) == variable.poly


def _is_known(case: Case, poly: Poly, outcome: Index, given: Given) -> bool:
    """Whether it is a function of what is given, which is read at the same outcome."""
    if outcome not in poly.free or poly in given:
        return True

    def is_known(atom: Atom) -> bool:
        if isinstance(atom, Entry) and outcome.poly in atom.args[:1]:
            is_picked = atom.poly in given or _are_known(case, atom.args[1:], outcome, given)
            return is_picked and any(_is_part(case, atom, each) for each in given)
        parts = case.opened(atom, *given)[1] if atom.bound else atom.args
        ends = (end for index in atom.bound for end in index.args)
        return atom is not outcome and all(_is_known(case, part, outcome, given) for part in (*parts, *ends))

    return all(outcome not in atom.free or is_known(atom) for atom in poly.atoms)


def _present(case: Case, outcome: Index, given: Given, values: Given) -> Poly | None:
    """The outcome at which the values are read, unless others have been put in their place."""
    entries = (atom for atom in deep_atoms(*values) if isinstance(atom, Entry) and atom.symbol.distribution)
    for place in dict.fromkeys(entry.args[0] for entry in entries if entry.args[0].free <= _free(values)):
        if tuple(case.substitute(each, {outcome: place}) for each in given) == values:
            return place
    return None


def _free(polys: Iterable[Poly]) -> frozenset[Index]:
    return frozenset().union(*(poly.free for poly in polys))


def conditional(case: Case, outcome: Index, body: Poly, *parts: Poly) -> Poly:
    """The mean of the body over the outcomes at which the first half of the parts equal the second."""
    given, values = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    case.rests_on("conditioning")
    pairs = {each: value for each, value in zip(given, values, strict=True) if outcome in each.free}
    if not pairs:
        return mean(case, outcome, body)
    given = tuple(sorted(pairs, key=repr))
    values = tuple(pairs[each] for each in given)
    present = _present(case, outcome, given, values)

    def of(poly: Poly) -> Poly:
        if present is not None and poly in given:
            return pairs[poly]
        return add(of_monomial(monomial) * weight for monomial, weight in poly.terms.items())

    def times(free: Poly, rest: Poly) -> Poly | None:
        """Of a product whose first factor is independent of all else."""
        means = mean(case, outcome, free), of(rest)
        left = (atom for atom in deep_atoms(means[1]) if isinstance(atom, Conditional))
        plain = (mean(case, atom.bound[0], atom.body) for atom in left)
        return means[0] * means[1] if means[0] or may_multiply(rest, means[1], *plain) else None

    def of_monomial(monomial: Monomial) -> Poly:
        case.spend()
        own, outside = in_and_out(monomial, outcome)
        if outside or not own:
            return term(outside) * of_monomial(own) if own else term(outside)
        if present is not None:
            known, rest = _sorted_out(case, own, outcome, given)
            if known:
                return case.substitute(term(known), {outcome: present}) * of_monomial(rest)
        indices, summand = flattened(case, (), own, outcome, *_free((*given, *values)))
        if indices and not any(outcome in index.free for index in indices):
            return case.total(indices, of(summand))
        if (simpler := _smoothed(case, outcome, own, given)) is not None:
            return of(simpler)
        if (parts := apart(case, outcome, own, given)) and (value := times(*map(term, parts))) is not None:
            return value
        if (split := by_member(case, outcome, own, given)) is not None:
            same, joined, factor, others = split
            if (value := times(factor, others)) is not None:
                return same * of(joined) + (ONE - same) * value
        if (shifted := regressed(case, outcome, own, given, values)) is not None:
            return mean(case, outcome, shifted)
        # Under a mean, the tower rule would not see that the value is known.
        if present is not None and not present.free and (line := solved(case, outcome, own, given, values)):
            return of(line)
        return by_rules(case, case.bind(Conditional, (outcome,), term(own), *given, *values))

    return of(body)


def present_in(case: Case, atom: Conditional) -> Poly | None:
    (inner,), args = case.opened(atom)
    return _present(case, inner, args[1 : 1 + len(atom.values)], atom.values)


def _given_at(case: Case, atom: Conditional, outcome: Index) -> Given | None:
    """What it is conditioned on, if that is read at this outcome."""
    return atom.values if present_in(case, atom) == outcome.poly else None


def conditions(case: Case, poly: Poly, outcome: Index) -> Iterator[tuple[Conditional, Given]]:
    for atom in deep_atoms(poly):
        if isinstance(atom, Conditional) and _free(atom.values) <= poly.free:
            given = _given_at(case, atom, outcome) if outcome in atom.free else None
            yield from [(atom, given)] if given else ()


def _moved(case: Case, outcome: Index, *polys: Poly) -> tuple[Index, Given]:
    """Another outcome, and the polynomials there."""
    inner = case.index(outcome.low, outcome.high, outcome, *polys)
    return inner, tuple(case.substitute(each, {outcome: inner.poly}) for each in polys)


def closed(case: Case, outcome: Index, body: Poly, given: Given) -> Poly:
    """The conditional mean of the body, at the outcome at which both are read."""
    inner, moved = _moved(case, outcome, body, *given)
    return conditional(case, inner, *moved, *given)


def tower(case: Case, indices: Indices, monomial: Monomial) -> Poly | None:
    """Rewrites one mean of a sum by the tower rule."""
    for outcome, own, rest in means_in(indices, monomial):
        if (smooth := _smoothed(case, outcome, own)) is not None:
            return case.total(indices, term(rest) * smooth * weight_of(case, outcome))
    return None


def translated(case: Case, term: terms.Conditional, env: Environment) -> Poly:
    def of(body: terms.Term) -> Poly:
        (outcome,), inner = case.bound((OUTCOME,), env)
        parts = [case.translate(part, inner) for part in (body, *term.given)]
        return conditional(case, outcome, *parts, *(case.translate(part, env) for part in term.given))

    def value(atom: Atom) -> Poly | None:
        if not (isinstance(atom, Entry) and (array := known.get(atom.symbol))):
            return None
        places = (case.rewrite(place, value) for place in atom.args)
        return case.translate(
            array.body, {**env, **{a.var: p for a, p in zip(array.axes, places, strict=True)}}
        )

    body, known = with_known(case.definitions, term)
    if body is not term.body:
        short = of(body)
        left = [atom for atom in deep_atoms(short) if isinstance(atom, Conditional)]
        # Under a mean, the tower rule would not see that an opened name is known.
        holds_known = any(
            isinstance(a, Entry) and a.symbol in known for a in deep_atoms(*(c.poly for c in left))
        )
        if not (left and (holds_known or OUTCOME.var in env)):
            return case.rewrite(short, value)
    return of(term.body)


def _smoothed(case: Case, outcome: Index, monomial: Monomial, outer: Given = ()) -> Poly | None:
    """By the tower rule, a product with the same mean, also given `outer`."""
    found = list(conditions(case, term(monomial), outcome))
    for atom, given in found:
        rest = without(monomial, atom)
        is_alone = (atom, 1) in monomial and all(
            other is atom or not _are_known(case, given, outcome, theirs) for other, theirs in found
        )
        if is_alone and atom not in deep_atoms(rest) and _are_known(case, (rest, *outer), outcome, given):
            (inner,), (body, *_) = case.opened(atom, outcome)
            return rest * case.substitute(body, {inner: outcome.poly})
    own = list(dict.fromkeys(given for _, given in found))
    for given in own if len(own) == 1 else () if own else _assumed(case, outcome):
        known, unknown = _sorted_out(case, monomial, outcome, given)
        if unknown and _are_known(case, outer, outcome, given) and set(outer) != set(given):
            if own:
                return term(known) * closed(case, outcome, term(unknown), given)
            inner, moved = _moved(case, outcome, term(unknown), *given)
            value = by_rules(case, case.bind(Conditional, (inner,), *moved, *given))
            if not any(isinstance(atom, Conditional) for atom in deep_atoms(value)):
                case.rests_on("conditioning")
                return term(known) * value
    return None


def _sorted_out(case: Case, monomial: Monomial, outcome: Index, given: Given) -> tuple[Monomial, Monomial]:
    """The factors that are known, and the others."""
    return partition(monomial, lambda atom: _is_known(case, atom.poly, outcome, given))


def _are_known(case: Case, polys: Sequence[Poly], outcome: Index, given: Given) -> bool:
    return all(_is_known(case, poly, outcome, given) for poly in polys)


def _assumed(case: Case, outcome: Index) -> Iterator[Given]:
    """What assumptions such as `E(noise | X) = 0` are conditioned on."""
    for rule in case.rules:
        for atom, _ in rule.pattern:
            if isinstance(atom, Conditional) and len(places := _free(atom.values)) == 1:
                (place,) = places
                if (given := _given_at(case, atom, place)) is not None:
                    yield tuple(case.substitute(each, {place: outcome.poly}) for each in given)
