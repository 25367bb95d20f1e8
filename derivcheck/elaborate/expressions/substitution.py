"""Gives values to a function's parameters, or to the variable of an integral or a limit.

Plain substitution does, unless a definition in use reads the declared name or the body differentiates by it.
Then it takes a `With`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from derivcheck import terms as t
from derivcheck.diagnostics import UnsupportedError
from derivcheck.elaborate.declarations.declaration import (
    free_names,
    is_random,
    is_zero,
    names_in,
    quoted,
    type_word,
)
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms.integers import INFINITY

_DERIVATIVES = ("diff", "partial", "grad", "jacobian", "hessian")
_INF = tree.Name("inf")
_EDGES: dict[tuple[str | None, t.Term], t.Term] = {
    **{(word, t.ZERO): t.ONE for word in ("positive", "nonnegative", "probability")},
    ("probability", t.ONE): t.MINUS_ONE,
}


def lower(context: Context, arguments: Mapping[str, Value], body: Node) -> Value:
    local, barred = {**context.local, **arguments}, dict(context.barred)
    read = _read_by_definitions(context, arguments, body)
    targets = _targets(body, arguments, read)
    declared: dict[str, Value] = {}
    for name in read:
        own = _own_value(context, name)
        if own and _is_replaceable(context, name) and (fitted := v.conform(local[name], own)):
            declared[name], local[name] = own, fitted
            barred.pop(name, None)
        elif not (own and _is_same(own, local[name])):
            reason = "is a parameter, which can replace only a real variable of the same shape"
            barred[name] = f"here `{name}` {reason}"
    changed = {name: own for name, own in declared.items() if not _is_same(own, local[name])}
    moving = {name: _symbol(own) for name, own in declared.items() if name in changed or name in targets}
    replaced: list[tuple[t.Symbol, Value]] = []
    for name, value in local.items():
        # Every value is worked out before any declared variable is replaced or nudged.
        captured = name in changed or name not in declared
        if (captured and _reads(value, name, moving)) or (name in targets and name not in read):
            replaced.append((symbol := t.Symbol(name, axes=value.axes), value))
            local[name] = v.reference(symbol, value.axes, value.row)
    replaced += [(_symbol(own), local[name]) for name, own in changed.items()]
    result = replace(context, local=local | declared, barred=barred).lower(body)
    for symbol, value in reversed(replaced):
        result = result.with_body(t.With(symbol, value.fresh().array, result.body))
    return result


def _targets(body: Node, arguments: Mapping[str, Value], read: list[str]) -> set[str]:
    """The parameters that the body differentiates by."""
    found = set()
    for node in tree.walk(body):
        match node:
            case tree.Call(tree.Name(derivative), (function, target)) if derivative in _DERIVATIVES:
                while isinstance(target, tree.Subscript | tree.Transpose):
                    target = target.base if isinstance(target, tree.Subscript) else target.operand
                if isinstance(target, tree.Name) and target.id in arguments:
                    if target.id not in (*read, *names_in(function)):
                        message = f"{quoted(function)} does not mention the parameter `{target.id}`"
                        raise UnsupportedError(f"{message}, so this derivative would always be 0", node.span)
                    found.add(target.id)
    return found


def _read_by_definitions(context: Context, arguments: Mapping[str, Value], body: Node) -> list[str]:
    names = context.names
    if not any(name in names.entries for name in arguments):
        return []
    used = free_names(body, frozenset((*context.local, *arguments)), names.declaration)
    needs = [names.needs(name) for name in used if name in names.entries]
    return [name for name in arguments if any(name in needed for needed in needs)]


def _own_value(context: Context, name: str) -> Value | None:
    plain = context.names.kind(name) not in ("family", "function", "function family")
    return context.names.binding(name).value() if plain else None


def _is_same(own: Value, value: Value) -> bool:
    fitted = v.conform(value, own)
    return fitted is not None and fitted.body is own.body


def _is_replaceable(context: Context, name: str) -> bool:
    return context.names.kind(name) == "variable" and context.names.binding(name).symbol.domain != "integer"


def _symbol(own: Value) -> t.Symbol:
    return t.symbols_of(own.body)[0]


def _reads(value: Value, name: str, moving: Mapping[str, t.Symbol]) -> bool:
    """Whether a value depends on a variable that moves, other than the one that it is for."""
    others = [symbol for other, symbol in moving.items() if other != name]
    return bool(others) and any(symbol in others for symbol in t.symbols_of(value.array))


def at_point(context: Context, call: tree.Call) -> Value:
    """`substitute(e, x=a)`: derivatives in `e` are taken first."""
    match call.args[1]:
        case tree.Binary("=", tree.Name(name) as variable, point):
            value = context.lower(point)
        case _:
            raise UnsupportedError("write `substitute(e, x=a)`")
    if declared := None if name in context.local else context.names.declaration(name):
        if not declared.type or is_random(declared.type):
            raise UnsupportedError(f"only a variable that is not random can be given a value, not `{name}`")
        own = context.lower(variable)
        fitted = own.with_body(t.ZERO) if is_zero(point) else v.conform(value, own)
        if fitted is None:
            raise v.mismatch(own, "set to", value)
        value = fitted
    return lower(context, {name: value}, call.args[0])


def _inward(context: Context, name: str, point: t.Term) -> t.Term | None:
    """The way into the declared domain of the name, if the point is at its edge."""
    return _EDGES.get((type_word(context.names.declaration(name)), point))


def _series(context: Context, partial: Node, count: str) -> Node | None:
    """What a sum tends to, or a name for one, if `count` is only its upper limit."""
    names = context.names
    declared = names.declaration(partial.id) if isinstance(partial, tree.Name) and not context.local else None
    if declared and len(declared.rules) == 1 and not declared.rules[0].params:
        partial = declared.rules[0].body
    match partial:
        case tree.Call(tree.Name("sum") as total, (term, tree.Binary("=", index, tree.Range() as span))):
            read = [
                name for node in (term, span.start) for name in names_in(node) if tree.Name(name) != index
            ]
            for each in filter(None, map(names.declaration, read)):
                read += sorted(each.mentions.difference(read))
            if span.stop == tree.Name(count) != index and count not in read and not span.descending:
                return tree.Call(total, (term, tree.Binary("=", index, replace(span, stop=_INF))))
    return None


def continuous(context: Context, op: Literal["integral", "limit"], call: tree.Call) -> Value:
    """`integrate(e, x=a..b)` and `limit(e, x=a)`."""
    match op, call.args[1]:
        case "integral", tree.Binary("=", tree.Name(name), tree.Range(start, stop)):
            pass
        case "limit", tree.Binary("=", tree.Name(name), start) if not isinstance(start, tree.Range):
            stop = start
        case _:
            raise UnsupportedError(
                "write `integrate(e, x=a..b)`" if op == "integral" else "write `limit(e, x=a)`"
            )
    if op == "limit" and start == _INF and (series := _series(context, call.args[0], name)):
        return context.lower(series)
    axis = t.Axis(t.Var(name), *(context.infinity(end) or context.scalar(end) for end in (start, stop)))
    place: t.Term = axis.var
    if op == "limit" and (inward := _inward(context, name, axis.low)):
        # From one side only: the distance to the point is one over a variable that grows.
        step = v.quotient(inward, axis.var)
        place = step if axis.low is t.ZERO else t.Add((axis.low, step))
        axis = t.Axis(axis.var, INFINITY, INFINITY)
    inner = replace(context, reals=context.reals | {axis.var})
    value = lower(inner, {name: v.scalar(place)}, call.args[0])
    return value.with_body(t.Reduce(op, axis, value.body))
