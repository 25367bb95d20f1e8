"""Puts the author's names back: `exp(a[i]) * exp(a[j]) / S^2` becomes `y[i] * y[j]`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product

from derivcheck import terms as t
from derivcheck.derive.expansion import Unevaluated
from derivcheck.derive.products import Product, canonical, factored, multiplied
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import scalar, variables
from derivcheck.syntax.tree import Call, Name, Node, walk
from derivcheck.terms import Ref, Symbol, Term, Var
from derivcheck.text import InputError

MAX_BINDINGS = 100
MAX_ROUNDS = 8
# Built-ins that lowering writes out, of one number and of a whole array.
_OF_ENTRIES = ("sigmoid", "softplus", "relu", "log2", "log10", "factorial")
_OF_ARRAYS = ("softmax", "logsumexp", "mean", "norm", "gaussian", "Var", "Cov")


@dataclass(frozen=True)
class _Pattern:
    """`short` is `long`, for any values of the holes."""

    holes: tuple[Var, ...]
    short: Term
    long: Term


class Folder:
    """`written` gives the author's tree for each symbol that stands for one."""

    def __init__(self, scope: Scope, symbols: Iterable[Symbol], trees: Iterable[Node]) -> None:
        self.written: dict[Symbol, Node] = {}
        self._patterns = [
            _Pattern((*params, *places), Ref(symbol, params, places), clause.value.body)
            for symbol in symbols
            for clause in symbol.clauses
            if not symbol.hidden
            for params, places in [(variables(clause.params), variables(clause.value.axes))]
        ]
        calls = dict.fromkeys(node for tree in trees for node in walk(tree) if isinstance(node, Call))
        for name in dict.fromkeys(call.function.id for call in calls if isinstance(call.function, Name)):
            with suppress(InputError):
                self._patterns += _of_function(scope, name)
        for call in calls:
            with suppress(InputError):
                self._patterns += self._of_call(scope, call)
        self._patterns = [pattern for pattern in self._patterns if _is_compound(factored(pattern.long))]

    def _of_call(self, scope: Scope, call: Call) -> Iterator[_Pattern]:
        name = call.function.id if isinstance(call.function, Name) else ""
        if name in _OF_ARRAYS and scope.kind(name) == "builtin":
            value, symbol = scope.lower(call), Symbol(name)
            self.written[symbol] = call
            yield _Pattern(variables(value.axes), Ref(symbol, (), variables(value.axes)), value.body)
            if name == "logsumexp":
                yield from self._of_call(scope, Call(Name("softmax"), call.args))

    def folded(self, total: Product) -> Product:
        powers = {
            f.derivative if isinstance(f, Unevaluated) else f: power for f, power in total.powers.items()
        }
        # Roots of a product that have come to an integer power fall apart here.
        total = _logistic(replace(factored(replace(total, powers=powers).body), axes=total.axes))
        for _ in range(MAX_ROUNDS):
            before = total
            for pattern in self._patterns:
                total = _folded(total, pattern)
            if total is before:
                break
        inner = (Product(powers={self._within(factor): power}) for factor, power in total.powers.items())
        return replace(total, powers={}) * multiplied(inner)

    def _within(self, factor: Term) -> Term:
        """Brackets are folded too, so that those that are equal cancel."""
        if not isinstance(factor, t.Add):
            return factor
        return t.Add(tuple(self.folded(factored(part)).body for part in factor.terms))


def _of_function(scope: Scope, name: str) -> Iterator[_Pattern]:
    """For a function of one number that lowering writes out."""
    hole = Var("x")

    def pattern(name: str, long: Term) -> _Pattern:
        return _Pattern((hole,), t.Call(Symbol(name), (), (t.Array((), hole),), (), ()), long)

    built_in = scope.kind(name) == "builtin"
    if name in _OF_ENTRIES if built_in else scope.table.parameters(name):
        yield pattern(name, scope.lower(Call(Name(name), (Name("?"),)), {"?": scalar(hole)}).body)
    if built_in and name == "softplus" and scope.kind("sigmoid") == "builtin":
        yield pattern("sigmoid", _complement(t.Add((t.ONE, t.Apply("exp", hole)))))


def _is_compound(long: Product) -> bool:
    """Whether a name for it is more than another name's alias."""
    return bool(long.weight) and any(
        not isinstance(f, Ref) or p != 1 or len(long.powers) > 1 for f, p in long.powers.items()
    )


def _complement(denominator: Term) -> Term:
    return t.minus(t.ONE, t.Pow(denominator, t.MINUS_ONE))


def _logistic(total: Product) -> Product:
    """`u / (1 + u)` is `1 - s`, where `s = 1 / (1 + u)`."""
    for factor, power in total.powers.items():
        match factor:
            case t.Add((t.ONE, t.Apply("exp") as u) | (t.Apply("exp") as u, t.ONE)) if power <= -1:
                if total.powers.get(canonical(u), 0) >= 1:
                    return _logistic(
                        total * factored(t.Mul((_complement(factor), factor, t.Pow(u, t.MINUS_ONE))))
                    )
    return total


def _candidate_bindings(total: Product, pattern: _Pattern) -> Iterator[tuple[Term, ...]]:
    """What the holes might be: any argument for a function's, and any subscript for a name's."""
    parts = list(t.walk(*total.powers))
    if not isinstance(pattern.short, t.Call):
        parts = [place for part in parts if isinstance(part, Ref) for place in part.params + part.indices]
    free = frozenset[Var]().union(*(factor.free for factor in total.powers))
    usable = [part for part in dict.fromkeys(parts) if part.free <= free]
    return islice(product(usable, repeat=len(pattern.holes)), MAX_BINDINGS)


def _kind(factor: Term) -> object:
    return factor.symbol if isinstance(factor, Ref | t.Call) else getattr(factor, "function", type(factor))


def _folded(total: Product, pattern: _Pattern) -> Product:
    if not {*map(_kind, factored(pattern.long).powers)} <= {*map(_kind, total.powers)}:
        return total
    for filling in _candidate_bindings(total, pattern):
        values = dict(zip(pattern.holes, filling, strict=True))
        long = factored(t.substitute(pattern.long, values))
        if times := _multiplicity(total, long):
            total = total * long**-times * factored(t.substitute(pattern.short, values)) ** times
    return total


def _multiplicity(total: Product, part: Product) -> int:
    """How often the part goes into the total; below 0 if it divides it."""
    ratios = [total.powers.get(factor, Fraction(0)) / power for factor, power in part.powers.items()]
    if not ratios or not part.weight:
        return 0
    if min(ratios) >= 0 or all(power < 0 for power in part.powers.values()):
        return max(int(min(ratios)), 0)
    return min(int(max(ratios)), 0)
