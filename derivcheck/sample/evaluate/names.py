"""Reading names: definitions, declared values, arbitrary functions, and the perturbations of a derivative."""

from __future__ import annotations

from math import ceil, floor, inf

from derivcheck import terms as t
from derivcheck.sample.evaluate import arbitrary_functions, random_variables
from derivcheck.sample.evaluate.declared import Member
from derivcheck.sample.evaluate.frames import Frame, Perturbation, Place, Substitution, subscripts
from derivcheck.sample.evaluate.points import Indices, Span
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers.balls import Ball, certain_sign
from derivcheck.sample.numbers.duals import Dual, Number, primal, slope
from derivcheck.sample.numbers.faults import Fault, Inconclusive, NoValue
from derivcheck.sample.numbers.limits import distance, size

UNSMOOTH = "a derivative is taken where its function may not be smooth"


def _inside(frame: Frame, array: t.Array, env: Env, indices: Indices) -> Number:
    inner = env.copy()
    for axis, index in zip(array.axes, indices, strict=True):
        inner[axis.var] = index
    return frame.value(array.body, inner)


def _seen_from(failure: NoValue, axes: tuple[t.Axis, ...], arguments: tuple[t.Term, ...]) -> NoValue:
    return NoValue(fault.seen_from(t.bindings(axes, arguments)) for fault in failure.faults)


def _place(frame: Frame, term: t.Ref, env: Env) -> tuple[Member, Indices]:
    member = frame.member(term.symbol, term.params, env)
    return member, frame.locate(term.symbol.name, member.ranges, term.indices, env) if term.indices else ()


def ref(frame: Frame, term: t.Ref, env: Env) -> Number:
    symbol, (member, indices) = term.symbol, _place(frame, term, env)
    if clause := member.clause:
        try:
            value = _inside(frame if symbol.hidden else frame.held, clause.value, member.env, indices)
        except NoValue as failure:
            inner = NoValue(map(Fault.computed, failure.faults)) if symbol.computed else failure
            raise _seen_from(inner, clause.params + clause.value.axes, term.params + term.indices) from None
    elif symbol in frame.substitutions:
        value = _substituted(frame, frame.substitutions[symbol], indices)
    elif symbol.distribution:
        value = random_variables.value(frame, member, indices)
    elif symbol.domain == "integer":
        low = frame.end(symbol.low, member.env, ceil) if symbol.low else -inf
        high = frame.end(symbol.high, member.env, floor) if symbol.high else inf
        value = member.raw(indices, Span("integer", low, high))
    else:
        value = member.entry(indices)
    for perturbation in frame.perturbations:
        if perturbation.place == (symbol, member.params, indices):
            value = value + perturbation.step
    return value


def _substituted(frame: Frame, holder: Frame, indices: Indices) -> Number:
    change, outer = holder.change, holder.parent
    assert isinstance(change, Substitution) and outer
    if frame.draw and frame.draw is not outer.draw:
        outer = outer.child(frame.draw, frame.draw)
    return _inside(outer, change.value, change.env, indices)


def entry(frame: Frame, term: t.Entry, env: Env) -> Number:
    indices = frame.locate("an array", frame.ranges(term.array.axes, env), term.indices, env)
    try:
        return _inside(frame, term.array, env, indices)
    except NoValue as failure:
        raise _seen_from(failure, term.array.axes, term.indices) from None


def call(frame: Frame, term: t.Call, env: Env) -> Number:
    name, member = term.symbol.name, frame.member(term.symbol, term.params, env)
    result = frame.locate(name, member.ranges, term.indices, env)
    by = [(p, frame.locate(name, frame.ranges(term.args[p].axes, env), at, env)) for p, at in term.slots]
    inputs: dict[arbitrary_functions.Slot, Number] = {}
    for position, argument in enumerate(term.args):
        entries = list(frame.entries(argument.axes, env))
        values = frame.each(argument.body, [at for at, _ in entries])
        for (at, count), value in zip(entries, values, strict=True):
            inputs[position, subscripts(argument.axes, at)] = value * count
    return arbitrary_functions.call(member, result, inputs, by)


def _perturbed(frame: Frame, term: t.Diff, env: Env, place: Place, shift: int = 0) -> tuple[Number, Number]:
    """The body and its slope, at the point or a hair to one side of it."""
    offset = Ball(frame.ctx, shift, -frame.ctx.goal // 2 - 8) if shift else 0
    inner = frame.child(
        (place, term.partial, shift),
        Perturbation(place, Dual(frame.ctx, frame.ctx.new_tag(), offset, 1), term.partial),
    )
    assert isinstance(inner.change, Perturbation)
    value = inner.value(term.body, env)
    return primal(value), slope(value, inner.change.step.tag)


def diff(frame: Frame, term: t.Diff, env: Env) -> Number:
    member, indices = _place(frame, term.target, env)
    place = (member.symbol, member.params, indices)
    here = _perturbed(frame, term, env, place)
    # A slope of 0 may hide a branch that flips, or a limit that does not commute with the derivative.
    if frame.ctx.touched_kink or (frame.ctx.estimated and not certain_sign(primal(here[1]))):
        gap = frame.ctx.gap
        for shift in (1, -1):
            try:
                beside = _perturbed(frame, term, env, place, shift)
            except NoValue:
                raise Inconclusive(UNSMOOTH) from None
            for a, b in zip(map(primal, here), map(primal, beside), strict=True):
                if distance(a, b) > max(size(a), 0) - frame.ctx.goal // 4:
                    raise Inconclusive(UNSMOOTH)
        frame.ctx.gap = gap
    return here[1]


def replaced(frame: Frame, term: t.With, env: Env) -> Number:
    seen = {var: env[var] for var in term.value.free}
    inner = frame.child(
        (term.symbol, term.value, *seen.values()), Substitution(term.symbol, term.value, seen)
    )
    return inner.value(term.body, env)
