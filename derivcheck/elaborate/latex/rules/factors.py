"""One factor: a number, a name, something in brackets, a fraction, or an operator with its operand."""

from __future__ import annotations

import re
from itertools import takewhile

from derivcheck.elaborate.latex import products
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at
from derivcheck.elaborate.latex.rules import (
    arrays,
    atoms,
    binders,
    calls,
    conditions,
    derivatives,
    distributions,
    optima,
    points,
    probability,
    scripts,
)
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import cells_of
from derivcheck.syntax.latex.nodes import Fence
from derivcheck.syntax.latex.parser import ABS, NORM
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has, rows_of, spelled
from derivcheck.syntax.plain.tokens import MAX_DIGITS
from derivcheck.syntax.tree import Node


def cursor_on(context: Context, row: Pieces, around: Piece) -> Cursor:
    """At the start of a row that has no Choice left. If it is empty, errors point at `around`."""
    return Cursor(context, row, around, _factor)


def _factor(cursor: Cursor) -> Node:
    start = cursor.at
    node = _operand(cursor)
    while cursor.sees(["!"]):
        mark = cursor.take()
        if cursor.sees(["!"]):
            raise cursor.context.unsupported("a double factorial cannot be read; write it as a product", mark)
        node = cursor.context.call("factorial", node, span=cursor.context.span(*cursor.since(start)))
        node = scripts.apply(cursor, node, mark, cursor.pieces[start].start)
    # A bar after an operator's operand is for the operator.
    while cursor.sees(["|"]) and not (cursor.in_argument or cursor.in_derivative):
        node = points.evaluated(cursor, node, start, cursor.take())
    return node


def _operand(cursor: Cursor) -> Node:
    context, start = cursor.context, cursor.at
    piece = cursor.take()
    if optima.starts(context, piece):
        return optima.optimum(cursor, piece)
    if node := distributions.read(cursor, start) or probability.read(cursor, piece):
        return node if node.span else node.placed(context.span(*cursor.since(start)))
    if node := derivatives.inline(cursor, piece) or derivatives.differential(cursor, piece):
        return node
    if node := calls.reciprocal(cursor, piece):
        return node
    if found := name_at(context, cursor.pieces, start):
        if found.name == "Sigma" and not context.knows("Sigma") and binders.binds_ahead(cursor, piece):
            return binders.reduction(cursor, "sum", piece)
        cursor.at = start + found.length
        return atoms.named(cursor, found.name, found.last.but(start=piece.start))
    if piece.is_digit or piece.symbol == ".":
        return _number(cursor, piece)
    for read in (binders.big_operator, derivatives.operator, atoms.special):
        if node := read(cursor, piece):
            return node.placed(context.span(*cursor.since(start)))
    if piece.accents:
        raise context.unsupported("an accent belongs on a name; give this symbol one under `latex:`", piece)
    if isinstance(piece, Fence):
        return _fenced(cursor, piece)
    return scripts.apply(cursor, _construct(cursor, piece), piece)


def _construct(cursor: Cursor, piece: Piece) -> Node:
    context = cursor.context
    if piece.is_environment(symbols.CASES):
        return conditions.cases(cursor, piece)
    if piece.is_environment(symbols.MATRICES | symbols.GRIDS) or _is_column(cursor, piece):
        node = arrays.matrix(cursor, piece)
        return context.call("det", node, span=None) if piece.text == "vmatrix" else node
    if piece.symbol == r"\frac" and (derivative := derivatives.fraction(cursor, piece)):
        return derivative
    if piece.symbol in (r"\infty", "?"):
        return tree.Hole() if piece.symbol == "?" else tree.Name("inf")
    if piece.symbol not in (r"\frac", r"\binom", r"\sqrt"):
        raise context.unreadable(piece)
    first, *others = (cursor.read(part, piece) for part in piece.parts)
    if piece.symbol == r"\frac":
        return tree.Binary("/", first, *others)
    if piece.symbol == r"\sqrt" and others:
        return _root(cursor, first, others[0])
    return context.call("sqrt" if piece.symbol == r"\sqrt" else "binomial", first, *others, span=None)


def _is_column(cursor: Cursor, piece: Piece) -> bool:
    """An alignment without `&` that fills a pair of square brackets."""
    fills = cursor.around.is_fence("[]") and len(cursor.pieces) == 1
    rows = rows_of(piece) if fills and piece.is_environment(symbols.ALIGNMENTS) else []
    broken = any(row[1:] and has((row[0], row[-1]), symbols.OPERATORS) for row in rows)
    return len(rows) > 1 and not broken and not has(piece.content, ["&"])


def _is_alone(cursor: Cursor) -> bool:
    """Whether the brackets just read cannot be the arguments of a name before them."""
    before = cursor.pieces[cursor.at - 2] if cursor.at > 1 else None
    return before is None or not (before.is_letter or before.kind == "word" or before.symbol == r"\frac")


def _root(cursor: Cursor, radicand: Node, degree: Node) -> Node:
    """An odd root of a negative number is negative, though its fractional power does not exist."""
    exponent = tree.Binary("/", tree.ONE, degree)
    if not (isinstance(degree, tree.Number) and degree.digits[-1] in "13579" and degree.digits.isdecimal()):
        return tree.Binary("^", radicand, exponent)
    sign, size = (cursor.context.call(name, radicand, span=None) for name in ("sign", "abs"))
    return tree.Binary("*", sign, tree.Binary("^", size, exponent))


def _number(cursor: Cursor, first: Piece) -> Node:
    context, start = cursor.context, cursor.at - 1
    if first.symbol == "1" and (node := atoms.indicator(cursor, first)):
        return node
    last = first
    while not last.scripts and (piece := cursor.peek()):
        after = cursor.peek(1)
        if not (piece.is_digit or piece.symbol == "." and after is not None and after.is_digit):
            break
        if last is first and products.is_bold_one(first) and products.is_bold_one(piece):
            break
        if piece.gap >= Gap.NARROW or piece.font != first.font:
            raise context.ambiguous(
                "two numbers stand side by side; join them, or write `\\cdot`", last, piece
            )
        last = cursor.take()
    written = cursor.since(start)
    digits = "".join(piece.text for piece in written)
    if digits.count(".") > 1 or digits == "." or len(digits) > MAX_DIGITS or any(p.accents for p in written):
        raise context.unsupported("this is no number; write digits with one point at most", *written)
    if digits in ("0", "1") and (lower := last.script("_")):
        cells = cells_of(lower.content, ",", r"\times")
        if len(lower.content) == 2 and lower.content[0] == lower.content[1] and lower.content[0].is_letter:
            cells = [lower.content[:1]] * 2
        sizes = scripts.indices(cursor, cells, lower)
        rest = last.without(lower)
        return scripts.apply(
            cursor, context.call("ones" if digits == "1" else "zeros", *sizes, span=None), rest
        )
    is_term = cursor.peek() is None or cursor.sees(symbols.SIGNS)
    may_be_ones = digits == "1" and (first.font or cursor.around.symbol != r"\frac")
    if is_term and [each.text for each in last.scripts] == ["'"] and not may_be_ones:
        return tree.ZERO  # the derivative of a constant
    alone = cursor.pieces == (first,) and cursor.around.symbol != r"\frac"
    if alone and products.is_bold_one(first) and context.otherwise("ones", first):
        return scripts.apply(cursor, products.ones(context, first), first)
    _refuse_mixed_number(cursor, last)
    _refuse_exponent(cursor, last)
    return scripts.apply(cursor, tree.Number(digits), last, first.start)


def _refuse_mixed_number(cursor: Cursor, last: Piece) -> None:
    piece = cursor.peek()
    if last.scripts or piece is None or piece.symbol != r"\frac":
        return
    if all(spelled(part).isdecimal() for part in piece.parts):
        raise cursor.context.ambiguous("this may be a sum or a product; write `+` or `\\cdot`", last, piece)


def _refuse_exponent(cursor: Cursor, last: Piece) -> None:
    ahead = cursor.pieces[cursor.at : cursor.at + 3]
    touching = takewhile(lambda piece: piece.gap == Gap.NONE, ahead)
    if not last.scripts and re.match(r"e[+-]?\d", spelled(list(touching))) and not cursor.context.knows("e"):
        raise cursor.context.ambiguous(
            "this may be a power of ten; write it as in `2 \\cdot 10^{-3}`", last, *ahead
        )


def _fenced(cursor: Cursor, piece: Piece) -> Node:
    context, content = cursor.context, piece.content
    if piece.is_fence(ABS, NORM):
        return _size(cursor, piece)
    if piece.gap >= Gap.WORD and cursor.at == len(cursor.pieces) > 1 and _is_numeral(piece):
        raise context.ambiguous("this may be a factor or a number of the equation; use `\\tag`", piece)
    if comprehension := binders.comprehension(cursor, piece):
        return comprehension
    if piece.is_fence("()", "[]", r"\llbracket\rrbracket") and has(content, symbols.CONDITION_SIGNS):
        node = context.call("ind", conditions.condition(cursor, content, piece), span=None)
        return scripts.apply(cursor, node, piece)
    cells = arrays.spaced_cells(context, content) if piece.text == "[]" else cells_of(content, ",")
    if piece.is_fence("[]", "()") and has(content, [";"]) and _is_alone(cursor) and not has(content, [","]):
        return scripts.apply(cursor, arrays.vector(cursor, cells_of(content, ";"), piece), piece)
    if piece.is_fence(r"\langle\rangle") and len(cells) == 2:
        return _inner_product(cursor, *(cursor.read(cell, piece) for cell in cells), fence=piece)
    if not piece.is_fence("()", "[]", r"\{\}") or piece.is_fence(r"\{\}") and cells[1:]:
        raise context.unsupported("these brackets cannot be read; use `(…)` or `[…]`", piece)
    node = arrays.row(cursor, cells, piece) if cells[1:] else cursor.read(content, piece)
    lower, is_scalar = piece.script("_"), piece.scripts and context.form(node) == "scalar"
    if is_scalar and [spelled(script.content) for script in piece.scripts[:1]] == ["+"]:
        node, piece = context.call("max", tree.ZERO, node, span=None), piece.without(piece.scripts[0])
    elif lower and (piece.text == "[]" and is_scalar or has(lower.content, ["="])):
        return points.evaluated(cursor, node, cursor.at - 1, piece)
    node = scripts.apply(cursor, node, piece)
    if isinstance(node, tree.Transpose) and isinstance(node.operand, tree.Transpose) and cells[1:]:
        return node.operand.operand.placed(node.span)
    return node


def _is_numeral(fence: Piece) -> bool:
    return fence.is_fence("()") and not fence.scripts and spelled(fence.content).isdecimal()


def _inner_product(cursor: Cursor, *pair: Node, fence: Piece) -> Node:
    context, lower = cursor.context, fence.script("_")
    if not all(context.form(node) == "matrix" for node in pair):
        return scripts.apply(cursor, context.call("dot", *pair, span=None), fence)
    rest = fence.without(lower) if lower and spelled(lower.content) == "F" else fence
    return scripts.apply(cursor, context.call("sum", tree.Binary("*", *pair), span=None), rest)


def _size(cursor: Cursor, piece: Piece) -> Node:
    context = cursor.context
    if piece.text == ABS and (count := conditions.count(cursor, piece)):
        return scripts.apply(cursor, count, piece)
    inside = cursor.read(piece.content, piece)
    form, lower = context.form(inside), piece.script("_")
    kind = spelled(lower.content) if lower else ""
    kind = "F" if kind.lower() in ("fro", "frob") else kind
    vector = form in ("column", "row")
    if piece.text == ABS and not (vector and lower):
        name = "det" if form == "matrix" else "norm" if vector and not context.otherwise("bars") else "abs"
        return scripts.apply(cursor, context.call(name, inside, span=None), piece)
    if form == "matrix" and kind not in ("", "F"):
        raise context.unsupported("of a matrix only the Frobenius norm can be read: write `\\|A\\|_F`", piece)
    if lower is None or kind in ("2", "F"):
        node = context.call("norm", inside, span=None)
    else:
        node = _p_norm(cursor, inside, lower)
    return scripts.apply(cursor, node, piece.without(lower))


def _p_norm(cursor: Cursor, inside: Node, lower: Piece) -> Node:
    context = cursor.context
    written = lower.content
    if written and written[0].symbol in ("L", r"\ell") and len(written) + len(written[0].scripts) == 2:
        written = written[1:] or written[0].scripts[0].content
    order, sizes = cursor.read(written, lower), context.call("abs", inside, span=None)
    if order == tree.Number("2"):
        return context.call("norm", inside, span=None)
    if (context.form(inside), context.form(order)) == ("column", "matrix"):
        square = context.call("dot", inside, tree.Binary("@", order, inside), span=None)
        return context.call("sqrt", square, span=None)
    if order in (tree.ONE, tree.Name("inf")):
        return context.call("sum" if order == tree.ONE else "max", sizes, span=None)
    if context.form(order) != "scalar" or order == tree.ZERO:
        raise context.unsupported("this norm cannot be read; write it out as a sum", lower)
    total = context.call("sum", tree.Binary("^", sizes, order), span=None)
    return tree.Binary("^", total, tree.Binary("/", tree.ONE, order))
