r"""Reads a mean over a latent variable as one over the noise that the notes make it of.

After `z = g(\phi, \epsilon)`, `E_{q(z)}[f(z)]` and `E_{p(\epsilon)}[f(g(\phi, \epsilon))]` are one mean, and
the two calls in them are one arbitrary function of the parameters and the noise.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import BARS, Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.probability.model import Model, parameter_facts
from derivcheck.infer.probability.usage import PROBABILITIES, Unfit, Usage, function_at, require
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at

_CHANGED = Evidence("the notes write the latent variable as a function of noise")
_NOISE = frozenset(("epsilon", "varepsilon"))
_DENSITIES = (*PROBABILITIES, "q")
Text = tuple[str, ...]


def _text(pieces: Pieces) -> Text:
    r"""For comparing, without fonts or the signs of products."""
    kept = (each for each in everything_in(pieces) if each.symbol not in (r"\odot", r"\cdot", r"\circ", "*"))
    return tuple("epsilon" if stem(each) in _NOISE else each.text for each in kept)


def changes_in(equations: Iterable[tuple[Pieces, Pieces]]) -> dict[Text, str]:
    """The formulas in noise that a lone name is set to, each with that name."""
    return {
        _text(right): name_of(left)
        for left, right in equations
        if name_of(left) and right[1:] and not _NOISE.isdisjoint(events.letters_in(right))
    }


def is_over_noise(mean: Piece) -> bool:
    return not _NOISE.isdisjoint(events.indices_in((mean,)))


def model_of(rows: Sequence[Pieces], varied: Collection[str], changes: Mapping[Text, str]) -> Model | None:
    """None unless the rows have both means, and the latent variable and the noise stand only as arguments."""
    with suppress(Unfit):
        found = _Calls(changes, varied)
        for row in rows:
            found.take(row, is_latent=False)
        require(len(found.latents) == 1 and len(found.noises) == 1 and len(found.laws) == 1)
        facts = [
            Fact("let", "noise", "random real", _CHANGED),
            *parameter_facts(varied, are_vectors=False),
            *(fact for name, kind in found.names.values() for fact in _arbitrary(name, *kind)),
        ]
        covered = {*varied, *_NOISE, *found.latents, *found.heads}
        require(not Usage(rows).has_vectors)
        return Model(facts, found.spellings, (), found.operators, covered, _DENSITIES, varied, found.latents)
    return None


def _arbitrary(name: str, arguments: Sequence[str], is_positive: bool) -> Iterator[Fact]:
    if not arguments:
        yield Fact("let", name, "positive" if is_positive else "real", _CHANGED)
        return
    body = f"{name}_of({', '.join(arguments)})"
    yield Fact("let", f"{name}_of", f"{', '.join(['real'] * len(arguments))} -> real", _CHANGED)
    yield Fact("define", name, f"exp({body})" if is_positive else body, _CHANGED)


class _Calls:
    """`names` has each call by its meaning: its name, what it depends on, and whether it is a density."""

    def __init__(self, changes: Mapping[Text, str], varied: Collection[str]) -> None:
        self._changes, self._varied = changes, varied
        self.names: dict[object, tuple[str, tuple[Sequence[str], bool]]] = {}
        self.spellings: list[tuple[str, Pieces]] = []
        self.operators: list[Piece] = []
        self.heads: set[str] = set()
        self.latents: set[str] = set()
        self.laws: set[str] = set()  # the letters that the latent variable is drawn from
        self.noises: set[Text] = set()

    def take(self, row: Pieces, is_latent: bool) -> None:
        """`is_latent`: in a mean over the latent variable, where a derivative would hold that fixed."""
        at, within = 0, is_latent
        while at < len(row):
            piece, law = row[at], events.law_at(row, at)
            within = is_latent if piece.symbol in symbols.SIGNS else within
            if events.is_mean(piece):
                within = self._mean(piece)
            elif divergence := events.divergence(row, at):
                call = row[at : divergence[2] + 1]
                self.operators += call[:-1]
                self._name(_text(call), "KL", call, list(self._varied))
                at = divergence[2]
            elif law and not function_at(row, at) and self._call(law):
                at += 1
            elif piece.symbol in (r"\nabla", r"\partial"):
                require(not within and set(self._varied).isdisjoint((*_NOISE, *self._changes.values())))
            else:
                require(stem(piece) not in (*_NOISE, *self._changes.values(), *_DENSITIES))
                require(piece.symbol not in (r"\sum", r"\prod", *events.INTEGRALS, *BARS))
                for part in (
                    () if piece.kind == "word" else (*piece.parts, *(s.content for s in piece.scripts))
                ):
                    self.take(part, within)
            at += 1

    def _mean(self, head: Piece) -> bool:
        lower = head.script("_")
        self.spellings.append(("E", (head,)))
        if lower and is_over_noise(head):
            require(events.letters_in(lower.content).isdisjoint((*self._varied, *self._changes.values())))
            self.noises.add(_text(lower.content))
            return False
        match lower and events.draws(lower.content):
            case [(cells, law)] if stem(law.head) in _DENSITIES:
                drawn = {*map(name_of, cells or law.own)} or {*self._changes.values()}
                require(drawn <= {*self._changes.values()})
                self.latents |= drawn
                # Beside `q`, a `p(z)` is the prior, which the noise does not make.
                require(stem(law.head) == "q" or events.indices_in((head,)).intersection(self._varied))
                self.laws.add(name_of((law.head,)))
                return True
        raise Unfit

    def _argument(self, cell: Pieces) -> object:
        """The latent variable, however it is written."""
        variable, *value = split_at(cell, "=")
        if latent := self._changes.get(_text(value[0] if value else variable)):
            self.latents.add(latent)
            return latent
        if name_of(cell) in self._changes.values():
            return name_of(cell)
        require(events.letters_in(cell).isdisjoint((*_NOISE, *self._changes.values())))
        return _text(cell)

    def _call(self, law: Law) -> bool:
        """Takes in a density, or a call that holds the latent variable."""
        parts = [tuple(map(self._argument, cells)) for cells in (law.own, law.given, law.after)]
        is_random = any(isinstance(each, str) for part in parts for each in part)
        if not (is_density := stem(law.head) in _DENSITIES) and not is_random:
            return False
        lower = law.head.script("_")
        labels = _text(law.head.scripts)
        if is_density and lower and not law.after and not law.head.scripts[1:]:  # `p_w(x)` is `p(x; w)`
            parts[2], labels = tuple(map(_text, events.cells(lower.content))), ()
        written = events.letters_in(law.call)
        arguments = [*self._varied, "noise"] if is_random else [n for n in self._varied if n in written]
        self.heads.add(name_of((law.head,)))
        self._name((stem(law.head), labels, *parts), stem(law.head), law.call, arguments)
        return True

    def _name(self, meaning: object, letter: str, call: Pieces, arguments: Sequence[str]) -> None:
        name = f"{letter}_at{len(self.names) or ''}"
        name, _ = self.names.setdefault(meaning, (name, (arguments, letter in _DENSITIES)))
        self.spellings.append((name, call))
