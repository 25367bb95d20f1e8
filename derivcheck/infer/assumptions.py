"""The usual assumptions that a step may rest on, where the text or a strong convention supports them.

A matrix called `\\Sigma` is symmetric, and after `y \\in \\{-1, 1\\}` each label is one of the two.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from derivcheck import lexicon, terms
from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import is_random, names_in
from derivcheck.elaborate.solve import Evidence
from derivcheck.hints.assumptions import on_symmetry, on_totals
from derivcheck.hints.building import replaced
from derivcheck.hints.sites import Inventory, Site
from derivcheck.infer import moments, roots
from derivcheck.infer.constraints import Constraints
from derivcheck.infer.outline import Outline, Unit
from derivcheck.infer.provisos import conditions_at
from derivcheck.infer.suppositions import Supposition, for_every_index, head_of
from derivcheck.judge.scanning import names_read, seems_true, variables_in
from derivcheck.sources.notes.qualifiers import Remark, remarks, remarks_in
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    Name,
    Node,
    Number,
    Subscript,
    Transpose,
    Unary,
    walk,
)
from derivcheck.text import Text

_MAX_REMARKS = 12
_FEELS_SIGNS = frozenset(("abs", "sign", "max", "min", "relu", "ind", "norm", "sqrt", "log", "ln", "inf"))
MOMENTS = frozenset(("E", "Var", "Cov"))
_UNRELATED = frozenset(("independent", "uncorrelated"))
_OF_FAMILIES = {
    "independent": "independent({0})",
    "orthonormal": "{0}(one).T @ {0}(other) = ind(one = other) for one, other",
}
_COVARIANCE = re.compile(r"(?:^|_)(?:Sigma|Psi)")
_INPUTS = re.compile(r"x(?:_(?:bold|each|nth))*")
_LABELS = re.compile(r"(?:b[fm]_?)?[ytYT](?:_(?!hat|tilde|bar|pred)\w+)?")
# `y_i \in \{0, 1\}`, `y = \pm 1`, or `y = 1` by itself.
_LABEL_VALUES = re.compile(
    r"(?<![\w\\{])([ytY])(?:[_^](?:\w|\{[\w()]+\}))?\s*"
    r"(?:\\in\s*(?:\\left)?\\\{([-+01,\s]+|\s*\\pm\s*1\s*)(?:\\right)?\\\}|=\s*((?:[-+]|\\pm)?\s*[01])\s*(?=$|[|)},&]|\\\\|\\mid))"
)


class Assumptions:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._constraints = outline, Constraints(outline)
        self._moments = moments.Moments(outline)
        self._lines = [(each.place, each.passage.line) for each in outline.formulas if each.passage]

    def bounds(self, unit: Unit, step: Step) -> list[Supposition]:
        """They matter only to an inequality, or to a step with a kink, a root, a logarithm or a limit."""
        nodes = (node for side in step.sides for node in walk(side))
        has_power = any(
            isinstance(n, Binary) and n.op in ("^", "**") and not isinstance(n.right, Number) for n in nodes
        )
        matters = step.relation != "=" or has_power or not _FEELS_SIGNS.isdisjoint(names_read(step))
        return list(self._constraints.bounds(unit, step)) if matters else []

    def usual(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        """The best supported first."""
        for each in (
            *self._moments.of(unit, step),
            *self._constraints.equations(unit, step),
            *self._said(unit, step),
        ):
            if not _averages_constants(each.condition, step):
                yield each
        yield from roots.properties(step)
        inventory = Inventory(step.scope, tuple(step.sides))
        for condition in on_symmetry(inventory):
            if all(map(_COVARIANCE.search, names_in(condition))):
                yield Supposition(condition, Evidence("a covariance is symmetric"))
        yield from conditions_at(step.sides, step, _symmetric_member)
        for condition in on_totals(inventory) if self._classifies else ():
            if any(map(_LABELS.fullmatch, names_in(condition))):
                yield Supposition(condition, Evidence("the labels of a classifier sum to 1"))
        yield from conditions_at(step.sides, step, _label_member) if self._classifies else ()
        if _lacks_first_input([node for side in step.sides for node in walk(side)]):
            yield from conditions_at(step.sides, step, _constant_input)
        if "limit" in names_read(step):
            yield from conditions_at(step.sides, step, _divisor_at_limit)
        if self._other_label:
            yield from conditions_at(step.sides, step, self._two_valued, general=False)

    def may_be_independent(self, unit: Unit, step: Step) -> bool:
        """Whether the step has a mean or a variance, and the text calls something independent."""
        has_moment = not names_read(step).isdisjoint(MOMENTS)
        return has_moment and any(_UNRELATED.intersection(each.properties) for each in self._recent(unit))

    def misreading(self, unit: Unit, step: Step) -> str:
        """Why the reading of the step cannot be what the notes mean, so that it shows nothing."""
        if step.error:
            return ""
        if _lacks_randomness(step):
            return "nothing that is averaged here was found to be random: declare what is, as `random real`"
        calls = (node for side in step.sides for node in walk(side) if isinstance(node, Call))
        for matrix in (arg for call in calls if head_of(call) in ("inv", "det") for arg in call.args):
            if isinstance(matrix, Name) and self._constraints.is_stated_oblong(matrix.id, unit, step):
                return f"this needs `{matrix.id}` to be square, but the notes give it two different sizes"
        return ""

    def _recent(self, unit: Unit) -> list[Remark]:
        end = bisect_right(self._remarks, unit.displays[-1].place, key=lambda each: each[0])
        near = reversed(self._remarks[max(end - _MAX_REMARKS, 0) : end])
        return [remark for at, remark in near if not self._outline.is_withdrawn(remark, at, unit)]

    def _said(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        said = self._recent(unit)
        for condition, name in prose.stated(said, step.sides, step.entry.setting):
            if not self._makes_square(condition, unit, step):
                evidence = Evidence(f"the text calls it {name}")
                yield Supposition(for_every_index(condition, step.scope), evidence)
        for name, formulas in (each for remark in said for each in remark.said_of if each[0] in _OF_FAMILIES):
            for family in _families(formulas, step):
                condition = parse_expression(Text(_OF_FAMILIES[name].format(family)))
                if prose.is_meaningful(step.scope, condition):
                    yield Supposition(condition, Evidence(f"the text calls them {name}"))

    def _makes_square(self, condition: Node, unit: Unit, step: Step) -> bool:
        """Whether it is `U.T @ U = I and U @ U.T = I`, of a matrix that may have fewer columns than rows."""
        match condition:
            case Binary("and", Binary("=", Binary("@", Transpose(), Name(name))), Binary("=", Binary("@"))):
                return self._constraints.is_oblong(name, unit, step)
        return False

    def _two_valued(self, site: Site) -> tuple[Node, str] | None:
        name = head_of(site.node) if site.role == "value" else ""
        other = self._other_label.get(name[:1].lower())
        if other and _LABELS.fullmatch(name) and site.scope.kind(name) != "index" and not site.is_array:
            either = Binary("or", Binary("=", site.node, ONE), Binary("=", site.node, other))
            return either, "the notes give a label these two values"
        return None

    @cached_property
    def _remarks(self) -> list[tuple[int, Remark]]:
        said = ((at, (*remarks(*line.prose), *remarks_in(line.text.value))) for at, line in self._lines)
        return [(at, each) for at, found in said for each in found if each.properties]

    @cached_property
    def _classifies(self) -> bool:
        words = re.compile(f"{lexicon.CLASSIFIES}", re.I)
        return any(words.search(" ".join((*line.prose, line.text.value))) for _, line in self._lines)

    @cached_property
    def _other_label(self) -> dict[str, Node]:
        """For each letter that is 1 or one other value, that value. `t = 0` is mostly a time."""
        values: dict[str, set[int]] = {}
        for formula in self._outline.formulas:
            for letter, listed, single in _LABEL_VALUES.findall(formula.text.value):
                said = re.sub(r"\s", "", listed or single * (letter != "t")).replace(r"\pm", "-1,")
                values.setdefault(letter.lower(), set()).update(map(int, re.findall(r"-?\d+", said)))
        others: dict[frozenset[int], Node] = {frozenset((0, 1)): ZERO, frozenset((-1, 1)): Unary("-", ONE)}
        return {letter: other for letter, seen in values.items() if (other := others.get(frozenset(seen)))}


def _families(formulas: Sequence[str], step: Step) -> list[str]:
    """Those of the step whose members the formulas list, as `x_1, \\dots, x_n` and `x_i` do."""
    letters = {
        each for formula in formulas for each in re.findall(r"([a-zA-Z]+)\}?\s*(?:_|\^\{?\()", formula)
    }
    families = (name for name in names_read(step) if step.scope.kind(name) in ("family", "random"))
    return sorted(name for name in families if name.split("_")[0] in letters)


def _label_member(site: Site) -> tuple[Node, str] | None:
    match site.node:
        case Call(Name(name)) if (
            _LABELS.fullmatch(name) and site.scope.kind(name) == "family" and site.is_array
        ):
            return Binary("=", Call(Name("sum"), (site.node,)), ONE), "the labels of a classifier sum to 1"
    return None


def _symmetric_member(site: Site) -> tuple[Node, str] | None:
    node = site.node
    if isinstance(node, Call) and _COVARIANCE.search(head_of(node)) and site.is_array:
        return Binary("=", node, Transpose(node)), "a covariance is symmetric"
    return None


def _lacks_first_input(nodes: Sequence[Node]) -> bool:
    """Where `x[0]` is written, it may be any first value."""
    firsts = (node.base for node in nodes if isinstance(node, Subscript) and node.indices == (ZERO,))
    return any(map(_is_intercept, nodes)) and not any(_INPUTS.fullmatch(head_of(each)) for each in firsts)


def _is_intercept(node: Node) -> bool:
    """Whether it adds an entry 0 by itself, as `w[0] + w[1] * x[1]` does."""
    added = (node.left, node.right) if isinstance(node, Binary) and node.op in ("+", "-") else ()
    return any(
        isinstance(t, Subscript) and t.indices == (ZERO,) and not _INPUTS.fullmatch(head_of(t)) for t in added
    )


def _constant_input(site: Site) -> tuple[Node, str] | None:
    value = site.value if site.role == "value" and _INPUTS.fullmatch(head_of(site.node)) else None
    if value and value.rank == 1 and value.axes[0].low is terms.ZERO:
        return Binary("=", Subscript(site.node, (ZERO,)), ONE), "the input of the intercept is 1"
    return None


def _divisor_at_limit(site: Site) -> tuple[Node, str] | None:
    """`a / (a + h)` tends to 1 unless `a` is 0."""
    match site.node:
        case Call(Name("limit"), (Binary("/", _, divisor), Binary("=", variable, Number() as point))):
            there = replaced(divisor, {variable: point})
            if not seems_true(Binary("=", there, ZERO), site.scope):
                return Binary("!=", there, ZERO), "it is a divisor"
    return None


def _lacks_randomness(step: Step) -> bool:
    """Whether it averages a defined name, though nothing that the step reads was found to be random."""
    if MOMENTS.isdisjoint(names := names_read(step)):
        return False
    calls = (node for side in step.sides for node in walk(side) if isinstance(node, Call))
    averaged = (name for call in calls if head_of(call) in MOMENTS for name in names_in(call))
    is_certain = all(step.scope.kind(name) not in ("outcome", "distribution") for name in names)
    is_defined = any(map(step.entry.setting.vocabulary.mentions, averaged))
    return is_defined and is_certain and not _varies(names, step)


def fixes_what_is_random(equation: Supposition, step: Step) -> bool:
    """Like `z = m + s*e` where only `z` was found to be random. Under it, any mean could be dropped."""
    match equation.condition:
        case Binary("=", Name(name), value) if _varies([name], step):
            return any(variables_in(value, step)) and not _varies(names_in(value), step)
    return False


def _varies(names: Iterable[str], step: Step) -> bool:
    reached = (other for name in names for other in (name, *step.entry.setting.vocabulary.mentions(name)))
    return any(
        each.type and is_random(each.type) for each in filter(None, map(step.scope.declaration, reached))
    )


def _averages_constants(condition: Node, step: Step) -> bool:
    """Where nothing is random, `E(h) = 0` would say that `h` is 0, and prove too much."""
    names = set(names_in(condition))
    return not (names.isdisjoint(MOMENTS) or _varies(names, step))
