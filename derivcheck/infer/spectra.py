r"""What holds of the vectors that the text calls eigenvectors.

After "$u$ is a unit eigenvector of $S$ with eigenvalue $\lambda$", a step may use `S @ u = lambda * u`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derivcheck import lexicon
from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.formulas import read_expression
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.infer.suppositions import Supposition, for_every_index
from derivcheck.judge.scanning import names_read
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Call, Node
from derivcheck.text import InputError, Text

_REACH = 30  # formulas
_WORDS = r"(?:\s+[a-z-]+){0,4}?\s*"
# How the text before a formula, or the text after it, makes it a vector, their matrix or a value.
_VECTOR = (
    rf"{lexicon.EIGENVECTOR}(?:\s+(?:is|are))?\s*$",
    rf"\s*{lexicon.COPULA}[^.;$]{{0,40}}?{lexicon.EIGENVECTOR}",
)
_MATRIX = rf"{lexicon.EIGENVECTOR}(?:\s*\$[^$]+\$)?\s+of{_WORDS}$", rf"\s*的\S{{0,4}}{lexicon.EIGENVECTOR}"
_VALUE = (
    rf"{lexicon.EIGENVALUE}(?:\s+(?:is|are))?\s*$",
    rf"\s*{lexicon.COPULA}[^.;$]{{0,40}}?{lexicon.EIGENVALUE}",
)


def properties(step: Step, unit: Unit, outline: Outline) -> Iterator[Supposition]:
    """Those of a symmetric matrix are taken to be orthonormal."""
    place = unit.displays[0].place
    inline = [each for each in outline.formulas[max(place - _REACH, 0) : place] if not each.passage]
    if not (vector := _nearest(_VECTOR, "column", inline, step)):
        return
    u, family = to_plain(vector), next(names_in(vector))
    is_family, texts = isinstance(vector, Call), []
    words = lexicon.HAS_EIGENBASIS + lexicon.UNIT_LENGTH if is_family else lexicon.UNIT_LENGTH
    if any(re.search(f"{words}", text, re.I) for each in inline for text in each.prose):
        basis = f"{family}(one).T @ {family}(other) = ind(one = other) for one, other"
        texts.append(basis if is_family else f"{u}.T @ {u} = 1")
    matrix, value = _nearest(_MATRIX, "matrix", inline, step), _nearest(_VALUE, "scalar", inline, step)
    if matrix and value:
        texts.insert(0, f"({to_plain(matrix)}) @ {u} = {to_plain(value)} * {u}")
    for condition in (for_every_index(parse_expression(Text(text)), step.scope) for text in texts):
        if prose.is_meaningful(step.scope, condition):
            yield Supposition(condition, Evidence(f"the text calls `{family}` an eigenvector"))


def _nearest(words: tuple[str, str], form: str, formulas: list[Written], step: Step) -> Node | None:
    """The last formula of that form that the words stand beside, if the step reads it."""
    vocabulary = step.entry.setting.vocabulary
    for each in reversed(formulas):
        before, after = each.prose
        if re.search(words[0], before[-80:], re.I) or re.match(words[1], after, re.I):
            with suppress(InputError):
                first = each.text.value.split(",")[0]
                tree = read_expression(Text(f"${first}$"), vocabulary, each.macros)
                if vocabulary.form(tree) == form and next(names_in(tree), "") in names_read(step):
                    return tree
    return None
