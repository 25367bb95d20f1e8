"""Edits of brackets, and of what is there or missing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.shapes.values import same_shape
from derivcheck.hints import building as b
from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.sites import Inventory, Site, bound_by, is_sum
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number, Unary

_Wrapping = tuple[Node, Callable[[Node], Node]] | None


def _operator(node: Node) -> _Wrapping:
    """What a sign, a transpose or a power applies to, and how to apply it to something else."""
    match node:
        case Unary("-", inner) | tree.Transpose(inner):
            return inner, lambda other: replace(node, operand=other)
        case Binary("^" | "**", inner, _):
            return inner, lambda other: replace(node, left=other)
    return None


def _function(node: Node, site: Site) -> _Wrapping:
    if not isinstance(node, Call) or site.scope.kind(next(names_in(node.function), "")) == "family":
        return None
    if len(node.args) > 1 and not bound_by(node, site.scope, site.bound):
        return None
    return node.args[0], lambda other: replace(node, args=(other, *node.args[1:]))


def _rewrapped(node: Node, unwrap: Callable[[Node], _Wrapping]) -> Iterator[Node]:
    """With an operator or a function applied to more, or to less."""
    if wrapping := unwrap(node):
        inner, wrap = wrapping
        if isinstance(inner, Binary) and inner.op in b.ARITHMETIC:
            yield from (replace(inner, left=wrap(inner.left)), replace(inner, right=wrap(inner.right)))
        if deeper := unwrap(inner):
            yield deeper[1](wrap(deeper[0]))
    if isinstance(node, Binary) and node.op in b.ARITHMETIC:
        if wrapping := unwrap(node.left):
            yield wrapping[1](replace(node, left=wrapping[0]))
        if wrapping := unwrap(node.right):
            yield wrapping[1](replace(node, right=wrapping[0]))


def brackets(site: Site, _: Inventory) -> Edits:
    node, regrouped = site.node, list[Node]()
    if isinstance(node, Binary) and node.op in b.ARITHMETIC:
        left, right = node.left, node.right
        if isinstance(left, Binary) and left.op in b.ARITHMETIC:
            regrouped.append(replace(left, right=replace(node, left=left.right)))
            if isinstance(last := left.right, Binary) and last.op in b.ARITHMETIC:
                regrouped.append(replace(left, right=replace(last, right=replace(node, left=last.right))))
        if isinstance(right, Binary) and right.op in b.ARITHMETIC:
            regrouped.append(replace(right, left=replace(node, right=right.left)))
    for new in (*regrouped, *_rewrapped(node, _operator)) if site.role == "value" else ():
        yield Edit("bracket", site, new, "a bracket is missing or misplaced: write {new}")


def arguments(site: Site, _: Inventory) -> Edits:
    """A function that takes in too much or too little: `log(a) + b` for `log(a + b)`."""
    if site.role == "value":
        for new in _rewrapped(site.node, lambda node: _operator(node) or _function(node, site)):
            yield Edit("bracket", site, new, "a bracket is misplaced: write {new} for {old}")


def operators(site: Site, _: Inventory) -> Edits:
    node = site.node
    if isinstance(node, Binary) and site.role == "value":
        for other in {"+": "*", "*": "+-"}.get(node.op, ""):
            yield Edit("symbol", site, replace(node, op=other), "the operator is wrong: write {new}")


def extras(site: Site, _: Inventory) -> Edits:
    node = site.node
    if isinstance(node, Binary) and site.role == "value" and node.op in ("+", "-", "*", "/", "@"):
        rest = {"-": b.negated(node.right), "/": Binary("/", b.ONE, node.right)}.get(node.op, node.right)
        for extra, kept in ((node.right, node.left), (node.left, rest)):
            plain = all(site.scope.kind(name) == "size" for name in names_in(extra))
            kind = "factor" if plain and not is_sum(node) else "term"
            yield Edit(kind, site, kept, "{0} does not belong here", (extra,))
    if site.role == "value" and isinstance(node, Call) and (wrapping := _function(node, site)):
        yield Edit("term", site, wrapping[0], "{0} does not belong here: write {new}", (node.function,))


def omissions(site: Site, inventory: Inventory) -> Edits:
    """A part of the other side, or of a definition, that was copied only in part: `a` for `(a - t)`."""
    for whole in inventory.wholes.get(site.node, ()) if site.role == "value" and site.parent else ():
        if site.parent and whole != site.parent.node:
            kind = "exponent" if isinstance(whole, Binary) and whole.op == "^" else "term"
            yield Edit(kind, site, whole, "a part is missing: write {new} for {old}")


def missing_functions(site: Site, inventory: Inventory) -> Edits:
    if site.role == "value" and not isinstance(site.node, Number | Unary) and not site.is_exponent:
        if site.is_array:
            names = ("diag", "tr", "sum") if site.value and site.value.rank == 2 else ("diag", "sum")
        else:
            names = ("abs", "log", "exp")
        for name in (*names, *(["E"] if inventory.of_kind("random") else ())):
            yield Edit("term", site, b.call(name, site.node), "{0} is missing: write {new}", (Name(name),))


def missing_operands(site: Site, inventory: Inventory) -> Edits:
    """A name left out where that cannot be solved for: of an array, or inside a function or a power."""
    above = site.parent and site.parent.node
    hidden = site.is_array or isinstance(above, Call) or (site.under("^", "**") and site.slot == 0)
    if above and hidden and site.value and isinstance(site.node, Name | Call | tree.Subscript):
        for part in inventory.parts:
            value = inventory.value(part)
            if value and value.named and (same_shape(value, site.value) or not value.rank):
                for new in (Binary(op, site.node, part) for op in "-+*/"):
                    yield Edit("term", site, new, "{0} is missing: write {new}", (part,))


def wrong_arguments(site: Site, inventory: Inventory) -> Edits:
    """`f'(x)` for `f'(g(x))`. Another summand would be another formula, and no edit."""
    if site.parent and site.bound != site.parent.bound:
        return
    if site.parent and site.role == "value" and _function(site.parent.node, site.parent) and site.slot == 1:
        calls = [part for part in inventory.parts if isinstance(part, Call) and _function(part, site)]
        inner = (part for part in calls if site.scope.kind(next(names_in(part))) == "function")
        for argument in dict.fromkeys((*(part.args[0] for part in calls), *inner)):
            yield Edit("symbol", site.parent, site.in_parent(argument), "the argument is wrong: write {new}")
