r"""The noise schedule of a diffusion model, in the notation of Ho, Jain and Abbeel (2020).

Each `\beta_t` lies between 0 and 1, `\alpha_t` is `1 - \beta_t`, and `\bar\alpha_t` is their product so far.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivcheck import lexicon
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.fields.revision import Revision
from derivcheck.infer.outline import Written

_EVIDENCE = Evidence("it is the usual noise schedule of a diffusion model")
_BARRED = r"\\(?:bar|overline)[\s{]*\\alpha"
# Other papers square these letters, or mean the product by a plain alpha.
_USUAL = re.compile(rf"1\s*-\s*\{{?{_BARRED}[\s{{}}_t1-]*+(?!\^)")
_SQUARED = re.compile(r"\\alpha_\{?\w\}?\^\{?2\}?\s*\+")
# Each name, with the one that it is made from, and its member `t`.
_MEMBERS = {
    "beta_bar": ("alpha_bar", "1 - {}"),
    "alpha_bar": ("alpha", "prod({}, earlier=1..t)"),
    "alpha": ("beta", "1 - {}"),
}


def is_used(formulas: Sequence[Written]) -> bool:
    words = re.compile(f"{lexicon.DIFFUSES}", re.I)
    texts = [each.text.value for each in formulas]
    is_usual = any(map(_USUAL.search, texts)) and not any(map(_SQUARED.search, texts))
    return is_usual and any(words.search(text) for each in formulas for text in each.prose)


def apply(revision: Revision) -> None:
    names = {stem: _indexed(stem, revision) for stem in ("beta", *_MEMBERS)}
    for stem, name in names.items():
        if stem in ("alpha", "beta") and (fact := revision.let(name)):
            revision.declare(fact.key, fact.value.replace("real", "probability"), _EVIDENCE)
    for stem, (source, body) in _MEMBERS.items():
        if not (fact := revision.let(names[stem])) or revision.is_defined(fact.name):
            continue
        if stem == "alpha" and (not names[source] or revision.is_defined(names[source])):
            continue
        start, stop = _span(fact.key, fact.value)
        if not names[source]:
            names[source] = f"{source}_usual"
            first = 1 if source == "alpha" else start
            revision.declare(f"{names[source]}(i={first}..{stop})", "probability", _EVIDENCE)
        index = "earlier" if stem == "alpha_bar" else "t"
        member = _member(names[source], index, revision)
        head = f"{fact.name}(t={start}..{stop})" if "(" in fact.key else f"{fact.name}[t={start}..{stop}]"
        revision.define(head, body.format(member), _EVIDENCE)


def _indexed(stem: str, revision: Revision) -> str:
    """The name of the numbers that are written with that letter and one index."""
    for name in (f"{stem}_each", stem):
        for fact in revision.about(name):
            if re.fullmatch(r"\w+(?:\(\w+=[^,]*\): real|: real\[[^,]*\])", f"{fact.key}: {fact.value}") or (
                fact.section == "define" and fact.key != name
            ):
                return name
    return ""


def _span(key: str, kind: str) -> tuple[str, str]:
    written = key[key.index("=") + 1 : -1] if "=" in key else kind[kind.index("[") + 1 : -1]
    start, _, stop = written.rpartition("..")
    return start or "1", stop


def _member(name: str, index: str, revision: Revision) -> str:
    return f"{name}({index})" if "(" in revision.about(name)[0].key else f"{name}[{index}]"
