"""Conditions, ranges of an index, and `cases`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, pairwise
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import arrays, patterns, sets
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.wholes import MAX_DIGITS, difference
from derivcheck.syntax import bounds, tree
from derivcheck.syntax.bounds import Unassumed
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split, split_at
from derivcheck.syntax.tree import Node

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser

MARKS = symbols.COMPARISONS | {r"\in", r"\notin", r"\land", r"\lor", r"\lnot"}
ALWAYS = tree.Binary("=", tree.ZERO, tree.ZERO)
_SEPARATORS = (",", ":", r"\land", r"\\", r"\mid")


def condition(parser: Parser, pieces: Sequence[Piece], around: Piece) -> Node:
    """Commas mean `and`."""
    pieces = words.opened(parser.reader, pieces)
    options = [
        joined("and", [as_condition(part) for part in statements(parser, option, around, bare=False)])
        for option in split_at(pieces, r"\lor")
    ]
    return joined("or", options)


def joined(operator: str, nodes: Sequence[Node]) -> Node:
    return reduce(lambda left, right: tree.Binary(operator, left, right), nodes)


def as_condition(node: Node) -> Node:
    match node:
        case tree.Binary("=", tree.Name() as index, tree.Range(start, stop)):
            return joined("and", [tree.Binary("<=", start, index), tree.Binary("<=", index, stop)])
    return node


def statements(
    parser: Parser,
    pieces: Sequence[Piece],
    around: Piece,
    bare: bool,
    unassumed: list[Unassumed] | None = None,
) -> list[Node]:
    """What a list says: conditions, ranges such as `i, j = 1, \\dots, n`, and names alone if `bare`.

    What its sets say besides is added to `unassumed`.
    """
    found: list[Node] = []
    waiting: list[Pieces] = []
    for item in _listed(pieces):
        at = next((n for n, piece in enumerate(item) if piece.symbol in MARKS), None)
        if at is None and not (len(item) == 1 and item[0].is_fence("()") and has(item[0].content, MARKS)):
            waiting.append(item)
            continue
        shared = [] if bare and not _is_range(item[at or 0 :]) else waiting
        found += [parser.read(name, around) for name in waiting if not shared]
        found += [_statement(parser, (*name, *item[at:]), around, unassumed) for name in shared]
        found.append(_statement(parser, item, around, unassumed))
        waiting = []
    if waiting and not bare:
        where = waiting[0] or (around,)
        raise parser.reader.error("this is no condition that can be read; state it under `assume`", *where)
    return found + [parser.read(name, around) for name in waiting]


def _listed(pieces: Sequence[Piece]) -> list[Pieces]:
    """Cut at commas, except those inside `1, 2, \\dots, n`."""
    cuts = [at for at, piece in enumerate(pieces) if piece.symbol in _SEPARATORS]
    items: list[Pieces] = []
    start = 0
    for cut in cuts:
        so_far, rest = pieces[start:cut], split(pieces[cut:], lambda piece: piece.symbol in MARKS)[0]
        dots_ahead = has(rest, [symbols.DOTS]) or arrays.is_dots(tuple(so_far[-1:]))
        counts_on = spelled(pieces[cut:]).replace(",", "").isdecimal()
        if not ((dots_ahead or counts_on) and has(so_far, MARKS)):
            items.append(tuple(so_far))
            start = cut + 1
    return [*items, tuple(pieces[start:])]


def _is_range(pieces: Pieces) -> bool:
    return bool(pieces) and pieces[0].symbol in ("=", r"\in")


def _statement(parser: Parser, pieces: Pieces, around: Piece, unassumed: list[Unassumed] | None) -> Node:
    reader = parser.reader
    span = reader.span(*pieces)
    if pieces[0].symbol == r"\lnot":
        return tree.Unary("not", condition(parser, pieces[1:], pieces[0]), span=span)
    signs = [piece for piece in pieces if piece.symbol in MARKS]
    if not signs:
        if pieces[0].scripts:
            raise reader.unreadable(pieces[0].scripts[0])
        return condition(parser, pieces[0].content, pieces[0])
    sides = split(pieces, lambda piece: piece.symbol in MARKS)
    if stray := next((sign for sign in signs if sign.scripts), None):
        raise reader.unreadable(stray.scripts[0])
    if len(signs) == 1 and signs[0].symbol in (r"\in", r"\notin"):
        member = parser.read(sides[0], signs[0])
        if signs[0].symbol == r"\in":
            return _membership(parser, member, sides[1], signs[0], unassumed)
        inside = _membership(parser, member, sides[1], signs[0], None)
        return tree.Unary("not", as_condition(inside), span=span)
    if spelled(signs) == "=" and (found := _range(parser, sides[1], around)):
        return tree.Binary("=", parser.read(sides[0], signs[0]), found, span=span)
    if stray := next((sign for sign in signs if sign.symbol not in symbols.COMPARISONS), None):
        raise reader.unreadable(stray)
    pairs = zip(signs, pairwise(sides), strict=True)
    return joined("and", [_comparison(parser, sign, *pair) for sign, pair in pairs])


def _comparison(parser: Parser, sign: Piece, left: Pieces, right: Pieces) -> Node:
    span = parser.reader.span(*left, sign, *right)
    return tree.Binary(sign.text, parser.read(left, sign), parser.read(right, sign), span=span)


def _range(parser: Parser, pieces: Pieces, around: Piece) -> tree.Range | None:
    if has(pieces, [".."]) and len(ends := split_at(pieces, "..")) == 2:
        return tree.Range(parser.read(ends[0], around), parser.read(ends[1], around))
    numbers = [spelled(cell) for cell in split_at(pieces, ",")]
    if numbers[1:] and all(text.isdecimal() and len(text) < MAX_DIGITS for text in numbers):
        counted = all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
        return tree.Range(tree.Number(numbers[0]), tree.Number(numbers[-1])) if counted else None
    at = next((n for n, piece in enumerate(pieces) if piece.symbol == symbols.DOTS), None)
    if at is None or at and pieces[at - 1].symbol in symbols.OPERATORS:
        return None
    cells = [*split_at(pieces[:at], ","), pieces[at : at + 1], *split_at(pieces[at + 1 :], ",")]
    items = [Item("", None if arrays.is_dots(c) else parser.read(c, around), c) for c in cells if c]
    _, binder = patterns.listed(parser.reader, items)
    assert isinstance(binder, tree.Binary) and isinstance(binder.right, tree.Range)
    ends_written = [item.node for item in (items[0], items[-1]) if item.node]
    if not any(not difference(end, binder.right.start) for end in ends_written):
        raise parser.reader.error("write this range as `1, \\dots, n`", *pieces)
    return binder.right


def _membership(
    parser: Parser, member: Node, pieces: Pieces, sign: Piece, unassumed: list[Unassumed] | None
) -> Node:
    if len(pieces) == 1 and sets.is_reals(pieces[0]):
        return _finite(sets.tests(parser, member, pieces[0], unassumed), unassumed)
    fence = pieces[0] if len(pieces) == 1 and not pieces[0].scripts else sign
    cells = split_at(fence.content, ",")
    span = _range(parser, fence.content if fence.is_fence(r"\{\}") else pieces, sign)
    if fence.is_fence("[]") and len(cells) == 1:
        span = tree.Range(tree.ONE, parser.read(cells[0], fence))
    if span and (not fence.is_fence(r"\{\}") or parser.reader.is_integer(member)):
        return tree.Binary("=", member, span)
    if fence.is_fence(r"\{\}"):
        return joined("or", [tree.Binary("=", member, parser.read(cell, fence)) for cell in cells])
    if not fence.is_fence("()", "[]", "(]", "[)") or len(cells) != 2:
        raise parser.reader.error("this set cannot be read; write an interval or a range", sign, *pieces)
    low, high = (parser.read(cell, fence) for cell in cells)
    above = tree.Binary("<" if fence.text[0] == "(" else "<=", low, member)
    below = tree.Binary("<" if fence.text[1] == ")" else "<=", member, high)
    return _finite([above, below], unassumed)


def _finite(tests: Sequence[Node], unassumed: list[Unassumed] | None) -> Node:
    if unassumed is not None:
        unassumed.append(Unassumed(ends=tuple(filter(sets.is_infinite, tests))))
    return joined("and", [test for test in tests if not sets.is_infinite(test)] or [ALWAYS])


def cases(parser: Parser, piece: Piece) -> Node:
    reader = parser.reader
    branches = [
        (parser.read(value, piece), None if test is None else condition(parser, test, piece))
        for value, test in words.branches(piece)
    ]
    tests = [test for _, test in branches if test is not None]
    if not tests or any(test is None for _, test in branches[:-1]):
        raise reader.error("each case needs its condition, after `&`; `otherwise` comes last", piece)
    apart = all(bounds.are_apart(*pair) for pair in combinations(tests, 2))
    allowed = {sign for test in tests for sign in bounds.signs(test, tests[0])}
    result, last = branches[-1]
    if last is None or apart and allowed == set("<=>"):
        branches.pop()
    else:
        result = tree.Binary("/", result if reader.form(result) != "scalar" else tree.ZERO, tree.ZERO)
    for at, (value, test) in enumerate(reversed(branches)):
        assert test is not None
        result = (tree.Row if at and not apart else tree.Conditional)(value, test, result)
    return result
