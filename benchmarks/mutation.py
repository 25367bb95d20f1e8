"""Compares the checker, and its prover alone, with an independent oracle on one-edit mutants."""

from __future__ import annotations

import argparse
import multiprocessing
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from random import Random

from benchmarks.clock import Overtime, at_most
from benchmarks.corpus import corpus
from benchmarks.mutants import mutants
from benchmarks.oracle.decide import POINTS, Decision, decide
from benchmarks.oracle.problem import Problem
from derivcheck.discourse.reader import read_steps
from derivcheck.judge.steps import judge_step
from derivcheck.prove import prove
from derivcheck.run.workers import cores, describe
from derivcheck.sources.load import load_text

SECONDS = 10.0
BATCH = 8  # Mutants of one step share the oracle's points, and what it computed there.
SECOND_LOOK = 12 * POINTS
VERDICTS = ("proved", "tested", "refuted", "invalid", "unknown")


@dataclass(frozen=True)
class Outcome:
    """`verdict` is the checker's, or `fault`. Neither engine is asked where the oracle abstains."""

    problem: Problem
    decision: Decision
    verdict: str = ""
    proved_alone: bool = False
    detail: str = ""

    @property
    def disagreement(self) -> str | None:
        truth = self.decision.truth
        if self.verdict == "fault":
            return "the checker failed"
        if truth == "true":
            return "a true step is refuted" if self.verdict == "refuted" else None
        if self.verdict == "proved":
            return f"a step that is {truth} is proved"
        return f"the prover alone proves a step that is {truth}" if self.proved_alone else None

    def __str__(self) -> str:
        notes = (
            self.disagreement,
            f"oracle: {self.decision.truth} {self.decision.reason}",
            f"checker: {self.verdict} {self.detail}",
        )
        return "".join(f"# {note}\n" for note in notes if note) + self.problem.as_yaml()


def _decided(problem: Problem, points: int = POINTS) -> Decision:
    try:
        with at_most(SECONDS):
            return decide(problem, points)
    except Overtime:
        return Decision("abstained", "out of time")


def _checked(problem: Problem) -> tuple[str, bool, str]:
    reading = read_steps(load_text(problem.as_yaml()))
    if len(reading.steps) != 1:
        return "invalid", False, "; ".join(map(str, reading.errors))
    (step,) = reading.steps
    proved_alone = False
    with suppress(Overtime), at_most(SECONDS):
        proved_alone = step.error is None and prove(step.claim).complete
    try:
        with at_most(SECONDS):
            judgement = judge_step(step)
    except Overtime:
        return "unknown", proved_alone, "out of time"
    return judgement.verdict, proved_alone, f"{judgement.message} {judgement.counterexample or ''}"


def examine(problem: Problem) -> Outcome:
    decision = _decided(problem)
    if decision.truth == "abstained":
        return Outcome(problem, decision)
    try:
        verdict, proved_alone, detail = _checked(problem)
    except Exception as error:
        return Outcome(problem, decision, "fault", detail=describe(error))
    if decision.truth == "true" and verdict == "refuted":
        # The oracle may have missed a counterexample. Only finding one now excuses the checker.
        harder = _decided(problem, SECOND_LOOK)
        decision = harder if harder.truth in ("false", "ill-formed") else decision
    return Outcome(problem, decision, verdict, proved_alone, detail)


def _examine_all(batch: list[Problem]) -> list[Outcome]:
    return list(map(examine, batch))


def batches(seed: int, size: int = BATCH, only: str = "") -> Iterator[list[Problem]]:
    """Goes round the steps in a seeded order until every mutant has been given out, each once."""
    rng, seen = Random(seed), set[Problem]()
    steps = corpus(only)
    rng.shuffle(steps)
    waiting: dict[Problem, list[Problem]] = {}
    while steps:
        for step in steps:
            if step not in waiting:
                waiting[step] = mutants(step)
                rng.shuffle(waiting[step])
            batch, waiting[step] = waiting[step][:size], waiting[step][size:]
            yield [mutant for mutant in batch if mutant not in seen]
            seen.update(batch)
        steps = [step for step in steps if waiting[step]]


def run(count: int, seed: int, jobs: int = 1, size: int = BATCH, only: str = "") -> Iterator[Outcome]:
    """Stops when the oracle has found `count` mutants true or false."""
    with multiprocessing.Pool(jobs) if jobs > 1 else nullcontext() as pool:
        for outcomes in (pool.imap if pool else map)(_examine_all, batches(seed, size, only)):
            for outcome in outcomes:
                yield outcome
                count -= outcome.decision.truth in ("true", "false")
                if not count:
                    return


def summary(outcomes: list[Outcome]) -> str:
    rows = [("oracle", "mutants", *VERDICTS, "proved by the prover alone"), ("---",) * (len(VERDICTS) + 3)]
    for truth in ("true", "false", "ill-formed"):
        group = [outcome for outcome in outcomes if outcome.decision.truth == truth]
        verdicts = Counter(outcome.verdict for outcome in group)
        counts = (len(group), *(verdicts[v] for v in VERDICTS), sum(o.proved_alone for o in group))
        rows.append((truth, *map(str, counts)))
    reasons = Counter(o.decision.reason.split(":")[0] for o in outcomes if o.decision.truth == "abstained")
    listed = ", ".join(f"{reason} {count}" for reason, count in reasons.most_common())
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{table}\nThe oracle abstained on {reasons.total()}: {listed}."


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mutation", description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="mutants to find true or false (10000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=cores(), help="processes (one for each core)")
    parser.add_argument("--only", default="", metavar="TEXT", help="take the files with this in their path")
    parser.add_argument("--undecided", action="store_true", help="also print what the checker left open")
    options = parser.parse_args()
    start, outcomes = time.perf_counter(), []
    for outcome in run(options.count, options.seed, options.jobs, only=options.only):
        outcomes.append(outcome)
        settled = ("proved",) if outcome.decision.truth == "true" else ("refuted", "invalid", "")
        if outcome.disagreement or (options.undecided and outcome.verdict not in settled):
            print(f"{outcome}---", flush=True)
    disagreements = sum(outcome.disagreement is not None for outcome in outcomes)
    print(f"{summary(outcomes)}\n{disagreements} disagreements, in {time.perf_counter() - start:.0f} s.")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
