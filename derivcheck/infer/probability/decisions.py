r"""Reads notes on reinforcement learning as one step of a Markov decision process.

In `v_\pi(s) = E_\pi[R_{t+1} + \gamma v_\pi(S_{t+1}) | S_t = s]` the state, action, reward and next state are
outcomes, and `v_\pi` is the mean return. So a Bellman equation is proved from what its names mean.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derivcheck.elaborate.latex import events
from derivcheck.elaborate.latex.events import BARS, Law, name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import CONVENTIONAL, Fact
from derivcheck.infer.probability.model import Model, parameter_facts
from derivcheck.infer.probability.outcomes import ORDERED, is_usual_constant
from derivcheck.infer.probability.usage import PROBABILITIES, Unfit, Usage, require, rows_in
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Integral
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, split_at

_PROCESS = Evidence("the notes speak of a decision process")
_MARKOV = Evidence("in a decision process, the future depends on the past only through the state")
_MEANING = Evidence(CONVENTIONAL)
_SLOPE = Evidence("it is the gradient of the objective")
_NOW, _NEXT = ("", "t", "k"), ("prime", "t_plus_1", "k_plus_1")
_POLICIES = ("pi", "pi_theta")
_VALUES = {"v": "V", "q": "Q", "a": "A"}


class _Term(NamedTuple):
    """A value function `V`, `Q` or `A`, a mean reward `R`, a transition `P` or the policy, at outcomes."""

    kind: str
    outcomes: tuple[str, ...]
    written: Pieces
    has_no_policy: bool = False  # it has this meaning only where there are no actions


class _Letters(NamedTuple):
    """The names of the outcomes."""

    state: str
    action: str
    next_state: str
    next_action: str
    reward: str = "r"
    rest: str = "G_next"  # the return from the next step on


@dataclass
class _Found:
    """What one display holds."""

    has_actions: bool
    has_others: bool = False  # names that a definition may give a reward or a next state
    terms: list[_Term] = field(default_factory=list)
    laws: list[Law] = field(default_factory=list)
    means: list[tuple[Piece, bool]] = field(default_factory=list)  # each with whether it is conditional
    drawn: dict[Piece, str] = field(default_factory=dict)  # the means that name their law in short
    outcomes: set[str] = field(default_factory=set)
    bound: dict[str, bool] = field(default_factory=dict)  # with whether it is integrated


def speaks_of_decisions(rows: Iterable[Pieces]) -> bool:
    """By a policy, or by a mean that is given a state."""
    for row in rows_in(rows):
        for at, piece in enumerate(row):
            law = events.law_at(row, at)
            is_policy = law and law.given and stem(piece) == "pi" and stem(law.head) == "pi"
            is_state = law and events.is_mean(piece) and any(stem(c[0]) in "sS" for c in law.given if c)
            if is_policy or is_state or _has_policy(piece):
                return True
    return False


def _has_policy(piece: Piece) -> bool:
    return len(piece.scripts) == 1 and name_of(piece.scripts[0].content) in _POLICIES


def _is_slope(row: Pieces) -> bool:
    r"""Whether it is the gradient of the objective, `\nabla_\theta J(\theta)`, and nothing else."""
    letters = [
        stem(piece) for piece in everything_in(row) if piece.is_letter and stem(piece) not in ("theta", "pi")
    ]
    return letters == ["J"] and len(row) <= 3 and row[0].symbol == r"\nabla" and not row[-1].scripts


def _only_averages_returns(usage: Usage) -> bool:
    r"""Whether each return is a term in a mean, as in `E[R + \gamma G | s]`. Its mean then does as well."""
    calls = (pair for row in rows_in(usage.rows) for pair in pairwise(row) if events.is_mean(pair[0]))
    terms = (term for _, fence in calls for term in split_at(split_at(fence.content, *BARS)[0], "+", "-"))
    averaged = sum([*map(stem, term)] in (["G"], ["gamma", "G"]) for term in terms)
    return averaged == sum(stem(piece) == "G" for piece in usage.pieces)


class Process:
    """How some notes write it. A display may rest on lines that use other terms than it does."""

    def __init__(self, rows: Sequence[Pieces]) -> None:
        self._pieces = {name_of((piece,)): piece for row in rows for piece in everything_in(row)}
        laws = (events.law_at(row, at) for row in rows_in(rows) for at in range(len(row)))
        policies = (law for law in laws if law and stem(law.head) == "pi" and law.own and law.given)
        pairs = {
            (stem(law.given[0][0]), stem(law.own[0][0])) for law in policies if all((*law.own, *law.given))
        }
        state, action = ("x", "u") if ("x", "u") in pairs and ("s", "a") not in pairs else ("s", "a")
        self._names = _Letters(state, action, f"{state}_prime", f"{action}_prime")
        # Authors date the reward differently, and any other date is another reward.
        names = (name_of((piece,)) for row in rows for piece in everything_in(row))
        dated = Counter(
            name for name in names if name[:2] in ("r_", "R_") and name[2:] in (*_NOW, *_NEXT[1:])
        )
        if "G_t" not in self._pieces:
            del dated["R_t"]  # it may be the return
        self._reward_times = {"", *(name[2:] for name, _ in dated.most_common(1))}
        self._slopes = list(dict.fromkeys(filter(_is_slope, rows)))
        self._is_discounted = "gamma" in self._pieces
        self._terms = list({term.written: term for term in self._terms_in(rows)}.values())

    def _outcome(self, cell: Pieces) -> str:
        """Of `s`, `S_t`, `s'` or `S_{t+1} = s'`. The return `G_t` counts as one too."""
        variable, *values = split_at(cell, "=")
        letter, _, time = name_of(variable).partition("_")
        names, is_next = self._names, time in _NEXT
        if not is_next and time not in _NOW or letter.isupper() and not time and letter != "G":
            return ""
        found = {
            names.state: names.next_state if is_next else names.state,
            names.action: names.next_action if is_next else names.action,
            "r": "r" if time in self._reward_times else "",
            "g": "" if letter == "g" else names.rest if is_next else "G",
        }.get(letter.lower(), "")
        return found if all(self._outcome(value) == found for value in values) else ""

    def _terms_in(self, rows: Iterable[Pieces]) -> Iterator[_Term]:
        for row in rows_in(rows):
            for at in range(len(row)):
                if term := self._term(row, at):
                    yield term

    def _term(self, row: Pieces, at: int) -> _Term | None:
        s, a, next_s, next_a, *_ = self._names
        head, law, letter = row[at], events.law_at(row, at), stem(row[at])
        if law and (law.given or law.after or not law.call[1].is_fence("()")):
            return None
        outcomes, written = (tuple(map(self._outcome, law.own)), law.call) if law else ((), (head,))
        if letter in ("v", "V") and not head.scripts and outcomes in ((s,), (next_s,)):
            return _Term("V", outcomes, written, has_no_policy=True)
        if letter in ("P", "R") and len(head.scripts) == 1 and not law:  # `P_{ss'}`
            outcomes = tuple(self._outcome((each,)) for each in head.scripts[0].content if each.symbol != ",")
            if outcomes == ((s, next_s) if letter == "P" else (s,)):
                return _Term(letter, outcomes, written, has_no_policy=True)
        if (kind := _VALUES.get(letter.lower())) and _has_policy(head):
            now, later = ((s,), (next_s,)) if kind == "V" else ((s, a), (next_s, next_a))
            return _Term(kind, outcomes or now, written) if outcomes in ((), now, later) else None
        if letter in ("P", "p", "R", "r") and len(head.scripts) == 2:  # `P_{ss'}^a`
            listed = (piece for script in head.scripts for piece in script.content if piece.symbol != ",")
            outcomes, written = tuple(self._outcome((piece,)) for piece in listed), (head,)
        elif head.scripts and name_of((head,)) not in _POLICIES:
            return None
        kinds = {"pi": "pi", "R": "R", "r": "R", "P": "P", "T": "P"} | ({"p": "P"} if head.scripts else {})
        usual = {"pi": [{s, a}], "R": [{s, a}, {s, a, next_s}], "P": [{s, a, next_s}]}
        kind = kinds.get(letter, "")
        return _Term(kind, outcomes, written) if set(outcomes) in usual.get(kind, ()) else None

    def model(self, rows: Sequence[Pieces], varied: Collection[str]) -> Model | None:
        """None unless all the probabilities and means in the rows are those of the process."""
        with suppress(Unfit):
            usage = Usage(rows)
            found = _Found(any(stem(each).lower() in (self._names.action, "max") for each in usage.pieces))
            for row in (row for row in rows if not _is_slope(row)):
                self._take(row, found)
            values = [term for term in found.terms if term.kind in "VQA"]
            require(found.means or values and (found.laws or found.bound))
            require(len({name_of((law.head,)) for law in found.laws if stem(law.head) == "pi"}) <= 1)
            if usage.differentiates:
                return self._under_policy(usage, found, varied)
            require(self._is_discounted or not values)
            return self._under_p(usage, found)
        return None

    def _take(self, row: Pieces, found: _Found) -> None:
        at = 0
        while at < len(row):
            piece, law = row[at], events.law_at(row, at)
            if (term := self._term(row, at)) and not (term.has_no_policy and found.has_actions):
                found.terms.append(term)
                at += len(term.written)
            elif events.is_mean(piece):
                self._take_mean(piece, row[at + 1 : at + 2], found)
                at += 1
            elif law and stem(piece) in (*PROBABILITIES, "pi"):
                self._take_law(law, found)
                at += 2
            else:
                self._take_piece(piece, bool(law), found)
                at += 1

    def _take_piece(self, piece: Piece, is_called: bool, found: _Found) -> None:
        if piece.symbol in (r"\sum", r"\prod", *events.INTEGRALS):
            cells = [(piece.variable,)] if isinstance(piece, Integral) else events.summed(piece)
            require(cells and all(map(self._outcome, cells)))
            found.bound |= dict.fromkeys(map(self._outcome, cells), piece.symbol in events.INTEGRALS)
            self._take(piece.integrand if isinstance(piece, Integral) else (), found)
        elif outcome := self._outcome((piece,)):
            require(not is_called or outcome == "r")
            found.outcomes.add(outcome)
        elif piece.is_letter:
            # Any other state, reward or value of this policy would be taken for a constant.
            is_related = stem(piece).lower() in (*self._names[:2], "r", "pi") or stem(piece) == "G"
            require(not (is_related or stem(piece).lower() in _VALUES and _has_policy(piece)))
            found.has_others |= not (is_called or is_usual_constant(piece))
            letters = events.indices_in((piece,))
            require(letters.isdisjoint(self._names[:2]))
        elif piece.kind != "word":
            for part in (*piece.parts, *(script.content for script in piece.scripts)):
                self._take(part, found)

    def _take_mean(self, head: Piece, after: Pieces, found: _Found) -> None:
        lower = head.script("_")
        if lower and not _has_policy(head):
            draws = events.draws(lower.content)
            require(draws and not head.script("^"))
            for cells, law in draws or ():
                if law.own:
                    self._take_law(law, found)
                else:
                    require(not (draws or ())[1:])
                    found.drawn[head] = self._drawn(set(map(self._outcome, cells)), law.head, found)
        given = split_at(after[0].content, *BARS)[1:] if after and after[0].kind == "fence" else []
        require(all(self._outcome(cell) for part in given for cell in events.cells(part)))
        found.means.append((head, bool(given)))

    def _drawn(self, outcomes: set[str], head: Piece, found: _Found) -> str:
        r"""The probability that `a \sim \pi` or `s' \sim P` is short for."""
        s, a, next_s, next_a, reward, _ = self._names
        found.outcomes |= outcomes
        if name_of((head,)) in _POLICIES:
            require(outcomes in ({a}, {next_a}))
            return f"P({a} | {s})" if a in outcomes else f"P({next_a} | {next_s})"
        require(name_of((head,)) in ("p", "P", "T", "E") and set() < outcomes <= {next_s, reward})
        return f"P({reward}, {next_s} | {s}, {a})"

    def _take_law(self, law: Law, found: _Found) -> None:
        s, a, next_s, next_a, reward, _ = self._names
        given = [cell for cell in law.given if name_of(cell) != "theta"]
        own, known = (set(map(self._outcome, cells)) for cells in (law.own, given))
        is_policy = (own, known) in (({a}, {s}), ({next_a}, {next_s}))
        is_step = set() < own <= {next_s, reward} and known in ({s, a}, {s}) and not law.head.scripts
        require(is_policy and name_of((law.head,)) in _POLICIES if stem(law.head) == "pi" else is_step)
        found.laws.append(law)
        found.outcomes |= own | known

    def _under_p(self, usage: Usage, found: _Found) -> Model:
        """With a fixed policy, all is one joint distribution."""
        s, a, next_s, next_a, reward, rest = self._names
        require(ORDERED.isdisjoint(each.text for each in usage.pieces) or reward not in found.bound)
        require(all(law.call[1:] and not law.after and len(law.given) <= 2 for law in found.laws))
        written = found.outcomes.union(*(term.outcomes for term in found.terms))
        has_values = bool(written & {"G", rest}) or any(term.kind in "VQA" for term in found.terms)
        has_return, has_next = not _only_averages_returns(usage), next_a in written
        require(self._is_discounted or not has_values)
        later = [next_s, *[next_a] * has_next]
        outcomes = [s, a, reward, *later, *[rest] * has_return]
        facts = [
            Fact(
                "let",
                name,
                "outcome real" if found.bound.get(name, name in (reward, rest)) else "outcome",
                _PROCESS,
            )
            for name in outcomes
        ]
        past, listed = f"[{s}, {a}, {reward}]", ", ".join(later)
        if has_next:
            facts.append(Fact("assume", "", f"independent({next_a}, {past} | {next_s})", _MARKOV))
        if has_return:
            facts.append(Fact("assume", "", f"independent({rest}, {past} | {listed})", _MARKOV))
        elif has_values:  # only the mean of the later return matters
            facts.append(Fact("let", "value", f"{', '.join(['real'] * len(later))} -> real", _MEANING))
            facts.append(Fact("define", rest, f"value({listed})", _MARKOV))
        if has_values:
            facts += [
                Fact("let", "gamma", "real", _PROCESS),
                Fact("define", "G", f"{reward} + gamma * {rest}", _MEANING),
            ]
        heads = [law.head for law in found.laws if stem(law.head) == "pi"]
        spellings = [("P", (head,)) for head in heads]
        spellings += [("E", (head,)) for head, _ in found.means if _has_policy(head)]
        for at, (head, law) in enumerate(found.drawn.items()):
            facts.append(Fact("define", f"drawn{at or ''}", law, _MEANING))
            spellings.append((f"drawn{at or ''}", (head,)))
        terms = [term for term in self._terms if has_values or term.kind not in "VQA"]
        terms = [term for term in terms if set(term.outcomes) <= set(outcomes)]
        terms = [term for term in terms if not (term.has_no_policy and found.has_actions)]
        return self._model(facts, spellings, [(term, self._mean_of(term)) for term in terms])

    def _mean_of(self, term: _Term) -> str:
        s, a, next_s, _, reward, rest = self._names
        whole, given = "G" if s in term.outcomes else rest, ", ".join(term.outcomes)
        return {
            "A": f"E({whole} | {given}) - E({whole} | {term.outcomes[0]})",
            "R": f"E({reward} | {given})",
            "P": f"P({next_s} | {s}, {a})" if a in term.outcomes else f"P({next_s} | {s})",
            "pi": f"P({a} | {s})",
        }.get(term.kind, f"E({whole} | {given})")

    def _under_policy(self, usage: Usage, found: _Found, varied: Collection[str]) -> Model:
        r"""`E_\pi` is over all that the policy leads to, which depends on its parameters."""
        s, a, next_s, next_a, reward, rest = self._names
        require(list(varied) == ["theta"] and usage.has_only_scores and not found.bound)
        require(found.means and all(_has_policy(head) and not given for head, given in found.means))
        require(
            all(stem(law.head) == "pi" for law in found.laws) and found.outcomes.isdisjoint((next_a, rest))
        )
        # Each outcome makes every point costlier, so only a line that may need the later ones has them.
        needs_step = found.has_others or found.outcomes & {reward, next_s}
        later = ["G"] if "G" in found.outcomes else [reward, next_s] if needs_step else []
        require(found.outcomes <= {s, a, *later} and (self._is_discounted or reward not in later))
        kind, listed = "real[parameters]" if usage.has_vectors else "real", ", ".join(later)
        facts = [
            *(Fact("let", name, "outcome real", _PROCESS) for name in (s, a, *later)),
            *parameter_facts(["theta"], usage.has_vectors),
            Fact("let", f"pi({', '.join((s, a, *later))})", "distribution wrt theta", _PROCESS),
            # The objective depends on the policy in ways that no formula here shows.
            *[Fact("let", "J_slope", kind, _SLOPE)] * bool(self._slopes),
            Fact("let", "value", f"real, {kind} -> real", _MEANING),
        ]
        value, drawn = f"value({s}, theta)", f"[{listed}] ~ pi({listed} | {s}, {a})"
        bodies: dict[tuple[str, tuple[str, ...]], str] = {("pi", (s, a)): f"pi({a} | {s})"}
        if reward in later:
            facts.append(Fact("let", "gamma", "real", _PROCESS))
            bodies["V", (next_s,)] = f"value({next_s}, theta)"
            quality = f"E({reward} + gamma * value({next_s}, theta), {drawn})"
        elif later:
            quality = f"E(G, {drawn})"
        else:
            facts.append(Fact("let", "quality", f"real, real, {kind} -> real", _MEANING))
            quality = f"quality({s}, {a}, theta)"
        bodies |= {("V", (s,)): value, ("Q", (s, a)): quality, ("A", (s, a)): f"{quality} - {value}"}
        require(all(term[:2] in bodies for term in found.terms))
        terms = [
            (term, bodies[term[:2]]) for term in self._terms if term[:2] in bodies and not term.has_no_policy
        ]
        return self._model(facts, [("J_slope", row) for row in self._slopes], terms)

    def _model(
        self, facts: list[Fact], spellings: list[tuple[str, Pieces]], terms: Sequence[tuple[_Term, str]]
    ) -> Model:
        declared = {fact.name for fact in facts}
        written = {n: piece for n, piece in self._pieces.items() if n and self._outcome((piece,)) in declared}
        spellings += [
            (self._outcome((piece,)), (piece,)) for n, piece in written.items() if n not in declared
        ]
        for term, body in terms:
            name = "_".join((term.kind, "at", *term.outcomes))
            facts.append(Fact("define", name, body, _MEANING))
            spellings.append((name, term.written))
        heads = {name_of(term.written[:1]) for term, _ in terms} | {
            "J" for each in declared if each == "J_slope"
        }
        covered = {*declared, *written, *heads}
        outcomes = [fact.name for fact in facts if fact.value.startswith("outcome")]
        return Model(
            facts, spellings, (), (), covered, {*PROBABILITIES, "pi"}, (), covered - {"theta"}, outcomes
        )
