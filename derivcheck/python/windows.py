"""Where the entries of a view, or of a subscript, lie in the array that it is taken from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derivcheck.python.facts import Facts
from derivcheck.python.grids import Grid, Shape, build, new_axes, positions_of, same_shape, show_shape
from derivcheck.python.scalars import choose, compare, connect, placed, subtract, times
from derivcheck.terms import ONE, Axis, Term, Var, bindings, number
from derivcheck.terms.integers import same
from derivcheck.terms.linear import linear, tidy
from derivcheck.text import InputError


@dataclass(frozen=True)
class Window:
    """For each axis of the underlying array, a position in terms of the window's own `axes`."""

    axes: tuple[Axis, ...]
    positions: tuple[Term, ...]

    @property
    def shape(self) -> Shape:
        return tuple(axis.high for axis in self.axes)

    def at(self, *own: Term) -> tuple[Term, ...]:
        return tuple(tidy(placed(position, bindings(self.axes, own))) for position in self.positions)

    def through(self, inner: Window) -> Window:
        """A window on this window."""
        return Window(inner.axes, self.at(*inner.positions))

    def read(self, grid: Grid) -> Grid:
        return build(self.shape, grid.kind, lambda *own: grid.at(*self.at(*own)))

    def write(self, grid: Grid, values: Grid, facts: Facts) -> Grid:
        """The grid with the window's entries replaced by `values`."""

        def entry(*at: Term) -> Term:
            own = self._solve(at)
            inside = facts.within(
                *(Axis(v, ONE, n) for v, n in zip(at, grid.shape, strict=True) if isinstance(v, Var))
            )
            ends = [pair for p, n in zip(own, self.shape, strict=True) for pair in ((ONE, p), (p, n))]
            tests = [compare("=", mine, its) for mine, its in zip(at, self.at(*own), strict=True)]
            tests += [compare("<=", low, high) for low, high in ends if not inside.ordered(low, high)]
            return choose(connect("and", *tests), values.at(*own), grid.at(*at))

        return build(grid.shape, grid.kind, entry)

    def _solve(self, at: tuple[Term, ...]) -> tuple[Term, ...]:
        """The one entry of the window that could lie at these positions."""
        variables = {axis.var for axis in self.axes}
        solved: dict[Term, Term] = {ONE: ONE}
        for position, target in zip(self.positions, at, strict=True):
            for var in variables & position.free:
                step = linear(position).get(var, 0)
                offset = tidy(subtract(position, times(number(step), var)))
                if abs(step) == 1 and variables.isdisjoint(offset.free):
                    solved.setdefault(var, tidy(times(number(step), subtract(target, offset))))
        if not all(own in solved for own in positions_of(self.axes)):
            raise InputError(
                "this subscript may skip entries or name one twice, so assigning to it is not read; "
                "`np.add.at` adds at repeated positions"
            )
        return tuple(solved[own] for own in positions_of(self.axes))


def window(shape: Shape, positions: Callable[..., Sequence[Term]]) -> Window:
    axes = new_axes(shape)
    return Window(axes, tuple(positions(*positions_of(axes))))


def transposing(shape: Shape, order: Sequence[int]) -> Window:
    if sorted(order) != list(range(len(shape))):
        raise InputError(f"{tuple(order)} is no order for the axes of {show_shape(shape)}")
    return window(tuple(shape[old] for old in order), lambda *at: [at[order.index(k)] for k in sorted(order)])


def reshaping(old: Shape, new: Shape) -> Window:
    """`new` may hold one -1."""
    lengths = [length for length in old if length is not ONE]
    wanted = list(new)
    if wanted.count(number(-1)) == 1:
        gap = wanted.index(number(-1))
        missing = sum(length is not ONE for length in wanted) == len(lengths)
        wanted[gap] = lengths[sum(length is not ONE for length in wanted[:gap])] if missing else ONE
    kept = [at for at, length in enumerate(wanted) if length is not ONE]
    if not same_shape(tuple(wanted[at] for at in kept), tuple(lengths)):
        raise InputError(
            f"reshaping {show_shape(old)} to {show_shape(new)} is not read: "
            "only axes of length 1 can be added or dropped"
        )

    def positions(*at: Term) -> list[Term]:
        remaining = iter(kept)
        return [ONE if length is ONE else at[next(remaining)] for length in old]

    return window(tuple(wanted), positions)


def diagonal(shape: Shape) -> Window:
    if len(shape) != 2 or not same(*shape):
        raise InputError(f"the diagonal is read for a square matrix, not for {show_shape(shape)}")
    return window(shape[:1], lambda at: (at, at))
