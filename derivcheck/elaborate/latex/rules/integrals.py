r"""Integrals over all values of a variable, and means, entropies and divergences of named distributions.

`\mathbb E_{z \sim \mathcal N(m, S)}[f(z)]` is `E(f(z), z ~ normal(m, S))`. The variable need not be declared:
it has the shape of the mean.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, suppress

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.context import Context, name_set
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.names import whole_name
from derivcheck.elaborate.latex.rules import calls, distributions, scripts
from derivcheck.syntax import tree
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled, split_at
from derivcheck.syntax.tree import Name, Node
from derivcheck.terms.distributions import LAWS
from derivcheck.text import InputError

# With none of these, nor a function of the author's, `\int … dx` asks for an antiderivative.
_DECAYING = {"gaussian", "pdf", "exp", "e"}


def read(cursor: Cursor, piece: Piece) -> Node | None:
    """`piece` has just been taken."""
    if piece.symbol in events.INTEGRALS:
        return _integral(cursor, piece)
    if events.is_mean(piece):
        return _mean(cursor, piece)
    letter = stem(piece)
    return (
        _entropy(cursor, piece)
        if letter in ("H", "h")
        else _divergence(cursor, piece)
        if letter.startswith(("D", "K"))
        else None
    )


def finished(cursor: Cursor, node: Node, first: Piece) -> Node:
    """Takes the brackets, and applies their scripts."""
    fence = cursor.take()
    return scripts.apply(
        cursor, node.placed(cursor.context.span(first, fence.but(scripts=()))), fence, first.start
    )


def operand(cursor: Cursor, names: Sequence[str]) -> Node:
    outer, cursor.in_argument = cursor.in_argument, False
    body = cursor.operand(holds=names)
    cursor.in_argument = outer
    return body


def averaged(cursor: Cursor, piece: Piece, draws: Sequence[Node]) -> Node:
    """The mean of what follows, in brackets or not."""
    fence = cursor.peek() if calls.sees_brackets(cursor, *calls.BRACKETS) else None
    is_whole = fence and (fence.text != "()" or not (cursor.pieces[cursor.at + 1 :] or fence.scripts))
    if fence and (is_whole or not cursor.context.otherwise("operand", fence)):
        return finished(cursor, tree.Call(Name("E"), (cursor.read(fence.content, fence), *draws)), piece)
    return tree.Call(Name("E"), (operand(cursor, []), *draws))


def _variable(context: Context, cell: Pieces) -> str:
    whole = whole_name(context, cell) if cell else None
    return whole.name if whole and not whole.last.scripts else events.name_of(cell)


def _integral(cursor: Cursor, piece: Piece) -> Node | None:
    context, lower = cursor.context, piece.script("_")
    if (found := events.integral(cursor.pieces, cursor.at - 1)) is None:
        return None
    names = [_variable(context, cell) for cell in found[1]]
    if not all(names) or any(context.is_kind(name, "outcome") for name in names):
        return None
    is_real = bool(
        lower and (piece.script("^") or lower.content[:1] and lower.content[0].font == "blackboard")
    )
    size = lower.content[0].script("^") if lower and is_real and not names[1:] else None
    sizes = (cursor.read(size.content, size),) if size else ()
    domains = {name: _domain(context, name, is_real, sizes) for name in names}
    if not all(domains.values()):
        return None
    if lower and is_real and not sizes and not names[1:] and domains[names[0]] != Name(names[0]):
        return None  # an ordinary integral from -inf to inf
    with ExitStack() as bindings:
        for domain in filter(None, domains.values()):
            bindings.enter_context(context.drawing(domain))
        node = cursor.read(found[0], piece)
    is_scalar = all(context.form(Name(name)) == "scalar" for name in names)
    if (
        not lower
        and is_scalar
        and not any(n in _DECAYING or context.is_kind(n, "function") for n in name_set(node))
    ):
        return None
    cursor.at = found[2]
    for domain in filter(None, domains.values()):
        node = context.call("integrate", node, domain, span=None)
    return node


def _domain(context: Context, name: str, is_real: bool, sizes: tuple[Node, ...]) -> Node | None:
    """A declared variable has its own values, unless the limits say that they are all reals."""
    if sizes:
        return tree.Binary("in", Name(name), tree.Subscript(Name("real"), sizes))
    is_declared = context.is_kind(name, "value") and name not in context.bound
    if is_declared and (not is_real or context.form(Name(name)) != "scalar"):
        return Name(name)
    return tree.Binary("in", Name(name), Name("real")) if is_real else None


def named_law(cursor: Cursor, cell: Pieces) -> tuple[Node | None, tree.Call] | None:
    r"""The variable of `\mathcal N(z \mid m, S)`, if it names one, and the distribution."""
    if not cell[1:] or not cell[-1].is_fence("()", "[]") or cell[-1].scripts:
        return None
    context, (head, *rest, fence) = cursor.context, cell
    if stem(head) == "N" and not rest and (head.font == "script" or not context.is_kind("N", "function")):
        if not all(_is_dimension(context, head, script) for script in head.scripts):
            return None
        args = calls.arguments(cursor, fence.content, fence)
        law = tree.Call(Name("normal"), args[-2:], span=context.span(*cell))
        return (args[0] if args[2:] else None, law) if len(args) in (2, 3) else None
    if not distributions.law_at(cell, 0, expected=True) or context.is_kind(stem(head), "function"):
        return None
    match cursor.read(cell, head):
        case tree.Call(Name("pdf"), (value, tree.Call() as named)):
            return value, named
        case tree.Call(Name(name)) as named if name in LAWS:
            return None, named
        case tree.Call(Name("Exp"), rate) as named:
            return None, tree.Call(Name("exponential"), rate, span=named.span)
    return None


def _is_dimension(context: Context, head: Piece, script: Piece) -> bool:
    r"""As in `\mathcal N_d`. Another script names another distribution, as `\mathcal N_+` does."""
    text = spelled(script.content)
    is_size = text.isdigit() or (len(text) == 1 and text.islower()) or text in context.vocabulary.sizes
    return script is head.script("_") and is_size


def _mean(cursor: Cursor, piece: Piece) -> Node | None:
    context, lower = cursor.context, piece.script("_")
    if lower is None or context.knows("E") or piece.script("^"):
        return None
    draws: list[Node] = []
    name = ""
    with ExitStack() as bindings:
        for cell in split_at(lower.content, ","):
            *left, right = split_at(cell, r"\sim")
            if left[1:] or (found := named_law(cursor, right)) is None:
                return None
            own = found[0].id if isinstance(found[0], Name) else ""
            name = _variable(context, left[0]) if left else own
            if not name or (found[0] and own != name):
                return None
            draws.append(tree.Binary("~", Name(name), found[1]))
            bindings.enter_context(context.drawing(draws[-1]))
        if not context.knows(name):
            return _at_some_size(cursor, piece, name, draws)
        return averaged(cursor, piece, draws)


def _at_some_size(cursor: Cursor, piece: Piece, name: str, draws: Sequence[Node]) -> Node:
    r"""Under `\mathcal N(0, I)`, a vector that is not declared has the size that the body gives it."""
    context, start = cursor.context, cursor.at
    for size in context.vocabulary.sizes:
        space = tree.Binary("in", Name(name), tree.Subscript(Name("real"), (Name(size),)))
        with context.drawing(space), suppress(InputError):
            node = averaged(cursor, piece, draws)
            if context.fits(tree.children(node)[1]):
                return node
        cursor.at = start
    raise context.ambiguous(f"nothing here tells the size of `{name}`: declare it, or write `I_n`", piece)


def _laws(cursor: Cursor, piece: Piece, cells: Sequence[Pieces]) -> list[Node]:
    """Nothing unless all are named, and of one variable. With it, a declared function may take them."""
    found = [each for cell in cells if (each := named_law(cursor, cell))]
    variables = {variable for variable, _ in found if variable}
    if variables and cursor.context.is_kind(events.name_of([piece]), "function"):
        return []
    is_alike = len(variables) < 2 and all(isinstance(each, Name) for each in variables)
    return [law for _, law in found] if len(found) == len(cells) and is_alike else []


def _entropy(cursor: Cursor, piece: Piece) -> Node | None:
    """Of one distribution, or the cross-entropy of two."""
    context, fence = cursor.context, cursor.peek()
    if not (fence and fence.is_fence(*calls.BRACKETS)) or piece.scripts:
        return None
    if len(laws := _laws(cursor, piece, split_at(fence.content, ","))) not in (1, 2):
        return None
    node = context.call("entropy", laws[0], span=None)
    if laws[1:]:
        node = tree.Binary("+", node, context.call("KL", *laws, span=None))
    return finished(cursor, node, piece)


def _divergence(cursor: Cursor, piece: Piece) -> Node | None:
    found = events.divergence(cursor.pieces, cursor.at - 1)
    if found is None or cursor.context.knows("KL"):
        return None
    sides = filter(None, split_at(cursor.pieces[found[2]].content, ",", r"\|", r"\parallel", *events.BARS))
    if len(laws := _laws(cursor, piece, list(sides))) != 2:
        return None
    cursor.at = found[2]
    return finished(cursor, tree.Call(Name("KL"), tuple(laws)), piece)
