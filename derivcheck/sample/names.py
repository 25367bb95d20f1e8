"""Reading names: definitions, declared values, arbitrary functions, and the nudges of a derivative."""

from __future__ import annotations

from math import ceil, floor, inf

from derivcheck.model import terms as t
from derivcheck.sample import chance, smooth
from derivcheck.sample.declared import Member
from derivcheck.sample.duals import Dual, Number, new_tag, slope
from derivcheck.sample.faults import NoValue
from derivcheck.sample.frames import Frame, Nudge, StandIn, subscripts
from derivcheck.sample.points import Indices, Span
from derivcheck.sample.world import Env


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
            raise _seen_from(failure, clause.params + clause.value.axes, term.params + term.indices) from None
    elif symbol in frame.stand_ins:
        value = _stand_in(frame, frame.stand_ins[symbol], indices)
    elif symbol.distribution:
        value = chance.value(frame, member, indices)
    elif symbol.domain == "integer":
        low = frame.end(symbol.low, member.env, ceil) if symbol.low else -inf
        high = frame.end(symbol.high, member.env, floor) if symbol.high else inf
        value = member.raw(indices, Span("integer", low, high))
    else:
        value = member.entry(indices)
    for nudge in frame.nudges:
        if nudge.place == (symbol, member.params, indices):
            value = value + Dual(nudge.tag, 0, 1)
    return value


def _stand_in(frame: Frame, holder: Frame, indices: Indices) -> Number:
    change, outer = holder.change, holder.parent
    assert isinstance(change, StandIn) and outer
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
    inputs: dict[smooth.Slot, Number] = {}
    for position, argument in enumerate(term.args):
        entries = list(frame.entries(argument.axes, env))
        values = frame.each(argument.body, [at for at, _ in entries])
        for (at, count), value in zip(entries, values, strict=True):
            inputs[position, subscripts(argument.axes, at)] = value * count
    return smooth.call(member, result, inputs, by)


def diff(frame: Frame, term: t.Diff, env: Env) -> Number:
    member, indices = _place(frame, term.target, env)
    place = (member.symbol, member.params, indices)
    inner = frame.child((place, term.partial), Nudge(place, new_tag(), term.partial))
    assert isinstance(inner.change, Nudge)
    return slope(inner.value(term.body, env), inner.change.tag)


def replaced(frame: Frame, term: t.With, env: Env) -> Number:
    seen = {var: env[var] for var in term.value.free}
    inner = frame.child((term.symbol, term.value, *seen.values()), StandIn(term.symbol, term.value, seen))
    return inner.value(term.body, env)
