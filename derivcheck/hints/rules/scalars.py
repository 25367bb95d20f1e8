"""Edits of signs, powers, numbers and symbols."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.hints import building as b
from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.sites import Inventory, Site, built_in, is_sum
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Number, Unary
from derivcheck.syntax.variation import OPTIMA

_CONFUSED = (
    "sin cos", "sinh cosh tanh", "tan tanh atan", "exp log", "log log2", "max min", "sum mean", "sum prod",
    "tr det", "sigmoid tanh softmax softplus", "relu sign abs", "E Var", "ones zeros eye", "factorial gamma",
    "lgamma digamma trigamma",
)  # fmt: skip


def signs(site: Site, _: Inventory) -> Edits:
    node = site.node
    if site.parent is None:
        yield Edit("sign", site, b.negated(node), "the whole side has the wrong sign")
    if isinstance(node, Binary) and is_sum(node) and site.role == "value":
        yield Edit(
            "sign", site, replace(node, op=b.OPPOSITE[node.op]), "{0} has the wrong sign", (node.right,)
        )
    signed_elsewhere = site.under("+", "-", "/", "^", "**") and site.slot == 1
    if site.is_term and site.parent and not signed_elsewhere:
        yield Edit("sign", site, b.negated(node), "{old} has the wrong sign")


def optima(site: Site, _: Inventory) -> Edits:
    if isinstance(site.node, Call) and (name := built_in(site.node, site.scope)) in OPTIMA:
        other = "argmin" if name == "argmax" else "argmax"
        yield Edit("sign", site, b.call(other, *site.node.args), f"a sign is lost, or this is an `{other}`")


def readings(site: Site, _: Inventory) -> Edits:
    match site.node:
        case Binary("^", base, Name("T")) if not site.scope.kind("T"):
            yield Edit("transpose", site, tree.Transpose(base), "a transpose is written {new}")
        case tree.Prime(base, 1) if site.role == "value":
            yield Edit("transpose", site, tree.Transpose(base), "a transpose is written {new}")
        case Binary("^" | "**" | "*" | "@" | "×" as op, left, right) if site.role == "value":
            first, second = (child.is_array for child in site.children())
            if first and op in ("^", "**"):
                text = "`^` is the matrix power and `**` works entry by entry: write {new}"
                yield Edit("reading", site, Binary("**" if op == "^" else "^", left, right), text)
            elif (first and second) or (op == "@" and site.value is None):
                text = "`@` is the matrix product and `*` works entry by entry: write {new}"
                for other in {"*": "@", "@": "*"}.get(op, "@*"):
                    yield Edit("reading", site, Binary(other, left, right), text)
        case Call(Name("diff" | "partial" as name), args) if built_in(site.node, site.scope):
            text = "`diff` follows every path and `partial` only the direct one: write {new}"
            yield Edit("reading", site, b.call("diff" if name == "partial" else "partial", *args), text)
        case Call(Name(name) as base, args) if site.scope.kind(name) in ("variable", "defined", "size"):
            yield Edit("reading", site, tree.Subscript(base, args), "an entry is written {new}")
            yield Edit("reading", site, Binary("*", base, args[0]), "a product needs its sign: write {new}")
        case tree.Subscript(Name(name) as base, indices) if site.scope.kind(name) == "family":
            yield Edit("reading", site, Call(base, indices), "a family's member is written {new}")


def exponents(site: Site, inventory: Inventory) -> Edits:
    node, text = site.node, "the power is wrong: write {new} for {old}"
    if isinstance(node, Binary) and node.op in ("^", "**"):
        for other in (
            b.shifted(node.right, -1),
            b.shifted(node.right, 1),
            b.negated(node.right),
            b.scaled(node.right, Fraction(2)),
            b.scaled(node.right, Fraction(1, 2)),
            *([Binary("-", b.ONE, node.right)] if isinstance(node.right, Name | tree.Subscript) else ()),
        ):
            yield Edit("exponent", site, node.left if other == b.ONE else replace(node, right=other), text)
    elif isinstance(node, Call) and built_in(node, site.scope) == "sqrt":
        yield Edit("exponent", site, node.args[0], text)
    elif isinstance(node, Number) and site.role == "value" and site.under("*", "/"):
        for name in inventory.of_kind("size"):
            yield Edit("exponent", site, Binary("^", node, Name(name)), text)
    elif site.role == "value" and not site.under("^", "**") and _is_a_base(site):
        yield Edit("exponent", site, Binary("**" if site.is_array else "^", node, b.TWO), text)
        if site.under("/") or site.parent is None:
            yield Edit("exponent", site, b.call("sqrt", node), text)


def _is_a_base(site: Site) -> bool:
    """Whether a power of it would need no new brackets."""
    return not isinstance(site.node, Number | Unary | Binary) or (
        is_sum(site.node) and not site.under("+", "-")
    )


def inverses(site: Site, _: Inventory) -> Edits:
    node, text = site.node, "{old} is upside down: write {new}"
    if isinstance(node, Call) and built_in(node, site.scope) == "inv":
        yield Edit("inverse", site, node.args[0], "{new} should not be inverted")
    elif isinstance(node, Binary) and node.op == "^" and b.integer(node.right) == -1:
        yield Edit("inverse", site, node.left, "{new} should not be inverted")
    elif isinstance(node, Call) and built_in(node, site.scope) == "diff" and len(node.args) == 2:
        yield Edit("inverse", site, replace(node, args=node.args[::-1]), text)
    elif site.value and site.value.rank == 2:
        yield Edit("inverse", site, b.call("inv", node), "{old} should be inverted")
    elif isinstance(node, Binary) and node.op == "/" and site.role == "value":
        yield Edit(
            "inverse", site, node.right if node.left == b.ONE else Binary("/", node.right, node.left), text
        )
    elif site.parent is None:
        yield Edit("inverse", site, Binary("/", b.ONE, node), text)
    if (
        isinstance(node, Binary)
        and site.role == "value"
        and node.op in ("*", "/")
        and b.integer(node.right) is None
    ):
        verb, op = ("divide", "/") if node.op == "*" else ("multiply", "*")
        yield Edit("inverse", site, replace(node, op=op), verb + " by {0} instead", (node.right,))


def numbers(site: Site, inventory: Inventory) -> Edits:
    """Factors that cannot be solved for, such as one inside `exp`, and numbers that are off by one."""
    node, text = site.node, "a factor is wrong: write {new} for {old}"
    if site.is_term and not site.is_exponent:
        for by in (Fraction(2), Fraction(1, 2)):
            yield Edit("factor", site, b.scaled(node, by), text)
    if site.role == "value" and not site.is_exponent:
        is_size = isinstance(node, Name) and site.scope.kind(node.id) == "size"
        if is_size or b.integer(node):
            for other in (b.shifted(node, -1), b.shifted(node, 1), *map(Name, inventory.of_kind("size")[:3])):
                yield Edit("factor", site, other, text)


def symbols(site: Site, inventory: Inventory) -> Edits:
    node, scope, text = site.node, site.scope, "the symbol is wrong: write {new} for {old}"
    if isinstance(node, tree.Prime):
        yield Edit(
            "symbol", site, node.function if node.order == 1 else replace(node, order=node.order - 1), text
        )
        yield Edit("symbol", site, replace(node, order=node.order + 1), text)
    elif site.role == "function" and scope.kind(next(names_in(node), "")) in ("function", "function family"):
        yield Edit("symbol", site, tree.Prime(node, 1), text)
    if node == b.ONE and site.is_term and site.under("+", "-"):
        for pair in combinations(map(Name, (*inventory.free_indices, *site.bound)), 2):
            yield Edit("symbol", site, b.call("delta", *pair), text)
        yield Edit("symbol", site, Name("I"), text)
    if not isinstance(node, Name) or site.role not in ("value", "function") or node.id in site.bound:
        return
    kind = scope.kind(node.id)
    if kind == "builtin":
        others = [name for group in _CONFUSED if node.id in group.split() for name in group.split()]
    elif kind in ("family", "function", "function family", "outcome"):
        others = inventory.of_kind(kind)
    else:
        others = inventory.of_kind("variable", "defined", "random", *(() if kind else ("family", "function")))
    for other in others:
        yield Edit("symbol", site, Name(other), text)
