"""The words that every kind of report shares."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace

from derivcheck.diagnostics import NOTHING_CHECKED
from derivcheck.report import causes
from derivcheck.results import (
    UNDECIDED,
    Counterexample,
    Definition,
    Displays,
    FileResult,
    Inferred,
    Problem,
    Report,
    StepResult,
    Value,
    conditions,
)
from derivcheck.syntax.relations import RELATIONS
from derivcheck.text import Position

# Control characters, line separators, marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_SIGNS = {name: row.unicode for name, row in RELATIONS.items() if name != ":="}
_INFERRED = {"define": "where", "assume": "given", "layout": "layout"}
NO_STEP = Problem(
    Position("."),
    "No step was found. Notes are checked from their first `derivcheck` comment on: "
    "`derivcheck scan` finds mistakes without one, and `derivcheck init` writes it.",
    NOTHING_CHECKED,
)


def visible(text: str) -> str:
    """Spells out each character that a terminal, a page or a CI runner would obey."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text).replace("##[", r"##\x5b")


def coded(message: str, diagnostic: str) -> str:
    """With its code at the end of the first line, which is all that some CI services show."""
    first, newline, rest = message.partition("\n")
    return f"{first} [{diagnostic}]{newline}{rest}" if diagnostic else message


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def _value(value: Value) -> str:
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, list) else str(value)


def assignments(example: Counterexample) -> list[str]:
    return [f"{name} = {_value(value)}" for name, value in example.values.items()]


def evidence(step: StepResult) -> list[tuple[str, str]]:
    """The counterexample, as labelled rows."""
    if not (example := step.counterexample):
        return []
    rows = [("at", ", ".join(assignments(example))), ("entry", ", ".join(map(str, example.entry)))]
    rows += [("left", example.left), ("right", example.right)]
    if step.code:
        rows += [("code", f"{c.name} is computed at {c.position}:\n{c.source}") for c in step.code.lines]
    return [(label, text) for label, text in rows if text]


def advice(step: StepResult) -> list[tuple[str, str]]:
    """Each hint and the line that it mends, as labelled rows."""
    rows = []
    for hint in step.hints:
        rows.append(("hint", hint.text))
        if hint.fix:
            rows.append(("mended", f"{step.sign or step.relation} {hint.fix}"))
    return rows


def reading(step: StepResult) -> list[tuple[str, str]]:
    """What a scan took the step to mean, as labelled rows."""
    used = [fact for fact in step.inferred if fact.is_used]
    types = "; ".join(f"{fact.key}: {fact.value}" for fact in used if fact.section == "let")
    rows = [("read as", types)] if types else []
    return rows + [(_INFERRED[fact.section], _fact(fact)) for fact in used if fact.section in _INFERRED]


def _fact(fact: Inferred) -> str:
    said = f"{fact.key} = {fact.value}" if fact.key else fact.value
    return f"{said}  ({line(fact.position) if fact.position else fact.reason})"


def line(at: Position) -> str:
    return f"cell {at.cell}, " * (at.cell is not None) + f"line {at.line}"


def relation(step: StepResult) -> str:
    return _SIGNS.get(step.relation, step.relation) if step.sign else " "


def heading(step: StepResult) -> str:
    cell = step.position.cell
    return ", ".join(filter(None, [step.derivation, f"cell {cell}" if cell else ""]))


def chained(steps: Iterable[StepResult]) -> Iterator[tuple[StepResult, bool]]:
    """Each step without what the one above has said, and whether its left side has still to be shown."""
    above = None
    for step in steps:
        shown_whole = step.right is None and not step.written.lstrip("$& ").startswith(step.sign)
        continues = above is not None and step.left == above.right
        shown = step
        if above and (above.written, above.why) == (step.written, step.why) and continues:
            shown = replace(shown, why=None)
        if step.shapes:
            shapes = step.shapes.split(f" {step.relation} ", 1)[-1] if continues else step.shapes
            shown = replace(shown, shapes=shapes.replace(")(", ") ("))
        yield shown, not (continues or shown_whole)
        above = step


def place(step: StepResult) -> Position:
    return step.excerpt.position if step.excerpt and step.verdict == "invalid" else step.position


def headline(item: StepResult | Problem | Definition) -> str:
    """What is wrong, and its code."""
    match item:
        case StepResult():
            message = _why_not_passed(item)
        case Problem():
            message = item.message
        case Definition():
            message = f"`{item.name}` is defined here, but no step uses it; is the left side mistyped?"
    return coded(message, item.diagnostic)


def _why_not_passed(step: StepResult) -> str:
    if step.expect and step.verdict != step.expect and not step.fault:
        return f"expected {step.expect}, but it is {step.verdict}" + f": {step.message}" * bool(step.message)
    if step.verdict == "tested":
        return f"{step.message}. Only a proof passes: split the step, or accept it with `trust: REASON`"
    return step.message or step.verdict


def shared_conditions(steps: Sequence[StepResult]) -> list[str]:
    first, *others = map(conditions, steps)
    return [condition for condition in first if others and all(condition in other for other in others)]


def remarks(step: StepResult, said: Sequence[str] = ()) -> list[str]:
    """What a verdict rests on, and why a step passes that was not proved."""
    found = [condition for condition in conditions(step) if condition not in said]
    if step.passed and (excuse := _excuse(step)):
        found.append(excuse + f": {step.message}" * bool(step.message))
    elif step.passed and step.message:
        found.append(step.message)
    return found


def _excuse(step: StepResult) -> str:
    if step.baselined:
        return "in the baseline"
    if step.expect == step.verdict:
        return "as expected"
    return f"trusted ({step.trust})" if step.trust and step.verdict in UNDECIDED else ""


def explain(step: StepResult) -> list[str]:
    """A failure in plain lines, safe to print."""
    rows = evidence(step) + advice(step) + reading(step)
    lines = [headline(step), *(f"{label}: {text}" for label, text in rows)]
    if step.code:
        lines.append(step.code.numpy)
    return visible("\n".join(lines)).splitlines()


def definitions(file: FileResult) -> str:
    listed = ", ".join(f"{made.name} ({line(made.position)})" for made in file.definitions)
    return listed and f"Taken as definitions: {listed}"


def _displays(counts: list[Displays]) -> str:
    checked, defined, skipped, off = map(sum, zip(*map(astuple, counts), strict=True))
    return (
        f"{count(checked + defined + skipped + off, 'display')}: {checked} checked, "
        f"{defined} taken as definitions, {skipped} skipped, {off} not switched on"
    )


def tally(report: Report) -> str:
    """`12 steps: 10 proved, 2 refuted (1 expected)`."""
    steps, parts = report.steps, []
    for verdict, number in report.summary.items():
        if number:
            excused = [
                _excuse(step).split(" (")[0] for step in steps if step.verdict == verdict and step.passed
            ]
            notes = [f"{excused.count(excuse)} {excuse}" for excuse in sorted(set(excused) - {""})]
            parts.append(f"{number} {verdict}" + f" ({', '.join(notes)})" * bool(notes))
    files = sum(bool(file.steps) for file in report.files)
    total = count(len(steps), "step") + f" in {files} files" * (files > 1)
    return f"{total}: {', '.join(parts)}" if parts else total


def totals(report: Report) -> list[str]:
    if report.is_scan:
        return []
    counts = [file.displays for file in report.files if file.displays and any(astuple(file.displays))]
    return ([_displays(counts)] if counts else []) + ([tally(report)] if report.steps else [])


def _findings(report: Report) -> str:
    """`2 mistakes; 41 steps proved, 9 unchecked, 17 given`."""
    summary, steps = report.summary, report.steps
    others = {
        "skipped": summary["skipped"],
        "in the baseline": sum(step.baselined for step in steps),
        "wrong as expected": sum(step.verdict == step.expect for step in steps),
    }
    errors = f", {count(len(report.errors), 'error')}" * bool(report.errors)
    counts = [f"{count(summary['proved'], 'step')} proved"]
    counts += [f"{summary['unchecked']} unchecked", f"{summary['given']} given"]
    counts += [f"{number} {kind}" for kind, number in others.items() if number]
    return f"{count(len(causes.mistakes(report)), 'mistake')}{errors}; {', '.join(counts)}"


def conclusion(report: Report) -> str:
    steps = report.steps
    if report.is_scan:
        return _findings(report)
    if report.passed:
        return "Passed."
    if not steps and not report.errors:
        return headline(NO_STEP)
    failures = (
        (sum(not step.passed for step in steps), "step", " did not pass"),
        (sum(not made.passed for made in report.definitions), "unused definition", ""),
        (len(report.errors), "error", ""),
    )
    text = ", ".join(count(number, noun) + verb for number, noun, verb in failures if number)
    return f"Failed: {text}." + " derivcheck itself is at fault; please report it." * (report.exit_code == 3)
