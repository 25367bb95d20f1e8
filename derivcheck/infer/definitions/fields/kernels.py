r"""Where neither has a formula, a kernel is the inner product of the features.

So `k(x, z)` is `\phi(x)^\top \phi(z)`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivcheck import lexicon
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.fields.revision import Revision
from derivcheck.infer.outline import Written

_KERNELS = ("k", "K", "kappa")
_FEATURES = ("phi", "varphi", "Phi", "psi")


def is_used(formulas: Sequence[Written]) -> bool:
    words = re.compile(f"{lexicon.KERNEL}", re.I)
    return any(words.search(text) for each in formulas for text in each.prose)


def apply(revision: Revision) -> None:
    for features in filter(None, map(revision.let, _FEATURES)):
        argument, _, result = features.value.partition(" -> ")
        for kernel in filter(None, map(revision.let, _KERNELS)):
            fits = kernel.value == f"{argument}, {argument} -> real" and result.startswith("real[")
            if fits and not any(map(revision.is_defined, (kernel.name, features.name))):
                body = f"{features.name}(one).T @ {features.name}(other)"
                revision.define(f"{kernel.name}(one, other)", body, Evidence("the text speaks of a kernel"))
