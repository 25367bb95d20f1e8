"""Lowers a group of declarations that read each other, which is usually just one."""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, DeclarationError, ShapeError
from derivcheck.elaborate.declarations import recursion, types
from derivcheck.elaborate.declarations.bindings import Binding, Faulty, Member, same_ranges, within
from derivcheck.elaborate.declarations.declaration import (
    Declaration,
    Rule,
    binder,
    is_zero,
    quoted,
    type_word,
)
from derivcheck.elaborate.declarations.drafts import Drafter
from derivcheck.elaborate.declarations.table import SymbolTable
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.expressions.lowering import context_of
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value


def resolve(table: SymbolTable, group: list[Declaration], bindings: dict[str, Binding | None]) -> None:
    """Fills in `bindings`, through which the group's definitions see each other."""
    context = context_of(table)
    own: dict[str, Binding] = {}
    recursive = len(group) > 1 or group[0].name in context.names.reads(group[0].name)
    if recursive and any(declaration.type for declaration in group):
        names = [declaration.name for declaration in group]
        circle = recursion.circle(
            {name: next(o for o in context.names.reads(name) if o in names) for name in names}
        )
        node = next(declaration.type for declaration in group if declaration.type)
        raise Faulty(DeclarationError(f"these declarations go round in a circle: {circle}", node.span))
    for declaration in group:
        with within(declaration.name):
            bindings[declaration.name] = own[declaration.name] = _declared(context, declaration)
    members = [member for binding in own.values() for member in binding.members]
    if recursive:
        Drafter(own, lambda member: _lowered(context, member, own[member.name])).draft(members)
    for member in members:
        with within(member.name):
            _finish(context, member, own[member.name])
    if recursive:
        recursion.require_an_end(own, members)
    for binding in own.values():
        binding.symbol.clauses += [t.Clause(m.params, m.value.array) for m in binding.members if m.value]


def _declared(context: Context, declaration: Declaration) -> Binding:
    name = declaration.name
    if declaration.error:
        raise declaration.error
    if declaration.type:
        return types.declare(context, declaration, declaration.type)
    if declaration.value:
        return _ready(name, declaration.value)
    if parameters := context.names.parameters(name):
        if len(set(parameters)) < len(parameters):
            raise DeclarationError("each parameter needs a name of its own", declaration.rules[0].key.span)
        # `z(L)` alone is a function of a size, and also the name of one member.
        if any(type_word(context.names.declaration(param)) != "size" for param in parameters):
            return Binding(t.Symbol(name))
    for rule in declaration.rules:
        if len(rule.params) != len(declaration.rules[0].params):
            keys = quoted(declaration.rules[0].key), quoted(rule.key)
            raise DeclarationError(
                f"{keys[0]} and {keys[1]} have different numbers of parameters", rule.key.span
            )
    members = [Member(name, rule, _head(context, rule)) for rule in declaration.rules]
    members.sort(key=lambda member: sum(axis.low is not axis.high for axis in member.params))
    return Binding(t.Symbol(name), members=members)


def _ready(name: str, value: Value) -> Binding:
    """A whole symbol is kept, so that other values may depend on it, and two names may share it."""
    if isinstance(ref := value.body, t.Ref) and not ref.params and ref.indices == v.variables(value.axes):
        return Binding(ref.symbol, value.row)
    return Binding(t.Symbol(name, clauses=[t.Clause((), value.array)]), value.row)


def _ranging(context: Context, rule: Rule) -> list[str | None]:
    """The name of each parameter that ranges. The second `n` of `C(n, n)` is fixed."""
    names: list[str | None] = []
    for param in rule.params:
        name, _ = binder(param) or (None, None)
        names.append(name if context.names.binds(param) and name not in names else None)
    return names


def _head(context: Context, rule: Rule) -> tuple[t.Axis, ...]:
    axes = []
    for param, name in zip(rule.params, _ranging(context, rule), strict=True):
        if name:
            context, axis = context.parameter(param)
        else:
            place = context.integer(param)
            axis = t.Axis(t.Var("k"), place, place)
        axes.append(axis)
    return tuple(axes)


def _lowered(context: Context, member: Member, binding: Binding) -> Value:
    context = context.restarted()
    for axis, name in zip(member.params, _ranging(context, member.rule), strict=True):
        context = context.binding(name, axis.var).knowing(axis) if name else context
    value = context.lower(member.rule.body)
    general = binding.members[-1]
    if member is not general and general.value and (value.open or is_zero(member.rule.body)):
        model = general.at(member.places)
        return (v.conform(value, model) or value) if value.open else model.with_body(t.ZERO)
    return value


def _finish(context: Context, member: Member, binding: Binding) -> None:
    value = _lowered(context, member, binding)
    if value.open:
        raise AmbiguityError(v.UNSIZED, member.rule.body.span)
    if member.value and not same_ranges(member.value, value):
        raise ShapeError("its shape changes from each member to the next", member.rule.key.span)
    member.value = value
