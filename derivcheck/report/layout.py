"""Fits users' text to a terminal: its width, and the characters that it can show."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from derivcheck.report.wording import visible
from derivcheck.results import Excerpt

_PLAIN = dict(zip("✓✗─│×·−–—’‘“”′∂", "+x-|x*---''\"\"'d", strict=True)) | {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "≈": "~=",
    "∈": "in",
    "→": "->",
    "…": "...",
    "∞": "inf",
}
_WIDEST = 100
_NARROWEST_TEXT = 20


class Layout:
    def __init__(self, console: Console) -> None:
        self._console = console
        self.width = min(console.width, _WIDEST)
        self.unicode = console.encoding.startswith("utf")

    def text(self, text: str, style: str = "") -> Text:
        """The one way in for users' text: it is never read as markup, and the terminal obeys none of it."""
        text = visible(text).replace("\t", " ")
        if not self.unicode and not text.isascii():
            text = "".join(map(self._encodable, text))
        return Text.assemble((text, style))

    def _encodable(self, character: str) -> str:
        if character in _PLAIN:
            return _PLAIN[character]
        name = unicodedata.name(character, "")
        if name.startswith("GREEK") and " LETTER " in name:
            letter = name.split(" LETTER ")[1].split()[0].replace("LAMDA", "LAMBDA")
            return letter.title() if "CAPITAL" in name else letter.lower()
        encoding = self._console.encoding
        return character.encode(encoding, "backslashreplace").decode(encoding)

    def rule(self) -> Text:
        return self.text("─" * self.width, "dim")

    def hang(self, head: Text, body: Text) -> Iterator[Text]:
        """`body` after `head`, wrapped so that it stays to the right of it."""
        room = max(self.width - head.cell_len, _NARROWEST_TEXT)
        fits = body.cell_len <= room and "\n" not in body.plain
        for part in [body] if fits else body.wrap(self._console, room):
            line = head + part
            line.rstrip()
            yield line
            head = Text(" " * head.cell_len)

    def paragraph(self, indent: int, text: str, style: str = "") -> Iterator[Text]:
        return self.hang(Text(" " * indent), self.text(text, style))

    def clauses(self, indent: int, text: str, style: str = "") -> Iterator[Text]:
        """A paragraph that breaks at its semicolons where it can, so that each condition stays whole."""
        line, *others = re.split("(?<=;) ", text)
        for clause in others:
            if indent + self.text(f"{line} {clause}").cell_len > self.width:
                yield from self.paragraph(indent, line, style)
                line = clause
            else:
                line += f" {clause}"
        yield from self.paragraph(indent, line, style)

    def annotated(self, head: Text, body: Text, note: Text) -> Iterator[Text]:
        """The note stands at the right margin if there is room, and otherwise below."""
        gap = self.width - head.cell_len - body.cell_len - note.cell_len
        if note and gap >= 4 and "\n" not in note.plain:
            yield Text.assemble(head, body, " " * gap, note)
            return
        yield from self.hang(head, body)
        if note:
            yield from self.hang(Text(" " * head.cell_len), note)

    def excerpt(self, indent: int, excerpt: Excerpt, style: str) -> Iterator[Text]:
        """The source line with a stretch underlined. A long line is cut down to that stretch."""
        before, marked, after = (self.text(piece).plain for piece in excerpt.pieces)
        number = f"{excerpt.position.line:>{indent + 5}}"
        room = max(self.width - len(number) - 3, _NARROWEST_TEXT)
        marked = self._cut(marked, room - 6)
        room -= cell_len(marked)
        before = self._cut(before[::-1], max(room // 2, room - cell_len(after)))[::-1]
        after = self._cut(after, room - cell_len(before))
        yield Text.assemble(self.text(f"{number} │ ", "dim"), before, (marked, style), after)
        underline = " " * cell_len(before) + "^" * max(cell_len(marked), 1)
        yield Text.assemble(self.text(f"{' ' * len(number)} │ ", "dim"), (underline, style))

    def _cut(self, text: str, room: int) -> str:
        if cell_len(text) <= room:
            return text
        dots = self.text("…").plain
        text = text[:room]
        while text and cell_len(text + dots) > room:
            text = text[:-1]
        return text + dots
