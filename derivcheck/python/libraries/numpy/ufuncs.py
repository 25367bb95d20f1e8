"""NumPy's names for the elementwise functions. A scalar primitive's is in its row of `terms.primitives`."""

from __future__ import annotations

from derivcheck.python.libraries.table import Functions
from derivcheck.python.objects.operators import ENTRYWISE
from derivcheck.terms import primitives

FUNCTIONS = Functions("numpy")
reads = FUNCTIONS.reads

for _name in ENTRYWISE.keys() - primitives.FUNCTIONS.keys() - {"expit"}:
    reads(_name)(ENTRYWISE[_name])
for _row in primitives.FUNCTIONS.values():
    if _row.numpy and "." not in _row.numpy:
        # NumPy 2 has the short name too: `atan` beside `arctan`.
        reads(f"{_row.numpy} {_row.name}")(ENTRYWISE[_row.name])
for _alias, _name in {"absolute": "abs", "true_divide": "divide", "pow": "power"}.items():
    reads(_alias)(ENTRYWISE[_name])
