"""When normal variables are jointly normal: each being normal is not enough.

With a fair sign `s`, both `x` and `s*x` are standard normal, but their sum is 0 half of the time.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from math import inf

from derivcheck import terms as t
from derivcheck.terms import Symbol, Term


def is_normal(symbol: Symbol) -> bool:
    return symbol.distribution is not None and symbol.distribution.name == "normal"


def joint_grounds(
    symbols: Collection[Symbol],
    families: Iterable[Symbol],
    independent: Sequence[tuple[str, tuple[Symbol, ...]]],
) -> list[str] | None:
    """The assumptions that make the symbols independent, and each family's members. None if one lacks."""
    grounds = [next((text for text, group in independent if group == (each,)), None) for each in families]
    if len(symbols) > 1:
        grounds.append(next((text for text, group in independent if set(symbols) <= set(group)), None))
    return None if None in grounds else [text for text in grounds if text is not None]


def normal_grounds(term: Term, independent: Sequence[tuple[str, tuple[Symbol, ...]]]) -> list[str] | None:
    """The assumptions by which it is an affine map of jointly normal variables. None if it may be none."""
    members: dict[Symbol, set[tuple[Term, ...]]] = {}
    degrees: dict[Term | Symbol, float] = {}

    def degree(part: Term) -> float:
        if part not in degrees:
            degrees[part] = by_kind(part)
        return degrees[part]

    def by_kind(part: Term) -> float:
        if isinstance(part, t.Expect):
            return 0
        inner = list(map(degree, part.children))
        match part:
            case t.Mul():
                return sum(inner)
            case t.Add():
                return max(inner, default=0)
            case t.If(fixed) | t.Reduce("sum", fixed) if not degree(fixed):
                return max(inner)
            case t.Array(axes, linear) | t.Entry(linear, axes) if not any(map(degree, axes)):
                return degree(linear)
            case t.Ref(symbol, params) if not any(inner):
                if is_normal(symbol):
                    members.setdefault(symbol, set()).add(params)
                    return 1
                return inf if symbol.distribution else of_definition(symbol)
        return inf if any(inner) else 0

    def of_definition(symbol: Symbol) -> float:
        """A recursion is affine if each clause is, given that the earlier members are."""
        if symbol not in degrees:
            parts = t.parts_of(symbol)
            degrees[symbol] = int(any(each.distribution for each in t.symbols_of(*parts)))
            degrees[symbol] = max(map(degree, parts), default=0)
        return degrees[symbol]

    if degree(term) > 1:
        return None
    families = [s for s, (params, *more) in members.items() if more or any(each.free for each in params)]
    return joint_grounds(members, families, independent)
