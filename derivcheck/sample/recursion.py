"""Room on the stack to evaluate a deep network, which recurses through every layer."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

MAX_CALL_DEPTH = 30_000
# Python has one recursion limit for all threads, so none may restore it while another relies on it.
_LIMIT_LOCK = RLock()


@contextmanager
def deep_recursion() -> Iterator[None]:
    with _LIMIT_LOCK:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, MAX_CALL_DEPTH))
        try:
            yield
        finally:
            sys.setrecursionlimit(before)
