"""Chooses, among the equations before a step, the few that it may follow from. Their names decide.

`x = m + s*z` has the names of `z = (x - m) / s`, and none of `a + b = 1`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer import solutions
from derivcheck.infer.suppositions import (
    Supposition,
    as_needed_in,
    head_of,
    indexed,
    is_constant,
    is_defined,
    is_null,
)
from derivcheck.judge.scanning import differentiates, variables_in
from derivcheck.syntax.tree import (
    Binary,
    Call,
    Name,
    Node,
    walk,
)


def relevant(step: Step, before: Sequence[Supposition]) -> Iterator[Supposition]:
    """The nearest statements, those whose left side it holds, and constraints such as `V.T @ V = I`."""
    sides = [side for each in (step, *step.role.premises) for side in each.sides]
    names = {name for side in sides for name in names_in(side) if step.scope.declaration(name)}
    names |= {other for name in names for other in step.entry.setting.vocabulary.mentions(name)}
    inner = {node for side in sides for node in walk(side)}
    related = [each for each in before if not names.isdisjoint(names_in(each.condition))]
    # A step that works out a derivative, or has the same variables on both sides, solves nothing.
    if differentiates(step.first) or len({frozenset(variables_in(side, step)) for side in step.sides}) == 1:
        related = [each for each in related if not each.is_zeroed]
    seen: set[Node] = set()
    for each in related:
        left, right = each.sides
        is_used = left not in seen and (left in inner or is_constant(right))
        if (is_used or _is_nearest(each, related)) and each.is_news:
            seen.add(left)
            yield replace(each, condition=as_needed_in(step, each.condition))


def substitutions(
    step: Step, before: Sequence[Supposition], used: Sequence[Supposition] = ()
) -> list[Supposition]:
    """The nearest formula for each name that comes or goes in the step, and for those that these bring in.

    With equations that are `used` already, it is for the names that those have and the step lacks.
    """
    own = [{*names_in(side)} for side in step.sides]
    sides = [side for each in step.role.premises for side in each.sides]
    sides += [side for each in used for side in each.sides]
    posed = {name for side in sides for name in names_in(side)}
    odd = posed - own[0] - own[1] if posed else own[0] ^ own[1]
    odd |= set() if posed else _moved_members(step)
    found: dict[Node, Supposition] = {}
    for each in (*before, *before):  # a formula may be nearer than the one that brings its name in
        left, right = each.sides
        if (head := head_of(left)) not in odd or step.scope.kind(head) == "builtin":
            continue
        if left not in found and not each.is_zeroed and head not in names_in(right) and each.is_news:
            found[left] = replace(each, condition=as_needed_in(step, each.condition))
            odd |= {*names_in(right)} - own[0] - own[1]
    return list(found.values())


def _moved_members(step: Step) -> set[str]:
    """The names that have other members on one side than on the other."""
    left, right = ({*indexed(side, step.scope)} for side in step.sides)
    return {next(iter(names_in(node))) for node in left ^ right}


def solved_by(step: Step, before: Sequence[Supposition]) -> list[Supposition]:
    """Nothing, unless one of the nearest equations holds the name on the step's left without defining it."""
    wanted = variables_in(step.sides[0], step)
    others = [each for each in before if each.sides[0] != step.sides[0]]
    implicit = [each for each in others if _is_nearest(each, before) and wanted <= _spoken_of([each], step)]
    letters = {name.split("_")[0] for name in wanted}
    implicit.sort(key=lambda each: _varied_letter(each) not in letters)
    return list(dict.fromkeys((*implicit, *others))) if wanted and implicit else []


def _varied_letter(equation: Supposition) -> str:
    """The `w` of `diff(J, w) = 0`."""
    match equation.sides[0]:
        case Call(Name("diff"), (_, by)):
            return next(iter(names_in(by)), "").split("_")[0]
    return ""


def _is_nearest(one: Supposition, among: Sequence[Supposition]) -> bool:
    return one is among[0] or one.is_zeroed or one.unit is not None and one.unit is among[0].unit


def identified(step: Step, equations: Sequence[Supposition]) -> list[Supposition]:
    """That `w_hat` in the step is the `w` of its premises or of these equations."""
    posed = [*(each.statement for each in step.role.premises), *(each.condition for each in equations)]
    # After `y = X w + e`, a `y_hat` is something else.
    implicit = (
        each for each in posed if each and not (isinstance(each, Binary) and isinstance(each.left, Name))
    )
    pairs = solutions.renamings(
        {name for side in step.sides for name in names_in(side)},
        {name for each in implicit for name in variables_in(each, step)},
    )
    form = step.entry.setting.vocabulary.form
    conditions = (Binary("=", new, old) for new, old in pairs if form(new) == form(old))
    evidence = Evidence("it names the solution of the equation before it", step.entry.sign)
    return [Supposition(each, evidence) for each in conditions if prose.is_meaningful(step.scope, each)]


def _spoken_of(equations: Sequence[Supposition], step: Step) -> set[str]:
    return {
        name
        for each in (*equations, *identified(step, equations))
        for name in variables_in(each.condition, step)
    }


def most_alike(equations: Sequence[Supposition], step: Step) -> list[Supposition]:
    """The first of those whose variables differ least from the step's."""
    own = {name for side in step.sides for name in variables_in(side, step)}
    return sorted(equations, key=lambda each: len(own ^ _spoken_of([each], step)))[:1]


def is_applied(equation: Supposition, step: Step) -> bool:
    """Whether the step looks like a use of it: an equation of its own, or a link with one of its sides."""
    inner = {head_of(node) or node for side in step.sides for node in walk(side)}
    return step.entry.index == 1 or any(
        (head_of(side) or side) in inner for side in equation.sides if not is_constant(side)
    )


def may_explain(equations: Sequence[Supposition], step: Step) -> bool:
    """Whether they hold each name that is on one side of the step only or, if none is, no other name.

    A defined name needs no equation, and one that makes a sum 0 removes any factor of that.
    """
    left, right = (variables_in(side, step) for side in step.sides)
    said = _spoken_of(equations, step).union(
        *(variables_in(side, step) for each in step.role.premises for side in each.sides)
    )
    odd = {name for name in left ^ right if not is_defined(name, step)}
    zeros = (each for each in equations if any(map(is_null, each.sides)))
    if any(variables_in(each.condition, step) <= left for each in zeros):
        odd -= left
    return bool(equations) and (odd <= said if left != right else said <= left)
