"""One factor: a number, a name, something in brackets, a fraction, or an operator with its operand."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import arrays, atoms, binders, conditions, derivatives, products, scripts
from derivcheck.elaborate.latex.spelling import name_at
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.brackets import ABS, NORM
from derivcheck.syntax.latex.pieces import Gap, Piece, has, spelled
from derivcheck.syntax.tokens import MAX_DIGITS
from derivcheck.syntax.tree import Node

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser


def factor(parser: Parser) -> Node:
    start = parser.at
    node = _operand(parser)
    while parser.sees(["!"]):
        mark = parser.take()
        if parser.sees(["!"]):
            raise parser.reader.error("a double factorial cannot be read; write it as a product", mark)
        node = parser.reader.call("factorial", node, span=parser.reader.span(*parser.since(start)))
        node = scripts.apply(parser, node, mark, parser.pieces[start].start)
    return node


def _operand(parser: Parser) -> Node:
    reader, start = parser.reader, parser.at
    piece = parser.take()
    if node := derivatives.inline(parser, piece):
        return node
    if found := name_at(reader, parser.pieces, start):
        parser.at = start + found.length
        return atoms.named(parser, found.name, found.last.but(start=piece.start))
    if piece.is_digit or piece.symbol == ".":
        return _number(parser, piece)
    for read in (binders.big_operator, derivatives.operator, atoms.special):
        if node := read(parser, piece):
            return replace(node, span=reader.span(*parser.since(start)))
    if piece.accents:
        raise reader.error("an accent belongs on a name; give this symbol one under `latex:`", piece)
    if piece.kind == "fence":
        return _fenced(parser, piece)
    return scripts.apply(parser, _construct(parser, piece), piece)


def _construct(parser: Parser, piece: Piece) -> Node:
    reader = parser.reader
    if piece.is_environment(symbols.CASES):
        return conditions.cases(parser, piece)
    if piece.is_environment(symbols.MATRICES | symbols.GRIDS):
        node = arrays.matrix(parser, piece)
        return reader.call("det", node, span=None) if piece.text == "vmatrix" else node
    if piece.symbol == r"\frac" and (derivative := derivatives.fraction(parser, piece)):
        return derivative
    if piece.symbol in (r"\infty", "?"):
        return tree.Hole() if piece.symbol == "?" else tree.Name("inf")
    if piece.symbol not in (r"\frac", r"\binom", r"\sqrt"):
        raise reader.unreadable(piece)
    first, *others = (parser.read(part, piece) for part in piece.parts)
    if piece.symbol == r"\frac":
        return tree.Binary("/", first, *others)
    if piece.symbol == r"\sqrt" and others:
        return _root(parser, first, others[0])
    return reader.call("sqrt" if piece.symbol == r"\sqrt" else "binomial", first, *others, span=None)


def _root(parser: Parser, radicand: Node, degree: Node) -> Node:
    """An odd root of a negative number is negative, though its fractional power does not exist."""
    exponent = tree.Binary("/", tree.ONE, degree)
    if not (isinstance(degree, tree.Number) and degree.digits[-1] in "13579" and degree.digits.isdecimal()):
        return tree.Binary("^", radicand, exponent)
    sign, size = (parser.reader.call(name, radicand, span=None) for name in ("sign", "abs"))
    return tree.Binary("*", sign, tree.Binary("^", size, exponent))


def _number(parser: Parser, first: Piece) -> Node:
    reader, start = parser.reader, parser.at - 1
    if first.symbol == "1" and (node := atoms.indicator(parser, first)):
        return node
    last = first
    while not last.scripts and (piece := parser.peek()):
        after = parser.peek(1)
        if not (piece.is_digit or piece.symbol == "." and after is not None and after.is_digit):
            break
        if last is first and products.is_bold_one(first) and products.is_bold_one(piece):
            break
        if piece.gap >= Gap.NARROW or piece.font != first.font:
            raise reader.error("two numbers stand side by side; join them, or write `\\cdot`", last, piece)
        last = parser.take()
    written = parser.since(start)
    digits = "".join(piece.text for piece in written)
    if digits.count(".") > 1 or digits == "." or len(digits) > MAX_DIGITS or any(p.accents for p in written):
        raise reader.error("this is no number; write digits with one point at most", *written)
    if digits in ("0", "1") and (lower := last.script("_")):
        sizes = scripts.indices(parser, arrays.cells_of(lower.content, ",", r"\times"), lower)
        rest = last.without(lower)
        return scripts.apply(
            parser, reader.call("ones" if digits == "1" else "zeros", *sizes, span=None), rest
        )
    alone = parser.pieces == (first,) and parser.around.symbol != r"\frac"
    if alone and products.is_bold_one(first) and reader.otherwise("ones", first):
        return scripts.apply(parser, products.ones(reader, first), first)
    _refuse_mixed_number(parser, last)
    _refuse_exponent(parser, last)
    return scripts.apply(parser, tree.Number(digits), last, first.start)


def _refuse_mixed_number(parser: Parser, last: Piece) -> None:
    piece = parser.peek()
    if last.scripts or piece is None or piece.symbol != r"\frac":
        return
    if all(spelled(part).isdecimal() for part in piece.parts):
        raise parser.reader.error("this may be a sum or a product; write `+` or `\\cdot`", last, piece)


def _refuse_exponent(parser: Parser, last: Piece) -> None:
    ahead = parser.pieces[parser.at : parser.at + 3]
    touching = takewhile(lambda piece: piece.gap == Gap.NONE, ahead)
    if not last.scripts and re.match(r"e[+-]?\d", spelled(list(touching))) and not parser.reader.knows("e"):
        raise parser.reader.error(
            "this may be a power of ten; write it as in `2 \\cdot 10^{-3}`", last, *ahead
        )


def _fenced(parser: Parser, piece: Piece) -> Node:
    reader, content = parser.reader, piece.content
    if piece.is_fence(ABS, NORM):
        return _size(parser, piece)
    if comprehension := binders.comprehension(parser, piece):
        return comprehension
    if piece.is_fence("()", "[]", r"\llbracket\rrbracket") and has(content, conditions.MARKS):
        node = reader.call("ind", conditions.condition(parser, content, piece), span=None)
        return scripts.apply(parser, node, piece)
    cells = arrays.spaced_cells(reader, content) if piece.text == "[]" else arrays.cells_of(content, ",")
    if piece.is_fence(r"\langle\rangle") and len(cells) == 2:
        return _inner_product(parser, *(parser.read(cell, piece) for cell in cells), fence=piece)
    if not piece.is_fence("()", "[]", r"\{\}") or piece.is_fence(r"\{\}") and cells[1:]:
        raise reader.error("these brackets cannot be read; use `(…)` or `[…]`", piece)
    node = arrays.row(parser, cells, piece) if cells[1:] else parser.read(content, piece)
    if piece.text == "[]" and piece.script("_") and reader.form(node) == "scalar":
        raise reader.error("a value at a point cannot be read; write the difference out", piece)
    node = scripts.apply(parser, node, piece)
    if isinstance(node, tree.Transpose) and isinstance(node.operand, tree.Transpose) and cells[1:]:
        return replace(node.operand.operand, span=node.span)
    return node


def _inner_product(parser: Parser, *pair: Node, fence: Piece) -> Node:
    reader, lower = parser.reader, fence.script("_")
    if not all(reader.form(node) == "matrix" for node in pair):
        return scripts.apply(parser, reader.call("dot", *pair, span=None), fence)
    rest = fence.without(lower) if lower and spelled(lower.content) == "F" else fence
    return scripts.apply(parser, reader.call("sum", tree.Binary("*", *pair), span=None), rest)


def _size(parser: Parser, piece: Piece) -> Node:
    reader = parser.reader
    inside = parser.read(piece.content, piece)
    form, lower = reader.form(inside), piece.script("_")
    kind = spelled(lower.content) if lower else ""
    vector = form in ("column", "row")
    if piece.text == ABS and not (vector and lower):
        name = "det" if form == "matrix" else "norm" if vector and not reader.otherwise("bars") else "abs"
        return scripts.apply(parser, reader.call(name, inside, span=None), piece)
    if form == "matrix" and kind not in ("", "F"):
        raise reader.error("of a matrix only the Frobenius norm can be read: write `\\|A\\|_F`", piece)
    if lower is None or kind in ("2", "F"):
        node = reader.call("norm", inside, span=None)
    else:
        node = _p_norm(parser, inside, lower)
    return scripts.apply(parser, node, piece.without(lower))


def _p_norm(parser: Parser, inside: Node, lower: Piece) -> Node:
    reader = parser.reader
    order, sizes = parser.read(lower.content, lower), reader.call("abs", inside, span=None)
    if order in (tree.ONE, tree.Name("inf")):
        return reader.call("sum" if order == tree.ONE else "max", sizes, span=None)
    if reader.form(order) != "scalar" or order == tree.ZERO:
        raise reader.error("this norm cannot be read; write it out as a sum", lower)
    total = reader.call("sum", tree.Binary("^", sizes, order), span=None)
    return tree.Binary("^", total, tree.Binary("/", tree.ONE, order))
