r"""A mean whose subscript names random variables: `\mathbb E_Y[g(Y)]` and `\mathbb E_{X \mid Y}[X Y]`.

A mean is over all that is random and not given, so the subscript must name all of that.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derivcheck.diagnostics import UnsupportedError
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.names import whole_name
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import Piece, split_at
from derivcheck.syntax.tree import Call, Name, Node


def _is_random(context: Context, name: str) -> bool:
    meaning = context.vocabulary.meaning(name)
    return bool(meaning and meaning.is_random)


def random_subscript(context: Context, lower: Piece) -> tuple[list[str], list[str]] | None:
    """The variables that are averaged, and those that are given."""
    groups = [
        [
            whole.name if (whole := whole_name(context, cell)) and not whole.last.scripts else ""
            for cell in cells
        ]
        for cells in (split_at(part, ",") for part in split_at(lower.content, r"\mid"))
    ]
    if groups[2:] or not all(_is_random(context, name) for group in groups for name in group):
        return None
    return groups[0], groups[1] if groups[1:] else []


def _varying(context: Context, node: Node) -> Iterator[str]:
    """The random variables of which it is a function."""
    if isinstance(node, Name):
        names = (node.id, *sorted(context.vocabulary.mentions(node.id)))
        yield from (name for name in names if _is_random(context, name))
    for part in _outside_a_moment(context, node):
        yield from _varying(context, part)


def _outside_a_moment(context: Context, node: Node) -> Iterable[Node]:
    match node:
        case Call(Name("E" | "Var" as name), (_,), given) | Call(Name("Cov" as name), _, given):
            return tree.children(node) if context.knows(name) else given
    return tree.children(node)


def under(context: Context, mean: Node, averaged: list[str], given: list[str]) -> Node:
    if isinstance(mean, tree.Binary) and mean.op == "^":
        return replace(mean, left=under(context, mean.left, averaged, given))
    if not (isinstance(mean, Call) and mean.function == Name("E") and len(mean.args) == 1):
        raise UnsupportedError("put this mean in brackets of its own, with one argument", mean.span)
    conditions = tuple(dict.fromkeys((*mean.given, *map(Name, given))))
    held = {each.id for each in conditions if isinstance(each, Name)}
    if other := next(
        (name for name in _varying(context, mean.args[0]) if name not in {*averaged, *held}), None
    ):
        advice = f"name it in the subscript, or give it, as in `E[… \\mid {other}]`"
        raise UnsupportedError(f"`{other}` is random too: {advice}", mean.span)
    return replace(mean, given=conditions)
