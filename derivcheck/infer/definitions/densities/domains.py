r"""Narrows the types of the names in a named density to where that is meant.

With `pdf(t[i], gamma(a, b))` the entries of `t` are positive, and so is the `sigma` of a normal density.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.terms.distributions import LAWS

DIMENSIONS = frozenset("dDkmnp")
_NORMAL = re.compile(r"\bgaussian\((\w+)[,(]")
_DENSITY = re.compile(r"\bpdf\((\w+)(?:\[[^]]*\]|\([^)]*\))?, (\w+)\(")
_TYPES = {"positive": "positive", "probability": "probability"}


def with_domains(facts: Sequence[Fact]) -> list[Fact]:
    bodies = " ".join(fact.value for fact in facts if fact.section == "define")
    types = {name: _TYPES.get(LAWS[law].domain) for name, law in _DENSITY.findall(bodies) if law in LAWS}
    types |= dict.fromkeys(re.findall(r"\b[pPqf]_\w+_given\b", bodies), "positive")  # its other entries
    if "gaussian(" in bodies:
        types |= dict.fromkeys(re.findall(r"\bsigma\w*", bodies), "positive")
    return [
        replace(fact, value=re.sub("^real(?!.*->)", kind, fact.value))
        if fact.section == "let" and (kind := types.get(fact.name))
        else fact
        for fact in _with_dimension(facts, bodies)
    ]


def _with_dimension(facts: Sequence[Fact], bodies: str) -> Sequence[Fact]:
    r"""The `d` of `(2\pi)^{d/2}` is the length of the normal vector, if it has no other part."""
    vectors, read = _NORMAL.findall(bodies), set(re.findall(r"\w+", bodies))
    lets = [fact for fact in facts if fact.section == "let"]
    shapes = (re.fullmatch(r"real\[(\w+)\]", fact.value) for fact in lets if fact.name in vectors)
    free = [fact for fact in lets if fact.key in DIMENSIONS - read and fact.value == "real"]
    match list({shape[1] for shape in shapes if shape}), free:
        case [length], [letter]:
            named = Fact("define", letter.key, length, Evidence("it is the dimension of a normal vector"))
            return [named if fact is letter else fact for fact in facts]
    return facts
