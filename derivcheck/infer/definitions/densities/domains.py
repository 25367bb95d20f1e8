r"""Narrows the types of the names in a named density to where that is meant.

With `pdf(t[i], gamma(a, b))` the entries of `t` are positive, and so is the `sigma` of a normal density.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.terms.distributions import LAWS

_NORMAL = re.compile(r"\bgaussian\((\w+)[,(]")
_DENSITY = re.compile(r"\bpdf\((\w+)(?:\[[^]]*\]|\([^)]*\))?, (\w+)\(")
_TYPES = {"positive": "positive", "probability": "probability"}


def with_domains(facts: Sequence[Fact], lengths: Mapping[str, str]) -> list[Fact]:
    """`lengths` are those that the notes state, by the letter of the vector."""
    bodies = " ".join(fact.value for fact in facts if fact.section == "define")
    types = {name: _TYPES.get(LAWS[law].domain) for name, law in _DENSITY.findall(bodies) if law in LAWS}
    types |= dict.fromkeys(re.findall(r"\b[pPqf]_\w+_given\b", bodies), "positive")  # its other entries
    if "gaussian(" in bodies:
        types |= dict.fromkeys(re.findall(r"\bsigma\w*", bodies), "positive")
    return [
        replace(fact, value=re.sub("^real(?!.*->)", kind, fact.value))
        if fact.section == "let" and (kind := types.get(fact.name))
        else fact
        for fact in _with_dimension(facts, bodies, lengths)
    ]


def _with_dimension(facts: Sequence[Fact], bodies: str, lengths: Mapping[str, str]) -> Sequence[Fact]:
    r"""After `x \in R^d`, the `d` of `(2\pi)^{d/2}` is the length of a normal `x`, if it has no other use."""
    lets = {fact.name: fact for fact in facts if fact.section == "let"}
    types = (f"{fact.key.removeprefix(name)} {fact.value}" for name, fact in lets.items())
    used = set(re.findall(r"\w+", " ".join((bodies, *types))))
    for vector in filter(None, map(lets.get, _NORMAL.findall(bodies))):
        shape = re.fullmatch(r"real\[(\w+)\]", vector.value)
        letter = lets.get(lengths.get(vector.name.partition("_")[0], ""))
        if shape and letter and letter.key not in used and letter.value in ("real", "size"):
            named = Fact("define", letter.key, shape[1], Evidence("it is the length of a normal vector"))
            return [named if fact is letter else fact for fact in facts]
    return facts
