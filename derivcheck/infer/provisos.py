"""What must hold for a step to have a value, which notes take for granted.

`\\log(xy) = \\log x + \\log y` is meant for `x > 0` and `y > 0`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import binder, names_in
from derivcheck.elaborate.solve import Evidence
from derivcheck.hints.sites import Site, bound_by, built_in, sites
from derivcheck.infer.suppositions import Supposition, for_every_index
from derivcheck.judge.scanning import differentiates, names_read
from derivcheck.syntax.tree import (
    ZERO,
    Binary,
    Call,
    For,
    Name,
    Node,
    Number,
    Range,
    Transpose,
    Unary,
    children,
)

# A condition on what stands at a site, and its reason.
Need = Callable[[Site], tuple[Node, str] | None]
_NEED_POSITIVE = ("log", "ln", "log2", "log10", "sqrt")


def domain_of(step: Step) -> list[Supposition]:
    """That what stands under a logarithm or a root is positive, and what is inverted is invertible."""
    return conditions_at(step.sides, step, _needed)


def domain_of_definitions(step: Step) -> list[Supposition]:
    """The same, in the definitions that it reads. A function's parameters are no names of the notes."""
    kinds = ("defined", "variable", "family")
    names = (name for name in sorted(names_read(step)) if step.scope.kind(name) in kinds)
    declared = filter(None, map(step.scope.declaration, names))
    return conditions_at([rule.formula for each in declared for rule in each.rules], step, _needed)


def domain_of_slope(equation: Node, step: Step) -> list[Supposition]:
    """The same, in the objective of a derivative that is set to 0. An inverted `Sigma` is a covariance."""
    trees = [equation] * differentiates(equation)
    return [*conditions_at(trees, step, _needed), *conditions_at(trees, step, _covariance)]


def _covariance(site: Site) -> tuple[Node, str] | None:
    is_inverted = site.parent is not None and built_in(site.parent.node, site.scope) == "inv"
    if is_inverted and isinstance(site.node, Name) and site.node.id.startswith("Sigma"):
        return Binary("=", site.node, Transpose(site.node)), "a covariance is symmetric"
    return None


def divisors_of(step: Step, general: bool) -> list[Supposition]:
    """That they are not 0. Alone that is a proviso, but an equation may tie a divisor to 0."""
    return conditions_at(step.sides, step, _dividing, general)


def conditions_at(trees: Iterable[Node], step: Step, need: Need, general: bool = True) -> list[Supposition]:
    """Each holds throughout the sums around its site and, if `general`, for all values of a free index."""
    found: dict[Node, Supposition] = {}
    for site in (site for tree in trees for site in sites(tree, step.scope)):
        if (needed := need(site)) and _may_vary(site):
            condition, reason = needed
            if binders := _binders(site):
                condition = For(condition, binders)
            elif general:
                condition = for_every_index(condition, step.scope)
            if condition not in found and prose.is_meaningful(step.scope, condition):
                found[condition] = Supposition(condition, Evidence(reason, site.node.span))
    return list(found.values())


def _may_vary(site: Site) -> bool:
    """`2*pi` and `n` are positive anyway."""
    return any(site.scope.kind(name) not in ("builtin", "size") for name in names_in(site.node))


def _dividing(site: Site) -> tuple[Node, str] | None:
    above = site.parent.node if site.parent else None
    if isinstance(above, Binary) and above.op == "/" and site.slot == 1 and not site.is_array:
        return Binary("!=", site.node, ZERO), "it is a divisor"
    return None


def _needed(site: Site) -> tuple[Node, str] | None:
    above, node = site.parent.node if site.parent else None, site.node
    if split := _split_at(site):
        return split, "a sum goes on from there"
    if _is_part_of_ratio(site):
        return Binary(">", node, ZERO), "it is part of a ratio under a logarithm"
    function = built_in(above, site.scope) if above and site.slot == 1 else None
    match above:
        case Binary("^" | "**", _, Binary("/") | Unary("-", Binary("/"))) if (
            site.slot == 0 and not site.is_array
        ):
            function = "sqrt"
        case Binary("^" | "**", _, exponent) if site.slot == 0 and not site.is_array:
            if any(site.scope.kind(name) in ("variable", "family") for name in names_in(exponent)):
                return Binary(">", node, ZERO), "it is raised to a real power"
    if function in _NEED_POSITIVE:
        return Binary(">", node, ZERO), "it stands under a logarithm or a root"
    if function == "factorial":
        return Binary(">=", node, ZERO), "it has a factorial"
    if function == "inv":
        return Binary("!=", Call(Name("det"), (node,)), ZERO), "it is inverted"
    return None


def _split_at(site: Site) -> Node | None:
    """`sum(a[i], i=k+1..n)` is meant for `k <= n`."""
    last = children(site.node)[-1] if built_in(site.node, site.scope) in ("sum", "prod") else None
    match last:
        case Binary("=", _, Range(Binary("+", Name(place) as start, Number("1")), Name(size) as stop, False)):
            if (
                site.scope.kind(size) == "size"
                and place not in site.bound
                and site.scope.kind(place) == "size"
            ):
                return Binary("<=", start, stop)
    return None


def _is_part_of_ratio(site: Site) -> bool:
    """The `p` and `q` of `log(p / q)` are not both meant to be negative."""
    ratio, call = site.parent, site.parent and site.parent.parent
    if not (ratio and call and isinstance(ratio.node, Binary) and ratio.node.op == "/") or site.is_array:
        return False
    are_names = isinstance(ratio.node.left, Name) and isinstance(ratio.node.right, Name)
    return are_names and built_in(call.node, site.scope) in ("log", "ln")


def _binders(site: Site) -> tuple[Node, ...]:
    """Those of the sums around it whose indices it holds, the outermost first."""
    held, found, above = set(names_in(site.node)), list[Node](), site.parent
    while above:
        bound = held.intersection(bound_by(above.node, above.scope, above.bound))
        found[:0] = [each for each in children(above.node)[2:] if (one := binder(each)) and one[0] in bound]
        above = above.parent
    return tuple(found)
