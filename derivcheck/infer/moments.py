r"""The moments that a step only names: `\mu_X` is the mean of `X`, and `\Sigma_X` or `\sigma_X^2` its variance.

So `E[X^2] = \sigma_X^2 + \mu_X^2` is proved, though no line says what the two stand for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from derivcheck.discourse.notes import prose
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import is_random
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.suppositions import Supposition
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number, walk

_NAMED = Evidence("it is the usual name of this moment")
_MOMENT = re.compile(r"(mu|Sigma|sigma)_([a-zA-Z]{1,2}?)(given\w+)?(_2)?")
_HAS_SUBSCRIPT = re.compile(r"E\}*\s*_")


def named(step: Step) -> Iterator[Supposition]:
    nodes = [node for side in step.sides for node in walk(side)]
    called = {id(node.function) for node in nodes if isinstance(node, Call)}
    values = [
        (name, node)
        for node in dict.fromkeys(n for n in nodes if id(n) not in called)
        if (name := _name(node))
    ]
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
        if prose.is_meaningful(step.scope, condition):
            yield Supposition(condition, _NAMED)


def _name(node: Node) -> str:
    """Of a value, or of the family that it is a member of."""
    head = node.function if isinstance(node, Call) else node
    return head.id if isinstance(head, Name) else ""


def _is_random(name: str, step: Step) -> bool:
    declared = step.scope.declaration(name)
    return bool(declared and declared.type and is_random(declared.type))
