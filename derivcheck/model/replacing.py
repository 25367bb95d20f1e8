"""Gives values to a function's parameters, or to the variable of an integral or a limit.

Plain substitution does, unless a definition in use reads the declared name or the body differentiates by it.
Then it takes a `With`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from derivcheck.model import terms as t
from derivcheck.model import values as v
from derivcheck.model.declarations import free_names
from derivcheck.model.values import Value
from derivcheck.notation import tree
from derivcheck.notation.tree import Node
from derivcheck.text import InputError

if TYPE_CHECKING:
    from derivcheck.model.lowering import Context

_DERIVATIVES = ("diff", "partial", "grad", "jacobian", "hessian")


def lower(context: Context, arguments: Mapping[str, Value], body: Node) -> Value:
    local, barred = {**context.local, **arguments}, dict(context.barred)
    targets = set(_targets(body))
    declared: dict[str, t.Symbol] = {}
    for name in _read_by_definitions(context, arguments, body):
        own = _own_value(context, name)
        if own and name not in targets and _is_same(own, local[name]):
            continue
        symbol = context.names.binding(name).symbol
        replaceable = context.names.kind(name) == "variable" and symbol.domain != "integer"
        if own and replaceable and (fitted := v.conform(local[name], own)):
            declared[name], local[name] = symbol, fitted
            barred.pop(name, None)
        else:
            barred[name] = (
                f"here `{name}` is a parameter, which can replace only a real variable of its shape"
            )
    replaced: list[tuple[t.Symbol, t.Array]] = []
    for name, value in local.items():
        # Every value is worked out before any declared variable is replaced.
        captured = any(other != name for other in declared) and _reads(value, declared)
        if captured or (name in targets and name in arguments and name not in declared):
            symbol = t.Symbol(name, axes=value.axes)
            replaced.append((symbol, value.fresh().array))
            local[name] = v.reference(symbol, value.axes, value.row)
    for name, symbol in declared.items():
        own = context.names.binding(name).value()
        replaced += [] if _is_same(own, local[name]) else [(symbol, local[name].fresh().array)]
        local[name] = own
    result = replace(context, local=local, barred=barred).lower(body)
    for symbol, array in reversed(replaced):
        result = result.with_body(t.With(symbol, array, result.body))
    return result


def _targets(body: Node) -> Iterator[str]:
    """The names that the body differentiates by."""
    for node in tree.walk(body):
        match node:
            case tree.Call(tree.Name(function), (_, target)) if function in _DERIVATIVES:
                while isinstance(target, tree.Subscript | tree.Transpose):
                    target = target.base if isinstance(target, tree.Subscript) else target.operand
                if isinstance(target, tree.Name):
                    yield target.id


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


def _reads(value: Value, declared: Mapping[str, t.Symbol]) -> bool:
    return any(symbol in declared.values() for symbol in t.symbols_of(value.array))


def continuous(context: Context, op: Literal["integral", "limit"], call: tree.Call) -> Value:
    """`integrate(e, x=a..b)` and `limit(e, x=a)`."""
    match op, call.args[1]:
        case "integral", tree.Binary("=", tree.Name(name), tree.Range(start, stop)):
            pass
        case "limit", tree.Binary("=", tree.Name(name), start) if not isinstance(start, tree.Range):
            stop = start
        case _:
            raise InputError("write `integrate(e, x=a..b)`" if op == "integral" else "write `limit(e, x=a)`")
    axis = t.Axis(t.Var(name), *(context.infinity(end) or context.scalar(end) for end in (start, stop)))
    inner = replace(context, reals=context.reals | {axis.var})
    value = lower(inner, {name: v.scalar(axis.var)}, call.args[0])
    return value.with_body(t.Reduce(op, axis, value.body))
