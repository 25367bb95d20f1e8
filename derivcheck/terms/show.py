"""Terms as text in the plain notation, for messages and provisos."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count

from derivcheck import terms as t
from derivcheck.terms import Term
from derivcheck.terms.linear import tidy

MAX_SHOWN_TERMS = 300
_OR, _AND, _COMPARE, _IF, _SUM, _PRODUCT, _POWER, _ATOM = range(8)


def show(term: Term) -> str:
    """Past `MAX_SHOWN_TERMS` subterms, the rest is `…`."""
    return _Printer(term).text(term)


def _negated(term: Term) -> Term | None:
    """What a term is minus, if it is written with a minus sign."""
    match term:
        case t.Num(value) if value < 0:
            return t.Num(-value)
        case t.Mul((t.Num(value), *rest)) if value < 0 and rest:
            factors = rest if value == -1 else [t.Num(-value), *rest]
            return factors[0] if len(factors) == 1 else t.Mul(tuple(factors))
    return None


def _placed(shown: tuple[str, int], place: int) -> str:
    text, strength = shown
    return text if strength >= place else f"({text})"


def _whole(ref: t.Ref, *axes: t.Axis | None) -> bool:
    """Whether the axes run over all of the name, rather than a part of it."""
    clause = ref.symbol.clauses[-1] if ref.symbol.clauses else None
    params, own = (clause.params, clause.value.axes) if clause else (ref.symbol.params, ref.symbol.axes)
    values = t.bindings(params, ref.params)
    ranges = {axis.var: (axis.low, axis.high) for axis in axes if axis}
    ends = [tuple(tidy(t.substitute(end, values)) for end in (axis.low, axis.high)) for axis in own]
    fixed = all(param.free.isdisjoint(ranges) for param in ref.params)
    return fixed and ends == [ranges[index] for index in ref.indices if isinstance(index, t.Var)]


class _Printer:
    def __init__(self, root: Term) -> None:
        self.left = MAX_SHOWN_TERMS
        self.taken = {part.symbol.name for part in t.walk(root) if isinstance(part, t.Ref)}
        self.spelled: dict[t.Var, str] = {}

    def name(self, var: t.Var) -> str:
        """Different variables get different names."""
        if var not in self.spelled:
            choices = chain((var.name, *"kijmn"), (f"{var.name}{number}" for number in count(2)))
            self.spelled[var] = next(name for name in choices if name not in self.taken)
            self.taken.add(self.spelled[var])
        return self.spelled[var]

    def text(self, term: Term, place: int = _OR) -> str:
        self.left -= 1
        if self.left < 0:
            return "…"
        return _placed(self.operator(term) or (self.atom(term), _ATOM), place)

    def listed(self, parts: Iterable[Term]) -> str:
        return ", ".join(map(self.text, parts))

    def indices(self, indices: tuple[Term, ...], brackets: str = "[]") -> str:
        return brackets[0] + ", ".join(map(self.compact, indices)) + brackets[1] if indices else ""

    def compact(self, whole: Term) -> str:
        return self.text(tidy(whole)).replace(" + ", "+").replace(" - ", "-")

    def operator(self, term: Term) -> tuple[str, int] | None:
        if (positive := _negated(term)) is not None:
            return "-" + self.text(positive, _PRODUCT), _SUM
        match term:
            case t.Num(value):
                return str(value), _ATOM if value.denominator == 1 else _PRODUCT
            case t.Add((only,)) | t.Mul((only,)) | t.Array((), only):
                return self.operator(only) or (self.atom(only), _ATOM)
            case t.Array():
                return self.array(term)
            case t.Add(parts):
                return self.sum(parts), _SUM
            case t.Mul(factors):
                return self.product(factors), _PRODUCT
            case t.Pow(_, t.MINUS_ONE):
                return self.product((term,)), _PRODUCT
            case t.Pow(base, t.Num(value)) if value * 2 == 1:
                return f"sqrt({self.text(base)})", _ATOM
            case t.Pow(base, exponent):
                return f"{self.text(base, _ATOM)}^{self.text(exponent, _ATOM)}", _POWER
            case t.Compare(op, left, right):
                return f"{self.text(left, _IF)} {op} {self.text(right, _IF)}", _COMPARE
            case t.Logic("not", (part,)):
                return f"not {self.text(part, _COMPARE)}", _AND
            case t.Logic(op, parts):
                strength = _AND if op == "and" else _OR
                return f" {op} ".join(self.text(part, _AND) for part in parts), strength
            case t.If(condition, t.ONE, t.ZERO):
                return f"ind({self.text(condition)})", _ATOM
            case t.If(condition, then, other):
                return f"{self.text(then, _SUM)} if {self.text(condition)} else {self.text(other, _IF)}", _IF
            case t.Reduce("all", axis, body):
                return f"{self.text(body)} for {self.text(axis)}", _OR
        return None

    def sum(self, parts: tuple[Term, ...]) -> str:
        text = self.text(parts[0], _SUM) if parts else "0"
        for part in parts[1:]:
            positive = _negated(part)
            text += f" - {self.text(positive, _PRODUCT)}" if positive else f" + {self.text(part, _SUM)}"
        return text

    def product(self, factors: tuple[Term, ...]) -> str:
        text = ""
        for factor in factors:
            if isinstance(factor, t.Pow) and factor.exponent is t.MINUS_ONE:
                text = f"{text or 1}/{self.text(factor.base, _POWER)}"
            else:
                text += ("*" if text else "") + self.text(factor, _PRODUCT)
        return text or "1"

    def array(self, array: t.Array) -> tuple[str, int]:
        rows, columns, *_ = (*array.axes, None)
        if len(array.axes) <= 2 and (found := self.matrix(array.body, rows, columns)):
            return found
        return f"[{self.text(array.body)} for {self.listed(array.axes)}]", _ATOM

    def matrix(self, entry: Term, rows: t.Axis | None, columns: t.Axis | None) -> tuple[str, int] | None:
        """The matrix that has this entry, if it can be written with `+`, `@` and the like."""
        own = tuple(axis.var for axis in (rows, columns) if axis)
        match entry:
            case t.Ref(symbol, params, indices) if indices in (own, own[::-1]) and _whole(
                entry, rows, columns
            ):
                transposed = indices != own or not rows
                return self.text(t.Ref(symbol, params, ())) + ".T" * transposed, _ATOM
            case t.If(t.Compare("=", left, right), t.ONE, t.ZERO) if own in ((left, right), (right, left)):
                return "I", _ATOM
            case t.Inverse(matrix, row, column) if own == (row, column) and matrix.free.isdisjoint(own):
                return f"inv({self.text(matrix)})", _ATOM
            case t.Add(parts) if all(terms := [self.matrix(part, rows, columns) for part in parts]):
                return " + ".join(text for text, _ in filter(None, terms)).replace("+ -", "- "), _SUM
            case t.Mul((scale, part)) if scale.free.isdisjoint(own) and (
                found := self.matrix(part, rows, columns)
            ):
                factor = "-" if scale is t.MINUS_ONE else f"{self.text(scale, _PRODUCT)}*"
                return factor + _placed(found, _PRODUCT), _PRODUCT
            case t.Reduce("sum", inner, t.Mul((left, right))) if inner.free.isdisjoint(own):
                first = (
                    self.matrix(left, rows, inner) if not columns or columns.var not in left.free else None
                )
                second = (
                    self.matrix(right, inner, columns) if not rows or rows.var not in right.free else None
                )
                if first and second:
                    return f"{_placed(first, _PRODUCT)} @ {_placed(second, _PRODUCT)}", _PRODUCT
        return None

    def atom(self, term: Term) -> str:
        match term:
            case t.Constant(name):
                return name
            case t.Var():
                return self.name(term)
            case t.Axis(var, low, high):
                return f"{self.name(var)}={self.text(low, _SUM)}..{self.text(high, _SUM)}"
            case t.Ref(symbol, params, indices):
                return symbol.name + self.indices(params, "()") + self.indices(indices)
            case t.Component(vector, _, _, index):
                return self.text(vector) + self.indices((index,))
            case t.Entry(array, indices):
                return self.text(array, _ATOM) + self.indices(indices)
            case t.Apply(function, argument):
                return f"{function}({self.text(argument)})"
            case t.Call():
                return self.call(term)
            case t.Extreme(op, left, right):
                return f"{op}({self.listed((left, right))})"
            case t.Reduce("sum", axis, t.Mul((t.Ref() as left, t.Ref() as right))) if all(
                ref.indices == (axis.var,) and _whole(ref, axis) for ref in (left, right)
            ):
                return f"dot({self.listed(t.Ref(ref.symbol, ref.params, ()) for ref in (left, right))})"
            case t.Reduce("limit", axis, body):
                return f"limit({self.text(body)}, {self.name(axis.var)}={self.text(axis.low)})"
            case t.Reduce(op, axis, body):
                return f"{'integrate' if op == 'integral' else op}({self.listed((body, axis))})"
            case t.Inverse(matrix, row, column):
                return f"inv({self.text(matrix)}){self.indices((row, column))}"
            case t.Det(matrix):
                return f"det({self.text(matrix)})"
            case t.Chain(axis, descending, matrix, row, column):
                down = (
                    descending
                    and f"{self.name(axis.var)}={self.text(axis.high)} downto {self.text(axis.low)}"
                )
                return f"prod({self.text(matrix)}, {down or self.text(axis)}){self.indices((row, column))}"
            case t.Diff(body, target, partial):
                return f"{'partial' if partial else 'diff'}({self.listed((body, target))})"
            case t.With(symbol, value, body):
                return f"({self.text(body)} at {symbol.name} = {self.text(value)})"
            case t.Conditional(body, given):
                return f"E({self.text(body)} | {self.listed(given)})"
            case t.Expect(body):
                return f"E({self.text(body)})"
        raise TypeError(f"cannot show a {type(term).__name__}")

    def call(self, call: t.Call) -> str:
        name = call.symbol.name + self.indices(call.params, "()")
        if len(call.args) == 1 and not call.args[0].axes:
            name += "'" * len(call.slots)
        else:
            name = "".join(f"d{place + 1}{self.indices(entry)} " for place, entry in call.slots) + name
        return f"{name}({self.listed(call.args)}){self.indices(call.indices)}"
