"""Random variables and their means.

Variables draw on sources of randomness, and those that are assumed independent never share one. A source is a
finite set of atoms with arbitrary weights, a standard normal and a uniform draw. Every variable that shares a
source depends on its atom, so that they are dependent in no special way, yet each keeps its distribution.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import inf, prod
from typing import NamedTuple, TypeVar

from derivcheck import terms as t
from derivcheck.sample.evaluate import moments, normals
from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.declared import Member
from derivcheck.sample.evaluate.degrees import Degrees
from derivcheck.sample.evaluate.densities import Density, Tilted, lagrange
from derivcheck.sample.evaluate.frames import Draw, Frame
from derivcheck.sample.evaluate.points import POSITIVE, REAL, Coordinate, Indices, Span
from derivcheck.sample.evaluate.quadrature import integral
from derivcheck.sample.evaluate.world import Env, World
from derivcheck.sample.numbers.balls import from_fraction, sign
from derivcheck.sample.numbers.duals import Number, primal, subtract
from derivcheck.sample.numbers.elementary import exp, pi, power, reciprocal, sqrt
from derivcheck.sample.numbers.faults import Fault, Inconclusive, NoValue
from derivcheck.sample.numbers.matrices import dot
from derivcheck.terms.distributions import LAWS, operands

Result = TypeVar("Result")
ACROSS: dict[str, Sequence[int | Fraction]] = {
    "normal": (-(1 << 40), -1, Fraction(1, 3), 1 << 40),
    "uniform": (Fraction(1 - (1 << 20), 1 << 20), Fraction(1, 3), Fraction((1 << 20) - 1, 1 << 20)),
}
MAX_DEGREE = 24
SOURCE_WORK = 3
DEGREES = {"normal": 1, "uniform": 1, "any": 2}  # in the continuous draws of a source
CONTINUOUS = ("normal", "uniform")
_SHAPES = t.Var("a"), t.Var("b")


class Undrawn(Exception):
    """A mean must branch on `key`: over weighted outcomes, a standard distribution or a density."""

    def __init__(self, key: Coordinate, law: list[Number] | str | Tilted) -> None:
        self.key, self.law = key, law


def _kind(symbol: t.Symbol) -> str:
    return symbol.distribution.name if symbol.distribution else ""


def _independent(analysis: Analysis, *symbols: t.Symbol) -> bool:
    """Whether two symbols, or the members of one family, are assumed independent."""
    groups = [independence.symbols for independence in analysis.claim.independences]
    return symbols in groups or (len(symbols) > 1 and any(set(symbols) <= set(group) for group in groups))


def _arrangement(world: World, symbol: t.Symbol, what: str, most: int) -> int:
    """A choice that the assumptions leave open; 0 shares the most."""
    coordinate = Coordinate(symbol, (), (what,))
    if world.style.dependent:
        world.point.values.setdefault(coordinate, 0)
    return world.choice(coordinate, 0, most)


def _sharing(world: World, symbol: t.Symbol) -> list[t.Symbol]:
    """The symbols with this one's source."""
    sources = world.sources
    if not sources:
        random = [symbol for symbol in world.analysis.symbols if symbol.distribution]
        for new in random:
            source = _arrangement(world, new, "source", len(random) - 1)
            while any(sources[old] == source and _independent(world.analysis, new, old) for old in sources):
                source += 1
            sources[new] = source
    return [other for other in sources if sources[other] == sources.get(symbol)] or [symbol]


class _Layout(NamedTuple):
    """Who shares a source. It is `lone` if one named scalar or vector has it to itself."""

    symbols: list[t.Symbol]
    params: Indices
    continuous: list[str]
    lone: bool


def _layout(member: Member) -> _Layout:
    world, symbol = member.world, member.symbol
    symbols = _sharing(world, symbol)
    separate = _independent(world.analysis, symbol) or bool(
        member.params and _arrangement(world, symbol, "members apart", 1)
    )
    kinds = set(map(_kind, symbols))
    return _Layout(
        symbols,
        member.params if separate and member.params else (1,),
        [kind for kind in CONTINUOUS if kind in kinds],
        len(symbols) == 1 and (separate or not member.params),
    )


class _Source:
    def __init__(self, frame: Frame, member: Member) -> None:
        self.world, self.draw, self.root = frame.world, frame.draw, frame.root
        key, built = ("layout", member.symbol, member.params), self.world.built
        layout: _Layout = built.get(key) or built.setdefault(key, _layout(member))
        self.symbols, self.params, self.continuous, self.lone = layout

    def coordinate(self, *part: Hashable) -> Coordinate:
        return Coordinate(self.symbols[0], self.params, part)

    def outcome(self, key: Coordinate, law: Callable[[], list[Number] | str | Tilted], span: Span) -> Number:
        """Outside every mean, it is one more coordinate of the point."""
        if self.draw is None:
            return self.world.number(key, span)
        if key not in self.draw.outcomes:
            raise Undrawn(key, law())
        return self.draw.outcomes[key]

    def atoms(self) -> int:
        """A covariance of full rank takes more atoms than the vector has entries."""
        ranges = (self.root.range(symbol.axes[0], {}) for symbol in self.symbols if self.moments(symbol))
        more = sum(int(max(high - low, 0)) for low, high in ranges)
        return self.world.choice(Coordinate(self.symbols[0], (), ("atoms",)), 2, inf) + more

    def moments(self, symbol: t.Symbol) -> moments.Moments | None:
        if self.world.style.head or symbol.domain != "real":  # whitening keeps neither like entries nor signs
            return None
        return moments.assumed(symbol, self.world.analysis.claim.assumptions)

    def weights(self) -> list[Number]:
        key, built = self.coordinate("weights"), self.world.built
        if key not in built:
            self.world.ctx.spend(atoms := self.atoms())
            raw = [self.world.number(self.coordinate("weight", atom), POSITIVE) for atom in range(atoms)]
            share = reciprocal(self.world.ctx, sum(raw))
            built[key] = [weight * share for weight in raw]
        weights: list[Number] = built[key]
        return weights

    def atom(self) -> Number:
        return self.outcome(self.coordinate("atom"), self.weights, Span("integer", 0, self.atoms() - 1))

    def standard(self, kind: str, place: int = 0) -> Number:
        """Normal, or uniform between -1 and 1. A vector takes one at each place."""
        span = REAL if kind == "normal" else Span("real", -1, 1)
        return self.outcome(self.coordinate(kind, place), lambda: kind, span)


def _require(holds: bool, member: Member) -> None:
    if not holds:
        raise NoValue([Fault(f"{member.symbol.name} has no such distribution", frozenset())])


def _flip(member: Member, atom: Number) -> int:
    return member.world.choice(member.coordinate("flip", atom), 0, 1)


def _raw(member: Member, indices: Indices, atom: Number) -> Number:
    member.world.ctx.spend(2)
    return replace(member, outcome=("at", atom)).entry(indices)


def _on_atom(source: _Source, member: Member, indices: Indices, atom: Number) -> Number:
    given = source.moments(member.symbol)
    if not given or source.continuous:
        return _raw(member, indices, atom)
    key, built = member.coordinate("outcomes"), member.world.built
    if key not in built:
        weights, root = source.weights(), source.root
        member.world.ctx.afford(len(weights) ** 3)
        entries = list(member.every())
        raw = [[_raw(member, at, each) for each in range(len(weights))] for at in entries]

        def row(array: t.Array, *outer: int) -> list[Number]:
            variables = [axis.var for axis in array.axes]
            return root.each(array.body, [dict(zip(variables, outer + at, strict=True)) for at in entries])

        mean = row(given.mean) if given.mean else None
        spread = [row(given.spread, *at) for at in entries]
        built[key] = dict(
            zip(
                entries,
                moments.reshaped(member.world.ctx, raw, weights, mean, spread, given.centred),
                strict=True,
            )
        )
    outcome: Number = built[key][indices][atom]
    return outcome


def _loadings(source: _Source, member: Member, indices: Indices) -> list[tuple[Number, str, int]]:
    """The weight of each continuous draw of the source, and of its square, in an arbitrary variable."""
    powers = product(source.continuous, (1, 2))
    return [(member.world.number(member.coordinate(*each, indices), REAL), *each) for each in powers]


def _arbitrary(source: _Source, member: Member, indices: Indices, atom: Number) -> Number:
    draws = (
        weight * power(member.world.ctx, source.standard(kind), n)
        for weight, kind, n in _loadings(source, member, indices)
    )
    return _on_atom(source, member, indices, atom) + sum(draws)


def _tilt(source: _Source, member: Member, atom: Number) -> Number:
    """Between -1 and 1. Over all atoms it comes to 0."""
    tilts = [
        member.world.number(member.coordinate("tilt", each), Span("probability"))
        for each in range(source.atoms())
    ]
    assert isinstance(atom, int)
    return subtract(tilts[atom], dot(member.world.ctx, tilts, source.weights()))


def _success(source: _Source, member: Member, p: Number, atom: Number) -> Number:
    """The probability of a 1 on this atom. Over all atoms it comes to p."""
    return p + p * subtract(1, p) * _tilt(source, member, atom)


def _by_density(source: _Source, member: Member, density: Density, place: int = 0) -> Number:
    """A draw that is the member's own. The density is kept, with the moments that it has worked out."""
    key = member.coordinate("own", place)
    density = density.frame.memo.setdefault(key, density)
    drawn = source.outcome(
        key, lambda: Tilted(density, 0 if source.lone else _tilt(source, member, source.atom())), density.span
    )
    _require(source.draw is not None or density.allows(drawn), member)
    return drawn


def _share(source: _Source, member: Member, law: Frame, weights: t.Array, index: int) -> Number:
    """An entry of a Dirichlet vector. Each in turn takes a beta-distributed part of what is left."""
    if member.world.style.head is not None:
        raise Inconclusive("a long Dirichlet vector has too many draws")
    shapes = law.each(weights.body, [{**member.env, weights.axes[0].var: k} for (k,) in member.every()])
    left: Number = 1
    for place in range(1, min(index + 1, len(shapes))):
        env = dict(zip(_SHAPES, (shapes[place - 1], sum(shapes[place:])), strict=True))
        part = _by_density(source, member, Density(law, LAWS["beta"], _SHAPES, env), place)
        left = left * (part if place == index else subtract(1, part))
    return left


def _bernoulli(source: _Source, member: Member, p: Number) -> Number:
    def law() -> list[Number]:
        probability = p if source.lone else _success(source, member, p, source.atom())
        return [subtract(1, probability), probability]

    _require(sign(primal(p)) >= 0 and sign(primal(subtract(1, p))) >= 0, member)
    return source.outcome(member.coordinate("coin"), law, Span("integer", 0, 1))


def _normal_entry(source: _Source, member: Member, law: Frame, index: int) -> Number:
    """Of a vector. Mirroring it on some atoms keeps it normal, but not jointly with others."""
    assert member.symbol.distribution
    mean, covariance = member.symbol.distribution.args
    if member.world.style.head is not None:
        raise Inconclusive("a long normal vector has too many draws")
    if (key := member.coordinate("factor")) not in law.memo:
        places = [place for (place,) in member.every()]
        law.ctx.spend(len(places) ** 3 // 4)
        row, column = (axis.var for axis in covariance.axes)
        matrix = [
            law.each(covariance.body, [{**member.env, row: i, column: j} for j in places]) for i in places
        ]
        law.memo[key] = normals.factor(law.ctx, matrix)
    _require(law.memo[key] is not None, member)
    weights = law.memo[key][index - int(member.ranges[0][0])]
    mirror = 1 if source.lone else 1 - 2 * _flip(member, source.atom())
    noise = sum(weight * source.standard("normal", place) for place, weight in enumerate(weights) if weight)
    return law.value(mean.body, {**member.env, mean.axes[0].var: index}) + noise * mirror


def value(frame: Frame, member: Member, indices: Indices) -> Number:
    """One entry of a random variable."""
    source, distribution = _Source(frame, member), member.symbol.distribution
    assert distribution
    frame.ctx.spend(SOURCE_WORK)
    frame.world.drawn[member.symbol, member.params] = None
    law = frame.draw.law if frame.draw else frame.root

    if distribution.name == "any":
        return _arbitrary(source, member, indices, source.atom())
    if distribution.name == "normal" and indices:
        return _normal_entry(source, member, law, indices[0])
    if distribution.name not in ("bernoulli", *CONTINUOUS):
        row, args = LAWS[distribution.name], operands(*distribution.args)
        if (key := member.coordinate("exists")) not in law.memo:
            law.memo[key] = all(law.value(condition, member.env) for condition in row.requirements(*args))
        _require(law.memo[key], member)
        if indices:
            return _share(source, member, law, distribution.args[0], indices[0])
        return _by_density(source, member, Density(law, row, args, member.env))
    first, *rest = law.all([array.body for array in distribution.args], member.env)
    if distribution.name == "bernoulli":
        return _bernoulli(source, member, first)
    flip = 0 if source.lone else _flip(member, source.atom())
    draw = source.standard(distribution.name) * (1 - 2 * flip)
    if distribution.name == "normal":
        _require(sign(primal(rest[0])) >= 0, member)
        return first + sqrt(frame.ctx, rest[0]) * draw
    _require(sign(primal(subtract(rest[0], first))) > 0, member)
    return (first + rest[0] + subtract(rest[0], first) * draw) * frame.ctx.half


def _degree_in(draw: Coordinate, frame: Frame, symbol: t.Symbol, member: Member | None) -> int:
    """Of a random variable in one continuous draw. With no `member`, of any member of the family."""
    if draw.part[0] == "own":
        return int(symbol is draw.symbol and (member is None or member.coordinate().params == draw.params))
    shares = draw.symbol in _sharing(frame.world, symbol)
    if shares and (member is None or _Source(frame, member).params == draw.params):
        return DEGREES.get(_kind(symbol), 0)
    return 0


@cache
def exact_rule(kind: str, degree: int) -> list[tuple[int, Fraction]]:
    """Integer nodes with the weights that make the mean of any polynomial of this degree exact."""
    reach = max(degree // 2, 1)
    nodes, rule = range(-reach, reach + 1), []
    for node in nodes:
        moments = [
            Fraction(prod(range(1, k, 2))) if kind == "normal" else Fraction(1, k + 1)
            for k in range(len(nodes))
        ]
        rule.append(
            (
                node,
                sum(
                    (c * m for c, m in zip(lagrange(node, nodes)[::2], moments[::2], strict=True)),
                    Fraction(0),
                ),
            )
        )
    return rule


def on_every_outcome(frame: Frame, work: Callable[[Frame], list[Result]]) -> list[Result]:
    """What `work` gives on every outcome; for a continuous draw, across its range."""

    def given(outcomes: dict[Hashable, Number]) -> list[Result]:
        try:
            return work(frame.child(("draw", *outcomes.items()), Draw(outcomes, frame)))
        except Undrawn as undrawn:
            key, law = undrawn.key, undrawn.law
        if isinstance(law, list):
            options: Sequence[int | Fraction] = [k for k, weight in enumerate(law) if weight]
        else:
            options = ACROSS[law] if isinstance(law, str) else law.density.across
        return [
            result
            for option in options
            for result in given({**outcomes, key: from_fraction(frame.ctx, option)})
        ]

    return given({})


def expectation(
    frame: Frame, term: t.Expect, env: Env, drawn: Mapping[Hashable, Number] | None = None
) -> Number:
    """Branches on each draw as the body first asks for it, so only draws that matter are summed over."""

    @cache
    def degree_in(draw: Coordinate) -> float:
        return Degrees(partial(_degree_in, draw)).of(frame, term.body, env)

    @cache
    def total_degree() -> float:
        return Degrees(lambda _, symbol, __: DEGREES.get(_kind(symbol), 0)).of(frame, term.body, env)

    def mean(outcomes: dict[Hashable, Number], used: int = 0) -> Number:
        """Exact for the terms whose degree in the draws to come is below the body's by `used`."""
        try:
            return frame.child(("draw", *outcomes.items()), Draw(outcomes, frame)).value(term.body, env)
        except Undrawn as undrawn:
            key, law = undrawn.key, undrawn.law

        def given(outcome: Number, more: int = 0) -> Number:
            return mean({**outcomes, key: outcome}, used + more)

        if isinstance(law, Tilted):
            return law.mean(given, int(degree_in(key)) if degree_in(key) <= MAX_DEGREE else None)
        if not isinstance(law, str):
            return sum(given(outcome) * weight for outcome, weight in enumerate(law) if weight)
        if (degree := degree_in(key)) <= MAX_DEGREE:
            rule = [(x, from_fraction(frame.ctx, weight)) for x, weight in exact_rule(law, int(degree))]
            if total_degree() > MAX_DEGREE:
                return sum(given(x) * weight for x, weight in rule)
            # Only terms that hold this draw squared make the mean differ from the value at 0.
            if degree < 2 or total_degree() < used + 2:
                return given(0)
            centre = given(0, 2)
            return given(0) + sum(subtract(given(x, 2), centre) * weight for x, weight in rule if x)
        if law == "uniform":
            return integral(frame, given, -1, 1) * frame.ctx.half
        return integral(
            frame, lambda x: given(x) * exp(frame.ctx, x * x * frame.ctx.half * -1), None, None
        ) * reciprocal(frame.ctx, sqrt(frame.ctx, pi(frame.ctx) * 2))

    return mean(dict(drawn or {}))


def table(frame: Frame, member: Member, text: Callable[[Number], str]) -> str:
    """A random variable in words: what it is on each atom of its source, and the atoms' probabilities."""
    source, distribution = _Source(frame, member), member.symbol.distribution
    assert distribution
    kind = distribution.name

    def shown(array: t.Array, env: Env) -> str:
        if not array.axes:
            return text(frame.value(array.body, env))
        inner = t.Array(array.axes[1:], array.body)
        return f"[{', '.join(shown(inner, each) for each, _ in frame.entries(array.axes[:1], env))}]"

    named = f"{kind}({', '.join(shown(array, member.env) for array in distribution.args)})"
    if kind != "any" and source.lone:
        return named

    def entry(atom: int, indices: Indices) -> str:
        if kind == "bernoulli":
            p = frame.value(distribution.args[0].body, member.env)
            return f"bernoulli({text(_success(source, member, p, atom))})"
        if kind not in ("any", *CONTINUOUS):
            return f"{named} tilted by {text(_tilt(source, member, atom))}"
        if kind != "any":
            return named + " mirrored" * _flip(member, atom)
        loadings = _loadings(source, member, indices)
        parts = [f"{text(weight)} * (standard {draw})^{n}" for weight, draw, n in loadings if weight]
        return " + ".join([text(_on_atom(source, member, indices, atom)), *parts])

    places = list(member.every()) if kind == "any" else [()]
    rows = [", ".join(entry(atom, at) for at in places) for atom in range(source.atoms())]
    values = ", ".join(row if places == [()] else f"[{row}]" for row in rows)
    owner = source.symbols[0]
    name = f"{owner.name}({', '.join(map(str, source.params))})" if owner.params else owner.name
    alone = owner is member.symbol and member.params in ((), source.params)
    chances = f"with probabilities {', '.join(map(text, source.weights()))}"
    return f"{values} {chances if alone else f'on the outcomes of {name}, {chances}'}"
