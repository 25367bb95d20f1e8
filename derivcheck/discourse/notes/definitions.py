"""The definitions that displays make: whether each has a meaning, and whether any step uses it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derivcheck.diagnostics import (
    AmbiguityError,
    UnsupportedError,
)
from derivcheck.discourse.chaining.builder import Origin
from derivcheck.discourse.chaining.sides import KnownSide
from derivcheck.discourse.notes import lookalikes
from derivcheck.discourse.reading import Chain
from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import Declaration, binder, names_in, quoted, rule_of
from derivcheck.elaborate.formulas import only_reading
from derivcheck.elaborate.scope import Scope
from derivcheck.results import Definition
from derivcheck.sources.notes.qualifiers import Cue
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Name, Node, Range, Subscript, map_children, walk
from derivcheck.terms.show import show
from derivcheck.text import InputError, Text

_MARK = re.compile(r"(?:_?prime|_dot)(?![^_])|(?<=_)d(?=dot(?![^_]))")  # one order of a derivative


class MayBeClaimError(AmbiguityError):
    """A display with a new name on its left may be a definition, or a claim."""

    code = "may-be-claim"


@dataclass(frozen=True)
class WrittenDefinition:
    """`setting` holds the definition already, and `place` is the number of steps before it.

    `cue` is what the arrow or the words before it make of it.
    """

    key: Node
    body: Node
    chain: Chain
    setting: Setting
    origin: Origin
    place: int
    cue: Cue | None = None
    error: InputError | None = None

    @property
    def name(self) -> str:
        return name_of(self.key)

    def fault(self, last: Scope) -> InputError | None:
        """It may use names that later displays define, so it has a meaning if it has one at the end."""
        if self.error:
            return self.error
        declared = last.declaration(self.name)
        stands = declared and any(rule.key is self.key for rule in declared.rules)
        if stands and _fault(last, self.name) is None:
            return None
        return _fault(self.setting.scope, self.name)

    def doubt(self, last: Scope, is_used: bool, doubted: Collection[str]) -> InputError | None:
        """Why it may be meant as a claim, which would go unchecked."""
        if self.chain.sides[1].relation == ":=":
            return None
        name, scope, cue = self.name, self.setting.scope, self.cue
        # It may use names that later displays define.
        full = last if last.declaration(name) is scope.declaration(name) else scope
        what: str | None
        is_derived = cue == "concluding" or cue not in (None, "naming") and not is_used
        if is_derived or cue == "inferring" and lookalikes.may_solve(name, scope):
            what, mend = "a conclusion", f"say under `let` or `define` what `{name}` is"
        elif what := lookalikes.as_derivative(name, full):
            mend = "write the derivative with `\\frac{\\partial …}{\\partial …}`"
        elif cue == "naming":
            return None
        elif what := lookalikes.as_operator(self.key, self.body, full, is_used):
            mend = f"define `{name}` first"
        elif not (is_used or self.joins_family) and (what := lookalikes.as_twin(name, scope, doubted)):
            mend = "write the known name"
        else:
            return None
        message = (
            f"`{name}` is new, but this may be {what}: write `:=` to define it or, to claim this, {mend}"
        )
        return MayBeClaimError(message, self.chain.sides[0].span)

    @property
    def joins_family(self) -> bool:
        declared = self.setting.scope.declaration(self.name)
        return declared is not None and len(declared.rules) > 1

    def as_step(self, error: InputError) -> Step:
        side, setting = self.chain.sides[1], replace(self.setting, error=error)
        entries: list[Entry] = []
        entries.append(Entry(KnownSide("=", side.sign, side.span, error), setting, entries, 0))
        return Step(entries[0], self.origin.line, self.origin.derivation, "latex")

    def indices(self) -> tuple[Node, ...]:
        """The `k` of `y_k = a = b` is free in the step `a = b`, where it runs over the entries of y."""
        scope, key = self.setting.scope, self.key
        ranges = [node for node in walk(key) if isinstance(node, Binary) and binder(node)]
        if not isinstance(key, Subscript):
            return tuple(ranges)
        with suppress(InputError):
            for index, axis in zip(key.indices, scope.lower(key.base).axes, strict=False):
                if isinstance(index, Name) and not scope.declaration(index.id):
                    low, high = (parse_expression(Text(show(end))) for end in (axis.low, axis.high))
                    ranges.append(Binary("=", index, Range(low, high)))
        return tuple(ranges)


class PrimedNames:
    """Names with a prime or a dot, such as `y'`, which a later `y` may turn into derivatives."""

    def __init__(self, made: list[WrittenDefinition]) -> None:
        self._made = made
        self._places: dict[str, dict[str, int]] = {}  # by the name under the marks, then their own

    def add(self, made: WrittenDefinition) -> None:
        self._made.append(made)
        name = made.name
        while marks := list(_MARK.finditer(name, 1)):
            name = name[: marks[-1].start()] + name[marks[-1].end() :]
            self._places.setdefault(name, {})[made.name] = len(self._made) - 1

    def overtaken(self, before: Setting, after: Setting, name: str | None = None) -> Setting:
        """`after`, where each such name is spoilt. One that came before its `y` was no definition at all.

        `name` is the only one that changed, if that is known.
        """
        if before.scope is after.scope:
            return after
        old, new = before.scope.declaration, after.scope.declaration
        bases = self._places if name is None else self._places.keys() & {name}
        for base in [base for base in bases if new(base) is not old(base)]:
            for place in self._places[base].values():
                made = self._made[place]
                if error := _as_derivative(made, base, after):
                    if not made.setting.scope.declaration(base):
                        self._made[place] = replace(made, error=error)
                    after = after.spoiling(made.name, error)
        return after


def _as_derivative(made: WrittenDefinition, base: str, setting: Setting) -> InputError | None:
    """The doubt about a definition, once the name under its marks has this meaning."""
    vocabulary, declared = setting.vocabulary, setting.scope.declaration(made.name)
    meaning, reads = vocabulary.meaning(base), vocabulary.mentions(base)
    if meaning is None or declared is None or not any(rule.key is made.key for rule in declared.rules):
        return None
    is_function, where = meaning.kind == "function", made.chain.sides[0].span
    if is_function and "prime" in made.name:
        mend = f"state it with `=` in a display after the one that defines `{base}`, or rename it"
        return MayBeClaimError(f"`{base}` becomes a function later, and this its derivative: {mend}", where)
    is_early = made.chain.sides[1].relation == "=" and not made.setting.scope.declaration(base)
    if is_early and (is_function or reads) and made.name not in reads:
        mend = f"write the derivative with `\\frac{{d}}{{dx}}` after `{base}`, or define the name with `:=`"
        return MayBeClaimError(
            f"this may be a derivative of the later `{base}`, or a new name: {mend}", where
        )
    return None


def name_of(key: Node) -> str:
    return rule_of(key, key)[0]


def with_ranges(key: Node, conditions: Sequence[Node]) -> Node:
    """A definition holds everywhere, so a condition beside it can only give the range of its index."""

    def ranged(node: Node, name: str, condition: Node) -> Node:
        return condition if node == Name(name) else map_children(node, lambda n: ranged(n, name, condition))

    for condition in map(_as_range, conditions):
        name, span = binder(condition) or ("", None)
        if span is None or name not in list(names_in(key))[1:]:
            mend = "write it with `cases`, or declare the name if this is a claim"
            message = f"a definition cannot hold only where {quoted(condition)}: {mend}"
            raise UnsupportedError(message, condition.span or key.span)
        key = ranged(key, name, condition)
    return key


def _as_range(condition: Node) -> Node:
    match condition:
        case Binary("and", Binary("<=", low, Name() as index), Binary("<=", again, high)) if again == index:
            return Binary("=", index, Range(low, high), span=condition.span)
    return condition


def body_of(key: Node, readings: Sequence[Node], chain: Chain, setting: Setting) -> Node:
    """The one reading with a meaning. Raises InputError."""
    side = chain.sides[1]
    readings = readings or side.read(setting.vocabulary)
    name = name_of(key)
    if len(readings) > 1:
        readings = [r for r in readings if not _fault(setting.scope.defining(key, r), name)] or readings
    body = only_reading(readings, side.span, key)
    # An update such as `w := w - g` must not take away the meaning that the name has.
    replaces = setting.scope.kind(name) not in (None, "builtin", "family")
    if replaces and (error := _fault(setting.scope.defining(key, body), name)):
        raise error
    return body


def settle(
    made: Sequence[WrittenDefinition], steps: Sequence[Step], scopes: Sequence[Scope]
) -> tuple[tuple[Step, ...], tuple[Definition, ...]]:
    """The steps, with an invalid one for each meaningless or doubtful definition, and the other definitions.

    `scopes` are those that the comments made, and last the one at the end of the notes.
    """
    used = _used(made, steps, scopes) if made else set()
    read = {name for each in made for name in names_in(each.body) if name != each.name} | used
    placed = [(place, 1, step) for place, step in enumerate(steps)]
    sound, doubted = [], set[str]()
    for each in made:
        if error := each.fault(scopes[-1]) or each.doubt(scopes[-1], each.name in read, doubted):
            doubted.add(each.name)
            placed.append((each.place, 0, each.as_step(error)))
        else:
            position = each.chain.sides[0].span.position
            sound.append(Definition(to_plain(each.key), position, each.name in used))
    return tuple(step for *_, step in sorted(placed, key=lambda item: item[:2])), tuple(sound)


def _fault(scope: Scope, name: str) -> InputError | None:
    try:
        scope.table.binding(name)
    except InputError as error:
        return error
    return None


def _used(made: Sequence[WrittenDefinition], steps: Sequence[Step], scopes: Sequence[Scope]) -> set[str]:
    """The names that some checked step reads, directly or through definitions."""
    reads: dict[str, set[str]] = {}
    declarations: list[Declaration | None] = [each.setting.scope.declaration(each.name) for each in made]
    declarations += [scope.declaration(name) for scope in scopes for name in scope.names]
    for declared in {id(each): each for each in declarations if each}.values():
        reads.setdefault(declared.name, set()).update(declared.mentions)
    used: set[str] = set()
    pending = [name for tree in _trees(steps) for name in names_in(tree)]
    while pending:
        if (name := pending.pop()) not in used:
            used.add(name)
            pending += reads.get(name, ())
    return used


def _trees(steps: Sequence[Step]) -> Iterator[Node]:
    checked = [step for step in steps if step.skip is None]
    for step in checked:
        for entry in step.entry.chain[max(step.entry.index - 1, 0) : step.entry.index + 1]:
            yield from () if isinstance(entry.written, InputError) else entry.written
    assumed = {id(item): item for step in checked for item in step.scope.assumed}
    yield from (item.condition for item in assumed.values() if isinstance(item.condition, Node))
