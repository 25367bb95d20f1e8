"""Random variables and their means.

Variables draw on sources of chance, and those that are assumed independent never share one. A source is a
finite set of atoms with arbitrary weights, a standard normal and a uniform draw. Every variable that shares a
source depends on its atom, so that they are dependent in no special way, yet each keeps its distribution.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import inf, prod

from derivcheck.model import terms as t
from derivcheck.sample.balls import from_fraction, sign
from derivcheck.sample.declared import Member
from derivcheck.sample.duals import Number, plain, subtract
from derivcheck.sample.elementary import HALF, exp, pi, reciprocal, sqrt
from derivcheck.sample.faults import Fault, NoValue
from derivcheck.sample.frames import Draw, Env, Frame
from derivcheck.sample.matrices import dot
from derivcheck.sample.points import POSITIVE, REAL, Coordinate, Indices, Span
from derivcheck.sample.quadrature import integral
from derivcheck.sample.survey import RANDOM, Survey
from derivcheck.sample.world import World

MAX_DEGREE = 24
CONTINUOUS = ("normal", "uniform")


class _Undrawn(Exception):
    """A mean must branch on `key`: over these weighted outcomes, or by the named standard distribution."""

    def __init__(self, key: Hashable, law: list[Number] | str) -> None:
        self.key, self.law = key, law


def _kind(symbol: t.Symbol) -> str:
    return symbol.distribution.name if symbol.distribution else ""


def _apart(survey: Survey, *symbols: t.Symbol) -> bool:
    """Whether two symbols, or the members of one family, are assumed independent."""
    groups = [independence.symbols for independence in survey.claim.independences]
    return symbols in groups or (len(symbols) > 1 and any(set(symbols) <= set(group) for group in groups))


def unreached(survey: Survey) -> bool:
    """Whether the claim allows joint distributions that sources cannot imitate."""
    random = [symbol for symbol in survey.symbols if symbol.distribution]
    groups = [set(i.symbols).intersection(random) for i in survey.claim.independences]
    chained = any(
        len(a) > 1 < len(b) and a & b and not (a <= b or b <= a) for a, b in combinations(groups, 2)
    )
    return chained or any(
        _kind(a) != _kind(b)
        and {_kind(a), _kind(b)} & set(CONTINUOUS)
        and not any(_kind(s) == "any" and s.domain == "real" for s in (a, b))
        and not _apart(survey, a, b)
        for a, b in combinations(random, 2)
    )


def _sharing(world: World, symbol: t.Symbol) -> list[t.Symbol]:
    """The symbols with this one's source."""
    colours = world.colours
    if not colours:
        random = [symbol for symbol in world.survey.symbols if symbol.distribution]
        for new in random:
            coordinate = Coordinate(new, (), ("source",))
            if world.style.tangled:
                world.point.values.setdefault(coordinate, 0)
            colour = world.choice(coordinate, 0, len(random) - 1)
            while any(colours[old] == colour and _apart(world.survey, new, old) for old in colours):
                colour += 1
            colours[new] = colour
    return [other for other in colours if colours[other] == colours.get(symbol)] or [symbol]


class _Source:
    def __init__(self, frame: Frame, member: Member) -> None:
        self.world, self.draw = frame.world, frame.draw
        self.symbols = _sharing(self.world, member.symbol)
        separate = _apart(self.world.survey, member.symbol)
        self.params = member.params if separate and member.params else (1,)
        self.lone = len(self.symbols) == 1 and not member.ranges and (separate or not member.params)

    def coordinate(self, *part: Hashable) -> Coordinate:
        return Coordinate(self.symbols[0], self.params, part)

    def outcome(self, key: Coordinate, law: Callable[[], list[Number] | str], span: Span) -> Number:
        """Outside every mean, it is one more coordinate of the point."""
        if self.draw is None:
            return self.world.number(key, span)
        if key not in self.draw.outcomes:
            raise _Undrawn(key, law())
        return self.draw.outcomes[key]

    def atoms(self) -> int:
        return self.world.choice(Coordinate(self.symbols[0], (), ("atoms",)), 2, inf)

    def weights(self) -> list[Number]:
        raw = [self.world.number(self.coordinate("weight", atom), POSITIVE) for atom in range(self.atoms())]
        share = reciprocal(sum(raw))
        return [weight * share for weight in raw]

    def atom(self) -> Number:
        return self.outcome(self.coordinate("atom"), self.weights, Span("integer", 0, self.atoms() - 1))

    def standard(self, kind: str, *component: int) -> Number:
        """Normal, or uniform between -1 and 1."""
        span = REAL if kind == "normal" else Span("real", -1, 1)
        return self.outcome(self.coordinate(kind, *component), lambda: kind, span)

    def flipped(self, member: Member, kind: str, indices: Indices, *component: int) -> Number:
        flip = 0 if self.lone else self.world.choice(member.coordinate("flip", self.atom(), indices), 0, 1)
        return self.standard(kind, *component) * (1 - 2 * flip)


def _require(holds: bool, member: Member) -> None:
    if not holds:
        raise NoValue([Fault(f"{member.symbol.name} has no such distribution", frozenset())])


def _bernoulli(source: _Source, member: Member, indices: Indices, p: Number) -> Number:
    def law() -> list[Number]:
        chance = p
        if not source.lone:
            span = Span("probability")
            tilts = [
                member.world.number(member.coordinate("tilt", a, indices), span)
                for a in range(source.atoms())
            ]
            tilt = next(tilt for atom, tilt in enumerate(tilts) if atom == source.atom())
            chance = p + p * subtract(1, p) * subtract(tilt, dot(tilts, source.weights()))
        return [subtract(1, chance), chance]

    _require(sign(plain(p)) >= 0 and sign(plain(subtract(1, p))) >= 0, member)
    return source.outcome(member.coordinate("coin", indices), law, Span("integer", 0, 1))


def _cholesky(covariance: Callable[[int, int], Number], first: int, last: int) -> list[Number]:
    """One row of the factor."""
    rows: list[list[Number]] = []
    for i in range(first, last + 1):
        row: list[Number] = []
        for j, above in enumerate(rows):
            row.append(subtract(covariance(i, first + j), dot(row, above[:-1])) * reciprocal(above[-1]))
        rows.append([*row, sqrt(subtract(covariance(i, i), dot(row, row)))])
    return rows[-1]


def value(frame: Frame, member: Member, indices: Indices, inner: Env) -> Number:
    """One entry of a random variable. `inner` binds the family's own variables."""
    source, distribution = _Source(frame, member), member.symbol.distribution
    assert distribution
    frame.world.drawn[member.symbol, member.params] = None
    law = frame.draw.law if frame.draw else frame.root

    def parameter(position: int, *at: int) -> Number:
        array = distribution.args[position]
        return law.value(array.body, {**inner, **{a.var: i for a, i in zip(array.axes, at, strict=False)}})

    if distribution.name == "any":
        result = replace(member, outcome=("at", source.atom())).entry(indices)
        for kind in CONTINUOUS if member.symbol.domain == "real" else ():
            if any(_kind(other) == kind for other in source.symbols):
                result = result + member.world.number(
                    member.coordinate(kind, indices), REAL
                ) * source.standard(kind)
        return result
    first = parameter(0, *indices)
    if distribution.name == "bernoulli":
        return _bernoulli(source, member, indices, first)
    if len(distribution.args[1].axes) > len(indices):
        row = _cholesky(lambda i, j: parameter(1, i, j), int(member.ranges[0][0]), indices[0])
        return first + dot(row, [source.flipped(member, "normal", (), *[k][:k]) for k in range(len(row))])
    second, draw = parameter(1, *indices), source.flipped(member, distribution.name, indices)
    if distribution.name == "normal":
        _require(sign(plain(second)) >= 0, member)
        return first + sqrt(second) * draw
    _require(sign(plain(subtract(second, first))) > 0, member)
    return (first + second + subtract(second, first) * draw) * HALF


def _degree(survey: Survey, root: t.Term) -> float:
    """Of a polynomial in the random variables; infinite for anything else."""
    opened: set[t.Symbol] = set()

    @cache
    def degree(term: t.Term) -> float:
        if isinstance(term, t.With) and degree(term.value):
            return inf
        if not survey.mask(term) & RANDOM:
            return 0
        match term:
            case t.Ref(symbol, params, indices) if not any(map(degree, params + indices)):
                if not symbol.clauses or symbol in opened:
                    return inf if symbol.clauses else int(_kind(symbol) != "bernoulli")
                opened.add(symbol)
                result = max(degree(clause.value) for clause in symbol.clauses)
                opened.remove(symbol)
                return result
            case t.Mul(factors):
                return sum(map(degree, factors))
            case t.Pow(base, t.Num(n)) if n.denominator == 1 and 0 < n <= MAX_DEGREE:
                return degree(base) * int(n)
            case t.Add() | t.Array() | t.Entry() | t.Diff() | t.With() | t.Reduce("sum"):
                return max(map(degree, term.children))
            case t.If(condition) if not degree(condition):
                return max(map(degree, term.children))
        return inf

    return degree(root)


@cache
def _exact_rule(kind: str, degree: int) -> list[tuple[int, Fraction]]:
    """Whole nodes with the weights that make the mean of any polynomial of this degree exact."""
    reach = max(degree // 2, 1)
    nodes, rule = range(-reach, reach + 1), []
    for node in nodes:
        lagrange = [Fraction(1)]
        for other in (other for other in nodes if other != node):
            lagrange = [
                (a - other * b) / (node - other) for a, b in zip([0, *lagrange], [*lagrange, 0], strict=True)
            ]
        moments = [
            prod(range(1, k, 2)) if kind == "normal" else Fraction(1, k + 1) for k in range(len(nodes))
        ]
        rule.append(
            (node, sum((c * m for c, m in zip(lagrange[::2], moments[::2], strict=True)), Fraction(0)))
        )
    return rule


def expectation(frame: Frame, term: t.Expect, env: Env) -> Number:
    """Branches on each draw as the body first asks for it, so only the chance that matters is summed over."""

    def mean(outcomes: dict[Hashable, Number]) -> Number:
        try:
            return frame.child(("draw", *outcomes.items()), Draw(outcomes, frame)).value(term.body, env)
        except _Undrawn as undrawn:
            key, law = undrawn.key, undrawn.law

        def given(outcome: Number) -> Number:
            return mean({**outcomes, key: outcome})

        if not isinstance(law, str):
            return sum(given(outcome) * weight for outcome, weight in enumerate(law) if weight)
        if (degree := _degree(frame.world.survey, term.body)) <= MAX_DEGREE:
            return sum(given(x) * from_fraction(weight) for x, weight in _exact_rule(law, int(degree)))
        if law == "uniform":
            return integral(frame, given, -1, 1) * HALF
        return integral(frame, lambda x: given(x) * exp(x * x * HALF * -1), None, None) * reciprocal(
            sqrt(pi() * 2)
        )

    return mean({})


def table(frame: Frame, symbol: t.Symbol, params: Indices, text: Callable[[Number], str]) -> str:
    """A random variable in words: its value on each atom of its source, and the atoms' probabilities."""
    inner: Env = {axis.var: index for axis, index in zip(symbol.params, params, strict=True)}
    member = Member(frame.world, symbol, params, tuple(frame.range(axis, inner) for axis in symbol.axes))
    source, kind = _Source(frame, member), _kind(symbol)
    name = source.symbols[0].name + (str(list(source.params)) if source.symbols[0].params else "")
    if kind != "any" and source.lone:
        return f"{kind}, independent of the others"
    every = list(product(*(range(int(low), int(high) + 1) for low, high in member.ranges)))
    draws = [other for other in CONTINUOUS if any(_kind(each) == other for each in source.symbols)]

    def on_atom(atom: int, indices: Indices) -> str:
        if kind == "bernoulli":
            return f"tilt {text(member.world.number(member.coordinate('tilt', atom, indices), Span('probability')))}"
        if kind != "any":
            return (
                f"{'+-'[member.world.choice(member.coordinate('flip', atom, indices), 0, 1)]}standard {kind}"
            )
        slopes = [(member.world.number(member.coordinate(draw, indices), REAL), draw) for draw in draws]
        fixed = text(replace(member, outcome=("at", atom)).entry(indices))
        return " + ".join([fixed, *(f"{text(slope)} * standard {draw}" for slope, draw in slopes if slope)])

    rows = [", ".join(on_atom(atom, indices) for indices in every) for atom in range(source.atoms())]
    values = ", ".join(f"[{row}]" if member.ranges else row for row in rows)
    chances = ", ".join(map(text, source.weights()))
    return f"{'' if kind == 'any' else kind + ' from '}{values} with probabilities {chances} (outcomes of {name})"
