"""The closed set of terms that both engines read. For a vector `x` of length `n`, `2*x` is

    Array((Axis(k, ONE, n),), Mul((number(2), Ref(x, (), (k,)))))

Every term but `Array` and `Axis` is one scalar or one condition: an array expression is an `Array`,
a scalar in free indices. Terms record what was written and never simplify, so no domain is lost.
Equal terms are one object. They hash by address, so never let a result depend on a set's order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform
from weakref import ref

Domain = Literal[
    "real", "positive", "nonnegative", "probability", "binary", "integer",
    "onehot", "simplex", "symmetric", "posdef", "orthogonal", "function",
]  # fmt: skip


@dataclass(eq=False)
class Symbol:
    """A declared or defined name.

    `params` are a family's ranges, and `axes` may mention their variables. A row and a column both have
    one axis. Sizes, indices and labels are `integer`, between `low` and `high` where those are given.
    `onehot` and `simplex` hold along the last axis. A function's `axes` are those of its result.
    A defined name has `clauses`, and takes its ranges from them alone.
    A `hidden` one is an intermediate value of Python code: no step names it, and `partial` looks through it.
    """

    name: str
    domain: Domain = "real"
    params: tuple[Axis, ...] = field(default=(), repr=False)
    axes: tuple[Axis, ...] = field(default=(), repr=False)
    low: Term | None = field(default=None, repr=False)
    high: Term | None = field(default=None, repr=False)
    clauses: list[Clause] = field(default_factory=list, repr=False)
    distribution: Distribution | None = field(default=None, repr=False)
    hidden: bool = field(default=False, repr=False)
    computed: ClassVar[bool] = False  # by code, and so it must have a value


@dataclass(frozen=True)
class Clause:
    """Defines the members within `params`; a fixed one has `low` equal to `high`. The first match holds."""

    params: tuple[Axis, ...]
    value: Array


@dataclass(frozen=True)
class Distribution:
    """Makes a symbol random: `any`, or a row of `distributions`. `args` may hold a family's variables."""

    name: str
    args: tuple[Array, ...] = ()


# As a `WeakValueDictionary`, which would double the cost of making a term.
_known: dict[tuple[Any, ...], ref[Any]] = {}
_CLOSED: frozenset[Var] = frozenset()


@dataclass_transform(eq_default=False, frozen_default=True)
class Term:
    """Each subclass is a dataclass, built with positional arguments only.

    Only the type checker holds it frozen, since that is slow at run time. A metaclass could do the
    interning, but would slow down every `isinstance` and `match`.
    """

    _fill: ClassVar[Callable[..., None]]
    # The fields' values, and the terms among them.
    fields: tuple[Any, ...]
    children: tuple[Term, ...]
    # The bound variables that this term mentions but does not bind.
    free: frozenset[Var]

    # Kept by `terms.limits`.
    measure: Any = None

    def __init_subclass__(cls) -> None:
        dataclass(eq=False)(cls)
        cls._fill = cls.__init__  # which must not run again on a term that is known
        del cls.__init__

    def __new__(cls, *fields: Any) -> Self:
        key = cls, fields
        if (known := _known.get(key)) and (found := known()):
            return found  # type: ignore[no-any-return]
        term, children, free = object.__new__(cls), _terms_in(fields), _CLOSED
        term._fill(*fields)
        for child in children[1:] if cls is Axis else children:
            if child.free:
                free = free | child.free if free else child.free
        if free and cls in _BINDERS:
            free = free.difference(binds(term))
        term.fields, term.children, term.free = fields, children, free
        _known[key] = ref(term, partial(_known.pop, key))
        return term


def _terms_in(fields: tuple[object, ...]) -> tuple[Term, ...]:
    """A tuple that starts with a term holds nothing else."""
    found: tuple[Term, ...] = ()
    for item in fields:
        if type(item) is not tuple:
            found += (item,) if isinstance(item, Term) else ()
        elif item:
            found += item if isinstance(item[0], Term) else _terms_in(item)
    return found


class Num(Term):
    value: Fraction


class Constant(Term):
    """`inf`, or minus it, stands only as the end of a range or as a whole side. `e` is `exp(1)`."""

    name: Literal["pi", "inf"]


class Var(Term):
    """A bound variable, distinct from every other. Declared indices are `Ref`s, not these."""

    name: str

    def __new__(cls, name: str) -> Self:
        var = object.__new__(cls)
        var._fill(name)
        var.fields, var.children, var.free = (name,), (), frozenset((var,))
        return var


class Axis(Term):
    """A variable and its range, ends included."""

    var: Var
    low: Term
    high: Term


class Array(Term):
    """With no axes, a scalar."""

    axes: tuple[Axis, ...]
    body: Term

    def at(self, *indices: Term) -> Term:
        """The entry at indices that are known to be in range."""
        return substitute(self.body, bindings(self.axes, indices))


class Ref(Term):
    """One entry of a name, or of a family's member. Outside the ranges it does not exist."""

    symbol: Symbol
    params: tuple[Term, ...]
    indices: tuple[Term, ...]


class Entry(Term):
    """A written subscript of an expression. Outside the ranges it does not exist."""

    array: Array
    indices: tuple[Term, ...]


class Add(Term):
    terms: tuple[Term, ...]


class Mul(Term):
    factors: tuple[Term, ...]


class Pow(Term):
    """Also division. `0^0` is 1, and a negative base has integer powers only."""

    base: Term
    exponent: Term


class Apply(Term):
    """A row of `terms.primitives.FUNCTIONS`."""

    function: str
    argument: Term


class Call(Term):
    """One entry of an arbitrary smooth function's result.

    It is differentiated once for each of `slots`: an argument's position, and an entry of that argument.
    Arguments have the ranges that the function was declared with.
    """

    symbol: Symbol
    params: tuple[Term, ...]
    args: tuple[Array, ...]
    indices: tuple[Term, ...]
    slots: tuple[tuple[int, tuple[Term, ...]], ...]


class Compare(Term):
    op: Literal["=", "!=", "<", "<=", ">", ">="]
    left: Term
    right: Term


class Logic(Term):
    """Read from the left, and only as far as needed. `not` has one part."""

    op: Literal["and", "or", "not"]
    parts: tuple[Term, ...]


class If(Term):
    """The branch not taken need not be defined."""

    condition: Term
    then: Term
    otherwise: Term


class Extreme(Term):
    """The larger or smaller of two. Unlike an `If`, it needs both."""

    op: Literal["max", "min"]
    left: Term
    right: Term


class Reduce(Term):
    """Binds `axis.var` in `body`. A sum's condition is an `If` in its body.

    `all` is a condition. The variable of an `integral` is real, and its ends may come in either order.
    A `limit` has its point as both ends. An empty `max` or `min` is undefined.
    """

    op: Literal["sum", "prod", "max", "min", "all", "integral", "limit"]
    axis: Axis
    body: Term


class Component(Term):
    """One entry of the variable of an integral from `-inf` to `inf`, which so runs over all vectors.

    They have the entries `low..high`, at least one, and the variable stands nowhere else.
    """

    vector: Term
    low: Term
    high: Term
    index: Term


class Inverse(Term):
    """One entry of the inverse. Both axes of `matrix` have one range, as in `Det`."""

    matrix: Array
    row: Term
    column: Term


class Det(Term):
    matrix: Array


class Chain(Term):
    """One entry of an ordered matrix product; the identity when `axis` is empty.

    The leftmost factor has `axis.var` at `axis.high` if `descending`, else at `axis.low`.
    The ranges of `matrix` may mention it, and each factor's columns have the range of the next one's rows.
    """

    axis: Axis
    descending: bool
    matrix: Array
    row: Term
    column: Term


class Diff(Term):
    """The rate at which `body` changes as a little is added to `target` wherever it is read.

    Definitions are recomputed, unless `partial`: then they are all held fixed, and `body` is already opened.
    It is defined only where `body` is, and where no condition in it is about to flip.
    """

    body: Term
    target: Ref
    partial: bool


class With(Term):
    """`body`, and every definition it uses, with the declared `symbol` standing for `value`.

    The symbol is neither an integer nor a family. `value` has its ranges but need not have its domain.
    """

    symbol: Symbol
    value: Array
    body: Term


class Expect(Term):
    """The mean over all random symbols jointly."""

    body: Term


class Conditional(Term):
    """The mean of `body` where what is `given` has the value that it has now. So it is random itself."""

    body: Term
    given: tuple[Array, ...]


NAMING = (Ref, Call, With)  # the terms that have a `symbol`
_BINDERS = (Array, Reduce, Chain)
ZERO, ONE, MINUS_ONE = (Num(Fraction(value)) for value in (0, 1, -1))
AnyTerm = TypeVar("AnyTerm", bound=Term)


def number(value: int | Fraction) -> Num:
    return Num(Fraction(value))


def negative(term: Term) -> Term:
    return Mul((MINUS_ONE, term))


def minus(left: Term, right: Term) -> Term:
    return Add((left, negative(right)))


def bindings(axes: tuple[Axis, ...], values: tuple[Term, ...]) -> dict[Var, Term]:
    return {axis.var: value for axis, value in zip(axes, values, strict=True)} if axes or values else {}


def binds(term: Term) -> tuple[Var, ...]:
    if type(term) is Array:
        return tuple([axis.var for axis in term.axes])
    return (term.axis.var,) if type(term) is Reduce or type(term) is Chain else ()


def _changed(fields: Iterable[object], change: Callable[[Term], Term]) -> list[object]:
    changed = []
    for item in fields:
        if isinstance(item, Term):
            item = change(item)
        elif type(item) is tuple and item:
            item = tuple(map(change, item) if isinstance(item[0], Term) else _changed(item, change))
        changed.append(item)
    return changed


def map_children(term: AnyTerm, change: Callable[[Term], Term]) -> AnyTerm:
    return type(term)(*_changed(term.fields, change)) if term.children else term


def substitute(term: AnyTerm, values: Mapping[Var, Term]) -> AnyTerm:
    """Replace free variables; binders are renamed, so nothing is captured."""
    if term.free.isdisjoint(values) and type(term) is not Axis:
        return term
    return _Substitution({var: value for var, value in values.items() if var is not value}).visit(term)


class _Substitution:
    def __init__(self, values: Mapping[Var, Term]) -> None:
        self._values = values
        self._done: dict[Any, Any] = dict(values)

    def visit(self, term: AnyTerm) -> AnyTerm:
        if term.free.isdisjoint(self._values) and not (isinstance(term, Axis) and term.var in self._values):
            return term
        result: AnyTerm | None = self._done.get(term)
        if result is None:
            inner = self
            if type(term) in _BINDERS and (bound := binds(term)):
                inner = _Substitution({**self._values, **{var: Var(var.name) for var in bound}})
            result = self._done[term] = type(term)(*_changed(term.fields, inner.visit))
        return result


def walk(*roots: Term) -> list[Term]:
    """Each distinct subterm once, parents first. Definitions are not opened."""
    seen: dict[Term, None] = {}
    pending = list(reversed(roots))
    while pending:
        if (term := pending.pop()) not in seen:
            seen[term] = None
            pending += term.children[::-1]
    return list(seen)


def parts_of(symbol: Symbol) -> tuple[Term, ...]:
    """The terms in a symbol's declaration or definition."""
    parts: list[Term | None] = [*symbol.params, *symbol.axes, symbol.low, symbol.high]
    for clause in symbol.clauses:
        parts += (*clause.params, clause.value)
    return (*filter(None, parts), *(symbol.distribution.args if symbol.distribution else ()))


def symbols_of(*roots: Term) -> list[Symbol]:
    """Every symbol that the terms depend on, through declarations and definitions, nearest first."""
    found: dict[Symbol, None] = {}
    while roots:
        named = [term.symbol for term in walk(*roots) if isinstance(term, NAMING)]
        new = dict.fromkeys(symbol for symbol in named if symbol not in found)
        found |= new
        roots = tuple(part for symbol in new for part in parts_of(symbol))
    return list(found)


def subterms(*roots: Term) -> list[Term]:
    """Also those of the declarations and definitions that they depend on."""
    return walk(*roots, *(part for symbol in symbols_of(*roots) for part in parts_of(symbol)))
