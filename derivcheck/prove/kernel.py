"""Turns terms into normal forms, and says which rule builds each kind of atom."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from derivcheck.model import terms
from derivcheck.model.terms import Array, Axis, Ref, Symbol, Term, Var
from derivcheck.prove import calculus, definite, elementary, matrices, products, sums
from derivcheck.prove.case import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    SIGNS,
    ZERO,
    Attempt,
    Case,
    Environment,
    Indices,
)
from derivcheck.prove.derivatives import AtExtreme, Derivatives, Sensitivity, minor, same, when
from derivcheck.prove.guards import choose, compare, is_safe, ramp, under
from derivcheck.prove.needs import Converges, Integrable, ShownWhole, is_infinite
from derivcheck.prove.polys import (
    GUARDS,
    NOTHING,
    ONE,
    Atom,
    GiveUp,
    Number,
    Poly,
    add,
    constant,
    in_and_out,
    product,
)
from derivcheck.prove.probability import OUTCOME, SOME_OUTCOME, has_only_moments, weight_of
from derivcheck.prove.ranges import points
from derivcheck.prove.rings import lowest_terms
from derivcheck.prove.rules import ruled
from derivcheck.prove.signs import GUARD_SIGNS, holds, is_whole, sign

TYPE_SIGNS = {"positive": POSITIVE, "probability": POSITIVE, "simplex": POSITIVE, "nonnegative": NONNEGATIVE}


class Kernel(Case):
    def __init__(self, attempt: Attempt, derivatives: Derivatives) -> None:
        super().__init__(attempt)
        self.derivatives, self.definitions = derivatives, derivatives.definitions
        # A distribution constrains its parameters.
        parameters = [arg for s in self.definitions.symbols if s.distribution for arg in s.distribution.args]
        self.pinned.update(symbol for symbol in terms.symbols_of(*parameters) if symbol.domain == "real")

    def power(self, base: Poly, exponent: Number) -> Poly:
        return base if exponent == 1 else elementary.power(self, base, exponent)

    def build(self, kind: str, head: Any, bound: Indices, args: tuple[Poly, ...]) -> Poly:
        self.spend()
        match kind:
            case "sum":
                return sums.total(self, bound, args[0])
            case "entry":
                return self._entry(head, args)
            case "call":
                return ruled(self, self.atom(kind, head, *args))
            case "sensitivity":
                return self._sensitivity(head, args)
            case "group":
                return args[0]
            case "exp" | "log":
                return elementary.NORMAL_FORMS[kind](self, args[0])
            case "apply":
                return elementary.apply(self, head, args[0])
            case "pow":
                return elementary.general_power(self, *args)
            case "alternating":
                return elementary.alternating(self, args[0])
            case "delta" | "step" | "zero" | "positive":
                return compare(self, args[0], GUARD_SIGNS[kind])
            case "when":
                return under(self, args[0], lambda: args[1])
            case "array":
                return matrices.array(self, bound, args[0])
            case "inverse":
                return matrices.inverse(self, args[0], *matrices.subscripts(args))
            case "det":
                return matrices.determinant(self, args[0])
            case "prod":
                return products.multiplied(self, bound[0], args[0])
            case "chain":
                return products.chained(self, bound[0], *args)
            case "argmax":
                return products.argmax(self, bound[0], args[0])
            case "integral" | "limit" | "series":
                return calculus.evaluated(self, kind, bound[0], *args)
        return self.atom(kind, head, *args).poly

    def sign_of_atom(self, atom: Atom) -> int:
        match atom.kind:
            case "entry" if atom.head.domain != "posdef":
                return TYPE_SIGNS.get(atom.head.domain, ANY)
            case "entry" | "inverse":
                return definite.sign_of_matrix_entry(self, atom)
            case "exp" | "pi":
                return POSITIVE
            case "group":
                return sign(self, atom.args[0])
            case "when":
                return sign(self, atom.args[1]) | ZERO
            case "apply" | "log" | "pow":
                return elementary.sign_of_function(self, atom)
            case "alternating":
                return NONZERO
            case "sum":
                return definite.sign_of_sum(self, atom)
            case "prod":
                signs = sign(self, atom.args[0])
                return signs | POSITIVE
            case "det":
                return NONZERO if atom.cycle else definite.definiteness(self, atom.args[0])
        return NONNEGATIVE if atom.kind in GUARDS else ANY

    def _entry(self, symbol: Symbol, args: tuple[Poly, ...]) -> Poly:
        if symbol.domain in ("binary", "onehot"):
            # Both are deltas of a hidden whole number, which is all that their types say.
            label = self.attempt.labels.setdefault(symbol, _label_of(symbol))
            places, value = (args, ONE) if symbol.domain == "binary" else (args[:-1], args[-1])
            return compare(self, self._entry(label, places) - value, ZERO)
        is_symmetric = symbol.domain in ("symmetric", "posdef") or symbol in self.symmetric
        if is_symmetric and len(args) == len(symbol.params) + 2 + bool(symbol.distribution):
            args = (*args[:-2], matrices.unordered(self, *args[-2:]))
        return ruled(self, self.atom("entry", symbol, *args))

    def as_term(self, symbols: tuple[Symbol, ...], args: tuple[Poly, ...]) -> tuple[list[Ref], Environment]:
        """Entries of defined names, with variables that stand for the arguments."""
        variables = iter(places := [Var("k") for _ in args])
        shapes = ((symbol, symbol.clauses[0].params, symbol.clauses[0].value.axes) for symbol in symbols)
        refs = [Ref(s, *(tuple(next(variables) for _ in axes) for axes in parts)) for s, *parts in shapes]
        return refs, dict(zip(places, args, strict=True))

    def time(self, ref: Ref, environment: Environment) -> Poly:
        """Grows along the recursion."""
        return (
            add(self.translate(param, environment) for param in ref.params)
            * self.definitions.order[ref.symbol][0]
        )

    def _sensitivity(self, head: tuple[Symbol, Symbol], args: tuple[Poly, ...]) -> Poly:
        """Nothing depends on what is computed after it."""
        if self.definitions.together(*head):
            (source, target), places = self.as_term(head, args)
            gap = self.time(source, places) - self.time(target, places)
            order = self.definitions.order
            if holds(self, gap, NONPOSITIVE if order[head[0]] <= order[head[1]] else NEGATIVE):
                return self.translate(self.derivatives.directly(Sensitivity(source, target)), places)
        return ruled(self, self.atom("sensitivity", head, *args))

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
            case ShownWhole(part):
                return constant(int(is_whole(self.translate(part, env))))

            case Integrable(mean):
                return constant(int(has_only_moments(self.translate(mean, env))))
            case Converges():
                return constant(int(calculus.converges(self, term, env)))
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
        elif symbol.clauses:
            return self.opened_name(symbol, args, env)
        return self._entry(symbol, args)

    def opened_name(self, symbol: Symbol, args: tuple[Poly, ...], env: Environment) -> Poly:
        template = self.definitions.template(symbol)
        return self.translate(template.body, {**env, **dict(zip(template.variables, args, strict=True))})

    def _reduction(self, term: terms.Reduce, env: Environment) -> Poly:
        if term.op in ("max", "min"):
            return self._at_extreme(term, term.body, env)
        if is_infinite(term):
            return calculus.translated(self, term, env)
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
            return self.translate(_written_out(term, places), env)
        if isinstance(term, terms.Det):
            return matrices.determinant(self, self.translate(term.matrix, env))
        return matrices.inverse(
            self, *(self.translate(part, env) for part in (term.matrix, term.row, term.column))
        )


def _extreme(case: Case, op: str, left: Poly, right: Poly) -> Poly:
    return right + ramp(case, left - right) if op == "max" else left - ramp(case, left - right)


def _label_of(symbol: Symbol) -> Symbol:
    if symbol.domain == "binary":
        return replace(symbol, domain="integer", low=terms.ZERO, high=terms.ONE)
    return replace(
        symbol, domain="integer", axes=symbol.axes[:-1], low=symbol.axes[-1].low, high=symbol.axes[-1].high
    )


def _written_out(term: terms.Det | terms.Inverse, places: list[int]) -> Term:
    """By minors."""
    whole = minor(term.matrix, places, places)
    if isinstance(term, terms.Det):
        return whole
    entries = []
    for row, column in ((row, column) for row in places for column in places):
        cofactor = minor(term.matrix, [p for p in places if p != column], [p for p in places if p != row])
        here = same((term.row, term.column), (terms.number(row), terms.number(column)))
        entries.append(when(here, terms.Mul((terms.number((-1) ** ((row + column) % 2)), cofactor))))
    return terms.Mul((terms.Add(tuple(entries)), terms.Pow(whole, terms.MINUS_ONE)))
