"""A name with what belongs to it, and the symbols that stand for built-in things."""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.diagnostics import KindError, UndeclaredError
from derivcheck.elaborate.latex.context import INDEX
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import whole_name
from derivcheck.elaborate.latex.rules import binders, calls, conditions, directions, scripts
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed, index_cells
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Word
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning


def named(cursor: Cursor, name: str, piece: Piece) -> Node:
    """`piece` spans the name, and has the scripts that are no part of it."""
    context = cursor.context
    node: Node = tree.Name(name, span=scripts.span_before(context, piece, piece.scripts))
    meaning = context.meaning(name)
    if name == "delta" and (
        kronecker := not meaning and indicator(cursor, piece) or _kronecker(cursor, meaning, piece)
    ):
        return kronecker
    if meaning is None:
        return _undeclared(cursor, name, node, piece)
    if piece.scripts and (meaning.params or meaning.form != "scalar"):
        if name == "e" and meaning.kind == "value" and (exponential := _exponential(cursor, piece)):
            return exponential
        piece = scripts.separated(piece)
    if meaning.arguments and _is_member(cursor, piece):
        _refuse_partial(cursor, name, meaning, piece)
        meaning = Meaning("value", None, len(meaning.arguments))
    if meaning.params:
        node, piece = scripts.member(cursor, node, meaning, piece)
    if (
        meaning.params
        and isinstance(node, tree.Name)
        and not piece.scripts
        and calls.sees_brackets(cursor, "()")
    ):
        fence = cursor.take()
        node = tree.Call(node, calls.arguments(cursor, fence.content, fence))
        piece = fence.but(start=piece.start)
    if meaning.kind == "function":
        return calls.call(cursor, node, piece, meaning)
    if _restates_arguments(cursor, name, piece):
        fence = cursor.take()
        piece = fence.but(start=piece.start, scripts=piece.scripts + fence.scripts)
        node = node.placed(None)
    elif not piece.scripts and (cells := _bracketed_indices(cursor, meaning)):
        fence = cursor.take()
        node, piece = (
            tree.Subscript(node, scripts.indices(cursor, cells, fence)),
            fence.but(start=piece.start),
        )
    return scripts.apply(cursor, node, piece)


def _exponential(cursor: Cursor, piece: Piece) -> Node | None:
    """Beside vectors `e_i`, an `e` with a real exponent is still Euler's number."""
    context, (script, *others) = cursor.context, piece.scripts
    names = [stem(part) for part in everything_in(script.content) if part.is_letter]
    if (
        others
        or piece.font
        or script.text != "^"
        or not any(context.is_kind(name, "value") for name in names)
    ):
        return None
    exponent = cursor.read(script.content, script)
    return None if exponent == tree.Name("T") else context.call("exp", exponent, span=context.span(piece))


def _bracketed_indices(cursor: Cursor, meaning: Meaning) -> list[Pieces]:
    """Those of `A[i, j]` or `u(i)`, where each is an index alone."""
    context, fence = cursor.context, cursor.peek()
    if fence is None or not fence.is_fence("()", "[]") or meaning.form in ("scalar", None):
        return []
    cells = split_at(fence.content, ",")
    names = [stem(cell[0]) if len(cell) == 1 and not cell[0].scripts else "" for cell in cells]
    counts = all(context.bound.get(name) is INDEX or context.vocabulary.is_index(name) for name in names)
    return cells if counts and len(cells) == (2 if meaning.form == "matrix" else 1) else []


def _is_member(cursor: Cursor, piece: Piece) -> bool:
    """Whether a defined function has its arguments as a script, as `a^{(k)}` does if `k` is no index."""
    scripted = piece.script("_") or any(map(bracketed, piece.scripts))
    return bool(scripted) and not calls.sees_brackets(cursor, *calls.BRACKETS)


def _refuse_partial(cursor: Cursor, name: str, meaning: Meaning, piece: Piece) -> None:
    """`f_x`, where x is a real argument of f, is as often a derivative as a value."""
    context, lower = cursor.context, piece.script("_")
    letters = [stem(part) if part.is_letter else "" for part in lower.content] if lower else []
    if letters and all(
        one in meaning.arguments and not context.is_integer(tree.Name(one)) for one in letters
    ):
        mend = "write its arguments in brackets, or the derivative with `\\partial`"
        raise context.ambiguous(f"this may be a value of `{name}` or its derivative: {mend}", piece)


def _undeclared(cursor: Cursor, name: str, node: Node, piece: Piece) -> Node:
    context = cursor.context
    if name == "I" and (found := indicator(cursor, piece) or _identity(cursor, piece)):
        return found
    if name in ("max", "min") and piece.script("_"):
        return binders.reduction(cursor, name, piece)
    if name in ("d", "D") and (slope := directions.along(cursor, piece)):
        return slope
    if name == "softmax" and (weight := binders.softmax(cursor, piece)):
        return weight
    if name == "p" and calls.sees_brackets(cursor, "()") and not context.knows("P"):
        name = "P"
    if name == "E":
        return calls.expectation(cursor, piece)
    is_letter = name in ("gamma", "delta") and not isinstance(piece, Word) and piece.symbol != r"\Gamma"
    if context.vocabulary.is_builtin(name) and name not in calls.CONSTANTS and not is_letter:
        return calls.call(cursor, tree.Name(name, span=node.span), piece, None)
    if is_letter and name == "gamma" or isinstance(piece, Word) and calls.sees_brackets(cursor, "()"):
        raise UndeclaredError(f"`{name}` is not declared; add it to `let` or `define`", context.span(piece))
    if is_letter and calls.sees_brackets(cursor, "()"):
        return calls.call(cursor, node, piece, None)
    if not context.vocabulary.is_builtin(name) and piece.script("'"):
        raise UndeclaredError(
            f"`{name}` is not declared; add it to `let`, as a `function`", context.span(piece)
        )
    return scripts.apply(cursor, node, piece)


def special(cursor: Cursor, piece: Piece) -> Node | None:
    """The letters whose font makes them an operator."""
    if piece.font == "script" and piece.symbol == "N":
        fence = cursor.take()
        node = cursor.context.call("gaussian", *calls.arguments(cursor, fence.content, fence), span=None)
        return scripts.apply(cursor, node, fence.but(scripts=piece.scripts + fence.scripts), piece.start)
    if piece.font != "blackboard" or piece.symbol not in ("E", "P", "V", "I"):
        return None
    if piece.symbol == "E":
        return calls.expectation(cursor, piece)
    if piece.symbol == "I":
        found = indicator(cursor, piece) or _sized_identity(cursor, piece)
        is_identity = not (
            found
            or piece.scripts
            or cursor.context.knows("I")
            or calls.sees_brackets(cursor, *calls.BRACKETS)
        )
        return tree.Name("I") if is_identity else found
    rest = cursor.pieces[cursor.at : cursor.at + 2]
    if piece.symbol == "V" and spelled(rest) == "ar" and not any(part.gap for part in rest):
        cursor.at += 2
    return calls.call(
        cursor, calls.builtin(cursor.context, "P" if piece.symbol == "P" else "Var", piece), piece, None
    )


def indicator(cursor: Cursor, piece: Piece) -> Node | None:
    """A `1` or an `I` with a condition under it or after it."""
    lower, fence = piece.script("_"), cursor.peek()
    if lower:
        content, rest = lower.content, piece.without(lower)
        content = (
            content[0].content if len(content) == 1 and content[0].is_fence(*calls.BRACKETS) else content
        )
    elif fence and fence.is_fence(*calls.BRACKETS) and not piece.scripts:
        content, rest = fence.content, fence
    else:
        return None
    if not has(content, symbols.CONDITION_SIGNS):
        return None
    cursor.at += lower is None
    node = cursor.context.call("ind", conditions.condition(cursor, content, piece), span=None)
    return scripts.apply(cursor, node, rest, piece.start)


def _sized_identity(cursor: Cursor, piece: Piece) -> Node | None:
    r"""`\mathbb{I}_n`, for a size. Under any other subscript it may be an indicator."""
    lower = piece.script("_")
    sizes = {spelled(cell) for cell in split_at(lower.content, r"\times")} if lower else set()
    is_sized = sizes and sizes <= set(cursor.context.vocabulary.sizes)
    return _identity(cursor, piece) if is_sized and not calls.sees_brackets(cursor, *calls.BRACKETS) else None


def _identity(cursor: Cursor, piece: Piece) -> Node | None:
    lower = piece.script("_")
    if lower is None:
        return None
    square = has(lower.content, [r"\times"])
    cells = split_at(lower.content, r"\times") if square else index_cells(lower.content, 1)
    sizes = scripts.indices(cursor, cells, lower)
    if square and len(set(sizes)) > 1:
        raise cursor.context.unsupported("an identity matrix is square; write `I_n`", piece)
    node = (
        cursor.context.call("eye", sizes[0], span=None)
        if square or not sizes[1:]
        else _same(cursor, sizes, piece)
    )
    return scripts.apply(cursor, node, piece.without(lower))


def _kronecker(cursor: Cursor, meaning: Meaning | None, piece: Piece) -> Node | None:
    """Two subscripts on a delta, unless the declared `delta` takes them."""
    lower = piece.script("_")
    if lower is None or any(bracketed(script) for script in piece.scripts):
        return None
    cells = index_cells(lower.content, 2)
    if len(cells) != 2 or meaning and (meaning.form not in ("scalar", "column", "row") or meaning.params > 1):
        return None
    if meaning and meaning.params and meaning.form != "scalar" and cursor.context.otherwise("delta"):
        return None
    if meaning and (piece.script("^") or all(cell and cell[0].is_digit for cell in cells)):
        return None
    return scripts.apply(
        cursor, _same(cursor, scripts.indices(cursor, cells, lower), piece), piece.without(lower)
    )


def _same(cursor: Cursor, pair: Sequence[Node], piece: Piece) -> Node:
    if len(pair) != 2:
        raise cursor.context.unsupported("this takes two indices", piece)
    if cursor.context.knows("delta"):
        return cursor.context.call("ind", tree.Binary("=", *pair), span=None)
    return cursor.context.call("delta", *pair, span=None)


def _restates_arguments(cursor: Cursor, name: str, piece: Piece) -> bool:
    """Whether the brackets after a defined name only list what its definition names."""
    context, fence = cursor.context, cursor.peek()
    if fence is None or not fence.is_fence("()") or name in context.bound:
        return False
    cells = calls.parameter_cells(context, fence)
    names = [one for cell in cells if (one := whole_name(context, cell))]
    if (
        not cells
        or len(names) < len(cells)
        or {one.name for one in names} - context.vocabulary.mentions(name)
    ):
        return False
    scripted = [(one, cell) for one, cell in zip(names, cells, strict=True) if one.last.scripts]
    if all(_is_member_of(cursor.read(cell, fence), one.name) for one, cell in scripted):
        # One factor may stand in brackets too, as in `(a^{(l)})^T`.
        if cells[1:] or not (scripted or fence.scripts):
            calls.require_one_order(context, name, fence)
            return True
        return not (scripted and fence.scripts) and not context.otherwise("restated", piece, fence)
    if fence.scripts or any(one.last.script("^") for one in names):
        return False
    message = f"`{name}` is no function; define it as one, or write `\\cdot` for a product"
    raise KindError(message, context.span(piece, fence))


def _is_member_of(node: Node, family: str) -> bool:
    return isinstance(node, tree.Call) and node.function == tree.Name(family)
