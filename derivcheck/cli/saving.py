"""Writes the file that an option names, and never over somebody's work.

`Destination(Path("report.xml"), "a report", is_report)` raises if `report.xml` holds anything but an earlier
report. It is made before the checking starts; `save` then replaces the file in one step, or not at all.
"""

from __future__ import annotations

import os
import shutil
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from derivcheck.cli import output
from derivcheck.diagnostics import FileError

MAX_BYTES = 256 * 2**20  # a larger file is not read to see whose it is


@dataclass(frozen=True)
class Destination:
    """An empty file may be filled, and one whose text `is_ours` replaced. `kind` names such a file."""

    path: Path
    kind: str = ""
    is_ours: Callable[[str], bool] = lambda text: False

    def __post_init__(self) -> None:
        self._check()

    @property
    def stream(self) -> TextIO | None:
        """Our standard output or error, if the path is another name for it, as `/dev/stdout` is."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):  # no such file, or a stream that is not one
                if os.path.samestat(self.path.stat(), os.fstat(stream.fileno())):
                    return stream
        return None

    def save(self, text: str) -> None:
        content = text.encode(errors="backslashreplace")
        try:
            if stream := self.stream:
                output.write(text, stream)
            elif self._is_device():
                self.path.write_bytes(content)
            else:
                self._check()  # a file may have been put there meanwhile
                replace_file(Path(os.path.realpath(self.path)), content)
        except OSError as error:
            error.filename = str(self.path)
            raise

    def _is_device(self) -> bool:
        """A pipe, a terminal or `/dev/null` holds nothing that could be lost."""
        return self.path.is_fifo() or self.path.is_char_device()

    def _check(self) -> None:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return
        if self.stream or self._is_device():
            return
        if not stat.S_ISREG(found.st_mode):
            raise FileError(f"{self.path} is not a file; give the name of a file to write")
        if found.st_size > MAX_BYTES or (found.st_size and not self._holds_our_text()):
            why = f"is not {self.kind} that derivcheck wrote" if self.kind else "already exists"
            raise FileError(f"{self.path} {why}, and is left alone; choose another name, or remove it")
        if not os.access(self.path, os.W_OK):
            raise FileError(f"{self.path} is read-only, and is left alone; choose another name")

    def _holds_our_text(self) -> bool:
        return self.is_ours(self.path.read_text("utf-8-sig", "replace"))


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".derivcheck-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
