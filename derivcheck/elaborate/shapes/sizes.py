"""Size variables, and their unification.

    unifier = Unifier()
    rows = Ref(unifier.variable(), (), ())
    unify(plus(rows, 1), n)    # True, and now `resolved(rows)` is `n - 1`

A size variable is a symbol with a cell for its value, so every rule takes it for an ordinary size, and
`unify` is tried only where two lengths would otherwise not fit. Whoever makes variables must replace them:
none may reach a claim.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.terms import Axis, Term
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, same
from derivcheck.terms.linear import linear, tidy
from derivcheck.text import Span

FITTED = "the shapes fit only so"
REACHED = "a subscript runs that far"


class Evidence(NamedTuple):
    """Why a name has its type, or a size its value."""

    reason: str
    where: Span | None = None


@dataclass(eq=False, kw_only=True)
class SizeVariable(t.Symbol):
    """With a parameter, it is an unknown family of sizes, such as the width of each layer."""

    unifier: Unifier = field(repr=False)
    value: Term | None = field(default=None, repr=False)
    evidence: Evidence | None = field(default=None, repr=False)
    height: int = 0  # of the longest chain of variables that leads here; the lower is bound to the higher


class Subscripted(NamedTuple):
    """An axis, and the least and greatest value of an index into it."""

    axis: Axis
    low: Term
    high: Term
    where: Span | None


class Unifier:
    """Owns variables, and the trail by which what was learnt of them is undone.

    The variables of a `local` one live within one expression, so they may depend on its bound indices.
    """

    def __init__(self, *, local: bool = False) -> None:
        self.local = local
        self.where: Span | None = None  # the formula in hand
        self._trail: list[SizeVariable | Subscripted] = []

    def variable(self, name: str = "?", *, family: bool = False) -> SizeVariable:
        params = (Axis(t.Var("k"), MINUS_INFINITY, INFINITY),) if family else ()
        return SizeVariable(name, "integer", params, low=t.ONE, unifier=self)

    def assign(self, variable: SizeVariable, value: Term, reason: str) -> None:
        variable.value, variable.evidence = value, Evidence(reason, self.where)
        for other in variables_in(value):
            other.height = max(other.height, variable.height + 1)
        self._trail.append(variable)

    def mark(self) -> int:
        return len(self._trail)

    def undo(self, mark: int) -> None:
        for item in self._trail[mark:]:
            if isinstance(item, SizeVariable):
                item.value = item.evidence = None
        del self._trail[mark:]

    def note_subscript(self, index: Term, axis: Axis, known: tuple[Axis, ...]) -> None:
        """A sum may cover only part of an axis, so this joins nothing until `join_subscripts`."""
        ranges: dict[Term, Axis] = {each.var: each for each in known}
        low, high = (tidy(_extreme(index, sign, ranges)) for sign in (-1, 1))
        self._trail.append(Subscripted(axis, low, high, self.where))

    @property
    def subscripts(self) -> list[Subscripted]:
        return [item for item in self._trail if isinstance(item, Subscripted)]

    def join_subscripts(self) -> None:
        """An axis that no shape has settled ends where its furthest index does: `n + 1`, or `n`, or `2`."""
        items = sorted(self.subscripts, key=lambda item: -linear(item.high).get(None, 0))
        ranging = [item for item in items if not isinstance(item.high, t.Num)]
        for item in ranging:
            self._join(item)
        # `x[2]` says nothing of an axis that an index runs over.
        spanned = {resolved(item.axis.high) for item in ranging}
        for item in items:
            if isinstance(item.high, t.Num) and resolved(item.axis.high) not in spanned:
                self._join(item)

    def _join(self, item: Subscripted) -> None:
        self.where = item.where
        unify(item.axis.high, item.high, REACHED)


def _extreme(index: Term, sign: int, ranges: dict[Term, Axis]) -> Term:
    """The index with each of its variables at the end of its range that makes it greatest, or least."""
    parts = []
    for part, weight in linear(index).items():
        side, end = sign if weight > 0 else -sign, None
        if part in ranges:
            end = ranges[part].high if side > 0 else ranges[part].low
        elif isinstance(part, t.Ref) and part.symbol.high and not part.params:
            end = part.symbol.high if side > 0 else part.symbol.low
        parts.append(t.Mul((t.Num(weight), _extreme(end, side, ranges) if end else part or t.ONE)))
    return t.Add(tuple(parts))


def variables_in(term: Term) -> Iterator[SizeVariable]:
    symbols = (part.symbol for part in t.walk(term) if isinstance(part, t.Ref))
    return (symbol for symbol in symbols if isinstance(symbol, SizeVariable))


def is_variable(term: Term) -> bool:
    return isinstance(term, t.Ref) and isinstance(term.symbol, SizeVariable)


def resolved(term: Term) -> Term:
    """With each variable that has a value replaced by it."""
    if isinstance(term, t.Ref) and isinstance(variable := term.symbol, SizeVariable) and variable.value:
        return tidy(resolved(t.substitute(variable.value, t.bindings(variable.params, term.params))))
    return t.map_children(term, resolved)


def unify(left: Term, right: Term, reason: str = FITTED) -> bool:
    """Makes two sizes equal by giving a variable a value, if that can be done."""
    difference = resolved(t.minus(left, right))
    if same(difference, t.ZERO):
        return True
    form = linear(difference)
    unknowns = [
        (part, part.symbol)
        for part, weight in form.items()
        if isinstance(part, t.Ref) and isinstance(part.symbol, SizeVariable) and abs(weight) == 1
    ]
    for ref, variable in sorted(unknowns, key=lambda unknown: _preference(*unknown)):
        value = tidy(t.minus(ref, t.Mul((t.Num(form[ref]), difference))))
        unifier = variable.unifier
        if variable not in variables_in(value):
            value = _as_function(value, ref) if ref.params else value
            if _may_take(variable, value):
                unifier.assign(variable, value, reason)
                return True
        elif ref.params:  # `n(l) = n(l - 1)`: all members are equal
            unifier.assign(variable, t.Ref(unifier.variable(), (), ()), reason)
            return unify(left, right, reason)
    return False


def _preference(ref: t.Ref, variable: SizeVariable) -> tuple[bool, bool, bool, int]:
    """Of `p(l) = q(l - 1)` it is `p` that gets a value, as an author would have it."""
    shifted = any(isinstance(param, t.Add) for param in ref.params)
    return not variable.unifier.local, not ref.params, shifted, variable.height


def _as_function(value: Term, ref: t.Ref) -> Term:
    """What holds of one member is taken for all: `p(2) = q(1)` gives `p(k) = q(k - 1)`."""
    if isinstance(value, t.Ref) and len(value.params) == 1:
        shift = tidy(t.minus(value.params[0], ref.params[0]))
        if isinstance(shift, t.Num):
            return t.Ref(value.symbol, (tidy(t.Add((ref.symbol.params[0].var, shift))),), value.indices)
    return t.map_children(value, lambda part: _as_function(part, ref))


def _may_take(variable: SizeVariable, value: Term) -> bool:
    """A length of 1 would be another rank, and a declaration can mention no index but its own parameter."""
    if isinstance(value, t.Num):
        return value.value > 1
    if variable.unifier.local:
        return True
    parts = list(t.walk(value))
    has_index = any(isinstance(part, t.Ref) and part.symbol.high for part in parts)
    return value.free <= {axis.var for axis in variable.params} and not has_index and INFINITY not in parts
