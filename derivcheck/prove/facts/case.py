"""One case of a proof: what is known in it, and how polynomials are rebuilt there.

In the case `i = n`, rebuilding `x[i] - x[n]` gives 0. A rule that cannot go on without knowing more raises
`Split`, and the search starts again in two narrower cases.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from derivcheck.prove.algebra.atoms import AtomTable, Sum, When
from derivcheck.prove.algebra.polynomials import (
    AnyAtom,
    Atom,
    Budget,
    GiveUp,
    Index,
    Indices,
    Monomial,
    Number,
    Poly,
    add,
    in_order,
    product,
    term,
)
from derivcheck.prove.symbolic.derivatives import Derivatives
from derivcheck.terms import Axis, Symbol, Term, Var, symbols_of

# The signs that a value may have, as a bit set.
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
SIGNS = {"=": ZERO, "!=": NONZERO, "<": NEGATIVE, "<=": NONPOSITIVE, ">": POSITIVE, ">=": NONNEGATIVE}

Binding = Mapping[Index, Poly]
Environment = Mapping[Var, Poly]
_NO_BINDING: Binding = {}
MISSING = object()
Result = TypeVar("Result")


class Undefined(GiveUp):
    """A division by zero, or the like."""


class Vacuous(Exception):
    """No point satisfies this case."""


class Split(Exception):
    """Start again twice: with `poly`, which has no free index, within `signs`, and outside them."""

    def __init__(self, poly: Poly, signs: int) -> None:
        self.poly, self.signs = poly, signs


@dataclass(frozen=True)
class Fact:
    """`poly` is within `signs` for all `indices` at which `guard` is 1. `source` is an assumption's text."""

    poly: Poly
    signs: int
    indices: Indices
    guard: Poly
    source: str | None = None


@dataclass(frozen=True)
class Rule:
    """For all `indices`, the sum of `pattern` over `summed` is `value`."""

    indices: Indices
    summed: Indices
    pattern: Monomial
    value: Poly
    source: str | None = None


@dataclass
class Attempt:
    """What the cases of one attempt share."""

    budget: Budget
    # Whether short ranges with literal ends are written out.
    unroll: bool = False
    literal_ends: tuple[int, ...] = ()
    independent: tuple[tuple[str, tuple[Symbol, ...]], ...] = ()
    # Symbols that an inequality, or the domain of a line or an assumption, restricts.
    bounded: frozenset[Symbol] = frozenset()
    # Defined names whose values are not opened, with the arbitrary arrays that stand for them.
    closed: Mapping[Symbol, Symbol] = field(default_factory=dict)
    labels: dict[Symbol, Symbol] = field(default_factory=dict)
    used: dict[str | None, None] = field(default_factory=dict)
    # The lemmas that the goal rests on, and those that went into reading each assumption.
    lemmas: set[str] = field(default_factory=set)
    lemmas_of: dict[str, set[str]] = field(default_factory=dict)
    provided: dict[Term, None] = field(default_factory=dict)
    # Whether an integral, series or limit was met that is not shown to have a value.
    may_diverge: bool = False
    # Provisos in words, such as that an integral of an arbitrary function exists.
    granted: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.atoms = AtomTable(self.budget)


@dataclass(frozen=True)
class Normalizer:
    """The ways into the normal form. Its rules need each other in a circle, so they call through this.

    `translation.NORMALIZER` is the one instance. The methods of `Case` with these names say what each does.
    """

    translate: Callable[[Case, Term, Environment], Poly]
    build: Callable[[Case, type[Atom], Indices, tuple[Poly, ...]], Poly]
    rebuild: Callable[[Case, Atom, Indices, tuple[Poly, ...]], Poly]
    power: Callable[[Case, Poly, Number], Poly]
    sign_of_atom: Callable[[Case, Atom], int]


class Case:
    def __init__(self, attempt: Attempt, derivatives: Derivatives, normalizer: Normalizer) -> None:
        self.attempt, self.atoms, self._normalizer = attempt, attempt.atoms, normalizer
        self.derivatives, self.definitions = derivatives, derivatives.definitions
        self.facts: list[Fact] = []
        self.equations: list[Fact] = []
        self.rules: list[Rule] = []
        self.symmetric: set[Symbol] = set()
        self.extremes: set[Atom] = set()
        # Symbols whose values the assumptions tie down, so that they are not in general position.
        # A distribution ties down its parameters.
        parameters = [arg for s in self.definitions.symbols if s.distribution for arg in s.distribution.args]
        self.pinned = {symbol for symbol in symbols_of(*parameters) if symbol.domain == "real"}
        # Unknowns that alone are tied down by their equation, with the symbols that so stay free.
        self.unknowns: dict[Symbol, list[Symbol]] = {}
        # What is remembered stays true as facts are added, but may no longer be the simplest.
        self.memo: dict[tuple[Any, ...], Any] = {}
        self.signs: dict[tuple[Any, ...], int] = {}
        self.bounds: dict[tuple[Any, ...], Any] = {}
        # The lemmas that have fired, in order, and those behind each result that is remembered.
        self.lemmas: list[str] = []
        self._lemmas_of: dict[tuple[Any, ...], set[str]] = {}

    def translate(self, term: Term, environment: Environment) -> Poly:
        """The normal form of a term. That of a condition is 0 or 1."""
        return self._normalizer.translate(self, term, environment)

    def build(self, kind: type[Atom], *args: Poly, bound: Indices = ()) -> Poly:
        """The normal form of an atom that has only these parts."""
        return self._normalizer.build(self, kind, bound, args)

    def total(self, indices: Iterable[Index], body: Poly) -> Poly:
        return self._normalizer.build(self, Sum, tuple(indices), (body,))

    def rebuild(self, atom: Atom, bound: Indices, args: tuple[Poly, ...]) -> Poly:
        """The normal form of the atom with other bound indices and arguments."""
        return self._normalizer.rebuild(self, atom, bound, args)

    def power(self, base: Poly, exponent: Number) -> Poly:
        return base if exponent == 1 else self._normalizer.power(self, base, exponent)

    def sign_of_atom(self, atom: Atom) -> int:
        """What the atom's own kind says of its sign."""
        return self._normalizer.sign_of_atom(self, atom)

    def spend(self, work: int = 1) -> None:
        self.attempt.budget.spend(work)

    def forget(self) -> None:
        self.memo.clear()
        self._lemmas_of.clear()
        self.forget_signs()

    def forget_signs(self) -> None:
        self.signs.clear()
        self.bounds.clear()

    def use(self, source: str | None) -> None:
        self.attempt.used[source] = None

    def rests_on(self, lemma: str) -> None:
        """Notes that a rule has fired which the checker lacks. `certify.lemmas` has the names."""
        self.lemmas.append(lemma)

    def taken_lemmas(self, start: int = 0) -> list[str]:
        """Takes back those from that place on, such as the lemmas of a try that has failed."""
        taken, self.lemmas[start:] = self.lemmas[start:], []
        return taken

    def remember(self, key: tuple[Any, ...], result: Result, start: int) -> Result:
        """With the lemmas from that place on, which fire again when it is recalled."""
        self.memo[key] = result
        if len(self.lemmas) > start:
            self._lemmas_of[key] = set(self.taken_lemmas(start))
            self.lemmas += self._lemmas_of[key]
        return result

    def recalled(self, key: tuple[Any, ...]) -> Any:
        """`MISSING` if nothing is remembered."""
        if self._lemmas_of:
            self.lemmas += self._lemmas_of.get(key, ())
        return self.memo.get(key, MISSING)

    def index(self, low: Poly, high: Poly, *avoid: Poly | Atom, real: bool = False) -> Index:
        """An index that is free in none of `avoid`. Few names are used, so that results are shared."""
        taken = {index.name for part in (low, high, *avoid) for index in part.free}
        place = next(place for place in range(len(taken) + 1) if (0, place) not in taken)
        return self.atoms.index((0, place), low, high, real=real)

    def bound(self, axes: tuple[Axis, ...], environment: Environment) -> tuple[Indices, Environment]:
        """Fresh indices for the axes, and the environment within them."""
        indices: list[Index] = []
        inner = dict(environment)
        for axis in axes:
            ends = self.translate(axis.low, inner), self.translate(axis.high, inner)
            indices.append(self.index(*ends, *environment.values(), *indices))
            inner[axis.var] = indices[-1].poly
        return tuple(indices), inner

    def rename(self, indices: Indices, names: Iterable[tuple[int, int]], outer: Binding) -> dict[Index, Poly]:
        """`outer`, with new names for the indices. Their ranges may mention each other."""
        binding = dict(outer)
        for index, name in sorted(zip(indices, names, strict=True), key=lambda pair: len(pair[0].free)):
            ends = (
                [self.substitute(end, binding) for end in index.args] if len(index.free) > 1 else index.args
            )
            binding[index] = self.atoms.index(name, *ends, real=index.is_real).poly
        return binding

    def opened(
        self, atom: Atom, *avoid: Poly | Atom, outer: Binding = _NO_BINDING
    ) -> tuple[Indices, tuple[Poly, ...]]:
        """A binder's indices, free in none of `avoid`, and its arguments with `outer` substituted."""
        taken = {index.name for part in (atom, *avoid, *outer.values()) for index in part.free}
        names = [index.name for index in atom.bound]
        if not taken.isdisjoint(names):
            unused = [(0, place) for place in range(len(taken) + len(names)) if (0, place) not in taken]
            names = unused[: len(names)]
        binding = {k: v for k, v in self.rename(atom.bound, names, outer).items() if v != k.poly}
        bound = tuple(binding.get(index, index.poly).as_index() for index in atom.bound)
        return bound, tuple(self.substitute(arg, binding) for arg in atom.args)

    def canonical_names(self, indices: Indices, *args: Poly) -> dict[Index, Poly]:
        """Names by position, and by how deep the binders inside go: equal terms get equal names."""
        parts = [*indices, *(atom for arg in args for atom in arg.atoms)]
        taken = {index.name[0] for part in parts for index in part.free.difference(indices)}
        level = 1 + max(part.height for part in parts)
        while level in taken:
            level += 1
        return self.rename(indices, ((level, place) for place in range(len(indices))), {})

    def bind(self, kind: type[AnyAtom], indices: Indices, *args: Poly) -> AnyAtom:
        """The atom that binds the indices, under their canonical names; no rule is applied."""
        names = self.canonical_names(indices, *args) if indices else {}
        bound = tuple(names[index].as_index() for index in indices)
        return self.atoms.make(kind, *(self.substitute(arg, names) for arg in args), bound=bound)

    def combine(self, poly: Poly, change: Callable[[Atom], Poly]) -> Poly:
        """The polynomial with each top-level atom replaced."""
        if (atom := poly.atom) is not None:
            return change(atom)
        images = {atom: image for atom in poly.atoms if (image := change(atom)).terms != atom.poly.terms}
        if not images:
            return poly
        self.spend(len(poly.terms))
        return add(
            term([factor for factor in monomial if factor[0] not in images], weight)
            * product([self.power(images[atom], power) for atom, power in monomial if atom in images])
            for monomial, weight in poly.terms.items()
        )

    def substitute(self, poly: Poly, binding: Binding) -> Poly:
        """Replace indices, by values at which the polynomial is defined."""
        if poly.free.isdisjoint(binding):
            return poly
        if atom := poly.atom:
            return self._substitute(atom, binding)
        return self.combine(poly, lambda atom: self._substitute(atom, binding))

    def _substitute(self, atom: Atom, binding: Binding) -> Poly:
        if isinstance(atom, Index) and atom in binding:
            return binding[atom]
        if atom.free.isdisjoint(binding):
            return atom.poly
        own = {index: binding[index] for index in in_order(atom.free) if index in binding}
        key = (atom, *own.items())
        result: Poly = self.recalled(key)
        if result is MISSING:
            start = len(self.lemmas)
            if atom.bound:
                result = self.rebuild(atom, *self.opened(atom, outer=own))
            else:
                result = self._mapped(atom, lambda arg: self.substitute(arg, own))
            self.remember(key, result, start)
        return result

    def rewrite(self, poly: Poly, replace: Callable[[Atom], Poly | None] = lambda atom: None) -> Poly:
        """Rebuild at every depth by what is known now, but replace each atom for which there is a value."""
        done: dict[Atom, Poly] = {}

        def change(atom: Atom) -> Poly:
            if atom not in done:
                result = replace(atom)
                done[atom] = self._mapped(atom, visit) if result is None else result
            return done[atom]

        def visit(part: Poly) -> Poly:
            return self.combine(part, change)

        return visit(poly)

    def _mapped(self, atom: Atom, change: Callable[[Poly], Poly]) -> Poly:
        if isinstance(atom, When) and not (guard := change(atom.guard)):
            return guard  # Its other argument may have no value there.
        bound = tuple(change(index.poly).as_index() for index in atom.bound)
        return self.rebuild(atom, bound, tuple(map(change, atom.args)))


Parameters = ParamSpec("Parameters")


def memoised(
    function: Callable[Concatenate[Case, Parameters], Result],
) -> Callable[Concatenate[Case, Parameters], Result]:
    """Remember results until the case learns something. Arguments are positional."""

    @wraps(function)
    def remembering(case: Case, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        key = (function, *args, *kwargs.items())
        result: Result = case.recalled(key)
        if result is MISSING:
            case.spend()
            start = len(case.lemmas)
            result = case.remember(key, function(case, *args, **kwargs), start)
        return result

    return remembering
