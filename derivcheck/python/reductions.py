"""NumPy's sums, products and linear algebra: more rows of `library.FUNCTIONS`."""

from __future__ import annotations

import re
from functools import partial

from derivcheck.elaborate.shapes.values import variables
from derivcheck.python import grids, windows
from derivcheck.python import scalars as s
from derivcheck.python.arranging import diagonal, flat
from derivcheck.python.convert import as_axes, as_fixed, as_grid, as_switch, items
from derivcheck.python.grids import Grid
from derivcheck.python.indexing import blended
from derivcheck.python.library import reads
from derivcheck.python.operators import ENTRYWISE, binary
from derivcheck.python.values import (
    YES,
    Selection,
    Tensor,
    Value,
    fresh,
    new_array,
    new_number,
    number_or_array,
)
from derivcheck.terms import ZERO, Array, Clause, Det, Inverse, Reduce, Ref, Term, number
from derivcheck.terms.integers import length, same
from derivcheck.text import InputError

TWO = new_number(number(2))


def _reduced(op: str, a: Value, axis: Value = None, *, keepdims: Value = None) -> Tensor:
    if isinstance(a, Selection) and op == "sum" and axis is None and keepdims is None:
        a = fresh(blended(a.mask, a.values, grids.build(a.values.shape, a.values.kind, lambda *_: ZERO)))
    grid = as_grid(a)
    return fresh(grids.reduce(op, grid, as_axes(axis, grid.ndim), as_switch(keepdims)))


_sum = reads("sum .sum")(partial(_reduced, "sum"))
reads("prod .prod")(partial(_reduced, "prod"))
reads("max amax .max")(partial(_reduced, "max"))
reads("min amin .min")(partial(_reduced, "min"))


def _count(a: Value, axis: Value) -> Tensor:
    shape = as_grid(a).shape
    return new_number(s.times(*(shape[at] for at in as_axes(axis, len(shape)))))


@reads("mean .mean")
def _mean(a: Value, axis: Value = None, *, keepdims: Value = None) -> Value:
    return binary("divide", _sum(a, axis, keepdims=keepdims), _count(a, axis))


@reads("var .var")
def _var(a: Value, axis: Value = None, *, ddof: Value = None, keepdims: Value = None) -> Value:
    squares = ENTRYWISE["square"](ENTRYWISE["subtract"](a, _mean(a, axis, keepdims=YES)))
    count = _count(a, axis)
    if ddof is not None:
        count = binary("subtract", count, ddof)
        count = count if as_fixed(ddof) <= 1 else ENTRYWISE["maximum"](count, new_number(ZERO))
    return binary("divide", _sum(squares, axis, keepdims=keepdims), count)


@reads("std .std")
def _std(a: Value, axis: Value = None, *, ddof: Value = None, keepdims: Value = None) -> Value:
    return ENTRYWISE["sqrt"](_var(a, axis, ddof=ddof, keepdims=keepdims))


@reads("argmax .argmax")
def _argmax(a: Value, axis: Value = None) -> Value:
    """Only for the rows of a declared one-hot array, where there is no tie."""
    grid = as_grid(a)
    body, last = grid.array.body, grid.array.axes[-1:]
    if isinstance(body, Ref) and body.symbol.domain == "onehot" and last and not body.params:
        *rows, classes = body.symbol.axes
        offset = s.shifted(classes.low, -1)
        whole = same(body.indices[-1], s.plus(last[0].var, offset)) and same(last[0].high, length(classes))
        alone = not any(last[0].var in index.free for index in body.indices[:-1])
        if whole and alone and as_axes(axis, grid.ndim) == [grid.ndim - 1]:
            symbol = s.Hot(
                "argmax", "integer", axes=tuple(rows), low=classes.low, high=classes.high, of=body.symbol
            )
            index = s.times(classes.var, s.is_hot(Ref(symbol, (), variables(rows)), classes.var))
            symbol.clauses.append(Clause((), Array(tuple(rows), Reduce("sum", classes, index))))
            found = s.subtract(Ref(symbol, (), body.indices[:-1]), classes.low)
            return fresh(Grid(Array(grid.array.axes[:-1], found), "int"))
    raise InputError("`argmax` is read only along the rows of an array that is declared `onehot`")


@reads("cumsum .cumsum")
def _cumsum(a: Value, axis: Value = None) -> Value:
    grid = flat(a) if axis is None else as_grid(a)
    along = 0 if axis is None else grids.axis_number(as_fixed(axis), grid.ndim)

    def entry(*at: Term) -> Term:
        return grids.fold("sum", at[along], lambda k: grid.at(*at[:along], k, *at[along + 1 :]))

    return fresh(grids.build(grid.shape, grids.promoted(grid, least="int"), entry))


@reads("scipy.special.logsumexp")
def _logsumexp(a: Value, axis: Value = None, *, keepdims: Value = None) -> Value:
    return ENTRYWISE["log"](_sum(ENTRYWISE["exp"](a), axis, keepdims=keepdims))


@reads("scipy.special.softmax")
def _softmax(x: Value, axis: Value = None) -> Value:
    weights = ENTRYWISE["exp"](x)
    return binary("divide", weights, _sum(weights, axis, keepdims=YES))


@reads("numpy.linalg.norm")
def _norm(x: Value, ord: Value = None, axis: Value = None, keepdims: Value = None) -> Value:
    count = len(as_axes(axis, as_grid(x).ndim))
    order = as_fixed(ord) if isinstance(ord, Tensor) else ord
    if (order, count) == (1, 1):
        return _sum(ENTRYWISE["fabs"](x), axis, keepdims=keepdims)
    if order is not None and (order, count) not in ((2, 1), ("fro", 2)):
        raise InputError("the norms that are read are a vector's 1 and 2, and Frobenius")
    return ENTRYWISE["sqrt"](_sum(ENTRYWISE["square"](x), axis, keepdims=keepdims))


@reads("dot .dot")
def _dot(a: Value, b: Value) -> Value:
    left, right = as_grid(a), as_grid(b)
    pairs = [(left.ndim - 1, max(right.ndim - 2, 0))] if left.ndim and right.ndim else []
    return fresh(grids.tensordot(left, right, pairs))


@reads("inner")
def _inner(a: Value, b: Value, /) -> Value:
    left, right = as_grid(a), as_grid(b)
    return fresh(
        grids.tensordot(left, right, [(left.ndim - 1, right.ndim - 1)] if left.ndim * right.ndim else [])
    )


@reads("outer")
def _outer(a: Value, b: Value) -> Value:
    return fresh(grids.tensordot(flat(a), flat(b), []))


@reads("tensordot")
def _tensordot(a: Value, b: Value, axes: Value = TWO) -> Value:
    left, right = as_grid(a), as_grid(b)
    if isinstance(axes, Tensor) and 0 <= (count := as_fixed(axes)) <= min(left.ndim, right.ndim):
        sides = [list(range(left.ndim - count, left.ndim)), list(range(count))]
    else:
        sides = [as_axes(side, grid.ndim) for side, grid in zip(items(axes), (left, right), strict=False)]
    if len(sides) != 2 or len(sides[0]) != len(sides[1]):
        raise InputError("`axes` must name as many axes of one array as of the other")
    return new_array(grids.tensordot(left, right, list(zip(*sides, strict=True))))


def _labels(spec: str, ndim: int) -> list[object]:
    """The axes under `...` are numbered from the right, so that they broadcast."""
    before, dots, after = spec.partition("...")
    spare = ndim - len(before + after)
    if spare < 0 or (spare and not dots) or not re.fullmatch("[a-zA-Z]*", before + after):
        raise InputError(f"the subscripts `{spec}` do not fit an array with {ndim} axes")
    return [*before, *range(-spare, 0), *after]


@reads("einsum")
def _einsum(subscripts: Value, *operands: Value, optimize: Value = None) -> Value:
    if not isinstance(subscripts, str) or subscripts.partition("->")[0].count(",") + 1 != len(operands):
        raise InputError("`einsum` needs a text with subscripts for each operand")
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    arrays = [as_grid(operand) for operand in operands]
    labelled = [
        (grid, _labels(spec, grid.ndim)) for grid, spec in zip(arrays, inputs.split(","), strict=True)
    ]
    used = {label for _, labels in labelled for label in labels}
    if not arrow:
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))
    result = _labels(output, len(output.replace("...", "")) + sum(isinstance(label, int) for label in used))
    if len(used.intersection(result)) < len(result):
        raise InputError(f"the result `{output}` repeats a subscript, or has one that no operand has")
    grid = grids.contract(labelled, result)
    if len(operands) == 1 and len(result) == len(used):
        return number_or_array(grid, *operands)
    return fresh(grid) if optimize is None else number_or_array(grid)


def _square(a: Value) -> Array:
    grid = as_grid(a)
    return grids.build(windows.diagonal(grid.shape).shape * 2, grids.promoted(grid), grid.at).array


@reads("numpy.linalg.inv")
def _inv(a: Value) -> Value:
    matrix = _square(a)
    return fresh(grids.build(Grid(matrix, "float").shape, "float", partial(Inverse, matrix)))


reads("numpy.linalg.det")(lambda a: new_number(Det(_square(a)), "float"))
reads("numpy.linalg.solve")(lambda a, b: binary("matmul", _inv(a), b))
reads("matmul")(lambda x1, x2, /: binary("matmul", x1, x2))
reads("trace .trace")(lambda a: _sum(diagonal(a)))
