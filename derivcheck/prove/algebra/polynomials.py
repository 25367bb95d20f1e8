"""The normal form: Laurent polynomials over interned atoms.

Multiplying monomials cancels `x * x^-1`, which is sound by the prover's one invariant: every atom, at the
power it is raised to, is defined wherever its indices are within their ranges. See `guards.under`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any

Number = int | Fraction
Monomial = tuple[tuple["Atom", Number], ...]
# Atoms that are 0 or 1: an integer is 0, or at least 0; a real number is 0, or above 0.
GUARDS = frozenset({"delta", "step", "zero", "positive"})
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
    """Anything that is not a sum or product. `bound` indices are bound in `args`.

    An index has its range as `args`, so what is known of it needs no context.
    """

    __slots__ = (
        "args",
        "bound",
        "budget",
        "cache",
        "cycle",
        "depth",
        "free",
        "head",
        "height",
        "kind",
        "poly",
        "serial",
    )

    def __init__(
        self,
        kind: str,
        head: Any,
        bound: tuple[Atom, ...],
        args: tuple[Poly, ...],
        serial: int,
        budget: Budget,
    ):
        self.budget = budget
        self.kind, self.head, self.bound, self.args, self.serial = kind, head, bound, args, serial
        free, height, depth, parts = {self} if kind == "index" else set(), 0, 0, bound
        for arg in args:
            parts += arg.atoms
        for atom in parts:
            free |= atom.free
            height = atom.height if atom.height > height else height
            depth = atom.depth if atom.depth > depth else depth
        self.free: frozenset[Atom] = frozenset(free.difference(bound))
        self.height: int = height + bool(bound)
        self.depth: int = depth + 1
        # This power of the atom is that polynomial.
        self.cycle: tuple[int, Poly] | None = (1, args[0]) if kind == "group" else None
        self.poly = _Bare(self)
        self.cache: dict[Any, Any] = {}

    def __repr__(self) -> str:
        if self.kind == "index":
            return "k" + "_".join(map(str, self.head[:2]))
        head = "" if self.head is None else getattr(self.head, "name", self.head)
        return f"{self.kind}:{head}{list(self.bound) or ''}({', '.join(map(repr, self.args))})"


class Poly:
    """Immutable. A monomial lists its atoms in the order in which they were made."""

    __slots__ = ("_atoms", "_free", "_hash", "terms")

    def __init__(self, terms: dict[Monomial, Number]) -> None:
        self.terms = terms
        self._atoms: tuple[Atom, ...] | None = None
        self._free: frozenset[Atom] | None = None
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
    def free(self) -> frozenset[Atom]:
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
        atoms = self.atoms
        return atoms[0] if len(atoms) == 1 and self.terms == atoms[0].poly.terms else None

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
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Number) -> Poly:
        return add((self, other if isinstance(other, Poly) else constant(other)))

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


def constant(value: Number) -> Poly:
    return Poly({(): plain(value)} if value else {})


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
        if atom.kind in GUARDS:
            exponent = int(exponent > 0)
            if atom.kind == "zero" and any(a.kind == "positive" and a.args == atom.args for a in powers):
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


def in_order(atoms: Iterable[Atom]) -> list[Atom]:
    return sorted(atoms, key=_SERIAL)


def partition(monomial: Monomial, test: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    """The factors that pass the test, and the others."""
    passed: list[tuple[Atom, Number]] = []
    failed: list[tuple[Atom, Number]] = []
    for factor in monomial:
        (passed if test(factor[0]) else failed).append(factor)
    return tuple(passed), tuple(failed)


def in_and_out(monomial: Monomial, *indices: Atom) -> tuple[Monomial, Monomial]:
    """The factors that mention any of the indices, and the others."""
    return partition(monomial, lambda atom: not atom.free.isdisjoint(indices))


def without(monomial: Monomial, *atoms: Atom) -> Poly:
    return term(factor for factor in monomial if factor[0] not in atoms)


def size_of(number: Number) -> Number:
    return -number if number < 0 else number


def by_dependence(poly: Poly, *indices: Atom) -> dict[Monomial, Poly]:
    """The monomials in the indices, with their coefficients."""
    parts: dict[Monomial, Poly] = {}
    for monomial, weight in poly.terms.items():
        own, scalar = in_and_out(monomial, *indices)
        parts[own] = parts.get(own, NOTHING) + term(scalar, weight)
    return parts


def is_natural(exponent: Number) -> bool:
    return exponent > 0 and exponent.denominator == 1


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
