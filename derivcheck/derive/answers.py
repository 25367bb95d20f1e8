"""Closed forms as text, for a line left at `?` and for `derivcheck derive`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from derivcheck.derive.questions import find_setting
from derivcheck.derive.search import Form, closed_form
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.formulas import read_expression
from derivcheck.hints.splicing import Source, mark
from derivcheck.results import Hint, Judgement, conditions
from derivcheck.syntax.notation import is_latex
from derivcheck.syntax.print import to_latex, to_plain
from derivcheck.syntax.tree import Hole, Node
from derivcheck.text import InputError, Text


@dataclass(frozen=True)
class Answer:
    text: str
    judgement: Judgement

    @property
    def standing(self) -> str:
        """Such as `proved, provided l < L`."""
        return ", ".join([self.judgement.verdict, *conditions(self.judgement)])


def _written(form: Form, setting: Setting, latex: bool) -> Answer:
    return Answer(to_latex(form.tree, setting.vocabulary) if latex else to_plain(form.tree), form.judgement)


def answer(path: Path, question: str, within: str | None, latex: bool) -> tuple[str, Answer | None]:
    """The derivation whose names were used, and the form: in LaTeX if the question is."""
    text = Text(re.sub(r"\s*=\s*\?\s*(\$?)\s*$", r"\1", question), "EXPR")

    def read(setting: Setting) -> Node:
        tree = read_expression(text, setting.vocabulary, setting.macros)
        setting.scope.lower(tree)
        return tree

    name, setting, tree = find_setting(path, within, question, read)
    form = closed_form(setting.scope, tree)
    return name, _written(form, setting, latex or is_latex(text)) if form else None


def completion(step: Step) -> tuple[Hint, ...]:
    """What could stand in place of the `?`."""
    entry = step.entry
    if step.left is None or step.relation != "=" or entry.setting.error:
        return ()
    try:
        form = closed_form(step.scope, step.left, step.first)
    except InputError:  # another step's failure
        return ()
    if form is None:
        return (Hint("derived", "no closed form was found"),)
    found = _written(form, entry.setting, Source(entry, Hole(), step.notation == "latex").is_latex)
    return (Hint("derived", f"this closed form is {found.standing}", found.text, mark(entry.side.span)),)
