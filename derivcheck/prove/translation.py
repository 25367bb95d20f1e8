"""Turns terms into normal forms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from derivcheck import terms
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    GiveUp,
    Poly,
    add,
    constant,
    in_and_out,
    product,
)
from derivcheck.prove.algebra.rings import lowest_terms
from derivcheck.prove.builder import Builder
from derivcheck.prove.calculus import evaluation
from derivcheck.prove.domain.obligations import Converges, Integrable, ShownInteger, is_infinite
from derivcheck.prove.facts.case import NONNEGATIVE, SIGNS, Case, Environment, Indices
from derivcheck.prove.facts.guards import choose, compare, is_safe, ramp, under
from derivcheck.prove.facts.signs import holds, is_integer
from derivcheck.prove.normalize import elementary, matrices, products
from derivcheck.prove.normalize.probability import OUTCOME, SOME_OUTCOME, has_only_moments, weight_of
from derivcheck.prove.normalize.ranges import points
from derivcheck.prove.symbolic.derivatives import AtExtreme, Sensitivity
from derivcheck.prove.symbolic.formulas import as_one_sum, by_minors
from derivcheck.terms import Array, Axis, Ref, Symbol, Term, Var


class Kernel(Builder):
    def translate(self, term: Term, environment: Environment) -> Poly:
        if isinstance(term, Var):
            return environment[term]
        if isinstance(term, terms.Num):
            return constant(term.value)
        own = {var: environment[var] for var in term.free}
        if OUTCOME.var in environment:
            own[OUTCOME.var] = environment[OUTCOME.var]
        key = (term, *own.values())
        if (result := self.memo.get(key)) is None:
            self.spend()
            result = self.memo[key] = self._translate(term, own)
        return result

    def bound(self, axes: tuple[Axis, ...], environment: Environment) -> tuple[Indices, Environment]:
        """Fresh indices for the axes, and the environment within them."""
        indices: list[Atom] = []
        inner = dict(environment)
        for axis in axes:
            ends = self.translate(axis.low, inner), self.translate(axis.high, inner)
            indices.append(self.index(*ends, *environment.values(), *indices))
            inner[axis.var] = indices[-1].poly
        return tuple(indices), inner

    def _translate(self, term: Term, env: Environment) -> Poly:
        def of(part: Term) -> Poly:
            return self.translate(part, env)

        match term:
            case terms.Constant(name):
                return self.atom(name, None).poly
            case Ref():
                return self._name(term, tuple(map(of, term.params + term.indices)), env)
            case terms.Entry(array, indices):
                return of(array.at(*indices))
            case terms.Add(parts):
                result = add(map(of, parts))
                return min(result, lowest_terms(result), key=lambda poly: len(poly.terms))
            case terms.Mul(parts):
                return product(map(of, parts))
            case terms.Pow(terms.Pow(base, terms.Num(a)), terms.Num(b)) if b.denominator == 1:
                return self.power(of(base), a * b)
            case terms.Pow(terms.Mul(parts), terms.Num(b)) if b.denominator == 1:
                return product(of(terms.Pow(part, term.exponent)) for part in parts)
            case terms.Pow(base, exponent):
                return elementary.general_power(self, of(base), of(exponent))
            case terms.Apply(name, argument):
                return elementary.apply(self, name, of(argument))
            case terms.Call(symbol, params, args, indices, slots):
                order = add(self.atom("slot", place, *map(of, entry)).poly for place, entry in slots)
                return self.build("call", symbol, (), (*map(of, params + args + indices), order))
            case Array(axes, body):
                bound, inner = self.bound(axes, env)
                value = self.translate(body, inner)
                return matrices.array(self, bound, value) if bound else lowest_terms(value)
            case terms.If(condition, then, otherwise):
                return choose(self, of(condition), lambda: of(then), lambda: of(otherwise))
            case terms.Extreme(op, left, right):
                return _extreme(self, op, of(left), of(right))
            case terms.Reduce():
                return self._reduction(term, env)
            case AtExtreme(extreme, value):
                return self._at_extreme(extreme, value.at(extreme.axis.var), env)
            case terms.Det() | terms.Inverse() | terms.Chain():
                return self._of_matrix(term, env)
            case terms.Diff():
                return of(self.derivatives.resolved(term))
            case terms.With():
                return of(self.derivatives.replaced(term))
            case Sensitivity(source, target):
                self._refuse_random(source.symbol)
                places = source.params + source.indices + target.params + target.indices
                return self.build("sensitivity", (source.symbol, target.symbol), (), tuple(map(of, places)))
            case terms.Expect(body):
                (outcome,), inner = self.bound((OUTCOME,), env)
                return self.total([outcome], self.translate(body, inner) * weight_of(self, outcome))
        return self._condition(term, env)

    def _condition(self, term: Term, env: Environment) -> Poly:
        match term:
            case terms.Compare(op, left, right):
                return compare(self, self.translate(left, env) - self.translate(right, env), SIGNS[op])
            case terms.Logic("not", (part,)):
                return ONE - self.translate(part, env)
            case terms.Logic(op, ()):
                return ONE if op == "and" else NOTHING
            case terms.Logic(op, (first, *rest)):
                start = self.translate(first, env)
                goes_on = start if op == "and" else ONE - start
                later = under(self, goes_on, lambda: self.translate(terms.Logic(op, tuple(rest)), env))
                return later if op == "and" else start + later
            case ShownInteger(part):
                return constant(int(is_integer(self.translate(part, env))))

            case Integrable(mean):
                return constant(int(has_only_moments(self.translate(mean, env))))
            case Converges():
                return constant(int(evaluation.converges(self, term, env)))
        raise GiveUp(f"there is no rule for {type(term).__name__}")

    def _refuse_random(self, symbol: Symbol) -> None:
        if any(other.distribution for other in self.definitions.reach(symbol)):
            raise GiveUp(f"the recursion of {symbol.name} is random")

    def _name(self, ref: Ref, args: tuple[Poly, ...], env: Environment) -> Poly:
        symbol = ref.symbol
        if symbol.distribution:
            args = (env.get(OUTCOME.var) or self.translate(SOME_OUTCOME, {}), *args)
        elif symbol in self.definitions.recursive:
            self._refuse_random(symbol)
            if self.definitions.starts_at_number(symbol) and not any(
                param.atoms for param in args[: len(ref.params)]
            ):
                return self.opened_name(symbol, args, env)
        elif symbol in self.attempt.closed:
            symbol = self.attempt.closed[symbol]
        elif symbol.clauses:
            return self.opened_name(symbol, args, env)
        return self.entry(symbol, args)

    def opened_name(self, symbol: Symbol, args: tuple[Poly, ...], env: Environment) -> Poly:
        template = self.definitions.template(symbol)
        return self.translate(template.body, {**env, **dict(zip(template.variables, args, strict=True))})

    def _reduction(self, term: terms.Reduce, env: Environment) -> Poly:
        if term.op in ("max", "min"):
            return self._at_extreme(term, term.body, env)
        if is_infinite(term):
            return evaluation.translated(self, term, env)
        if not self.attempt.unroll and (merged := as_one_sum(term)):
            indices, inner = self.bound(merged.axes, env)
            return self.total(indices, self.translate(merged.body, inner))
        (index,), inner = self.bound((term.axis,), env)
        if (values := self._each(index, term.axis, term.body, env)) is not None:
            return add(values) if term.op == "sum" else product(values)
        body = self.translate(term.body, inner)
        if term.op == "all" and body != ONE:
            raise GiveUp("a condition on every index stands inside another")

        def value() -> Poly:
            return self.build("sum" if term.op == "sum" else "prod", None, (index,), (body,))

        # What does not mention the index leaves the sum, and need not be defined if the sum is empty.
        low, high = index.args
        outside = (in_and_out(monomial, index)[1] for monomial in body.terms)
        if holds(self, high - low, NONNEGATIVE) or all(is_safe(self, Poly({part: 1})) for part in outside):
            return value()
        return choose(
            self, compare(self, high - low, NONNEGATIVE), value, lambda: constant(int(term.op != "sum"))
        )

    def _each(self, index: Atom, axis: Axis, body: Term, env: Environment) -> Iterator[Poly] | None:
        values = points(self, index)
        return (
            None if values is None else (self.translate(body, {**env, axis.var: value}) for value in values)
        )

    def _at_extreme(self, extreme: terms.Reduce, value: Term, env: Environment) -> Poly:
        (index,), inner = self.bound((extreme.axis,), env)
        if value is extreme.body and (values := list(self._each(index, extreme.axis, value, env) or ())):
            return reduce(lambda a, b: _extreme(self, extreme.op, a, b), values)
        place = products.argmax(
            self, index, self.translate(extreme.body, inner) * (1 if extreme.op == "max" else -1)
        )
        return self.substitute(self.translate(value, inner), {index: place})

    def _of_matrix(self, term: terms.Det | terms.Inverse | terms.Chain, env: Environment) -> Poly:
        if isinstance(term, terms.Chain):
            (index,), inner = self.bound((term.axis,), env)
            matrix, row, column = (
                self.translate(term.matrix, inner),
                *(self.translate(p, env) for p in (term.row, term.column)),
            )
            if term.descending:
                return products.chained(self, index, matrix, row, column)
            return products.chained(self, index, matrices.transposed(self, matrix), column, row)
        if (places := self.derivatives.small(term.matrix)) is not None:
            return self.translate(by_minors(term, places), env)
        if isinstance(term, terms.Det):
            return matrices.determinant(self, self.translate(term.matrix, env))
        return matrices.inverse(
            self, *(self.translate(part, env) for part in (term.matrix, term.row, term.column))
        )


def _extreme(case: Case, op: str, left: Poly, right: Poly) -> Poly:
    return right + ramp(case, left - right) if op == "max" else left - ramp(case, left - right)
