"""The closed form of a recursion that is linear in the member before.

With `x(0): c` and `x(t): a(t) * x(t-1) + b(t)`, induction on t gives

    x(t) = prod(a(k), k=1..t) * c + sum(prod(a(k), k=i+1..t) * b(i), i=1..t)

The same holds downwards, and for a matrix `a`. Nothing is asked of `a`, `b` and `c`, so they may be random.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from derivcheck import terms as t
from derivcheck.prove.symbolic.definitions import Definitions, Template
from derivcheck.terms import ONE, ZERO, Axis, Clause, Compare, Ref, Symbol, Term, Var, substitute
from derivcheck.terms.linear import linear


def solved(definitions: Definitions) -> Definitions | None:
    """The definitions with each linear recursion in closed form, if there is one.

    No member reads another there, so nothing may be differentiated by one.
    """
    recursions = (_as_linear(symbol, definitions) for symbol in definitions.recursive)
    forms = {each.symbol: each.closed_form() for each in recursions if each}
    return Definitions(definitions.symbols, forms) if forms else None


@dataclass(frozen=True)
class _Linear:
    """`rule` defines each member after `first` by the one before it, which it reads as `earlier`."""

    symbol: Symbol
    first: Clause
    rule: Clause
    way: int
    earlier: tuple[Ref, ...]

    @cached_property
    def is_entrywise(self) -> bool:
        return all(ref.indices == tuple(axis.var for axis in self.rule.value.axes) for ref in self.earlier)

    def closed_form(self) -> Template:
        (axis,), start = self.rule.params, self.first.params[0].low
        member, step = Var(axis.var.name), Var("i")
        entry = tuple(Var(each.var.name) for each in self.rule.value.axes)
        initial = self._carried(start, member, entry, self._initial)
        added = self._carried(step, member, entry, lambda at: self._value(step, at, lambda _: ZERO))
        body = t.Add((initial, t.Reduce("sum", self._after(step, start, member), added)))
        low, high = (start, axis.high) if self.way == 1 else (axis.low, start)
        in_range = t.Logic("and", (Compare("<=", low, member), Compare("<=", member, high)))
        exists = t.Logic("or", (in_range, Compare("=", member, start)))
        return Template((member, *entry), t.If(exists, body, ZERO))

    def _initial(self, entry: tuple[Term, ...]) -> Term:
        (axis,) = self.first.params
        return substitute(self.first.value.at(*entry), {axis.var: axis.low})

    def _after(self, var: Var, since: Term, member: Term) -> Axis:
        following = t.Add((since, t.number(self.way)))
        return Axis(var, following, member) if self.way == 1 else Axis(var, member, following)

    def _value(self, member: Term, entry: tuple[Term, ...], before: Callable[[Ref], Term]) -> Term:
        """An entry of a member, were the one before it to have those entries."""

        def visit(term: Term) -> Term:
            is_earlier = isinstance(term, Ref) and term.symbol is self.symbol
            return before(term) if isinstance(term, Ref) and is_earlier else t.map_children(term, visit)

        places = t.bindings(self.rule.params + self.rule.value.axes, (member, *entry))
        return substitute(visit(self.rule.value.body), places)

    def _carried(
        self, since: Term, member: Term, entry: tuple[Term, ...], value: Callable[[tuple[Term, ...]], Term]
    ) -> Term:
        """What a value that joined at one member has become by a later one."""
        steps = self._after(Var("k"), since, member)

        def factor(at: tuple[Term, ...], unit: Callable[[Ref], Term]) -> Term:
            return t.minus(self._value(steps.var, at, unit), self._value(steps.var, at, lambda _: ZERO))

        if self.is_entrywise:
            return t.Mul((t.Reduce("prod", steps, factor(entry, lambda _: ONE)), value(entry)))
        (own,) = self.rule.value.axes
        row, column, inner = (Axis(Var(name), own.low, own.high) for name in "rcj")
        body = factor((row.var,), lambda ref: t.If(Compare("=", ref.indices[0], column.var), ONE, ZERO))
        chain = t.Chain(steps, self.way == 1, t.Array((row, column), body), entry[0], inner.var)
        return t.Reduce("sum", inner, t.Mul((chain, value((inner.var,)))))


def _as_linear(symbol: Symbol, definitions: Definitions) -> _Linear | None:
    if len(symbol.clauses) != 2 or any(len(clause.params) != 1 for clause in symbol.clauses):
        return None
    if any(other is not symbol and definitions.together(symbol, other) for other in definitions.symbols):
        return None
    first, rule = sorted(symbol.clauses, key=lambda clause: definitions.depends(clause.value, symbol))
    (start,), (axis,) = first.params, rule.params
    if (
        start.low is not start.high
        or definitions.depends(first.value, symbol)
        or not _keeps_shape(first, rule)
    ):
        return None
    earlier = tuple(ref for ref in t.walk(rule.value) if isinstance(ref, Ref) and ref.symbol is symbol)
    if not _is_affine(rule.value.body, symbol, definitions):
        return None
    for way, near in ((1, axis.low), (-1, axis.high)):
        # The rule's range may take in the first member only if that member's own clause comes before it.
        gaps = [{None: way}, *[{}] * (symbol.clauses[0] is first)]
        is_before = all(linear(t.minus(axis.var, ref.params[0])) == {None: way} for ref in earlier)
        if is_before and linear(t.minus(near, start.low)) in gaps:
            found = _Linear(symbol, first, rule, way, earlier)
            return found if found.is_entrywise or len(rule.value.axes) == 1 else None
    return None


def _keeps_shape(first: Clause, rule: Clause) -> bool:
    one, other = ([(axis.low, axis.high) for axis in clause.value.axes] for clause in (first, rule))
    return one == other and not any(end.free for ends in one for end in ends)


def _is_affine(term: Term, symbol: Symbol, definitions: Definitions) -> bool:
    """In the members of the family."""
    reading = [part for part in term.children if definitions.depends(part, symbol)]
    match term:
        case Ref():
            return not reading
        case t.Mul(factors):
            fits = sum(factor in reading for factor in factors) <= 1
        case t.Reduce("sum", axis, _):
            fits = axis not in reading and not any(isinstance(part, t.Constant) for part in t.walk(axis))
        case t.If(condition, _, _):
            fits = condition not in reading
        case t.Entry(array, indices):
            return _is_affine(array.at(*indices), symbol, definitions)
        case _:
            fits = isinstance(term, t.Add) or not definitions.depends(term, symbol)
    return fits and all(_is_affine(part, symbol, definitions) for part in reading)
