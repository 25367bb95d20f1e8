"""Subscripts and superscripts: members, entries, powers and transposes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex.reader import Reader
from derivcheck.elaborate.latex.spelling import stem
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Form, Meaning
from derivcheck.text import Span

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser

_RANKS: dict[Form | None, int] = {"scalar": 0, "column": 1, "row": 1, "matrix": 2, "array": 3}
_WHOLE_AXIS = (":", r"\cdot", "*", ".")


def bracketed(script: Piece) -> Pieces | None:
    """What stands in the brackets of `^{(l)}`, `^{[l]}` or `^{<t>}`."""
    content = script.content
    if script.text != "^":
        return None
    if len(content) == 1 and content[0].is_fence("()", "[]", r"\langle\rangle") and not content[0].scripts:
        return content[0].content
    return content[1:-1] if content[2:] and spelled((content[0], content[-1])) == "<>" else None


def index_cells(pieces: Pieces, wanted: int) -> list[Pieces]:
    """`ij` is two indices. So is `10`, where two are wanted."""
    if any(piece.symbol == "," for piece in pieces):
        return split_at(pieces, ",")
    if any(piece.symbol in symbols.SIGNS | {"/", r"\times"} for piece in pieces):
        return [pieces]
    if not pieces or any(piece.symbol == r"\cdot" for piece in pieces[1:-1]):
        return [pieces]
    if wanted <= 1 and (pieces[0].is_digit or pieces[-1].is_fence("()")):
        return [pieces]
    return [(piece,) for piece in pieces]


def indices(parser: Parser, cells: Sequence[Pieces], script: Piece) -> tuple[Node, ...]:
    return tuple(
        tree.Colon(span=parser.reader.span(*cell))
        if spelled(cell) in _WHOLE_AXIS
        else parser.read(cell, script)
        for cell in cells
    )


def member(parser: Parser, name: Node, meaning: Meaning, piece: Piece) -> tuple[Node, Piece]:
    """A family's member, and the piece without the scripts that chose it."""
    scripts = list(piece.scripts)
    cells: list[Pieces] = []
    if upper := _upper_parameter(parser.reader, meaning, piece):
        cells = split_at(bracketed(upper) or upper.content, ",")
        scripts.remove(upper)
    lower = piece.script("_")
    if lower and (missing := meaning.params - len(cells)) > 0:
        wanted = missing + _RANKS.get(meaning.form, 0) * (meaning.kind != "function")
        if missing == 1 and wanted > 1 and lower.content[1:] and lower.content[0].is_digit:
            wanted = wanted if parser.reader.otherwise("digits", piece) else 1
        written = index_cells(lower.content, wanted)
        cells += written[:missing]
        comma = lower.but(text=",", parts=())
        rest = tuple(part for cell in written[missing:] for part in (comma, *cell))[1:]
        scripts[scripts.index(lower) : scripts.index(lower) + 1] = [lower.but(parts=(rest,))] * bool(rest)
    if not cells:
        return name, piece
    left = piece.but(scripts=tuple(scripts))
    params = tuple(parser.read(cell, piece) for cell in cells)
    return tree.Call(name, params, span=span_before(parser.reader, left, scripts)), left


def _upper_parameter(reader: Reader, meaning: Meaning, piece: Piece) -> Piece | None:
    uppers = [script for script in piece.scripts if script.text == "^"]
    if found := next((script for script in uppers if bracketed(script) is not None), None):
        return found
    if not uppers or not uppers[0].content:
        return None
    upper, lower = uppers[0], piece.script("_")
    first = upper.content[0]
    if first.symbol in ("-", r"\top", *symbols.ENTRYWISE) or _is_transpose(
        reader, upper.content, bool(lower)
    ):
        return None
    if lower is None or len(index_cells(lower.content, meaning.params)) < meaning.params:
        return upper
    complete = len(index_cells(lower.content, 2)) >= meaning.params + _RANKS.get(meaning.form, 1)
    if complete or not all(_could_count(reader, part) for part in upper.content):
        return None
    power = all(part.is_digit for part in upper.content) and reader.otherwise("power", piece)
    return None if power else upper


def _could_count(reader: Reader, piece: Piece) -> bool:
    whole = piece.is_letter and reader.is_integer(tree.Name(stem(piece)))
    return not piece.scripts and (whole or piece.is_digit or piece.symbol in symbols.SIGNS)


def _is_transpose(reader: Reader, content: Pieces, of_array: bool) -> bool:
    """A bare `T` is a number if it is declared as one, unless it stands on an array."""
    if spelled(content) != "T":
        return spelled(content) == r"\top"
    return of_array or bool(content[0].font) or not reader.knows("T")


def span_before(reader: Reader, piece: Piece, later: Sequence[Piece], start: int | None = None) -> Span:
    """The piece up to the scripts that are still to be applied."""
    start = piece.start if start is None else min(start, piece.start)
    ends = [script.start for script in later if script.start > start]
    return reader.text.span(start, min(ends, default=piece.end))


def apply(parser: Parser, node: Node, piece: Piece, start: int | None = None) -> Node:
    """The node under all the piece's scripts."""
    reader = parser.reader
    scripts = _in_order(parser, node, piece) if piece.scripts[1:] else piece.scripts
    if node.span is None:
        node = replace(node, span=span_before(reader, piece, scripts, start))
    for at, script in enumerate(scripts):
        span = span_before(reader, piece, scripts[at + 1 :], start)
        if script.text == "'":
            message = "a prime needs a function; write `^\\top` for a transpose, or `\\frac{d}{dx}`"
            raise reader.error(message, script)
        node = replace(
            _entry(parser, node, script) if script.text == "_" else _upper(parser, node, script, piece),
            span=span,
        )
    return node


def _in_order(parser: Parser, node: Node, piece: Piece) -> list[Piece]:
    """The two scripts of `A_{ij}^2` stand one above the other, so their order in the source says nothing."""
    reader, scripts = parser.reader, list(piece.scripts)
    if sorted(script.text for script in scripts[:2]) != ["^", "_"]:
        return scripts
    upper, lower = sorted(scripts[:2], key=lambda script: script.text)
    form = reader.form(node)
    cells = index_cells(lower.content, _RANKS.get(form, 0))
    of_matrix = (
        form == "matrix" and len(cells) == 2 and all(spelled(cell) not in _WHOLE_AXIS for cell in cells)
    )
    upper_first = bracketed(upper) is not None and form != "scalar"
    if of_matrix and _is_transpose(reader, upper.content, True):
        upper_first = True
    elif of_matrix and spelled(upper.content) in ("-1", "-T", r"-\top"):
        upper_first = not reader.otherwise("inverse", piece)
    return [*((upper, lower) if upper_first else (lower, upper)), *scripts[2:]]


def _entry(parser: Parser, node: Node, script: Piece) -> Node:
    form = parser.reader.form(node)
    found = indices(parser, index_cells(script.content, _RANKS.get(form, 1)), script)
    if len(found) == 2 and form in ("column", "row") and found[form == "column"] == tree.ONE:
        found = (found[form == "row"],)
    return tree.Subscript(node, found)


def _transposes_scalar(reader: Reader, node: Node, script: Piece, piece: Piece) -> bool:
    """Even where `T` is a number, `(u^T v)^T` may be a transpose."""
    if spelled(script.content) != "T":
        return False
    if piece.is_digit:
        return bool(piece.font)
    return _holds_array(reader, node) and not reader.otherwise("power T", node)


def _holds_array(reader: Reader, node: Node) -> bool:
    parts = node.args if isinstance(node, tree.Call) else tree.children(node)
    whole = not isinstance(node, tree.Subscript)
    return whole and any(reader.form(part) != "scalar" or _holds_array(reader, part) for part in parts)


def _upper(parser: Parser, node: Node, script: Piece, piece: Piece) -> Node:
    reader, content = parser.reader, script.content
    form = reader.form(node)
    if _is_transpose(reader, content, form != "scalar") or _transposes_scalar(reader, node, script, piece):
        return tree.Transpose(node)
    if spelled(content[:1]) == "-" and _is_transpose(reader, content[1:], form != "scalar"):
        return tree.Transpose(reader.call("inv", node, span=None))
    if content and content[0].symbol in symbols.ENTRYWISE:
        return tree.Binary("**", node, parser.read(content[1:], script))
    if spelled(content) in ("*", r"\star", "+", r"\dagger"):
        raise reader.error("this mark is no power; give the whole symbol a name under `latex:`", script)
    exponent = parser.read(content, script)
    if bracketed(script) and isinstance(node, tree.Name) and form != "scalar" and reader.is_integer(exponent):
        return _example(reader, node, exponent, form, script)
    if node == tree.Name("e") and (not reader.knows("e") or piece.font == "upright"):
        return reader.call("exp", exponent, span=None)
    if form == "matrix" and exponent == tree.Unary("-", tree.ONE):
        return reader.call("inv", node, span=None)
    return tree.Binary("^", node, exponent)


def _example(reader: Reader, node: tree.Name, index: Node, form: Form | None, script: Piece) -> Node:
    """`y^{(i)}` of a vector is its entry. Of a matrix it could be a row or a column."""
    if form not in ("column", "row"):
        raise reader.error(f"`{node.id}` has no members; declare it as a family, `{node.id}(i)`", script)
    return tree.Subscript(node, (index,))
