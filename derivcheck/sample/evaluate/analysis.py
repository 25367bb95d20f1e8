"""What can be told about a claim before any number is chosen.

For `sum(a[k], k=1..784) = 3`: its constants, that the sum depends on `a`, and a small size to try for 784.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from derivcheck import terms as t
from derivcheck.sample.numbers.primitives import PRIMITIVES
from derivcheck.terms.claims import Claim
from derivcheck.terms.limits import constant
from derivcheck.terms.primitives import is_kinked

RANDOM = 1  # the bit of every term that varies with the outcome
LARGEST_SMALL_SIZE = 8
NONNEGATIVE = ("positive", "nonnegative", "probability", "binary", "onehot", "simplex")
DISCRETE = ("integer", "binary", "onehot")


@lru_cache(maxsize=64)
def constants_in(term: t.Term) -> list[Fraction]:
    """As written, and as they come out: `3*3` is 9."""
    return [abs(value) for part in t.subterms(term) if (value := constant(part)) is not None]


@lru_cache(maxsize=64)
def is_smooth(term: t.Term) -> bool:
    """Whether it has no branches."""
    return not any(isinstance(part, t.Compare) or is_kinked(part) for part in t.subterms(term))


class Dependence:
    """The symbols that a term depends on, one bit each: a perturbation recomputes only what it reaches."""

    def __init__(self) -> None:
        self.bits: dict[t.Symbol, int] = {}
        self._symbols: dict[t.Symbol, int] = {}
        self.masks: dict[t.Term, int] = {}

    def learn(self, *terms: t.Term) -> None:
        named = (term for term in t.walk(*terms) if isinstance(term, t.NAMING))
        unknown = [term for term in named if term.symbol not in self.bits]
        self.add([symbol for symbol in t.symbols_of(*unknown) if symbol not in self.bits])

    def add(self, symbols: list[t.Symbol]) -> None:
        """`symbols` holds all that they themselves depend on, but for what is known already."""
        new = [symbol for symbol in reversed(symbols) if symbol not in self.bits]
        if not new:
            return
        for symbol in new:
            self.bits[symbol] = 2 << len(self.bits)
            self._symbols[symbol] = self.bits[symbol] | (RANDOM if symbol.distribution else 0)
        changed = True
        while changed:  # definitions may be recursive
            changed, masks = False, dict[t.Term, int]()
            for symbol in new:
                before = self._symbols[symbol]
                for part in t.parts_of(symbol):
                    self._symbols[symbol] |= self.mask(part, masks)
                changed |= self._symbols[symbol] != before
        self.masks.update(masks)

    def mask(self, term: t.Term, known: dict[t.Term, int]) -> int:
        mask = known.get(term)
        if mask is None:
            mask = self._symbols[term.symbol] if isinstance(term, t.NAMING) else 0
            for child in term.children:
                mask |= self.mask(child, known)
            mask = known[term] = mask & ~RANDOM if isinstance(term, t.Expect) else mask
        return mask


class Analysis:
    def __init__(self, claim: Claim, dependence: Dependence | None = None) -> None:
        self.claim = claim
        self.symbols, self.terms = claim.symbols, claim.subterms
        self.dependence = dependence or Dependence()
        self.dependence.add(self.symbols)
        self.constants = tuple(
            sorted({abs(term.value) for term in (t.ZERO, *self.terms) if isinstance(term, t.Num)})
        )
        self._never_negative: dict[t.Term, bool] = {}
        self.integer_scalars = [
            t.Ref(symbol, (), ())
            for symbol in self.symbols
            if symbol.domain == "integer"
            and not (symbol.params or symbol.axes or symbol.clauses or symbol.distribution)
        ]

    def mask(self, term: t.Term) -> int:
        return self.dependence.mask(term, self.dependence.masks)

    @cached_property
    def _continuous(self) -> int:
        declared = (symbol for symbol in self.symbols if not symbol.clauses)
        return sum(self.dependence.bits[s] for s in declared if s.domain not in DISCRETE or s.distribution)

    def is_discrete(self, term: t.Term) -> bool:
        return not self.mask(term) & self._continuous

    def never_negative(self, term: t.Term) -> bool:
        """By its form alone."""
        if term not in self._never_negative:
            self._never_negative[term] = False  # for a definition that leads back to itself
            self._never_negative[term] = self._looks_nonnegative(term)
        return self._never_negative[term]

    def _looks_nonnegative(self, term: t.Term) -> bool:
        match term:
            case t.Num(value):
                return value >= 0
            case t.Ref(symbol) if symbol.clauses:
                return all(self.never_negative(clause.value.body) for clause in symbol.clauses)
            case t.Ref(symbol):
                return symbol.domain in NONNEGATIVE or bool(symbol.low and self.never_negative(symbol.low))
            case t.Pow(base, exponent):
                return (isinstance(exponent, t.Num) and exponent.value % 2 != 1) or self.never_negative(base)
            case t.Mul((left, right)) if left is right:
                return True
            case t.Add(parts) | t.Mul(parts):
                return all(map(self.never_negative, parts))
            case t.Extreme(op, left, right):
                return (any if op == "max" else all)(map(self.never_negative, (left, right)))
            case t.If(_, then, otherwise):
                return self.never_negative(then) and self.never_negative(otherwise)
            case (
                t.Entry(t.Array(_, body)) | t.Reduce("sum" | "prod" | "max" | "min", _, body) | t.Expect(body)
            ):
                return self.never_negative(body)
        return isinstance(term, t.Constant) or (
            isinstance(term, t.Apply) and PRIMITIVES[term.function].nonnegative
        )

    @cached_property
    def assumes_equation(self) -> bool:
        """One that ties real values to each other."""
        parts = t.walk(*(assumption.condition for assumption in self.claim.assumptions))
        return any(isinstance(p, t.Compare) and p.op == "=" and not self.is_discrete(p) for p in parts)

    @cached_property
    def digits(self) -> int:
        """The bits in the longest written number: a slip may be that small."""
        return max((max(c.numerator, c.denominator).bit_length() for c in self.constants), default=0)

    @cached_property
    def infinite(self) -> bool:
        return t.Constant("inf") in self.terms

    @cached_property
    def written_sizes(self) -> list[int]:
        ends = [term.high for term in self.terms if isinstance(term, t.Axis)]
        ends += [symbol.high for symbol in self.symbols if symbol.high]
        return sorted({int(end.value) for end in ends if isinstance(end, t.Num)})

    @cached_property
    def small_sizes(self) -> dict[t.Term, int]:
        """Small sizes, in the same order, for the big written ones. Neighbours stay neighbours."""
        big = [size for size in self.written_sizes if size > LARGEST_SMALL_SIZE]
        small = max([1, *(size for size in self.written_sizes if size <= LARGEST_SMALL_SIZE)])
        result: dict[t.Term, int] = {}
        for before, size in pairwise([0, *big]):
            small += 2 if size - before == 2 else 1
            result[t.number(size)] = small
        return result

    @cached_property
    def exchangeable(self) -> bool:
        """Whether bound indices only pick entries and are told apart: like entries then give like terms."""
        return all(_treats_alike(term) for term in self.terms)

    @cached_property
    def cuts(self) -> set[int]:
        """Where a new run of like indices starts: at the ends of each range, and around each index named."""
        cuts: set[int] = set()
        for term in self.terms:
            starts, stops = (
                ([term.low], [term.high]) if isinstance(term, t.Axis) else [[*_subscripts(term)]] * 2
            )
            cuts.update(int(index.value) for index in starts if isinstance(index, t.Num))
            cuts.update(int(index.value) + 1 for index in stops if isinstance(index, t.Num))
        return cuts


def _subscripts(term: t.Term) -> Iterator[t.Term]:
    match term:
        case t.Ref(_, params, indices):
            yield from (*params, *indices)
        case t.Entry(_, indices):
            yield from indices
        case t.Call(_, params, _, indices, slots):
            yield from (*params, *indices, *(index for _, entry in slots for index in entry))
        case t.Inverse(_, row, column):
            yield from (row, column)
        case t.Compare("=" | "!=", left, right) if isinstance(left, t.Var) or isinstance(right, t.Var):
            yield from (left, right)


def _is_simple(index: t.Term) -> bool:
    if isinstance(index, t.Ref):
        return index.symbol.domain == "integer" and not index.symbol.clauses
    return isinstance(index, t.Var) or (isinstance(index, t.Num) and index.value >= 0)


def _treats_alike(term: t.Term) -> bool:
    if isinstance(term, t.Axis):
        return all(_is_simple(end) and not isinstance(end, t.Var) for end in (term.low, term.high))
    subscripts = list(_subscripts(term))
    in_the_open = any(isinstance(child, t.Var) and child not in subscripts for child in term.children)
    return all(map(_is_simple, subscripts)) and not in_the_open and not isinstance(term, t.Chain)
