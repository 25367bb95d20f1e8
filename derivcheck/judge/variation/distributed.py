"""Judges `left ~ law` by ordinary claims about means.

`x + y ~ normal(0, 2)` holds if the mean is 0, the variance is 2, and `x` and `y` are jointly normal.
Any other holds if both sides have one generating function, and fails if one of four moments differs.
"""

from __future__ import annotations

from dataclasses import replace

from derivcheck import terms as t
from derivcheck.judge.variation.reduction import Judge
from derivcheck.judge.verdicts import joined, resting_on, unknown
from derivcheck.prove import prove
from derivcheck.results import Judgement
from derivcheck.terms import Array, Axis, Term
from derivcheck.terms.claims import Claim, Varied
from derivcheck.terms.distributions import LAWS, operands
from derivcheck.terms.normals import is_normal, normal_grounds
from derivcheck.terms.variation import renewed

_HIGHER = {3: "third moment", 4: "fourth moment"}
_NOT_JOINT = "the mean and the spread agree, but the left side is not shown to have this distribution"


class Comparison:
    """States claims about the left side and a variable with the distribution on the right."""

    def __init__(self, claim: Varied) -> None:
        ours, theirs = claim.objectives
        (self.symbol,) = claim.variables
        assert isinstance(ours, Array) and isinstance(theirs, Array) and self.symbol.distribution
        self.claim, self.ours, self.theirs, self.law = claim, ours, theirs, self.symbol.distribution

    def _stating(self, axes: tuple[Axis, ...], left: Term, right: Term, first: Term | None = None) -> Claim:
        sides = Array(axes, left), Array(axes, right), Array(axes, first or left)
        return Claim("=", *sides, self.claim.assumptions, self.claim.independences)

    def first_moments(self) -> dict[str, Claim]:
        """A normal's are its parameters, whether or not there is such a distribution."""
        rows, columns = self.ours.axes, renewed(self.ours).axes
        means, spreads = list[Term](), list[Term]()
        for side in (self.ours, self.theirs):
            x, y = (renewed(side).at(*(axis.var for axis in axes)) for axes in (rows, columns))
            means.append(t.Expect(x))
            spreads.append(t.Expect(t.Mul((t.minus(x, t.Expect(x)), t.minus(y, t.Expect(y))))))
        if is_normal(self.symbol):
            assert isinstance(entry := self.theirs.body, t.Ref)
            other = t.substitute(entry, t.bindings(rows, tuple(axis.var for axis in columns)))
            means[1] = self.law.args[0].at(*entry.indices)
            spreads[1] = self.law.args[1].at(*entry.indices, *other.indices)
        return {
            "mean": self._stating(rows, *means),
            "covariance" if rows else "variance": self._stating(rows + columns, *spreads),
        }

    def moment(self, order: int) -> Claim:
        """Of each entry."""
        sides = (t.Expect(t.Pow(side.body, t.number(order))) for side in (self.ours, self.theirs))
        return self._stating(self.ours.axes, *sides)

    def generating(self) -> Claim:
        """An open set of arguments is enough, and with negative ones a positive variable always has it."""
        rate = t.Symbol("the argument", "positive", axes=renewed(self.ours).axes)

        def mean(side: Array) -> Term:
            side = renewed(side)
            form: Term = t.Mul((t.Ref(rate, (), tuple(axis.var for axis in side.axes)), side.body))
            form = t.Reduce("sum", side.axes[0], form) if side.axes else form
            return t.Expect(t.Apply("exp", t.negative(form)))

        return self._stating((), mean(self.ours), mean(self.theirs))

    def existence(self) -> Claim:
        """That the parameters are those of a distribution."""
        needs = LAWS[self.law.name].requirements(*operands(*self.law.args))
        met = t.If(t.Logic("and", tuple(needs)), t.ONE, t.ZERO) if needs else t.ONE
        return self._stating(self.ours.axes, t.ONE, met, t.Expect(self.ours.body))


def judged(claim: Varied, judge: Judge) -> Judgement:
    comparison, found = Comparison(claim), []
    for name, statement in comparison.first_moments().items():
        found.append(_named(judge(statement), name))
        if not found[-1].holds:
            return found[-1]
    if not is_normal(comparison.symbol):
        found.append(judge(comparison.existence()))
        if found[-1].verdict == "refuted":
            return replace(found[-1], message="there is no distribution with these parameters")
    are_proved = all(each.verdict == "proved" for each in found)
    if are_proved and (proof := _proof(comparison, joined(found), judge)):
        return resting_on(proof, "distributions")
    for order, name in _HIGHER.items():
        if (higher := judge(comparison.moment(order))).diagnostic == "false":
            return _named(higher, name)
    if are_proved:
        return unknown("unproved", _NOT_JOINT)
    return unknown("unproved", next(each.message for each in found if each.verdict != "proved"))


def _named(found: Judgement, moment: str) -> Judgement:
    message = f"the {moment} of the left side is not that of this distribution"
    return replace(found, message=message) if found.diagnostic == "false" else found


def _proof(comparison: Comparison, moments: Judgement, judge: Judge) -> Judgement | None:
    independent = [(each.text, each.symbols) for each in comparison.claim.independences]
    if is_normal(comparison.symbol) and (grounds := normal_grounds(comparison.ours, independent)) is not None:
        return replace(moments, assumed=tuple(dict.fromkeys((*moments.assumed, *grounds))))
    statement = comparison.generating()
    if not prove(statement).complete or (found := judge(statement)).verdict != "proved":
        return None
    # A further proviso may be about the argument, and leave none.
    return whole if (whole := joined([moments, found])).provided == moments.provided else None
