"""What `init` does: it scans some notes, writes down what was inferred, and verifies the result.

A name that the top comment declares may change how a later display is read. Such a name is then declared
beside each display that needs it.
"""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from derivcheck import api
from derivcheck.diagnostics import FormatError, UsageError
from derivcheck.infer.comment import as_context
from derivcheck.infer.draft import Comment, Scanned, Slot, by_display, draft, intruders, is_kept
from derivcheck.infer.insertion import inserted
from derivcheck.infer.outline import Outline
from derivcheck.results import Report
from derivcheck.run.schedule import Progress
from derivcheck.run.settings import Settings
from derivcheck.run.tasks import Source
from derivcheck.sources.encodings import encoding_of
from derivcheck.sources.files import Files, lined
from derivcheck.sources.load import YAML, scan
from derivcheck.sources.notes.marks import Directive, Display, Mark
from derivcheck.sources.notes.passages import read_notes
from derivcheck.text import Position

_ROUNDS = 4


@dataclass(frozen=True)
class Drafted:
    """`content` is the context, or else the notes with their comments.

    `verify` does not agree with the scan on the displays that are `lost`.
    """

    scanned: Report
    comments: Sequence[Comment]
    content: bytes
    lost: Sequence[Position]


class Drafter:
    def __init__(self, path: Path, settings: Settings, is_context: bool) -> None:
        if path.suffix.lower() in YAML:
            raise UsageError(
                "`init` is for notes; start a YAML file with `derivcheck new`", Position(str(path))
            )
        self._path, self._settings, self._is_context = path, settings, is_context
        self._text = (files := Files(path)).read(path)
        self.content = path.read_bytes()
        self._marks = list(scan(self._text, files))
        self._displays = self._own(self._marks)
        if not self._displays:
            message = (
                "this file has no displayed formula of its own, such as `$$…$$`, and so nothing to declare"
            )
            raise UsageError(message, Position(str(path)))
        comment = next((m for m in self._marks if isinstance(m, Directive) and m.kind != "off"), None)
        if comment and not is_context:
            mend = "edit it, or draft the rest as a context with -o FILE"
            raise UsageError(f"there is a `derivcheck` comment already: {mend}", comment.span)

    def drafted(self, progress: Progress | None = None) -> Drafted:
        report = api.verify([Source(self._path)], replace(self._settings, scan=True), progress)
        for problem in report.errors:
            error = FormatError(problem.message, problem.position)
            error.code = problem.diagnostic
            raise error
        scanned = by_display(self._displays, report.steps)
        units, local = self._units(scanned), set[Slot]()
        for _ in range(_ROUNDS):
            comments = draft(units, local, may_change=not self._is_context)
            content, verified = self._verified(comments)
            changed = {id(old) for old, new in zip(scanned, verified, strict=True) if not is_kept(old, new)}
            lost = [unit for unit in units if any(id(each) in changed for each in unit)]
            if not (more := {slot for unit in lost for slot in intruders(unit, comments)}):
                break
            local |= more
        places = [each.display.whole.position for each in scanned if id(each) in changed]
        return Drafted(report, comments, content, places)

    def _own(self, marks: Sequence[Mark]) -> list[Display]:
        return [mark for mark in marks if isinstance(mark, Display) and mark.text.file == self._text.file]

    def _units(self, scanned: Sequence[Scanned]) -> list[list[Scanned]]:
        """A display that could not be taken is a unit too, to be skipped."""
        outline = Outline(read_notes(self._text.file, self._marks, Files(self._path), whole=True))
        heads = {id(each.text): id(unit) for unit in outline.units for each in unit.displays}
        units: dict[int, list[Scanned]] = {}
        for each in scanned:
            if each.steps or id(each.display.text) in heads:
                units.setdefault(heads.get(id(each.display.text), id(each)), []).append(each)
        return list(units.values())

    def _verified(self, comments: Sequence[Comment]) -> tuple[bytes, list[Scanned]]:
        settings = replace(self._settings, hints=False, cache=False)
        if self._is_context:
            content = as_context(comments, self._path).encode()
            with tempfile.TemporaryDirectory() as folder:
                (context := Path(folder, "context.yaml")).write_bytes(content)
                report = api.verify([Source(self._path)], replace(settings, context=context))
            return content, by_display(self._displays, report.steps)
        content = inserted(self.content, self._text, self._displays, comments)
        text = content.decode(encoding_of(content))
        displays = self._own(list(scan(lined(text, self._text.file), Files(self._path))))
        if len(displays) != len(self._displays):
            message = "comments would change which formulas are displays here: write a context, with -o FILE"
            raise UsageError(message, Position(self._text.file))
        return content, by_display(displays, api.verify([Source(self._path, text)], settings).steps)
