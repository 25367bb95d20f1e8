"""Unfolds recursions, their sensitivities and ordered products, until both sides hold the same ones."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from derivcheck.prove.algebra.atoms import Chain, Entry, Prod, Sensitivity, Sum
from derivcheck.prove.algebra.canonical_order import poly_shape
from derivcheck.prove.algebra.polynomials import Atom, GiveUp, Index, Number, Poly, add, deep_atoms
from derivcheck.prove.facts.case import NONNEGATIVE, ZERO, Case
from derivcheck.prove.facts.guards import compare, is_safe
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize.matrices import entry_of, is_power
from derivcheck.prove.normalize.names import as_term, opened_name, time
from derivcheck.prove.normalize.products import peeled
from derivcheck.prove.normalize.residuals import simplified
from derivcheck.prove.symbolic import derivatives
from derivcheck.terms import Diff, Ref, Symbol, Var

WAYS = ("near", "backward", "forward", "member", "top", "bottom")
MAX_STEPS, MAX_SWEEPS = 24, 3


@dataclass(frozen=True)
class Move:
    """Atoms of one `line` differ by a known number of steps. Unfolding one lowers its `level`."""

    line: Hashable
    level: tuple[Number, int]
    value: Callable[[], Poly]


def _move(place: Poly, rank: int, group: Hashable, value: Callable[[], Poly]) -> Move:
    return Move((group, poly_shape(place - place.offset)), (place.offset, rank), value)


def _cycle(case: Case, symbol: Symbol) -> Symbol:
    return next(other for other in case.definitions.recursive if case.definitions.together(symbol, other))


def _is_fixed_member(case: Case, atom: Entry) -> bool:
    fixed = (c.params for c in atom.symbol.clauses if all(axis.low is axis.high for axis in c.params))
    return any(tuple(case.translate(a.low, {}) for a in axes) == atom.args[: len(axes)] for axes in fixed)


def _move_of(case: Case, atom: Atom, way: str) -> Move | None:
    if isinstance(atom, Entry) and atom.symbol.clauses and way in ("member", "near"):
        (ref,), env = as_term((atom.symbol,), atom.args)
        is_counted = case.definitions.starts_at_number(atom.symbol) and not time(case, ref, env).atoms
        if way == "near" and not is_counted and not _is_fixed_member(case, atom):
            return None
        opened = partial(opened_name, case, atom.symbol, atom.args, {})
        return _move(
            time(case, ref, env), case.definitions.order[atom.symbol][1], _cycle(case, atom.symbol), opened
        )
    if isinstance(atom, (Chain, Prod)) and not is_power(atom) and way in ("top", "bottom"):
        low, high = atom.bound[0].args
        return _move(
            high if way == "top" else -low, 0, type(atom).__name__, partial(peeled, case, atom, way == "top")
        )
    if not isinstance(atom, Sensitivity) or way not in ("near", "backward", "forward"):
        return None
    (source, target), env = as_term((atom.source, atom.target), atom.args)
    rule = case.derivatives.forward if way == "forward" else case.derivatives.backward
    ref, direction = (source, 1) if way == "forward" else (target, -1)
    if way == "near":
        gap = time(case, source, env) - time(case, target, env)
        if gap.atoms or not case.definitions.together(atom.source, atom.target):
            return None
    place, rank = time(case, ref, env) * direction, case.definitions.order[ref.symbol][1] * direction
    return _move(
        place,
        rank,
        _cycle(case, ref.symbol),
        lambda: case.translate(rule(derivatives.Sensitivity(source, target)), env),
    )


def _moves(case: Case, poly: Poly, way: str) -> dict[Atom, Move]:
    return {atom: move for atom in deep_atoms(poly) if (move := _move_of(case, atom, way))}


def _made(case: Case, poly: Poly, moves: dict[Atom, Move]) -> Poly:
    def value(atom: Atom) -> Poly | None:
        if atom not in moves:
            return None
        if not is_safe(case, result := moves[atom].value()):
            raise GiveUp("a member of a recursion is not shown to have a value")
        return result

    return case.rewrite(poly, value)


def _levelled(case: Case, poly: Poly, way: str) -> Poly:
    """Every atom is brought down to the lowest level that its line has now. Near ones are worked out."""
    floors: dict[Hashable, tuple[Number, int]] = {}
    for move in _moves(case, poly, way).values():
        floors[move.line] = min(move.level, floors.get(move.line, move.level))
    for _ in range(MAX_STEPS):
        moves = _moves(case, poly, way)
        above = {a: m for a, m in moves.items() if way == "near" or m.level > floors.get(m.line, m.level)}
        if not above:
            break
        poly = _made(case, poly, above)
    return poly


def _levelled_in_sums(case: Case, poly: Poly) -> Poly:
    """Within each sum, only the members that its own index picks at more than one step."""

    def value(atom: Atom) -> Poly | None:
        if not isinstance(atom, Sum):
            return None
        indices, (body,) = case.opened(atom)
        body = _levelled_in_sums(case, body)
        for index in indices:
            floor = min((move.level for move in picked(body, index).values()), default=(0, 0))
            for _ in case.definitions.recursive:  # a step may pass through each of them
                if above := {atom: move for atom, move in picked(body, index).items() if move.level > floor}:
                    body = _made(case, body, above)
        return case.total(indices, body)

    def picked(body: Poly, index: Index) -> dict[Atom, Move]:
        return {a: move for a, move in _moves(case, body, "member").items() if index in _step_of(a).free}

    return case.rewrite(poly, value)


def _by_last_of_each_step(case: Case, poly: Poly) -> Poly:
    """Sensitivities to `z(t)` and to `h(t): tanh(z(t))` may stand in two sums. All become ones to `h(t)`."""

    def is_summed(atom: Atom) -> bool:
        assert isinstance(atom, Sensitivity)
        (_, target), env = as_term((atom.source, atom.target), atom.args)
        return not time(case, target, env).free <= poly.free

    if not any(map(is_summed, _moves(case, poly, "backward"))):
        return poly
    for _ in case.definitions.recursive:
        moves = _moves(case, poly, "backward")
        last = min((move.level[1] for move in moves.values()), default=0)
        if early := {atom: move for atom, move in moves.items() if move.level[1] > last}:
            poly = _made(case, poly, early)
    return poly


def _only_earlier_steps(case: Case, poly: Poly) -> Poly:
    """A sum over all the steps ends at the one that is differentiated, since no later one moves it."""

    def value(atom: Atom) -> Poly | None:
        if not isinstance(atom, Sensitivity) or not case.definitions.together(atom.source, atom.target):
            return None
        (source, target), env = as_term((atom.source, atom.target), atom.args)
        gap = time(case, source, env) - time(case, target, env)
        if gap.free <= poly.free:
            return None
        case.rests_on("recursions")
        return atom.poly * compare(case, gap, NONNEGATIVE)

    return case.rewrite(poly, value)


def _step_of(member: Atom) -> Poly:
    return add(member.args[: len(member.symbol.clauses[0].params)] if isinstance(member, Entry) else ())


def unfoldings(case: Case, poly: Poly) -> Iterator[Poly]:
    """Equal polynomials, ever further unfolded."""
    if (lemma := _with_products_as_sensitivities(case, poly)) != poly:
        yield (poly := lemma)
    if _moves(case, poly, "member") and (inner := _levelled_in_sums(case, poly)) != poly:
        yield inner
    if (late := _by_last_of_each_step(case, poly)) != poly:
        yield (late := _levelled_in_sums(case, late))
    if (causal := _only_earlier_steps(case, late)) != late:
        yield causal
    for _ in range(MAX_SWEEPS):
        before = poly
        for way in WAYS:
            if (levelled := _levelled(case, poly, way)) != poly:
                yield (poly := levelled)
        if poly == before:
            break
    # All are level, so it takes a step from each to compare them with what stands beside them.
    yield from _stepped(case, poly, WAYS[1:])


def _stepped(case: Case, poly: Poly, ways: Sequence[str]) -> Iterator[Poly]:
    for way in ways:
        if moves := _moves(case, poly, way):
            ground = {atom: move for atom, move in moves.items() if _step_of(atom).free <= poly.free}
            yield (stepped := _made(case, poly, ground or moves))
            for other in WAYS:
                if (levelled := _levelled(case, stepped, other)) != stepped:
                    yield (stepped := levelled)
            if way == "member":
                yield from _stepped(case, stepped, [other for other in ways if other != way])


def _with_products_as_sensitivities(case: Case, poly: Poly) -> Poly:
    atoms = list(deep_atoms(poly))
    if all(not isinstance(atom, Sensitivity) for atom in atoms):
        return poly
    return case.rewrite(
        poly,
        lambda atom: _as_sensitivity(case, atom) if isinstance(atom, Chain) and not is_power(atom) else None,
    )


def _as_sensitivity(case: Case, chain: Chain) -> Poly | None:
    """An ordered product, as the derivative of one member of a family by another, if induction shows it."""
    (step,), (matrix, row, column) = case.opened(chain)
    key = (_as_sensitivity, step, matrix)
    if key not in case.memo:
        shapes = ((symbol, symbol.clauses[0]) for symbol in case.definitions.recursive)
        vectors = [symbol for symbol, clause in shapes if len(clause.params) == len(clause.value.axes) == 1]
        choices = ((symbol, shift) for shift in (0, -1, 1) for symbol in vectors)
        case.memo[key] = next((choice for choice in choices if _grows_by(case, step, matrix, *choice)), None)
    if case.memo[key] is None:
        return None
    (symbol, shift), (low, high) = case.memo[key], step.args
    return _jacobian(case, symbol, high + shift, low - 1 + shift, row, column)


_PLACES = tuple(Var(name) for name in ("member", "by", "row", "column"))


def _jacobian(case: Case, symbol: Symbol, *values: Poly) -> Poly:
    member, by, row, column = _PLACES
    term = Diff(Ref(symbol, (member,), (row,)), Ref(symbol, (by,), (column,)), False)
    return case.translate(term, dict(zip(_PLACES, values, strict=True)))


def _grows_by(case: Case, step: Index, matrix: Poly, symbol: Symbol, shift: int) -> bool:
    """Whether J(k), the last member's derivative by member k, starts at I and grows by the matrix."""
    low, high = step.args
    rows, columns = (index.args for index in matrix.atoms[0].bound)
    top = case.substitute(matrix, {step: high}).atoms[0].bound[0].args
    row = case.index(*top, step, matrix)
    inner, same = case.index(*rows, step, matrix, row), case.index(*top, step, matrix, row)
    column = case.index(*columns, step, matrix, row, inner)
    factor = entry_of(case, matrix, inner.poly, column.poly)

    def jacobian(member: Poly, by: Poly, i: Index, j: Index) -> Poly:
        return _jacobian(case, symbol, member + shift, by + shift, i.poly, j.poly)

    def vanishes(gap: Poly) -> bool:
        return any(
            not (gap := simplified(case, _levelled(case, gap, way))) for way in ("near", "backward", "member")
        )

    # A single step is quick to compare, and rules out most families.
    if not holds(case, high - low + 1, NONNEGATIVE) or not vanishes(
        jacobian(step.poly, step.poly - 1, inner, column) - factor
    ):
        return False
    longer = case.total([inner], jacobian(high, step.poly, row, inner) * factor)
    start = jacobian(high, high, row, same) - compare(case, row.poly - same.poly, ZERO)
    return vanishes(start) and vanishes(jacobian(high, step.poly - 1, row, column) - longer)
