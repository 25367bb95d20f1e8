r"""What a step takes for granted about its random names: their moments, and which are independent.

`\mu_X` is the mean of `X`. After `Q = E[w w^T]` that holds at every time, and after `X \perp Y` they factor.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial, reduce
from itertools import product

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import is_random
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.rules import offset
from derivcheck.infer.outline import Outline, Unit, Written
from derivcheck.infer.probability import speaks_of_a_chain
from derivcheck.infer.suppositions import Supposition
from derivcheck.judge.scanning import names_read
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.tree import ZERO, Binary, Call, Name, Node, Number, Transpose, walk
from derivcheck.text import Text

_NAMED = Evidence("it is the usual name of this moment")
_UNCORRELATED = Evidence("the noise of a filter is uncorrelated with what came before it")
_REACH = 8  # formulas
_MEANS = frozenset(("E", "Var", "Cov"))
_PERPENDICULAR = re.compile(
    r"([^=|]{1,40}?)(?:\\perp(?:\s*\\!)*(?:\s*\\perp)?|\\indep|[⊥⫫])([^=|]{1,40}?)(?:(?:\||\\mid)([^=|]{1,40}?))?[\s,.]*"
)
_TRANSPOSE = re.compile(r"\\(?:top|intercal)")
_DATED = re.compile(r"_\{?([kt](?:[-+]1)?)")
_IGNORED = re.compile(
    r"_(?:[kt]|\{\s*[kt]\s*(?:[-+]\s*1\s*)?\})|\\(?:begin|end)\{\w+\*?\}"
    r"|\\(?:left|right|[bB]igg?|math\w+|boldsymbol|bm|text|operatorname|[,;!]|(?=E\b))|[\s&^(){}\[\]]"
)
_MATRIX, _VECTOR = r"(?P<matrix>[^=,.]{1,10}?)", r"(?P<vector>[^=,.]{1,14}?)"
_STARTS, _ENDS = r"(?:^|(?<=[=,])|(?<=\\\\))", r"(?=$|[=,.]|\\\\|\\tag|\\q?quad)"
_COVARIANCES = [
    re.compile(_STARTS + each + _ENDS)
    for each in (
        rf"{_MATRIX}=E{_VECTOR}(?P=vector)T",
        rf"E{_VECTOR}(?P=vector)T={_MATRIX}",
        rf"[pP]?{_VECTOR}\\simN0,{_MATRIX}",
    )
]
_MOMENT = re.compile(r"(mu|Sigma|sigma)_([a-zA-Z]{1,2}?)(given\w+)?(_2)?")
_HAS_SUBSCRIPT = re.compile(r"E\}*\s*_")


class Moments:
    def __init__(self, outline: Outline) -> None:
        self._formulas = outline.formulas

    def of(self, unit: Unit, step: Step) -> Iterator[Supposition]:
        if step.error or _MEANS.isdisjoint(names_read(step)) and not step.entry.setting.vocabulary.outcomes:
            return
        place = unit.displays[0].place
        for group in (self._independences(place, step), self._noises(place, step), _named(step)):
            found = [each for each in group if prose.is_meaningful(step.scope, each[0])]
            if found and isinstance(found[0][0], Binary):  # a step needs all its moments at once
                found = [(reduce(partial(Binary, "and"), (each for each, _ in found)), found[0][1])]
            yield from (Supposition(*each) for each in found)

    def _independences(self, place: int, step: Step) -> Iterator[tuple[Node, Evidence]]:
        r"""`X \perp Y | Z`, shortly before. Of vectors that are not random it says something else."""
        for formula in self._formulas[max(place - _REACH, 0) : place]:
            if found := _PERPENDICULAR.fullmatch(formula.text.value):
                groups = [
                    [_random_name(each, step) for each in text.split(",")] for text in found.groups() if text
                ]
                if all(map(all, groups)):
                    left, right, *given = (", ".join(group) for group in groups)
                    sides = ", ".join(f"[{each}]" if "," in each else each for each in (left, right))
                    condition = parse_expression(Text(f"independent({' | '.join((sides, *given))})"))
                    yield condition, Evidence("the notes state it", formula.text.span())

    @cached_property
    def _covariances(self) -> Mapping[tuple[str, str], Written]:
        """By the `_letters` of a vector and a matrix, the first formula that says `E[w w^T] = Q` of them."""
        found: dict[tuple[str, str], Written] = {}
        for formula in self._formulas:
            for each in (
                each for pattern in _COVARIANCES for each in pattern.finditer(_letters(formula.text.value))
            ):
                found.setdefault((each["vector"], each["matrix"]), formula)
        return found

    @cached_property
    def _is_filter(self) -> bool:
        return speaks_of_a_chain(text for each in self._formulas for text in each.prose)

    def _noises(self, place: int, step: Step) -> Iterator[tuple[Node, Evidence]]:
        """Their covariances at any time. In a filter, noise is also uncorrelated with what came before it."""
        values = {node: _letters(node.span.source) for _, node in _values(step) if node.span}
        random = [node for node in values if _is_random(_name(node), step)]
        for vector in random:
            for matrix, letters in values.items():
                stated = self._covariances.get((values[vector], letters))
                if stated and stated.place < place and _time(matrix) in (None, _time(vector)):
                    evidence = Evidence("the notes state it, and it holds at any time", stated.text.span())
                    yield Binary("=", _mean_product(vector, vector), matrix), evidence
        kinds = {node: kind for node in random for kind in "QR" if (values[node], kind) in self._covariances}
        for noise, other in product(kinds if kinds and self._is_filter else (), random):
            ours, theirs = _time(noise) or 0, _time(other) or 0
            # A prediction holds the process noise before it, and an update holds the measurement noise.
            is_earlier = theirs < ours or theirs == ours and ("-" in values[other]) == (kinds[noise] == "R")
            if is_earlier and other not in kinds or kinds.get(other, kinds[noise]) < kinds[noise]:
                yield Binary("=", _mean_product(other, noise), ZERO), _UNCORRELATED


def _letters(text: str) -> str:
    r"""Without brackets, fonts, spaces or times: `P_k^- = E[e_k^- e_k^{-T}]` is `P-=Ee-e-T`.

    A side with two different times is left out.
    """
    sides = ("?" if len(set(_DATED.findall(side.replace(" ", "")))) > 1 else side for side in text.split("="))
    return _IGNORED.sub("", _TRANSPOSE.sub("T", "=".join(sides)))


def _time(node: Node) -> int | None:
    """1 for the member `k + 1`."""
    return offset(node.args[0])[1] if isinstance(node, Call) and node.args else None


def _mean_product(left: Node, right: Node) -> Node:
    return Call(Name("E"), (Binary("@", left, Transpose(right)),))


def _random_name(text: str, step: Step) -> str:
    """That of the random variable or the outcome that is written so. The value `x` stands for `X` too."""
    name = "_".join(re.findall(r"\w+", re.sub(r"\\(?:math\w+|boldsymbol|bm)|_", " ", text)))
    found = (
        each for each in (name, name.lower()) if _is_random(each, step) or step.scope.kind(each) == "outcome"
    )
    return next(found, "")


def _values(step: Step) -> list[tuple[str, Node]]:
    """The names and members in it, each with its name."""
    nodes = [node for side in step.sides for node in walk(side)]
    called = {id(node.function) for node in nodes if isinstance(node, Call)}
    return [
        (name, node)
        for node in dict.fromkeys(n for n in nodes if id(n) not in called)
        if (name := _name(node))
    ]


def _named(step: Step) -> Iterator[tuple[Node, Evidence]]:
    r"""`\mu_X`, `\Sigma_X`, `\sigma_X^2` and `\Sigma_{XY}`."""
    values = _values(step)
    random = [(name, node) for name, node in values if _is_random(name, step)]
    for name, node in values if random else ():
        found = _MOMENT.fullmatch(name)
        # `\mu_{z|x}` is the mean only under a distribution that the step names.
        if found is None or found[3] and not _HAS_SUBSCRIPT.search(step.line.text.value):
            continue
        subjects = [[each for own, each in random if own.partition("_")[0] == letter] for letter in found[2]]
        if any(len(each) != 1 for each in subjects) or found[1] == "mu" and subjects[1:]:
            continue
        word = "Cov" if subjects[1:] else "E" if found[1] == "mu" else "Var"
        is_root = word == "Var" and found[1] == "sigma" and not found[4]
        moment = Call(Name(word), tuple(each[0] for each in subjects))
        condition = Binary("=", moment, Binary("^", node, Number("2")) if is_root else node)
        yield condition, _NAMED


def _name(node: Node) -> str:
    """Of a value, or of the family that it is a member of."""
    head = node.function if isinstance(node, Call) else node
    return head.id if isinstance(head, Name) else ""


def _is_random(name: str, step: Step) -> bool:
    declared = step.scope.declaration(name)
    return bool(declared and declared.type and is_random(declared.type))
