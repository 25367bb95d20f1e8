"""Writes an edit into the author's own text, changing as little of it as will do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from derivcheck.discourse.steps.entry import Entry
from derivcheck.elaborate.formulas import read_expression
from derivcheck.hints.edits import Edit
from derivcheck.hints.sites import Site
from derivcheck.syntax.print.latex import Latex
from derivcheck.syntax.print.plain import Plain
from derivcheck.syntax.tree import Node, children, walk
from derivcheck.text import InputError, Span, Text

MAX_QUOTED = 70
_WORD = re.compile(r"\\?\w+|\S")


class Source:
    """One side of a step: its tree, and the text that it was read from."""

    def __init__(self, entry: Entry, root: Node, latex_line: bool) -> None:
        self.root, self._setting, self._span = root, entry.setting, entry.side.span
        self.is_latex = latex_line and _in_maths(self._span)
        self._style = Latex(entry.setting.vocabulary) if self.is_latex else Plain()
        whole = (node for node in walk(root) if _covers_its_parts(node))
        self._written = {id(n): n.span.source for n in whole if n.span and self._holds(n.span)}

    def _holds(self, span: Span) -> bool:
        side = self._span
        return span.text == side.text and side.start <= span.start < span.end <= side.end

    def show(self, node: Node) -> str:
        """In the author's notation, and in their own words where the tree is unchanged."""
        return self._style.reusing(self._written).show(node).text

    def quote(self, node: Node) -> str:
        text = " ".join(self.show(node).split())
        return f"`{text}`" if len(text) <= MAX_QUOTED else f"`{text[: MAX_QUOTED - 1]}…`"

    def describe(self, edit: Edit) -> str:
        return edit.text.format(
            *map(self.quote, edit.parts), old=self.quote(edit.site.node), new=self.quote(edit.new)
        )

    def rewritings(self, edit: Edit) -> Iterator[tuple[str, Node, Span | None]]:
        """Texts for the edited side, each with how it reads and the part changed. Least changed first.

        A text may lack a bracket and so mean something else: the caller checks what it reads as.
        """
        for text, changed in self._texts(edit.site, edit.new):
            try:
                formula = Text(f"${text}$" if self.is_latex else text)
                yield text, read_expression(formula, self._setting.vocabulary, self._setting.macros), changed
            except InputError:
                continue

    def _texts(self, site: Site, new: Node) -> Iterator[tuple[str, Span | None]]:
        side, root = self._span, site.in_root(new)
        site, new = _narrowed(site, new)
        while True:
            if (span := site.node.span) and self._holds(span):
                before, after = (
                    side.source[: span.start - side.start],
                    side.source[span.end - side.start :],
                )
                text = self.show(new)
                if site.role in ("index", "end"):
                    text = self._style.reusing(self._written).index(new)
                texts = [before + text + after, f"{before}{{{text}}}{after}", f"{before}({text}){after}"]
                if before.endswith("(") and after.startswith(")") and not self.is_latex:
                    texts.insert(0, before[:-1] + text + after[1:])
                yield from ((" ".join(spliced.split()), _differing(span, text)) for spliced in texts)
            if site.parent is None:
                break
            site, new = site.parent, site.in_parent(new)
        yield self._style.show(root).text, side


def _covers_its_parts(node: Node) -> bool:
    """In `a_k^{(l)}` the text of the member `a^{(l)}` ends at the subscript."""
    own, parts = node.span, filter(None, (child.span for child in children(node)))
    return own is not None and all(part.text != own.text or part.end <= own.end for part in parts)


def _narrowed(site: Site, new: Node) -> tuple[Site, Node]:
    """The same change, at the smallest site that holds all of it."""
    for child, other in zip(site.children(), children(new), strict=False):
        if child.node != other and child.in_parent(other) == new:
            return _narrowed(child, other)
    return site, new


def _in_maths(side: Span) -> bool:
    """In a line with dollar signs, only what stands between them is LaTeX."""
    line = side.text.value.replace("$$", " $")
    return "$" not in line or (line.count("$", 0, side.start) % 2 == 1 and "$" not in side.source)


def _differing(span: Span, new: str) -> Span:
    """The one word or sign of the old text that goes, or else all of it."""
    old, words = list(_WORD.finditer(span.source)), _WORD.findall(new)
    changes = SequenceMatcher(None, [word[0] for word in old], words, autojunk=False).get_opcodes()
    gone = [word for tag, start, end, _, _ in changes if tag != "equal" for word in old[start:end]]
    most = 2 if {tag for tag, *_ in changes} <= {"equal", "delete"} else 1
    if not 0 < len(gone) <= most or any(word[0] in "()[]{}" for word in gone):
        return span
    return Span(span.text, span.start + gone[0].start(), span.start + gone[-1].end())


def mark(span: Span | None) -> tuple[int, int, int] | None:
    """The line, column and width of a span, as far as its first line goes."""
    if span is None:
        return None
    first = span.position
    width = sum(span.text.position(at).line == first.line for at in range(span.start, span.end))
    return first.line, first.column, max(width, 1)
