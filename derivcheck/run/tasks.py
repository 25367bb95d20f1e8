"""What the parent and its workers say to each other. Plain data: importing this loads neither engine."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from derivcheck.results import FileResult, StepResult

Inputs = dict[Path, str | None]  # the digest of every file that was looked for; None where it was missing


@dataclass(frozen=True)
class Source:
    """A file to check, or `text` that stands for one."""

    path: Path
    text: str | None = None
    walked: bool = False  # found in a folder, not named
    among_others: bool = False  # a context file serves other files too


@dataclass(frozen=True)
class Keys:
    """`near` covers a step's sides, its chain's head and the names they use; `whole`, all around it."""

    near: str
    whole: str
    is_of_unit: bool = False  # then both cover every file that was read, line numbers included


@dataclass(frozen=True)
class Reusable:
    """Says that the result just given rests on no more than its `near` key covers."""


@dataclass(frozen=True)
class StepTask:
    source: Source
    index: int
    keys: Keys
    blank: StepResult


@dataclass(frozen=True)
class Divided:
    """In a scan a task is a unit of the notes, which turns out to hold these steps."""

    blanks: tuple[StepResult, ...]


@dataclass(frozen=True)
class Nth:
    """The result of one of those steps."""

    number: int
    result: StepResult


@dataclass(frozen=True)
class Outline:
    """A file that was read, with a blank result and the keys for each task."""

    result: FileResult
    keys: tuple[Keys, ...]


@dataclass
class Checked:
    """All that is known of a file. `verdicts` holds each task's steps by key, to be used again after an edit.

    `result` is None if the file has still to be read. `unsure` has the keys of the steps that are undecided
    or were cut short: another run might do better.
    """

    result: FileResult | None = None
    inputs: Inputs = field(default_factory=dict)
    verdicts: dict[str, tuple[StepResult, ...]] = field(default_factory=dict)
    unsure: set[str] = field(default_factory=set)

    @property
    def taken(self) -> list[Path]:
        """The inputs that are part of the file, and were not only searched for macros."""
        consulted = set(self.result.consulted if self.result else ())
        return [path for path in self.inputs if str(path) not in consulted]
