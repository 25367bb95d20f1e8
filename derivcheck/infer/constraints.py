"""Short conditions that notes state once and then rely on, found by their looks.

After `$0 < \\gamma < 1$` or `$\\|w\\| = 1$`, a step some pages later may still need it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from derivcheck import lexicon
from derivcheck.discourse.notes import prose
from derivcheck.discourse.reading import read_conditions
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.formulas import read_expression
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.infer.suppositions import Supposition, as_needed_in
from derivcheck.judge.scanning import variables_in
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Name, Node
from derivcheck.text import InputError, Text

_MAX_KEPT = 16  # the nearest of each kind
_SCRIPT = r"(?:[_^](?:\w|\{[\w(), ]{1,8}\}))?"
_LETTER = r"\\?[a-zA-Z]+"
_NAME = rf"(?:\\[a-z]+\s*\{{\s*{_LETTER}\s*\}}|\{{\\bf\s+{_LETTER}\}}|{_LETTER}){_SCRIPT}"
_NUMBER = r"\s*-?\d+(?:\.\d+)?\s*"
_ORDER = r"\s*(?:[<>]|\\[lg](?:t|eq?|eqslant)(?![a-z]))"
_BOUND = re.compile(
    rf"\s*(?:{_NUMBER}{_ORDER}\s*)?\|?{_NAME}\|?"
    rf"(?:{_ORDER}{_NUMBER}|\s*\\in\s*(?:\\left)?[(\[]{_NUMBER},{_NUMBER}(?:\\right)?[)\]])[\s,.]*"
)
_BARS = r"(?:\\(?:left|right))?(?:\|\||\\\||\\[lr]?Vert)\s*"
_TRANSPOSE = r"(?:'|\^\{?\s*(?:T|\\top|\\intercal|\\(?:math|text)\w*\s*\{?T\}?)\}?)\s*"
_ENDS = r"(?=\s*(?:$|[,.;}](?!\d)|\\\\|\\q?quad))"
_IS_UNIT = rf"\s*=\s*(?:1|(?:\\[a-z]+\s*\{{I\}}|I){_SCRIPT}){_ENDS}"
_NORMALISED = re.compile(
    rf"(?:^|(?<=[,{{}}&])|(?<=quad))\s*"
    rf"(?:{_BARS}{_NAME}\s*{_BARS}{_SCRIPT}{_SCRIPT}|({_NAME}){_TRANSPOSE}\1|({_NAME})\s*\2{_TRANSPOSE}){_IS_UNIT}"
)
_TOTAL = re.compile(r"\s*(?:\\sum[^=]*(?:=[^=]*\}[^=]*)?=\s*1|(?:\\math\w+\s*\{?|\\)?E\b[^=]+=\s*0)[\s,.]*")
_NORMAL = re.compile(
    rf"({_NAME})\s*&?\s*(?:\\(?:overset|stackrel)\s*\{{\S*\}}\s*\{{)?\\sim\}}?\s*&?\s*(?:\\math\w+\s*\{{?|\\)?N\}}?\s*"
    r"(?:\\left)?\(([^,()|;]+),([^,()]+?)(?:\\right)?\)"
)
_ZEROS = re.compile(rf"\s*(?:\\[a-z]+\s*\{{?\s*[0O]\s*\}}?|0){_SCRIPT}\s*")
_SYMMETRIC = re.compile(rf"({_NAME})\s*\\in\s*\\math(?:bb|bf)\s*\{{?S\}}?\s*[_^]")
_MATRIX = re.compile(rf"({_NAME})\s*\\in\s*[^^=]{{1,16}}\^\s*\{{([^{{}}]+)\\times([^{{}}]+)\}}")


class _Stated(NamedTuple):
    formula: Written
    text: Text


class Constraints:
    def __init__(self, outline: Outline) -> None:
        self._formulas = outline.formulas

    def bounds(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        """Such as `0 < gamma < 1`, but for those that open a case."""
        return _nearest(self._bounds, unit, step)

    def equations(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        """Norms and totals of 1, symmetry, means and variances."""
        return _nearest(self._equations, unit, step)

    def is_oblong(self, name: str, unit: Unit, step: Step) -> bool:
        """Whether the matrix may not be square: by its last stated sizes, or else by words on its columns."""
        if shape := self._last_shape(name, unit, step):
            return not shape[1]
        return self._says(lexicon.ORTHOGONAL_LINES, unit.displays[-1].place - _MAX_KEPT, unit)

    def is_stated_oblong(self, name: str, unit: Unit, step: Step) -> bool:
        """Whether it got two different sizes shortly before, and the text has not made them equal since."""
        shape = self._last_shape(name, unit, step)
        if shape is None or shape[1] or unit.displays[0].place - shape[0].formula.place > _MAX_KEPT:
            return False
        return not self._says(lexicon.MAY_BE_SQUARE, shape[0].formula.place, unit)

    def _says(self, words: lexicon.Words, first: int, unit: Unit) -> bool:
        formulas = self._formulas[max(first, 0) : unit.displays[-1].place + 1]
        return any(re.search(f"{words}", text, re.I) for each in formulas for text in each.prose)

    def _last_shape(self, name: str, unit: Unit, step: Step) -> tuple[_Stated, bool] | None:
        end = bisect_right(self._matrices, unit.displays[-1].place, key=lambda each: each[0].formula.place)
        for stated, is_square in reversed(self._matrices[max(end - _MAX_KEPT, 0) : end]):
            with suppress(InputError):
                vocabulary = step.entry.setting.vocabulary
                if read_expression(stated.text, vocabulary, stated.formula.macros) == Name(name):
                    return stated, is_square
        return None

    @cached_property
    def _matrices(self) -> list[tuple[_Stated, bool]]:
        """The names with two stated sizes, and whether those are the same."""
        return [
            (_Stated(each, Text(f"${name}$")), rows.strip() == columns.strip())
            for each in self._formulas
            for name, rows, columns in _MATRIX.findall(each.text.value)
        ]

    @cached_property
    def _bounds(self) -> list[_Stated]:
        opens_case = re.compile(rf"(?:{lexicon.OPENS_CASE})\W*$", re.I)
        inline = (each for each in self._formulas if not each.passage and _BOUND.fullmatch(each.text.value))
        return [_Stated(each, each.text) for each in inline if not opens_case.search(each.prose[0][-20:])]

    @cached_property
    def _equations(self) -> list[_Stated]:
        return [_Stated(each, text) for each in self._formulas for text in _equations_in(each)]


def stated_sizes(formula: Written) -> list[str]:
    """Those of the first matrix whose shape it states."""
    found = _MATRIX.search(formula.text.value)
    return [each.strip() for each in found.groups()[1:]] if found else []


def _equations_in(formula: Written) -> Iterator[Text]:
    text = formula.text
    if not formula.passage and _TOTAL.fullmatch(text.value):
        yield text
    yield from (text.slice(*found.span()) for found in _NORMALISED.finditer(text.value))
    yield from (Text(f"{found[1]} = {{{found[1]}}}^T") for found in _SYMMETRIC.finditer(text.value))
    for name, mean, variance in _NORMAL.findall(text.value):
        yield _moment("E", name, "0" if _ZEROS.fullmatch(mean) else mean)
        if variance.strip() != r"\sigma" and not formula.has_other_parameter("normal", variance):
            yield _moment("Var", name, variance)
    if not formula.passage and (said := _said_moment(formula)):
        yield said


def _said_moment(formula: Written) -> Text | None:
    """`Var(x) = v` for the last formula of `$x$ has mean $m$ and variance $v$`."""
    before = formula.prose[0]
    word = re.search(
        rf"(?:({lexicon.MEAN})|{lexicon.VARIANCE})(?:\s*(?:of|is|为|是))?\s*$", before[-30:], re.I
    )
    pieces = re.split(r"(?<!\.[a-z])\.\s|。|\n\n", before.replace("$$", "$"))[-1].split("$") if word else []
    # Formulas and words take turns, back from the end.
    for text, words in zip(pieces[-2::-2], pieces[-3::-2], strict=False):
        if not re.search(rf"{lexicon.MEAN + lexicon.VARIANCE}\W*(?:of|is|为|是)?\s*$", words[-30:], re.I):
            name = re.match(rf"\s*{_NAME}(?=\s*(?:$|,|\\in))", text)
            general = name and re.sub(r"_\{?1\}?$", "_i", name[0]) if "," in text else name and name[0]
            return (
                _moment("E" if word and word[1] else "Var", general, formula.text.value) if general else None
            )
    return None


def _moment(kind: str, name: str, value: str) -> Text:
    return Text(rf"\operatorname{{{kind}}}[{name}] = {value}")


def _nearest(stated: list[_Stated], unit: Unit, step: Step) -> Iterator[Supposition]:
    """Of those before the unit that speak of the same names, only the last."""
    end = bisect_right(stated, unit.displays[0].place - 1, key=lambda each: each.formula.place)
    seen = set()
    for each in reversed(stated[max(end - _MAX_KEPT, 0) : end]):
        found = list(_read(each, step))
        if (names := frozenset(name for one in found for name in names_in(_subject(one)))) not in seen:
            seen.add(names)
            yield from found


def _subject(stated: Supposition) -> Node:
    is_equation = stated.sides and " = " in to_plain(stated.condition)
    return stated.sides[0] if is_equation else stated.condition


def _for_samples(text: Text, step: Step) -> Text:
    """What is said of each `x_i` holds of `x_n`, where the step counts with `n`."""
    index = next((each for each in "injkt" if step.scope.kind(each) == "index"), "i")
    return Text(text.value.replace("_i] =", f"_{index}] =")) if "_i] =" in text.value else text


def _read(stated: _Stated, step: Step) -> Iterator[Supposition]:
    """If it speaks of the step's own variables alone."""
    own = {name for side in step.sides for name in variables_in(side, step)}
    evidence = Evidence("the notes state it", stated.formula.text.span())
    with suppress(InputError):
        for condition in read_conditions(
            _for_samples(stated.text, step), step.entry.setting.vocabulary, stated.formula.macros
        ):
            if set() < variables_in(condition, step) <= own and prose.is_meaningful(step.scope, condition):
                yield Supposition(as_needed_in(step, condition), evidence)
