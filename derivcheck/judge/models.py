"""Whether a step that fails between probabilities may state a model, and so be no slip.

`P(x, y) = P(x) * P(y)` holds if the outcomes are independent. `P(x | y) = P(y | x) / P(y)` never does.
"""

from __future__ import annotations

import re
from functools import partial, reduce

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in, unsubstituted
from derivcheck.elaborate.scope import Scope
from derivcheck.judge.scanning import differentiates
from derivcheck.sample import Screen
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.syntax.variation import is_optimum
from derivcheck.text import InputError


def may_state_a_model(step: Step) -> bool:
    scope, (left, right) = step.scope, step.sides
    outcomes, laws = (
        [_named(side, step, kind) for side in step.sides] for kind in ("outcome", "distribution")
    )
    if not any(outcomes):
        return False
    if all(_is_law(unsubstituted(side), scope) for side in step.sides):
        return True  # a symmetry, or the choice of one distribution for another
    if step.is_varied and not all(outcomes):
        return True  # an objective that is only named
    is_moved = step.is_varied or any(map(differentiates, step.sides))
    if is_moved and _has_joint(laws[0] | laws[1], step) and not _has_one_factor(step):
        return True  # a factor, such as the prior, may not depend on the parameters
    letters = {re.sub("_(?!prime$).*", "", name).lower() for name in outcomes[0] | outcomes[1]}
    if outcomes[0] != outcomes[1] and len(letters) < len(outcomes[0] | outcomes[1]):
        return True  # `x_1` may be one of the `x_t`
    alike = {name.partition("_")[0].lower() for name in laws[0] | laws[1]}
    if laws[0] - laws[1] and laws[1] - laws[0] or len(alike) < len(laws[0] | laws[1]):
        return True  # the notes may relate the two
    if is_moved and _has_one_factor(step):
        return False
    return _holds_if_independent(step.relation or "=", left, right, scope)


def _named(side: Node, step: Step, kind: str) -> set[str]:
    """With those that its definitions read. `P` is a distribution too."""
    mentions = step.entry.setting.vocabulary.mentions
    names = {other for name in names_in(side) for other in (name, *mentions(name))}
    return {name for name in names if step.scope.kind(name) == kind or (name, kind) == ("P", "distribution")}


def _has_joint(names: set[str], step: Step) -> bool:
    """Whether one of the distributions has several outcomes, and parameters that the step may move."""
    types = (declared.type for name in names if (declared := step.scope.declaration(name)))
    is_joint = any(
        isinstance(law, tree.Distribution) and law.parameters and law.outcomes[1:] for law in types
    )
    variables = [side.args[1] for side in step.sides if isinstance(side, Call) and is_optimum(side)]
    return is_joint and not (variables and names.issuperset(names_in(variables[0])))


def _has_one_factor(step: Step) -> bool:
    """Whether it writes just one probability, besides those that it draws from."""
    nodes = [node for side in step.sides for node in tree.walk(side)]
    drawn = {id(node.right) for node in nodes if isinstance(node, Binary) and node.op == "~"}
    return len({node for node in nodes if _is_law(node, step.scope) and id(node) not in drawn}) == 1


def _is_law(node: Node, scope: Scope) -> bool:
    name = node.function.id if isinstance(node, Call) and isinstance(node.function, Name) else ""
    return scope.kind(name) == ("builtin" if name == "P" else "distribution")


def _holds_if_independent(relation: str, left: Node, right: Node, scope: Scope) -> bool:
    """Or if that cannot be told."""
    sides = [_factored(side, scope) for side in (left, right)]
    try:
        claim = scope.claim(relation, sides[0], sides[1], sides[0])
    except InputError:
        return True
    return Screen(claim).admits(claim)


def _factored(node: Node, scope: Scope) -> Node:
    """With each probability as the product of its marginals, and each mean written out to allow that."""
    match node:
        case Call(Name("E"), (body, *draws)) if draws and all(isinstance(each, Binary) for each in draws):
            pairs = [tree.children(each) for each in draws]
            weighted = reduce(partial(Binary, "*"), [body, *(law for _, law in pairs)])
            drawn = [name for outcomes, _ in pairs for name in names_in(outcomes)]
            return _total(_factored(weighted, scope), drawn, scope)
        case Call(Name("KL"), (own, other, *outcomes)):
            ratio = Call(Name("log"), (Binary("/", own, other),))
            return _factored(Call(Name("E"), (ratio, Binary("~", tree.Items(tuple(outcomes)), own))), scope)
        case Call(Name("entropy"), (own, *outcomes)):
            return _factored(tree.Unary("-", Call(Name("KL"), (own, tree.ONE, *outcomes))), scope)
        case Call(Name("E" | "Var" | "Cov") as moment, args, given) if scope.kind(moment.id) == "builtin":
            return _moment(Call(moment, tuple(_factored(each, scope) for each in args), given), scope)
        case Call(Name(name), events, given) if _is_law(node, scope):
            kept = _fixed(name, given, scope)
            factors: list[Node] = [Call(Name(name), (event,), kept) for event in events]
            return reduce(partial(Binary, "*"), factors)
    return tree.map_children(node, partial(_factored, scope=scope))


def _moment(moment: Call, scope: Scope) -> Node:
    """A mean is over each outcome by itself. Any other moment loses the conditions that it does not read."""
    held = dict.fromkeys(
        name for arg in moment.args for name in names_in(arg) if scope.kind(name) == "outcome"
    )
    given = tuple(event for event in moment.given if not held.keys().isdisjoint(names_in(event)))
    if moment.function != Name("E"):
        return Call(moment.function, moment.args, given)
    averaged = [name for name in held if not any(name in names_in(event) for event in given)]
    draws = (Binary("~", Name(name), Call(Name("P"), (Name(name),))) for name in averaged)
    return Call(moment.function, (*moment.args, *draws)) if averaged else moment.args[0]


def _fixed(name: str, given: tuple[Node, ...], scope: Scope) -> tuple[Node, ...]:
    """The conditions that a distribution is declared with."""
    declared = scope.declaration(name)
    fixed = declared.type.given if declared and isinstance(declared.type, tree.Distribution) else ()
    return tuple(event for event in given if Name(next(names_in(event))) in fixed)


def _total(body: Node, outcomes: list[str], scope: Scope) -> Node:
    for name in outcomes:
        is_finite = scope.table.binds(Name(name))
        body = Call(Name("sum" if is_finite else "integrate"), (body, Name(name)))
    return body
