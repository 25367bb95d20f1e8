"""Narrows a failed `left ~ normal(m, S)` to the equation that fails, `E(left) = m` or `Var(left) = S`.

The search can then make every edit that it makes in an equation. A repair must still prove the whole step.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derivcheck.discourse.steps.entry import Entry
from derivcheck.elaborate.distributed import as_law
from derivcheck.hints.building import call
from derivcheck.hints.edits import Edit
from derivcheck.hints.splicing import Source
from derivcheck.hints.trials import Statement, Trials
from derivcheck.sample import Screen
from derivcheck.syntax.tree import Call, Name, Node
from derivcheck.text import Span

_MOMENTS = ("E", "Var")


@dataclass(frozen=True)
class Parameter:
    whole: Statement
    law: Call
    place: int

    @property
    def equation(self) -> Statement:
        moment = call(_MOMENTS[self.place], self.whole.left)
        return Statement(self.whole.scope, "=", moment, self.law.args[self.place], None)

    def law_with(self, value: Node) -> Call:
        return replace(self.law, args=(*self.law.args[: self.place], value, *self.law.args[self.place + 1 :]))


def wrong_parameter(statement: Statement) -> Parameter | None:
    """The covariance, unless the mean is wrong."""
    law = as_law(statement.right)
    if statement.relation != "~" or statement.claim() is None:
        return None
    if not (isinstance(law, Call) and law.function == Name("normal")):
        return None
    mean, spread = (Parameter(statement, law, place) for place in range(len(_MOMENTS)))
    if (claim := mean.equation.claim()) is None:
        return None
    return spread if Screen(claim).admits(claim) else mean


class ParameterTrials(Trials):
    def __init__(self, parameter: Parameter) -> None:
        super().__init__(parameter.equation)
        self._parameter = parameter

    def proves(self, statement: Statement) -> bool:
        law = self._parameter.law_with(statement.right)
        whole = replace(self._parameter.whole, scope=statement.scope, right=law)
        return statement.left == self.statement.left and super().proves(whole)


class ParameterSource(Source):
    """Its texts are those of the whole distribution."""

    def __init__(self, entry: Entry, parameter: Parameter, latex_line: bool) -> None:
        super().__init__(entry, parameter.equation.right, latex_line)
        self._parameter = parameter

    def rewritings(self, edit: Edit) -> Iterator[tuple[str, Node, Span | None]]:
        for text, read, changed in super().rewritings(edit):
            if isinstance(law := as_law(read), Call) and len(law.args) == len(_MOMENTS):
                value = law.args[self._parameter.place]
                if law == self._parameter.law_with(value):
                    yield text, value, changed
