"""Python code as a third notation: it is read into the same terms as a formula, and never run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import Value, reference
from derivcheck.python.declared import assumed, declared
from derivcheck.python.grids import promoted
from derivcheck.python.naming import Namer, is_row, symbol_of
from derivcheck.python.program import Program
from derivcheck.python.scalars import Computed
from derivcheck.python.values import Memory, Tensor, Unknown, known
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
    fixed = {name for name in scope.names if getattr(scope.declaration(name), "type", None)}
    namer = Namer()
    program = Program(Memory(assumed(scope)), namer, files, partial(declared, scope, namer), fixed)
    program.read(blocks)
    return scope.with_values(_results(program, scope))


def _results(program: Program, scope: Scope) -> dict[str, Value | InputError]:
    values: dict[str, Value | InputError] = {}
    found: dict[str, tuple[Computed, bool]] = {}
    for spelling in program.assigned:
        name, value = canonical(spelling), program.main.get(spelling)
        # What a failed import or definition leaves behind may well be a function: it hides no other name.
        unclear = isinstance(value, Unknown) and spelling not in program.variables and scope.kind(name)
        if isinstance(value, Tensor | Unknown) and name not in program.fixed and not unclear:
            try:
                if found.pop(name, None) or name in values:
                    raise InputError(f"it has two variables that a step knows as `{name}`; rename one")
                found[name] = _symbol(name, value)
            except InputError as error:
                place = f" at {error.position.file}:{error.position.line}" if error.position else ""
                values[name] = InputError(f"the code{place} cannot be read: {error}")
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
    return values | {name: _original(name, values, program, scope) for name in aliases}


def _original(
    name: str, values: dict[str, Value | InputError], program: Program, scope: Scope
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
    if not is_current or source.symbol.domain == "integer" or not program.are_one_array(name, other):
        return value
    return _original(other, values, program, scope) if other in values else scope.lower(Name(other))


def _symbol(name: str, tensor: Tensor | Unknown) -> tuple[Computed, bool]:
    """The symbol of a top-level name, and whether it is a row."""
    grid = known(tensor).grid
    promoted(grid)
    if (symbol := symbol_of(grid)) is None or symbol.name != name:
        raise InputError("reading stopped before it was computed")
    return symbol, is_row(grid)
