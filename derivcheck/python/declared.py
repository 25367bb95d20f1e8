"""The declared names, as the code sees them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes import values as v
from derivcheck.python.arrays import grids
from derivcheck.python.arrays.facts import Facts, is_integer
from derivcheck.python.arrays.grids import Grid, Kind
from derivcheck.python.arrays.scalars import shifted
from derivcheck.python.arrays.views import reshaping
from derivcheck.python.naming import Namer
from derivcheck.python.objects.convert import as_grid
from derivcheck.python.objects.values import UNBOUND, Buffer, LibraryRef, Tensor, Unknown, Value, fresh
from derivcheck.syntax import tree
from derivcheck.syntax.names import canonical
from derivcheck.terms import ONE, Array, Ref, Symbol, walk
from derivcheck.terms.integers import INFINITY, as_integer
from derivcheck.text import InputError


def assumed(scope: Scope) -> Facts:
    """An assumption about what the code computes cannot be read yet, and is left out."""
    facts = Facts()
    for item in scope.assumed:
        try:
            for assumption in replace(scope, assumed=(item,)).assumptions:
                facts = facts.given(assumption.condition)
        except InputError:
            continue
    return facts


def is_label(symbol: Symbol) -> bool:
    return symbol.domain == "integer" and symbol.low is ONE and symbol.high is not None


def declared(scope: Scope, namer: Namer, spelling: str) -> Value:
    kind = scope.kind(name := canonical(spelling))
    if kind in (None, "builtin"):
        return UNBOUND
    if kind == "function":
        return LibraryRef(name, (), partial(_call, scope, namer, name))
    try:
        if kind in ("outcome", "function family"):
            raise PythonError(f"the {kind} `{name}` has no counterpart in NumPy")
        grid = _defined(scope, namer, name) if kind == "defined" else _variable(scope, namer, name)
    except InputError as error:
        return Unknown(PythonError(error.message))
    return Tensor(Buffer(grid, created=0), immutable=not grid.ndim)


def _variable(scope: Scope, namer: Namer, name: str) -> Grid:
    """A family is an array whose first axes are its parameters."""
    binding = scope.table.binding(name)
    symbol, axes = binding.symbol, (*binding.symbol.params, *binding.symbol.axes)
    if symbol.clauses or any(axis.free or INFINITY in walk(axis) for axis in axes):
        raise PythonError(f"the family `{name}` is no array: it must be in `let`, with members of one shape")
    entry = Ref(symbol, v.variables(symbol.params), v.variables(symbol.axes))
    if is_label(symbol):
        return namer.to_grid(Array(axes, shifted(entry, -1)), "label")
    kind: Kind = "int" if symbol.domain == "integer" else "float"
    return namer.to_grid(Array(axes, entry), kind, binding.row and not symbol.params)


def _defined(scope: Scope, namer: Namer, name: str) -> Grid:
    """A definition such as `M: N + 1` is an integer, and can be a size."""
    value = scope.lower(tree.Name(name))
    integer = None if value.rank else as_integer(value.body)
    if (
        integer is None
        or not is_integer(integer)
        or any(isinstance(t, Ref) and is_label(t.symbol) for t in walk(integer))
    ):
        return namer.to_grid(value.array, "float", value.row)
    symbol, grid = namer.define(name, grids.scalar(value.body, "int"), None)
    symbol.known = Array((), integer)
    return grid


def _call(scope: Scope, namer: Namer, name: str, /, *args: Value) -> Value:
    """A result with the shape of the first argument, axes of length 1 aside, gets those too."""
    operands = [as_grid(arg) for arg in args]
    grids.promoted(*operands, least="float")
    bound = {f"argument {at}": namer.to_value(grid) for at, grid in enumerate(operands, 1)}
    value = scope.lower(tree.Call(tree.Name(name), tuple(map(tree.Name, bound))), bound)
    result = namer.to_grid(value.array, "float", value.row)
    if operands and v.same_shape(value, bound["argument 1"]):
        result = reshaping(result.shape, operands[0].shape).read(result)
    return fresh(result)
