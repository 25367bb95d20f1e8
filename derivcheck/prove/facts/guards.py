"""Conditions as polynomials that are 0 or 1, and values that are defined only under a condition.

`relu(x)` is `x * Positive(x)`, so that `relu(x) - relu(-x) = x` is plain algebra.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import gcd

from derivcheck.prove.algebra.atoms import (
    Apply,
    Argmax,
    Delta,
    Det,
    Group,
    Guard,
    Inverse,
    Log,
    Positive,
    Step,
    When,
    Zero,
)
from derivcheck.prove.algebra.canonical_order import leading
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Number,
    Poly,
    add,
    constant,
    deep_atoms,
    has_integer_monomials,
    is_integer,
    size_of,
    term,
)
from derivcheck.prove.algebra.rings import denominator, divide, factorise, monic, scaled
from derivcheck.prove.facts.case import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Case,
    Split,
    Undefined,
    memoised,
)
from derivcheck.prove.facts.signs import (
    GUARD_SIGNS,
    branches,
    cleared,
    flipped,
    holds,
    sign,
    without_known_factors,
)

# An integer inequality that misses this few points of a range is written with deltas.
NEAR = 3
MAX_LIFTED_GUARDS = 3


def is_safe(case: Case, poly: Poly) -> bool:
    """Whether it is shown to be defined for all values of its indices, whatever the guards say."""
    return all(_is_safe_power(case, *factor) for monomial in poly.terms for factor in monomial)


@memoised
def _is_safe_power(case: Case, atom: Atom, power: Number) -> bool:
    if not isinstance(atom, When) and not all(is_safe(case, arg) for arg in atom.args):
        return False
    return all(holds(case, poly, signs) for poly, signs in demands(case, atom, power))


def demands(case: Case, atom: Atom, power: Number) -> Iterator[tuple[Poly, int]]:
    """The signs that are enough for a power of an atom to have a value, where its arguments have."""
    needed = (NONZERO if power < 0 else ANY) & (NONNEGATIVE if power.denominator > 1 else ANY)
    if needed != ANY:
        yield atom.argument if isinstance(atom, Group) else atom.poly, needed
    match atom:
        case Log():
            yield atom.argument, NONZERO
        case Inverse():
            yield case.build(Det, atom.matrix), NONZERO
        case Argmax():
            yield atom.bound[0].high - atom.bound[0].low, NONNEGATIVE
        case Apply() if atom.primitive.domain == "no pole":
            yield atom.argument, POSITIVE


def split_on_a_guard(case: Case, *polys: Poly, deep: bool = False) -> None:
    """Ask for two cases, if there is a guard with no free index. Those on integers go first."""
    atoms = deep_atoms(*polys) if deep else (atom for poly in polys for atom in poly.atoms)
    guards = [atom for atom in atoms if isinstance(atom, Guard) and not atom.free]
    for guard in sorted(guards, key=lambda atom: (isinstance(atom, (Zero, Positive)), atom.depth)):
        if is_safe(case, guard.argument):
            raise Split(guard.argument, GUARD_SIGNS[type(guard)])


def decide(case: Case, poly: Poly, signs: int) -> bool | None:
    """Whether the sign is within `signs`, by cases if need be. None if that depends on a free index."""
    possible = sign(case, poly)
    if not possible & ~signs or not possible & signs:
        return bool(possible & signs)
    if poly.free or not is_safe(case, poly):
        return None
    raise Split(poly, signs)


def under(case: Case, guard: Poly, value: Callable[[], Poly]) -> Poly:
    """`value` where the guard is 1, and 0 elsewhere.

    What may be undefined elsewhere is sealed in a `When` atom, which is 0 there and cancels with nothing.
    """
    if not guard.atoms:
        return value() if guard else guard
    try:
        poly = value()
    except Undefined:
        split_on_a_guard(case, guard)
        raise
    parts = []
    for monomial, weight in poly.terms.items():
        risky = tuple(factor for factor in monomial if not _is_safe_power(case, *factor))
        if risky:
            split_on_a_guard(case, guard)
        sealed = case.atoms.make(When, guard, term(risky)).poly if risky else guard
        parts.append(term((factor for factor in monomial if factor not in risky), weight) * sealed)
    return add(parts)


def choose(case: Case, guard: Poly, then: Callable[[], Poly], otherwise: Callable[[], Poly]) -> Poly:
    result = under(case, guard, then) + under(case, ONE - guard, otherwise)
    for tie in guard.atoms:
        # Where the branches meet, it does not matter which is taken.
        if isinstance(tie, Zero) and (line := result.slope(tie)) and line[0]:
            jump, gap = (scaled(part, denominator(part)) for part in (line[0], tie.argument))
            result = result if divide(jump, gap)[1] else line[1]
    return result


def lift(case: Case, poly: Poly, function: Callable[[Poly], Poly], every: bool = False) -> Poly | None:
    """f(g) as g f(1) + (1 - g) f(0), for `every` guard g, or else those that cannot be split on."""
    guards = [atom for atom in poly.atoms if isinstance(atom, Guard) and (atom.free or every)]
    if not 0 < len(guards) <= MAX_LIFTED_GUARDS:
        return None
    try:
        on, off = map(function, branches(case, poly, guards[0]))
    except Undefined:
        return None
    return off + guards[0].poly * (on - off) if is_safe(case, on) and is_safe(case, off) else None


@memoised
def compare(case: Case, poly: Poly, signs: int, ties: bool = True) -> Poly:
    """1 where the sign is within `signs`. Without `ties`, the value where it is 0 is left open."""
    possible = sign(case, poly) & (ANY if ties else NONZERO)
    if not possible & signs or not possible & ~signs:
        return ONE if possible & signs else NOTHING
    if (lifted := lift(case, poly, lambda part: compare(case, part, signs, ties), True)) is not None:
        return lifted
    if not has_integer_monomials(poly):
        poly = without_known_factors(case, poly)
        if not poly.atoms:
            return compare(case, poly, signs, ties)
        weight, factors = factorise(poly)
        if len(factors) > 1:
            return _by_factors(case, weight, factors, signs, ties)
    if poly.terms[leading(poly)] < 0:
        poly, signs, possible = -poly, flipped(signs), flipped(possible)
    if has_integer_monomials(poly):
        poly = cleared(poly)
        zero = _delta(case, poly) if possible & ZERO else NOTHING
        above = _step(case, poly - 1) if signs not in (ZERO, NONZERO) else NOTHING
    else:
        poly = monic(poly)[1]
        zero = case.atoms.make(Zero, poly).poly if possible & ZERO else NOTHING
        above = case.atoms.make(Positive, poly).poly if possible & POSITIVE else NOTHING
        above = above if possible & NEGATIVE else ONE - zero
    parts = {POSITIVE: above, ZERO: zero, NEGATIVE: ONE - above - zero}
    return add(part for own, part in parts.items() if own & signs)


def _by_factors(case: Case, weight: Number, factors: dict[Poly, Number], signs: int, ties: bool) -> Poly:
    way = constant(1 if weight > 0 else -1)
    for base, power in factors.items():
        own = compare(case, base, POSITIVE, ties) - compare(case, base, NEGATIVE, ties)
        way *= own * own if power % 2 == 0 else own
    half = Fraction(1, 2)
    parts = {POSITIVE: (way * way + way) * half, ZERO: ONE - way * way, NEGATIVE: (way * way - way) * half}
    return add(part for own, part in parts.items() if own & signs)


def _primitive(poly: Poly) -> Poly:
    return poly * Fraction(1, gcd(*(int(weight) for monomial, weight in poly.terms.items() if monomial)))


def _delta(case: Case, poly: Poly) -> Poly:
    poly = _primitive(poly)
    if poly.offset.denominator > 1 or holds(case, poly, NONZERO):
        return NOTHING
    return ONE if holds(case, poly, ZERO) else case.atoms.make(Delta, poly).poly


def _step(case: Case, poly: Poly) -> Poly:
    """1 where an integer is at least 0. Steps that differ by a constant differ by deltas."""
    poly = _primitive(poly)
    poly -= poly.offset % 1
    if holds(case, poly + NEAR, NONNEGATIVE):
        return ONE - add(_delta(case, poly + gap) for gap in range(1, NEAR + 1))
    if holds(case, poly - NEAR + 1, NONPOSITIVE):
        return add(_delta(case, poly - gap) for gap in range(NEAR))
    shift = int(poly.offset) if poly.free and size_of(poly.offset) <= NEAR else 0
    base = poly - shift
    gained = add(_delta(case, base + gap) for gap in range(1, shift + 1))
    lost = add(_delta(case, base - gap) for gap in range(-shift))
    return case.atoms.make(Step, base).poly + gained - lost


def between(case: Case, low: Poly, value: Poly, high: Poly) -> Poly:
    if (index := value.index) and index.args == (low, high) and is_integer(value):
        return ONE
    return compare(case, value - low, NONNEGATIVE) * compare(case, high - value, NONNEGATIVE)


def ramp(case: Case, poly: Poly) -> Poly:
    """The larger of it and 0."""
    return poly * compare(case, poly, POSITIVE, False)


def magnitude(case: Case, poly: Poly) -> Poly:
    return ramp(case, poly) * 2 - poly
