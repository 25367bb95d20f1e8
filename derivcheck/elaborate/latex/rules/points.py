r"""Values at a point: `\frac{df}{dx}\big|_{x=0}` is `substitute(diff(f, x), x=0)`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count

from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at
from derivcheck.syntax import tree
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.latex import bars, symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, split_at
from derivcheck.syntax.tree import Node

_DERIVATIVES = tuple(map(tree.Name, ("diff", "grad", "jacobian", "hessian")))


def reached(context: Context, names: Iterable[str]) -> set[str]:
    """The names, and those that their definitions read."""
    own = set(names)
    return own.union(*map(context.vocabulary.mentions, own))


def depends(context: Context, node: Node, variables: Sequence[Node]) -> bool:
    names = reached(context, name_set(node))
    return any(names & name_set(variable) for variable in variables)


def real_variables(context: Context, node: Node) -> list[str]:
    """The undefined real numbers and arrays that it depends on."""
    names = sorted(reached(context, name_set(node)))
    return [
        name for name in names if context.is_kind(name, "value") and not context.vocabulary.mentions(name)
    ]


def at_point(context: Context, around: Node, point: Node, build: Callable[[Node], Node]) -> Node:
    """What `build` makes of a new variable, with `point` for it afterwards. It is no name of `around`."""
    variable = _new_variable(context, around)
    return _substituted(context, build(variable), variable, point)


def _new_variable(context: Context, around: Node) -> Node:
    taken = name_set(around)
    names = (f"point{n or ''}" for n in count())
    return tree.Name(next(name for name in names if name not in taken and not context.knows(name)))


def _substituted(context: Context, body: Node, variable: Node, point: Node) -> Node:
    return context.call("substitute", body, tree.Binary("=", variable, point), span=None)


def is_expression(context: Context, node: Node) -> bool:
    """Whether it is more than a name, a member or an entry."""
    match node:
        case tree.Subscript(base) | tree.Transpose(base):
            return is_expression(context, base)
        case tree.Call(tree.Name(name), args) if meaning := context.meaning(name):
            is_member = meaning.arguments and all(map(context.is_integer, args))
            return meaning.kind == "function" and not is_member
    return not isinstance(node, tree.Name)


def by_expression(context: Context, body: Node, part: Node, piece: Piece) -> Node:
    """The derivative by a part of the body, which nothing else in the body may depend on.

    That by a square or a logarithm of a variable, such as a variance, follows from the chain rule.
    """
    match part:
        case tree.Binary("^", inner, tree.Number("2")) | tree.Call(tree.Name("log" | "ln"), (inner,)):
            is_held = not depends(context, without(body, part), [inner])
            if not (is_held or is_expression(context, inner)) and context.form(inner) == "scalar":
                slopes = (context.call("diff", each, inner, span=None) for each in (body, part))
                return tree.Binary("/", *slopes)
        case tree.Call(tree.Name("inv"), (tree.Name(name) as matrix,)) if depends(
            context, without(body, part), [matrix]
        ):
            if name in real_variables(context, matrix):

                def by_inverse(point: Node) -> Node:
                    function = _substituted(context, body, matrix, context.call("inv", point, span=None))
                    return context.call("diff", function, point, span=None)

                return at_point(context, body, part, by_inverse)
    variable, function = named_part(context, body, part, piece)
    return _substituted(context, context.call("diff", function, variable, span=None), variable, part)


def named_part(context: Context, body: Node, part: Node, piece: Piece) -> tuple[Node, Node]:
    """A new variable, and the body with that for each copy of the part. Nothing else may move with it."""
    variable = _new_variable(context, body)
    free = [name for name in name_set(part) if is_free(name, part)]
    moving = {name for name in reached(context, free) if context.is_kind(name, "value", "function")}

    def replaced(node: Node) -> Node:
        if node == part:
            return variable
        if not all(is_free(name, node) for name in free) or _is_by(node, part):
            return node
        return tree.map_children(node, replaced)

    function = replaced(body)
    if function == body or not moving or moving & reached(context, name_set(function)):
        what = "a limit in" if piece.symbol == r"\lim" else "a derivative by"
        raise context.unsupported(
            f"{what} an expression needs all its variables inside copies of it; name it", piece
        )
    return variable, function


def without(node: Node, part: Node) -> Node:
    return tree.ZERO if node == part else tree.map_children(node, lambda child: without(child, part))


def _is_by(node: Node, part: Node) -> bool:
    """Whether it is a derivative by something within the part, which a new variable would hide."""
    return isinstance(node, tree.Call) and node.function in _DERIVATIVES and node.args[-1] in tree.walk(part)


def evaluated(cursor: Cursor, body: Node, start: int, bar: Piece) -> Node:
    """The factor from `start`, under an evaluation bar, or in square brackets with the same scripts."""
    context, first = cursor.context, cursor.pieces[start]
    lower, upper = bar.script("_"), bar.script("^")
    if lower is None or len(bar.scripts) > 1 + bool(upper):
        raise context.unsupported("an evaluation bar takes a point, or two limits", bar)
    ends = [_values(cursor, body, script) for script in (lower, upper) if script]
    variables = [variable for variable, _ in ends[0]]
    if any(variables != [variable for variable, _ in end] for end in ends):
        raise context.unsupported("name one variable in both limits of this evaluation bar", bar)
    if not all(isinstance(each, tree.Name) and depends(context, body, [each]) for each in variables):
        raise context.unsupported("an evaluation bar must set a variable of what stands before it", bar)
    earlier = split_at(cursor.pieces[:start], "|")[-1]
    is_term = not first.is_fence("()", "[]") and has(earlier[1:], symbols.SIGNS)
    is_open = upper and (is_term or has(earlier, ["/", r"\prod"]))
    if bar.font != bars.PAIRED and bar is not first and (is_open or _may_depend(context, earlier, variables)):
        raise context.ambiguous("show how far back this bar reaches, with `\\left.` and `\\right|`", bar)
    values = []
    for end in ends:
        if end[1:] and any(depends(context, point, variables) for _, point in end):
            raise context.unsupported("a point cannot be given by the variables that it sets", bar)
        value = body
        for variable, point in end:
            value = _substituted(context, value, variable, point)
        values.append(value)
    node = tree.Binary("-", values[1], values[0]) if upper else values[0]
    return node.placed(context.span(*cursor.since(start)))


def _values(cursor: Cursor, body: Node, script: Piece) -> list[tuple[Node, Node]]:
    """Each variable with its value. Where none is named, it is the one that the body leaves possible."""
    cells = [split_at(cell, "=") for cell in split_at(script.content, ",")]
    if all(len(cell) == 2 for cell in cells):
        return [(cursor.read(name, script), cursor.read(value, script)) for name, value in cells]
    possible: Sequence[Node] = list(map(tree.Name, real_variables(cursor.context, body)))
    if isinstance(body, tree.Call) and body.function in _DERIVATIVES:
        possible = body.args[1:]
    if len(possible) != 1:
        raise cursor.context.ambiguous("say which variable has this value, as in `|_{x = a}`", script)
    return [(possible[0], cursor.read(script.content, script))]


def _may_depend(context: Context, pieces: Pieces, variables: Sequence[Node]) -> bool:
    found = (name_at(context, [piece], 0) for piece in everything_in(pieces))
    return any(depends(context, tree.Name(each.name), variables) for each in found if each)
