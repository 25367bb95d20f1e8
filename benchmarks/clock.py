"""A backstop for work that is done in this process."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class Overtime(BaseException):
    """Not an Exception, so that the interrupted code cannot swallow it."""


def _interrupt(*_: object) -> None:
    raise Overtime


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    """Counts processor time, so a busy machine does not trip it."""
    previous = signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)  # again, if it is lost in a finaliser
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
