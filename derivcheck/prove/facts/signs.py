"""The signs that a polynomial can have, from its terms, its factors, and linear reasoning over the facts.

Each answer is a superset of the truth wherever the polynomial is defined and its indices are in range.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import reduce
from math import inf, lcm, prod

from derivcheck import terms
from derivcheck.prove.algebra.atoms import (
    Apply,
    Argmax,
    Call,
    Delta,
    Entry,
    Exp,
    Guard,
    Inf,
    Log,
    Pi,
    Positive,
    Step,
    Sum,
    Zero,
)
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    Index,
    Indices,
    Monomial,
    Number,
    Poly,
    add,
    constant,
    has_integer_monomials,
    is_integer,
    size_of,
)
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.facts.case import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Binding,
    Case,
    Fact,
    memoised,
)
from derivcheck.prove.facts.matching import Matcher
from derivcheck.terms.linear import bounds
from derivcheck.terms.measures import ProbabilityFunction

# Polynomials with the signs that they are taken to have.
Given = tuple[tuple[Poly, int], ...]
GUARD_SIGNS: dict[type[Guard], int] = {Delta: ZERO, Step: NONNEGATIVE, Zero: ZERO, Positive: POSITIVE}
MAX_BRANCHING_GUARDS, MAX_UNKNOWNS, MAX_LOGARITHM_WEIGHT = 4, 40, 100


def sign_of_number(value: Number) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def flipped(signs: int) -> int:
    return signs & ZERO | (signs & POSITIVE) >> 2 | (signs & NEGATIVE) << 2


def times(left: int, right: int) -> int:
    zero = (left | right) & ZERO
    return zero | (right if left & POSITIVE else 0) | (flipped(right) if left & NEGATIVE else 0)


def plus(left: int, right: int) -> int:
    either = (left | right) & NONZERO
    return ANY if either == NONZERO else either | left & right & ZERO


def raised(signs: int, exponent: Number) -> int:
    if exponent.denominator > 1 or exponent % 2 == 0:
        signs = signs & ZERO | POSITIVE * bool(signs & NONZERO)
    return (signs & NONZERO or NONZERO) if exponent < 0 else signs


def cleared(poly: Poly) -> Poly:
    """A positive multiple with integer coefficients."""
    return poly * lcm(*[weight.denominator for weight in poly.terms.values()])


def is_finite(poly: Poly) -> bool:
    return all(not isinstance(atom, Inf) for atom in poly.atoms)


def holds(case: Case, poly: Poly, signs: int) -> bool:
    return not sign(case, poly) & ~signs


def within(case: Case, indices: Indices, binding: Binding) -> bool:
    """Whether each index's value is in its range; one with no value must have some."""
    for index in indices:
        low, high = (case.substitute(end, binding) for end in index.args)
        if index not in binding and not (low.free | high.free).isdisjoint(set(indices).difference(binding)):
            return False
        value = binding.get(index)
        if value is not None and not index.is_real and not is_integer(value):
            return False
        gaps = [high - low] if value is None else [value - low, high - value]
        # The ends of an integral are left out: its body need not be defined there.
        if not all(
            holds(case, gap, POSITIVE if index.is_real else NONNEGATIVE) for gap in gaps if is_finite(gap)
        ):
            return False
    return True


def sign(case: Case, poly: Poly, given: Given = ()) -> int:
    if not poly.atoms:
        return sign_of_number(poly.offset)
    if (signs := case.signs.get((poly, given))) is None:
        case.spend(1 + len(poly.terms))
        case.signs[poly, given] = ANY  # A question that leads back to itself learns nothing.
        signs = case.signs[poly, given] = _sign(case, poly, given) or ANY
    return signs


def _sign(case: Case, poly: Poly, given: Given) -> int:
    if infinite := [
        weight for m, weight in poly.terms.items() if m and isinstance(m[0][0], Inf) and len(m) == 1
    ]:
        return sign_of_number(infinite[0])
    if (atom := poly.atom) is not None:
        signs = case.sign_of_atom(atom)
    elif all(len(m) < 2 and all(isinstance(a, (Index, Entry)) and e == 1 for a, e in m) for m in poly.terms):
        signs = ANY  # Linear reasoning will see all that the terms say.
    else:
        parts = (times(sign_of_number(w), _sign_of_powers(case, m, given)) for m, w in poly.terms.items())
        signs = reduce(plus, parts)
    for finer in (_by_linear_reasoning, _by_branches, _by_factors, _by_monotonicity):
        if signs.bit_count() > 1:
            signs &= finer(case, poly, given)
    return signs


def _sign_of_powers(case: Case, monomial: Monomial, given: Given) -> int:
    return reduce(times, (raised(sign(case, atom.poly, given), e) for atom, e in monomial), POSITIVE)


def branches(case: Case, poly: Poly, guard: Atom) -> tuple[Poly, Poly]:
    """The polynomial where a top-level guard is 1, and where it is 0."""
    line = poly.slope(guard)
    assert line is not None
    return line[0] + line[1], line[1]


def _by_branches(case: Case, poly: Poly, given: Given) -> int:
    guards = [atom for atom in poly.atoms if isinstance(atom, Guard)]
    if poly.atom or not 0 < len(guards) <= MAX_BRANCHING_GUARDS:
        return ANY
    tested, signs = guards[0].argument, GUARD_SIGNS[type(guards[0])]
    possible = sign(case, tested, given)
    sides = zip(branches(case, poly, guards[0]), (signs & possible, ~signs & possible), strict=True)
    return reduce(int.__or__, (sign(case, part, (*given, (tested, side))) for part, side in sides if side), 0)


def _by_factors(case: Case, poly: Poly, given: Given) -> int:
    if len(poly.terms) == 1 or all(len(m) < 2 and all(e == 1 for _, e in m) for m in poly.terms):
        return ANY
    weight, factors = factorise(poly)
    found = (raised(sign(case, base, given), power) for base, power in factors.items())
    return reduce(times, found, sign_of_number(weight))


def _is_exponential(case: Case, poly: Poly) -> bool:
    """Whether its atoms are exponentials, with perhaps some positive entries."""
    others = [atom for atom in poly.atoms if not isinstance(atom, Exp)]
    return len(others) < len(poly.atoms) and all(
        isinstance(a, Entry) and holds(case, a.poly, POSITIVE) for a in others
    )


def _by_monotonicity(case: Case, poly: Poly, given: Given) -> int:
    """exp(a) - exp(b) has the sign of a - b, and log(9) - log(10) that of 9 - 10."""
    if len(poly.terms) == 2 and prod(poly.terms.values()) < 0 and _is_exponential(case, poly):
        parts = ((sign_of_number(w), case.build(Log, Poly({m: w}))) for m, w in poly.terms.items())
        return sign(case, add(part if signs == POSITIVE else -part for signs, part in parts), given)
    if not all(isinstance(atom, Log) and atom.argument.value for atom in poly.atoms):
        return ANY
    ratio = Fraction(1)
    for monomial, weight in cleared(poly).terms.items():
        if [power for _, power in monomial] != [1] or size_of(weight) > MAX_LOGARITHM_WEIGHT:
            return ANY
        ratio *= Fraction(size_of(monomial[0][0].args[0].offset)) ** int(weight)
    return sign_of_number(ratio - 1)


@memoised
def limits(case: Case, atom: Atom) -> Given:
    """What an atom's range or type says of it, beyond its sign."""
    own = atom.poly
    if isinstance(atom, (Index, Argmax)):
        low, high = atom.args if isinstance(atom, Index) else atom.bound[0].args
        signs = POSITIVE if isinstance(atom, Index) and atom.is_real else NONNEGATIVE
        return tuple((gap, signs) for gap in (own - low, high - own) if is_finite(gap))
    if isinstance(atom, Entry) and atom.symbol.domain == "integer" and not atom.symbol.clauses:
        symbol = atom.symbol
        args = atom.args[1:] if symbol.distribution else atom.args
        places = {axis.var: arg for axis, arg in zip(symbol.params + symbol.axes, args, strict=True)}
        ends = ((symbol.low, 1), (symbol.high, -1))
        return tuple(((own - case.translate(end, places)) * way, NONNEGATIVE) for end, way in ends if end)
    if isinstance(atom, Entry) and (law := atom.symbol.distribution) and law.name == "uniform":
        places = {axis.var: arg for axis, arg in zip(atom.symbol.params, atom.args[1:], strict=True)}
        low, high = (case.translate(end.body, places) for end in law.args)
        return (own - low, NONNEGATIVE), (high - own, NONNEGATIVE)
    if _is_fraction(atom) or (isinstance(atom, Entry) and atom.symbol.domain == "simplex"):
        return ((ONE - own, POSITIVE if _is_fraction(atom) else NONNEGATIVE),)
    if isinstance(atom, Guard) or (isinstance(atom, Apply) and atom.primitive.bound is terms.ONE):
        return ((ONE - own, NONNEGATIVE), (own + 1, NONNEGATIVE))
    if isinstance(atom, Pi):
        return ((own - Fraction(314, 100), POSITIVE), (constant(Fraction(315, 100)) - own, POSITIVE))
    return ()


def _instances(case: Case, fact: Fact, monomial: Monomial, visible: frozenset[Index]) -> Iterator[Poly]:
    """The fact, at each value of its indices for which it speaks of the monomial."""
    matcher = Matcher(case, frozenset(fact.indices), visible)
    for pattern in fact.poly.terms:
        for binding in matcher.monomial(pattern, monomial, {}):
            if _applies(case, fact, binding):
                yield case.substitute(fact.poly, binding)


def _is_instance(case: Case, fact: Fact, poly: Poly) -> bool:
    """For a fact with more indices than any one of its monomials."""
    matcher = Matcher(case, frozenset(fact.indices), poly.free)
    bindings = (binding for side in (poly, -poly) for binding in matcher.poly(fact.poly, side, {}))
    return any(_applies(case, fact, binding) for binding in bindings)


def _applies(case: Case, fact: Fact, binding: Binding) -> bool:
    needed = (fact.poly.free | fact.guard.free).intersection(fact.indices)
    in_range = needed.issubset(binding) and within(case, fact.indices, binding)
    return in_range and case.substitute(fact.guard, binding) == ONE


def _terms_of_sums(case: Case, poly: Poly) -> Iterator[Fact]:
    """A sum of terms that are at least 0 is at least each of them."""
    for atom in poly.atoms:
        if isinstance(atom, Sum) and len(poly.terms) > 1 and holds(case, atom.body, NONNEGATIVE):
            indices, (body,) = case.opened(atom, poly)
            yield Fact(atom.poly - body, NONNEGATIVE, indices, ONE)


def _is_fraction(atom: Atom) -> bool:
    """Whether it is strictly between 0 and 1, by its type."""
    if isinstance(atom, Call):
        return isinstance(atom.symbol, ProbabilityFunction) and not atom.order
    return isinstance(atom, Entry) and atom.symbol.domain == "probability"


def _relevant(case: Case, poly: Poly, given: Given) -> dict[tuple[Poly, int], str | None]:
    """What is known of the polynomial's monomials, and of those that this brings in; with its sources."""
    facts = [*case.facts, *_terms_of_sums(case, poly)]
    known: dict[tuple[Poly, int], str | None] = dict.fromkeys(given)
    for fact in facts:
        if fact.signs == NONZERO and len(fact.indices) > 1 and _is_instance(case, fact, poly):
            known[poly, NONZERO] = fact.source
    unknowns = [monomial for part in (poly, *(part for part, _ in given)) for monomial in part.terms]
    seen: set[Monomial] = {()}
    for monomial in unknowns:
        if monomial in seen or len(seen) > MAX_UNKNOWNS:
            continue
        seen.add(monomial)
        own = Poly({monomial: 1})
        found: dict[tuple[Poly, int], str | None] = dict.fromkeys(limits(case, own.atom) if own.atom else ())
        if not (own.atom and isinstance(own.atom, Index)):
            found[own, case.sign_of_atom(own.atom) if own.atom else _sign_of_powers(case, monomial, ())] = (
                None
            )
        if not own.atom and all(power > 0 and _is_fraction(atom) for atom, power in monomial):
            found[ONE - own, POSITIVE] = None
        for fact in facts:
            for instance in _instances(case, fact, monomial, own.free):
                found[instance, fact.signs] = fact.source
        unknowns += [other for part, _ in found for other in part.terms]
        known = found | known
    return known


def _by_linear_reasoning(case: Case, poly: Poly, given: Given) -> int:
    # Integers that differ by a constant share one answer.
    poly = cleared(poly)
    shift = poly.offset if has_integer_monomials(poly) else 0
    key = (poly - shift, given)
    if key not in case.bounds:
        known = _relevant(case, *key)
        case.spend(2 * len(known))
        unassumed = [item for item in known if not known[item]]
        sources = [source for source in known.values() if source and source not in case.attempt.used]
        case.bounds[key] = _bounds(key[0], known), sources and _bounds(key[0], unassumed), sources
    found, without, sources = case.bounds[key]
    signs = _signs_within(found, shift)
    if without and signs != _signs_within(without, shift):
        for source in sources:
            case.use(source)
    return signs


def _signs_within(limits: tuple[float, float, list[Number]], shift: Number) -> int:
    low, high, excluded = limits
    zero = low <= -shift <= high and -shift not in excluded
    return NEGATIVE * (low < -shift) | ZERO * zero | POSITIVE * (high > -shift)


def _bounds(poly: Poly, known: Iterable[tuple[Poly, int]]) -> tuple[float, float, list[Number]]:
    """Limits on an integer, and values that it cannot have. For a real, only their signs count."""
    integral, excluded = has_integer_monomials(poly), []
    rows: list[dict[Hashable, Number]] = []
    for part, signs in known:
        rows += _rows(part, signs, integral)
        if signs == NONZERO and part.atoms and (lead := next(iter(m for m in part.terms if m))) in poly.terms:
            gap = poly - part * (Fraction(poly.terms[lead]) / part.terms[lead])
            excluded += [] if gap.atoms else [gap.offset]
    if not rows:
        return -inf, inf, excluded
    low, high = bounds(rows if integral else [*rows, {"scale": 1, None: -1}], _row(poly, integral))
    while integral and (low in excluded or high in excluded):
        low, high = low + (low in excluded), high - (high in excluded)
    return low, high, excluded


def _row(poly: Poly, integral: bool) -> dict[Hashable, Number]:
    return {monomial or (None if integral else "scale"): weight for monomial, weight in poly.terms.items()}


def _rows(poly: Poly, signs: int, integral: bool) -> Iterator[dict[Hashable, Number]]:
    """A system over the reals is solved in integers, by scaling all of it by one unknown."""
    if signs in (NONZERO, ANY) or (integral and not has_integer_monomials(poly)):
        return
    for way, allowed in ((1, NONNEGATIVE), (-1, NONPOSITIVE)):
        if not signs & ~allowed:
            side, strict = cleared(poly * way), not signs & ZERO
            if strict and has_integer_monomials(side):
                side, strict = side - 1, False
            yield {**_row(side, integral), None: -1} if strict else _row(side, integral)


def without_known_factors(case: Case, poly: Poly) -> Poly:
    """A polynomial with the same sign everywhere, less the factors that never change theirs."""
    weight, factors = factorise(poly)
    result = constant(1 if weight > 0 else -1 if weight else 0)
    for base, power in factors.items():
        signs = raised(sign(case, base), power)
        if signs in (POSITIVE, NEGATIVE):
            result *= 1 if signs == POSITIVE else -1
        else:
            result *= base * base if power % 2 == 0 and not holds(case, base, NONNEGATIVE) else base
    return result
