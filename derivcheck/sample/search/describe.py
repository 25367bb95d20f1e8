"""Writes a failed trial as a counterexample in the author's names: `n = 2, a = [1, 1]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

from mpmath import libmp

from derivcheck import terms as t
from derivcheck.results import Counterexample, Value
from derivcheck.sample.evaluate import arbitrary_functions
from derivcheck.sample.evaluate.analysis import Analysis
from derivcheck.sample.evaluate.declared import Member
from derivcheck.sample.evaluate.frames import Frame
from derivcheck.sample.evaluate.points import Indices
from derivcheck.sample.evaluate.random_variables import table
from derivcheck.sample.evaluate.rules import frame_at
from derivcheck.sample.evaluate.world import World
from derivcheck.sample.numbers.balls import (
    MAX_EXACT_BITS,
    Context,
    Real,
    ball,
    certain_sign,
    from_fraction,
    size_bits,
    to_fraction,
)
from derivcheck.sample.numbers.duals import Number, primal
from derivcheck.sample.numbers.faults import Inconclusive, NoValue
from derivcheck.sample.search.trials import Trial

MAX_LISTED_ENTRIES = 256
MAX_EXPONENT_BITS = 40
MAX_DENOMINATOR = 10_000


def text(ctx: Context, number: Number, digits: int = 6, longest: int = 24) -> str:
    """Exact where it is a short decimal or fraction, else rounded."""
    value = primal(number)
    if isinstance(value, int) and value.bit_length() < 128:
        return str(value)
    value = ball(ctx, value)
    if not value.sign:
        return "0"
    if -200 < value.top < 100 and value.error < value.top - 100:
        middle, error = to_fraction(value), Fraction(2) ** max(value.error + 1, value.top - ctx.bits)
        simple = middle.limit_denominator(MAX_DENOMINATOR)
        if abs(simple - middle) <= error and (simple.denominator < 10 or 10**4 % simple.denominator):
            return str(simple)
        digits = next(
            (n for n in range(1, longest) if abs(Fraction(_decimal(ctx, value, n)) - middle) <= error), digits
        )
    return _decimal(ctx, value, digits)


def _value_text(ctx: Context, number: Number) -> str:
    """A rounded value never looks like a shorter one: 3.00000006 is not shown as 3."""
    value, digits = ball(ctx, primal(number)), 6
    if value.sign and abs(value.top) < MAX_EXACT_BITS // 8:
        gap = ball(ctx, value + from_fraction(ctx, -Fraction(_decimal(ctx, value, 4))))
        digits = max(digits, (value.top - gap.top) * 3 // 10 + 2) if gap.sign else digits
    return text(ctx, number, digits)


def _decimal(ctx: Context, value: Real, digits: int) -> str:
    if (top := size_bits(value)).bit_length() > MAX_EXPONENT_BITS:
        return f"about {'-' * (certain_sign(value) < 0)}2^{_decimal(ctx, top, digits)}"
    return str(libmp.to_str(ball(ctx, value).raw, digits, min_fixed=-6, max_fixed=15)).removesuffix(".0")


def _sides(ctx: Context, left: Real | str, right: Real | str) -> tuple[str, str]:
    """With as many digits as it takes to tell them apart."""
    digits = 4
    if (
        not isinstance(left, str)
        and not isinstance(right, str)
        and (gap := ball(ctx, left + right * -1)).sign
    ):
        digits = max(digits, (max(size_bits(left), size_bits(right)) - gap.top) * 31 // 100 + 3)
    first, second = (
        side if isinstance(side, str) else text(ctx, side, digits, digits + 4) for side in (left, right)
    )
    return first, second


def _label(name: str, indices: Indices, brackets: str = "()") -> str:
    return f"{name}{brackets[0]}{', '.join(map(str, indices))}{brackets[1]}" if indices else name


def _nested(entries: dict[Indices, Value], prefix: Indices = ()) -> Value:
    if prefix in entries:
        return entries[prefix]
    depth = len(prefix)
    return [
        _nested(entries, start)
        for start in dict.fromkeys(at[: depth + 1] for at in entries if at[:depth] == prefix)
    ]


def _linear(ctx: Context, constant: Number, terms: list[tuple[Number, str]]) -> str:
    parts = [
        {"1": "", "-1": "-"}.get(text(ctx, w), f"{text(ctx, w)}*") + name
        for w, name in terms
        if text(ctx, w) != "0"
    ]
    parts += [text(ctx, constant)] if text(ctx, constant) != "0" or not parts else []
    return " + ".join(parts).replace("+ -", "- ")


class _Describer:
    def __init__(self, world: World) -> None:
        self.seen, self.ctx = world, world.ctx
        # What the step never read may be anything.
        values = {at: world.point.values[at] for at in world.read}
        point = replace(world.point, style=replace(world.style, spread="least"), values=values)
        self.frame: Frame = frame_at(World(self.ctx, world.analysis, point))

    def values(self, symbol: t.Symbol) -> Iterator[tuple[str, Value]]:
        members = {at.params for at in self.seen.read if at.symbol is symbol}
        if symbol.distribution:
            members = {params for named, params in self.seen.drawn if named is symbol}
        for params in sorted(members):
            member = self.frame.member(symbol, [t.number(index) for index in params], {})
            name = _label(symbol.name, params)
            head = self.seen.style.head
            if head is not None and any(index > head for index in params):
                name = f"each other {symbol.name}"
            if symbol.distribution:
                yield name, table(self.frame, member, partial(text, self.ctx))
            else:
                yield name, self._function(member) if symbol.domain == "function" else self._array(member)

    def _entry(self, member: Member, indices: Indices) -> Value:
        ref = t.Ref(member.symbol, tuple(map(t.number, member.params)), tuple(map(t.number, indices)))
        value = self.frame.value(ref, {})
        return (
            value
            if isinstance(value, int) and member.symbol.domain == "integer"
            else _value_text(self.ctx, value)
        )

    def _array(self, member: Member) -> Value:
        if prod(high - low + 1 for low, high in member.ranges) <= MAX_LISTED_ENTRIES:
            return _nested({indices: self._entry(member, indices) for indices in member.every()})
        if self.seen.style.head is None:
            parts = [at.part for at in self.seen.read if at[:2] == (member.symbol, member.params)]
            read = [tuple(i for i in part if isinstance(i, int)) for part in parts]
            shown = [at for at in sorted(read) if len(at) == len(member.ranges)]
            listed = [f"{_label('', at, '[]')} = {self._entry(member, at)}" for at in shown]
            return ", ".join(listed[:MAX_LISTED_ENTRIES]) + (
                ", …" if len(listed) > MAX_LISTED_ENTRIES else ""
            )
        return self._compact(member, self.seen.style.head)

    def _compact(self, member: Member, head: int) -> str:
        """Each class of like entries that differs from the rest, with k, l, m for distinct later indices."""
        corners = [
            range(int(low), int(min(high, head + len(member.ranges))) + 1) for low, high in member.ranges
        ]
        entries = {at: self._entry(member, at) for at in product(*corners) if self.seen.alike(at) == at}
        rest = max(entries.values(), key=list(entries.values()).count)
        names = {head + 1 + n: letter for n, letter in enumerate("klmpqrstuvw")}
        odd = [(at, value) for at, value in entries.items() if value != rest]
        listed = [f"[{', '.join(names.get(i, str(i)) for i in at)}] = {value}" for at, value in odd]
        letters = sorted({names[i] for at, _ in odd for i in at if i in names})
        note = f" (for all {' != '.join(letters)} > {head})" if letters else ""
        return f"{', '.join(listed)}{note}, every other entry {rest}" if listed else f"every entry {rest}"

    def _function(self, member: Member) -> Value:
        slots = self.seen.signatures.get((member.symbol, member.params), [])
        several = any(position for position, _ in slots)
        names = [_label(f"u{position + 1}" if several else "u", entry, "[]") for position, entry in slots]

        def formula(result: Indices) -> str:
            constant, ridges = arbitrary_functions.shape(member, result, slots)
            terms = []
            for ridge in ridges:
                inner = _linear(self.ctx, ridge.shift, list(zip(ridge.weights, names, strict=True)))
                shown = ridge.profile.text.format(inner)
                bare = inner in names and shown.startswith("(")
                terms.append((ridge.height, shown.replace(f"({inner})", inner) if bare else shown))
            return arbitrary_functions.link(member).text.format(_linear(self.ctx, constant, terms))

        arguments = ", ".join(dict.fromkeys(name.partition("[")[0] for name in names))
        return _nested({result: f"{arguments} -> {formula(result)}" for result in member.every()})


def _relevant(analysis: Analysis) -> list[t.Symbol]:
    """The declared symbols of the two sides, and those that an assumption ties to them; sizes first."""
    symbols = t.symbols_of(analysis.claim.left, analysis.claim.right)
    for assumption in analysis.claim.assumptions * 2:
        named = t.symbols_of(assumption.condition)
        shared = [
            s
            for s in named
            if s in symbols and (s.domain != "integer" or analysis.is_discrete(assumption.condition))
        ]
        symbols += [symbol for symbol in named if shared and symbol not in symbols]
    declared = [symbol for symbol in symbols if not symbol.clauses]
    return sorted(declared, key=_reading_order)


def _reading_order(symbol: t.Symbol) -> tuple[tuple[int, ...], str]:
    """Sizes, then indices, then the rest; W2 comes before W10."""
    rank = (symbol.high is not None, bool(symbol.params)) if symbol.domain == "integer" else (2,)
    return rank, re.sub(r"\d+", lambda digits: digits[0].zfill(9), symbol.name)


def describe(trial: Trial) -> tuple[Counterexample, str]:
    """The counterexample, and why it is one."""
    assert trial.world
    describer, values = _Describer(trial.world), dict[str, Value]()
    for symbol in _relevant(trial.world.analysis):
        try:
            values.update(describer.values(symbol))
        except (NoValue, Inconclusive):
            values[symbol.name] = "too large to show"
    relation = trial.world.analysis.claim.relation
    message = {
        "differs": "the two sides differ"
        if relation == "="
        else f"the left side is not {relation} the right",
        "undefined": f"the line has no value where the chain's first line has one: {trial.reason}",
        "overrun": f"an index runs out of its array: {trial.reason}",
    }[trial.status if trial.failed else "overrun"]
    counterexample = Counterexample(values, *_sides(trial.world.ctx, trial.left, trial.right), trial.entry)
    return counterexample, trial.reason if trial.is_gap else message
