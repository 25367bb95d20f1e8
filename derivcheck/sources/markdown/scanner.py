"""Finds the displays and comments of Markdown, with the habits of Quarto, MyST, MkDocs, MDX and Jekyll.

`code_blocks` says which lines are code. markdown-it's maths plugins miss displays, so those are found here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derivcheck.sources.markdown.code_blocks import Code, code_blocks
from derivcheck.sources.notes.commands import DISPLAYS
from derivcheck.sources.notes.includes import Includes
from derivcheck.sources.notes.marks import (
    Display,
    Heading,
    HiddenMaths,
    Inline,
    Mark,
    directive,
    is_ours,
    lines_of,
)
from derivcheck.sources.notes.scanner import Rule, Scanner
from derivcheck.sources.notes.shorthands import Shorthands
from derivcheck.sources.notes.unseen import RELATION, Stretch
from derivcheck.text import Text, line_starts

FRONT_MATTER = re.compile(r"---[^\S\n]*\n(?=[\w#\"-])(?:.*\n)*?(?:---|\.\.\.)[^\S\n]*(?:\n|\Z)")

_MATHS_FENCE = re.compile(r"\{?(?:math|katex)\b\}?", re.I)
# As Quarto, Jekyll, MyST, MkDocs, MDX and knitr write it; then any such tag that names a page.
_INCLUDE = re.compile(
    r"""[ \t>]*(?:\{\{<\s*include\s|\{%-?\s*include_relative\s|(?:```+|~~~+|:::+)\s*\{include\}"""
    r"""|-+8<-+ (?=["'])|import \w+ from (?=["']\.[^"']*\.mdx?["'])"""
    r"""|```+\{r\b.*?\bchild\s*=\s*(?:c\()?(?=["'])"""
    r"""|(?:(?:\{[{%][<%#-]?|<!--\s*@)\s*include[\w-]*:?\s|\{!|!\[\[)(?=\s*+[^\s{]+\.(?:md|markdown)\b))"""
    r"""\s*(?:["'](?P<quoted>[^"']+)|(?P<bare>(?:(?!-->)[^\s>!}\]])+))"""
)
_SNIPPETS = re.compile(r"[ \t]*-+8<-+[ \t]*\n(?P<names>(?:[ \t]*+(?!-)\S*+\n)*+)[ \t]*-+8<-+")  # MkDocs' list
_EMBEDDED_CODE = r"<(?:pre|code|script(?! type=.math/)|style)\b|\{%-?\s*(?:highlight|comment)\b"
_AS_CODE = re.compile(r"(?:\n[ \t]*:[\w-]+:.*)*?\n[ \t]*:(?:literal|code):")
_OPENS_DISPLAY = re.compile(rf"[ \t>]*(?:\$\$|\\\[|\\begin\{{(?:{'|'.join(sorted(DISPLAYS))}))")
_QUOTED = re.compile(r"(?:[ \t]*+(?:[-+*]|\d+[.)])?[ \t]*+>)*")
_LABEL = re.compile(
    r"[^\S\n]*(?:\{#([^\s{}]+)[^{}\n]*\}|\(([\w:.-]+)\)[^\S\n]*$|\n:eqlabel:`([^`\n]+)`)", re.M
)
_OPTION = re.compile(r"^[ \t>]*:([\w-]+):[^\S\n]*(.*)$", re.M)
_RELATION = re.compile(rf"{RELATION.pattern}|∈|\\(?:in|[a-z]*eq[a-z]*)(?![A-Za-z])")
_OUR_COMMENT = r"(?:<!--|\{\s*/\*)[\s-]*derivcheck"
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->|\{/\*(?:(?!/\*).)*?\*/\}", re.S)
_BREAK = r"\n[ \t>]*\n"
# Pandoc's rule tells maths from prices: no blank just inside either dollar, and no digit after the second.
# A price must not swallow a display or a comment either, nor the first dollar of a `$$`.
_INLINE = (
    r"\$(?=[^\s$])(?:[^$\\\n<]|\\[^[]|<(?!!--)|\n(?![ \t>]*(?:\n|```|\\begin)))++"
    r"(?<=\S)\$(?!\d|\$[^$]*+\$\$)"
)
_MARKUP = re.compile(r"<!--.*?(?:-->|$)|</?\w[^<>]*>|\{%.*?%\}")
_COMMAND = re.compile(r"\\[A-Za-z]+")
_WORD = re.compile(r"[^\W\d]")
_NEARBY = 400  # how far along a line to look for prose beside a formula


def scan_markdown(text: Text, includes: Includes, shorthands: Shorthands | None = None) -> Iterator[Mark]:
    return _MarkdownScanner(text, includes, shorthands).scan()


class _MarkdownScanner(Scanner):
    barrier = "|".join(
        (
            _OUR_COMMENT,
            Scanner.barrier,
            r"^[ \t>]*(?:```|~~~|#{1,6} )",
            rf"{_BREAK}(?=[^\n\\=^_+{{}}&$]*?[^\W\d_]{{4}}[^\n\\=^_+{{}}&$]*+(?:$|\$[^$]))",  # prose
        )
    )
    passed_over = r"\\."

    def __init__(self, text: Text, includes: Includes, shorthands: Shorthands | None) -> None:
        super().__init__(text, shorthands)
        self.starts = [*line_starts(self.value)[:-1], len(self.value)]
        self.includes = includes
        front = FRONT_MATTER.match(self.value)
        self.front = front[0] if front else ""
        path = Path(text.file)
        self.suffix = path.suffix.lower()
        is_page = "_posts" in path.parts or re.search(r"^(layout|permalink):", self.front, re.M)
        self.jekyll = bool(is_page) and self.suffix not in (".qmd", ".rmd")
        self.taken.append(Stretch(0, len(self.front)))
        blank_front = "\n" * self.front.count("\n")
        blocks = code_blocks(blank_front + self.value[len(self.front) :], self.suffix)
        self.code = {self._offset(block.start): block for block in blocks}

    def _offset(self, line: int) -> int:
        return self.starts[min(line, len(self.starts) - 1)]

    def rules(self) -> dict[str, Rule]:
        return {
            r"^(?=[^\n])": self._line,
            r"<!--|\{\s*/\*": self._comment,
            r"`+": self._code_span,
            _EMBEDDED_CODE: self._embedded_code,
            _INLINE: self.inline,
            r"\\\\\[(?![\d.]+[a-z]{2}\])": lambda found: self.display(found, r"\\\\\]"),
            **super().rules(),
        }

    def _line(self, found: re.Match[str]) -> Iterator[Mark]:
        start = found.start()
        line = re.compile(".*").match(self.value, start)
        assert line is not None
        code = self.code.get(start)
        if (code is None or code.fence) and (include := _INCLUDE.match(line[0])):
            self.at = self._offset(code.end) if code else line.end()
            if not _AS_CODE.match(self.value, line.end()):
                yield from self._include(
                    self.text.slice(*line.span()).slice(*include.span(include.lastgroup or 0))
                )
        elif code is None and (snippets := _SNIPPETS.match(self.value, start)):
            self.at = snippets.end()
            for name in re.compile(r"(?<!\S)[^\s;]+").finditer(self.value, *snippets.span("names")):
                yield from self._include(self.text.slice(*name.span()))
        elif code:
            self.at = self._offset(code.end)
            yield from self._fenced_maths(start) if _MATHS_FENCE.match(code.info) else self._code(code, line)
        elif re.match(r"\s*:{3,}\s*\{math\}", line[0]):
            self.at = line.end()
            yield from self._fenced_maths(start) if self.skip_to(r"^\s*:{3,}") else ()
        elif line[0].lstrip().startswith("%"):
            self.at = line.end()
            yield from self.percent_comment(line)
        elif start >= len(self.front) and (heading := re.match(r"#{1,6} +([^{<\n]*)", line[0])):
            yield Heading(heading[1].rstrip(" #"))

    def _include(self, name: Text) -> Iterator[Mark]:
        """A leading `/` means the top of the site, which is this folder or one above it."""
        path = name.value.lstrip("/")
        return self.includes.marks(
            name,
            [path, f"_includes/{path}"],
            lambda text: scan_markdown(text, self.includes, self.shorthands),
        )

    def _code(self, code: Code, line: re.Match[str]) -> Iterator[Mark]:
        if code.info == "{eval-rst}":
            self.doubtful.append(Stretch(line.end(), self.at, "write it in a `{math}` directive"))
        elif not code.fence and _OPENS_DISPLAY.match(line[0]):
            mend = "its indent makes it code, so remove the indent, or fence it if it is code"
            self.doubtful.append(Stretch(line.start(), self.at, mend))
        elif code.mismatched and re.search(
            rf"{_OUR_COMMENT}|%\s*derivcheck", self.value[line.end() : self.at]
        ):
            yield self.unclosed(line)
        elif code.mismatched:
            self._doubt(line, f"`{code.fence}`" if "~" in code.fence else "its own row of backticks")

    def _doubt(self, opener: re.Match[str], closer: str) -> None:
        line = self.text.position(opener.start()).line
        self.doubtful.append(Stretch(opener.end(), self.at, f"close what opens on line {line} with {closer}"))

    def _fenced_maths(self, start: int) -> Iterator[Mark]:
        opening = _MATHS_FENCE.search(self.value, start)
        assert opening is not None
        formula = self._unquoted(self.text.slice(opening.end(), self.at), start)
        labels = tuple(value for key, value in _OPTION.findall(formula.value) if key in ("label", "name"))
        formula = _blanked(_blanked(formula, _OPTION), re.compile(r"(?:```+|~~~+|:::+)\s*\Z"))
        yield Display(formula, self.text.span(start, self.at), labels)

    def _comment(self, found: re.Match[str]) -> Iterator[Mark]:
        is_html = found[0] == "<!--"
        if not (is_html or self.suffix == ".mdx" or is_ours(self.value[self.at : self.at + _NEARBY])):
            return
        end = self.skip_to("-->" if is_html else r"\*/\s*\}")
        if end is None:
            ours = is_ours(self.value[self.at : self.at + _NEARBY])
            yield self.unclosed(found) if ours else HiddenMaths(self.unclosed(found))
            return
        start = self._line_start(found.start())
        body = self._unquoted(self.text.slice(found.end(), end.start()), start)
        if re.search(_OUR_COMMENT, body.value):
            yield self.unclosed(found)
        elif found[0] in body.value and not is_ours(body.value.strip()):
            self._doubt(found, f"`{end[0]}`")
        elif is_ours(body.value.strip()):
            body = body.slice(len(body.value) - len(body.value.lstrip()), len(body.value.rstrip("-")))
            yield from directive(lines_of(body), found.start() - start)

    def _code_span(self, found: re.Match[str]) -> Iterator[Mark]:
        """Backticks that do not close within their paragraph, or before a display, are text, as are JSX's."""
        if self.value.endswith(("$", "{", "String.raw"), 0, found.start()) or len(found[0]) >= 3:
            return
        ends = re.compile(rf"(?P<close>(?<!`){found[0]}(?!`))|{_BREAK}|\n[ \t>]*(?:\$\$|<!--|```|[-+*] )")
        if (end := ends.search(self.value, self.at)) and end.lastgroup:
            self.at = end.end()
        yield from ()

    def _embedded_code(self, found: re.Match[str]) -> Iterator[Mark]:
        name = found[0].lstrip("<{%- \t\n")
        end = self.skip_to(rf"</{name}>|\{{%-?\s*end{name}\b")
        if end and found[0] in self.value[found.end() : end.start()]:
            self._doubt(found, f"`{end[0]}`")
        yield from ()

    def left_open(self, opener: re.Match[str], stop: re.Match[str] | None) -> Iterator[Mark]:
        """`\\[` is also how Markdown writes a plain bracket."""
        rest = self.value[opener.end() : stop.start() if stop else None]
        if not opener[0].endswith("[") or _RELATION.search(re.split(r"(?<=\S)" + _BREAK, rest)[0]):
            yield from super().left_open(opener, stop)

    def inline(self, found: re.Match[str], delimiter: int = 1) -> Iterator[Mark]:
        self.learn_from(*found.span())
        return super().inline(found, delimiter)

    def displayed(self, formula: Text, start: int) -> Iterator[Mark]:
        line, end = self._line_start(start), self.at
        formula = _blanked(self._unquoted(formula, line), _COMMENT)
        self.learn_from(start, end)
        label = _LABEL.match(self.value, end)
        self.at = label.end() if label else end
        if start < len(self.front) or self._is_inline(formula, line, start):
            yield Inline(formula, self.text.span(start, end))
        else:
            labels = tuple(filter(None, label.groups())) if label else ()
            yield Display(formula, self.text.span(start, end), labels)

    def _is_inline(self, formula: Text, line: int, start: int) -> bool:
        """Amid prose, Jekyll sets `$$…$$` inline. Elsewhere it is taken so only if it states nothing."""
        command = _COMMAND.match(self.value, start)
        if formula.value.startswith("\n") or command and command[0] in self.shorthands.own:
            return False
        rest = _MARKUP.sub("", self.value[self.at : self.at + _NEARBY].partition("\n")[0])
        before = bool(_WORD.search(_MARKUP.sub("", self.value[line:start])))
        after = bool(_WORD.search(rest) or (before and rest.strip()))
        if self.jekyll and self.value.startswith("$$", start) and "\n" not in formula.value:
            return before or after
        bracket = self.value[start] == "\\" and "\\" not in formula.value
        return (after or bracket) and not _RELATION.search(formula.value)

    def _line_start(self, offset: int) -> int:
        low = max(offset - _NEARBY, 0)
        return max(self.value.rfind("\n", low, offset) + 1, low)

    def _unquoted(self, text: Text, line: int) -> Text:
        """Without the `>` marks of the quotation that the given line stands in."""
        quote = _QUOTED.match(self.value, line)
        depth = quote[0].count(">") if quote else 0
        return _blanked(text, re.compile(rf"(?<=\n)(?:[ \t]*>){{1,{depth}}}")) if depth else text


def _blanked(text: Text, unwanted: re.Pattern[str]) -> Text:
    return replace(text, value=unwanted.sub(lambda found: re.sub(".", " ", found[0]), text.value))
