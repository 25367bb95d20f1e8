"""Limits the work of one reading. Work is counted, not timed, so the limit is the same on every machine.

    with Budget(MAX_WORK).charged():
        ...    # `spend` raises BudgetExceeded once it is used up

Each reading makes its own budget. Almost every operation on terms spends, down to indexing an array, so
the budget in force is found through a context variable, not passed to each. It can only end a reading,
which leaves names unknown; it never changes what a name is read as.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MAX_WORK = 200_000
MAX_CALL_DEPTH = 25
NODE_COST = 10


class BudgetExceeded(Exception):
    """Ends the reading, where an `InputError` ends only the innermost statement."""


@dataclass
class Budget:
    left: int

    @contextmanager
    def charged(self) -> Iterator[None]:
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)


_in_force: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(work: int) -> None:
    if budget := _in_force.get():
        budget.left -= work
        if budget.left < 0:
            raise BudgetExceeded("it is too long once its loops and calls are written out")
