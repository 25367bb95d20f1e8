"""Python's standard library, as far as numerical code uses it: `len(x)`, `rows.append(r)`, `math.exp(a)`."""

from derivcheck.python.libraries.standard import builtins, containers, math
from derivcheck.python.libraries.table import Library
from derivcheck.python.objects.operators import CONSTANTS

STANDARD = Library(
    modules=("builtins", "math", "collections", "abc", "copy"),
    types=("list", "dict", "str"),
    functions=builtins.FUNCTIONS | containers.FUNCTIONS | math.FUNCTIONS,
    constants={f"math.{name}": make for name, make in CONSTANTS.items()},
    mutating=("list.", "dict."),
    pure={
        *(f"builtins.{name}" for name in ("type", "hasattr", "repr", "format", "round", "any", "all")),
        "str.format",
    },
)
