"""Tests changed versions of a failed step, within a fixed amount of work."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from derivcheck.elaborate.declarations.declaration import is_zero
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import Value, conform, is_like, variables
from derivcheck.hints.sites import Site, built_in, sites, size
from derivcheck.judge import rows, variation
from derivcheck.judge.arguments import is_equation
from derivcheck.prove import WORK_PER_CLAIM, WORK_PER_GUESS, prove
from derivcheck.sample import Sampler, Screen
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number, children
from derivcheck.terms import MINUS_ONE, ZERO, Entry, Pow
from derivcheck.terms.claims import Claim, Varied
from derivcheck.text import InputError

# One unit is a node of a tree to lower, or this many operations of the sampler.
MAX_WORK = 5_000
OPERATIONS_PER_UNIT = 50
MAX_JUDGEMENTS = 10
_NO_ROW = Pow(ZERO, MINUS_ONE)  # the value of `cases` where no row applies
VARIED_WORK = 100  # each edit of such a step needs points of its own

SideName = Literal["left", "right"]


@dataclass(frozen=True)
class Statement:
    """A step as trees. `first` is None when the left side heads the chain."""

    scope: Scope
    relation: str
    left: Node
    right: Node
    first: Node | None

    def side(self, name: SideName) -> Node:
        return self.left if name == "left" else self.right

    def other(self, name: SideName) -> Node:
        return self.right if name == "left" else self.left

    def with_side(self, name: SideName, node: Node) -> Statement:
        return replace(self, left=node) if name == "left" else replace(self, right=node)

    def claim(self) -> Claim | None:
        try:
            return self.scope.claim(self.relation, self.left, self.right, self.first or self.left)
        except InputError:
            return None


class Trials:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._lowered = self._judgements = 0
        self._limit = MAX_WORK
        self._measured: dict[Node, list[float]] = {}
        # A step with no meaning still has a side from which the screen can take its points.
        stand_ins = (replace(statement, right=statement.left), replace(statement, left=statement.right))
        self._claim = next(filter(None, (s.claim() for s in (statement, *stand_ins))), None)
        self._screen = Screen(self._claim) if self._claim and not isinstance(self._claim, Varied) else None
        self._left = Site(statement.left, statement.scope).value
        # The scope lowers these once for all edits.
        self._shared = {id(site.node) for site in sites(statement.right, statement.scope) if not site.bound}

    def _cost(self, node: Node) -> int:
        return 1 if id(node) in self._shared else 1 + sum(map(self._cost, children(node)))

    @property
    def _work(self) -> int:
        return self._lowered + (self._screen.work // OPERATIONS_PER_UNIT if self._screen else 0)

    @property
    def spent(self) -> bool:
        return self._work >= self._limit or self._judgements >= MAX_JUDGEMENTS

    def allow(self, work: int) -> None:
        """At most this much more from here on."""
        self._limit = min(self._limit, self._work + work)

    def _beside_left(self, node: Node, spread: bool = False) -> Claim | None:
        """The claim with this right side. Its left is always the same term, so the screen has its values."""
        self._lowered += self._cost(node)
        value, left = Site(node, self.statement.scope).value, self._left
        if not (value and left and self._claim):
            return None
        fitted = left.with_body(value.body) if spread and not value.rank else _beside(value, left)
        first = self._claim.first if self.statement.first else left.array
        return replace(self._claim, left=left.array, right=fitted.array, first=first) if fitted else None

    def passes_screen(self, statement: Statement) -> bool:
        if isinstance(self._claim, Varied):
            self._lowered += VARIED_WORK
            claim = statement.claim()
            return isinstance(claim, Varied) and variation.is_plausible(claim)
        only_right = replace(statement, right=self.statement.right) == self.statement
        if only_right and self._left and not self._left.open and not is_zero(statement.left):
            claim = self._beside_left(statement.right, is_zero(statement.right))
        else:
            self._lowered += size(statement.left) + size(statement.right)
            claim = statement.claim()
        return claim is not None and (self._screen is None or self._screen.admits(claim))

    def proves(self, statement: Statement) -> bool:
        """Whether the judge proves it."""
        assumed = statement.scope.assumed
        if any(map(is_equation, assumed)) and any("!= 0" in each.text for each in assumed):
            # What is assumed not to be 0 is a divisor of the wrong side. The new one takes its place.
            statement = replace(with_divisors(statement), first=statement.right)
        if self._judgements >= MAX_JUDGEMENTS or (claim := statement.claim()) is None:
            return False
        self._judgements += 1
        work = WORK_PER_GUESS if self._screen and self._screen.is_blind else WORK_PER_CLAIM
        # Without a proof the judge would search long for a counterexample. It has its own way with `cases`.
        if not (prove(claim, work).complete or _NO_ROW in claim.subterms):
            return False
        return rows.judged(claim).verdict == "proved"

    def holds_at_points(self, statement: Statement) -> bool:
        """After the screen has passed it. Points that must meet equations are too few, and too special."""
        is_free = statement.relation == "=" and not any(map(is_equation, statement.scope.assumed))
        if not (is_free and self._screen and not self._screen.is_blind and (claim := statement.claim())):
            return False
        found = Sampler(claim).glance()
        return found.held > 1 and found.counterexample is None

    def measure(self, node: Node) -> list[float]:
        """A tree's entries at the screen's points, if it has any. A scalar fills the left side's shape."""
        if node not in self._measured and self._screen and not self.spent:
            claim = self._beside_left(node, spread=True)
            self._measured[node] = [value for _, value in (claim and self._screen.sides(claim)) or ()]
        return self._measured.get(node, [])


def with_divisors(statement: Statement) -> Statement:
    """With the assumption that nothing is 0 or singular by which its right side divides."""
    scope = statement.scope
    for site in sites(statement.right, scope):
        is_inverted = site.parent and built_in(site.parent.node, scope) == "inv"
        if (
            (is_inverted or site.under("/") and not site.is_array)
            and site.slot == 1
            and site.value
            and not site.bound
        ):
            condition = Binary(
                "!=", Call(Name("det"), (site.node,)) if is_inverted else site.node, Number("0")
            )
            scope = scope.assuming(to_plain(condition), condition)
    return replace(statement, scope=scope)


def _beside(value: Value, left: Value) -> Value | None:
    """`conform`, but by a subscript where that will do: the screen then knows the parts that it has seen."""
    if value.rank and is_like(value, left):
        return left.with_body(Entry(value.array, variables(left.axes)))
    return conform(value, left)
