"""Linear reasoning about whole numbers: ranges, shapes and guards."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm

from derivcheck.model.terms import Add, Mul, Num, Ref, Term, number

# Coefficients by unknown; the constant has the key None.
Row = Mapping[Hashable, int | Fraction]
MAX_ROWS = 400


def linear(term: Term) -> dict[Term | None, Fraction]:
    """A term as a linear form. Whatever is not linear counts as one unknown."""
    form: dict[Term | None, Fraction] = {}
    match term:
        case Num(value):
            form[None] = value
        case Add(terms):
            for part in terms:
                for unknown, weight in linear(part).items():
                    form[unknown] = form.get(unknown, Fraction(0)) + weight
        case Mul(factors):
            form[None] = Fraction(1)
            for other in map(linear, factors):
                if form.keys() <= {None}:
                    form, other = other, form
                if not other.keys() <= {None}:
                    return {term: Fraction(1)}
                form = {unknown: weight * other.get(None, 0) for unknown, weight in form.items()}
        case Ref(symbol, params, indices):
            form[Ref(symbol, tuple(map(tidy, params)), tuple(map(tidy, indices)))] = Fraction(1)
        case _:
            form[term] = Fraction(1)
    return {unknown: weight for unknown, weight in form.items() if weight}


def tidy(term: Term) -> Term:
    """The same whole number with like terms collected: `(l + 1) - 1` becomes `l`."""
    form = linear(term)
    constant = form.pop(None, Fraction(0))
    parts = [u if w == 1 else Mul((number(w), u)) for u, w in form.items() if u is not None]
    if constant or not parts:
        parts.append(number(constant))
    return parts[0] if len(parts) == 1 else Add(tuple(parts))


def impossible(rows: Iterable[Row]) -> bool:
    """Whether no whole numbers make every row at least 0. False may also mean that it was not shown.

    Fourier–Motzkin elimination, with each row rounded to the whole points that it admits.
    """
    numbering: dict[Hashable, int] = {}
    tightest: dict[tuple[tuple[int, int], ...], int] = {}

    def admit(weights: dict[int, int], constant: int) -> bool:
        divisor = gcd(*weights.values())
        if not divisor:
            return constant >= 0
        key = tuple(sorted((unknown, weight // divisor) for unknown, weight in weights.items() if weight))
        tightest[key] = min(constant // divisor, tightest.get(key, constant // divisor))
        return True

    for row in rows:
        scale = lcm(*(weight.denominator for weight in row.values()))
        scaled = {
            numbering.setdefault(u, len(numbering)): int(w * scale) for u, w in row.items() if u is not None
        }
        if not admit(scaled, int(row.get(None, 0) * scale)):
            return True
    while tightest and len(tightest) < MAX_ROWS:
        signs: dict[int, list[int]] = {}
        for key in tightest:
            for unknown, weight in key:
                signs.setdefault(unknown, [0, 0])[weight > 0] += 1
        chosen = min(signs, key=lambda unknown: signs[unknown][0] * signs[unknown][1])
        holding = [(dict(key), tightest.pop(key)) for key in list(tightest) if chosen in dict(key)]
        for lower, lower_constant in (row for row in holding if row[0][chosen] > 0):
            for upper, upper_constant in (row for row in holding if row[0][chosen] < 0):
                a, b = -upper[chosen], lower[chosen]
                weights = {u: a * lower.get(u, 0) + b * upper.get(u, 0) for u in lower | upper}
                if not admit(weights, a * lower_constant + b * upper_constant):
                    return True
    return False
