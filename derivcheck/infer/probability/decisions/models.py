r"""The facts of a decision process: under a fixed policy, or under one whose parameters are varied.

With a fixed policy, `Q^\pi(s, a)` is `E(G | s, a)`, where `G: r + gamma * G_next`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from derivcheck.elaborate.latex.events import name_of
from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.facts import CONVENTIONAL, Fact
from derivcheck.infer.probability.decisions.display import Display
from derivcheck.infer.probability.decisions.notation import (
    LATER_RETURN,
    RETURN,
    REWARD,
    VALUES,
    Notation,
    Term,
    has_policy,
)
from derivcheck.infer.probability.model import Model, parameter_facts
from derivcheck.infer.probability.outcomes import ORDERED
from derivcheck.infer.probability.usage import PROBABILITIES, Unfit, require
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces

SLOPE = "J_slope"  # the objective depends on the policy in ways that no formula here shows
_PROCESS = Evidence("the notes speak of a decision process")
_MARKOV = Evidence("in a decision process, the future depends on the past only through the state")
_MEANING = Evidence(CONVENTIONAL)
_DISCOUNT = Fact("let", "gamma", "real", _PROCESS)


def model_of(notation: Notation, rows: Sequence[Pieces], varied: Collection[str]) -> Model | None:
    """None unless all the probabilities and means in the rows are those of the process."""
    with suppress(Unfit):
        display = Display(notation, rows)
        require(display.means or display.has_values and (display.laws or display.bound))
        require(len({name_of((law.head,)) for law in display.laws if stem(law.head) == "pi"}) <= 1)
        return (
            _with_varied_policy(display, varied)
            if display.usage.differentiates
            else _with_fixed_policy(display)
        )
    return None


def _with_fixed_policy(display: Display) -> Model:
    """All is one joint distribution. Each outcome makes every point costlier, so it has as few as may be."""
    notation, (s, a, next_s, next_a) = display.notation, display.notation.names
    require(REWARD not in display.bound or ORDERED.isdisjoint(each.text for each in display.usage.pieces))
    require(all(not law.after and len(law.given) <= 2 for law in display.laws))
    written = display.outcomes.union(*(term.outcomes for term in display.terms))
    has_values = display.has_values or bool(written & {RETURN, LATER_RETURN})
    require(notation.is_discounted or not has_values)
    later = [next_s, *[next_a] * (next_a in written)]
    outcomes = [s, a, REWARD, *later, *[LATER_RETURN] * (not display.only_averages_returns)]
    are_real = {REWARD: True, LATER_RETURN: True} | display.bound
    facts = [Fact("let", n, "outcome real" if are_real.get(n) else "outcome", _PROCESS) for n in outcomes]
    past = f"[{s}, {a}, {REWARD}]"
    if next_a in later:
        facts.append(Fact("assume", "", f"independent({next_a}, {past} | {next_s})", _MARKOV))
    facts += _returns(past, later, LATER_RETURN in outcomes) if has_values else ()
    spellings: list[tuple[str, Pieces]] = [
        ("P", (law.head,)) for law in display.laws if stem(law.head) == "pi"
    ]
    spellings += [("E", (head,)) for head, _ in display.means if has_policy(head)]
    for at, (head, law) in enumerate(display.drawn.items()):
        facts.append(Fact("define", f"drawn{at or ''}", law, _MEANING))
        spellings.append((f"drawn{at or ''}", (head,)))
    terms = (term for term in notation.terms if display.admits(term) and set(term.outcomes) <= set(outcomes))
    meant = [(term, _mean_of(term, notation)) for term in terms if has_values or term.kind not in VALUES]
    return _model(notation, facts, spellings, meant)


def _returns(past: str, later: Sequence[str], is_outcome: bool) -> Iterator[Fact]:
    if is_outcome:
        yield Fact("assume", "", f"independent({LATER_RETURN}, {past} | {', '.join(later)})", _MARKOV)
    else:  # only its mean matters
        yield Fact("let", "value", f"{', '.join(['real'] * len(later))} -> real", _MEANING)
        yield Fact("define", LATER_RETURN, f"value({', '.join(later)})", _MARKOV)
    yield _DISCOUNT
    yield Fact("define", RETURN, f"{REWARD} + gamma * {LATER_RETURN}", _MEANING)


def _mean_of(term: Term, notation: Notation) -> str:
    s, a, next_s, _ = notation.names
    whole, given = RETURN if s in term.outcomes else LATER_RETURN, ", ".join(term.outcomes)
    return {
        "A": f"E({whole} | {given}) - E({whole} | {term.outcomes[0]})",
        "R": f"E({REWARD} | {given})",
        "P": f"P({next_s} | {s}, {a})" if a in term.outcomes else f"P({next_s} | {s})",
        "pi": f"P({a} | {s})",
    }.get(term.kind, f"E({whole} | {given})")


def _with_varied_policy(display: Display, varied: Collection[str]) -> Model:
    r"""`E_\pi` is over all that the policy leads to, which depends on its parameters."""
    notation, usage, (s, a, next_s, _) = display.notation, display.usage, display.notation.names
    require(list(varied) == ["theta"] and usage.has_only_scores and not display.bound)
    require(display.means and all(has_policy(head) and not given for head, given in display.means))
    require(all(stem(law.head) == "pi" for law in display.laws))
    needs_step = display.has_others or display.outcomes & {REWARD, next_s}
    later = [RETURN] if RETURN in display.outcomes else [REWARD, next_s] if needs_step else []
    require(display.outcomes <= {s, a, *later} and (notation.is_discounted or REWARD not in later))
    kind, listed = "real[parameters]" if usage.has_vectors else "real", ", ".join(later)
    facts = [
        *(Fact("let", name, "outcome real", _PROCESS) for name in (s, a, *later)),
        *parameter_facts(["theta"], usage.has_vectors),
        Fact("let", f"pi({', '.join((s, a, *later))})", "distribution wrt theta", _PROCESS),
        *[Fact("let", SLOPE, kind, _PROCESS)] * bool(notation.slopes),
        Fact("let", "value", f"real, {kind} -> real", _MEANING),
    ]
    value, drawn = f"value({s}, theta)", f"[{listed}] ~ pi({listed} | {s}, {a})"
    bodies: dict[tuple[str, tuple[str, ...]], str] = {("pi", (s, a)): f"pi({a} | {s})"}
    if REWARD in later:
        facts.append(_DISCOUNT)
        bodies["V", (next_s,)] = f"value({next_s}, theta)"
        quality = f"E({REWARD} + gamma * value({next_s}, theta), {drawn})"
    elif later:
        quality = f"E({RETURN}, {drawn})"
    else:
        facts.append(Fact("let", "quality", f"real, real, {kind} -> real", _MEANING))
        quality = f"quality({s}, {a}, theta)"
    bodies |= {("V", (s,)): value, ("Q", (s, a)): quality, ("A", (s, a)): f"{quality} - {value}"}
    require(all(term[:2] in bodies for term in display.terms))
    meant = [
        (term, bodies[term[:2]]) for term in notation.terms if term[:2] in bodies and display.admits(term)
    ]
    return _model(notation, facts, [(SLOPE, row) for row in notation.slopes], meant)


def _model(
    notation: Notation,
    facts: list[Fact],
    spellings: list[tuple[str, Pieces]],
    meant: Sequence[tuple[Term, str]],
) -> Model:
    declared = {fact.name for fact in facts}
    covered = {*declared, *["J"] * (SLOPE in declared)}
    for name, piece in notation.pieces.items():
        if (outcome := notation.outcome((piece,))) in declared and name not in declared:
            spellings.append((outcome, (piece,)))
            covered.add(name)
    for term, body in meant:
        facts.append(Fact("define", name := "_".join((term.kind, "at", *term.outcomes)), body, _MEANING))
        spellings.append((name, term.written))
        covered.add(name_of(term.written[:1]))
    outcomes = [fact.name for fact in facts if fact.value.startswith("outcome")]
    return Model(facts, spellings, (), (), covered, {*PROBABILITIES, "pi"}, (), covered - {"theta"}, outcomes)
