"""The functions of `scipy.special` that are read, such as `softmax` and `erf`."""

from __future__ import annotations

from derivcheck.python.libraries.numpy.reductions import reduced
from derivcheck.python.libraries.table import Functions, Library
from derivcheck.python.objects.operators import ENTRYWISE, binary
from derivcheck.python.objects.values import TRUE, Value
from derivcheck.terms import primitives

FUNCTIONS = Functions("scipy.special")
reads = FUNCTIONS.reads


@reads("logsumexp")
def _logsumexp(a: Value, axis: Value = None, *, keepdims: Value = None) -> Value:
    return ENTRYWISE["log"](reduced("sum", ENTRYWISE["exp"](a), axis, keepdims=keepdims))


@reads("softmax")
def _softmax(x: Value, axis: Value = None) -> Value:
    weights = ENTRYWISE["exp"](x)
    return binary("divide", weights, reduced("sum", weights, axis, keepdims=TRUE))


reads("expit")(ENTRYWISE["expit"])
for _row in primitives.FUNCTIONS.values():
    if _row.numpy.startswith("scipy."):
        reads(_row.numpy)(ENTRYWISE[_row.name])

SCIPY = Library(modules=("scipy",), functions=FUNCTIONS)
