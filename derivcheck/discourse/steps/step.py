"""One relation between two expressions of a chain, and what it claims.

The chain `a = b <= c` has the steps `a = b` and `b <= c`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice, product
from typing import Literal

from derivcheck.diagnostics import LimitError, NoClaimError, UnsupportedError
from derivcheck.discourse.reading import ShowsArguments
from derivcheck.discourse.steps import numbers
from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.declarations.declaration import binder, names_in, rule_of
from derivcheck.elaborate.scope import Scope
from derivcheck.sources.document import Derivation, Line
from derivcheck.sources.notes.qualifiers import Remark
from derivcheck.syntax.bounds import Unassumed, parts
from derivcheck.syntax.indices import is_possible
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import (
    Binary,
    Hole,
    Name,
    Node,
    Range,
    walk,
)
from derivcheck.syntax.variation import constant_in
from derivcheck.terms import parts_of, symbols_of
from derivcheck.terms.claims import Claim, Varied
from derivcheck.terms.ranges import foremost
from derivcheck.text import InputError, Position

MAX_READINGS = 64
_ORDERS = ("<", "<=", ">", ">=")
# Why a row may not keep the conditions before it: it may be a new case, be meant in general, or have words.
Doubt = Literal["case", "general", "words"]


@dataclass(frozen=True)
class Restatement:
    """A step that may instead give a defined name a new meaning. It `is_likely` to after `Example 2`."""

    step: Step
    key: Node
    body: Node
    is_likely: bool

    @property
    def name(self) -> str:
        return rule_of(self.key, self.body)[0]


@dataclass
class Role:
    """What the document around a step makes of it."""

    premises: Sequence[Step] = ()  # what it follows from, by `\implies` or the like
    converse: Sequence[Step] = ()  # before `\iff`: the steps after it, from which it follows too
    equivalents: Sequence[Step] = ()  # on either side of `\iff`: the steps on its left
    # A `\therefore` that opens a display may draw on the display before, or on anything else. What follows
    # it may use only premises that hold, and those are claims if their `conclusions` do not need them.
    is_loose: bool = False
    conclusions: Sequence[Step] = ()
    stipulations: Sequence[Step] = ()  # the statements beside it, after `where` or the like
    beside: Sequence[Step] = ()  # of a reason: the step under whose conditions it is given

    conditions: frozenset[Node] = frozenset()  # written on its row, or on earlier rows of its chain
    unassumed: Unassumed = Unassumed()
    # If its row may or may not keep earlier conditions: the same step under the other reading, and why.
    cumulative: Sequence[Step] = ()
    doubt: Doubt = "case"

    remarks: Sequence[Remark] = ()  # from the prose nearby
    implies_sums: bool = False  # the notes mention the summation convention
    restated: Sequence[Restatement] = ()  # the steps so far that may give a name a new meaning

    may_be_supposed: bool = False  # it opens an implication
    is_alternative: bool = False  # `or` joins it to its neighbour
    is_quoted: bool = False  # it stands inside a remark
    is_stipulated: bool = False  # it follows a word such as `where` or `let`

    @property
    def links(self) -> tuple[Sequence[Step], ...]:
        argued = self.premises, self.converse, self.conclusions, self.equivalents, self.beside
        return *argued, self.stipulations, self.cumulative, [each.step for each in self.restated]

    @property
    def flags(self) -> tuple[object, ...]:
        kinds = self.may_be_supposed, self.is_alternative, self.is_quoted, self.is_stipulated, self.is_loose
        said = self.remarks, self.implies_sums, [each.is_likely for each in self.restated]
        return *kinds, *said, self.doubt, self.unassumed, bool(self.conditions)


@dataclass(frozen=True)
class Version:
    """A step under one reading of its lines."""

    left: Node
    right: Node
    first: Node
    claim: Claim

    @property
    def trees(self) -> tuple[Node, ...]:
        return self.first, self.left, self.right


@dataclass(frozen=True, eq=False)
class Step:
    """The step that ends at `entry`. Nothing is lowered until it is asked for."""

    entry: Entry
    line: Line
    derivation: Derivation
    notation: Literal["plain", "latex"] = "plain"
    role: Role = field(default_factory=Role, repr=False)

    @property
    def position(self) -> Position:
        return self.entry.sign.position

    @cached_property
    def scope(self) -> Scope:
        """With its premises assumed."""
        return self.under(self.entry.setting.scope, self.role.premises)

    @property
    def statement(self) -> Node | None:
        """The step as a condition, if it has just one meaning and is an equation or a bound."""
        versions = self.versions
        if isinstance(versions, InputError) or self.relation in ("in", "~=") or self.is_varied:
            return None
        found = {Binary(self.relation, version.left, version.right) for version in versions}
        return None if len(found) > 1 else found.pop()

    @property
    def is_varied(self) -> bool:
        """Whether it speaks of how its sides vary, as `propto`, `+ const`, `argmax` and `~` do."""
        return self._valid is not None and isinstance(self._valid.claim, Varied)

    @property
    def relation(self) -> str:
        """As claimed: after `a < (unreadable) = c` it is `<`."""
        return self._start[1]

    @property
    def left(self) -> Node | None:
        if self._valid:
            return self._valid.left
        return self._start[0].tree if self._start[0] else None

    @property
    def right(self) -> Node | None:
        return self._valid.right if self._valid else self.entry.tree

    @property
    def first(self) -> Node | None:
        """The first line of the chain that has a meaning."""
        if self._valid:
            return self._valid.first
        return self.head.tree if self.head else None

    @property
    def following(self) -> Entry | None:
        """The chain's next expression."""
        later = self.entry.chain[self.entry.index + 1 : self.entry.index + 2]
        return later[0] if later else None

    @property
    def is_open(self) -> bool:
        """Whether its right side is `?`."""
        return isinstance(self.entry.tree, Hole)

    @property
    def skip(self) -> str | None:
        """Why it is not checked."""
        if self.line.skip is not None:
            return self.line.skip
        if self.role.is_quoted and isinstance(self.versions, InputError):
            return f"in a remark, and not checked: {self.versions.message}"
        return "an approximation" if self.entry.relation == "~=" and not self._is_between_numbers else None

    @cached_property
    def _is_between_numbers(self) -> bool:
        """Whether neither side has a free variable, whether or not it can be read."""

        def is_number(entry: Entry | None) -> bool:
            if entry is None or isinstance(entry.readings, InputError):
                return entry is not None and numbers.is_numeric(entry.side.span.source)
            if not entry.is_value:
                return False
            with suppress(InputError):
                return numbers.is_closed(numbers.pinned(entry.setting.scope).lower(entry.readings[0]).array)
            return False

        return is_number(self.entry) and is_number(self._start[0])

    @property
    def error(self) -> InputError | None:
        """Why it is meaningless."""
        return self.versions if self.skip is None and isinstance(self.versions, InputError) else None

    @property
    def claim(self) -> Claim:
        """Under the likeliest reading. Raises InputError."""
        if isinstance(self.versions, InputError):
            raise self.versions
        return self.claim_in(self.scope, self.versions[0])

    def claim_in(self, scope: Scope, version: Version) -> Claim:
        """In its own scope, or one that differs in its assumptions. Raises InputError."""
        scope = numbers.pinned(scope) if self.relation == "~=" else scope
        claim = version.claim
        if scope is not self.entry.setting.scope:
            claim = scope.claim(_exact(self.relation), version.left, version.right, version.first)
        beside = self.role.unassumed
        return _throughout(claim, (*self.role.conditions, *beside.ends, *map(Name, beside.names)))

    def ranged_definitions(self) -> Iterator[tuple[Node, Claim]]:
        """Each definition of the notes that it reads and that has a written range: its key, and its claim.

        `d_i = x_{i+1}, i = 1, …, n` claims that `x_{i+1}` has a value for each such i. A recurrence claims
        nothing, since its start may be left open.
        """
        setting = self.entry.setting
        declared, mentions = Setting(setting.declared or setting.scope), setting.vocabulary.mentions
        names = {each for side in self.sides for name in names_in(side) for each in (name, *mentions(name))}
        for name in sorted(names) if not self.derivation.items else ():
            found = declared.scope.declaration(name)
            for rule in found.rules if found and name not in mentions(name) else ():
                if ranges := [node for node in walk(rule.key) if isinstance(node, Binary) and binder(node)]:
                    with suppress(InputError):
                        scope, body = declared.assuming(ranges).scope, rule.formula
                        yield rule.key, _throughout(scope.claim("=", body, body, body), ranges)

    def under(self, scope: Scope, premises: Sequence[Step]) -> Scope:
        """The scope, with as much of the premises assumed as can be."""
        return reduce(assuming, filter(None, map(self.assumable, premises)), scope)

    def assumable(self, premise: Step) -> Node | None:
        """What the premise states, if that applies here and its names still mean the same."""
        applies = premise.role.conditions <= self.role.conditions and not premise.role.is_alternative
        statement = premise.statement if applies else None
        here, there = self.entry.setting.scope, premise.entry.setting.scope
        return statement if statement and here.agrees_with(there, statement) else None

    @property
    def sides(self) -> list[Node]:
        return [side for side in (self.left, self.right) if side]

    @property
    def start(self) -> Entry | None:
        """The entry that is its left side."""
        return self._start[0]

    @cached_property
    def _start(self) -> tuple[Entry | None, str]:
        """The last entry with a meaning and the relation to it, or else the one that stands in the way."""
        chain, own = self.entry.chain, "~" if self.entry.is_law else self.entry.relation or "="
        relation: str | None = own
        blocking = None
        for index in reversed(range(self.entry.index)):
            earlier = chain[index]
            if earlier.is_value:
                return earlier, relation or own
            if earlier.relation != "in" and not (earlier.is_law and own == "~"):
                blocking = blocking or earlier
                if (relation := _joined(earlier.relation, relation)) is None:
                    break
        return blocking, own

    @cached_property
    def head(self) -> Entry | None:
        """The first entry of its chain that has a meaning."""
        return next((entry for entry in islice(self.entry.chain, self.entry.index) if entry.is_value), None)

    @property
    def _valid(self) -> Version | None:
        return None if isinstance(self.versions, InputError) else self.versions[0]

    @cached_property
    def versions(self) -> list[Version] | InputError:
        """One for each reading that has a meaning, the likeliest first."""
        try:
            return self._read()
        except InputError as error:
            return error if error.position else error.reworded(error.message, self.entry.sign)

    def _read(self) -> list[Version]:
        entry, (start, relation) = self.entry, self._start
        if entry.setting.error:
            raise entry.setting.error
        if start is None:
            raise _alone(entry)
        if relation == ":=":
            raise UnsupportedError("this defines nothing here: write `=`, or use `define`", entry.sign)
        if start.index > 0:
            _meaningful(entry)  # the slip in an earlier line is another step's failure
        lefts, rights = _meaningful(start), _meaningful(entry)
        if relation not in ("=", "~=", "~", "in", "propto", *_ORDERS):
            raise UnsupportedError(f"`{entry.sign.source}` is not a relation that can be checked", entry.sign)
        heads = [None] if self.head in (None, start) else _meaningful(self.head)
        if len(lefts) * len(rights) * len(heads) > MAX_READINGS:
            raise LimitError("this can be read in too many ways: add brackets", entry.side.span)
        versions, errors = [], []
        for head, left, right in product(heads, lefts, rights):
            first = head or left
            words = filter(None, map(constant_in, (first, right)))
            is_loose = relation == "propto" or not all(map(entry.setting.scope.declaration, words))
            if variables := is_loose and self.arguments():
                first = Binary("wrt", first, variables)
            try:
                claim = entry.setting.scope.claim(_exact(relation), left, right, first)
                versions.append(Version(left, right, first, claim))
            except InputError as error:
                errors.append(error)
        if not versions:
            raise errors[0]
        return versions[:1] + [each for each in versions[1:] if is_possible(each.trees, versions[0].trees)]

    def arguments(self, given: bool = False) -> Node | None:
        """LaTeX has no `wrt`: the chain's first expression shows the variables, and what is `given`."""
        head = self.entry.chain[0]
        with suppress(InputError):
            if isinstance(head.side, ShowsArguments):
                return head.side.arguments(head.setting.vocabulary, given)
        return None


def _exact(relation: str) -> str:
    return "=" if relation == "~=" else relation


def _joined(earlier: str | None, later: str | None) -> str | None:
    """What `a earlier b later c` says of a and c, if anything."""
    if earlier == "=":
        return later
    if earlier not in _ORDERS:
        return None
    if later == "=" or later == earlier:
        return earlier
    return earlier[0] if later in _ORDERS and later[0] == earlier[0] else None


def _meaningful(entry: Entry) -> tuple[Node, ...]:
    if isinstance(entry.readings, InputError):
        raise entry.readings
    return entry.readings


def _alone(entry: Entry) -> InputError:
    if entry.relation is not None:
        return NoClaimError("nothing stands before this sign: start the chain with an expression", entry.sign)
    if isinstance(entry.written, InputError):
        return entry.written
    return NoClaimError(
        "this states nothing: a relation such as `=` is missing before or after it", entry.sign
    )


def assuming(scope: Scope, condition: Node) -> Scope:
    return scope.assuming(to_plain(condition), condition)


def _throughout(claim: Claim, conditions: Iterable[Node]) -> Claim:
    """The claim, made throughout the range that the conditions give to their variables."""
    ranged = set(claim.ranged)
    for condition in (part for each in conditions for part in parts(each, "and", "or")):
        index, span = binder(condition) or ("", None)
        names = {index} if isinstance(span, Range) else set(names_in(condition))
        named = [symbol for symbol in claim.symbols if symbol.name in names]
        ranged.update(foremost([*named, *symbols_of(*(part for s in named for part in parts_of(s)))]))
    return replace(claim, ranged=frozenset(ranged)) if ranged else claim
