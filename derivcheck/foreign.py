"""Tells which files in a folder were never meant for derivcheck.

It looks at the text alone, so that a derivation with broken YAML is still recognised, and reported.
"""

from __future__ import annotations

import re
from pathlib import Path
from textwrap import dedent

from derivcheck.sources.files import MAX_FILE_BYTES
from derivcheck.sources.load import YAML

_KEY = r"""(?:^|\A\s*\{{(?:[^\n]*,)?\s*)["']?(?:{})["']? *:"""  # at the margin, or in a one-line mapping
_OURS = re.compile(_KEY.format("derivations?|let|define|assume|use"), re.M | re.I)
_STEPS = re.compile(_KEY.format("steps") + r"(?:\s|#.*)*(?P<rest>.*)", re.M | re.I)
# What other programs keep under `steps`: jobs with keys of their own, or a count.
_JOBS = re.compile(r"(?:- +)?(?!(?:step|assume|why|expect|skip|trust)\b)[\w-]+:(?:\s|$)|\d+\s*(?:#|$)")
_COMMENT = re.compile(r'(?:<!--|%)(?:[\s",]|\\[nrt]){0,200}derivcheck', re.I)


def is_other_yaml(path: Path) -> bool:
    if path.suffix.lower() not in YAML or (text := _skim(path)) is None:
        return False
    text = dedent(text)
    steps = _STEPS.search(text)
    return not (_OURS.search(text) or (steps and not _JOBS.match(steps["rest"])))


def is_unmarked_notes(path: Path) -> bool:
    if path.suffix.lower() in YAML or (text := _skim(path)) is None:
        return False
    return not _COMMENT.search(text)


def _skim(path: Path) -> str | None:
    """The ASCII in a file, which is enough to find our keys in any encoding."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES).replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    except OSError:
        return None
