"""Reading names: definitions, declared values, arbitrary functions, and the nudges of a derivative."""

from __future__ import annotations

from math import ceil, floor, inf

from derivcheck.model import terms as t
from derivcheck.sample import chance, smooth
from derivcheck.sample.declared import Member, Ranges
from derivcheck.sample.duals import Dual, Number, new_tag, slope
from derivcheck.sample.faults import NoValue
from derivcheck.sample.frames import Env, Frame, Nudge, Place, StandIn, subscripts
from derivcheck.sample.points import Indices, Span


def _inside(
    frame: Frame, body: t.Term, inner: Env, axes: tuple[t.Axis, ...], arguments: tuple[t.Term, ...]
) -> Number:
    try:
        return frame.value(body, inner)
    except NoValue as failure:
        raise NoValue([fault.seen_from(t.bindings(axes, arguments)) for fault in failure.faults]) from None


def ref(frame: Frame, term: t.Ref, env: Env) -> Number:
    place, clause, inner = frame.place(term, env)
    if clause:
        home = frame if term.symbol.hidden else frame.held
        axes = clause.params + clause.value.axes
        value = _inside(home, clause.value.body, inner, axes, term.params + term.indices)
    elif term.symbol in frame.stand_ins:
        value = _stand_in(frame, frame.stand_ins[term.symbol], place[2])
    else:
        value = _declared(frame, place, inner)
    for nudge in frame.nudges:
        if nudge.place == place:
            value = value + Dual(nudge.tag, 0, 1)
    return value


def _stand_in(frame: Frame, holder: Frame, indices: Indices) -> Number:
    change, outer = holder.change, holder.parent
    assert isinstance(change, StandIn) and outer
    if frame.draw and frame.draw is not outer.draw:
        outer = outer.child(frame.draw, frame.draw)
    bound = {axis.var: index for axis, index in zip(change.value.axes, indices, strict=True)}
    return outer.value(change.value.body, {**change.env, **bound})


def _member(frame: Frame, symbol: t.Symbol, params: Indices, inner: Env) -> Member:
    ranges: Ranges = tuple([frame.range(axis, inner) for axis in symbol.axes])
    return Member(frame.world, symbol, params, ranges)


def _declared(frame: Frame, place: Place, inner: Env) -> Number:
    symbol, params, indices = place
    member = _member(frame, symbol, params, inner)
    if symbol.distribution:
        return chance.value(frame, member, indices, inner)
    if symbol.domain != "integer":
        return member.entry(indices)
    low = frame.end(symbol.low, inner, ceil) if symbol.low else -inf
    return member.raw(
        indices, Span("integer", low, frame.end(symbol.high, inner, floor) if symbol.high else inf)
    )


def entry(frame: Frame, term: t.Entry, env: Env) -> Number:
    inner = dict(env)
    frame.locate("an array", term.array.axes, term.indices, env, inner)
    return _inside(frame, term.array.body, inner, term.array.axes, term.indices)


def call(frame: Frame, term: t.Call, env: Env) -> Number:
    symbol, inner = term.symbol, Env()
    params = frame.locate(symbol.name, symbol.params, term.params, env, inner)
    result = frame.locate(symbol.name, symbol.axes, term.indices, env, inner)
    by = [(p, frame.locate(symbol.name, term.args[p].axes, e, env, dict(env))) for p, e in term.slots]
    inputs: dict[smooth.Slot, Number] = {}
    for position, argument in enumerate(term.args):
        entries = list(frame.entries(argument.axes, env))
        values = frame.each([(argument.body, at) for at, _ in entries])
        for (at, count), value in zip(entries, values, strict=True):
            inputs[position, subscripts(argument.axes, at)] = value * count
    return smooth.call(_member(frame, symbol, params, inner), result, inputs, by)


def diff(frame: Frame, term: t.Diff, env: Env) -> Number:
    place = frame.place(term.target, env)[0]
    inner = frame.child((place, term.partial), Nudge(place, new_tag(), term.partial))
    assert isinstance(inner.change, Nudge)
    return slope(inner.value(term.body, env), inner.change.tag)


def replaced(frame: Frame, term: t.With, env: Env) -> Number:
    seen = {var: env[var] for var in term.value.free}
    inner = frame.child((term.symbol, term.value, *seen.values()), StandIn(term.symbol, term.value, seen))
    return inner.value(term.body, env)
