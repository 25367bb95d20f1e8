"""Tells which files in a folder were never meant for derivcheck.

It looks at the text alone, so that a derivation with broken YAML is still recognised, and reported.
"""

from __future__ import annotations

import re
from pathlib import Path
from textwrap import dedent

from derivcheck.sources.files import Files
from derivcheck.sources.load import YAML
from derivcheck.text import InputError

_KEY = r"""(?:^|\A\s*\{{(?:[^\n]*,)?\s*)["']?(?:{})["']? *:"""  # at the margin, or in a one-line mapping
_OURS = re.compile(_KEY.format("derivations?|let|define|assume|use"), re.M | re.I)
_STEPS = re.compile(_KEY.format("steps") + r"(?:\s|#.*)*(?P<rest>.*)", re.M | re.I)
# What other programs keep under `steps`: jobs with keys of their own, or a count.
_JOBS = re.compile(r"(?:- +)?(?!(?:step|assume|why|expect|skip|trust)\b)[\w-]+:(?:\s|$)|\d+\s*(?:#|$)")
_COMMENT = re.compile(rb"(?:<!--|%)(?:\s|\\n|[\",])*derivcheck")


def is_foreign(path: Path, with_context: bool) -> bool:
    """True of other programs' YAML, and of files that cannot be read and show no sign of being ours."""
    is_yaml = path.suffix.lower() in YAML
    try:
        text = Files().read(path).value
    except InputError:
        try:
            with path.open("rb") as file:
                start = file.read(1 << 20).replace(b"\0", b"")
        except OSError:
            return False
        if not is_yaml:
            return not with_context and not _COMMENT.search(start)
        text = start.decode("ascii", "ignore")
    if not is_yaml:
        return False
    text = dedent(text)
    steps = _STEPS.search(text)
    return not (_OURS.search(text) or (steps and not _JOBS.match(steps["rest"])))
