"""Edits of subscripts, of layers and of the ranges of sums."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations, permutations, product

from derivcheck.elaborate.declarations.declaration import binder, names_in
from derivcheck.hints import building as b
from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.rules.matrices import transposes
from derivcheck.hints.rules.scalars import symbols
from derivcheck.hints.sites import Inventory, Site, bound_by, is_sum
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node

_FLIPPED = {
    "<": (">", "<="),
    ">": ("<", ">="),
    "<=": (">=", "<"),
    ">=": ("<=", ">"),
    "=": ("!=",),
    "!=": ("=",),
}


def indices(site: Site, inventory: Inventory) -> Edits:
    node = site.node
    if isinstance(node, tree.Subscript | Call) and site.role == "value":
        places = [child.node for child in site.children() if child.role == "index"]
        for i, j in combinations(range(len(places)), 2):
            swapped = tuple(places[{i: j, j: i}.get(k, k)] for k in range(len(places)))
            new = (
                replace(node, indices=swapped)
                if isinstance(node, tree.Subscript)
                else replace(node, args=swapped)
            )
            yield Edit("index", site, new, "two indices are swapped: write {new}")
    if site.role != "index" or site.parent is None or isinstance(node, tree.Colon):
        return
    others: list[Node] = []
    if isinstance(node, Name) or not site.under(*b.ARITHMETIC):
        others += map(Name, (*reversed(site.bound), *inventory.free_indices))
    if not site.under(*b.ARITHMETIC):
        others += [b.shifted(node, 1), b.shifted(node, -1), *map(Name, inventory.of_kind("size")[:3])]
    if isinstance(node, Binary) and is_sum(node):
        others += [replace(node, op=b.OPPOSITE[node.op]), b.negated(node)]
    for other in others:
        yield Edit("index", site.parent, site.in_parent(other), "the index is wrong: write {new} for {old}")


def layers(site: Site, inventory: Inventory) -> Edits:
    """`a_i` for `a_j`, where the letter of the index is part of the name."""
    match site.node:
        case tree.Subscript(Name(name), places) if site.role == "value" and "_" in name:
            for part in inventory.parts:
                match part:
                    case tree.Subscript(Name(other), others) if other != name and others != places:
                        if other.partition("_")[0] == name.partition("_")[0]:
                            yield Edit("index", site, part, "the index is wrong: write {new} for {old}")


def missing_indices(site: Site, inventory: Inventory) -> Edits:
    node, taken = site.node, site.parent and isinstance(site.parent.node, tree.Subscript)
    if isinstance(node, Name | Call) and not taken and site.value and site.value.rank and site.value.named:
        for chosen in permutations(map(Name, (*site.bound, *inventory.free_indices)), site.value.rank):
            yield Edit("index", site, tree.Subscript(node, chosen), "an index is missing: write {new}")
    if isinstance(node, tree.Subscript) and site.role == "value":
        for at in range(len(node.indices)):
            rest = node.indices[:at] + node.indices[at + 1 :]
            new = replace(node, indices=rest) if rest else node.base
            yield Edit("index", site, new, "an index is too many: write {new} for {old}")


def renamings(site: Site, inventory: Inventory) -> Edits:
    """One slip made everywhere."""
    if site.parent is None:
        held = [Name(name) for name in dict.fromkeys(names_in(site.node))]
        free = [Name(name) for name in inventory.free_indices]
        for first, second in permutations(free, 2):
            text = "write {1} for each {0}"
            yield Edit("index", site, b.replaced(site.node, {first: second}), text, (first, second))
            both = b.replaced(site.node, {first: second, second: first})
            yield Edit("index", site, both, "{0} and {1} are swapped", (first, second))
        for part in dict.fromkeys(
            n for n in tree.walk(site.node) if isinstance(n, Name | tree.Subscript | Call)
        ):
            if sum(n == part for n in tree.walk(site.node)) > 1 and (
                part in held or not isinstance(part, Name)
            ):
                for edit in _local(Site(part, site.scope), inventory):
                    new = b.replaced(site.node, {part: edit.site.in_root(edit.new)})
                    yield Edit(
                        edit.kind, site, new, "write {1} for each {0}", (part, edit.site.in_root(edit.new))
                    )


def _local(site: Site, inventory: Inventory) -> Edits:
    yield from symbols(site, inventory)
    yield from transposes(site, inventory)
    for child in site.children():
        yield from indices(child, inventory)


def ranges(site: Site, inventory: Inventory) -> Edits:
    node = site.node
    if site.parent and isinstance(site.parent.node, tree.Range):
        ends = [
            b.shifted(node, 1),
            b.shifted(node, -1),
            *map(Name, inventory.of_kind("size") + inventory.free_indices),
        ]
        for end in ends:
            if end not in tree.children(site.parent.node):
                yield Edit("range", site.parent, site.in_parent(end), "the range should be {new}, not {old}")
    if site.role == "binder" and isinstance(node, Name) and site.parent:
        for name in dict.fromkeys(names_in(inventory.sides[-1])):
            if site.scope.kind(name) in ("index", None):
                yield Edit("index", site, Name(name), "the index to run over is {new}, not {old}")


def conditions(site: Site, inventory: Inventory) -> Edits:
    node = site.node
    if isinstance(node, Call) and (bound := bound_by(node, site.scope, site.bound)):
        for index, other in product(bound, (*site.bound, *inventory.free_indices)):
            condition = Binary("!=", Name(index), Name(other))
            yield Edit(
                "range", site, replace(node, args=(*node.args, condition)), "keep only {0}", (condition,)
            )
        for test in (arg for arg in node.args[1:] if not binder(arg)):
            rest = tuple(arg for arg in node.args if arg is not test)
            yield Edit("range", site, replace(node, args=rest), "drop the condition {0}", (test,))
    if isinstance(node, Binary) and site.role == "condition":
        for op in _FLIPPED.get(node.op, ()):
            yield Edit("direction", site, replace(node, op=op), "the condition should be {new}")


def missing_entries(site: Site, inventory: Inventory) -> Edits:
    """A factor such as `x[i]` that a summand lacks."""
    above = site.parent.node if site.parent and site.slot == 1 else None
    for index in bound_by(above, site.scope, site.parent.bound) if above and site.parent else ():
        for name in inventory.of_kind("variable", "defined", "family"):
            for free in (None, *inventory.free_indices):
                each = _entry(name, index, free, site.scope.kind(name) == "family")
                if (value := replace(site, node=each).value) and not value.rank:
                    yield Edit(
                        "term", site, Binary("*", site.node, each), "the factor {0} is missing", (each,)
                    )


def _entry(name: str, index: str, free: str | None, is_family: bool) -> Node:
    rest = (Name(free),) if free else ()
    if not is_family:
        return tree.Subscript(Name(name), (Name(index), *rest))
    member = Call(Name(name), (Name(index),))
    return tree.Subscript(member, rest) if rest else member


def missing_sums(site: Site, inventory: Inventory) -> Edits:
    if site.is_term and (site.parent is None or site.under("+", "-", "/")):
        elsewhere = {name for side in inventory.sides[:-1] for name in names_in(side)} | set(site.bound)
        for name in dict.fromkeys(names_in(site.node)):
            if name not in elsewhere and site.scope.kind(name) in ("index", "outcome", None):
                new = b.call("sum", site.node, Name(name))
                yield Edit("range", site, new, "the sum over {0} is missing: write {new}", (Name(name),))
