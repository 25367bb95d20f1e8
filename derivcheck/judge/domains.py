"""What written ranges and cases owe: a step must hold throughout them, and not only where it has a value.

A condition may also reach past a declaration, as `\\forall x \\in \\mathbb{R}` does for a positive x.
It may be meant of the declared values or of all the written ones, so it passes only if it holds for both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import Declaration, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.judge.claims import judge
from derivcheck.judge.readings import judge_in
from derivcheck.judge.verdicts import doubted, invalid
from derivcheck.results import Judgement
from derivcheck.sources.document import Declarations
from derivcheck.syntax.bounds import MIRRORED, parts
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    Conditional,
    Name,
    Node,
    Range,
    Subscript,
    Unary,
    walk,
)
from derivcheck.text import InputError, Text

_INFINITE = (Name("inf"), Unary("-", Name("inf")))
_UNIT: dict[str, Node] = {">=": ZERO, "<=": ONE}
_LIMITS: dict[str, dict[str, Node]] = {
    "positive": {">": ZERO},
    "nonnegative": {">=": ZERO},
    "probability": {">": ZERO, "<": ONE},
    "size": {">=": ONE},
    "natural": {">=": ZERO},
    "integer": {},
    **dict.fromkeys(("binary", "onehot", "simplex"), _UNIT),
    **{word: {} for word in ("symmetric", "posdef", "orthogonal")},
}
_SQUARE = ("symmetric", "posdef", "orthogonal")
_INTEGERS = ("size", "natural", "integer", "range")


@dataclass(frozen=True)
class _Bound:
    """`member` is a name, or one of its entries or members."""

    member: Node
    op: str
    end: Node


def widened(step: Step, found: Judgement) -> Judgement:
    """The verdict of a step that holds for what is declared."""
    scope, bounds = step.scope, _written(step)
    names: list[str] = []
    for member in dict.fromkeys(bound.member for bound in bounds):
        declared = step.scope.declaration(_name(member))
        own = [bound for bound in bounds if bound.member == member]
        if declared and (wider := _widened(scope, declared, own, step.scope)):
            scope, names = wider, [*names, declared.name]
    other = judge_in(step, scope) if names else found
    if other.verdict == "invalid" and not _has_meaning(step, scope):
        return found  # a reading with no meaning does not count
    if other.holds:
        return other if other.verdict == "tested" else found
    message = (
        f"the condition takes in values of `{'`, `'.join(dict.fromkeys(names))}` that are not declared, and "
        f"with them this is {other.verdict}: narrow the condition, or widen the declaration"
    )
    return doubted(other, "range", message)


def _has_meaning(step: Step, scope: Scope) -> bool:
    try:
        for line in filter(None, (step.first, step.left, step.right)):
            scope.claim("=", line, line, line)
    except InputError:
        return False
    return True


def is_inhabited(scope: Scope, line: Node = ZERO) -> bool:
    """Whether its assumptions can hold together, at a point where the line has a value."""
    return judge(scope.claim("=", line, line, line)).verdict == "proved"


def with_every_case(step: Step, found: Judgement) -> Judgement:
    """A subscript that is read where it exists must not remove a whole case, such as `l = L`."""
    for test in _cases_at_an_end(step):
        there = step.scope.assuming(to_plain(test), test)
        if step.left and judge_in(step, there).verdict == "unknown" and is_inhabited(there, step.left):
            message = f"nothing is shown in the case `{to_plain(test)}`"
            return invalid("range", f"{message}: see that its subscripts and members exist")
    return found


def with_ranged_definitions(step: Step, found: Judgement) -> Judgement:
    """A proviso must not cut short the range that is written beside a definition."""
    for key, claim in step.ranged_definitions():
        if (owed := judge(claim)).verdict in ("refuted", "invalid"):
            return invalid("range", f"in the definition of `{to_plain(key)}`, {owed.message}")
    return found


def _cases_at_an_end(step: Step) -> Iterator[Node]:
    """The tests of its right side that set an index to a size or a number."""
    sizes = step.entry.setting.vocabulary.sizes
    for node in walk(step.right) if step.right else ():
        match node:
            case Conditional(_, Binary("=", Name(index), end) as test, _):
                if step.scope.kind(index) == "index" and all(name in sizes for name in names_in(end)):
                    yield test


def _written(step: Step) -> list[_Bound]:
    unassumed = step.role.unassumed
    tests = [part for each in step.role.conditions for part in parts(each, "and", "or")]
    found = [bound for test in (*sorted(tests, key=repr), *unassumed.ends) for bound in _bounds(test)]
    # Whether `\mathbb{R}^+` holds 0 is for the declaration to say.
    strict = [bound for test in unassumed.perhaps for bound in _bounds(test)]
    return [opened if (opened := replace(bound, op=bound.op[0])) in strict else bound for bound in found]


def _bounds(test: Node) -> Iterator[_Bound]:
    if not isinstance(test, Binary) or isinstance(test.right, Range):
        return
    if test.op in ("<", "<=", ">", ">="):
        yield _Bound(test.left, test.op, test.right)
        yield _Bound(test.right, test.op.translate(MIRRORED), test.left)
    elif test.op == "=" and not _name(test.right):
        yield from (_Bound(test.left, op, test.right) for op in (">=", "<="))


def _name(member: Node) -> str:
    match member:
        case Subscript(base) | Call(base):
            return _name(base)
    return member.id if isinstance(member, Name) else ""


def _widened(scope: Scope, declared: Declaration, bounds: Sequence[_Bound], narrow: Scope) -> Scope | None:
    """Without those of its declared limits that the bounds overstep. None if they overstep none."""
    axes = declared.type.indices if isinstance(declared.type, Subscript) else ()
    kind = declared.type.base if isinstance(declared.type, Subscript) else declared.type
    word = "range" if isinstance(kind, Range) else kind.id if isinstance(kind, Name) else ""
    limits = {">=": kind.start, "<=": kind.stop} if isinstance(kind, Range) else _LIMITS.get(word)
    if limits is None:
        return None
    # Two constant ends name a set. One alone, or an equation, more likely picks from the declared values.
    ends = [
        bound for bound in bounds if all(narrow.kind(n) in ("size", "builtin") for n in names_in(bound.end))
    ]
    is_set = len({bound.op[0] for bound in ends}) == 2 and len({bound.end for bound in ends}) > 1
    kept = {
        op: end
        for op, end in limits.items()
        if not any(
            _oversteps(narrow, bound, op, end, word in _INTEGERS, is_set and bound in ends)
            for bound in bounds
        )
    }
    everything = sum(bound.end in _INFINITE for bound in bounds) > 1
    if kept == limits and not (everything or is_set and word == "binary"):
        return None
    kind = Name("integer" if word in _INTEGERS and not everything else "real")
    kind = Subscript(kind, axes * (2 if word in _SQUARE else 1)) if axes else kind
    key = Call(Name(declared.name), declared.params) if declared.params else Name(declared.name)
    scope = scope.extended(Declarations(let=((Text(to_plain(key)), Text(to_plain(kind))),)))
    for limit in (Binary(op, bounds[0].member, end) for op, end in kept.items()):
        scope = scope.assuming(to_plain(limit), limit)
    return scope


def _oversteps(scope: Scope, bound: _Bound, op: str, limit: Node, is_integer: bool, is_set: bool) -> bool:
    """The end of a set does if it ever lies outside the limit, and any other bound if it always does."""
    if bound.op[0] != op[0] or (bound.op, bound.end) == (op, limit):
        return False
    if bound.end in _INFINITE:
        return True
    if is_integer and bound.op != op:
        limit = Binary("-" if op == ">=" else "+", limit, ONE)
    inside = op if bound.op != op and not is_integer and len(op) == 1 else op[0] + "="
    outside = inside[0].translate(MIRRORED) + "=" * (len(inside) == 1)
    try:
        claim = scope.claim(inside if is_set else outside, bound.end, limit, bound.end)
    except InputError:
        return False
    return (judge(claim).verdict == "proved") != is_set
