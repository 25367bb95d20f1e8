"""Differentiates terms, before any assumption or type is applied.

The rules hold wherever the derivative is defined and the `PIVOT` obligations are met.
Through a recursion, the derivative of one member by another stays an atom, a `Sensitivity`. Its one law
is that a nudge reaches a member through each definition that reads what was nudged.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from derivcheck.certify.slopes import slope_of
from derivcheck.prove.algebra.polynomials import GiveUp
from derivcheck.prove.symbolic.definitions import Definitions, covers, entry_exists
from derivcheck.prove.symbolic.formulas import literal_range, minor, same, summed, times, total, when
from derivcheck.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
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
    Mul,
    Num,
    Pow,
    Reduce,
    Ref,
    Symbol,
    Term,
    Var,
    With,
    map_children,
    minus,
    substitute,
    subterms,
)
from derivcheck.terms.primitives import is_kinked

MAX_WRITTEN_OUT_MATRIX, MAX_REPLACED_TERMS = 5, 3000


class Sensitivity(Term):
    """The derivative of an entry of one recursive family by one of another; 0 if either does not exist."""

    source: Ref
    target: Ref


class AtExtreme(Term):
    """`value` at the first index where the `max` or `min` is reached."""

    extreme: Reduce
    value: Array


@dataclass(frozen=True)
class Nudge:
    """`places` stand for the entry. `held` says which definitions are not recomputed."""

    symbol: Symbol
    places: tuple[Var, ...]
    held: Literal["none", "recursive", "all"]


class Derivatives:
    def __init__(self, definitions: Definitions, unroll: bool) -> None:
        self.definitions, self.unroll = definitions, unroll
        self._places: dict[tuple[Symbol, int], tuple[Var, ...]] = {}
        self._done: dict[tuple[Term, Nudge], Term] = {}
        self._derived: dict[tuple[Symbol, Nudge], Symbol | None] = {}

    def small(self, matrix: Array) -> list[int] | None:
        """The indices of a matrix that is to be written out."""
        places = literal_range(matrix.axes[0]) if self.unroll else None
        return list(places) if places is not None and len(places) <= MAX_WRITTEN_OUT_MATRIX else None

    def of(self, term: Term, target: Ref, held: Literal["none", "recursive", "all"] = "none") -> Term:
        if target.symbol.domain == "integer" and not target.indices:
            raise GiveUp(f"it differentiates by the whole number {target.symbol.name}")
        entry = target.params + target.indices
        places = self._places.setdefault((target.symbol, len(entry)), tuple(Var("k") for _ in entry))
        result = self._of(term, Nudge(target.symbol, places, held))
        return substitute(result, dict(zip(places, entry, strict=True)))

    def resolved(self, term: Diff) -> Term:
        return self.of(term.body, term.target, "all" if term.partial else "none")

    def _of(self, term: Term, nudge: Nudge) -> Term:
        if (term, nudge) not in self._done:
            moves = self.definitions.depends(term, nudge.symbol)
            self._done[term, nudge] = self._rule(term, nudge) if moves else ZERO
        return self._done[term, nudge]

    def _rule(self, term: Term, nudge: Nudge) -> Term:
        def slope(part: Term) -> Term:
            return self._of(part, nudge)

        match term:
            case Ref():
                return self._of_name(term, nudge)
            case Entry(array, indices):
                return slope(array.at(*indices))
            case Add(terms):
                return total(*map(slope, terms))
            case Mul(factors):
                return total(
                    *(times(*factors[:k], slope(f), *factors[k + 1 :]) for k, f in enumerate(factors))
                )
            case Pow(Pow(base, Num(inner)), Num(outer)) if outer.denominator == 1:
                return slope(Pow(base, Num(inner * outer)))
            case Pow(base, Num(value)):
                return times(Num(value), Pow(base, Num(value - 1)), slope(base))
            case Pow(base, exponent):
                by_base = times(exponent, Pow(base, minus(exponent, ONE)), slope(base))
                return total(by_base, times(term, Apply("log", base), slope(exponent)))
            case Apply(name, argument) if formula := slope_of(name, argument):
                return times(formula, slope(argument))
            case Call(args=args):
                return total(*(self._by_argument(term, place, nudge) for place in range(len(args))))
            case If(condition, then, otherwise):
                return _either(condition, slope(then), slope(otherwise))
            case Extreme(op, left, right):
                # A tie is a kink, or both sides move together. Authors give ties to the constant side.
                left, right = (right, left) if slope(left) is ZERO else (left, right)
                return _either(Compare(">" if op == "max" else "<", left, right), slope(left), slope(right))
            case Reduce():
                return self._of_reduction(term, nudge)
            case AtExtreme(extreme, value):
                return AtExtreme(extreme, Array(value.axes, slope(value.body)))
            case Det() | Inverse() | Chain():
                return self._of_matrix(term, nudge)
            case Diff() if nudge.held != "all":
                return slope(self.resolved(term))
            case With():
                return self._of_replacement(term, nudge)
            case Expect(body) if nudge.symbol.distribution is None and not self._may_jump(body):
                return Expect(slope(body))
            case Conditional(body, given) if not any(
                self.definitions.depends(g, nudge.symbol) for g in given
            ):
                if isinstance(mean := slope(Expect(body)), Expect):
                    return Conditional(mean.body, given)
        raise GiveUp(f"there is no rule for the derivative of {type(term).__name__}")

    def _may_jump(self, body: Term, *variables: Var) -> bool:
        """A jump that moves adds to the derivative of a mean or an integral what the rule inside misses."""
        terms = subterms(body)
        kinked = any(map(is_kinked, terms))
        return any(
            (isinstance(t, Compare) and (self.definitions.is_real(t) or not t.free.isdisjoint(variables)))
            or (isinstance(t, Apply) and t.function == "sign")
            or (isinstance(t, Diff | AtExtreme) and kinked)
            for t in terms
        )

    def _by_argument(self, call: Call, place: int, nudge: Nudge) -> Term:
        def share(indices: tuple[Term, ...]) -> Term:
            outer = Call(call.symbol, call.params, call.args, call.indices, (*call.slots, (place, indices)))
            return times(outer, self._of(call.args[place].at(*indices), nudge))

        return summed(call.args[place].axes, share)

    def _of_name(self, ref: Ref, nudge: Nudge) -> Term:
        symbol, entry = ref.symbol, ref.params + ref.indices
        if symbol.distribution and nudge.symbol in self.definitions.reach(symbol):
            raise GiveUp(f"the distribution of {symbol.name} depends on {nudge.symbol.name}")
        if symbol is nudge.symbol and len(entry) != len(nudge.places):
            raise GiveUp(f"the members of {symbol.name} have different numbers of axes")
        direct = when(same(entry, nudge.places), ONE) if symbol is nudge.symbol else ZERO
        if not symbol.clauses or (nudge.held == "all" and not symbol.hidden):
            return direct
        if symbol in self.definitions.recursive:
            return direct if nudge.held == "recursive" else self._of_member(ref, nudge)
        derived = self._derived_name(symbol, nudge)
        return total(direct, Ref(derived, (), (*entry, *nudge.places)) if derived else ZERO)

    def _derived_name(self, symbol: Symbol, nudge: Nudge) -> Symbol | None:
        """The derivative of a definition is a definition too, so that it is shared."""
        if (symbol, nudge) not in self._derived:
            template = self.definitions.template(symbol)
            body = self._of(template.body, nudge)
            fresh = {place: Var("k") for place in nudge.places}
            axes = tuple(Axis(var, ZERO, ZERO) for var in (*template.variables, *fresh.values()))
            clause = Clause((), Array(axes, substitute(body, fresh)))
            derived = Symbol(f"d{symbol.name}", clauses=[clause], hidden=symbol.hidden)
            self._derived[symbol, nudge] = None if body is ZERO else derived
        return self._derived[symbol, nudge]

    def _of_member(self, source: Ref, nudge: Nudge) -> Term:
        if nudge.symbol not in self.definitions.recursive:
            return self._through_readers(source, nudge)
        count = len(nudge.symbol.clauses[0].params)
        return Sensitivity(source, Ref(nudge.symbol, nudge.places[:count], nudge.places[count:]))

    def _through_readers(self, source: Ref, nudge: Nudge) -> Term:
        """The sum, over recursive members, of how each moves at once times how that moves `source`."""

        def share(symbol: Symbol, clause: Clause) -> Term:
            def body(entry: tuple[Term, ...]) -> Term:
                params, indices = entry[: len(clause.params)], entry[len(clause.params) :]
                value = Array(clause.params + clause.value.axes, clause.value.body).at(*entry)
                local = self._of(value, replace(nudge, held="recursive"))
                moved = times(Sensitivity(source, Ref(symbol, params, indices)), local)
                return when(covers(symbol, clause, params), moved)

            return summed(clause.params + clause.value.axes, body)

        readers = (
            symbol for symbol in self.definitions.recursive if self.definitions.depends(source, symbol)
        )
        return total(*(share(symbol, clause) for symbol in readers for clause in symbol.clauses))

    def directly(self, term: Sensitivity) -> Term:
        source, target = term.source, term.target
        if source.symbol is not target.symbol:
            return ZERO
        equal = same(source.params + source.indices, target.params + target.indices)
        return when(Logic("and", (equal, entry_exists(target))), ONE)

    def backward(self, term: Sensitivity) -> Term:
        """One step on from the target, whose indices are variables."""
        target = term.target
        places = tuple(place for place in target.params + target.indices if isinstance(place, Var))
        return total(
            self.directly(term), self._through_readers(term.source, Nudge(target.symbol, places, "none"))
        )

    def forward(self, term: Sensitivity) -> Term:
        """One step back from the source."""
        body = self.definitions.template(term.source.symbol).at(term.source)
        return total(self.directly(term), when(entry_exists(term.source), self.of(body, term.target)))

    def _of_reduction(self, term: Reduce, nudge: Nudge) -> Term:
        axis, inner = term.axis, self._of(term.body, nudge)
        if term.op == "integral" and not self._may_jump(term.body, axis.var):
            ends = [
                times(substitute(term.body, {axis.var: e}), self._of(e, nudge)) for e in (axis.high, axis.low)
            ]
            within = ZERO if inner is ZERO else Reduce("integral", axis, inner)
            return total(ends[0], times(MINUS_ONE, ends[1]), within)
        if inner is ZERO and term.op not in ("limit", "integral"):
            return ZERO
        if term.op == "sum":
            return Reduce("sum", axis, inner)
        if term.op in ("max", "min"):
            return AtExtreme(term, Array((axis,), inner))
        if term.op != "prod":
            raise GiveUp(f"there is no rule for the derivative of this {term.op}")

        def share(place: tuple[Term, ...]) -> Term:
            others = Reduce("prod", axis, If(Compare("=", axis.var, place[0]), ONE, term.body))
            return times(substitute(inner, {axis.var: place[0]}), others)

        return summed((axis,), share)

    def _of_matrix(self, term: Det | Inverse | Chain, nudge: Nudge) -> Term:
        matrix = term.matrix
        if isinstance(term, Chain):
            return summed((term.axis,), lambda place: self._of_factor(term, place[0], nudge))
        if isinstance(term, Det) and (places := self.small(matrix)) is not None:
            return self._of(minor(matrix, places, places), nudge)

        def share(entry: tuple[Term, ...]) -> Term:
            row, column = entry
            moved = self._of(matrix.at(row, column), nudge)
            if isinstance(term, Det):
                return times(term, Inverse(matrix, column, row), moved)
            return times(
                MINUS_ONE, Inverse(matrix, term.row, row), moved, Inverse(matrix, column, term.column)
            )

        return summed(matrix.axes, share)

    def _of_factor(self, chain: Chain, place: Term, nudge: Nudge) -> Term:
        axis = chain.axis
        factor = substitute(chain.matrix, {axis.var: place})
        parts = [Axis(axis.var, axis.low, minus(place, ONE)), Axis(axis.var, Add((place, ONE)), axis.high)]
        before, after = parts[::-1] if chain.descending else parts

        def share(entry: tuple[Term, ...]) -> Term:
            left = Chain(before, chain.descending, chain.matrix, chain.row, entry[0])
            right = Chain(after, chain.descending, chain.matrix, entry[1], chain.column)
            return times(left, self._of(factor.at(*entry), nudge), right)

        return summed(factor.axes, share)

    def _of_replacement(self, term: With, nudge: Nudge) -> Term:
        symbol, value, body = term.symbol, term.value, term.body

        def share(indices: tuple[Term, ...]) -> Term:
            moved = self._of(value.at(*indices), nudge)
            outer = ZERO if moved is ZERO else self.of(body, Ref(symbol, (), indices), nudge.held)
            return times(With(symbol, value, outer), moved)

        direct = ZERO if symbol is nudge.symbol else self._of(body, nudge)
        return total(direct if direct is ZERO else With(symbol, value, direct), summed(value.axes, share))

    def replaced(self, term: With) -> Term:
        """The body with the value written in. Definitions are opened, so do this after differentiating."""
        done: dict[Term, Term] = {}

        def visit(part: Term) -> Term:
            if len(done) > MAX_REPLACED_TERMS:
                raise GiveUp("its definitions are too large to open")
            if part not in done:
                done[part] = change(part) if self.definitions.depends(part, term.symbol) else part
            return done[part]

        def change(part: Term) -> Term:
            match part:
                case Diff():
                    return visit(self.resolved(part))
                case With():
                    return visit(self.replaced(part))
                case Ref(symbol, _, indices) if symbol is term.symbol:
                    return value.at(*map(visit, indices))
                case Ref(symbol) if term.symbol in self.definitions.reach(symbol):
                    if symbol in self.definitions.recursive or symbol.distribution:
                        raise GiveUp(f"{symbol.name} is read with another value of {term.symbol.name}")
                    if symbol.clauses:
                        return visit(self.definitions.template(symbol).at(part))
            return map_children(part, visit)

        # The value's variables go under the body's binders by a stand-in, so that none is captured.
        hidden = {var: Var(var.name) for var in term.value.free}
        value = substitute(term.value, hidden)
        return substitute(visit(term.body), {stand_in: var for var, stand_in in hidden.items()})


def _either(condition: Term, then: Term, otherwise: Term) -> Term:
    return ZERO if then is ZERO and otherwise is ZERO else If(condition, then, otherwise)
