r"""Finds the terms, probabilities and means of a decision process in some rows.

Anything else that speaks of a state or a reward, as `R_{t+2}` does, makes them `Unfit`.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import BARS, Law, name_of
from derivcheck.infer.probability.decisions.notation import (
    POLICIES,
    REWARD,
    VALUES,
    Notation,
    Term,
    has_policy,
    is_slope,
)
from derivcheck.infer.probability.outcomes import is_usual_constant
from derivcheck.infer.probability.usage import PROBABILITIES, Usage, require, rows_in
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Integral
from derivcheck.syntax.latex.pieces import Piece, Pieces, split_at


class Display:
    def __init__(self, notation: Notation, rows: Sequence[Pieces]) -> None:
        self.notation, self.usage = notation, Usage(rows)
        self.has_actions = any(
            stem(each).lower() in (notation.names.action, "max") for each in self.usage.pieces
        )
        self.has_others = False  # names that a definition may give a reward or a next state
        self.terms: list[Term] = []
        self.laws: list[Law] = []
        self.means: list[tuple[Piece, bool]] = []  # each with whether it is conditional
        self.drawn: dict[Piece, str] = {}  # the means that name their law in short
        self.outcomes: set[str] = set()
        self.bound: dict[str, bool] = {}  # with whether it is integrated
        for row in (row for row in rows if not is_slope(row)):
            self._take(row)

    @property
    def has_values(self) -> bool:
        return any(term.kind in VALUES for term in self.terms)

    @property
    def only_averages_returns(self) -> bool:
        r"""Whether each return is a term in a mean, as in `E[R + \gamma G | s]`."""
        calls = (
            pair for row in rows_in(self.usage.rows) for pair in pairwise(row) if events.is_mean(pair[0])
        )
        terms = (term for _, fence in calls for term in split_at(split_at(fence.content, *BARS)[0], "+", "-"))
        averaged = sum([*map(stem, term)] in (["G"], ["gamma", "G"]) for term in terms)
        return averaged == sum(stem(piece) == "G" for piece in self.usage.pieces)

    def admits(self, term: Term) -> bool:
        return not (term.has_no_policy and self.has_actions)

    def _take(self, row: Pieces) -> None:
        at = 0
        while at < len(row):
            piece, law = row[at], events.law_at(row, at)
            if (term := self.notation.term(row, at)) and self.admits(term):
                self.terms.append(term)
                at += len(term.written)
            elif events.is_mean(piece):
                self._take_mean(piece, row[at + 1 : at + 2])
                at += 1
            elif law and stem(piece) in (*PROBABILITIES, "pi"):
                self._take_law(law)
                at += 2
            else:
                self._take_piece(piece, bool(law))
                at += 1

    def _take_piece(self, piece: Piece, is_called: bool) -> None:
        letters = self.notation.names[:2]
        if piece.symbol in (r"\sum", r"\prod", *events.INTEGRALS):
            cells = [(piece.variable,)] if isinstance(piece, Integral) else events.summed(piece)
            require(cells and all(names := list(map(self.notation.outcome, cells))))
            self.bound |= dict.fromkeys(names, piece.symbol in events.INTEGRALS)
            self._take(piece.integrand if isinstance(piece, Integral) else ())
        elif outcome := self.notation.outcome((piece,)):
            require(not is_called)
            self.outcomes.add(outcome)
        elif piece.is_letter:
            # Any other state, reward or value of this policy would be taken for a constant.
            require(stem(piece).lower() not in (*letters, "r", "pi") and stem(piece) != "G")
            require(not (stem(piece).upper() in VALUES and has_policy(piece)))
            require(events.indices_in((piece,)).isdisjoint(letters))
            self.has_others |= not (is_called or is_usual_constant(piece))
        elif piece.kind != "word":
            for part in (*piece.parts, *(script.content for script in piece.scripts)):
                self._take(part)

    def _take_mean(self, head: Piece, after: Pieces) -> None:
        if (lower := head.script("_")) and not has_policy(head):
            draws = events.draws(lower.content) or []
            require(draws and not head.script("^"))
            for cells, law in draws:
                if law.own:
                    self._take_law(law)
                else:
                    require(not draws[1:])
                    self.drawn[head] = self._drawn(set(map(self.notation.outcome, cells)), law.head)
        given = split_at(after[0].content, *BARS)[1:] if after and after[0].kind == "fence" else []
        require(all(self.notation.outcome(cell) for part in given for cell in events.cells(part)))
        self.means.append((head, bool(given)))

    def _drawn(self, outcomes: set[str], head: Piece) -> str:
        r"""The probability that `a \sim \pi` or `s' \sim P` is short for."""
        s, a, next_s, next_a = self.notation.names
        self.outcomes |= outcomes
        if name_of((head,)) in POLICIES:
            require(outcomes in ({a}, {next_a}))
            return f"P({a} | {s})" if a in outcomes else f"P({next_a} | {next_s})"
        require(name_of((head,)) in ("p", "P", "T", "E") and set() < outcomes <= {next_s, REWARD})
        return f"P({REWARD}, {next_s} | {s}, {a})"

    def _take_law(self, law: Law) -> None:
        s, a, next_s, next_a = self.notation.names
        given = [cell for cell in law.given if name_of(cell) != "theta"]
        own, known = (set(map(self.notation.outcome, cells)) for cells in (law.own, given))
        if stem(law.head) == "pi":
            require((own, known) in (({a}, {s}), ({next_a}, {next_s})) and name_of((law.head,)) in POLICIES)
        else:
            require(set() < own <= {next_s, REWARD} and known in ({s, a}, {s}) and not law.head.scripts)
        self.laws.append(law)
        self.outcomes |= own | known
