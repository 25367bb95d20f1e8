r"""Reads a mean over trajectories, whose rewards and action probabilities are functions of the trajectory.

The probability of a trajectory is the product of the `\pi_\theta(a_t | s_t)` and of factors without `\theta`.
So `\nabla E_\tau[R(\tau)] = E_\tau[R(\tau) \sum_t \nabla \log \pi_\theta(a_t | s_t)]` is proved. Which reward
comes after which action is not known, so a line that needs it, as the reward to go does, is not read so.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import CONVENTIONAL, Fact
from derivcheck.infer.probability.model import Model, parameter_facts
from derivcheck.infer.probability.usage import PROBABILITIES, Unfit, Usage, require
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Integral, Juxtaposition, Symbol
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, spelled, split_at

_MEANING = Evidence(CONVENTIONAL)
_OPERATORS = (r"\sum", r"\prod")
_LAWS = (*PROBABILITIES, "pi")
_OF_A_STEP = (*"saxurSAGQVqv", *_LAWS)
_ENDS = re.compile(r"[01]\.\.[A-Z](?:-1)?")
_TIME = re.compile(r"t(?:_prime)?|k")


def horizon(rows: Sequence[Pieces]) -> str:
    """The range of the first sum or product over all times. Any other may leave out a step."""
    ranges = (_ends(piece) for row in rows for piece in everything_in(row) if piece.symbol in _OPERATORS)
    return next(filter(_ENDS.fullmatch, ranges), "")


def _ends(operator: Piece) -> str:
    lower, upper = operator.script("_"), operator.script("^")
    index, *start = split_at(lower.content if lower else (), "=")
    return (
        f"{spelled(start[0])}..{spelled(upper.content)}"
        if upper and start and _TIME.fullmatch(name_of(index))
        else ""
    )


def model_of(rows: Sequence[Pieces], varied: Collection[str], times: str) -> Model | None:
    """None unless the rows have both whole trajectories and their steps."""
    with suppress(Unfit):
        found = _Episode()
        for row in rows:
            found.take(row)
        kinds = {name for name, _ in found.spellings}
        require("trajectory" in kinds and kinds - {"trajectory"} and set(varied) <= {"theta", "tau"})
        require(times and found.ends == {times})
        facts = [
            Fact("let", "tau", "outcome real", _MEANING),
            *parameter_facts(["theta"], Usage(rows).has_vectors),
            Fact("let", "p(tau)", "distribution wrt theta", _MEANING),
            Fact("define", "trajectory", "p(tau)", _MEANING),
            *_steps(times, kinds, Usage(rows).has_vectors),
        ]
        covered = {"tau", "theta", *found.covered}
        return Model(facts, found.spellings, (), (), covered, _LAWS, ["theta"], found.covered)
    return None


def _steps(steps: str, kinds: Collection[str], has_vectors: bool) -> Iterator[Fact]:
    """The policy's factors are any whose product is `p(tau)`, up to a factor without `theta`."""
    first, last = steps.split("..")
    size = last[0]
    yield Fact("let", size, "size", _MEANING)
    yield Fact("let", "reward_of", "real, real -> real", _MEANING)
    if "reward" in kinds:
        yield Fact("define", "reward", f"[reward_of(i, tau) for i=0..{size}+1]", _MEANING)
    if "gain" in kinds:
        yield Fact("define", "gain", f"[reward_of(i, tau) for i={steps}, j={steps}]", _MEANING)
    if "policy" in kinds:
        yield Fact("let", "part", f"real, real, real{'[parameters]' * has_vectors} -> real", _MEANING)
        yield Fact("let", "environment", "real -> real", _MEANING)
        rest = f"log(p(tau)) - environment(tau) - sum(part(m, tau, theta), m={steps})"
        factor = f"exp(part(i, tau, theta) + ({rest}) / ({last} + 1 - {first}))"
        yield Fact("define", "policy", f"[{factor} for i={steps}, j={steps}]", _MEANING)


class _Episode:
    def __init__(self) -> None:
        self.spellings: list[tuple[str, Pieces]] = []
        self.covered: set[str] = set()
        self.ends: set[str] = set()  # of the sums over time

    def take(self, row: Pieces) -> None:
        at = 0
        while at < len(row):
            piece, law = row[at], events.law_at(row, at)
            if events.is_mean(piece):
                self._mean(piece)
            elif law and (name := _name(law)):
                self._spell(name, law.call)
                at += 1
            elif re.fullmatch(r"r_t(_prime)?(_plus_1)?", name_of((piece,))):
                self._spell("reward", (piece,))
            elif piece.symbol in _OPERATORS:
                self.ends |= set() if events.indices_in((piece,)) == {"tau"} else {_ends(piece)}
            elif piece.is_letter:
                is_whole = law is not None and [*map(name_of, law.own)] == ["tau"] and not piece.scripts
                require(is_whole and stem(piece) not in _LAWS or stem(piece) not in _OF_A_STEP)
                require(not any(map(_TIME.fullmatch, events.indices_in((piece.without(piece.script("^")),)))))
            elif piece.kind != "word":
                for part in [piece.integrand] if isinstance(piece, Integral) else piece.parts:
                    self.take(part)
            at += 1

    def _mean(self, head: Piece) -> None:
        letters = events.indices_in((head,))
        require(letters and letters <= {"tau", "theta", *_LAWS} and len(head.scripts) == 1)
        require(all(name_of((each,)) != "theta_prime" for each in head.scripts[0].content))
        self.spellings.append(("trajectory", (head,)))

    def _spell(self, name: str, written: Pieces) -> None:
        self.covered |= {
            name_of(written[:1]),
            *(name_of((each,)) for each in written[-1].content if each.scripts),
        }
        self.spellings.append((name, tuple(map(_at_any_time, written))))


def _name(law: Law) -> str:
    """`trajectory` for its probability, and `policy` or `gain` for what belongs to one step."""
    head = name_of((law.head,)).removesuffix("_theta")
    names = [
        [name for name in map(name_of, cells) if name != "theta"] for cells in (law.own, law.given, law.after)
    ]
    if names == [["tau"], [], []] and head in _LAWS:
        return "trajectory"
    time = names[0][0][2:] if names[0] else ""
    state, action = f"s_{time}", f"a_{time}"
    if not _TIME.fullmatch(time):
        return ""
    if head == "pi" and names == [[action], [state], []]:
        return "policy"
    return "gain" if head in ("r", "R") and names == [[state, action], [], []] else ""


def _at_any_time(piece: Piece) -> Piece:
    lower = piece.script("_")
    if lower and stem(piece) in "sar":
        blank = Juxtaposition([Symbol("?", lower.start, lower.end)])
        return piece.but(scripts=(lower.but(parts=(blank,)),))
    return piece.but(parts=tuple(Juxtaposition(map(_at_any_time, part)) for part in piece.parts))
