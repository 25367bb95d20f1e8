"""The order in which edits are tried: the commonest slips first."""

from __future__ import annotations

from typing import NamedTuple

from derivcheck.hints.edits import Rule
from derivcheck.hints.rules import distributions, indices, matrices, powers, probabilities, scalars, structure
from derivcheck.hints.rules.solved import Solver

__all__ = ["FOR_INEQUALITY", "FOR_SUBJECT", "FOR_VARIED", "Plan", "Solver", "for_equality"]


class Plan(NamedTuple):
    """The unlikely rules are tried only while nothing has been found."""

    likely: tuple[Rule, ...]
    unlikely: tuple[Rule, ...] = ()


# Nearly any edit that makes one side larger would repair an inequality: a change of sign above all.
FOR_INEQUALITY = Plan((indices.indices, indices.ranges))
# Any other edit of a chain's first expression would change what is being derived.
FOR_SUBJECT = (scalars.readings, indices.ranges, matrices.transposes)
# An edit that drops a part might only turn it into a constant.
FOR_VARIED = Plan(
    (
        distributions.parameters,
        scalars.optima,
        scalars.signs,
        scalars.exponents,
        scalars.inverses,
        scalars.numbers,
        matrices.transposes,
    ),
    (indices.ranges, scalars.symbols),
)


def for_equality(solver: Solver | None = None) -> Plan:
    likely = (
        probabilities.scores,
        distributions.parameters,
        scalars.signs,
        scalars.readings,
        *([solver.factors] if solver else ()),
        matrices.transposes,
        matrices.orders,
        indices.indices,
        scalars.exponents,
        indices.ranges,
        indices.missing_indices,
        indices.missing_sums,
        scalars.inverses,
        structure.brackets,
        scalars.numbers,
        scalars.symbols,
        structure.extras,
        indices.conditions,
    )
    unlikely = (
        probabilities.probabilities,
        indices.layers,
        structure.omissions,
        indices.missing_entries,
        *([solver.terms] if solver else ()),
        powers.counted_powers,
        structure.arguments,
        structure.operators,
        matrices.rearrangements,
        indices.renamings,
        structure.missing_functions,
        structure.wrong_arguments,
        matrices.missing_matrices,
        structure.missing_operands,
    )
    return Plan(likely, unlikely)
