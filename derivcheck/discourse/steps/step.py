"""One relation between two expressions of a chain, and what it claims."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal

from derivcheck.discourse.chaining import breaks, cases, implications
from derivcheck.discourse.reading import mend
from derivcheck.discourse.steps.entry import Entry
from derivcheck.elaborate.scope import Scope
from derivcheck.judge import domains, rounding, rows
from derivcheck.results import Judgement
from derivcheck.sources.document import Derivation, Line
from derivcheck.syntax.indices import is_possible
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Hole, Node
from derivcheck.terms.claims import Claim
from derivcheck.text import InputError, Position

MAX_READINGS = 64
_ORDERS = ("<", "<=", ">", ">=")
_MENDS = {
    r"\\cancelto": "write what `\\cancelto` claims under `assume`, or leave it out",
    r"(\\R|\\mathbb\s*\{?R\}?)[_^]\{?[+-]\}?(?![+-])": "say whether the set holds 0, as in `\\R_{>0}`",
}


@dataclass(frozen=True)
class _Version:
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
    role: implications.Role = field(default_factory=implications.Role, repr=False)

    @property
    def position(self) -> Position:
        return self.entry.sign.position

    @cached_property
    def scope(self) -> Scope:
        """With its premises assumed."""
        return implications.under(self, self.entry.setting.scope, self.role.premises)

    @property
    def statement(self) -> Node | None:
        """The step as a condition, if it has just one meaning and is an equation or a bound."""
        versions = self._versions
        if isinstance(versions, InputError) or self.relation in ("in", "~="):
            return None
        found = {Binary(self.relation, version.left, version.right) for version in versions}
        return None if len(found) > 1 else found.pop()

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
        return self._head.tree if self._head else None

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
        if self.role.is_quoted and isinstance(self._versions, InputError):
            return f"in a remark, and not checked: {self._versions.message}"
        return "an approximation" if self.entry.relation == "~=" and not self._is_between_numbers else None

    @cached_property
    def _is_between_numbers(self) -> bool:
        """Whether neither side has a free variable, whether or not it can be read."""

        def is_number(entry: Entry | None) -> bool:
            if entry is None or isinstance(entry.readings, InputError):
                return entry is not None and rounding.is_numeric(entry.side.span.source)
            if not entry.is_value:
                return False
            with suppress(InputError):
                return rounding.is_closed(rounding.pinned(entry.setting.scope).lower(entry.readings[0]).array)
            return False

        return is_number(self.entry) and is_number(self._start[0])

    @property
    def error(self) -> InputError | None:
        """Why it is meaningless."""
        return self._versions if self.skip is None and isinstance(self._versions, InputError) else None

    @property
    def claim(self) -> Claim:
        """Under the likeliest reading. Raises InputError."""
        if isinstance(self._versions, InputError):
            raise self._versions
        return self._claim_in(self.scope, self._versions[0])

    def judge(self) -> Judgement:
        if self.skip is not None:
            return Judgement("skipped", self.skip)
        if self.error:
            return self.judge_in(self.scope)
        found, role = implications.judged(self), self.role
        if found.verdict == "refuted" and self.line.may_go_on:
            message = "this fails, but the display that starts with `-` may continue the one before it"
            return replace(found, verdict="invalid", message=f"{message}: correct this, or {breaks.MEND}")
        if found.holds and (role.conditions or role.unassumed.ends):
            found = domains.widened(self, found)
        if found.holds and found.provided and self.notation == "latex":
            found = domains.empty_case(self) or found
        return cases.reconciled(found, role.cumulative[0], role.doubt) if role.cumulative else found

    def judge_in(self, scope: Scope) -> Judgement:
        """By itself, in its own scope or one that differs in its assumptions."""
        if isinstance(self._versions, InputError):
            return Judgement("invalid", self._versions.message)
        likeliest, *others = self._versions
        try:
            claims = [self._claim_in(scope, version) for version in self._versions]
        except InputError as error:
            return Judgement("invalid", error.message)
        found = self._judged(claims[0], likeliest)
        for other, claim in zip(others, claims[1:], strict=True):
            second = self._judged(claim, other)
            if {found.verdict, second.verdict} == {"proved", "tested"}:
                found = found if found.verdict == "tested" else second
            elif second.verdict != found.verdict:
                shown = [self._shown(likeliest, found), self._shown(other, second)]
                advice = self._mend(other, likeliest)
                return Judgement("invalid", f"this can be read as {' or as '.join(shown)}: {advice}")
        return found

    def _judged(self, claim: Claim, version: _Version) -> Judgement:
        left, right = version.left, version.right
        if self.relation == "~=":
            found = rows.checked(rounding.judged(claim, left, right), claim)
        elif (found := rows.judged(claim)).verdict == "refuted" and self.relation == "=":
            found = self._in_other_base(rounding.excused(found, claim, left, right), claim, version)
        in_percent = self.entry.side.span.source.rstrip().endswith("\\%")
        if found.verdict == "refuted" and (in_percent or self.relation == "~="):
            return rounding.reconsidered(found, self.entry.setting.scope, version.trees, in_percent)
        return found

    def _in_other_base(self, found: Judgement, claim: Claim, version: _Version) -> Judgement:
        """`\\log 8 = 3` fails only by a convention."""
        written = self._start[0].side.span.source if self._start[0] else ""
        if "\\log" in written and rounding.is_closed(claim.left, claim.right):
            for left, message in rounding.in_other_bases(version.left):
                if rows.judged(self.entry.setting.scope.claim("=", left, version.right, left)).holds:
                    return replace(found, verdict="invalid", message=message)
        return found

    def _mend(self, other: _Version, likeliest: _Version) -> str:
        """Brackets settle most readings, but not those that some commands have."""
        written = "".join(each.side.span.source for each in (self._head, self._start[0], self.entry) if each)
        special = [advice for pattern, advice in _MENDS.items() if re.search(pattern, written)]
        return ", or ".join(special) or mend(other.trees, likeliest.trees)

    def _claim_in(self, scope: Scope, version: _Version) -> Claim:
        scope = rounding.pinned(scope) if self.relation == "~=" else scope
        if scope is self.entry.setting.scope:
            return domains.throughout(self, version.claim)
        claim = scope.claim(self.relation.lstrip("~"), version.left, version.right, version.first)
        return domains.throughout(self, claim)

    def _shown(self, version: _Version, found: Judgement) -> str:
        return f"`{to_plain(version.left)} {self.relation} {to_plain(version.right)}` ({found.verdict})"

    @cached_property
    def _start(self) -> tuple[Entry | None, str]:
        """The last entry with a meaning and the relation to it, or else the one that stands in the way."""
        chain, own = self.entry.chain, self.entry.relation or "="
        relation: str | None = own
        blocking = None
        for index in reversed(range(self.entry.index)):
            earlier = chain[index]
            if earlier.is_value:
                return earlier, relation or own
            if earlier.relation != "in":
                blocking = blocking or earlier
                if (relation := _joined(earlier.relation, relation)) is None:
                    break
        return blocking, own

    @cached_property
    def _head(self) -> Entry | None:
        return next((entry for entry in islice(self.entry.chain, self.entry.index) if entry.is_value), None)

    @property
    def _valid(self) -> _Version | None:
        return None if isinstance(self._versions, InputError) else self._versions[0]

    @cached_property
    def _versions(self) -> list[_Version] | InputError:
        try:
            return self._read()
        except InputError as error:
            return error if error.position else InputError(error.message, self.entry.sign)

    def _read(self) -> list[_Version]:
        entry, (start, relation) = self.entry, self._start
        if entry.setting.error:
            raise entry.setting.error
        if start is None:
            raise _alone(entry)
        if relation == ":=":
            raise InputError("this defines nothing here: write `=`, or use `define`", entry.sign)
        if start.index > 0:
            _meaningful(entry)  # the slip in an earlier line is another step's failure
        lefts, rights = _meaningful(start), _meaningful(entry)
        if relation not in ("=", "~=", "in", *_ORDERS):
            raise InputError(f"`{entry.sign.source}` is not a relation that can be checked", entry.sign)
        heads = [None] if self._head in (None, start) else _meaningful(self._head)
        if len(lefts) * len(rights) * len(heads) > MAX_READINGS:
            raise InputError("this can be read in too many ways: add brackets", entry.side.span)
        versions, errors = [], []
        for head, left, right in product(heads, lefts, rights):
            first = head or left
            try:
                claim = entry.setting.scope.claim(relation.lstrip("~"), left, right, first)
                versions.append(_Version(left, right, first, claim))
            except InputError as error:
                errors.append(error)
        if not versions:
            raise errors[0]
        return versions[:1] + [each for each in versions[1:] if is_possible(each.trees, versions[0].trees)]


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
        return InputError("nothing stands before this sign: start the chain with an expression", entry.sign)
    if isinstance(entry.written, InputError):
        return entry.written
    return InputError("this states nothing: a relation such as `=` is missing before or after it", entry.sign)
