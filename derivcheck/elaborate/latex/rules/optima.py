r"""`\arg\max_w f`, and the variables that a chain's first expression shows, as `p(w \mid x)` shows `w`."""

from __future__ import annotations

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import name_at
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.optima import COMMANDS
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at, unpunctuated
from derivcheck.syntax.tree import Node
from derivcheck.syntax.variation import DECLARED
from derivcheck.syntax.vocabulary import Meaning


def starts(context: Context, piece: Piece) -> bool:
    r"""A `\max` over an index is left to the rule for sums."""
    lower = piece.script("_") if piece.symbol in (r"\max", r"\min") else None
    found = name_at(context, lower.content, 0) if lower and lower.content else None
    if lower and found and context.is_kind(found.name, "value"):
        return not has(lower.content, symbols.COMPARISONS | {","})
    return piece.symbol in COMMANDS


def optimum(cursor: Cursor, piece: Piece) -> Node:
    """Its objective reaches to the end of the row."""
    context, start, lower = cursor.context, cursor.at - 1, piece.script("_")
    if lower is None or piece.scripts[1:]:
        raise context.unsupported("say what this is over, as in `\\arg\\max_w`", piece)
    written, *sets = split_at(lower.content, r"\in")
    names = _names(cursor, written, lower)
    if names is None or sets and (names[1:] or sets[1:] or not _is_set(sets[0])):
        raise context.unsupported("this can be read only over whole variables, with no constraint", lower)
    variable: Node = tree.Items(names) if names[1:] else names[0]
    new = [name.id for name in names if not context.knows(name.id)]
    if sets:
        variable = tree.Binary("in", variable, tree.Name(stem(sets[0][0])))
    if new and not names[1:] and (not sets or spelled(sets[0]) == "R"):
        variable = tree.Binary("in", names[0], tree.Name("real"))
    if piece.symbol not in COMMANDS and not isinstance(variable, tree.Binary):
        variable = tree.Binary("in", variable, DECLARED)
    with context.binding(new, Meaning("value")):
        body = cursor.read(cursor.pieces[cursor.at :], piece)
    cursor.at = len(cursor.pieces)
    return context.call(stem(piece), body, variable, span=context.span(*cursor.since(start)))


def _is_set(pieces: Pieces) -> bool:
    r"""Like `\Theta` or `\mathbb{R}^n`, but not `\mathbb{R}^+`."""
    if len(pieces) != 1 or not stem(pieces[0])[:1].isupper():
        return False
    scripts = pieces[0].scripts
    return all(script.text == "^" and spelled(script.content).strip("+-*") for script in scripts)


def _names(cursor: Cursor, listed: Pieces, around: Piece) -> tuple[tree.Name, ...] | None:
    if len(listed) == 1 and listed[0].is_fence("()", "[]", r"\{\}") and not listed[0].scripts:
        listed = listed[0].content
    read = [
        _distribution(cursor.context, cell) or cursor.read(cell, around) for cell in split_at(listed, ",")
    ]
    names = tuple(node for node in read if isinstance(node, tree.Name))
    return names if len(names) == len(read) else None


def _distribution(context: Context, cell: Pieces) -> tree.Name | None:
    """`q` or `q(z)`."""
    law = events.whole_law(cell) if context.vocabulary.distributions else None
    name = events.name_of([law.head]) if law else ""
    return tree.Name(name, span=context.span(cell[0])) if name in context.vocabulary.distributions else None


def side(cursor: Cursor) -> Node:
    r"""A whole side, which may end in `\text{ wrt } w`."""
    row = cursor.pieces
    at = next((at for at, piece in enumerate(row) if piece.kind == "word" and piece.text.strip() == "wrt"), 0)
    if not at:
        return cursor.expression()
    names = _names(cursor, row[at + 1 :], row[at])
    if names is None:
        raise cursor.context.unsupported("only whole variables can follow this", row[at])
    return tree.Binary("wrt", cursor.read(row[:at], row[at]), tree.Items(names) if names[1:] else names[0])


def arguments(cursor: Cursor, given: bool) -> Node | None:
    """Those of the only call in the row: left of any bar or, if `given`, right of it."""
    row = cursor.pieces
    calls = [
        row[at]
        for at in range(1, len(row))
        if row[at].is_fence("()") and _is_function(cursor.context, row[at - 1])
    ]
    cells = split_at(calls[0].content, r"\mid", ";")[given:] if len(calls) == 1 else []
    names = _names(cursor, unpunctuated(cells[0]), calls[0]) if cells else None
    return tree.Items(names) if names else None


def _is_function(context: Context, piece: Piece) -> bool:
    found = name_at(context, [piece], 0)
    return found is not None and (piece.is_letter or not context.vocabulary.is_builtin(found.name))
