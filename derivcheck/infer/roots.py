"""Ties the square root of a matrix to that matrix, where the notes define it.

With `A: X.T @ X`, the name `A_root` for `A^{1/2}` has `A = A_root @ A_root`.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.suppositions import Supposition, is_defined
from derivcheck.judge.scanning import names_read
from derivcheck.syntax.latex.letters import INVERSE_ROOT, ROOT
from derivcheck.syntax.tree import Binary, Call, Name, Node


def properties(step: Step) -> Iterator[Supposition]:
    vocabulary, names = step.entry.setting.vocabulary, names_read(step)
    evidence = Evidence("it is written as the square root of a matrix")
    for name in sorted(names):
        base, _, label = name.rpartition("_")
        if (
            label not in (ROOT, INVERSE_ROOT)
            or vocabulary.form(Name(name)) != "matrix"
            or is_defined(name, step)
        ):
            continue
        root: Node = Name(name) if label == ROOT else Call(Name("inv"), (Name(name),))
        if base in names and name not in vocabulary.mentions(base):
            yield Supposition(Binary("=", Name(base), Binary("@", root, root)), evidence)
