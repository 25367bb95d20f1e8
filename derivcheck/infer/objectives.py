r"""The derivative that a text sets to 0 without writing it down.

After `J(c) = \sum_i (y_i - c)^2` and "this is least at", `\hat c = \bar y` follows from `diff(J, c) = 0`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derivcheck import lexicon
from derivcheck.discourse.reading import Side
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.infer import solutions
from derivcheck.infer.outline import Unit
from derivcheck.syntax.tree import ZERO, Binary, Call, Name, Node, Subscript, walk
from derivcheck.syntax.variation import is_optimum
from derivcheck.text import InputError

_DATA = "xXyYt"
# A loss, a log-likelihood or an optimum, at the start of a side.
_OBJECTIVE = re.compile(
    r"[\s&{]*-?\s*(?:\\(?:math|text|operatorname)[a-z]*\s*\{?\s*|\\(?:cal|rm)\s+)?"
    r"(?:[LJEQl](?![a-zA-Z\[])|\\ell|\\?(?:log|ln)\b|N?LL|[RS]S[SE]|MSE|.{0,32}m(?:in|ax))"
)


def is_optimised(unit: Unit, before: Unit) -> bool:
    """Whether the text between the two optimises or differentiates, and neither shows a derivative."""
    is_said = solutions.seeks_a_zero(unit) or re.search(
        f"{lexicon.OPTIMISES}", unit.displays[0].prose[0], re.I
    )
    texts = [text for each in before.displays for text in (each.text.value, *each.prose)]
    is_free = not any(re.search(f"{lexicon.CONSTRAINS}", text, re.I) for text in texts)
    has_multiplier = any(re.search(f"{lexicon.LAGRANGE}", each.prose[0], re.I) for each in before.displays)
    return (bool(is_said) and is_free or has_multiplier) and not any(
        map(solutions.has_derivative, (unit, before))
    )


def stationary(sides: Sequence[Side], solved: Sequence[Side], setting: Setting) -> Iterator[Binary]:
    """If the first chain states an objective: that its slope is 0, by the name that the second solves for."""
    if not any(_OBJECTIVE.match(each.span.source) for each in (sides[0], sides[-1])):
        return
    with suppress(InputError):
        body = sides[-1].read(setting.vocabulary)[0]
        body, *own = body.args if isinstance(body, Call) and is_optimum(body) else [body]
        trees, held = [each.read(setting.vocabulary)[0] for each in solved], {*names_in(body)}
        marked = solutions.renamings({name for each in trees for name in names_in(each)}, held)
        guesses = [trees[0], *(old for _, old in sorted(marked, key=lambda pair: pair[0] != trees[0]))]
        # `\hat y = X w` is a prediction, and no solution for `y`.
        unknowns = [each for each in guesses if each in walk(body) and _is_unknown(each, setting)]
        for unknown in (unknowns or own or _arguments(sides[0], setting))[:1]:
            if _is_unknown(unknown, setting, data="") and setting.vocabulary.form(body) == "scalar":
                yield Binary("=", Call(Name("diff"), (body, unknown)), ZERO)


def _is_unknown(node: Node, setting: Setting, data: str = _DATA) -> bool:
    """Whether it is a variable, or an entry or a member of one, whose letter is not one of the `data`."""
    name = next(names_in(node), "")
    is_free = setting.scope.kind(name) in ("variable", "family") and name[0] not in data
    return is_free and isinstance(node, Name | Subscript | Call)


def _arguments(head: Side, setting: Setting) -> Sequence[Node]:
    """The `w` of `J(w)`, or of `L(w, lambda)`."""
    tree = head.read(setting.vocabulary)[0]
    own = [each for each in tree.args if each != Name("lambda")] if isinstance(tree, Call) else []
    return own if len(own) == 1 else ()
