"""Edits of a named distribution's parameters: `gamma(a, 1/b)` for `gamma(a, b)`, where `b` is a scale."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivcheck.hints import building as b
from derivcheck.hints.edits import Edit, Edits
from derivcheck.hints.sites import Inventory, Site, built_in
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.terms.distributions import LAWS, Law

_OTHER_WAY = {"rate": "a scale", "scale": "a rate", "variance": "a precision"}


def parameters(site: Site, _: Inventory) -> Edits:
    node = site.node
    if not (isinstance(node, Call) and isinstance(node.function, Name)):
        return
    skipped = int(built_in(node, site.scope) == "gaussian")
    law = LAWS.get("normal" if skipped else node.function.id)
    if law is None or len(node.args) != skipped + len(law.parameters) or not (skipped or _is_law(site)):
        return
    for args, text in _variants(law, node.args[skipped:]):
        yield Edit("parameter", site, replace(node, args=node.args[:skipped] + args), text + ": write {new}")


def _is_law(site: Site) -> bool:
    """As `binomial(n, k)` in a product is not."""
    above = site.parent and built_in(site.parent.node, site.scope)
    return above in ("pdf", "KL", "entropy") or site.under("~") or site.value is None


def _variants(law: Law, args: tuple[Node, ...]) -> Iterator[tuple[tuple[Node, ...], str]]:
    *first, last = args
    name, kind = list(law.parameters.items())[-1]
    takes = f"`{law.name}` takes a {name}"
    if first:
        yield args[::-1], f"the parameters of `{law.usage}` are swapped"
    if name in _OTHER_WAY:
        yield (*first, _reciprocal(last)), f"{takes}, not {_OTHER_WAY[name]}"
    if name == "variance":
        yield (*first, Binary("^", last, b.TWO)), f"{takes}, not a standard deviation"
    if kind == "chance":
        yield (*first, _complement(last)), f"`{law.name}` takes the chance of a success"


def _reciprocal(node: Node) -> Node:
    if isinstance(node, Binary) and node.op == "/":
        return node.right if node.left == b.ONE else Binary("/", node.right, node.left)
    return Binary("/", b.ONE, node)


def _complement(node: Node) -> Node:
    is_one = isinstance(node, Binary) and node.op == "-" and node.left == b.ONE
    return node.right if is_one and isinstance(node, Binary) else Binary("-", b.ONE, node)
