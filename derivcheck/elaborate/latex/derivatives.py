"""Derivatives: as fractions, and as operators before what they apply to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.reader import Reader, name_set
from derivcheck.elaborate.latex.spelling import whole_name
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at
from derivcheck.syntax.tree import Node

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser

_PARTIAL, _NABLA = r"\partial", r"\nabla"
_MARKS = (_PARTIAL, "d")


def starts(piece: Piece) -> bool:
    """Whether it is an operator that waits for its operand."""
    if piece.symbol == r"\frac":
        return len(piece.content) == 1 and piece.content[0].symbol in _MARKS
    return piece.symbol in (_PARTIAL, _NABLA)


def fraction(parser: Parser, piece: Piece) -> Node | None:
    """None if it is an ordinary fraction."""
    variables = _variables(parser, piece)
    if variables is None:
        return None
    return _differentiated(parser.reader, _numerator(parser, piece, variables), variables, piece)


def _numerator(parser: Parser, piece: Piece, variables: Sequence[Node]) -> Node:
    """In `\\frac{df}{dx}(x)` the brackets hold the arguments of a name that stands bare above the bar."""
    reader, above = parser.reader, piece.content[1:]
    bare, listed = whole_name(reader, above), _listed_names(parser, piece)
    if bare is None or not reader.is_kind(bare.name, "function"):
        restates = bare and listed and listed <= reader.vocabulary.mentions(bare.name)
        parser.at += bool(restates) and not reader.otherwise("restated", piece)
        return parser.read(above, piece)
    body = parser.read((*above, parser.take()) if listed else above, piece)
    if not _depends(reader, body, variables):
        raise reader.error(f"write `{bare.name}` above the bar with the arguments that it has here", piece)
    return body


def _listed_names(parser: Parser, piece: Piece) -> set[str]:
    """The names and numbers in the brackets right after a fraction, if they hold nothing else."""
    fence = parser.peek()
    if fence is None or parser.pieces[parser.at - 1] != piece or not fence.is_fence("()"):
        return set()
    if piece.scripts or fence.scripts:
        return set()
    names = set()
    for cell in split_at(fence.content, ",", ";"):
        found = whole_name(parser.reader, cell)
        if found and not found.last.scripts:
            names.add(found.name)
        elif spelled(cell).isdecimal():
            names.add(spelled(cell))
        else:
            return set()
    return names


def inline(parser: Parser, first: Piece) -> Node | None:
    """`\\partial f / \\partial x`, where each side is one symbol or one bracket."""
    written = parser.pieces[parser.at - 1 : parser.at + 4]
    if first.symbol not in _MARKS or first.symbol == "d" and parser.reader.knows("d") and not first.font:
        return None
    if len(written) < 5 or spelled(written[2:4]) != "/" + first.text or first.scripts:
        return None
    piece = Piece(r"\frac", first.start, written[-1].end, parts=(written[:2], written[3:]))
    node = fraction(parser, piece)
    parser.at += 4 * (node is not None)
    return node


def operator(parser: Parser, piece: Piece) -> Node | None:
    reader, lower = parser.reader, piece.script("_")
    if not starts(piece):
        return None
    if piece.symbol == r"\frac":
        variables = _variables(parser, piece)
        if variables is None:
            return None
        if piece.scripts:
            raise reader.error("put the script on the whole derivative, in brackets", piece)
    elif lower:
        variables = [parser.read(lower.content, lower)] * _order(reader, piece)
    elif piece.symbol == _PARTIAL:
        raise reader.unreadable(piece)
    else:
        return _bare_gradient(parser, piece)
    if piece.symbol == _NABLA:
        return _gradient(parser, piece, variables[0])
    return _differentiated(reader, _operand(parser, variables, False), variables, piece)


def _order(reader: Reader, mark: Piece) -> int:
    upper = mark.script("^")
    digits = spelled(upper.content) if upper else "1"
    if digits not in tuple("123456789") or len(mark.scripts) > bool(upper) + bool(mark.script("_")):
        raise reader.error("write the order of a derivative as a digit", mark)
    return int(digits)


def _variables(parser: Parser, piece: Piece) -> list[Node] | None:
    """The variables below the bar, from the left, each as often as its power says."""
    reader, (above, below) = parser.reader, piece.parts
    marks = [part[0].symbol if part and not part[0].script("_") else "" for part in (above, below)]
    if marks[0] not in _MARKS or marks[1] not in _MARKS or below[0].scripts or not below[1:]:
        return None
    cuts = [at for at, part in enumerate(below) if part.symbol == marks[1] and not part.scripts]
    groups = [below[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(below)], strict=True)]
    if marks == ["d", "d"] and reader.knows("d"):
        arithmetic = has(above[1:2], symbols.OPERATORS)
        if arithmetic or not all(_is_variable(reader, group) for group in groups):
            return None
    order = _order(reader, above[0])
    variables: list[Node] = []
    for group in groups:
        variable = parser.read(group, piece)
        match variable:
            case tree.Binary("^", base, tree.Number(digit)) if order > 1 and digit in tuple("23456789"):
                variables += [base] * int(digit)
            case _:
                variables.append(variable)
    if len(variables) != order:
        raise reader.error("the orders above and below the bar differ; make them agree", piece)
    return variables


def _is_variable(reader: Reader, pieces: Pieces) -> bool:
    found = whole_name(reader, pieces)
    return found is not None and not reader.is_kind(found.name, "integer")


def _differentiated(reader: Reader, body: Node, variables: Sequence[Node], piece: Piece) -> Node:
    span = reader.span(piece) if piece.content[1:] else None
    plain = [variable.operand if isinstance(variable, tree.Transpose) else variable for variable in variables]
    _refuse_value_at_point(reader, body, plain, piece)
    if len(plain) == 2 and plain[0] == plain[1] and reader.form(plain[0]) == "column":
        return reader.call("hessian", body, plain[0], span=span)
    for variable, written in zip(reversed(plain), reversed(variables), strict=True):
        if variable is written:
            body = reader.call("diff", body, variable, span=span)
        elif reader.form(body) == "scalar":
            body = _by_transpose(reader, body, variable)
        elif reader.form(variable) == "column" and reader.vocabulary.layout != "denominator":
            body = reader.call("jacobian", body, variable, span=span)
        else:
            raise reader.error("a derivative by this transpose cannot be read; transpose the result", piece)
    return body


def _by_transpose(reader: Reader, body: Node, variable: Node) -> Node:
    """By `x^T`, a scalar's derivative is a row. In the numerator layout authors also mean a column."""
    gradient = reader.call("grad", body, variable, span=None)
    untransposed = reader.vocabulary.layout == "numerator" and reader.otherwise("by transpose")
    return gradient if untransposed else tree.Transpose(gradient)


def _refuse_value_at_point(reader: Reader, body: Node, variables: Sequence[Node], piece: Piece) -> None:
    """`\\nabla_w J(w_0)` is a derivative at a point, and not the zero that it literally is."""
    if not (isinstance(body, tree.Call) and isinstance(body.function, tree.Name)):
        return
    meaning = reader.meaning(body.function.id)
    for name, argument in zip(meaning.arguments if meaning else (), body.args, strict=False):
        if tree.Name(name) in variables and not _depends(reader, argument, [tree.Name(name)]):
            message = f"this is a derivative at a point: differentiate by the argument, not by `{name}`"
            raise reader.error(message, piece)


def _depends(reader: Reader, node: Node, variables: Sequence[Node]) -> bool:
    own = name_set(node)
    reached = own.union(*(reader.vocabulary.mentions(name) for name in own))
    return any(reached & name_set(variable) for variable in variables)


def _operand(parser: Parser, variables: Sequence[Node], gradient: bool) -> Node:
    """The rest of the product, up to the next derivative. After a bracket or a dot it may end sooner."""
    reader, start = parser.reader, parser.at

    def stop(so_far: Sequence[Item]) -> bool:
        joiner, at = parser.upcoming()
        following = parser.pieces[at : at + 1]
        nodes = [item.node for item in so_far if item.node]
        if not following or joiner == "/" or not any(_depends(reader, node, variables) for node in nodes):
            return False
        if starts(following[0]) or following[0].symbol == r"\frac" and _variables(parser, following[0]):
            return True
        first = so_far[0].pieces[0]
        closed = len(so_far) == 1 and first.is_fence("()", "[]", r"\{\}") and not first.scripts
        complete = gradient and reader.form(parser.multiplied(so_far)) == "scalar"
        open_question = joiner or complete or closed and following[0].kind != "fence"
        return bool(open_question) and reader.otherwise("derivative", parser.since(start), following)

    return parser.operand(stop)


def _gradient(parser: Parser, piece: Piece, variable: Node) -> Node:
    body = _transposed_call(parser) or _operand(parser, [variable], True)
    return _as_gradient(parser.reader, body, variable, piece)


def _transposed_call(parser: Parser) -> Node | None:
    """The next factor, if it is a transposed scalar: in `\\nabla f(x)^T d` the gradient is transposed."""
    start = parser.at
    node = parser.operand(lambda _: True)
    if isinstance(node, tree.Transpose) and parser.reader.form(node) == "scalar":
        return node
    parser.at = start
    return None


def _as_gradient(reader: Reader, body: Node, variable: Node, piece: Piece) -> Node:
    if isinstance(body, tree.Transpose) and reader.form(body) == "scalar":
        return tree.Transpose(_as_gradient(reader, body.operand, variable, piece))
    order = _order(reader, piece)
    if isinstance(body, tree.Call) and (body.function, body.args[1:]) == (tree.Name("grad"), (variable,)):
        body, order = body.args[0], order + 1
    if order > 2:
        raise reader.error("a gradient of this order cannot be read; take its entries", piece)
    _refuse_value_at_point(reader, body, [variable], piece)
    return reader.call("grad" if order == 1 else "hessian", body, variable, span=None)


def _bare_gradient(parser: Parser, piece: Piece) -> Node:
    """`\\nabla f(x)` is by the function's one argument."""
    body = parser.operand(lambda _: True)
    match body.operand if isinstance(body, tree.Transpose) else body:
        case tree.Call(tree.Name(name), (argument,)) if parser.reader.is_kind(name, "function"):
            return _as_gradient(parser.reader, body, argument, piece)
        case tree.Call(tree.Name("grad"), (_, variable)):
            return _as_gradient(parser.reader, body, variable, piece)
    raise parser.reader.error("say what this gradient is by, as in `\\nabla_x`", piece)
