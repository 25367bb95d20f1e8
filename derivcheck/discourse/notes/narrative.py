"""Follows the prose and the arrows of notes, for what they make of each chain.

After `Hence`, a new left side is a conclusion. After `Example 2`, a known one may be defined anew.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derivcheck.discourse.notes.definitions import body_of, name_of
from derivcheck.discourse.notes.lookalikes import repeats
from derivcheck.discourse.reading import Chain
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Restatement, Step
from derivcheck.elaborate.scope import Scope
from derivcheck.sources.document import Line
from derivcheck.sources.notes.passages import Passage
from derivcheck.sources.notes.qualifiers import Cue, Remark, cue, has_words, remarks, starts_afresh
from derivcheck.syntax.tree import Node
from derivcheck.text import InputError

_ARROWS = ("implies", "therefore", "iff", "or")
_MAX_STANDING = 8
_MAX_RESTATED = 16


class Narrative:
    def __init__(self, implies_sums: bool) -> None:
        self._implies_sums = implies_sums
        self._heading = ""
        self._paragraph = 0
        self._remarks: tuple[Remark, ...] = ()
        self._standing: list[Remark] = []  # what the prose under this heading has supposed
        self._concluding = False  # whether an arrow leads to the chain
        self._awaited = False  # whether the last display ended in one
        self._defined: dict[str, tuple[Node, int]] = {}  # each name's left side, and its paragraph
        self._restated: dict[str, Restatement] = {}

    def open(self, passage: Passage, chains: Sequence[Chain]) -> None:
        before, after = passage.line.prose
        is_headed, self._heading = passage.heading != self._heading, passage.heading
        self._paragraph += is_headed or has_words(before)
        standing, near = [] if is_headed else self._standing, remarks(before, after)
        self._remarks = (*near, *standing)
        self._standing = [*standing, *(each for each in near if each.stands)][-_MAX_STANDING:]
        self._concluding = self._awaited
        self._awaited = any(each.joint in _ARROWS and not (each.sides or each.remarks) for each in chains)

    def follow(self, chain: Chain) -> None:
        self._concluding |= chain.joint in _ARROWS

    def cue(self, chain: Chain, line: Line) -> Cue | None:
        if chain.is_stipulated:
            return "naming"
        if self._concluding:
            return "concluding"
        left = chain.sides[0].span
        return cue(f"{line.prose[0]} {left.text.value[: left.start]}") if left.text is line.text else None

    def define(self, key: Node) -> None:
        self._defined[name_of(key)] = key, self._paragraph
        self._restated.pop(name_of(key), None)

    def redeclare(self, before: Scope, after: Scope) -> None:
        for name in {*self._defined, *self._restated}:
            if after.declaration(name) is not before.declaration(name):
                self._defined.pop(name, None)
                self._restated.pop(name, None)

    def inform(self, steps: Sequence[Step], chain: Chain, setting: Setting) -> None:
        """Tells the steps of a chain what may keep them from being refuted."""
        for step in steps:
            opens = step.entry.index == 1 and any(step.entry.side is side for side in chain.sides[1:2])
            if opens and self._paragraph and step.skip is None and not step.line.expect:
                with suppress(InputError):
                    self._restate(step, chain, setting)
            step.role.implies_sums = self._implies_sums
            step.role.remarks, step.role.restated = self._remarks, tuple(self._restated.values())

    def _restate(self, step: Step, chain: Chain, setting: Setting) -> None:
        """A left side may define anew after `Let`, or if it comes again after some text."""
        if (definition := chain.definition(setting.vocabulary, anew=True)) is None:
            return
        key, name = definition.target, name_of(definition.target)
        word, is_afresh = self.cue(chain, step.line), starts_afresh(step.line.prose[0])
        old, paragraph = self._defined.get(name, (key, self._paragraph))
        is_derived = word == "rewriting" or word == "concluding" and not is_afresh
        comes_again = paragraph < self._paragraph and repeats(key, old, setting.scope) and not is_derived
        if comes_again or word == "naming" and not chain.is_stipulated:
            body = body_of(key, definition.readings, chain, setting)
            self._restated[name] = Restatement(step, key, body, is_afresh and word in (None, "naming"))
            self._restated = dict(list(self._restated.items())[-_MAX_RESTATED:])
