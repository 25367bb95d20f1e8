"""A test that is not known: both branches are read, and each value becomes an `If` of its two outcomes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays.grids import Grid
from derivcheck.python.arrays.scalars import choose, negation
from derivcheck.python.budget import spend
from derivcheck.python.objects.values import Buffer, Keys, Memory, Tensor, Unknown, Value, maybe_view
from derivcheck.terms import Term
from derivcheck.terms.show import show
from derivcheck.text import InputError, Span


@dataclass(frozen=True)
class Jump:
    """How a block ended, if not by running to its end."""

    kind: Literal["return", "break", "continue", "raise"]
    value: Value = None


Block = Callable[[], Jump | None]


def fork(memory: Memory, test: Term, then: Block, otherwise: Block, where: Span) -> Jump | None:
    """A branch that raises is left out: the code is read where it gives a result."""
    outcomes = []
    for block, passed in ((then, test), (otherwise, negation(test))):
        with memory.trial(memory.facts.given(passed.children[0])) as changes:
            jump = block()
        outcomes.append((None if jump and jump.kind == "continue" else jump, changes))
    (first, first_changes), (second, second_changes) = outcomes
    for (jump, _), (other, changes) in (outcomes, outcomes[::-1]):
        if jump and jump.kind == "raise":
            memory.apply(changes)
            return other
    error = PythonError(
        f"whether `{show(test.children[0])}` holds is not known, and the branches differ", where
    )
    if (first and first.kind) != (second and second.kind):
        raise error
    # Memory is merged before variables, which read it.
    for cell in sorted(first_changes | second_changes, key=lambda cell: not isinstance(cell, Buffer)):
        one, other = first_changes.get(cell, cell.value), second_changes.get(cell, cell.value)
        memory.set(cell, _merged(test, error, one, other))
    return first and second and Jump(first.kind, _merged(test, error, first.value, second.value))


def _merged(test: Term, error: InputError, then: Value, otherwise: Value) -> Value:
    spend(1)
    if then is otherwise or (isinstance(then, str | Keys) and then == otherwise):
        return then
    if isinstance(then, tuple) and isinstance(otherwise, tuple) and len(then) == len(otherwise):
        return tuple(_merged(test, error, *pair) for pair in zip(then, otherwise, strict=True))
    if isinstance(then, Grid) and isinstance(otherwise, Grid):
        return grids.combine(then.kind, partial(choose, test), then, otherwise)
    if isinstance(then, Tensor) and isinstance(otherwise, Tensor):
        try:
            return _merged_tensors(test, error, then, otherwise)
        except InputError as fault:
            error = fault if fault.span else error
    cause = next((side.error for side in (then, otherwise) if isinstance(side, Unknown)), error)
    return Unknown(cause, (then, otherwise))


def _merged_tensors(test: Term, error: InputError, then: Tensor, otherwise: Tensor) -> Tensor:
    one, other = then.grid, otherwise.grid
    if not grids.same_shape(one.shape, other.shape) or (one.ndim and one.kind != other.kind):
        raise error
    grid = grids.combine(grids.one_of(one, other), partial(choose, test), one, other)
    return maybe_view(grid, then, otherwise)
