"""Derivatives: as fractions, and as operators before what they apply to."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import whole_name
from derivcheck.elaborate.latex.products import Item
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.nodes import Command, Fence
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at
from derivcheck.syntax.tree import Node

_PARTIAL, _NABLA = r"\partial", r"\nabla"
_MARKS = (_PARTIAL, "d")


def starts(piece: Piece) -> bool:
    """Whether it is an operator that waits for its operand."""
    if piece.symbol == r"\frac":
        return len(piece.content) == 1 and piece.content[0].symbol in _MARKS
    return piece.symbol in (_PARTIAL, _NABLA)


def fraction(cursor: Cursor, piece: Piece) -> Node | None:
    """None if it is an ordinary fraction."""
    variables = _variables(cursor, piece)
    if variables is None:
        return None
    return _differentiated(cursor.context, _numerator(cursor, piece, variables), variables, piece)


def _numerator(cursor: Cursor, piece: Piece, variables: Sequence[Node]) -> Node:
    """In `\\frac{df}{dx}(x)` the brackets hold the arguments of a name that stands bare above the bar."""
    context, above = cursor.context, piece.content[1:]
    bare, listed = whole_name(context, above), _listed_names(cursor, piece)
    if bare is None or not context.is_kind(bare.name, "function"):
        restates = bare and listed and listed <= context.vocabulary.mentions(bare.name)
        cursor.at += bool(restates) and not context.otherwise("restated", piece)
        return cursor.read(above, piece)
    body = cursor.read((*above, cursor.take()) if listed else above, piece)
    if not _depends(context, body, variables):
        raise context.unsupported(
            f"write `{bare.name}` above the bar with the arguments that it has here", piece
        )
    return body


def _listed_names(cursor: Cursor, piece: Piece) -> set[str]:
    """The names and numbers in the brackets right after a fraction, if they hold nothing else."""
    fence = cursor.peek()
    if fence is None or cursor.pieces[cursor.at - 1] != piece or not fence.is_fence("()"):
        return set()
    if piece.scripts or fence.scripts:
        return set()
    names = set()
    for cell in split_at(fence.content, ",", ";"):
        found = whole_name(cursor.context, cell)
        if found and not found.last.scripts:
            names.add(found.name)
        elif spelled(cell).isdecimal():
            names.add(spelled(cell))
        else:
            return set()
    return names


def inline(cursor: Cursor, first: Piece) -> Node | None:
    """`\\partial f / \\partial x`, where each side is one symbol or one bracket."""
    if first.symbol not in _MARKS or first.symbol == "d" and cursor.context.knows("d") and not first.font:
        return None
    written = cursor.pieces[cursor.at - 1 : cursor.at + 4]
    if len(written) < 5 or spelled(written[2:4]) != "/" + first.text or first.scripts:
        return None
    piece = Command(r"\frac", first.start, written[-1].end, parts=(written[:2], written[3:]))
    node = fraction(cursor, piece)
    cursor.at += 4 * (node is not None)
    return node


def operator(cursor: Cursor, piece: Piece) -> Node | None:
    context, lower = cursor.context, piece.script("_")
    if not starts(piece):
        return None
    if piece.symbol == r"\frac":
        variables = _variables(cursor, piece)
        if variables is None:
            return None
        if piece.scripts:
            raise context.unsupported("put the script on the whole derivative, in brackets", piece)
    elif lower:
        variables = [cursor.read(lower.content, lower)] * _order(context, piece)
    elif piece.symbol == _PARTIAL:
        raise context.unreadable(piece)
    else:
        return _bare_gradient(cursor, piece)
    if piece.symbol == _NABLA:
        return _gradient(cursor, piece, variables[0])
    return _differentiated(context, _operand(cursor, variables, False), variables, piece)


def _order(context: Context, mark: Piece) -> int:
    upper = mark.script("^")
    digits = spelled(upper.content) if upper else "1"
    if digits not in tuple("123456789") or len(mark.scripts) > bool(upper) + bool(mark.script("_")):
        raise context.unsupported("write the order of a derivative as a digit", mark)
    return int(digits)


def _variables(cursor: Cursor, piece: Piece) -> list[Node] | None:
    """The variables below the bar, from the left, each as often as its power says."""
    context, (above, below) = cursor.context, piece.parts
    marks = [part[0].symbol if part and not part[0].script("_") else "" for part in (above, below)]
    if marks[0] not in _MARKS or marks[1] not in _MARKS or below[0].scripts or not below[1:]:
        return None
    cuts = [at for at, part in enumerate(below) if part.symbol == marks[1] and not part.scripts]
    groups = [below[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(below)], strict=True)]
    if marks == ["d", "d"] and context.knows("d"):
        arithmetic = has(above[1:2], symbols.OPERATORS)
        if arithmetic or not all(_is_variable(context, group) for group in groups):
            return None
    order = _order(context, above[0])
    variables: list[Node] = []
    for group in groups:
        variable = cursor.read(group, piece)
        match variable:
            case tree.Binary("^", base, tree.Number(digit)) if order > 1 and digit in tuple("23456789"):
                variables += [base] * int(digit)
            case _:
                variables.append(variable)
    if len(variables) != order:
        raise context.unsupported("the orders above and below the bar differ; make them agree", piece)
    return variables


def _is_variable(context: Context, pieces: Pieces) -> bool:
    found = whole_name(context, pieces)
    return found is not None and not context.is_kind(found.name, "integer")


def _differentiated(context: Context, body: Node, variables: Sequence[Node], piece: Piece) -> Node:
    span = context.span(piece) if piece.content[1:] else None
    plain = [variable.operand if isinstance(variable, tree.Transpose) else variable for variable in variables]
    _refuse_value_at_point(context, body, plain, piece)
    if len(plain) == 2 and plain[0] == plain[1] and context.form(plain[0]) == "column":
        return context.call("hessian", body, plain[0], span=span)
    for variable, written in zip(reversed(plain), reversed(variables), strict=True):
        if variable is written:
            body = context.call("diff", body, variable, span=span)
        elif context.form(body) == "scalar":
            body = _by_transpose(context, body, variable)
        elif context.form(variable) == "column" and context.vocabulary.layout != "denominator":
            body = context.call("jacobian", body, variable, span=span)
        else:
            raise context.unsupported(
                "a derivative by this transpose cannot be read; transpose the result", piece
            )
    return body


def _by_transpose(context: Context, body: Node, variable: Node) -> Node:
    """By `x^T`, a scalar's derivative is a row. In the numerator layout authors also mean a column."""
    gradient = context.call("grad", body, variable, span=None)
    untransposed = context.vocabulary.layout == "numerator" and context.otherwise("by transpose")
    return gradient if untransposed else tree.Transpose(gradient)


def _refuse_value_at_point(context: Context, body: Node, variables: Sequence[Node], piece: Piece) -> None:
    """`\\nabla_w J(w_0)` is a derivative at a point, and not the zero that it literally is."""
    if not (isinstance(body, tree.Call) and isinstance(body.function, tree.Name)):
        return
    meaning = context.meaning(body.function.id)
    for name, argument in zip(meaning.arguments if meaning else (), body.args, strict=False):
        if tree.Name(name) in variables and not _depends(context, argument, [tree.Name(name)]):
            message = f"this is a derivative at a point: differentiate by the argument, not by `{name}`"
            raise context.unsupported(message, piece)


def _depends(context: Context, node: Node, variables: Sequence[Node]) -> bool:
    own = name_set(node)
    reached = own.union(*(context.vocabulary.mentions(name) for name in own))
    return any(reached & name_set(variable) for variable in variables)


def _operand(cursor: Cursor, variables: Sequence[Node], gradient: bool) -> Node:
    """The rest of the product, up to the next derivative. After a bracket or a dot it may end sooner."""
    context, start = cursor.context, cursor.at

    def stop(so_far: Sequence[Item]) -> bool:
        joiner, at = cursor.upcoming()
        following = cursor.pieces[at : at + 1]
        nodes = [item.node for item in so_far if item.node]
        if not following or joiner == "/" or not any(_depends(context, node, variables) for node in nodes):
            return False
        if starts(following[0]) or following[0].symbol == r"\frac" and _variables(cursor, following[0]):
            return True
        first = so_far[0].pieces[0]
        closed = len(so_far) == 1 and first.is_fence("()", "[]", r"\{\}") and not first.scripts
        complete = gradient and context.form(cursor.multiplied(so_far)) == "scalar"
        open_question = joiner or complete or closed and not isinstance(following[0], Fence)
        return bool(open_question) and context.otherwise("derivative", cursor.since(start), following)

    return cursor.operand(stop)


def _gradient(cursor: Cursor, piece: Piece, variable: Node) -> Node:
    body = _transposed_call(cursor) or _operand(cursor, [variable], True)
    return _as_gradient(cursor.context, body, variable, piece)


def _transposed_call(cursor: Cursor) -> Node | None:
    """The next factor, if it is a transposed scalar: in `\\nabla f(x)^T d` the gradient is transposed."""
    start = cursor.at
    node = cursor.operand(lambda _: True)
    if isinstance(node, tree.Transpose) and cursor.context.form(node) == "scalar":
        return node
    cursor.at = start
    return None


def _as_gradient(context: Context, body: Node, variable: Node, piece: Piece) -> Node:
    if isinstance(body, tree.Transpose) and context.form(body) == "scalar":
        return tree.Transpose(_as_gradient(context, body.operand, variable, piece))
    order = _order(context, piece)
    if isinstance(body, tree.Call) and (body.function, body.args[1:]) == (tree.Name("grad"), (variable,)):
        body, order = body.args[0], order + 1
    if order > 2:
        raise context.unsupported("a gradient of this order cannot be read; take its entries", piece)
    _refuse_value_at_point(context, body, [variable], piece)
    return context.call("grad" if order == 1 else "hessian", body, variable, span=None)


def _bare_gradient(cursor: Cursor, piece: Piece) -> Node:
    """`\\nabla f(x)` is by the function's one argument."""
    body = cursor.operand(lambda _: True)
    match body.operand if isinstance(body, tree.Transpose) else body:
        case tree.Call(tree.Name(name), (argument,)) if cursor.context.is_kind(name, "function"):
            return _as_gradient(cursor.context, body, argument, piece)
        case tree.Call(tree.Name("grad"), (_, variable)):
            return _as_gradient(cursor.context, body, variable, piece)
    raise cursor.context.ambiguous("say what this gradient is by, as in `\\nabla_x`", piece)
