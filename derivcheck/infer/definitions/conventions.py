r"""Definitions that notes give in words: where they speak of the sigmoid, `\sigma` is that function."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.outline import Outline

_SIGMOID = re.compile(r"sigmoid|logistic function|S\s*[型形]函数", re.I)


def sigmoid_named(outline: Outline) -> Evidence | None:
    for each in outline.formulas:
        if each.passage and any(map(_SIGMOID.search, each.passage.line.prose)):
            return Evidence("the text speaks of the sigmoid", each.text.span())
    return None


def with_sigmoid(facts: Sequence[Fact], evidence: Evidence) -> list[Fact]:
    usual = Fact("define", "sigma(argument)", "sigmoid(argument)", evidence)
    return [
        replace(usual, stated=fact.stated) if (fact.key, fact.value) == ("sigma", "function") else fact
        for fact in facts
    ]
