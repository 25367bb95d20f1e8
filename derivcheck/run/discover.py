"""From the names on a command line to the files to check."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from derivcheck.run.foreign import is_other_yaml
from derivcheck.run.tasks import Source
from derivcheck.sources.files import Files, project_root
from derivcheck.sources.load import SUFFIXES
from derivcheck.text import InputError

LIBRARY = Path("derivations")
_NOT_OURS = ("node_modules", "__pycache__", "site-packages")


class _Patterns:
    """Patterns in the style of .gitignore, relative to a folder."""

    def __init__(self, folder: Path, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._folder = folder.resolve()
        self._spec = GitIgnoreSpec([])
        for line in lines:
            try:
                self._spec += GitIgnoreSpec.from_lines([line])
            except ValueError:
                continue  # git passes over a malformed pattern too

    def ignores(self, path: Path) -> bool | None:
        """None where no pattern has a say."""
        place = path.parent.resolve() / path.name
        if not place.is_relative_to(self._folder):
            return None
        return self._spec.check_file(place.relative_to(self._folder).as_posix() + "/" * path.is_dir()).include


def resolve(name: Path) -> Path:
    """A name that is not found is looked for in ./derivations, and nowhere else."""
    return LIBRARY / name if not os.path.lexists(name) and os.path.lexists(LIBRARY / name) else name


def find(names: Iterable[Path], exclude: Iterable[str] = (), base: Path = Path()) -> list[Source]:
    """Each file once, in a fixed order. `exclude` is relative to `base`, and applies inside folders."""
    excluded = [_Patterns(base, exclude)] if exclude else []
    found: dict[str, Source] = {}
    for path in map(resolve, names):
        if os.path.isdir(path):
            root = project_root(path / "*")
            above = [folder for folder in path.resolve().parents if folder.is_relative_to(root)]
            inherited = [patterns for folder in above for patterns in _gitignore(folder)]
            for file in _walk(path, root, excluded, inherited):
                if not is_other_yaml(file):
                    found.setdefault(os.path.realpath(file), Source(file, walked=True))
        else:
            found[os.path.realpath(path)] = Source(path)
    return [replace(source, among_others=len(found) > 1) for source in found.values()]


def _gitignore(folder: Path) -> list[_Patterns]:
    try:
        file = folder / ".gitignore"
        return [_Patterns(folder, Files().read(file).value.splitlines())] if os.path.isfile(file) else []
    except InputError:
        return []


def _walk(folder: Path, root: Path, excluded: list[_Patterns], inherited: list[_Patterns]) -> Iterator[Path]:
    """The nearest .gitignore that has a say decides. Links to folders are not followed."""
    ignores = _gitignore(folder) + inherited
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # reading it reports why
        return
    for entry in entries:
        is_folder = os.path.isdir(entry) and not entry.is_symlink()
        if entry.name.startswith(".") or not (is_folder or entry.suffix.lower() in SUFFIXES):
            continue
        if next((say for p in excluded + ignores if (say := p.ignores(entry)) is not None), False):
            continue
        if is_folder and entry.name not in _NOT_OURS and not os.path.exists(entry / "pyvenv.cfg"):
            yield from _walk(entry, root, excluded, ignores)
        elif os.path.isfile(entry) and entry.resolve().is_relative_to(root):
            yield entry
