"""The value of a term at a point: one rule for each kind of term."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from operator import mul

from derivcheck import terms as t
from derivcheck.sample import binders, chance, names
from derivcheck.sample.balls import ball, from_fraction
from derivcheck.sample.duals import Number, plain, subtract, total
from derivcheck.sample.elementary import SMOOTH, bounded, pi, power
from derivcheck.sample.faults import Doubt, NoValue
from derivcheck.sample.frames import Frame, Rules, infinity
from derivcheck.sample.world import Env, World
from derivcheck.terms.conventions import log_weights
from derivcheck.terms.limits import constant

HOLDS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def _num(frame: Frame, term: t.Num, env: Env) -> Number:
    return frame.world.style.literals.get(term) or from_fraction(term.value)


def _constant(frame: Frame, term: t.Constant, env: Env) -> Number:
    if term.name == "inf":
        raise Doubt("inf is not a number")
    return pi()


def _add(frame: Frame, term: t.Add, env: Env) -> Number:
    return total(frame.all(term.terms, env))


def _mul(frame: Frame, term: t.Mul, env: Env) -> Number:
    try:
        factors = frame.all(term.factors, env)
    except NoValue as failure:
        with suppress(NoValue):
            if any(not ball(plain(frame.value(weight, env))).sign for weight in log_weights(term)):
                failure = _mended(failure, "write the case of 0 log 0 out, or assume that it does not arise")
        raise failure from None
    return bounded(reduce(mul, factors) if factors else 1)


def _pow(frame: Frame, term: t.Pow, env: Env) -> Number:
    base, exponent = frame.all((term.base, term.exponent), env)
    if not isinstance(exponent, int) or (exponent < 0 and frame.world.survey.is_discrete(term.base)):
        frame.watch(term, env, base)
    try:
        return power(base, exponent)
    except NoValue as failure:
        written = constant(term.exponent)
        if written and written.denominator % 2 and ball(plain(base)).sign < 0:
            raise _mended(failure, "write a real odd root as `sign(x)*abs(x)^(1/3)`") from None
        raise


def _mended(failure: NoValue, mend: str) -> NoValue:
    return NoValue(fault._replace(mend=mend) for fault in failure.faults)


def _apply(frame: Frame, term: t.Apply, env: Env) -> Number:
    argument = frame.value(term.argument, env)
    if term.function == "log":
        frame.watch(term, env, argument)
    if term.function == "exp":
        frame.world.exponentials.append(result := SMOOTH["exp"](argument))
        return result
    if term.function in SMOOTH:
        return SMOOTH[term.function](argument)
    sign = frame.decide(term, env, argument)
    return {"abs": argument * sign, "sign": sign}[term.function]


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


def _if(frame: Frame, term: t.If, env: Env) -> Number:
    return frame.value(term.then if frame.value(term.condition, env) else term.otherwise, env)


def _extreme(frame: Frame, term: t.Extreme, env: Env) -> Number:
    return binders.better(frame, term, env, *frame.all((term.left, term.right), env))


_RULES: Rules = {
    t.Num: _num,
    t.Constant: _constant,
    t.Ref: names.ref,
    t.Entry: names.entry,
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
    t.Expect: chance.expectation,
}


def frame_at(world: World) -> Frame:
    return Frame(world, _RULES)
