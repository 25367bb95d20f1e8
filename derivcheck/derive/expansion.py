"""Works out derivatives, and sums away their Kronecker deltas.

Only what contains a delta is multiplied out, so the author's brackets and names survive. Nothing here has
to be sound: the judge sees every form before the author does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product as choices

from derivcheck import terms as t
from derivcheck.derive.products import (
    NoClosedForm,
    Product,
    canonical,
    factored,
    freshened,
    guarded,
    multiplied,
)
from derivcheck.elaborate.shapes.values import indicator, reduced
from derivcheck.prove.symbolic.definitions import Definitions, covers
from derivcheck.prove.symbolic.derivatives import Derivatives, Sensitivity
from derivcheck.terms import Axis, Ref, Symbol, Term, Var
from derivcheck.terms.integers import as_integer, at_least, plus
from derivcheck.terms.linear import linear, tidy

MAX_WORK = 20_000  # terms visited and products made
MAX_LAYERS_APART = 3


class Unevaluated(Term):
    """A derivative that is not worked out, as the next layer's is in a recursion."""

    derivative: t.Diff


class Expander:
    """If `generic`, a free index is taken to be at no special value and at no end of its range.

    Unless `unfold`, a derivative through a recursion that the author has a name for is not worked out.
    """

    def __init__(
        self, definitions: Definitions, assumed: tuple[Term, ...], generic: bool, unfold: bool
    ) -> None:
        self.definitions, self.derivatives = definitions, Derivatives(definitions, False)
        self.generic, self.unfold = generic, unfold
        self.ranges: dict[Var, Axis] = {}
        self.given = [gap for condition in assumed for gap in _nonnegative_terms(condition)]
        self.work = MAX_WORK
        bodies = (clause.value.body for symbol in definitions.symbols for clause in symbol.clauses)
        self.named = [part.target.symbol for part in t.walk(*bodies) if isinstance(part, t.Diff)]

    def freshened(self, axes: tuple[Axis, ...], body: Term) -> tuple[tuple[Axis, ...], Term]:
        axes, body = freshened(axes, body)
        self.ranges |= {axis.var: axis for axis in axes}
        return axes, body

    def spend(self) -> None:
        self.work -= 1
        if self.work < 0:
            raise NoClosedForm

    def expand(self, term: Term) -> list[Product]:
        """The term as a sum. Its outermost sums are always taken apart."""
        match term:
            case t.Add(parts):
                return [product for part in parts for product in self.expand(part)]
            case t.Reduce("sum", axis, body):
                (axis,), body = self.freshened((axis,), body)
                terms = self.expand(body) if isinstance(body, t.Reduce) else self._distribute(body)
                inner = (replace(product, axes=(axis, *product.axes)) for product in terms)
                return [simplified for product in inner for simplified in self._eliminate_deltas(product)]
        return [
            simplified for product in self._distribute(term) for simplified in self._eliminate_deltas(product)
        ]

    def _needs_expansion(self, term: Term) -> bool:
        """Whether it holds a derivative or a delta, outside any function."""
        self.spend()
        match term:
            case t.Add(parts) | t.Mul(parts):
                return any(map(self._needs_expansion, parts))
            case t.Reduce("sum", _, body) | t.Entry(t.Array(_, body)):
                return self._needs_expansion(body)
            case t.If(_, then, otherwise):
                return (
                    t.ZERO in (then, otherwise)
                    or self._needs_expansion(then)
                    or self._needs_expansion(otherwise)
                )
            case Ref(symbol):
                return symbol not in self.definitions.symbols  # the derivative of a definition
        return isinstance(term, t.Diff | t.With | Sensitivity)

    def _distribute(self, term: Term) -> list[Product]:
        if not self._needs_expansion(term):
            return [found] if (found := factored(term)).weight else []
        match term:
            case t.Mul(factors):
                return [self._joined(parts) for parts in choices(*map(self._distribute, factors))]
            case t.Entry(array, indices):
                return self._distribute(array.at(*indices))
            case t.If(condition, then, otherwise):
                branches = ((condition, then), (_negated(condition), otherwise))
                return [product for branch in branches for product in self._branch(*branch)]
            case Ref(symbol):
                return self._distribute(self.definitions.template(symbol).at(term))
            case t.Diff():
                return self._derivative(term)
            case t.With():
                return self.expand(self.derivatives.replaced(term))
            case Sensitivity(source, target):
                gap = tidy(t.minus(t.Add(source.params), t.Add(target.params)))
                if not isinstance(gap, t.Num) or gap.value > MAX_LAYERS_APART:
                    return [factored(term)]
                behind = gap.value * self.definitions.order[source.symbol][0] < 0
                return [] if behind else self.expand(self.derivatives.forward(term))
        return self.expand(term)

    def _joined(self, parts: tuple[Product, ...]) -> Product:
        self.spend()
        return multiplied(parts)

    def _branch(self, condition: Term, value: Term) -> list[Product]:
        if value is t.ZERO or self._truth(condition) is False:
            return []
        guards = Product(powers={canonical(indicator(part)): Fraction(1) for part in _parts(condition)})
        return [guards * product for product in self._distribute(value)]

    def _derivative(self, term: t.Diff) -> list[Product]:
        found = self.expand(self.derivatives.resolved(term))
        if not any(isinstance(factor, Sensitivity) for product in found for factor in product.powers):
            return found
        start = term.target.symbol
        if start in self.named and not self.unfold:
            return [factored(Unevaluated(term))]
        recursive = self.definitions.recursive
        stops = [s for s in self.named if s in recursive] or ([start] if start in recursive else recursive)
        return self.expand(self._chain_rule(term.body, term.target, [*stops, start]))

    def _chain_rule(self, body: Term, target: Ref, stops: list[Symbol]) -> Term:
        """The chain rule over each definition that reads the target, as far as one of `stops`."""
        shares = [self.derivatives.of(body, target, "recursive")]
        for symbol in filter(lambda s: self.definitions.depends(body, s), self.definitions.recursive):
            for clause in symbol.clauses:
                axes, value = self.freshened(clause.params + clause.value.axes, clause.value.body)
                if (local := self.derivatives.of(value, target, "recursive")) is not t.ZERO:
                    places, count = tuple(axis.var for axis in axes), len(clause.params)
                    reader = Ref(symbol, places[:count], places[count:])
                    onward = (
                        Unevaluated(t.Diff(body, reader, False))
                        if symbol in stops
                        else self._chain_rule(body, reader, [*stops, symbol])
                    )
                    share = guarded([covers(symbol, clause, reader.params)], t.Mul((onward, local)))
                    shares.append(reduced("sum", axes, share))
        return t.Add(tuple(shares))

    def _eliminate_deltas(self, product: Product) -> list[Product]:
        """Substitutes each summed index that a delta fixes, and drops conditions that evidently hold."""
        if point := next((axis for axis in product.axes if axis.low is axis.high), None):
            rest = reduced("sum", [axis for axis in product.axes if axis is not point], product.body)
            return self.expand(t.substitute(rest, {point.var: point.low}))
        powers = dict(product.powers)
        for factor in product.powers:
            if isinstance(factor, t.If) and (factor.then, factor.otherwise) == (t.ONE, t.ZERO):
                for axis in product.axes:
                    if value := _solved(factor.condition, axis.var):
                        ends = t.Compare("<=", axis.low, value), t.Compare("<=", value, axis.high)
                        others = [other for other in product.axes if other is not axis]
                        if not any(other.var in value.free and axis.var in other.free for other in others):
                            rest = reduced("sum", others, guarded(ends, product.body))
                            return self.expand(t.substitute(rest, {axis.var: value}))
                if (truth := self._truth(factor.condition)) is False:
                    return []
                powers[factor] = Fraction(not truth)
        return [replace(product, powers={factor: power for factor, power in powers.items() if power})]

    def _truth(self, condition: Term) -> bool | None:
        match condition:
            case t.Logic("not", (part,)):
                return None if (truth := self._truth(part)) is None else not truth
            case t.Logic(op, parts):
                truths = list(map(self._truth, parts))
                return op == "or" if (op == "or") in truths else None if None in truths else op == "and"
            case t.Compare("!="):
                return self._truth(t.Logic("not", (_negated(condition),)))
            case t.Compare(op) if gaps := _nonnegative_terms(condition):
                if all(self._is_nonnegative(gap) for gap in gaps):
                    return True
                if any(self._is_nonnegative(plus(t.negative(gap), -1)) for gap in gaps):
                    return False
                return op != "=" if self.generic and not gaps[0].free else None
        return None

    def _is_nonnegative(self, integer: Term) -> bool:
        return at_least(integer, t.ZERO, self.ranges.values(), self.given)


def _nonnegative_terms(condition: Term) -> list[Term]:
    """Integers that a comparison of integers says are at least 0."""
    if not isinstance(condition, t.Compare) or not (
        gap := as_integer(t.minus(condition.left, condition.right))
    ):
        return []
    back = t.negative(gap)
    table = {"=": [gap, back], ">=": [gap], "<=": [back], ">": [plus(gap, -1)], "<": [plus(back, -1)]}
    return table.get(condition.op, [])


def _parts(condition: Term) -> Iterator[Term]:
    if isinstance(condition, t.Logic) and (
        condition.op == "and" or condition.op == "or" and not condition.parts[1:]
    ):
        yield from (inner for part in condition.parts for inner in _parts(part))
    else:
        yield condition


def _negated(condition: Term) -> Term:
    match condition:
        case t.Compare("!=", left, right):
            return t.Compare("=", left, right)
        case t.Compare(">", left, right):
            return t.Compare("<=", left, right)
    return t.Logic("not", (condition,))


def _solved(condition: Term, var: Var) -> Term | None:
    """The one value of the variable at which an equation holds."""
    if not (isinstance(condition, t.Compare) and condition.op == "="):
        return None
    gap = t.minus(condition.left, condition.right)
    if abs(slope := linear(gap).get(var, Fraction(0))) != 1:
        return None
    value = tidy(t.minus(var, t.Mul((t.Num(slope), gap))))
    return None if var in value.free or not as_integer(value) else value
