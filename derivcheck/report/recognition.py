"""Tells a report, of this release or an earlier one, from any other text by how it opens and closes.

`1 step: 1 proved` and then `Passed.` is a report; notes that quote those two lines are not.
"""

from __future__ import annotations

import json
import re

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_JSON_KEYS = {"steps", "errors", "definitions", "files", "summary", "passed"}
_CONCLUSION = (
    r"(Passed\.|No step was found\. Notes are checked from their first `derivcheck` comment on[^.]*\."
    r"( \[[a-z-]+\])?"
    r"|Failed: (\d+ (steps? did not pass|unused definitions?|errors?)(, )?)+\."
    r"( derivcheck itself is at fault; please report it\.)?)"
)
_CLOSING = rf"(\d+ (displays?|steps?)( in \d+ files)?: [\w ,():]* |(?!Passed)){_CONCLUSION}"
_FINDINGS = r"\d+ mistakes?(, \d+ errors?)?; \d+ steps? proved, \d+ unchecked, \d+ given(, \d+ [a-z ]+)*"
# Each is matched against the whole text, with one space for each run of white space.
_FORMATS = (
    r'<\?xml [^>]*> <testsuites name="derivcheck" .*</testsuites>',
    r'<!doctype html> <html lang="en"><head>.*<label for="only">Show failures only</label>.*</body></html>',
    r"(::(error|notice) .*)?::stop-commands::(?P<token>[\da-f]{64}) .* ::(?P=token)::",
    _CLOSING,
    rf"((\S+:(cell \d+:)?\d+:\d+: |Unchecked steps, by cause: ).* )?{_FINDINGS}",
)
# The text of a run with something to show opens with a file's title, and a rule under it.
_TITLE = re.compile(r"(.+\n){1,20}─{10,}\n")


def is_report(text: str) -> bool:
    text = _COLOUR.sub("", text).strip()
    flat, last = (" ".join(part.split()) for part in (text, text.rpartition("\n\n")[2]))
    if _TITLE.match(text) and re.fullmatch(_CLOSING, last):
        return True
    return any(re.fullmatch(pattern, flat) for pattern in _FORMATS) or _is_json_report(text)


def _is_json_report(text: str) -> bool:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(data, dict) and data.keys() >= _JSON_KEYS
