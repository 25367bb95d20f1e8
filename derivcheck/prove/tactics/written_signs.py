"""The sign of a term as it is written: a sum of squares is plain before it is expanded."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from derivcheck.prove.algebra.polynomials import Number, Poly
from derivcheck.prove.domain.obligations import is_infinite
from derivcheck.prove.facts.case import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Case,
    Environment,
    Undefined,
)
from derivcheck.prove.facts.signs import flipped, holds, plus, raised, sign, sign_of_number, times
from derivcheck.prove.normalize.probability import OUTCOME
from derivcheck.prove.tactics.divergences import is_divergence
from derivcheck.terms import (
    Add,
    Conditional,
    Entry,
    Expect,
    Extreme,
    If,
    Mul,
    Num,
    Pow,
    Reduce,
    Ref,
    Term,
    With,
)
from derivcheck.terms.conventions import NO_VALUE
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY


def written_sign(case: Case, term: Term, env: Environment) -> int:
    key = (written_sign, term, *(env.get(var) for var in (*term.free, OUTCOME.var)))
    if key not in case.signs:
        try:
            signs = sign(case, case.translate(term, env))
            if signs.bit_count() > 1:
                signs = signs & _by_structure(case, term, env) or signs
        except Undefined:  # In a branch that is not taken.
            signs = ANY
        case.signs[key] = signs
    return case.signs[key]


def _by_structure(case: Case, term: Term, env: Environment) -> int:
    def of(part: Term) -> int:
        return written_sign(case, part, env)

    match term:
        case Add():
            # Summands that are equal, however they are written, cancel.
            weights: dict[Poly, tuple[Term, Number]] = {}
            for part, weight in _summands(term, 1):
                first, known = weights.get(value := case.translate(part, env), (part, 0))
                weights[value] = first, known + weight
            signs = (times(of(part), sign_of_number(weight)) for part, weight in weights.values() if weight)
            return reduce(plus, signs, ZERO)
        case Mul(parts):
            values = [case.translate(part, env) for part in parts]
            powers = {
                value: raised(of(part), values.count(value))
                for value, part in zip(values, parts, strict=True)
            }
            return reduce(times, powers.values(), POSITIVE)
        case Pow(base, Num(exponent)) if exponent:
            return raised(of(base), exponent)
        case If(_, then, otherwise) if otherwise is NO_VALUE:
            return of(then)
        case If(_, then, otherwise):
            return of(then) | of(otherwise)
        case Extreme(op, left, right):
            way = flipped if op == "min" else int
            least = min(way(of(left)), way(of(right)), key=lambda signs: (signs & NEGATIVE, signs & ZERO))
            return way(least | POSITIVE | (ZERO if least & NEGATIVE else 0))
        case Entry(array, indices):
            return of(array.at(*indices))
        case With():
            return of(case.derivatives.replaced(term))
        case Ref(symbol, params, indices) if symbol.clauses and symbol not in case.definitions.recursive:
            template = case.definitions.template(symbol)
            places = (case.translate(place, env) for place in params + indices)
            return written_sign(
                case, template.body, {**env, **dict(zip(template.variables, places, strict=True))}
            )
        case Expect(body) | Conditional(body):
            return _of_many(written_sign(case, body, case.bound((OUTCOME,), env)[1]))
        case Reduce("sum" | "max" | "min", axis, body) if not is_infinite(term):
            (index,), inner = case.bound((axis,), env)
            nonempty = holds(case, index.high - index.low, NONNEGATIVE)
            return _of_many(written_sign(case, body, inner)) | (0 if nonempty else ZERO)
        case Reduce("integral") if is_divergence(case, term, env):
            return NONNEGATIVE
        case Reduce("integral", axis, body) if (axis.low, axis.high) == (MINUS_INFINITY, INFINITY):
            ends = (case.translate(end, env) for end in (axis.low, axis.high))
            index = case.index(*ends, *env.values(), real=True)
            return _of_many(written_sign(case, body, {**env, axis.var: index.poly}))
    return ANY


def _summands(term: Term, weight: Number) -> Iterator[tuple[Term, Number]]:
    match term:
        case Add(parts):
            yield from (summand for part in parts for summand in _summands(part, weight))
        case Mul((Num(value), part)):
            yield from _summands(part, weight * value)
        case _:
            yield term, weight


def _of_many(signs: int) -> int:
    return plus(signs, signs)
