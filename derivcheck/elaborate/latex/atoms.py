"""A name with what belongs to it, and the symbols that stand for built-in things."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import binders, calls, conditions, scripts
from derivcheck.elaborate.latex.spelling import stem, whole_name
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import Piece, has, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser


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
        _refuse_partial(parser, name, meaning, piece)
        meaning = Meaning("value", None, len(meaning.arguments))
    if meaning.params:
        node, piece = scripts.member(parser, node, meaning, piece)
    if (
        meaning.params
        and isinstance(node, tree.Name)
        and not piece.scripts
        and calls.sees_brackets(parser, "()")
    ):
        fence = parser.take()
        node = tree.Call(node, calls.arguments(parser, fence.content, fence))
        piece = fence.but(start=piece.start)
    if meaning.kind == "function":
        return calls.call(parser, node, piece, meaning)
    if _restates_arguments(parser, name, piece):
        fence = parser.take()
        piece = fence.but(start=piece.start, scripts=piece.scripts + fence.scripts)
        node = replace(node, span=None)
    return scripts.apply(parser, node, piece)


def _is_member(parser: Parser, piece: Piece) -> bool:
    """Whether a defined function has its arguments as a script, as `a^{(k)}` does if `k` is no index."""
    scripted = piece.script("_") or any(map(scripts.bracketed, piece.scripts))
    return bool(scripted) and not calls.sees_brackets(parser, *calls.BRACKETS)


def _refuse_partial(parser: Parser, name: str, meaning: Meaning, piece: Piece) -> None:
    """`f_x`, where x is a real argument of f, is as often a derivative as a value."""
    reader, lower = parser.reader, piece.script("_")
    letters = [stem(part) if part.is_letter else "" for part in lower.content] if lower else []
    if letters and all(one in meaning.arguments and not reader.is_integer(tree.Name(one)) for one in letters):
        mend = "write its arguments in brackets, or the derivative with `\\partial`"
        raise reader.error(f"this may be a value of `{name}` or its derivative: {mend}", piece)


def _undeclared(parser: Parser, name: str, node: Node, piece: Piece) -> Node:
    reader = parser.reader
    if name == "I" and (found := indicator(parser, piece) or _identity(parser, piece)):
        return found
    if name in ("max", "min") and piece.script("_"):
        return binders.reduction(parser, name, piece)
    if name == "p" and calls.sees_brackets(parser, "()") and not reader.knows("P"):
        name = "P"
    if name == "E":
        return calls.expectation(parser, piece)
    is_letter = name in ("gamma", "delta") and piece.kind != "word" and piece.symbol != r"\Gamma"
    if reader.vocabulary.is_builtin(name) and name not in calls.CONSTANTS and not is_letter:
        return calls.call(parser, tree.Name(name, span=node.span), piece, None)
    if is_letter and name == "gamma" or piece.kind == "word" and calls.sees_brackets(parser, "()"):
        raise reader.error(f"`{name}` is not declared; add it to `let` or `define`", piece)
    if is_letter and calls.sees_brackets(parser, "()"):
        return calls.call(parser, node, piece, None)
    if not reader.vocabulary.is_builtin(name) and piece.script("'"):
        raise reader.error(f"`{name}` is not declared; add it to `let`, as a `function`", piece)
    return scripts.apply(parser, node, piece)


def special(parser: Parser, piece: Piece) -> Node | None:
    """The letters whose font makes them an operator."""
    if piece.font == "script" and piece.symbol == "N":
        fence = parser.take()
        node = parser.reader.call("gaussian", *calls.arguments(parser, fence.content, fence), span=None)
        return scripts.apply(parser, node, fence.but(scripts=piece.scripts + fence.scripts), piece.start)
    if piece.font != "blackboard" or piece.symbol not in ("E", "P", "V", "I"):
        return None
    if piece.symbol in ("E", "I"):
        return calls.expectation(parser, piece) if piece.symbol == "E" else indicator(parser, piece)
    return calls.call(
        parser, calls.builtin(parser.reader, "P" if piece.symbol == "P" else "Var", piece), piece, None
    )


def indicator(parser: Parser, piece: Piece) -> Node | None:
    """A `1` or an `I` with a condition under it or after it."""
    lower, fence = piece.script("_"), parser.peek()
    if lower:
        content, rest = lower.content, piece.without(lower)
        content = (
            content[0].content if len(content) == 1 and content[0].is_fence(*calls.BRACKETS) else content
        )
    elif fence and fence.is_fence(*calls.BRACKETS) and not piece.scripts:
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
    cells = calls.parameter_cells(reader, fence)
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
