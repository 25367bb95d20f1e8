"""A function with its arguments, in brackets or without them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import arrays, conditions, derivatives, scripts
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.reader import Reader
from derivcheck.elaborate.latex.spelling import name_at, stem, whole_name
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser

BRACKETS = ("()", "[]", r"\{\}")
CONSTANTS = ("e", "pi", "inf", "I")
_SEPARATORS = (";", r"\mid", r"\|")
_CONDITIONAL = tuple(map(tree.Name, ("P", "E", "Var", "Cov", "independent")))
_LINEAR = (tree.Name("E"), tree.Name("tr"))
_INVERSES = {"tan": "atan", "exp": "log"}


def builtin(reader: Reader, name: str, piece: Piece) -> Node:
    reader.call(name, span=reader.span(piece))
    return tree.Name(name, span=reader.span(piece))


def sees_brackets(parser: Parser, *brackets: str) -> bool:
    piece = parser.peek()
    return piece is not None and piece.is_fence(*brackets) and piece.gap < Gap.WIDE


def _is_data(reader: Reader, cell: Pieces) -> bool:
    """A set of declared data, such as the one in `L(\\beta; \\{x_n, y_n\\}_{n=1}^N)`. It is no parameter."""
    if len(cell) != 1 or not cell[0].is_fence(r"\{\}") or not cell[0].script("_"):
        return False
    names = [whole_name(reader, item) for item in split_at(cell[0].content, ",")]
    return all(one and reader.knows(one.name) for one in names)


def parameter_cells(reader: Reader, fence: Piece) -> list[Pieces]:
    return [cell for cell in split_at(fence.content, ",", *_SEPARATORS) if not _is_data(reader, cell)]


def arguments(parser: Parser, content: Pieces, fence: Piece) -> tuple[Node, ...]:
    found: list[Node] = []
    for at, group in enumerate(split_at(content, *_SEPARATORS)):
        cells = [cell for cell in arrays.cells_of(group, ",") if not (at and _is_data(parser.reader, cell))]
        if any(map(arrays.is_dots, cells)):
            found.append(replace(arrays.vector(parser, cells, fence), span=parser.reader.span(*group)))
        else:
            found += [_argument(parser, cell, fence) for cell in cells]
    return tuple(found)


def _argument(parser: Parser, cell: Pieces, fence: Piece) -> Node:
    if not has(cell, conditions.MARKS):
        return parser.read(cell, fence)
    if has(cell, [".."]):
        return conditions.statements(parser, cell, fence, bare=False)[0]
    return conditions.condition(parser, cell, fence)


def call(parser: Parser, function: Node, piece: Piece, meaning: Meaning | None) -> Node:
    """Scripts on the function's name apply to its result, as in `\\sin^2 x` and `f_i(x)`."""
    reader = parser.reader
    function, piece = _derived(parser, function, piece, meaning)
    base = piece.script("_") if function == tree.Name("log") and meaning is None else None
    piece = piece.without(base)
    following = parser.peek()
    if following and sees_brackets(parser, *BRACKETS) and _is_argument(parser, function, following, meaning):
        fence = parser.take()
        node = _with_arguments(parser, function, fence, meaning)
        piece = piece.but(scripts=piece.scripts + fence.scripts, end=fence.end)
    elif meaning is None:
        node = tree.Call(function, (_bare_argument(parser, function),))
        piece = piece.but(end=parser.pieces[parser.at - 1].end)
    elif meaning.arguments and all(map(reader.knows, meaning.arguments)):
        node = tree.Call(function, tuple(map(tree.Name, meaning.arguments)))
    else:
        raise reader.error("this function lacks its argument; write it in brackets", piece)
    if base:
        node = _in_base(reader, node, parser.read(base.content, base))
    return replace(scripts.apply(parser, node, piece), span=reader.span(piece))


def _in_base(reader: Reader, logarithm: Node, base: Node) -> Node:
    assert isinstance(logarithm, tree.Call)
    if base == tree.Number("2"):
        return reader.call("log2", *logarithm.args, span=None)
    return tree.Binary("/", logarithm, reader.call("log", base, span=None))


def _derived(parser: Parser, function: Node, piece: Piece, meaning: Meaning | None) -> tuple[Node, Piece]:
    """The function under its primes, or under a superscript that makes it another function."""
    reader = parser.reader
    order = sum(script.text == "'" for script in piece.scripts)
    piece = piece.without(piece.script("'"))
    upper = piece.script("^")
    if upper and (written := scripts.bracketed(upper)) is not None:
        if not spelled(written).isdecimal() or len(written) > 2:
            raise reader.error("write the order of a derivative as a number, or declare a family", upper)
        order, piece = order + int(spelled(written)), piece.without(upper)
    elif upper and spelled(upper.content) == "-1":
        if meaning or not isinstance(function, tree.Name) or function.id not in _INVERSES:
            raise reader.error("an inverse function cannot be read; define it under a name", piece)
        function, piece = tree.Name(_INVERSES[function.id]), piece.without(upper)
    return (tree.Prime(function, order, span=function.span) if order else function), piece


def _is_argument(parser: Parser, function: Node, fence: Piece, meaning: Meaning | None) -> bool:
    """Whether the brackets hold the whole argument, as they may not in `\\log (1-p)^n` and `E(X-a)(Y-b)`."""
    if meaning:
        return not (meaning.arguments and _stands_bare(parser.reader, function, fence.content))
    upper, after = fence.script("^"), parser.peek(1)
    raised = upper is not None and spelled(upper.content) not in ("T", r"\top")
    if function in (tree.Name("log"), tree.Name("ln")) and raised and fence.content[1:]:
        return parser.reader.otherwise("logarithm", fence)
    if function in _LINEAR and fence.is_fence("()") and has(fence.content[1:], symbols.SIGNS):
        goes_on = raised or after is not None and after.is_fence("()")
        return not goes_on or parser.reader.otherwise("operand", fence)
    return True


def _stands_bare(reader: Reader, function: Node, pieces: Pieces) -> bool:
    """In `\\sigma(1-\\sigma)` the function is written for its value, and so the brackets are a factor."""
    for at in range(len(pieces)):
        if (found := name_at(reader, pieces, at)) and tree.Name(found.name) == function:
            after = pieces[at + found.length :]
            if not found.last.script("_") and not (after and after[0].is_fence(*BRACKETS)):
                return True
    return False


def _with_arguments(parser: Parser, function: Node, fence: Piece, meaning: Meaning | None) -> Node:
    if meaning is None and function in _CONDITIONAL:
        own, *given = (arguments(parser, part, fence) for part in split_at(fence.content, r"\mid"))
        return tree.Call(function, own, tuple(node for part in given for node in part))
    args = arguments(parser, fence.content, fence)
    if function == tree.Name("diag") and len(args) > 1:
        args = (tree.Items(args),)
    elif function == tree.Name("diag") and has(fence.content, conditions.MARKS):
        args = (_entrywise_test(parser, args[0], fence),)
    elif function == tree.Name("diag") and args:
        args = (_as_vector(parser.reader, args[0]),)
    elif function in (tree.Name("max"), tree.Name("min")) and len(args) > 2 and not has(fence.content, ["="]):
        args = (tree.Items(args),)
    return tree.Call(function, args)


def _as_vector(reader: Reader, node: Node) -> Node:
    """`\\operatorname{diag}(u_i)` has all the entries of u."""
    indices = reader.open_indices(node)
    is_entry = len(indices) == 1 and reader.form(node) == "scalar"
    return tree.For(node, (tree.Name(*indices),), span=node.span) if is_entry else node


def _entrywise_test(parser: Parser, test: Node, fence: Piece) -> Node:
    """`h > 0` as a vector of ones and zeros."""
    reader, index = parser.reader, tree.Name("entry")
    entries = tree.map_children(
        test, lambda side: side if reader.form(side) == "scalar" else tree.Subscript(side, (index,))
    )
    return tree.For(reader.call("ind", entries, span=reader.span(fence)), (index,))


def _bare_argument(parser: Parser, function: Node) -> Node:
    """In `\\ln x \\, y` both readings stand, unless the next factor is a function, a sum or a fraction."""

    def stop(so_far: Sequence[Item]) -> bool:
        operator, at = parser.upcoming()
        if operator not in ("", "/") or not operator and _ends_argument(parser, so_far, at):
            return True
        numeric = all(isinstance(item.node, tree.Number) for item in so_far)
        if not operator and _is_joined(function, numeric, parser.pieces[at]):
            return False
        return parser.reader.otherwise("argument", parser.since(start), parser.pieces[at : at + 1]) == numeric

    start, outer, parser.in_argument = parser.at, parser.in_argument, True
    node = parser.operand(stop)
    parser.in_argument = outer
    return node


def _ends_argument(parser: Parser, so_far: Sequence[Item], at: int) -> bool:
    """A fraction and then `\\exp` is how a density is written, so a logarithm may take both."""
    is_density = so_far[-1].pieces[0].symbol == r"\frac" and parser.pieces[at].symbol == r"\exp"
    return _starts_operator(parser, at) and not is_density


def _is_joined(function: Node, numeric: bool, following: Piece) -> bool:
    """Nobody writes `\\sin 2x` for sin(2)·x, nor `\\operatorname{tr} AB` for tr(A)·B."""
    if function == tree.Name("tr"):
        return following.gap < Gap.NARROW
    return numeric and following.gap == Gap.NONE and following.is_letter


def _starts_operator(parser: Parser, at: int) -> bool:
    """Whether a function, a sum or a fraction starts here."""
    reader, piece = parser.reader, parser.pieces[at]
    found = name_at(reader, parser.pieces, at)
    if found is None:
        fixed = piece.symbol in symbols.BIG_OPERATORS | {r"\frac"} or piece.font in ("blackboard", "script")
        return fixed or derivatives.starts(piece) or piece.kind == "environment"
    if reader.knows(found.name):
        return reader.is_kind(found.name, "function")
    built_in = reader.vocabulary.is_builtin(found.name) and found.name not in (*CONSTANTS, "delta")
    return built_in or found.name == "p"


def expectation(parser: Parser, piece: Piece) -> Node:
    """Under a distribution of outcomes, `\\mathbb{E}_{q(z)}` is a sum."""
    reader, lower = parser.reader, piece.script("_")
    if lower is None:
        return call(parser, builtin(reader, "E", piece), piece, None)
    *drawn, law = split_at(lower.content, r"\sim")
    if len(drawn) == 1 and len(law) == 1:
        law = (*law, lower.but(text="()", kind="fence", parts=(drawn[0],)))
    listed = drawn[0] if drawn else split_at(law[-1].content if law else (), r"\mid")[0]
    outcomes = [stem(part) for part in everything_in(listed) if part.symbol != ","]
    if not outcomes or not all(reader.is_kind(name, "outcome") for name in outcomes):
        message = "an expectation is over all that is random; drop the subscript, or declare an `outcome`"
        raise reader.error(message, lower)
    mean = call(parser, tree.Name("E"), piece.without(lower), None)
    if not (isinstance(mean, tree.Call) and len(mean.args) == 1 and not mean.given):
        raise reader.error("put this expectation in brackets of its own, with one argument", piece)
    body = tree.Binary("*", parser.read(law, lower), mean.args[0])
    return reader.call("sum", body, *map(tree.Name, outcomes), span=mean.span)
