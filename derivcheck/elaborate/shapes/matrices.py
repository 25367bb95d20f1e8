"""Linear algebra on values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from derivcheck import terms as t
from derivcheck.diagnostics import ShapeError
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.terms import Array, Axis, Term
from derivcheck.terms.integers import at_least, plus
from derivcheck.terms.limits import admit, size

MAX_WRITTEN_POWER = 6


def cell(value: Value, row: Term, column: Term) -> Term:
    """An entry of the value read as a matrix."""
    if value.rank == 2:
        return value.at(row, column)
    return value.at(column if value.row else row) if value.rank else value.body


def matmul(left: Value, right: Value) -> Value:
    if max(left.rank, right.rank) > 2:
        raise v.mismatch(left, "times", right, "`@` takes vectors and matrices, so take a slice")
    if left.open or right.open:
        left = v.sized(left, right.grid[0])
        right = v.sized(right, left.grid[1])
    (rows, inner), (other, columns) = left.grid, right.grid
    if not v.fits(inner, other):
        advice = "multiply by a scalar with `*`" if 0 in (left.rank, right.rank) else ""
        raise v.mismatch(left, "times", right, advice or "the inner sizes must be the same")
    # The larger operand keeps its variables, so that a long product is not rewritten for each factor.
    if size(right.body) > size(left.body) and v.same_ends(inner, other):
        (rows,), inner = v.renewed((rows,)), other
    else:
        (columns,) = v.renewed((columns,))
    index = t.ONE if v.is_unit(inner) else inner.var
    body: Term = t.Mul((cell(left, rows.var, index), cell(right, v.moved(index, inner, other), columns.var)))
    admit(body)
    return v.shaped((rows, columns), body if v.is_unit(inner) else t.Reduce("sum", inner, body))


def square(value: Value) -> Value:
    """A fresh copy whose columns have the range of its rows."""
    if value.rank not in (0, 2) or not v.fits(*value.grid):
        raise ShapeError(f"this needs a square matrix, not `{value.shape}`")
    axes = v.renewed(value.axes[:1] * 2)
    return Value(Array(axes, v.along(value, axes)))


def identity(axis: Axis) -> Value:
    axes = v.renewed((axis, axis))
    return v.shaped(axes, v.kronecker(*v.variables(axes)))


def inverse(value: Value) -> Value:
    matrix = square(value)
    if not matrix.rank:
        return v.scalar(t.Pow(value.body, t.MINUS_ONE))
    axes = v.renewed(matrix.axes)
    return Value(Array(axes, t.Inverse(matrix.array, *v.variables(axes))))


def determinant(value: Value) -> Value:
    matrix = square(value)
    return v.scalar(t.Det(matrix.array) if matrix.rank else matrix.body)


def diagonal(value: Value) -> Value:
    if value.rank == 1:
        rows, columns = v.renewed(value.axes * 2)
        return Value(Array((rows, columns), t.Mul((v.kronecker(rows.var, columns.var), value.at(rows.var)))))
    matrix = square(value)
    axes = v.renewed(matrix.axes[:1])
    return Value(Array(axes, matrix.at(*v.variables(axes) * 2)))


def trace(value: Value) -> Value:
    return v.total(diagonal(square(value)))


def column(value: Value) -> Value:
    if value.rank > 1:
        raise ShapeError(f"this needs a vector, not `{value.shape}`")
    return Value(value.array)


def dot(left: Value, right: Value) -> Value:
    if not v.same_shape(column(left), column(right)):
        raise v.mismatch(left, "dot", right)
    return matmul(column(left).T, column(right))


def power(value: Value, exponent: Term, known: tuple[Axis, ...]) -> Value:
    """The matrix power, for an integer exponent."""
    matrix = square(value)
    if exponent is t.ZERO:
        return v.entrywise(_where_defined, identity(matrix.axes[0]), matrix)
    if isinstance(exponent, t.Num) and abs(exponent.value) <= MAX_WRITTEN_POWER:
        return reduce(matmul, [matrix if exponent.value > 0 else inverse(matrix)] * abs(int(exponent.value)))
    forward = chain(v.counting(exponent), False, matrix)
    if at_least(exponent, t.ZERO, known):
        return forward
    backward = chain(v.counting(plus(t.negative(exponent), 0)), False, inverse(matrix))
    if at_least(t.ZERO, exponent, known):
        return backward
    return v.entrywise(lambda a, b: t.If(t.Compare(">=", exponent, t.ZERO), a, b), forward, backward)


def _where_defined(value: Term, other: Term) -> Term:
    return (
        value
        if isinstance(other, t.Ref) and not other.symbol.clauses
        else t.Add((value, t.Mul((t.ZERO, other))))
    )


def chain(axis: Axis, descending: bool, factor: Value) -> Value:
    """The ordered product of a matrix over an axis."""

    def member(index: Term) -> Value:
        return factor.substituted({axis.var: index})

    following = member(plus(axis.var, -1 if descending else 1))
    if not v.fits(factor.axes[1], following.axes[0]):
        raise v.mismatch(factor, "times the next factor,", following, "check the product's direction")
    axes = v.renewed((factor.axes[0], following.axes[0]))
    matrix = Value(Array(axes, v.along(factor, axes)))
    ends = (axis.high, axis.low) if descending else (axis.low, axis.high)
    first, last = (matrix.substituted({axis.var: end}) for end in ends)
    outer = v.renewed((first.axes[0], last.axes[1]))
    return v.shaped(outer, t.Chain(axis, descending, matrix.array, *v.variables(outer)))


def stacked(items: Sequence[Value]) -> Value:
    """Items of one shape, along a new first axis."""
    axis = v.counting(t.number(len(items)))

    def choose(*bodies: Term) -> Term:
        chosen = bodies[-1]
        for place in range(len(bodies) - 1, 0, -1):
            chosen = t.If(t.Compare("=", axis.var, t.number(place)), bodies[place - 1], chosen)
        return chosen

    for item in items[1:]:
        if not v.same_shape(items[0], item):
            raise v.mismatch(items[0], "above", item, "the rows of a matrix must have one length")
    inner = v.entrywise(choose, *items)
    return v.shaped((axis, *inner.axes), inner.body)
