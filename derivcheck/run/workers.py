"""Worker processes that can be stopped at any moment, and that never outlive their parent.

A signal cannot interrupt a huge integer power, so the only time limit that holds is to kill the process.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from derivcheck.diagnostics import FAULT, LimitError, TimeLimitError
from derivcheck.text import InputError

MAX_MEMORY = 1 << 30  # bytes that a worker may add to what it starts with
MAX_RECURSION = 20_000
_STACK = 200 << 20  # room for MAX_RECURSION frames that pass through C
_START_SECONDS = 120.0  # a worker that is not forked must import SymPy before its first task
_PR_SET_PDEATHSIG = 1
# At Python's default, the collector goes over what one step builds many times before that step is done.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000

FAULT_MESSAGE = "a fault in derivcheck itself"
START_METHOD = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"

Work = Callable[[Any], Iterator[object]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Allow:
    """Yielded by the work: it may go on for this long from now."""

    seconds: float


@dataclass(frozen=True)
class Ended:
    """The last that is heard of a task."""

    cause: Literal["finished", "time", "memory", "crash"]
    detail: str = ""

    @property
    def diagnostic(self) -> str:
        return {"time": TimeLimitError.code, "memory": LimitError.code, "crash": FAULT}.get(self.cause, "")

    def complaint(self, circumstance: str = "") -> str:
        if self.cause == "crash":
            return f"{FAULT_MESSAGE}: {self.detail}"
        return f"ran out of {self.cause}{circumstance}" + "; --timeout allows more" * (self.cause == "time")


class Worker:
    """Runs `work(task)` in a process of its own, which is replaced when it has to be stopped."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._process: multiprocessing.process.BaseProcess | None = None
        self.busy = False
        self.deadline = 0.0

    def begin(self, task: object) -> None:
        if self._process is None or not self._process.is_alive():
            self._start()
        self.busy, self.deadline = True, time.monotonic() + _START_SECONDS
        with suppress(OSError):  # `listen` reports a worker that has died
            self.pipe.send(task)

    def _start(self) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.pipe, far_end = context.Pipe()
        process = context.Process(target=_live, args=(self._work, far_end), daemon=True)
        # A daemon may have no children, lest it orphan them. Ours die with it, so it may call the API.
        caller = multiprocessing.current_process()
        was_daemon, caller.daemon = caller.daemon, False
        try:
            process.start()
        finally:
            caller.daemon = was_daemon
        self._process = process
        far_end.close()

    def stop(self) -> int | None:
        """Returns the exit code of the process."""
        process, self._process, self.busy = self._process, None, False
        if process is None:
            return None
        process.kill()
        process.join()
        self.pipe.close()
        return process.exitcode

    def hear(self, ready: bool) -> Iterator[object]:
        """What the work yielded next, if the pipe is `ready`; or `Ended`, if there will be no more."""
        if not ready and time.monotonic() < self.deadline:
            return
        message = self._receive() if ready else Ended("time")
        if isinstance(message, Allow):
            self.deadline = time.monotonic() + message.seconds
            return
        if isinstance(message, Ended):
            self.busy = False
            if message.cause != "finished":
                self.stop()
        yield message

    def _receive(self) -> object:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            code = self.stop()
            # SIGKILL is how the system ends a process when memory runs out.
            return Ended("memory") if code == -9 else Ended("crash", f"a worker ended with status {code}")


def listen(workers: list[Worker], at_most: float) -> Iterator[tuple[Worker, object]]:
    """Waits until a busy worker has something to say or runs out of time."""
    busy = [worker for worker in workers if worker.busy]
    soonest = min(worker.deadline for worker in busy) - time.monotonic()
    ready = wait([worker.pipe for worker in busy], max(0, min(soonest, at_most)))
    for worker in busy:
        for message in worker.hear(worker.pipe in ready):
            yield worker, message


def bounded(job: Callable[[], Result], seconds: float) -> Result:
    """The job's result, or its InputError, from a worker of its own."""
    worker = Worker(_whole)
    try:
        worker.begin((job, seconds))
        while True:
            for _, message in listen([worker], seconds):
                if isinstance(message, InputError):
                    raise message
                if not isinstance(message, Ended):
                    return cast(Result, message)
                if message.cause == "crash":
                    raise RuntimeError(message.detail)
                raise (TimeLimitError if message.cause == "time" else LimitError)(message.complaint())
    finally:
        worker.stop()


def _whole(task: tuple[Callable[[], object], float]) -> Iterator[object]:
    job, seconds = task
    yield Allow(seconds)
    try:
        yield job()
    except InputError as error:
        yield error.reworded(error.message, error.position)
    except RecursionError:
        yield LimitError("this nests too deeply: name some parts under `define`")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _live(work: Work, pipe: Connection) -> None:
    """The work gets a thread with a deep stack; the main thread waits for the parent to die."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent stops us
    _confine()
    sys.setrecursionlimit(MAX_RECURSION)
    gc.freeze()  # what the parent has loaded lasts for ever
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    threading.stack_size(_STACK)
    threading.Thread(target=_serve, args=(work, pipe), daemon=True).start()
    if parent := multiprocessing.parent_process():
        parent.join()
    os._exit(0)


def _confine() -> None:
    """Linux can bound our memory, and kill us with the parent even in the middle of a call into C."""
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError, ValueError):  # no /proc, or a lower limit is already in force
            used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            limit = used + _STACK + MAX_MEMORY
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _serve(work: Work, pipe: Connection) -> None:
    try:
        while True:
            pipe.send(_perform(work, pipe.recv(), pipe))
    finally:
        os._exit(1)


def _perform(work: Work, task: object, pipe: Connection) -> Ended:
    try:
        for message in work(task):
            pipe.send(message)
    except MemoryError:
        return Ended("memory")
    except Exception as error:
        return Ended("crash", describe(error))
    return Ended("finished")


def describe(error: BaseException) -> str:
    """A fault in one line, with the place in our code, for a bug report."""
    import traceback

    package = Path(__file__).parent.parent
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).is_relative_to(package)]
    place = f" ({Path(ours[-1].filename).relative_to(package).as_posix()}:{ours[-1].lineno})" if ours else ""
    return f"{type(error).__name__}: {error}{place}"
