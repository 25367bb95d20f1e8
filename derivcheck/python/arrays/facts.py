"""What is known about integers at one place in the code: loop ranges, tests passed and assumptions."""

from __future__ import annotations

from dataclasses import dataclass

from derivcheck.python.arrays.scalars import inlined, plus, shifted, subtract, times
from derivcheck.python.budget import NODE_COST, spend
from derivcheck.terms import ONE, ZERO, Axis, Compare, If, Logic, Mul, Ref, Term, Var, number
from derivcheck.terms.integers import at_least
from derivcheck.terms.linear import linear, tidy


def is_integer(term: Term) -> bool:
    def integer(part: Term | None) -> bool:
        match part:
            case Ref(symbol):
                return symbol.domain == "integer"
            case Mul(factors):
                return all(map(is_integer, factors))
        return part is None or isinstance(part, Var)

    return all(weight.denominator == 1 and integer(part) for part, weight in linear(term).items())


def _nonnegative_terms(condition: Term) -> tuple[Term, ...]:
    """Integers that are at least 0 where the condition holds."""
    match condition:
        case Logic("and", parts):
            return tuple(gap for part in parts for gap in _nonnegative_terms(part))
        case Compare(op, left, right) if is_integer(up := inlined(subtract(right, left))):
            down = inlined(subtract(left, right))
            strict = {"<": (shifted(up, -1),), ">": (shifted(down, -1),)}
            return {"=": (up, down), "<=": (up,), ">=": (down,), "!=": (), **strict}[op]
    return ()


@dataclass(frozen=True)
class Facts:
    """The ranges of the loop variables, and integer terms that are known to be at least 0."""

    axes: tuple[Axis, ...] = ()
    nonnegative: tuple[Term, ...] = ()

    def within(self, *axes: Axis) -> Facts:
        return Facts((*self.axes, *axes), self.nonnegative)

    def given(self, condition: Term) -> Facts:
        return Facts(self.axes, (*self.nonnegative, *_nonnegative_terms(condition)))

    def ordered(self, *terms: Term) -> bool:
        """Whether each integer is known to be at most the next."""
        spend(NODE_COST * (1 + len(self.axes)) + len(self.nonnegative))
        pairs = zip(terms, terms[1:], strict=False)
        return all(at_least(high, low, self.axes, self.nonnegative) for low, high in pairs)

    def decide(self, test: Term) -> Term:
        """The truth value as 0 or 1 if the facts settle it, else as it was."""
        match test:
            case If(Compare(op, left, right)) if is_integer(gap := inlined(subtract(right, left))):
                gap = self._signed_like(gap)
                signs = {
                    "<": not self.ordered(gap, ZERO),
                    "=": not (self.ordered(ONE, gap) or self.ordered(shifted(gap, 1), ZERO)),
                    ">": not self.ordered(ZERO, gap),
                }
                holding = "<>" if op == "!=" else op
                outcomes = {sign in holding for sign, possible in signs.items() if possible}
                if len(outcomes) == 1:
                    return ONE if outcomes.pop() else ZERO
        return test

    def _signed_like(self, gap: Term) -> Term:
        """Without the positive factors of all its terms: `N*K - N` has the sign of `K - 1`."""
        monomials = [(_factors(part), weight) for part, weight in linear(gap).items()]
        for factor in monomials[0][0][:] if monomials else ():
            if all(factor in factors for factors, _ in monomials) and self.ordered(ONE, factor):
                for factors, _ in monomials:
                    factors.remove(factor)
        return tidy(plus(*(times(number(weight), *factors) for factors, weight in monomials)))


def _factors(part: Term | None) -> list[Term]:
    if isinstance(part, Mul):
        return [inner for factor in part.factors for inner in _factors(factor)]
    return [] if part is None else [part]
