"""The facts under which the probabilities of some formulas are those of outcomes, if all of them can be.

`p(x) = 2 e^{-x}` has none: it states a model, which only an unopened name can be defined by.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.probability import independence
from derivcheck.infer.probability.distributions import Distributions
from derivcheck.infer.probability.outcomes import Outcomes, letter_of
from derivcheck.infer.probability.usage import Place, Unfit, Usage, require
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.optima import COMMANDS
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled, split_at

_OUTCOME = Evidence("it stands in probabilities")
_PARAMETER = Evidence("it is a parameter of a distribution")
_PREFIXES = ("-", r"\nabla", r"\frac", r"\log", r"\ln", r"\max", r"\min", *COMMANDS)
_RESERVED = ("e", "E", "P", "I", "H", "d")
_VALUE_FUNCTIONS = ("V", "v", "Q", "q", "A")


@dataclass(frozen=True)
class Model:
    """`covered` are the names that it declares, as `events.name_of` gives them.

    A `functional` takes a distribution, as `L(q)` does. `operators` and `letters` are notation, and no names.
    No equation defines a name that is `conventional`.
    """

    facts: Sequence[Fact]
    spellings: Sequence[tuple[str, Pieces]]
    functionals: Sequence[Pieces]
    operators: Sequence[Piece]
    covered: Collection[str]
    letters: Collection[str]
    parameters: Collection[str]
    conventional: Collection[str] = ()
    outcomes: Sequence[str] = ()  # on which any other name in a mean may depend
    choices: Sequence[Pieces] = ()  # the sides that say what a distribution is chosen to be
    bodies: Mapping[Pieces, Pieces] = field(default_factory=dict)  # of the functionals that are written out


class Said(NamedTuple):
    """What the prose says of independence and Markov chains, and a formula of independent samples."""

    is_independent: bool
    states: Collection[str]  # the letters that may be those of a Markov chain
    has_samples: bool
    independences: Sequence[independence.Stated]


def model_of(chains: Sequence[Sequence[Pieces]], varied: Collection[str], said: Said) -> Model | None:
    """Each chain is the rows of its sides. `varied` is what they differentiate, integrate or optimise by."""
    usage = Usage([row for chain in chains for row in chain])
    try:
        for at, chain in enumerate(chains):
            start = len(usage.laws)
            _take_chain(usage, chain)
            usage.chains |= {id(law): at for law in usage.laws[start:]}
        require(usage.laws or usage.events)
        usage.name_means()
        usage.name_posteriors()
        usage.split_runs()
        usage.take_listed()
        usage.take_classes()
        bound = {*map(name_of, usage.integrated), *usage.letters}
        model = _model(usage, [name for name in varied if name not in bound], said)
        return replace(model, choices=[chain[1] for chain in chains if chain[1:] and _is_choice(*chain[:2])])
    except Unfit:
        return None


def _is_choice(left: Pieces, right: Pieces) -> bool:
    """Like `q(z) = p(z | x)`."""
    law = events.whole_law(left)
    return bool(law and law.own and stem(law.head) in ("q", "Q")) and stem(left[0]) not in events.letters_in(
        right
    )


def _take_chain(usage: Usage, chain: Sequence[Pieces]) -> None:
    """Beside a side with probabilities, one without them must be a name that they define."""
    counts = []
    for row in chain:
        before = usage.count
        usage.take(row, Place())
        counts.append(usage.count - before)
    for pair in pairwise(zip(chain, counts, strict=True)):
        for (row, count), (other, others) in (pair, pair[::-1]):
            letter = stem(other[0]) if len(other) == 2 else ""
            is_lone = letter in usage.letters or letter in ("E", "Var") and not other[0].script("_")
            require(count or not others or _is_name(row) and not is_lone)


def _is_name(row: Pieces) -> bool:
    """A number, or names with their arguments, perhaps added, or under a gradient or a logarithm."""
    if (terms := split_at(row, "+", "-"))[1:] and all(term and term[-1].is_fence("()") for term in terms):
        return all(term[1:] and _is_name(term) for term in terms)
    if spelled(row[-1:]) in ("0", "1") and row[-2:-1] and row[-2].symbol in (r"\nabla", r"\cdot"):
        return True  # what is left of a total
    rest = tuple(dropwhile(lambda piece: piece.symbol in _PREFIXES, row[:-1]))
    is_spelled = all(each.is_letter or each.kind == "word" or each.symbol == "," for each in rest)
    is_product = any(a.is_letter and a.scripts and b.is_letter for a, b in pairwise(rest))
    return is_spelled and not is_product or spelled(row).isdecimal()


def _model(usage: Usage, varied: Sequence[str], said: Said) -> Model:
    is_independent = said.is_independent
    wholes = independence.take_wholes(usage)
    require(is_independent or said.has_samples or not wholes)
    # Only `P` can have independences, so for it what is given is an outcome and no parameter.
    is_factored = is_independent and not (varied or wholes or usage.drawn or usage.indices)
    outcomes = Outcomes(usage, varied, all_given=is_factored)
    require(wholes or _are_related(usage, outcomes))
    require(not any(name in _RESERVED or name in usage.letters for name in outcomes.cells))
    require(not (usage.differentiates and (usage.functionals or outcomes.cells.keys() & varied)))
    # `E_z` is under `p` only where that density is written out too.
    written = [
        outcomes.signature(law) for law in usage.laws if id(law) in usage.calls and stem(law.head) == "p"
    ]
    # One with parameters, as `E_{z|x,\theta}`, is under the `p` that has them.
    has_parameters = all(any(map(outcomes.is_parameter, law.given)) for law in usage.implied)
    require(written and has_parameters or all(outcomes.signature(law) in written for law in usage.implied))
    laws = Distributions(usage, outcomes, varied, said.states)
    _require_written_dependence(usage, laws.parameters, varied)
    products = list(independence.products(usage, outcomes, laws, wholes))
    # With a transpose, the shapes of the parameters matter, and those in formulas are solved for.
    loose = {name_of((piece,)) for piece, _ in usage.loose if usage.has_transpose}
    # So is one that labels a function, as in `f_\theta(z)`, which is then made to depend on it.
    loose |= events.indices_in([piece for piece, _ in usage.loose]).intersection(varied)
    parameters = {name: cell for name, cell in laws.parameters.items() if name not in loose}
    facts = [
        *(Fact("let", name, kind, _OUTCOME) for name, kind in outcomes.types()),
        *laws.facts,
        *(fact for fact, _ in products),
        *independence.factorisations(usage, outcomes, laws, said.independences),
        *independence.normalisers(usage, outcomes, laws, is_independent),
        *independence.priors(usage, outcomes, laws),
        *parameter_facts(parameters, usage.has_vectors),
    ]
    spellings = [
        *outcomes.aliases.items(),
        *laws.spellings,
        *((fact.key, call) for fact, call in products),
        *_spellings_of_means(usage, varied),
        *((name, cell) for name, cell in parameters.items() if cell[0].scripts),
    ]
    covered = {*outcomes.cells, *outcomes.values, *parameters, *_variables(usage, outcomes, wholes)}
    letters = {stem(law.head) for law in usage.laws} | {"pi" for _, outcomes in usage.unnamed if outcomes}
    return Model(facts, spellings, usage.functionals, usage.operators, covered, letters, parameters.keys())


def _are_related(usage: Usage, outcomes: Outcomes) -> bool:
    """Whether a rule of probability could apply. Else unopened names do as well, and can be defined."""
    is_joint = any(given or own[1:] for own, given in map(outcomes.signature, usage.laws))
    is_summed = any(name_of(cell) in outcomes.cells for cell in (*usage.summed, *usage.integrated))
    return bool(is_joint or is_summed or usage.events or usage.drawn or usage.listed)


def _require_written_dependence(usage: Usage, parameters: Collection[str], varied: Sequence[str]) -> None:
    r"""`Q^\pi(s, a)` depends on the parameters of `\pi`, and `\theta_j` is a part of `\theta`."""
    letters = set(map(letter_of, parameters))
    require(all(name in parameters or letter_of(name) not in letters for name in varied))
    is_felt = varied and not usage.has_only_scores
    for piece in (piece for piece, place in usage.loose if is_felt and place.is_called):
        require(stem(piece) not in _VALUE_FUNCTIONS and events.indices_in((piece,)).isdisjoint(usage.letters))


def parameter_facts(names: Collection[str], are_vectors: bool) -> Iterator[Fact]:
    if names and are_vectors:
        yield Fact("let", "parameters", "size", _PARAMETER)
    yield from (
        Fact("let", name, "real[parameters]" if are_vectors else "real", _PARAMETER) for name in names
    )


def _spellings_of_means(usage: Usage, varied: Sequence[str]) -> list[tuple[str, Pieces]]:
    """Means that name no distribution are under `P`, if they are all written alike."""
    means = [each for each in usage.means if events.is_mean(each)]
    require(len({each.scripts for each in means}) <= 1 and not (usage.means and varied))
    return [("E", (each,)) for each in means[:1] if each.scripts]


def _variables(usage: Usage, outcomes: Outcomes, wholes: Sequence[Law]) -> Iterator[str]:
    """What stands in events and is no outcome: the `X` of `X = x`, `A^c`, `z_k`, or all the samples."""
    cells = (cell for law in (*usage.laws, *wholes) for cell in (*law.own, *law.given))
    yield from (name_of(cell[:1]) for cell in cells if not outcomes.is_parameter(cell))
    yield from map(name_of, outcomes.aliases.values())
