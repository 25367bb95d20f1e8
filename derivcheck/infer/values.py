r"""Values that the text before a display puts in, in maths or in words.

After "setting $\lambda = 0$" or "when $Q$ is the identity", a step that loses the name has that value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derivcheck import lexicon
from derivcheck.discourse.notes import prose
from derivcheck.discourse.reading import read_conditions
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.suppositions import Supposition, for_every_index
from derivcheck.judge.scanning import variables_in
from derivcheck.syntax.tree import Binary, Call, Name, Subscript
from derivcheck.text import InputError, Text

_VALUES = "|".join(f"(?P<v{key}>{words})" for key, words in lexicon.VALUE_WORDS.items())
_MAX_SENTENCES = 2
_STOP = r"(?<!\.[a-z])[.;?!]\s|。"
_SAID = (
    rf"(?P<end>{_STOP}|{lexicon.WITHHOLDS})|(?P<cue>{lexicon.PUTS_IN})"
    r"|\$(?P<formula>[^$]+)\$"
    rf"(?:\s*{lexicon.HAS_VALUE}\s*(?:{_VALUES}))?"
)


def values_in(step: Step) -> Iterator[Supposition]:
    """Only for names that are gone from its right side: a value would hide a slip in any other."""
    setting, (left, right) = step.entry.setting, step.sides
    lost = variables_in(left, step).difference(names_in(right))
    for text in _equations(step.line.prose[0]) if lost else ():
        with suppress(InputError):
            for condition in read_conditions(Text(text), setting.vocabulary, setting.macros):
                match condition:
                    case Binary("=", Name() | Subscript() | Call() as head, value):
                        is_set = next(names_in(head)) in lost and not variables_in(value, step)
                        if is_set and prose.is_meaningful(step.scope, condition):
                            evidence = Evidence("the text before the display sets it")
                            yield Supposition(for_every_index(condition, step.scope), evidence)


def _equations(passage: str) -> Iterator[str]:
    """Those that follow a word such as `setting`, in its last sentences. A start value does not last."""
    sentences = re.split(_STOP, re.sub(r"\$\$|\\[()]", "$", passage).rstrip(" \n.:。"))
    starts = re.compile(f"{lexicon.INITIALISES}", re.I)
    last = (each for each in sentences[-_MAX_SENTENCES:] if not starts.search(each))
    is_cued = False
    for found in re.finditer(_SAID, ". ".join(last), re.I):
        if not found["formula"]:
            is_cued = bool(found["cue"])
        elif is_cued:
            value = next((key for key in lexicon.VALUE_WORDS if found[f"v{key}"]), "")
            yield f"{found['formula']} = {value}" if value else found["formula"]
