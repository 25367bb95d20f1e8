"""What a Markov chain says of the probabilities that some formulas write.

Beside `p(x_t | x_{t-1})`, `x_t` is independent of what came before `x_{t-1}`, given that. Beside
`p(y_t | x_t)`, so is `y_t` of all else up to that time, given `x_t`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from derivcheck import lexicon
from derivcheck.elaborate.latex.events import name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import Fact
from derivcheck.infer.probability.usage import laws_in
from derivcheck.syntax.latex.pieces import Pieces

_SAID = Evidence("the notes speak of a Markov chain")
_CHAIN = re.compile(f"{lexicon.MARKOV + lexicon.DIFFUSES}", re.I)
_DENIED = re.compile(r"non[\s-]*markov|second[\s-]order markov|非马尔", re.I)
_STATES = "xzsh"
_CONTROLS = "aur"  # and rewards, which tell of them
_TIME = re.compile(r"(?:(\d+)|[tkni](?:_(plus|minus)_(\d+))?)")


def speaks_of_a_chain(prose: Iterable[str]) -> bool:
    text = " ".join(prose)
    return bool(_CHAIN.search(text)) and not _DENIED.search(text)


def states_in(rows: Sequence[Pieces]) -> set[str]:
    """The letters that may be those of states. What is observed, as `y` in `p(y_t | x_t)`, is no chain."""
    written = ([*map(name_of, (*law.own, *law.given))] for law in laws_in(rows) if len(law.given) == 1)
    pairs = (names for names in written if len(names) == 2 and all(names) and names[0][0] != names[1][0])
    return set(_STATES) - {own[0] for own, given in pairs if own[1:] == given[1:] and _time(own) is not None}


def _time(name: str) -> int | None:
    """Counted from the current step: -1 for `x_{t-1}`, `x_{1:t-1}` and `x_{<t}`. The start is long before."""
    time = name.partition("_")[2].rpartition("to_")[2]
    if not (found := _TIME.fullmatch(time.removeprefix("before_"))) or found[1] not in (None, "0"):
        return None
    shift = -100 if found[1] else int(found[3] or 0) * (1 if found[2] == "plus" else -1)
    return shift - time.startswith("before_")


def statements(
    written: Iterable[tuple[tuple[str, ...], tuple[str, ...]]],
    outcomes: Collection[str],
    states: Collection[str],
) -> Iterator[Fact]:
    """One for each transition or observation among the `written` probabilities, if it says anything."""
    times = {name: time for name in outcomes if (time := _time(name)) is not None}
    for own, given in dict.fromkeys(written):
        if own[1:] or not given or not times.keys() >= {*own, *given} or "_to_" in "".join((*own, *given)):
            continue
        now, state = times[own[0]], given[0]
        if own[0][0] == state[0]:
            fits = times[state] == now - 1 and all(name[0] != state[0] for name in given[1:])
            past = [name for name, time in times.items() if time < now]
        else:
            fits = times[state] == now and not given[1:]
            past = [name for name, time in times.items() if time < now + (name[0] == state[0])]
        past = [name for name in past if name not in given]
        if fits and state[0] in states and past and not any(name[0] in _CONTROLS for name in past):
            yield Fact(
                "assume", "", f"independent({own[0]}, [{', '.join(past)}] | {', '.join(given)})", _SAID
            )
