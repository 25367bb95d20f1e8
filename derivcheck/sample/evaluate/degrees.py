"""The degree of a term as a polynomial in one random draw. The mean of a polynomial needs no quadrature.

Recursions, sums and products are followed at the point's own sizes. With `x(t): x(t-1) * (1 + eps(t))`,
`x(3)^2` has degree 2 in each of three draws; `exp(eps(1)) * eps(2)` has degrees `inf` and 1.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from math import inf

from derivcheck import terms as t
from derivcheck.sample.evaluate.analysis import RANDOM
from derivcheck.sample.evaluate.declared import Member
from derivcheck.sample.evaluate.frames import Frame, Substitution, infinity
from derivcheck.sample.evaluate.world import Env
from derivcheck.sample.numbers.faults import NoValue


class Degrees:
    """Upper bounds. `of_variable` gives that of a random variable, whose member may be unknown."""

    def __init__(self, of_variable: Callable[[Frame, t.Symbol, Member | None], int]) -> None:
        self._of_variable = of_variable
        self._known: dict[Hashable, float] = {}

    def of(self, frame: Frame, term: t.Term, env: Env) -> float:
        """A variable that `env` lacks may have any value."""
        if not _may_vary(frame, term):
            return 0
        key = frame, term, *(env.get(var) for var in term.free)
        if key not in self._known:
            frame.ctx.spend(1)
            self._known[key] = inf  # for a recursion that cannot be followed
            try:
                self._known[key] = self._by_kind(frame, term, env)
            except NoValue:  # a member that does not exist, as in a branch that is not taken
                self._known[key] = 0
        return self._known[key]

    def _by_kind(self, frame: Frame, term: t.Term, env: Env) -> float:
        def of(part: t.Term) -> float:
            return self.of(frame, part, env)

        match term:
            case t.Expect():
                return 0
            case t.Conditional(body, given):
                # A draw that is given may shift every normal draw.
                shifted = Degrees(in_normal_draws).of(frame, body, env) if any(map(of, given)) else 0
                return max(of(body), shifted)
            case t.Ref(_, params, indices):
                return inf if any(map(of, params + indices)) else self._of_name(frame, term, env)
            case t.With(symbol, value, body):
                return self.of(
                    Frame(frame.world, frame.rules, frame, Substitution(symbol, value, env)), body, env
                )
            case t.Mul(factors):
                return sum(map(of, factors))
            case t.Pow(t.Pow(base, t.Num(inner)), t.Num(outer)) if inner.denominator == 2 and outer % 2 == 0:
                return of(t.Pow(base, t.Num(inner * outer)))  # the square of a norm
            case t.Pow(base, exponent) if _is_fixed(frame, env, exponent):
                if isinstance(power := frame.value(exponent, env), int) and power > 0:
                    return of(base) * power
            case t.Reduce("sum" | "prod" as op, axis, body) if _is_fixed(frame, env, axis.low, axis.high):
                if frame.world.style.head is None:
                    steps = frame.indices(axis, env, term)
                    parts = [self.of(frame, body, {**env, axis.var: index}) for index, _ in steps]
                    return max(parts, default=0) if op == "sum" else sum(parts)
            case t.If(condition, then, otherwise) if not of(condition):
                if _is_fixed(frame, env, condition):
                    return of(then if frame.value(condition, env) else otherwise)
                return max(of(then), of(otherwise))
        most = max(map(of, term.children), default=0)
        return most if most == 0 or _is_linear(term) else inf

    def _of_name(self, frame: Frame, term: t.Ref, env: Env) -> float:
        symbol = term.symbol
        if holder := frame.substitutions.get(symbol):
            assert isinstance(holder.change, Substitution) and holder.parent
            return self.of(holder.parent, holder.change.value, holder.change.env)
        member = frame.member(symbol, term.params, env) if _is_fixed(frame, env, *term.params) else None
        if member and member.clause:
            return self.of(frame, member.clause.value, member.env)
        if symbol.clauses:
            return max(self.of(frame, clause.value, {}) for clause in symbol.clauses)
        return self._of_variable(frame, symbol, member) if symbol.distribution else 0


def in_normal_draws(frame: Frame, symbol: t.Symbol, member: Member | None) -> int:
    """The degree of a random variable in all of them together."""
    assert symbol.distribution
    return {"normal": 1, "any": 2}.get(symbol.distribution.name, 0)


def _may_vary(frame: Frame, term: t.Term) -> bool:
    analysis = frame.world.analysis
    return bool(analysis.mask(term) & RANDOM + sum(analysis.dependence.bits[s] for s in frame.substitutions))


def _is_fixed(frame: Frame, env: Env, *terms: t.Term) -> bool:
    """Whether the point's sizes and indices alone give them finite values."""
    is_discrete = frame.world.analysis.is_discrete
    return all(
        term.free <= env.keys() and is_discrete(term) and not (_may_vary(frame, term) or infinity(term))
        for term in terms
    )


def _is_linear(term: t.Term) -> bool:
    """Whether it only adds, picks or differentiates its parts."""
    if isinstance(term, t.Reduce):
        return term.op == "sum"
    return isinstance(term, t.Add | t.Array | t.Entry | t.Diff)
