"""Adds a fact to a case. An equation becomes a rewriting rule where it can be solved for an atom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derivcheck.prove.algebra.atoms import (
    Call,
    Chain,
    Conditional,
    Det,
    Entry,
    Guard,
    Inverse,
    Prod,
    Sensitivity,
    Sum,
    is_member,
)
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    Poly,
    deep_atoms,
    has_integer_monomials,
    is_integer,
    product,
)
from derivcheck.prove.algebra.rings import factorise
from derivcheck.prove.facts.case import ANY, NONNEGATIVE, NONZERO, ZERO, Case, Fact, Rule, Split, Vacuous
from derivcheck.prove.facts.guards import is_safe, split_on_a_guard
from derivcheck.prove.facts.rewriting import as_pattern, matches
from derivcheck.prove.facts.signs import holds, limits, sign, without_known_factors
from derivcheck.prove.normalize.residuals import merged_sums
from derivcheck.prove.tactics.solving import gram_unknown, without_inverses
from derivcheck.terms import Symbol

# The atoms whose builders apply rules.
SOLVABLE = (Conditional, Entry, Call, Sensitivity, Chain, Prod, Sum, Inverse, Det)
# Types that tie entries together. What they say is lost if an entry is solved for.
TIED = ("simplex", "symmetric", "posdef", "orthogonal")
MAX_SPLIT_GUARDS = 3


def real_symbols(poly: Poly) -> list[Symbol]:
    named = (atom.symbol for atom in deep_atoms(poly) if isinstance(atom, (Entry, Call)))
    return [symbol for symbol in dict.fromkeys(named) if symbol.domain != "integer"]


def pin(case: Case, symbols: Iterable[Symbol]) -> None:
    """An unknown that is tied down twice ties down the rest of its equation."""
    for symbol in symbols:
        case.pinned.add(symbol)
        pin(case, case.unknowns.pop(symbol, ()))


def is_ground(fact: Fact) -> bool:
    return not fact.indices and fact.guard == ONE


def _without_idle_indices(case: Case, fact: Fact) -> Fact:
    used, indices = fact.poly.free | fact.guard.free, []
    for index in reversed(fact.indices):
        if index in used or not holds(case, index.high - index.low, NONNEGATIVE):
            used |= index.free
            indices.append(index)
    return replace(fact, indices=tuple(reversed(indices)))


def record(case: Case, fact: Fact, is_read: bool = False) -> None:
    """A fact that `is_read` from the claim, rather than derived, may ask for cases."""
    known = sign(case, fact.poly)
    if not known & ~fact.signs or not fact.guard:
        return
    fact = _without_idle_indices(case, replace(fact, signs=known & fact.signs))
    if not fact.signs:
        if is_ground(fact):
            case.use(fact.source)
            raise Vacuous
        return
    if is_read and is_ground(fact):
        _split(case, fact)
    case.facts += [fact, *_of_factors(case, fact)]
    case.forget_signs()
    if fact.signs == ZERO and fact.guard == ONE:
        _equate(case, fact)
    elif fact.signs & ZERO and not _is_plain_bound(fact.poly):
        # Weak inequalities can add up to an equation, and a domain can shrink to a point at one size.
        integers = (
            atom
            for atom in deep_atoms(fact.poly)
            if isinstance(atom, Entry) and atom.symbol.domain == "integer"
        )
        pin(case, real_symbols(fact.poly) if fact.source or (is_read and any(integers)) else ())
    if is_ground(fact) and has_integer_monomials(fact.poly):
        case.forget()
        _tighten(case)


def _is_plain_bound(poly: Poly) -> bool:
    return len(poly.atoms) == 1 and isinstance(poly.atoms[0], Entry) and poly.slope(poly.atoms[0]) is not None


def _split(case: Case, fact: Fact) -> None:
    """A fact with a guard in it, or a product that is 0, says more in two cases."""
    if sum(isinstance(atom, Guard) for atom in fact.poly.atoms) <= MAX_SPLIT_GUARDS:
        split_on_a_guard(case, fact.poly)
    factors = _vanishing_factors(case, fact.poly) if fact.signs == ZERO else []
    if len(factors) > 1 and is_safe(case, factors[0]):
        raise Split(factors[0], ZERO)


def _vanishing_factors(case: Case, poly: Poly) -> list[Poly]:
    return [
        base for base, power in factorise(poly)[1].items() if power > 0 and not holds(case, base, NONZERO)
    ]


def _of_factors(case: Case, fact: Fact) -> Iterator[Fact]:
    if has_integer_monomials(fact.poly) and all(len(monomial) < 2 for monomial in fact.poly.terms):
        return
    if fact.signs not in (ZERO, NONZERO):
        yield replace(fact, poly=without_known_factors(case, fact.poly))
    if not fact.signs & ZERO:
        for base in factorise(fact.poly)[1]:
            if (signs := sign(case, base)) & ZERO:
                yield replace(fact, poly=base, signs=signs & NONZERO)
            if isinstance(base.atom, Prod):
                indices, (factor,) = case.opened(base.atom, *fact.indices)
                yield replace(fact, poly=factor, signs=NONZERO, indices=(*fact.indices, *indices))


def _tighten(case: Case) -> None:
    """Integers that are squeezed together are equal, and `n != 1` may mean `n >= 2`."""
    for place, fact in enumerate(list(case.facts)):
        if is_ground(fact) and fact.signs != ZERO and has_integer_monomials(fact.poly):
            if not (signs := sign(case, fact.poly) & fact.signs):
                raise Vacuous
            if signs != fact.signs and signs != ZERO:
                case.facts[place] = replace(fact, signs=signs)
                case.forget_signs()
    integers = [a for a in case.atoms if isinstance(a, Entry) and a.symbol.domain == "integer"]
    gaps = [gap for atom in integers if not atom.free for gap, _ in limits(case, atom)]
    gaps += [fact.poly for fact in case.facts if is_ground(fact) and has_integer_monomials(fact.poly)]
    for gap in gaps:
        gap = case.rewrite(gap)
        if gap.atoms and holds(case, gap, ZERO) and all(gap != known.poly for known in case.equations):
            _equate(case, Fact(gap, ZERO, (), ONE))


def refresh(case: Case) -> None:
    """State each fact again, in the normal form that all of them together give."""
    case.forget()
    for fact in list(case.facts):
        indices = tuple(case.rewrite(index.poly).as_index() for index in fact.indices)
        if guard := case.rewrite(fact.guard):
            current = replace(fact, poly=case.rewrite(fact.poly), indices=indices, guard=guard)
            if current != fact:
                record(case, current)


def _equate(case: Case, fact: Fact) -> None:
    fact = replace(fact, poly=merged_sums(case, without_inverses(case, fact.poly, fact.indices)))
    case.equations.append(fact)
    if len(factors := _vanishing_factors(case, fact.poly)) == 1:
        fact = replace(fact, poly=product(factors))
    if (symbol := _symmetry(case, fact)) is not None:
        case.symmetric.add(symbol)
        case.use(fact.source)
        return refresh(case)
    if found := max(_orientations(case, fact), key=lambda choice: choice[0], default=None):
        _, atom, rule = found
        case.rules.append(rule)
        # What the type said of the atom now holds of its value.
        for poly, signs in (*limits(case, atom), (atom.poly, case.sign_of_atom(atom))):
            case.facts += [replace(fact, poly=poly, signs=signs, source=None)] if signs != ANY else []
    if not (found and _is_all_of_symbol(case, found[1], fact)):
        unknown = gram_unknown(case, fact)
        if unknown is None or unknown in case.pinned or unknown in case.attempt.bounded:
            pin(case, real_symbols(fact.poly))
        else:
            case.pinned.add(unknown)
            case.unknowns[unknown] = real_symbols(fact.poly)
    return refresh(case)


def _is_all_of_symbol(case: Case, atom: Atom, fact: Fact) -> bool:
    """Whether solving for the atom eliminates a symbol that may be any real, so the others stay free."""
    if not isinstance(atom, Entry) or atom.symbol.clauses or atom.symbol.distribution or atom.symbol.hidden:
        return False
    if atom.symbol in case.attempt.bounded or atom.symbol in case.pinned:
        return False
    axes, places = atom.symbol.params + atom.symbol.axes, [arg.index for arg in atom.args]
    if atom.symbol.domain not in ("real", "positive", "probability") or set(places) != set(fact.indices):
        return False
    env = {axis.var: arg for axis, arg in zip(axes, atom.args, strict=True)}
    ranges = (tuple(case.translate(end, env) for end in (axis.low, axis.high)) for axis in axes)
    whole = all(place and place.args == ends for place, ends in zip(places, ranges, strict=True))
    return whole and len(fact.indices) == len(axes)


def _symmetry(case: Case, fact: Fact) -> Symbol | None:
    """The matrix or family that the fact equates with its transpose, over all of its entries."""
    if len(fact.poly.atoms) != 2 or not isinstance(first := fact.poly.atoms[0], Entry):
        return None
    symbol, places = first.symbol, [index.poly for index in fact.indices]
    axes = symbol.params + symbol.axes
    if len(symbol.axes) != 2 or len(places) != len(axes) or symbol.distribution or symbol.clauses:
        return None
    env = {axis.var: place for axis, place in zip(axes, places, strict=True)}
    ranges = [tuple(case.translate(end, env) for end in (axis.low, axis.high)) for axis in axes]
    *member, row, column = places
    gap = case.atoms.entry(symbol, *places).poly - case.atoms.entry(symbol, *member, column, row).poly
    is_whole = ranges == [index.args for index in fact.indices] and ranges[-1] == ranges[-2]
    return symbol if is_whole and fact.poly in (gap, -gap) else None


def _orientations(case: Case, fact: Fact) -> Iterator[tuple[tuple[int, ...], Atom, Rule]]:
    """Each rule that the equation gives and that does not apply to its own result, with its merit."""
    integral = has_integer_monomials(fact.poly)
    for atom in fact.poly.atoms:
        line = fact.poly.slope(atom)
        if not isinstance(atom, SOLVABLE) or line is None or not fact.poly.free <= atom.free:
            continue
        counts = isinstance(atom, Entry) and atom.symbol.domain == "integer"
        if not holds(case, line[0], NONZERO) or (counts and not integral):
            continue
        value = -line[1] * case.power(line[0], -1)
        pattern = as_pattern(case, ((atom, 1),), *fact.indices)
        if pattern is None or (counts and not is_integer(value)):
            continue
        rule = Rule(fact.indices, *pattern, value, fact.source)
        if not _applies_within(case, rule, value):
            yield _merit(atom, line[0], rule), atom, rule


def _merit(atom: Atom, slope: Poly, rule: Rule) -> tuple[int, ...]:
    """Members of a recursion are solved for first, indices before sizes, and plain reals before others."""
    in_recursion = any(isinstance(a, Sensitivity) or is_member(a) for a, _ in rule.pattern)
    is_entry = isinstance(atom, Entry) and atom.symbol.domain not in TIED
    is_plain = (
        is_entry
        and isinstance(atom, Entry)
        and (atom.symbol.domain == "real" or atom.symbol.high is not None)
    )
    unshifted = in_recursion and not any(arg.offset for arg in atom.args)
    return (
        in_recursion,
        is_entry,
        unshifted,
        not slope.atoms,
        is_plain,
        len(rule.pattern),
        atom.depth,
        # In `e = A @ d + w`, other assumptions speak of the noise `w`, so it stays.
        -atom.serial if isinstance(atom, Entry) and atom.symbol.distribution else atom.serial,
    )


def _applies_within(case: Case, rule: Rule, poly: Poly) -> bool:
    bare = replace(rule, value=ONE)
    for atom in deep_atoms(poly):
        indices, monomial = as_pattern(case, ((atom, 1),)) or ((), ())
        if next(matches(case, bare, indices, monomial, in_range=False), None):
            return True
    return False
