"""The claims of steps that hold as a variable varies: `propto`, `+ const`, and those about `argmax`.

`a = b + const wrt w` claims that `a - b` is the same at `w` and at a second point `w'`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from derivcheck import terms as t
from derivcheck.diagnostics import KindError, UnsupportedError
from derivcheck.elaborate import relations
from derivcheck.elaborate.declarations.declaration import Declaration, quoted
from derivcheck.elaborate.declarations.outcomes import index_of
from derivcheck.elaborate.expressions import roots
from derivcheck.elaborate.expressions.context import Context
from derivcheck.elaborate.expressions.optima import (
    Optimiser,
    is_distribution,
    is_type,
    variables_of,
    without_constant,
)
from derivcheck.syntax.tree import Call, Name, Node, Subscript, walk
from derivcheck.syntax.variation import OPTIMA, is_optimum, split_wrt
from derivcheck.terms import Array, Symbol, Term
from derivcheck.terms.claims import Assumption, Claim, Independence, Varied
from derivcheck.terms.variation import Renaming, primed, reads, renewed

_REALS = Name("R")


@dataclass(frozen=True)
class Surroundings:
    """What a scope gives. `declaring` gives the context with one more declaration."""

    context: Context
    assumptions: tuple[Assumption, ...]
    independences: tuple[Independence, ...]
    declaring: Callable[[Declaration], Context]


def bare(context: Context, node: Node) -> Node:
    """A line without its `wrt` and its `+ const`."""
    return without_constant(context, split_wrt(node)[0])


def optimum(context: Context, node: Node) -> Call | None:
    """The `argmax` that it is, or is defined as."""
    declared = context.names.declaration(node.id) if isinstance(node, Name) else None
    if declared and len(declared.rules) == 1 and not declared.rules[0].params:
        node = declared.rules[0].body
    if isinstance(node, Call) and is_optimum(node) and not context.declares(_word(node)):
        context.lower(node)
        return node
    return None


def is_varied(context: Context, relation: str, left: Node, right: Node, first: Node) -> bool:
    is_loose = (
        relation == "propto" or bare(context, right) is not right or _opens_loosely(context, left, first)
    )
    return is_loose or any(optimum(context, side) for side in (left, right))


def _opens_loosely(context: Context, left: Node, first: Node) -> bool:
    """A `+ const` in a later line is that line's own step, but one in the first belongs to this."""
    return split_wrt(first)[0] is left and bare(context, left) is not left


def require_values(claim: Claim, node: Node) -> None:
    if any(isinstance(symbol, Optimiser) for symbol in claim.symbols):
        message = "an optimum may not exist, or be one of many: it can only be a whole side of `=`"
        raise UnsupportedError(message, node.span)


def claim(around: Surroundings, relation: str, left: Node, right: Node, first: Node) -> Varied:
    """The variables follow `wrt` in the step's right side or, as LaTeX gives them, in its `first` line."""
    context = around.context
    ours, theirs = optimum(context, left), optimum(context, right)
    if relation != "=" and (ours or theirs or relation != "propto"):
        raise UnsupportedError("an optimum and `+ const` go with `=` alone", right.span)
    if words := [_word(call) for call in (ours, theirs) if call and _word(call) not in OPTIMA]:
        if not (ours and theirs) or words != words[:1] * 2:
            message = f"a `{words[0]}` over a real variable can only be compared with another"
            raise UnsupportedError(message, right.span)
        return _optima(around, ours, theirs)
    if ours and theirs:
        return _optimisers(around, ours, theirs)
    if call := ours or theirs:
        return _optimiser(around, call, right if ours else left)
    written, variable = split_wrt(right)
    has_constant = bare(context, right) is not written or _opens_loosely(context, left, first)
    if has_constant != (relation == "="):
        raise UnsupportedError("`wrt` goes with either `propto` or `+ const`", right.span)
    if (variable := variable or split_wrt(first)[1]) is None:
        mend = "add `wrt w`, or in LaTeX start the chain with a function of it, such as `p(w \\mid x)`"
        raise UnsupportedError(f"it is not clear which variable this is meant of: {mend}", right.span)
    found = _varied(around, variable, [bare(context, left), bare(context, right)])
    if not reads(found.variables, *found.objectives):
        raise UnsupportedError(f"neither side depends on {quoted(variable)}", right.span)
    other = primed(found.variables)
    (a, b), (c, d) = found.objectives, map(other.visit, found.objectives)
    if relation == "propto":
        return _stating(replace(found, kind="propto"), other, t.Mul((a, d)), t.Mul((b, c)), t.Add((a, c)))
    return _stating(found, other, t.minus(a, c), t.minus(b, d), t.minus(a, c))


def _word(call: Call) -> str:
    assert isinstance(call.function, Name)
    return call.function.id


def _maximised(call: Call, objective: Term) -> Term:
    return objective if _word(call) == "argmax" else t.negative(objective)


def _paired(around: Surroundings, calls: Sequence[Call], sides: Sequence[Node]) -> Varied:
    ours, theirs = (variables_of(call.args[1]) for call in calls)
    if ours[0] != theirs[0] or ours[1] != theirs[1] and {ours[1], theirs[1]} != {None, _REALS}:
        raise UnsupportedError("write both optima over the same variable and the same set", calls[1].span)
    return _varied(around, calls[0 if ours[1] else 1].args[1], sides)


def _optima(around: Surroundings, *calls: Call) -> Varied:
    found = _paired(around, calls, [call.args[0] for call in calls])
    left, right = (Array((), each) for each in found.objectives)
    return replace(found, kind="optima", left=left, right=right, first=left)


def _optimisers(around: Surroundings, *calls: Call) -> Varied:
    found = _paired(around, calls, [without_constant(around.context, call.args[0]) for call in calls])
    objectives, other = tuple(map(_maximised, calls, found.objectives)), primed(found.variables)
    left, right = (t.Apply("sign", t.minus(each, other.visit(each))) for each in objectives)
    return _stating(replace(found, kind="optimisers", objectives=objectives), other, left, right, left)


def _optimiser(around: Surroundings, call: Call, value: Node) -> Varied:
    names, domain = variables_of(call.args[1])
    if is_distribution(around.context, names[0]):
        raise UnsupportedError("an optimum over a distribution can only be compared with another", value.span)
    if names[1:]:
        raise UnsupportedError("a value can be checked for an optimum over one variable only", value.span)
    found = _varied(around, call.args[1], [without_constant(around.context, call.args[0])])
    (variable,), objective = found.variables, _maximised(call, found.objectives[0])
    point = relations.paired(around.context.lower, call, value)[1].array
    is_name = isinstance(value, Name) and around.context.names.kind(value.id) == "variable"
    if is_name and not reads(t.symbols_of(point)[:1], objective) or value == names[0]:
        message = f"this says what {quoted(value)} is, and claims nothing: put it under `define`"
        raise UnsupportedError(message, value.span)
    if variable.domain == "integer" or any(each.name == variable.name for each in t.symbols_of(point)):
        message = f"a value can be checked only for a real variable, and must not hold `{variable.name}`"
        raise UnsupportedError(message, value.span)
    if is_random(point) and any(isinstance(term, t.Expect) for term in t.subterms(objective)):
        raise UnsupportedError("this value is random, so it cannot be put inside a mean", value.span)
    entry = t.Ref(variable, (), tuple(axis.var for axis in point.axes))
    slope = t.With(variable, renewed(point), t.Diff(objective, entry, False))
    left, zero = Array(point.axes, slope), Array(point.axes, t.ZERO)
    return replace(found, left=left, right=zero, first=point, kind="optimiser", objectives=(objective,))


def is_random(value: Term) -> bool:
    """Whether it holds a random variable outside every mean."""
    pending, seen = [value], set()
    while pending:
        if (term := pending.pop()) not in seen and not isinstance(term, t.Expect):
            seen.add(term)
            pending += term.children
            if isinstance(term, t.Ref):
                if term.symbol.distribution:
                    return True
                pending += t.parts_of(term.symbol)
    return False


def _varied(around: Surroundings, variable: Node, sides: Sequence[Node]) -> Varied:
    """With its variables, objectives and assumptions, and as yet no statement.

    A bound on a variable narrows its declared range. An equation in it speaks of one point, and is left out.
    """
    context, (names, domain) = around.context, variables_of(variable)
    declared = [_symbol(context, name) for name in names if context.declares(name.id) or not is_type(domain)]
    if is_type(domain):
        context = around.declaring(Declaration(names[0].id, domain))
    own = [_symbol(context, name) for name in names]
    # A defined name is varied freely, as it is when it is differentiated by.
    free = [
        Symbol(s.name, axes=context.lower(n).axes) if s.clauses else s
        for s, n in zip(own, names, strict=True)
    ]
    freed = Renaming({old: new for old, new in zip(own, free, strict=True) if old is not new})
    objectives = tuple(freed.visit(context.scalar(side)) for side in sides)
    roots.require_fixed(context, objectives, own, variable)
    if domain == _REALS and free[0].domain != "real":
        raise KindError(f"`{free[0].name}` is not declared `real`: leave the set out", variable.span)
    for symbol in t.symbols_of(*objectives):
        if not symbol.clauses and reads(free, *t.parts_of(symbol)):
            raise KindError(f"the type of `{symbol.name}` depends on what is varied here", variable.span)
    for side in sides:
        _require_dependence(context, side, names, own)
    about = [each for each in around.assumptions if reads(declared, each.condition)]
    _require_untied([*own, *declared], about, objectives, variable)
    dropped = [
        each
        for each in about
        if domain and (is_type(domain) or domain == _REALS) or not _is_bound(each, free)
    ]
    kept = tuple(each for each in around.assumptions if each not in dropped)
    is_restricted = bool(dropped) if domain is None else not is_type(domain) and domain != _REALS
    zero = Array((), t.ZERO)
    found = Varied("=", zero, zero, zero, kept, around.independences)
    return replace(found, variables=tuple(free), objectives=objectives, is_restricted=is_restricted)


def _require_untied(
    variables: Sequence[Symbol], assumptions: Sequence[Assumption], objectives: Sequence[Term], node: Node
) -> None:
    """The other names are held fixed, so none may define a variable, or be set to a formula in one."""
    fixed = [each for each in t.symbols_of(*objectives) if each.domain not in ("integer", "function")]
    fixed = [each for each in fixed if not each.clauses and each not in variables]
    sources = t.symbols_of(*(clause.value for each in variables for clause in each.clauses))
    if source := next((each for each in fixed if each in sources), None):
        message = (
            f"`{source.name}` is in the definition of what is varied: write the step with one of the two"
        )
        raise UnsupportedError(message, node.span)
    for assumption in assumptions:
        tests = (term for term in t.walk(assumption.condition) if isinstance(term, t.Compare))
        for name, formula in (
            pair for test in tests if test.op == "=" for pair in permutations(test.children)
        ):
            is_formula = not isinstance(formula, t.Ref) and reads(variables, formula)
            if isinstance(name, t.Ref) and name.symbol in fixed and is_formula:
                message = (
                    f"`{assumption.text}` ties `{name.symbol.name}` to what is varied: put it under `define`"
                )
                raise UnsupportedError(message, node.span)


def _require_dependence(context: Context, side: Node, names: Sequence[Name], own: Sequence[Symbol]) -> None:
    """A name that is spelled like `p(x | w)` and declared a plain number would drop out as a constant."""
    spellings = "|".join(re.escape(name.span.source) for name in names if name.span)
    call = re.compile(rf"\(.*(?<![A-Za-z\\])({spellings})(?![A-Za-z_^'])", re.DOTALL)
    for node in walk(side) if spellings else ():
        name = node.base if isinstance(node, Subscript) else node
        if not (isinstance(name, Name) and node.span and call.search(node.span.source.lstrip("( "))):
            continue
        is_value = context.names.kind(name.id) in ("variable", "defined", "random")
        if is_value and not reads(own, context.lower(name).body):
            raise KindError(f"{quoted(node)} is not declared to depend on what is varied here", node.span)


def _is_bound(assumption: Assumption, variables: Sequence[Symbol]) -> bool:
    tests = [term for term in t.walk(assumption.condition) if isinstance(term, t.Compare | t.Logic)]
    return reads(variables, assumption.condition) and all(
        test.op in ("<", "<=", ">", ">=", "and") for test in tests
    )


def _symbol(context: Context, name: Name) -> Symbol:
    if is_distribution(context, name):
        if (weights := context.names.binding(name.id).symbol).domain == "function":
            raise KindError(f"`{name.id}` has parameters: vary those", name.span)
        return weights
    value = context.lower(name)
    body = index_of(value) or value.body  # a continuous outcome varies by its index
    if not isinstance(body, t.Ref) or body.symbol.distribution:
        raise KindError(
            f"`{name.id}` cannot be varied: declare it as a variable that is not random", name.span
        )
    return body.symbol


def _stating(found: Varied, other: Renaming, left: Term, right: Term, first: Term) -> Varied:
    """What is assumed of the variables holds at the `other` point too."""
    moved = (replace(each, condition=other.visit(each.condition)) for each in found.assumptions)
    assumptions = tuple(dict.fromkeys((*found.assumptions, *moved)))
    return replace(
        found, left=Array((), left), right=Array((), right), first=Array((), first), assumptions=assumptions
    )
