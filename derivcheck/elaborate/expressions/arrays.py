"""Subscripts, lists, and everything that runs over an index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derivcheck import terms as t
from derivcheck.diagnostics import (
    AmbiguityError,
    KindError,
    LimitError,
    MalformedError,
    ShapeError,
    UnsupportedError,
)
from derivcheck.elaborate.declarations.declaration import binder, names_in, quoted
from derivcheck.elaborate.expressions import operators
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import matrices
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.sizes import unify
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Array, Axis, Term, Var
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, at_least, inside, same
from derivcheck.terms.show import show

MAX_ITEMS = 128


def subscript(context: Context, node: tree.Subscript) -> Value:
    base = context.lower(node.base)
    indices = [None if isinstance(index, tree.Colon) else context.integer(index) for index in node.indices]
    if base.open and not base.body.free & {v.OPEN} and len(indices) == 2 and all(indices):
        return v.scalar(base.at(*filter(None, indices)))
    axes = _subscripted_axes(context, base, indices, node)
    kept = v.renewed(axis for axis, index in zip(axes, indices, strict=True) if index is None)
    free = iter(kept)
    places = {axis: index or next(free).var for axis, index in zip(axes, indices, strict=True)}
    for axis, index in places.items():
        context.note_subscript(index, axis)
    if base.named and all(axis in base.axes or inside(places[axis], axis, context.known) for axis in axes):
        body = base.at(*(places[axis] for axis in base.axes))
    else:
        array = Value(Array(axes, base.body)).fresh().array
        body = t.Entry(array, tuple(places.values()))
    row = base.row if len(axes) == 1 else indices[-1] is None
    return v.shaped(kept, body, row, named=base.named and isinstance(body, t.Ref))


def _subscripted_axes(
    context: Context, base: Value, indices: list[Term | None], node: tree.Subscript
) -> tuple[Axis, ...]:
    """The value's axes. One of length 1, such as the first of a row, may be written or left out."""
    if len(indices) == base.rank:
        return base.axes
    if base.rank < len(indices) <= 2:
        axes = base.grid[: len(indices)]
        extra = [index for axis, index in zip(axes, indices, strict=True) if index and axis not in base.axes]
        written = _built_on_unit_axis(context, node.base)
        if all(_may_be_one(context, index, written) for index in extra):
            return axes
    name = quoted(node.base)
    if not base.rank:
        advice = (
            "; a family's member is written with round brackets" if isinstance(node.base, tree.Name) else ""
        )
        raise ShapeError(f"{name} is a scalar, so it takes no subscript{advice}", node.span)
    wanted = "one index" if base.rank == 1 else f"{base.rank} indices, with `:` for a whole axis"
    raise ShapeError(f"{name} is `{base.shape}`, so it takes {wanted}", node.span)


def _built_on_unit_axis(context: Context, node: Node) -> bool:
    """Whether a name in the tree, or one that it is defined by, is declared with an axis of length 1."""
    names = [name for name in names_in(node) if name in context.names.entries]
    needed = (other for name in names for other in context.names.needs(name))
    types = (context.names.entries[name].declaration.type for name in (*names, *needed))
    return any(isinstance(kind, tree.Subscript) and tree.Number("1") in kind.indices for kind in types)


def _may_be_one(context: Context, index: Term, written: bool) -> bool:
    """An index that takes its range from the axis is 1, but only an axis that was `written` gives one."""
    unranged = isinstance(index, Var) and index not in v.variables(context.known)
    return (unranged and written) or at_least(t.ONE, index, context.known)


def _as_row(context: Context, node: Node) -> Value:
    """An item of a list: a scalar, or a row. A list inside a list is a row."""
    value = context.lower(node)
    if value.rank and not value.row and not isinstance(node, tree.Items | tree.For):
        advice = "a matrix is written by rows, as in `[[a, b], [c, d]]` or `[u.T, v.T]`"
        raise UnsupportedError(
            f"{quoted(node)} is `{value.shape}`, not a scalar or a row: {advice}", node.span
        )
    return Value(value.array)


def literal(context: Context, node: tree.Items) -> Value:
    if len(node.items) > MAX_ITEMS:
        raise LimitError(f"a list may hold {MAX_ITEMS} items: write a pattern as `[e for k=1..n]`")
    return matrices.stacked([_as_row(context, item) for item in node.items])


class Bound(NamedTuple):
    """An index of a sum or a list. `ends` is None until the subscripts tell."""

    node: Node
    var: Var
    ends: tuple[Term, Term] | None
    descending: bool


def bind(context: Context, nodes: Sequence[Node], *, endless: bool = False) -> tuple[Context, list[Bound]]:
    bounds: list[Bound] = []
    for node in nodes:
        name, span = binder(node) or (None, None)
        if name is None:
            raise KindError(f"{quoted(node)} is not an index: write a name, or `k=1..n`", node.span)
        if any(name == bound.var.name for bound in bounds):
            raise MalformedError(f"`{name}` is bound twice", node.span)
        ends = context.ends(span, endless=endless) if span else context.declared_range(name)
        bounds.append(bound := Bound(node, Var(name), ends, bool(span and span.descending)))
        context = context.binding(name, bound.var)
        context = context.knowing(Axis(bound.var, *ends)) if ends else context
    return context, bounds


def axes_of(context: Context, bounds: Sequence[Bound]) -> list[Axis]:
    """Call once the body is lowered. `context` is the one outside the indices."""
    visible = {var for value in context.local.values() for var in value.array.free}
    axes = []
    for bound in bounds:
        axes.append(Axis(bound.var, *(bound.ends or _inferred(context, bound, visible))))
        visible.add(bound.var)
    return axes


def _inferred(context: Context, bound: Bound, visible: set[Var]) -> tuple[Term, Term]:
    name = bound.var.name
    found = context.work.subscripted.get(bound.var, [])
    if not found or any(not axis.free <= visible or _endless(axis) for axis in found):
        raise AmbiguityError(
            f"nothing tells the range of `{name}`: write it, as in `{name}=1..n`", bound.node.span
        )
    for axis in found:
        if not (same(axis.low, found[0].low) and unify(axis.high, found[0].high)):
            ranges = " and ".join(f"`{show(a.low)}..{show(a.high)}`" for a in (found[0], axis))
            raise AmbiguityError(f"`{name}` subscripts both {ranges}: write its range", bound.node.span)
    return found[0].low, found[0].high


def _endless(axis: Axis) -> bool:
    return axis.high is INFINITY or axis.low is MINUS_INFINITY


def _require_fixed(axes: Sequence[Axis], bounds: Sequence[Bound]) -> None:
    for bound in bounds:
        if any(bound.var in axis.free for axis in axes):
            raise ShapeError(f"the shape changes with `{bound.var.name}`, so these cannot be put together")


def comprehension(context: Context, node: tree.For) -> Value:
    inner, bounds = bind(context, node.binders)
    if any(bound.descending for bound in bounds):
        raise UnsupportedError("a list runs upward: write the range with `..`")
    item = _as_row(inner, node.body)
    axes = (*axes_of(context, bounds), *item.axes)
    _require_fixed(axes, bounds)
    return v.shaped(axes, item.body)


def reduction(context: Context, op: v.Reduction, args: Sequence[Node], *, averaged: bool = False) -> Value:
    """`op(body, indices…, conditions…)`."""
    body, *rest = args
    tests = [node for node in rest if not binder(node)]
    inner, bounds = bind(context, [node for node in rest if binder(node)], endless=op in ("sum", "prod"))
    if not bounds:
        raise UnsupportedError(f"name the index that it runs over, as in `{op}(a[k], k=1..n)`")
    value = inner.lower(body)
    test = v.every([scalar_condition(inner, node) for node in tests]) if tests else None
    value = _filtered(op, value, test) if test else value
    axes = axes_of(context, bounds)
    if op == "prod" and value.rank == 2:
        for axis, bound in reversed(list(zip(axes, bounds, strict=True))):
            value = matrices.chain(axis, bound.descending, value)
        return value
    _require_fixed(value.axes, bounds)
    result = v.reduced(op, axes, value.body)
    if averaged:
        result = v.quotient(result, v.reduced("sum", axes, v.indicator(test) if test else t.ONE))
    return value.with_body(result)


def scalar_condition(context: Context, node: Node) -> Term:
    test = operators.condition(context, node)
    if test.rank:
        raise ShapeError(f"{quoted(node)} must compare scalars", node.span)
    return test.body


def _filtered(op: v.Reduction, value: Value, test: Term) -> Value:
    neutral = v.scalar(t.ZERO if op == "sum" else t.ONE)
    if op not in ("sum", "prod"):
        raise UnsupportedError(f"`{op}` takes no condition: narrow its range instead")
    if op == "prod" and value.rank == 2:
        neutral = matrices.identity(matrices.square(value).axes[0])
    return v.entrywise(lambda kept, other: t.If(test, kept, other), value, neutral)
