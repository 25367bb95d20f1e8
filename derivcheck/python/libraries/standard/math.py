"""The module `math`: the scalar functions that it has, on single numbers."""

from __future__ import annotations

import math
from functools import partial

from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.convert import as_number
from derivcheck.python.objects.indexing import cast
from derivcheck.python.objects.operators import ENTRYWISE, REAL_FUNCTIONS
from derivcheck.python.objects.values import Value, fresh
from derivcheck.terms import primitives

FUNCTIONS = Functions("math")
reads = FUNCTIONS.reads


def _on_numbers(name: str, *operands: Value) -> Value:
    """The functions of `math` give floats."""
    return ENTRYWISE[name](*(fresh(cast(as_number(x).grid, "float")) for x in operands))


_NOT_READ = {row.name for row in primitives.FUNCTIONS.values() if not row.numpy}
for _name in (REAL_FUNCTIONS.keys() - _NOT_READ) & vars(math).keys():
    reads(_name)(partial(_on_numbers, _name))
reads("pow")(partial(_on_numbers, "power"))
