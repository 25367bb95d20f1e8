"""The places in an expression where an edit can be made, and the names that it may use.

The sites of `a[i] + 1` are the sum, `a[i]`, `1`, `a` and `i`, which has the role "index".
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Literal

from derivcheck import terms
from derivcheck.elaborate.declarations.declaration import CONTINUOUS, binder, names_in, reduces
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.print.plain import is_condition
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.syntax.variation import is_optimum
from derivcheck.text import InputError

MAX_NODES = 250
MAX_NAMES = 40

Role = Literal["value", "index", "end", "function", "condition", "binder"]


@dataclass(frozen=True, eq=False)
class Site:
    """`node` is child number `slot` of its parent. `bound` names the indices bound around it, inner last."""

    node: Node
    scope: Scope = field(repr=False)
    role: Role = "value"
    bound: tuple[str, ...] = ()
    parent: Site | None = field(default=None, repr=False)
    slot: int = 0

    def in_parent(self, new: Node) -> Node:
        assert self.parent
        slots = count()
        return tree.map_children(self.parent.node, lambda old: new if next(slots) == self.slot else old)

    def in_root(self, new: Node) -> Node:
        site = self
        while site.parent:
            site, new = site.parent, site.in_parent(new)
        return new

    @cached_property
    def value(self) -> Value | None:
        try:
            return self.scope.lower(self.node, self.bound) if self.role == "value" else None
        except InputError:
            return None

    @property
    def is_array(self) -> bool:
        return self.value is not None and self.value.rank > 0

    def under(self, *ops: str) -> bool:
        above = self.parent and self.parent.node
        return isinstance(above, Binary) and above.op in ops

    @property
    def is_exponent(self) -> bool:
        return self.under("^", "**") and self.slot == 1

    @property
    def is_term(self) -> bool:
        """Whether it is a whole product: a side, a term of a sum, an argument or a denominator."""
        if self.role != "value" or (
            self.parent and isinstance(self.parent.node, tree.Unary | tree.Transpose)
        ):
            return False
        if (
            self.parent
            and self.slot > 0
            and built_in(self.parent.node, self.scope) in ("diff", "partial", "grad")
        ):
            return False
        if self.under("+", "-") and self.slot == 0 and is_sum(self.node):
            return False
        return is_sum(self.node) or not self.under("*", "@", "/") or (self.under("/") and self.slot == 1)

    def children(self) -> Iterator[Site]:
        node, bound = self.node, self.bound
        inner = (*bound, *bound_by(node, self.scope, bound))
        for slot, child in enumerate(tree.children(node)):
            yield Site(child, self.scope, self._role_of(child, slot, inner != bound), inner, self, slot)

    def _role_of(self, child: Node, slot: int, binds: bool) -> Role:
        node = self.node
        if isinstance(node, Call | tree.Prime) and slot == 0:
            return "function"
        if slot == 2 and is_optimum(node) or slot == 1 and isinstance(node, Binary) and node.op == "wrt":
            return "binder"
        if binds and slot > (0 if isinstance(node, tree.For) else 1) and binder(child):
            return "binder"
        if self.role == "binder":
            return "end" if isinstance(node, tree.Range) else "binder"
        if is_condition(child):
            return "condition"
        if isinstance(node, tree.Subscript) and slot > 0:
            return "index"
        if isinstance(node, Call) and isinstance(node.function, Name):
            family = self.scope.kind(node.function.id) in ("family", "function family")
            if family or built_in(node, self.scope) in ("delta", "unit", "eye", "ones", "zeros"):
                return "index"
        if self.role == "condition":
            is_index = isinstance(child, Name) and (
                child.id in self.bound or self.scope.kind(child.id) == "index"
            )
            return "index" if is_index else "value"
        return "value" if self.role == "function" else self.role


def sites(root: Node, scope: Scope) -> list[Site]:
    """Every site, the outermost first."""
    found = [Site(root, scope)]
    for site in found:
        found.extend(site.children())
    return found


def built_in(node: Node, scope: Scope) -> str | None:
    """The name of the built-in function that this calls."""
    if (
        isinstance(node, Call)
        and isinstance(node.function, Name)
        and scope.kind(node.function.id) == "builtin"
    ):
        return node.function.id
    return None


def bound_by(node: Node, scope: Scope, bound: tuple[str, ...]) -> list[str]:
    binders: tuple[Node, ...] = node.binders if isinstance(node, tree.For) else ()
    name = built_in(node, scope)
    if isinstance(node, Call) and name:
        binds = name in CONTINUOUS or reduces(node, lambda other: other in bound or other in scope.names)
        binders = node.args[1:] if binds else ()
    return [found[0] for item in binders if (found := binder(item))]


def is_sum(node: Node) -> bool:
    return isinstance(node, Binary) and node.op in ("+", "-")


@dataclass(frozen=True)
class Inventory:
    """What a step's two sides are made of, and so what its author may have meant to write."""

    scope: Scope
    sides: tuple[Node, ...]
    has_premises: bool = False  # the names of what is assumed count too
    _values: dict[Node, Value | None] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        """Those in the step, then those that they depend on, nearest first."""
        conditions = (each.condition for each in self.scope.assumed if self.has_premises)
        assumed = (each for each in conditions if not isinstance(each, InputError))
        found = list(dict.fromkeys(name for side in (*self.sides, *assumed) for name in names_in(side)))
        for name in found:
            declaration = self.scope.declaration(name)
            found += sorted(declaration.mentions.difference(found)) if declaration else ()
        return [name for name in found if self.scope.declaration(name)][:MAX_NAMES]

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name in self.names if self.scope.kind(name) in kinds]

    @cached_property
    def free_indices(self) -> list[str]:
        """The declared indices that the step's sides hold unbound."""
        free = (s for side in self.sides for s in sites(side, self.scope) if s.role != "binder")
        names = (s.node.id for s in free if isinstance(s.node, Name) and s.node.id not in s.bound)
        return [name for name in dict.fromkeys(names) if self.scope.kind(name) == "index"]

    @cached_property
    def parts(self) -> list[Node]:
        """The subexpressions of the sides and of their definitions that mean the same outside them."""
        rules = [rule for name in self.names if (d := self.scope.declaration(name)) for rule in d.rules]
        found: dict[Node, None] = {}
        bodies = (rule.body.body if isinstance(rule.body, tree.For) else rule.body for rule in rules)
        for root in (root for root in (*self.sides, *bodies) if size(root) <= MAX_NODES):
            for site in sites(root, self.scope):
                free = set(site.bound).isdisjoint(names_in(site.node))
                if free and site.role == "value" and not isinstance(site.node, tree.Number | tree.Unary):
                    found[site.node] = None
        for name in self.of_kind("variable", "defined"):
            found[Name(name)] = None
        found |= dict.fromkeys((*self._entries(), *self._members(), *self._links(list(found))))
        return sorted(found, key=size)

    @cached_property
    def wholes(self) -> dict[Node, list[Node]]:
        """For each operand in the first side or a definition, the sums, powers and calls around it."""
        rules = (rule for name in self.names if (d := self.scope.declaration(name)) for rule in d.rules)
        found: dict[Node, list[Node]] = {}
        for root in (root for root in (self.sides[0], *(r.body for r in rules)) if size(root) <= MAX_NODES):
            for node in dict.fromkeys(tree.walk(root)):
                match node:
                    case Binary("+" | "-", first, second):
                        operands = [first, second]
                    case Binary("^", first, _) | Call(Name(), (first,)):
                        operands = [first]
                    case _:
                        operands = []
                for operand in (each for each in operands if not isinstance(each, tree.Number)):
                    found.setdefault(operand, []).append(node)
        return found

    def _links(self, parts: list[Node]) -> Iterator[Node]:
        """What the chain rule brings out of the calls under a derivative."""
        variables = [
            p.args[1]
            for p in parts
            if isinstance(p, Call) and built_in(p, self.scope) == "diff" and p.args[1:]
        ]
        for part in parts if variables else ():
            if isinstance(part, Call) and len(part.args) == 1:
                if isinstance(part.function, Name) and self.scope.kind(part.function.id) == "function":
                    yield Call(tree.Prime(part.function, 1), part.args)
                if not isinstance(part.args[0], Name):
                    yield Call(Name("diff"), (part.args[0], variables[0]))

    def _entries(self) -> Iterator[Node]:
        """The named arrays, at the subscripts that the step uses."""
        written = (
            node for side in self.sides for node in tree.walk(side) if isinstance(node, tree.Subscript)
        )
        for indices in dict.fromkeys(node.indices for node in written):
            entries = (tree.Subscript(Name(name), indices) for name in self.of_kind("variable", "defined"))
            yield from filter(self.value, entries)

    def _members(self) -> Iterator[Node]:
        """Every defined family's member at the step's indices: a chain rule may name its links."""
        for name in self.scope.names if self.free_indices else ():
            declaration = self.scope.declaration(name)
            if declaration and declaration.rules and self.scope.kind(name) == "family":
                yield from (Call(Name(name), (Name(index),)) for index in self.free_indices)

    def value(self, node: Node) -> Value | None:
        if node not in self._values:
            self._values[node] = Site(node, self.scope).value
        return self._values[node]

    def symbol(self, name: str) -> terms.Symbol | None:
        value = self.value(Name(name))
        return value.body.symbol if value and isinstance(value.body, terms.Ref) else None


def size(node: Node) -> int:
    return sum(1 for _ in tree.walk(node))
