"""The square root of a matrix, which inference takes as a name of its own, is symmetric.

`A^{1/2}` is `A_root`, so that `A` is `A_root @ A_root`, and `A^{-1/2}` is `A_invroot`.
"""

from __future__ import annotations

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.fields.revision import Revision
from derivcheck.syntax.latex.letters import INVERSE_ROOT, ROOT

_EVIDENCE = Evidence("it is written as the square root of a matrix")


def apply(revision: Revision) -> None:
    for name in sorted({fact.name for fact in revision.facts}, reverse=True):
        base, _, label = name.rpartition("_")
        if label not in (ROOT, INVERSE_ROOT) or len(sizes := revision.sizes(name)) != 2:
            continue
        if label == INVERSE_ROOT and revision.about(f"{base}_{ROOT}"):
            revision.define(name, f"inv({base}_{ROOT})", _EVIDENCE)
            continue
        revision.declare(name, f"symmetric[{sizes[0]}]", _EVIDENCE)
        if revision.sizes(base) == sizes:
            root = name if label == ROOT else f"inv({name})"
            revision.define(base, f"{root} @ {root}", _EVIDENCE)
