"""What must hold for a term, as written, to have a value. Inner obligations come before outer ones.

`log(x[i+1]/y)` has `i + 1 <= n`, `y != 0` and `x[i+1]/y > 0`, each with the `Kind` that says why.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum

from derivcheck.prove.symbolic.definitions import FALSE, TRUE, covers, inside
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.prove.symbolic.formulas import is_nonempty
from derivcheck.terms import (
    ONE,
    ZERO,
    Apply,
    Array,
    Axis,
    Call,
    Chain,
    Clause,
    Compare,
    Conditional,
    Det,
    Diff,
    Entry,
    Expect,
    Extreme,
    If,
    Inverse,
    Logic,
    Num,
    Pow,
    Reduce,
    Ref,
    Symbol,
    Term,
    Var,
    With,
    bindings,
    minus,
    substitute,
    symbols_of,
    walk,
)
from derivcheck.terms.conventions import NO_VALUE
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY
from derivcheck.terms.linear import linear, tidy
from derivcheck.terms.primitives import FUNCTIONS


class Kind(StrEnum):
    RANGE = "a subscript or member exists"
    VALUE = "it holds exactly where the term has a value"
    ENOUGH = "it is enough for a value, but does not follow from one"
    KINK = "it is enough for a derivative to exist"
    PIVOT = "our own rules rely on it, so it must be shown for every line"


Obligation = tuple[Kind, Term]
Moving = frozenset[Symbol]


class Surely(Term):
    """A condition holds for every value of the random symbols."""

    condition: Term


class ShownInteger(Term):
    """True only if the term is an integer; false says nothing."""

    term: Term


class Converges(Term):
    """An integral, limit or series has a value, its body's `conditions` being met where they matter.

    With `smoothly`, it may be differentiated inside.
    """

    term: Reduce
    conditions: tuple[Array, ...]
    smoothly: bool


class Integrable(Term):
    """A mean exists. An arbitrary random variable has every mean that is used, but a normal one need not."""

    mean: Expect


def is_infinite(term: Reduce) -> bool:
    """Whether it is a matter for calculus."""
    return term.op in ("integral", "limit") or INFINITY in walk(term.axis)


def core(condition: Term) -> Term:
    """An obligation, less its quantifiers and guards."""
    match condition:
        case Reduce("all", _, inner) | If(_, inner, _) | Surely(inner) | Always(inner):
            return core(inner)
    return condition


def with_core(condition: Term, new: Term) -> Term:
    """Another test, under the same quantifiers and guards."""
    match condition:
        case Reduce("all", axis, inner):
            return Reduce("all", axis, with_core(inner, new))
        case If(guard, inner, otherwise):
            return If(guard, with_core(inner, new), otherwise)
        case Surely(inner) | Always(inner):
            return type(condition)(with_core(inner, new))
    return new


def _guarded(guard: Term, obligations: Iterable[Obligation]) -> Iterator[Obligation]:
    return ((kind, If(guard, condition, TRUE)) for kind, condition in obligations)


def _for_all(axes: tuple[Axis, ...], obligations: Iterable[Obligation]) -> Iterator[Obligation]:
    own = {axis: inside((axis,), (axis.var,)) for axis in axes}
    for kind, condition in obligations:
        for axis in reversed(axes):
            if core(condition) in own[axis]:
                break
            if axis.var in condition.free:
                condition = Reduce("all", axis, condition)
            elif not is_nonempty(axis):
                condition = If(Compare("<=", axis.low, axis.high), condition, TRUE)
        else:
            yield kind, condition


def is_squared_norm(term: Term) -> bool:
    match term:
        case Pow(Pow(base, Num(inner)), Num(outer)):
            return inner > 0 and outer % 2 == 0 and _is_squares(base)
    return False


def _is_squares(term: Term) -> bool:
    """Whether it is written as a sum of squares, as under the root of a norm."""
    match term:
        case Reduce("sum", _, body):
            return _is_squares(body)
        case Pow(_, Num(exponent)):
            return exponent == 2
    return False


def _span(symbol: Symbol) -> Axis | None:
    """The range of a family whose fixed members adjoin the range of its one rule."""
    axes = [axis for clause in symbol.clauses for axis in clause.params]
    rules = [axis for axis in axes if axis.low is not axis.high]
    if len(axes) != len(symbol.clauses) or len(rules) != 1:
        return None
    low, high = rules[0].low, rules[0].high
    if not is_nonempty(Axis(rules[0].var, tidy(minus(low, ONE)), high)):
        return None
    fixed = [linear(axis.low) for axis in axes if axis is not rules[0]]
    while (before := linear(minus(low, ONE))) in fixed:
        fixed.remove(before)
        low = tidy(minus(low, ONE))
    return None if fixed else Axis(rules[0].var, low, high)


def _general(symbol: Symbol) -> Clause | None:
    """A clause whose ranges, at each member, are those of the clause that defines that member."""

    def ends(clause: Clause, member: Clause) -> list[object]:
        params = tuple(axis.low if axis.low is axis.high else axis.var for axis in member.params)
        axes = substitute(clause.value, bindings(clause.params, params)).axes
        return [linear(end) for axis in axes for end in (axis.low, axis.high)]

    fitting = (
        c for c in symbol.clauses if all(ends(c, other) == ends(other, other) for other in symbol.clauses)
    )
    return next(fitting, None)


class Obligations:
    """`moving` holds the symbols that enclosing derivatives nudge.

    A `continuous` claim follows from its truth at almost every point.
    If `brief`, a squared norm is not said to be at least 0: that always holds, and is costly to restate.
    """

    def __init__(self, derivatives: Derivatives, continuous: bool, brief: bool = False) -> None:
        self.continuous, self._brief = continuous, brief
        self.derivatives, self.definitions = derivatives, derivatives.definitions
        self._done: dict[tuple[Term, Moving], tuple[Obligation, ...]] = {}
        self._recursions: dict[tuple[Symbol, Moving], None] = {}

    def of(self, term: Term, moving: Moving = frozenset()) -> tuple[Obligation, ...]:
        if isinstance(term, (Var, Num)):
            return ()
        if (obligations := self._done.get((term, moving))) is None:
            obligations = self._done[term, moving] = tuple(dict.fromkeys(self._of(term, moving)))
        return obligations

    def of_recursions(self) -> tuple[Obligation, ...]:
        """That every member has a value, in each recursive family met so far."""
        found: dict[Obligation, None] = {}
        done = 0
        while done < len(self._recursions):
            symbol, moving = list(self._recursions)[done]
            for clause in symbol.clauses:
                applies = covers(symbol, clause, tuple(axis.var for axis in clause.params))
                for kind, obligation in _for_all(
                    clause.params, _guarded(applies, self.of(clause.value, moving))
                ):
                    found[kind if kind in (Kind.KINK, Kind.RANGE) else Kind.PIVOT, obligation] = None
            done += 1
        return tuple(found)

    def _moves(self, term: Term, moving: Moving) -> bool:
        return any(self.definitions.depends(term, symbol) for symbol in moving)

    def _of(self, term: Term, moving: Moving) -> Iterator[Obligation]:
        match term:
            case Ref():
                yield from self._of_place(term, moving)
                yield from self._of_definition(term, moving)
            case If(condition, then, otherwise) if otherwise is NO_VALUE:
                yield from self.of(condition)
                yield Kind.VALUE, condition
                yield from self.of(then, moving)
            case If(condition, then, otherwise):
                yield from self.of(condition, moving)
                yield from _guarded(condition, self.of(then, moving))
                yield from _guarded(Logic("not", (condition,)), self.of(otherwise, moving))
            case Logic("and" | "or" as op, (first, *rest)):
                yield from self.of(first, moving)
                goes_on = first if op == "and" else Logic("not", (first,))
                yield from _guarded(goes_on, self.of(Logic(op, tuple(rest)), moving))
            case Array(axes, body):
                yield from _for_all(axes, self.of(body, moving))
            case Entry(array, indices):
                yield from (obligation for index in indices for obligation in self.of(index, moving))
                yield from ((Kind.RANGE, condition) for condition in inside(array.axes, indices))
                yield from self.of(array.at(*indices), moving)
            case Reduce():
                yield from self._of_reduction(term, moving)
            case Chain(axis, _, matrix):
                yield from self.of(axis, moving)
                yield from _for_all((axis,), self.of(matrix, moving))
            case Diff(body, target, _):
                yield from self._of_place(target, moving)
                yield from self.of(body, moving | {target.symbol})
            case With(symbol, value, body):
                yield from self.of(value, moving)
                inner = self.of(body, moving | {symbol} if self._moves(value, moving) else moving - {symbol})
                yield from (
                    (kind, self.derivatives.replaced(With(symbol, value, obligation)))
                    for kind, obligation in inner
                )
            case Pow(Pow(base, Num(inner)), Num(outer)) if self._brief and is_squared_norm(term):
                yield from self.of(Pow(base, Num(inner * outer)), moving)
            case Pow(Pow(base, Num(inner)) as root, Num(outer)) if moving and outer.denominator == 1:
                # The square of a norm has no kink.
                yield from self.of(root)
                yield from self.of(Pow(base, Num(inner * outer)), moving)
            case Conditional(body, given):
                yield from self.of(Expect(body), moving)
                yield from ((kind, Surely(each)) for array in given for kind, each in self.of(array, moving))
            case Expect(body):
                for kind, obligation in self.of(body, moving):
                    yield kind, Surely(obligation)
                    # A denominator that moves through 0 can hide a jump.
                    is_denominator = kind is Kind.VALUE and getattr(core(obligation), "op", None) == "!="
                    if (
                        is_denominator
                        and self._moves(obligation, moving)
                        and self.definitions.is_random(obligation)
                    ):
                        yield Kind.PIVOT, Always(Surely(obligation))
                if any(s.distribution and s.distribution.args for s in symbols_of(body)):
                    yield Kind.ENOUGH, Integrable(term)
            case _:
                yield from (obligation for child in term.children for obligation in self.of(child, moving))
                yield from self._own(term, moving)

    def _of_place(self, ref: Ref, moving: Moving) -> Iterator[Obligation]:
        symbol, entry = ref.symbol, ref.params + ref.indices
        yield from (obligation for place in entry for obligation in self.of(place, moving))
        if len(symbol.clauses) > 1:
            ways = tuple(Logic("and", inside(clause.params, ref.params)) for clause in symbol.clauses)
            span = _span(symbol)
            yield from (
                (Kind.RANGE, c) for c in (inside((span,), ref.params) if span else [Logic("or", ways)])
            )
            general = _general(symbol)
            for clause in [general] if general else symbol.clauses:
                axes = substitute(clause.value, bindings(clause.params, ref.params)).axes
                ranges = (
                    [(Kind.RANGE, c) for c in inside(axes, ref.indices)]
                    if len(axes) == len(ref.indices)
                    else []
                )
                yield from ranges if general else _guarded(covers(symbol, clause, ref.params), ranges)
        else:
            own = symbol.clauses[0] if symbol.clauses else None
            axes = own.params + own.value.axes if own else symbol.params + symbol.axes
            yield from ((Kind.RANGE, condition) for condition in inside(axes, entry))

    def _of_definition(self, ref: Ref, moving: Moving) -> Iterator[Obligation]:
        symbol = ref.symbol
        moving &= self.definitions.reach(symbol) if moving and symbol.clauses else moving
        if symbol in self.definitions.recursive:
            self._recursions[symbol, moving] = None
        elif symbol.clauses:
            template = self.definitions.template(symbol)
            places = dict(zip(template.variables, ref.params + ref.indices, strict=True))
            yield from (
                (kind, substitute(obligation, places)) for kind, obligation in self.of(template.body, moving)
            )

    def _of_reduction(self, term: Reduce, moving: Moving) -> Iterator[Obligation]:
        axis, inner = term.axis, self.of(term.body, moving)
        yield from self.of(axis, moving)
        if is_infinite(term):
            outer = [(kind, obligation) for kind, obligation in inner if axis.var not in obligation.free]
            reached = Compare("!=", axis.low, axis.high) if term.op == "integral" else TRUE
            if term.op == "integral" and (axis.low, axis.high) == (MINUS_INFINITY, INFINITY):
                yield from outer
            else:
                yield from _guarded(reached, ((Kind.ENOUGH if k is Kind.VALUE else k, c) for k, c in outer))
            own = [
                (kind, Array((axis,), obligation))
                for kind, obligation in inner
                if axis.var in obligation.free
            ]
            moves = self._moves(term, moving)
            if any(kind is Kind.KINK for kind, _ in own):
                yield Kind.PIVOT, FALSE
            relied_on = moves or any(kind in (Kind.RANGE, Kind.PIVOT) for kind, _ in own)
            yield Kind.PIVOT if relied_on else Kind.ENOUGH, Converges(term, tuple(c for _, c in own), moves)
            return
        yield from _for_all((axis,), inner)
        if term.op in ("max", "min"):
            yield Kind.VALUE, Compare("<=", axis.low, axis.high)
            if self._moves(term, moving):
                other = substitute(axis, {axis.var: Var(axis.var.name)})
                untied = Compare("!=", term.body, substitute(term.body, {axis.var: other.var}))
                apart = If(Compare("!=", axis.var, other.var), untied, TRUE)
                yield Kind.KINK, Reduce("all", axis, Reduce("all", other, apart))

    def _own(self, term: Term, moving: Moving) -> Iterator[Obligation]:
        match term:
            case Call(symbol, params, _, indices):
                yield from ((Kind.RANGE, c) for c in inside(symbol.params + symbol.axes, params + indices))
            case Pow(base, exponent):
                yield from self._of_power(base, exponent, moving)
            case Apply(name, argument):
                row = FUNCTIONS[name]
                if row.domain in ("positive", "no pole"):
                    yield (
                        Kind.VALUE if row.domain == "positive" else Kind.ENOUGH,
                        Compare(">", argument, ZERO),
                    )
                if row.domain == "cos nonzero":
                    yield Kind.VALUE, Compare("!=", Apply("cos", argument), ZERO)
                if row.kink and self._moves(argument, moving):
                    yield Kind.KINK, Compare("!=", argument, ZERO)
            case Compare(_, left, right) | Extreme(_, left, right) if self._moves(term, moving):
                yield Kind.KINK, Compare("!=", *((right, left) if isinstance(left, Num) else (left, right)))
            case Inverse(matrix):
                yield Kind.VALUE, Compare("!=", Det(matrix), ZERO)
            case Det(matrix) if self._moves(term, moving) and self.derivatives.small(matrix) is None:
                invertible = Compare("!=", term, ZERO)
                yield Kind.PIVOT, invertible if self.continuous else Always(invertible)

    def _of_power(self, base: Term, exponent: Term, moving: Moving) -> Iterator[Obligation]:
        nonzero, nonnegative = Compare("!=", base, ZERO), Compare(">=", base, ZERO)
        if isinstance(exponent, Num):
            if exponent.value.denominator > 1:
                yield Kind.VALUE, nonnegative
            if exponent.value < 0:
                yield Kind.VALUE, nonzero
            elif 0 < exponent.value < 1 and self._moves(base, moving):
                yield Kind.PIVOT, nonzero
            return
        fractional = Logic("not", (ShownInteger(exponent),))
        yield Kind.ENOUGH, If(fractional, nonnegative, TRUE)
        yield Kind.VALUE, If(Compare("<", exponent, ZERO), nonzero, TRUE)
        if self._moves(exponent, moving):
            yield Kind.PIVOT, Compare(">", base, ZERO)
        elif self._moves(base, moving):
            yield Kind.PIVOT, If(fractional, nonzero, TRUE)


class Always(Term):
    """A condition from which no point is exempt."""

    condition: Term
