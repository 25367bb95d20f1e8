"""Reads Python code into the same terms as a formula, by symbolic execution. The code is never run.

    h = np.tanh(W @ x)    # defines h[i] = tanh(sum(W[i, k] * x[k], k = 1..n)), which steps can then use

Each sub-package uses only those above it:

    arrays/       immutable arrays of symbolic shape, with broadcasting, contraction and views
    objects/      Python's mutable values and their memory, with operators and subscripts
    libraries/    models of NumPy, SciPy and the standard library, as tables
    interpreter/  statements, expressions, calls and imports

`declared` passes the derivation's names in, `naming` gives the results symbols, and `trace` explains a
counterexample in terms of the code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import Value, reference
from derivcheck.python.arrays.grids import promoted
from derivcheck.python.arrays.scalars import Computed
from derivcheck.python.declared import assumed, declared
from derivcheck.python.interpreter.program import read_program
from derivcheck.python.interpreter.toplevel import TopLevel
from derivcheck.python.libraries import LIBRARIES
from derivcheck.python.naming import Namer, is_row, symbol_of
from derivcheck.python.objects.values import Tensor, Unknown, known
from derivcheck.sources.files import Files
from derivcheck.syntax.names import canonical
from derivcheck.syntax.tree import Name
from derivcheck.terms import Ref, symbols_of
from derivcheck.text import InputError, Text


def extend(scope: Scope, blocks: Sequence[Text], files: Files) -> Scope:
    """The scope with each number and array that the blocks assign at top level.

    A name that depends on code that cannot be read raises its error where it is used.
    Raises `InputError` only if a block is not Python.
    """
    inputs = {name for name in scope.names if getattr(scope.declaration(name), "type", None)}
    namer = Namer()
    top = read_program(
        blocks, files, LIBRARIES, assumed(scope), namer, partial(declared, scope, namer), inputs
    )
    return scope.with_values(_results(top, scope))


def _results(top: TopLevel, scope: Scope) -> dict[str, Value | InputError]:
    values: dict[str, Value | InputError] = {}
    found: dict[str, tuple[Computed, bool]] = {}
    for spelling in top.assigned:
        name, value = canonical(spelling), top.module.get(spelling)
        # What a failed import or definition leaves behind may well be a function: it hides no other name.
        unclear = isinstance(value, Unknown) and spelling not in top.variables and scope.kind(name)
        if isinstance(value, Tensor | Unknown) and name not in top.inputs and not unclear:
            try:
                if found.pop(name, None) or name in values:
                    raise PythonError(f"it has two variables that a step knows as `{name}`; rename one")
                found[name] = _symbol(name, value)
            except InputError as error:
                place = f" at {error.position.file}:{error.position.line}" if error.position else ""
                values[name] = PythonError(f"the code{place} cannot be read: {error}")
    claims = Counter(part for symbol, _ in found.values() for part in (symbol, symbol.same_as))
    for name, (symbol, row) in found.items():
        # After `h = a; a = f(a)`, what was computed from the first `a` depends on `h`.
        if symbol.same_as and claims[symbol.same_as] == 1:
            symbol = symbol.same_as
        symbol.name, symbol.hidden = name, False
        values[name] = reference(symbol, symbol.axes, row)
    # A number has no memory to share: one that the code reads under its new name is a node of its own.
    read = set(symbols_of(*(clause.value for symbol, _ in found.values() for clause in symbol.clauses)))
    aliases = [name for name, (symbol, _) in found.items() if symbol.axes or symbol not in read]
    return values | {name: _original(name, values, top, scope) for name in aliases}


def _original(
    name: str, values: dict[str, Value | InputError], top: TopLevel, scope: Scope
) -> Value | InputError:
    """After `h = z` both name one array, so a derivative by either is the same. A copy is another array."""
    value = values[name]
    if isinstance(value, InputError) or not isinstance(own := value.body, Ref):
        return value
    source = own.symbol.clauses[0].value.at(*own.indices)
    if not isinstance(source, Ref) or source.indices != own.indices or source.params:
        return value
    other = source.symbol.name
    is_current = not source.symbol.hidden and other != name
    if not is_current or source.symbol.domain == "integer" or not top.are_one_array(name, other):
        return value
    return _original(other, values, top, scope) if other in values else scope.lower(Name(other))


def _symbol(name: str, tensor: Tensor | Unknown) -> tuple[Computed, bool]:
    """The symbol of a top-level name, and whether it is a row."""
    grid = known(tensor).grid
    promoted(grid)
    if (symbol := symbol_of(grid)) is None or symbol.name != name:
        raise PythonError("reading stopped before it was computed")
    return symbol, is_row(grid)
