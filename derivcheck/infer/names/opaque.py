r"""Takes a call that the language cannot read, or need not open, as one name.

`p(x_i \mid \theta)` is an entry of an arbitrary positive vector. Under `\nabla_\theta` that vector is the
exponential of an arbitrary function of theta, and inside an expectation it is random.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Candidate, Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.names.habits import holds
from derivcheck.infer.names.mentions import Mention, Role
from derivcheck.infer.names.naming import written_call
from derivcheck.syntax.latex.pieces import Pieces

OPAQUE = "it stands for an expression that is not opened"


def is_opaque(fact: Fact) -> bool:
    """A step that fails with such a name may yet follow from what the name stands for."""
    return fact.evidence.reason == OPAQUE


def held_indices(mention: Mention) -> list[Pieces]:
    held: list[Pieces] = []
    mention.sorter.blanked(written_call(mention), held)
    return held


def outcomes_in(mention: Mention, outcomes: Sequence[str]) -> list[str]:
    """`b(s, a)` is no constant in a mean or a sum over `a`."""
    return [name for name in outcomes if holds(written_call(mention), [name.partition("_")[0]])]


def candidates(mention: Mention) -> list[Candidate]:
    count, evidence = len(held_indices(mention)), Evidence(OPAQUE)
    is_positive = mention.law == "probability"
    found = [Candidate(("positive" if is_positive else "real") + _axes(count), evidence)]
    params = ", ".join(f"k{at}=1..?" for at in range(count))
    arrays = [Candidate("real" + _axes(rank), evidence, params) for rank in (1, 2) if not is_positive]
    return found + arrays


def _axes(rank: int) -> str:
    return f"[{', '.join('?' * rank)}]" if rank else ""


def opened(fact: Fact, mentions: Sequence[Mention], variables: Mapping[str, str]) -> Iterator[Fact]:
    """Its `let`, or what replaces that. `variables` are what is differentiated by in it, with their types."""
    name, real = fact.key.partition("(")[0], re.sub("^positive", "real", fact.value)
    is_random = any(Role.AVERAGED in each.roles for each in mentions)
    if not variables and real == fact.value or not (variables or is_random):
        yield replace(fact, value="random " * is_random + fact.value)
        return
    if fact.key != name or "" in variables.values():
        return  # No type says that, so the steps that use it stay unread.
    inner = body = f"{name}_log" if real != fact.value else f"{name}_of"
    if variables and is_random:
        variables = {**variables, f"{name}_noise": "real"}
        yield replace(fact, key=f"{name}_noise", value="random real")
    if variables:
        body = f"{inner}({', '.join(variables)})"
    yield replace(
        fact, key=inner, value=f"{', '.join(variables.values())} -> {real}" if variables else f"random {real}"
    )
    yield Fact("define", name, f"exp({body})" if real != fact.value else body, fact.evidence)


def dependent(fact: Fact, variables: Mapping[str, str]) -> Iterator[Fact]:
    """In place of its `let`, an arbitrary function of the variables too. A family cannot be one."""
    name, kind = fact.key, "real -> real" if fact.value == "function" else fact.value
    inputs, _, result = kind.rpartition(" -> ")
    if not name.isidentifier() or not result.startswith(("real", "row")):
        return
    own = [f"argument{at}" for at in range(inputs.count("real"))]
    listed = ", ".join([*filter(None, [inputs]), *variables.values()])
    yield Fact("let", f"{name}_of", f"{listed} -> {result}", Evidence(OPAQUE))
    key = f"{name}({', '.join(own)})" if own else name
    yield Fact("define", key, f"{name}_of({', '.join([*own, *variables])})", Evidence(OPAQUE))
