r"""What a field takes for granted, put in place of the `let` lines of the names that it concerns.

After "the eigendecomposition $A = V \Lambda V^\top$", `V: real[n, m]` becomes `V: orthogonal[n]`.
The text must name the field, and the notes' own definitions always win.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derivcheck.infer.definitions.fields import kernels, roots, schedules
from derivcheck.infer.definitions.fields.decompositions import Decompositions
from derivcheck.infer.definitions.fields.revision import Revision
from derivcheck.infer.facts import Fact
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Outline, Unit


class Fields:
    def __init__(self, outline: Outline, survey: Survey) -> None:
        self._decompositions = Decompositions(outline.formulas, survey)
        self._has_schedule = schedules.is_used(outline.formulas)
        self._has_kernel = kernels.is_used(outline.formulas)

    def applied(self, facts: Sequence[Fact], unit: Unit, is_defined: Callable[[str], bool]) -> list[Fact]:
        """`is_defined` says whether the notes have a formula for a name."""
        revision = Revision(facts, is_defined)
        self._decompositions.apply(revision, unit)
        roots.apply(revision)
        if self._has_schedule:
            schedules.apply(revision)
        if self._has_kernel:
            kernels.apply(revision)
        return revision.facts
