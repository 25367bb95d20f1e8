"""Which product two neighbours make, going by their shapes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from derivcheck.elaborate.latex import chains
from derivcheck.elaborate.latex.context import Context
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces
from derivcheck.syntax.tree import Node
from derivcheck.text import Span

_PLAIN = ("", ".", r"\cdot", r"\times")


class Item(NamedTuple):
    """A term, factor or entry, with the sign or operator before it. Dots have no node."""

    operator: str
    node: Node | None
    pieces: Pieces


def node_of(context: Context, item: Item) -> Node:
    if item.node is None:
        raise context.unreadable(item.pieces[-1])
    return item.node


def added(context: Context, terms: Sequence[Item]) -> Node:
    node = node_of(context, terms[0])
    for term in terms[1:]:
        span = context.span(*terms[0].pieces, *term.pieces)
        node = tree.Binary(term.operator, node, node_of(context, term), span=span)
        if _adds_bias(context, node):
            node = context.call("broadcast", node, span=span)
        else:
            node = _keeping_axes(context, node)
    return node


def _keeping_axes(context: Context, node: tree.Binary) -> Node:
    """What a defined function makes of each row of a matrix, such as its sum, stands for the whole row."""
    for vector, other in ((node.left, node.right), (node.right, node.left)):
        match vector:
            case tree.Call(tree.Name(name), (matrix,)) if (own := context.meaning(name)) and own.arguments:
                forms = [context.form(each) for each in (vector, matrix, other)]
                if forms[0] in ("column", "row") and forms[1:] == ["matrix", "matrix"]:
                    return context.call("broadcast", node, span=node.span)
    return node


def _adds_bias(context: Context, node: tree.Binary) -> bool:
    """`XW + b` has the row b in each row, and `WX + b` the column b in each column."""
    product, bias = node.left, node.right.operand if isinstance(node.right, tree.Transpose) else node.right
    while isinstance(product, tree.Binary) and product.op == "+":
        product = product.right
    name = bias.function if isinstance(bias, tree.Call) else bias
    if isinstance(product, tree.Call) and product.function == tree.Name("broadcast") and node.op == "+":
        return isinstance(bias, tree.Name) and context.form(bias) == "row"
    if not (isinstance(product, tree.Binary) and product.op == "@" and node.op == "+"):
        return False
    if not (isinstance(name, tree.Name) and context.is_kind(name.id, "value")):
        return False
    is_vector = context.form(bias) in ("column", "row")
    return is_vector and context.form(product.left) == context.form(product.right) == "matrix"


def multiplied(context: Context, factors: Sequence[Item]) -> Node:
    if context.vocabulary.layout == chains.SCHEMATIC:
        factors = _chained(context, list(factors))
    left, at = factors[0], 1
    while at < len(factors):
        end = next((n for n in range(at + 1, len(factors)) if factors[n].operator), len(factors))
        right = factors[at]
        if end > at + 1 and _takes_run(context, left, factors[at:end]):
            pieces = tuple(piece for factor in factors[at:end] for piece in factor.pieces)
            right, at = Item(right.operator, multiplied(context, factors[at:end]), pieces), end - 1
        pieces = (*left.pieces, *right.pieces)
        left, at = Item(left.operator, _product(context, left, right, context.span(*pieces)), pieces), at + 1
    return node_of(context, left)


def _chained(context: Context, factors: list[Item]) -> list[Item]:
    """With each chain rule as one factor. Only numbers may stand before it."""
    for at, first in enumerate(factors[:-1]):
        if first.operator not in _PLAIN:
            break
        run = list(takewhile(lambda each: each.operator in _PLAIN, factors[at:]))
        nodes = [node_of(context, each) for each in run]
        if length := chains.reach(context, nodes):
            pieces = tuple(piece for each in run[:length] for piece in each.pieces)
            node = chains.contracted(context, nodes[:length]).placed(context.span(*pieces))
            chained = Item(first.operator, node, pieces)
            return _chained(context, [*factors[:at], chained, *factors[at + length :]])
        if context.form(nodes[0]) != "scalar":
            break
    return factors


def _takes_run(context: Context, left: Item, run: Sequence[Item]) -> bool:
    """Whether an operator's right side is all the factors that touch, or only the first of them."""
    operator = run[0].operator
    question = tuple(factor.pieces for factor in run)
    if operator == "/":
        is_mean = left.node == tree.ONE and run[1].pieces[0].symbol == r"\sum" and run[1].pieces[0].gap
        return not (is_mean or context.otherwise("divisor", question))
    if not operator:
        return False
    own, first, *others = (context.form(node_of(context, factor)) for factor in (left, *run))
    if own == "scalar" or all(form == "scalar" for form in others):
        return False
    if operator in symbols.TIMES:
        return own == "column" and first in ("matrix", "scalar")
    return own != first or not context.otherwise("entrywise", question)


def is_bold_one(piece: Piece) -> bool:
    return piece.symbol == "1" and piece.font in ("bold", "blackboard")


def ones(context: Context, piece: Piece) -> Node:
    """Each declared size gives a reading, so the shapes around it choose."""
    for size in context.vocabulary.sizes:
        if not context.otherwise("size", piece, size):
            return context.call("ones", tree.Name(size), span=context.span(piece))
    raise context.ambiguous("give these ones their size, as in `\\mathbf{1}_n`", piece)


def _lacks_size(item: Item) -> bool:
    """A bold or transposed 1 with no size written on it. In a sum it is a scalar, which broadcasts."""
    is_bold = item.node == tree.ONE and is_bold_one(item.pieces[0])
    return len(item.pieces) == 1 and (is_bold or item.node == tree.Transpose(tree.ONE))


def _sized(context: Context, item: Item) -> Item:
    if not _lacks_size(item):
        return item
    column = ones(context, item.pieces[0])
    return item._replace(node=column if item.node == tree.ONE else tree.Transpose(column))


def _product(context: Context, before: Item, after: Item, span: Span) -> Node:
    left, right, operator = node_of(context, before), node_of(context, after), after.operator
    if operator in ("/", r"\oslash"):
        return tree.Binary("/", left, right, span=span)
    if operator in symbols.ENTRYWISE:
        left, right = chains.diagonal(context, left, right), chains.diagonal(context, right, left)
        product = tree.Binary("*", left, right, span=span)
        if context.vocabulary.layout == chains.SCHEMATIC and _scales_rows(context, left, right):
            return context.call("broadcast", product, span=span)
        return _keeping_axes(context, product)
    if _lacks_size(before) or _lacks_size(after):
        return _with_ones(context, before, after, span)
    first = context.form(left)
    if first == "matrix" and right == tree.ZERO and after.pieces[0].font == "bold":
        return right  # whatever its shape
    if operator in (r"\cdot", ".", r"\times", r"\otimes") and _goes_by_entry(context, left, right, after):
        return tree.Binary("*", left, right, span=span)
    if operator == r"\otimes" and (first, context.form(right)) != ("column", "row"):
        if (first, context.form(right)) != ("column", "column"):
            raise context.unsupported(
                "`\\otimes` is read only as the outer product of two columns", *after.pieces
            )
        return tree.Binary("@", left, tree.Transpose(right), span=span)
    second = "scalar" if first == "scalar" else context.form(right)
    if second == "scalar":
        return tree.Binary("*", left, right, span=span)
    if first is second is None and not any(isinstance(side, tree.Transpose) for side in (left, right)):
        return tree.Binary("×", left, right, span=span)
    if operator in (r"\cdot", ".") and first == second != "matrix" and first is not None:
        return context.call("dot", left, right, span=span)
    if operator == "*" and first == second and (first != "matrix" or context.otherwise("star")):
        return tree.Binary("*", left, right, span=span)
    return tree.Binary("@", left, right, span=span)


def _scales_rows(context: Context, *factors: Node) -> bool:
    """A named row, entry by entry with a matrix."""
    forms = [context.form(each) for each in factors]
    return "matrix" in forms and any(
        form == "row" and isinstance(each, tree.Name) for each, form in zip(factors, forms, strict=True)
    )


def _goes_by_entry(context: Context, left: Node, right: Node, after: Item) -> bool:
    """A dot or a cross may beside an array `f'(z)`, and must where two matrices have no other product."""
    form = context.form(left)
    if form in ("scalar", None) or form != context.form(right):
        return False
    if any(isinstance(side, tree.Call) and isinstance(side.function, tree.Prime) for side in (left, right)):
        return not context.otherwise("slope", after.pieces)
    if form != "matrix" or after.operator == r"\otimes":
        return False
    return not context.fits(tree.Binary("@", left, right)) and context.fits(tree.Binary("*", left, right))


def _with_ones(context: Context, before: Item, after: Item, span: Span) -> Node:
    left, right = node_of(context, before), node_of(context, after)
    if left == tree.Transpose(tree.ONE) and context.form(right) == "column":
        return context.call("sum", right, span=span)
    if right == tree.ONE and context.form(left) == "row":
        return context.call("sum", left, span=span)
    return _product(context, _sized(context, before), _sized(context, after), span)
