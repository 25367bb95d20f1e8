"""Lists in brackets and matrices, with or without dots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from derivcheck.diagnostics import MalformedError
from derivcheck.elaborate.latex import dots
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.products import Item, node_of
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import cells_of, is_dots, matrix_cells
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has
from derivcheck.syntax.tree import Node

_ENTRY = tree.Name("entry")


def spaced_cells(context: Context, pieces: Pieces) -> list[Pieces]:
    """What square brackets hold. `[a \\; b]` may be a row as well as a product."""
    cuts = [at for at, piece in enumerate(pieces) if at and piece.gap >= Gap.NARROW]
    if not cuts or has(pieces, symbols.OPERATORS | {","}) or context.otherwise("spaced", pieces):
        return cells_of(pieces, ",")
    return [pieces[start:end] for start, end in pairwise((0, *cuts, len(pieces)))]


def vector(cursor: Cursor, cells: Sequence[Pieces], around: Piece) -> Node:
    """The cells as a column."""
    return _stacked(cursor.context, _items(cursor, cells, around), "row")


def row(cursor: Cursor, cells: Sequence[Pieces], around: Piece) -> Node:
    return tree.Transpose(_stacked(cursor.context, _items(cursor, cells, around), "column"))


def matrix(cursor: Cursor, piece: Piece) -> Node:
    rows = matrix_cells(piece)
    if not rows:
        raise MalformedError("this matrix is empty; fill it or remove it", cursor.context.span(piece))
    if len(rows) == 1:
        cells = rows[0] if rows[0][1:] else spaced_cells(cursor.context, rows[0][0])
        return row(cursor, cells, piece) if cells[1:] else cursor.read(cells[0], piece)
    if all(len(cells) == 1 for cells in rows):
        return vector(cursor, [cells[0] for cells in rows], piece)
    if diagonal := _diagonal(cursor, rows, piece):
        return diagonal
    return _by_rows(cursor, rows, piece)


def _items(cursor: Cursor, cells: Sequence[Pieces], around: Piece) -> list[Item]:
    return [
        Item("", None if is_dots(cell) and len(cell) == 1 else cursor.read(cell, around), cell)
        for cell in cells
    ]


def _stacked(context: Context, items: Sequence[Item], vectors: str) -> Node:
    """A column of scalars, or a matrix that has each of the `vectors` as a row."""
    forms = {context.form(item.node) for item in items if item.node} - {None}
    if forms - {"scalar"} and forms != {vectors}:
        pieces = (piece for item in items for piece in item.pieces)
        raise context.unsupported(
            "blocks cannot be joined: list scalars, columns side by side, or rows", *pieces
        )
    if all(item.node for item in items):
        nodes = [node_of(context, item) for item in items]
        return tree.Items(tuple(map(tree.Transpose, nodes) if forms == {"column"} else nodes))
    body, binder = dots.listed(context, items)
    if forms == {vectors}:
        return tree.For(tree.Subscript(body, (_ENTRY,)), (binder, _ENTRY))
    return tree.For(body, (binder,))


def _is_gap(cells: Sequence[Pieces]) -> bool:
    return all(not cell or is_dots(cell) for cell in cells)


def _diagonal(cursor: Cursor, rows: list[list[Pieces]], piece: Piece) -> Node | None:
    """A square with dots on its diagonal, and only zeros, blanks and dots off it."""
    if any(len(cells) != len(rows) for cells in rows):
        return None
    own = [cells[at] for at, cells in enumerate(rows)]
    others = [cell for at, cells in enumerate(rows) for cell in (*cells[:at], *cells[at + 1 :])]
    if not any(map(is_dots, own)) or any(
        not _is_gap([c]) and cursor.read(c, piece) != tree.ZERO for c in others
    ):
        return None
    return cursor.context.call("diag", vector(cursor, own, piece), span=None)


def _by_rows(cursor: Cursor, rows: list[list[Pieces]], piece: Piece) -> Node:
    context = cursor.context
    lines = [_items(cursor, cells, piece) if not _is_gap(cells) else [] for cells in rows]
    if any(item.node and context.form(item.node) not in ("scalar", None) for line in lines for item in line):
        raise context.unsupported("a matrix of blocks cannot be read; state the claim block by block", piece)
    items = [Item("", _stacked(context, line, "row") if line else None, (piece,)) for line in lines]
    if all(lines):
        return tree.Items(tuple(node_of(context, item) for item in items))
    body, down = dots.listed(context, items)
    if isinstance(body, tree.For):
        return replace(body, binders=(down, *body.binders))
    return tree.For(tree.Subscript(body, (_ENTRY,)), (down, _ENTRY))
