"""A function with its arguments, in brackets or without them."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.diagnostics import AmbiguityError, KindError, UndeclaredError
from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at, whole_name
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.rules import arrays, conditions, derivatives, moments, points, scripts
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed, cells_of, is_dots
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Environment, Fence
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning
from derivcheck.terms.primitives import FUNCTIONS

BRACKETS = ("()", "[]", r"\{\}")
CONSTANTS = ("e", "pi", "inf", "I")
_SEPARATORS = (";", r"\mid", r"\|")
_CONDITIONAL = tuple(map(tree.Name, ("P", "E", "Var", "Cov", "independent")))
_LINEAR = (tree.Name("E"), tree.Name("tr"))
_INVERSES = {row.inverse_of: row.name for row in FUNCTIONS.values() if row.inverse_of}
_INVERSES |= {"sin": "asin", "cos": "acos"}


def builtin(context: Context, name: str, piece: Piece) -> Node:
    context.call(name, span=context.span(piece))
    return tree.Name(name, span=context.span(piece))


def sees_brackets(cursor: Cursor, *brackets: str) -> bool:
    piece = cursor.peek()
    return piece is not None and piece.is_fence(*brackets) and piece.gap < Gap.WIDE


def _is_data(context: Context, cell: Pieces) -> bool:
    """A set of declared data, such as the one in `L(\\beta; \\{x_n, y_n\\}_{n=1}^N)`. It is no parameter."""
    if len(cell) != 1 or not cell[0].is_fence(r"\{\}") or not cell[0].script("_"):
        return False
    names = [whole_name(context, item) for item in split_at(cell[0].content, ",")]
    return all(one and context.knows(one.name) for one in names)


def parameter_cells(context: Context, fence: Piece) -> list[Pieces]:
    groups = split_at(fence.content, *_SEPARATORS)
    return [cell for group in groups for cell in _listed(context, group) if not _is_data(context, cell)]


def _listed(context: Context, group: Pieces) -> list[Pieces]:
    """Its cells, where all the entries of a vector, `w_1, \\dots, w_n`, are the one cell `w`."""
    cells = cells_of(group, ",")
    for at in reversed(range(1, len(cells) - 1)):
        if at + 1 < len(cells) and is_dots(cells[at]):
            for start in (at - 1, max(at - 2, 0)):
                if vector := _whole_vector(context, cells[start:at], cells[at + 1]):
                    cells[start : at + 2] = [vector]
                    break
    return cells


def _whole_vector(context: Context, first: Sequence[Pieces], last: Pieces) -> Pieces | None:
    entries = [
        one for cell in (*first, last) if (one := whole_name(context, cell)) and len(one.last.scripts) == 1
    ]
    if len(entries) <= len(first) or len({one.name for one in entries}) > 1 or not last[-1].script("_"):
        return None
    *counted, size = (spelled(one.last.scripts[0].content) if one.last.script("_") else "" for one in entries)
    meaning = context.meaning(entries[0].name)
    if counted != ["1", "2"][: len(first)] or not (meaning and meaning.from_one) or not size.isalnum():
        return None
    length = tree.Number(size) if size.isdecimal() else tree.Name(size)
    product = context.call(
        "dot", tree.Name(entries[0].name), context.call("ones", length, span=None), span=None
    )
    return (*last[:-1], last[-1].without(*entries[-1].last.scripts)) if context.form(product) else None


def arguments(cursor: Cursor, content: Pieces, fence: Piece) -> tuple[Node, ...]:
    found: list[Node] = []
    for at, group in enumerate(split_at(content, *_SEPARATORS)):
        cells = [
            cell for cell in _listed(cursor.context, group) if not (at and _is_data(cursor.context, cell))
        ]
        if any(map(is_dots, cells)):
            found.append(arrays.vector(cursor, cells, fence).placed(cursor.context.span(*group)))
        else:
            found += [_argument(cursor, cell, fence) for cell in cells]
    return tuple(found)


def _argument(cursor: Cursor, cell: Pieces, fence: Piece) -> Node:
    if not has(cell, symbols.CONDITION_SIGNS):
        return cursor.read(cell, fence)
    if has(cell, [".."]):
        return conditions.statements(cursor, cell, fence, bare=False)[0]
    return conditions.condition(cursor, cell, fence)


def call(cursor: Cursor, function: Node, piece: Piece, meaning: Meaning | None) -> Node:
    """Scripts on the function's name apply to its result, as in `\\sin^2 x` and `f_i(x)`."""
    context, upper = cursor.context, piece.script("^")
    if (
        function in (tree.Name("exp"), tree.Name("Exp"))
        and not meaning
        and upper
        and not spelled(upper.content).lstrip("-").isdigit()
    ):
        power = tree.Call(function, (cursor.read(upper.content, upper),))
        return scripts.apply(cursor, power, piece.without(upper))
    function, piece = _derived(cursor, function, piece, meaning)
    base = piece.script("_") if function == tree.Name("log") and meaning is None else None
    piece = piece.without(base)
    following = cursor.peek()
    if following and sees_brackets(cursor, *BRACKETS) and _is_argument(cursor, function, following, meaning):
        fence = cursor.take()
        node = _with_arguments(cursor, function, fence, meaning)
        piece = piece.but(scripts=piece.scripts + fence.scripts, end=fence.end)
    elif meaning is None:
        if following is None and isinstance(function, tree.Name):
            message = f"`{function.id}` is not declared, and the built-in one lacks its argument"
            raise UndeclaredError(message, context.span(piece))
        node = tree.Call(function, (_bare_argument(cursor, function),))
        piece = piece.but(end=cursor.pieces[cursor.at - 1].end)
    elif meaning.arguments and all(map(context.knows, meaning.arguments)):
        node = tree.Call(function, tuple(map(tree.Name, meaning.arguments)))
    else:
        raise KindError("this function lacks its argument; write it in brackets", context.span(piece))
    if base:
        node = _in_base(context, node, cursor.read(base.content, base))
    return scripts.apply(cursor, node, piece).placed(context.span(piece))


def reciprocal(cursor: Cursor, piece: Piece) -> Node | None:
    r"""`\sec^2 x` as `1/cos(x)^2`."""
    context, name = cursor.context, piece.text.removeprefix("\\")
    if name not in symbols.RECIPROCALS or context.knows(name):
        return None
    if piece.scripts[1:] or not all(spelled(script.content).isdecimal() for script in piece.scripts):
        raise context.unsupported("only a whole power of this function can be read", piece)
    value = call(cursor, builtin(context, symbols.RECIPROCALS[name], piece), piece, None)
    return tree.Binary("/", tree.ONE, value, span=value.span)


def _in_base(context: Context, logarithm: Node, base: Node) -> Node:
    assert isinstance(logarithm, tree.Call)
    if base == tree.Number("2"):
        return context.call("log2", *logarithm.args, span=None)
    return tree.Binary("/", logarithm, context.call("log", base, span=None))


def _derived(cursor: Cursor, function: Node, piece: Piece, meaning: Meaning | None) -> tuple[Node, Piece]:
    """The function under its primes, or under a superscript that makes it another function."""
    context = cursor.context
    order = sum(script.text == "'" for script in piece.scripts)
    piece = piece.without(piece.script("'"))
    upper = piece.script("^")
    if upper and (written := bracketed(upper)) is not None:
        if not spelled(written).isdecimal() or len(written) > 2:
            raise context.unsupported(
                "write the order of a derivative as a number, or declare a family", upper
            )
        order, piece = order + int(spelled(written)), piece.without(upper)
    elif upper and spelled(upper.content) == "-1":
        if meaning or not isinstance(function, tree.Name) or function.id not in _INVERSES:
            raise context.unsupported("an inverse function cannot be read; define it under a name", piece)
        function, piece = tree.Name(_INVERSES[function.id]), piece.without(upper)
    return (tree.Prime(function, order, span=function.span) if order else function), piece


def _is_argument(cursor: Cursor, function: Node, fence: Piece, meaning: Meaning | None) -> bool:
    """Whether the brackets hold the whole argument, as they may not in `\\log (1-p)^n` and `E(X-a)(Y-b)`."""
    if meaning:
        return not (meaning.arguments and _stands_bare(cursor.context, function, fence.content))
    upper, after = fence.script("^"), cursor.peek(1)
    raised = upper is not None and spelled(upper.content) not in ("T", r"\top")
    if function in (tree.Name("log"), tree.Name("ln")) and raised and fence.content[1:]:
        return cursor.context.otherwise("logarithm", fence)
    if function in _LINEAR and fence.is_fence("()") and has(fence.content[1:], symbols.SIGNS):
        goes_on = raised or after is not None and after.is_fence("()")
        return not goes_on or cursor.context.otherwise("operand", fence)
    return True


def _stands_bare(context: Context, function: Node, pieces: Pieces) -> bool:
    """In `\\sigma(1-\\sigma)` the function is written for its value, and so the brackets are a factor."""
    for at in range(len(pieces)):
        if (found := name_at(context, pieces, at)) and tree.Name(found.name) == function:
            after = pieces[at + found.length :]
            if not found.last.script("_") and not (after and after[0].is_fence(*BRACKETS)):
                return True
    return False


def _with_arguments(cursor: Cursor, function: Node, fence: Piece, meaning: Meaning | None) -> Node:
    if meaning is None and function in _CONDITIONAL:
        own, *given = (arguments(cursor, part, fence) for part in split_at(fence.content, r"\mid"))
        own = own * 2 if function == tree.Name("Cov") and len(own) == 1 else own
        return tree.Call(function, own, tuple(node for part in given for node in part))
    if meaning and _restates(cursor.context, function, fence, meaning):
        for name in name_set(function):
            require_one_order(cursor.context, name, fence)
        return tree.Call(function, tuple(map(tree.Name, meaning.arguments)))
    if function == tree.Name("diag") and any(map(is_dots, cells := cells_of(fence.content, ","))):
        return tree.Call(function, (arrays.vector(cursor, cells, fence),))  # its last entry gives its size
    args = arguments(cursor, fence.content, fence)
    match args if function == tree.Name("softmax") and not meaning else ():
        # The softmax of one entry alone would be 1.
        case [tree.Subscript(vector, place)] if cursor.context.form(vector) in ("column", "row"):
            return tree.Subscript(tree.Call(function, (vector,)), place)
    if function == tree.Name("diag") and len(args) > 1:
        args = (tree.Items(args),)
    elif function == tree.Name("diag") and has(fence.content, symbols.CONDITION_SIGNS):
        args = (_entrywise_test(cursor, args[0], fence),)
    elif function == tree.Name("diag") and args:
        args = (_as_vector(cursor.context, args[0]),)
    elif function in (tree.Name("max"), tree.Name("min")) and len(args) > 2 and not has(fence.content, ["="]):
        args = (tree.Items(args),)
    return tree.Call(function, args)


def _restates(context: Context, function: Node, fence: Piece, meaning: Meaning) -> bool:
    """After `J(w) = …`, the brackets of `J(w; X, y)` only list what J depends on."""
    cells = parameter_cells(context, fence)
    if len(cells) == len(meaning.arguments) or not (cells and meaning.arguments):
        return False
    names = [one.name for cell in cells if (one := whole_name(context, cell)) and not one.last.scripts]
    own = list(meaning.arguments)
    if len(names) < len(cells) or not all(map(context.knows, own)):
        return False
    if not points.reached(context, (*name_set(function), *own)).issuperset(names):
        return False
    if kept := [name for name in names if name in own]:
        return kept == own[: len(kept)]
    return points.reached(context, own).issuperset(names) or points.reached(context, names).issuperset(own)


def require_one_order(context: Context, name: str, fence: Piece) -> None:
    """Restated arguments are dropped, so `KL(p, q)` and `KL(q, p)` would be the same."""
    names = (whole_name(context, cell) for cell in parameter_cells(context, fence))
    if not context.vocabulary.keeps_order(name, tuple((one.name, one.last.scripts) for one in names if one)):
        message = "these arguments stand in two orders: define a function that takes them all"
        raise AmbiguityError(message, context.span(fence))


def _as_vector(context: Context, node: Node) -> Node:
    """`\\operatorname{diag}(u_i)` has all the entries of u."""
    indices = context.open_indices(node)
    is_entry = len(indices) == 1 and context.form(node) == "scalar"
    return tree.For(node, (tree.Name(*indices),), span=node.span) if is_entry else node


def _entrywise_test(cursor: Cursor, test: Node, fence: Piece) -> Node:
    """`h > 0` as a vector of ones and zeros."""
    context, index = cursor.context, tree.Name("entry")
    entries = tree.map_children(
        test, lambda side: side if context.form(side) == "scalar" else tree.Subscript(side, (index,))
    )
    return tree.For(context.call("ind", entries, span=context.span(fence)), (index,))


def _bare_argument(cursor: Cursor, function: Node) -> Node:
    """In `\\ln x \\, y` both readings stand, unless the next factor is a function, a sum or a fraction."""

    def stop(so_far: Sequence[Item]) -> bool:
        operator, at = cursor.upcoming()
        if not operator and (verdict := _ends_probability(cursor, start, so_far, at)) is not None:
            return verdict
        if operator not in ("", "/") or not operator and _ends_argument(cursor, so_far, at):
            return True
        numeric = all(isinstance(item.node, tree.Number) for item in so_far)
        following = cursor.pieces[at]
        is_variance = (
            spelled(cursor.since(start)) == r"2\pi" and following.is_letter and following.gap < Gap.NARROW
        )
        if not operator and (is_variance or _is_joined(function, numeric, following)):
            return False
        return (
            cursor.context.otherwise("argument", cursor.since(start), cursor.pieces[at : at + 1]) == numeric
        )

    start, outer, cursor.in_argument = cursor.at, cursor.in_argument, True
    node = cursor.operand(stop)
    cursor.in_argument = outer
    return node


def _ends_probability(cursor: Cursor, start: int, so_far: Sequence[Item], at: int) -> bool | None:
    r"""`\nabla \log p(x)` is a score, and `\log p(x | z) p(z)` has both, unless a sum lacks its weight."""
    if not all(events.is_probability(item.pieces) for item in so_far):
        return None
    before = split_at(cursor.pieces[: start - 1], *symbols.SIGNS)[-1]
    if before and derivatives.starts(before[-1]):
        return True
    ahead = cursor.pieces[at : at + 2]
    is_summed = cursor.around.symbol == r"\int" or any(
        each.symbol in symbols.BIG_OPERATORS for each in before
    )
    is_weighted = any(events.is_probability(before[n : n + 2]) for n in range(len(before)))
    goes_on = events.is_probability(ahead) or events.is_probability(ahead[:1])
    return False if goes_on and (is_weighted or not is_summed) else None


def _ends_argument(cursor: Cursor, so_far: Sequence[Item], at: int) -> bool:
    """A fraction and then `\\exp` is how a density is written, so a logarithm may take both."""
    is_density = so_far[-1].pieces[0].symbol == r"\frac" and cursor.pieces[at].symbol == r"\exp"
    return _starts_operator(cursor, at) and not is_density


def _is_joined(function: Node, numeric: bool, following: Piece) -> bool:
    """Nobody writes `\\sin 2x` for sin(2)·x, nor `\\operatorname{tr} AB` for tr(A)·B."""
    if function == tree.Name("tr"):
        return following.gap < Gap.NARROW
    is_close = following.gap == Gap.NONE or following.symbol == r"\pi" and following.gap < Gap.NARROW
    return numeric and is_close and following.is_letter


def _starts_operator(cursor: Cursor, at: int) -> bool:
    """Whether a function, a sum or a fraction starts here."""
    context, piece = cursor.context, cursor.pieces[at]
    found = name_at(context, cursor.pieces, at)
    if found is None:
        fixed = piece.symbol in symbols.BIG_OPERATORS | symbols.FUNCTION_COMMANDS | {
            r"\frac"
        } or piece.font in ("blackboard", "script")
        return fixed or derivatives.starts(piece) or isinstance(piece, Environment)
    if context.knows(found.name):
        return context.is_kind(found.name, "function")
    built_in = context.vocabulary.is_builtin(found.name) and found.name not in (*CONSTANTS, "delta")
    return built_in or found.name == "p"


def expectation(cursor: Cursor, piece: Piece) -> Node:
    """Under a distribution of outcomes, `\\mathbb{E}_{q(z)}` is a sum."""
    context, lower = cursor.context, piece.script("_")
    if lower is None:
        return call(cursor, builtin(context, "E", piece), piece, None)
    if subscript := moments.random_subscript(context, lower):
        return moments.under(
            context, call(cursor, builtin(context, "E", piece), piece.without(lower), None), *subscript
        )
    *drawn, law = split_at(lower.content, r"\sim")
    if len(drawn) == 1 and len(law) == 1:
        law = (*law, Fence("()", lower.start, lower.end, "fence", (drawn[0],)))
    listed = drawn[0] if drawn else split_at(law[-1].content if law else (), r"\mid")[0]
    outcomes = [stem(part) for part in everything_in(listed) if part.symbol != ","]
    if not outcomes or not all(context.is_kind(name, "outcome") for name in outcomes):
        message = "an expectation is over all that is random; drop the subscript, or declare an `outcome`"
        raise context.unsupported(message, lower)
    mean = call(cursor, tree.Name("E"), piece.without(lower), None)
    if not (isinstance(mean, tree.Call) and len(mean.args) == 1 and not mean.given):
        raise context.unsupported("put this expectation in brackets of its own, with one argument", piece)
    body = tree.Binary("*", cursor.read(law, lower), mean.args[0])
    return context.call("sum", body, *map(tree.Name, outcomes), span=mean.span)
