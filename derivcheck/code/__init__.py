"""Python code as a third notation: it is read into the same terms as a formula, and never run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from derivcheck.code.budget import limited
from derivcheck.code.declared import assumed, declared
from derivcheck.code.grids import promoted
from derivcheck.code.naming import Namer, is_row, symbol_of
from derivcheck.code.program import Program
from derivcheck.code.values import Memory, Tensor, Unknown, known
from derivcheck.model.scope import Scope
from derivcheck.model.values import Value, reference
from derivcheck.notation.names import canonical
from derivcheck.sources.files import Files
from derivcheck.text import InputError, Text


def extend(scope: Scope, blocks: Sequence[Text], files: Files) -> Scope:
    """The scope with each number and array that the blocks assign at top level.

    A name that depends on code that cannot be read raises its error where it is used.
    Raises `InputError` only if a block is not Python.
    """

    def is_given(name: str) -> bool:
        declaration = scope.declaration(name)
        return declaration is not None and declaration.type is not None

    namer = Namer()
    with limited():
        program = Program(Memory(assumed(scope)), namer, files, partial(declared, scope, namer), is_given)
        for block in blocks:
            program.read(block)
    values: dict[str, Value | InputError] = {}
    for spelling in program.assigned:
        name, value = canonical(spelling), program.main.get(spelling)
        # What a failed import or definition leaves behind may well be a function: it hides no other name.
        unclear = isinstance(value, Unknown) and spelling not in program.variables and scope.kind(name)
        if isinstance(value, Tensor | Unknown) and not is_given(name) and not unclear:
            with limited():
                values[name] = _exported(scope, name, value)
    return scope.with_values(values)


def _exported(scope: Scope, name: str, tensor: Tensor | Unknown) -> Value | InputError:
    if scope.declaration(name):
        return InputError(f"`{name}` is both in `define` and assigned by the code: rename one of them")
    try:
        grid = known(tensor).grid
        promoted(grid)
        if (symbol := symbol_of(grid)) is None or symbol.name != name:
            raise InputError("reading stopped before its last change was done")
    except InputError as error:
        place = f" at {error.position.file}:{error.position.line}" if error.position else ""
        return InputError(f"the code{place} cannot be read: {error}")
    symbol.hidden = False
    return reference(symbol, symbol.axes, is_row(grid))
