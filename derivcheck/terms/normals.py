"""When normal variables are jointly normal: each being normal is not enough.

With a fair sign `s`, both `x` and `s*x` are standard normal, but their sum is 0 half of the time.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from derivcheck.terms import Symbol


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
