"""Limits on the work of reading, counted so that they do not depend on the machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

MAX_WORK = 200_000
MAX_CALL_DEPTH = 25
NODE_COST = 10

_left: ContextVar[float] = ContextVar("left", default=inf)


class BudgetExceeded(Exception):
    """Ends the reading, where an `InputError` ends only the innermost statement."""


@contextmanager
def limited() -> Iterator[None]:
    token = _left.set(MAX_WORK)
    try:
        yield
    finally:
        _left.reset(token)


def spend(work: int) -> None:
    _left.set(_left.get() - work)
    if _left.get() < 0:
        raise BudgetExceeded("it is too long once its loops and calls are written out")
