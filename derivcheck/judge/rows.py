"""What the rows of `cases` owe: to agree where they overlap, and to cover the domain.

Rows `1` for `x >= 0` and `0` for `x <= 0` owe the claim that 1 = 0 where both conditions hold, which fails.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from derivcheck import terms as t
from derivcheck.judge import variation
from derivcheck.judge.claims import judge
from derivcheck.judge.verdicts import doubted, invalid, joined, unknown
from derivcheck.results import Judgement
from derivcheck.terms import Axis, Term
from derivcheck.terms.claims import Claim, Varied
from derivcheck.terms.integers import INFINITY
from derivcheck.terms.measures import component_of
from derivcheck.terms.show import show

_ADD_A_ROW = "add a row, or narrow the declarations"
_NEVER = show(t.Compare("!=", t.ZERO, t.ZERO))
_OVER_ZERO = t.Pow(t.ZERO, t.MINUS_ONE)


@dataclass(frozen=True)
class _Place:
    """Where a term is evaluated: under `guards`, with a free name for each variable bound around it."""

    guards: tuple[Term, ...] = ()
    names: tuple[tuple[t.Var, Term], ...] = ()

    def under(self, *guards: Term) -> _Place:
        return replace(self, guards=self.guards + guards)

    def binding(self, axis: Axis, real: bool = False) -> _Place:
        low, high = (None if real or INFINITY in t.walk(end) else self.named(end) for end in axis.fields[1:])
        symbol = t.Symbol(axis.var.name, "real" if real else "integer", low=low, high=high)
        return replace(self, names=(*self.names, (axis.var, t.Ref(symbol, (), ()))))

    def binding_vector(self, axis: Axis, entry: t.Component) -> _Place:
        entries = Axis(t.Var("k"), self.named(entry.low), self.named(entry.high))
        return replace(
            self, names=(*self.names, (axis.var, t.Ref(t.Symbol(axis.var.name, axes=(entries,)), (), ())))
        )

    def named(self, term: Term) -> Term:
        @cache
        def entered(part: Term) -> Term:
            match part:
                case t.Component(t.Ref(symbol), _, _, index):
                    return t.Ref(symbol, (), (entered(index),))
            return t.map_children(part, entered)

        return entered(t.substitute(term, dict(self.names)))

    def only(self, term: Term) -> t.Array:
        """The term here, and 0 elsewhere."""
        for guard in reversed(self.guards):
            term = t.If(guard, term, t.ZERO)
        return t.Array((), self.named(term))


def judged(claim: Claim) -> Judgement:
    """Its verdict, with what its rows owe. The claim itself takes the first row that applies."""
    if isinstance(claim, Varied):
        return variation.judged(claim, judged)
    found = judge(claim)
    if found.verdict == "refuted" or not any(_is_row(term) or _is_last_row(term) for term in claim.subterms):
        return found
    if found.verdict != "proved" and (filled := _without_gaps(claim)):
        return checked(filled, claim, claim.right)
    return checked(found, claim)


def checked(found: Judgement, claim: Claim, *owing: Term) -> Judgement:
    """`owing` are the sides that must have no gap, besides those that `found` takes to have a value."""
    if not found.holds:
        return found
    gaps = _gaps(claim.first, claim.left, *owing)
    # The edges of a gap say where it is, which its own proviso does not.
    found = replace(found, provided=tuple(each for each in found.provided if each != _NEVER))
    for owed in chain(_overlaps(claim), (_coverage(claim, gap) for gap in gaps)):
        if owed.verdict != "proved":
            return owed
        found = joined([found, owed])
    return found


def _overlaps(claim: Claim) -> Iterator[Judgement]:
    for place, term in _conditionals(claim.first, claim.left, claim.right):
        (test, value), *later = _rows(term)
        for other_test, other in later:
            if value is not other:
                both = place.under(test, other_test)
                fault = f"the rows for `{show(test)}` and for `{show(other_test)}` overlap and differ"
                found = _equal(claim, both.only(value), both.only(other))
                yield _explained(found, f"{fault}: make their conditions exclude each other")


def _gaps(*roots: Term) -> list[_Place]:
    """Where no row applies."""
    last_rows = ((place, term) for place, term in _conditionals(*roots) if _is_last_row(term))
    return [place.under(t.Logic("not", (term.condition,))) for place, term in last_rows]


def _off_edges(*tests: Term) -> Term:
    """0, with no value where two reals that they compare are equal. The engines allow that of null sets."""
    compared = (part for part in t.walk(*tests) if isinstance(part, t.Compare))
    edges = (test.left if test.right is t.ZERO else t.minus(test.left, test.right) for test in compared)
    free = frozenset().union(*(test.free for test in tests))
    kept = (edge for edge in dict.fromkeys(edges) if edge.free <= free and _is_continuous(edge))
    return t.Mul((t.ZERO, *(t.Pow(edge, t.MINUS_ONE) for edge in kept)))


def _is_continuous(term: Term) -> bool:
    """Whether it reads a real variable, and no random one that may have atoms."""
    free = [symbol for symbol in t.symbols_of(term) if not symbol.clauses]
    atoms = any(
        s.distribution and (s.distribution.name == "any" or s.domain in ("integer", "binary")) for s in free
    )
    is_real = any(symbol.domain not in ("integer", "binary", "onehot") for symbol in free)
    return is_real and not atoms and INFINITY not in t.walk(term)


def _coverage(claim: Claim, gap: _Place) -> Judgement:
    """That the gap is empty, or else holds only edges."""
    nothing, inside = gap.only(t.ZERO), gap.only(t.ONE)
    found = _equal(claim, nothing, inside)
    if found.verdict != "proved":
        off_edges = _off_edges(*map(gap.named, gap.guards))
        apart = _equal(claim, nothing, t.Array((), t.Add((inside.body, off_edges))))
        is_wide_edge = apart.counterexample and apart.counterexample.right == "undefined"
        found = found if is_wide_edge or apart.verdict not in ("proved", "refuted") else apart
    if point := found.counterexample:
        values = ", ".join(f"{name} = {value}" for name, value in point.values.items())
        where = f"at {values}" if values else "here"
        return invalid("cases", f"no row of `cases` applies {where}: {_ADD_A_ROW}")
    return _explained(found, f"no row of `cases` applies somewhere: {_ADD_A_ROW}")


def _without_gaps(claim: Claim) -> Judgement | None:
    """A proof in which each last row applies wherever no other does, since the prover shuns `0/0`."""

    @cache
    def filled(term: Term, off_edges: bool = False) -> Term:
        if not _is_last_row(term):
            return t.map_children(term, lambda child: filled(child, off_edges))
        test, value, _ = term.children
        return t.Add((filled(value, True), _off_edges(test))) if off_edges else filled(value)

    # A value that is put for a variable may lie in a gap, however small that is.
    if any(isinstance(term, t.With) for term in claim.subterms):
        return None
    left, first = t.map_children(claim.left, filled), t.map_children(claim.first, filled)
    for off_edges in (False, True):
        other = replace(
            claim, left=left, right=t.Array(claim.right.axes, filled(claim.right.body, off_edges))
        )
        if other != claim and (found := judge(replace(other, first=first))).verdict == "proved":
            return found
    return None


def _equal(claim: Claim, left: t.Array, right: t.Array) -> Judgement:
    return judge(Claim("=", left, right, left, claim.assumptions, claim.independences))


def _explained(found: Judgement, fault: str) -> Judgement:
    if found.verdict == "refuted":
        return doubted(found, "cases", fault)
    return found if found.verdict == "proved" else unknown("unproved", f"it may be that {fault}")


def _is_row(term: Term) -> bool:
    """Whether it was a `tree.Row`."""
    match term:
        case t.If(t.Logic("and", (_,))):
            return True
    return False


def _is_last_row(term: Term) -> bool:
    """Whether nothing has a value where its condition fails."""
    match term:
        case t.If(_, _, t.Mul((*_, last))):
            return last is _OVER_ZERO
    return False


def _rows(term: t.If) -> list[tuple[Term, Term]]:
    """The condition and value of it, and of each later row that does not yield to it."""
    rows = []
    while _is_row(term) and isinstance(term.otherwise, t.If):
        rows.append((term.condition.children[0], term.then))
        term = term.otherwise
    return [*rows, (term.condition, term.then)]


def _conditionals(*roots: Term) -> Iterator[tuple[_Place, t.If]]:
    """Each that they hold, or that their definitions do."""
    pending = [(_Place(), root) for root in roots]
    for clause in (clause for symbol in t.symbols_of(*roots) for clause in symbol.clauses):
        pending.append((_Place(), t.Array(clause.params, clause.value)))
    seen = set()
    while pending:
        place, term = visit = pending.pop()
        if visit in seen:
            continue
        seen.add(visit)
        match term:
            case t.If(test, then, otherwise):
                yield place, term
                pending += [(place.under(t.Logic("not", (test,))), otherwise), (place.under(test), then)]
                pending.append((place, test))
            case t.Array(axes, body):
                for axis in axes:
                    place = place.binding(axis)
                pending.append((place, body))
            case t.Reduce("integral", axis, body) if entry := component_of(term):
                pending.append((place.binding_vector(axis, entry), body))
            case t.Reduce("integral" | "limit" as op, axis, body):
                inside = place.binding(axis, real=True)
                pending += [
                    (inside.under(_between(axis)) if op == "integral" else inside, body),
                    (place, axis),
                ]
            case t.Reduce(_, axis, body) | t.Chain(axis, _, body):
                pending += [(place.binding(axis), body), (place, axis)]
            case _:
                pending += [(place, child) for child in term.children]


def _between(axis: Axis) -> Term:
    """The ends of an integral may come in either order."""
    ways = ((axis.low, axis.high), (axis.high, axis.low))
    tests = ((t.Compare("<", low, axis.var), t.Compare("<", axis.var, high)) for low, high in ways)
    return t.Logic("or", tuple(t.Logic("and", pair) for pair in tests))
