"""Says which lines of Markdown are code, and so hold no display.

markdown-it decides, once the lists and containers of other dialects are spelt as it knows them:
under `(a) First part` or `!!! note`, an indented paragraph is prose.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt

from derivcheck.sources.notes.unseen import shows_display

_MAX_DEPTH = 8
_UNUSED = ["inline", "reference", "html_block"]
_COMMONMARK = MarkdownIt("commonmark", {"maxNesting": 100}).disable(_UNUSED)
_MDX = MarkdownIt("commonmark", {"maxNesting": 100}).disable([*_UNUSED, "code"])
_COUNTER = r"(?:[A-Za-z#]|[ivxl]{2,6}|[IVXL]{2,6}|@[\w-]*)"
_OPENER = re.compile(
    rf"(?:\((?:{_COUNTER}|\d+)\)|{_COUNTER}[.)]|[:~]|!!!|\?\?\?\+?|===[+!]*(?= ))(?:[ \t]+|$)"
    r"|\[\^[^]\n]+\]:[ \t]*"
)
_OPENERS = re.compile(rf"^(?:[ \t>]|(?:[-+*]|\d+[.)]) |{_OPENER.pattern})++", re.M)
_TAG = re.compile(
    r"^[ \t>]*(?:<|\{%-?\s*(?!end)|\{\{[<%]\s*)(?P<open>[A-Za-z][\w-]*)"
    r"|(?:</|\{%-?\s*end|\{\{[<%]\s*/)(?P<close>[\w-]+)"
    r"|^[ \t>]*(?P<fence>:::|///)[:/]*(?P<title> *\S)?"
)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}")
_CODE_DIRECTIVE = re.compile(
    r"code.*|.*code|literalinclude|eval-rst|mermaid|graphviz|dot|tikz|.*python\d?|r|julia"
)
_RAW = re.compile(r"\{=(?:latex|tex|html)\}")


@dataclass(frozen=True)
class Code:
    """Lines count from 0, and `end` is past the last. `info` follows a fence, such as `python` or `{math}`.

    A fence is `mismatched` if the closer that ends it may have been meant for another, or it has none.
    """

    start: int
    end: int
    info: str = ""
    fence: str = ""
    mismatched: bool = False


def code_blocks(source: str, suffix: str) -> list[Code]:
    respelt = _OPENERS.sub(lambda found: _OPENER.sub(_as_bullet, found[0]), source)
    respelt = re.sub(r"(?m)^([ \t>]*- +)$", r"\1x", respelt)  # an empty item would end at a blank line
    return list(_blocks(respelt, 0, suffix, 0))


def _as_bullet(opener: re.Match[str]) -> str:
    return "-".ljust(min(max(len(opener[0].expandtabs(4)), 2), 4))


def _blocks(source: str, first: int, suffix: str, depth: int, contained: bool = False) -> Iterator[Code]:
    tokens = (_MDX if suffix == ".mdx" else _COMMONMARK).parse(source)
    blocks = [(token, token.map) for token in tokens if token.type in ("fence", "code_block") and token.map]
    inside = _containers(source) if any(token.type == "code_block" for token, _ in blocks) else []
    found: list[Code] = []
    shifted = False
    # From the last: once a closer is forgotten, each closer opens a block, up to an opener or the end.
    for token, (start, end) in reversed(blocks):
        info, content = token.info.strip(), token.content
        if token.type == "code_block":
            if (contained or inside[start]) and depth < _MAX_DEPTH and shows_display(content):
                found += _blocks(content, first + start, suffix, depth + 1, contained=True)
            else:
                found.append(Code(first + start, first + end))
        elif _is_prose(info, suffix) and depth < _MAX_DEPTH:
            found += _blocks(content, first + start + 1, suffix, depth + 1)
        else:
            is_open = end - start - 1 <= len(content.removesuffix("\n").split("\n")) and bool(content)
            meets_opener = re.search(rf"^ {{0,3}}{token.markup}+ *[\w{{]", content, re.M)
            mismatched = shifted or is_open or bool(meets_opener) or not content and end - start == 1
            found.append(Code(first + start, first + end, info, token.markup, mismatched))
            shifted = mismatched and not info
    return iter(found)


def _is_prose(info: str, suffix: str) -> bool:
    """Whether a fence holds Markdown, as MyST's `{note}` does. In Quarto such a name is a language."""
    name = _DIRECTIVE.match(info)
    if name is None or suffix in (".qmd", ".rmd"):
        return bool(_RAW.fullmatch(info))
    return name[1] not in ("math", "include") and not _CODE_DIRECTIVE.fullmatch(name[1])


def _containers(source: str) -> list[int]:
    """For each line, how many HTML elements, template tags and `:::` blocks stand around it.

    Authors indent what these hold, and do not mean code by it.
    """
    lines = source.split("\n")
    changes = [0] * len(lines)
    opened: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        for tag in _TAG.finditer(line):
            starts = opened.setdefault(tag["open"] or tag["close"] or tag["fence"], [])
            if tag["open"] or tag["title"]:
                starts.append(number)
            elif starts:
                changes[starts.pop()] += 1
                changes[number] -= 1
    return list(accumulate(changes))
