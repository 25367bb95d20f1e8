"""Where the entries of a view, or of a subscript, lie in the array that it is taken from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays.facts import Facts
from derivcheck.python.arrays.grids import Grid, Shape, build, new_axes, positions_of, same_shape, show_shape
from derivcheck.python.arrays.scalars import choose, compare, connect, substituted, subtract, times
from derivcheck.terms import ONE, Axis, Term, Var, bindings, number
from derivcheck.terms.integers import same
from derivcheck.terms.linear import linear, tidy


@dataclass(frozen=True)
class IndexMap:
    """For each axis of the underlying array, a position in terms of the view's own `axes`."""

    axes: tuple[Axis, ...]
    positions: tuple[Term, ...]

    @property
    def shape(self) -> Shape:
        return tuple(axis.high for axis in self.axes)

    def at(self, *own: Term) -> tuple[Term, ...]:
        return tuple(tidy(substituted(position, bindings(self.axes, own))) for position in self.positions)

    def through(self, inner: IndexMap) -> IndexMap:
        """A view of this view."""
        return IndexMap(inner.axes, self.at(*inner.positions))

    def read(self, grid: Grid) -> Grid:
        return build(self.shape, grid.kind, lambda *own: grid.at(*self.at(*own)))

    def write(self, grid: Grid, values: Grid, facts: Facts) -> Grid:
        """The grid with the view's entries replaced by `values`."""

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
        """The one entry of the view that could lie at these positions."""
        variables = {axis.var for axis in self.axes}
        solved: dict[Term, Term] = {ONE: ONE}
        for position, target in zip(self.positions, at, strict=True):
            for var in variables & position.free:
                step = linear(position).get(var, 0)
                offset = tidy(subtract(position, times(number(step), var)))
                if abs(step) == 1 and variables.isdisjoint(offset.free):
                    solved.setdefault(var, tidy(times(number(step), subtract(target, offset))))
        if not all(own in solved for own in positions_of(self.axes)):
            raise PythonError(
                "this subscript may skip entries or name one twice, so assigning to it is not read; "
                "`np.add.at` adds at repeated positions"
            )
        return tuple(solved[own] for own in positions_of(self.axes))


def index_map(shape: Shape, positions: Callable[..., Sequence[Term]]) -> IndexMap:
    axes = new_axes(shape)
    return IndexMap(axes, tuple(positions(*positions_of(axes))))


def transposing(shape: Shape, order: Sequence[int]) -> IndexMap:
    if sorted(order) != list(range(len(shape))):
        raise PythonError(f"{tuple(order)} is no order for the axes of {show_shape(shape)}")
    return index_map(
        tuple(shape[old] for old in order), lambda *at: [at[order.index(k)] for k in sorted(order)]
    )


def reshaping(old: Shape, new: Shape) -> IndexMap:
    """`new` may hold one -1."""
    lengths = [length for length in old if length is not ONE]
    wanted = list(new)
    if wanted.count(number(-1)) == 1:
        gap = wanted.index(number(-1))
        missing = sum(length is not ONE for length in wanted) == len(lengths)
        wanted[gap] = lengths[sum(length is not ONE for length in wanted[:gap])] if missing else ONE
    kept = [at for at, length in enumerate(wanted) if length is not ONE]
    if not same_shape(tuple(wanted[at] for at in kept), tuple(lengths)):
        raise PythonError(
            f"reshaping {show_shape(old)} to {show_shape(new)} is not read: "
            "only axes of length 1 can be added or dropped"
        )

    def positions(*at: Term) -> list[Term]:
        remaining = iter(kept)
        return [ONE if length is ONE else at[next(remaining)] for length in old]

    return index_map(tuple(wanted), positions)


def diagonal(shape: Shape) -> IndexMap:
    if len(shape) != 2 or not same(*shape):
        raise PythonError(f"the diagonal is read for a square matrix, not for {show_shape(shape)}")
    return index_map(shape[:1], lambda at: (at, at))
