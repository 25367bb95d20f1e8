"""The one place that reads files: bounded in size, confined to the project, and recorded."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import count, repeat
from pathlib import Path

from derivcheck.diagnostics import FileError
from derivcheck.sources.encodings import encoding_of
from derivcheck.text import Position, Text, line_starts

MAX_FILE_BYTES = 8 * 2**20
MAX_NOTEBOOK_BYTES = 64 * 2**20  # notebooks carry their pictures
MAX_LINES = 1_000_000

_record: ContextVar[dict[Path, str | None]] = ContextVar("record")


def lined(value: str, file: str = "<text>", cell: int | None = None) -> Text:
    """A whole file's text, with an anchor on each line, line ends as `\\n` and no byte order mark."""
    value = value.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Text(value, file, tuple(zip(line_starts(value)[:-1], count(1), repeat(1))), cell)


def project_root(path: Path) -> Path:
    """The repository that holds `path`, else the working directory if that holds it, else its folder."""
    folder = Path(os.path.abspath(path)).parent
    repository = next((p for p in (folder, *folder.parents) if os.path.exists(p / ".git")), None)
    return (repository or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)).resolve()


@contextmanager
def recording() -> Iterator[dict[Path, str | None]]:
    """Every path read or looked for meanwhile, with the `digest` that it had when it was read."""
    record: dict[Path, str | None] = {}
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)


def digest(path: Path) -> str | None:
    """Changes when the file does, or when a link leads elsewhere. None if it cannot be read."""
    try:
        return _digest(path, ascii(_matching(path)).encode() if path.stem == "*" else _content(path))
    except (OSError, ValueError):
        return None


def _matching(pattern: Path) -> list[Path]:
    return sorted(pattern.parent.glob(pattern.name))


def skim(path: Path) -> str | None:
    """A file's text, however damaged or large, to tell what kind of file it is."""
    if not os.path.isfile(path):
        return None
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES)
    except OSError:
        return None
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff").replace("\r", "\n")


def _digest(path: Path, content: bytes) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(path)) + b"\0" + content).hexdigest()


def _content(path: Path) -> bytes:
    size = path.stat().st_size
    if not path.is_file():
        raise ValueError("it is not a file")
    if size > (limit := MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_FILE_BYTES):
        raise ValueError(f"it is larger than {limit >> 20} MB; split it")
    content = path.read_bytes()
    if max(map(content.count, b"\n\r")) > MAX_LINES:
        raise ValueError(f"it has more than {MAX_LINES:,} lines; split it")
    return content


class Files:
    """Reads a file, and keeps all that it includes within that file's project."""

    def __init__(self, given: Path | None = None) -> None:
        self._root = project_root(given or Path("<text>"))
        self._roots: dict[str, Path] = {}
        self._given = given

    @cached_property
    def aside(self) -> Files:
        """For the files that only lend their macros."""
        return Files(self._given)

    @property
    def consulted(self) -> tuple[str, ...]:
        """Those that were read aside, and are no part of the document."""
        own = set(map(os.path.realpath, self._roots))
        return tuple(name for name in self.aside._roots if os.path.realpath(name) not in own)

    def folders_above(self, path: Path) -> list[Path]:
        """From the file's own to the top of the project."""
        folder = Path(os.path.abspath(path)).parent.resolve()
        return [each for each in (folder, *folder.parents) if each.is_relative_to(self._root)]

    def listing(self, pattern: Path) -> list[Path]:
        """The files that match `folder/*.suffix`. It is recorded, so that a new one is noticed."""
        _record.get({})[pattern] = digest(pattern)
        return _matching(pattern)

    def consult(self, path: Path) -> Text | None:
        """A file that nobody named, so that nothing is wrong if it cannot be read."""
        if not os.path.isfile(path):
            _record.get({}).setdefault(path, None)
            return None
        try:
            return self._load(path, self._root, Position(str(path)))
        except FileError:
            return None

    def read(self, path: Path) -> Text:
        """A file that the user named. It may lie anywhere, but a link may not lead out of its project."""
        return self._load(path, project_root(path), Position(str(path)))

    def include(self, name: Text, beside: str | Path) -> Text:
        """The file that `name` refers to, from the folder of the file `beside`."""
        root = self._roots.get(str(beside), self._root)
        return self._load(Path(beside).parent / name.value, root, name.position())

    def _load(self, path: Path, root: Path, where: Position) -> Text:
        record = _record.get({})
        record.setdefault(path, None)
        try:
            real = Path(os.path.realpath(path))
            if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
                raise FileError(f"`{path}` leads outside the project: copy that file into {root}", where)
            content = _content(path)
            record[path] = _digest(path, content)
            value = content.decode(encoding_of(content))
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
            message = "the text is damaged here, or in an unknown encoding: save it as UTF-8"
            raise FileError(message, Position(str(path), line)) from None
        except (OSError, ValueError) as error:
            raise FileError(f"cannot read `{path}`: {getattr(error, 'strerror', error)}", where) from None
        self._roots[str(path)] = root
        return lined(value, str(path))
