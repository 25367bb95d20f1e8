r"""Chain rules under `layout: schematic`, where their factors are read by what they are meant to join.

`\frac{\partial L}{\partial z} \frac{\partial z}{\partial W}` is `sum(diff(L, z[k]) * diff(z[k], W), k)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import count, islice
from typing import NamedTuple

from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.linear import constant, difference, linear
from derivcheck.syntax import tree
from derivcheck.syntax.latex.pieces import everything_in, has
from derivcheck.syntax.tree import Binary, Call, Name, Node, Range, Subscript

SCHEMATIC = "schematic"
_DIFF = Name("diff")
_RANKS = {"scalar": 0, "column": 1, "row": 1, "matrix": 2}


class _Slope(NamedTuple):
    body: Node
    by: Node


def _slope(node: Node | None) -> _Slope | None:
    return _Slope(*node.args) if isinstance(node, Call) and node.function == _DIFF else None


def _whole(node: Node) -> Node:
    return _whole(node.base) if isinstance(node, Subscript) else node


def _name(node: Node) -> str:
    whole = _whole(node)
    head = whole.function if isinstance(whole, Call) else whole
    return head.id if isinstance(head, Name) else ""


def _rank(context: Context, node: Node) -> int | None:
    return _RANKS.get(context.form(node) or "")


def _ranks(context: Context, node: Node) -> tuple[int | None, int | None]:
    """Of what a factor differentiates, and of what it is by."""
    match node:
        case Call(Name("prod"), (step, _)) if _slope(step) and context.form(node) == "matrix":
            return 1, 1
    slope = _slope(node)
    return (_rank(context, slope.body), _rank(context, slope.by)) if slope else (None, None)


def reach(context: Context, factors: Sequence[Node]) -> int:
    """How many of the factors make a chain that starts with an array, and has no ordinary meaning."""
    if not factors[1:] or not any(map(_slope, factors[1:])):
        return 0
    first, length = factors[0], 1
    rank = _rank(context, first) if _ranks(context, first)[0] in (0, None) else None
    while rank and length < len(factors) and (ranks := _ranks(context, factors[length]))[0] == rank:
        rank, length = ranks[1], length + 1
    if length == 1 or not _slope(factors[length - 1]):
        return 0
    form = context.form(first)
    # After any other array, a missing transpose must not be made up for.
    is_gradient = _slope(first) or _name(first).startswith("delta") and form == "column"
    is_ordinary = form == "row" or not is_gradient
    return 0 if is_ordinary and all(map(context.form, factors[1:length])) else length


def contracted(context: Context, factors: Sequence[Node]) -> Node:
    """Summed over the entries of each array that two neighbours share."""
    free = _free_indices(context, factors)
    shared = [tuple(next(free) for _ in range(_ranks(context, each)[0] or 0)) for each in factors[1:]]
    entries = map(_entry, factors, [(), *shared], [*shared, ()])
    return context.call("sum", reduce(partial(Binary, "*"), entries), *sum(shared, ()), span=None)


def _free_indices(context: Context, factors: Sequence[Node]) -> Iterator[Node]:
    taken = name_set(tree.Items(tuple(factors)))
    names = (letter + str(n or "") for n in count() for letter in "kmpqrs")
    return (Name(name) for name in names if name not in taken and not context.knows(name))


def _entry(factor: Node, above: tuple[Node, ...], below: tuple[Node, ...]) -> Node:
    if not (slope := _slope(factor)):
        return Subscript(factor, (*above, *below))
    pairs = zip(slope, (above, below), strict=True)
    return Call(_DIFF, tuple(Subscript(part, at) if at else part for part, at in pairs), span=factor.span)


def diagonal(context: Context, factor: Node, other: Node) -> Node:
    r"""In `g \odot da/dz`, each entry of `a` is differentiated by its own entry of `z`."""
    rank = _rank(context, other)
    if context.vocabulary.layout != SCHEMATIC or not (rank and _slope(factor)):
        return factor
    if _ranks(context, factor) != (rank, rank):
        return factor
    indices = tuple(islice(_free_indices(context, [factor]), rank))
    entries = tree.For(_entry(factor, indices, indices), indices, span=factor.span)
    return tree.Transpose(entries) if context.form(other) == "row" else entries


def completed(context: Context, side: Node) -> Node:
    """With what only a whole side shows: which derivatives are direct, and the order of a product."""
    if not name_set(side) & {"diff", "prod"}:
        return side
    side = _with_named_products(context, side)
    slopes = _slopes(side)
    fractions = (piece for piece in everything_in(context.side) if piece.symbol == r"\frac")
    partials = {piece.start for piece in fractions if has(piece.content[:1], [r"\partial"])}

    def visit(node: Node, steps: frozenset[str]) -> Node:
        match node:
            case Call(Name("sum"), (body, *binders)):
                steps = steps.union(_steps_summed(context, body, binders))
        written = _slope(node) if node.span and node.span.start in partials else None  # `d` is total
        match node := tree.map_children(node, lambda child: visit(child, steps)):
            case Call(_, args) if written and _is_direct(context, written, slopes):
                return context.call("partial", *args, span=node.span)
            case Call(_, (body, by)) if written and _is_shared(context, written, steps):
                return context.call("partial", _within_step(context, body, _name(by)), by, span=node.span)
            case Call(Name("prod"), (step, Binary("=", index, Range(first, last, False)))):
                if _is_jacobian(context, step, index):
                    return context.call(
                        "prod", step, Binary("=", index, Range(last, first, True)), span=node.span
                    )
        return node

    return visit(side, frozenset())


def _with_named_products(context: Context, node: Node) -> Node:
    r"""`\text{prod}(a, b)` joins two factors of a chain rule, whatever their shapes."""
    match node := tree.map_children(node, partial(_with_named_products, context)):
        case Call(Name("prod"), (first, second)) if _slope(second) and not context.knows("prod"):
            is_array = _ranks(context, second)[0]
            joined = contracted(context, (first, second)) if is_array else Binary("*", first, second)
            return joined.placed(node.span)
    return node


def _slopes(node: Node) -> list[_Slope]:
    return list(filter(None, map(_slope, tree.walk(node))))


def _is_jacobian(context: Context, factor: Node, index: Node) -> bool:
    """Whether it is `dh_j/dh_{j-1}`, or may be its formula. Each stands to the left of the one before it."""
    match _slope(factor):
        case (Call(family, (later,)), Call(same, (earlier,))) if family == same:
            return constant(difference(later, earlier)) == linear(later).get(index) == 1
    parts = list(tree.walk(factor))
    is_slope = any(isinstance(each, Call) and each.function == Name("diag") for each in parts)
    is_step = any(_is_recursive(context, each) and index in tree.walk(each) for each in parts)
    return is_slope and is_step and not any(isinstance(each, tree.Transpose) for each in parts)


def _is_recursive(context: Context, node: Node) -> bool:
    return isinstance(_whole(node), Call) and _name(node) in context.vocabulary.mentions(_name(node))


def _steps_summed(context: Context, body: Node, binders: Sequence[Node]) -> Iterator[str]:
    """The `t` of `sum_t dL/dh_t · dh_t/dW`, whose first factor has the paths through all later steps."""
    entering = [each for each in _slopes(body) if _is_recursive(context, each.by)]
    for index in (_name(each.left if isinstance(each, Binary) else each) for each in binders):
        if any(index not in name_set(_whole(each.body)) for each in entering):
            yield index


def _is_shared(context: Context, slope: _Slope, steps: frozenset[str]) -> bool:
    """Whether one of the summed steps of a recursion is differentiated by a weight that they all read."""
    if steps.isdisjoint(name_set(_whole(slope.body))):
        return False
    weight = _whole(slope.by)
    is_read = _name(weight) in context.vocabulary.mentions(_name(slope.body))
    return isinstance(weight, Name) and is_read and _is_recursive(context, slope.body)


def _within_step(context: Context, member: Node, weight: str) -> Node:
    """With the names of its own step opened as far as the weight, so that only earlier steps are held."""
    vocabulary, step = context.vocabulary, _whole(member)

    def opened(node: Node) -> Node:
        whole = _whole(node)
        is_own = isinstance(whole, Call) and isinstance(step, Call) and whole.args == step.args
        if is_own and weight in vocabulary.mentions(_name(whole)) and (formula := vocabulary.opened(node)):
            return opened(formula)
        return tree.map_children(node, opened)

    between = (name for name in vocabulary.reads(_name(step)) if name != _name(step))
    return opened(member) if any(weight in vocabulary.mentions(name) for name in between) else member


def _is_direct(context: Context, slope: _Slope, others: Sequence[_Slope]) -> bool:
    """Whether the side has other terms for the longer paths, which would else be counted twice."""
    subject, variable = _whole(slope.body), _whole(slope.by)
    if not (isinstance(variable, Name) and _name(subject)):
        return False
    is_call = isinstance(subject, Call) and not all(map(context.is_integer, subject.args))
    read = set(map(_name, tree.children(subject))) if is_call else context.vocabulary.reads(_name(subject))
    if variable.id not in read:
        return False
    return any(
        _name(each.by) in read
        and variable.id in context.vocabulary.mentions(_name(each.by))
        and _whole(each.by) not in (subject, variable)
        and (
            _name(each.body) == _name(subject)
            if is_call
            else _whole(each.body) == subject or isinstance(_whole(each.by), Name)
        )
        for each in others
    )
