"""Trees as text, in three styles. A vocabulary tells families from functions, and arrays from scalars."""

from __future__ import annotations

from derivcheck.notation.styles.latex import Latex
from derivcheck.notation.styles.plain import Plain
from derivcheck.notation.styles.unicode import Unicode
from derivcheck.notation.tree import Node
from derivcheck.notation.vocabulary import Vocabulary


def to_plain(node: Node) -> str:
    """Reads back as the same tree."""
    return Plain().show(node).text


def to_unicode(node: Node, vocabulary: Vocabulary | None = None) -> str:
    """For reading in a terminal."""
    return Unicode(vocabulary).show(node).text


def to_latex(node: Node, vocabulary: Vocabulary | None = None) -> str:
    """Reads back, with the same vocabulary, to the same meaning."""
    return Latex(vocabulary).show(node).text
