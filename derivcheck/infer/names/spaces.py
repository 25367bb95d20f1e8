r"""Gives sizes the author's letters, where a chain ends in a shape that must be checked against them.

After `o \in \mathbb R^q`, the chain `\nabla_o L = o - y \in \mathbb R^q` has the size `q`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Formula
from derivcheck.infer.names.evidence import STATED, Record, Sighting, Statement, stated
from derivcheck.infer.names.formulas import Surveyed


def shapes(
    formulas: Sequence[Surveyed], sightings: Sequence[Sighting], record: Record, values: Collection[str]
) -> tuple[list[str], list[Formula]]:
    """The sizes to declare, and what has them: first the names, so that a chain that differs does not fit."""

    def is_usable(statement: Statement | None) -> bool:
        sizes = statement.sizes if statement and statement.reason == STATED and not statement.is_row else ()
        return bool(sizes) and all(size.isalpha() and size not in values for size in sizes)

    ends = [
        (chain[-2].side, said)
        for chain in (chain for each in formulas for chain in each.chains if chain[2:])
        if chain[-1].side and chain[-1].side.relation == "in" and len(chain[-1].row) == 1
        if (said := stated(chain[-1].row[0])) and is_usable(said)
    ]
    named = [(name, said) for name, said in _statements(sightings if ends else (), record) if is_usable(said)]
    tests = [Formula.of(name, _zeros(said)) for name, said in named]
    for side, said in ends:
        zeros = Formula.of(_zeros(said))
        tests += [replace(zeros, sides=(side.read, *zeros.sides))] if side else []
    return list(dict.fromkeys(size for _, said in (*named, *ends) for size in said.sizes)), tests


def _statements(sightings: Sequence[Sighting], record: Record) -> Iterator[tuple[str, Statement]]:
    """The nearest for each name, with a member of it if that is what has the shape."""
    for name, own in {each.mention.name: each for each in sightings if not each.mention.law}.items():
        near = sorted(record.near([own]), key=lambda pair: -pair[1])
        if found := next((each for each, _ in near if each.statement and each.statement.sizes), None):
            scripts = found.mention.scripts
            members = ", ".join("1" * (len(scripts.lower) + len(scripts.upper)))
            yield from (
                [(f"{name}({members})" if members else name, found.statement)] if found.statement else ()
            )


def _zeros(statement: Statement) -> str:
    return f"zeros({', '.join(statement.sizes)})"
