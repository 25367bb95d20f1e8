"""NumPy's linear algebra: products, `einsum`, norms, inverses and determinants."""

from __future__ import annotations

import re
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids, views
from derivcheck.python.arrays.grids import Grid
from derivcheck.python.libraries.numpy.arranging import diagonal, flat
from derivcheck.python.libraries.numpy.reductions import reduced
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.convert import as_axes, as_constant_int, as_grid, items
from derivcheck.python.objects.operators import ENTRYWISE, binary
from derivcheck.python.objects.values import Tensor, Value, fresh, new_array, new_number, number_or_array
from derivcheck.terms import Array, Det, Inverse, number

FUNCTIONS = Functions("numpy")
reads = FUNCTIONS.reads
TWO = new_number(number(2))


@reads("numpy.linalg.norm")
def _norm(x: Value, ord: Value = None, axis: Value = None, keepdims: Value = None) -> Value:
    count = len(as_axes(axis, as_grid(x).ndim))
    order = as_constant_int(ord) if isinstance(ord, Tensor) else ord
    if (order, count) == (1, 1):
        return reduced("sum", ENTRYWISE["fabs"](x), axis, keepdims=keepdims)
    if order is not None and (order, count) not in ((2, 1), ("fro", 2)):
        raise PythonError("the norms that are read are a vector's 1 and 2, and Frobenius")
    return ENTRYWISE["sqrt"](reduced("sum", ENTRYWISE["square"](x), axis, keepdims=keepdims))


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
    if isinstance(axes, Tensor) and 0 <= (count := as_constant_int(axes)) <= min(left.ndim, right.ndim):
        sides = [list(range(left.ndim - count, left.ndim)), list(range(count))]
    else:
        sides = [as_axes(side, grid.ndim) for side, grid in zip(items(axes), (left, right), strict=False)]
    if len(sides) != 2 or len(sides[0]) != len(sides[1]):
        raise PythonError("`axes` must name as many axes of one array as of the other")
    return new_array(grids.tensordot(left, right, list(zip(*sides, strict=True))))


def _labels(spec: str, ndim: int) -> list[object]:
    """The axes under `...` are numbered from the right, so that they broadcast."""
    before, dots, after = spec.partition("...")
    spare = ndim - len(before + after)
    if spare < 0 or (spare and not dots) or not re.fullmatch("[a-zA-Z]*", before + after):
        raise PythonError(f"the subscripts `{spec}` do not fit an array with {ndim} axes")
    return [*before, *range(-spare, 0), *after]


@reads("einsum")
def _einsum(subscripts: Value, *operands: Value, optimize: Value = None) -> Value:
    if not isinstance(subscripts, str) or subscripts.partition("->")[0].count(",") + 1 != len(operands):
        raise PythonError("`einsum` needs a text with subscripts for each operand")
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
        raise PythonError(f"the result `{output}` repeats a subscript, or has one that no operand has")
    grid = grids.contract(labelled, result)
    if len(operands) == 1 and len(result) == len(used):
        return number_or_array(grid, *operands)
    return fresh(grid) if optimize is None else number_or_array(grid)


def _square(a: Value) -> Array:
    grid = as_grid(a)
    return grids.build(views.diagonal(grid.shape).shape * 2, grids.promoted(grid), grid.at).array


@reads("numpy.linalg.inv")
def _inv(a: Value) -> Value:
    matrix = _square(a)
    return fresh(grids.build(Grid(matrix, "float").shape, "float", partial(Inverse, matrix)))


reads("numpy.linalg.det")(lambda a: new_number(Det(_square(a)), "float"))
reads("numpy.linalg.solve")(lambda a, b: binary("matmul", _inv(a), b))
reads("matmul")(lambda x1, x2, /: binary("matmul", x1, x2))
reads("trace .trace")(lambda a: reduced("sum", diagonal(a)))
