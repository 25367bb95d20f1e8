r"""What "independent" in the prose says of some probabilities.

Beside `p(x_i | \theta)`, `p(X | \theta)` is the product over `i`. Beside `p(a | c)` and `p(b | c)`,
`p(a, b | c)` factors.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derivcheck import lexicon
from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.probability.distributions import Distributions, Signature, listed
from derivcheck.infer.probability.outcomes import Outcomes, is_usual_parameter
from derivcheck.infer.probability.usage import PROBABILITIES, Unfit, Usage, require
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces

_DATA = "D"
_INPUTS, _TARGETS = ("x", "X"), frozenset("yYtTs")
_NORMALISERS = ("C", "c", "Z", "K", "eta", "alpha")
_NORMALISES = Evidence("it makes the posterior add up to 1")
_PRIOR = Evidence("a prior does not depend on the inputs")
_ENDS = re.compile(r"1\.\.[A-Za-z]|0\.\.[A-Za-z]-1")
_SAID = Evidence("the text speaks of independence")
_INDEPENDENT = re.compile(f"{lexicon.PROPERTIES['independent']}|independen(tly|ce)", re.I)
_OTHERWISE = re.compile(
    r"\b(not|linearly|non)[\s-]+independent|independent variable|uncorrelated|不独立", re.I
)
_CONDITIONAL = re.compile(f"{lexicon.CONDITIONALLY}", re.I)
_PAIRWISE = re.compile("pairwise|两两", re.I)
_BARE_LETTER = re.compile(r"(?<=\s)[b-zB-HJ-Z](?=[\s,])")
_LETTER = re.compile(r"(?<![\\a-zA-Z_^])[a-zA-Z](?![a-zA-Z])")


def speaks_of_independence(prose: Iterable[str]) -> bool:
    return any(_INDEPENDENT.search(_OTHERWISE.sub("", text)) for text in prose)


class Stated(NamedTuple):
    """A sentence that speaks of independence, with the `letters` in its formulas."""

    letters: frozenset[str]
    is_conditional: bool
    is_pairwise: bool

    def covers(self, own: Sequence[str], given: Sequence[str]) -> bool:
        """`given` is without parameters. Independence neither gives a conditional one nor follows from it."""
        named = own if self.is_conditional else (*own, *given)
        is_named = not self.letters or self.letters >= {name[0].lower() for name in named}
        return is_named and (bool(given) or not self.is_conditional) and not (self.is_pairwise and own[2:])


def stated_in(sentences: Iterable[str]) -> Iterator[Stated]:
    for sentence in (each for each in sentences if speaks_of_independence([each])):
        letters = _LETTER.findall(" ".join(sentence.replace("$$", "$").split("$")[1::2]))
        letters += _BARE_LETTER.findall(sentence) if letters else []
        is_conditional, is_pairwise = (bool(each.search(sentence)) for each in (_CONDITIONAL, _PAIRWISE))
        yield Stated(frozenset(map(str.lower, letters)), is_conditional, is_pairwise)


def take_wholes(usage: Usage) -> list[Law]:
    """Takes out the probabilities of all the samples together: of `X`, `x_{1:N}` or the data `D`."""
    indices = {*usage.indices, *map(name_of, usage.summed)}
    cells = (usage.parts(cell)[0] for law in usage.laws for cell in (*law.own, *law.given))
    samples = {stem(cell[0]).lower() for cell in cells if events.indices_in(cell) & indices}

    def is_whole(cell: Pieces) -> bool:
        letter, _, rest = name_of(cell).partition("_")
        return (letter.lower() in samples or letter == _DATA) and (not rest or "_to_" in rest)

    wholes = {id(law): law for law in usage.laws if samples and law.own and all(map(is_whole, law.own))}
    # One that is a side by itself is being defined.
    require(not any(len(row) == 2 and row[0] is law.head for law in wholes.values() for row in usage.rows))
    require(not any(id(law) in wholes for _, law in usage.drawn) and wholes.keys() <= usage.calls.keys())
    usage.laws = [law for law in usage.laws if id(law) not in wholes]
    return list(wholes.values())


def products(
    usage: Usage, outcomes: Outcomes, laws: Distributions, wholes: Sequence[Law]
) -> Iterator[tuple[Fact, Pieces]]:
    """Each of the `wholes` as the product of the probabilities of the samples, with its spelling."""
    drawn = [cell for cells, law in usage.drawn for cell in (*cells, *law.own)]
    hidden = {*map(outcomes.name, (*usage.summed, *usage.integrated, *drawn)), *outcomes.ranges}
    for at, (call, law) in enumerate({usage.calls[id(law)]: law for law in wholes}.items()):
        whole = laws.written(law)
        alike = (laws.written(each) for each in usage.laws if stem(each.head) == stem(law.head))
        parts = [each for each in alike if each.indices and each.parameters == whole.parameters]
        indices = {index for each in parts for index in each.indices}
        ranges = {(index, ends) for index in indices for ends in usage.indices.get(index, [""])}
        name = laws.names.get((stem(law.head), bool(whole.parameters)))
        require(name and len(ranges) == 1 and len(laws.parameters) == len(whole.parameters))
        index, ends = ranges.pop()
        require(_ENDS.fullmatch(ends))
        sample = _of_one_sample(whole.signature, [each.signature for each in parts], hidden)
        body = f"prod({name}({listed(sample)}), {index}={ends})"
        yield Fact("define", f"{name}_of_all{at or ''}", body, _SAID), call


def _of_one_sample(whole: Signature, parts: Sequence[Signature], hidden: Collection[str]) -> Signature:
    """The data are all the outcomes of a sample that are not summed over."""
    if whole == ((_DATA,), ()):
        observed = {tuple(tuple(n for n in names if n not in hidden) for names in part) for part in parts}
        found = {(own, given) for own, given in observed if own}
        require(len(found) == 1)
        return found.pop()
    names = dict.fromkeys(name for own, given in parts for name in (*own, *given))

    def sample(name: str) -> str:
        match [other for other in names if other[0].lower() == name[0].lower()]:
            case [only]:
                return only
        raise Unfit

    return tuple(map(sample, whole[0])), tuple(map(sample, whole[1]))


def priors(usage: Usage, outcomes: Outcomes, laws: Distributions) -> Iterator[Fact]:
    """Beside `p(y | x, w)` and `p(w)`, inputs whose distribution is not modelled say nothing of `w`."""
    written = _built_in(usage, outcomes, laws)
    modelled = {name for own, given in written for name in own if given or own[1:]}
    for own, given in dict.fromkeys(written):
        weights = [name for name in given if is_usual_parameter(outcomes.cells[name][0])]
        inputs = [name for name in given if name not in weights]
        are_inputs = len(inputs) == 1 and all(name in _INPUTS and name not in modelled for name in inputs)
        if are_inputs and len(weights) == 1 and (tuple(weights), ()) in written and _TARGETS.issuperset(own):
            yield Fact("assume", "", f"independent({weights[0]}, {inputs[0]})", _PRIOR)


def _built_in(usage: Usage, outcomes: Outcomes, laws: Distributions) -> list[Signature]:
    """The probabilities under `P`, which alone can have independences."""
    is_built_in = not any(letter in PROBABILITIES for letter, _ in laws.names)
    letters = {*PROBABILITIES, *(stem(head[0]) for name, head in laws.spellings if name == "P")}
    return [outcomes.signature(law) for law in usage.laws if is_built_in and stem(law.head) in letters]


def factorisations(
    usage: Usage, outcomes: Outcomes, laws: Distributions, said: Sequence[Stated]
) -> Iterator[Fact]:
    """Of each joint probability whose factors are all written too, and no conditional between them."""
    written = _built_in(usage, outcomes, laws)
    for own, given in dict.fromkeys(written):
        is_tied = any(set(others) & set(own) and set(named) & set(own) for named, others in written)
        data = [name for name in given if not is_usual_parameter(outcomes.cells[name][0])]
        is_said = any(each.covers(own, given if each.is_conditional else data) for each in said)
        if own[1:] and is_said and not is_tied and all(((name,), given) in written for name in own):
            yield Fact("assume", "", f"independent({listed((own, given))})", _SAID)


def normalisers(
    usage: Usage, outcomes: Outcomes, laws: Distributions, is_independent: bool
) -> Iterator[Fact]:
    r"""In `p(x | z) = \frac{1}{C} p(z | x) p(x)`, `C` is the probability of the evidence `z`."""
    written = _built_in(usage, outcomes, laws)
    constants = {piece for piece, _ in usage.loose}
    if len(constants) != 1 or not written or len(usage.rows[0]) != 2 or not usage.rows[1:]:
        return
    (constant,), (own, given) = constants, written[0]
    evidence = tuple(name for name in given if any(name in named for named, _ in written))
    if not evidence or stem(constant) not in _NORMALISERS or constant.scripts:
        return
    rest = tuple(name for name in given if name not in evidence)
    divides = any(each.symbol == r"\frac" and each.parts[1] == (constant,) for each in usage.pieces)
    divides |= any(a.symbol == "/" and b == constant for a, b in pairwise(usage.pieces))
    yield Fact(
        "define", stem(constant), "1 / " * (not divides) + f"P({listed((evidence, rest))})", _NORMALISES
    )
    if is_independent and evidence[1:] and all(((name,), own + rest) in written for name in evidence):
        yield Fact("assume", "", f"independent({listed((evidence, own + rest))})", _SAID)
