"""The usual assumptions that a step may rest on, where the text or a strong convention supports them.

`\\log(xy) = \\log x + \\log y` is meant for `x > 0` and `y > 0`, and a matrix called `\\Sigma` is symmetric.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from derivcheck import lexicon
from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import binder, names_in
from derivcheck.elaborate.solve import Evidence
from derivcheck.hints.assumptions import on_symmetry, on_totals
from derivcheck.hints.sites import Inventory, Site, bound_by, built_in, sites
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.suppositions import Supposition, for_every_index
from derivcheck.sources.notes.qualifiers import Remark, remarks
from derivcheck.syntax.tree import ZERO, Binary, Call, For, Node, Number, Unary, children

_MAX_REMARKS = 12
_NEED_POSITIVE = ("log", "ln", "log2", "log10", "sqrt")
_COVARIANCE = re.compile(r"(?:^|_)(?:Sigma|Psi)")
_LABELS = re.compile(r"(?:b[fm]_?)?[ytYT](?:_(?!hat|tilde|bar)\w+)?")


class Assumptions:
    def __init__(self, outline: Outline) -> None:
        lines = [(each.place, each.passage.line) for each in outline.formulas if each.passage]
        said = [
            (place, remark) for place, line in lines for remark in remarks(*line.prose) if remark.properties
        ]
        self._places, self._remarks = [place for place, _ in said], [remark for _, remark in said]
        classifies = re.compile(f"{lexicon.CLASSIFIES}", re.I)
        self._classifies = any(
            classifies.search(" ".join((*line.prose, line.text.value))) for _, line in lines
        )

    def usual(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        end = bisect_right(self._places, unit.displays[-1].place)
        said: list[Remark] = self._remarks[max(end - _MAX_REMARKS, 0) : end]
        for condition, name in prose.stated(said[::-1], step.sides, step.entry.setting):
            yield Supposition(condition, Evidence(f"the text calls it {name}"))
        inventory = Inventory(step.scope, tuple(step.sides))
        for condition in on_symmetry(inventory):
            if all(map(_COVARIANCE.search, names_in(condition))):
                yield Supposition(condition, Evidence("a covariance is symmetric"))
        for condition in on_totals(inventory) if self._classifies else ():
            if any(map(_LABELS.fullmatch, names_in(condition))):
                yield Supposition(condition, Evidence("the labels of a classifier sum to 1"))


def positivity(step: Step) -> list[Supposition]:
    """That what stands under a logarithm or a root is positive."""
    found: dict[Node, Supposition] = {}
    for site in (site for side in step.sides for site in sites(side, step.scope) if _is_radicand(site)):
        condition: Node = Binary(">", site.node, ZERO)
        if binders := _binders(site):
            condition = For(condition, binders)
        else:
            condition = for_every_index(condition, step.scope)
        if any(names_in(site.node)) and prose.is_meaningful(step.scope, condition):
            evidence = Evidence("it stands under a logarithm or a root", site.node.span)
            found.setdefault(condition, Supposition(condition, evidence))
    return list(found.values())


def _is_radicand(site: Site) -> bool:
    above = site.parent.node if site.parent else None
    if isinstance(above, Binary) and site.under("^", "**") and site.slot == 0:
        exponent = above.right.operand if isinstance(above.right, Unary) else above.right
        is_whole = isinstance(exponent, Number) and exponent.digits.isdigit()
        return (
            not is_whole and not (site.value and site.value.rank == 2) and "/" in getattr(exponent, "op", "")
        )
    return isinstance(above, Call) and site.slot == 1 and built_in(above, site.scope) in _NEED_POSITIVE


def _binders(site: Site) -> tuple[Node, ...]:
    """Those of the sums around it whose indices it holds, the outermost first."""
    held, found, above = set(names_in(site.node)), list[Node](), site.parent
    while above:
        bound = held.intersection(bound_by(above.node, above.scope, above.bound))
        found[:0] = [each for each in children(above.node)[2:] if (one := binder(each)) and one[0] in bound]
        above = above.parent
    return tuple(found)
