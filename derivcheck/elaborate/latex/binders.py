"""Operators that bind a variable: sums, products, extremes, integrals and limits."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derivcheck.elaborate.latex import conditions, patterns, scripts
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.reader import Reader, name_set
from derivcheck.elaborate.latex.spelling import index_name, stem
from derivcheck.elaborate.latex.wholes import plus
from derivcheck.syntax import tree
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning

if TYPE_CHECKING:
    from derivcheck.elaborate.latex.parser import Parser, Stop

_REAL = Meaning("value")
_INFINITY = tree.Name("inf")
# By name: its range, if one is written.
Ranges = dict[str, tree.Range | None]


def big_operator(parser: Parser, piece: Piece) -> Node | None:
    if piece.symbol not in symbols.BIG_OPERATORS:
        return None
    if len({script.text for script in piece.scripts} - {"'"}) < len(piece.scripts):
        raise parser.reader.error("this takes one lower and one upper limit", piece)
    if piece.symbol == r"\int":
        return _integral(parser, piece)
    return _limit(parser, piece) if piece.symbol == r"\lim" else reduction(parser, piece.text[1:], piece)


def reduction(parser: Parser, name: str, piece: Piece) -> Node:
    reader, start = parser.reader, parser.at
    ranges, tests = _subscript(parser, piece)
    if second := _second_index(reader, piece, ranges, tests):
        ranges[second] = None
    with reader.binding(_indices(reader, ranges)), reader.ranging(ranges):
        stop = _foreign_tail(parser, ranges) if name != "sum" or parser.in_argument else None
        outer, parser.in_argument = parser.in_argument, False
        body = parser.operand(stop, holds=() if name == "prod" else ranges)
        parser.in_argument = outer
    if second and not is_free(second, body):
        raise reader.error(f"this does not run over `{second}`", piece)
    if not ranges:
        ranges = {_only_index(reader, body, piece): None}
        with reader.binding(ranges):
            body = parser.sum(ranges if name == "sum" else (), Item("+", body, parser.since(start)))
    if name == "prod":
        ranges = {index: _directed(reader, span) for index, span in ranges.items()}
    if (upper := piece.script("^")) and not any(ranges.values()):
        ranges = _from_one(parser, ranges, body, upper)
    if name in ("max", "min"):
        _require_indices(reader, ranges, body, piece)
    test = [conditions.joined("and", tests)] if tests else []
    node = reader.call(name, body, *_binders(ranges), *test, span=reader.span(piece, *parser.since(start)))
    for index in ranges:
        node = _unprimed(reader, node, index)
    return node


def _second_index(reader: Reader, piece: Piece, ranges: Ranges, tests: Sequence[Node]) -> str | None:
    """The declared `j` of `i \\ne j` or `i < j`, in the reading that runs over both."""
    lower = piece.script("_")
    if lower is None or has(lower.content, (":", ",", "|", r"\mid")):
        return None
    match list(ranges.items()), tests:
        case [(first, None)], [tree.Binary(op, left, tree.Name(second))] if left == tree.Name(first):
            free = second != first and reader.vocabulary.is_index(second) and second not in reader.bound
            return second if op != "=" and free and reader.otherwise("pair", second) else None
    return None


def _unprimed(reader: Reader, node: Node, index: str) -> Node:
    """A sum over `z'` runs over the values of the outcome `z`, if `z` itself does not stand in it."""
    outcome = index.removesuffix("_prime")
    if reader.knows(index) or not reader.is_kind(outcome, "outcome") or outcome in name_set(node):
        return node

    def renamed(part: Node) -> Node:
        return (
            tree.Name(outcome, span=part.span)
            if part == tree.Name(index)
            else tree.map_children(part, renamed)
        )

    return renamed(node)


def _require_indices(reader: Reader, ranges: Ranges, body: Node, piece: Piece) -> None:
    """Without a range or a subscript to run over, `max(f, x)` would be the larger of the two."""
    subscripts = [
        index for part in tree.walk(body) if isinstance(part, tree.Subscript) for index in part.indices
    ]
    if any(span is None and tree.Name(name) not in subscripts for name, span in ranges.items()):
        raise reader.error("an extreme runs over an index; give it a range, as in `1 \\le k \\le n`", piece)


def comprehension(parser: Parser, fence: Piece) -> Node | None:
    """`[e]_{k=1}^n` and `[e \\text{ for } k = 1..n]` are the column of its values."""
    cut = next((at for at, part in enumerate(fence.content) if spelled([part]).strip() == "for"), 0)
    if cut and fence.is_fence("[]"):
        binders = conditions.statements(parser, fence.content[cut + 1 :], fence, bare=True)
        named = (binder.left if isinstance(binder, tree.Binary) else binder for binder in binders)
        with parser.reader.binding(name for node in named for name in name_set(node)):
            return scripts.apply(
                parser, tree.For(parser.read(fence.content[:cut], fence), (*binders,)), fence
            )
    lower = fence.script("_")
    if lower is None or not has(lower.content, ["="]) or not fence.is_fence("[]", "()"):
        return None
    ranges, tests = _subscript(parser, fence)
    reader = parser.reader
    if tests or not all(ranges.values()) or any(reader.is_kind(name, "value") for name in ranges):
        raise reader.error("a value at a point cannot be read; write the difference out", fence)
    with reader.binding(ranges):
        node = tree.For(parser.read(fence.content, fence), _binders(ranges))
    return scripts.apply(parser, node, fence.without(lower, fence.script("^")))


def _binders(ranges: Ranges) -> tuple[Node, ...]:
    return tuple(tree.Binary("=", tree.Name(k), span) if span else tree.Name(k) for k, span in ranges.items())


def _indices(reader: Reader, ranges: Ranges) -> list[str]:
    """An outcome keeps its meaning when it is summed over."""
    return [name for name in ranges if not reader.is_kind(name, "outcome")]


def _directed(reader: Reader, span: tree.Range | None) -> tree.Range | None:
    if span and not span.descending and patterns.counts_down(reader, span.start, span.stop):
        return replace(span, descending=True)
    return span


def _subscript(parser: Parser, piece: Piece) -> tuple[Ranges, list[Node]]:
    """The indices under an operator, and the conditions on them."""
    reader, lower, upper = parser.reader, piece.script("_"), piece.script("^")
    if lower is None:
        return {}, []
    content = lower.content
    if content and all(map(index_name, content)):
        return dict.fromkeys(map(index_name, content)), []
    ranges: Ranges = {}
    tests: list[Node] = []
    starts: list[str] = []
    primed = [index_name(part) for part in content if part.script("'")]
    first = [index_name(part) for part in content[:1] if spelled(content[1:2]) == "="]
    with reader.binding(filter(None, (*first, *primed))):
        statements = conditions.statements(parser, content, lower, bare=True)
    for statement in statements:
        match statement:
            case tree.Name(name):
                ranges[name] = None
            case tree.Binary("=", tree.Name(name), tree.Range() as span):
                ranges[name] = span
            case tree.Binary("=", tree.Name(name), low) if name not in ranges and upper:
                starts.append(name)
                ranges[name] = _range_to(parser, low, upper)
            case tree.Binary("=", tree.Name(name), _) if name not in ranges:
                raise reader.error("this has a lower limit and no upper one; add it", piece)
            case _:
                tests += _bounds(reader, statement, ranges, lower)
    if upper and any(ranges.values()) and not starts:
        raise reader.error("this range has two upper limits; keep one", piece)
    return ranges, tests


def _range_to(parser: Parser, first: Node, upper: Piece) -> tree.Range:
    down = spelled(upper.content[:1]) == r"\downarrow"
    return tree.Range(first, parser.read(upper.content[down:], upper), down)


def _bounds(reader: Reader, test: Node, ranges: Ranges, lower: Piece) -> list[Node]:
    """Adds the indices that a condition brings in. `1 \\le i \\le n` is a range, and leaves no condition."""
    links = _conjuncts(test)
    rising = [link for link in links if isinstance(link, tree.Binary) and link.op in ("<", "<=")]
    inner = [link.right.id for link in rising[:-1] if isinstance(link.right, tree.Name)]
    if len(inner) == len(links) - 1 > 0 and not ranges.keys() & inner:
        last = rising[-1]
        for name, link in zip(inner, rising, strict=False):
            high = plus(last.right, -1) if last.op == "<" else last.right
            ranges[name] = tree.Range(plus(link.left, 1) if link.op == "<" else link.left, high)
        return []
    names = list(dict.fromkeys(part.id for part in tree.walk(test) if isinstance(part, tree.Name)))
    indices = [
        name for name in names if reader.is_integer(tree.Name(name)) or reader.is_kind(name, "outcome")
    ]
    new = [name for name in indices if not reader.knows(name)]
    if not ranges and not new and not indices:
        raise reader.error("this names no index; write it first, as in `i : x_i > 0`", lower)
    first = [] if ranges else ([name for name in indices if name not in reader.bound] or indices)[:1]
    ranges.update({name: None for name in (*first, *new) if name not in ranges})
    return [test]


def _conjuncts(test: Node) -> list[Node]:
    if isinstance(test, tree.Binary) and test.op == "and":
        return _conjuncts(test.left) + _conjuncts(test.right)
    return [test]


def _only_index(reader: Reader, body: Node, piece: Piece) -> str:
    found = reader.open_indices(body)
    if len(found) != 1:
        raise reader.error("say which index this runs over, as in `\\sum_i`", piece)
    return found.pop()


def _from_one(parser: Parser, ranges: Ranges, body: Node, upper: Piece) -> Ranges:
    """With an upper limit alone an index starts at 1, unless something here is numbered otherwise."""
    reader = parser.reader
    meanings = [reader.vocabulary.meaning(name) for name in sorted(name_set(body) | ranges.keys())]
    if any(meaning and not meaning.from_one for meaning in meanings):
        raise reader.error("give the lower limit too, since not everything here counts from 1", upper)
    return dict.fromkeys(ranges, _range_to(parser, tree.ONE, upper))


def _holds(pieces: Sequence[Piece], names: Collection[str]) -> bool:
    return any(stem(piece) in names or index_name(piece) in names for piece in everything_in(pieces))


def rebinds(pieces: Sequence[Piece], indices: Collection[str]) -> bool:
    """Whether they start with an operator that runs over just these indices anew."""
    lower = pieces[0].script("_") if pieces and pieces[0].symbol in symbols.BIG_OPERATORS else None
    return lower is not None and [index_name(piece) for piece in lower.content[:1]] == list(indices)


def _foreign_tail(parser: Parser, ranges: Ranges) -> Stop:
    """Factors without the index, after the last one with it, may stand inside or outside."""

    def stop(so_far: Sequence[Item]) -> bool:
        _, at = parser.upcoming()
        rest = split_at(parser.pieces[at:], *symbols.SIGNS)[0]
        if not rest or not any(_holds(item.pieces, ranges) for item in so_far):
            return False
        if rebinds(rest, ranges) or rest[0].symbol in symbols.BIG_OPERATORS and not _holds(rest, ranges):
            return True
        return not _holds(rest, ranges) and parser.reader.otherwise("tail", rest)

    return stop


def _limit(parser: Parser, piece: Piece) -> Node:
    reader, lower = parser.reader, piece.script("_")
    parts = split_at(lower.content, r"\to") if lower else []
    if (
        len(parts) != 2
        or len(parts[0]) != 1
        or not stem(parts[0][0])
        or parts[0][0].scripts
        or piece.scripts[1:]
    ):
        raise reader.error("write a limit as `\\lim_{x \\to a}`", piece)
    if parts[1] and any(spelled(script.content) in symbols.SIGNS for script in parts[1][-1].scripts):
        raise reader.error("a limit from one side cannot be checked; skip this formula", *parts[1])
    name, place = stem(parts[0][0]), parser.read(parts[1], piece)
    with reader.binding([name], _REAL):
        body = parser.operand(holds=[name])
    return reader.call("limit", body, tree.Binary("=", tree.Name(name), place), span=None)


def _integral(parser: Parser, piece: Piece) -> Node:
    reader, lower, upper = parser.reader, piece.script("_"), piece.script("^")
    if lower and upper:
        span = tree.Range(parser.read(lower.content, lower), parser.read(upper.content, upper))
    elif lower and spelled(lower.content) == "R" and lower.content[0].font:
        span = tree.Range(tree.Unary("-", _INFINITY), _INFINITY)
    else:
        raise reader.error("an integral needs both limits, as in `\\int_{-\\infty}^{\\infty}`", piece)
    integrand, variable = _up_to_differential(parser, piece)
    with reader.binding([stem(variable)], _REAL):
        body = parser.read(integrand, piece) if integrand else tree.ONE
    return reader.call("integrate", body, tree.Binary("=", tree.Name(stem(variable)), span), span=None)


def _is_differential(pieces: Pieces) -> bool:
    return len(pieces) == 2 and spelled(pieces[:1]) == "d" and pieces[1].is_letter and not pieces[1].scripts


def _up_to_differential(parser: Parser, integral: Piece) -> tuple[Pieces, Piece]:
    start, inner = parser.at, 0
    for at in range(start, len(parser.pieces)):
        piece = parser.pieces[at]
        inner += piece.symbol == r"\int"
        if _is_differential(parser.pieces[at : at + 2]) and (inner := inner - 1) < 0:
            parser.at = at + 2
            return parser.pieces[start:at], parser.pieces[at + 1]
        if at == start and piece.symbol == r"\frac" and not piece.scripts and _is_differential(piece.content):
            parser.at = at + 1
            one = (piece.content[0].but(text="1"),)
            return (piece.but(parts=(one, piece.parts[1])),), piece.content[1]
    raise parser.reader.error("this integral lacks its `dx`; end it with one", integral)
