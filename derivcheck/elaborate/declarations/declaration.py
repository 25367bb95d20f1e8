"""Declarations as syntax: what each one names, and which other names it mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from derivcheck.diagnostics import DeclarationError
from derivcheck.elaborate.shapes.sizes import Evidence, SizeVariable
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.indices import averaged
from derivcheck.syntax.tree import Node
from derivcheck.terms import symbols_of
from derivcheck.terms.distributions import LAWS
from derivcheck.text import InputError

RANGED = ("sum", "prod", "mean", "max", "min")
CONTINUOUS = ("integrate", "limit", "substitute")
MAX_QUOTED = 60


@dataclass(frozen=True)
class UnknownSize(tree.Hole):
    """The `?` of `real[?]`, or the `?(l)` of `real[?(l)]`, in a type that the solver tries."""

    variable: SizeVariable
    args: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Rule:
    """One line of `define`. A definition by entry has a `For` as its body; one still to be read, a `Hole`."""

    key: Node
    params: tuple[Node, ...]
    body: Node
    by_entry: bool = False

    @property
    def head(self) -> Node:
        """The key without its ranges: `y[i]` for `y[i=1..K]`."""

        def bare(node: Node) -> Node:
            return tree.Name(found[0]) if (found := binder(node)) else tree.map_children(node, bare)

        return bare(self.key)

    @property
    def formula(self) -> Node:
        """What `head` equals."""
        return self.body.body if self.by_entry and isinstance(self.body, tree.For) else self.body


@dataclass(frozen=True)
class Declaration:
    """A name has a `type` (a family, `params` too), or `rules`, or a ready `value`, or an `error`."""

    name: str
    type: Node | None = None
    params: tuple[Node, ...] = ()
    rules: tuple[Rule, ...] = ()
    value: Value | None = None
    error: InputError | None = None
    inferred: Evidence | None = field(default=None, compare=False)

    @property
    def evidence(self) -> Evidence:
        """Why the name has its type."""
        if self.inferred:
            return self.inferred
        if self.type:
            return Evidence("it is declared", self.type.span)
        if self.rules:
            return Evidence("it is defined", self.rules[0].key.span)
        if self.error:
            return Evidence("its declaration is faulty", self.error.span)
        return Evidence("code computes it")

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Every name whose meaning could matter to this one, bound or free."""
        if self.value:
            return frozenset(symbol.name for symbol in symbols_of(self.value.array)) - {self.name}
        return frozenset(name for params, body in self.trees for n in (*params, body) for name in names_in(n))

    @property
    def parameters(self) -> tuple[str, ...]:
        """Those of a definition that can be read as a function: one rule, with only names as parameters."""
        params = self.rules[0].params if len(self.rules) == 1 else ()
        names = tuple(param.id for param in params if isinstance(param, tree.Name))
        return names if len(names) == len(params) else ()

    @property
    def trees(self) -> list[tuple[tuple[Node, ...], Node]]:
        """Each set of parameters, with what is written under them."""
        if self.type:
            return [(self.params, tree.Items(operands(self.type)))]
        return [(rule.params, rule.body) for rule in self.rules]


def names_in(node: Node) -> Iterator[str]:
    return (part.id for part in tree.walk(node) if isinstance(part, tree.Name))


def quoted(node: Node) -> str:
    if node.span is None:
        from derivcheck.syntax.print import to_plain

        source = to_plain(node)
    else:
        source = " ".join(node.span.source.split())
    return f"`{source}`" if len(source) <= MAX_QUOTED else f"`{source[: MAX_QUOTED - 1]}…`"


def is_zero(node: Node) -> bool:
    """Whether it is a bare 0, which fits any shape."""
    return isinstance(node, tree.Number) and not node.digits.strip("0.")


def split_key(key: Node) -> tuple[str, tuple[Node, ...]]:
    match key:
        case tree.Name(name):
            return name, ()
        case tree.Call(tree.Name(name), params, ()):
            return name, params
    raise DeclarationError(
        f"{quoted(key)} cannot be declared: write a name, or a family such as `W(l)`", key.span
    )


def distribution_of(key: Node, kind: Node) -> Declaration | None:
    """`q(z | x): distribution`."""
    law = tree.Distribution(span=kind.span) if kind == tree.Name("distribution") else kind
    match key, law:
        case tree.Call(tree.Name(name), outcomes, given), tree.Distribution(parameters):
            return Declaration(name, tree.Distribution(parameters, outcomes, given, span=kind.span))
    return None


def unsubstituted(node: Node) -> Node:
    while isinstance(node, tree.Call) and node.function == tree.Name("substitute"):
        node = node.args[0]
    return node


def rule_of(key: Node, body: Node) -> tuple[str, Rule]:
    head = key
    if isinstance(key, tree.Subscript):
        head, body = key.base, tree.For(body, key.indices, span=key.span)
    name, params = split_key(head)
    return name, Rule(key, params, body, head is not key)


def binder(node: Node) -> tuple[str, tree.Range | None] | None:
    """The name and range of `k`, or of `k=1..n`."""
    match node:
        case tree.Name(name):
            return name, None
        case tree.Binary("=", tree.Name(name), tree.Range() as span):
            return name, span
    return None


def reduces(call: tree.Call, declared: Callable[[str], bool]) -> bool:
    """Whether a call runs over indices. `max(a[k], k)` does, and `max(i, k)` does not."""
    if not (isinstance(call.function, tree.Name) and call.function.id in RANGED and call.args[1:]):
        return False
    if call.function.id not in ("max", "min"):
        return True
    name, span = binder(call.args[1]) or (None, None)
    subscripts = (part.indices for part in tree.walk(call.args[0]) if isinstance(part, tree.Subscript))
    if name is None or span is not None:
        return span is not None
    return any(tree.Name(name) in indices for indices in subscripts) or (
        not declared(name) and name in names_in(call.args[0])
    )


Finder = Callable[[str], Declaration | None]


def free_names(node: Node, bound: frozenset[str], find: Finder) -> dict[str, None]:
    """The names that a tree reads from its scope, in order."""
    found: dict[str, None] = {}
    pending = [(node, bound)]
    while pending:
        node, bound = pending.pop()
        if not isinstance(node, tree.Name):
            pending.extend(reversed(list(_parts(node, bound, find))))
        elif node.id not in bound:
            found[node.id] = None
    return found


def _parts(node: Node, bound: frozenset[str], find: Finder) -> Iterator[tuple[Node, frozenset[str]]]:
    """A node's parts, each with the names that are bound around it."""

    def declared(name: str) -> bool:
        return name in bound or find(name) is not None

    match node:
        case tree.For(body, binders):
            yield from _under(binders, body, bound, find)
        case tree.Call(tree.Name(name), args) if not declared(name) and reduces(node, declared):
            yield from _under(args[1:], args[0], bound, find)
        case tree.Call(tree.Name(name), (body, tree.Binary("=", tree.Name(variable), place))) if (
            name in CONTINUOUS and not declared(name)
        ):
            yield from ((body, bound | {variable}), (place, bound))
        case tree.Call(tree.Name(name), args, ()) if (outcomes := averaged(name, args)) and not declared(
            name
        ):
            inner = bound.union(each.id for each in outcomes)
            yield from ((child, inner) for child in tree.children(node))
        case tree.Call(tree.Name(name), args, ()) if _is_law(name, args) and not declared(name):
            yield from ((arg, bound) for arg in args)
        case _:
            yield from ((child, bound) for child in tree.children(node))


def _is_law(name: str, args: tuple[Node, ...]) -> bool:
    return name in LAWS and len(args) == len(LAWS[name].parameters)


def _under(
    binders: tuple[Node, ...], body: Node, bound: frozenset[str], find: Finder
) -> Iterator[tuple[Node, frozenset[str]]]:
    for name, span in filter(None, map(binder, binders)):
        declared = find(name)
        if span:
            yield span, bound
        elif declared and isinstance(declared.type, tree.Range):
            yield from ((tree.Name(n), bound) for n in names_in(declared.type) if is_index(find(n)))
        bound |= {name}
    yield from ((part, bound) for part in (body, *binders) if part is body or not binder(part))


def operands(node: Node) -> tuple[Node, ...]:
    """The expressions within a type."""
    match node:
        case tree.Subscript(_, parts) | tree.Call(_, parts):
            return parts
        case tree.Distribution():
            return tree.children(node)
        case tree.Random(inner) | tree.Outcome(inner):
            return operands(inner)
        case tree.Arrow(inputs, output):
            return tuple(part for inner in (*inputs, output) for part in operands(inner))
    return () if isinstance(node, tree.Name) else (node,)


def type_word(declaration: Declaration | None) -> str | None:
    """`size`, `outcome`, `real` and so on, for a scalar that is not a family; `index` for a range."""
    match declaration:
        case Declaration(type=tree.Name(word), params=()):
            return word
        case Declaration(type=tree.Range(), params=()):
            return "index"
        case Declaration(type=tree.Outcome(), params=()):
            return "outcome"
        case Declaration(type=tree.Distribution()):
            return "distribution"
    return None


def is_random(node: Node) -> bool:
    return isinstance(node, tree.Random | tree.Call)


def is_index(declaration: Declaration | None) -> bool:
    if declaration and isinstance(declaration.type, tree.Outcome):
        return isinstance(declaration.type.values, tree.Range) and not declaration.params
    return type_word(declaration) in ("index", "outcome", "natural", "integer")


def nearest(name: str, names: Iterable[str]) -> str | None:
    """The name that was most likely meant."""
    spellings = {other.lower(): other for other in reversed(list(names))}
    matches = get_close_matches(name.lower(), spellings, n=1)
    return spellings[matches[0]] if matches else None
