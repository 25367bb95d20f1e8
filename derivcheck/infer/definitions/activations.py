r"""The activation functions that notes name in words.

After "where $g$ is the sigmoid", `g: function` becomes `g(argument): sigmoid(argument)`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.outline import Outline

_SIGMOID = r"sigmoid|logistic (?:activation )?function|S\s*[型形]函数"
_KIND = rf"(?:(?P<sigmoid>{_SIGMOID})|(?P<tanh>tanh|hyperbolic tangent|双曲正切))"
_BEFORE = re.compile(rf"{_KIND}(?:\s*(?:activation|function|激活|函数))*[\s,*]*$", re.I)
_AFTER = re.compile(
    rf"\s*(?:(?:is|be|denotes)\s+(?:(?:an?|the|element-?wise)\s+)*|是|为|表示)\s*{_KIND}(?!\W*(?:or\b|或))",
    re.I,
)
_SPOKEN = "the text speaks of the sigmoid"
_LETTER = re.compile(r"\s*(?:([fgh])|\\(sigma|phi|varphi))\s*(?:\((?:\w|\\cdot|\.)\))?\s*")


class Activations:
    r"""Wherever the text speaks of the sigmoid, `\sigma` is that unless it is said to be another."""

    def __init__(self, outline: Outline) -> None:
        self._named: dict[str, Fact] = {}
        for each in outline.formulas:
            (before, after), where = each.prose, each.text.span()
            if each.passage and re.search(_SIGMOID, before + after, re.I):
                self._named.setdefault("sigma", _fact("sigma", "sigmoid", Evidence(_SPOKEN, where)))
            letter = None if each.passage else _LETTER.fullmatch(each.text.value)
            if letter and (said := _AFTER.match(after) or _BEFORE.search(before)):
                name = letter[1] or letter[2]
                self._named[name] = _fact(name, str(said.lastgroup), Evidence("the text says so", where))

    def applied(self, facts: Sequence[Fact]) -> list[Fact]:
        return [
            replace(self._named[each.key], stated=each.stated)
            if each.value == "function" and each.key in self._named
            else each
            for each in facts
        ]


def _fact(name: str, function: str, evidence: Evidence) -> Fact:
    return Fact("define", f"{name}(argument)", f"{function}(argument)", evidence)
