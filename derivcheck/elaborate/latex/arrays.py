"""Lists in brackets and matrices, with or without dots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import patterns
from derivcheck.elaborate.latex.products import Item, node_of
from derivcheck.elaborate.latex.reader import Reader
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has, rows_of, split_at, unpunctuated
from derivcheck.syntax.tree import Node

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser

_ENTRY = tree.Name("entry")


def cells_of(pieces: Sequence[Piece], *marks: str) -> list[Pieces]:
    """Dots at the edge of a list's cell are a cell of their own, as in `a_1, \\dots a_n`."""
    cells: list[Pieces] = []
    for cell in split_at(pieces, *marks):
        opens, closes = (len(cell) > 1 and cell[end].symbol == symbols.DOTS for end in (0, -1))
        closes = closes and cell[-2].symbol not in symbols.OPERATORS
        cells += [cell[:1]] * opens + [cell[opens : len(cell) - closes]] + [cell[-1:]] * closes
    return cells


def spaced_cells(reader: Reader, pieces: Pieces) -> list[Pieces]:
    """What square brackets hold. `[a \\; b]` may be a row as well as a product."""
    cuts = [at for at, piece in enumerate(pieces) if at and piece.gap >= Gap.NARROW]
    if not cuts or has(pieces, symbols.OPERATORS | {","}) or reader.otherwise("spaced", pieces):
        return cells_of(pieces, ",")
    return [pieces[start:end] for start, end in pairwise((0, *cuts, len(pieces)))]


def is_dots(cell: Pieces) -> bool:
    return bool(cell) and all(piece.symbol in symbols.ALL_DOTS for piece in cell)


def vector(parser: Parser, cells: Sequence[Pieces], around: Piece) -> Node:
    """The cells as a column."""
    return _stacked(parser.reader, _items(parser, cells, around), "row")


def row(parser: Parser, cells: Sequence[Pieces], around: Piece) -> Node:
    return tree.Transpose(_stacked(parser.reader, _items(parser, cells, around), "column"))


def matrix(parser: Parser, piece: Piece) -> Node:
    rows = _with_cells([split_at(_unpunctuated_end(line), "&") for line in rows_of(piece)])
    if not rows:
        raise parser.reader.error("this matrix is empty; fill it or remove it", piece)
    if len(rows) == 1:
        cells = rows[0] if rows[0][1:] else spaced_cells(parser.reader, rows[0][0])
        return row(parser, cells, piece) if cells[1:] else parser.read(cells[0], piece)
    if all(len(cells) == 1 for cells in rows):
        return vector(parser, [cells[0] for cells in rows], piece)
    if diagonal := _diagonal(parser, rows, piece):
        return diagonal
    return _by_rows(parser, rows, piece)


def _unpunctuated_end(line: Pieces) -> Pieces:
    return line[:-1] if line[-1].symbol == "," else line


def _with_cells(rows: list[list[Pieces]]) -> list[list[Pieces]]:
    """Where the `&`s were lost, a row of several dots still shows how many columns there are."""
    if any(len(cells) > 1 for cells in rows):
        return [[unpunctuated(cell) for cell in cells] for cells in rows]
    widths = {len(cells[0]) for cells in rows}
    if len(widths) == 1 and any(is_dots(cells[0]) for cells in rows):
        return [[(piece,) for piece in cells[0]] for cells in rows]
    return rows


def _items(parser: Parser, cells: Sequence[Pieces], around: Piece) -> list[Item]:
    return [
        Item("", None if is_dots(cell) and len(cell) == 1 else parser.read(cell, around), cell)
        for cell in cells
    ]


def _stacked(reader: Reader, items: Sequence[Item], vectors: str) -> Node:
    """A column of scalars, or a matrix that has each of the `vectors` as a row."""
    forms = {reader.form(item.node) for item in items if item.node} - {None}
    if forms - {"scalar"} and forms != {vectors}:
        pieces = (piece for item in items for piece in item.pieces)
        raise reader.error("blocks cannot be joined: list scalars, columns side by side, or rows", *pieces)
    if all(item.node for item in items):
        nodes = [node_of(reader, item) for item in items]
        return tree.Items(tuple(map(tree.Transpose, nodes) if forms == {"column"} else nodes))
    body, binder = patterns.listed(reader, items)
    if forms == {vectors}:
        return tree.For(tree.Subscript(body, (_ENTRY,)), (binder, _ENTRY))
    return tree.For(body, (binder,))


def _is_gap(cells: Sequence[Pieces]) -> bool:
    return all(not cell or is_dots(cell) for cell in cells)


def _diagonal(parser: Parser, rows: list[list[Pieces]], piece: Piece) -> Node | None:
    """A square with dots on its diagonal, and only zeros, blanks and dots off it."""
    if any(len(cells) != len(rows) for cells in rows):
        return None
    own = [cells[at] for at, cells in enumerate(rows)]
    others = [cell for at, cells in enumerate(rows) for cell in (*cells[:at], *cells[at + 1 :])]
    if not any(map(is_dots, own)) or any(
        not _is_gap([c]) and parser.read(c, piece) != tree.ZERO for c in others
    ):
        return None
    return parser.reader.call("diag", vector(parser, own, piece), span=None)


def _by_rows(parser: Parser, rows: list[list[Pieces]], piece: Piece) -> Node:
    reader = parser.reader
    lines = [_items(parser, cells, piece) if not _is_gap(cells) else [] for cells in rows]
    if any(item.node and reader.form(item.node) not in ("scalar", None) for line in lines for item in line):
        raise reader.error("a matrix of blocks cannot be read; state the claim block by block", piece)
    items = [Item("", _stacked(reader, line, "row") if line else None, (piece,)) for line in lines]
    if all(lines):
        return tree.Items(tuple(node_of(reader, item) for item in items))
    body, down = patterns.listed(reader, items)
    if isinstance(body, tree.For):
        return replace(body, binders=(down, *body.binders))
    return tree.For(tree.Subscript(body, (_ENTRY,)), (down, _ENTRY))
