"""What a lowered name stands for, and the value of one of its members."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from derivcheck import terms as t
from derivcheck.diagnostics import DeclarationError, ShapeError
from derivcheck.elaborate.declarations.declaration import Rule, quoted
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax.tree import Node
from derivcheck.terms import Axis, Term
from derivcheck.terms.integers import inside, outside, same
from derivcheck.terms.linear import tidy
from derivcheck.text import InputError


class _Wrapped(InputError):
    """Another error, with its code and its place."""

    def __init__(self, error: InputError) -> None:
        super().__init__(error.message, error.span or error.position)
        self.code = error.code


class Faulty(_Wrapped):
    """An error that already names the declaration in which it lies."""


class Unshaped(DeclarationError):
    """A definition was read before its own shape was known."""

    def __init__(self, member: Member) -> None:
        super().__init__(f"`{member.name}` is defined in terms of itself")
        self.member = member


class _Located(_Wrapped):
    """An error that already shows the expression in which it lies."""


def located(error: InputError, node: Node) -> InputError:
    """Gives an error that has no place yet that of the expression."""
    if error.position or isinstance(error, _Located | Faulty | Unshaped):
        return error
    return _Located(error.reworded(f"in {quoted(node)}, {error.message}", node.span))


@contextmanager
def within(name: str) -> Iterator[None]:
    """Makes an error name the declaration in which it lies."""
    try:
        yield
    except Faulty:
        raise
    except InputError as error:
        raise Faulty(error.reworded(f"in the declaration of `{name}`: {error.message}")) from None


@dataclass(eq=False)
class Member:
    """The members of a family that one rule defines. A plain definition is one member with no parameters."""

    name: str
    rule: Rule
    params: tuple[Axis, ...]
    value: Value | None = None

    @property
    def places(self) -> tuple[Term, ...]:
        """Each parameter's fixed value, or else its variable."""
        return tuple(axis.low if axis.low is axis.high else axis.var for axis in self.params)

    def at(self, params: Sequence[Term]) -> Value:
        if self.value is None:
            raise Unshaped(self)
        return self.value.substituted(t.bindings(self.params, tuple(params)))

    def ranges(self, params: Sequence[Term]) -> list[tuple[Term, Axis]]:
        """Each given parameter, with the range that it must lie in."""
        values = t.bindings(self.params, tuple(params))
        return [(param, ranged(axis, values)) for param, axis in zip(params, self.params, strict=True)]


@dataclass
class Binding:
    """A declared function has `inputs`; a defined name has `members`, in the order of its clauses."""

    symbol: t.Symbol
    row: bool = False
    inputs: tuple[Value, ...] = ()
    members: list[Member] = field(default_factory=list)
    # While its shape is only a draft: puts size variables into the axes and form of a member.
    loosen: Callable[[t.Symbol, tuple[Axis, ...], bool], tuple[tuple[Axis, ...], bool]] | None = None

    @property
    def params(self) -> tuple[Axis, ...]:
        return self.members[-1].params if self.members else self.symbol.params

    @cached_property
    def _numbered(self) -> dict[tuple[Term, ...], Member]:
        """The leading members that numbers fix, since a network may be written out layer by layer."""
        leading = takewhile(lambda m: all(isinstance(place, t.Num) for place in m.places), self.members)
        return {member.places: member for member in reversed(list(leading))}

    def candidates(self, params: Sequence[Term], known: tuple[Axis, ...]) -> list[Member]:
        """The rules that might define this member, in order."""
        if numbered := self._numbered.get(tuple(params)):
            return [numbered]
        found = []
        for member in self.members if params and len(self.members) > 1 else ():
            ranges = member.ranges(params)
            if not any(outside(*place, known) for place in ranges):
                found.append(member)
                if all(inside(*place, known) for place in ranges):
                    break
        return found or self.members[-1:]

    def value(self, params: Sequence[Term] = (), known: tuple[Axis, ...] = ()) -> Value:
        if not self.members:
            values = t.bindings(self.symbol.params, tuple(params))
            axes = self.symbol.clauses[0].value.axes if self.symbol.clauses else self.symbol.axes
            return v.reference(self.symbol, [ranged(axis, values) for axis in axes], self.row, params)
        candidates = self.candidates(params, known)
        if self.loosen:
            candidates = [member for member in candidates if member.value][-1:] or candidates
        *special, general = candidates
        for member in special:
            _require_one_shape(member, general)
        if general.value is None:
            raise Unshaped(general)
        values = t.bindings(general.params, tuple(params))
        axes = tuple(ranged(axis, values) for axis in general.value.axes)
        row = general.value.row
        if self.loosen:
            axes, row = self.loosen(self.symbol, axes, row)
        return v.reference(self.symbol, axes, row, params)


def ranged(axis: Axis, values: dict[t.Var, Term]) -> Axis:
    """The axis, with those values put into its ends."""
    if axis.free.isdisjoint(values):
        return axis
    return Axis(axis.var, *(tidy(t.substitute(end, values)) for end in (axis.low, axis.high)))


def same_ranges(left: Value, right: Value) -> bool:
    starts = (same(a.low, b.low) for a, b in zip(left.axes, right.axes, strict=True))
    return v.same_shape(left, right) and all(starts)


def _require_one_shape(member: Member, general: Member) -> None:
    own, expected = member.at(member.places), general.at(member.places)
    if not same_ranges(own, expected):
        keys = quoted(member.rule.key), quoted(general.rule.key)
        detail = "its indices start elsewhere" if own.shape == expected.shape else f"`{expected.shape}`"
        raise ShapeError(
            f"this may be {keys[0]}, which is `{own.shape}`, and that does not fit the pattern of {keys[1]}: "
            + detail
        )
