r"""Narrows the types of the names in a named density to where that is meant.

With `pdf(k[i], poisson(r))` the entries of `k` are whole, and the `sigma` of a normal density is positive.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derivcheck.infer.facts import Fact
from derivcheck.terms.distributions import LAWS

_DENSITY = re.compile(r"\bpdf\((\w+)(?:\[[^]]*\]|\([^)]*\))?, (\w+)\(")
_TYPES = {"binary": "binary", "integer": "natural", "positive": "positive", "probability": "probability"}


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
        for fact in facts
    ]
