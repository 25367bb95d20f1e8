"""What looks wrong in a refuted step, repaired or not: an index that is free on one side only, say."""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck import terms
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.hints.sites import Site, bound_by, built_in, sites
from derivcheck.hints.splicing import Source, mark
from derivcheck.results import Hint
from derivcheck.syntax.tree import Call, Name, Node, walk
from derivcheck.terms.claims import Claim


def remarks(left: Source, right: Source, claim: Claim, scope: Scope) -> Iterator[Hint]:
    for source in (right, left):
        for site in sites(source.root, scope):
            yield from _unused_index(site, source)
            yield from _zero_derivative(site, source)
    if claim.relation == "=":  # a bound need not hold the indices of what it bounds
        yield from _one_sided_indices(left, right, claim)


def _one_sided_indices(left: Source, right: Source, claim: Claim) -> Iterator[Hint]:
    on_left, on_right = _free_indices(claim.left), _free_indices(claim.right)
    assumed = _free_indices(*(assumption.condition for assumption in claim.assumptions))
    for source, own, other, side in ((right, on_right, on_left, "right"), (left, on_left, on_right, "left")):
        for name in own:
            written = next((node for node in walk(source.root) if node == Name(name)), None)
            if written and name not in other and name not in assumed:
                text = f"`{name}` is free on the {side} side only: sum over it, or check the indices"
                yield Hint("index", text, None, mark(written.span))


def _free_indices(*roots: terms.Term) -> list[str]:
    symbols = terms.symbols_of(*roots)
    return [s.name for s in symbols if s.domain == "integer" and s.high is not None and not s.params]


def _unused_index(site: Site, source: Source) -> Iterator[Hint]:
    node = site.node
    if isinstance(node, Call) and (name := built_in(node, site.scope)) in ("sum", "prod", "mean"):
        bound = bound_by(node, site.scope, site.bound)
        held = set(names_in(node.args[0]))
        for index in bound if held else ():
            if index not in held:
                text = f"{source.quote(node.args[0])} does not hold `{index}`, which its `{name}` runs over"
                yield Hint("index", text, None, mark(node.args[0].span))


def _zero_derivative(site: Site, source: Source) -> Iterator[Hint]:
    node: Node = site.node
    name = built_in(node, site.scope)
    if not (
        isinstance(node, Call) and name in ("diff", "partial", "grad", "jacobian", "hessian") and site.value
    ):
        return
    found = next((term for term in terms.walk(site.value.array) if isinstance(term, terms.Diff)), None)
    if found is None:
        return
    direct = [term.symbol for term in terms.walk(found.body) if isinstance(term, terms.Ref)]
    reached = terms.symbols_of(found.body)
    variable = found.target.symbol
    if variable not in reached:
        why = "neither it nor any definition that it uses mentions"
    elif found.partial and variable not in direct and not any(symbol.hidden for symbol in direct):
        why = "`partial` holds other definitions fixed, and its own does not mention"
    else:
        return
    text = f"the derivative of {source.quote(node.args[0])} is zero: {why} `{variable.name}`"
    yield Hint("symbol", text, None, mark(node.span))
