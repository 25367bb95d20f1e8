"""The report as JUnit XML, which GitLab, Jenkins and others show: a suite per file, a case per step."""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from derivcheck.report import wording
from derivcheck.report.failures import failure
from derivcheck.results import UNDECIDED, Definition, FileResult, Problem, Report, StepResult

_MAX_NAME = 200  # GitLab cuts longer ones, which could make two alike


def render(report: Report) -> str:
    root = Element("testsuites", name="derivcheck")
    files = [file for file in report.files if not file.is_empty]
    if not (report.steps or report.errors or report.is_scan):
        files.append(FileResult("derivcheck", errors=(wording.NO_STEP,)))
    root.extend(map(_suite, files))
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _suite(file: FileResult) -> Element:
    suite = Element("testsuite", name=wording.visible(file.file))
    seen: Counter[str] = Counter()
    items: list[Problem | StepResult | Definition] = [*file.errors, *file.steps, *file.definitions]
    for item in items:
        # GitLab drops cases with equal names. A name holds no line, so that a moved step is not a new one.
        name = wording.visible(_name(item))[:_MAX_NAME]
        seen[name] += 1
        case = SubElement(suite, "testcase", name=name + f" (#{seen[name]})" * (seen[name] > 1))
        case.attrib |= {"classname": suite.attrib["name"], "file": wording.visible(item.position.file)}
        case.set("line", str(item.position.line))
        _add_outcome(case, item)
    _count(suite)
    return suite


def _name(item: Problem | StepResult | Definition) -> str:
    match item:
        case StepResult():
            return ": ".join(filter(None, [item.derivation, item.statement]))
        case Definition():
            return f"the definition of {item.name} is used"
        case Problem():
            return "the file can be read"


def _add_outcome(case: Element, item: Problem | StepResult | Definition) -> None:
    if isinstance(item, Problem) or not item.passed:
        found = failure(item)
        is_error = isinstance(item, Problem) or (isinstance(item, StepResult) and item.fault)
        outcome = SubElement(
            case, "error" if is_error else "failure", type=found.kind, message=found.lines[0]
        )
        outcome.text = "\n".join([wording.visible(f"{found.position}: {found.kind}"), *found.lines])
    elif isinstance(item, StepResult) and (
        item.baselined or item.verdict in ("skipped", "given", "unchecked", *UNDECIDED)
    ):
        SubElement(case, "skipped", message=wording.visible("; ".join(wording.remarks(item))))


def _count(element: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    element.attrib |= {name: str(len(list(element.iter(tag)))) for name, tag in tags.items()}
