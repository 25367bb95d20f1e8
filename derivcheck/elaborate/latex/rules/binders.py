"""Operators that bind a variable: sums, products, extremes, integrals and limits."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from derivcheck.elaborate.latex import dots, events
from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.cursor import Cursor, Stop, rebinds
from derivcheck.elaborate.latex.linear import plus
from derivcheck.elaborate.latex.names import name_at
from derivcheck.elaborate.latex.products import Item
from derivcheck.elaborate.latex.rules import conditions, points, scripts
from derivcheck.syntax import tree
from derivcheck.syntax.indices import is_free
from derivcheck.syntax.latex import membership, symbols
from derivcheck.syntax.latex.data_sums import subscripted, with_data_indexed
from derivcheck.syntax.latex.letters import index_name, stem
from derivcheck.syntax.latex.nodes import Integral
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Meaning

_REAL = Meaning("value")
_INFINITY = tree.Name("inf")
# By name: its range, if one is written.
Ranges = dict[str, tree.Range | None]


def big_operator(cursor: Cursor, piece: Piece) -> Node | None:
    if piece.symbol not in symbols.BIG_OPERATORS:
        return None
    if len({script.text for script in piece.scripts} - {"'"}) < len(piece.scripts):
        raise cursor.context.unsupported("this takes one lower and one upper limit", piece)
    if piece.symbol == r"\int":
        return _integral(cursor, piece)
    return _limit(cursor, piece) if piece.symbol == r"\lim" else reduction(cursor, piece.text[1:], piece)


def binds_ahead(cursor: Cursor, piece: Piece) -> bool:
    r"""Whether the factors after it have its index, as in `\Sigma_i x_i`, or any, as in `\Sigma x_i`."""
    lower, rest = piece.script("_"), split_at(cursor.pieces[cursor.at :], *symbols.SIGNS)[0]
    if not piece.scripts:
        return not piece.font and bool(subscripted(rest))
    return bool(
        lower and lower.content and not piece.font and _holds(rest, [index_name(lower.content[0]) or "?"])
    )


def reduction(cursor: Cursor, name: str, piece: Piece) -> Node:
    context, start = cursor.context, cursor.at
    ranges, tests = _subscript(cursor, piece)
    if second := _second_index(context, piece, ranges, tests):
        ranges[second] = None
    with context.binding(_indices(context, ranges)), context.ranging(ranges):
        stop = _foreign_tail(cursor, ranges) if name != "sum" or cursor.in_argument else None
        outer, cursor.in_argument = cursor.in_argument, False
        body = cursor.operand(stop, holds=() if name == "prod" else ranges)
        cursor.in_argument = outer
    if second and not is_free(second, body):
        raise context.unsupported(f"this does not run over `{second}`", piece)
    if not (ranges or piece.scripts or _open_indices(context, body)) and context.form(body) in (
        "column",
        "row",
    ):
        return context.call(name, body, span=None)
    if not (ranges or piece.scripts) and (data := _over_data(cursor, piece, start)):
        return data
    if not ranges:
        ranges = {_only_index(context, body, piece): None}
        # It is read again, since a spelling or a label may mean something else once the index is bound.
        cursor.at, cursor.in_argument = start, False
        with context.binding(ranges):
            body = cursor.operand(stop, holds=ranges if name == "sum" else ())
        cursor.in_argument = outer
    if name == "prod":
        ranges = {index: _directed(context, span) for index, span in ranges.items()}
    if (upper := piece.script("^")) and not any(ranges.values()):
        ranges = _from_one(cursor, ranges, body, upper)
    if name in ("max", "min"):
        _require_indices(context, ranges, body, piece)
    test = [conditions.joined("and", tests)] if tests else []
    node = context.call(name, body, *_binders(ranges), *test, span=context.span(piece, *cursor.since(start)))
    for index in ranges:
        node = _unprimed(context, node, index)
    return node


def _over_data(cursor: Cursor, piece: Piece, start: int) -> Node | None:
    r"""`\sum x y`, for two vectors that have no product."""
    written = (piece, *cursor.since(start))
    indexed = with_data_indexed(written)
    return cursor.read(indexed, piece) if indexed != written else None


def _second_index(context: Context, piece: Piece, ranges: Ranges, tests: Sequence[Node]) -> str | None:
    """The declared `j` of `i \\ne j` or `i < j`, in the reading that runs over both."""
    lower = piece.script("_")
    if lower is None or has(lower.content, (":", ",", "|", r"\mid")):
        return None
    match list(ranges.items()), tests:
        case [(first, None)], [tree.Binary(op, left, tree.Name(second))] if left == tree.Name(first):
            free = second != first and context.vocabulary.is_index(second) and second not in context.bound
            return second if op != "=" and free and context.otherwise("pair", second) else None
    return None


def _unprimed(context: Context, node: Node, index: str) -> Node:
    """A sum over `z'` runs over the values of the outcome `z`, if `z` itself does not stand in it."""
    outcome = index.removesuffix("_prime")
    if context.knows(index) or not context.is_kind(outcome, "outcome") or outcome in name_set(node):
        return node

    def renamed(part: Node) -> Node:
        return (
            tree.Name(outcome, span=part.span)
            if part == tree.Name(index)
            else tree.map_children(part, renamed)
        )

    return renamed(node)


def _require_indices(context: Context, ranges: Ranges, body: Node, piece: Piece) -> None:
    """Without a range or a subscript to run over, `max(f, x)` would be the larger of the two."""
    subscripts = [
        index for part in tree.walk(body) if isinstance(part, tree.Subscript) for index in part.indices
    ]
    if any(span is None and tree.Name(name) not in subscripts for name, span in ranges.items()):
        raise context.unsupported(
            "an extreme runs over an index; give it a range, as in `1 \\le k \\le n`", piece
        )


def comprehension(cursor: Cursor, fence: Piece) -> Node | None:
    """`[e]_{k=1}^n` and `[e \\text{ for } k = 1..n]` are the column of its values."""
    cut = next((at for at, part in enumerate(fence.content) if spelled([part]).strip() == "for"), 0)
    if cut and fence.is_fence("[]"):
        binders = conditions.statements(cursor, fence.content[cut + 1 :], fence, bare=True)
        named = (binder.left if isinstance(binder, tree.Binary) else binder for binder in binders)
        with cursor.context.binding(name for node in named for name in name_set(node)):
            return scripts.apply(
                cursor, tree.For(cursor.read(fence.content[:cut], fence), (*binders,)), fence
            )
    lower = fence.script("_")
    if lower is None or not has(lower.content, ["="]) or not fence.is_fence("[]", "()"):
        return None
    context = cursor.context
    if context.is_kind(stem(lower.content[0]), "value"):
        return None
    ranges, tests = _subscript(cursor, fence)
    if tests or not all(ranges.values()) or any(context.is_kind(name, "value") for name in ranges):
        raise context.unsupported("a value at a point cannot be read; write the difference out", fence)
    with context.binding(ranges):
        node = tree.For(cursor.read(fence.content, fence), _binders(ranges))
    return scripts.apply(cursor, node, fence.without(lower, fence.script("^")))


def _binders(ranges: Ranges) -> tuple[Node, ...]:
    return tuple(tree.Binary("=", tree.Name(k), span) if span else tree.Name(k) for k, span in ranges.items())


def _indices(context: Context, ranges: Ranges) -> list[str]:
    """An outcome keeps its meaning when it is summed over."""
    return [name for name in ranges if not context.is_kind(name, "outcome")]


def _directed(context: Context, span: tree.Range | None) -> tree.Range | None:
    if span and not span.descending and dots.counts_down(context, span.start, span.stop):
        return replace(span, descending=True)
    return span


def _subscript(cursor: Cursor, piece: Piece) -> tuple[Ranges, list[Node]]:
    """The indices under an operator, and the conditions on them."""
    context, lower, upper = cursor.context, piece.script("_"), piece.script("^")
    if lower is None:
        return {}, []
    content = tuple(
        part for part in lower.content if part.symbol != r"\forall" and part.text.strip() != "all"
    )
    if len(content) > 4 and spelled(content[1:4:2]) == "=:" and not has(content[4:], symbols.CONDITION_SIGNS):
        content = (*content[:3], content[3].but(text=".."), *content[4:])
    if upper and spelled(content) == "1":
        return {}, []
    if content and all(map(index_name, content)):
        return dict.fromkeys(map(index_name, content)), []
    member, *family = split_at(content, r"\in")
    if len(family) == 1 and not upper and (index := membership.index_of(member)):
        with context.binding([index_name(index)]):
            if test := conditions.in_family(cursor, member, family[0]):
                return {index_name(index): None}, [test]
    ranges: Ranges = {}
    tests: list[Node] = []
    starts: list[str] = []
    primed = [index_name(part) for part in content if part.script("'")]
    # Without an upper limit, `y_i = 1` is a condition on i.
    is_entry = not upper and any(
        part.is_letter for each in content[:1] for part in everything_in(each.scripts)
    )
    first = [index_name(part) for part in content[:1] if spelled(content[1:2]) == "=" and not is_entry]
    uppers = split_at(upper.content, ",") if upper else []
    with context.binding(filter(None, (*first, *primed))):
        statements = conditions.statements(cursor, content, lower, bare=True)
    for statement in statements:
        match statement:
            case tree.Name(name):
                ranges[name] = None
            case tree.Binary("=", tree.Name(name), tree.Range() as span):
                ranges[name] = span
            case tree.Binary("=", tree.Name(name), low) if name not in ranges and upper:
                starts.append(name)
                last = uppers[len(starts) - 1] if len(uppers) == len(statements) else upper.content
                named = len(last) > 2 and last[1].symbol == "=" and index_name(last[0]) == name
                ranges[name] = _range_to(cursor, low, upper.but(parts=(last[2 * named :],)))
            case tree.Binary("=", tree.Name(name), tree.ONE) if name not in ranges and piece.symbol in (
                r"\sum",
                r"\prod",
            ):
                ranges[name] = None
                _require_start(cursor, name, piece)
            case tree.Binary("=", tree.Name(name), tree.Name()) if not ranges and _has_complement(
                cursor, content
            ):
                ranges[name] = None
                tests.append(statement)
            case tree.Binary("=", tree.Name(name), _) if name not in ranges:
                raise context.unsupported("this has a lower limit and no upper one; add it", piece)
            case _:
                tests += _bounds(context, statement, ranges, lower)
    if upper and any(ranges.values()) and not starts:
        raise context.unsupported("this range has two upper limits; keep one", piece)
    return ranges, tests


def _has_complement(cursor: Cursor, test: Pieces) -> bool:
    r"""Beside `\sum_{k \ne i}`, `\sum_{k = i}` has one term, and no lower limit."""
    other = spelled(test).replace("=", "!=")
    return any(part.text == "_" and spelled(part.content) == other for part in everything_in(cursor.pieces))


def _require_start(cursor: Cursor, index: str, piece: Piece) -> None:
    """`\\sum_{i=1}` runs as far as what `i` subscripts does, if everything here counts from 1."""
    context, rest = cursor.context, split_at(cursor.pieces[cursor.at :], *symbols.SIGNS)[0]
    parts = list(everything_in(rest))
    found = (name_at(context, [part], 0) for part in parts)
    meanings = [context.meaning(index), *(context.meaning(each.name) for each in found if each)]
    subscripts = any(part.text == "_" and _holds(part.content, [index]) for part in parts)
    if not subscripts or any(meaning and not meaning.from_one for meaning in meanings):
        raise context.unsupported("this has a lower limit and no upper one; add it", piece)


def _range_to(cursor: Cursor, first: Node, upper: Piece) -> tree.Range:
    down = spelled(upper.content[:1]) == r"\downarrow"
    return tree.Range(first, cursor.read(upper.content[down:], upper), down)


def _bounds(context: Context, test: Node, ranges: Ranges, lower: Piece) -> list[Node]:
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
        name for name in names if context.is_integer(tree.Name(name)) or context.is_kind(name, "outcome")
    ]
    new = [name for name in indices if not context.knows(name)]
    if not ranges and not new and not indices:
        raise context.unsupported("this names no index; write it first, as in `i : x_i > 0`", lower)
    first = [] if ranges else ([name for name in indices if name not in context.bound] or indices)[:1]
    ranges.update({name: None for name in (*first, *new) if name not in ranges})
    return [test]


def _conjuncts(test: Node) -> list[Node]:
    if isinstance(test, tree.Binary) and test.op == "and":
        return _conjuncts(test.left) + _conjuncts(test.right)
    return [test]


def _only_index(context: Context, body: Node, piece: Piece) -> str:
    found = context.open_indices(body) or _open_indices(context, body)
    if len(found) != 1:
        raise context.ambiguous("say which index this runs over, as in `\\sum_i`", piece)
    return found.pop()


def _open_indices(context: Context, body: Node) -> set[str]:
    """Those of entries and of members."""
    found = context.open_indices(body)
    for part in tree.walk(body):
        match part:
            case tree.Call(tree.Name(name), args) if (meaning := context.meaning(name)) and meaning.params:
                found |= {index for arg in args for index in name_set(arg)} - context.bound.keys()
    return found - set(context.vocabulary.sizes)


def _from_one(cursor: Cursor, ranges: Ranges, body: Node, upper: Piece) -> Ranges:
    """With an upper limit alone an index starts at 1, unless something here is numbered otherwise."""
    context = cursor.context
    meanings = [context.vocabulary.meaning(name) for name in sorted(name_set(body) | ranges.keys())]
    if any(meaning and not meaning.from_one for meaning in meanings):
        raise context.ambiguous("give the lower limit too, since not everything here counts from 1", upper)
    return dict.fromkeys(ranges, _range_to(cursor, tree.ONE, upper))


def _holds(pieces: Sequence[Piece], names: Collection[str]) -> bool:
    return any(stem(piece) in names or index_name(piece) in names for piece in everything_in(pieces))


def _foreign_tail(cursor: Cursor, ranges: Ranges) -> Stop:
    """Factors without the index, after the last one with it, may stand inside or outside."""

    def stop(so_far: Sequence[Item]) -> bool:
        _, at = cursor.upcoming()
        rest = split_at(cursor.pieces[at:], *symbols.SIGNS)[0]
        if not rest or not any(_holds(item.pieces, ranges) for item in so_far):
            return False
        if rebinds(rest, ranges) or rest[0].symbol in symbols.BIG_OPERATORS and not _holds(rest, ranges):
            return True
        if _holds(rest, ranges):
            return False
        # A prior stands beside the product over the samples.
        return events.is_probability(rest[:2]) or cursor.context.otherwise("tail", rest)

    return stop


def _limit(cursor: Cursor, piece: Piece) -> Node:
    context, lower = cursor.context, piece.script("_")
    parts = split_at(lower.content, r"\to") if lower else []
    if len(parts) != 2 or piece.scripts[1:]:
        raise context.unsupported("write a limit as `\\lim_{x \\to a}`", piece)
    if parts[1] and any(spelled(script.content) in symbols.SIGNS for script in parts[1][-1].scripts):
        raise context.unsupported("a limit from one side cannot be checked; skip this formula", *parts[1])
    place = cursor.read(parts[1], piece)
    if name := _approaching(parts[0]):
        variable: Node = tree.Name(name)
        with context.binding([name], _REAL):
            body = cursor.operand(holds=[name])
    else:
        part = cursor.read(parts[0], piece)
        variable, body = points.named_part(context, cursor.operand(holds=name_set(part)), part, piece)
    return context.call("limit", body, tree.Binary("=", variable, place), span=None)


def softmax(cursor: Cursor, piece: Piece) -> Node | None:
    r"""`\text{softmax}_j(e_{ij})` is normalised over the index that it names."""
    context, lower, fence = cursor.context, piece.script("_"), cursor.peek()
    index = index_name(lower.content[0]) if lower and len(lower.content) == len(piece.scripts) == 1 else ""
    if not (index and fence and fence.is_fence("()", "[]")):
        return None
    score = cursor.read(fence.content, fence)
    if context.form(score) != "scalar" or not is_free(index, score):
        return None
    weight = context.call("exp", score, span=None)
    total = context.call("sum", weight, tree.Name(index), span=None)
    return scripts.apply(cursor, tree.Binary("/", weight, total), cursor.take(), piece.start)


def _approaching(variable: Pieces) -> str:
    r"""The name of `h` or of `\Delta x`."""
    fits = len(variable) == 1 or len(variable) == 2 and variable[0].symbol == r"\Delta"
    is_plain = all(stem(part) and not part.scripts for part in variable)
    return "_".join(map(stem, variable)) if fits and is_plain else ""


def _limit_of(integral: Piece, script: Piece) -> Pieces:
    """Without the `x =` of `x = 0`."""
    named = isinstance(integral, Integral) and spelled(script.content[:2]) == f"{integral.variable.text}="
    return script.content[2 * named :]


def _integral(cursor: Cursor, piece: Piece) -> Node:
    context, lower, upper = cursor.context, piece.script("_"), piece.script("^")
    if lower and upper:
        span = tree.Range(
            cursor.read(_limit_of(piece, lower), lower), cursor.read(_limit_of(piece, upper), upper)
        )
    elif lower and spelled(lower.content) == "R" and lower.content[0].font:
        span = tree.Range(tree.Unary("-", _INFINITY), _INFINITY)
    else:
        raise context.unsupported("an integral needs both limits, as in `\\int_{-\\infty}^{\\infty}`", piece)
    if not isinstance(piece, Integral):
        raise context.unsupported("this integral lacks its `dx`; end it with one", piece)
    name, after = stem(piece.variable), cursor.pieces[cursor.at : cursor.at + 2]
    if spelled(after[:1]) == "d" and after[-1].is_letter and after[1:]:
        raise context.ambiguous("it is not clear which `d` ends this integral; write `d \\cdot x`", *after)
    with context.binding([name], _REAL):
        body = cursor.read(piece.integrand, piece) if piece.integrand else tree.ONE
    return context.call("integrate", body, tree.Binary("=", tree.Name(name), span), span=None)
