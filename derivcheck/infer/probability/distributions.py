r"""Gathers the probabilities that have one letter into one distribution.

`p_\theta(x | z)` and `p_\theta(z)` give `p(x, z): distribution wrt theta`. Under `\sum_i`, that of `x_i`
depends on `i`, so nothing is taken to be identically distributed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.probability import markov
from derivcheck.infer.probability.outcomes import Outcomes, is_usual_parameter, letter_of
from derivcheck.infer.probability.usage import PROBABILITIES, Usage, require
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled

_DISTRIBUTION = Evidence("it is written as a distribution")
_SHORT = Evidence("it is short for the one such probability that is written")
_PRIOR = Evidence("it is made of the likelihood and of a prior without parameters")
Signature = tuple[tuple[str, ...], tuple[str, ...]]


class Written(NamedTuple):
    """One probability. `head` is without its parameters, and one that `is_bare` has no brackets."""

    own: tuple[str, ...]
    given: tuple[str, ...]
    parameters: Sequence[Pieces]
    indices: set[str]
    head: Piece
    is_bare: bool
    law: Law

    @property
    def signature(self) -> Signature:
        return self.own, self.given


def listed(signature: Signature) -> str:
    return " | ".join(", ".join(names) for names in signature if names)


class Distributions:
    """`names` has each by its letter and whether it has parameters. The built-in `P` is not among them."""

    def __init__(
        self, usage: Usage, outcomes: Outcomes, varied: Collection[str], states: Collection[str]
    ) -> None:
        self._usage, self._outcomes, self._varied = usage, outcomes, varied
        self.names: dict[tuple[str, bool], str] = {}
        self.parameters: dict[str, Pieces] = {}
        self.spellings: list[tuple[str, Pieces]] = []
        self._short = [(short, self.written(law)) for short, law in usage.abbreviations]
        self._declared_with: dict[str, Sequence[str]] = {}  # the parameters of each
        groups = self._grouped()
        self._built_in, chain = self._chain(groups, states) if states else (PROBABILITIES, [])
        self.facts = [fact for name, laws in groups.items() for fact in self._declared(name, laws)] + chain
        self.facts += self._abbreviations()

    def _abbreviations(self) -> Iterator[Fact]:
        """A name for each probability that is also written in short."""
        for short, each in self._short:
            law = each.law
            name = self.names.get((stem(law.head), bool(each.parameters)), "P")
            require(all(name_of(cell) in self._declared_with.get(name, ()) for cell in each.parameters))
            own = "_".join((stem(law.head), "of", *each.own, *(["given"] * bool(each.given)), *each.given))
            self.spellings.append((own, short))
            yield Fact("define", own, f"{name}({listed(each.signature)})", _SHORT)

    def _chain(
        self, groups: Mapping[str, Sequence[Written]], states: Collection[str]
    ) -> tuple[Sequence[str], list[Fact]]:
        """Only `P` can have independences. So it is the `q` of a Markov chain, if `p` does not need it."""
        for name in (*PROBABILITIES, "q") if not self._varied else ():
            laws = groups.get(name, ())
            if laws and not any(each.parameters or each.indices or each.is_bare for each in laws):
                found = list(
                    markov.statements((each.signature for each in laws), self._outcomes.cells, states)
                )
                return [name] if found else PROBABILITIES, found
        return PROBABILITIES, []

    def _grouped(self) -> dict[str, list[Written]]:
        """By the letter with its labels. `p` and `P` are one, unless they have the same arguments."""
        found: dict[str, list[Written]] = {}
        drawn = {id(law): cells for cells, law in self._usage.drawn}
        for law in self._usage.laws:
            each = self.written(law._replace(own=law.own or drawn.get(id(law), ())), is_bare=not law.own)
            each = each._replace(law=law)
            name = name_of((each.head,)) or stem(each.head)
            require(name and (name != "Pr" or not each.head.scripts))
            found.setdefault(name, []).append(each)
        letters = [name for name in PROBABILITIES if name in found] + self._bayesian(found)
        signatures = [{each.signature for each in found[name]} for name in letters]
        require(sum(map(len, signatures)) == len(set().union(*signatures)))
        if letters[1:]:
            found["p"] = [each for name in letters for each in found.pop(name)]
        return found

    def _bayesian(self, found: Mapping[str, Sequence[Written]]) -> list[str]:
        r"""The prior `\pi(\theta)` and the likelihood `f(x | \theta)` are parts of one joint distribution."""

        def are_parameters(names: Sequence[str]) -> bool:
            return bool(names) and all(is_usual_parameter(self._outcomes.cells[name][0]) for name in names)

        laws = [each for name in ("pi", *PROBABILITIES) for each in found.get(name, ())]
        has_posterior = any(are_parameters(each.own) and each.given for each in laws)
        is_likelihood = {
            name: any(are_parameters([one]) for each in found.get(name, ()) for one in each.given)
            and not any(are_parameters(each.own) for each in found[name])
            for name in ("f", "L")
        }
        is_prior = "pi" in found and all(are_parameters(each.own) for each in found["pi"])
        return [name for name, fits in {"pi": is_prior, **is_likelihood}.items() if fits and has_posterior]

    def written(self, law: Law, is_bare: bool = False) -> Written:
        outcomes, lower = self._outcomes, law.head.script("_")
        below = events.cells(lower.content) if lower else []
        are_parameters = all(map(self._is_parameter, below))
        named = [self._usage.parts(cell)[0] for cell in (*law.own, *law.given)]
        indices = {index for cell in named for index in events.indices_in(cell)} & outcomes.indices
        if are_indices := bool(below) and all(name_of(cell) in outcomes.indices for cell in below):
            indices |= set(map(name_of, below))
        parameters = [
            *(below if are_parameters else ()),
            *filter(outcomes.is_parameter, law.given),
            *law.after,
        ]
        require(all(cell and events.letters_in(cell).isdisjoint(outcomes.indices) for cell in parameters))
        require(outcomes.cells.keys().isdisjoint(map(name_of, parameters)))
        head = law.head.without(lower) if are_parameters or are_indices else law.head
        labels = events.indices_in((head,))
        require(labels.isdisjoint({*outcomes.indices, *outcomes.cells}))
        # `p^\pi(s)` depends on the parameters of `\pi`.
        require(
            not self._varied
            or self._usage.has_only_scores
            or labels.isdisjoint({*self._usage.letters, *map(letter_of, self._varied), "pi"})
        )
        return Written(*outcomes.signature(law), parameters, indices, head, is_bare, law)

    def _is_parameter(self, cell: Pieces) -> bool:
        """Of a cell in the subscript of a distribution."""
        letter = letter_of(stem(cell[0])) if cell else "pi"
        return letter != "pi" and (is_usual_parameter(cell[0]) or letter in map(letter_of, self._varied))

    def _declared(self, name: str, laws: Sequence[Written]) -> Iterator[Fact]:
        laws = self._given_inputs(self._completed(name, laws))
        having, lacking = ([each for each in laws if bool(each.parameters) == has] for has in (True, False))
        parameters = self._parameters_of(having)
        if having and lacking and self._are_apart(having, lacking, parameters):
            self.names[name, True] = f"{name}_{parameters[0]}"
            yield from self._with_prior(self.names[name, True], having, lacking, parameters)
            laws, parameters = lacking, []
        elif not any(self.written(law).parameters for law in self._usage.laws):
            # Nothing says what depends on a variable, so all may.
            parameters = [each for each in self._varied if each not in self._outcomes.cells]
        if (
            name in self._built_in
            and not parameters
            and not any(each.is_bare or each.indices for each in laws)
        ):
            others = {stem(each.head): (each.head,) for each in laws if stem(each.head) not in PROBABILITIES}
            self.spellings += [("P", head) for head in others.values()]
            return
        require(not (self._usage.has_entropy and name in PROBABILITIES))
        name = "P_own" if name == "P" else name
        heads = {stem(each.head): (each.head,) for each in laws if name_of((each.head,)) != name}
        self.spellings += [(name, head) for head in heads.values()]
        self.names |= {(stem(each.head), bool(each.parameters)): name for each in laws}
        self._declared_with[name] = parameters
        yield _distribution(name, laws, parameters)

    def _completed(self, name: str, laws: Sequence[Written]) -> Sequence[Written]:
        """A bound that was defined with `q(z)` is also that of `q(z | x)`, if no chain has both."""
        written = [each for each in laws if not each.is_bare]
        short, full = ([each for each in written if bool(each.given) == has] for has in (False, True))
        chains = [{self._usage.chains.get(id(each.law)) for each in group} for group in (short, full)]
        is_alike = len({each.own for each in written}) == 1 and len({each.given for each in full}) == 1
        is_alike &= len({tuple(map(name_of, each.parameters)) for each in written}) == 1
        if letter_of(name) != "q" or not (short and is_alike and chains[0].isdisjoint(chains[1])):
            return laws
        self._short += [(each.law.call, full[0]) for each in short]
        return [each._replace(given=full[0].given) if each in short else each for each in laws]

    def _given_inputs(self, laws: Sequence[Written]) -> Sequence[Written]:
        r"""Beside `p(y | x, w)`, the prior `p(w | \lambda)` is also given `x`, if nothing models that.

        Without parameters the distribution is `P`, of which an independence says this.
        """
        cells = self._outcomes.cells
        inputs = {name for each in laws for name in each.given if name in ("x", "X")}
        priors = [
            each for each in laws if not each.given and all(is_usual_parameter(cells[n][0]) for n in each.own)
        ]
        if len(inputs) != 1 or self._varied or not any(each.parameters for each in laws):
            return laws
        if not all(each in priors and not each.is_bare or inputs <= set(each.given) for each in laws):
            return laws
        full = [each._replace(given=tuple(inputs)) for each in priors]
        self._short += [(each.law.call, each) for each in full]
        return [*(each for each in laws if each not in priors), *full]

    def _with_prior(
        self, name: str, having: Sequence[Written], lacking: Sequence[Written], parameters: Sequence[str]
    ) -> Iterator[Fact]:
        r"""Beside `p_\theta(x | z)` and `p(z)`, `p_\theta(x, z)` is their product."""
        priors = {each.own for each in lacking if not (each.given or each.is_bare or each.indices)}
        likelihood = next((each for each in having if each.given in priors), None)
        others = [each for each in having if likelihood and each.signature != likelihood.signature]
        if likelihood and others and not any(each.is_bare or each.indices for each in (*having, *lacking)):
            own, hidden = likelihood.signature
            factor, prior = f"{name}({listed(likelihood.signature)})", f"P({', '.join(hidden)})"
            total = f"E({factor}, {hidden[0] if len(hidden) == 1 else f'[{listed((hidden, ()))}]'} ~ {prior})"
            parts = {
                (frozenset((*own, *hidden)), frozenset[str]()): ("joint", f"{factor} * {prior}"),
                (frozenset(own), frozenset[str]()): ("marginal", total),
                (frozenset(hidden), frozenset(own)): ("posterior", f"{factor} * {prior} / {total}"),
            }
            found = [parts.get((frozenset(each.own), frozenset(each.given))) for each in others]
            is_plain = all(id(each.law) in self._usage.calls for each in others)
            is_plain &= all(list(map(name_of, each.parameters)) == parameters for each in others)
            if all(found) and is_plain and stem(likelihood.head) in PROBABILITIES:
                for each, (part, body) in zip(others, filter(None, found), strict=True):
                    self.spellings.append((f"{name}_{part}", each.law.call))
                    yield Fact("define", f"{name}_{part}", body, _PRIOR)
                having = [likelihood]
        self._declared_with[name] = parameters
        yield _distribution(name, having, parameters)

    def _are_apart(self, having: Sequence[Written], lacking: Sequence[Written], names: Sequence[str]) -> bool:
        r"""`p(z)` belongs with `p_\theta(x | z)`, unless `\theta` has several values or a derivative."""
        values = {spelled(cell) + name_of(cell) for each in having for cell in each.parameters}
        twice = {each.signature for each in having} & {each.signature for each in lacking}
        return bool(twice) or self._usage.differentiates or len(values) > len(names) or self._is_varied(names)

    def _is_varied(self, parameters: Sequence[str]) -> bool:
        return not set(map(letter_of, parameters)).isdisjoint(map(letter_of, self._varied))

    def _parameters_of(self, laws: Sequence[Written]) -> list[str]:
        r"""`\theta'` and `\theta + d` are other values of `\theta`."""
        require(len({tuple(letter_of(stem(cell[0])) for cell in each.parameters) for each in laws}) <= 1)
        cells = [cell if name_of(cell) else cell[:1] for each in laws for cell in each.parameters]
        require(all(map(name_of, cells)))
        self.parameters |= {name_of(cell): cell for cell in cells}
        written = (
            [name_of(cell if name_of(cell) else cell[:1]) for cell in each.parameters] for each in laws
        )
        return min(written, key=lambda names: "_" in "".join(names), default=[])


def _distribution(name: str, laws: Sequence[Written], parameters: Sequence[str]) -> Fact:
    """What is given in all of them stays given, and the rest has a joint distribution."""
    written = [each for each in laws if each.own]
    require(written)
    own = dict.fromkeys(outcome for each in written for outcome in each.own)
    full = [each for each in written if not each.is_bare] or written
    given = tuple(n for n in full[0].given if n not in own and all(n in each.given for each in full))
    own |= dict.fromkeys(n for each in written for n in each.given if n not in given)
    # A letter alone stands for all that is declared, so there must be only one way to write it out.
    require(len(written) == len(laws) or len({each.signature for each in written}) == 1)
    # `x_i` and `x_j` would be unrelated, where an unopened name has one entry for each index.
    require(len({frozenset(each.indices) for each in laws if each.indices}) <= 1)
    varied = ", ".join([*parameters, *sorted({index for each in laws for index in each.indices})])
    kind = f"distribution wrt {varied}" if varied else "distribution"
    return Fact("let", f"{name}({listed((tuple(own), given))})", kind, _DISTRIBUTION)
