"""Tells which files in a folder were never meant for derivcheck.

It looks at the text alone, so that a derivation with broken YAML is still recognised, and reported.
"""

from __future__ import annotations

import re
from pathlib import Path
from textwrap import dedent

from derivcheck.sources.files import skim
from derivcheck.sources.load import YAML

_KEY = r"""(?:^|\A\s*\{{(?:[^\n]*,)?\s*)["']?(?:{})["']? *:"""  # at the margin, or in a one-line mapping
_OURS = re.compile(_KEY.format("derivations?|let|define|assume|use"), re.M | re.I)
_STEPS = re.compile(_KEY.format("steps") + r"(?:\s|#.*)*(?P<rest>.*)", re.M | re.I)
# What other programs keep under `steps`: jobs with keys of their own, or a count.
_JOBS = re.compile(r"(?:- +)?(?!(?:step|assume|why|expect|skip|trust)\b)[\w-]+:(?:\s|$)|\d+\s*(?:#|$)")
_RELATION = re.compile(r"[=<>]|[^\x00-\x7f]|\\(?:[lg]e|in|approx)")  # past ASCII, it may be ≤
# The start of a comment, also as a notebook's JSON spells it.
_COMMENT = re.compile(r'(?:<!--|%|/\*)(?=(?:[\s",]|\\[nrt]){0,200}([^"\\]{5,30}))')


def is_other_yaml(path: Path) -> bool:
    if path.suffix.lower() not in YAML or (text := skim(path)) is None:
        return False
    text = dedent(text)
    steps = _STEPS.search(text)
    formulas = steps and not _JOBS.match(steps["rest"]) and _RELATION.search(text, steps.start())
    return not (formulas or _OURS.search(text))


def has_our_comment(path: Path) -> bool:
    """A misspelt one counts."""
    from derivcheck.sources.notes.marks import is_ours

    return any(map(is_ours, set(_COMMENT.findall(skim(path) or ""))))
