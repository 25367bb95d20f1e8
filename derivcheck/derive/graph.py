"""The computation graph of a file's definitions, with the gradient that flows back along each edge."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from derivcheck.derive.questions import find_setting
from derivcheck.derive.search import closed_form
from derivcheck.diagnostics import LimitError, UsageError
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.declarations.declaration import Rule, free_names
from derivcheck.elaborate.scope import Scope
from derivcheck.hints.building import call
from derivcheck.syntax import plain, tree
from derivcheck.syntax.print import to_plain, to_unicode
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.terms import Diff, parts_of, walk
from derivcheck.terms.show import show
from derivcheck.text import InputError, Text

MAX_EDGES = 150


@dataclass(frozen=True)
class Edge:
    """`target` is computed from `source`. `gradient` is empty if no checked form was found."""

    source: str
    target: str
    gradient: str


@dataclass(frozen=True)
class Graph:
    """`values` has the lines of each name's definition; an input has none.

    Without a `loss`, the edges carry local derivatives.
    """

    loss: str | None
    values: dict[str, tuple[str, ...]]
    labels: dict[str, str]
    edges: tuple[Edge, ...]
    derivation: str = ""


def graph_of(path: Path, within: str | None, loss: str | None) -> Graph:
    derivation, setting, (names, end) = find_setting(path, within, loss or "", partial(_chosen, loss))
    scope, shown = setting.scope, partial(to_unicode, vocabulary=setting.vocabulary)
    links = [
        (name, rule, *read) for name in names for rule in _rules(scope, name) for read in _reads(scope, rule)
    ]
    if len(links) > MAX_EDGES:
        raise LimitError(f"this graph has more than {MAX_EDGES} edges: draw a part of it with --loss")
    edges = [
        Edge(source, name, _gradient(setting, end, _defined_array(rule), member))
        for name, rule, source, member in links
    ]
    values: dict[str, tuple[str, ...]] = {edge.source: () for edge in edges}
    for name in names:
        values[name] = tuple(f"{shown(rule.head)} = {shown(rule.formula)}" for rule in _rules(scope, name))
    labels = {name: shown(Name(name)) for name in values}
    return Graph(end and labels[end], values, labels, tuple(edges), derivation)


def _gradient(setting: Setting, loss: str | None, target: Node, source: Node) -> str:
    """A family is one node, so its edges say which member they are about, and for which layers."""
    try:
        form = closed_form(setting.scope, _edge_gradient(setting.scope, loss, target, source), unfold=False)
    except InputError:
        return ""
    text = to_unicode(form.tree, setting.vocabulary) if form else ""
    if form and isinstance(source, Call):
        provided = "; ".join(form.judgement.provided)
        return f"{to_unicode(source, setting.vocabulary)}: {text}" + f" (if {provided})" * bool(provided)
    return text


def _rules(scope: Scope, name: str) -> tuple[Rule, ...]:
    declared = scope.declaration(name)
    return declared.rules if declared else ()


def _is_value(scope: Scope, name: str) -> bool:
    """Sizes, indices and functions are no nodes."""
    kinds = ("variable", "random", "defined", "family")
    return scope.kind(name) in kinds and scope.table.binding(name).symbol.domain != "integer"


def _is_forward(scope: Scope, name: str) -> bool:
    parts = walk(*parts_of(scope.table.binding(name).symbol))
    return not any(isinstance(part, Diff) for part in parts)


def _chosen(loss: str | None, setting: Setting) -> tuple[list[str], str | None]:
    """The definitions to draw, and the scalar that they end in."""
    scope = setting.scope
    names = [n for n in scope.names if _rules(scope, n) and _is_value(scope, n) and _is_forward(scope, n)]
    if not names:
        raise UsageError("there is nothing to draw: a graph shows the names under `define`")
    scalars = [name for name in names if scope.kind(name) == "defined" and not scope.lower(Name(name)).rank]
    if loss is None:
        ends = [name for name in scalars if not any(name in scope.table.needs(other) for other in names)]
        loss = max(reversed(ends), key=lambda name: len(scope.table.needs(name)), default=None)
    elif (loss := to_plain(plain.parse_expression(Text(loss, "--loss")))) not in scalars:
        raise UsageError(f"`{loss}` is not a defined scalar; there are: {', '.join(scalars) or 'none'}")
    return [name for name in names if loss in (None, name) or name in scope.table.needs(loss or name)], loss


def _reads(scope: Scope, rule: Rule) -> Iterator[tuple[str, Node]]:
    """Each name that a definition reads, with each member of it that is written."""
    calls = dict.fromkeys(node for node in tree.walk(rule.body) if isinstance(node, Call))
    for name in free_names(rule.body, frozenset(), scope.declaration):
        if scope.kind(name) == "function":  # what its own definition reads comes in here
            inner = scope.table.needs(name) if _rules(scope, name) else ()
            hidden = (n for n in scope.table.reads(name) if n in inner and scope.kind(n) != "family")
            yield from ((other, Name(other)) for other in hidden if _is_value(scope, other))
        elif _is_value(scope, name):
            members: list[Node] = [member for member in calls if member.function == Name(name)]
            yield from ((name, member) for member in members or [Name(name)])


def _defined_array(rule: Rule) -> Node:
    return rule.head.base if isinstance(rule.head, tree.Subscript) else rule.head


def _edge_gradient(scope: Scope, loss: str | None, target: Node, source: Node) -> Node:
    """The part of the loss's gradient by `source` that passes through `target`, in the shape of `source`."""
    if loss is None:
        return call("partial", target, source)
    (out, summed), (into, kept) = _any_entry(scope, target, "out"), _any_entry(scope, source, "in")
    share: Node = Binary("*", call("diff", Name(loss), out), call("partial", out, into))
    share = call("sum", share, *summed) if summed else share
    share = tree.For(share, kept) if kept else share
    return tree.Transpose(share) if scope.lower(source).row else share


def _any_entry(scope: Scope, array: Node, stem: str) -> tuple[Node, tuple[Node, ...]]:
    """An entry, and binders for its indices, whose names no file can have."""
    axes = scope.lower(array).axes
    indices = tuple(Name(f"{stem} {place}") for place in range(len(axes)))
    ranges = (plain.parse_expression(Text(f"{show(axis.low)}..{show(axis.high)}")) for axis in axes)
    binders = tuple(Binary("=", index, span) for index, span in zip(indices, ranges, strict=True))
    return tree.Subscript(array, indices) if axes else array, binders
