"""How each kind of notes writes its parts."""

from __future__ import annotations

import re
from typing import Protocol

from pylatexenc.latexencode import unicode_to_latex

from derivcheck.report.wording import visible


class Format(Protocol):
    opening: str
    closing: str

    def text(self, words: str) -> str:
        """Prose, which must not be read as markup or maths."""

    def heading(self, words: str, level: int) -> str: ...

    def comment(self, word: str, lines: list[str]) -> str: ...

    def display(self, rows: list[str]) -> str: ...

    def listed(self, items: list[str], numbered: bool) -> str: ...


def tex_text(words: str) -> str:
    text: str = unicode_to_latex(visible(" ".join(words.split())), unknown_char_warning=False)
    return text


class Markdown:
    opening = closing = ""

    def text(self, words: str) -> str:
        """By number where a backslash would open a display, as in `\\[`."""
        text = re.sub(r"[\\$<&\[\]]", lambda found: f"&#{ord(found[0])};", visible(" ".join(words.split())))
        return re.sub(r"[`*_~{]|(?<!&)#|^[-+>%:=]", r"\\\g<0>", text)

    def heading(self, words: str, level: int) -> str:
        return f"{'#' * level} {self.text(words)}"

    def comment(self, word: str, lines: list[str]) -> str:
        body = "".join(re.sub("--(!?>)", r"-- \1", line) + "\n" for line in lines)
        return f"<!-- {word}\n{body}-->"

    def display(self, rows: list[str]) -> str:
        return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"

    def listed(self, items: list[str], numbered: bool) -> str:
        return "\n".join(f"{f'{n}.' if numbered else '-'} {item}" for n, item in enumerate(items, 1))


class Latex:
    opening = (
        "\\documentclass{article}\n\\usepackage[T1]{fontenc}\n\\usepackage{amsmath,amssymb}\n"
        "\\begin{document}"
    )
    closing = "\\end{document}"

    def text(self, words: str) -> str:
        return tex_text(words)

    def heading(self, words: str, level: int) -> str:
        return f"\\{'sub' * (level - 1)}section*{{{self.text(words)}}}"

    def comment(self, word: str, lines: list[str]) -> str:
        return "\n".join(f"% {line}".rstrip() for line in (word, *lines))

    def display(self, rows: list[str]) -> str:
        return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"

    def listed(self, items: list[str], numbered: bool) -> str:
        kind = "enumerate" if numbered else "itemize"
        return "\n".join(
            (f"\\begin{{{kind}}}", *(f"\\item{{}} {item}" for item in items), f"\\end{{{kind}}}")
        )


FORMATS: dict[str, Format] = {"markdown": Markdown(), "latex": Latex()}
