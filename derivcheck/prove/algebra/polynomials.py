"""The normal form: Laurent polynomials over interned atoms.

Multiplying monomials cancels `x * x^-1`, which is sound by the prover's one invariant: every atom, at the
power it is raised to, is defined wherever its indices are within their ranges. See `facts.guards.under`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

Number = int | Fraction
Monomial = tuple[tuple["Atom", Number], ...]
Indices = tuple["Index", ...]
AnyAtom = TypeVar("AnyAtom", bound="Atom")
_SERIAL = attrgetter("serial")


class GiveUp(Exception):
    """No proof this way. The message says why."""


class OutOfWork(Exception):
    """The budget of one attempt is spent."""


@dataclass
class Budget:
    work: int

    def spend(self, work: int = 1) -> None:
        self.work -= work
        if self.work < 0:
            raise OutOfWork


class Atom:
    """Anything that is not a sum or product of others. `atoms` has a subclass for each kind.

    `head`, `bound` and `args` are all of its parts, for code that treats every kind alike. The `bound`
    indices are bound in `args`. Each subclass gives its own parts names and types.
    """

    # Whether it is 0 or 1, and so equal to its powers.
    is_guard: ClassVar[bool] = False

    def __init__(
        self, head: Hashable, bound: Indices, args: tuple[Poly, ...], serial: int, budget: Budget
    ) -> None:
        self.head, self.bound, self.args, self.serial, self.budget = head, bound, args, serial, budget
        free, height, depth = {self} if isinstance(self, Index) else set(), 0, 0
        parts: tuple[Atom, ...] = bound
        for arg in args:
            parts += arg.atoms
        for atom in parts:
            free |= atom.free
            height = atom.height if atom.height > height else height
            depth = atom.depth if atom.depth > depth else depth
        self.free: frozenset[Index] = frozenset(free.difference(bound))
        # How deep binders go in it, and how deep atoms do.
        self.height: int = height + bool(bound)
        self.depth: int = depth + 1
        # This power of the atom is that polynomial.
        self.cycle: tuple[int, Poly] | None = None
        self.is_integer = False
        self.poly = _Bare(self)
        self.cache: dict[Any, Any] = {}
        self.name_parts()

    def name_parts(self) -> None:
        """Set the fields of its kind."""

    def is_excluded_by(self, factors: Iterable[Atom]) -> bool:
        """For a guard: whether it is 0 wherever one of these is 1."""
        return False

    @property
    def title(self) -> str:
        """What tells it from others of its kind that have the same arguments."""
        return str(self.head)

    def __repr__(self) -> str:
        parts = [self.title] * (self.head is not None) + [repr(part) for part in (*self.bound, *self.args)]
        return f"{type(self).__name__}({', '.join(parts)})"


class Index(Atom):
    """A variable that carries its range, so what is known of it needs no context.

    `name` is a level of nesting and a place within that level. A real one stays strictly inside its ends.
    """

    head: tuple[tuple[int, int], bool]

    def name_parts(self) -> None:
        (self.name, self.is_real), (self.low, self.high) = self.head, self.args
        self.is_integer = not self.is_real

    def __repr__(self) -> str:
        return "k{}_{}".format(*self.name)


class Poly:
    """Immutable. A monomial lists its atoms in the order in which they were made."""

    __slots__ = ("_atoms", "_free", "_hash", "terms")

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms
        self._atoms: tuple[Atom, ...] | None = None
        self._free: frozenset[Index] | None = None
        self._hash: int | None = None

    @property
    def atoms(self) -> tuple[Atom, ...]:
        """Those that stand at the top level."""
        if self._atoms is None:
            powers: dict[Atom, Number] = {}
            for monomial in self.terms:
                powers.update(monomial)
            self._atoms = tuple(powers)
        return self._atoms

    @property
    def free(self) -> frozenset[Index]:
        if self._free is None:
            self._free = frozenset().union(*[atom.free for atom in self.atoms])
        return self._free

    @property
    def value(self) -> Number | None:
        """The number that this is, if it is one."""
        return None if self.atoms else self.offset

    @property
    def offset(self) -> Number:
        return self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom that this is, if it is one."""
        if len(self.terms) == 1:
            ((monomial, weight),) = self.terms.items()
            if len(monomial) == 1 and weight == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @property
    def index(self) -> Index | None:
        """The index that this is, if it is one."""
        return atom if isinstance(atom := self.atom, Index) else None

    def as_index(self) -> Index:
        """For a polynomial that is known to be an index, as one is after a substitution in its range."""
        index = self.atoms[0]
        assert isinstance(index, Index)
        return index

    def slope(self, atom: Atom) -> tuple[Poly, Poly] | None:
        """`(a, b)` where this is `a * atom + b`, and the atom is at the top level of neither."""
        scaled: dict[Monomial, Number] = {}
        rest: dict[Monomial, Number] = {}
        for monomial, weight in self.terms.items():
            others = tuple(factor for factor in monomial if factor[0] is not atom)
            if len(others) == len(monomial):
                rest[monomial] = weight
            elif (atom, 1) in monomial:
                scaled[others] = weight
            else:
                return None
        return Poly(scaled), Poly(rest)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Number) -> Poly:
        if isinstance(other, Poly):
            return add((self, other))
        return add((self, constant(other))) if other else self

    def __sub__(self, other: Poly | Number) -> Poly:
        return self + -other

    def __neg__(self) -> Poly:
        return Poly({monomial: -weight for monomial, weight in self.terms.items()})

    def __mul__(self, other: Poly | Number) -> Poly:
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly({m: plain(weight * other) for m, weight in self.terms.items()} if other else {})
        if self is ONE or other is ONE:
            return other if self is ONE else self
        if not other.atoms:
            return self * other.offset
        if not self.atoms:
            return other * self.offset
        self.atoms[0].budget.spend(len(self.terms) * len(other.terms) // 2)
        return add([term(m + n, a * b) for m, a in self.terms.items() for n, b in other.terms.items()])

    def __pow__(self, exponent: int) -> Poly:
        if exponent < 2:
            return self if exponent else ONE
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __repr__(self) -> str:
        parts = ("*".join([str(w), *(f"{a}^{e}" for a, e in m)]) for m, w in self.terms.items())
        return " + ".join(parts).replace("^1*", "*") or "0"


class _Bare(Poly):
    """An atom by itself, as every subscript is. It has all the answers ready."""

    __slots__ = ("atom", "atoms", "free")

    def __init__(self, atom: Atom) -> None:
        super().__init__({((atom, 1),): 1})
        self.atom, self.atoms, self.free = atom, (atom,), atom.free  # type: ignore[misc]


def plain(number: Number) -> Number:
    """Integers are much faster as `int`."""
    return number.numerator if number.denominator == 1 else number


# Shared, so that their hashes and atoms are worked out once.
_SMALL = {value: Poly({(): value} if value else {}) for value in range(-4, 5)}


def constant(value: Number) -> Poly:
    if value.denominator > 1:
        return Poly({(): value})
    integer = value.numerator
    return _SMALL[integer] if integer in _SMALL else Poly({(): integer})


NOTHING, ONE = constant(0), constant(1)


def add(parts: Iterable[Poly]) -> Poly:
    summands = list(parts)
    if len(summands) == 1:
        return summands[0]
    terms: dict[Monomial, Number] = {}
    for part in summands:
        for monomial, weight in part.terms.items():
            if monomial not in terms:
                terms[monomial] = weight
            elif weight := weight + terms[monomial]:
                terms[monomial] = plain(weight)
            else:
                del terms[monomial]
    return Poly(terms)


def product(parts: Iterable[Poly]) -> Poly:
    """A run of single terms is multiplied at once."""
    result, run = ONE, []
    for part in parts:
        if len(part.terms) == 1:
            run.append(part)
        else:
            result, run = result * _joined(run) * part, []
    return result * _joined(run)


def _joined(singles: list[Poly]) -> Poly:
    if len(singles) < 2:
        return singles[0] if singles else ONE
    factors: Monomial = ()
    scale: Number = 1
    for single in singles:
        ((monomial, weight),) = single.terms.items()
        factors, scale = factors + monomial, scale * weight
    return term(factors, scale)


def term(factors: Iterable[tuple[Atom, Number]], weight: Number = 1) -> Poly:
    """The product of powers of atoms, given in any order."""
    powers: dict[Atom, Number] = {}
    for atom, exponent in factors:
        powers[atom] = powers[atom] + exponent if atom in powers else exponent
    monomial, extra = [], []
    for atom in in_order(powers) if len(powers) > 1 else powers:
        exponent = powers[atom]
        if atom.is_guard:
            exponent = int(exponent > 0)
            if atom.is_excluded_by(powers):
                return NOTHING
        elif atom.cycle:
            length, power = atom.cycle
            if exponent >= length or (exponent < 0 and not power.atoms):
                times, exponent = divmod(exponent, length)
                extra.append(power**times if power.atoms else constant(Fraction(power.offset) ** times))
        if exponent:
            monomial.append((atom, exponent if type(exponent) is int else plain(exponent)))
    result = Poly({tuple(monomial): weight if type(weight) is int else plain(weight)})
    return result * product(extra) if extra else result


def in_order(atoms: Iterable[AnyAtom]) -> list[AnyAtom]:
    return sorted(atoms, key=_SERIAL)


def partition(monomial: Monomial, test: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    """The factors that pass the test, and the others."""
    passed: list[tuple[Atom, Number]] = []
    failed: list[tuple[Atom, Number]] = []
    for factor in monomial:
        (passed if test(factor[0]) else failed).append(factor)
    return tuple(passed), tuple(failed)


def in_and_out(monomial: Monomial, *indices: Index) -> tuple[Monomial, Monomial]:
    """The factors that mention any of the indices, and the others."""
    return partition(monomial, lambda atom: not atom.free.isdisjoint(indices))


def without(monomial: Monomial, *atoms: Atom) -> Poly:
    return term(factor for factor in monomial if factor[0] not in atoms)


def size_of(number: Number) -> Number:
    return -number if number < 0 else number


def by_dependence(poly: Poly, *indices: Index) -> dict[Monomial, Poly]:
    """The monomials in the indices, with their coefficients."""
    parts: dict[Monomial, Poly] = {}
    for monomial, weight in poly.terms.items():
        own, scalar = in_and_out(monomial, *indices)
        parts[own] = parts.get(own, NOTHING) + term(scalar, weight)
    return parts


def is_natural(exponent: Number) -> bool:
    return exponent > 0 and exponent.denominator == 1


def has_integer_monomials(poly: Poly) -> bool:
    for monomial in poly.terms:
        for atom, power in monomial:
            if not atom.is_integer or power.denominator > 1 or power < 0:
                return False
    return True


def is_integer(poly: Poly) -> bool:
    return has_integer_monomials(poly) and all(weight.denominator == 1 for weight in poly.terms.values())


def deep_atoms(*polys: Poly) -> Iterator[Atom]:
    """Each atom at any depth, once, outermost first."""
    seen = {atom: None for poly in polys for atom in poly.atoms}
    pending = list(seen)
    for atom in pending:
        yield atom
        for inner in (*atom.bound, *(inner for arg in atom.args for inner in arg.atoms)):
            if inner not in seen:
                seen[inner] = None
                pending.append(inner)
