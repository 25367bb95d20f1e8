r"""A named distribution, in symbols or in words.

"$\epsilon$ is Gaussian noise with zero mean and variance $v$" says what `\epsilon \sim N(0, v)` does.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derivcheck import lexicon
from derivcheck.elaborate.latex.rules.distributions import law_at
from derivcheck.infer.definitions.densities.calls import pieces_of, variable_of
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Symbol
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at
from derivcheck.terms.distributions import LAWS

NORMAL, _CATEGORICAL = "normal", "categorical"
# Authors differ on whether a last parameter is a rate or a scale, and on a variance or a deviation.
_UNSETTLED = {"gamma": ("theta", "s"), "exponential": ("theta", "beta", "mu", "tau"), NORMAL: ("sigma",)}
_MOMENTS = {NORMAL: ("{0}", "{1}"), "bernoulli": ("{0}", "({0})(1 - ({0}))"), "poisson": ("{0}", "{0}")}
_FORMULA = r"\${1,2}(?P<formula>[^$]+)\${1,2}"
_LINK = rf"\s*(?:{lexicon.COPULA}|of|equal to|=)?[\s,]*"
_SUBJECT_OF = r"(?P<lead>[^$]{0,90}?)"
_NAME = re.compile(rf"{_SUBJECT_OF}(?:\\\w+\{{)?(?P<name>[a-z]+)\}}?\s*\({_FORMULA}\)", re.I)
_NORMAL = re.compile(r"(?<![a-z-])(?:gaussian|normal(?:ly)?)\b|高斯|正态", re.I)
_MEAN = re.compile(rf"{lexicon.MEAN}{_LINK}{_FORMULA}", re.I)
_VARIANCE = re.compile(rf"{lexicon.VARIANCE}{_LINK}{_FORMULA}", re.I)
_DEVIATION = re.compile(rf"(?:standard deviation|标准差){_LINK}{_FORMULA}", re.I)
_CENTRED = re.compile(f"{lexicon.PROPERTIES['centred']}|standard (?:normal|gaussian)|标准正态", re.I)
_UNIT = re.compile(
    r"unit[ -]variance|variance (?:of )?(?:one|1\b)|standard (?:normal|gaussian)|标准正态", re.I
)
_IS_SAID = re.compile(rf"{lexicon.IS}|drawn|sampled|follows?|distributed|服从|是|为", re.I)
_SENTENCE_END = re.compile(r"(?<!\.[a-z])(?<!\bi)\.\s|。|\n\s*\n|\\item")


class Named(NamedTuple):
    name: str
    parameters: Sequence[Pieces]

    @property
    def is_noise(self) -> bool:
        return self.name == NORMAL and spelled(self.parameters[0]) == "0"

    def moment(self, is_mean: bool) -> str:
        """Its mean, or else its variance."""
        return _MOMENTS.get(self.name, ("", ""))[not is_mean].format(*map(source, self.parameters))

    def density(self, value: Piece) -> str:
        if self.name == _CATEGORICAL:
            return f"{source(self.parameters[0])}_{{{source([value])}}}"
        head = r"\mathcal{N}" if self.name == NORMAL else rf"\text{{{self.name.capitalize()}}}"
        return rf"{head}({source([value])} \mid {', '.join(map(source, self.parameters))})"


def parsed(formula: Written, text: str) -> Pieces:
    """Other text, under the macros of that formula."""
    return pieces_of(Written(replace(formula.text, value=text), formula.macros, formula.place))


def named(row: Pieces) -> Named | None:
    r"""`\mathcal N(m, v)` or `\text{Poisson}(r)`, with nothing else."""
    if not row[1:] or not row[-1].is_fence("()") or any(each.scripts for each in row):
        return None
    law, length = (LAWS[NORMAL], 1) if stem(row[0]) == "N" else law_at(row, 0, expected=True) or (None, 0)
    cells = split_at(row[-1].content, ",")
    if law is None or row[length + 1 :] or not all(cells) or has(row[-1].content, (r"\mid", ";")):
        return None
    if law.name == _CATEGORICAL:  # whose chances may be listed
        is_listed = all(len(cell) == 1 and cell[0].text in (cells[0][0].text, symbols.DOTS) for cell in cells)
        is_listed &= bool(cells[1:] and cells[0][0].script("_") or not (cells[1:] or cells[0][0].scripts))
        return Named(law.name, [(cells[0][0].but(scripts=(), font=""),)]) if is_listed else None
    last = cells[-1]
    is_unsettled = (
        len(last) == 1 and stem(last[0]) in _UNSETTLED.get(law.name, ()) and not last[0].script("^")
    )
    return None if is_unsettled or len(cells) != len(law.parameters) else Named(law.name, cells)


def subject(row: Pieces) -> Piece | None:
    r"""One variable. That of `x_1, \dots, x_n` is `x_i`."""
    if has(row, [symbols.DOTS, ","]) and (lower := row[0].script("_")) and row[0].text == row[-1].text:
        return row[0].but(scripts=(lower.but(parts=((Symbol("i", lower.start, lower.end),),)),))
    return variable_of(row)


def said(formula: Written) -> tuple[Piece, Named] | None:
    """What the rest of its sentence says of an inline variable."""
    sentence = "" if formula.passage else _SENTENCE_END.split(formula.prose[1], maxsplit=1)[0]
    lead = sentence.partition("$")[0]
    if not _IS_SAID.search(lead) or not (
        law := _by_name(formula, sentence) or _by_moments(formula, sentence)
    ):
        return None
    variable = subject(pieces_of(formula)) if "=" not in formula.text.value else None
    return (variable, law) if variable else None


def _by_name(formula: Written, sentence: str) -> Named | None:
    """`drawn from Bernoulli($p$)`, or `drawn from $N(0, 1)$`."""
    if found := _NAME.match(sentence):
        return named(parsed(formula, rf"\text{{{found['name']}}}({found['formula']})"))
    found = re.match(rf"{_SUBJECT_OF}{_FORMULA}", sentence)
    return named(parsed(formula, found["formula"])) if found else None


def _by_moments(formula: Written, sentence: str) -> Named | None:
    # In Chinese the moments come before the name.
    name = _NORMAL.search(sentence)
    if name is None or name[0].isascii() and "$" in sentence[: name.start()]:
        return None
    mean = found["formula"] if (found := _MEAN.search(sentence)) else "0" * bool(_CENTRED.search(sentence))
    variance = (
        found["formula"] if (found := _VARIANCE.search(sentence)) else "1" * bool(_UNIT.search(sentence))
    )
    if found := _DEVIATION.search(sentence):
        variance = f"({found['formula']})^2"
    if not (mean and variance) or "=" in mean + variance:
        return None
    cells = [parsed(formula, mean), parsed(formula, variance)]
    return Named(NORMAL, cells) if all(cells) else None
