"""NumPy: its functions (`np.sum(x)`), and the methods and attributes of arrays (`x.sum()`, `x.T`)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derivcheck.python.libraries.numpy import arranging, creation, linalg, reductions, ufuncs
from derivcheck.python.libraries.table import Library
from derivcheck.python.objects.operators import CONSTANTS
from derivcheck.python.objects.values import LibraryRef, Tensor, Value

# These are not read, but they are known to leave their arguments alone and to give a new value.
_HARMLESS = {
    "argmin", "argsort", "any", "all", "isnan", "isinf", "isfinite", "nonzero", "unique", "round",
    "floor", "ceil", "tolist", "rand", "randn", "random", "seed", "permutation", "binomial", "normal",
    "uniform", "randint", "eigvals", "eigh", "svd", "cholesky", "median", "percentile", "count_nonzero",
    "histogram", "default_rng",
}  # fmt: skip


def _is_pure_call(name: str, args: Sequence[Value], named: Mapping[str, Value]) -> bool:
    """Only the first argument may be an array: a later one could be `out`, and a fourth `overwrite_input`."""
    if name.rpartition(".")[2] not in _HARMLESS or len(args) > 3 or "overwrite_input" in named:
        return False
    return all(
        value is None or isinstance(value, tuple | str) or (isinstance(value, Tensor) and value.immutable)
        for value in [*args, *named.values()][1:]
    )


def _dtype(array: Tensor) -> Value:
    return LibraryRef(f"numpy.{array.grid.kind.replace('label', 'int')}")


NUMPY = Library(
    modules=("numpy",),
    types=("array",),
    functions={
        **ufuncs.FUNCTIONS,
        **creation.FUNCTIONS,
        **arranging.FUNCTIONS,
        **reductions.FUNCTIONS,
        **linalg.FUNCTIONS,
    },
    constants={"numpy.newaxis": lambda: None, **{f"numpy.{name}": make for name, make in CONSTANTS.items()}},
    properties={
        **{f"array.{name}": arranging.FUNCTIONS[f"numpy.{name}"] for name in ("shape", "ndim", "size")},
        "array.T": arranging.FUNCTIONS["numpy.transpose"],
        "array.dtype": _dtype,
    },
    takes_out=True,
    mutating=("array.fill", "numpy.fill_diagonal", "numpy.add.at"),
    copying=("numpy.argmax", "array.argmax"),
    pure={
        f"numpy.{name}" for name in ("allclose", "isclose", "array_equal", "sort", "testing.assert_allclose")
    },
    is_pure_call=_is_pure_call,
)
