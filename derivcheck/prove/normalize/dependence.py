"""What independence and joint normality say of a product, when something else is given.

With `X` independent of `Y` and `Z`, the factor `X` of `E(X*Z | Y)` stands apart, and has its plain mean.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derivcheck.prove.algebra.atoms import Array, Entry, Exp, is_entry_of
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    Index,
    Indices,
    Monomial,
    Poly,
    deep_atoms,
    in_and_out,
    is_natural,
    partition,
    product,
    term,
)
from derivcheck.prove.facts.case import NONNEGATIVE, NONZERO, ZERO, Case, Undefined
from derivcheck.prove.facts.guards import compare, under
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize import matrices
from derivcheck.prove.normalize.elementary import exp
from derivcheck.prove.normalize.normals import are_jointly_normal, member_of
from derivcheck.prove.normalize.probability import WEIGHT, weight_of
from derivcheck.terms.normals import joint_grounds

Given = tuple[Poly, ...]


def mean(case: Case, outcome: Index, body: Poly) -> Poly:
    return case.total([outcome], body * weight_of(case, outcome))


def means_in(indices: Indices, monomial: Monomial) -> Iterator[tuple[Index, Monomial, Monomial]]:
    """Each outcome that a sum averages over, with the factors that read it and the others."""
    for weight, power in monomial:
        if is_entry_of(weight, WEIGHT) and power == 1 and (outcome := weight.args[0].index) in indices:
            yield outcome, *in_and_out(tuple(each for each in monomial if each[0] is not weight), outcome)


def _variables(outcome: Poly, *polys: Poly) -> list[Entry]:
    entries = (atom for atom in deep_atoms(*polys) if isinstance(atom, Entry))
    return [each for each in entries if each.symbol.distribution and each.args[0] == outcome]


def apart(case: Case, outcome: Index, monomial: Monomial, given: Given) -> tuple[Monomial, Monomial] | None:
    """Factors that are independent of the others and of what is given, and those others."""

    def symbols(*polys: Poly) -> set[str]:
        return {each.symbol.name for each in _variables(outcome.poly, *polys)}

    seen = symbols(*given)
    for source, group in case.attempt.independent:
        if len(group) > 1 and symbols(term(monomial)) | seen <= {each.name for each in group}:
            tied = seen
            for _ in monomial:
                tied = tied.union(*(own for atom, _ in monomial if (own := symbols(atom.poly)) & tied))
            rest, free = partition(monomial, {a for a, _ in monomial if symbols(a.poly) & tied}.__contains__)
            if free:
                case.use(source)
                return free, rest
    return None


def _same_member(case: Case, variable: Entry, other: Entry) -> Poly:
    return product(
        compare(case, a - b, ZERO) for a, b in zip(member_of(variable), member_of(other), strict=True)
    )


def _ignores(case: Case, poly: Poly, variable: Entry, other: Entry | None) -> bool:
    """Whether it stays as it is when the variable's member is 0, given that this is not the `other`."""

    def zeroed(atom: Atom) -> Poly | None:
        if not (is_entry_of(atom, variable.symbol) and atom.args[0] == variable.args[0]):
            return None
        is_other = other is not None and member_of(atom) == member_of(other)
        return atom.poly if is_other else (ONE - _same_member(case, variable, atom)) * atom.poly

    names = {index.name for each in (variable, other or variable) for index in each.free}
    if any(index.name in names for atom in deep_atoms(poly) for index in atom.bound):
        return False
    try:
        return case.rewrite(poly, zeroed) == poly
    except Undefined:
        return False


def by_member(
    case: Case, outcome: Index, monomial: Monomial, given: Given
) -> tuple[Poly, Poly, Poly, Poly] | None:
    """Where factors are entries of one member of an independent family, which at most may be a given one.

    Gives the guard that it is, the monomial in that case, those factors, and the others.
    """
    variables = _variables(outcome.poly, term(monomial), *given)
    if any(outcome in place.free for each in variables for place in each.args[1:]):
        return None
    for atom, power in monomial:
        if not (isinstance(atom, Entry) and atom in variables and member_of(atom)):
            continue
        grounds = joint_grounds({each.symbol for each in variables}, [atom.symbol], case.attempt.independent)
        member = {
            each for each in variables if each.symbol is atom.symbol and member_of(each) == member_of(atom)
        }
        factor, rest = map(term, partition(monomial, member.__contains__))
        others = [each for each in variables if each.poly in given and each.symbol is atom.symbol]
        for other in (None, *others[: not atom.symbol.axes]) if grounds else ():
            if other is atom or not all(_ignores(case, each, atom, other) for each in (rest, *given)):
                continue
            for source in grounds or ():
                case.use(source)
            if other is None:
                return NOTHING, NOTHING, factor, rest
            return _same_member(case, atom, other), rest * term([(other, power)]), factor, rest
    return None


def solved(case: Case, outcome: Index, monomial: Monomial, given: Given, values: Given) -> Poly | None:
    """Given that `X + Y` is `v`, the last of its variables is `v - X`."""
    variable, (whole, *more), value = term(monomial).atom, given, values[0]
    if more or not isinstance(variable, Entry):
        return None
    if isinstance(array := whole.atom, Array):
        (index, *others), place = array.bound, variable.args[-1]
        gaps = place - index.low, index.high - place
        if others or not variable.symbol.axes or not all(holds(case, gap, NONNEGATIVE) for gap in gaps):
            return None
        whole, value = (matrices.entry_of(case, each, place) for each in (whole, value))
    slope, rest = whole.slope(variable) or (NOTHING, NOTHING)
    is_last = all(each.symbol.name < variable.symbol.name for each in _variables(outcome.poly, rest))
    if is_last and outcome not in slope.free and holds(case, slope, NONZERO):
        return (value - rest) * case.power(slope, -1)
    return None


def regressed(case: Case, outcome: Index, monomial: Monomial, given: Given, values: Given) -> Poly | None:
    """Given that `Y` is `y`, a jointly normal `X` is distributed as `X - Cov(X, Y) inv(Var(Y)) (Y - y)`."""
    linear = [atom.argument * power if isinstance(atom, Exp) else atom.poly for atom, power in monomial]
    if not all(isinstance(atom, Exp) or is_natural(power) for atom, power in monomial):
        return None
    avoid = [*linear, *given, *values]

    def fresh(array: Poly) -> tuple[Indices, Poly]:
        if not isinstance(array.atom, Array):
            return (), array
        indices, (body,) = case.opened(array.atom, *avoid)
        avoid.extend(index.poly for index in indices)
        return indices, body

    def covariance(x: Poly, y: Poly) -> Poly:
        return mean(case, outcome, x * y) - mean(case, outcome, x) * mean(case, outcome, y)

    # Each twice, for a row and a column of its covariance.
    copies = [fresh(each) for each in given for _ in range(2)]
    indices, entries = [own for own, _ in copies], [entry for _, entry in copies]
    if any(len(each) > 1 for each in indices) or not are_jointly_normal(case, outcome, *linear, *entries):
        return None
    for place, value in enumerate(values):
        row, column = indices[2 * place : 2 * place + 2]
        x, y, *later = entries
        spread = matrices.array(case, row + column, covariance(x, y)) if row else covariance(x, y)
        if row:
            if not holds(case, matrices.determinant(case, spread), NONZERO):
                return None
            gap = y - matrices.entry_of(case, value, column[0].poly)
            gain = case.total(column, matrices.inverse(case, spread, row[0].poly, column[0].poly) * gap)
        else:
            # With no variance it is a constant, and tells nothing.
            gain = under(case, compare(case, spread, NONZERO), partial(case.power, spread, -1)) * (y - value)
        linear, entries = (
            [each - case.total(row, covariance(each, x) * gain) for each in part] for part in (linear, later)
        )
    return product(
        exp(case, each) if isinstance(atom, Exp) else each ** int(power)
        for each, (atom, power) in zip(linear, monomial, strict=True)
    )
