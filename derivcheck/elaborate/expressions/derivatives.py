"""Derivatives, and the layouts that shape them."""

from __future__ import annotations

from derivcheck import terms as t
from derivcheck.diagnostics import UnsupportedError
from derivcheck.elaborate.declarations.bindings import Member
from derivcheck.elaborate.declarations.declaration import names_in, quoted
from derivcheck.elaborate.expressions import roots
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.terms import Array, Axis, Term
from derivcheck.terms.integers import checked, outside
from derivcheck.terms.limits import admit
from derivcheck.text import InputError


def _operands(context: Context, call: tree.Call) -> tuple[Value, Value, t.Ref]:
    function, node = context.lower(call.args[0]), call.args[1]
    variable = context.lower(node).fresh()
    if not (variable.named and isinstance(variable.body, t.Ref)):
        advice = "use a variable, a defined name, or an entry, row or column of one"
        raise UnsupportedError(f"cannot differentiate by {quoted(node)}: {advice}", node.span)
    if variable.body.symbol.domain == "integer":
        raise UnsupportedError(f"cannot differentiate by {quoted(node)}, which is a whole number", node.span)
    roots.require_fixed(context, [function.body], [variable.body.symbol], call)
    context.require_not_averaged(variable.body.symbol.name, function.body, node)
    return function, variable, variable.body


def _too_many_axes(function: Value, variable: Value) -> InputError:
    shapes = f"`{function.shape}` by `{variable.shape}`"
    return UnsupportedError(
        f"the derivative of {shapes} has more than two axes: take an entry of one of them"
    )


def _laid_out(layout: str, function: Value, variable: Value, body: Term) -> Value:
    if function.rank + variable.rank > 2:
        raise _too_many_axes(function, variable)
    if function.rank == 2:
        return function.with_body(body)
    if layout in ("gradient", "schematic"):
        return v.shaped((*function.axes, *variable.axes), body, function.row or variable.row)
    numerator = v.shaped((*function.axes, *variable.axes[::-1]), body, row=variable.rank == 1)
    return numerator if layout == "numerator" else numerator.T


def diff(context: Context, call: tree.Call) -> Value:
    function, variable, target = _operands(context, call)
    return _laid_out(context.names.layout, function, variable, t.Diff(function.body, target, False))


def grad(context: Context, call: tree.Call) -> Value:
    function, variable, target = _operands(context, call)
    if function.rank:
        raise UnsupportedError(
            f"a gradient needs a scalar, not `{function.shape}`: write `jacobian` or `diff`"
        )
    return variable.with_body(t.Diff(function.body, target, False))


def jacobian(context: Context, call: tree.Call) -> Value:
    function, variable, target = _operands(context, call)
    if max(function.rank, variable.rank) > 1:
        raise _too_many_axes(function, variable)
    return _laid_out("numerator", function, variable, t.Diff(function.body, target, False))


def hessian(context: Context, call: tree.Call) -> Value:
    function, variable, target = _operands(context, call)
    if function.rank or variable.rank > 1:
        shapes = f"`{function.shape}` by `{variable.shape}`"
        raise UnsupportedError(f"a Hessian is of a scalar by a vector, not of {shapes}: take an entry")
    axes = v.renewed(variable.axes)
    again = t.substitute(target, t.bindings(variable.axes, v.variables(axes)))
    return v.shaped((*variable.axes, *axes), t.Diff(t.Diff(function.body, target, False), again, False))


def partial(context: Context, call: tree.Call) -> Value:
    function, variable, target = _operands(context, call)
    for name in (name for name in names_in(call.args[0]) if name in context.names.entries):
        for held in (name, *sorted(context.names.needs(name))):
            context.require_not_averaged(held, function.body, call)
    known = (*context.known, *function.axes)
    body: Term = t.Diff(_unhidden(function.body, target), target, True)
    if function.named and isinstance(ref := function.body, t.Ref) and ref.symbol.clauses:
        opened = t.Diff(_unhidden(_opened(context, ref, known), target), target, True)
        pairs = list(zip(ref.params, target.params, strict=False))
        if ref.symbol is not target.symbol or any(
            outside(a, Axis(t.Var("k"), b, b), known) for a, b in pairs
        ):
            body = opened
        elif ref.params != target.params:
            body = t.If(v.every([t.Compare("=", a, b) for a, b in pairs]), body, opened)
    return _laid_out(context.names.layout, function, variable, body)


def _opened(context: Context, ref: t.Ref, known: tuple[Axis, ...]) -> Term:
    """The entry as its own definition gives it. It exists only where the name does."""

    def entry(member: Member) -> Term:
        return checked(member.at(ref.params).fresh().array, ref.indices, known)

    if not ref.params:
        return checked(Value(ref.symbol.clauses[0].value).fresh().array, ref.indices, known)
    *special, general = context.names.binding(ref.symbol.name).candidates(ref.params, known)
    ranges = v.renewed(axis for _, axis in general.ranges(ref.params))
    body = checked(Array(ranges, entry(general)), ref.params, known)
    for member in reversed(special):
        body = t.If(v.every([_within(*place) for place in member.ranges(ref.params)]), entry(member), body)
    return body


def _within(index: Term, axis: Axis) -> Term:
    if axis.low is axis.high:
        return t.Compare("=", index, axis.low)
    return v.every([t.Compare("<=", axis.low, index), t.Compare("<=", index, axis.high)])


def _unhidden(term: Term, target: t.Ref) -> Term:
    """The intermediate values of code have no names, so they are not held fixed."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            hidden = isinstance(part, t.Ref) and part.symbol.hidden and part.symbol.clauses
            if isinstance(part, t.Ref) and hidden and part.symbol is not target.symbol:
                done[part] = visit(part.symbol.clauses[0].value.at(*part.indices))
            else:
                done[part] = t.map_children(part, visit)
            admit(done[part])
        return done[part]

    return visit(term)
