"""Turns terms into normal forms: `(x + 1)^2/x` becomes the polynomial `x + 2 + x^-1`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from derivcheck import terms
from derivcheck.prove import builder
from derivcheck.prove.algebra.atoms import Component, Inf, Pi, Prod, Sum
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    GiveUp,
    Index,
    Poly,
    add,
    constant,
    in_and_out,
    is_integer,
    product,
)
from derivcheck.prove.algebra.rings import lowest_terms
from derivcheck.prove.calculus import evaluation
from derivcheck.prove.domain.obligations import Converges, Integrable, ShownInteger, is_infinite
from derivcheck.prove.facts.case import MISSING, NONNEGATIVE, SIGNS, Case, Environment, Normalizer
from derivcheck.prove.facts.guards import choose, compare, is_safe, ramp, under
from derivcheck.prove.facts.rewriting import by_rules
from derivcheck.prove.facts.signs import holds
from derivcheck.prove.normalize import conditioning, elementary, matrices, names, products
from derivcheck.prove.normalize.probability import OUTCOME, SOME_OUTCOME, has_only_moments, weight_of
from derivcheck.prove.normalize.ranges import points
from derivcheck.prove.symbolic import derivatives
from derivcheck.prove.symbolic.derivatives import AtExtreme
from derivcheck.prove.symbolic.formulas import as_one_sum, by_minors
from derivcheck.terms import Array, Axis, Ref, Symbol, Term, Var


def translate(case: Case, term: Term, environment: Environment) -> Poly:
    if isinstance(term, Var):
        return environment[term]
    if isinstance(term, terms.Num):
        return constant(term.value)
    own = {var: environment[var] for var in term.free}
    if OUTCOME.var in environment:
        own[OUTCOME.var] = environment[OUTCOME.var]
    key = (term, *own.values())
    result: Poly = case.recalled(key)
    if result is MISSING:
        case.spend()
        start = len(case.lemmas)
        result = case.remember(key, _translate(case, term, own), start)
    return result


def _translate(case: Case, term: Term, env: Environment) -> Poly:
    def of(part: Term) -> Poly:
        return translate(case, part, env)

    match term:
        case terms.Constant(name):
            return case.atoms.make(Pi if name == "pi" else Inf).poly
        case Ref():
            return _name(case, term, tuple(map(of, term.params + term.indices)), env)
        case terms.Entry(array, indices):
            return of(array.at(*indices))
        case terms.Component():
            return case.atoms.make(Component, *map(of, term.children)).poly
        case terms.Add(parts):
            result = add(map(of, parts))
            return min(result, lowest_terms(result), key=lambda poly: len(poly.terms))
        case terms.Mul(parts):
            return product(map(of, parts))
        case terms.Pow(terms.Pow(base, terms.Num(a)), terms.Num(b)) if b.denominator == 1:
            return case.power(of(base), a * b)
        case terms.Pow(terms.Mul(parts), terms.Num(b)) if b.denominator == 1:
            return product(of(terms.Pow(part, term.exponent)) for part in parts)
        case terms.Pow(base, exponent):
            return elementary.general_power(case, of(base), of(exponent))
        case terms.Apply(name, argument):
            return elementary.apply(case, name, of(argument))
        case terms.Call(symbol, params, args, indices, slots):
            order = add(case.atoms.slot(place, *map(of, entry)).poly for place, entry in slots)
            return by_rules(case, case.atoms.call(symbol, *map(of, params + args + indices), order))
        case Array(axes, body):
            bound, inner = case.bound(axes, env)
            value = translate(case, body, inner)
            return matrices.array(case, bound, value) if bound else lowest_terms(value)
        case terms.If(condition, then, otherwise):
            return choose(case, of(condition), lambda: of(then), lambda: of(otherwise))
        case terms.Extreme(op, left, right):
            return _extreme(case, op, of(left), of(right))
        case terms.Reduce():
            return _reduction(case, term, env)
        case AtExtreme(extreme, value):
            return _at_extreme(case, extreme, value.at(extreme.axis.var), env)
        case terms.Det() | terms.Inverse() | terms.Chain():
            return _of_matrix(case, term, env)
        case terms.Diff():
            return of(case.derivatives.resolved(term))
        case terms.With():
            return of(case.derivatives.replaced(term))
        case derivatives.Sensitivity(source, target):
            _refuse_random(case, source.symbol)
            places = source.params + source.indices + target.params + target.indices
            return names.sensitivity(case, source.symbol, target.symbol, tuple(map(of, places)))
        case terms.Expect(body):
            (outcome,), inner = case.bound((OUTCOME,), env)
            return case.total([outcome], translate(case, body, inner) * weight_of(case, outcome))
        case terms.Conditional():
            return conditioning.translated(case, term, env)
    return _condition(case, term, env)


def _condition(case: Case, term: Term, env: Environment) -> Poly:
    match term:
        case terms.Compare(op, left, right):
            return compare(case, translate(case, left, env) - translate(case, right, env), SIGNS[op])
        case terms.Logic("not", (part,)):
            return ONE - translate(case, part, env)
        case terms.Logic(op, ()):
            return ONE if op == "and" else NOTHING
        case terms.Logic(op, (first, *rest)):
            start = translate(case, first, env)
            goes_on = start if op == "and" else ONE - start
            later = under(case, goes_on, lambda: translate(case, terms.Logic(op, tuple(rest)), env))
            return later if op == "and" else start + later
        case ShownInteger(part):
            return constant(int(is_integer(translate(case, part, env))))

        case Integrable(mean):
            return constant(int(has_only_moments(translate(case, mean, env))))
        case Converges():
            return constant(int(evaluation.converges(case, term, env)))
    raise GiveUp(f"there is no rule for {type(term).__name__}")


def _refuse_random(case: Case, symbol: Symbol) -> None:
    if any(other.distribution for other in case.definitions.reach(symbol)):
        raise GiveUp(f"the recursion of {symbol.name} is random")


def _name(case: Case, ref: Ref, args: tuple[Poly, ...], env: Environment) -> Poly:
    symbol = ref.symbol
    if symbol.distribution:
        args = (env.get(OUTCOME.var) or translate(case, SOME_OUTCOME, {}), *args)
    elif symbol in case.definitions.recursive:
        _refuse_random(case, symbol)
        if case.definitions.starts_at_number(symbol) and not any(
            param.atoms for param in args[: len(ref.params)]
        ):
            case.rests_on("recursions")
            return names.opened_name(case, symbol, args, env)
    elif symbol in case.attempt.closed:
        symbol = case.attempt.closed[symbol]
    elif symbol.clauses:
        return names.opened_name(case, symbol, args, env)
    return names.entry(case, symbol, args)


def _reduction(case: Case, term: terms.Reduce, env: Environment) -> Poly:
    if term.op in ("max", "min"):
        return _at_extreme(case, term, term.body, env)
    if is_infinite(term):
        return evaluation.translated(case, term, env)
    if not case.attempt.unroll and (merged := as_one_sum(term)):
        indices, inner = case.bound(merged.axes, env)
        return case.total(indices, translate(case, merged.body, inner))
    (index,), inner = case.bound((term.axis,), env)
    if (values := _each(case, index, term.axis, term.body, env)) is not None:
        return add(values) if term.op == "sum" else product(values)
    body = translate(case, term.body, inner)
    if term.op == "all" and body != ONE:
        raise GiveUp("a condition on every index stands inside another")

    def value() -> Poly:
        return case.build(Sum if term.op == "sum" else Prod, body, bound=(index,))

    # What does not mention the index leaves the sum, and need not be defined if the sum is empty.
    low, high = index.args
    outside = (in_and_out(monomial, index)[1] for monomial in body.terms)
    if holds(case, high - low, NONNEGATIVE) or all(is_safe(case, Poly({part: 1})) for part in outside):
        return value()
    return choose(
        case, compare(case, high - low, NONNEGATIVE), value, lambda: constant(int(term.op != "sum"))
    )


def _each(case: Case, index: Index, axis: Axis, body: Term, env: Environment) -> Iterator[Poly] | None:
    values = points(case, index)
    return None if values is None else (translate(case, body, {**env, axis.var: value}) for value in values)


def _at_extreme(case: Case, extreme: terms.Reduce, value: Term, env: Environment) -> Poly:
    (index,), inner = case.bound((extreme.axis,), env)
    if value is extreme.body and (values := list(_each(case, index, extreme.axis, value, env) or ())):
        return reduce(lambda a, b: _extreme(case, extreme.op, a, b), values)
    place = products.argmax(
        case, index, translate(case, extreme.body, inner) * (1 if extreme.op == "max" else -1)
    )
    return case.substitute(translate(case, value, inner), {index: place})


def _of_matrix(case: Case, term: terms.Det | terms.Inverse | terms.Chain, env: Environment) -> Poly:
    if isinstance(term, terms.Chain):
        (index,), inner = case.bound((term.axis,), env)
        matrix, row, column = (
            translate(case, term.matrix, inner),
            *(translate(case, p, env) for p in (term.row, term.column)),
        )
        if term.descending:
            return products.chained(case, index, matrix, row, column)
        return products.chained(case, index, matrices.transposed(case, matrix), column, row)
    if (places := case.derivatives.small(term.matrix)) is not None:
        case.rests_on("determinants")
        return translate(case, by_minors(term, places), env)
    if isinstance(term, terms.Det):
        return matrices.determinant(case, translate(case, term.matrix, env))
    return matrices.inverse(
        case, *(translate(case, part, env) for part in (term.matrix, term.row, term.column))
    )


def _extreme(case: Case, op: str, left: Poly, right: Poly) -> Poly:
    return right + ramp(case, left - right) if op == "max" else left - ramp(case, left - right)


NORMALIZER = Normalizer(translate, builder.build, builder.rebuild, elementary.power, builder.sign_of_atom)
