r"""Outcomes, their distributions, and what binds them.

`\mathbb E_{q(z|x)}[f(z)]` is `E(f(z), z ~ q(z | x))`. Whatever is not made of declared outcomes is left to
the other rules.
"""

from __future__ import annotations

from collections.abc import Sequence

from derivcheck.elaborate.declarations.declaration import unsubstituted
from derivcheck.elaborate.latex import events, spellings
from derivcheck.elaborate.latex.context import INDEX, Context
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.events import Law
from derivcheck.elaborate.latex.names import name_at, whole_name
from derivcheck.elaborate.latex.rules import calls, integrals, scripts
from derivcheck.elaborate.latex.rules.integrals import averaged, finished, operand
from derivcheck.syntax import tree
from derivcheck.syntax.latex.letters import index_name, stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, split_at
from derivcheck.syntax.tree import Name, Node

_BUILT_IN = ("p", "P", "Pr", "Prob")


def read(cursor: Cursor, piece: Piece) -> Node | None:
    """`piece` has just been taken."""
    start, own = cursor.at, (_integral, _sum, _mean, _divergence, _information, _probability, _lone_outcome)
    if cursor.context.vocabulary.spellings and _is_spelled(cursor, piece):
        return None
    for rule in (*(own if cursor.context.vocabulary.outcomes else ()), integrals.read):
        if node := rule(cursor, piece):
            return node
        cursor.at = start
    return None


def _is_spelled(cursor: Cursor, piece: Piece) -> bool:
    """Whether `latex:` gives the call that starts here a name, or makes this mean the plain `E`."""
    if not (piece.is_letter or piece.kind == "word"):
        return False
    context, found = cursor.context, spellings.given(cursor.context, cursor.pieces, cursor.at - 1)
    if not context.vocabulary.outcomes:
        return any(each.name == "E" and not each.last.scripts for each, _ in found)
    return any(each.length > 1 and not context.vocabulary.probability(each.name) for each, _ in found)


def _abbreviated(context: Context, cell: Sequence[Piece]) -> Node | None:
    """The probability that it is short for: that of a name which is spelled so."""
    found = filter(None, map(context.vocabulary.probability, _spelled_as(context, cell)))
    return next((law.placed(context.span(*cell)) for law in found), None)


def _spelled_as(context: Context, cell: Sequence[Piece]) -> list[str]:
    """The names that `latex:` spells so."""
    fitting = spellings.given(context, cell, 0) if cell and context.vocabulary.spellings else []
    return [each.name for each, _ in fitting if each.length == len(cell) and not each.last.scripts]


def _outcome(context: Context, cell: Sequence[Piece]) -> Name | None:
    whole = whole_name(context, cell) if cell else None
    usual = [whole.name] if whole and not whole.last.scripts else []
    for name in (*_spelled_as(context, cell), *usual, events.name_of(cell)):
        if name in context.vocabulary.outcomes and name not in context.bound:
            return Name(name, span=context.span(*cell))
    return None


def _outcomes(context: Context, cells: Sequence[Pieces]) -> list[Name]:
    """Nothing unless all are outcomes."""
    found = [name for cell in cells if (name := _outcome(context, cell))]
    return found if len(found) == len(cells) else []


def _bound_indices(context: Context, cell: Sequence[Piece]) -> set[str]:
    return {name for name in events.indices_in(cell) if context.bound.get(name) is INDEX}


def _parts(context: Context, cell: Pieces) -> list[Pieces]:
    """The variable of an event, and its value if it has one. `z_k` may be the k-th value of `z`."""
    parts, listed = split_at(cell, "="), events.enumerated(cell)
    outcome = _outcome(context, listed[0]) if listed and not _outcome(context, parts[0]) else None
    return list(listed) if listed and outcome and context.vocabulary.is_index(outcome.id) else parts


def _event(cursor: Cursor, cell: Pieces) -> Node | None:
    """`x`, `Y = 1`, or `X = x` where `X` is a spelling of the outcome."""
    context, (variable, *values) = cursor.context, _parts(cursor.context, cell)
    if not _outcome(context, variable) and (other := _outcome(context, events.negated(cell))):
        is_binary = context.at_most(other, tree.ONE) and not context.at_most(tree.ONE, other)
        return (
            tree.Binary("=", other, tree.Conditional(tree.ZERO, tree.Binary("=", other, tree.ONE), tree.ONE))
            if is_binary
            else None
        )
    outcome = _outcome(context, variable)
    if outcome is None or len(values) != 1:
        return None if values else outcome
    value = _outcome(context, values[0])
    if value and value.id in _spelled_as(context, variable):
        return value
    return tree.Binary("=", outcome, cursor.read(values[0], cell[0]), span=context.span(*cell))


def _events(cursor: Cursor, cell: Pieces) -> tuple[Node, ...]:
    """One event, or the two outcomes that a run such as `x_{0:T}` is made of."""
    if event := _event(cursor, cell):
        return (event,)
    declared = cursor.context.vocabulary.outcomes
    pairs = (pair for pair in events.halves(events.name_of(cell)) if all(name in declared for name in pair))
    return tuple(map(Name, next(pairs, ())))


def _lone_outcome(cursor: Cursor, piece: Piece) -> Node | None:
    """One whose name the usual rule does not find, as `x_{t-1}`."""
    context = cursor.context
    usual = name_at(context, cursor.pieces, cursor.at - 1)
    if usual is None or usual.length > 1 or _bound_indices(context, [piece]):
        return None
    if node := _outcome(context, [piece]):
        return node
    upper = piece.script("^")
    node = _outcome(context, [piece.without(upper)]) if upper and not context.knows(usual.name) else None
    return scripts.apply(cursor, node, piece.but(scripts=(upper,))) if node and upper else None


def _distribution(context: Context, head: Piece, has_parameters: bool) -> tuple[str, list[Pieces]]:
    r"""Its name, and the parameters in its subscript. Beside `p`, `p_theta` is the one with parameters."""
    declared, lower = context.vocabulary.distributions, head.script("_")
    for piece, written in (
        (head, []),
        *([(head.without(lower), events.cells(lower.content))] if lower else []),
    ):
        if _bound_indices(context, [piece]):
            continue
        for name in filter(None, (*_spelled_as(context, [piece]), events.name_of([piece]) or stem(piece))):
            varying = [
                other
                for other, law in declared.items()
                if law.parameters and Name(other.removeprefix(f"{name}_")) == law.parameters[0] != Name(other)
            ]
            if varying and (written or has_parameters):
                return varying[0], written
            if name in declared:
                return name, written
    if "P" in _spelled_as(context, [head]) and not (has_parameters or context.knows("P")):
        return "P", []
    is_built_in = stem(head) in _BUILT_IN and not (head.scripts or has_parameters)
    is_hidden = (
        context.knows("P") or context.is_kind(stem(head), "value", "function") and head.font != "blackboard"
    )
    return "P" if is_built_in and not is_hidden else "", []


def _law(cursor: Cursor, law: Law, drawn: Sequence[Node] = ()) -> Node | None:
    """One that is written by its letter alone is as declared, or of the `drawn` outcomes."""
    context = cursor.context
    if short := _abbreviated(context, law.call or [law.head]):
        return short
    own = [_events(cursor, cell) for cell in law.own]
    given = {cell: _events(cursor, cell) for cell in law.given}
    parameters = [*(cell for cell, event in given.items() if not event), *law.after]
    name, lower = _distribution(context, law.head, bool(parameters))
    declared = context.vocabulary.distributions.get(name, tree.Distribution())
    outcomes = tuple(sum(own, ()) or drawn or declared.outcomes)
    if not name or not outcomes or not all(own) or len(given) < len(law.given):
        return None
    varied = {each.id for each in declared.parameters if isinstance(each, Name)}
    named = (_parts(context, cell)[0] for cell in (*law.own, *law.given))
    if any(_bound_indices(context, cell) - varied for cell in named):
        return None
    conditions = sum(given.values(), ()) if own else declared.given
    node = tree.Call(Name(name), outcomes, conditions)
    return _at_parameters(cursor, node, sorted(varied), [*lower, *parameters])


def _at_parameters(cursor: Cursor, node: Node, declared: list[str], written: list[Pieces]) -> Node | None:
    r"""In `p(x; \theta')` the parameter `theta` has another value."""
    context, names = cursor.context, list(map(events.name_of, written))
    others = [cell for cell, name in zip(written, names, strict=True) if name not in declared]
    if not others:
        return node
    unwritten = [name for name in declared if name not in names and not context.vocabulary.is_index(name)]
    letters = {letter.partition("_")[0] for letter in events.letters_in(others[0])}
    replaced = [name for name in unwritten if name.partition("_")[0] in letters] or unwritten
    if others[1:] or len(replaced) != 1 or not others[0]:
        return None
    value = tree.Binary("=", Name(replaced[0]), cursor.read(others[0], others[0][0]))
    return context.call("substitute", node, value, span=None)


def _probability(cursor: Cursor, piece: Piece) -> Node | None:
    law = events.law_at(cursor.pieces, cursor.at - 1)
    node = _law(cursor, law) if law and law.own and calls.sees_brackets(cursor, *calls.BRACKETS) else None
    return finished(cursor, node, piece) if node else None


def _outcomes_of(law: Node) -> tuple[Node, ...]:
    call = unsubstituted(law)
    return call.args if isinstance(call, tree.Call) else ()


def _mean(cursor: Cursor, piece: Piece) -> Node | None:
    context, lower = cursor.context, piece.script("_")
    if not events.is_mean(piece) or context.knows("E") or piece.script("^"):
        return None
    fence = cursor.peek() if calls.sees_brackets(cursor, *calls.BRACKETS) else None
    if fence and has(fence.content, events.BARS):
        body, *given = split_at(fence.content, *events.BARS)
        conditions = [event for cell in events.cells(given[0]) if (event := _event(cursor, cell))]
        is_plain = not lower or "E" in _spelled_as(context, [piece])
        if not is_plain or given[1:] or len(conditions) < len(events.cells(given[0])):
            return None
        return finished(cursor, tree.Call(Name("E"), (cursor.read(body, fence),), tuple(conditions)), piece)
    if law := _abbreviated(context, [piece]):
        return averaged(cursor, piece, [_draw(_outcomes_of(law), law)])
    draws = _draws(cursor, lower) if lower else []
    return averaged(cursor, piece, draws) if draws else None


def _draws(cursor: Cursor, lower: Piece) -> list[Node]:
    found: list[Node] = []
    implied = events.under_p(lower)
    for cells, law in (
        [((), implied)] if _outcomes(cursor.context, implied.own) else events.draws(lower.content) or ()
    ):
        drawn = _outcomes(cursor.context, cells)
        node = _law(cursor, law, drawn)
        if node is None or len(drawn) < len(cells):
            return []
        found.append(_draw(tuple(drawn) or _outcomes_of(node), node))
    return found


def _draw(outcomes: tuple[Node, ...], law: Node) -> Node:
    return tree.Binary("~", tree.Items(outcomes) if outcomes[1:] else outcomes[0], law)


def _divergence(cursor: Cursor, piece: Piece) -> Node | None:
    found = events.divergence(cursor.pieces, cursor.at - 1)
    if found is None or cursor.context.knows("KL") or cursor.context.knows(events.name_of([piece])):
        return None
    own, other = (_law(cursor, law) for law in found[:2])
    cursor.at = found[2]
    return (
        finished(cursor, tree.Call(Name("KL"), (own, other, *_outcomes_of(own))), piece)
        if own and other
        else None
    )


def _information(cursor: Cursor, piece: Piece) -> Node | None:
    """`H(q(z))`, the cross-entropy `H(p, q)`, `H(X | Y)` and `I(X; Y)`."""
    context, letter = cursor.context, stem(piece)
    law = events.law_at(cursor.pieces, cursor.at - 1) if letter in ("H", "I") else None
    if law is None or piece.scripts or context.knows(letter) or context.knows("E") or context.knows("P"):
        return None
    content = cursor.pieces[cursor.at].content
    written = [events.whole_law(cell) for cell in split_at(content, ",")] if letter == "H" else []
    match [each and _law(cursor, each) for each in written]:
        case [Node() as own]:
            return finished(cursor, context.call("entropy", own, *_outcomes_of(own), span=None), piece)
        case [Node() as own, Node() as other]:
            surprise = tree.Unary("-", context.call("log", other, span=None))
            return finished(cursor, tree.Call(Name("E"), (surprise, _draw(_outcomes_of(own), own))), piece)
    events_, *given = split_at(content, *events.BARS)
    groups = [_outcomes(context, events.cells(part)) for part in (*split_at(events_, ";"), *given)]
    if not all(groups) or len(groups) - len(given) != 1 + (letter == "I") or given[1:]:
        return None
    if _bound_indices(context, content):
        return None

    def entropy(*known: Name) -> Node:
        law = tree.Call(Name("P"), tuple(groups[0]), (*known, *(groups[-1] if given else ())))
        return tree.Call(Name("E"), (tree.Unary("-", context.call("log", law, span=None)),))

    return finished(
        cursor, tree.Binary("-", entropy(), entropy(*groups[1])) if letter == "I" else entropy(), piece
    )


def _sum(cursor: Cursor, piece: Piece) -> Node | None:
    """Over outcomes that are more than an index's name."""
    cells = events.summed(piece) if piece.symbol == r"\sum" else []
    names, lower = _outcomes(cursor.context, cells), piece.script("_")
    is_usual = all(index_name(cell[0]) == name.id for cell, name in zip(cells, names, strict=False))
    if not names or is_usual and lower and not has(lower.content, [r"\in"]):
        return None
    return cursor.context.call("sum", operand(cursor, [name.id for name in names]), *names, span=None)


def _integral(cursor: Cursor, piece: Piece) -> Node | None:
    found = events.integral(cursor.pieces, cursor.at - 1) if piece.symbol in events.INTEGRALS else None
    names = _outcomes(cursor.context, found[1]) if found else []
    if not (found and names):
        return None
    node, cursor.at = cursor.read(found[0], piece), found[2]
    for name in names:
        node = cursor.context.call("integrate", node, name, span=None)
    return node
