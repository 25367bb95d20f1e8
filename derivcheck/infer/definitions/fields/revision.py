"""Edits the facts of one proposal.

revision.join("n", "m")    # with `V: real[n, m]`, where `m` is made up, this leaves `V: real[n, n]`
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact

_MADE_UP = "it is a size of"


class Revision:
    def __init__(self, facts: Sequence[Fact], is_defined: Callable[[str], bool]) -> None:
        self.facts, self.is_defined = list(facts), is_defined

    def about(self, name: str) -> list[Fact]:
        return [each for each in self.facts if each.section in ("let", "define") and each.name == name]

    def let(self, name: str) -> Fact | None:
        return next((each for each in self.about(name) if each.section == "let"), None)

    def sizes(self, name: str) -> list[str]:
        """Those of a real array, after the count of its members if it is a family. All count from 1."""
        fact = self.let(name)
        found = fact and re.fullmatch(
            r"\w+(?:\(\w+=1\.\.(\w+)\))?: (?:real|positive)(?:\[(\w+)(?:, (\w+))?\])?",
            f"{fact.key}: {fact.value}",
        )
        return list(filter(None, found.groups())) if found else []

    def join(self, one: str, other: str) -> str:
        """The name that two sizes then share. Nothing if the notes write both, and so may tell them apart."""
        for old, new in ((other, one), (one, other)):
            fact = self.let(old)
            if old == new:
                return new
            if fact and fact.key == old and fact.evidence.reason.startswith(_MADE_UP):
                word = re.compile(rf"\b{old}\b")
                self.facts = [
                    replace(each, key=word.sub(new, each.key), value=word.sub(new, each.value))
                    if each.section != "latex"
                    else each
                    for each in self.facts
                    if each is not fact
                ]
                return new
        return ""

    def declare(self, key: str, kind: str, evidence: Evidence) -> None:
        self._put(Fact("let", key, kind, evidence))

    def define(self, key: str, body: str, evidence: Evidence) -> None:
        self._put(Fact("define", key, body, evidence))

    def assume(self, condition: str, evidence: Evidence) -> None:
        self.facts.append(Fact("assume", "", condition, evidence))

    def _put(self, fact: Fact) -> None:
        old = self.about(fact.name)
        stated = next((each.stated for each in old if each.stated), None)
        self.facts = [*(each for each in self.facts if each not in old), replace(fact, stated=stated)]
