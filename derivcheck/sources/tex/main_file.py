"""Finds what TeX has read before it comes to a chapter that has no preamble of its own.

For `tex/week2.tex` that may be `main.tex`, as far as its `\\input{tex/week2}`.
"""

from __future__ import annotations

import re
from pathlib import Path

from derivcheck.sources.files import Files
from derivcheck.sources.notes.commands import INPUT
from derivcheck.text import Text

HOLDS_MACROS = re.compile(r"macro|preamble|command|notation|symbols|header|def(?:s|initions)\b", re.I)

_CLASS = re.compile(r"^[^%\n]*?\\documentclass\b(?!.*\{subfiles\})", re.M)
_ROOT = re.compile(r"^%\s*!\s*TeX root\s*=\s*(.*\S)|^\\documentclass\[(.*)\]\{subfiles\}", re.M | re.I)
_BEGIN_DOCUMENT = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.M)
_MAX_CANDIDATES = 200  # in one folder


def read_before(chapter: Text, files: Files) -> list[Text]:
    """The start of its main file, or else the preambles and packages in the nearest folder that has any."""
    if _CLASS.search(chapter.value):
        return []
    path = Path(chapter.file)
    if root := _ROOT.search(chapter.value):
        name = (root[1] or root[2] or "").removesuffix(".tex")
        if main := files.consult(path.parent / f"{name}.tex"):
            return [main.slice(0, begin.end() if (begin := _BEGIN_DOCUMENT.search(main.value)) else None)]
    stem = re.escape(path.stem)
    including = re.compile(rf"{INPUT.pattern}(?:\{{[^{{}}]*\}})?[{{ ](?:[^{{}}\s]*/)?{stem}(?:\.tex)?[}}\s]")
    folders = files.folders_above(path)

    def others(folder: Path, pattern: str) -> list[Path]:
        return [each for each in files.listing(folder / pattern) if each != folders[0] / path.name]

    for folder in folders:
        candidates = sorted(others(folder, "*.tex"), key=lambda each: each.stem != "main")
        for main in filter(None, map(files.consult, candidates[:_MAX_CANDIDATES])):
            if _CLASS.search(main.value) and (found := including.search(main.value)):
                return [main.slice(0, found.start())]
    for folder in folders:
        named = [each for each in others(folder, "*.tex") if HOLDS_MACROS.search(each.stem)]
        if beside := [*others(folder, "*.sty"), *named]:
            return list(filter(None, map(files.consult, beside)))
    return []
