"""Trees as text, in three styles. A vocabulary tells families from functions, and arrays from scalars."""

from __future__ import annotations

from derivcheck.syntax.print.latex import Latex
from derivcheck.syntax.print.plain import Plain
from derivcheck.syntax.print.unicode import Unicode
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary


def to_plain(node: Node) -> str:
    """Reads back as the same tree."""
    return Plain().show(node).text


def to_unicode(node: Node, vocabulary: Vocabulary | None = None) -> str:
    """For reading in a terminal."""
    return Unicode(vocabulary).show(node).text


def to_latex(node: Node, vocabulary: Vocabulary | None = None) -> str:
    """Reads back, with the same vocabulary, to the same meaning."""
    return Latex(vocabulary).show(node).text
