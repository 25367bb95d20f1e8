"""The marked cases get the verdicts that their marks ask for, and the shipped derivations are proved."""

import pytest
from marks import FILES, ROOT, name_of, unmarked

from derivcheck import verify_file

ALLOWED = {
    "true": {"proved"},
    "tested": {"tested"},
    "not-false": {"proved", "tested", "invalid", "unknown"},
    "wrong": {"refuted"},
    "ill-formed": {"invalid"},
}


def place(step):
    return step.position.file, step.position.line


def complaints(report, copy, marks):
    """Each way in which a file's report falls short of its marks."""

    def lines(items):
        return {item.position.line for item in items if copy.samefile(item.position.file)}

    steps = [step for step in report.steps if step.verdict != "skipped"]
    failing = lines(item for item in (*steps, *report.definitions) if not item.passed)
    rejected = report.errors and any(mark.kind == "must-fail" for mark in marks.values())
    if not (steps or marks):
        yield "nothing was checked"
    yield from (error.message for error in report.errors if error.fault or not rejected)
    for line, mark in marks.items():
        if mark.kind == "must-fail":
            if line not in failing and (line in lines(steps) or not rejected):
                yield f"line {line} does not fail"
        elif mark.kind != "not-false" and line not in lines(steps):
            yield f"line {line} has no verdict"
    for step in steps:
        line = step.position.line
        kind, hint = marks[line] if lines([step]) & set(marks) else ("true", None)
        if step.fault or step.verdict not in ALLOWED.get(kind, {step.verdict}):
            yield f"line {line} is {kind}, but {step.verdict}: {step.message}"
        elif kind == "wrong" and not step.counterexample:
            yield f"line {line} has no counterexample"
        elif hint and hint not in [each.kind for each in step.hints[:2]]:
            yield f"line {line} lacks the hint {hint}"


@pytest.mark.parametrize("path", FILES, ids=name_of)
def test_verdicts_agree_with_marks(path, tmp_path):
    copy, marks = unmarked(path, tmp_path)
    report = verify_file(copy, hints=any(mark.hint for mark in marks.values()))
    assert list(complaints(report, copy, marks)) == []


@pytest.mark.parametrize("path", sorted((ROOT / "derivations").glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_derivations_pass_strictly(path):
    report = verify_file(path, strict=True, hints=False)
    assert [(place(step), step.verdict, step.message) for step in report.steps if not step.passed] == []
    assert report.passed
