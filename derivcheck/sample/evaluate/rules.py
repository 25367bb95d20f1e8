"""The value of a term at a point: one rule for each kind of term."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from operator import mul

from derivcheck import terms as t
from derivcheck.sample.evaluate import binders, conditioning, names, random_variables, spaces
from derivcheck.sample.evaluate.frames import Frame, Rules, infinity
from derivcheck.sample.evaluate.world import Env, World
from derivcheck.sample.numbers.balls import certain_sign, from_fraction
from derivcheck.sample.numbers.duals import Number, primal, subtract, total
from derivcheck.sample.numbers.elementary import bounded, pi, power
from derivcheck.sample.numbers.faults import Inconclusive, NoValue, needs_positive, undefined
from derivcheck.sample.numbers.primitives import PRIMITIVES
from derivcheck.terms.conventions import NO_VALUE, log_weights
from derivcheck.terms.limits import constant
from derivcheck.terms.primitives import is_kinked

HOLDS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def _num(frame: Frame, term: t.Num, env: Env) -> Number:
    return frame.world.style.literals.get(term) or from_fraction(frame.ctx, term.value)


def _constant(frame: Frame, term: t.Constant, env: Env) -> Number:
    if term.name == "inf":
        raise Inconclusive("inf is not a number")
    return pi(frame.ctx)


def _add(frame: Frame, term: t.Add, env: Env) -> Number:
    return total(frame.all(term.terms, env))


def _mul(frame: Frame, term: t.Mul, env: Env) -> Number:
    try:
        factors = frame.all(term.factors, env)
    except NoValue as failure:
        with suppress(NoValue):
            if any(not certain_sign(primal(frame.value(weight, env))) for weight in log_weights(term)):
                failure = _with_remedy(
                    failure, "write the case of 0 log 0 out, or assume that it does not arise"
                )
        raise failure from None
    return bounded(frame.ctx, reduce(mul, factors) if factors else 1)


def _pow(frame: Frame, term: t.Pow, env: Env) -> Number:
    if term is NO_VALUE:
        raise undefined("there is no distribution with these parameters")
    base, exponent = frame.all((term.base, term.exponent), env)
    if not isinstance(exponent, int) or (exponent < 0 and frame.world.analysis.is_discrete(term.base)):
        frame.watch(term, env, base)
    try:
        return power(frame.ctx, base, exponent)
    except NoValue as failure:
        written = constant(term.exponent)
        if written and written.denominator % 2 and certain_sign(primal(base)) < 0:
            raise _with_remedy(failure, "write a real odd root as `sign(x)*abs(x)^(1/3)`") from None
        raise


def _with_remedy(failure: NoValue, remedy: str) -> NoValue:
    return NoValue(fault._replace(remedy=remedy) for fault in failure.faults)


def _apply(frame: Frame, term: t.Apply, env: Env) -> Number:
    argument = frame.value(term.argument, env)
    if is_kinked(term):
        frame.decide(term, env, argument)
    elif needs_positive(term):
        frame.watch(term, env, argument)
    primitive = PRIMITIVES[term.function]
    result = primitive.function(frame.ctx, argument)
    if primitive.peaks:
        frame.world.exponentials.append(result)
    return result


def _compare(frame: Frame, term: t.Compare, env: Env) -> Number:
    if infinite := infinity(term.left) - infinity(term.right):
        return int(infinite // abs(infinite) in HOLDS[term.op])
    margin = subtract(*frame.all((term.left, term.right), env))
    return int(frame.decide(term, env, margin) in HOLDS[term.op])


def _logic(frame: Frame, term: t.Logic, env: Env) -> Number:
    for part in term.parts:
        if bool(frame.value(part, env)) == (term.op != "and"):
            return int(term.op == "or")
    return int(term.op != "or")


def _is_met(frame: Frame, requirement: t.Term, env: Env) -> bool:
    """At the point itself: as with a type, a derivative may nudge a vector off the simplex."""
    if isinstance(requirement, t.Reduce):
        places = frame.indices(requirement.axis, env, requirement)
        return all(_is_met(frame, requirement.body, {**env, requirement.axis.var: k}) for k, _ in places)
    assert isinstance(requirement, t.Compare)
    margin = primal(subtract(*frame.all((requirement.left, requirement.right), env)))
    return frame.decide(requirement, env, margin) in HOLDS[requirement.op]


def _if(frame: Frame, term: t.If, env: Env) -> Number:
    if term.otherwise is NO_VALUE:
        return frame.value(term.then if _is_met(frame, term.condition, env) else NO_VALUE, env)
    return frame.value(term.then if frame.value(term.condition, env) else term.otherwise, env)


def _extreme(frame: Frame, term: t.Extreme, env: Env) -> Number:
    return binders.better(frame, term, env, *frame.all((term.left, term.right), env))


_RULES: Rules = {
    t.Num: _num,
    t.Constant: _constant,
    t.Ref: names.ref,
    t.Entry: names.entry,
    t.Component: spaces.component,
    t.Add: _add,
    t.Mul: _mul,
    t.Pow: _pow,
    t.Apply: _apply,
    t.Call: names.call,
    t.Compare: _compare,
    t.Logic: _logic,
    t.If: _if,
    t.Extreme: _extreme,
    t.Reduce: binders.reduction,
    t.Inverse: binders.inverse,
    t.Det: binders.determinant,
    t.Chain: binders.chain,
    t.Diff: names.diff,
    t.With: names.replaced,
    t.Conditional: conditioning.mean,
    t.Expect: random_variables.expectation,
}


def frame_at(world: World) -> Frame:
    return Frame(world, _RULES)
