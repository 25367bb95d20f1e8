"""Lowers a syntax tree to a value, by sending each kind of node to its rule.

context_of(table).lower(parse_expression("A @ x"))    # the array [sum(A[i, k]*x[k], k) for i]
"""

from __future__ import annotations

from dataclasses import replace

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, UndeclaredError, UnsupportedError
from derivcheck.elaborate.declarations.declaration import UnknownSize
from derivcheck.elaborate.declarations.table import SymbolTable
from derivcheck.elaborate.expressions import arrays, builtins, calls, operators
from derivcheck.elaborate.expressions.context import Context, Lowered
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.sizes import resolved
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import limits

_MISPLACED: dict[type[Node], str] = {
    tree.Hole: "`?` stands for a result that is still to be written",
    tree.Prime: "a prime needs a function and its argument, as in `f'(x)`; a transpose is `.T`",
    tree.Range: "a range belongs in a sum, a product or a type",
    tree.Colon: "a colon belongs in a subscript, as in `W[i, :]`",
}


def context_of(table: SymbolTable, shared: Lowered | None = None) -> Context:
    return Context(table, _dispatch, shared=shared)


def _dispatch(context: Context, node: Node) -> Value:
    match node:
        case tree.Number(digits):
            return v.scalar(t.Num(limits.decimal(digits)))
        case tree.Name(name):
            return _named(context, name, node)
        case tree.Unary() | tree.Binary() | tree.Conditional():
            return operators.lower(context, node)
        case tree.Transpose(operand):
            return context.lower(operand).T
        case tree.Call():
            return calls.lower(context, node)
        case tree.Subscript(tree.Name(name) as base, indices) if name in builtins.BRACKETED and (
            not context.declares(name)
        ):
            return calls.lower(context, tree.Call(base, indices, span=node.span))
        case tree.Subscript():
            return arrays.subscript(context, node)
        case tree.Items():
            return arrays.literal(context, node)
        case tree.For():
            return arrays.comprehension(context, node)
        case UnknownSize(variable, args):
            return v.scalar(resolved(t.Ref(variable, tuple(map(context.integer, args)), ())))
    raise UnsupportedError(_MISPLACED.get(type(node), "a type belongs under `let`"))


def _named(context: Context, name: str, node: Node) -> Value:
    if name in context.local:
        return context.local[name].fresh()
    kind = context.names.kind(name)
    if kind is None:
        if name in builtins.CONSTANTS:
            return builtins.CONSTANTS[name]()
        if name == "inf":
            raise UnsupportedError("infinity can only end a range, or be a whole side of a step")
        if name in builtins.BUILTINS:
            usage = builtins.BUILTINS[name].usage
            raise UndeclaredError(
                f"`{name}` is not declared; the built-in one is `{name}({usage})`", node.span
            )
        raise builtins.undeclared(context, name, node)
    if kind == "defined" and context.barred and (value := _at_outcomes(context, name)):
        return value
    binding = context.find(name, node)
    if kind in ("function", "function family", "distribution"):
        raise KindError(f"`{name}` is a function: give it its arguments", node.span)
    if binding.params:
        example = ", ".join(axis.var.name for axis in binding.params)
        raise KindError(f"`{name}` is a family: name a member, as in `{name}({example})`", node.span)
    return binding.value()


def _at_outcomes(context: Context, name: str) -> Value | None:
    """A name that is defined by outcomes is random: under a mean or a sum over them, it varies with them."""
    names = context.names
    bound = names.needs(name).intersection(context.barred)
    if not bound or any(names.kind(each) != "outcome" or each not in context.local for each in bound):
        return None
    names.binding(name)  # a faulty or circular definition is reported here
    declared = names.declaration(name)
    if not (declared and declared.rules):
        return None
    local = {each: context.local[each] for each in bound}
    return replace(replace(context, local=local).lower(declared.rules[0].body), named=False)
