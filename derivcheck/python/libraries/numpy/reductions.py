"""NumPy's reductions along axes: sums, products, extremes and moments."""

from __future__ import annotations

from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.elaborate.shapes.values import variables
from derivcheck.python.arrays import grids
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.grids import Grid
from derivcheck.python.libraries.numpy.arranging import flat
from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.convert import as_axes, as_constant_bool, as_constant_int, as_grid
from derivcheck.python.objects.indexing import masked_merge
from derivcheck.python.objects.operators import ENTRYWISE, binary
from derivcheck.python.objects.values import TRUE, Selection, Tensor, Value, fresh, new_number
from derivcheck.terms import ZERO, Array, Clause, Reduce, Ref, Term
from derivcheck.terms.integers import length, same

FUNCTIONS = Functions("numpy")
reads = FUNCTIONS.reads


def reduced(op: str, a: Value, axis: Value = None, *, keepdims: Value = None) -> Tensor:
    if isinstance(a, Selection) and op == "sum" and axis is None and keepdims is None:
        a = fresh(masked_merge(a.mask, a.values, grids.build(a.values.shape, a.values.kind, lambda *_: ZERO)))
    grid = as_grid(a)
    return fresh(grids.reduce(op, grid, as_axes(axis, grid.ndim), as_constant_bool(keepdims)))


_sum = reads("sum .sum")(partial(reduced, "sum"))
reads("prod .prod")(partial(reduced, "prod"))
reads("max amax .max")(partial(reduced, "max"))
reads("min amin .min")(partial(reduced, "min"))


def _count(a: Value, axis: Value) -> Tensor:
    shape = as_grid(a).shape
    return new_number(s.times(*(shape[at] for at in as_axes(axis, len(shape)))))


@reads("mean .mean")
def _mean(a: Value, axis: Value = None, *, keepdims: Value = None) -> Value:
    return binary("divide", _sum(a, axis, keepdims=keepdims), _count(a, axis))


@reads("var .var")
def _var(a: Value, axis: Value = None, *, ddof: Value = None, keepdims: Value = None) -> Value:
    squares = ENTRYWISE["square"](ENTRYWISE["subtract"](a, _mean(a, axis, keepdims=TRUE)))
    count = _count(a, axis)
    if ddof is not None:
        count = binary("subtract", count, ddof)
        count = count if as_constant_int(ddof) <= 1 else ENTRYWISE["maximum"](count, new_number(ZERO))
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
            symbol = s.HotIndex(
                "argmax", "integer", axes=tuple(rows), low=classes.low, high=classes.high, of=body.symbol
            )
            index = s.times(classes.var, s.is_hot(Ref(symbol, (), variables(rows)), classes.var))
            symbol.clauses.append(Clause((), Array(tuple(rows), Reduce("sum", classes, index))))
            found = s.subtract(Ref(symbol, (), body.indices[:-1]), classes.low)
            return fresh(Grid(Array(grid.array.axes[:-1], found), "int"))
    raise PythonError("`argmax` is read only along the rows of an array that is declared `onehot`")


@reads("cumsum .cumsum")
def _cumsum(a: Value, axis: Value = None) -> Value:
    grid = flat(a) if axis is None else as_grid(a)
    along = 0 if axis is None else grids.axis_number(as_constant_int(axis), grid.ndim)

    def entry(*at: Term) -> Term:
        return grids.fold("sum", at[along], lambda k: grid.at(*at[:along], k, *at[along + 1 :]))

    return fresh(grids.build(grid.shape, grids.promoted(grid, least="int"), entry))
