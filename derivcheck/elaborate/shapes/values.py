"""An array with its shape as written, and the operations that go entry by entry.

A value's variables are its own: one that is used again, or goes inside another term whole, is a fresh copy.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from derivcheck import terms as t
from derivcheck.diagnostics import ShapeError, UnsupportedError
from derivcheck.elaborate.shapes.sizes import unify
from derivcheck.terms import Array, Axis, Term, Var
from derivcheck.terms.integers import length
from derivcheck.terms.limits import size
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show
from derivcheck.text import InputError

Reduction = Literal["sum", "prod", "max", "min", "all"]

_ONE_ROW, _ONE_COLUMN = (Axis(Var("k"), t.ONE, t.ONE) for _ in range(2))
# The size of `I`, until its place gives it one.
OPEN = Var("?")
UNSIZED = "nothing here tells the size of `I`: write `eye(n)`"


@dataclass(frozen=True)
class Value:
    """A vector is a column unless `row`. A `named` value is a name or member, or a part of one."""

    array: Array
    row: bool = False
    named: bool = False

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.array.axes

    @property
    def body(self) -> Term:
        return self.array.body

    @property
    def rank(self) -> int:
        return len(self.array.axes)

    @property
    def open(self) -> bool:
        return OPEN in self.array.free

    @property
    def grid(self) -> tuple[Axis, ...]:
        """The axes, with those of length 1 that make a scalar or a vector a matrix."""
        if self.rank >= 2:
            return self.axes
        if self.row and self.axes:
            return _ONE_ROW, *self.axes
        return *(self.axes or (_ONE_ROW,)), _ONE_COLUMN

    @property
    def shape(self) -> str:
        sizes = [length(axis) for axis in self.grid]
        return "×".join(
            f"({show(s).replace(' ', '')})" if isinstance(s, t.Add | t.Mul) else show(s) for s in sizes
        )

    @property
    def T(self) -> Value:
        if self.rank > 2:
            raise UnsupportedError(f"only a vector or a matrix has a transpose, and this is `{self.shape}`")
        return Value(Array(self.axes[::-1], self.body), self.rank == 1 and not self.row, self.named)

    def at(self, *indices: Term) -> Term:
        return self.array.at(*indices)

    def with_body(self, body: Term) -> Value:
        return Value(Array(self.axes, body), self.row)

    def fresh(self) -> Value:
        if not self.axes:
            return self
        axes = renewed(self.axes)
        return Value(Array(axes, self.at(*variables(axes))), self.row, self.named)

    def substituted(self, values: dict[Var, Term]) -> Value:
        array = t.substitute(self.array, values)
        axes = tuple(Axis(axis.var, tidy(axis.low), tidy(axis.high)) for axis in array.axes)
        return Value(Array(axes, array.body), self.row, self.named)


def scalar(term: Term) -> Value:
    return Value(Array((), term))


def counting(end: Term, name: str = "k") -> Axis:
    return Axis(Var(name), t.ONE, end)


def variables(axes: Iterable[Axis]) -> tuple[Var, ...]:
    return tuple([axis.var for axis in axes])


def renewed(axes: Iterable[Axis]) -> tuple[Axis, ...]:
    return tuple([Axis(Var(axis.var.name), axis.low, axis.high) for axis in axes])


def is_unit(axis: Axis) -> bool:
    return axis.low is t.ONE and axis.high is t.ONE


def shaped(axes: Sequence[Axis], body: Term, row: bool = False, named: bool = False) -> Value:
    """A value in which 1×1 is a scalar, n×1 a column and 1×n a row."""
    units = [axis for axis in axes if is_unit(axis)] if len(axes) <= 2 else []
    if not units:
        return Value(Array(tuple(axes), body), len(axes) == 1 and row, named)
    kept = tuple([axis for axis in axes if axis not in units])
    row = len(kept) == 1 and is_unit(axes[0])
    return Value(Array(kept, t.substitute(body, {axis.var: t.ONE for axis in units})), row, named)


def reference(
    symbol: t.Symbol, axes: Sequence[Axis], row: bool = False, params: Sequence[Term] = ()
) -> Value:
    axes = renewed(axes)
    return shaped(axes, t.Ref(symbol, tuple(params), variables(axes)), row, named=True)


def same_ends(left: Axis, right: Axis) -> bool:
    return left.low is right.low and left.high is right.high


def fits(left: Axis, right: Axis) -> bool:
    """Whether they have one length, if need be by giving a size variable a value."""
    return same_ends(left, right) or unify(length(left), length(right))


def moved(index: Term, source: Axis, target: Axis) -> Term:
    """The index in `target` of the entry that has `index` in `source`."""
    return index if source.low is target.low else tidy(t.Add((t.minus(index, source.low), target.low)))


def sized(value: Value, axis: Axis) -> Value:
    """If the value is built on `I`, give it the length of the axis."""
    return value.substituted({OPEN: length(axis)}) if value.open else value


def same_shape(left: Value, right: Value) -> bool:
    return (left.rank, left.row) == (right.rank, right.row) and all(map(fits, left.axes, right.axes))


def along(value: Value, axes: Sequence[Axis]) -> Term:
    """The value's entry at the variables of axes that fit its own."""
    if not value.rank:
        return value.body
    return value.at(*(moved(axis.var, axis, own) for axis, own in zip(axes, value.axes, strict=True)))


def conform(value: Value, model: Value) -> Value | None:
    """The value over the very axes of `model`; None if their shapes differ."""
    if model.rank == 2:
        value = sized(value, model.axes[0])
    return model.with_body(along(value, model.axes)) if same_shape(value, model) else None


def mismatch(left: Value, word: str, right: Value, advice: str = "") -> InputError:
    if not advice and max(left.rank, right.rank) <= 2 and same_shape(left, right.T):
        advice = "one of them needs a transpose"
    return ShapeError(
        f"the shapes do not fit: `{left.shape}` {word} `{right.shape}`" + (advice and f"; {advice}")
    )


def is_like(value: Value, model: Value) -> bool:
    """Whether they have the very same ranges."""
    return (value.rank, value.row) == (model.rank, model.row) and all(map(same_ends, value.axes, model.axes))


def entrywise(combine: Callable[..., Term], *values: Value, word: str = "with") -> Value:
    """Only scalars broadcast. The result has the ranges of the first array."""
    arrays = [value for value in values if value.rank]
    model = next((value for value in arrays if not value.open), (arrays or values)[0])
    if len(arrays) > 1:  # the largest of the like ones lends its variables, and so is not rewritten
        model = max((value for value in arrays if is_like(value, model)), key=lambda value: size(value.body))
    bodies = []
    for value in values:
        fitted = conform(value, model) if value.rank and value is not model else value
        if fitted is None:
            raise mismatch(model, word, value)
        bodies.append(fitted.body)
    return model.with_body(combine(*bodies))


def reduced(op: Reduction, axes: Sequence[Axis], body: Term) -> Term:
    for axis in reversed(axes):
        body = t.Reduce(op, axis, body)
    return body


def total(value: Value, op: Reduction = "sum") -> Value:
    value = value.fresh()
    return scalar(reduced(op, value.axes, value.body))


def indicator(condition: Term) -> Term:
    return t.If(condition, t.ONE, t.ZERO)


def kronecker(left: Term, right: Term) -> Term:
    return indicator(t.Compare("=", left, right))


def quotient(numerator: Term, denominator: Term) -> Term:
    return t.Mul((numerator, t.Pow(denominator, t.MINUS_ONE)))


def every(conditions: Sequence[Term]) -> Term:
    return conditions[0] if len(conditions) == 1 else t.Logic("and", tuple(conditions))
