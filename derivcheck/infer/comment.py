"""Writes the comments of a draft as YAML: in the syntax of each kind of notes, or as a context file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten

from derivcheck.infer.draft import Comment
from derivcheck.results import Inferred
from derivcheck.sources.load import TEX

_PLAIN = re.compile(r"\w(?:[\w\[\], .+*/()^=-]*[\w\])])?")
_TEX_COMMENT = re.compile(r"(?<!\\)%.*")
_DELIMITER = re.compile(
    r"(?<=--)(?=>)|(?<=<)(?=!--)|(?<=\*)(?=/)|(?<=\{)(?=[{%/])"
)  # of comments and of Liquid
_MAX_REASON = 160


def as_comment(comment: Comment, path: Path, in_one_line: bool = False) -> str:
    """It ends in a line break, unless it is Markdown `in_one_line`, which has no room for the reasons."""
    word, suffix = "derivcheck" if comment.lasts else "derivcheck-next", path.suffix.lower()
    lines = list(_lines(comment))
    is_brief = len(lines) == 1 and comment.skip
    if suffix in TEX:
        return "".join(f"% {line}\n" for line in ([f"{word} {lines[0]}"] if is_brief else [word, *lines]))
    opener, closer = ("{/*", "*/}") if suffix == ".mdx" else ("<!--", "-->")
    if in_one_line:
        return f"{opener} {word} {_flow(_entries(comment))} {closer}"
    if is_brief:
        return f"{opener} {word} {lines[0]} {closer}\n"
    return "\n".join([f"{opener} {word}", *lines, closer, ""])


def as_context(comments: Sequence[Comment], path: Path) -> str:
    top, *others = comments
    lines = [*_lines(top), *["at:"] * bool(others)]
    for comment in others:
        assert comment.before is not None
        own = comment.before.lines
        lines.append(f"  {_quoted(f'{path.name}:{own[len(own) // 2]}')}:")  # its ends may share a line
        lines += (f"    {line}" for line in _lines(comment))
    return "".join(f"{line}\n" for line in lines)


# The value of a key, and its reason.
_Entries = dict[str, tuple["str | list[tuple[str, str]] | _Entries", str]]


def _entries(comment: Comment) -> _Entries:
    entries: _Entries = {}
    for section in ("let", "latex", "define", "assume", "layout"):
        facts = [fact for fact in comment.facts if fact.section == section]
        if facts and section == "layout":
            entries[section] = facts[0].value, facts[0].reason
        elif facts:
            entries[section] = _listed(facts) if section == "assume" else _named(facts), ""
    if comment.skip:
        entries["skip"] = _brief(comment.skip), ""
    if comment.skipped_steps:
        entries["skip-steps"] = {str(at): (_brief(why), "") for at, why in comment.skipped_steps.items()}, ""
    return entries


def _listed(facts: Sequence[Inferred]) -> list[tuple[str, str]]:
    return [(_TEX_COMMENT.sub("", fact.value), fact.reason) for fact in facts]


def _named(facts: Sequence[Inferred]) -> _Entries:
    """A name may have several spellings."""
    groups: dict[str, list[Inferred]] = {}
    for fact in facts:
        groups.setdefault(fact.key, []).append(fact)
    return {
        key: (_listed(own), "") if own[1:] and own[0].section == "latex" else _listed(own)[-1]
        for key, own in groups.items()
    }


def _lines(comment: Comment) -> Iterator[str]:
    def remark(reason: str) -> str:
        return f"  # {_flat(_brief(reason))}" * bool(reason)

    def block(entries: _Entries, indent: str) -> Iterator[str]:
        for key, (value, reason) in entries.items():
            head = f"{indent}{_scalar(key)}:"
            if isinstance(value, str):
                yield f"{head} {_scalar(value)}{remark(reason)}"
            elif isinstance(value, list):
                yield head
                yield from (f"{indent}  - {_scalar(item)}{remark(why)}" for item, why in value)
            else:
                yield head
                yield from block(value, indent + "  ")

    return block(_entries(comment), "")


def _flow(value: str | list[tuple[str, str]] | _Entries) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quoted(key)}: {_flow(each)}" for key, (each, _) in value.items()) + "}"
    return _quoted(value) if isinstance(value, str) else f"[{', '.join(_quoted(item) for item, _ in value)}]"


def _brief(reason: str) -> str:
    """In ASCII where that is easy, since the notes may be in any encoding."""
    return shorten(reason, _MAX_REASON, placeholder=" ...").replace("…", "...").replace("×", " x ")


def _flat(text: str) -> str:
    return _DELIMITER.sub(" ", " ".join(text.split()))


def _quoted(text: str) -> str:
    return "'" + _flat(text).replace("'", "''") + "'"


def _scalar(text: str) -> str:
    return _flat(text) if _PLAIN.fullmatch(text) else _quoted(text)
