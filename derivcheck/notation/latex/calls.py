"""A name with what belongs to it: a member, an entry, or a function with its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.notation import tree
from derivcheck.notation.latex import arrays, binders, conditions, derivatives, scripts, symbols
from derivcheck.notation.latex.pieces import Gap, Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.notation.latex.products import Item
from derivcheck.notation.latex.reader import Reader
from derivcheck.notation.latex.spelling import name_at, stem, whole_name
from derivcheck.notation.tree import Node
from derivcheck.notation.vocabulary import Meaning

if TYPE_CHECKING:
    from derivcheck.notation.latex.parser import Parser

_BRACKETS = ("()", "[]", r"\{\}")
_CONSTANTS = ("e", "pi", "inf", "I")
_SEPARATORS = (";", r"\mid")
_CONDITIONAL = tuple(map(tree.Name, ("P", "E", "Var", "Cov", "independent")))
_INVERSES = {"tan": "atan", "exp": "log"}


def named(parser: Parser, name: str, piece: Piece) -> Node:
    """`piece` spans the name, and has the scripts that are no part of it."""
    reader = parser.reader
    node: Node = tree.Name(name, span=scripts.span_before(reader, piece, piece.scripts))
    meaning = reader.meaning(name)
    if name == "delta" and (kronecker := _kronecker(parser, meaning, piece)):
        return kronecker
    if meaning is None:
        return _undeclared(parser, name, node, piece)
    if meaning.arguments and _is_member(parser, piece):
        meaning = Meaning("value", None, len(meaning.arguments))
    if meaning.params:
        node, piece = scripts.member(parser, node, meaning, piece)
    if meaning.params and isinstance(node, tree.Name) and not piece.scripts and _sees_brackets(parser, "()"):
        fence = parser.take()
        node = tree.Call(node, _arguments(parser, fence.content, fence))
        piece = replace(fence, start=piece.start)
    if meaning.kind == "function":
        return _call(parser, node, piece, meaning)
    if _restates_arguments(parser, name, piece):
        fence = parser.take()
        piece = replace(fence, start=piece.start, scripts=piece.scripts + fence.scripts)
        node = replace(node, span=None)
    return scripts.apply(parser, node, piece)


def _is_member(parser: Parser, piece: Piece) -> bool:
    """Whether a defined function has its arguments as a script, as `a^{(k)}` does if `k` is no index."""
    scripted = piece.script("_") or any(map(scripts.bracketed, piece.scripts))
    return bool(scripted) and not _sees_brackets(parser, *_BRACKETS)


def _undeclared(parser: Parser, name: str, node: Node, piece: Piece) -> Node:
    reader = parser.reader
    if name == "I" and (found := indicator(parser, piece) or _identity(parser, piece)):
        return found
    if name in ("max", "min") and piece.script("_"):
        return binders.reduction(parser, name, piece)
    if name == "p" and _sees_brackets(parser, "()") and not reader.knows("P"):
        name = "P"
    if name == "E":
        return _expectation(parser, piece)
    is_letter = name in ("gamma", "delta") and piece.kind != "word" and piece.symbol != r"\Gamma"
    if reader.vocabulary.is_builtin(name) and name not in _CONSTANTS and not is_letter:
        return _call(parser, tree.Name(name, span=node.span), piece, None)
    if is_letter and name == "gamma" or piece.kind == "word" and _sees_brackets(parser, "()"):
        raise reader.error(f"`{name}` is not declared; add it to `let` or `define`", piece)
    if is_letter and _sees_brackets(parser, "()"):
        return _call(parser, node, piece, None)
    if not reader.vocabulary.is_builtin(name) and piece.script("'"):
        raise reader.error(f"`{name}` is not declared; add it to `let`, as a `function`", piece)
    return scripts.apply(parser, node, piece)


def special(parser: Parser, piece: Piece) -> Node | None:
    """The letters whose font makes them an operator."""
    if piece.font == "script" and piece.symbol == "N":
        fence = parser.take()
        node = parser.reader.call("gaussian", *_arguments(parser, fence.content, fence), span=None)
        return scripts.apply(parser, node, replace(fence, scripts=piece.scripts + fence.scripts), piece.start)
    if piece.font != "blackboard" or piece.symbol not in ("E", "P", "V", "I"):
        return None
    if piece.symbol in ("E", "I"):
        return _expectation(parser, piece) if piece.symbol == "E" else indicator(parser, piece)
    return _call(parser, _builtin(parser.reader, "P" if piece.symbol == "P" else "Var", piece), piece, None)


def _builtin(reader: Reader, name: str, piece: Piece) -> Node:
    reader.call(name, span=reader.span(piece))
    return tree.Name(name, span=reader.span(piece))


def _sees_brackets(parser: Parser, *brackets: str) -> bool:
    piece = parser.peek()
    return piece is not None and piece.is_fence(*brackets) and piece.gap < Gap.WIDE


def indicator(parser: Parser, piece: Piece) -> Node | None:
    """A `1` or an `I` with a condition under it or after it."""
    lower, fence = piece.script("_"), parser.peek()
    if lower:
        content, rest = lower.content, piece.without(lower)
        content = content[0].content if len(content) == 1 and content[0].is_fence(*_BRACKETS) else content
    elif fence and fence.is_fence(*_BRACKETS) and not piece.scripts:
        content, rest = fence.content, fence
    else:
        return None
    if not has(content, conditions.MARKS):
        return None
    parser.at += lower is None
    node = parser.reader.call("ind", conditions.condition(parser, content, piece), span=None)
    return scripts.apply(parser, node, rest, piece.start)


def _identity(parser: Parser, piece: Piece) -> Node | None:
    lower = piece.script("_")
    if lower is None:
        return None
    square = has(lower.content, [r"\times"])
    cells = split_at(lower.content, r"\times") if square else scripts.index_cells(lower.content, 1)
    sizes = scripts.indices(parser, cells, lower)
    if square and len(set(sizes)) > 1:
        raise parser.reader.error("an identity matrix is square; write `I_n`", piece)
    node = (
        parser.reader.call("eye", sizes[0], span=None)
        if square or not sizes[1:]
        else _same(parser, sizes, piece)
    )
    return scripts.apply(parser, node, piece.without(lower))


def _kronecker(parser: Parser, meaning: Meaning | None, piece: Piece) -> Node | None:
    """Two subscripts on a delta, unless the declared `delta` takes them."""
    lower = piece.script("_")
    if lower is None or any(scripts.bracketed(script) for script in piece.scripts):
        return None
    cells = scripts.index_cells(lower.content, 2)
    if len(cells) != 2 or meaning and (meaning.form not in ("scalar", "column", "row") or meaning.params > 1):
        return None
    if meaning and meaning.params and meaning.form != "scalar" and parser.reader.otherwise("delta"):
        return None
    if meaning and (piece.script("^") or all(cell and cell[0].is_digit for cell in cells)):
        return None
    return scripts.apply(
        parser, _same(parser, scripts.indices(parser, cells, lower), piece), piece.without(lower)
    )


def _same(parser: Parser, pair: Sequence[Node], piece: Piece) -> Node:
    if len(pair) != 2:
        raise parser.reader.error("this takes two indices", piece)
    if parser.reader.knows("delta"):
        return parser.reader.call("ind", tree.Binary("=", *pair), span=None)
    return parser.reader.call("delta", *pair, span=None)


def _restates_arguments(parser: Parser, name: str, piece: Piece) -> bool:
    """Whether the brackets after a defined name only list what its definition names."""
    reader, fence = parser.reader, parser.peek()
    if fence is None or not fence.is_fence("()") or name in reader.bound:
        return False
    cells = [cell for cell in split_at(fence.content, ",", *_SEPARATORS) if not is_data(reader, cell)]
    names = [one for cell in cells if (one := whole_name(reader, cell))]
    if not cells or len(names) < len(cells) or {one.name for one in names} - reader.vocabulary.mentions(name):
        return False
    scripted = [(one, cell) for one, cell in zip(names, cells, strict=True) if one.last.scripts]
    if all(_is_member_of(parser.read(cell, fence), one.name) for one, cell in scripted):
        # One factor may stand in brackets too, as in `(a^{(l)})^T`.
        if cells[1:] or not (scripted or fence.scripts):
            return True
        return not (scripted and fence.scripts) and not reader.otherwise("restated", piece, fence)
    if fence.scripts or any(one.last.script("^") for one in names):
        return False
    message = f"`{name}` is no function; define it as one, or write `\\cdot` for a product"
    raise reader.error(message, piece, fence)


def _is_member_of(node: Node, family: str) -> bool:
    return isinstance(node, tree.Call) and node.function == tree.Name(family)


def is_data(reader: Reader, cell: Pieces) -> bool:
    """A set of declared data, such as the one in `L(\\beta; \\{x_n, y_n\\}_{n=1}^N)`. It is no parameter."""
    if len(cell) != 1 or not cell[0].is_fence(r"\{\}") or not cell[0].script("_"):
        return False
    names = [whole_name(reader, item) for item in split_at(cell[0].content, ",")]
    return all(one and reader.knows(one.name) for one in names)


def _arguments(parser: Parser, content: Pieces, fence: Piece) -> tuple[Node, ...]:
    found: list[Node] = []
    for at, group in enumerate(split_at(content, *_SEPARATORS)):
        cells = [cell for cell in arrays.cells_of(group, ",") if not (at and is_data(parser.reader, cell))]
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


def _call(parser: Parser, function: Node, piece: Piece, meaning: Meaning | None) -> Node:
    """Scripts on the function's name apply to its result, as in `\\sin^2 x` and `f_i(x)`."""
    reader = parser.reader
    function, piece = _derived(parser, function, piece, meaning)
    base = piece.script("_") if function == tree.Name("log") and meaning is None else None
    piece = piece.without(base)
    following = parser.peek()
    if following and _sees_brackets(parser, *_BRACKETS) and not _is_operand(parser, function, following):
        fence = parser.take()
        node = _with_arguments(parser, function, fence, meaning)
        piece = replace(piece, scripts=piece.scripts + fence.scripts, end=fence.end)
    elif meaning is None:
        node = tree.Call(function, (_bare_argument(parser),))
        piece = replace(piece, end=parser.pieces[parser.at - 1].end)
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


def _is_operand(parser: Parser, function: Node, fence: Piece) -> bool:
    """Whether the power in `\\log (1-p)^n` belongs inside the logarithm."""
    if function not in (tree.Name("log"), tree.Name("ln")) or len(fence.content) == 1:
        return False
    upper = fence.script("^")
    if upper is None or spelled(upper.content) in ("T", r"\top"):
        return False
    return not parser.reader.otherwise("logarithm", fence)


def _with_arguments(parser: Parser, function: Node, fence: Piece, meaning: Meaning | None) -> Node:
    if meaning is None and function in _CONDITIONAL:
        own, *given = (_arguments(parser, part, fence) for part in split_at(fence.content, r"\mid"))
        return tree.Call(function, own, tuple(node for part in given for node in part))
    args = _arguments(parser, fence.content, fence)
    if function == tree.Name("diag") and len(args) > 1:
        args = (tree.Items(args),)
    elif function == tree.Name("diag") and has(fence.content, conditions.MARKS):
        args = (_entrywise_test(parser, args[0], fence),)
    elif function in (tree.Name("max"), tree.Name("min")) and len(args) > 2 and not has(fence.content, ["="]):
        args = (tree.Items(args),)
    return tree.Call(function, args)


def _entrywise_test(parser: Parser, test: Node, fence: Piece) -> Node:
    """`h > 0` as a vector of ones and zeros."""
    reader, index = parser.reader, tree.Name("entry")
    entries = tree.map_children(
        test, lambda side: side if reader.form(side) == "scalar" else tree.Subscript(side, (index,))
    )
    return tree.For(reader.call("ind", entries, span=reader.span(fence)), (index,))


def _bare_argument(parser: Parser) -> Node:
    """In `\\ln x \\, y` both readings stand, unless the next factor is a function, a sum or a fraction."""

    def stop(so_far: Sequence[Item]) -> bool:
        operator, at = parser.upcoming()
        if operator not in ("", "/") or not operator and starts_operator(parser, at):
            return True
        numeric = all(isinstance(item.node, tree.Number) for item in so_far)
        return parser.reader.otherwise("argument", parser.since(start), parser.pieces[at : at + 1]) == numeric

    start, outer, parser.in_argument = parser.at, parser.in_argument, True
    node = parser.operand(stop)
    parser.in_argument = outer
    return node


def starts_operator(parser: Parser, at: int) -> bool:
    """Whether a function, a sum or a fraction starts here."""
    reader, piece = parser.reader, parser.pieces[at]
    found = name_at(reader, parser.pieces, at)
    if found is None:
        fixed = piece.symbol in symbols.BIG_OPERATORS | {r"\frac"} or piece.font in ("blackboard", "script")
        return fixed or derivatives.starts(piece) or piece.kind == "environment"
    if reader.knows(found.name):
        return reader.is_kind(found.name, "function")
    return (
        found.name == "p"
        or reader.vocabulary.is_builtin(found.name)
        and found.name not in (*_CONSTANTS, "delta")
    )


def _expectation(parser: Parser, piece: Piece) -> Node:
    """Under a distribution of outcomes, `\\mathbb{E}_{q(z)}` is a sum."""
    reader, lower = parser.reader, piece.script("_")
    if lower is None:
        return _call(parser, _builtin(reader, "E", piece), piece, None)
    *drawn, law = split_at(lower.content, r"\sim")
    if len(drawn) == 1 and len(law) == 1:
        law = (*law, replace(lower, text="()", kind="fence", parts=(drawn[0],)))
    listed = drawn[0] if drawn else split_at(law[-1].content if law else (), r"\mid")[0]
    outcomes = [stem(part) for part in everything_in(listed) if part.symbol != ","]
    if not outcomes or not all(reader.is_kind(name, "outcome") for name in outcomes):
        message = "an expectation is over all that is random; drop the subscript, or declare an `outcome`"
        raise reader.error(message, lower)
    mean = _call(parser, tree.Name("E"), piece.without(lower), None)
    if not (isinstance(mean, tree.Call) and len(mean.args) == 1 and not mean.given):
        raise reader.error("put this expectation in brackets of its own, with one argument", piece)
    body = tree.Binary("*", parser.read(law, lower), mean.args[0])
    return reader.call("sum", body, *map(tree.Name, outcomes), span=mean.span)
