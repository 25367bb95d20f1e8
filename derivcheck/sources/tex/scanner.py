"""Finds the displays, comments and macros of a LaTeX file, and of the files that it includes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from derivcheck.sources.files import Files
from derivcheck.sources.notes.commands import DEFINER, INPUT, NEW_VERBATIM, VERBATIM, environment_name
from derivcheck.sources.notes.includes import Includes
from derivcheck.sources.notes.marks import Heading, Inline, Mark
from derivcheck.sources.notes.scanner import Rule, Scanner
from derivcheck.sources.notes.shorthands import Shorthands
from derivcheck.sources.notes.unseen import Stretch
from derivcheck.sources.tex.main_file import HOLDS_MACROS, read_before
from derivcheck.sources.tex.wrappers import Wrappers
from derivcheck.text import InputError, Span, Text

_CONDITIONAL = r"\\(?:if(?!f\b|thenelse)[A-Za-z@]*|else|fi)(?![A-Za-z])|\\.|%.*"
_GROUPING = re.compile(
    r"(?P<open>\{|\\begin(?:group)?\b)|(?P<close>\}|\\end(?:group)?\b)|\\global\s*\\[a-z]+|\\[gx]def"
    r"|(?P<command>\\(?:[a-z]*(?:def|let|command)|[A-Za-z]+Command)\b)|\\.|%.*"
)
_OPTIONS = r"(?:\[[^\[\]]*\])?"
_OPTION = re.compile(r"\s*\[([^\[\]]*)\]()")
_BEFORE_CLASS = re.compile(rf"\s*{_OPTIONS}\s*(?=\{{)")
_DEFAULT = re.compile(r"\[\d\]\s*\[([^\[\]]*)\]|O\{([^{}]*)\}")


@dataclass
class _Book:
    """What the files of one document share."""

    includes: Includes
    shorthands: Shorthands = field(default_factory=Shorthands)
    definitions: dict[str, Text] = field(default_factory=dict)  # by macro, the one in force
    wrappers: Wrappers = field(default_factory=Wrappers)
    listings: set[str] = field(default_factory=set)  # the author's own verbatim environments
    in_preamble: bool = False
    is_lending: bool = False  # it is read only for the macros that it gives a chapter


def scan_tex(text: Text, files: Files) -> Iterator[Mark]:
    list(_Skimmer(text, _Book(Includes(files, text.file))).marks())
    book = _Book(Includes(files, text.file), is_lending=True)
    for earlier in read_before(text, files.aside):
        book.includes = Includes(files.aside, earlier.file)
        with suppress(InputError):  # what is wrong there is reported when that file is checked
            marks = _TexScanner(earlier, book).marks()
            yield from (mark for mark in marks if isinstance(mark, Inline) and mark.whole is None)
    book = replace(book, includes=Includes(files, text.file), in_preamble=False, is_lending=False)
    yield from _TexScanner(text, book).scan()


class _TexScanner(Scanner):
    # TeX itself ends a display at a blank line.
    barrier = Scanner.barrier + r"|\n[^\S\n]*\n(?=\s*+[^\\$\s%])(?![^\n]*[=&])"
    is_tex = True

    def __init__(self, text: Text, book: _Book) -> None:
        super().__init__(text, book.shorthands)
        self.book = book
        self.hidden: list[tuple[int, str, Text]] = []  # definitions that return where a group ends

    def marks(self) -> Iterator[Mark]:
        for mark in super().marks():
            yield from self._restored(self.at)
            yield mark
        yield from self._restored(len(self.value))
        self.taken += [Stretch(0, len(self.value))] if self.book.in_preamble else []

    def learn(self, name: str, body: str, where: Span, copied: bool = False) -> None:
        super().learn(name, body, where, copied)
        self.book.wrappers.learn(name, body + "{#1}" * copied)

    def _command(self, found: re.Match[str]) -> Iterator[Mark]:
        yield from self._wrapped(found[0], found)
        yield from super()._command(found)

    def environment(self, found: re.Match[str]) -> Iterator[Mark]:
        name = environment_name(found[0])
        yield from self._wrapped(f"\\{name}", found)
        yield from self._verbatim(found) if name in self.book.listings else super().environment(found)

    def _wrapped(self, name: str, found: re.Match[str]) -> Iterator[Mark]:
        """What the files hold that a macro includes. Its arguments are scanned afterwards, as any text is."""
        if name not in self.book.wrappers:
            return
        default = _DEFAULT.search(self.shorthands.parameters.get(name, ""))
        option = _OPTION.match(self.value, self.at)
        arguments = [given[1] or given[2] or ""] if (given := option or default) else []
        self.at = option.end() if option else self.at
        while group := self.group():
            arguments.append(group.value)
        self.at, use = found.end(), self.text.slice(*found.span())
        body = self.book.wrappers.expansion(name, arguments)
        place = use.position()
        text = Text(body, use.file, tuple((at, place.line, place.column) for at in range(len(body) + 1)))
        with self.book.includes.within(text, use):
            yield from _Expansion(text, self.book).marks()

    def defined(self, name: str, start: int) -> Iterator[Mark]:
        """A macro that is redefined inside braces or an environment has its old meaning after them."""
        yield from self._restored(start)
        earlier, end = self.book.definitions.get(name), self._group_ends.get(start)
        if earlier and end and not self.book.in_preamble:
            self.hidden.append((end, name, earlier))
        self.book.definitions[name] = self.text.slice(start, self.at)
        yield Inline(self.book.definitions[name])

    def opens_bare(self, command: str) -> bool:
        return not self.book.in_preamble and super().opens_bare(command)

    def _restored(self, offset: int) -> Iterator[Mark]:
        while self.hidden and self.hidden[-1][0] < offset:
            _, name, definition = self.hidden.pop()
            self.book.definitions[name] = definition
            yield Inline(definition)

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        """By the offset of each local definition, where the group around it ends."""
        ends: dict[int, int] = {}
        groups: list[list[int]] = [[]]
        for found in _GROUPING.finditer(self.value):
            if found.lastgroup == "open":
                groups.append([])
            elif found.lastgroup == "command":
                groups[-1].append(found.start())
            elif found.lastgroup == "close" and len(groups) > 1:
                ends |= dict.fromkeys(groups.pop(), found.start())
        return ends

    def rules(self) -> dict[str, Rule]:
        return {
            **self._structure_rules(),
            r"\$(?:[^$\\%\n]|\\[^[]|%.*|\n(?![^\S\n]*\n))++\$": self.inline,
            **super().rules(),
        }

    def _structure_rules(self) -> dict[str, Rule]:
        return {
            r"%.*": self.percent_comment,
            rf"\\begin\s*\{{(?:{VERBATIM})\*?\}}": self._verbatim,
            rf"\\(?:verb\*?|lstinline{_OPTIONS}|mintinline\{{\w+\}}|url|href)(?![A-Za-z])": self._inline_code,
            r"\\iffalse\b": self._dead_branch,
            r"\\documentclass\b|\\begin\s*\{document\}": self._preamble,
            r"\\end\s*\{document\}|^\\endinput\b": self._end,
            rf"\\(?:chapter|(?:sub)*section|frametitle)\b\*?{_OPTIONS}": self._heading,
            rf"{INPUT.pattern}\*?": self._input,
            rf"\\(?:{NEW_VERBATIM}){_OPTIONS}": self._new_listing,
            rf"\\(?:usepackage|RequirePackage)\b{_OPTIONS}": self._packages,
        }

    def _verbatim(self, found: re.Match[str]) -> Iterator[Mark]:
        if not self.skip_to(r"\\end\s*" + re.escape(found[0][found[0].index("{") :])):
            yield self.unclosed(found)

    def _new_listing(self, found: re.Match[str]) -> Iterator[Mark]:
        if name := self.group():
            self.book.listings.add(name.value)
        yield from ()

    def _inline_code(self, found: re.Match[str]) -> Iterator[Mark]:
        opener = self.value[self.at : self.at + 1]
        closer = re.escape("}" if opener == "{" else opener)
        if code := re.compile(f".{{1,1000}}?{closer}").match(self.value, self.at):
            self.at = code.end()
        yield from ()

    def _dead_branch(self, found: re.Match[str]) -> Iterator[Mark]:
        depth = 0
        while word := self.skip_to(_CONDITIONAL):
            if depth == 0 and word[0] in (r"\fi", r"\else"):
                return
            depth += word[0].startswith(r"\if") - (word[0] == r"\fi")
        yield self.unclosed(found)

    def _preamble(self, found: re.Match[str]) -> Iterator[Mark]:
        self.book.in_preamble = found[0] == r"\documentclass"
        self.taken += [] if self.book.in_preamble else [Stretch(0, self.at)]
        if self.book.in_preamble and (name := self.group(_BEFORE_CLASS)):
            yield from self._include(name, [f"{name.value.strip()}.cls"], needed=False, kept=Inline)

    def _end(self, found: re.Match[str]) -> Iterator[Mark]:
        self.at = len(self.value)
        yield from ()

    def _heading(self, found: re.Match[str]) -> Iterator[Mark]:
        if title := self.group():
            yield Heading(" ".join(title.value.split()))

    def _input(self, found: re.Match[str]) -> Iterator[Mark]:
        folder = self.group() if re.search("import|from", found[0]) else None
        name = self.group() or self._bare_name()
        if name is None:
            return
        stem = os.path.join(folder.value if folder else "", name.value.strip().strip('"'))
        if self.book.is_lending and not (self.book.in_preamble or HOLDS_MACROS.search(stem)):
            return
        # What a preamble includes, and the project lacks, comes with TeX.
        needed = not self.book.in_preamble and "IfFileExists" not in found[0]
        yield from self._include(name, [f"{stem}.tex", stem], needed)

    def _packages(self, found: re.Match[str]) -> Iterator[Mark]:
        """A package of the author's own gives its macros. Others may change what a command means."""
        if names := self.group():
            yield Inline(self.text.slice(found.start(), self.at))
            for name in names.value.split(","):
                yield from self._include(names, [f"{name.strip()}.sty"], needed=False, kept=Inline)

    def _include(self, name: Text, spellings: list[str], needed: bool, kept: type = object) -> Iterator[Mark]:
        def scan(text: Text) -> Iterator[Mark]:
            return (mark for mark in self.scan_file(text) if isinstance(mark, kept))

        return self.book.includes.marks(name, spellings, scan, needed)

    def scan_file(self, text: Text) -> Iterator[Mark]:
        return _TexScanner(text, self.book).scan()

    def _bare_name(self) -> Text | None:
        found = re.compile(r"[^\S\n]+([^\s{}%\\]+)").match(self.value, self.at)
        return self.text.slice(*found.span(1)) if found else None


class _Expansion(_TexScanner):
    """Follows the inputs in the body of a macro."""

    def rules(self) -> dict[str, Rule]:
        return {
            r"%.*": lambda found: iter(()),
            rf"{INPUT.pattern}\*?": self._input,
            r"\\(?:[A-Za-z]+|.)": lambda found: self._wrapped(found[0], found),
        }


class _Skimmer(_TexScanner):
    """Follows the inputs and reads no maths, so that a document past their limits is refused at once."""

    def rules(self) -> dict[str, Rule]:
        hiding = rf"\\[%\\]|{DEFINER.pattern}"  # an `\input` after these may be none
        return {**self._structure_rules(), hiding: self._command}

    def scan_file(self, text: Text) -> Iterator[Mark]:
        return _Skimmer(text, self.book).marks()
