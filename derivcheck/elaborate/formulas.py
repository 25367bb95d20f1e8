"""Turns the text of a declaration, in either notation, into one core tree.

    read_expression(Text(r"$A x$"), vocabulary)    # the tree of `A @ x`, if `A` is a matrix

Plain text imports nothing of LaTeX.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.diagnostics import AmbiguityError
from derivcheck.syntax import plain
from derivcheck.syntax.indices import also_summed, is_possible
from derivcheck.syntax.notation import NO_MACROS, Macros, is_latex
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import Span, Text


def read_expression(text: Text, vocabulary: Vocabulary, macros: Macros = NO_MACROS) -> Node:
    """An expression or condition in a declaration, where only one reading will do."""
    if not is_latex(text):
        return plain.parse_expression(text)
    from derivcheck.elaborate.latex import mixed

    return only_reading(mixed.read_expression(text, vocabulary, macros.table), text.span())


def only_reading(readings: Sequence[Node], where: Span, key: Node | None = None) -> Node:
    """Without the `key` that they define, any index may be free, so no sum is taken for a double one."""
    first = readings[0]
    if key is None:
        readings = [each for each in readings if not also_summed([each], [first])]
    else:
        readings = [each for each in readings if is_possible([key, each], [key, first])]
    if len(readings) > 1:
        from derivcheck.syntax.print import to_plain

        shown = " or as ".join(f"`{to_plain(reading)}`" for reading in readings[:2])
        raise AmbiguityError(f"this can be read as {shown}; {mend(readings[1:2], [first])}", where)
    return first


def mend(reading: Sequence[Node], likeliest: Sequence[Node]) -> str:
    """How to tell two readings apart."""
    if also_summed(reading, likeliest):
        return "list the indices of the sum, as in `\\sum_{i,j : i < j}` or `\\sum_{i : i < j}`"
    return "add brackets to say which"
