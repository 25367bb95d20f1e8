r"""The factors of an eigendecomposition, an SVD or a QR decomposition, where the text calls it that.

In "the SVD $X = U D V^\top$", the columns of `U` are orthonormal, `D` is diagonal and `V` is orthogonal.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derivcheck import lexicon
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.constraints import stated_sizes
from derivcheck.infer.definitions.excerpts import excerpt
from derivcheck.infer.definitions.fields.revision import Revision
from derivcheck.infer.definitions.sides import chains_of, row_of
from derivcheck.infer.names import Survey
from derivcheck.infer.outline import Unit, Written
from derivcheck.syntax.latex.letters import INVERSE_ROOT, ROOT, stem
from derivcheck.syntax.latex.pieces import Piece, spelled

_REACH = 80  # formulas after it, for which its names keep their meaning
_AROUND = 6  # formulas before it, which may give its sizes
_TRANSPOSES = ("T", r"\top", r"\intercal", r"\prime")
# By their usual letters, since `W \Sigma W^T` beside the word "eigenvalue" is mostly a covariance.
_PRODUCTS = re.compile(r"([UVQPEWRO]|Gamma|Phi) (?:Lambda|Delta|D|L) \1'|U (?:Sigma|Lambda|S|D) V'|Q R")
_ROOTS = {ROOT: "diag(sqrt({}))", INVERSE_ROOT: "diag(1/sqrt({}))"}


@dataclass(frozen=True)
class _Decomposition:
    """`whole` is `left @ middle @ right.T`. A QR decomposition has only `left`."""

    formula: Written
    whole: str
    left: str
    middle: str = ""
    right: str = ""


class Decompositions:
    def __init__(self, formulas: Sequence[Written], survey: Survey) -> None:
        self._formulas, self._survey = formulas, survey

    def apply(self, revision: Revision, unit: Unit) -> None:
        """The nearest one that has a name says what that is."""
        place, settled = unit.displays[-1].place, set[str]()
        for each in reversed(self._stated):
            names = {each.left, each.middle, each.right} - {""}
            if 0 <= place - each.formula.place <= _REACH and settled.isdisjoint(names):
                settled |= names
                evidence = Evidence(
                    f"it is a factor in a decomposition of `{each.whole}`", each.formula.text.span()
                )
                square = each.right if each.right and self._is_square(each, place) else ""
                _apply(each, square, revision, evidence)

    def _is_square(self, found: _Decomposition, place: int) -> bool:
        """Whether nothing so far says that its right factor may have only some of the columns."""
        formulas = self._formulas[max(found.formula.place - _AROUND, 0) : place + 1]
        for each in reversed(formulas):
            if (sizes := stated_sizes(each)) and self._survey.names(each)[:1] == [found.right]:
                return len({*sizes}) == 1
        return not any(re.search(f"{lexicon.TRUNCATED}", each.prose[0], re.I) for each in formulas)

    @cached_property
    def _stated(self) -> list[_Decomposition]:
        named = re.compile(f"{lexicon.DECOMPOSES}", re.I)
        near = (
            each for each in self._formulas if "=" in each.text.value and any(map(named.search, each.prose))
        )
        return [found for each in near for found in self._stated_in(each)]

    def _stated_in(self, formula: Written) -> Iterator[_Decomposition]:
        for chain in chains_of(formula):
            whole = self._survey.names(excerpt(formula, chain.sides[0].pieces))
            for side in chain.sides[1:] if whole else ():
                if side.relation in ("=", ":=") and _PRODUCTS.fullmatch(" ".join(map(_factor, row_of(side)))):
                    names = self._survey.names(excerpt(formula, side.pieces))
                    is_triangular = len(row_of(side)) == 2
                    if names[1:] and {*whole}.isdisjoint(names):
                        factors = names[:1] if is_triangular else (*names[:2], names[2 % len(names)])
                        yield _Decomposition(formula, "".join(whole), *factors)


def _factor(piece: Piece) -> str:
    """`V'` for the transpose of `V`, also where that is a macro such as `\\Vmat`."""
    marks = (
        "'" if each.text == "'" or spelled(each.content) in _TRANSPOSES else "?" for each in piece.scripts
    )
    return re.sub(r"^(?:b[mf]?|mat|m)(?=[A-Z])|(?<=[A-Z])(?:mat|b[mf]?)$", "", stem(piece)) + "".join(marks)


def _apply(found: _Decomposition, square: str, revision: Revision, evidence: Evidence) -> None:
    diagonal = _diagonal(found, revision, evidence)
    for name in filter(None, dict.fromkeys((found.left, found.right))):
        _orthonormal(name, name == square, revision, evidence)
    for label, root in _ROOTS.items() if diagonal else ():
        roots = {f"{found.middle}_{label}": root.format(diagonal)}
        if found.left == square and revision.about(square):
            roots[f"{found.whole}_{label}"] = f"{square} @ {root.format(diagonal)} @ {square}.T"
        for name in filter(revision.let, roots):
            revision.define(name, roots[name], evidence)


def _orthonormal(name: str, is_square: bool, revision: Revision, evidence: Evidence) -> None:
    """The notes may also name its columns, with its small letter."""
    column = name.lower()
    has_columns = not revision.let(name) and any(
        f"{column}(member)" in each.value for each in revision.about(name)
    )
    if len(sizes := revision.sizes(column if has_columns else name)) != 2:
        return
    rows, count = reversed(sizes) if has_columns else sizes
    if is_square and (size := revision.join(rows, count)):
        rows = count = size
    whole = name if rows == count else f"{name}_whole"
    revision.declare(whole, f"orthogonal[{rows}]", evidence)
    if whole != name:
        # Points are found far sooner for a part of an orthogonal matrix than under `U.T @ U = I`.
        revision.assume(f"{count} <= {rows}", evidence)
        revision.define(name, f"[{whole}[entry, member] for entry, member=1..{count}]", evidence)
    if has_columns:
        revision.define(f"{column}(member=1..{count})", f"{whole}[:, member]", evidence)


def _diagonal(found: _Decomposition, revision: Revision, evidence: Evidence) -> str:
    """Makes the middle factor diagonal. Gives the vector of its entries, if the unit has a use for that."""
    middle = found.middle
    forms = [
        name
        for name in (middle, *(f"{middle}_{label}" for label in _ROOTS))
        if middle and revision.about(name)
    ]
    sizes = next(filter(None, map(revision.sizes, forms)), [])
    is_eigen = found.left == found.right
    if len(sizes) != 2 or not (size := revision.join(*sizes) if is_eigen or len({*sizes}) == 1 else ""):
        return ""
    kind = (
        "real"
        if forms == [middle] and not any(revision.let(f"{found.whole}_{each}") for each in _ROOTS)
        else "positive"
    )
    letters = (middle.lower(), *["lambda"] * is_eigen)
    name = next((each for each in letters if len(revision.sizes(each)) == 1), "")
    if name and (size := revision.join(size, *revision.sizes(name))) and (fact := revision.let(name)):
        revision.declare(fact.key, fact.value.replace("real", kind), fact.evidence)
        entries = name if fact.key == name else f"[{name}(member) for member=1..{size}]"
    elif name:
        return ""
    else:
        revision.declare(entries := f"{middle}_diagonal", f"{kind}[{size}]", evidence)
    if revision.let(middle):
        revision.define(middle, f"diag({entries})", evidence)
    return entries
