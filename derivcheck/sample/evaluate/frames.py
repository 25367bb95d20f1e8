"""A frame is a point with changes on top: perturbations, substitutions and random outcomes.

`diff(x*y, x)` evaluates `x*y` in a child frame that perturbs `x`. Each frame caches its values, and leaves
to its parent every term that its own change cannot reach, such as `y`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, inf, prod
from typing import Any

from derivcheck import terms as t
from derivcheck.sample.evaluate.analysis import RANDOM
from derivcheck.sample.evaluate.declared import Member, Ranges
from derivcheck.sample.evaluate.points import Indices
from derivcheck.sample.evaluate.world import Decision, Env, World
from derivcheck.sample.numbers.balls import TOO_MUCH, as_integer, certain_sign, to_fraction
from derivcheck.sample.numbers.duals import Dual, Number, primal, side
from derivcheck.sample.numbers.faults import Exhausted, Fault, Inconclusive, NoValue
from derivcheck.sample.numbers.primitives import jumps

Place = tuple[t.Symbol, Indices, Indices]


@dataclass(eq=False)
class Perturbation:
    """Moves one entry of a symbol, to differentiate by it."""

    place: Place
    step: Dual  # what is added
    partial: bool


@dataclass(eq=False)
class Substitution:
    """Gives a symbol another value."""

    symbol: t.Symbol
    value: t.Array
    env: Env


@dataclass(eq=False)
class Draw:
    """The outcomes drawn so far. The distributions' parameters are read in `law`."""

    outcomes: dict[Hashable, Number]
    law: Frame


Change = Perturbation | Substitution | Draw
Rules = Mapping[type, Callable[["Frame", Any, Env], Number]]


def infinity(term: t.Term) -> int:
    """The sign of `inf` or `-inf`, and 0 for any other term."""
    if type(term) is t.Mul and len(term.factors) == 2 and term.factors[0] is t.MINUS_ONE:
        return -infinity(term.factors[1])
    return 1 if type(term) is t.Constant and term.name == "inf" else 0


class Frame:
    def __init__(
        self, world: World, rules: Rules, parent: Frame | None = None, change: Change | None = None
    ) -> None:
        self.world, self.rules, self.parent, self.change = world, rules, parent, change
        self.ctx = world.ctx
        self.perturbations: tuple[Perturbation, ...] = parent.perturbations if parent else ()
        self.substitutions: dict[t.Symbol, Frame] = parent.substitutions if parent else {}
        self.draw: Draw | None = parent.draw if parent else None
        self.memo: dict[Hashable, Any] = {}
        self._common: dict[Hashable, Any] = parent._common if parent else {}  # what no change can reach
        self._children: dict[Hashable, Frame] = {}
        bits, self._masks = world.analysis.dependence.bits, world.analysis.dependence.masks
        self.mask = 0
        if isinstance(change, Perturbation):
            self.perturbations, self.mask = (*self.perturbations, change), bits[change.place[0]]
        elif isinstance(change, Substitution):
            self.perturbations = tuple(
                perturbation
                for perturbation in self.perturbations
                if perturbation.place[0] is not change.symbol
            )
            self.substitutions, self.mask = {**self.substitutions, change.symbol: self}, bits[change.symbol]
        elif change:
            self.draw, self.mask = change, RANDOM + sum(bits[symbol] for symbol in self.substitutions)

    def child(self, key: Hashable, change: Change) -> Frame:
        if key not in self._children:
            self._children[key] = Frame(self.world, self.rules, self, change)
        return self._children[key]

    def forget(self) -> None:
        """Frames point at each other, so their values would otherwise wait for the garbage collector."""
        self.memo.clear()
        while self._children:
            self._children.popitem()[1].forget()

    @property
    def root(self) -> Frame:
        return self.parent.root if self.parent else self

    @cached_property
    def held(self) -> Frame:
        """Where definitions are computed: no `partial` perturbation reaches into them."""
        if not self.parent or not self.change:
            return self
        below = self.parent.held
        if isinstance(self.change, Perturbation) and self.change.partial:
            return below
        return self if below is self.parent else below.child(self.change, self.change)

    def value(self, term: t.Term, env: Env) -> Number:
        if type(term) is t.Var:
            return env[term]
        frame, free = self, term.free
        if self.parent:
            mask = self._masks.get(term)
            if mask is None:
                mask = self.world.analysis.mask(term)
            while frame.parent and not frame.mask & mask:
                frame = frame.parent
        key: Hashable = term
        for var in free:
            key = key, env[var]
        result: Number | tuple[Fault, ...] | None = frame.memo.get(key)
        if result is None:
            self.ctx.work -= 1  # as `spend`, which would cost a call on the hottest path
            if self.ctx.work < 0:
                raise Exhausted(TOO_MUCH)
            try:
                result = frame.memo[key] = self.rules[type(term)](frame, term, env)
            except NoValue as failure:
                # Under a substitution, a term does not show what it depends on.
                faults = failure.faults if frame.substitutions else tuple(f.at(term) for f in failure.faults)
                frame.memo[key] = faults
                raise NoValue(faults) from None
        elif isinstance(result, tuple):
            raise NoValue(result)
        return result

    def each(self, term: t.Term, envs: Iterable[Env]) -> list[Number]:
        """Goes on after a fault, since a later one may show that the point is outside the claim."""
        values: list[Number] = []
        faults: tuple[Fault, ...] = ()
        for env in envs:
            try:
                values.append(self.value(term, env))
            except NoValue as failure:
                faults = NoValue(faults + failure.faults).faults
        if faults:
            raise NoValue(faults)
        return values

    def all(self, terms: Sequence[t.Term], env: Env) -> list[Number]:
        """Like `each`, it gathers the faults of them all."""
        values: list[Number] = []
        faults: tuple[Fault, ...] = ()
        for term in terms:
            try:
                values.append(self.value(term, env))
            except NoValue as failure:
                faults += failure.faults
        if faults:
            raise NoValue(faults)
        return values

    # Ranges and subscripts

    def end(self, term: t.Term, env: Env, rounded: Callable[[Any], int]) -> float:
        if direction := infinity(term):
            return direction * inf
        value = self.value(term, env)
        if isinstance(value, int):
            return value
        exact = as_integer(primal(value))
        return rounded(to_fraction(primal(value))) if exact is None else exact

    def range(self, axis: t.Axis, env: Env) -> tuple[float, float]:
        known: tuple[float, float] | None = self._common.get(key := ("range", axis.low, axis.high))
        if known is None:
            known = self.end(axis.low, env, ceil), self.end(axis.high, env, floor)
            if not axis.free and self.world.analysis.is_discrete(axis):
                self._common[key] = known
        return known

    def integers(self, terms: Sequence[t.Term], env: Env) -> Indices:
        """The values of subscripts."""
        indices = []
        for term in terms:
            value = env[term] if type(term) is t.Var else self.value(term, env)
            index = value if isinstance(value, int) else as_integer(primal(value))
            if index is None:
                raise NoValue([Fault("a subscript is not a whole number", term.free)])
            indices.append(index)
        return tuple(indices)

    def locate(self, name: str, ranges: Ranges, terms: Sequence[t.Term], env: Env) -> Indices:
        """The values of subscripts, which must be in range."""
        if not terms:
            return ()
        indices = self.integers(terms, env)
        for place, (low, high) in enumerate(ranges):
            if not low <= indices[place] <= high:
                raise _out_of_range(name, ranges, terms, indices)
        return indices

    def ranges(self, axes: tuple[t.Axis, ...], env: Env) -> Ranges:
        return tuple([self.range(axis, env) for axis in axes])

    def member(self, symbol: t.Symbol, terms: Sequence[t.Term], env: Env) -> Member:
        """The name, or the member of a family, that these parameters pick."""
        params = self.integers(terms, env) if terms else ()
        member: Member | None = self._common.get((symbol, params))
        if member:
            return member
        ranges: Ranges = ()
        for clause in symbol.clauses or (None,):
            axes = (clause or symbol).params
            inner: Env = {axis.var: index for axis, index in zip(axes, params, strict=True)}
            ranges = self.ranges(axes, inner)
            if all(low <= index <= high for index, (low, high) in zip(params, ranges, strict=True)):
                shape = self.ranges(clause.value.axes if clause else symbol.axes, inner)
                member = self._common[symbol, params] = Member(
                    self.world, symbol, params, shape, inner, clause
                )
                return member
        raise _out_of_range(symbol.name, ranges, terms, params)

    def indices(self, axis: t.Axis, env: Env, reader: t.Term | None) -> Iterable[tuple[int, int]]:
        """Each index with the number of like ones that it stands for, as far as `reader` can tell."""
        low, high = self.range(axis, env)
        if self.world.style.head is None:
            return self.world.walk(low, high)
        marked = [env[var] for var in reader.free if var in env] if reader else [*env.values()]
        frame: Frame | None = self
        while frame:
            if isinstance(frame.change, Perturbation):
                marked += [*frame.change.place[1], *frame.change.place[2]]
            elif isinstance(frame.change, Substitution):
                marked += frame.change.env.values()
            frame = frame.parent
        return self.world.walk(low, high, marked)

    def entries(self, axes: tuple[t.Axis, ...], env: Env) -> Iterator[tuple[Env, int]]:
        """`env` with the axes' variables bound in every way, and how many entries each way stands for."""
        if not axes:
            yield env, 1
            return
        if self.world.style.head is None:
            self.ctx.afford(prod(max(high - low, 0) for low, high in self.ranges(axes, env)))
        for index, count in self.indices(axes[0], env, None):
            for inner, more in self.entries(axes[1:], {**env, axes[0].var: index}):
                yield inner, count * more

    def decide(self, term: t.Term, env: Env, margin: Number) -> int:
        """The sign of `margin`, which picks a branch of `term`."""
        self.watch(term, env, margin)
        # A branch that moves with the perturbation carries probability across it, which no sample shows.
        moves = self.draw and isinstance(margin, Dual) and self.world.analysis.mask(term) & RANDOM
        if self.draw and moves and len(self.draw.law.perturbations) + jumps(term) > 1:
            raise Inconclusive("a derivative is taken of a mean across a jump")
        result = side(margin)
        self.world.decisions.append(Decision((term, result), primal(margin)))
        return result

    def watch(self, term: t.Term, env: Env, margin: Number) -> None:
        """Notes that `term` changes, or loses its value, where `margin` changes sign."""
        value = primal(margin)
        self.world.margins.setdefault((term, frozenset([(var, env[var]) for var in term.free])), value)
        self.world.reached[term, certain_sign(value)] = None


def _out_of_range(name: str, ranges: Ranges, terms: Sequence[t.Term], indices: Indices) -> NoValue:
    return NoValue(
        Fault(f"{name} is read at {index}, outside {low}..{high}", term.free, term)
        for term, index, (low, high) in zip(terms, indices, ranges, strict=True)
        if not low <= index <= high
    )


def subscripts(axes: tuple[t.Axis, ...], env: Env) -> Indices:
    return tuple(index for axis in axes if isinstance(index := env[axis.var], int))
