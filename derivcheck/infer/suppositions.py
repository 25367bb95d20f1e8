"""The equations that a step may follow from: earlier rows, earlier formulas, and conditions beside it.

After `2 A^T (A w - b) = 0`, the line `A^T A w = A^T b` is proved with the first under `assume`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, product

from derivcheck import lexicon
from derivcheck.discourse.chaining.sides import display_chains
from derivcheck.discourse.notes import prose
from derivcheck.discourse.reading import Side, read_conditions
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import free_names, is_zero, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer import objectives, solutions
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.judge.scanning import differentiates, seems_true
from derivcheck.sources.notes.qualifiers import remarks
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    For,
    Name,
    Node,
    Number,
    Subscript,
    Transpose,
    Unary,
    walk,
)
from derivcheck.text import InputError

_LOOK_BACK = 120  # formulas
_MAX_FORMULAS = 8  # of those, the nearest that share names with the unit are read
_MAX_SOLVING = 4  # units from a derivative to the last solution that is drawn from it
_MAX_LEAD_IN = 30  # characters
_ASSUMABLE = ("=", "<", "<=", ">", ">=")


@dataclass(frozen=True, eq=False)
class Supposition:
    """It comes from an earlier `unit`, or from the step at `index` in the same one, or else from prose."""

    condition: Node
    evidence: Evidence
    unit: Unit | None = None
    index: int | None = None
    scope: Scope | None = None  # of an earlier formula, which may hold there by itself
    is_zeroed: bool = False  # a derivative that only the text sets to 0

    @property
    def is_derived(self) -> bool:
        """Whether it is a line of the notes, and no side condition."""
        return self.scope is not None or self.index is not None

    @cached_property
    def is_news(self) -> bool:
        condition = self.condition
        return not (self.scope and isinstance(condition, Binary) and seems_true(condition, self.scope))

    @property
    def fact(self) -> Fact:
        return Fact("assume", "", to_plain(self.condition), self.evidence)

    def states(self, step: Step) -> bool:
        """Whether the step only repeats it."""
        left, right = step.sides
        turned = [Binary("=", right, left)] * (step.relation == "=")
        return self.condition in (Binary(step.relation, left, right), *turned)

    @property
    def sides(self) -> tuple[Node, ...]:
        body = self.condition.body if isinstance(self.condition, For) else self.condition
        return (body.left, body.right) if isinstance(body, Binary) else ()


class Suppositions:
    def __init__(self, outline: Outline, survey: Survey) -> None:
        self._outline, self._survey = outline, survey
        self._units = {display.place: unit for unit in outline.units for display in unit.displays}
        self._before = {later.displays[0].place: earlier for earlier, later in pairwise(outline.units)}

    def previous(self, unit: Unit) -> Unit | None:
        """The unit before it, if the two share a name."""
        earlier = self._before.get(unit.displays[0].place)
        return earlier if earlier and self._names(earlier.displays) & self._names(unit.displays) else None

    def zeroed(self, unit: Unit) -> list[Unit]:
        """The units shortly before it with derivatives that have been set to 0 since, the nearest first."""
        found, is_posed, names = list[Unit](), False, self._names(unit.displays)
        for _ in range(_MAX_SOLVING):
            if (before := self._before.get(unit.displays[0].place)) is None:
                break
            is_posed = is_posed or solutions.seeks_a_zero(unit) or solutions.zeroes_a_derivative(before)
            if is_posed and solutions.has_derivative(before):
                found.append(before)
            elif found:
                break
            unit = before
        letters = {name.split("_")[0] for name in names}
        return [each for each in found if any(n.split("_")[0] in letters for n in self._names(each.displays))]

    def optimised(self, unit: Unit) -> Unit | None:
        """The unit before it, if the text optimises that and no derivative of it is written."""
        before = self._before.get(unit.displays[0].place)
        return before if before and objectives.is_optimised(unit, before) and not self.zeroed(unit) else None

    def is_new(self, name: str, unit: Unit) -> bool:
        """Whether no display before the unit has it."""
        return self._first_places.get(name, -1) >= unit.displays[0].place

    @cached_property
    def _first_places(self) -> dict[str, int]:
        displays = (each for each in reversed(self._outline.formulas) if each.passage)
        return {name: each.place for each in displays for name in self._survey.names(each)}

    def earlier(self, unit: Unit, setting: Setting) -> list[Supposition]:
        """The statements before the unit that use only its names, the nearest first."""
        place, names = unit.displays[0].place, self._names(unit.displays)
        before = reversed(self._outline.formulas[max(place - _LOOK_BACK, 0) : place])
        stating = (each for each in before if each.passage or "=" in each.text.value)
        related = (each for each in stating if names & self._names([each]))
        found: dict[Node, Supposition] = {}
        for zero in (zeroed := self.zeroed(unit)):
            for sides in reversed(_chains(zero.displays, setting)):
                if statement := _set_to_zero(sides, setting):
                    evidence = Evidence("the text sets this derivative to 0", sides[-1].sign)
                    found[statement] = Supposition(statement, evidence, zero, None, setting.scope, True)
        if objective := self.optimised(unit):
            for sides, solved in product(
                _chains(objective.displays, setting)[-1:], _chains(unit.displays, setting)
            ):
                for slope in objectives.stationary(sides, solved, setting):
                    if is_assumable(slope, setting.scope):
                        evidence = Evidence("the text seeks the optimum of this", sides[-1].sign)
                        found[slope] = Supposition(slope, evidence, objective, None, setting.scope, True)
        for formula in islice(related, _MAX_FORMULAS):
            source = self._units.get(formula.place)
            if source and formula is not source.displays[-1] or self._is_of_another_case(formula, unit):
                continue
            is_near = source is not None and source is self.previous(unit)
            chains = _chains(source.displays if source else [formula], setting)
            for statement, side in reversed(list(_statements(chains, setting))):
                if statement in found or _is_example(statement) and not is_near:
                    continue
                # A derivative that is 0 is of no more use than its result.
                is_spent = (
                    source in zeroed and differentiates(statement.left) and not solutions.has_derivative(unit)
                )
                free = free_names(statement, frozenset(), setting.scope.declaration)
                is_special = formula.is_of_one_member(n for n in free if setting.scope.kind(n) == "index")
                if not (is_spent or is_special) and is_assumable(statement, setting.scope):
                    evidence = Evidence("it is stated earlier", side.sign)
                    found[statement] = Supposition(statement, evidence, source, scope=setting.scope)
        return list(found.values())

    def _is_of_another_case(self, formula: Written, unit: Unit) -> bool:
        said = (each for each in remarks(*formula.prose) if each.properties) if formula.passage else ()
        return any(self._outline.is_withdrawn(each, formula.place, unit) for each in said)

    def _names(self, formulas: Sequence[Written]) -> set[str]:
        return {name for each in formulas for name in self._survey.names(each)}


def _chains(formulas: Sequence[Written], setting: Setting) -> list[list[Side]]:
    """Those without conditions."""
    chains: list[list[Side]] = []
    for formula in formulas:
        for chain in display_chains(formula.text, formula.macros, setting.vocabulary):
            with suppress(InputError):
                if not chain.sides or chain.joint in ("or", "quoted") or chain.conditions(setting.vocabulary):
                    chains.append([])
                elif chain.sides[0].relation is None:
                    chains.append(list(chain.sides))
                elif chains and chains[-1]:
                    chains[-1] += chain.sides
    return [each for each in chains if each[1:]]


def _set_to_zero(sides: Sequence[Side], setting: Setting) -> Binary | None:
    """Of a chain that works out a derivative: that its result is 0."""
    if solutions.is_derivative(sides[0]) and all(side.relation in ("=", ":=") for side in sides[1:]):
        with suppress(InputError):
            last = sides[-1].read(setting.vocabulary)[0]
            result = sides[-2].read(setting.vocabulary)[0] if is_null(last) else last
            statement = Binary("=", result, ZERO)
            if (
                any(names_in(result))
                and not differentiates(result)
                and is_assumable(statement, setting.scope)
            ):
                return statement
    return None


def _statements(chains: Sequence[Sequence[Side]], setting: Setting) -> Iterator[tuple[Binary, Side]]:
    """Of each chain: its first link, its last link, and its two ends."""
    for sides in chains:
        pairs = [(sides[0], sides[1]), (sides[-2], sides[-1])]
        pairs += [(sides[0], sides[-1])] * all(side.relation == "=" for side in sides[1:])
        for left, right in {(id(left), id(right)): (left, right) for left, right in pairs}.values():
            with suppress(InputError):
                lefts, rights = left.read(setting.vocabulary), right.read(setting.vocabulary)
                if right.relation in _ASSUMABLE:
                    yield Binary(right.relation, lefts[0], rights[0]), right


def _is_example(statement: Binary) -> bool:
    """`n = 1` is true of one example, and would make many a slip hold."""
    is_constraint = statement.right in (ZERO, ONE) and not isinstance(statement.left, Name | Subscript)
    return not (is_constraint or any(names_in(statement.right)))


def is_update(left: Node, right: Node) -> bool:
    """Like `w = w - eta * g`."""
    return isinstance(right, Binary) and right.op in ("+", "-") and right.left == left


def is_assumable(statement: Binary, scope: Scope) -> bool:
    left, right = statement.left, statement.right
    return left != right and not is_update(left, right) and prose.is_meaningful(scope, statement)


def is_aside(step: Step) -> bool:
    """Whether it says in passing that something is 0 or 1, under a brace or after `since`."""
    if step.right is None or not is_constant(step.right) or step.start is None:
        return False
    span = step.start.side.span
    lead_in = span.text.value[max(span.start - _MAX_LEAD_IN, 0) : span.start]
    return step.role.is_quoted or bool(re.search(rf"{lexicon.BECAUSE}(?:\W|quad)*$", lead_in, re.I))


def rows_above(steps: Sequence[Step], index: int, among: Sequence[int]) -> Iterator[Supposition]:
    """The statements of the unit's earlier chains, the nearest first, and then its later asides."""
    step = steps[index]
    above = [at for at in reversed(among) if at < index]
    # An aside must not be proved from the step that rests on it.
    for at in () if is_aside(step) else (*above, *(at for at in among if at > index and is_aside(steps[at]))):
        if steps[at].entry.chain is not step.entry.chain and not steps[at].role.conditions:
            # `A, or B` is mostly `A, or equivalently B`.
            statement = steps[at].statement if step.role.is_alternative else step.assumable(steps[at])
            if isinstance(statement, Binary) and is_assumable(statement, step.scope):
                yield Supposition(statement, Evidence("it is stated above", steps[at].entry.sign), index=at)


def head_of(node: Node) -> str:
    """The name of a variable, an entry or a member."""
    head = node.base if isinstance(node, Subscript) else node.function if isinstance(node, Call) else node
    return head.id if isinstance(head, Name) else ""


def is_defined(name: str, step: Step) -> bool:
    declared = step.scope.declaration(name)
    return bool(declared and declared.rules)


def beside(step: Step) -> Iterator[Supposition]:
    """What the prose next to its display supposes, as in `if $i = j$`, or leaves for `otherwise`."""
    setting, line = step.entry.setting, step.line
    for text in (*line.qualifiers, *line.excluded):
        with suppress(InputError):
            for condition in read_conditions(text, setting.vocabulary, setting.macros):
                meant = condition if text in line.qualifiers else Unary("not", condition)
                if prose.is_meaningful(setting.scope, meant):
                    yield Supposition(meant, Evidence("the text beside the display says so", text.span()))


def as_needed_in(step: Step, condition: Node) -> Node:
    """Of one entry if the step has just that one, which is safer and easier to solve. Else of every entry."""
    scope, own = step.scope, set(indexed(condition, step.scope))
    heads = {next(iter(names_in(node))) for node in own}
    used = {node for side in step.sides for node in indexed(side, scope)}
    used = {node for node in used if next(iter(names_in(node))) in heads}
    used -= {node for node in used if isinstance(node, Subscript) and node.base in own}
    free = {name for side in step.sides for name in free_names(side, frozenset(), scope.declaration)}
    is_summed = any(name in ("sum", "prod") for side in step.sides for name in names_in(side))
    indices = {name for name in names_in(condition) if scope.kind(name) == "index"}
    is_same = used and used <= own and indices <= free and not is_summed
    if is_same:
        return condition
    # Of every member, an equation between two members of a family could be applied for ever.
    members = [node for node in own if isinstance(node, Call)]
    is_recursive = len({node.function for node in members}) < len(members)
    kept = {name for node in members if node in used for name in names_in(node)} if is_recursive else set()
    return for_every_index(condition, scope, kept & free)


def indexed(tree: Node, scope: Scope) -> Iterator[Node]:
    for node in walk(tree):
        is_member = isinstance(node, Call) and isinstance(node.function, Name)
        if isinstance(node, Subscript) or is_member and scope.kind(next(iter(names_in(node)))) == "family":
            yield node


def for_every_index(condition: Node, scope: Scope, fixed: Collection[str] = ()) -> Node:
    """An equation with a free index is meant of every entry."""
    names = free_names(condition, frozenset(), scope.declaration)
    indices = tuple(Name(name) for name in names if scope.kind(name) == "index" and name not in fixed)
    general = For(condition, indices)
    return general if indices and prose.is_meaningful(scope, general) else condition


def is_constraint(equation: Supposition) -> bool:
    """Like `A = A.T` or `sum(p) = 1`, which hold wherever their names are used."""
    nodes = (node for side in equation.sides for node in walk(side))
    is_structural = any(isinstance(node, Transpose) or node == Name("sum") for node in nodes)
    return is_structural and not equation.is_zeroed


def is_nonzero(condition: Node) -> bool:
    body = condition.body if isinstance(condition, For) else condition
    return isinstance(body, Binary) and body.op == "!="


def is_null(node: Node) -> bool:
    """0, or an array of zeros."""
    return is_zero(node) or isinstance(node, Call) and node.function == Name("zeros")


def is_constant(node: Node) -> bool:
    return (
        isinstance(node, Number)
        or node == Name("I")
        or next(iter(names_in(node)), "") == "eye"
        and isinstance(node, Call)
    )
