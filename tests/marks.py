"""The files of marked cases, and their marks. tests/cases/README.md says what each mark asks for."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
FILES = sorted(path for path in CASES.glob("*/*") if path.suffix in (".yaml", ".md", ".qmd", ".mdx", ".tex"))
MARK = re.compile(
    r"\s+(?:#|%|<!--) (wrong|ill-formed|must-fail|not-false|tested|true)(?:: ([\w-]+))?(?: -->)?\s*$"
)


class Mark(NamedTuple):
    kind: str
    hint: str | None


def name_of(path):
    return f"{path.parent.name}/{path.name}"


def unmarked(path, folder):
    """A copy in `folder` without the marks, so that the checker cannot see them, and the marks by line."""
    copy = shutil.copytree(path.parent, folder / path.parent.name) / path.name
    lines = path.read_text("utf-8").split("\n")
    copy.write_text("\n".join(MARK.sub("", line) for line in lines), "utf-8")
    found = {number: MARK.search(line) for number, line in enumerate(lines, 1)}
    return copy, {number: Mark(*mark.groups()) for number, mark in found.items() if mark}
