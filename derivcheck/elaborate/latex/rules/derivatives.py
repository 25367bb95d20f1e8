"""Derivatives: as fractions, and as operators before what they apply to."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.diagnostics import ShapeError
from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import whole_name
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.rules import points
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Command, Fence
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning

_PARTIAL, _NABLA = r"\partial", r"\nabla"
_PARAMETERS = ("theta", "w", "beta")
LOOKALIKES = (r"\delta", r"\vartheta")  # letters that are typed for the partial sign
_MARKS = (_PARTIAL, "d", *LOOKALIKES)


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
    if not points.depends(context, body, variables):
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
    """`\\partial f / \\partial x`, where each side is one symbol, one bracket or one call."""
    if (
        first.symbol not in (_PARTIAL, "d")
        or first.symbol == "d"
        and cursor.context.knows("d")
        and not first.font
    ):
        return None
    above = cursor.pieces[cursor.at - 1 : cursor.at + 2]
    above = above if above[2:] and above[2].is_fence("()") else above[:2]
    below = cursor.pieces[cursor.at - 1 + len(above) :][:4]
    if len(below) < 3 or spelled(below[:2]) != "/" + first.text or first.scripts:
        return None
    called = whole_name(cursor.context, below[2:]) or _is_call(cursor.context, below[2:])
    below = below[1 : 4 if called and below[-1].is_fence("()") else 3]
    node = fraction(cursor, Command(r"\frac", first.start, below[-1].end, parts=(above, below)))
    cursor.at += (len(above) + len(below)) * (node is not None)
    return node


def differential(cursor: Cursor, piece: Piece) -> Node | None:
    """`d(XY)` is the change of XY as each variable moves by its own declared differential, such as `dX`."""
    context, operand = cursor.context, cursor.peek()
    if not is_differential(piece, operand) or context.knows("d"):
        return None
    body = cursor.operand(lambda _: True)
    variables = points.real_variables(context, body)
    if missing := [name for name in variables if not context.knows(f"d{name}")]:
        raise context.unsupported(f"declare `d{missing[0]}`, or write a derivative", piece)

    for name in variables:
        if context.form(tree.Name(name)) != context.form(tree.Name(f"d{name}")):
            raise ShapeError(f"`d{name}` must have the shape of `{name}`", context.span(piece))

    def slope(step: Node) -> Node:
        moved = body
        for name in variables:
            point = tree.Binary("+", tree.Name(name), tree.Binary("*", step, tree.Name(f"d{name}")))
            moved = context.call("substitute", moved, tree.Binary("=", tree.Name(name), point), span=None)
        return context.call("diff", moved, step, span=None)

    return points.at_point(context, body, tree.ZERO, slope).placed(
        context.span(piece, cursor.pieces[cursor.at - 1])
    )


def is_differential(piece: Piece, operand: Piece | None) -> bool:
    """Whether it is a `d` before brackets that hold more than an argument, or before a built-in function."""
    if piece.symbol != "d" or piece.scripts or piece.accents or piece.font == "bold" or operand is None:
        return False
    if not operand.is_fence("()"):
        return operand.kind == "word" and operand.text in ("tr", "Tr")
    content = operand.content
    is_power = any(each.text == "^" and not bracketed(each) for part in content for each in part.scripts)
    return (is_power or len(content) > 1) and not has(content, [",", ";", r"\mid"])


def _is_call(context: Context, pieces: Pieces) -> bool:
    found = whole_name(context, pieces[:1])
    return found is not None and context.is_kind(found.name, "function") and len(pieces) == 2


def operator(cursor: Cursor, piece: Piece) -> Node | None:
    if not starts(piece):
        return None
    outer, cursor.in_derivative = cursor.in_derivative, True
    try:
        return _applied(cursor, piece)
    finally:
        cursor.in_derivative = outer


def _applied(cursor: Cursor, piece: Piece) -> Node | None:
    context, lower = cursor.context, piece.script("_")
    if piece.symbol == r"\frac":
        variables = _variables(cursor, piece)
        if variables is None:
            return None
        if piece.scripts:
            raise context.unsupported("put the script on the whole derivative, in brackets", piece)
    elif lower:
        variables = [_output(context, lower.content) or cursor.read(lower.content, lower)] * _order(
            context, piece
        )
    elif piece.symbol == _PARTIAL:
        raise context.unreadable(piece)
    else:
        return _bare_gradient(cursor, piece)
    if piece.symbol == _NABLA:
        return _gradient(cursor, piece, variables[0])
    return _differentiated(context, _operand(cursor, variables, False), variables, piece)


def _output(context: Context, lower: Pieces) -> Node | None:
    r"""In `\nabla_a C`, the activations `a` are those of the last layer."""
    meaning, last = context.meaning("a"), "L_index" if context.knows("L_index") else "L"
    is_layered = (
        spelled(lower) == "a" and meaning and meaning.params == 1 and context.is_kind(last, "integer")
    )
    return tree.Call(tree.Name("a"), (tree.Name(last),), span=context.span(*lower)) if is_layered else None


def _order(context: Context, mark: Piece) -> int:
    upper = mark.script("^")
    digits = spelled(upper.content) if upper else "1"
    if digits not in tuple("123456789") or len(mark.scripts) > bool(upper) + bool(mark.script("_")):
        raise context.unsupported("write the order of a derivative as a digit", mark)
    return int(digits)


def _variables(cursor: Cursor, piece: Piece) -> list[Node] | None:
    """The variables below the bar, from the left, each as often as its power says."""
    context, (above, below) = cursor.context, piece.parts
    below = _with_power_last(below)
    marks = [part[0].symbol if part and not part[0].script("_") else "" for part in (above, below)]
    if marks[0] not in _MARKS or marks[1] not in _MARKS or below[0].scripts or not below[1:]:
        return None
    is_upright = below[0].font == "upright" and (below[1].font != "upright" or below[1].symbol != "d")
    cuts = [
        at
        for at, part in enumerate(below)
        if part.symbol == marks[1] and not part.scripts and (part.font == "upright" or not is_upright)
    ]
    groups = [below[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(below)], strict=True)]
    letter = next((mark for mark in marks if mark in LOOKALIKES), "")
    is_number = Meaning("value") in map(context.meaning, (letter[1:], stem(below[0])))
    if letter and (marks[0] != marks[1] or above[0].scripts or is_number):
        return None
    if marks == ["d", "d"] and context.knows("d") and not is_upright or letter:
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


def _with_power_last(below: Pieces) -> Pieces:
    r"""`\partial^2 x` and `(\partial x)^2` as `\partial x^2`."""
    if not below or [script.text for script in below[0].scripts] != ["^"]:
        return below
    first, *rest = below
    bare = first.content if first.is_fence("()") and not rest else (first.but(scripts=()), *rest)
    if len(bare) != 2 or bare[0].symbol != _PARTIAL:
        return below
    return bare[0], bare[1].but(scripts=bare[1].scripts + first.scripts)


def _is_variable(context: Context, pieces: Pieces) -> bool:
    found = whole_name(context, pieces[:1] if pieces[1:] and _is_call(context, pieces) else pieces)
    return found is not None and not context.is_kind(found.name, "integer")


def _differentiated(context: Context, body: Node, variables: Sequence[Node], piece: Piece) -> Node:
    span = context.span(piece) if piece.content[1:] else None
    plain = [variable.operand if isinstance(variable, tree.Transpose) else variable for variable in variables]
    if any(_place_of_point(context, body, variable) is not None for variable in plain):
        if span is None or len(set(variables)) > 1 or plain[0] is not variables[0]:
            message = "this may be a derivative at a point, or 0; write it with `\\big|_{x = a}`"
            raise context.unsupported(message, piece)
        return _at_argument(context, body, plain[0], ["diff"] * len(plain)).placed(span)
    if len(plain) == 2 and plain[0] == plain[1] and context.form(plain[0]) == "column":
        return context.call("hessian", body, plain[0], span=span)
    for variable, written in zip(reversed(plain), reversed(variables), strict=True):
        if points.is_expression(context, written):
            opened = context.vocabulary.opened(body)
            if opened and written in tree.walk(opened) and written not in tree.walk(body):
                body = opened
            body = points.by_expression(context, body, written, piece).placed(span)
        elif variable is written:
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


def _place_of_point(context: Context, body: Node, variable: Node) -> int | None:
    """Which argument stands for the variable, in a derivative at a point such as `\\nabla_w J(w_0)`."""
    match body, variable:
        case tree.Call(tree.Name(function), args), tree.Name(name) if meaning := context.meaning(function):
            if name in meaning.arguments:
                places = [meaning.arguments.index(name)] if len(args) == len(meaning.arguments) else []
            elif meaning.kind == "function" and not points.depends(context, body, [variable]):
                places = [at for at, arg in enumerate(args) if _is_variant(arg, name)]
            else:
                places = []
            if len(places) == 1 and not points.depends(context, args[places[0]], [variable]):
                return places[0]
    return None


def _is_variant(node: Node, name: str) -> bool:
    """As `w_0` and `w_hat` are of `w`."""
    return isinstance(node, tree.Name) and node.id.startswith(f"{name}_")


def _at_argument(context: Context, body: Node, variable: Node | None, derivatives: Sequence[str]) -> Node:
    """The derivatives of a function by one argument, or by its only one, at the value that it has there."""
    assert isinstance(body, tree.Call)
    at = (variable and _place_of_point(context, body, variable)) or 0

    def build(point: Node) -> Node:
        node: Node = tree.Call(body.function, (*body.args[:at], point, *body.args[at + 1 :]))
        for name in derivatives:
            node = context.call(name, node, point, span=None)
        return node

    return points.at_point(context, body, body.args[at], build)


def _operand(cursor: Cursor, variables: Sequence[Node], gradient: bool) -> Node:
    """The rest of the product, up to the next derivative. After a bracket or a dot it may end sooner."""
    context, start = cursor.context, cursor.at

    def stop(so_far: Sequence[Item]) -> bool:
        joiner, at = cursor.upcoming()
        following = cursor.pieces[at : at + 1]
        nodes = [item.node for item in so_far if item.node]
        if gradient and joiner == r"\odot" and context.form(cursor.multiplied(so_far)) == "scalar":
            return True
        if (
            not following
            or joiner == "/"
            or not any(points.depends(context, node, variables) for node in nodes)
        ):
            return False
        if starts(following[0]) or following[0].symbol == r"\frac" and _variables(cursor, following[0]):
            return True
        first = so_far[0].pieces[0]
        if stem(first) in ("log", "ln") and events.is_probability(so_far[0].pieces[1:]):
            return True  # a score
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
    match node if events.is_probability(cursor.since(start)[1:]) else None:
        case tree.Call(tree.Name("log" | "ln") as logarithm, (tree.Transpose(law),)):
            node = tree.Transpose(tree.Call(logarithm, (law,)), span=node.span)
    if isinstance(node, tree.Transpose) and cursor.context.form(node) == "scalar":
        return node
    cursor.at = start
    return None


def _as_gradient(context: Context, body: Node, variable: Node | None, piece: Piece) -> Node:
    """Without a variable, it is the gradient of a function at its argument."""
    if isinstance(body, tree.Transpose) and context.form(body) == "scalar":
        return tree.Transpose(_as_gradient(context, body.operand, variable, piece))
    order = _order(context, piece)
    if isinstance(body, tree.Call) and (body.function, body.args[1:]) == (tree.Name("grad"), (variable,)):
        body, order = body.args[0], order + 1
    if order > 2:
        raise context.unsupported("a gradient of this order cannot be read; take its entries", piece)
    if variable is None and not isinstance(body, tree.Call):
        raise context.unsupported("say what this gradient is by, as in `\\nabla_x`", piece)
    name = "grad" if order == 1 else "hessian"
    if variable is None or _place_of_point(context, body, variable) is not None:
        return _at_argument(context, body, variable, [name])
    return context.call(name, body, variable, span=None)


def _bare_gradient(cursor: Cursor, piece: Piece) -> Node:
    """`\\nabla f(x)` is by the function's one argument. Any other is by its one variable or parameter."""
    start = cursor.at
    body = cursor.operand(lambda _: True)
    fence, context = cursor.pieces[cursor.at - 1], cursor.context
    value = body.operand if isinstance(body, tree.Transpose) else body
    if isinstance(value, tree.Name) and context.vocabulary.mentions(value.id):
        listed = (
            whole_name(context, fence.content) if fence.is_fence("()") and cursor.at > start + 1 else None
        )
        names = [listed.name] if listed and not listed.last.scripts else points.real_variables(context, value)
        if len(names) == 1:
            return _as_gradient(context, body, tree.Name(names[0]), piece)
    match body.operand if isinstance(body, tree.Transpose) else body:
        case tree.Call(tree.Name(name), (argument,)) if cursor.context.is_kind(name, "function"):
            is_variable = isinstance(argument, tree.Name) and not cursor.context.vocabulary.mentions(
                argument.id
            )
            return _as_gradient(cursor.context, body, argument if is_variable else None, piece)
        case tree.Call(tree.Name("grad"), (_, variable)):
            return _as_gradient(cursor.context, body, variable, piece)
    is_raised_call = cursor.at > start + 1 and fence.script("^")
    variables = [] if is_raised_call else points.real_variables(context, body)
    if not (variables or is_raised_call):  # the first factor is a number
        cursor.at = start
        variables = points.real_variables(context, cursor.operand())
    cursor.at = start
    if len(named := [name for name in variables if name in _PARAMETERS] or variables) == 1:
        return _gradient(cursor, piece, tree.Name(named[0]))
    raise context.ambiguous("say what this gradient is by, as in `\\nabla_x`", piece)
