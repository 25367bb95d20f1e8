"""Generates candidate closed forms, and returns the shortest that the judge proves."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from derivcheck import terms as t
from derivcheck.derive.evaluation import evaluated
from derivcheck.derive.expansion import Expander
from derivcheck.derive.folding import Folder
from derivcheck.derive.moments import by_moments, probabilities
from derivcheck.derive.products import NoClosedForm
from derivcheck.derive.shortening import Shortener
from derivcheck.derive.summands import ZERO, size
from derivcheck.derive.writing import Writer
from derivcheck.elaborate.scope import Scope
from derivcheck.judge.claims import judge
from derivcheck.prove.algebra.polynomials import GiveUp, OutOfWork
from derivcheck.prove.symbolic.definitions import Definitions
from derivcheck.results import Judgement
from derivcheck.syntax.tree import Call, Name, Node, walk
from derivcheck.terms.conventions import NO_VALUE
from derivcheck.text import InputError

_BINDERS = tuple(map(Name, ("sum", "prod", "integrate", "limit")))
MAX_NAMES = 40  # definitions that are considered, besides those that the expression uses


@dataclass(frozen=True)
class Form:
    """`judgement` holds the conditions of the proof that the expression equals `tree`."""

    tree: Node
    judgement: Judgement


def closed_form(
    scope: Scope, expression: Node, first: Node | None = None, unfold: bool = True
) -> Form | None:
    """`first` heads the chain that the expression stands in. Raises InputError if it has no meaning.

    With `unfold`, a layer's error term is written by the next one's even if it has a name of its own.
    """
    form = _shortest(scope, expression, first, unfold)
    if form and form.tree == ZERO and (free := _before_solving(scope)).assumed != scope.assumed:
        return _shortest(free, expression, first, unfold) or form
    return form


def _before_solving(scope: Scope) -> Scope:
    """Without assumptions such as `grad(J, w) = 0`: whoever asks for that gradient knows that it is 0."""
    solved = {given.text for given in scope.assumptions if _holds_a_derivative(given.condition)}
    return replace(scope, assumed=tuple(item for item in scope.assumed if item.text not in solved))


def _holds_a_derivative(term: t.Term) -> bool:
    defining = (part for symbol in t.symbols_of(term) for part in t.parts_of(symbol))
    return _differentiates(term, *defining)


def _differentiates(*terms: t.Term) -> bool:
    return any(isinstance(part, t.Diff) for part in t.walk(*terms))


def _shortest(scope: Scope, expression: Node, first: Node | None, unfold: bool) -> Form | None:
    tried = {expression}
    for candidates in _candidates(scope, expression, unfold):
        for tree in sorted(candidates, key=size):
            if tree not in tried:
                tried.add(tree)
                with suppress(InputError):
                    judgement = judge(scope.claim("=", expression, tree, first or expression))
                    if judgement.verdict == "proved":
                        return Form(tree, judgement)
    return None


def _defined(scope: Scope) -> dict[str, t.Symbol]:
    found = {}
    for name in [name for name in scope.names if scope.kind(name) in ("defined", "family")][-MAX_NAMES:]:
        with suppress(InputError):
            if (symbol := scope.table.binding(name).symbol).clauses:
                found[name] = symbol
    return found


def _candidates(scope: Scope, expression: Node, unfold: bool) -> Iterator[list[Node]]:
    """Forms in matrix notation, with sums and integrals worked out if possible; then forms with indices."""
    value, defined = scope.lower(expression), _defined(scope)
    definitions = Definitions(t.symbols_of(value.array, *(t.Ref(s, (), ()) for s in defined.values())))
    asked, array = _unfold_name(definitions, value.array)
    names = [name for name, symbol in defined.items() if symbol not in asked]
    declared = filter(None, map(scope.declaration, scope.names))
    bodies = (rule.body for declaration in declared for rule in declaration.rules)
    foldable = [symbol for symbol in defined.values() if symbol not in asked or definitions.recursive]
    folder = Folder(scope, foldable, [expression, *bodies])
    shorten = Shortener(scope, names)
    taken = frozenset(name for name in scope.names if scope.kind(name) != "index")
    taken |= {symbol.name for symbol in t.symbols_of(array)}
    assumed = tuple(assumption.condition for assumption in scope.assumptions)

    def written(array: t.Array, matrices: bool) -> Iterator[Node]:
        for generic in (False, True) if definitions.recursive else (False,):
            expander = Expander(definitions, assumed, generic, unfold)
            with suppress(NoClosedForm, GiveUp):
                yield Writer(scope, expander, folder, shorten, taken, matrices).array(array, value.row)

    @cache
    def values() -> list[Node]:
        with suppress(NoClosedForm, GiveUp, OutOfWork):
            claim = scope.claim("=", expression, expression, expression)
            return [tree for found in evaluated(claim, definitions) for tree in written(found, True)]
        return []

    trees = list(written(array, True))
    has_closed_form = definitions.recursive or t.Expect in map(type, t.walk(array))
    # Only the prover settles the cases of a density, and works out a mean or a recursion.
    if NO_VALUE in t.subterms(array) or (has_closed_form and not _differentiates(array)):
        yield values()
    if (not _differentiates(array) or any(map(_binds_a_number, trees))) and values():
        trees = values() + [tree for tree in trees if not _binds_a_number(tree)]
    yield [*trees, *by_moments(scope, expression, shorten)]
    yield list(written(array, False))
    yield [*values(), *probabilities(scope, expression)]


def _binds_a_number(tree: Node) -> bool:
    """Whether it contains a sum over an index, an integral or a limit."""
    calls = (node for node in walk(tree) if isinstance(node, Call) and node.args[1:])
    return any(call.function in _BINDERS for call in calls)


def _unfold_name(definitions: Definitions, array: t.Array) -> tuple[list[t.Symbol], t.Array]:
    """A question that is only a name asks for what the name stands for."""
    body = array.body
    if isinstance(body, t.Ref) and body.symbol.clauses:
        return [body.symbol], t.Array(array.axes, definitions.template(body.symbol).at(body))
    return [], array
