"""For a refuted step: the lines of code behind it, and the counterexample as NumPy statements."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator

from derivcheck.elaborate.scope import Scope
from derivcheck.python.arrays.scalars import Computed
from derivcheck.python.declared import is_label
from derivcheck.results import CodeLine, CodeTrace, Counterexample, Value
from derivcheck.terms import Ref, Symbol, Term, symbols_of, walk
from derivcheck.terms.claims import Claim
from derivcheck.terms.linear import linear
from derivcheck.terms.show import show

MAX_LISTED_MEMBERS = 256


def trace(claim: Claim, counterexample: Counterexample, scope: Scope) -> CodeTrace | None:
    """None if the step uses nothing that code computes."""
    symbols = symbols_of(*claim.terms)
    if not any(isinstance(symbol, Computed) for symbol in symbols):
        return None
    written = [part.symbol for part in walk(claim.right, claim.left) if isinstance(part, Ref)]
    computed = [symbol for symbol in dict.fromkeys(written) if isinstance(symbol, Computed)]
    lines = tuple(
        CodeLine(symbol.name, symbol.origin.position, symbol.origin.source)
        for symbol in computed or symbols
        if isinstance(symbol, Computed) and symbol.origin and not symbol.hidden
    )
    given = {symbol.name: symbol for symbol in symbols if not symbol.clauses}
    rows = {name for name in given if scope.kind(name) == "variable" and scope.table.binding(name).row}
    return CodeTrace(lines, "\n".join(_statements(given, rows, counterexample.values)))


def _statements(given: dict[str, Symbol], rows: set[str], values: dict[str, Value]) -> Iterator[str]:
    """A counterexample lists a family member by member, as `y(2)`; the code sees one array."""
    members: dict[str, dict[tuple[int, ...], Value]] = {}
    for label, value in values.items():
        name, _, params = label.partition("(")
        member = tuple(map(int, re.findall(r"-?\d+", params)))
        members.setdefault(name, {})[member] = [value] if name in rows else value
    for name, listed in members.items():
        symbol = given.get(name)
        if symbol and not keyword.iskeyword(name) and (text := _array(symbol, listed, values)):
            yield f"{name} = {text}" + ("  # counted from 0" if is_label(symbol) else "")
        else:
            yield f"# {name}: as listed above"


def _array(symbol: Symbol, members: dict[tuple[int, ...], Value], values: dict[str, Value]) -> str | None:
    def number(value: Value) -> str:
        if isinstance(value, list):
            return "[" + ", ".join(map(number, value)) + "]"
        if isinstance(value, int):
            return str(value - is_label(symbol))
        if not re.fullmatch(r"-?[\d.]+(e[+-]?\d+|/\d+)?", value):
            raise ValueError(value)
        return f"{value}.0" if value.lstrip("-").isdigit() else value

    def end(term: Term) -> int:
        sizes = ((weight, values[show(part)] if part else 1) for part, weight in linear(term).items())
        return int(sum(weight * int(str(size)) for weight, size in sizes))

    def nested(params: tuple[int, ...]) -> Value:
        if len(params) == len(symbol.params):
            # A member that the step never read may be anything that its type allows.
            return members.get(params, next(iter(members.values())))
        axis = symbol.params[len(params)]
        first, last = end(axis.low), end(axis.high)
        if last - first > MAX_LISTED_MEMBERS:
            raise ValueError(axis)
        return [nested((*params, param)) for param in range(first, last + 1)]

    try:
        text = number(nested(()))
    except (KeyError, ValueError):
        return None
    return f"np.array({text})" if text[0] == "[" else text
