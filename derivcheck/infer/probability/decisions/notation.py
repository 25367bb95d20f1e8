r"""How some notes write the outcomes of a decision process, and the terms that are made of them.

`S_{t+1}` and `s'` are the next state, and `Q^\pi(s, a)` is the term `Q` at the state and the action.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import Law, name_of
from derivcheck.infer.probability.usage import laws_in, rows_in
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at

POLICIES = ("pi", "pi_theta")
VALUES = ("V", "Q", "A")
REWARD, RETURN, LATER_RETURN = "r", "G", "G_next"
_NOW, _NEXT = ("", "t", "k"), ("prime", "t_plus_1", "k_plus_1")


class Term(NamedTuple):
    """A value function `V`, `Q` or `A`, a mean reward `R`, a transition `P` or the policy, at outcomes."""

    kind: str
    outcomes: tuple[str, ...]
    written: Pieces
    has_no_policy: bool = False  # it has this meaning only where there are no actions


class Names(NamedTuple):
    state: str
    action: str
    next_state: str
    next_action: str


def speaks_of_decisions(rows: Sequence[Pieces]) -> bool:
    """By a policy, or by a mean that is given a state."""
    for law in (law for law in laws_in(rows) if law.given and all(law.given)):
        is_state = events.is_mean(law.head) and any(stem(cell[0]) in ("s", "S") for cell in law.given)
        if is_state or stem(law.head) == "pi":
            return True
    return any(has_policy(piece) for row in rows for piece in everything_in(row))


def has_policy(piece: Piece) -> bool:
    return len(piece.scripts) == 1 and name_of(piece.scripts[0].content) in POLICIES


def is_slope(row: Pieces) -> bool:
    r"""Whether it is the gradient of the objective, `\nabla_\theta J(\theta)`, and nothing else."""
    if not (row and row[0].symbol == r"\nabla" and len(row) <= 3 and not row[-1].scripts):
        return False
    return events.letters_in(row) - {"theta", "pi"} == {"J"}


class Notation:
    """It is that of all the notes, since a display may rest on lines that use other terms than it does."""

    def __init__(self, rows: Sequence[Pieces]) -> None:
        named = [(name_of((piece,)), piece) for row in rows for piece in everything_in(row)]
        self.pieces = {name: piece for name, piece in named if name}
        self.is_discounted = "gamma" in self.pieces
        self.slopes = list(dict.fromkeys(filter(is_slope, rows)))
        policies = (law for law in laws_in(rows) if stem(law.head) == "pi" and law.own and law.given)
        pairs = {(name_of(law.given[0])[:1], name_of(law.own[0])[:1]) for law in policies}
        state, action = ("x", "u") if ("x", "u") in pairs and ("s", "a") not in pairs else ("s", "a")
        self.names = Names(state, action, f"{state}_prime", f"{action}_prime")
        # Authors date the reward differently, and any other date is another reward.
        dated = Counter(
            name for name, _ in named if name[:2].lower() == "r_" and name[2:] in (*_NOW, *_NEXT[1:])
        )
        if "G_t" not in self.pieces:
            del dated["R_t"]  # it may be the return
        self._reward_times = {"", *(name[2:] for name, _ in dated.most_common(1))}
        terms = (self.term(row, at) for row in rows_in(rows) for at in range(len(row)))
        self.terms = list({term.written: term for term in terms if term}.values())

    def outcome(self, cell: Pieces) -> str:
        """Of `s`, `S_t`, `s'` or `S_{t+1} = s'`. The return `G_t` counts as one too."""
        variable, *values = split_at(cell, "=")
        letter, _, time = name_of(variable).partition("_")
        names, is_next = self.names, time in _NEXT
        if not is_next and time not in _NOW or letter.isupper() and not time and letter != "G":
            return ""
        found = {
            names.state: names.next_state if is_next else names.state,
            names.action: names.next_action if is_next else names.action,
            "r": REWARD if time in self._reward_times else "",
            "g": "" if letter == "g" else LATER_RETURN if is_next else RETURN,
        }.get(letter.lower(), "")
        return found if all(self.outcome(value) == found for value in values) else ""

    def weighs_by_return(self, row: Pieces) -> bool:
        r"""Whether it has the return, `Q`, `A` or the error `\delta`, and not only an estimate."""
        terms = (self.term(part, at) for part in rows_in([row]) for at in range(len(part)))
        has_value = any(term and term.kind in ("Q", "A") for term in terms)
        return has_value or not events.letters_in(row).isdisjoint(("G", "delta"))

    def term(self, row: Pieces, at: int) -> Term | None:
        head, law = row[at], events.law_at(row, at)
        if not head.is_letter or law and (law.given or law.after or not law.call[1].is_fence("()")):
            return None
        return self._scripted(head) or self._called(head, law)

    def _scripted(self, head: Piece) -> Term | None:
        """`P_{ss'}^a` and `R_s^a`, or without an action."""
        s, a, next_s, _ = self.names
        listed = (piece for script in head.scripts for piece in script.content if piece.symbol != ",")
        outcomes, kind = tuple(self.outcome((piece,)) for piece in listed), stem(head).upper()
        usual = {"P": [{s, next_s}], "R": [{s}, {s, next_s}]}.get(kind, [])
        is_usual = set(outcomes) - {a} in usual and (a in outcomes or stem(head) == kind)
        return Term(kind, outcomes, (head,), a not in outcomes) if is_usual else None

    def _called(self, head: Piece, law: Law | None) -> Term | None:
        s, a, next_s, next_a = self.names
        outcomes, written = (tuple(map(self.outcome, law.own)), law.call) if law else ((), (head,))
        kind = stem(head).upper()
        now, later = ((s,), (next_s,)) if kind == "V" else ((s, a), (next_s, next_a))
        if kind in VALUES and has_policy(head):
            return Term(kind, outcomes or now, written) if outcomes in ((), now, later) else None
        if kind == "V" and not head.scripts and outcomes in (now, later):
            return Term(kind, outcomes, written, has_no_policy=True)
        name = name_of((head,))
        kind = "pi" if name in POLICIES else {"R": "R", "r": "R", "P": "P", "T": "P"}.get(name, "")
        usual = {"pi": [{s, a}], "R": [{s, a}, {s, a, next_s}], "P": [{s, a, next_s}]}
        return Term(kind, outcomes, written) if set(outcomes) in usual.get(kind, ()) else None
