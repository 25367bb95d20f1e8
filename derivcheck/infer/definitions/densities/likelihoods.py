r"""Which names are likelihoods, by their letter and the text that leads to them.

After "The log-likelihood is", `\ell(\theta; x)` is the logarithm of one, with the parameter `\theta`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from derivcheck.infer.definitions.densities.calls import variable_of
from derivcheck.infer.definitions.sides import chains_of, row_of
from derivcheck.infer.names.source import source
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, has, split_at

_LEAD_IN = 160  # characters
_LIKELIHOOD = re.compile(
    r"(negative\W+|负)?(log(?:arithm of the| of the)?\W*|对数)?(?:likelihood|似然)", re.I
)
# After these words, a formula may differ from the likelihood by a factor or a term.
_ALTERED = re.compile(
    r"average|mean log|up to|constant|drop|ignor|omit|penal|regulari|marginal|complete|profile|平均|常数",
    re.I,
)
_AVERAGE = re.compile(r"=[\s&-]*(?:\\[dt]?frac\s*\{?\s*-?1\s*\}?\s*\{?|1\s*/)\s*[mnMN]\b")
_LOSS = re.compile(r"loss|cost|error|minimi|损失|代价", re.I)
_LOG = re.compile(r"\b(?:log|ln)(?![a-z])")


class Kind(NamedTuple):
    is_negative: bool = False
    is_logarithm: bool = False


_PLAIN = Kind()
_NAMES = {"L": None, "J": None, "l": None, "ell": None, "LL": Kind(False, True), "NLL": Kind(True, True)}


def kind_of(row: Pieces, display: Written, is_under_log: bool = False) -> Kind | None:
    name = row[:-1] if row[1:] and row[-1].is_fence("()") else row
    word = "".join(map(stem, name))
    if word not in _NAMES or any(each.scripts for each in row):
        return None
    sentence = re.split(r"\.\s+\S|。", display.prose[0][-_LEAD_IN:])[-1]
    said = {Kind(bool(sign), bool(log)) for sign, log in _LIKELIHOOD.findall(sentence)}
    is_averaged = _AVERAGE.search(display.text.value)
    if is_averaged or _ALTERED.search(sentence) or has(row[-1].content, [symbols.DOTS]):
        return None
    if is_under_log:
        return _PLAIN if word == "L" else None
    kind = _NAMES[word] or (said.pop() if len(said) == 1 else None)
    # A loss may be the negative one, and a "likelihood" its logarithm, without a word on that.
    is_loss = word == "J" or _LOSS.search(sentence)
    if kind is None or is_loss and not kind.is_negative or kind == _PLAIN and _LOG.search(display.text.value):
        return None
    return kind


def parameters(row: Pieces) -> list[Pieces]:
    """The single letters in its brackets, among which the data may be too."""
    cells = split_at(row[-1].content, ",", ";", r"\mid") if row[-1].is_fence("()") else []
    return [cell for cell in cells if cell and variable_of(cell)]


def product_in(formula: Written, logarithm: Pieces) -> str:
    """The likelihood that it defines, if that has the parameters of this logarithm and another name."""
    for chain in chains_of(formula) if formula.passage else ():
        row = row_of(chain.sides[0])
        is_other = (
            row and chain.sides[1:] and row[0] != logarithm[0] and parameters(row) == parameters(logarithm)
        )
        if is_other and kind_of(row, formula) == _PLAIN:
            return source(row)
    return ""
