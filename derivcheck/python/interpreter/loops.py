"""Summarises a loop of symbolic length: its body is read once, for all iterations.

Whatever the body changes gets a placeholder for its value at the start of an iteration. The body then
yields a formula for its value at the end. Two kinds of formula have a closed form:

- a fill, as in `y[k] = f(x[k])`: each iteration changes only one slice, and a different one;
- an accumulation, as in `s += x[k]`: the placeholder plus, or times, something that does not depend on it.

A slice that only iteration k changes still holds its initial value when iteration k starts. Any other use
of a placeholder is a loop-carried dependence, and leaves what depends on it unknown.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.facts import Facts
from derivcheck.python.arrays.grids import Grid
from derivcheck.python.arrays.views import IndexMap
from derivcheck.python.interpreter.branches import Jump
from derivcheck.python.objects.convert import backing_array, rows, stack_over
from derivcheck.python.objects.values import (
    Buffer,
    Cell,
    Growing,
    Keys,
    LazySequence,
    Memory,
    Tensor,
    Unknown,
    Value,
    fresh,
    maybe_view,
)
from derivcheck.terms import (
    ONE,
    ZERO,
    Add,
    AnyTerm,
    Array,
    Axis,
    Compare,
    If,
    Mul,
    Ref,
    Symbol,
    Term,
    Var,
    number,
    walk,
)
from derivcheck.terms.integers import same
from derivcheck.terms.linear import linear, tidy
from derivcheck.text import InputError, Span

MAX_PASSES = 6


@dataclass(eq=False)
class _LoopCarried:
    """What the loop changes: its `first` value, and a placeholder for it at an iteration's `start`."""

    first: Grid
    symbol: Symbol = field(default_factory=lambda: Symbol("the value from the turn before"))
    start: Grid = field(init=False)
    # For a fill: the axis, and the position on it that the iteration changes.
    slice: tuple[int, Term] | None = None

    def __post_init__(self) -> None:
        self.start = grids.build(self.first.shape, self.first.kind, lambda *at: Ref(self.symbol, (), at))

    def occurs_in(self, term: Term) -> bool:
        return any(isinstance(part, Ref) and part.symbol is self.symbol for part in walk(term))


class Loop:
    def __init__(
        self, memory: Memory, length: Term, body: Callable[[Term], Jump | None], where: Span
    ) -> None:
        self.memory, self.body, self.where = memory, body, where
        self.iteration = Axis(Var("n"), ONE, length)
        self.facts = memory.facts.within(self.iteration)
        self.runs = memory.facts.ordered(ONE, length)
        self.error = PythonError(
            "this loop's length is not fixed, so it is read only where it adds to a sum or fills an array",
            where,
        )
        self.carried: dict[Cell, _LoopCarried] = {}
        self.buffers: dict[Cell, Buffer] = {}
        self.complete = True

    def run(self) -> list[Cell]:
        """Apply the whole loop to memory, and give the cells that it changes."""
        ends: dict[Cell, Value] = {}
        for _ in range(MAX_PASSES):
            before, ends = ends, {cell: cell.value for cell in ends} | self._pass(ends)
            if before.keys() == ends.keys() and all(
                _signature(before[cell]) == _signature(ends[cell]) for cell in ends
            ):
                break
        else:
            raise self.error
        self._finish(ends)
        return list(ends)

    def attempt(self) -> list[Cell] | None:
        """The same, but only if nothing is left unknown that writing the iterations out might tell."""
        try:
            with self.memory.trial(self.memory.facts) as changes:
                cells = self.run()
        except InputError:
            return None
        if not self.complete:
            return None
        self.memory.apply(changes)
        return cells

    def _pass(self, earlier: dict[Cell, Value]) -> dict[Cell, Value]:
        """What one iteration leaves in each cell, given placeholders in those that earlier passes changed."""
        # Nothing may be changed through a variable that the loop assigns: what it shares is not known.
        guard = Buffer(grids.scalar(ZERO, "int"))
        self.carried, self.buffers = {}, {}
        starts = {cell: self._start(cell, end, guard, earlier) for cell, end in earlier.items()}
        with self.memory.trial(self.facts) as changes:
            for cell, value in starts.items():
                self.memory.set(cell, value)
            jump = self.body(self.iteration.var)
        if (jump and jump.kind != "continue") or guard in changes:
            raise changes[guard].error if guard in changes else self.error
        return changes

    def _start(self, cell: Cell, end: Value, guard: Buffer, changed: dict[Cell, Value]) -> Value:
        if isinstance(cell, Buffer) and isinstance(cell.value, Grid):
            self.carried[cell] = _LoopCarried(cell.value)
            return self.carried[cell].start
        first = cell.value
        if first == Keys(()):
            return Growing()
        if (
            _signature(first)
            and _signature(end)
            and first.buffer not in changed
            and (self.runs or not end.shape)
        ):
            try:
                if any(map(self._varies, end.shape)):
                    raise self.error
                kind = (grids.promoted if end.shape else grids.one_of)(first.grid, end.grid)
                self.carried[cell] = _LoopCarried(Grid(grids.broadcast_to(first.grid, end.shape).array, kind))
            except InputError:
                return Unknown(self.error, (guard,))
            start = self.carried[cell].start
            # A sum of arrays that starts as a number shares its memory with nothing, so `+=` is safe on it.
            self.buffers[cell] = Buffer(start, sources=(guard,), holder=cell if first.immutable else None)
            return Tensor(self.buffers[cell], immutable=first.immutable and end.immutable)
        return Unknown(self.error, (guard,))

    def _finish(self, ends: dict[Cell, Value]) -> None:
        formulas = {cell: grid for cell in self.carried if (grid := self._formula(cell, ends[cell]))}
        for cell, grid in formulas.items():
            self.carried[cell].slice = self._changed_slice(self.carried[cell], grid)
        closed = {cell: self._closed_form(self.carried[cell], grid) for cell, grid in formulas.items()}
        if any(buffer.updated and not closed.get(cell) for cell, buffer in self.buffers.items()):
            raise self.error
        anything = (*(cell.value for cell in ends if not isinstance(cell, Buffer)), *ends.values())
        results = {
            cell: _holding(cell, grid, end)
            if (grid := closed.get(cell))
            else self._appended(end, ends) or self._unknown_after(cell, end, anything)
            for cell, end in ends.items()
        }
        for cell, result in results.items():
            self.memory.set(cell, result)

    def _unknown_after(self, cell: Cell, end: Value, anything: tuple[Value, ...]) -> Unknown:
        """A variable that each iteration sets afresh is only a temporary, and no loss."""
        if (
            _signature(end)
            and not end.buffer.sources
            and not self._carries(self._with_initial_slices(end.grid.array))
        ):
            error = PythonError(
                "a variable that each turn of this loop sets is not read after it", self.where
            )
            return Unknown(error, (cell.value, end))
        self.complete = False
        cause = end.buffer.value if isinstance(end, Tensor) else end
        return Unknown(cause.error if isinstance(cause, Unknown) else self.error, anything)

    def _appended(self, end: Value, changed: dict[Cell, Value]) -> LazySequence | None:
        """The list to which each iteration appends one number, array or such list."""
        if not (isinstance(end, Growing) and len(end.items) == 1):
            return None
        item = backing_array(end.items[0])
        if not _signature(item) or item.buffer in changed or any(map(self._varies, item.shape)):
            return None
        if item.shape and not self.runs:
            return None
        grid = stack_over(self.iteration, Grid(self._with_initial_slices(item.grid.array), item.grid.kind))
        return None if self._carries(grid.array) else rows(grid, item)

    def _formula(self, cell: Cell, end: Value) -> Grid | None:
        if isinstance(cell, Buffer):
            return end if isinstance(end, Grid) else None
        start = self.carried[cell].start
        if not (_signature(end) and grids.same_shape(end.shape, start.shape)):
            return None
        grid: Grid = end.grid
        if start.kind == "mixed":
            return grid if self.runs else Grid(grid.array, "mixed")
        return grid if grid.kind == start.kind else None

    def _changed_slice(self, carried: _LoopCarried, end: Grid) -> tuple[int, Term] | None:
        at = grids.positions_of(end.array.axes)
        for test in (part for part in walk(end.array.body) if isinstance(part, Compare) and part.op == "="):
            gap = s.subtract(test.left, test.right)
            for axis, var in enumerate(at):
                if (
                    abs(sign := linear(gap).get(var, 0)) != 1
                    or abs(linear(gap).get(self.iteration.var, 0)) != 1
                ):
                    continue
                position = tidy(s.subtract(var, s.times(number(sign), gap)))
                others = {part for part in linear(position) if part and part is not self.iteration.var}
                if any(self._varies(part) for part in others):
                    continue
                if s.simplified(end.array.body, partial(_is_equation, gap)) is carried.start.at(*at):
                    return axis, position
        return None

    def _varies(self, term: Term) -> bool:
        outer = {axis.var for axis in self.memory.facts.axes}
        return not term.free <= outer or self._carries(term)

    def _carries(self, term: Term) -> bool:
        return any(carried.occurs_in(term) for carried in self.carried.values())

    def _with_initial_slices(self, term: AnyTerm) -> AnyTerm:
        """The term with first values for the slices that only this iteration changes."""
        by_symbol = {carried.symbol: carried for carried in self.carried.values()}

        def rule(part: Term) -> Term:
            if isinstance(part, Ref) and (carried := by_symbol.get(part.symbol)) and carried.slice:
                axis, position = carried.slice
                if same(part.indices[axis], position):
                    return carried.first.at(*part.indices)
            return part

        return s.rewritten(term, rule)

    def _closed_form(self, carried: _LoopCarried, end: Grid) -> Grid | None:
        if carried.slice and (filled := self._filled(carried, end, *carried.slice)):
            return filled
        at = grids.positions_of(end.array.axes)
        for op in ("sum", "prod"):
            step = _increment(op, carried, end.array.body, at, self.facts)
            if step is not None and not self._carries(step := self._with_initial_slices(step)):
                total = grids.fold(op, self.iteration.high, partial(_at_iteration, step, self.iteration.var))
                body = (s.plus if op == "sum" else s.times)(carried.first.at(*at), s.simplified(total))
                return Grid(Array(end.array.axes, s.size_checked(body)), end.kind)
        return None

    def _filled(self, carried: _LoopCarried, end: Grid, axis: int, position: Term) -> Grid | None:
        axes = (*end.array.axes[:axis], self.iteration, *end.array.axes[axis + 1 :])
        at = grids.positions_of(axes)
        place = IndexMap(axes, (*at[:axis], position, *at[axis + 1 :]))
        entry = self._with_initial_slices(end.at(*place.positions))
        if self._carries(entry):
            return None
        return place.write(carried.first, Grid(Array(axes, entry), end.kind), self.memory.facts)


def _holding(cell: Cell, result: Grid, end: Value) -> Value:
    """A variable's final array may still be its initial one, or be shared with a temporary."""
    if isinstance(cell, Buffer):
        return result
    tensor = maybe_view(result, cell.value) if end.buffer.sources else fresh(result)
    end.buffer.copies.append(tensor.buffer)
    return tensor


def _signature(value: Value) -> tuple[object, ...] | None:
    """The shape and kind of a tensor that can be read."""
    if isinstance(value, Tensor) and isinstance(value.buffer.value, Grid):
        return (len(value.shape), tuple(length is ONE for length in value.shape), value.buffer.value.kind)
    return None


def _at_iteration(step: Term, iteration: Var, position: Term) -> Term:
    return s.substituted(step, {iteration: position})


def _is_equation(gap: Term, test: Compare) -> bool:
    other = s.subtract(test.left, test.right)
    return test.op == "=" and (same(gap, other) or same(s.plus(gap, other), ZERO))


def _increment(op: str, carried: _LoopCarried, term: Term, at: tuple[Term, ...], facts: Facts) -> Term | None:
    """What the term adds to, or multiplies into, the placeholder's entry at `at`."""
    join, group = (s.plus, Add) if op == "sum" else (s.times, Mul)
    if isinstance(term, Ref) and term.symbol is carried.symbol:
        own = all(facts.ordered(one, other, one) for one, other in zip(term.indices, at, strict=True))
        return join() if own else None
    if isinstance(term, If):
        then = _increment(op, carried, term.then, at, facts.given(term.condition))
        otherwise = _increment(op, carried, term.otherwise, at, facts)
        return then and otherwise and s.choose(If(term.condition, ONE, ZERO), then, otherwise)
    if isinstance(term, group):
        for place, part in enumerate(term.children):
            if carried.occurs_in(part) and (step := _increment(op, carried, part, at, facts)):
                return join(step, *term.children[:place], *term.children[place + 1 :])
    return None
