"""Arithmetic and conditions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, KindError, UndeclaredError, UnsupportedError
from derivcheck.elaborate.declarations.bindings import located
from derivcheck.elaborate.declarations.declaration import quoted
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.shapes import matrices
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Term
from derivcheck.terms.conventions import with_zero_log_zero
from derivcheck.text import InputError

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
COMPARISONS: dict[str, Comparison] = {"=": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_EULER = t.Apply("exp", t.ONE)


def _add(left: Term, right: Term) -> Term:
    return t.Add((*left.terms, right) if isinstance(left, t.Add) else (left, right))


def _multiply(left: Term, right: Term) -> Term:
    return with_zero_log_zero(t.Mul((*left.factors, right) if isinstance(left, t.Mul) else (left, right)))


def _entrywise(word: str, combine: Callable[[Term, Term], Term]) -> Callable[[Value, Value], Value]:
    return lambda left, right: v.entrywise(combine, left, right, word=word)


def _scaled(left: Value, right: Value) -> Value:
    if left.rank and right.rank:
        raise AmbiguityError("write `@` for the matrix product, `*` to go entry by entry, or `dot(u, v)`")
    return v.entrywise(_multiply, left, right)


def _times(left: Value, right: Value) -> Value:
    if left.rank and right.rank and not (left.open or right.open or v.same_shape(left, right)):
        advice = "`*` goes entry by entry, and `@` is the matrix product"
        raise v.mismatch(left, "times", right, advice)
    return v.entrywise(_multiply, left, right, word="times")


_ARITHMETIC: dict[str, Callable[[Value, Value], Value]] = {
    "+": _entrywise("plus", _add),
    "-": _entrywise("minus", lambda left, right: _add(left, t.negative(right))),
    "*": _times,
    "/": _entrywise("over", lambda left, right: _multiply(left, t.Pow(right, t.MINUS_ONE))),
    "×": _scaled,
    "@": matrices.matmul,
}


def lower(context: Context, node: tree.Unary | tree.Binary | tree.Conditional) -> Value:
    match node:
        case tree.Unary("-", operand):
            value = context.lower(operand)
            return value.with_body(t.negative(value.body))
        case tree.Binary(op) if op in _ARITHMETIC:
            return _arithmetic(context, node)
        case tree.Binary("^" | "**" as op, base, exponent):
            if exponent == tree.Name("T") and not context.declares("T"):
                raise UndeclaredError("`T` is not declared: a transpose is written `.T`", node.span)
            return _power(context, op, context.lower(base), context.lower(exponent))
        case tree.Conditional(then, test, otherwise):
            branches = map(context.branching().lower, (then, otherwise))
            values = (*branches, holds := condition(context, test))
            if isinstance(node, tree.Row):  # marked by an `and` of one part, which changes no value
                values = (*values[:2], holds.with_body(t.Logic("and", (holds.body,))))
            return v.entrywise(lambda a, b, c: t.If(c, a, b), *values, word="or")
    raise KindError(f"{quoted(node)} is a condition, not a number: write `ind(…)` for 1 or 0", node.span)


def _arithmetic(context: Context, node: Node) -> Value:
    """A loop, since a long sum is a deep tree."""
    steps = []
    while isinstance(node, tree.Binary) and node.op in _ARITHMETIC and not context.recall(node):
        steps.append(node)
        node = node.left
    value = context.lower(node)
    for step in reversed(steps):
        try:
            value = context.admitted(_ARITHMETIC[step.op](value, context.lower(step.right)))
        except InputError as error:
            raise located(error, step) from None
        context.remember(step, value)
    return value


def broadcast(context: Context, call: tree.Call) -> Value:
    """`broadcast(A + b)` adds a column to each column of a matrix, and a row to each row."""
    node = call.args[0]
    if not (isinstance(node, tree.Binary) and node.op in ("+", "-", "*", "/")):
        raise UnsupportedError("write `broadcast(A + b)`")
    sides = [context.lower(node.left), context.lower(node.right)]
    if sorted(side.rank for side in sides) == [1, 2]:
        matrix, vector = sorted(sides, key=lambda side: -side.rank)
        (other,) = v.renewed([matrix.axes[not vector.row]])
        axes = (other, *vector.axes) if vector.row else (*vector.axes, other)
        sides[sides[1] is vector] = Value(t.Array(axes, vector.body))
    return _ARITHMETIC[node.op](*sides)


def _power(context: Context, op: str, base: Value, exponent: Value) -> Value:
    if op == "**" or base.rank != 2:
        return v.entrywise(_raised, base, exponent, word="to the power")
    integer = None if exponent.rank else context.as_integer(exponent.body)
    if integer is None or not v.fits(*base.axes):
        need = "a whole exponent" if integer is None else f"a square matrix, not `{base.shape}`"
        raise UnsupportedError(f"`^` is the matrix power, which needs {need}; `**` goes entry by entry")
    return matrices.power(base, integer, context.known)


def _raised(base: Term, exponent: Term) -> Term:
    return t.Apply("exp", exponent) if base is _EULER else t.Pow(base, exponent)


def condition(context: Context, node: Node) -> Value:
    """An array of conditions, compared entry by entry."""
    match node:
        case tree.Binary(op, left, right) if op in COMPARISONS:
            sides = context.lower(left), context.lower(right)
            try:
                return v.entrywise(lambda a, b: t.Compare(COMPARISONS[op], a, b), *sides, word=op)
            except InputError as error:
                raise located(error, node) from None
        case tree.Binary("and" | "or" as op, left, right):
            parts = condition(context, left), condition(context.branching(), right)
            return v.entrywise(lambda *both: t.Logic("and" if op == "and" else "or", both), *parts, word=op)
        case tree.Unary("not", operand):
            value = condition(context, operand)
            return value.with_body(t.Logic("not", (value.body,)))
    raise KindError(f"{quoted(node)} is not a condition: compare two things, as in `x > 0`", node.span)
